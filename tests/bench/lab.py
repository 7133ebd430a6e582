# SPDX-License-Identifier: GPL-2.0-only
"""A guest in virtual time, in which what a command costs the whole machine can be measured."""

import tempfile
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from session import Boot, Guest, GuestError

# A cost is the difference between a run of few samples and one of many, so start-up cancels out.
FEW_SAMPLES, MANY_SAMPLES = 5, 65
IDLE_S = MANY_SAMPLES - FEW_SAMPLES


@dataclass(frozen=True)
class Run:
    output: str
    start_ns: int
    end_ns: int
    peak_rss_bytes: int  # of the largest process
    instructions: int
    accesses: int
    model_instructions: int  # the part of `instructions` that the virtual Xeon's registers took

    @property
    def seconds(self) -> float:
        return (self.end_ns - self.start_ns) / 1e9


@dataclass(frozen=True)
class SampleCost:
    instructions: float
    accesses: float
    model_instructions: float
    peak_rss_bytes: int  # over the longer run


class Lab:
    def __init__(self, guest: Guest, counts: Path) -> None:
        self.guest = guest
        self._counts = counts

    def endpoints(self) -> dict[str, str]:
        """Returns each device's root port, by the device's address."""
        return {words[0]: words[1]
                for words in map(str.split, self.guest.run("xeonsim devices").stdout.splitlines())}

    def measure(self, command: str) -> Run:
        """Runs one command, with its output to a file in memory."""
        *figures, output = self.guest.run(f"""
            xeonsim accesses >/dev/null; xeonsim spent >/dev/null
            measure report {command} >output
            xeonsim accesses; xeonsim spent; cat report output""").stdout.split("\n", 3)
        reads, writes, spent_ns, start_ns, end_ns, rss_kb = map(int, " ".join(figures).split())
        before, after = map(int, self._counts.read_text().split()[-2:])
        return Run(output, start_ns, end_ns, rss_kb * 1024, after - before, reads + writes,
                   spent_ns)

    @cached_property
    def idle_instructions_per_s(self) -> float:
        short, long = self.measure("sleep 1"), self.measure(f"sleep {1 + IDLE_S}")
        return (long.instructions - short.instructions) / IDLE_S

    def sample_cost(self, command: Callable[[int], str]) -> SampleCost:
        """`command` gives a command line that prints that many samples and ends."""
        self.measure(command(1))  # warms the caches
        few, many = self.measure(command(FEW_SAMPLES)), self.measure(command(MANY_SAMPLES))
        samples = MANY_SAMPLES - FEW_SAMPLES
        lines = many.output.count("\n") - few.output.count("\n")
        if lines < samples or many.accesses <= few.accesses:
            raise GuestError(f"{command(MANY_SAMPLES)} did not sample:\n{many.output[-2000:]}")
        idle = self.idle_instructions_per_s * (many.seconds - few.seconds)
        return SampleCost((many.instructions - few.instructions - idle) / samples,
                          (many.accesses - few.accesses) / samples,
                          (many.model_instructions - few.model_instructions) / samples,
                          many.peak_rss_bytes)


@contextmanager
def lab(machine: str, kernel: str, trace: Path | None = None) -> Iterator[Lab]:
    boot = Boot(machine, kernel, virtual_time=True)
    options = ["--trace", str(trace)] if trace else []
    with (tempfile.NamedTemporaryFile() as counts,
          closing(Guest(boot, "--instructions", counts.name, *options)) as guest):
        yield Lab(guest, Path(counts.name))
        guest.reset()  # figures from a run with an illegal access do not count
