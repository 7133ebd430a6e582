# SPDX-License-Identifier: GPL-2.0-only
"""perf reads the injected latencies, remote shares and memory speeds from the model."""

import csv
import re
from collections import Counter, namedtuple

import pytest
from pytest import approx

from test_witness_iio import places
from traffic import one_cpu

LINE = 64
IRP_HZ, MESH_HZ = 1.25e9, 2.4e9
WRITTEN, READ = "inbound_write", "inbound_read"

IRP = {"occupancy": "event=0x0f,umask=0x04", "writes": "event=0x11,umask=0x08",
       "whole_lines": "event=0x10,umask=0x10", "reads": "event=0x18"}

# `read_queues` has each queue's inserts umask, and `transfers` are in a cycle of `dram_clock`.
Cpu = namedtuple("Cpu", "iio_hz completions whole_lines cha_clock read_queues dram_clock transfers")
SKX = Cpu(1e9, 0x03, True, "event=0", (0,), "event=0", 2)
ICX = SKX._replace(iio_hz=5e8, read_queues=(0x01, 0x02))
SPR = Cpu(5e8, 0x04, False, "event=1", (0x01, 0x02), "event=1,umask=1", 2)
GNR = SPR._replace(read_queues=(0x10, 0x20, 0x40, 0x80), transfers=4)
CPUS = {"skx": SKX, "icx": ICX, "snr": ICX._replace(read_queues=()), "spr": SPR, "gnr": GNR}

# The extended umasks of devices' requests, from Ice Lake on.
CHA_MASKS = {(READ, "all"): 0xC8F3FF, (READ, "local"): 0xC8F2FF, (READ, "remote"): 0xC8F37F,
             (WRITTEN, "local"): 0xCC42FF, (WRITTEN, "remote"): 0xCC437F}


def cpu_of(guest):
    return CPUS[guest.boot.machine.partition("-")[0]]


def cha_event(guest, code, metric, home):
    if cpu_of(guest) is not SKX:
        return f"cha/event={code},umask={CHA_MASKS[metric, home] << 8 | 0x04}"
    return (f"cha/event={code},umask=0x34,filter_opc0={0x21E if metric == READ else 0x248},"
            f"filter_loc={int(home != 'remote')},filter_rem={int(home != 'local')},"
            "filter_nm=1,filter_not_nm=1")


def perf(guest, events, script):
    """Yields each box's socket, event key, count and seconds. Each socket has one CPU."""
    keys = list(events)
    guest.put("/tmp/script", script)
    options = " ".join(f"-e uncore_{events[key]},name=job{number}/"
                       for number, key in enumerate(keys))
    report = guest.run("modprobe intel-uncore; lean-perf stat -a -A --no-merge --no-scale -x, "
                       f"{options} sh /tmp/script").stderr
    assert guest.run("xeonsim violations --all", check=False).stdout == ""
    for cpu, count, _, name, ns, *_ in csv.reader(report.splitlines()):
        yield (int(cpu.removeprefix("CPU")), keys[int(re.match(r"job(\d+)", name)[1])], int(count),
               int(ns) / 1e9)


def counts(guest, events, script):
    """The sum over the boxes, by socket and event key."""
    sums = Counter()
    for socket, key, count, _ in perf(guest, events, script):
        sums[socket, key] += count
    return sums


def commands(lines):
    return "".join(f"echo {line} >/proc/xeonsim\n" for line in lines)


class Dma:
    """Each flow runs for one millisecond while perf counts, so counts are exact on any host."""

    def __init__(self, guest):
        self.places = places(guest)
        self.lines = {(address, metric): 3000 * (10 + 3 * number + (metric == READ))
                      for number, address in enumerate(self.places) for metric in (WRITTEN, READ)}
        self.script = commands(
            f"flow {address} {metric} {lines * LINE * 1000} 3600000000 1000"
            for (address, metric), lines in self.lines.items()) + "usleep 2000\n"

    def total(self, metric, group, weight=lambda address: 1):
        """The weighted lines of the devices, added up by what `group` makes of their places."""
        sums = Counter()
        for address, place in self.places.items():
            sums[group(place)] += self.lines[address, metric] * weight(address)
        return sums


def same_counts(found, expected):
    """A count may lose a fraction of a cycle at each end."""
    return {key: count for key, count in found.items() if count} == approx(
        {key: count for key, count in expected.items() if count}, rel=1e-5)


