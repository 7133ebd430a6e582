# SPDX-License-Identifier: GPL-2.0-only
"""However the machine is wired, each device's traffic is on its own port's row, and only there."""

from itertools import combinations

import pytest

from traffic import devices, distinct_rates, flows, row_of, rows, samples, seconds, value, watch

pytestmark = pytest.mark.guest("icx-1s-zoo", virtual_time=True, kernel="6.12")

METRICS = ("inbound_write", "inbound_read", "outbound_write")
SWITCH, SWITCHED_NIC, SWITCHED_GPU = "0000:17:00.0", "0000:19:00.0", "0000:1a:00.0"
SPARE = "0000:1b:00.0"  # absent from the switch at boot
NIC, SLOW_NIC, WIDE_GPU = "0000:31:00.0", "0000:32:00.0", "0000:65:00.0"
DRIVES = [f"0000:{bus}:00.0" for bus in ("4b", "4c", "4d", "4e")]
VMD_DRIVES = ["10000:01:00.0", "10000:02:00.0"]


def capacity(generation, width):
    """Payload B/s with 256-byte packets, each with 24 bytes of header and framing."""
    lane = {1: 2.5e9 * 8 / 10, 3: 8e9 * 128 / 130, 4: 16e9 * 128 / 130}[generation] / 8
    return pytest.approx(lane * width * 256 / 280)


def rates_of(present):
    return distinct_rates([device.address for device in present], METRICS)


def names(row):
    return [device["address"] for device in row["devices"]]


def flags(row):
    return set(row.get("flags", []))


def assert_carries(row, members, rates, duration=1):
    for metric in METRICS:
        expected = duration * sum(rates[device.address, metric] for device in members)
        assert value(row, metric) == pytest.approx(expected, rel=0.01), (row["name"], metric)
        assert row["metrics"][metric]["status"] in ("exact", "estimated")


def assert_rows(sample, present, rates):
    """Each port is right and names its devices, there is no other, and the sums count each once."""
    ports = {row["port"]: row for row in rows(sample, "port")}
    assert len(ports) == len(rows(sample, "port"))
    assert set(ports) == {device.port for device in present}
    for port, row in ports.items():
        members = [device for device in present if device.port == port]
        assert names(row) == [device.address for device in members]
        assert row["socket"] == members[0].socket
        assert_carries(row, members, rates)
    for row in rows(sample, "socket"):
        assert_carries(row, [device for device in present if device.socket == row["socket"]], rates)
    assert_carries(*rows(sample, "system"), present, rates)


def watch_all(guest, before=""):
    """Gives every device its own rates, and returns a sample that has been found right."""
    guest.run(before)
    present = devices(guest)
    rates = rates_of(present)
    (sample,) = watch(guest, "--count 1", flows(rates))
    assert_rows(sample, present, rates)
    return sample


def test_a_switch_has_one_figure_that_names_all_its_devices(guest):
    row = row_of(watch_all(guest), SWITCHED_NIC)
    assert names(row) == [SWITCHED_NIC, SWITCHED_GPU]
    chosen, = watch(guest, f"--count 1 -d {SWITCHED_NIC} -d {SWITCHED_GPU}")
    for found in (*rows(chosen, "selection"), *rows(chosen, "port")):
        assert value(found, "inbound_write") == pytest.approx(value(row, "inbound_write"), rel=0.01)


@pytest.mark.parametrize("slots", [[NIC, SLOW_NIC], DRIVES], ids=["x8-x8", "4-x-x4"])
def test_any_slots_of_a_split_stack_may_be_empty(guest, slots):
    everything = devices(guest)
    rates = rates_of(everything)
    cases = [empty for count in range(len(slots) + 1) for empty in combinations(slots, count)]
    script = "modprobe pcmon\n" + flows(rates)
    for empty in cases:
        script += "".join(f"xeonsim remove {address}\n" for address in empty)
        script += "sleep 0.5; pcmctl watch pcie -f json -n 1 -i 0.2\n"
        script += "".join(f"xeonsim add {address}\n" for address in empty)
        script += flows({key: rate for key, rate in rates.items() if key[0] in empty})
    # Names are not at issue here, and looking them up is most of the cost of a start.
    found = samples(without_pci_ids(guest, script))
    for empty, sample in zip(cases, found, strict=True):
        assert_rows(sample, [one for one in everything if one.address not in empty], rates)


