"""What default recordings resolve within the default budget."""

import base64
import json
import re
import subprocess
import tempfile
from collections.abc import Iterator
from statistics import median

from figures import Figure
from lab import Lab, lab
from periods import period_ms
from recordings import pcmctl

ACCESS_NS = 1000
RATE = 6_000_000_000
BURSTS, BURST_MS, PERIOD_MS = 10, 20, 200
BURST_LINE = re.compile(r"^ +[\d.]+ s +([\d.]+) ms +\S+ GB/s~? +([\d.]+) MB~?$", re.MULTILINE)


def _report(bench: Lab, script: str, *options: str) -> str:
    """The script leaves its recording in the file 'run', which the host then reports."""
    encoded = bench.guest.run(f"modprobe pcmon; xeonsim cost {ACCESS_NS}\n{script}\nbase64 run")
    with tempfile.NamedTemporaryFile() as file:
        file.write(base64.b64decode(encoded.stdout))
        file.flush()
        return subprocess.run([pcmctl(), "report", file.name, *options], check=True, text=True,
                              stdout=subprocess.PIPE).stdout


def _bursts(kernel: str) -> Iterator[Figure]:
    """The recording starts between two bursts."""
    with lab("icx-1s-nvme", kernel) as bench:
        drive = list(bench.endpoints())[-1]
        text = _report(bench, f"""
            xeonsim flow {drive} inbound_write {RATE} {PERIOD_MS * 1000} {BURST_MS * 1000}
            sleep 0.05; pcmctl record -o run -t {BURSTS * PERIOD_MS}ms""")
    found = int(re.findall(r"inbound_write: (\d+) bursts", text)[0])
    listed = [(float(ms), float(megabytes)) for ms, megabytes in BURST_LINE.findall(text)]
    yield Figure(f"Bursts too many or too few, of {BURSTS} on one of four drives",
                 abs(found - BURSTS), below=1)
    yield Figure("  worst error in length, %",
                 max(100 * abs(ms / BURST_MS - 1) for ms, _ in listed), below=5)
    yield Figure("  worst error in bytes, %",
                 max(100 * abs(megabytes * 1e9 / RATE / BURST_MS - 1) for _, megabytes in listed),
                 below=5)


def _periods(machine: str, kernel: str) -> Iterator[Figure]:
    with lab(machine, kernel) as bench:
        text = _report(bench, f"""
            nic=$(basename $(readlink /sys/class/net/eth0/device))
            xeonsim flow $nic inbound_write {RATE}; xeonsim flow $nic inbound_read {RATE}
            xeonsim memory 0 {RATE} {RATE}
            pcmctl record -o run pcie,iio,ddio,memory -d eth0 -t 4s""", "--format", "json")
    samples = [json.loads(line) for line in text.splitlines()]
    lengths_ms = [(sample["end_ns"] - sample["start_ns"]) / 1e6 for sample in samples]
    yield Figure(f"Median period of the port's bytes on {machine}, ms", median(lengths_ms),
                 below=1.01)
    yield Figure("  samples longer than 1.5 ms, %",
                 100 * sum(length > 1.5 for length in lengths_ms) / len(samples), below=1)
    yield Figure("  period of memory, ms", period_ms(samples, "socket", "memory_read"), below=20)
    yield Figure("  period of the DDIO figures, ms", period_ms(samples, "socket", "ddio_write"),
                 below=200)


def run(kernel: str) -> Iterator[Figure]:
    yield from _bursts(kernel)
    for machine in "spr-1s", "gnr-1s":
        yield from _periods(machine, kernel)
