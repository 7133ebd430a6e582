# SPDX-License-Identifier: GPL-2.0-only
"""The model does what real Xeons are known to do, and each thing that they may do when asked."""

import csv
import re

import pytest

from traffic import devices, family, one_cpu, two_sockets

GB = 10**9
# The IIO unit of each machine's first device, which is on part 0.
FIRST_UNIT = {"skx": 1, "icx": 0, "spr": 2, "gnr": 3}
# Linux names the free-running counters of part 0 by these umasks.
FREE_CLOCK, FREE_IN = 0x10, 0x20
# The free-running inbound counter of each machine's first device.
FREE_IN_MSR = {"skx": 0xB10, "icx": 0xAA0, "icxd": 0xAB0, "snr": 0x1F44, "spr": 0x3820,
               "emr": 0x3810, "gnr": 0x378E, "srf": 0x378E}
PCI = "/sys/bus/pci/devices"
SKX_LINK_2 = "0000:5d:10.0"


def rates(guest, *events):
    """What perf counts in a second, for events such as 'iio_2/event=1'."""
    report = guest.run(
        "modprobe intel-uncore; lean-perf stat -a --no-merge -x, "
        + " ".join(f"-e uncore_{event},name=job{number}/" for number, event in enumerate(events))
        + " sleep 1").stderr
    found = {int(re.match(r"job(\d+)", name)[1]): int(count) * 1e9 / int(running_ns)
             for count, _, name, running_ns, *_ in csv.reader(report.splitlines())}
    return [found[number] for number in range(len(events))]


def close_to(*expected):
    return pytest.approx(list(expected), rel=1e-3)


def iio(guest, code, umask, parts=0xFF, classes=7):
    return (f"iio_{FIRST_UNIT[family(guest)]}/event={code},umask={umask},"
            f"ch_mask={parts},fc_mask={classes}")


def free_running(guest, umask):
    return f"iio_free_running_{FIRST_UNIT[family(guest)]}/event=0xff,umask={umask}"


def flows(guest, **per_second):
    address = devices(guest)[0][0]
    guest.run("\n".join(f"xeonsim flow {address} {metric} {rate}"
                        for metric, rate in per_second.items()))


def read_msr(guest, address):
    return int(guest.run(f"modprobe msr; xeonsim rdmsr 0 {address}").stdout, 0)


def advances(guest, address):
    return read_msr(guest, address) != read_msr(guest, address)


def read_config(guest, function, offset):
    return int(guest.run(f"dd if={PCI}/{function}/config bs=4 skip={offset // 4} count=1 "
                         "status=none | od -An -tu4").stdout)


def table(guest, number):
    """The three words of each entry of a discovery table, with the header first."""
    return [[int(word, 0) for word in line.split()]
            for line in guest.run(f"xeonsim table 0 {number}").stdout.splitlines()]


@one_cpu("icx-1s", "spr-1s", "gnr-1s")
def test_requests_are_counted_by_their_target(guest):
    flows(guest, inbound_write=GB, inbound_read=2 * GB, peer_source_write=4 * GB,
          peer_source_read=8 * GB)
    targets = [iio(guest, 0x8E, umask) for umask in (0x08, 0x10, 0x20, 0x40)]
    memory, peer = 3 * GB / 64, 12 * GB / 64
    assert rates(guest, *targets) == close_to(memory, 0, peer, 0)
    guest.run("xeonsim choose peer-route remote")
    assert rates(guest, *targets) == close_to(memory, peer, 0, 0)
    guest.run("xeonsim choose peer-route confined")
    assert rates(guest, *targets) == close_to(memory, 0, 0, peer)
    by_part = [iio(guest, 0x8E, 0x08, parts) for parts in (0x01, 0x02, 0xFF)]
    assert rates(guest, *by_part) == close_to(memory, 0, memory)
    guest.run("xeonsim choose request-parts all")
    assert rates(guest, *by_part) == close_to(0, 0, memory)


@one_cpu("gnr-1s")
def test_a_peer_read_may_show_only_as_requests(guest):
    flows(guest, peer_source_read=32 * GB, peer_target_read=GB)
    listed = [iio(guest, code, 0x08) for code in (0x83, 0x84, 0xC0, 0xC1)]
    assert rates(guest, *listed) == close_to(32 * GB / 4, 32 * GB / 256, GB / 4, GB / 256)
    guest.run("xeonsim choose peer-reads requests-only")
    assert rates(guest, *listed) == [0, 0, 0, 0]
    assert rates(guest, iio(guest, 0x8E, 0x20)) == close_to(32 * GB / 64)


