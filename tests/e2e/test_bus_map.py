# SPDX-License-Identifier: GPL-2.0-only
"""The module measures which counters see each port, and believes only a clear answer."""

import json

import pytest

from traffic import (AS_USER, BYTE_METRICS, cell, devices, distinct_rates, flows, near, one_cpu,
                     rows, samples, seconds, two_sockets, value, watch)

pytestmark = one_cpu("icx-1s-zoo")

WRITE = "inbound_write"
ONCE = "-n 1 -i 0.1"
GB = 10**9
NIC, GPU = "0000:31:00.0", "0000:65:00.0"  # of icx-1s-zoo
VMD_DRIVES = ["10000:01:00.0", "10000:02:00.0"]
SWAPPED_NIC, SWAPPED_DRIVE = "0000:17:00.0", "0000:65:00.0"
FIRST_NIC = "0000:11:00.0"  # of the machines without a table


def write_rates(guest):
    return distinct_rates([device.address for device in devices(guest)], [WRITE])


def assert_own_rows(sample, rates):
    assert {key: cell(sample, *key)["value"] for key in rates} == near(rates)
    assert not any(cell(sample, *key).get("unverified") for key in rates)
    assert value(*rows(sample, "system"), WRITE) == near(sum(rates.values()))


def maps(guest):
    """How each root port's map is known. An unprivileged user has nothing measured by asking."""
    nodes = json.loads(guest.run(f"{AS_USER} pcmctl topology -f json").stdout)["nodes"]
    return {node["name"]: node["map"] for node in nodes
            if node["scope"] == "port" and "on-die" not in node["flags"]}


def moved(guest, address):
    return int(guest.run(f"xeonsim moved {address} {WRITE}").stdout)


@one_cpu("emr-mcc-1s", "gnrd-1s", "icx-1s-swapped")
@pytest.mark.parametrize("counted", ["counted", "completions-only"])
def test_each_device_is_on_its_own_row_amid_the_reads_of_other_software(guest, counted,
                                                                        timing_bound):
    rates = write_rates(guest)
    # What counts is how many other reads fall into one step, and a slow kernel's steps are longer.
    slower = 5 if timing_bound.kernel_is_slow else 1
    others = {(address, kind): rate // slower for address, _ in rates
              for kind, rate in (("config_read", 300_000), ("outbound_read", 20_000_000))}
    (sample,) = watch(guest, ONCE,
                      f"xeonsim choose config-reads {counted}\n{flows(rates | others)}")
    assert_own_rows(sample, rates)
    assert maps(guest) == {device.port: "measured" for device in devices(guest)}
    assert guest.run("xeonsim controls").stdout == ""


@one_cpu("emr-mcc-1s")
def test_a_device_can_be_chosen_on_the_first_run(guest):
    (sample,) = watch(guest, f"{ONCE} -d eth0", flows({(FIRST_NIC, WRITE): GB}))
    assert [value(row, WRITE) for row in rows(sample, "port")] == [near(GB)]


@one_cpu("emr-mcc-1s")
def test_topology_measures_only_for_a_reader_and_only_once(guest):
    before, after, again = guest.run(f"""xeonsim accesses >/dev/null; modprobe pcmon
        {AS_USER} pcmctl topology; xeonsim accesses; echo ====
        pcmctl topology; xeonsim accesses; echo ====
        pcmctl topology >/dev/null; xeonsim accesses""").stdout.split("====\n")
    assert "Port" not in before and before.split()[-1] == "0"
    assert after.count("[measured]") == len(devices(guest)) and after.split()[-1] != "0"
    assert again == "0 0\n"


@two_sockets("spr-2s")
def test_a_reader_has_only_its_own_sockets_measured(guest):
    def measured():
        return {port for port, source in maps(guest).items() if source == "measured"}

    watch(guest, f"{ONCE} --socket 1")
    assert measured() == {device.port for device in devices(guest) if device.socket == 1}
    watch(guest, ONCE)
    assert measured() == {device.port for device in devices(guest)}


@one_cpu("emr-mcc-1s", "icx-1s-swapped")
@pytest.mark.parametrize("counted", ["silent", "noisy", "everywhere"])
def test_without_a_clear_answer_the_topology_stays_as_it_was(guest, counted):
    before, after = guest.run(f"""xeonsim choose config-reads {counted}; modprobe pcmon
        {AS_USER} pcmctl topology -f json; pcmctl watch pcie {ONCE} >/dev/null
        pcmctl topology -f json""").stdout.splitlines()
    assert before == after and "measured" not in after


