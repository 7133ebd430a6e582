# SPDX-License-Identifier: GPL-2.0-only
"""Finds how often each source of a recording was read, from the samples of its report."""

from itertools import groupby
from typing import Any


def period_ms(samples: list[dict[str, Any]], scope: str, metric: str) -> float:
    """The mean time for which a busy metric keeps one value, on the first row of that scope.

    A report gives a reading's mean to all the samples that it spans. Two readings all but never
    have the same value, since their lengths differ by some nanoseconds.
    """
    def value(sample: dict[str, Any]) -> float:
        row = next(row for row in sample["rows"] if row["scope"] == scope)
        return float(row["metrics"][metric]["value"])

    readings = sum(1 for _ in groupby(map(value, samples)))
    return float(samples[-1]["end_ns"] - samples[0]["start_ns"]) / readings / 1e6