def test_drives_behind_vmd_are_on_its_stack_and_unverified(guest):
    sample = watch_all(guest, "xeonsim choose config-reads silent")
    assert "unverified" not in flags(row_of(sample, WIDE_GPU))
    for address in VMD_DRIVES:
        row = row_of(sample, address)
        assert row["stack"] == row_of(sample, WIDE_GPU)["stack"] == "PCIe3"
        assert "unverified" in flags(row)
        assert row["devices"][0]["kernel_names"][0].startswith("nvme")
    chosen, = watch(guest, f"--count 1 --device {VMD_DRIVES[1]}")
    assert [names(row) for row in rows(chosen, "port")] == [VMD_DRIVES[1:]]


def test_weak_links_are_flagged_and_the_narrowest_hop_is_the_capacity(guest):
    sample = watch_all(guest)
    for address, expected, link in ((NIC, set(), (4, 8)), (SLOW_NIC, {"degraded"}, (1, 4)),
                                    (WIDE_GPU, {"narrow-upstream"}, (4, 8)),
                                    (SWITCHED_NIC, {"narrow-upstream"}, (4, 8))):
        row = row_of(sample, address)
        assert (flags(row), row["link"]["capacity"]) == (expected, capacity(*link))
        assert value(row, "link_to_device") * row["link"]["capacity"] == pytest.approx(
            value(row, "inbound_read") + value(row, "outbound_write"), rel=0.001)
    # With one slow device left on the switch, its own link is the narrowest.
    row = row_of(watch_all(guest, f"xeonsim remove {SWITCHED_GPU}\n"
                                  f"xeonsim retrain {SWITCHED_NIC} gen3 x2"), SWITCHED_NIC)
    assert "degraded" in flags(row) and row["link"]["capacity"] == capacity(3, 2)


def test_links_that_retrain_while_watching_are_followed(guest):
    present = devices(guest)
    rates = rates_of(present)
    guest.put("/tmp/retrain", f"sleep 1.5; xeonsim retrain {SLOW_NIC} gen4 x8\n"
                              f"xeonsim retrain {SWITCH} gen3 x4; sleep 3")
    *found, _ = watch(guest, "-i 1 -- sh /tmp/retrain", flows(rates))
    for sample in found:
        assert_rows(sample, present, rates)
    for sample, slow, switch in ((found[0], (1, 4), (4, 8)), (found[-1], (4, 8), (3, 4))):
        assert row_of(sample, SLOW_NIC)["link"]["capacity"] == capacity(*slow)
        assert row_of(sample, SWITCHED_NIC)["link"]["capacity"] == capacity(*switch)
    assert flags(row_of(found[-1], SLOW_NIC)) == set()
    assert "degraded" in flags(row_of(found[-1], SWITCHED_NIC))


def test_a_healthy_link_that_falls_back_is_flagged_within_half_a_minute(guest):
    first, *_, last = watch(guest, f"-i 4 -n 9 -d {NIC}",
                            f"(sleep 6; xeonsim retrain {NIC} gen3 x4) &")
    assert flags(row_of(first, NIC)) == set() and flags(row_of(last, NIC)) == {"degraded"}
    assert row_of(last, NIC)["link"]["capacity"] == capacity(3, 4)


@pytest.mark.parametrize("leaving, coming", [(DRIVES[1], NIC), (VMD_DRIVES[0], VMD_DRIVES[1]),
                                             (SWITCHED_GPU, SPARE)], ids=["slot", "vmd", "switch"])
