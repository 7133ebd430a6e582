# SPDX-License-Identifier: GPL-2.0-only
"""The error of multiplexed 1 s samples on bursty traffic, beside pcm-iio's."""

import json
import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from figures import Figure, Peer
from lab import Lab, lab
from session import GuestError

SAMPLES = 40
DRIVES = 4  # the machine's last devices, which share a stack
METRIC, PCM_COLUMN = "inbound_write", "IB write"
BURST_BYTES_PER_S, PERIOD_US, ON_US = 3_000_000_000, 97_000, 9_700


@dataclass(frozen=True)
class Reading:
    port: str
    start_ns: int
    end_ns: int
    bytes_per_s: float


def _pcmctl(bench: Lab) -> Iterator[Reading]:
    output = bench.guest.run(
        f"modprobe pcmon; pcmctl watch pcie --format json --count {SAMPLES}").stdout
    for sample in map(json.loads, output.splitlines()):
        for row in sample["rows"]:
            if row["scope"] == "port" and row["metrics"][METRIC]["value"] is not None:
                yield Reading(row["port"], sample["start_ns"], sample["end_ns"],
                              row["metrics"][METRIC]["value"])


def _pcm_iio(bench: Lab) -> Iterator[Reading]:
    """pcm-iio prints no times, so a sample runs from one header's arrival to the next one's."""
    output = bench.guest.run(
        f"modprobe msr; pcm-iio 1 -csv -root-port -i={SAMPLES + 1} | stamp").stdout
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
                          float(row[PCM_COLUMN]))


def _rms_error_percent(bench: Lab, tool: Callable[[Lab], Iterator[Reading]]) -> float:
    """Compares every drive's samples with the bytes that the model moved in their windows."""
    bench.guest.reset()
    drives = list(bench.endpoints().items())[-DRIVES:]
    for address, _ in drives:
        bench.guest.run(f"xeonsim flow {address} {METRIC} {BURST_BYTES_PER_S} {PERIOD_US} {ON_US}")
    readings = list(tool(bench))
    errors = []
    for address, port in drives:
        own = [reading for reading in readings if reading.port == port]
        if len(own) != SAMPLES:
            raise GuestError(f"{len(own)} values for {port} in {SAMPLES} samples")
        windows = " ".join(f"{reading.start_ns} {reading.end_ns}" for reading in own)
        moved = bench.guest.run(f"xeonsim moved {address} {METRIC} {windows}").stdout.split()
        errors += [reading.bytes_per_s * (reading.end_ns - reading.start_ns) / 1e9 / int(truth) - 1
                   for reading, truth in zip(own, moved, strict=True)]
    return 100 * math.sqrt(sum(error ** 2 for error in errors) / len(errors))


def run(kernel: str) -> Iterator[Figure]:
    with lab("icx-1s-nvme", kernel) as bench:
        ours = _rms_error_percent(bench, _pcmctl)
        theirs = _rms_error_percent(bench, _pcm_iio)
    yield Figure("Error on bursts, four ports, % rms", ours, Peer("pcm-iio", theirs), below=10)
