# SPDX-License-Identifier: GPL-2.0-only
"""On the layouts of real servers, `pcmctl watch pcie` has each port's traffic on the right row."""

import re
from collections import namedtuple

import pytest

from traffic import devices, flows, near, one_cpu, row_of, rows, samples, two_sockets, value

METRICS = ("inbound_write", "inbound_read", "outbound_write")
SUFFIXES = {"": 1, "k": 1e3, "M": 1e6, "G": 1e9}

# A row that must appear. Its port is None where the stack is counted whole, and its senders are
# some of the devices that belong on it, without a domain of 0000.
Row = namedtuple("Row", "socket stack port senders")
SERVERS = {
    "skx-2s-dgx2": [
        Row(0, "PCIe1", "2b:00.0", "34:00.0 3b:00.0"),
        Row(0, "PCIe2", "4e:00.0", "57:00.0 5e:00.0 67:00.0"),
        Row(1, "PCIe1", "ae:00.0", "b7:00.0 be:00.0 c1:00.0"),
        Row(1, "PCIe2", "d7:00.0", "e0:00.0 e7:00.0")],
    "skx-2s-dell-7820-vmd": [
        Row(0, "DMI", None, "00:04.7 00:17.0 00:1f.6"),
        Row(0, "PCIe0", "10000:00:02.0", "10000:01:00.0"),
        Row(0, "PCIe2", "9d:00.0", "9e:00.0 9e:00.1"),
        Row(1, "DMI", None, "e0:04.0")],
    "skxd-1s-lenovo-se350-vmd": [
        Row(0, "DMI", None, "00:11.5 03:00.0 04:00.1 05:00.0"),
        Row(0, "PCIe0", "16:00.0", "17:00.0 17:00.1"),
        Row(0, "PCIe1", "10000:00:00.0", "10000:01:00.0"),
        Row(0, "PCIe1", "10000:00:01.0", "10000:02:00.0"),
        Row(0, "PCIe2", "b2:00.0", "b5:00.0 b5:00.1")],
    "icx-2s-fujitsu-d3890": [
        Row(0, "DMI", None, "00:01.0 00:17.0 02:01.0"),
        Row(0, "PCIe1", "1e:02.0", "1f:00.0 1f:00.3 1f:02.0 1f:11.7"),
        Row(0, "PCIe2", "3e:02.0", "3f:00.0 3f:00.3"),
        Row(0, "PCIe3", "52:04.0", "67:00.0"),
        Row(1, "DMI", None, "80:01.7")],
    "icxd-1s-supermicro": [
        Row(0, "DMI", None, "00:08.0 01:00.1 02:00.3 04:00.0"),
        Row(0, "PCIe1", "15:02.0", "16:00.0 16:00.4 16:00.6"),
        Row(0, "MCP", None, "81:00.0"),
        Row(0, "PCIe2", None, "89:00.0 89:00.2"),
        Row(0, "PCIe3", "90:03.0", "92:00.0"),
        Row(0, "PCIe3", "90:04.0", "93:00.0")],
    "spr-2s-gpu": [
        Row(0, "PCIe0", "08:01.0", "0b:00.0 10:00.0"),
        Row(0, "PCIe1", "20:01.0", "24:00.0 26:00.0"),
        Row(0, "PCIe2", "38:01.0", "39:00.0"),
        Row(0, "PCIe3", "40:01.0", "41:00.0"),
        Row(0, "PCIe3", "40:03.0", "42:00.0"),
        Row(0, "PCIe3", "40:05.0", "43:00.0"),
        Row(0, "PCIe3", "40:07.0", "44:00.0"),
        Row(1, "PCIe0", "88:01.0", "8b:00.0 90:00.0"),
        Row(1, "PCIe1", "a0:01.0", "a4:00.0 a6:00.0"),
        Row(1, "PCIe2", "b8:01.0", "b9:00.0"),
        Row(1, "PCIe3", "c0:01.0", "c1:00.0"),
        Row(1, "PCIe3", "c0:03.0", "c2:00.0"),
        Row(1, "PCIe3", "c0:05.0", "c3:00.0"),
        Row(1, "PCIe3", "c0:07.0", "c4:00.0")],
}
# The Dell's only VMD drive is not plugged in at boot.
PREPARATIONS = {"skx-2s-dell-7820-vmd": "xeonsim add 10000:01:00.0"}
# How many functions each machine's source lists.
LISTED_FUNCTIONS = {"skx-2s-dell-7820-vmd": 209, "skxd-1s-lenovo-se350-vmd": 140,
                    "icx-2s-fujitsu-d3890": 303, "icxd-1s-supermicro": 116}


def full(address):
    return address if address.count(":") == 2 else f"0000:{address}"


def senders(expected):
    return [full(address) for address in expected.senders.split()]


def rate_of(expected, rates, metric):
    return sum(rates[address, metric] for address in senders(expected))


def port_rate_in_table(table, port):
    """The first figure on the line of that port."""
    (line,) = [line for line in table.splitlines() if f" {port} " in line]
    number, suffix = re.search(r"([\d.]+) ([kMG]?)B/s", line).groups()
    return float(number) * SUFFIXES[suffix]


