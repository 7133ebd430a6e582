# SPDX-License-Identifier: GPL-2.0-only
"""Programs known to work on real Xeons read the injected traffic from the model."""

import csv
import re
from collections import namedtuple

import pytest

METRICS = ("inbound_write", "inbound_read", "outbound_write", "outbound_read")
Place = namedtuple("Place", "socket unit part")

# The PMON unit of each root bus, and the device number of part 0's root port.
UNITS = {
    "skx": {"17": 1, "3a": 2, "5d": 3, "85": 1, "ae": 2, "d7": 3},
    "icx": {"16": 0, "30": 1, "4a": 3, "64": 4, "97": 0, "b0": 1, "c9": 3, "e2": 4},
}
FIRST_PORT = {"skx": 0, "icx": 2}
UNITS_A_SOCKET = 6

Event = namedtuple("Event", "name code umask metric")
COMMON_EVENTS = [
    Event("unc_iio_data_req_of_cpu.mem_write", 0x83, 0x01, "inbound_write"),
    Event("unc_iio_data_req_of_cpu.mem_read", 0x83, 0x04, "inbound_read"),
    Event("unc_iio_data_req_by_cpu.mem_write", 0xC0, 0x01, "outbound_write"),
]
BY_CPU_READ = Event("unc_iio_data_req_by_cpu.mem_read", 0xC0, 0x04, "outbound_read")
# Each list fits the counters at once.
PERF_RUNS = {
    "skx": [COMMON_EVENTS + [BY_CPU_READ]],
    # Exception: `perf iostat` calls 0xC0/0x04 "outbound read" on Ice Lake too, but Intel's event
    # list says that it counts the completions of the device's own reads there.
    "icx": [COMMON_EVENTS,
            [Event("unc_iio_data_req_of_cpu.cmpd", 0x83, 0x80, "outbound_read"),
             BY_CPU_READ._replace(metric="inbound_read")]],
}
PCM_COLUMNS = {"IB write": "inbound_write", "IB read": "inbound_read",
               "OB write": "outbound_write", "OB read": "outbound_read"}


def generation(guest):
    return guest.boot.machine[:3]


def places(guest):
    """Where each device's traffic belongs, by its address."""
    found = {}
    for line in guest.run("xeonsim devices").stdout.splitlines():
        address, port, socket = line.split()
        _, bus, slot, _ = re.split("[:.]", port)
        found[address] = Place(int(socket), UNITS[generation(guest)][bus],
                               int(slot, 16) - FIRST_PORT[generation(guest)])
    assert found
    return found


def distinct_rates(devices):
    keys = [(address, metric) for address in devices for metric in METRICS]
    return {key: (10 + number) * 10**8 for number, key in enumerate(keys)}


def flow_commands(rates):
    return "".join(f"xeonsim flow {address} {metric} {rate}\n"
                   for (address, metric), rate in rates.items())


def perf_by_fields(events, part):
    """A CPU id without event tables spares perf their parsing, which takes QEMU many seconds."""
    return "PERF_CPUID=GenuineIntel-6-FE-0 perf stat " + " ".join(
        f"-e uncore_iio_{unit}/event={event.code},umask={event.umask},ch_mask={1 << part},"
        f"fc_mask=7,name={event.name}.part{part}.uncore_iio_{unit}/"
        for event in events for unit in range(UNITS_A_SOCKET))


def perf_by_names(events, part):
    return "perf stat " + " ".join(f"-e {event.name}.part{part}" for event in events)


def check_perf_run(guest, devices, perf, events, part):
    """The traffic starts and stops while perf counts, so the counts are exact on any host."""
    metrics = {event.name: event.metric for event in events}
    rates = {key: rate for key, rate in distinct_rates(devices).items()
             if key[1] in metrics.values()}
    guest.put("/tmp/traffic", flow_commands(rates) + "sleep 0.1\n"
              + flow_commands(dict.fromkeys(rates, 0)))
    report = guest.run(f"xeonsim reset; {perf(events, part)} -a -A --no-merge -x, sh /tmp/traffic")
    moved = guest.run("".join(f"xeonsim moved {a} {m}\n" for a, m in rates)).stdout.split()
    assert len(set(moved)) == len(rates) and "0" not in moved
    truth = {(devices[address], metric): int(total) // 4
             for (address, metric), total in zip(rates, moved)}

    counts = {}
    for cpu, count, _, event, *_ in csv.reader(report.stderr.splitlines()):
        name, unit = re.fullmatch(r"(.*)\.part\d\W+uncore_iio_(\d)\]?", event).groups()
        counts[Place(int(cpu.removeprefix("CPU")), int(unit), part), metrics[name]] = int(count)
    assert counts.keys() >= {key for key in truth if key[0].part == part}
    assert counts == {key: truth.get(key, 0) for key in counts}
    assert guest.run("xeonsim violations --all").stdout == ""


