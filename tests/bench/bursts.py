# SPDX-License-Identifier: GPL-2.0-only
"""The error of 1 s samples of four bursting drives on one stack, beside pcm-iio's and perf's."""

import json
import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import pairwise
from statistics import fmean

from figures import Figure, Peer
from lab import Lab, lab
from session import GuestError

SAMPLES = 40
DRIVES = 4  # the machine's last devices, which share a stack
ACCESS_NS = 1000
BURST_BYTES_PER_S = 3_000_000_000
PERIODS_A_BURST = 10
USUAL_BURST_US = 9_700
WRITE_BURSTS_US = [500, 2_100, USUAL_BURST_US, 43_000]
FEW_SAMPLES = 10  # for the other lengths
PCM_COLUMNS = {"inbound_write": "IB write", "inbound_read": "IB read"}
PERF_UMASKS = {"inbound_write": 0x01, "inbound_read": 0x04}
PERF_PMU, PERF_BYTES = "uncore_iio_4", 4  # the drives' stack


@dataclass(frozen=True)
class Reading:
    port: str
    start_ns: int
    end_ns: int
    bytes_per_s: float


Tool = Callable[[Lab, str, int], Iterator[Reading]]


def _pcmctl(bench: Lab, metric: str, samples: int) -> Iterator[Reading]:
    output = bench.guest.run(
        f"modprobe pcmon; pcmctl watch pcie --format json --count {samples}").stdout
    for sample in map(json.loads, output.splitlines()):
        for row in sample["rows"]:
            if row["scope"] == "port" and row["metrics"][metric]["value"] is not None:
                yield Reading(row["port"], sample["start_ns"], sample["end_ns"],
                              row["metrics"][metric]["value"])


def _pcm_iio(bench: Lab, metric: str, samples: int) -> Iterator[Reading]:
    """pcm-iio prints no times, so a sample runs from one header's arrival to the next one's."""
    output = bench.guest.run(
        f"modprobe msr; pcm-iio 1 -csv -root-port -i={samples + 1} | stamp").stdout
    headers_ns: list[int] = []
    columns: list[str] = []
    for line in output.splitlines():
        arrival_ns, _, text = line.partition(" ")
        if text.startswith("Socket,"):
            headers_ns.append(int(arrival_ns))
            columns = text.split(",")
        elif text.startswith("Socket") and len(headers_ns) > 1:
            row = dict(zip(columns, text.split(",")))
            yield Reading(f"0000:{row['Root Port']}", headers_ns[-2], headers_ns[-1],
                          float(row[PCM_COLUMNS[metric]]))


def _perf(bench: Lab, metric: str, samples: int) -> Iterator[Reading]:
    """perf counts both inbound metrics of each drive. Its samples end when their lines arrive."""
    ports = list(bench.endpoints().values())[-DRIVES:]
    events = " ".join(
        f"-e {PERF_PMU}/event=0x83,umask={umask},ch_mask={1 << part},fc_mask=7,name={name}_{part}/"
        for part in range(DRIVES) for name, umask in PERF_UMASKS.items())
    stat = f"perf stat -a -x, --log-fd 1 -I 1000 --interval-count {samples + 1} {events}"
    output = bench.guest.run(f"modprobe intel-uncore; {stat} | stamp").stdout
    for part, port in enumerate(ports):
        lines = [line.replace(",", " ").split() for line in output.splitlines()
                 if f",{metric}_{part}," in line]
        origin_ns = min(int(line[0]) - round(float(line[1]) * 1e9) for line in lines)
        for before, line in pairwise(lines):
            start_s, end_s = float(before[1]), float(line[1])
            yield Reading(port, origin_ns + round(start_s * 1e9), origin_ns + round(end_s * 1e9),
                          int(line[2]) * PERF_BYTES / (end_s - start_s))


def _errors_percent(bench: Lab, tool: Tool, metric: str, burst_us: int,
                    samples: int) -> list[float]:
    """Compares every drive's samples with the bytes that the model moved in their windows."""
    bench.guest.reset()
    bench.guest.run(f"xeonsim cost {ACCESS_NS}")
    drives = list(bench.endpoints().items())[-DRIVES:]
    for address, _ in drives:
        bench.guest.run(f"xeonsim flow {address} {metric} {BURST_BYTES_PER_S} "
                        f"{PERIODS_A_BURST * burst_us} {burst_us}")
    readings = list(tool(bench, metric, samples))
    errors = []
    for address, port in drives:
        own = [reading for reading in readings if reading.port == port]
        if len(own) != samples:
            raise GuestError(f"{len(own)} values for {port} in {samples} samples")
        windows = " ".join(f"{reading.start_ns} {reading.end_ns}" for reading in own)
        moved = bench.guest.run(f"xeonsim moved {address} {metric} {windows}").stdout.split()
        errors += [reading.bytes_per_s * (reading.end_ns - reading.start_ns) / 1e9 / int(truth) - 1
                   for reading, truth in zip(own, moved, strict=True)]
    return [100 * error for error in errors]


def _rms(errors: list[float]) -> float:
    return math.sqrt(fmean(error ** 2 for error in errors))


def _beside_peers(bench: Lab, name: str, metric: str, ours: list[float],
                  target: float) -> Iterator[Figure]:
    for peer, tool in ("pcm-iio", _pcm_iio), ("perf", _perf):
        theirs = _rms(_errors_percent(bench, tool, metric, USUAL_BURST_US, SAMPLES))
        yield Figure(name, _rms(ours), Peer(peer, theirs), below=target)


def run(kernel: str) -> Iterator[Figure]:
    with lab("icx-1s-nvme", kernel) as bench:
        for burst_us in WRITE_BURSTS_US:
            name = f"Inbound writes, bursts of {burst_us / 1000:g} ms, % rms"
            is_usual = burst_us == USUAL_BURST_US
            ours = _errors_percent(bench, _pcmctl, "inbound_write", burst_us,
                                   SAMPLES if is_usual else FEW_SAMPLES)
            if is_usual:
                yield from _beside_peers(bench, name, "inbound_write", ours, 0.5)
            else:
                perf = _errors_percent(bench, _perf, "inbound_write", burst_us, FEW_SAMPLES)
                yield Figure(name, _rms(ours), Peer("perf", _rms(perf)), below=0.5)

        ours = _errors_percent(bench, _pcmctl, "inbound_read", USUAL_BURST_US, SAMPLES)
        name = f"Inbound reads, bursts of {USUAL_BURST_US / 1000} ms, % rms"
        yield from _beside_peers(bench, name, "inbound_read", ours, 4.5)
        # Without a bias, the mean error stays within three of its own standard errors.
        yield Figure("  size of the mean error, %", abs(fmean(ours)),
                     below=3 * _rms(ours) / math.sqrt(len(ours)))
