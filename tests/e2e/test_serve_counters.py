# SPDX-License-Identifier: GPL-2.0-only
"""The exporter's counters against the model: their rates between scrapes, and their totals."""

import re

import pytest

from test_serve import (BYTES, INFO, PEAK, assert_never_fall, assert_well_formed, rate, serve,
                        slotted)
from traffic import PERFMON_ONLY, near, one_cpu

ESTIMATED = "pcmon_pcie_port_estimated_seconds_total"
DISTURBED = "pcmon_pcie_port_disturbed_seconds_total"
UNSCHEDULED = "pcmon_pcie_port_unscheduled_seconds_total"
BUSY = "pcmon_pcie_link_busy_seconds_total"
CAPACITY = "pcmon_pcie_link_capacity_bytes_per_second"
pytestmark = one_cpu("skx-1s")


def step_clock(seconds):
    return f"date -s @$(($(date +%s) + {seconds})) >/dev/null"


def exactly(count):
    """The counters tick once in four bytes, and each start of a flow may lose a tick."""
    return pytest.approx(int(count), rel=0, abs=16)


def test_rates_hold_at_any_phase_of_the_samples_while_the_clock_is_stepped_back(guest):
    address = (device := slotted(guest)[0]).address
    # These scrapes fall just after, between and just before the samples.
    scrapes, _, _ = serve(guest, f"""modprobe pcmon
        xeonsim flow {address} inbound_write 2000000000
        xeonsim memory 0 3000000000 0; xeonsim power 0 package 150000
        start {PERFMON_ONLY} pcmctl serve --resolution 500ms
        sleep 2.1; scrape; {step_clock(-30)}
        sleep 15.3; scrape; {step_clock(-360)}
        sleep 15.3; scrape; sleep 15.2; scrape; {step_clock(390)}""")
    for before, after in zip(scrapes, scrapes[1:]):
        assert rate(before.flow(BYTES, device), after.flow(BYTES, device)) == pytest.approx(
            2e9, rel=0.002)
        for name, labels, wanted in (
                ("pcmon_memory_bytes_total", {"op": "read"}, 3e9),
                ("pcmon_energy_joules_total", {"domain": "package"}, 150),
                (BUSY, {"port": device.port, "towards": "host"},
                 2e9 / after.one(CAPACITY, port=device.port).value)):
            assert rate(before.one(name, **labels), after.one(name, **labels)) == pytest.approx(
                wanted, rel=0.002), name


def test_the_sensor_servers_totals_hold_their_rate_at_any_phase(guest):
    output = guest.run("""ip link set lo up; modprobe pcmon
        xeonsim memory 0 3000000000 0; xeonsim power 0 package 150000
        pcmctl compat pcm-sensor-server & sleep 2.2
        for _ in 1 2 3 4; do
            wget -q -O - http://127.0.0.1:9738/metrics |
                grep -E '^(DRAM_Reads|Package_Joules_Consumed).socket' | stamp
            sleep 3.3
        done""").stdout
    for name, wanted in (("DRAM_Reads", 3e9), ("Package_Joules_Consumed", 150)):
        points = [(int(ns) / 1e9, float(total))
                  for ns, total in re.findall(rf"^(\d+) {name}\S+ (\S+)$", output, re.M)]
        rates = [(b[1] - a[1]) / (b[0] - a[0]) for a, b in zip(points, points[1:])]
        assert rates == near([wanted] * 3)


def test_a_scrape_has_the_bytes_of_a_burst_that_has_just_ended(guest):
    address = (device := slotted(guest)[0]).address
    (_, after), moved, _ = serve(guest, f"""modprobe pcmon
        start {PERFMON_ONLY} pcmctl serve; sleep 2.1; scrape
        xeonsim flow {address} inbound_write 9000000000; sleep 0.3
        xeonsim flow {address} inbound_write 0; scrape; xeonsim moved {address} inbound_write""")
    assert after.flow(BYTES, device).value == exactly(moved)


