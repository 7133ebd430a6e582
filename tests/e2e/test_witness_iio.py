# SPDX-License-Identifier: GPL-2.0-only
"""Programs known to work on real Xeons read the injected traffic from the model's IIO units."""

import csv
import re
from collections import Counter, namedtuple
from itertools import zip_longest

import pytest

import debian_packages
import machine
from traffic import BYTE_METRICS, devices, pcm_iio_script

# Machines are named for their CPU. These CPUs have the IIO events and ports of another.
FAMILIES = {"icxd": "icx", "emr": "spr", "gnrd": "gnr", "srf": "gnr", "cwf": "gnr", "grr": "gnr"}
PART_0_DEVICE = {"skx": 0, "icx": 2, "snr": 0, "spr": 1, "gnr": 2, "grr": 4}
# The parts of on-die devices, by PCI device id.
SNR_PARTS = {0x18B3: (4,), 0x0B00: (0,), 0x18DA: (4,), 0x18D1: (4,), 0x270B: (4,)}
ON_DIE_PARTS = {
    "icx-1s-accel": {0xA182: (0,), 0x0B00: (3,)},
    "snr-1s": SNR_PARTS,
    "snr-1s-x16": SNR_PARTS,
    "spr-1s-accel": {0x1BA2: (7,), 0x0B25: (0, 1, 2), 0x0CFE: (0, 1, 2), 0x4940: (4,),
                     0x2710: (5,)},
    "spr-mcc-1s": {0x1BA2: (7,), 0x0B25: (0, 1, 2), 0x0CFE: (0, 1, 2), 0x4940: (5,), 0x2710: (4,)},
    "gnr-1s-accel": {0x0B25: (0,), 0x0CFE: (0,), 0x4944: (4,), 0x2714: (5,)},
    "grr-1s": {0xFFFE: (7,), 0x0B25: (6,), 0x2714: (0,)},
}
Place = namedtuple("Place", "socket unit parts port")

# Without a channel mask of its own, an event is counted part by part.
Event = namedtuple("Event", "metric code umask channels classes", defaults=[None, None])
OF_CPU, BY_CPU, OCCUPANCY = 0x83, 0xC0, 0xD5
EVERYWHERE = [Event("inbound_write", OF_CPU, 0x01), Event("inbound_read", OF_CPU, 0x04),
              Event("outbound_write", BY_CPU, 0x01), Event("peer_source_write", OF_CPU, 0x02)]
CPU_READ = Event("outbound_read", BY_CPU, 0x04)
COMPLETION = Event("outbound_read", OF_CPU, 0x80)
SOURCE_READ = Event("peer_source_read", OF_CPU, 0x08)
TARGET = [Event("peer_target_write", BY_CPU, 0x02), Event("peer_target_read", BY_CPU, 0x08)]
# Exception: `perf iostat` calls 0xC0/0x04 "outbound read" on Ice Lake too, but Intel's event list
# says that it counts the completions of the device's own reads there.
ICX_DATA = [*EVERYWHERE, COMPLETION, CPU_READ._replace(metric="inbound_read"), SOURCE_READ, *TARGET]
DATA_EVENTS = {
    "skx": [*EVERYWHERE, CPU_READ, SOURCE_READ, *TARGET],
    "icx": ICX_DATA,
    "snr": ICX_DATA,
    "spr": [*EVERYWHERE, COMPLETION, CPU_READ, *TARGET],
    "gnr": [*EVERYWHERE, CPU_READ, SOURCE_READ, *(e._replace(channels=0xFF) for e in TARGET)],
}


def iommu_events(code, **umasks):
    return [Event(metric, code, umask, 0) for metric, umask in umasks.items()]


IOTLB = iommu_events(0x40, iotlb_lookup=0x01, iotlb_hit=0x1C, iotlb_miss=0x20,
                     context_cache_hit=0x80)
