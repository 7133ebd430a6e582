# SPDX-License-Identifier: GPL-2.0-only
"""How the cost grows with the number of boxes, and the budget on the largest caches."""

import json
import re
from collections.abc import Iterator
from contextlib import closing
from itertools import groupby
from typing import NamedTuple

from figures import Figure, Peer
from session import Boot, Guest, GuestError

SAMPLES = 60
RATE = 1_000_000_000
ACCESS_NS = 1000
BUDGET_PERCENT = 5
CALL_ACCESSES = 64
BYTE_METRICS = "inbound_write,inbound_read,outbound_write,outbound_read"


class SampleCost(NamedTuple):
    accesses: int
    stacks: int
    busy_stacks: int


def _sample_cost(machine: str, kernel: str, rate: int = RATE) -> SampleCost:
    """Counts the accesses for a sample of the bytes, while each device writes at `rate`."""
    with closing(Guest(Boot(machine, kernel))) as guest:
        guest.run("modprobe pcmon; xeonsim devices | while read -r address rest; do "
                  f"xeonsim flow $address inbound_write {rate}; done")
        devices = len(guest.run("xeonsim devices").stdout.splitlines())
        *looks, last = guest.run(f"""
            pcmctl watch pcie -m {BYTE_METRICS} -f json -i 0.3 -n {SAMPLES} >samples &
            while kill -0 $! 2>/dev/null; do xeonsim accesses; sleep 0.04; done
            wait $!; tail -n 1 samples""").stdout.splitlines()
    rows = json.loads(last)["rows"]
    total = rows[0]["metrics"]["inbound_write"]["value"]
    if abs(total - devices * rate) > 0.01 * devices * rate:
        raise GuestError(f"a sample on {machine} has {total} B/s for {devices} devices")

    # Each sample is a burst of accesses. A busy host adds to some, as slow reads are repeated.
    counts = (sum(map(int, look.split())) for look in looks)
    bursts = [sum(burst) for busy, burst in groupby(counts, bool) if busy]
    written = [row["metrics"]["inbound_write"]["value"] for row in rows if row["scope"] == "stack"]
    return SampleCost(min(bursts[1:-1]), len(written), sum(map(bool, written)))


def _growth(kernel: str) -> Iterator[Figure]:
    """Compares large machines with one socket, at the same share of busy stacks.

    A silent stack costs more than a busy one, because it must prove that it still counts.
    """
    silent, mixed = _sample_cost("gnr-1s", kernel, 0), _sample_cost("gnr-1s", kernel)
    silent_stack = silent.accesses / silent.stacks
    saved_if_busy = (silent.accesses - mixed.accesses) / mixed.busy_stacks
    yield Figure(f"Accesses a sample and silent stack, of {silent.stacks}", silent_stack)
    yield Figure("  and busy stack", silent_stack - saved_if_busy)
    for machine in ("gnr-2s", "gnr-8s"):
        large = _sample_cost(machine, kernel)
        expected = silent_stack - saved_if_busy * large.busy_stacks / large.stacks
        yield Figure(f"Accesses a sample and stack, of {large.stacks}",
                     large.accesses / large.stacks, Peer(f"of {silent.stacks}", expected), factor=1)


def _link_use(machine: str, kernel: str) -> Figure:
    """Measures the peer traffic detector, which link use needs, on a stack without any."""
    with closing(Guest(Boot(machine, kernel, virtual_time=True))) as guest:
        address = guest.run("xeonsim devices").stdout.split()[0]
        guest.run(f"modprobe pcmon; xeonsim flow {address} inbound_write 1000000000")

        def accesses(options: str) -> int:
            return sum(map(int, guest.run(f"""
                pcmctl watch pcie -d {address} {options} >/dev/null & sleep 3.5
                xeonsim accesses >/dev/null; sleep 20; xeonsim accesses; kill $!
                """).stdout.split()))

        with_link_use = accesses("")
        without = accesses("-m inbound_write,inbound_read,outbound_write")
    return Figure(f"Accesses a second, one stack of {machine}", with_link_use / 20,
                  Peer("three metrics", without / 20))


def _budget(machine: str, kernel: str) -> Iterator[Figure]:
    with closing(Guest(Boot(machine, kernel, virtual_time=True))) as guest:
        status = guest.run(f"""
            modprobe pcmon; xeonsim cost {ACCESS_NS}
            pcmctl watch pcie,ddio --format csv >/dev/null & sleep 20
            pcmctl status; kill $!""").stdout
    sampler = re.search(r"([\d.]+)% +\d+ +\d+ +(\d+) +([\d.]+) us +([\d.]+) ms", status)
    slices = re.findall(r"cha +each of (\d+)", status)
    if not sampler or not slices:
        raise GuestError(f"no box is multiplexed on {machine}:\n{status}")
    percent, accesses, longest_us, slice_ms = map(float, sampler.groups())
    yield Figure(f"Sampler's % of a CPU, {sum(map(int, slices))} CHAs", percent,
                 below=BUDGET_PERCENT)
    yield Figure("  length of a time slice, ms", slice_ms)
    yield Figure("  most accesses in a timer call", accesses, below=CALL_ACCESSES + 1)
    yield Figure("  longest call, interrupts off, us", longest_us)


def run(kernel: str) -> Iterator[Figure]:
    yield from _growth(kernel)
    for machine in ("skx-1s", "icx-1s", "gnr-1s"):
        yield _link_use(machine, kernel)
    for machine in ("skx-1s", "gnr-1s"):
        yield from _budget(machine, kernel)