@one_cpu("spr-1s-nvme", "spr-mcc-1s")
def test_the_parts_of_a_split_stack_and_of_the_chipset_follow_the_silicon(guest):
    rates = {key: rate for key, rate in write_rates(guest).items()
             if not key[0].startswith("0000:6")}  # the accelerators of spr-mcc-1s
    (sample,) = watch(guest, f"{ONCE} --split -m {WRITE}",
                      f"xeonsim choose parts intel\n{flows(rates)}")
    assert_own_rows(sample, rates)


@one_cpu("spr-1s-nvme")
def test_a_port_that_cannot_be_measured_gives_way_to_one_that_is(guest):
    """The table has the suspended drive on the part that counts the next one."""
    asleep = "0000:3e:00.0"
    rates = {key: rate for key, rate in write_rates(guest).items() if key[0] != asleep}
    (sample,) = watch(guest, f"{ONCE} -m {WRITE}",
                      f"xeonsim choose parts intel; xeonsim suspend {asleep}\n{flows(rates)}")
    assert_own_rows(sample, rates)
    assert (cell(sample, asleep, WRITE)["value"], cell(sample, asleep, WRITE)["unverified"]) == (
        0, True)


def test_drives_behind_vmd_are_told_apart_whichever_parts_they_have(guest):
    rates = distinct_rates([GPU, *VMD_DRIVES], [WRITE])
    (sample,) = watch(guest, f"{ONCE} -m {WRITE}",
                      f"xeonsim choose vmd-parts reversed\n{flows(rates)}")
    assert_own_rows(sample, rates)


def test_a_suspended_device_is_neither_read_nor_woken_and_is_measured_later(guest):
    port = next(device.port for device in devices(guest) if device.address == NIC)
    output = guest.run(f"""xeonsim suspend {NIC}; modprobe pcmon
        xeonsim config-reads {NIC} >/dev/null; pcmctl selftest -t 0.1
        xeonsim config-reads {NIC}; cat /sys/bus/pci/devices/{NIC}/power/runtime_status""").stdout
    assert f"{port}: not measured: its device is suspended" in output
    assert output.split()[-2:] == ["0", "suspended"]
    assert [name for name, source in maps(guest).items() if source == "table"] == [port]
    watch(guest, ONCE, f"xeonsim resume {NIC}")
    assert set(maps(guest).values()) == {"measured"}


@one_cpu("emr-mcc-1s", "gnrd-1s")
def test_a_device_that_fills_an_unmapped_stack_has_a_row_with_all_its_bytes(guest):
    other = "0000:31:00.0"
    guest.put("/tmp/job", f"""sleep 0.15; xeonsim add {FIRST_NIC}
        xeonsim flow {FIRST_NIC} {WRITE} {GB}; sleep 0.2; xeonsim flow {FIRST_NIC} {WRITE} 0""")
    *found, total = watch(guest, "-i 0.1 -- sh -e /tmp/job",
                          f"xeonsim remove {FIRST_NIC}; xeonsim flow {other} {WRITE} {GB}")
    assert cell(total, FIRST_NIC, WRITE)["value"] == pytest.approx(moved(guest, FIRST_NIC),
                                                                   rel=1e-6)
    for sample in found:
        assert cell(sample, other, WRITE)["value"] == near(GB)
        assert {cell(sample, other, metric)["status"] for metric in BYTE_METRICS[:3]} == {"exact"}
    assert cell(total, FIRST_NIC, WRITE)["status"] == "exact"


@one_cpu("emr-mcc-1s")
def test_a_new_card_is_measured_even_if_its_port_has_just_given_no_answer(guest):
    guest.put("/tmp/job", f"""xeonsim remove {FIRST_NIC}; xeonsim choose config-reads counted
        xeonsim add {FIRST_NIC}; xeonsim flow {FIRST_NIC} {WRITE} {GB}; sleep 0.35""")
    *_, last, _ = watch(guest, "-i 0.1 -- sh -e /tmp/job", "xeonsim choose config-reads silent")
    assert cell(last, FIRST_NIC, WRITE)["value"] == near(GB)


