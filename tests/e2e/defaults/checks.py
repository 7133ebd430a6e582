# SPDX-License-Identifier: GPL-2.0-only
"""The rules that an output must keep. Each function yields a sentence for every breach."""

from itertools import groupby, pairwise

from .bounds import ESTIMATE_ERROR, READ_SKEW_S
from .sample import BYTE_METRICS, SHARES, STATUSES, Cell, Place, Sample, Window, add_up
from .scenario import TO_DEVICE, TO_HOST

INBOUND = ("inbound_write", "inbound_read")
SPAN_ERROR = 0.005
LATE_TIMER_S = 0.001  # a late timer makes one sample longer, and the next shorter
SHORTEST_COUNTED_S = 0.09  # a shorter sample may fall between two time slices of an event
READER_EXIT_S = 0.2


def _where(sample, place, metric):
    return f"{sample.window.start:.4f} to {sample.window.end:.4f} s, {place}, {metric}"


def _cells(sample):
    return [(place, metric, cell) for place, cells in sample.rows.items()
            for metric, cell in cells.items()]


def values(oracle, sample):
    """Each value lies in the oracle's range. No other program runs, so nothing is disturbed."""
    for place, metric, cell in _cells(sample):
        where = _where(sample, place, metric)
        if cell.status == "disturbed":
            yield f"disturbed: {where} blames another program, and none ran"
        elif cell.value is None:
            continue
        elif metric in SHARES and cell.value > 1 + cell.rounding:
            yield f"over 100%: {where} is {cell.value:.1%}"
        elif allowed := oracle.allowed(place, metric, cell, sample):
            if not allowed.least <= cell.value <= allowed.most:
                yield (f"wrong value: {where} is {cell.value:.5g}, {cell.status};"
                       f" the truth allows {max(allowed.least, 0):.5g} to {allowed.most:.5g}")


def completeness(oracle, sample, places):
    """Nothing is hidden by leaving out a row, or by calling a value unavailable."""
    window = sample.window
    pinned = any(reader.pins for reader in oracle.timeline.readers(window.start, window.end))
    if pinned or window.seconds < max(SHORTEST_COUNTED_S,
                                      oracle.blind_s(window) if oracle.through_perf else 0):
        return
    for place in places:
        cells = sample.rows.get(place, {})
        has_shares = place.scope == "port" and oracle.command.kind in ("watch", "record")
        for metric in INBOUND + SHARES * has_shares:
            if cells.get(metric, Cell(None, "")).value is not None:
                continue
            if oracle.allowed(place, metric, Cell(0, "estimated"), sample).least > 1e-3:
                yield f"missing: {_where(sample, place, metric)} had traffic, and has no value"


def exactness(oracle, sample):
    """A port that has its stack to itself keeps its exact inbound bytes while nothing happens."""
    timeline = oracle.timeline
    readers = timeline.readers(0, sample.window.end + sample.window.end_doubt)
    if any(reader.pins or reader.multiplexes for reader in readers):
        return
    # Through perf, any other reader takes turns with this one, and a short sample is only estimated
    # if it has a switch of detectors.
    if oracle.through_perf and (sample.window.seconds < SHORTEST_COUNTED_S or timeline.readers(
            sample.window.start - READER_EXIT_S, sample.window.end + sample.window.end_doubt)):
        return
    for place, metric, cell in _cells(sample):
        if place.scope != "port" or metric not in INBOUND or cell.status == "exact":
            continue
        (port,) = oracle.ports(place)
        peers = [timeline.rate(port, flow) for flow in TO_HOST + TO_DEVICE if "peer" in flow]
        changes = [step for step, _ in timeline.steps("pull", "plug", "hide")
                   if step.target in (port, *port.slot.slots())]
        if not (changes or any(any(rate.levels) for rate in peers)
                or len(timeline.layout.ports_of(port.stack)) > 1):
            yield f"not exact: {_where(sample, place, metric)} is {cell.status} for no reason"


def _terms(sample, place):
    scopes = {"system": ["socket"], "socket": ["stack"], "selection": ["port"],
              "stack": ["port", "unattributed"]}.get(place.scope, [])
    return [cells for other, cells in sample.rows.items() if other.scope in scopes
            and (place.scope != "stack" or sample.stacks[other] == place.name)]


def sums(sample):
    """A row is the sum of the rows below it, and has no better status than they."""
    for place, metric, cell in _cells(sample):
        terms = [cells[metric] for cells in _terms(sample, place) if metric in cells]
        if metric not in BYTE_METRICS or not terms or cell.value is None:
            continue
        found = add_up(terms)
        if STATUSES.index(cell.status) < STATUSES.index(found.status):
            yield f"sum: {_where(sample, place, metric)} is {cell.status}, a term {found.status}"
        elif abs(cell.value - found.value) > len(terms) + 1e-6 * cell.value:
            yield (f"sum: {_where(sample, place, metric)} is {cell.value:.7g},"
                   f" and its rows add up to {found.value:.7g}")


