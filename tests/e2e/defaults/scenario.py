# SPDX-License-Identifier: GPL-2.0-only
"""Draws from a seed what happens on a machine, as a script for the guest's `play`."""

from dataclasses import dataclass
from random import Random

from .commands import EXPORTER_START_MS, SCRAPE, Reader, draw_command, draw_reader, serve_for
from .layout import Link

# The flows of each direction of a link: the device's DMA, the CPU's accesses, then peer traffic.
TO_HOST = ("inbound_write", "outbound_read", "peer_source_write", "peer_target_read")
TO_DEVICE = ("inbound_read", "outbound_write", "peer_source_read", "peer_target_write")
BURSTS_MS = [(200, 20), (100, 50), (330, 110), (1000, 200), (1700, 600)]  # period, and time on

EVENT_SPACING_MS = 200
# A link is not retrained again within this time. No program that polls could see both changes.
LINK_STEADY_MS = 1200
DRIVER_START_MS = 30  # from plugging a device in to its first traffic
EXPORTER_SETTLE_MS = 2500  # by then the exporter is sure to have sampled the last bytes
SLOW_KERNEL_MS = 2000  # what the debug kernel may add to a command's start, or to its end


@dataclass
class Step:
    ms: int
    line: str
    kind: str
    target: object = None  # a Slot, a Port or a Reader
    detail: object = None


