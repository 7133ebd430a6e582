# SPDX-License-Identifier: GPL-2.0-only
"""Reads the samples that `watch` and `report` print as JSON, CSV or a table."""

import csv
import json
import re
from datetime import datetime, timedelta
from itertools import groupby

from .sample import ADDRESS, PRINTED, Cell, Place, Sample, Window, place_of, printed_cell

TITLE = rf"(?m)^(\S+)Z  (rates|totals) over {PRINTED} via \w+(?:  \((\d+) samples lost\))?.*\n"
HEADING_INDENT = " " * 18


def _sample(record):
    window = Window(int(record["start_ns"]) / 1e9, int(record["end_ns"]) / 1e9)
    return Sample(window, record["kind"] == "total", int(record["lost"]))


def _add_row(sample, row, flags, cells):
    place = place_of(row["scope"], row.get("stack", ""), row.get("port", ""))
    assert place not in sample.rows, f"a sample has two rows for {place}"
    sample.rows[place] = cells
    sample.stacks[place] = row.get("stack", "")
    sample.flags[place] = flags


def read_json(text):
    for record in map(json.loads, text.splitlines()):
        sample = _sample(record)
        for row in record["rows"]:
            _add_row(sample, row, row.get("flags", []),
                     {metric: Cell(cell["value"], cell["status"])
                      for metric, cell in row["metrics"].items()})
        yield sample


def read_csv(text):
    reader = csv.DictReader(text.splitlines())
    metrics = [name for name in reader.fieldnames or [] if f"{name}_status" in reader.fieldnames]
    for _, group in groupby(reader, lambda row: (row["kind"], row["start_ns"], row["end_ns"])):
        rows = list(group)
        sample = _sample(rows[0])
        for row in rows:
            _add_row(sample, row, row["flags"].split(),
                     {metric: Cell(float(row[metric]) if row[metric] else None,
                                   row[f"{metric}_status"])
                      for metric in metrics if row[f"{metric}_status"]})
        yield sample


def _columns(headings):
    """Each column's metric, by the position at which its values and their status symbols end."""
    columns = {}
    for word in re.finditer(r"\S+", headings[0]):
        words = [line[:word.end()].split(" ")[-1] for line in headings if len(line) >= word.end()]
        if words[0] == "link":
            name = f"link_to_{words[3]}"
        else:
            name = "_".join(words[:3] if words[-1] in ("peak", "above") else words[:2])
        columns[word.end() + 1] = name
    return columns


def _table_place(line, stack):
    if top := re.match(r"System|Selected|Socket", line):
        return Place({"Selected": "selection"}.get(top[0], top[0].lower()))
    if port := re.match(rf"  (?:\S+| ) ({ADDRESS}|unattributed)", line):
        return place_of("port", stack, port[1])
    return Place("stack", stack) if re.match(r"  \S", line) else None


def _table_rows(text):
    rows, columns, stack = {}, {}, ""
    body = re.split(r"(?m)^(?:[~!?*]|n/a) ", text)[0]
    for is_heading, group in groupby(body.splitlines(), lambda line: line[:18] == HEADING_INDENT):
        if is_heading:
            columns = _columns(list(group))
            continue
        for line in group:
            stack = line.split()[0] if re.match(r"  \S", line) else stack
            place = _table_place(line, stack)
            for end, metric in columns.items() if place else ():
                if found := re.search(rf"(?<![\d.]){PRINTED}(?:(?<=[~!])| )$",
                                      line.ljust(end)[:end]):
                    rows.setdefault(place, {})[metric] = printed_cell(*found.groups())
                elif line.ljust(end)[:end].endswith("n/a "):
                    rows.setdefault(place, {})[metric] = Cell(None, "unavailable")
    return rows


def read_table(text, unix_offset_ns):
    """A title has the sample's end to the millisecond, and its length to three digits."""
    titles = list(re.finditer(TITLE, text))
    previous = None
    for title, following in zip(titles, [*(title.start() for title in titles[1:]), None]):
        time, kind, *length, lost = title.groups()
        unix_us = (datetime.fromisoformat(time) - datetime(1970, 1, 1)) // timedelta(microseconds=1)
        end = (1000 * unix_us - unix_offset_ns) / 1e9 + 0.0005
        seconds = printed_cell(*length)
        window = Window(end - seconds.value, end, 0.0005 + seconds.rounding, 0.0005)
        if previous and abs(previous.end - window.start) <= window.start_doubt + 0.0005:
            window = window._replace(start=previous.end, start_doubt=previous.end_doubt)
        previous = window
        yield Sample(window, kind == "totals", int(lost or 0),
                     _table_rows(text[title.end():following]))
