# SPDX-License-Identifier: GPL-2.0-only
"""Draws the command whose output is judged, and the other readers that run beside it."""

from dataclasses import dataclass, field

SCRAPE = "wget -qO- http://127.0.0.1:9738/metrics"
EXPORTER_START_MS = 1500  # by then a command is sure to have begun counting


@dataclass
class Command:
    kind: str  # watch, record, serve, pcm-iio or pcm-pcie
    line: str
    ms: int  # for how long the command runs
    interval: float = 1
    samples: int = 0  # how many samples the command must print, if that is known
    format: str = ""
    wraps: bool = False  # whether it reports the totals of a `-- COMMAND`
    resolution: float = 0
    chosen: list = field(default_factory=list)  # the devices of --device

    def leave_out_peaks(self):
        self.line = self.line.replace(" --resolution 10ms", "")


@dataclass
class Reader:
    line: str
    ms: int
    multiplexes: bool = False  # the reader adds events that do not fit beside the bytes
    pins: bool = False  # the reader pins its counters


def serve_for(ms):
    return f"pcmctl serve & sleep {ms / 1000}; kill $!; wait $!"


def _choose_devices(random, command, devices):
    if random.random() < 0.3:
        command.chosen = random.sample(devices, random.randint(1, min(2, len(devices))))
        command.line += "".join(f" -d {device.address}" for device in command.chosen)


def _watch(random, devices):
    form = random.choice(["table", "csv", "json"])
    command = Command("watch", f"pcmctl watch pcie -f {form}", 4000, format=form)
    _choose_devices(random, command, devices)
    if random.random() < 0.3:
        command.resolution = 0.01
        command.line += " --resolution 10ms"
    command.wraps = random.random() < 0.3
    command.interval = random.choice([1, 1, 1, 2] if command.wraps else [1, 1, 1, 2, 0.2])
    if command.interval != 1:
        command.line += f" -i {command.interval}"
    if command.wraps:
        command.ms = 4300
        command.line += " -- sleep 4.3"
    else:
        command.samples = round(4 / command.interval)
        command.line += f" -n {command.samples}"
    return command


def _record(random, devices):
    command = Command("record", "pcmctl record -o run.pcmon -t 3s", 3000, interval=0.001)
    _choose_devices(random, command, devices)
    if random.random() < 0.3:
        command.interval = 0.1
        command.line += " -i 100ms"
    return command


def _serve(random, devices):
    return Command("serve", "", 4000, resolution=0.01)


def _compat(random, devices):
    program, flag = random.choice([("pcm-iio", "-root-port"), ("pcm-pcie", "-B")])
    return Command(program, f"pcmctl compat {program} 1 {flag} -csv -i=3", 3000, samples=3)


def draw_command(random, devices):
    """--device chooses among the devices."""
    (draw,) = random.choices([_watch, _record, _serve, _compat], [10, 4, 3, 3])
    return draw(random, devices)


def draw_reader(random, device):
    """Draws another reader. If it pins counters, they are those of the given device."""
    seconds = random.randint(1, 2)
    ms = 1000 * seconds
    return random.choice([
        Reader(f"pcmctl watch pcie -n {seconds}", ms),
        Reader(f"pcmctl watch pcie -i 100ms -n {10 * seconds}", ms),
        Reader(f"pcmctl watch iio -n {seconds}", ms, multiplexes=True),
        # A refusal is correct if the device has just gone, or another reader has the counters.
        Reader(f"pcmctl record -o pinned.pcmon --force iio -d {device.address} -i 500us -t 500ms"
               " -m peer_source_write,inbound_write; [ $? -le 1 ]", 500, pins=True),
    ])
