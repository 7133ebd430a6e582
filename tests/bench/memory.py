# SPDX-License-Identifier: GPL-2.0-only
"""The kernel memory that the module takes on two sockets, with one reader."""

import re
import statistics
from collections.abc import Iterator
from contextlib import closing

from figures import Figure
from session import Boot, Guest

REPEATS = 5
# Together, these fields of /proc/meminfo cover the module's image and whatever it can allocate.
KERNEL_POOLS = ["SUnreclaim", "VmallocUsed", "Percpu"]


def _kernel_bytes(guest: Guest) -> int:
    meminfo = guest.run("""
        sleep 0.5  # for frees that wait on RCU
        for cache in /sys/kernel/slab/*; do [ -L $cache ] || echo 1 >$cache/shrink; done
        echo 1 >/proc/sys/vm/stat_refresh
        cat /proc/meminfo""").stdout
    kilobytes = dict(re.findall(r"(\w+): +(\d+) kB", meminfo))
    return 1024 * sum(int(kilobytes[pool]) for pool in KERNEL_POOLS)


def _growth(guest: Guest) -> int:
    guest.reset()
    before = _kernel_bytes(guest)
    guest.run("""
        modprobe pcmon
        pcmctl watch pcie --format csv --interval 100ms >samples &
        until [ "$(wc -l <samples)" -gt 1 ]; do kill -0 $!; sleep 0.1; done""")
    return _kernel_bytes(guest) - before


def run(kernel: str) -> Iterator[Figure]:
    with closing(Guest(Boot("skx-2s", kernel))) as guest:
        growth = statistics.median(_growth(guest) for _ in range(REPEATS))
        image = int(guest.run("cat /sys/module/pcmon/coresize").stdout)
    yield Figure("Kernel memory on two sockets, kB", growth / 1000, below=1000)
    yield Figure("  of which the module's image", image / 1000)
