# SPDX-License-Identifier: GPL-2.0-only
"""A healthy server in the model, to which a scenario adds its load and its fault."""

import re
import subprocess
import tempfile
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from common import REPO
from traffic import devices, family

GB = 10**9
KINDS = {"0x020000": "nic", "0x030200": "gpu", "0x010802": "nvme"}
GENERATIONS = {2.5: 1, 5: 2, 8: 3, 16: 4, 32: 5}
LANE_RATES = {1: 0.25e9, 2: 0.5e9, 3: 8e9 / 8.125, 4: 16e9 / 8.125, 5: 32e9 / 8.125}  # B/s
# Of a link's raw rate, a device that runs flat out with 256-byte payloads moves this share:
# 7.0 GB/s for a Gen4 drive, and 26 GB/s for a Gen4 GPU.
FLAT_OUT = {"nic": 0.86, "gpu": 0.835, "nvme": 0.89}
FASTEST_DRIVE = 14 * GB
# Percent of the reads and the writes that hit the cache. A NIC reuses its buffers, while GPUs and
# drives stream through buffers far larger than the cache.
HITS = {"nic": (80, 95), "gpu": (10, 20), "nvme": (30, 40)}
# Memory speed in MT/s, and channels.
MEMORY = {"skx": (2666, 6), "icx": (3200, 8), "spr": (4800, 8), "emr": (5600, 8), "gnr": (6400, 12)}
UNLOADED_NS = {"write": 300, "completion": 450, "cache-read": 110, "memory": 27}
PAGE, TRANSACTION = 4096, 256


@dataclass(frozen=True)
class Link:
    address: str  # of its lower end
    generation: int
    width: int

    @property
    def raw_rate(self):
        return LANE_RATES[self.generation] * self.width


@dataclass(frozen=True)
class Part:
    address: str
    kind: str
    socket: int
    links: tuple[Link, ...]  # at the ability of both ends, from the root port down

    def flat_out(self):
        """B/s each way, if nothing else uses its links."""
        rate = FLAT_OUT[self.kind] * min(link.raw_rate for link in self.links)
        return min(rate, FASTEST_DRIVE) if self.kind == "nvme" else rate


def dma_at_line_rate(megabits):
    """B/s of full frames, less the gaps between them, plus the model's descriptors."""
    return megabits * 1e6 / 8 * 1514 / 1538 * 32 / 31


@cache
def nvml_stand_in():
    with tempfile.TemporaryDirectory() as folder:
        library = Path(folder) / "nvml.so"
        subprocess.run(["cc", "-shared", "-fPIC", "-o", library, REPO / "tests/nvml/stand_in.c"],
                       check=True)
        return library.read_bytes()


def find_parts(guest):
    found = devices(guest)
    paths = guest.run("cd /sys/bus/pci/devices; realpath "
                      + " ".join(device.address for device in found)).stdout.split()
    chains = [re.findall(r"/(\w+:\w\w:\w\w\.\d)", path) for path in paths]
    files = {f"{address}/{name}" for chain in chains for address in chain
             for name in ("class", "max_link_speed", "max_link_width")}
    texts = dict(re.findall(r"(\S+):(\S+).*", guest.run(
        f"cd /sys/bus/pci/devices; grep . {' '.join(files)}").stdout))

    def link(*ends):
        speed = min(float(texts[f"{end}/max_link_speed"]) for end in ends)
        width = min(int(texts[f"{end}/max_link_width"]) for end in ends)
        return Link(ends[1], GENERATIONS[speed], width)

    return {device.address: Part(device.address, KINDS[texts[f"{device.address}/class"]],
                                 device.socket, tuple(map(link, chain[0::2], chain[1::2])))
            for device, chain in zip(found, chains)}


