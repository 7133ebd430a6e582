# SPDX-License-Identifier: GPL-2.0-only
"""The latency and numa views, the IOTLB miss ratio, and memory traffic as a share of the peak."""

import re

import pytest

from traffic import (cell, devices, family, flows, near, one_cpu, row_of, rows, samples,
                     two_sockets, value, watch)

EACH_FAMILY = one_cpu("skx-1s", "icx-1s", "spr-1s", "gnr-1s")

GB = 10**9
ONCE = "-n 1 -i 200ms"
CACHE_NS, MEMORY_NS = 170, 23
MEMORY_READ, MEMORY_WRITE = 30 * GB, 10 * GB
UNVERIFIED = {
    "skx": set(),
    "icx": {"write_latency"},
    "spr": {"write_latency", "memory_latency"},
    "gnr": {"write_latency", "memory_latency", "completion_latency"},
}


def in_slots(guest):
    return [device.address for device in devices(guest) if device.port != "-"]


def stack_of(sample, address):
    name = row_of(sample, address)["stack"]
    (row,) = [row for row in rows(sample, "stack") if row["name"] == name]
    return row


def write_ns(number):
    return 300 + 70 * number


def completion_ns(number):
    return 1600 + 110 * number


def load(addresses):
    """Returns the script that gives each queue traffic, and a latency of its own."""
    script = f"""xeonsim memory 0 {MEMORY_READ} {MEMORY_WRITE}
        xeonsim latency 0 cache-read {CACHE_NS}; xeonsim latency 0 memory {MEMORY_NS}\n"""
    for number, address in enumerate(addresses):
        script += flows({(address, "inbound_write"): GB, (address, "inbound_read"): 2 * GB})
        script += f"""xeonsim latency {address} write {write_ns(number)}
            xeonsim latency {address} completion {completion_ns(number)}\n"""
    return script


def check_devices(sample, addresses):
    for number, address in enumerate(addresses):
        assert value(stack_of(sample, address), "write_latency") == near(write_ns(number))
        assert value(row_of(sample, address), "completion_latency") == near(completion_ns(number))


@EACH_FAMILY
@pytest.mark.debug_budget
def test_each_queue_has_its_latency_in_samples_and_in_totals(guest):
    addresses = in_slots(guest)
    first, *_, totals = watch(guest, "-i 500ms -- sleep 1.2", load(addresses), "latency")
    for sample in first, totals:
        check_devices(sample, addresses)
        (socket,) = rows(sample, "socket")
        assert value(socket, "cache_read_latency") == near(CACHE_NS)
        for row in socket, *rows(sample, "channel"):
            assert value(row, "memory_latency") == near(MEMORY_NS)
    cells = [one for row in first["rows"] for one in row["metrics"].items()]
    assert {one["unit"] for _, one in cells} == {"ns"}
    assert {name for name, one in socket["metrics"].items() if one.get("unverified")} | {
        name for name, one in stack_of(first, addresses[0])["metrics"].items()
        if one.get("unverified")} == UNVERIFIED[family(guest)]
    idle = [row for row in rows(first, "stack")
            if row not in [stack_of(first, address) for address in addresses]]
    assert idle and {value(row, "write_latency") for row in idle} == {None}


@EACH_FAMILY
def test_the_latency_view_costs_a_default_reader_no_exact_value(guest):
    addresses = in_slots(guest)
    alone, beside, latency = samples(guest.run(f"""modprobe pcmon; {load(addresses)}
        pcmctl watch pcie,memory {ONCE} -f json
        pcmctl watch latency,numa -n 1 -i 1 -f json >latency & sleep 0.3
        pcmctl watch pcie,memory {ONCE} -f json; wait; cat latency""").stdout)

    def exact_bytes(sample):
        return {(row.get("stack"), row["name"], name) for row in sample["rows"]
                for name, one in row["metrics"].items()
                if one["unit"] == "B/s" and one["status"] == "exact"}

    assert {"inbound_write", "outbound_write", "memory_read"} <= {
        name for _, _, name in exact_bytes(alone)}
    assert exact_bytes(beside) == exact_bytes(alone)
    assert value(stack_of(latency, addresses[0]), "write_latency") == near(write_ns(0))


@EACH_FAMILY
@pytest.mark.debug_budget
def test_a_latency_that_has_no_room_says_so_and_can_be_asked_for(guest):
    addresses = in_slots(guest)[:1]
    crowded, named, together = samples(guest.run(f"""modprobe pcmon; {load(addresses)}
        pcmctl watch pcie,memory >/dev/null & sleep 0.3
        pcmctl watch latency {ONCE} -f json
        pcmctl watch latency {ONCE} -f json -m completion_latency,memory_latency
        pcmctl watch pcie,latency {ONCE} -f json; kill $!""").stdout)
    assert "leave free" in cell(crowded, addresses[0], "completion_latency")["reason"]
    assert value(*rows(crowded, "socket"), "memory_latency") == (
        None if family(guest) == "gnr" else near(MEMORY_NS))
    assert value(row_of(named, addresses[0]), "completion_latency") == near(completion_ns(0))
    assert value(*rows(named, "socket"), "memory_latency") == near(MEMORY_NS)
    check_devices(together, addresses)
    assert cell(together, addresses[0], "inbound_write")["status"] == "exact"


@EACH_FAMILY
def test_memory_utilisation_follows_the_speed(guest):
    named = "-m memory_utilisation" * (family(guest) == "gnr")
    for speed in 2400, 3200:
        (sample,) = watch(guest, f"{ONCE} {named}", views="memory", before=f"""
            xeonsim memory 0 {MEMORY_READ} {MEMORY_WRITE}; xeonsim memory-speed 0 {speed}""")
        peak = len(rows(sample, "channel")) * speed * 8e6
        (socket,) = rows(sample, "socket")
        assert value(socket, "memory_utilisation") == near((MEMORY_READ + MEMORY_WRITE) / peak)
    (sample,) = watch(guest, ONCE, views="memory")
    (socket,) = rows(sample, "socket")
    assert socket["metrics"]["memory_total"]["status"] == "exact"
    assert ("--metrics" in socket["metrics"]["memory_utilisation"].get("reason", "")) == bool(named)


