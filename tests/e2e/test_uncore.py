# SPDX-License-Identifier: GPL-2.0-only
"""Memory, links and power are read within 1% on every machine that has them, beside PCIe."""

import csv
import json

import pytest
from pytest import approx

from traffic import (PERFMON_ONLY, devices, family, flows, near, one_cpu, rows, samples, seconds,
                     two_sockets, value, watch)
from truth import REMOTE_SHARE, WRITE_MISS_SHARE

XEONS = ("snb-1s", "ivb-1s", "hsx-1s", "bdx-1s", "bdxde-1s", "skx-1s", "icx-1s", "icxd-1s",
         "spr-1s", "emr-1s", "gnr-1s", "gnrd-1s", "srf-1s")
WITHOUT_LINKS = ("bdxde", "gnrd", "grr", "adl")
QPI = ("snb", "ivb", "hsx", "bdx")
DOMAINS = {"snb": "package dram pp0", "ivb": "package dram pp0", "adl": "package pp0 pp1",
           "snr": "package"}
STATES = {"snb": (2, 3, 6, 7), "ivb": (2, 3, 6, 7), "hsx": (2, 3, 6, 7), "bdx": (2, 3, 6),
          "bdxde": (2, 3, 6), "adl": (2, 3, 6, 8, 10), "snr": (), "grr": ()}
WATTS = {"package": 187, "dram": 23, "pp0": 141, "pp1": 7}


def numbers(guest, command):
    return [[float(word) for word in line.split()]
            for line in guest.run(command).stdout.splitlines()]


def on_socket(sample, scope, socket):
    return [row for row in rows(sample, scope) if row["socket"] == socket]


def memory_rates(socket):
    return (61 + 7 * socket) * 10**9, (23 + 5 * socket) * 10**9


def link_rates(socket, link):
    """Data in, data out and protocol traffic out."""
    return [int((base + 0.3 * link + 0.13 * socket) * 10**9) for base in (3, 2, 1)]


def domains(guest):
    return DOMAINS.get(family(guest), "package dram").split()


def states(guest):
    return STATES.get(family(guest), (2, 6))


def start_power(guest, socket):
    return ("".join(f"xeonsim power {socket} {domain} {1000 * (WATTS[domain] + socket)}\n"
                    for domain in domains(guest))
            + "".join(f"xeonsim idle {socket} {state} {20 * state + 5 * socket}\n"
                      for state in states(guest))
            + f"xeonsim thermal {socket} {31 + socket}\n")


def start_all(guest, sockets):
    """Returns each link's speed in GT/s, by socket and link."""
    speeds = {(int(socket), int(link)): speed
              for socket, link, speed in numbers(guest, "xeonsim links")}
    assert bool(speeds) != (family(guest) in WITHOUT_LINKS)
    guest.run("".join(f"xeonsim memory {socket} %d %d\n" % memory_rates(socket)
                      + start_power(guest, socket) for socket in sockets)
              + "".join("xeonsim link %d %d %d %d %d\n" % (*link, *link_rates(*link))
                        for link in speeds))
    return speeds


def check_memory(guest, sample, socket, dma_written=0):
    channels = numbers(guest, f"xeonsim channels {socket}")
    assert len(channels) > 1
    assert {row["name"]: [value(row, "memory_read"), value(row, "memory_write")]
            for row in on_socket(sample, "channel", socket)} == {
                f"imc{index:.0f}": near(rates) for index, *rates in channels}
    (row,) = on_socket(sample, "socket", socket)
    read, written = memory_rates(socket)
    assert (value(row, "memory_read"), value(row, "memory_write")) == near(
        (read, written + dma_written * WRITE_MISS_SHARE))


def check_links(guest, sample, speeds):
    assert len(rows(sample, "link")) == len(speeds)
    total_in = 0
    for row in rows(sample, "link"):
        link = row["socket"], int(row["name"][3:])
        data_in, *out = link_rates(*link)
        capacity = speeds[link] * 1e9 * (2 if family(guest) in QPI else 21.5 * 5 / 6 / 8)
        assert value(row, "upi_traffic_out") == near(sum(out))
        assert value(row, "upi_out_utilisation") == near(sum(out) / capacity)
        if family(guest) in ("hsx", "bdx"):  # their count of it is known to be wrong
            assert row["metrics"]["upi_data_in"]["status"] == "unavailable"
        else:
            assert value(row, "upi_data_in") == near(data_in)
            assert value(row, "upi_in_utilisation") == near(data_in / capacity)
            total_in += data_in
    if total_in:
        (system,) = rows(sample, "system")
        assert value(system, "upi_to_memory") == near(total_in / value(system, "memory_total"))


