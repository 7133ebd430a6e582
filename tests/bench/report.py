# SPDX-License-Identifier: GPL-2.0-only
"""pcmctl report on ten million samples, on the host, beside sha256sum of the same file."""

import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

from figures import Figure, Peer
from recordings import pcmctl, samples, synthesize

FORMATS = ["text", "csv", "json", "perfetto", "html"]
# Ten million in all, with no two values alike, and a thousand bursts.
SCRIPT = [samples(9900, 2e9, 6e8, noise=8e8), samples(100, 20e9, 6e8, noise=1e9)] * 1000


def _measure(*command: str | Path) -> tuple[float, float, float]:
    """Seconds of CPU, seconds by the clock, and the peak resident MB. The output is dropped."""
    done = subprocess.run(["/usr/bin/time", "--format", "%U %S %e %M", *command], check=True,
                          stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)
    user, system, elapsed, kibibytes = map(float, done.stderr.split())
    return user + system, elapsed, kibibytes * 1024 / 1e6


def run(kernel: str) -> Iterator[Figure]:
    with tempfile.TemporaryDirectory() as folder:
        path = synthesize(Path(folder) / "large.pcmon", SCRIPT)
        peer_cpu, peer_elapsed, _ = _measure("sha256sum", path)
        for name in FORMATS:
            cpu, elapsed, megabytes = _measure(pcmctl(), "report", path, "--format", name)
            yield Figure(f"Report of ten million samples as {name}, host CPU s", cpu,
                         Peer("sha256sum", peer_cpu), below=10)
            yield Figure("  by the clock, s", elapsed, Peer("sha256sum", peer_elapsed))
            yield Figure("  peak resident memory, MB", megabytes, below=200)
