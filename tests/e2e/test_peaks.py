# SPDX-License-Identifier: GPL-2.0-only
"""Peaks within a sample, and the budget that covers them."""

import re

import pytest
from pytest import approx

from traffic import cell, devices, one_cpu, row_of, rows, samples, value, watch

LINE_RATE = 14 * 10**9  # just under what the model's Gen3 x16 links carry
ONCE = "100000000 2000"  # one burst of 2 ms, as the flow starts
WATCH = "pcmctl watch pcie --format json"


@one_cpu("skx-1s")
@pytest.mark.debug_budget
def test_a_burst_shows_its_peak_in_a_long_sample_whatever_its_phase(guest, timing_bound):
    """Twelve bursts, each on a counter of its own, 0.1 ms or more apart in phase."""
    bursts = [(device.address, metric) for device in devices(guest) for metric in
              ("inbound_write", "inbound_read", "outbound_write", "outbound_read")]
    script = "".join(f"sleep 0.2{number:03}; xeonsim flow {address} {metric} {LINE_RATE} {ONCE}\n"
                     for number, (address, metric) in enumerate(bursts))
    script = f"""
        modprobe pcmon
        {WATCH} --interval 15s --count 1 --resolution 1ms & sleep 1
        {script} pcmctl status >&2; wait"""
    run = guest.run(script)
    # On a busy host, a rare run has a late timer. Its sample says so, and the run is repeated once.
    if "windows were longer" in run.stdout:
        guest.reset()
        run = guest.run(script)
    (sample,) = samples(run.stdout)
    for address, metric in bursts:
        row = row_of(sample, address)
        peak = row["metrics"][f"{metric}_peak"]
        assert peak["value"] == approx(LINE_RATE, rel=0.05)
        assert (peak["unit"], peak["coverage"]) == ("B/s", 1)
        with timing_bound:  # no window was longer than asked
            assert peak["status"] == "exact" and "reason" not in peak
            assert 0.00095 < value(row, f"{metric}_above") < 0.00205
        assert value(row, metric) == approx(LINE_RATE * 0.002 / 15, rel=0.01)
        assert value(row, "threshold") == approx(0.8 * row["link"]["capacity"])
    assert re.search(r"15 s +0 +0\n", run.stderr), "the reader was woken meanwhile"
    assert "inbound_write_peak" not in rows(sample, "socket")[0]["metrics"]


@pytest.mark.guest("skx-1s", virtual_time=True)
@pytest.mark.debug_budget
def test_a_fine_resolution_and_a_threshold_of_ones_own(guest, timing_bound):
    address = devices(guest)[0].address
    first, second = watch(
        guest, f"-d {address} -m inbound_write -i 100ms -n 2 --resolution 100us --threshold 1GB/s",
        f"xeonsim flow {address} inbound_write 2000000000 10000 550")
    for sample in first, second:
        row = row_of(sample, address)
        assert value(row, "inbound_write") == approx(2e9 * 0.055, rel=0.1)
        with timing_bound:  # the sampler keeps up with windows of 100 us
            assert value(row, "inbound_write_peak") == approx(2e9, rel=0.01)
            assert value(row, "inbound_write_above") == approx(0.0055, abs=0.001)
        assert cell(sample, address, "threshold")["value"] == 10**9


@one_cpu("skx-1s")
@pytest.mark.debug_budget
def test_a_peak_belongs_to_its_sample_and_to_a_commands_total(guest, timing_bound):
    address = devices(guest)[0].address
    found = watch(guest, "-i 100ms --resolution 1ms -- sh -c 'sleep 0.15;"
                  f"xeonsim flow {address} inbound_read {LINE_RATE} {ONCE}; sleep 0.2'")
    peaks, above = ([cell(sample, address, f"inbound_read_{name}")["value"] for sample in found]
                    for name in ("peak", "above"))
    assert found[-1]["kind"] == "total" and peaks[-1] == approx(LINE_RATE, rel=0.05)
    assert max(peaks[:-1]) == approx(LINE_RATE, rel=0.05)
    with timing_bound:  # the burst falls in the second of three samples
        assert peaks == approx([0, LINE_RATE, 0, LINE_RATE], rel=0.05)
        assert above[-1] == above[1] > 0


@one_cpu("skx-1s")
@pytest.mark.debug_budget
def test_the_first_and_the_last_window_count_whenever_they_begin(guest, timing_bound):
    """The commands start at five phases of the window, and end before one has passed."""
    address = devices(guest)[0].address
    burst = f"xeonsim flow {address} inbound_write {LINE_RATE} {ONCE}; sleep 0.003"
    peaks = f"{WATCH} -d {address} -m inbound_write --resolution 100ms"
    found = samples(guest.run(f"""
        modprobe pcmon
        for phase in 1 2 3 4 5; do
            {peaks} -n 1 -i 300ms; {peaks} -- sh -c '{burst}'
        done""").stdout)
    statuses = {cell(sample, address, "inbound_write_peak")["status"] for sample in found}
    with timing_bound:  # no window was longer than asked
        assert statuses == {"exact"}
    shares = [cell(total, address, "inbound_write_peak")["value"] / (LINE_RATE / 50)
              for total in found[1::2]]
    assert 0.49 < min(shares) and max(shares) < 1.34  # a burst may straddle two windows
    with timing_bound:  # a window that lasts three quarters of its length has a rate of its own
        assert max(shares) < 1.01