def test_a_drive_that_joins_a_busy_stack_is_measured_while_a_reader_has_its_counters(guest):
    drive, sibling = VMD_DRIVES
    rates = {(drive, WRITE): GB, (sibling, WRITE): 2 * GB, (GPU, WRITE): 3 * GB}
    guest.put("/tmp/job", f"sleep 0.3; xeonsim add {drive}\n{flows(rates)}sleep 0.6")
    *found, _ = watch(guest, "-i 0.2 -- sh -e /tmp/job", f"""xeonsim choose vmd-parts reversed
        xeonsim remove {drive}\n{flows({key: rates[key] for key in rates if key[0] != drive})}""")
    assert_own_rows(found[-1], rates)
    for sample in found:
        assert cell(sample, sibling, WRITE)["value"] == near(2 * GB)
        assert cell(sample, sibling, WRITE)["status"] != "disturbed"


@one_cpu("icx-1s-swapped")
def test_an_empty_stack_gets_the_box_that_its_partner_left(guest):
    rates = {(SWAPPED_NIC, WRITE): GB, (SWAPPED_DRIVE, WRITE): 2 * GB}
    guest.put("/tmp/job", f"""pcmctl topology >topology; xeonsim add {SWAPPED_DRIVE}
        {flows(rates)}sleep 0.35""")
    *_, last, _ = watch(guest, "-i 0.1 -- sh -e /tmp/job", f"xeonsim remove {SWAPPED_DRIVE}")
    assert "Stack PCIe3  bus 0000:64  [unverified]" in guest.run("cat topology").stdout
    assert_own_rows(last, rates)


@one_cpu("emr-mcc-1s")
def test_a_reader_keeps_the_bytes_of_a_stack_that_is_mapped_while_it_runs(guest):
    guest.put("/tmp/job", f"""xeonsim flow {FIRST_NIC} {WRITE} {GB}; sleep 0.25
        xeonsim resume {FIRST_NIC}; pcmctl topology >/dev/null; sleep 0.3
        xeonsim flow {FIRST_NIC} {WRITE} 0""")
    *found, total = watch(guest, "-i 0.1 -- sh -e /tmp/job", f"xeonsim suspend {FIRST_NIC}")
    assert FIRST_NIC not in json.dumps(found[0])
    assert cell(found[-1], FIRST_NIC, WRITE)["value"] == near(GB)
    for sample in found[1:]:
        assert value(*rows(sample, "system"), WRITE) == near(GB)
    (stack,) = [row for row in rows(total, "stack") if value(row, WRITE)]
    for row in (stack, *rows(total, "system")):
        assert value(row, WRITE) == pytest.approx(moved(guest, FIRST_NIC), rel=1e-6)


def test_measuring_costs_a_running_reader_nothing(guest):
    guest.put("/tmp/job", "sleep 0.1; pcmctl selftest -t 0.1 >report; sleep 0.1")
    *found, total = samples(guest.run(f"""modprobe pcmon; xeonsim flow {NIC} outbound_write {GB}
        pcmctl watch pcie -f json -i 10ms -m outbound_write -d {NIC} -- sh -e /tmp/job""").stdout)
    assert {cell(sample, NIC, "outbound_write")["status"] for sample in found} == {"exact"}
    assert cell(total, NIC, "outbound_write")["value"] == pytest.approx(GB * seconds(total),
                                                                        rel=0.001)


@one_cpu("icx-1s-swapped")
def test_the_counters_of_another_program_are_left_alone(guest):
    """That program has all of one box, and all but the first counter of another."""
    clock = 0x400001
    taken = [0xA58, 0xA59, 0xA5A, 0xA5B, 0xB09, 0xB0A, 0xB0B]
    controls = guest.run("modprobe msr; modprobe pcmon\n" + "".join(
        f"xeonsim wrmsr 0 {msr:#x} {clock:#x}\n" for msr in taken) + "xeonsim controls").stdout
    output = guest.run("pcmctl selftest -t 0.1", check=False).stdout
    assert "not measured: the counters are in use" in output and "Measured 0 of" in output
    assert guest.run("xeonsim controls").stdout == controls

    controls = guest.run("xeonsim wrmsr 0 0xa5a 0; xeonsim controls").stdout
    watch(guest, ONCE)
    assert set(maps(guest).values()) == {"measured"}
    assert guest.run("xeonsim controls").stdout == controls
    guest.run("xeonsim reset")
