# SPDX-License-Identifier: GPL-2.0-only
"""libpcmon's regions and pcmctl regions, on software events and on the model's core PMU."""

import csv
import json

import pytest

from timing import TimingBound
from traffic import AS_USER

pytestmark = pytest.mark.guest("skx-1s", kernel="6.12", virtual_time=True)

PARANOID = "/proc/sys/kernel/perf_event_paranoid"
# Twenty events for the eight counters of a core without SMT, each with a rate of its own.
RATES = {f"r{number:02x}b1": number * 10**8 for number in range(1, 21)}
SET_RATES = "".join(f"xeonsim event 0 0x{name[1:]} {rate}\n" for name, rate in RATES.items())
# Software and hardware counts start and stop apart, by at most this.
SKEW = 20_000  # ns: the whole cost of a rotating region


def as_user(guest, paranoid, command, **options):
    return guest.run(f"""trap "echo $(cat {PARANOID}) >{PARANOID}" EXIT
                         echo {paranoid} >{PARANOID}
                         {AS_USER} {command}""", **options)


def rows(guest, path, region):
    return [row for row in csv.DictReader(guest.run(f"cat {path}").stdout.splitlines())
            if row["region"] == region]


def assert_planted_cause_leads(guest, event, timing_bound=TimingBound()):
    report = json.loads(guest.run("pcmctl regions calls.csv --format json").stdout)
    first = report["events"][0]
    assert (first["event"], first["verdict"]) == (event, "differs")
    # 50 calls fault 64 pages each. Interrupts slow a few others.
    assert report["fast_calls"] + report["slow_calls"] == 2000 and report["slow_calls"] >= 50
    with timing_bound:
        assert report["slow_calls"] < 65
    assert first["slow_mean"] * first["slow_counted"] == pytest.approx(50 * 64, rel=0.03)
    assert first["fast_mean"] < 0.01
    return {event["event"]: event for event in report["events"]}


def test_the_planted_cause_ranks_first(guest, timing_bound):
    assert guest.run("slow-calls calls.csv").stderr == ""
    assert_planted_cause_leads(guest, "page-faults", timing_bound)
    assert guest.run("pcmctl regions calls.csv").stdout.splitlines()[2].split()[0] == "page-faults"


def test_it_ranks_first_among_rotating_events(guest):
    guest.run(f"{SET_RATES}slow-calls calls.csv {','.join(RATES)},page-faults")
    events = assert_planted_cause_leads(guest, "page-faults")
    for name in RATES:
        assert events[name]["fast_counted"] + events[name]["slow_counted"] in (666, 667)
        assert events[name]["slow_counted"] >= 3


def test_an_ordinary_user_counts_user_space_and_is_told(guest):
    assert "user space alone" in as_user(guest, 2, "slow-calls calls.csv").stderr
    events = assert_planted_cause_leads(guest, "page-faults:u")
    assert events["context-switches:u"]["verdict"] == "not counted"


def test_a_kernel_that_forbids_perf_is_explained(guest):
    status, _, errors = as_user(guest, 3, "slow-calls calls.csv", check=False)
    assert status == 1 and "perf_event_paranoid to 2" in errors
    guest.run("test ! -e calls.csv")


def counted_whole(row, timing_bound):
    """The events in a row, each checked against its rate and the time that the call ran."""
    counted = [name for name in RATES if row.get(name)]
    for name in counted if row["task-clock"] else []:
        counted_ns = int(row[name]) / RATES[name] * 1e9
        with timing_bound:
            assert counted_ns == pytest.approx(int(row["task-clock"]), abs=SKEW)
    return counted


def test_rotation_gives_whole_counts_or_none(guest, timing_bound):
    calls = 1200  # with the nested ones, more rows than are buffered
    events = ",".join(["faults", "cs", "task-clock", *RATES])
    assert guest.run(f"{SET_RATES}region-probe work {calls} {events}").stdout.split()[1] == "3"
    outer, inner = (rows(guest, "regions.csv", name) for name in ("outer", "inner"))
    assert len(outer) == len(inner) == calls
    for name in RATES:
        assert sum(row[name] != "" for row in outer) == calls / 3
    # A preemption inside begin may cost an earlier row its software counts.
    with timing_bound:
        assert sum(row["faults"] != "" for row in outer) > 0.99 * calls
    for call in range(7, calls):  # the first ones also fault in the program's code
        counted = counted_whole(outer[call], timing_bound)
        assert counted == counted_whole(inner[call], timing_bound) and len(counted) in (4, 8)
        assert inner[call]["faults"] == str(call % 7)
        assert outer[call]["faults"] in (str(call % 7), "")
    slept = [int(row["cs"]) == call % 3 for call, row in enumerate(outer) if row["cs"]]
    with timing_bound:
        assert sum(slept) > 0.95 * calls  # the rest were preempted too


@pytest.mark.parametrize("events", [list(RATES)[:8], list(RATES)], ids=["fitting", "rotating"])
def test_calls_that_lose_their_counters_have_empty_cells(guest, events, timing_bound):
    perf_events = ",".join(f"r{number:02x}b2" for number in range(8))
    guest.run(f"""{SET_RATES}
        region-probe work 600 task-clock,{",".join(events)} &
        until [ -s regions.csv ]; do sleep 0.001; done
        perf stat -o /dev/null -e '{{{perf_events}}}' -p $! sleep 0.1
        wait $!""")
    outer = rows(guest, "regions.csv", "outer")
    counted = [bool(counted_whole(row, timing_bound)) for row in outer]
    with timing_bound:
        assert 10 < sum(counted) < len(outer) - 10
    # task-clock stops with the counters, so only the duration can expose a part of a call.
    whole = [int(row["task-clock"]) > 0.95 * int(row["duration_ns"])
             for row in outer[::3] if row["task-clock"]]  # those that do not sleep
    with timing_bound:
        assert sum(whole) > 0.95 * len(whole)


def test_events_by_name_and_by_field_agree(guest):
    events = "task-clock,cache-misses,cpu/cache-misses/,cpu/event=0x2e,umask=0x41/"
    guest.run(f"xeonsim event 0 0x412e 500000000; region-probe work 9 {events}")
    outer = rows(guest, "regions.csv", "outer")
    assert len(outer) == 9
    for row in outer:
        clock, *counts = map(int, list(row.values())[4:])
        assert counts == pytest.approx([clock / 2] * 3, abs=SKEW)