def check_irp(guest, dma):
    ns = {address: 300 + 70 * number for number, address in enumerate(dma.places)}
    guest.run(commands(f"latency {address} write {wait}" for address, wait in ns.items()))
    truth = {"occupancy": (WRITTEN, lambda address: ns[address] * IRP_HZ / 1e9),
             "writes": (WRITTEN, lambda _: 1), "reads": (READ, lambda _: 1),
             "whole_lines": (WRITTEN, lambda _: cpu_of(guest).whole_lines)}
    units = {place.unit for place in dma.places.values()}
    for names in (("occupancy", "writes"), ("whole_lines", "reads")):
        found = counts(guest, {(unit, name): f"irp_{unit}/{IRP[name]}"
                               for unit in units for name in names}, dma.script)
        expected = Counter()
        for name in names:
            metric, weight = truth[name]
            expected += dma.total(metric, lambda place: (place.socket, (place.unit, name)), weight)
        assert same_counts(found, expected), (found, expected)


def check_completion_buffer(guest, dma):
    cpu = cpu_of(guest)
    ns = {address: 900 + 110 * number for number, address in enumerate(dma.places)}
    guest.run(commands(f"latency {address} completion {wait}" for address, wait in ns.items()))
    events, expected = {}, Counter()
    # One part of each unit, so that the devices on its other parts must be left out.
    for unit, part in {place.unit: place.parts[0] for place in dma.places.values()}.items():
        masks = f"ch_mask={1 << part},fc_mask=4"
        events[unit, "occupancy"] = f"iio_{unit}/event=0xd5,umask={1 << part},{masks}"
        events[unit, "inserts"] = f"iio_{unit}/event=0xc2,umask={cpu.completions},{masks}"
        for address, place in dma.places.items():
            if place.unit == unit and part in place.parts:
                lines = dma.lines[address, READ] / len(place.parts)
                expected[place.socket, (unit, "inserts")] += lines
                expected[place.socket, (unit, "occupancy")] += (
                    lines * ns[address] * cpu.iio_hz / 1e9)
    found = counts(guest, events, dma.script)
    assert same_counts(found, expected), (found, expected)


def check_cache(guest, dma):
    lines = dma.total(READ, lambda place: place.socket)
    guest.run(commands(f"latency {socket} cache-read {140 + 50 * socket}" for socket in lines))
    found = counts(guest, {"occupancy": cha_event(guest, 0x36, READ, "all"),
                           "inserts": cha_event(guest, 0x35, READ, "all")}, dma.script)
    for socket in lines:
        assert found[socket, "inserts"] == lines[socket]
        assert found[socket, "occupancy"] / lines[socket] / MESH_HZ * 1e9 == approx(
            140 + 50 * socket, rel=1e-4)


def check_channels(guest, sockets):
    cpu = cpu_of(guest)
    speeds = {socket: 4800 + 800 * socket for socket in sockets}
    guest.run(commands(line for socket, speed in speeds.items() for line in (
        f"memory-speed {socket} {speed}", f"latency {socket} memory {27 + 10 * socket}")))
    script = (commands(f"memory {socket} {10**11} {10**10}" for socket in sockets) + "usleep 5000\n"
              + commands(f"memory {socket} 0 0" for socket in sockets))
    reads = "event=4,umask=3" if cpu is SKX else "event=4,umask=15" if cpu is ICX else None
    for queue, umask in enumerate(cpu.read_queues):
        events = {"occupancy": f"imc/event={0x80 + queue}",
                  "inserts": f"imc/event=0x10,umask={umask}",
                  "all": f"imc/event=0x10,umask={sum(cpu.read_queues)}"}
        found = counts(guest, events | ({"reads": f"imc/{reads}"} if reads else {}), script)
        for socket, speed in speeds.items():
            inserts, every = found[socket, "inserts"], found[socket, "all"]
            assert found[socket, "occupancy"] / inserts / (speed / cpu.transfers) * 1e3 == approx(
                27 + 10 * socket, rel=1e-3)
            assert (inserts < every) == (len(cpu.read_queues) > 1)
            assert not reads or every == found[socket, "reads"]


def check_latencies(guest):
    dma = Dma(guest)
    check_irp(guest, dma)
    check_completion_buffer(guest, dma)
    check_cache(guest, dma)
    if cpu_of(guest).read_queues:
        check_channels(guest, {place.socket for place in dma.places.values()})


