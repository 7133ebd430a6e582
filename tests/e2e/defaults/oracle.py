# SPDX-License-Identifier: GPL-2.0-only
"""What each cell of the pcie view may hold, given the timeline."""

from functools import cache
from operator import not_
from typing import NamedTuple

from . import bounds
from .bounds import Range
from .curve import Curve, combine, total
from .sample import BYTE_METRICS, SHARES
from .scenario import TO_DEVICE, TO_HOST

# For how long an estimate may be blind to a change. A time slice lasts about 1 ms.
ROTATION_S = 0.02  # the pcie view has up to 8 event sets a rotation, which the budget may lengthen
CROWDED_ROTATION_S = 0.1  # the iio view has about five times as many events
# Linux's time slices last 4 ms, and a group may rest for one and a half rotations.
PERF_SLOWER = 4
NOTICE_S = 0.35  # peer and unattributed traffic is looked for about four times a second
BORROWED_S = 0.03  # on Granite Rapids, the detector borrows outbound_read's counter
HANDOVER_S = 0.1  # the module rescans this soon after Linux has changed its list
LINK_POLL_S = 1  # a link is read at least once a second
PINNED_S = 0.6  # for as long as a scenario's pinning reader keeps the counters
# Beside the iio view every box rotates, and the budget spreads the reads of a sample this far.
CROWDED_SKEW_S = 0.002
TRACKED_ROTATIONS = 3  # a tracked event has a time slice only in some of the rotations
SMALL_REQUEST_WEIGHT = 4  # towards the device, a 64-byte store ticks like 256 bytes of DMA

THRESHOLD = 0.8  # of the link's capacity
COUNT_BYTES = 64  # the coarsest unit of a counter
SHARE_DECIMALS = 1e-6
DIFFERENCE_ERROR = 0.001


class Term(NamedTuple):
    """One part of a value: the curve that must be in it, and the curve that may be."""

    least: Curve
    most: Curve
    blind_s: float = 0
    mixed: Curve = Curve()  # other traffic in the free-running counter that tracks it


def _times(curve, factor):
    return combine(lambda level, by: level * by, curve, factor)


def _over(curve, divisor):
    return combine(lambda level, by: level / by if by else 0, curve, divisor)


def _least_above_zero(levels):
    return min(filter(None, levels), default=0)