class Server:
    """Collects the model's commands. It starts idle, with every link at its ability."""

    parts_by_machine = {}

    def __init__(self, guest):
        self.guest = guest
        if guest.boot.machine not in self.parts_by_machine:
            self.parts_by_machine[guest.boot.machine] = find_parts(guest)
        self.parts = self.parts_by_machine[guest.boot.machine]
        self.sockets = sorted({part.socket for part in self.parts.values()})
        speed, channels = MEMORY[family(guest)]
        self.memory_peak = speed * 8e6 * channels
        self.commands = []
        self.line_rates = {}
        self.own_bytes = {}  # by address: the mean B/s that the device itself sends and receives
        for socket in self.sockets:
            self.tell("memory-speed", socket, speed)
            self.cores_use_memory(socket, 0.15)
            self.waits(socket, "cache-read", "memory")
        for part in self.parts.values():
            self.tell("retrain", part.address, "gen5 x16")
            self.tell("ddio", part.address, *HITS[part.kind])
            self.tell("remote", part.address, 2 * (len(self.sockets) > 1))
            self.tell("iommu", part.address, "identity")
            self.waits(part.address, "write", "completion")
            if part.kind == "nic":
                self.line_rate(part.address, max(
                    megabits for megabits in (10_000, 25_000, 100_000, 200_000, 400_000)
                    if dma_at_line_rate(megabits) < part.flat_out()))

    def tell(self, *words):
        self.commands.append(" ".join(str(round(word) if isinstance(word, float) else word)
                                      for word in words))

    def of_kind(self, kind):
        return [address for address, part in self.parts.items() if part.kind == kind]

    def waits(self, where, *queues, times=1.0):
        """Sets the latency of a device's or a socket's queues, as a multiple of the unloaded."""
        for queue in queues:
            self.tell("latency", where, queue, UNLOADED_NS[queue] * times)

    def cores_use_memory(self, socket, share):
        self.tell("memory", socket, self.memory_peak * share * 2 / 3, self.memory_peak * share / 3)

    def line_rate(self, address, megabits):
        self.line_rates[address] = megabits
        self.tell("line-rate", address, megabits)

    def most(self, address):
        """B/s each way, which a NIC's line rate may bound."""
        rate = self.parts[address].flat_out()
        if address in self.line_rates:
            return min(rate, dma_at_line_rate(self.line_rates[address]))
        return rate

    def dma(self, address, to_host=0.0, to_device=0.0, bursts=()):
        """The rates are in B/s. Bursts are a period and the time on, in microseconds."""
        for metric, rate in ("inbound_write", to_host), ("inbound_read", to_device):
            self.tell("flow", address, metric, rate, *bursts)
        duty = bursts[1] / bursts[0] if bursts else 1
        self.own_bytes[address] = (to_host * duty, to_device * duty)
        # Doorbells.
        self.tell("flow", address, "outbound_write", (to_host + to_device) * duty / 2000)

    def peer_writes(self, source, target, rate, through_cpu):
        """Between two GPUs, whose own counts include it wherever it goes."""
        if through_cpu:
            self.tell("flow", source, "peer_source_write", rate)
            self.tell("flow", target, "peer_target_write", rate)
        for address, more in (source, (rate, 0)), (target, (0, rate)):
            sent, received = self.own_bytes.get(address, (0, 0))
            self.own_bytes[address] = (sent + more[0], received + more[1])

    def translate(self, address, mode, misses_a_page):
        """Puts the DMA that the device has by now behind the IOMMU."""
        rate = sum(self.own_bytes.get(address, ()))
        lookups, misses = rate / TRANSACTION, rate / PAGE * misses_a_page
        self.tell("iommu", address, mode)
        for metric, count in {"iotlb_lookup": lookups, "iotlb_hit": lookups - misses,
                              "iotlb_miss": misses, "context_cache_hit": misses,
                              "iommu_memory_access": 1.4 * misses}.items():
            self.tell("flow", address, metric, count)

    def drops(self, address, per_second, bursts=(), counter="rx_missed"):
        self.tell("flow", address, counter, per_second, *bursts)

    def acs(self, setting):
        for part in self.parts.values():
            if len(part.links) > 1:
                self.tell("acs", part.address, setting)

    def idle_at_gen1(self, address):
        self.tell("retrain", address, "gen1 x16")
        self.dma(address, 2e5, 3e5)

    def distract(self, load=1.0):
        """Gives every device that has no traffic yet something harmless to do."""
        spare = [address for address in self.parts if address not in self.own_bytes]
        gpus = [address for address in spare if self.parts[address].kind == "gpu"]
        if gpus:
            self.idle_at_gen1(gpus[-1])
        shares = {"nic": (0.08, 0.12), "gpu": (0.02, 0.1), "nvme": (0.2, 0.1)}
        for address in spare:
            if address not in self.own_bytes:
                self.dma(address, *(self.most(address) * share * load
                                    for share in shares[self.parts[address].kind]))

    def script(self):
        """Returns the script that sets all this going, and installs NVML."""
        self.guest.put("/tmp/libnvidia-ml.so.1", nvml_stand_in())
        # NVML also counts 24 bytes of header and framing for each 256.
        gpus = " ".join("%s,%d,%d,64" % (address, *(rate * 280 / 256 for rate in
                                                    self.own_bytes.get(address, (0, 0))))
                        for address in self.of_kind("gpu"))
        return "\n".join([
            f"export LD_LIBRARY_PATH=/tmp NVML_STAND_IN='{gpus}'",
            # Starting xeonsim for each of some hundred commands would take seconds.
            'say() { echo -n "$*" >/proc/xeonsim || xeonsim "$@"; }',
            *(f"say {command}" for command in self.commands), ""])