ICX_IOMMU = IOTLB + iommu_events(
    0x41, walk_cache_hit_4k=0x02, walk_cache_hit_2m=0x04, walk_cache_hit_1g=0x08,
    walk_cache_hit_512g=0x10, iommu_memory_access=0x40)
SPR_IOMMU = IOTLB + iommu_events(
    0x41, walk_cache_hit_2m=0x02, walk_cache_hit_1g=0x04, walk_cache_hit_512g=0x08,
    walk_cache_hit_256t=0x10, iommu_memory_access=0xC0)
SKX_IOMMU = [Event("iommu_memory_access", 0x84, 0x04, 0x10)] + iommu_events(
    0x41, iotlb_hit=0x01, context_cache_miss=0x02, walk_cache_miss_l1=0x04,
    walk_cache_miss_l2=0x08, walk_cache_miss_l3=0x10, iotlb_miss=0x20)
IOMMU_EVENTS = {"skx": SKX_IOMMU, "icx": ICX_IOMMU, "snr": ICX_IOMMU, "spr": SPR_IOMMU,
                "gnr": SPR_IOMMU}

IIO_HZ = {"skx": 1e9, "icx": 5e8, "snr": 5e8, "spr": 5e8, "gnr": 5e8}

PERF_NAMES = {(OF_CPU, 0x01): "of_cpu.mem_write", (OF_CPU, 0x04): "of_cpu.mem_read",
              (OF_CPU, 0x80): "of_cpu.cmpd", (BY_CPU, 0x01): "by_cpu.mem_write",
              (BY_CPU, 0x04): "by_cpu.mem_read"}
PCM_COLUMNS = {
    "IB write": "inbound_write", "IB read": "inbound_read", "OB write": "outbound_write",
    "OB read": "outbound_read", "IOTLB Lookup": "iotlb_lookup", "IOTLB Hit": "iotlb_hit",
    "IOTLB Miss": "iotlb_miss", "Ctxt Cache Hit": "context_cache_hit",
    "VT-d CTXT Miss": "context_cache_miss", "VT-d Mem Read": "iommu_memory_access",
    "IOMMU Mem Access": "iommu_memory_access",
    **{f"VT-d L{level} Miss": f"walk_cache_miss_l{level}" for level in (1, 2, 3)},
    **{f"{size} Cache Hit": f"walk_cache_hit_{size.lower()}"
       for size in ("4K", "2M", "1G", "512G", "256T")},
}
# Exceptions: pcm-iio puts these on counters that cannot count them, by Intel's event list (and for
# 0x83 by Linux too). The model reports that, and counts nothing. Values are umask and event.
PCM_OUTBOUND_READ = {"outbound_read": "8083"}
PCM_MISPLACES = {
    "skx": {}, "icx": PCM_OUTBOUND_READ, "snr": PCM_OUTBOUND_READ,
    "spr": {**PCM_OUTBOUND_READ, "iotlb_miss": "2040", "context_cache_hit": "8040",
            "iommu_memory_access": "c041"},
    "gnr": {},
}


def family(guest):
    cpu = guest.boot.machine.partition("-")[0]
    return FAMILIES.get(cpu, cpu)


def places(guest):
    """Where the machine's file puts each device's traffic, by the device's address."""
    stacks = {bus: int(unit) for unit, bus in
              re.findall(r"^stack (\d+) (\S+)", machine.load(guest.boot.machine).text, re.M)}
    cpu = guest.boot.machine.partition("-")[0]
    first_port = PART_0_DEVICE.get(cpu, PART_0_DEVICE[family(guest)])
    found = {}
    for address, port, socket in devices(guest):
        if port == "-":
            device_id = guest.run(f"cat /sys/bus/pci/devices/{address}/device").stdout
            parts = ON_DIE_PARTS[guest.boot.machine][int(device_id, 16)]
        else:
            parts = (int(port[8:10], 16) - first_port,)
        found[address] = Place(socket, stacks[max(bus for bus in stacks if bus < address)],
                               parts, port)
    return found


