# SPDX-License-Identifier: GPL-2.0-only
"""Plays a scenario in the guest, and compares what its command printed with the truth."""

from . import checks
from .oracle import Oracle
from .read_compat import read_pcm_iio, read_pcm_pcie
from .read_scrapes import read_scrape, read_series
from .read_summary import read_summary
from .read_watch import read_csv, read_json, read_table
from .timeline import Timeline

SLICE_MS = 60  # of a recording at 1 ms, whose rows would take long to print in full


class Trial:
    def __init__(self, guest, scenario):
        self._guest = guest
        self._command = scenario.command
        self.timeline = Timeline(scenario, guest.run(scenario.script()).stdout)
        self._oracle = Oracle(self.timeline)
        self._places = checks.expected_places(self._oracle)
        ((self._step, self._span),) = self.timeline.steps("command")
        self.errors = self._output("cat errors")
        self._check_timeline()

    def breaches(self):
        if self.timeline.failed:
            return [f"failed: {step.line}" for step in self.timeline.failed]
        judge = {"watch": self._watch, "record": self._record, "serve": self._serve,
                 "pcm-iio": self._compat, "pcm-pcie": self._compat}[self._command.kind]
        return list(dict.fromkeys(judge()))

    def _output(self, script):
        return self._guest.run(script).stdout

    def _check_timeline(self):
        """The timeline itself must agree with the model's own count of each flow's bytes."""
        timeline = self.timeline
        flows = list(timeline.flows.items())
        counts = self._output("".join(f"xeonsim moved {device.address} {metric}\n"
                                      for (device, metric), _ in flows)).split()
        for ((device, metric), curve), count in zip(flows, counts):
            doubt = timeline.doubt * sum(curve.jumps(0, timeline.end)) + len(curve.times)
            # A device's flows end at some moment during the command that pulls it out.
            doubt += sum((span.end - span.start) * max(curve.between(0, span.start))
                         for step, span in timeline.steps("pull") if step.target is device)
            assert abs(curve.integral(0, timeline.end) - int(count)) <= doubt, \
                f"the timeline is wrong about {metric} of {device.address}"

    def _samples(self, samples, last_is_whole=True):
        rates = [sample for sample in samples if not sample.totals]
        for sample in samples:
            yield from checks.values(self._oracle, sample)
            yield from checks.completeness(self._oracle, sample, self._places)
            yield from checks.exactness(self._oracle, sample)
            if sample.stacks:
                yield from checks.sums(sample)
                yield from checks.degraded(self._oracle, sample)
        yield from checks.spans(rates, self._command.interval, "budget_percent" in self.errors,
                                last_is_whole)
        if rates:
            yield from checks.whole_run(self._oracle, rates)

    def _count(self, samples):
        if len(samples) != self._command.samples:
            yield f"count: {len(samples)} samples for {self._command.samples}"

    def _watch(self):
        command, text = self._command, self._output("cat output")
        if command.format == "table":
            samples = list(read_table(text, self.timeline.unix_offset_ns))
        else:
            samples = list({"csv": read_csv, "json": read_json}[command.format](text))
        yield from self._samples(samples, last_is_whole=not command.wraps)
        if not command.wraps:
            yield from self._count(samples)
        elif not samples or not samples[-1].totals:
            yield "count: the command's totals are missing"
        elif samples[-1].window.seconds < command.ms / 1000 - samples[-1].window.start_doubt:
            yield f"span: the totals span only {samples[-1].window.seconds:.3f} s of the command"

    def _record(self):
        short = read_summary(self._output("pcmctl report run.pcmon"))
        summary = read_summary(self._output("pcmctl report run.pcmon --all"))
        # The short report has tables only for the busiest ports, so it need not be complete.
        ports = [place for place in self._places if place.scope == "port"]
        for breaches in (checks.values(self._oracle, short.means),
                         checks.bursts(self._oracle, short),
                         checks.values(self._oracle, summary.means),
                         checks.completeness(self._oracle, summary.means, ports),
                         checks.bursts(self._oracle, summary)):
            yield from (f"summary: {breach}" for breach in breaches)
        rows = self._output(f"pcmctl report run.pcmon -f csv {self._slice(summary)}")
        samples = list(read_csv(rows))
        if not samples:
            yield "count: the report has no samples"
        yield from self._samples(samples, last_is_whole=False)

    def _slice(self, summary):
        """The options for the part of a fine recording around its first event."""
        if self._command.interval > 0.001:
            return ""
        window = summary.means.window
        times = [span.start for _, span in self.timeline.played
                 if window.start + 0.1 < span.start < window.end - 0.1]
        from_ms = int(1000 * (times[0] - window.start)) - SLICE_MS // 4 if times else 0
        return f"--from {from_ms}ms --to {from_ms + SLICE_MS}ms"

    def _serve(self):
        steps = self.timeline.steps("scrape")
        scrapes = [read_series(self._output(f"cat {step.detail}")) for step, _ in steps]
        yield from checks.counters(scrapes)
        known = set()
        for series, (_, span) in zip(scrapes, steps):
            amounts, others = read_scrape(series, self._span.start, span)
            # A new counter is 0 in its first scrape, so that increase() sees all of its bytes.
            has_new_counter = known and not known.issuperset(amounts.rows)
            known.update(amounts.rows)
            if has_new_counter:
                continue
            yield from checks.values(self._oracle, amounts)
            yield from checks.values(self._oracle, others)
            yield from checks.completeness(self._oracle, amounts, self._places)
            yield from checks.exactness(self._oracle, amounts)

    def _compat(self):
        command, text = self._command, self._output("cat output")
        if command.kind == "pcm-iio":
            samples = list(read_pcm_iio(text, command.interval, self.timeline.layout))
            # The lines are told apart by their root port, which Linux must still list.
            hidden = {step.target.address for step, _ in self.timeline.steps("hide")}
            places = [place for place in self._places[1:] if place.name not in hidden]
        else:
            samples, places = list(read_pcm_pcie(text, command.interval)), self._places[:1]
        yield from self._count(samples)
        for sample in samples:
            yield from checks.values(self._oracle, sample)
            yield from checks.completeness(self._oracle, sample, places)
        # These layouts state no span, but a sample cannot begin before its program does.
        first = samples[0].window
        if first.start + first.start_doubt < self._span.start:
            yield f"span: the first sample came after only {first.end - self._span.start:.3f} s"