def check_power(guest, sample, socket):
    (row,) = on_socket(sample, "socket", socket)
    for domain in domains(guest):
        assert value(row, f"{domain}_energy") == near(WATTS[domain] + socket)
        assert value(row, f"{domain}_joules") == near((WATTS[domain] + socket) * seconds(sample))
    shares = {f"package_c{state}": (20 * state + 5 * socket) / 1000 for state in states(guest)}
    if shares:
        shares["package_c0"] = 1 - sum(shares.values())
    assert {name: value(row, name) for name in row["metrics"]
            if name.startswith("package_c")} == near(shares)
    assert value(row, "thermal_headroom") == 31 + socket


@one_cpu(*XEONS)
@two_sockets("snb-2s", "skx-2s", "icx-2s", "spr-2s", "gnr-2s")
def test_all_views_in_one_run(guest):
    found = [device for device in devices(guest) if device.port != "-"]
    sockets = {device.socket for device in found}
    speeds = start_all(guest, sockets)
    (sample,) = watch(guest, "--count 1 --interval 2",
                      flows({(device.address, "inbound_write"): 10**9 for device in found}),
                      "pcie,memory,power" + ",upi" * bool(speeds))
    (system,) = rows(sample, "system")
    assert value(system, "inbound_write") == near(len(found) * 10**9)
    assert "thermal_headroom" not in system["metrics"]
    assert value(system, "package_c6") == near(0.120 + 0.0025 * (len(sockets) - 1))
    check_links(guest, sample, speeds)
    remote = REMOTE_SHARE * (len(sockets) - 1)
    for socket in sockets:
        check_memory(guest, sample, socket, 10**9 * sum(
            1 - remote if device.socket == socket else remote for device in found))
        check_power(guest, sample, socket)


@pytest.mark.long
@one_cpu("cwf-1s", "grr-1s")
def test_memory_links_and_power_on_further_machines(guest):
    speeds = start_all(guest, [0])
    (sample,) = watch(guest, "--count 1 --interval 2", views="memory,power" + ",upi" * bool(speeds))
    check_memory(guest, sample, 0)
    check_links(guest, sample, speeds)
    check_power(guest, sample, 0)


@one_cpu("adl-1s")
def test_memory_and_power_on_a_desktop(guest):
    start_all(guest, [0])
    (sample,) = watch(guest, "--count 1", views="memory,power")
    check_memory(guest, sample, 0)
    check_power(guest, sample, 0)
    status, _, stderr = guest.run("pcmctl watch upi", check=False)
    assert status == 1 and "no QPI or UPI link" in stderr


@one_cpu("snr-1s")
def test_power_on_snow_ridge(guest):
    (sample,) = watch(guest, "--count 1", start_power(guest, 0), "power")
    check_power(guest, sample, 0)


@one_cpu("skx-1s")
def test_a_count_that_carries_between_its_halves_does_not_tear(guest):
    """Slow accesses make carries fall inside the reads. That makes a plain read tear."""
    found = watch(guest, "--interval 1ms --count 1500 --metrics upi_traffic_out", """
        echo 50 >/sys/module/pcmon/parameters/budget_percent
        xeonsim cost 10000; xeonsim links | while read -r socket link rest; do
            xeonsim link 0 $link 0 1500000000000 0; done""", "upi")
    cells = [row["metrics"]["upi_traffic_out"] for sample in found for row in rows(sample, "link")]
    assert 1.5e12 * 6 / 43 * sum(map(seconds, found)) > 70 * 2**32
    assert {cell["status"] for cell in cells} == {"exact"}
    # A tear is 2^32 counts, or twenty samples' worth. The read itself takes 3% of a sample.
    assert [cell["value"] for cell in cells] == approx([1.5e12] * len(cells), rel=0.03)


@one_cpu("skx-1s", "spr-1s")
def test_energy_that_wraps_several_times_in_an_interval(guest):
    (sample,) = watch(guest, "--count 1 --interval 1h",
                      "xeonsim power 0 package 350000; xeonsim power 0 dram 300000", "power")
    (row,) = rows(sample, "socket")
    assert value(row, "package_joules") > 4 * 2**32 / 2**14
    assert [value(row, "package_energy"), value(row, "dram_energy")] == approx([350, 300], rel=1e-4)
    assert row["metrics"]["dram_energy"]["status"] == "exact"


