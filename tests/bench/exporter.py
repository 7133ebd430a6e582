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
ROUND_S = 10
MOST_ROUNDS = 120
# Under 3 bytes a scrape, where the smallest leaked allocation would be 32.
FLAT_KB = 256
REPORT = """
function done(summary, latency)
    local e = summary.errors
    print(summary.requests, e.connect + e.read + e.write + e.status + e.timeout,
          latency:percentile(50), latency:percentile(99))
end"""


class Round(NamedTuple):
    scrapes: int
    failures: int
    median_us: int
    p99_us: int
    resident_kb: float  # halfway through, with every connection open


def _kb(line: str) -> float:
    return int(line.split()[1]) * 1.024


def _round(guest: Guest, scrapers: int) -> Round:
    """smaps counts the pages, where the figures of /proc/PID/status may be 256 kB out."""
    resident, *_, report = guest.run(f"""
        wrk --threads 1 --connections {scrapers} --duration {ROUND_S}s --timeout {ROUND_S}s \\
            --script report.lua {URL} >report &
        sleep {ROUND_S // 2}; grep ^Rss /proc/$(cat pid)/smaps_rollup
        wait $!; cat report""").stdout.splitlines()
    scrapes, failures, median_us, p99_us = map(int, report.split())
    return Round(scrapes, failures, median_us, p99_us, _kb(resident))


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
        alone = _round(guest, 1)
        warm = _round(guest, SCRAPERS)  # every connection gets its buffer
        rounds: list[Round] = []
        while (scrapes := sum(done.scrapes for done in rounds)) < SCRAPES:
            if len(rounds) == MOST_ROUNDS:
                raise GuestError(f"only {scrapes} scrapes in {MOST_ROUNDS * ROUND_S} s")
            rounds.append(_round(guest, SCRAPERS))
        peak = _kb(guest.run("grep VmHWM /proc/$(cat pid)/status").stdout)
        guest.reset()
    yield Figure(f"Scrape of {size / 1000:.0f} kB, one at a time, median ms",
                 alone.median_us / 1000)
    yield Figure(f"  by {SCRAPERS} at once, median ms",
                 statistics.median(done.median_us for done in rounds) / 1000)
    yield Figure(f"  by {SCRAPERS} at once, p99 ms of the worst {ROUND_S} s",
                 max(done.p99_us for done in rounds) / 1000)
    yield Figure("  failed scrapes", sum(done.failures for done in rounds), below=1)
    yield Figure("Exporter's peak resident memory, MB", peak / 1000, below=20)
    final_kb = rounds[-1].resident_kb
    yield Figure(f"  growth over {scrapes:,} scrapes, kB", final_kb - warm.resident_kb,
                 below=FLAT_KB)
    yield Figure("  of which in the second half",
                 final_kb - rounds[(len(rounds) - 1) // 2].resident_kb)
