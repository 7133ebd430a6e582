# SPDX-License-Identifier: GPL-2.0-only
"""`pcmctl serve` on two sockets, under wrk in the same guest: scrape times and resident memory."""

import statistics
from collections.abc import Iterator
from contextlib import closing
from typing import NamedTuple

from figures import Figure
from session import Boot, Guest, GuestError

URL = "http://127.0.0.1:9738/metrics"
SCRAPERS = 50
SCRAPES = 100_000
RUN_S = 10
MOST_RUNS = 120
# This allows under 3 bytes a scrape, so leaking even the smallest allocation (32 bytes) shows.
FLAT_KB = 256
REPORT = """
function done(summary, latency)
    local e = summary.errors
    print(summary.requests, e.connect + e.read + e.write + e.status + e.timeout,
          latency:percentile(50), latency:percentile(99))
end"""


class LoadRun(NamedTuple):
    scrapes: int
    failures: int
    median_us: int
    p99_us: int
    resident_kb: float  # halfway through, with every connection open


def _kb(line: str) -> float:
    return int(line.split()[1]) * 1.024


def _load(guest: Guest, scrapers: int) -> LoadRun:
    """Runs wrk once. Memory comes from smaps, because /proc/PID/status may be 256 kB out."""
    resident, *_, report = guest.run(f"""
        wrk --threads 1 --connections {scrapers} --duration {RUN_S}s --timeout {RUN_S}s \\
            --script report.lua {URL} >report &
        sleep {RUN_S // 2}; grep ^Rss /proc/$(cat pid)/smaps_rollup
        wait $!; cat report""").stdout.splitlines()
    scrapes, failures, median_us, p99_us = map(int, report.split())
    return LoadRun(scrapes, failures, median_us, p99_us, _kb(resident))


def _start(guest: Guest) -> int:
    """Returns the bytes of a scrape."""
    guest.put("/tmp/report.lua", REPORT)
    return int(guest.run(f"""
        ip link set lo up; modprobe pcmon budget_percent=25
        pcmctl serve >log 2>&1 &
        echo $! >pid
        until wget -q -O scrape {URL} && grep -q ^pcmon_pcie_port_bytes_total scrape; do
            kill -0 $!; sleep 0.5
        done
        wc -c <scrape""").stdout)


def run(kernel: str) -> Iterator[Figure]:
    with closing(Guest(Boot("icx-2s", kernel, host_root=True))) as guest:
        size = _start(guest)
        alone = _load(guest, 1)
        warm = _load(guest, SCRAPERS)  # every connection gets its buffer
        runs: list[LoadRun] = []
        while (scrapes := sum(done.scrapes for done in runs)) < SCRAPES:
            if len(runs) == MOST_RUNS:
                raise GuestError(f"only {scrapes} scrapes in {MOST_RUNS * RUN_S} s")
            runs.append(_load(guest, SCRAPERS))
        peak = _kb(guest.run("grep VmHWM /proc/$(cat pid)/status").stdout)
        guest.reset()
    yield Figure(f"Scrape of {size / 1000:.0f} kB, one at a time, median ms",
                 alone.median_us / 1000)
    yield Figure(f"  by {SCRAPERS} at once, median ms",
                 statistics.median(done.median_us for done in runs) / 1000)
    yield Figure(f"  by {SCRAPERS} at once, p99 ms of the worst {RUN_S} s",
                 max(done.p99_us for done in runs) / 1000)
    yield Figure("  failed scrapes", sum(done.failures for done in runs), below=1)
    yield Figure("Exporter's peak resident memory, MB", peak / 1000, below=20)
    final_kb = runs[-1].resident_kb
    yield Figure(f"  growth over {scrapes:,} scrapes, kB", final_kb - warm.resident_kb,
                 below=FLAT_KB)
    yield Figure("  of which in the second half",
                 final_kb - runs[(len(runs) - 1) // 2].resident_kb)