@one_cpu("skx-1s")
@pytest.mark.debug_budget
def test_a_peak_outlives_the_loss_of_its_sample(guest):
    address = devices(guest)[0].address
    found = samples(guest.run(f"""
        modprobe pcmon
        setpriv --bounding-set -net_admin --inh-caps -net_admin \
            {WATCH} -d {address} -i 2ms -n 600 --resolution 1ms >out & sleep 0.5
        kill -STOP $!; sleep 2; xeonsim flow {address} inbound_write {LINE_RATE} {ONCE}; sleep 0.1
        kill -CONT $!; wait; grep -v '"lost":0,' out""").stdout)
    assert max(cell(sample, address, "inbound_write_peak")["value"]
               for sample in found) == approx(LINE_RATE, rel=0.05)


@one_cpu("icx-1s-nvme")
@pytest.mark.debug_budget
def test_a_multiplexed_value_says_that_its_peak_may_be_missed(guest, timing_bound):
    alone, shared = devices(guest)[0].address, devices(guest)[-1].address
    (sample,) = watch(guest, "-n 1 -i 500ms --resolution 1ms --threshold 1GB/s"
                      " -m inbound_write,inbound_read",
                      f"xeonsim flow {shared} inbound_write 3000000000 100000 20000")
    with timing_bound:
        assert cell(sample, alone, "inbound_write_peak")["status"] == "exact"
    peak = cell(sample, shared, "inbound_write_peak")
    assert peak["status"] == "estimated" and "peak may be missed" in peak["reason"]
    assert peak["value"] == approx(3e9, rel=0.01)
    with timing_bound:
        assert cell(sample, shared, "inbound_write_above")["value"] == approx(0.1, rel=0.25)


@one_cpu("icx-1s-zoo")
@pytest.mark.debug_budget
def test_peaks_and_thresholds_follow_a_change_of_devices(guest, timing_bound):
    stays, replugged = devices(guest)[0].address, devices(guest)[-1].address
    found = samples(guest.run(f"""
        modprobe pcmon; xeonsim remove {replugged}
        {WATCH} -m inbound_write -n 4 --resolution 1ms & sleep 1.3
        xeonsim flow {stays} inbound_write {LINE_RATE} {ONCE}; sleep 0.1
        xeonsim add {replugged}; wait""").stdout)
    peaks = [cell(sample, stays, "inbound_write_peak")["value"] for sample in found]
    assert max(peaks) == approx(LINE_RATE, rel=0.05)
    with timing_bound:  # the burst falls in the second sample
        assert peaks[1] == max(peaks)
    row = row_of(found[-1], replugged)
    assert value(row, "threshold") == approx(0.8 * row["link"]["capacity"])


@one_cpu("skx-1s")
def test_past_the_budget_windows_lengthen_and_the_reader_is_told(guest):
    address = devices(guest)[0].address
    run = guest.run(f"modprobe pcmon; xeonsim cost 1000; {WATCH} -n 2 -i 200ms --resolution 100us")
    peak = cell(samples(run.stdout)[-1], address, "inbound_write_peak")
    assert peak["status"] == "estimated" and "longer than asked" in peak["reason"]
    (message,) = run.stderr.splitlines()
    assert "peaks over" in message and "/sys/module/pcmon/parameters/budget_percent" in message


@one_cpu("skx-1s")
@pytest.mark.parametrize("percent", [5, 50])
def test_the_greediest_readers_leave_the_cpu_its_share(guest, percent, timing_bound):
    """Each access takes as long as a whole period."""
    address = devices(guest)[0].address
    run = guest.run(f"""
        modprobe pcmon budget_percent={percent}; xeonsim cost 20000
        for reader in 1 2 3; do
            pcmctl record -o file$reader -d {address} -i 2${{reader}}us & readers="$readers $!"
            {WATCH} --resolution 1${{reader}}0us >/dev/null & readers="$readers $!"
        done
        sleep 2.5; xeonsim spent >/dev/null; echo | stamp; sleep 0.5; xeonsim spent; echo | stamp
        pcmctl status; kill $readers; wait""")
    start, spent, end = map(int, run.stdout.split()[:3])
    share = 100 * spent / (end - start)
    assert percent / 4 < share < 1.1 * percent
    with timing_bound:  # slow commands move the stamps away from the two readings
        assert share < percent
    assert int(re.search(r"% +\d+ +\d+ +(\d+) ", run.stdout)[1]) <= 64
    assert run.stderr.count("budget_percent") == 6


@one_cpu("skx-1s")
@pytest.mark.parametrize("options, words", [
    ("pcie --resolution 50us", "from 100 us to 1 s"),
    ("pcie --resolution 2s", "from 100 us to 1 s"),
    ("pcie --threshold 50%", "needs a --resolution"), ("memory --resolution 1ms", "pcie view"),
    ("pcie --resolution 1ms --threshold 80", "such as 80%")])
def test_wrong_usage_is_named(guest, options, words):
    status, _, errors = guest.run(f"modprobe pcmon; pcmctl watch {options}", check=False)
    assert status == 2 and words in errors
