# SPDX-License-Identifier: GPL-2.0-only
"""Synthetic recordings, and pcmctl on the host. tests/report/synthesize.c describes the lines."""

import subprocess
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from common import REPO, call, locked
from initramfs import JOBS

BUILD = REPO / "build"
EXACT, ESTIMATED, DISTURBED, UNAVAILABLE = range(4)
INTERVAL_NS = 20_000
ORIGIN_NS = 5000 * 10**9


@cache
def pcmctl() -> Path:
    """Builds pcmctl for the host under a lock, so that two workers never build it at once."""
    with locked(BUILD / "host.lock"):
        call("make", "--silent", JOBS, "user", "build/host/synthesize")
    return BUILD / "bin/pcmctl"


def samples(count: int, write: float, read: float = 0, noise: float = 0, status: int = EXACT,
            lost: int = 0) -> str:
    return f"samples {count} {write} {read} {noise} {status} {lost}"


def synthesize(path: Path, lines: Iterable[str], device: str = "eth0") -> Path:
    pcmctl()
    subprocess.run([BUILD / "host/synthesize", path], check=True, text=True,
                   input="\n".join([f"port {device}", *lines]))
    return path