def check_perf(guest, perf):
    devices = places(guest)
    guest.run("modprobe intel-uncore")
    for events in PERF_RUNS[generation(guest)]:
        for part in {place.part for place in devices.values()}:
            check_perf_run(guest, devices, perf, events, part)


@pytest.mark.guest("skx-2s", "icx-2s")
@pytest.mark.guest("icx-1s-nvme", virtual_time=True)
def test_perf_counts_the_bytes_moved(guest):
    check_perf(guest, perf_by_fields)


@pytest.mark.long
@pytest.mark.guest("skx-2s", "icx-2s", kernel="6.12")
def test_perf_counts_the_same_with_intels_event_names(guest):
    check_perf(guest, perf_by_names)


@pytest.mark.guest("skx-2s", "icx-2s")
def test_linux_maps_each_unit_to_its_socket_and_bus(guest):
    mapping = guest.run("modprobe intel-uncore; cd /sys/bus/event_source/devices;"
                        "grep . uncore_iio_?/die?").stdout.split()
    for line in guest.run("xeonsim devices").stdout.splitlines():
        _, port, socket = line.split()
        unit = UNITS[generation(guest)][port[5:7]]
        assert f"uncore_iio_{unit}/die{socket}:{port[:7]}" in mapping


def read_pcm_iio(guest, rates):
    """B/s by place and metric, for every place that pcm-iio prints."""
    output = guest.run(flow_commands(rates) + "modprobe msr; pcm-iio 4 -i=1 -csv").stdout
    lines = [line.replace(" (bytes)", "") for line in output.splitlines()
             if line.startswith("Socket")]
    readings = {}
    for row in csv.DictReader(lines):
        place = Place(*(int(re.search(r"\d+", row[key])[0]) for key in ("Socket", "Name", "Part")))
        for column, metric in PCM_COLUMNS.items():
            readings[place, metric] = int(row[column])
    return readings


def check_pcm_iio(guest, devices, rates, at_most):
    readings = read_pcm_iio(guest, rates)
    truth = {(devices[address], metric): rate for (address, metric), rate in rates.items()}
    violations = guest.run("xeonsim violations --all", check=False).stdout.splitlines()
    misplaced = [line for line in violations if "cannot count" in line]
    if generation(guest) == "icx":
        # Exception: pcm-iio puts outbound reads (0x83/0x80) on counters 2 and 3, where Linux and
        # Intel's event list forbid that event. The model reports this, and counts nothing.
        assert misplaced and all("8083 to MSR" in line for line in misplaced)
        truth = {key: rate for key, rate in truth.items() if key[1] != "outbound_read"}
    else:
        assert not misplaced
    assert readings.keys() >= truth.keys()
    for key, reading in readings.items():
        assert 0.99 * truth.get(key, 0) <= reading <= at_most * truth.get(key, 0), key


@pytest.mark.guest("skx-2s", "icx-2s")
def test_pcm_iio_finds_each_rate_on_its_stack(guest):
    """pcm-iio divides by its nominal sleep, so a busy host makes it read high, but never low."""
    devices = places(guest)
    rates = {(address, metric): 500_000 * 8**((number + 2 * column) % 8)
             for number, address in enumerate(devices) for column, metric in enumerate(METRICS)}
    check_pcm_iio(guest, devices, rates, at_most=7.9)


@pytest.mark.guest("skx-1s", "icx-1s-nvme", virtual_time=True, kernel="6.12")
def test_pcm_iio_reads_each_rate_within_one_percent(guest):
    devices = places(guest)
    check_pcm_iio(guest, devices, distinct_rates(devices), at_most=1.01)
