# SPDX-License-Identifier: GPL-2.0-only
"""pcmctl record --firings, and how the other commands read the time between the firings."""

import base64
import json
import re
import struct

import pytest

from traffic import devices, flows, near, one_cpu, row_of, samples, value

pytestmark = one_cpu("icx-1s")

RATE = 12 * 10**9
MS = 10**6


@pytest.fixture
def nic(guest):
    guest.run("rm -f run; modprobe pcmon budget_percent=50")
    return devices(guest)[0].address


def record(guest, nic, options, burst="100000 5000"):
    """Records a NIC that writes for 5 ms in each 100, and returns the messages and the samples."""
    errors = guest.run(f"""{flows({(nic, "inbound_write"): RATE}, burst)}
        pcmctl record -o run -d {nic} --trigger 'inbound_write>10GB/s' {options}""").stderr
    return errors, samples(guest.run("pcmctl report run -f json").stdout)


def part_lengths(found):
    """The number of samples in each run of adjacent ones."""
    assert all(one["end_ns"] <= other["start_ns"] for one, other in zip(found, found[1:]))
    assert not any(sample["lost"] for sample in found)
    starts = [n for n, sample in enumerate(found)
              if not n or found[n - 1]["end_ns"] != sample["start_ns"]]
    return [end - start for start, end in zip(starts, [*starts[1:], len(found)])]


def test_each_firing_keeps_its_samples_and_the_rest_counts_for_nothing(guest, nic):
    errors, found = record(guest, nic, "--firings 4 --before 9.5ms --after 19.5ms")
    first, *later = part_lengths(found)  # the first burst may come within 10 ms of the start
    assert 21 <= first <= 30 and later == [30] * 3
    assert errors.count("the trigger fired after") == 4 and "fired 4 of 4 times" in errors
    assert f"recorded {len(found)} samples over {len(found)} ms, one every 1 ms" in errors
    rates = [value(row_of(sample, nic), "inbound_write") for sample in found]
    fired = [first - 21, first + 9, first + 39, first + 69]
    assert all(rates[n] > 10**10 > rates[n - 1] for n in fired[1:])
    times = [(found[n]["end_ns"] - found[0]["start_ns"]) / 10**9 for n in fired]

    text = " ".join(guest.run("pcmctl report run --all").stdout.split())
    assert f"over {len(found)} ms, in 4 parts" in text and "in the recording only" not in text
    assert "4 times: at " + ", ".join(f"{time:.6f} s" for time in times) in text
    share = re.search(r"4 bursts above [\d.]+ GB/s, for ([\d.]+)% of the time", text)[1]
    assert float(share) == pytest.approx(100 * sum(rates) / RATE / len(found), rel=0.05)

    diagnosis = json.loads(guest.run("pcmctl diagnose run -f json").stdout)
    assert diagnosis["seconds"] == near(len(found) / 1000)
    compared = json.loads(guest.run("pcmctl diff run run -f json --all").stdout)
    assert compared["after"]["firings"] == pytest.approx(times)
    assert compared["figures"][0]["after"] == near(sum(rates) / len(rates))

    page = guest.run("pcmctl report run --html").stdout
    assert json.loads(re.search(r'"firings":(\[.*?\])', page)[1]) == pytest.approx(times)
    trace = base64.b64decode(guest.run("pcmctl report run -f perfetto | base64").stdout)
    assert trace.count(struct.pack("B7s", 7, b"trigger")) == 4


def test_windows_that_overlap_are_one(guest, nic):
    for window in "--before 1ms --after 149.5ms", "--before 60ms --after 59.5ms":
        errors, found = record(guest, nic, f"--force --firings 3 {window}")
        assert "fired 3 of 3 times" in errors and len(part_lengths(found)) == 1
        times = json.loads(guest.run("pcmctl diff run run -f json").stdout)["after"]["firings"]
        assert [time - times[0] for time in times] == pytest.approx([0, 0.1, 0.2], abs=0.0015)
        after_ns = found[-1]["end_ns"] - found[0]["start_ns"] - times[-1] * 10**9
        assert round(after_ns / MS) == (150 if "149" in window else 60)


def test_a_condition_that_stays_true_fires_once(guest, nic):
    errors, found = record(guest, nic, "--firings 100 --after 9.5ms --duration 300ms", burst="")
    assert "fired 1 of 100 times" in errors and part_lengths(found) == [11]


def test_a_command_keeps_its_totals_but_not_the_last_wait(guest, nic):
    errors, (*rates, totals) = record(
        guest, nic, "--firings 100 --before 1.5ms --after 1.5ms -- sleep 0.5")
    fired = int(re.search(r"fired (\d+) of 100 times", errors)[1])
    assert fired in (5, 6) and len(part_lengths(rates)) == fired and len(rates) <= 4 * fired
    assert totals["kind"] == "total"
    assert value(row_of(totals, nic), "inbound_write") >= 5 * RATE * 0.005 * 0.99


def test_a_count_needs_a_trigger_and_has_limits(guest):
    for options, cause in (("--firings 2", "needs a --trigger"), ("--firings 0", "from 1 to 10000"),
                           ("--firings 10001", "from 1 to 10000")):
        status, _, errors = guest.run(f"pcmctl record -o run {options}", check=False)
        assert status == 2 and cause in errors
