# SPDX-License-Identifier: GPL-2.0-only
"""Works out the lowest and highest value that pcmctl may print for a known true rate."""

from math import sqrt
from typing import NamedTuple

EXACT_ERROR = 0.005
# The boxes of a sum end their rotations at different times: see docs/reference/accuracy.md.
ESTIMATE_ERROR = 0.02
# A sample's counters are read one after another, up to this long from the time that it states.
READ_SKEW_S = 0.00025


class Range(NamedTuple):
    least: float
    most: float


def _margins(window, doubt):
    return (window.start_doubt + doubt + READ_SKEW_S, window.end_doubt + doubt + READ_SKEW_S)


def exact_amount(curve, window, doubt):
    """Ranges from the integral over the time surely in the window to that over all possibly in it.

    `doubt` is how far the curve's own steps may be from their true times.
    """
    early, late = _margins(window, doubt)
    surely = curve.integral(window.start + early, max(window.end - late, window.start + early))
    return Range(surely, curve.integral(window.start - early, window.end + late))


def exact_mean(curve, window, doubt):
    """The uncertain time at the window's edges may count or not, at any level that it has."""
    early, late = _margins(window, doubt)
    start, end = window.start + early, window.end - late
    if start >= end:
        levels = curve.between(window.start - early, window.end + late)
        return Range(min(levels), max(levels))
    surely, doubtful = curve.integral(start, end), 2 * (early + late)
    edges = curve.between(start - 2 * early, start) + curve.between(end, end + 2 * late)
    means = [surely / (end - start),
             *((surely + level * doubtful) / (end - start + doubtful) for level in edges)]
    return Range(min(means), max(means))


def estimated_mean(curve, window, doubt, blind_s, ahead_s):
    """An estimate takes the rate that it last saw for up to `blind_s` that it did not see.

    So it is right while the rate is steady, and never leaves the range of the true rates. Each
    step of the rate costs at most its size times `blind_s`. Time slices come in random order, so
    these errors are independent, and their sum stays within three times the root of their squares.
    """
    early, late = _margins(window, doubt)
    start, end = window.start - early - blind_s, window.end + late + ahead_s
    jumps, levels = curve.jumps(start, end), curve.between(start, end)
    error = blind_s * min(sum(jumps), 3 * sqrt(sum(jump**2 for jump in jumps))) / window.seconds
    least, most = exact_mean(curve, window, doubt)
    return Range(max(least - error, min(levels)), min(most + error, max(levels)))


def estimated_amount(curve, window, doubt, blind_s, ahead_s):
    early, late = _margins(window, doubt)
    least, most = estimated_mean(curve, window, doubt, blind_s, ahead_s)
    return Range(least * max(window.seconds - early - late, 0),
                 most * (window.seconds + early + late))


def mixed_amount(curve, window, doubt, blind_s):
    """A step in other traffic passes for the tracked event's own, until its next time slice.

    The free-running counter is then distrusted for longer than a run lasts, so that of the steps
    near the window only one can count.
    """
    early, late = _margins(window, doubt)
    steps = curve.jumps(window.start - early - blind_s, window.end + late)
    return max(steps, default=0) * min(blind_s, window.seconds + early + late)


def peak(curve, window, doubt, resolution):
    """A level that lasts two windows of the resolution fills one, whatever its phase."""
    early, late = _margins(window, doubt)
    start = window.start + early
    held = [level for seconds, level in curve.pieces(start, max(window.end - late, start))
            if seconds > 2.2 * resolution]
    return Range(max(held, default=0),
                 max(curve.between(window.start - early - resolution, window.end + late)))
