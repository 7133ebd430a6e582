# SPDX-License-Identifier: GPL-2.0-only
"""Reads the CSV of `pcmctl compat`, with the time that `stamp` has put before each line.

These layouts have no statuses, so every value gets the tolerance of an estimate.
"""

import csv

from .sample import Cell, Place, Sample, Window

PRINTING_S = 0.02  # the most that may pass from the end of a sample to its first line
IIO_COLUMNS = {"IB write": "inbound_write", "IB read": "inbound_read",
               "OB write": "outbound_write", "OB read": "outbound_read"}
PCIE_COLUMNS = {"PCIe Wr (B)": "inbound_write", "PCIe Rd (B)": "inbound_read"}


def _blocks(text, interval):
    """Gives the window and the rows of each sample. Each begins with a header."""
    blocks = []
    for line in text.splitlines():
        ns, _, line = line.partition(" ")
        if line.startswith(("Date,", "Skt,")):
            blocks.append((int(ns) / 1e9 - PRINTING_S / 2, []))
        blocks[-1][1].append(line.replace(" (bytes)", ""))  # as Skylake's headings end
    return [(Window(end - interval, end, PRINTING_S / 2, PRINTING_S / 2), csv.DictReader(lines))
            for end, lines in blocks]


def _cells(row, columns):
    return {metric: Cell(float(row[name]), "estimated") if row[name] else Cell(None, "unavailable")
            for name, metric in columns.items()}


def read_pcm_pcie(text, interval):
    """pcm-pcie's figures are bytes an interval."""
    for window, (row,) in _blocks(text, interval):
        yield Sample(window, totals=True, rows={Place("system"): _cells(row, PCIE_COLUMNS)})


def read_pcm_iio(text, interval, layout):
    """pcm-iio names a root port without its domain, so the stack's name helps to find the port."""
    for window, rows in _blocks(text, interval):
        sample = Sample(window)
        for row in rows:
            for port in layout.ports_of(row["Name"].split()[-1]):
                if row["Root Port"] in (port.address, port.address.split(":", 1)[1]):
                    sample.rows[Place("port", port.address)] = _cells(row, IIO_COLUMNS)
        yield sample