@one_cpu("skx-1s")
def test_free_running_counters_include_peer_traffic_by_its_direction(guest):
    flows(guest, peer_source_write=GB, peer_target_read=2 * GB, peer_source_read=4 * GB,
          peer_target_write=8 * GB)
    # On Skylake, the outbound counters follow the four inbound ones.
    both = free_running(guest, FREE_IN), free_running(guest, FREE_IN + 4)
    assert rates(guest, *both) == close_to(3 * GB / 4, 12 * GB / 4)
    guest.run("xeonsim choose free-running-peers ignored")
    assert rates(guest, *both) == [0, 0]


@one_cpu("skx-1s", "spr-1s")
def test_a_full_completion_buffer_is_counted_with_its_inserts(guest):
    flows(guest, completion_occupancy=1536 * GB, completion_inserts=GB // 2)
    umask = 0x03 if family(guest) == "skx" else 0x04
    assert rates(guest, iio(guest, 0xD5, 1, 1, 4), iio(guest, 0xC2, umask, 1, 4),
                 iio(guest, 0xC2, umask, 2, 4)) == close_to(1536 * GB, GB / 2, 0)


@one_cpu("spr-1s")
def test_a_reset_undoes_a_choice_and_a_wrong_one_is_refused(guest):
    defaults = guest.run("xeonsim choose").stdout
    guest.run("xeonsim choose peer-route remote")
    assert "peer-route remote\n" in guest.run("xeonsim choose").stdout
    assert guest.run("xeonsim reset; xeonsim choose").stdout == defaults
    for words in ("nothing", "peer-route", "peer-route far", "global-control moved"):
        assert guest.run(f"xeonsim choose {words}", check=False).status == 2


@one_cpu("spr-1s")
def test_linux_finds_a_stack_under_an_id_that_is_not_its_slot(guest):
    flows(guest, inbound_write=GB)
    guest.run("xeonsim choose unit-ids shuffled")
    slot_2 = "iio_5/event=0x83,umask=1,ch_mask=1,fc_mask=7"
    assert rates(guest, slot_2, iio(guest, 0x83, 0x01)) == close_to(GB / 4, 0)


@one_cpu("spr-1s")
def test_a_dead_clock_leaves_the_other_events_counting(guest):
    flows(guest, inbound_write=GB)
    guest.run(f"xeonsim clock 0 cha0 0; xeonsim clock 0 iio2 0; xeonsim clock 0 iio4 {GB}")
    assert rates(guest, "cha_0/event=1", "cha_1/event=1", "iio_2/event=1", "iio_4/event=1",
                 iio(guest, 0x83, 0x01)) == close_to(0, 2.4 * GB, 0, GB, GB / 4)


@one_cpu("icx-1s")
def test_free_running_counters_can_be_gated_or_dead(guest):
    flows(guest, inbound_write=GB)
    both = free_running(guest, FREE_CLOCK), free_running(guest, FREE_IN)
    assert rates(guest, *both) == close_to(GB / 2, GB / 32)
    guest.run("xeonsim gate 0 iio_clock0 70; xeonsim gate 0 iio_in 0")
    assert rates(guest, *both) == close_to(0.07 * GB / 2, 0)


def counts_over_time(guest, address, reads, pause):
    """The steps of an MSR between reads that are that many seconds apart."""
    values = [int(word, 0) for word in guest.run(
        f"modprobe msr; for _ in $(seq {reads}); do xeonsim rdmsr 0 {address}; sleep {pause}; done"
    ).stdout.split()]
    return [later - earlier for earlier, later in zip(values, values[1:])]


@one_cpu("skx-1s", "icx-1s", "icxd-1s", "snr-1s", "spr-1s", "emr-1s", "gnr-1s", "srf-1s")
def test_a_free_running_counter_mixes_what_flows_in_and_may_have_another_unit(guest):
    address, size = FREE_IN_MSR[family(guest)], 4 if family(guest) == "skx" else 32
    device = next(device.address for device in devices(guest) if device.port != "-")
    kinds = ("inbound_write", "outbound_read", "peer_source_write", "peer_target_read",
             "inbound_read")
    # Each flow has a single burst, of a millisecond.
    script = "".join(f"xeonsim flow {device} {kind} {32000 << number} 1000000000 1000; "
                     f"sleep 0.002; xeonsim flow {device} {kind} 0\n"
                     for number, kind in enumerate(kinds))
    for option, counts in (("exact", 480 // size), ("dead", 0), ("other-unit", 480 * size // 128)):
        before = read_msr(guest, address)
        guest.run(f"xeonsim choose free-running-counts {option}\n{script}")
        assert read_msr(guest, address) - before == counts


@one_cpu("icx-1s")
@pytest.mark.not_on_debug_kernel("its reads must come faster than the counter's jumps")
def test_a_free_running_counter_may_count_in_stretches_or_jumps(guest):
    address = FREE_IN_MSR["icx"]
    flows(guest, inbound_write=GB // 100)
    guest.run("xeonsim choose free-running-counts coarse")
    assert set(counts_over_time(guest, address, 20, 0.02)) == {0, 2**20 // 32}
    guest.run("xeonsim choose free-running-counts gated")
    steps = counts_over_time(guest, address, 60, 0.01)
    assert min(steps) == 0 and max(steps) >= GB / 100 / 32 * 0.01
    assert counts_over_time(guest, address, 2, 100) == pytest.approx([GB / 32 / 2], rel=0.1)


def count_config_reads(guest, function, units, event=0x40C1):
    """Reads a vendor id 5 times. Returns Ice Lake's counts above 0, by unit and part."""
    script = "modprobe msr\n"
    for unit in units:
        box = 0xA50 + 0x20 * unit + 0x30 * (unit > 2)
        script += "".join(f"xeonsim wrmsr 0 {box + 8 + part} "
                          f"{7 << 48 | 1 << 36 + part | 1 << 22 | 1 << 17 | event}\n"
                          for part in range(4))
    script += 5 * f"dd if={PCI}/{function}/config of=/dev/null bs=2 count=1\n"
    script += "".join(f"xeonsim rdmsr 0 {0xA51 + 0x20 * unit + 0x30 * (unit > 2) + part}\n"
                      for unit in units for part in range(4))
    counts = [int(word, 0) for word in guest.run(script).stdout.split()]
    return {(units[index // 4], index % 4): count for index, count in enumerate(counts) if count}


@one_cpu("icx-hidden-vmd")
def test_config_reads_count_on_the_part_whose_link_they_cross(guest):
    nic, drive, _ = devices(guest)

    def counts(function=nic.address, event=0x40C1):
        return count_config_reads(guest, function, (0, 5), event)

    guest.run(f"xeonsim config-reads {nic.address}")
    assert counts() == counts(event=0x8084) == {(0, 0): 5}
    assert guest.run(f"xeonsim config-reads {nic.address}; xeonsim config-reads {nic.address}"
                     ).stdout.split() == ["10", "0"]
    assert not counts(nic.port)
    assert counts(drive.address) == {(0, 2): 5}
    guest.run("xeonsim choose vmd-parts reversed")
    assert counts(drive.address) == {(0, 3): 5}
    guest.run("xeonsim choose config-reads silent")
    assert not counts() and not counts(event=0x8084)
    guest.run("xeonsim choose config-reads completions-only")
    assert not counts() and counts(event=0x8084) == {(0, 0): 5}
    guest.run("xeonsim choose config-reads everywhere")
    assert counts() == {(0, 0): 5, (5, 1): 5}
    guest.run("xeonsim choose config-reads noisy")
    assert sum(count > 10000 for count in counts().values()) == 8


@one_cpu("icx-1s-switch")
def test_a_switchs_own_config_reads_count_like_its_devices(guest):
    paths = [guest.run(f"readlink {PCI}/{device.address}").stdout.strip().split("/")
             for device in devices(guest)]
    *_, upstream, downstream, endpoint = max(paths, key=len)
    counts = [count_config_reads(guest, function, (0, 1, 3, 4))
              for function in (upstream, downstream, endpoint)]
    assert counts[0] == counts[1] == counts[2] and list(counts[0].values()) == [5]


@one_cpu("icx-1s-accel")
def test_the_chipsets_config_reads_cross_a_link_and_the_dma_engines_do_not(guest):
    assert count_config_reads(guest, "0000:00:17.0", (5,)) == {(5, 0): 5}
    assert not count_config_reads(guest, "0000:00:01.0", (5,))


@one_cpu("icx-1s-swapped")
def test_config_reads_show_the_true_unit_where_the_firmwares_map_is_wrong(guest):
    assert count_config_reads(guest, devices(guest)[0].address, (0, 4)) == {(4, 0): 5}


@one_cpu("skx-1s", "spr-1s", "gnr-1s")
def test_other_software_can_poll_a_device(guest):
    flows(guest, config_read=10**6, outbound_read=64 * 10**6)
    completions = 0 if family(guest) == "skx" else 2 * 10**6
    # Granite Rapids needs the events in this order, which Linux does not know.
    events = [iio(guest, code, umask, parts)
              for code, umask in ((0x84, 0x80), (0xC1, 0x40)) for parts in (1, 2)]
    assert rates(guest, *events) == close_to(completions, 0, 10**6, 0)


@pytest.mark.guest("icx-1s", virtual_time=True)
def test_linux_sees_a_device_suspended_until_it_is_resumed(guest):
    for device in devices(guest)[:2]:  # one with a driver, and one without
        folder = f"{PCI}/{device.address}"
        state = f"cat {folder}/power_state {folder}/power/runtime_status"
        for wake in (f"resume {device.address}", "reset"):
            assert guest.run(f"xeonsim suspend {device.address}; sleep 1; {state}; xeonsim {wake}; "
                             f"{state}").stdout.split() == ["D3hot", "suspended", "D0", "active"]


@one_cpu("icx-1s")
def test_a_frozen_box_may_not_show_its_freeze_bit(guest):
    box, freeze = 0xA50, 1 << 8
    guest.run(f"modprobe msr; xeonsim wrmsr 0 {box + 8} 0x400001; xeonsim freeze 0 iio0")
    assert read_msr(guest, box) == freeze
    guest.run("xeonsim choose freeze-bit write-only")
    assert read_msr(guest, box) == 0
    assert not advances(guest, box + 1)
    assert guest.run("xeonsim frozen").stdout == "0 iio0\n"
    guest.run(f"xeonsim wrmsr 0 {box} 0")
    assert advances(guest, box + 1)


@pytest.mark.parametrize("option, controls", [("usual", 1), ("moved", 1), ("per-table", 3)])
@one_cpu("gnr-1s")
def test_the_tables_tell_where_to_unfreeze_granite_rapids(guest, option, controls):
    box = 0x2920  # IIO unit 2, which is in the last table
    usual = table(guest, 0)[0][1]
    guest.run(f"xeonsim choose global-control {option}")
    addresses = list(dict.fromkeys(table(guest, number)[0][1] for number in range(3)))
    assert len(addresses) == controls
    assert (usual in addresses) == (option == "usual")
    guest.run(f"modprobe msr; xeonsim wrmsr 0 {box + 2} 1; xeonsim freeze")
    assert {"0 iio2", "0 cha0", "0 global"} <= set(guest.run("xeonsim frozen").stdout.splitlines())
    guest.run(f"xeonsim wrmsr 0 {box} 0")
    for address in addresses:
        assert not advances(guest, box + 8)
        guest.run(f"xeonsim wrmsr 0 {address} 0")
    assert advances(guest, box + 8)
    assert "global" not in guest.run("xeonsim frozen").stdout


@pytest.mark.parametrize("state, trained, clock, asleep", [
    ("up", True, 1.3 * GB, 0), ("asleep", True, 1.3 * GB, 1.3 * GB),
    ("unconnected", False, 1.2 * GB, 1.2 * GB), ("disabled", False, 0, 0)])
@one_cpu("skx-1s")
def test_a_links_state_shows_in_its_status_and_cycles(guest, state, trained, clock, asleep):
    guest.run(f"xeonsim link-state 0 2 {state}")
    assert bool(read_config(guest, SKX_LINK_2, 0x120) & 1 << 4) == trained
    assert rates(guest, "upi_2/event=0x01", "upi_2/event=0x21", "upi_2/event=0x26") == close_to(
        clock, asleep, clock - asleep)
    guest.run("xeonsim choose upi-status absent")
    assert read_config(guest, SKX_LINK_2, 0x120) == 0
    guest.run("xeonsim reset")
    assert read_config(guest, SKX_LINK_2, 0x120) == 1 << 4


@one_cpu("gnr-1s")
def test_dram_energy_can_be_stuck_while_the_packages_advances(guest):
    guest.run("xeonsim power 0 package 200000; xeonsim power 0 dram 30000")
    assert advances(guest, 0x619)
    guest.run("xeonsim choose dram-energy stuck")
    assert read_msr(guest, 0x619) == 2
    assert advances(guest, 0x611)


@pytest.mark.parametrize("size", [32, 64])
@one_cpu("spr-1s")
def test_perf_finds_hbm_by_discovery_and_reads_its_traffic(guest, size):
    assert not [identity for *_, identity in table(guest, 0)[1:] if identity & 0xFFFF == 14]
    guest.run(f"xeonsim choose hbm {size}; xeonsim hbm 0 {600 * GB} {200 * GB}")
    *boxes, ddr = rates(guest, *(f"hbm_{box}/event=5,umask={umask}"
                                 for box in range(32) for umask in (0xCF, 0xF0)),
                        "imc_0/event=5,umask=0xcf")
    assert [sum(boxes[0::2]), sum(boxes[1::2]), ddr] == close_to(
        600 * GB / size, 200 * GB / size, 0)
    functions = f"ls {PCI} | grep '^0000:7e:0[c-f].[1-4]' | wc -l"
    assert guest.run(f"{functions}; xeonsim reset; {functions}").stdout.split() == ["16", "0"]


@one_cpu("gnr-1s")
def test_granite_rapids_has_a_function_for_each_channel(guest):
    ids = guest.run(f"cat {PCI}/0000:7e:0[56].[1-7]/device").stdout.split()
    assert ids == ["0x324a"] * len(guest.run("xeonsim channels 0").stdout.splitlines())


@one_cpu("spr-1s-nvme")
def test_four_ports_can_be_on_the_parts_of_intels_list(guest):
    for number, device in enumerate(devices(guest)[-4:], 1):
        guest.run(f"xeonsim flow {device.address} inbound_write {4 * number * GB}")

    def counts(*parts):
        return [rates(guest, f"iio_9/event=0x83,umask=1,ch_mask={1 << part},fc_mask=7")[0]
                for part in parts]

    assert counts(0, 2, 4, 6) == close_to(GB, 2 * GB, 3 * GB, 4 * GB)
    guest.run("xeonsim choose parts intel")
    assert counts(0, 1, 2, 3) == close_to(GB, 2 * GB, 3 * GB, 4 * GB)


@one_cpu("spr-1s-accel")
def test_linux_sees_the_chosen_qat_id(guest):
    for command, expected in (("choose qat-id 4942", "0x4942"), ("choose qat-id 4944", "0x4944"),
                              ("reset", "0x4940")):
        guest.run(f"xeonsim {command}")
        assert guest.run(f"cat {PCI}/0000:49:00.0/device").stdout.strip() == expected


@one_cpu("bdx-1s-slices")
def test_capid5_has_a_bit_for_each_slice_beyond_the_cores(guest):
    assert guest.run(f"cat {PCI}/0000:7f:1e.3/device").stdout == "0x6fc0\n"
    assert (read_config(guest, "0000:7f:1e.3", 0x98) & 0xFFFFFF).bit_count() == 6
    guest.run("modprobe msr; xeonsim wrmsr 0 0xe51 0x400000")  # the sixth CBo's clock
    assert advances(guest, 0xE58)


@pytest.mark.guest("gnr-1s-dies", kernel="6.12")
def test_two_dies_in_cpuid_share_one_uncore(guest):
    assert guest.run("cd /sys/devices/system/cpu; cat cpu[01]/topology/die_id "
                     "cpu[01]/topology/physical_package_id").stdout.split() == ["0", "1", "0", "0"]
    assert guest.run("modprobe msr; xeonsim wrmsr 0 0x2922 0x183; xeonsim rdmsr 1 0x2922"
                     ).stdout == "0x183\n"


@two_sockets("gnr-2s-no-numa")
def test_without_numa_nodes_only_a_register_tells_a_buss_socket(guest):
    stacks = "0000:08:00.0", "0000:88:00.0"
    assert len({guest.run(f"cat {PCI}/{stack}/numa_node").stdout for stack in stacks}) == 1
    assert [read_config(guest, stack, 0x3F4) & 0xF for stack in stacks] == [0, 1]
