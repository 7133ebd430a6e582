# SPDX-License-Identifier: GPL-2.0-only
"""How the cost grows with the number of boxes, and the budget on the largest caches."""

import json
import re
from collections.abc import Iterator
from contextlib import closing
from itertools import groupby

from figures import Figure, Peer
from session import Boot, Guest, GuestError

SAMPLES = 60
ACCESS_NS = 1000
BUDGET_PERCENT = 5
CALL_ACCESSES = 64
BYTE_METRICS = "inbound_write,inbound_read,outbound_write,outbound_read"


def _accesses_a_box(machine: str, kernel: str) -> tuple[int, float]:
    """Returns the number of stacks, and the accesses to each for a sample of the bytes."""
    with closing(Guest(Boot(machine, kernel))) as guest:
        guest.run("modprobe pcmon; xeonsim devices | while read -r address rest; do "
                  "xeonsim flow $address inbound_write 1000000000; done")
        devices = len(guest.run("xeonsim devices").stdout.splitlines())
        *looks, last = guest.run(f"""
            pcmctl watch pcie -m {BYTE_METRICS} -f json -i 0.3 -n {SAMPLES} >samples &
            while kill -0 $! 2>/dev/null; do xeonsim accesses; sleep 0.04; done
            wait $!; tail -n 1 samples""").stdout.splitlines()
    rows = json.loads(last)["rows"]
    total = rows[0]["metrics"]["inbound_write"]["value"]
    if abs(total / (devices * 1e9) - 1) > 0.01:
        raise GuestError(f"a sample on {machine} has {total} B/s for {devices} devices")

    # Each sample is a burst of accesses. A busy host adds to some, as slow reads are repeated.
    counts = (sum(map(int, look.split())) for look in looks)
    bursts = [sum(burst) for busy, burst in groupby(counts, bool) if busy]
    stacks = sum(row["scope"] == "stack" for row in rows)
    return stacks, min(bursts[1:-1]) / stacks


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
    few, base = _accesses_a_box("gnr-1s", kernel)
    for machine in ("gnr-2s", "gnr-8s"):
        stacks, each = _accesses_a_box(machine, kernel)
        yield Figure(f"Accesses a sample and stack, of {stacks}", each,
                     Peer(f"of {few}", base), factor=1)
    for machine in ("skx-1s", "icx-1s", "gnr-1s"):
        yield _link_use(machine, kernel)
    for machine in ("skx-1s", "gnr-1s"):
        yield from _budget(machine, kernel)
