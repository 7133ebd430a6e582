# SPDX-License-Identifier: GPL-2.0-only
"""What a scenario reports, and the table that shows it."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Peer:
    name: str
    value: float


@dataclass(frozen=True)
class Figure:
    """A measurement of pcmon. Less is better. Without a target, it only informs."""

    name: str
    value: float
    peer: Peer | None = None
    below: float | None = None  # target: under this
    factor: int | None = None  # target: at most the peer's value divided by this

    @property
    def holds(self) -> bool | None:
        if self.peer and self.factor:
            return self.value * self.factor <= self.peer.value
        return None if self.below is None else self.value < self.below

    def cells(self) -> list[str]:
        peer = ratio = target = ""
        if self.peer:
            peer = f"{_number(self.peer.value)} ({self.peer.name})"
            ratio = _ratio(self.value, self.peer.value)
        if self.factor:
            target = f"at most {_ratio(1, self.factor)}"
        elif self.below is not None:
            target = f"under {_number(self.below)}"
        verdict = {True: "yes", False: "NO", None: ""}[self.holds]
        return [self.name, _number(self.value), peer, ratio, target, verdict]


def _number(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def _ratio(ours: float, theirs: float) -> str:
    if min(ours, theirs) <= 0:
        return ""
    inverse = _number(theirs / ours)
    return f"1/{inverse}" if ours < theirs and inverse != "1" else _number(ours / theirs)


def table(figures: list[Figure]) -> str:
    """Formats the figures in Markdown, as docs/reference/performance.md has them."""
    rows = [["Figure", "pcmon", "Peer", "Ratio", "Target", "Holds"],
            *(figure.cells() for figure in figures)]
    widths = [max(map(len, column)) for column in zip(*rows)]
    rows.insert(1, ["-" * width for width in widths])
    return "\n".join(f"| {' | '.join(map(str.ljust, row, widths))} |" for row in rows)
