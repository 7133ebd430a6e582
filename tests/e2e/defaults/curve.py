# SPDX-License-Identifier: GPL-2.0-only
"""Functions of time that are constant between steps, such as a rate or a link's capacity."""

from bisect import bisect_left, bisect_right
from itertools import pairwise
from math import inf


class Curve:
    """Times are in seconds."""

    def __init__(self, level=0):
        self.times = [-inf]
        self.levels = [level]

    def set(self, time, level):
        """Gives the curve that level from that time on, whatever was set for later."""
        kept = bisect_left(self.times, time)
        del self.times[kept:], self.levels[kept:]
        if level != self.levels[-1]:
            self.times.append(time)
            self.levels.append(level)

    def at(self, time):
        return self.levels[bisect_right(self.times, time) - 1]

    def between(self, start, end):
        """Returns the curve's levels from start to end, in order."""
        return self.levels[bisect_right(self.times, start) - 1:bisect_right(self.times, end)]

    def pieces(self, start, end):
        """Gives each level from start to end with its length, as (seconds, level)."""
        steps = self.times[bisect_right(self.times, start):bisect_right(self.times, end)]
        return [(later - earlier, level) for (earlier, later), level
                in zip(pairwise([start, *steps, end]), self.between(start, end))]

    def integral(self, start, end):
        return sum(seconds * level for seconds, level in self.pieces(start, end))

    def jumps(self, start, end):
        """Returns the sizes of the curve's steps from start to end."""
        return [abs(after - before) for before, after in pairwise(self.between(start, end))]

    def nearby(self, choose, seconds):
        """A curve of the `min` or the `max` that this one has within that many seconds."""
        result = Curve(self.levels[0])
        for time in sorted(step + side * seconds for step in self.times[1:] for side in (-1, 1)):
            just_after = time + 1e-6
            result.set(time, choose(self.between(just_after - seconds, just_after + seconds)))
        return result


def combine(function, *curves):
    """The curve that is at each time the function of the curves' levels."""
    result = Curve(function(*(curve.levels[0] for curve in curves)))
    for time in sorted({time for curve in curves for time in curve.times[1:]}):
        result.set(time, function(*(curve.at(time) for curve in curves)))
    return result


def total(curves):
    return combine(lambda *levels: sum(levels), *curves)