def check_remote(guest):
    """The first device keeps the default share."""
    dma = Dma(guest)
    percent = dict(zip(dma.places, [25, *[100, 0, 60] * len(dma.places)]))
    guest.run(commands(f"remote {address} {percent[address]}" for address in list(percent)[1:]))
    shares = {"remote": lambda address: percent[address] / 100,
              "local": lambda address: 1 - percent[address] / 100}
    keys = [(metric, home) for metric in (READ, WRITTEN) for home in shares]
    # Skylake's counters share one filter.
    for batch in [[key] for key in keys] if cpu_of(guest) is SKX else [keys]:
        found = counts(guest, {key: cha_event(guest, 0x35, *key) for key in batch}, dma.script)
        expected = Counter()
        for key in batch:
            expected += dma.total(key[0], lambda place: (place.socket, key), shares[key[1]])
        assert same_counts(found, expected), (found, expected)


@one_cpu("skx-1s", "spr-1s", "gnr-1s")
def test_perf_reads_each_latency(guest):
    check_latencies(guest)


@pytest.mark.long
@one_cpu("icx-1s-nvme", "snr-1s", "spr-1s-accel")
@pytest.mark.guest("icx-2s", kernel="6.12")
def test_perf_reads_each_latency_on_further_machines(guest):
    check_latencies(guest)


@pytest.mark.guest("icx-2s", kernel="6.12")
def test_perf_reads_each_sockets_remote_dma(guest):
    check_remote(guest)


@pytest.mark.long
@pytest.mark.guest("skx-2s", "spr-2s", kernel="6.12")
def test_perf_reads_remote_dma_on_further_machines(guest):
    check_remote(guest)


@one_cpu("skx-1s", "icx-1s-nvme", "spr-1s", "gnr-1s")
def test_each_type_of_box_has_its_own_clock(guest):
    cpu, unit = cpu_of(guest), next(iter(places(guest).values())).unit
    dram_hz = 5600e6 / cpu.transfers
    truth = {f"irp_{unit}/event=1": IRP_HZ, f"iio_{unit}/event=1": cpu.iio_hz,
             f"cha_0/{cpu.cha_clock}": MESH_HZ, f"imc_0/{cpu.dram_clock}": dram_hz}
    if cpu in (SPR, GNR):
        truth["imc_0/event=1"] = dram_hz / 2
    guest.run("xeonsim memory-speed 0 5600")
    assert {event: count / seconds for _, event, count, seconds in perf(
        guest, {event: event for event in truth}, "sleep 1")} == approx(truth, rel=1e-3)


@one_cpu("spr-1s")
def test_a_new_latency_applies_to_later_lines_and_a_reset_ends_it(guest):
    dma = Dma(guest)
    address, place = next(iter(dma.places.items()))
    events = {"occupancy": f"irp_{place.unit}/{IRP['occupancy']}"}
    script = "".join(f"xeonsim latency {address} write {ns}\n{dma.script}" for ns in (200, 1000))
    assert counts(guest, events, script)[0, "occupancy"] == approx(
        dma.lines[address, WRITTEN] * (200 + 1000) * IRP_HZ / 1e9)
    guest.run("xeonsim reset")
    assert counts(guest, events, dma.script)[0, "occupancy"] == 0


@one_cpu("spr-1s")
def test_an_occupancy_on_a_wrong_counter_is_reported(guest):
    for msr, control, reason in ((0x2003, 0xC8F3FF00000436, "cannot count"),  # a CHA's second
                                 (0x3024, 0x40F, None),  # an IIO unit's third may hold anything
                                 (0x3022, 0x70010000001D5, "cannot count"),  # its first
                                 (0x3424, 0x40F, "no such register")):  # an IRP's third
        report = guest.run(f"modprobe msr; xeonsim reset; xeonsim wrmsr 0 {msr:#x} {control:#x}\n"
                           "xeonsim violations --all", check=False).stdout
        assert reason in report if reason else report == ""


@one_cpu("snb-1s")
def test_what_a_machine_lacks_is_refused(guest):
    address = guest.run("xeonsim devices").stdout.split()[0]
    for command, reason in ((f"latency {address} write 300", "does not count that queue"),
                            ("latency 0 memory 30", "does not count that queue"),
                            ("latency 0 write 300", "choose from: cache-read memory"),
                            (f"latency {address} memory 30", "choose from: write completion"),
                            ("latency 0000:ee:00.0 write 300", "no device is at"),
                            (f"remote {address} 50", "no other socket"),
                            ("memory-speed 0 0", "MEGATRANSFERS must be")):
        status, _, stderr = guest.run(f"xeonsim {command}", check=False)
        assert status == 2 and reason in stderr, command
