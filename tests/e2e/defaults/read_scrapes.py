# SPDX-License-Identifier: GPL-2.0-only
"""Reads a scrape of the exporter as samples of totals, which begin before any traffic."""

import re

from .sample import BYTE_METRICS, Cell, Place, Sample, Window, add_up, place_of

BYTES = "pcmon_pcie_port_bytes_total"
# What is added to the name of a flow, or of a link's direction, to name the cell.
SUFFIXES = {BYTES: "", "pcmon_pcie_port_peak_bytes_per_second": "_peak",
            "pcmon_pcie_port_above_threshold_seconds_total": "_above",
            "pcmon_pcie_link_busy_seconds_total": "_busy"}
# The counters that tell for how long a flow's bytes were not exact.
AUDITS = {"pcmon_pcie_port_estimated_seconds_total": "estimated",
          "pcmon_pcie_port_unscheduled_seconds_total": "estimated",
          "pcmon_pcie_port_disturbed_seconds_total": "disturbed"}
# Bytes may be as old as the exporter's interval. The rest is interpolated between two samples.
BYTES_AGE_S = 1.1
OTHERS_AGE_S = 2.1


def read_series(text):
    """Gives the name, the labels, the value and the timestamp, if any, of each."""
    return [(name, dict(re.findall(r'(\w+)="([^"]*)"', labels)), float(value), timestamp)
            for name, labels, value, timestamp
            in re.findall(r"(?m)^(pcmon_\w+)(\{.*\})? (\S+) ?(\d*)$", text)]


def _subject(labels):
    place = place_of("port", labels["stack"], labels["port"])
    if "towards" in labels:
        return place, f"link_to_{labels['towards']}"
    return place, f"{labels['direction']}_{labels['op']}"


def _doubts(series):
    """The statuses other than exact, by name and subject, or by name alone for all its series."""
    doubts = {}
    for name, labels, value, _ in series:
        if not value or labels.get("status") == "unverified":
            continue
        family = labels.get("metric")
        status = "disturbed" if labels.get("status") == "disturbed" else "estimated"
        if name in AUDITS:
            key, status = (BYTES, _subject(labels)), AUDITS[name]
        elif name == "pcmon_value_inexact" and family in SUFFIXES:
            key = (family, _subject(labels))
        elif name == "pcmon_value_inexact_seconds_total" and family != BYTES:
            key = family
        else:
            continue
        if doubts.get(key) != "disturbed":
            doubts[key] = status
    return doubts


def read_scrape(series, since, span):
    """Gives a sample of the bytes, and one of the rest. `span` is the time of the request."""
    def empty_sample(age_s):
        doubt = (span.end - span.start + age_s) / 2
        return Sample(Window(since, span.end - doubt, 0, doubt), totals=True)

    amounts, others, doubts = empty_sample(BYTES_AGE_S), empty_sample(OTHERS_AGE_S), _doubts(series)
    for name, labels, value, _ in series:
        if name in SUFFIXES:
            place, metric = subject = _subject(labels)
            status = doubts.get((name, subject)) or doubts.get(name, "exact")
            sample = amounts if name == BYTES else others
            sample.rows.setdefault(place, {})[metric + SUFFIXES[name]] = Cell(value, status)
    leaves = list(amounts.rows.values())
    amounts.rows[Place("system")] = {
        metric: add_up([cells[metric] for cells in leaves if metric in cells])
        for metric in BYTE_METRICS if any(metric in cells for cells in leaves)}
    return amounts, others
