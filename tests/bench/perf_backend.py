# SPDX-License-Identifier: GPL-2.0-only
"""One sample a second without the module, beside `perf stat` for the same events."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from cost import FLOWS
from figures import Figure, Peer
from lab import Lab, lab
from session import GuestError


@dataclass(frozen=True)
class Case:
    name: str
    machine: str
    views: str
    free_running: bool = False  # pcmon also reads the free-running counters of each counted port


CASES = [Case("pcie, Skylake", "skx-1s", "pcie", free_running=True),
         Case("pcie, Sapphire Rapids", "spr-1s", "pcie"),
         Case("pcie, four drives on a stack", "icx-1s-nvme", "pcie"),
         Case("memory", "spr-1s", "memory"),
         Case("ddio", "spr-1s", "ddio")]
LOOKS = 60  # at the control registers, which is enough to see every event set


def _pcmctl(case: Case, samples: int) -> str:
    return f"pcmctl watch {case.views} --backend perf --format csv --count {samples}"


def _events(bench: Lab, case: Case) -> list[str]:
    """Returns every event that pcmon has Linux program, in perf's syntax."""
    controls = bench.guest.run(f"""{_pcmctl(case, 4)} >/dev/null & sleep 1
        for look in $(seq {LOOKS}); do xeonsim controls; sleep 0.023; done; wait""").stdout
    found = sorted(set(re.findall(r"^0 ([a-z]+)(\d+) \d+ (\S+)$", controls, re.MULTILINE)))
    if not found:
        raise GuestError(f"pcmon programmed no counter:\n{controls}")
    events = [f"uncore_{box}_{index}/config={word}/" for box, index, word in found]
    if case.free_running:
        # The stack of the chipset is counted whole, and has no peers to look for.
        stacks = sorted({index for _, index, _ in found} - {"0"})
        events += [f"uncore_iio_free_running_{index}/bw_{way}_port{part}/"
                   for index in stacks for way in ("in", "out") for part in range(4)]
    return events


def _measure(case: Case, kernel: str) -> Figure:
    with lab(case.machine, kernel) as bench:
        bench.guest.run("modprobe intel-uncore; xeonsim memory 0 9000000000 1000000000\n"
                        + "\n".join(f"xeonsim flow {address} {metric} {rate}"
                                    for address in bench.endpoints()
                                    for metric, rate in FLOWS.items()))
        ours = bench.sample_cost(lambda samples: _pcmctl(case, samples))
        events = _events(bench, case)
        bench.guest.put("/tmp/perf-stat", f"""ulimit -n 4096
            exec lean-perf stat -a -A -x, -I 1000 --interval-count $1 --log-fd 1 \\
                -e {",".join(events)}""")
        theirs = bench.sample_cost(lambda samples: f"sh perf-stat {samples}")
    return Figure(f"Instructions a sample: {case.name}", ours.instructions,
                  Peer(f"perf, {len(events)} events", theirs.instructions), factor=1)


def run(kernel: str) -> Iterator[Figure]:
    for case in CASES:
        yield _measure(case, kernel)
