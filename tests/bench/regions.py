# SPDX-License-Identifier: GPL-2.0-only
"""What an empty region costs, beside two plain read() calls."""

from collections.abc import Iterator
from contextlib import closing

from figures import Figure, Peer
from session import Boot, Guest

# The numbers of calls in a run. Only the longest run fills the buffer and writes rows as it goes.
FEW, MANY, WITH_WRITES = 100, 500, 100 + 4 * 2048
REPEATS = 9  # a rotating run makes one or two more reads now and then, however long it is
EVENT_LISTS = {"one event": "cycles",
               "rotating": ",".join(["page-faults", *(f"r{n:02x}b1" for n in range(1, 17))])}


def _cost(guest: Guest, mode: str, events: str, calls: int) -> tuple[float, float]:
    """Returns system calls and instructions a call, from separate runs, since tracing costs."""
    def totals(count: int) -> tuple[int, int]:
        command = f"region-probe {mode} {count} {events}"
        output = guest.run(f"""
            for _ in $(seq {REPEATS}); do
                perf stat -x ' ' -o counted -e raw_syscalls:sys_enter {command} >/dev/null
                awk '/sys_enter/ {{ print $1 }}' counted
            done | sort -n | head -1
            {command}""").stdout.split()
        return int(output[0]), int(output[1])

    few, many = totals(FEW), totals(calls)
    return (many[0] - few[0]) / (calls - FEW), (many[1] - few[1]) / (calls - FEW)


def run(kernel: str) -> Iterator[Figure]:
    with closing(Guest(Boot("skx-1s", kernel, virtual_time=True))) as guest:
        guest.run("mount -t tracefs tracefs /sys/kernel/tracing")
        calls, instructions = (Peer("two reads", value)
                               for value in _cost(guest, "reads", "cycles", MANY))
        for name, events in EVENT_LISTS.items():
            alone, writing = (_cost(guest, "empty", events, count) for count in (MANY, WITH_WRITES))
            yield Figure(f"System calls a region, {name}", alone[0], calls, factor=1)
            yield Figure("  more in 1,000, to write the rows", 1000 * (writing[0] - alone[0]))
            yield Figure(f"Instructions a region, {name}", alone[1], instructions)
            yield Figure("  with writing its row", writing[1], instructions)
