# SPDX-License-Identifier: GPL-2.0-only
"""The one form into which every kind of output is read."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

BYTE_METRICS = ("inbound_write", "inbound_read", "outbound_write", "outbound_read")
SHARES = ("link_to_host", "link_to_device")
STATUSES = ("exact", "estimated", "disturbed", "unavailable")  # from the best to the worst
ADDRESS = r"[0-9a-f]{4,5}:[0-9a-f]{2}:[0-9a-f]{2}\.[0-7]"

# A number as it is printed for people, such as "?2.50 GB/s~".
PRINTED = r"\??(\d+(?:\.\d+)?) ?(%|[mu]?s|[kMGT]?B(?:/s)?)([~!]?)"
SCALES = {"%": 0.01, "u": 1e-6, "m": 1e-3, "k": 1e3, "M": 1e6, "G": 1e9, "T": 1e12}


class Cell(NamedTuple):
    value: float | None
    status: str
    rounding: float = 0  # by how much printing may have changed the value


class Place(NamedTuple):
    """The scope is system, selection, socket, stack, port or unattributed."""

    scope: str
    name: str = ""  # a port's address, or else its stack's name

    def __str__(self):
        return f"{self.scope} {self.name}".strip()


class Window(NamedTuple):
    """Seconds on CLOCK_MONOTONIC, and by how much the output leaves each end in doubt."""

    start: float
    end: float
    start_doubt: float = 0
    end_doubt: float = 0

    @property
    def seconds(self):
        return self.end - self.start


@dataclass
class Sample:
    window: Window
    totals: bool = False  # whether its bytes are amounts, and not rates
    lost: int = 0
    rows: dict = field(default_factory=dict)  # the cells by place, then by metric
    # Only CSV and JSON have these, by place.
    stacks: dict = field(default_factory=dict)
    flags: dict = field(default_factory=dict)


def place_of(scope, stack, port):
    if port == "unattributed":
        return Place("unattributed", stack)
    if re.fullmatch(ADDRESS, port):
        return Place("port", port)
    return Place("stack", stack) if stack else Place(scope)


def printed_cell(number, unit, symbol):
    """Takes the groups of PRINTED. Everything is printed with three digits or one decimal."""
    scale = SCALES.get(unit[0], 1)
    decimals = len(number.partition(".")[2])
    rounding = 0.5 * 10**-decimals * scale
    if unit != "%":
        rounding = min(rounding, 0.5 * 10**(len(str(int(float(number)))) - 3) * scale)
    return Cell(float(number) * scale, {"": "exact", "~": "estimated", "!": "disturbed"}[symbol],
                rounding)


def add_up(cells):
    """The sum has the worst status of its terms."""
    status = max((cell.status for cell in cells), key=STATUSES.index, default="exact")
    if status == "unavailable":
        return Cell(None, status)
    return Cell(sum(cell.value for cell in cells), status, sum(cell.rounding for cell in cells))
