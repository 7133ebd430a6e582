# SPDX-License-Identifier: GPL-2.0-only
"""The finest periods: a recording beside perf and pcm-iio, and peaks within the budget."""

import re
from collections import Counter
from collections.abc import Iterator

from figures import Figure, Peer
from hotspots import KERNEL, MODEL, hotspots
from lab import Lab, lab
from session import GuestError

ACCESS_NS = 1000
SECONDS = 2
PERIODS_US = (20, 40, 80, 160, 320, 640, 1000)
DEVICE = "0000:18:00.0"
FLOWS = (f"xeonsim flow {DEVICE} inbound_write 6000000000\n"
         f"xeonsim flow {DEVICE} inbound_read 3000000000")
PERF = "perf stat -a -x, --log-fd 1 -I 1 -e " + ",".join(
    f"uncore_iio_1/event=0x83,umask={umask},ch_mask=0xf,fc_mask=7/" for umask in (1, 4))


def _record(period_us: int, samples: int) -> str:
    return (f"pcmctl record --force -o recording --device {DEVICE} --interval {period_us}us "
            f"--metrics inbound_write,inbound_read --count {samples}")


def _prepare(bench: Lab, module: str) -> None:
    bench.guest.reset()
    bench.guest.run(f"modprobe {module}; xeonsim cost {ACCESS_NS}\n{FLOWS}")


def _our_period_us(bench: Lab) -> int:
    """The first that gives every sample, each of them exact and none slowed."""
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
    """The period in us and the instructions of each of the samples by which two runs differ."""
    bench.measure(few)  # whatever only a first run pays
    short, long = bench.measure(few), bench.measure(many)
    seconds = long.seconds - short.seconds
    instructions = (long.instructions - long.model_instructions
                    - short.instructions + short.model_instructions
                    - bench.idle_instructions_per_s * seconds)
    return seconds * 1e6 / samples, instructions / samples


def _peaks(bench: Lab) -> Iterator[Figure]:
    _prepare(bench, "pcmon")
    run = bench.guest.run("pcmctl watch pcie --resolution 1ms --format csv >/dev/null &"
                          "sleep 5; pcmctl status; kill $!")
    sampler = re.search(r"([\d.]+) s +([\d.]+)% +(\d+)", run.stdout)
    stacks = len(re.findall(r" iio ", run.stdout))
    if not sampler:
        raise GuestError(f"no sampler runs:\n{run.stdout}")
    seconds, percent, calls = map(float, sampler.groups())
    yield Figure(f"1 ms peaks on {stacks} stacks, % of a CPU", percent, below=5)
    yield Figure("  mean window, us", seconds * 1e6 / calls, below=1005)


def run(kernel: str) -> Iterator[Figure]:
    with lab("skx-1s", kernel) as bench:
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
        yield Figure("Instructions a sample there", ours, Peer("perf", perf), factor=20)
        yield Figure("Instructions a sample there", ours, Peer("pcm-iio", pcm))
        yield from _peaks(bench)


def profile(kernel: str) -> Iterator[Figure]:
    """Over one batch of a recording at 20 us. The model's calls into Linux count as Linux's."""
    samples = 2501
    places = hotspots("skx-1s", kernel, f"modprobe pcmon budget_percent=50\n{FLOWS}",
                      _record(20, 10**9), samples * 20e-6)
    parts: Counter[str] = Counter()
    for (part, _), count in places.items():
        parts[part] += count
    for part, count in parts.most_common():
        if count > samples and part != MODEL:
            yield Figure(f"Instructions a sample in {part}", count / samples)
            functions = [(function, each) for (owner, function), each in places.most_common()
                         if owner == part != function]
            for function, each in functions[:24 if part == KERNEL else 6]:
                yield Figure(f"  {function}", each / samples)