@one_cpu("skx-1s")
def test_energy_under_a_second_needs_an_administrator(guest):
    watch(guest, "--count 1 --interval 10ms", start_power(guest, 0), "power")
    status, stdout, stderr = guest.run(f"{PERFMON_ONLY} pcmctl watch power -i 0.9", check=False)
    assert (status, stdout) == (1, "") and "CAP_SYS_ADMIN" in stderr and "side channel" in stderr
    guest.run(f"{PERFMON_ONLY} pcmctl watch power -i 10ms -n 1 -m thermal_headroom,package_c6")

    # Nor does a short command give a short window.
    (total,) = samples(guest.run(f"{PERFMON_ONLY} pcmctl watch power -f json -- true").stdout)
    assert seconds(total) >= 1
    assert value(rows(total, "socket")[0], "package_energy") == near(187 * seconds(total))


@one_cpu("skx-1s")
def test_totals_around_a_command(guest):
    start_all(guest, [0])
    (total,) = watch(guest, "-- sleep 2.5", views="memory,upi,power")
    (row,) = rows(total, "socket")
    assert value(row, "memory_read") == near(memory_rates(0)[0] * seconds(total))
    assert (row["metrics"]["package_energy"]["unit"], value(row, "package_energy")) == (
        "J", near(187 * seconds(total)))
    assert (value(row, "package_c6"), value(row, "thermal_headroom")) == (near(0.12), 31)


@one_cpu("skx-1s")
@pytest.mark.parametrize("views", ["memory", "upi", "power", "pcie,ddio,memory,upi,power"])
def test_the_tables_fit(guest, views):
    start_all(guest, [0])
    table = guest.run(f"modprobe pcmon; pcmctl watch {views} --count 1").stdout
    assert "Socket 0" in table and max(map(len, table.splitlines())) <= 100
    assert ("imc0" in table, "upi0" in table) == ("memory" in views, "upi" in views)


@two_sockets("skx-2s")
def test_pcm_memory(guest):
    start_all(guest, [0, 1])
    groups, names, *lines = csv.reader(guest.run(
        "modprobe pcmon; pcmctl compat pcm-memory 0.5 -csv -i=2").stdout.splitlines())
    assert (groups[:3], names[:4], len(lines)) == (["", "", "SKT0"],
                                                   ["Date", "Time", "Ch0Read", "Ch0Write"], 2)
    figures = {(group, name): float(cell)
               for group, name, cell in list(zip(groups, names, lines[0], strict=True))[2:]}
    expected = {("System", "Read"): 129000, ("System", "Write"): 51000,
                ("System", "Memory"): 180000}
    for socket in (0, 1):
        read, write = (rate / 1e6 for rate in memory_rates(socket))
        group = f"SKT{socket}"
        expected |= {(group, "Mem Read (MB/s)"): read, (group, "Mem Write (MB/s)"): write,
                     (group, "Memory (MB/s)"): read + write,
                     (group, "P. Write (T/s)"): read * 1e6 / 64 / 8}  # one read in eight
        for index, read, write in numbers(guest, f"xeonsim channels {socket}"):
            expected |= {(group, f"Ch{index:.0f}Read"): read / 1e6,
                         (group, f"Ch{index:.0f}Write"): write / 1e6}
    assert figures == near(expected)

    screen = guest.run("pcmctl compat pcm-memory -nc -i=1").stdout
    assert "Mem Ch" not in screen
    assert float(screen.split("System Read Throughput(MB/s):")[1].split()[0]) == near(129000)

    restricted = "setpriv --bounding-set -sys_admin pcmctl compat pcm-memory -nc -i=1"
    _, screen, errors = guest.run(restricted)
    assert "P. Write (T/s):        n/a" in screen and "needs CAP_SYS_ADMIN" in errors
    assert guest.run(f"{restricted} -partial", check=False).status == 1


@one_cpu("skx-1s")
def test_an_emptied_stack_keeps_its_total(guest, timing_bound):
    address = devices(guest)[0].address
    output = guest.run(f"""modprobe pcmon; {flows({(address, "inbound_write"): 10**9})}
        pcmctl watch pcie -f json -- sh -c 'sleep 1; xeonsim remove {address}; sleep 1'""").stdout
    (stack,) = [row for row in rows(json.loads(output), "stack") if row["stack"] == "PCIe0"]
    assert stack["metrics"]["inbound_write"]["status"] == "exact"
    timing_bound.check_amount(value(stack, "inbound_write"), rate=1e9, seconds=1, rel=0.03)
