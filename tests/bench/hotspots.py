# SPDX-License-Identifier: GPL-2.0-only
"""Where a running command's instructions go, from QEMU's log of every one that it executes."""

import subprocess
import tempfile
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from initramfs import BUILD
from lab import lab

USER_FILES = {"pcmctl": "programs/bin/pcmctl", "libpcmon.so.1": "programs/lib/libpcmon.so.1"}
KERNEL, MODEL = "kernel", "xeonsim"
Place = tuple[str, str]  # a module or a file, and a function in it
# A shell function that returns 15 ms after process $1 has next run. By then it sleeps again.
AWAIT_IDLE = """await_idle() {
    read -r before </proc/$1/schedstat
    while read -r now </proc/$1/schedstat; [ "$now" = "$before" ]; do usleep 1000; done
    usleep 15000
}"""


def _count_addresses(log: Path) -> Counter[int]:
    addresses: Counter[int] = Counter()
    with log.open("rb") as lines:
        for line, count in Counter(lines).items():
            if line.startswith(b"Trace"):
                addresses[int(line.split(b"/")[1], 16)] += count
            elif line.startswith(b"cpu_io_recompile"):  # it touched a device, and is run again
                addresses[int(line.split()[-1], 16)] -= count
    return addresses


def _user_symbols(maps: str) -> Iterator[tuple[int, Place]]:
    for words in map(str.split, maps.splitlines()):
        name = Path(words[-1]).name if len(words) > 5 else "anonymous"
        start = int(words[0].split("-")[0], 16)
        if int(words[2], 16):
            continue
        yield start, (name, name)
        if name in USER_FILES:
            listing = subprocess.check_output(["nm", "--defined-only", BUILD / USER_FILES[name]],
                                              text=True)
            for offset, _, function in map(str.split, listing.splitlines()):
                yield start + int(offset, 16), (name, function)


def _kernel_symbols(kallsyms: str) -> Iterator[tuple[int, Place]]:
    for address, kind, function, *module in map(str.split, kallsyms.splitlines()):
        if kind in "tT":
            yield int(address, 16), (module[0].strip("[]") if module else KERNEL, function)


def hotspots(machine: str, kernel: str, setup: str, command: str,
             seconds: float) -> Counter[Place]:
    """Counts the instructions that run in `seconds` while `command` runs in the background.

    Two spans are traced, and the short one is subtracted to cancel the cost of measuring. Each
    begins shortly after the command has handled a batch of samples. The short span therefore holds
    no batch, and the long one a whole number of them.
    """
    with tempfile.TemporaryDirectory() as folder, lab(machine, kernel, trace=Path(folder)) as bench:
        maps, kallsyms = bench.guest.run(f"""{setup}
            {command} >/dev/null & sleep 0.001; sleep 1.2
            {AWAIT_IDLE}
            await_idle $!; measure report sleep 0.001; sleep 1
            await_idle $!; measure report sleep {seconds + 0.001}
            cat /proc/$!/maps; kill $!; echo; cat /proc/kallsyms""",
                                         timeout=900).stdout.split("\n\n")
        short, counts = map(_count_addresses, sorted(Path(folder).iterdir()))
    counts.subtract(short)
    symbols = sorted([(0, ("other", "other")), *_user_symbols(maps), *_kernel_symbols(kallsyms)])
    addresses = [address for address, _ in symbols]
    places: Counter[Place] = Counter()
    for address, count in counts.items():
        places[symbols[bisect_right(addresses, address) - 1][1]] += count
    return places
