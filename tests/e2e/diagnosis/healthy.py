# SPDX-License-Identifier: GPL-2.0-only
"""Draws from a seed the load of a server on which nothing is wrong."""

import random
from collections import Counter

from diagnosis.server import HITS

MOST_OF_AN_UPLINK = 0.7  # of its raw rate, while all the devices below it are at their peaks
PERIODS_US = (2_000, 10_000, 50_000, 200_000, 1_000_000)


def draw_traffic(server, draw, address):
    """Returns B/s to the host and to the device, and the bursts. A copy, a disk request or a TCP
    window moves at full speed while it lasts, so short bursts may fill a healthy link."""
    most = server.most(address)
    style = draw.choice(("idle", "steady", "steady", "bursts", "bursts"))
    if style == "idle":
        return 0, 0, ()
    if style == "steady":
        return most * draw.uniform(0.02, 0.7), most * draw.uniform(0.02, 0.7), ()
    period = draw.choice(PERIODS_US)
    rates = [most * draw.choice((1, draw.uniform(0.3, 1))), most * draw.uniform(0, 0.2)]
    draw.shuffle(rates)
    return *rates, (period, round(period * draw.uniform(0.03, 0.3)))


def load_devices(server, draw):
    traffic = {address: draw_traffic(server, draw, address) for address in server.parts}
    peaks = Counter()
    for address, (*rates, _) in traffic.items():
        for uplink in server.parts[address].links[:-1]:
            peaks[uplink] += max(rates)
    for address, (*rates, bursts) in traffic.items():
        part = server.parts[address]
        scale = min([1, *(MOST_OF_AN_UPLINK * uplink.raw_rate / peaks[uplink]
                          for uplink in part.links[:-1] if peaks[uplink])])
        server.dma(address, *(float(rate * scale) for rate in rates), bursts)
        server.tell("ddio", address, *(min(100, hits + draw.randint(-8, 8))
                                       for hits in HITS[part.kind]))
        server.waits(address, "write", "completion", times=draw.uniform(0.9, 1.3))
        if len(server.sockets) > 1:
            server.tell("remote", address, draw.randint(0, 10))
        if part.kind == "gpu" and not any(rates):
            server.idle_at_gen1(address)
        if part.kind == "nic":
            server.tell("read-request", address, draw.choice((512, 1024, 4096)))
            # Linux counts frames of protocols that nobody listens to, such as LLDP, as dropped.
            server.drops(address, draw.choice((0, 0, 1)), counter="rx_dropped")


def load(server, seed):
    draw = random.Random(seed)
    for address in server.of_kind("nic"):
        # Drops that are long past.
        server.drops(address, draw.choice((0, 10**7)))
        server.drops(address, 0)
    load_devices(server, draw)
    for socket in server.sockets:
        server.cores_use_memory(socket, draw.uniform(0.01, 0.3))
        server.waits(socket, "cache-read", "memory", times=draw.uniform(0.9, 1.4))
    mode = draw.choice(("none", "identity", "DMA-FQ"))
    for address in server.parts:
        if mode == "DMA-FQ":
            # From huge pages, to a miss on the first touch of each small page.
            server.translate(address, mode, draw.choice((0.002, 0.1, 1)))
        else:
            server.tell("iommu", address, mode)
    if mode != "none":
        server.acs("on")
    else:
        # Without ACS, two GPUs of one switch reach each other inside it.
        pair = [server.parts[address] for address in server.of_kind("gpu")[:2]]
        if len(pair) == 2 and pair[0].links[0] == pair[1].links[0] and all(
                sum(server.own_bytes[gpu.address]) > 10**6 for gpu in pair):
            server.peer_writes(pair[0].address, pair[1].address, 0.2 * pair[0].flat_out(), False)