def test_a_flood_of_scrapes_has_the_counters_read_five_times_a_second_at_most(guest, timing_bound):
    (scrape,), output, _ = serve(guest, """modprobe pcmon
        start pcmctl serve --views pcie --no-peaks; sleep 2.5; scrape; sleep 0.5
        xeonsim accesses >/dev/null; sleep 2; xeonsim accesses
        sleep 2 & timer=$!; scrapes=0
        while kill -0 $timer 2>/dev/null; do
            get >/dev/null; scrapes=$((scrapes + 1)); sleep 0.02
        done
        xeonsim accesses; echo $scrapes""")
    quiet, _, flooded, _, scrapes = map(int, output.split())
    assert BYTES in scrape.names and PEAK not in scrape.names and scrapes > 10
    with timing_bound:
        assert scrapes > 50
    # Without scrapes, each of its two subscriptions has the counters read once a second.
    assert quiet < flooded <= quiet * (2 + 5 + 1) / 2


def test_every_byte_of_a_device_that_leaves_and_returns_reaches_a_scrape(guest, timing_bound):
    address = (device := slotted(guest)[0]).address
    flow = f"xeonsim flow {address} inbound_write"
    scrapes, moved, _ = serve(guest, f"""modprobe pcmon; xeonsim remove {address}
        start {PERFMON_ONLY} pcmctl serve; sleep 2; scrape
        xeonsim add {address}; sleep 0.1; {flow} 3000000000; sleep 2; scrape
        sleep 1.6; xeonsim remove {address}; sleep 3; scrape
        xeonsim moved {address} inbound_write >first
        xeonsim add {address}; sleep 0.1; {flow} 1000000000; sleep 1.3; {flow} 0
        sleep 2; rmmod pcmon; sleep 1; scrape; sleep 80; scrape
        modprobe pcmon; sleep 3; {flow} 1000000000; sleep 0.5; {flow} 0; scrape
        cat first; xeonsim moved {address} inbound_write""")
    empty, filled, pulled, unloaded, later, reloaded = scrapes
    until_pulled, in_all = moved.split()
    assert empty.flow(BYTES, device).value == 0
    assert 6e9 * 0.99 < filled.flow(BYTES, device).value < int(until_pulled) - 3e9 * 1.6
    with timing_bound:
        assert filled.flow(BYTES, device).value == near(6e9)
    assert pulled.flow(BYTES, device).value == exactly(until_pulled)
    timing_bound.check_amount(unloaded.flow(BYTES, device).value - int(until_pulled),
                              rate=1e9, seconds=1.3)
    assert unloaded.one("pcmon_value_inexact", metric=BYTES, port=device.port, status="unavailable")
    assert_well_formed(unloaded)
    assert BYTES not in later.names
    assert reloaded.flow(BYTES, device).value == exactly(in_all)
    assert [bool(scrape.find(INFO, address=address)) for scrape in scrapes] == [
        False, True, False, False, False, True]
    assert_never_fall(scrapes)


def test_time_estimated_between_two_scrapes_is_counted(guest):
    device = slotted(guest)[0]
    (before, after), _, _ = serve(guest, """modprobe pcmon
        start pcmctl serve; sleep 2; scrape
        pcmctl watch iio -n 3 >/dev/null; sleep 3; scrape""")
    assert before.flow(ESTIMATED, device, "outbound_write").value == 0
    assert 0.3 < after.flow(ESTIMATED, device, "outbound_write").value < 3
    assert after.flow("pcmon_pcie_port_coverage_ratio", device, "outbound_write").value == 1
    assert after.flow(DISTURBED, device, "outbound_write").value == 0
    assert 3 <= after.one("pcmon_value_inexact_seconds_total", metric=BYTES,
                          status="estimated").value < 4.1


def test_time_that_another_reader_has_pinned_is_not_disturbed(guest):
    device = slotted(guest)[0]
    (_, after), _, _ = serve(guest, f"""modprobe pcmon
        start pcmctl serve; sleep 2; scrape
        pcmctl record iio -o pinned.pcmon --device {device.address} --interval 900us \\
            --duration 1.5s --metrics peer_source_write,peer_source_read
        sleep 3; scrape""")
    assert after.flow(UNSCHEDULED, device).value == pytest.approx(1.5, abs=0.1)
    assert {one.value for one in after.find(DISTURBED)} == {0}
