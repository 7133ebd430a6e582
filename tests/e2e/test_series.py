# SPDX-License-Identifier: GPL-2.0-only
"""A series spans its samples and keeps its bytes, whatever devices and other readers do."""

import pytest
from pytest import approx

from traffic import cell, one_cpu, row_of, rows, samples, seconds, value

WATCH = "pcmctl watch pcie --format json --metrics inbound_write"
GB = 10**9
NIC = "0000:17:00.0"
DRIVE, DRIVE_PORT = "0000:65:00.0", "0000:64:02.0"
SECOND_DRIVE, THIRD_DRIVE, FOURTH_DRIVE = "0000:66:00.0", "0000:67:00.0", "0000:68:00.0"
SYSFS = "/sys/bus/pci/devices"


def flow(address, rate, burst=""):
    return f"xeonsim flow {address} inbound_write {rate} {burst}"


def written(row):
    """Returns the bytes in a cell, which must be exact."""
    assert row["metrics"]["inbound_write"]["status"] == "exact", row
    return value(row, "inbound_write")


def system(sample):
    return rows(sample, "system")[0]


def port_row(sample, name, stack="PCIe3"):
    (row,) = [row for row in rows(sample, "port") if (row["stack"], row["port"]) == (stack, name)]
    return row


def only_drive(guest):
    """The script that leaves the drive alone on its stack, where it is then counted exactly."""
    others = [SECOND_DRIVE, THIRD_DRIVE, FOURTH_DRIVE] * (guest.boot.machine == "icx-1s-nvme")
    return "".join(f"xeonsim remove {address}\n" for address in others)


@one_cpu("icx-1s", "icx-1s-nvme")
def test_a_drive_that_leaves_or_comes_counts_for_its_share_of_the_sample(guest, timing_bound):
    sample = f"{WATCH} --interval 10s --count 1"
    left, came = samples(guest.run(f"""{only_drive(guest)}
        modprobe pcmon; {flow(NIC, GB)}; {flow(DRIVE, 6 * GB)}
        {sample} & sleep 9; xeonsim remove {DRIVE}; wait
        {sample} & sleep 9; xeonsim add {DRIVE}; {flow(DRIVE, 6 * GB)}; wait""").stdout)
    moved = int(guest.run(f"xeonsim moved {DRIVE} inbound_write"
                          f" {came['start_ns']} {came['end_ns']}").stdout)
    timing_bound.check_amount(written(port_row(left, DRIVE_PORT)) * 10, 6 * GB, 9, rel=0.005)
    with timing_bound:
        assert value(system(left), "inbound_write") == approx(6.4 * GB, rel=0.005)
        assert value(system(came), "inbound_write") == approx(1.6 * GB, rel=0.02)
    assert written(port_row(came, DRIVE_PORT)) * seconds(came) == approx(moved, rel=0.001)


@one_cpu("icx-1s", "icx-1s-nvme")
def test_a_chosen_drive_is_followed_when_it_returns(guest, timing_bound):
    found = samples(guest.run(f"""{only_drive(guest)}
        modprobe pcmon; {flow(NIC, GB)}; {flow(DRIVE, 6 * GB)}
        {WATCH} --device {DRIVE} --device {NIC} --count 5 &
        sleep 1.5; xeonsim remove {DRIVE}; sleep 2; xeonsim add {DRIVE}; {flow(DRIVE, 6 * GB)}
        wait""").stdout)
    with timing_bound:
        assert [written(*rows(sample, "selection")) / GB for sample in found] == approx(
            [7, 4, 1, 4, 7], abs=0.3)
    assert written(row_of(found[-1], DRIVE)) == approx(6 * GB, rel=0.001)


@one_cpu("icx-1s")
def test_the_only_port_of_a_stack_is_swapped_without_a_register_write(guest):
    for choice in ("", f"--device {DRIVE}"):
        _, writes = guest.run(f"""modprobe pcmon; {WATCH} {choice} -m inbound_write -n 2 >out &
            sleep 1.2; xeonsim accesses >/dev/null
            xeonsim remove {DRIVE}; sleep 0.1; xeonsim add {DRIVE}; sleep 0.1
            xeonsim accesses; wait""").stdout.split()
        assert writes == "0"