def assert_sums(sample, expected_rows, rates):
    for row in rows(sample, "system") + rows(sample, "socket"):
        terms = [expected for expected in expected_rows
                 if row["scope"] == "system" or expected.socket == row["socket"]]
        for metric in METRICS:
            assert value(row, metric) == near(sum(rate_of(term, rates, metric) for term in terms))


@one_cpu("skxd-1s-lenovo-se350-vmd", "icxd-1s-supermicro")
@two_sockets("skx-2s-dgx2", "skx-2s-dell-7820-vmd", "icx-2s-fujitsu-d3890", "spr-2s-gpu")
def test_every_port_has_its_own_rate_on_its_own_row(guest):
    expected_rows = SERVERS[guest.boot.machine]
    guest.run(PREPARATIONS.get(guest.boot.machine, ""))
    rates = {(address, metric): int(10**9 * 1.1**place * 0.97**column / len(senders(row)))
             for place, row in enumerate(expected_rows) for address in senders(row)
             for column, metric in enumerate(METRICS)}
    writes = sorted(rate_of(expected, rates, "inbound_write") for expected in expected_rows)
    assert all(higher > 1.02 * lower for lower, higher in zip(writes, writes[1:]))

    line, table = guest.run(flows(rates) + "modprobe pcmon\n"
                            "pcmctl watch pcie --count 1 --format json\n"
                            "pcmctl watch pcie --count 1").stdout.split("\n", 1)
    (sample,) = samples(line)
    for expected in expected_rows:
        port = expected.port and full(expected.port)
        for address in senders(expected):
            row = row_of(sample, address)
            assert (row["socket"], row["stack"], row.get("port")) == (*expected[:2], port)
        for metric in METRICS:
            assert value(row, metric) == near(rate_of(expected, rates, metric)), (expected, metric)
        if port:
            assert port_rate_in_table(table, port) == near(value(row, "inbound_write"))
    assert {row["port"] for row in rows(sample, "port")} == {
        full(expected.port) for expected in expected_rows if expected.port}
    assert_sums(sample, expected_rows, rates)

    # Every other device is named too, once, and with the port that the model has it on.
    for device in devices(guest):
        assert row_of(sample, device.address).get("port", "-") == device.port, device


@one_cpu("skxd-1s-lenovo-se350-vmd", "icxd-1s-supermicro")
@two_sockets("skx-2s-dell-7820-vmd", "icx-2s-fujitsu-d3890")
def test_linux_finds_as_many_functions_as_the_real_machine_has(guest):
    names = guest.run("ls /sys/bus/pci/devices").stdout.split()
    virtual = guest.run("cd /sys/bus/pci/devices; ls -d */physfn", check=False).stdout.split()
    physical = [name for name in names if f"{name}/physfn" not in virtual]
    physical.remove("0000:00:19.0")  # QEMU's console
    assert len(physical) == LISTED_FUNCTIONS[guest.boot.machine]
    assert len(virtual) == (128 if guest.boot.machine == "icx-2s-fujitsu-d3890" else 0)


@one_cpu("icxd-1s-supermicro")
@pytest.mark.parametrize("split", ["", "--split"])
def test_ice_lake_d_accelerators_are_counted_but_unverified(guest, split):
    rates = {("0000:81:00.0", "inbound_write"): 5 * 10**9,
             ("0000:89:00.0", "inbound_write"): 10**10}
    (sample,) = samples(guest.run(f"{flows(rates)}modprobe pcmon\n"
                                  f"pcmctl watch pcie --count 1 --format json {split}").stdout)
    for (address, metric), rate in rates.items():
        row = row_of(sample, address)
        assert value(row, metric) == near(rate) and row["metrics"][metric]["unverified"]
        # Their bridges claim a Gen1 x1 link, which would be used many times over.
        assert row["metrics"].get("link_to_host", {}).get("value") is None


@one_cpu("skxd-1s-lenovo-se350-vmd")
def test_the_chipsets_nic_is_held_to_the_link_above_its_switch(guest):
    (sample,) = samples(guest.run("xeonsim flow 0000:b5:00.0 inbound_write 1200000000\n"
                                  "modprobe pcmon; pcmctl watch pcie -n 1 -f json").stdout)
    gen3_x16 = 8e9 / 8 * 16 * 128 / 130 * 256 / 280
    assert value(row_of(sample, "0000:b5:00.0"), "link_to_host") == near(1.2e9 / gen3_x16)


@two_sockets("icx-2s-fujitsu-d3890")
def test_virtual_functions_do_not_drown_the_table(guest):
    table = guest.run("modprobe pcmon; pcmctl watch pcie --count 1").stdout
    assert len(table.splitlines()) < 60


@one_cpu("skxd-1s-lenovo-se350-vmd")
def test_all_functions_of_a_card_leave_and_return_together(guest):
    def functions_after(command):
        listing = guest.run(f"xeonsim {command} 0000:17:00.0; ls /sys/bus/pci/devices").stdout
        return [name for name in listing.split() if name.startswith("0000:17:")]

    assert functions_after("remove") == []
    assert functions_after("add") == ["0000:17:00.0", "0000:17:00.1"]