def test_other_ports_lose_nothing_while_devices_come_and_go(guest, leaving, coming):
    guest.run(f"xeonsim add {SPARE}")
    everything = devices(guest)
    rates = rates_of(everything)
    guest.put("/tmp/change", f"sleep 0.7; xeonsim remove {leaving}; sleep 0.5\n"
              f"xeonsim add {coming}\n"
              + flows({key: rate for key, rate in rates.items() if key[0] == coming}) + "sleep 1.2")
    *found, total = watch(guest, "-i 0.5 -- sh -e /tmp/change",
                          flows(rates) + f"xeonsim remove {coming}; sleep 0.1")
    assert_rows(found[0], [one for one in everything if one.address != coming], rates)
    assert_rows(found[-1], [one for one in everything if one.address != leaving], rates)
    assert not any(sample["lost"] for sample in found)
    assert [sample["start_ns"] for sample in found[1:]] == [one["end_ns"] for one in found[:-1]]

    changed = {device.port for device in everything if device.address in (leaving, coming)}
    for port in {device.port for device in everything} - changed:
        members = [device for device in everything if device.port == port]
        for sample in found:
            assert_carries(row_of(sample, members[0].address), members, rates)
        assert_carries(row_of(total, members[0].address), members, rates, seconds(total))
    # A count that fell would show as a negative or a huge rate.
    for row in (row for sample in found for row in sample["rows"]):
        assert 0 <= (value(row, "inbound_write") or 0) <= 1.01 * sum(
            rates[device.address, "inbound_write"] for device in everything)
    # The total holds at least what the samples showed.
    whole = rows(total, "system")[0]["metrics"]["inbound_write"]
    shown = sum(value(*rows(sample, "system"), "inbound_write") * seconds(sample)
                for sample in found)
    assert whole["status"] in ("exact", "estimated") and whole["value"] >= shown


def without_pci_ids(guest, script):
    result = guest.run("mv /usr/share/misc/pci.ids /run\n"
                       f"trap 'mv /run/pci.ids /usr/share/misc' EXIT\n{script}")
    assert result.stderr == ""
    return result.stdout


def test_without_pci_ids_devices_have_numbers_and_kernel_names(guest):
    present = devices(guest)
    rates = rates_of(present)
    line, topology = without_pci_ids(guest, "modprobe pcmon\n" + flows(rates) + """
        pcmctl watch pcie -f json -n 1; pcmctl topology""").split("\n", 1)
    (sample,) = samples(line)
    assert_rows(sample, present, rates)
    (device,) = row_of(sample, NIC)["devices"]
    assert (device["name"], device["kernel_names"]) == ("Device 15b3:1019", ["eth1"])
    assert f"{NIC} eth1 Device 15b3:1019" in topology


@pytest.mark.parametrize("command, reason", [
    (f"add {NIC}", "is present"), (f"remove {SPARE}", "is absent"),
    (f"flow {SPARE} inbound_write 1", "is absent"), (f"remove {SWITCH}", "a switch"),
    ("retrain 0000:99:00.0 gen1 x1", "no device")])
def test_the_model_refuses_impossible_changes(guest, command, reason):
    status, _, errors = guest.run(f"xeonsim {command}", check=False)
    assert status == 2 and reason in errors


@pytest.mark.guest("icx-2s-snc", kernel="6.12")
def test_sub_numa_clustering_and_absent_stacks(guest):
    nodes = guest.run("cd /sys/bus/pci/devices; cat 0000:17:00.0/numa_node 0000:4b:00.0/numa_node "
                      "0000:b1:00.0/numa_node 10001:81:00.0/numa_node").stdout
    assert nodes.split() == ["0", "1", "2", "3"]
    sample = watch_all(guest)
    assert [row["socket"] for row in rows(sample, "socket")] == [0, 1]
    assert [(row["socket"], row["stack"]) for row in rows(sample, "port")] == [
        (0, "PCIe0"), (0, "PCIe1"), (0, "PCIe2"), (0, "PCIe3"), (1, "PCIe1"), (1, "PCIe3")]


@pytest.mark.guest("skx-8s", kernel="6.12")
def test_eight_sockets_whose_domains_repeat_bus_numbers(guest):
    sample = watch_all(guest)
    assert [row["socket"] for row in rows(sample, "socket")] == list(range(8))
    chosen, = watch(guest, "--count 1 --interval 0.2 --device 0002:86:00.0")
    assert [(row["socket"], row["port"]) for row in rows(chosen, "port")] == [(5, "0002:85:00.0")]