@one_cpu("icx-1s")
@pytest.mark.parametrize("function", [DRIVE, DRIVE_PORT], ids=["device", "root-port"])
def test_bytes_are_unattributed_for_as_long_as_linux_lists_no_device(guest, function, timing_bound):
    guest.put("/tmp/work", f"""{flow(DRIVE, 2 * GB)}; sleep 1
        echo 1 >{SYSFS}/{function}/remove; sleep 2
        echo 1 >/sys/bus/pci/rescan; sleep 1; {flow(DRIVE, 0)}""")
    (total,) = samples(guest.run(f"modprobe pcmon; {WATCH} -- sh -e /tmp/work").stdout)
    moved = int(guest.run(f"xeonsim moved {DRIVE} inbound_write").stdout)
    assert written(system(total)) == approx(moved, rel=0.0001)
    with timing_bound:
        assert written(port_row(total, "unattributed")) == approx(4 * GB, rel=0.1)
        assert written(port_row(total, DRIVE_PORT)) == approx(4 * GB, rel=0.1)


@one_cpu("icx-1s")
def test_a_root_port_that_disappears_keeps_its_bytes_and_its_peak(guest):
    guest.put("/tmp/work", f"""{flow(DRIVE, 2 * GB)}; sleep 0.1; {flow(DRIVE, 0)}
        echo 1 >{SYSFS}/{DRIVE_PORT}/remove; sleep 0.2""")
    (total,) = samples(guest.run(f"""modprobe pcmon; {WATCH} --resolution 10ms -- sh -e /tmp/work
        pcmctl topology >topology; echo 1 >/sys/bus/pci/rescan""").stdout)
    port = port_row(total, DRIVE_PORT)
    moved = int(guest.run(f"xeonsim moved {DRIVE} inbound_write").stdout)
    assert written(port) == approx(moved, rel=0.0001)
    assert value(port, "inbound_write_peak") == approx(2 * GB, rel=0.01)
    assert DRIVE_PORT not in guest.run("cat topology").stdout


@one_cpu("icx-1s")
def test_a_port_that_is_filled_while_samples_are_lost_has_the_right_rate(guest):
    found = samples(guest.run(f"""xeonsim remove {DRIVE}; modprobe pcmon
        limit=/proc/sys/net/core/rmem_max; was=$(cat $limit); echo 8192 >$limit
        trap 'echo $was >$limit' EXIT
        setpriv --bounding-set -net_admin {WATCH} --interval 100ms --count 20 & sleep 0.25
        kill -STOP $!; sleep 3; xeonsim add {DRIVE}; {flow(DRIVE, 6 * GB)}
        sleep 1; kill -CONT $!; wait""").stdout)
    (gap,) = [sample for sample in found if sample["lost"]]
    moved = int(guest.run(f"xeonsim moved {DRIVE} inbound_write"
                          f" {gap['start_ns']} {gap['end_ns']}").stdout)
    assert moved > 6 * GB and seconds(gap) > 2
    assert written(row_of(gap, DRIVE)) * seconds(gap) == approx(moved, rel=0.001)


@one_cpu("icx-1s-nvme")
@pytest.mark.debug_budget
def test_a_pin_keeps_its_counter_when_a_neighbour_is_plugged_in(guest):
    guest.run(f"""{only_drive(guest)}
        modprobe pcmon; {flow(DRIVE, GB)}
        pcmctl record -o run -m inbound_write,inbound_read -i 500us 2>/dev/null &
        until test -s run; do sleep 0.01; done
        xeonsim add {SECOND_DRIVE}; sleep 0.3; kill $!; wait $!""")
    (last,) = samples(guest.run("pcmctl report run --format json | tail -n 1").stdout)
    assert written(row_of(last, DRIVE)) == approx(GB, rel=0.01)
    assert cell(last, SECOND_DRIVE, "inbound_write")["status"] == "unavailable"


