# SPDX-License-Identifier: GPL-2.0-only
"""The lines of a machine file that describe QEMU's part of it. xeonsim reads the others."""

from dataclasses import dataclass, field
from pathlib import Path

from common import REPO, Failure

MACHINES = REPO / "tests/xeonsim/machines"
MAX_INCLUDE_DEPTH = 16


@dataclass
class Machine:
    text: str
    cpu: tuple[int, ...] = ()  # family, model, stepping
    sockets: int = 1
    cores: int = 1  # a socket
    dies: int = 1  # a socket, which share its cores equally
    threads: int = 1  # a core
    nodes: int = 1  # a socket; 0 means that the firmware describes none
    vendor: str = "GenuineIntel"
    hypervisor: bool = False
    suspends: bool = False
    nfit: bool = False  # ACPI has the table that describes persistent memory
    high_memory: bool = False  # some of its memory is above 4 GiB
    cmdline: list[str] = field(default_factory=list)
    qemu_devices: list[str] = field(default_factory=list)  # arguments of -device

    def online_cpus(self) -> int:
        limits = [int(word.removeprefix("maxcpus=")) for word in self.cmdline
                  if word.startswith("maxcpus=")]
        return min([self.sockets * self.cores * self.threads, *limits[-1:]])


def _words(line: str) -> list[str]:
    return line.partition("#")[0].split()


def _named(name: str) -> Path:
    if not (MACHINES / name).is_file():
        known = " ".join(sorted(path.name for path in MACHINES.glob("*") if path.is_file()))
        raise Failure(f"no machine '{name}'; there are: {known}")
    return MACHINES / name


def _expand(path: Path, depth: int = 0) -> str:
    if depth > MAX_INCLUDE_DEPTH:
        raise Failure(f"{path} includes itself")
    text = ""
    for line in path.read_text().splitlines():
        match _words(line):
            case ["include", name]:
                text += _expand(_named(name), depth + 1)
            case _:
                text += line + "\n"
    return text


def _apply(machine: Machine, words: list[str]) -> None:
    match words:
        case ["cpu", *numbers]:
            family, model, stepping = (int(number, 0) for number in numbers)
            machine.cpu = (family, model, stepping)
        case ["sockets" | "cores" | "threads" | "nodes" as key, count]:
            setattr(machine, key, int(count, 0))
        case ["cores", cores, "dies", dies]:
            machine.cores, machine.dies = int(cores, 0), int(dies, 0)
        case ["vendor", vendor]:
            machine.vendor = vendor
        case ["hypervisor"]:
            machine.hypervisor = True
        case ["suspends"]:
            machine.suspends = True
        case ["nfit"]:
            machine.nfit = True
        case ["discovery-memory", address]:
            machine.high_memory = int(address, 0) >= 2**32
        case ["cmdline", *parameters]:
            machine.cmdline += parameters
        case ["qemu-device", device]:
            machine.qemu_devices.append(device)


def load(name_or_file: str) -> Machine:
    is_file = "/" in name_or_file or not (MACHINES / name_or_file).exists()
    path = Path(name_or_file)
    machine = Machine(_expand(path if is_file and path.is_file() else _named(name_or_file)))
    for line in machine.text.splitlines():
        try:
            _apply(machine, _words(line))
        except ValueError:
            raise Failure(f"{name_or_file}: bad numbers in '{line}'") from None
    if not machine.cpu:
        raise Failure(f"{name_or_file} has no line 'cpu FAMILY MODEL STEPPING'")
    if min(machine.sockets, machine.cores, machine.threads, machine.dies) < 1 or machine.nodes < 0:
        raise Failure(f"{name_or_file}: sockets, cores, threads and dies must be at least 1, "
                      "and nodes at least 0")
    if machine.cores % machine.dies:
        raise Failure(f"{name_or_file}: the dies must have equal numbers of cores")
    return machine
