# SPDX-License-Identifier: GPL-2.0-only
"""One sample a second from register to CSV line, beside pcm-iio and perf."""

import re
from collections.abc import Iterator

from figures import Figure, Peer
from lab import Lab, lab
from session import GuestError

READERS = 8
FLOWS = {"inbound_write": 6_000_000_000, "inbound_read": 3_000_000_000,
         "outbound_write": 40_000_000, "outbound_read": 2_000_000}
# perf's name, first bit and width of each field of a Skylake IIO control.
CONTROL_FIELDS = [("event", 0, 8), ("umask", 8, 8), ("ch_mask", 36, 8), ("fc_mask", 44, 3)]


def pcmctl(samples: int, interval: str = "1s") -> str:
    return f"pcmctl watch pcie --format csv --interval {interval} --count {samples}"


def pcm_iio(samples: int) -> str:
    return f"pcm-iio 1 -csv -i={samples}"


def _readers(samples: int) -> str:
    """The readers start at different phases of 100 ms, the longest interval that shares reads."""
    reader = pcmctl(samples, "100ms")
    return f"sh -c 'for reader in $(seq {READERS}); do {reader} & sleep 0.011; done; wait'"


def _perf_events(bench: Lab) -> list[str]:
    """Returns the same events that pcmon programs, in perf's syntax."""
    controls = bench.guest.run(f"{pcmctl(2)} >/dev/null & sleep 1; xeonsim controls; wait").stdout
    events = []
    for unit, word in re.findall(r"^0 iio(\d+) \d+ (\S+)$", controls, re.MULTILINE):
        fields = (f"{name}={int(word, 0) >> bit & (1 << width) - 1:#x}"
                  for name, bit, width in CONTROL_FIELDS)
        events.append(f"uncore_iio_{unit}/{','.join(fields)}/")
    if not events:
        raise GuestError(f"pcmon programmed no IIO counter:\n{controls}")
    return events


def _prepare(bench: Lab, module: str) -> None:
    """Resets the guest and starts the traffic, so that each tool has the machine to itself."""
    bench.guest.reset()
    bench.guest.run(f"modprobe {module}")
    bench.guest.run("\n".join(f"xeonsim flow {address} {metric} {rate}"
                              for address in bench.endpoints() for metric, rate in FLOWS.items()))


def run(kernel: str) -> Iterator[Figure]:
    with lab("skx-1s", kernel) as bench:
        _prepare(bench, "pcmon")
        ours, shared = bench.sample_cost(pcmctl), bench.sample_cost(_readers)
        our_start = bench.measure(pcmctl(1))
        events = _perf_events(bench)

        _prepare(bench, "msr")
        pcm = bench.sample_cost(pcm_iio)
        pcm_start = bench.measure(pcm_iio(1))

        _prepare(bench, "intel-uncore")
        perf_stat = f"perf stat -a -x, --log-fd 1 -I 1000 -e {','.join(events)}"
        perf = bench.sample_cost(lambda samples: f"{perf_stat} --interval-count {samples}")

    perf_name = f"perf, {len(events)} events"
    yield Figure("Register accesses a sample", ours.accesses, Peer("pcm-iio", pcm.accesses),
                 factor=30)
    yield Figure("Register accesses a sample", ours.accesses, Peer(perf_name, perf.accesses))
    yield Figure(f"Register accesses a sample, {READERS} readers at 100 ms", shared.accesses,
                 Peer("one reader", ours.accesses), factor=1)
    for name, peer, factor, net_factor in (("pcm-iio", pcm, 40, 40), (perf_name, perf, 2, 3)):
        yield Figure("Instructions a sample", ours.instructions, Peer(name, peer.instructions),
                     factor=factor)
        yield Figure("  without the model's own", ours.instructions - ours.model_instructions,
                     Peer(name, peer.instructions - peer.model_instructions), factor=net_factor)
    yield Figure("Time to the first 1 s sample, ms", our_start.seconds * 1000,
                 Peer("pcm-iio", pcm_start.seconds * 1000), below=1100)
    yield Figure("Peak resident memory, kB", ours.peak_rss_bytes / 1000,
                 Peer("pcm-iio", pcm.peak_rss_bytes / 1000), below=8000)