@one_cpu("icx-1s-nvme")
@pytest.mark.debug_budget
def test_time_behind_another_readers_pins_is_estimated(guest):
    (sample,) = samples(guest.run(f"""modprobe pcmon; {flow(DRIVE, GB)}
        {WATCH} --device {DRIVE} --interval 3 --count 1 & sleep 1
        pcmctl record -o pins -d {SECOND_DRIVE} -m inbound_write,inbound_read -t 0.3 2>/dev/null
        wait""").stdout)
    found = cell(sample, DRIVE, "inbound_write")
    assert found["status"] == "estimated" and "another reader" in found["reason"]
    assert found["value"] == approx(GB, rel=0.001)


@one_cpu("icx-1s")
@pytest.mark.parametrize("interval", [1, 0.1])
def test_a_first_sample_beside_another_reader_spans_the_interval(guest, interval):
    """Each interval has one burst, so only a whole interval gives the mean rate."""
    period_us = int(interval * 10**6)
    found = samples(guest.run(f"""modprobe pcmon
        {flow(NIC, 10 * GB, f"{period_us} {period_us // 5}")}
        {WATCH} --interval {interval} >/dev/null &
        for share in 1 3 5; do
            usleep $((share * {period_us // 10})); {WATCH} --interval {interval} --count 1
        done; kill $!""").stdout)
    assert [seconds(sample) for sample in found] == approx([interval] * 3, rel=0.002)
    assert [written(system(sample)) for sample in found] == approx([2 * GB] * 3, rel=0.005)


@one_cpu("icx-1s")
def test_a_command_beside_another_reader_is_counted_from_its_first_byte(guest):
    """The registers are slow, so the budget spreads the first reading over many milliseconds."""
    guest.put("/tmp/work", f"{flow(DRIVE, 6 * GB)}; sleep 0.3; {flow(DRIVE, 0)}")
    *_, total = samples(guest.run("""modprobe pcmon; xeonsim cost 10000
        pcmctl watch memory --interval 100ms >/dev/null & sleep 0.33
        pcmctl watch pcie --format json --interval 100ms -- sh -e /tmp/work; kill $!""").stdout)
    moved = int(guest.run(f"xeonsim moved {DRIVE} inbound_write").stdout)
    assert written(system(total)) == approx(moved, rel=0.0001)


@one_cpu("icx-1s")
def test_a_requested_sample_survives_a_change_of_devices(guest):
    """The registers are slow, so the sample is still being collected when the module rescans."""
    assert samples(guest.run(f"""modprobe pcmon budget_percent=1; xeonsim cost 10000
        timeout 20 pcmctl watch pcie,memory --format json --interval 1h -- \
            sh -c 'sleep 1; xeonsim remove {DRIVE}'""").stdout)


@pytest.mark.guest("icx-1s", kernel="6.12", virtual_time=True, append="cgroup_enable=memory")
def test_the_module_charges_its_memory_to_the_reader_also_after_a_hot_plug(guest):
    group = "cgroup/reader"
    charged = f"awk '$1 == \"kernel\" {{ print $2 }}' {group}/memory.stat"
    slow, fast, replugged = map(int, guest.run(f"""modprobe pcmon
        mkdir cgroup; mount -t cgroup2 none cgroup; trap 'umount cgroup' EXIT
        echo +memory >cgroup/cgroup.subtree_control; mkdir {group}
        record() {{
            sh -c "echo 0 >{group}/cgroup.procs; exec pcmctl record -o $1 -i $1" 2>/dev/null &
            until test -s $1; do sleep 0.01; done; {charged}
        }}
        record 10ms; kill -INT $!; wait
        record 100us; xeonsim remove {DRIVE}; sleep 0.05; {charged}; kill -INT $!; wait
        rmdir {group}""").stdout.split())
    assert min(fast, replugged) > slow + 2**20