def distinct_rates(addresses, metrics):
    """A millisecond of each divides evenly into counts, page sizes and shared parts."""
    keys = [(address, metric) for address in addresses for metric in metrics]
    return {key: (100 + number) * 12 * 10**6 for number, key in enumerate(keys)}


def flows(rates, burst=""):
    """As `xeonsim flow`, without a process for each of some hundred flows."""
    return "".join(f"echo flow {address} {metric} {rate} {burst} >/proc/xeonsim\n"
                   for (address, metric), rate in rates.items())


def all_metrics(guest):
    events = DATA_EVENTS[family(guest)] + IOMMU_EVENTS[family(guest)]
    return sorted({"completion_occupancy", *(event.metric for event in events)})


def occupancy(guest, parts):
    """UNC_IIO_COMP_BUF_OCCUPANCY.CMPD of a mask of parts, with the fields of Intel's event list."""
    channels, classes = (parts, 7) if family(guest) in ("spr", "gnr") else (0, 4)
    return Event("completion_occupancy", OCCUPANCY, parts, channels, classes)


def batches(items, size):
    return [items[start:start + size] for start in range(0, len(items), size)]


def data_groups(events):
    """Splits the events into sets that each fit a unit's counters."""
    of_cpu, by_cpu = (batches([event for event in events if event.code == code], 2)
                      for code in (OF_CPU, BY_CPU))
    return [first + second for first, second in zip_longest(of_cpu, by_cpu, fillvalue=[])]


def iommu_groups(guest):
    events = IOMMU_EVENTS[family(guest)]
    if family(guest) != "spr":
        return batches(events, 4)
    # Exception: Linux does not know that these need counter 0, so each comes first in a run.
    first, *others = [[event] for event in events if event.code == 0x40 or event.umask == 0xC0]
    *hits, last = [event for event in events if event.code == 0x41 and event.umask != 0xC0]
    return [first + hits, others[0] + [last], *others[1:]]


def start_perf_traffic(guest):
    """Each flow runs for one millisecond while perf counts, so counts are exact on any host."""
    found = places(guest)
    rates = distinct_rates(found, all_metrics(guest))
    guest.put("/tmp/traffic", flows(rates, "3600000000 1000") + "usleep 2000\n")
    guest.run("modprobe intel-uncore")
    return found, rates


def share(amount, place, parts):
    return amount * sum(parts >> part & 1 for part in place.parts) // len(place.parts)


