# SPDX-License-Identifier: GPL-2.0-only
"""What happened in the model, worked out from a scenario and the log of `play` alone."""

from collections import defaultdict
from functools import cache
from typing import NamedTuple

from .curve import Curve, combine, total

# How far from a sample's stated time the debug kernel may read a box, beside other readers.
SLOW_SKEW_S = 0.025


class Span(NamedTuple):
    """Seconds on CLOCK_MONOTONIC."""

    start: float
    end: float

    def overlaps(self, start, end):
        return self.start < end and start < self.end


class Timeline:
    def __init__(self, scenario, log):
        self.scenario = scenario
        self.layout = scenario.layout
        offset, *lines = log.splitlines()
        self.unix_offset_ns = int(offset)
        records = sorted([int(word) for word in line.split()] for line in lines)
        assert len(records) == len(scenario.steps), log
        self.played = [(step, Span(before / 1e9, after / 1e9))
                       for step, (_, before, after, _) in zip(scenario.steps, records)]
        self.failed = [step for step, record in zip(scenario.steps, records) if record[-1]]
        self.end = max(span.end for _, span in self.played)
        # A flow begins at some moment during its command, and is taken to begin with the command.
        self.doubt = max((span.end - span.start for _, span in self.steps("flow")), default=0)

        slots = [slot for port in self.layout.ports for slot in port.slot.slots()]
        self.flows = defaultdict(Curve)  # B/s by device and metric
        self.links = {slot: Curve(slot.link) for slot in slots}
        self._plugged = {slot: Curve(True) for slot in slots}
        self._shown = {port: Curve(True) for port in self.layout.ports}
        for step, span in self.played:
            self._apply(step, span)
        self.rate = cache(self._rate)
        self.listed = cache(self._listed)
        self.capacity = cache(self._capacity)

    def steps(self, *kinds):
        return [(step, span) for step, span in self.played if step.kind in kinds]

    def allow_for_slow_kernel(self):
        """Its reads are far apart, and a card's flows may end late in the command that pulls it."""
        self.doubt = max([self.doubt + SLOW_SKEW_S,
                          *(span.end - span.start for _, span in self.steps("pull"))])

    def readers(self, start, end):
        """The other readers that ran at some time from start to end."""
        return [step.target for step, span in self.steps("reader") if span.overlaps(start, end)]

    def _apply(self, step, span):
        if step.kind == "flow":
            self._set_flow(step.target, span.start, *step.detail)
        elif step.kind == "retrain":
            self.links[step.target].set(span.start, step.detail)
        elif step.kind == "pull":
            self._plugged[step.target].set(span.start, False)
            for (device, _), flow in self.flows.items():
                if device is step.target:
                    flow.set(span.start, 0)
        elif step.kind == "plug":
            self._plugged[step.target].set(span.end, True)
            self.links[step.target].set(span.end, step.target.link)
        elif step.kind == "hide":
            self._shown[step.target].set(span.start, False)
        elif step.kind == "show":
            self._shown[step.target].set(span.end, True)

    def _set_flow(self, device, time, metric, rate, bursts):
        flow = self.flows[device, metric]
        flow.set(time, rate)
        if not bursts:
            return
        period, on = (ms / 1000 for ms in bursts)
        while time < self.end:
            flow.set(time, rate)
            flow.set(time + on, 0)
            time += period

    def _rate(self, port, metric):
        """Returns the summed rate of all the devices below a root port."""
        return total(self.flows[device, metric] for device in port.slot.devices())

    def _listed(self, port, devices=None):
        """Whether Linux lists one of those devices below the port, or else anything there."""
        plugged = [self._plugged[slot] for slot in port.slot.slots()
                   if devices is None or slot in devices]
        return combine(lambda shown, *each: shown and any(each), self._shown[port], *plugged)

    def _capacity(self, slot):
        """Below a switch, the capacity is the lesser of the uplink and the sum of the downlinks."""
        own = combine(lambda link, plugged: link.capacity(slot.payload) * plugged,
                      self.links[slot], self._plugged[slot])
        if not slot.is_switch:
            return own
        return combine(min, own, total(self.capacity(child) for child in slot.below))
