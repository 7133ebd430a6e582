# SPDX-License-Identifier: GPL-2.0-only
"""The finest periods: a recording beside perf and pcm-iio, and peaks within the budget."""

import re
from collections import Counter
from collections.abc import Iterator

from figures import Figure, Peer
from hotspots import KERNEL, MODEL, USER_FILES, Place, hotspots
from lab import Lab, lab
from session import GuestError

ACCESS_NS = 1000
SECONDS = 2
BOOT_WORK_S = 3
PERIODS_US = (20, 40, 80, 160, 320, 640, 1000)
DEVICE = "0000:18:00.0"
FLOWS = (f"xeonsim flow {DEVICE} inbound_write 6000000000\n"
         f"xeonsim flow {DEVICE} inbound_read 3000000000")
# The samples that pcmctl record receives in one batch at 20 us.
BATCH_SAMPLES = 2501
# The parts of the profile that are this project's code, and the target for their sum a sample.
OWN_PARTS = ("pcmon", *USER_FILES)
OWN_INSTRUCTIONS_TARGET = 2800
RESOLUTION_US = 1000
PERF = "perf stat -a -x, --log-fd 1 -I 1 -e " + ",".join(
    f"uncore_iio_1/event=0x83,umask={umask},ch_mask=0xf,fc_mask=7/" for umask in (1, 4))


def _record(period_us: int, samples: int) -> str:
    return (f"pcmctl record --force -o recording --device {DEVICE} --interval {period_us}us "
            f"--metrics inbound_write,inbound_read --count {samples}")


def _prepare(bench: Lab, module: str) -> None:
    bench.guest.reset()
    bench.guest.run(f"modprobe {module}; xeonsim cost {ACCESS_NS}\n{FLOWS}")


def _our_period_us(bench: Lab) -> int:
    """Returns the shortest period that gives every sample, each exact and none slowed."""
    for period_us in PERIODS_US:
        samples = SECONDS * 10**6 // period_us
        run = bench.guest.run(f"""
            {_record(period_us, samples)}
            pcmctl report recording --format csv | grep -c ',0,rate,port,.*,exact,.*,exact,'""",
                              timeout=1200)
        if int(run.stdout) == samples and "less often" not in run.stderr:
            return period_us
    raise GuestError("pcmctl record holds no period")


def _cost(bench: Lab, few: str, many: str, samples: int) -> tuple[float, float]:
    """Returns the period in us and the instructions a sample, from the difference of two runs."""
    bench.measure(few)  # warms the caches
    short, long = bench.measure(few), bench.measure(many)
    seconds = long.seconds - short.seconds
    instructions = (long.instructions - long.model_instructions
                    - short.instructions + short.model_instructions
                    - bench.idle_instructions_per_s * seconds)
    return seconds * 1e6 / samples, instructions / samples


def _resolution_us(notes: str) -> float:
    """Returns the resolution that the module granted. pcmctl notes it if the budget raised it."""
    if "peaks" not in notes and "less often" not in notes:
        return RESOLUTION_US
    granted = re.search(r"peaks over ([\d.]+) (ms|s)\b", notes)
    if not granted:
        raise GuestError(f"the budget slowed the sampler:\n{notes}")
    return float(granted[1]) * {"ms": 1e3, "s": 1e6}[granted[2]]


def _peaks(bench: Lab) -> Iterator[Figure]:
    _prepare(bench, "pcmon")
    run = bench.guest.run(f"""
        pcmctl watch pcie --resolution {RESOLUTION_US}us --format csv >/dev/null &
        sleep 5; pcmctl status; kill $!""")
    sampler = re.search(r"[\d.]+ s +([\d.]+)% +\d+", run.stdout)
    stacks = len(re.findall(r" iio ", run.stdout))
    if not sampler:
        raise GuestError(f"no sampler runs:\n{run.stdout}")
    yield Figure(f"1 ms peaks on {stacks} stacks, % of a CPU", float(sampler[1]), below=5)
    yield Figure("  resolution granted, us", _resolution_us(run.stderr), below=1005)


def _profile_one_batch(kernel: str) -> Counter[Place]:
    return hotspots("skx-1s", kernel, f"modprobe pcmon budget_percent=50\n{FLOWS}",
                    _record(20, 10**9), BATCH_SAMPLES * 20e-6)


def _own_part(places: Counter[Place]) -> Figure:
    """Linux's share is left out, because its timer interrupt is a cost that pcmon cannot change."""
    count = sum(count for (part, _), count in places.items() if part in OWN_PARTS)
    return Figure("Instructions a sample at 20 us, in module, library and pcmctl",
                  count / BATCH_SAMPLES, below=OWN_INSTRUCTIONS_TARGET)


def run(kernel: str) -> Iterator[Figure]:
    with lab("skx-1s", kernel) as bench:
        # Linux's deferred boot work holds interrupts off for longer than a period of 20 us.
        bench.guest.run(f"sleep {BOOT_WORK_S}")
        _prepare(bench, "pcmon budget_percent=50")
        period_us = _our_period_us(bench)
        _, ours = _cost(bench, _record(period_us, 5000), _record(period_us, 30000), 25000)
        _prepare(bench, "intel-uncore")
        perf_us, perf = _cost(bench, f"{PERF} --interval-count 100",
                              f"{PERF} --interval-count 2100", 2000)
        _prepare(bench, "msr")
        pcm_us, pcm = _cost(bench, "pcm-iio 0.001 -csv -i=5", "pcm-iio 0.001 -csv -i=85", 80)
        yield Figure("Finest period without loss, us", period_us, Peer("perf", perf_us), factor=50)
        yield Figure("Finest period without loss, us", period_us, Peer("pcm-iio", pcm_us))
        yield Figure("Instructions a sample there", ours, Peer("perf", perf))
        yield Figure("Instructions a sample there", ours, Peer("pcm-iio", pcm))
        yield from _peaks(bench)
    yield _own_part(_profile_one_batch(kernel))


def profile(kernel: str) -> Iterator[Figure]:
    """Profiles a recording at 20 us. The model's calls into Linux count as Linux's."""
    places = _profile_one_batch(kernel)
    yield _own_part(places)
    parts: Counter[str] = Counter()
    for (part, _), count in places.items():
        parts[part] += count
    for part, count in parts.most_common():
        if count > BATCH_SAMPLES and part != MODEL:
            yield Figure(f"Instructions a sample in {part}", count / BATCH_SAMPLES)
            functions = [(function, each) for (owner, function), each in places.most_common()
                         if owner == part != function]
            for function, each in functions[:24 if part == KERNEL else 6]:
                yield Figure(f"  {function}", each / BATCH_SAMPLES)
