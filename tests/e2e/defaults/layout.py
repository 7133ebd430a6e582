# SPDX-License-Identifier: GPL-2.0-only
"""A machine's root ports, links and devices, as lspci shows them after boot."""

import json
import re
from dataclasses import dataclass, field
from typing import NamedTuple

GIGATRANSFERS = {1: 2.5, 2: 5, 3: 8, 4: 16, 5: 32}  # a second and lane, by generation
PACKET_OVERHEAD = 24  # bytes: see docs/reference/library.md


class Link(NamedTuple):
    generation: int
    width: int

    def __str__(self):
        return f"gen{self.generation} x{self.width}"

    def capacity(self, payload):
        """In bytes of payload a second, each way."""
        encoding = 8 / 10 if self.generation <= 2 else 128 / 130
        bits = GIGATRANSFERS[self.generation] * 1e9 * self.width * encoding
        return bits / 8 * payload / (payload + PACKET_OVERHEAD)


@dataclass(eq=False)
class Slot:
    """A device or a switch, and the link above it."""

    address: str
    link: Link  # as it trains at boot, and when the device is plugged in again
    best: Link  # the most that both ends can do
    payload: int
    is_switch: bool
    below: list = field(default_factory=list)

    def slots(self):
        return [self, *(slot for child in self.below for slot in child.slots())]

    def devices(self):
        return [slot for slot in self.slots() if not slot.is_switch]


@dataclass(eq=False)
class Port:
    """A root port that has something plugged in."""

    address: str
    stack: str
    slot: Slot


@dataclass
class Layout:
    machine: str
    ports: list

    @property
    def family(self):
        return self.machine.split("-")[0]

    def devices(self):
        return [device for port in self.ports for device in port.slot.devices()]

    def port_of(self, slot):
        return next(port for port in self.ports if slot in port.slot.slots())

    def ports_of(self, stack):
        return [port for port in self.ports if port.stack == stack]


def _link(description, register):
    speed, width = re.search(rf"{register}:.*Speed ([\d.]+)GT/s.*?Width x(\d+)",
                             description).groups()
    (generation,) = [number for number, rate in GIGATRANSFERS.items() if rate == float(speed)]
    return Link(generation, int(width))


def _slot(address, functions, children):
    """The device or the switch in a root port or in a switch's port, if there is one."""
    if not children.get(address):
        return None
    (own,) = children[address]
    description = functions[own]
    abilities = _link(description, "LnkCap"), _link(functions[address], "LnkCap")
    below = [_slot(port, functions, children) for port in children.get(own, [])]
    return Slot(own, _link(description, "LnkSta"), Link(*map(min, *abilities)),
                int(re.search(r"MaxPayload (\d+) bytes, MaxReadReq", description)[1]),
                "Upstream Port" in description, [slot for slot in below if slot])


def _stack_names(guest):
    """By root port. Only the names are pcmon's own; no figure of the truth comes from it."""
    topology = json.loads(guest.run("modprobe pcmon; pcmctl topology -f json").stdout)
    nodes = {node["id"]: node for node in topology["nodes"]}
    return {node["name"]: nodes[node["parent"]]["name"]
            for node in nodes.values() if node["scope"] == "port"}


def discover(guest):
    functions, children = {}, {}
    for description in guest.run("lspci -D -PP -n -vv").stdout.strip().split("\n\n"):
        domain, path = description.split()[0].split(":", 1)
        *above, address = [f"{domain}:{hop}" for hop in path.split("/")]
        functions[address] = description
        if above:
            children.setdefault(above[-1], []).append(address)
    stacks = _stack_names(guest)
    return Layout(guest.boot.machine,
                  [Port(address, stacks[address], _slot(address, functions, children))
                   for address, description in functions.items()
                   if "Root Port" in description and address in children])
