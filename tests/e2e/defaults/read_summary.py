# SPDX-License-Identifier: GPL-2.0-only
"""Reads the summary of `pcmctl report`: the means as one sample, and the counts of bursts."""

import re
from typing import NamedTuple

from .sample import (ADDRESS, BYTE_METRICS, PRINTED, Cell, Place, Sample, Window, add_up, place_of,
                     printed_cell)


class Bursts(NamedTuple):
    place: Place
    metric: str
    count: int
    threshold: float
    status: str


class Summary(NamedTuple):
    means: Sample
    bursts: list
    longest: float  # seconds of a sample


def _printed_after(words, text):
    return printed_cell(*re.search(f"{words} {PRINTED}", text).groups())


def _place(title):
    if top := re.fullmatch(r"(System|Select|Socket)\w*( \d+)?", title):
        return Place({"Select": "selection"}.get(top[1], top[1].lower()))
    row = re.match(rf"Socket \d+, (\w+)(?:, (?:port )?({ADDRESS}|unattributed))?", title)
    return row and place_of("stack", row[1], row[2] or "")


def _place_of_paragraph(paragraph):
    """The short report names a row's devices first, and its place on the line before the table."""
    lines = paragraph.split("\n  metric ")[0].splitlines()
    return _place(lines[0]) or (_place(lines[-1].strip()) if "\n  metric " in paragraph else None)


def _presence(metric, prose):
    """The share of the time over which the mean is taken, as a row may come or go."""
    found = re.search(rf"{metric}(?:, \w+)* (?:is|are) in the recording only"
                      r" for (?:over |under )?([\d.]+)%", prose)
    return float(found[1]) / 100 if found else 1


def read_summary(text):
    paragraphs = text.split("\n\n")
    (facts,) = [paragraph for paragraph in paragraphs if paragraph.startswith("Recorded ")]
    start = float(re.search(r"([\d.]+) s on CLOCK_MONOTONIC", facts)[1])
    length = _printed_after(r"Samples +\d+ over", facts)
    summary = Summary(Sample(Window(start, start + length.value, 0, length.rounding)), [],
                      _printed_after("longest sample spans", " ".join(facts.split())).value)
    for paragraph in paragraphs:
        place, prose = _place_of_paragraph(paragraph), " ".join(paragraph.split())
        if not place:
            continue
        cells = summary.means.rows.setdefault(place, {})
        for metric, *printed in re.findall(rf"(?m)^  (\w+) +{PRINTED}", paragraph):
            mean, presence = printed_cell(*printed), _presence(metric, prose)
            if presence < 1:
                mean = Cell(mean.value * presence, mean.status,
                            (mean.rounding + 0.005 * mean.value) * presence)
            # A port has a paragraph for each set of devices that it had.
            cells[metric] = add_up([mean, cells.get(metric, Cell(0, "exact"))])
            found = re.search(rf"{metric}: (no|\d+) bursts? above {PRINTED}", prose)
            # A threshold that follows a retraining link is followed by its lowest value.
            varies = found and prose[found.end():].startswith(" (")
            if found and not varies and presence == 1 and metric in BYTE_METRICS:
                count, *threshold = found.groups()
                summary.bursts.append(Bursts(place, metric, 0 if count == "no" else int(count),
                                             printed_cell(*threshold).value, mean.status))
    return summary