class Oracle:
    def __init__(self, timeline):
        self.timeline = timeline
        self.command = timeline.scenario.command
        self.through_perf = timeline.scenario.backend == "perf"
        self.chosen = tuple(self.command.chosen) or None
        self._hidden = {step.target for step, _ in timeline.steps("hide")}
        self._terms = cache(self._find_terms)

    def ports(self, place):
        """Returns the ports whose bytes belong, or may belong, to a row."""
        layout = self.timeline.layout
        if place.scope == "port":
            return [port for port in layout.ports if port.address == place.name]
        if place.scope == "selection":
            return list({layout.port_of(device): 0 for device in self.chosen})
        return layout.ports_of(place.name) if place.name else layout.ports

    def allowed(self, place, metric, cell, sample):
        """The range for the cell's value, or None for a metric that is not judged."""
        exact = cell.status == "exact" or self._is_tracked(place, metric, sample.window)
        if metric in BYTE_METRICS:
            found = self._sum(self._terms(place, metric, exact), exact, sample, sample.totals)
            grain = 2 * COUNT_BYTES / (1 if sample.totals else sample.window.seconds)
            if not sample.totals:
                grain += self._handover_error(place, metric, exact, sample.window)
        elif metric in SHARES:
            found = self._sum(self._terms(place, metric, exact), exact, sample, False)
            grain = SHARE_DECIMALS
        elif metric.endswith("_busy"):
            terms = self._terms(place, metric.removesuffix("_busy"), exact)
            found, grain = self._sum(terms, exact, sample, True), SHARE_DECIMALS
        elif metric.endswith("_peak"):
            found = self._peak(place, metric.removesuffix("_peak"), exact, sample.window)
            grain = 2 * COUNT_BYTES / self.command.resolution
        elif metric.endswith("_above") and place.scope == "port":
            found, grain = self._time_above(place, metric, exact, sample.window), 0
        else:
            return None
        error = bounds.EXACT_ERROR if exact else bounds.ESTIMATE_ERROR
        return Range(found.least * (1 - error) - grain - cell.rounding,
                     found.most * (1 + error) + grain + cell.rounding)

    def _others(self, port, metric):
        """The traffic that a free-running counter mixes into the metric, at the metric's worth."""
        if metric not in ("inbound_write", "inbound_read"):
            return Curve()
        flows = TO_HOST if metric == "inbound_write" else TO_DEVICE
        return total(_times(self.timeline.rate(port, flow),
                            Curve(SMALL_REQUEST_WEIGHT if flow == "outbound_write" else 1))
                     for flow in flows[1:])

    def _is_tracked(self, place, metric, window):
        """Whether a port's estimated writes must keep the bounds of an exact value.

        That is so while nothing else on its stack changes what the free-running counter means, or
        keeps the writes from their time slices.
        """
        if place.scope != "port" or metric != "inbound_write" or self.command.kind == "serve":
            return False
        if self.through_perf:  # only the module tracks
            return False
        timeline = self.timeline
        (port,) = self.ports(place)
        ports = timeline.layout.ports_of(port.stack)
        slots = [slot for one in ports for slot in one.slot.slots()]
        return not (any(reader.pins or reader.multiplexes
                        for reader in timeline.readers(0, window.end + window.end_doubt))
                    or any(step.target in ports + slots
                           for step, _ in timeline.steps("pull", "plug", "hide"))
                    or any(any(timeline.rate(one, flow).levels) for one in ports
                           for flow in TO_HOST + TO_DEVICE if "peer" in flow)
                    or any(self._others(port, metric).levels))

    def blind_s(self, window):
        """For how long a multiplexed value may go without a time slice."""
        slower = PERF_SLOWER if self.through_perf else 1
        readers = self.timeline.readers(window.start - slower * CROWDED_ROTATION_S, window.end)
        if any(reader.pins for reader in readers):
            return PINNED_S
        if self.command.kind.startswith("pcm") or any(reader.multiplexes for reader in readers):
            return slower * CROWDED_ROTATION_S
        return slower * ROTATION_S

    def _sum(self, terms, exact, sample, as_amount):
        window, doubt = sample.window, self.timeline.doubt
        blind_s = self.blind_s(window)
        if any(reader.multiplexes for reader in self.timeline.readers(window.start, window.end)):
            doubt += CROWDED_SKEW_S
        # A report spreads a value over its whole rotation, also over the time before a burst began.
        ahead_s = blind_s if self.command.kind == "record" else 0

        def bound(curve, term):
            if exact:
                find = bounds.exact_amount if as_amount else bounds.exact_mean
                return find(curve, window, doubt)
            find = bounds.estimated_amount if as_amount else bounds.estimated_mean
            least, most = find(curve, window, doubt, max(blind_s, term.blind_s), ahead_s)
            mixed = bounds.mixed_amount(term.mixed, window, doubt, TRACKED_ROTATIONS * blind_s)
            if not as_amount:
                mixed /= window.seconds
            return Range(least - mixed, most + mixed)

        return Range(sum(bound(term.least, term).least for term in terms),
                     sum(bound(term.most, term).most for term in terms))

    def _peak(self, place, metric, exact, window):
        """An estimated peak may have been missed, but is never higher than the truth."""
        terms = self._terms(place, metric, exact)
        wide = window._replace(start=window.start - (0 if exact else self.blind_s(window)))
        arguments = self.timeline.doubt, self.command.resolution
        least = bounds.peak(total(term.least for term in terms), window, *arguments).least
        curves = [term.most for term in terms] + [term.mixed for term in terms if not exact]
        return Range(least if exact else 0, bounds.peak(total(curves), wide, *arguments).most)

    def _time_above(self, place, metric, exact, window):
        """The time may be off by a window at each end of a burst. An estimate may miss bursts."""
        (term,) = self._terms(place, metric, exact)
        step_s = self.command.resolution + (0 if exact else self.blind_s(window))
        steps = len(term.most.jumps(window.start - step_s, window.end + window.end_doubt))
        slack = step_s * (steps + 2) if steps or term.most.at(window.start) else 0
        least = bounds.exact_amount(term.least, window, self.timeline.doubt).least
        return Range(least - slack if exact else 0,
                     bounds.exact_amount(term.most, window, self.timeline.doubt).most + slack)

    def _find_terms(self, place, metric, exact):
        ports = self.ports(place)
        if metric in BYTE_METRICS:
            return [self._bytes(place, port, metric) for port in ports]
        if not ports:  # the exporter also has series for empty ports, which must be 0
            return [Term(Curve(), Curve())]
        (port,) = ports
        if metric in SHARES:
            return self._share(place, port, metric, exact)
        rate = self._bytes(place, port, metric.removesuffix("_above"))
        widest, narrowest = self._capacities(port, exact)
        return [Term(self._above(rate.least, widest, 1 + bounds.ESTIMATE_ERROR),
                     self._above(rate.most, narrowest, 1 - bounds.ESTIMATE_ERROR))]

    def _handover_error(self, place, metric, exact, window):
        """When Linux forgets or finds a device, its bytes pass between two rows of a sum.

        In that one sample, the spans of the two rows differ by the skew of the reads. If they are
        estimates, each also has a step, which costs what any step does. Totals have neither error.
        """
        apart_s = 2 * bounds.READ_SKEW_S + (0 if exact else self.blind_s(window))
        since = window.start - HANDOVER_S
        return sum(max(self.timeline.rate(step.target, metric).between(since, window.end))
                   for step, span in self.timeline.steps("hide", "show")
                   if step.target in self.ports(place) and span.overlaps(since, window.end)
                   ) * apart_s / window.seconds

    def _bytes(self, place, port, metric):
        """While Linux lists nothing below a port, its bytes need only be in the sums above it."""
        rate = self.timeline.rate(port, metric)
        blind_s = NOTICE_S if port in self._hidden or metric.startswith("peer") else 0
        if metric == "outbound_read" and self.timeline.layout.family == "gnr":
            blind_s = max(blind_s, BORROWED_S)
        if place.scope == "unattributed":
            unlisted = combine(not_, self.timeline.listed(port))
            return Term(Curve(), _times(rate, unlisted), blind_s)
        mixed = self._others(port, metric)
        if place.scope == "port" or self.chosen:
            return Term(_times(rate, self.timeline.listed(port, self.chosen)), rate, blind_s, mixed)
        return Term(rate, rate, blind_s, mixed)

    def _capacities(self, port, exact):
        """Returns the highest and lowest link capacity that a value may assume at each time."""
        capacity = self.timeline.capacity(port.slot)
        if exact:
            return capacity, capacity
        # A sample does not tell on which side of a retraining its bytes moved.
        seconds = max(LINK_POLL_S, self.command.interval) + ROTATION_S
        return capacity.nearby(max, seconds), capacity.nearby(_least_above_zero, seconds)

    def _share(self, place, port, metric, exact):
        """The mean over time of all the bytes one way, over the capacity at each time."""
        widest, narrowest = self._capacities(port, exact)
        terms = []
        for flow in TO_HOST if metric == "link_to_host" else TO_DEVICE:
            least, most, blind_s, mixed = self._bytes(place, port, flow)
            if not exact and self._may_be_left_out(flow):
                least = Curve()
            terms.append(Term(_over(least, widest), _over(most, narrowest), blind_s,
                              _over(mixed, narrowest)))
        if metric == "link_to_device" and self.timeline.layout.family == "spr":
            # There the reads of peers are the difference of two counts that both have the writes.
            noise = combine(lambda rate: DIFFERENCE_ERROR * rate,
                            self.timeline.rate(port, "peer_source_write"))
            terms.append(Term(Curve(), _over(noise, narrowest), NOTICE_S))
        return terms

    def _may_be_left_out(self, flow):
        """What an estimated link share may leave out, as docs/reference/views.md describes."""
        family = self.timeline.layout.family
        return flow == "outbound_read" and family in ("icx", "spr")

    @staticmethod
    def _above(rate, capacity, margin):
        return combine(lambda level, most: float(level > margin * THRESHOLD * most), rate, capacity)