@EACH_FAMILY
def test_the_iotlb_miss_ratio(guest):
    address = in_slots(guest)[0]
    other = {"iotlb_hit": 3_000_000} if family(guest) == "skx" else {"iotlb_lookup": 4_000_000}
    traffic = flows({(address, kind): rate
                     for kind, rate in (other | {"iotlb_miss": 1_000_000}).items()})
    for options in "", "-m iotlb_miss_ratio":
        (sample,) = watch(guest, f"{ONCE} {options}", traffic, "iio")
        ratio = rows(sample, "socket")[0]["metrics"]["iotlb_miss_ratio"]
        assert ratio["value"] == near(0.25)
        assert ratio.get("unverified", False) == (family(guest) == "skx")


@one_cpu("icx-1s-swapped", "emr-mcc-1s")
def test_write_latency_follows_a_measured_map(guest):
    addresses = in_slots(guest)
    (sample,) = watch(guest, f"{ONCE} -m write_latency", load(addresses), "latency")
    (named,) = watch(guest, "-n 1 -i 10ms")
    for number, address in enumerate(addresses):
        (stack,) = [row for row in rows(sample, "stack")
                    if row["name"] == row_of(named, address)["stack"]]
        assert value(stack, "write_latency") == near(write_ns(number))


@one_cpu("spr-1s")
def test_a_recording_and_a_table_have_the_latencies(guest):
    addresses = in_slots(guest)
    found = samples(guest.run(f"""modprobe pcmon; {load(addresses)}
        pcmctl record -o run pcie,latency -i 20ms -n 8; pcmctl report run -f json""").stdout)
    check_devices(found[-2], addresses)
    assert value(*rows(found[-2], "socket"), "cache_read_latency") == near(CACHE_NS)
    table = guest.run(f"pcmctl watch latency {ONCE} -d {addresses[0]}").stdout
    assert re.search(r" 1[56]\d\d ns", table) and addresses[1] not in table


@one_cpu("spr-1s")
def test_hbm_is_in_neither_the_peak_nor_the_latency(guest):
    guest.run(f"""xeonsim choose hbm 32; xeonsim hbm 0 {500 * GB} 0; xeonsim memory-speed 0 4800
        {load([])}""")
    (sample,) = watch(guest, ONCE, views="memory,latency")
    (socket,) = rows(sample, "socket")
    assert value(socket, "memory_utilisation") == near((MEMORY_READ + MEMORY_WRITE) / (8 * 38.4e9))
    assert value(socket, "memory_latency") == near(MEMORY_NS)


@two_sockets("skx-2s", "spr-2s")
def test_each_socket_has_its_own_share_of_remote_dma(guest, timing_bound):
    first = {device.socket: device.address for device in devices(guest) if device.port != "-"}
    traffic = flows({(address, kind): GB for address in first.values()
                     for kind in ("inbound_write", "inbound_read")})
    (sample,) = watch(guest, "-n 1", views="numa", before=f"""{traffic}
        xeonsim remote {first[0]} 0; xeonsim remote {first[1]} 40""")
    local, mixed = rows(sample, "socket")
    assert value(local, "numa_remote_ratio") == 0
    # Skylake counts the two in different time slices, whose length is uneven in real time.
    with timing_bound:
        assert value(mixed, "numa_remote_ratio") == pytest.approx(
            0.4, rel=0.05 if family(guest) == "skx" else 0.01)


@EACH_FAMILY
def test_all_dma_is_local_on_one_socket(guest):
    """Each sample ends at another point of the rotation, which must not show."""
    for sample in watch(guest, "-n 4 -i 500ms", load(in_slots(guest)[:1]), "numa"):
        (socket,) = rows(sample, "socket")
        assert {name: one["value"] for name, one in socket["metrics"].items()} == near({
            "numa_remote_ratio": 0, "numa_write_local": GB, "numa_write_remote": 0,
            "numa_read_local": 2 * GB, "numa_read_remote": 0})
    ratio = socket["metrics"]["numa_remote_ratio"]
    assert ratio.get("unverified", False) == (family(guest) == "skx")


@one_cpu("snb-1s")
def test_an_older_cpu_refuses_the_views_and_has_no_peak(guest):
    for view in "latency", "numa":
        status, output, errors = guest.run(f"modprobe pcmon; pcmctl watch {view}", check=False)
        assert (status, output) == (1, "") and "Skylake" in errors
    (sample,) = watch(guest, ONCE, views="memory")
    assert "memory_utilisation" not in rows(sample, "socket")[0]["metrics"]


@one_cpu("skx-1s", "spr-1s")
@pytest.mark.debug_budget
def test_the_totals_of_a_short_command_have_the_true_latencies_clock_and_idle_shares(guest):
    """Each box starts counting before the command does, and its clock ticks in that time too."""
    addresses = in_slots(guest)
    (totals,) = watch(guest, "-- sleep 0.03", f"""{load(addresses)}
        xeonsim uncore-clock 0 1900000000; xeonsim idle 0 6 400""", "latency,power")
    (socket,) = rows(totals, "socket")
    check_devices(totals, addresses)
    assert value(socket, "memory_latency") == near(MEMORY_NS)
    for row in totals["rows"][0], socket:
        assert value(row, "uncore_frequency") == near(1.9)
        assert value(row, "package_c6") == near(0.4)