def degraded(oracle, sample):
    """Lost lanes are degraded. A link at its best is not, and neither is an idle, slow one."""
    timeline, window = oracle.timeline, sample.window
    for place, flags in sample.flags.items():
        for port in oracle.ports(place) if place.scope == "port" else []:
            links = [(link, slot.best) for slot in port.slot.slots()
                     for link in timeline.links[slot].between(0, window.end + READ_SKEW_S)]
            loaded = any(any(timeline.rate(port, flow).between(0, window.end + READ_SKEW_S))
                         for flow in TO_HOST + TO_DEVICE)
            may_be = any(link.width < best.width or loaded and link != best for link, best in links)
            must_be = all(timeline.listed(port).between(window.start, window.end)) and all(
                link.width < port.slot.best.width
                for link in timeline.links[port.slot].between(window.start - 1, window.end))
            if "degraded" in flags and not may_be:
                yield f"degraded: {_where(sample, place, 'the link')} is flagged, and is sound"
            elif must_be and "degraded" not in flags:
                yield f"degraded: {_where(sample, place, 'the link')} lost lanes, and has no flag"


def spans(samples, interval, slowed, last_is_whole):
    """Samples follow without a gap, and each spans its interval unless the budget slowed it."""
    for sample in samples if last_is_whole else samples[:-1]:
        window, wanted = sample.window, interval * (1 + sample.lost)
        error = SPAN_ERROR * wanted + LATE_TIMER_S + window.start_doubt + window.end_doubt
        if window.seconds < wanted - error or window.seconds > wanted + error and not slowed:
            yield (f"length: the sample up to {window.end:.4f} s spans {window.seconds:.4f} s"
                   f" for {wanted:g} s")
    for earlier, later in pairwise(sample.window for sample in samples):
        if abs(later.start - earlier.end) > earlier.end_doubt + later.start_doubt:
            yield f"span: a sample ends at {earlier.end:.6f} s, the next begins {later.start:.6f} s"


def whole_run(oracle, samples):
    """Rates times spans add up to the bytes of the run, so estimates cannot all lean one way."""
    first, last = samples[0].window, samples[-1].window
    run = Sample(Window(first.start, last.end, first.start_doubt, last.end_doubt))
    parts = {}
    for sample in samples:
        weight = sample.window.seconds / run.window.seconds
        for place, metric, cell in _cells(sample):
            if metric in BYTE_METRICS:
                parts.setdefault((place, metric), []).append(
                    cell if cell.value is None else
                    Cell(cell.value * weight, cell.status, cell.rounding * weight))
    for (place, metric), cells in parts.items():
        # A stack's row may come and go in a table, where it shares the line of an only port.
        if len(cells) == len(samples) or place.scope == "port":
            run.rows.setdefault(place, {})[metric] = add_up(cells)
    return (f"whole run: {breach}" for breach in values(oracle, run))


def bursts(oracle, summary):
    """A report finds no more bursts than there were, and all that its samples can tell apart."""
    window = summary.means.window
    for place, metric, count, threshold, status in summary.bursts:
        if place.scope != "port":
            continue
        (port,) = oracle.ports(place)
        pieces = oracle.timeline.rate(port, metric).pieces(window.start, window.end)
        unclear = any(abs(level - threshold) < 2 * ESTIMATE_ERROR * threshold
                      for _, level in pieces)
        if unclear or not all(oracle.timeline.listed(port, oracle.chosen).levels):
            continue
        blind_s = 0 if status == "exact" else oracle.blind_s(window)
        runs = [(above, sum(seconds for seconds, _ in group))
                for above, group in groupby(pieces, lambda piece: piece[1] > threshold)]
        long = [above for above, seconds in runs if seconds > 2.2 * (summary.longest + blind_s)]
        least, most = sum(above for above, _ in groupby(long)), sum(above for above, _ in runs)
        # A burst may also lie just outside either end, where the summary's times are rounded.
        near = [level > threshold for level in (
            oracle.timeline.rate(port, metric).at(time)
            for time in (window.start - blind_s, window.end + window.end_doubt))]
        most += (near[0] and not runs[0][0]) + (near[1] and not runs[-1][0])
        # Samples that another reader's pins have locked out end a burst, as the manual says.
        most += sum(reader.pins and status != "exact" and any(above for above, _ in runs)
                    for reader in oracle.timeline.readers(window.start, window.end))
        if not least <= count <= most:
            yield f"bursts: {place}, {metric} has {count}; the truth allows {least} to {most}"


def counters(scrapes):
    """The exporter's counters never fall, and no series carries a timestamp."""
    latest = {}
    for series in scrapes:
        if any(timestamp for *_, timestamp in series):
            yield "timestamp: a scrape has series with the host's time"
        for name, labels, value, _ in series:
            key = (name, *labels.items())
            if name.endswith("_total") and value < latest.get(key, 0):
                yield f"counter: {name} {labels} fell from {latest[key]} to {value}"
            latest[key] = value


def expected_places(oracle):
    """The rows that must have a value whenever they have traffic."""
    top = Place("selection" if oracle.chosen else "system")
    return [top, *(Place("port", port.address) for port in oracle.ports(top))]