def expected_count(found, rates, socket, unit, event):
    total = 0
    for address, place in found.items():
        if (place.socket, place.unit) != (socket, unit):
            continue
        amount = rates[address, event.metric] // 1000
        if event.code in (OF_CPU, BY_CPU):
            amount = share(amount // 4, place, event.channels)
        elif event.code == OCCUPANCY:
            amount = share(amount, place, event.umask)
        total += amount
    return total


def run_perf(guest, perf):
    """Yields socket, event name and count. Each socket has one CPU."""
    report = guest.run(f"{perf} -a -A --no-merge -x, sh /tmp/traffic").stderr
    for cpu, count, _, name, *_ in csv.reader(report.splitlines()):
        if count.isdigit():
            yield int(cpu.removeprefix("CPU")), name, int(count)


def check_perf_fields(guest, found, rates, jobs):
    perf = "lean-perf stat " + " ".join(
        f"-e uncore_iio_{unit}/event={event.code},umask={event.umask},ch_mask={event.channels},"
        f"fc_mask={event.classes or (7 if event.channels else 0)},name=job{number}/"
        for number, (unit, event) in enumerate(jobs))
    counts = {(socket, *jobs[int(re.match(r"job(\d+)", name)[1])]): count
              for socket, name, count in run_perf(guest, perf)}
    assert counts.keys() >= {(place.socket, unit, event) for place in found.values()
                             for unit, event in jobs if unit == place.unit}
    assert counts == {key: expected_count(found, rates, *key) for key in counts}
    assert any(counts.values())


def check_perf(guest):
    found, rates = start_perf_traffic(guest)
    parts = {place.unit: set() for place in found.values()}
    for place in found.values():
        parts[place.unit].update(place.parts)
    for group in data_groups(DATA_EVENTS[family(guest)]) + iommu_groups(guest):
        by_part = any(event.channels is None for event in group)
        for index in range(max(map(len, parts.values())) if by_part else 1):
            check_perf_fields(guest, found, rates, [
                (unit, event._replace(channels=1 << sorted(used)[index])
                 if event.channels is None else event)
                for unit, used in parts.items() if index < len(used) for event in group])
    all_parts = occupancy(guest, 0x0F if family(guest) == "skx" else 0xFF)
    for index in range(max(map(len, parts.values()))):
        check_perf_fields(guest, found, rates, [
            (unit, event) for unit, used in parts.items() if index < len(used)
            for event in (occupancy(guest, 1 << sorted(used)[index]), all_parts)])
    assert guest.run("xeonsim violations --all").stdout == ""


@pytest.mark.guest("skx-2s", "icx-2s")
@pytest.mark.guest("icx-1s-nvme", virtual_time=True, kernel="6.12")
@pytest.mark.guest("spr-2s", "gnr-2s", kernel="6.12")
def test_perf_counts_what_moved(guest):
    check_perf(guest)


@pytest.mark.long
@pytest.mark.guest("snr-1s", "icxd-1s", "spr-mcc-1s", "emr-1s", "gnr-1s-accel", "srf-1s", "gnrd-1s",
                   "emr-mcc-1s", "icx-1s-accel", "spr-1s-accel", "spr-1s-nvme", "gnr-8s",
                   "cwf-1s", "grr-1s", kernel="6.12")
def test_perf_counts_what_moved_on_further_machines(guest):
    check_perf(guest)


@pytest.mark.guest("skx-1s", "icx-1s", "snr-1s", "spr-1s", "gnr-1s", virtual_time=True,
                   kernel="6.12")
def test_perf_reads_the_clock_and_occupancy_only_with_the_right_masks(guest, timing_bound):
    address, place = next(iter(places(guest).items()))
    part = 1 << place.parts[0]
    right = occupancy(guest, part)
    wrong = [right._replace(umask=0xFF ^ part), right._replace(classes=3)]
    if right.channels:
        wrong.append(right._replace(channels=0xFF ^ part))
    guest.run(f"modprobe intel-uncore; xeonsim flow {address} completion_occupancy {10**10}")
    for event in (right, *wrong):
        report = guest.run(
            f"lean-perf stat -a -x, -e uncore_iio_{place.unit}/event=1,name=clock/ "
            f"-e uncore_iio_{place.unit}/event={event.code},umask={event.umask},"
            f"ch_mask={event.channels},fc_mask={event.classes},name=entries/ sleep 0.1").stderr
        rates = {name: int(count) * 1e9 / int(ns)
                 for count, _, name, ns, *_ in csv.reader(report.splitlines())}
        expected = {"clock": IIO_HZ[family(guest)], "entries": 10**10 * (event is right)}
        assert rates == pytest.approx(expected, rel=0.05), event
        with timing_bound:  # perf divides by a running time that includes its own start
            assert rates == pytest.approx(expected, rel=0.001), event


@pytest.mark.long
@pytest.mark.guest("skx-2s", "icx-2s", kernel="6.12")
def test_perf_counts_the_same_with_intels_event_names(guest):
    found, rates = start_perf_traffic(guest)
    named = [event for event in DATA_EVENTS[family(guest)] if event[1:3] in PERF_NAMES]
    runs = [{f"unc_iio_data_req_{PERF_NAMES[event[1:3]]}.part0": event._replace(channels=1)
             for event in group} for group in data_groups(named)]
    for events in (*runs, {"unc_iio_comp_buf_occupancy.cmpd.part0": occupancy(guest, 1)}):
        counts = {}
        for socket, label, count in run_perf(guest, "perf stat -e " + ",".join(events)):
            name, unit = re.fullmatch(r"(\S*\.part0)\W+uncore_iio_(\d+)\]?", label).groups()
            counts[socket, int(unit), events[name]] = count
        assert counts.keys() >= {(place.socket, place.unit, event) for place in found.values()
                                 for event in events.values()}
        assert counts == {key: expected_count(found, rates, *key) for key in counts}


def check_linux_mapping(guest):
    mapping = guest.run("modprobe intel-uncore; cd /sys/bus/event_source/devices;"
                        "grep . uncore_iio_?/die?").stdout.split()
    for address, place in places(guest).items():
        bus = (address if place.port == "-" else place.port)[:7]
        assert f"uncore_iio_{place.unit}/die{place.socket}:{bus}" in mapping


@pytest.mark.guest("skx-2s", "icx-2s")
def test_linux_maps_each_unit_to_its_socket_and_bus(guest):
    check_linux_mapping(guest)


@pytest.mark.long
@pytest.mark.guest("snr-1s", "icx-1s-accel", kernel="6.12")
def test_linux_maps_the_units_of_on_die_devices(guest):
    """Linux maps no unit on Ice Lake-D, nor from Sapphire Rapids on."""
    check_linux_mapping(guest)


def parse_pcm_iio(output):
    """Rates by socket, unit, part and metric, and root ports by the first three. A stack's IOMMU
    rates are in the row of part 0."""
    lines = [line.replace(" (bytes)", "") for line in output.splitlines() if "Socket" in line]
    readings, ports = {}, {}
    for row in csv.DictReader(lines):
        where = tuple(int(re.search(r"\d+", row.pop(key))[0]) for key in ("Socket", "Name", "Part"))
        ports[where] = row.pop("Root Port")
        readings.update({(*where, PCM_COLUMNS[column]): int(value)
                         for column, value in row.items() if value})
    return readings, ports


def check_pcm_mapping(guest, found, ports, log, newer):
    slotted = [place for place in found.values() if place.port != "-"]
    if family(guest) == "spr" and not newer:
        # Exception: Debian 12's pcm-iio names no root port here, but it logs the bus of each unit.
        for place in slotted:
            assert (f"bus {int(place.port[5:7], 16):x}) to IO PMU #{place.unit} "
                    f"package {place.socket}") in log
        return
    assert ([ports[place.socket, place.unit, place.parts[0]] for place in slotted]
            == [place.port[5:] for place in slotted])


def install_newer_pcm(guest):
    """Puts Debian 13's pcm-iio in /tmp, and returns the script that makes it the one that runs."""
    root = debian_packages.newer_pcm()
    guest.run("mkdir newer")
    for name in (debian_packages.LOADER, "libc.so.6", "libm.so.6", "libstdc++.so.6",
                 "libgcc_s.so.1"):
        library = root / debian_packages.LIBRARIES / name
        guest.put(f"/tmp/newer/{name}", library.read_bytes(), 0o755)
    guest.put("/tmp/newer/program", (root / "usr/sbin/pcm-iio").read_bytes())
    guest.put("/tmp/newer/pcm-iio", f'#!/bin/sh\nexec /tmp/newer/{debian_packages.LOADER} '
              '--library-path /tmp/newer /tmp/newer/program "$@"\n', 0o755)
    # It looks for its events in the working directory first.
    for events in root.glob("usr/share/pcm/opCode-*"):
        guest.put(f"/tmp/{events.name}", events.read_bytes())
    return "PATH=/tmp/newer:$PATH\n"


def check_pcm_iio(guest, found, rates, at_most, newer=False):
    prepare = install_newer_pcm(guest) if newer else ""
    _, output, log = guest.run(prepare + flows(rates) + pcm_iio_script(guest, 4))
    readings, ports = parse_pcm_iio(output)
    misplaced = PCM_MISPLACES[family(guest)]
    violations = guest.run("xeonsim violations --all", check=False).stdout
    reported = set(re.findall(r"(\w{4}) to MSR .* cannot count", violations))
    assert reported <= set(misplaced.values()) and bool(reported) == bool(misplaced)

    truth = Counter()
    for (address, metric), rate in rates.items():
        place = found[address]
        parts = place.parts if metric in BYTE_METRICS else (0,)
        for part in parts:
            truth[place.socket, place.unit, part, metric] += (
                0 if metric in misplaced else rate / len(parts))
    printed = {key[3] for key in readings}
    assert len(printed) >= 11
    assert readings.keys() >= {key for key in truth if key[3] in printed}
    for key, reading in readings.items():
        assert 0.99 * truth[key] <= reading <= at_most * truth[key], key
    check_pcm_mapping(guest, found, ports, output + log, newer)


def pcm_metrics(guest):
    return [metric for metric in all_metrics(guest) if metric in PCM_COLUMNS.values()]


@pytest.mark.guest("skx-2s", "icx-2s", kernel="6.12")
@pytest.mark.not_on_debug_kernel("pcm-iio takes over five minutes there, and pcmon has no part")
def test_pcm_iio_finds_each_rate_on_its_stack(guest):
    """pcm-iio divides by its nominal sleep, so a busy host makes it read high, but never low."""
    found = places(guest)
    iommu = [metric for metric in pcm_metrics(guest) if metric not in BYTE_METRICS]
    steps = {**{metric: 2 * number for number, metric in enumerate(BYTE_METRICS)},
             **{metric: number for number, metric in enumerate(iommu)}}
    rates = {(address, metric): 500_000 * 8**((number + step) % 8)
             for number, address in enumerate(found) for metric, step in steps.items()}
    check_pcm_iio(guest, found, rates, at_most=7.9)


def check_pcm_iio_closely(guest, newer=False, found=None):
    found = found or places(guest)
    rates = {key: int(10**7 * 1.031**number)
             for number, key in enumerate(distinct_rates(found, pcm_metrics(guest)))}
    check_pcm_iio(guest, found, rates, at_most=1.01, newer=newer)


@pytest.mark.long
@pytest.mark.guest("spr-1s-accel", "snr-1s-x16", "icxd-1s", "spr-1s-nvme", "skx-1s",
                   "icx-1s-nvme", virtual_time=True, kernel="6.12")
def test_pcm_iio_reads_each_rate_within_one_percent(guest):
    """Exceptions: this pcm-iio has only the XCC table for Sapphire Rapids, knows no later CPU, and
    refuses a Snow Ridge that has any root port but the first."""
    check_pcm_iio_closely(guest)


@pytest.mark.long
@pytest.mark.guest("emr-1s", "gnr-1s-accel", "srf-1s", "spr-mcc-1s", virtual_time=True,
                   kernel="6.12")
def test_a_newer_pcm_iio_confirms_the_maps_of_newer_cpus(guest):
    """Exception: from Granite Rapids on, CPU bus 26 has unit 12 or 10, and bus 29 has 11 or 13.
    pcm-iio always takes the first of each pair, so these machines use those."""
    check_pcm_iio_closely(guest, newer=True)


@pytest.mark.long
@pytest.mark.guest("grr-1s", virtual_time=True, kernel="6.12")
def test_a_newer_pcm_iio_confirms_the_map_of_grand_ridge(guest):
    """Exception: of the stack with the PCIe ports, pcm-iio shows only the chipset's part."""
    shown = {address: place for address, place in places(guest).items()
             if place.unit != 2 or place.parts == (7,)}
    assert {place.unit for place in shown.values()} == {0, 1, 2}
    check_pcm_iio_closely(guest, newer=True, found=shown)