class Scenario:
    """Traffic always fits the links as they are at the time."""

    def __init__(self, seed, layout, backend="module", kernel_is_slow=False):
        self.seed = seed
        self.backend = backend
        self.layout = layout
        self.steps = []
        self._slack_ms = SLOW_KERNEL_MS * kernel_is_slow
        self._random = random = Random(seed)
        self._links = {slot: slot.link for port in layout.ports for slot in port.slot.slots()}
        self._flows = {device: [] for device in layout.devices()}
        self._absent = set()
        self._hidden = {}  # the step that hid each port, or its device, from Linux
        self._changed_ms = {}
        self._has_peers = random.random() < 0.3
        # Events gather on a few devices, so that they meet each other and --device.
        self._focus = random.sample(layout.devices(), random.randint(1, 3))
        self.command = draw_command(random, self._focus)
        if backend == "perf":
            self.command.leave_out_peaks()
        self._draw()
        self.steps.sort(key=lambda step: step.ms)

    def script(self):
        lines = "".join(f"{step.ms:5} {step.line}\n" for step in self.steps)
        driver = "pcmon" if self.backend == "module" else "intel-uncore"
        return f"ip link set lo up; modprobe {driver}\nplay <<'END'\n{lines}END\n"

    def cleanup(self):
        """`xeonsim reset` does not make Linux list again what it was told to forget."""
        return "".join(f"{self._rescan(port)}\n" for port in self._hidden)

    def _add(self, *arguments):
        self.steps.append(Step(*arguments))

    def _draw(self):
        random = self._random
        serves = self.command.kind == "serve"
        traffic_ms = EXPORTER_START_MS + self._slack_ms + 100 if serves else 100
        start_ms = traffic_ms if serves else random.randrange(1300, 2300)
        end_ms = start_ms + self.command.ms
        self._draw_beginning()
        for device in self.layout.devices():
            if device in self._focus or random.random() < 0.5:
                self._load(traffic_ms, device)
        times = range(start_ms + 300, end_ms - 100, EVENT_SPACING_MS)
        for ms in sorted(random.sample(times, random.randint(0, 5))):
            self._draw_event(ms + random.randrange(EVENT_SPACING_MS // 2))
        if serves:
            self._draw_scrapes(end_ms)
        else:
            self._draw_exporter(end_ms)
            stamp = " | stamp" if self.command.kind.startswith("pcm") else ""
            self._add(start_ms, f"set -o pipefail; {self.command.line} 2>errors{stamp} >output",
                      "command")
            end_ms += self._slack_ms
        for device in self.layout.devices():
            self._stop(end_ms + EVENT_SPACING_MS, device)

    def _draw_beginning(self):
        """Some devices begin by saving power, and some are not plugged in yet."""
        for device in self._focus:
            chance = self._random.random()
            if chance < 0.25:
                self._retrain(0, device, Link(1, device.link.width))
            elif chance < 0.4 and device not in self.command.chosen:
                self._pull(0, device)

    def _draw_exporter(self, end_ms):
        random = self._random
        if random.random() < 0.4:
            start_ms = random.choice([10, 10, random.randrange(10, end_ms - 500)])
            stop_ms = random.choice([end_ms + 200, random.randrange(start_ms + 400, end_ms)])
            reader = Reader(serve_for(stop_ms - start_ms), stop_ms - start_ms)
            self._add(start_ms, f"({reader.line}) 2>/dev/null", "reader", reader)

    def _draw_scrapes(self, end_ms):
        """No traffic runs before the first or after the last two, so that the totals are known."""
        first_ms = EXPORTER_START_MS + self._slack_ms
        last_ms = end_ms + EXPORTER_SETTLE_MS + self._slack_ms
        self._add(10, f"({serve_for(last_ms + 800 + self._slack_ms)}) 2>errors", "command")
        between = sorted(self._random.sample(range(first_ms + 400, end_ms, 400), 2))
        for number, ms in enumerate([first_ms, *between, last_ms, last_ms + 300]):
            self._add(ms, f"{SCRAPE} >scrape{number}", "scrape", None, f"scrape{number}")

    def _draw_event(self, ms):
        random = self._random
        device = random.choice(self._focus)
        port = self.layout.port_of(device)
        steady = ms - self._changed_ms.get(port, 0) >= LINK_STEADY_MS
        (event,) = random.choices(["traffic", "reader", "pull", "retrain", "hide"], [2, 3, 3, 3, 2])
        if event == "reader":
            reader = draw_reader(random, device)
            if self.backend == "perf" and reader.pins:
                reader = Reader(reader.line.replace("500us", "1ms"), reader.ms, multiplexes=True)
            self._add(ms, f"({reader.line}) >/dev/null 2>&1", "reader", reader)
        elif port in self._hidden:
            self._show(ms, port)
        elif device in self._absent:
            self._plug(ms, device)
        elif steady and self._links[device] != device.link:
            self._retrain(ms, device, device.link)
            self._load(ms, device)
        elif event == "pull":
            self._pull(ms, device)
        elif event == "retrain" and steady:
            self._draw_retraining(ms, random.choice([device, port.slot]))
        elif event == "hide" and not port.slot.is_switch and not self._hidden:
            self._hide(ms, port)
        else:
            self._load(ms, device)

    def _draw_retraining(self, ms, slot):
        generation, width = slot.best
        self._retrain(ms, slot, self._random.choice(
            [Link(1, width), Link(generation - 1, width), Link(generation, width // 2), slot.best]))
        for device in slot.devices():
            self._load(ms, device)

    def _allowance(self, device, slot):
        """The B/s that the device may move each way. Those behind a switch share its uplink."""
        capacity = self._links[slot].capacity(slot.payload) / len(slot.devices())
        return min([capacity, *(self._allowance(device, child) for child in slot.below
                                if device in child.slots())])

    def _load(self, ms, device):
        """Replaces the device's traffic."""
        random = self._random
        self._stop(ms, device)
        if device in self._absent:
            return
        allowance = self._allowance(device, self.layout.port_of(device).slot)
        for dma, cpu, *peers in random.choice([[TO_HOST], [TO_DEVICE], [TO_HOST, TO_DEVICE]]):
            weights = {dma: random.uniform(0.5, 1)}
            if random.random() < 0.3:
                weights[cpu] = random.uniform(0.01, 0.1)
            if self._has_peers and device in self._focus and random.random() < 0.7:
                weights[random.choice(peers)] = random.uniform(0.5, 3)
            scale = allowance * random.uniform(0.1, 0.97) / sum(weights.values())
            for metric, weight in weights.items():
                bursts = random.choice(BURSTS_MS) if random.random() < 0.4 else ()
                self._flow(ms, device, metric, int(weight * scale), bursts)
            self._flows[device] += weights

    def _flow(self, ms, device, metric, rate, bursts=()):
        words = ["xeonsim flow", device.address, metric, rate, *(1000 * time for time in bursts)]
        self._add(ms, " ".join(map(str, words)), "flow", device, (metric, rate, bursts))

    def _stop(self, ms, device):
        for metric in self._flows[device]:
            self._flow(ms, device, metric, 0)
        self._flows[device] = []

    def _retrain(self, ms, slot, link):
        for device in slot.devices():
            self._stop(ms, device)
        self._links[slot] = link
        self._changed_ms[self.layout.port_of(slot)] = ms
        self._add(ms, f"xeonsim retrain {slot.address} {link}", "retrain", slot, link)

    def _pull(self, ms, device):
        self._absent.add(device)
        self._flows[device] = []
        self._add(ms, f"xeonsim remove {device.address}", "pull", device)

    def _plug(self, ms, device):
        self._absent.remove(device)
        self._links[device] = device.link
        self._changed_ms[self.layout.port_of(device)] = ms
        self._add(ms, f"xeonsim add {device.address}", "plug", device)
        self._load(ms + DRIVER_START_MS, device)

    def _hide(self, ms, port):
        """Linux forgets the device, or its root port too, while the traffic goes on."""
        shares_stack = len(self.layout.ports_of(port.stack)) > 1
        address = self._random.choice([port.slot.address, *[port.address] * shares_stack])
        self._hidden[port] = address
        self._add(ms, f"echo 1 >/sys/bus/pci/devices/{address}/remove", "hide", port)

    def _show(self, ms, port):
        self._add(ms, self._rescan(port), "show", port)
        del self._hidden[port]

    def _rescan(self, port):
        bus = self._hidden[port].rsplit(":", 1)[0]
        return f"echo 1 >/sys/class/pci_bus/{bus}/rescan"
