# SPDX-License-Identifier: GPL-2.0-only
"""pcmctl serve in the guest, over its own loopback. test_serve_http.py has the protocol."""

import json
import re
import subprocess
from collections import namedtuple

import pytest

import debian_packages
from common import REPO
from traffic import PERFMON_ONLY, devices, distinct_rates, flows, near, one_cpu, row_of, value

BYTES = "pcmon_pcie_port_bytes_total"
PEAK = "pcmon_pcie_port_peak_bytes_per_second"
INFO = "pcmon_pcie_device_info"
ALWAYS = {"pcmon_up", "pcmon_build_info", "pcmon_samples_lost_total"}
ALL_VIEWS = "pcie,devices,iio,queue,latency,ddio,numa,memory,upi,power,cpu"
FUNCTIONS = """
ip link set lo up
get() { wget -q -O - "$@" http://127.0.0.1:9738/metrics; }
scrape() { echo | stamp >at; get "$@"; echo --- $(cat at); }
start() { "$@" & server=$!; }
until_it_counts() { until get | grep -q '^pcmon_pcie_.*_bytes_total'; do sleep 0.2; done; }
"""

Series = namedtuple("Series", "name labels value time")
pytestmark = one_cpu("skx-1s")


class Scrape:
    def __init__(self, text, time=None):
        """The time is that of the request, which Prometheus gives to every series."""
        self.text, self.time = text, time
        self.series = []
        for line in text.splitlines():
            if line.startswith("#"):
                continue
            name, labels, number = re.fullmatch(r"(\w+)(\{.*\})? (\S+)", line).groups("")
            pairs = re.findall(r'(\w+)="((?:[^"\\]|\\.)*)"', labels)
            self.series.append(Series(name, {key: json.loads(f'"{word}"') for key, word in pairs},
                                      json.loads(number), time))
        self.names = {one.name for one in self.series}

    def find(self, name, **labels):
        return [one for one in self.series
                if one.name == name and labels.items() <= one.labels.items()]

    def one(self, name, **labels):
        (found,) = self.find(name, **labels)
        return found

    def flow(self, name, device, metric="inbound_write"):
        direction, op = metric.split("_")
        return self.one(name, port=device.port, direction=direction, op=op)

    def counters(self):
        return {(one.name, *one.labels.items()): one.value
                for one in self.series if one.name.endswith("_total")}


def scrapes_in(output):
    """Gives the scrapes that a script printed, and what it printed after them."""
    *parts, rest = re.split(r"--- (\d+)\n", output)
    return [Scrape(text, int(ns) / 1e9) for text, ns in zip(parts[::2], parts[1::2])], rest


def serve(guest, script):
    """Runs a script that starts a server. Gives its scrapes, what it printed last, and stderr."""
    result = guest.run(f"{FUNCTIONS}{script}\nkill $server; wait $server", timeout=300)
    return *scrapes_in(result.stdout), result.stderr


def rate(before, after):
    return (after.value - before.value) / (after.time - before.time)


def check_rate(timing_bound, before, after, wanted, rel):
    """A scrape's time is taken before wget starts, and a slow kernel varies that delay."""
    timing_bound.check_amount(after.value - before.value, wanted, after.time - before.time, rel)


def slotted(guest):
    return [device for device in devices(guest) if device.port != "-"]


def assert_never_fall(scrapes):
    highest = {}
    for scrape in scrapes:
        for key, total in scrape.counters().items():
            assert total >= highest.get(key, 0), key
            highest[key] = total


def assert_well_formed(scrape):
    promtool = debian_packages.server("promtool")
    check = subprocess.run([promtool, "check", "metrics"], input=scrape.text, text=True,
                           capture_output=True)
    assert (check.returncode, check.stdout + check.stderr) == (0, "")
    lines = [line for line in scrape.text.splitlines() if not line.startswith("#")]
    assert len({(one.name, *one.labels.items()) for one in scrape.series}) == len(lines)
    manual = (REPO / "docs/reference/exporter.md").read_text()
    assert not [name for name in scrape.names
                if f"`{name}`" not in manual and not name.startswith("pcmon_cpu_")]


def test_the_defaults_give_the_models_rates_with_cap_perfmon_alone(guest):
    found = slotted(guest)
    rates = distinct_rates([device.address for device in found])
    (first, second), sample, _ = serve(guest, f"""modprobe pcmon
        {flows(rates)}
        xeonsim memory 0 3000000000 2000000000; xeonsim power 0 package 150000
        start {PERFMON_ONLY} pcmctl serve
        sleep 2.3; scrape; sleep 9.5; scrape
        get --header 'Accept: application/json'""")
    assert_well_formed(second)
    sample = json.loads(sample)
    assert {row["name"] for row in sample["rows"] if row["scope"] == "device"} >= {
        device.address for device in found}
    sample["rows"] = [row for row in sample["rows"] if row["scope"] != "device"]
    for device in found:
        for (address, metric), wanted in rates.items():
            if address == device.address:
                assert rate(*(one.flow(BYTES, device, metric) for one in (first, second))) == near(
                    wanted)
                assert second.flow(PEAK, device, metric).value == near(wanted)
                assert second.flow("pcmon_pcie_port_coverage_ratio", device, metric).value == 1
                assert value(row_of(sample, address), metric) == near(wanted)
        assert second.one(INFO, address=device.address).labels["port"] == device.port
        assert second.one("pcmon_pcie_link_width_lanes", port=device.port).value == 16
        assert second.one("pcmon_pcie_link_speed_transfers_per_second",
                          port=device.port).value == 8e9
    assert sum(map(rate, first.find(BYTES), second.find(BYTES))) == near(sum(rates.values()))
    whole = {one.labels["stack"] for one in second.find(BYTES)
             if one.labels["port"] == one.labels["stack"]}
    assert whole and not whole & {one.labels["stack"] for one in second.find(BYTES)
                                  if one.labels["port"] != one.labels["stack"]}
    system = sample["rows"][0]
    for name, labels, metric in (("pcmon_memory_bytes_total", {"op": "read"}, "memory_read"),
                                 ("pcmon_energy_joules_total", {"domain": "package"},
                                  "package_energy")):
        assert value(system, metric) > 0
        assert rate(first.one(name, **labels), second.one(name, **labels)) == near(
            value(system, metric))
    assert not second.find("pcmon_value_inexact", metric=BYTES)
    assert second.one("pcmon_peak_resolution_seconds").value == 0.01
    for name in ("pcmon_sampler_busy_seconds_total", "pcmon_sampler_register_accesses_total"):
        assert rate(first.one(name, socket="0"), second.one(name, socket="0")) > 0


def test_bytes_stay_exact_over_lost_samples_and_a_reload(guest):
    device = slotted(guest)[0]
    burst = (f"xeonsim flow {device.address} inbound_write 1234567891; sleep {{}}\n"
             f"xeonsim flow {device.address} inbound_write 0; sleep 0.2")
    scrapes, moved, notes = serve(guest, f"""
        start {PERFMON_ONLY} pcmctl serve --views pcie --interval 20ms
        sleep 1.5; scrape
        modprobe pcmon; sleep 2; kill -STOP $server
        {burst.format(10)}
        kill -CONT $server; sleep 1; scrape
        rmmod pcmon; sleep 0.1; scrape; sleep 1.5
        modprobe pcmon; sleep 2; scrape
        {burst.format(0.7)}
        scrape; xeonsim moved {device.address} inbound_write""")
    waiting, counted, unloaded, reloaded, last = scrapes
    assert [scrape.one("pcmon_up").value for scrape in scrapes] == [0, 1, 0, 1, 1]
    assert waiting.names == ALWAYS | {"pcmon_uncore_unavailable"} and unloaded.names == ALWAYS
    assert counted.one("pcmon_samples_lost_total").value > 0
    assert reloaded.flow(BYTES, device).value == counted.flow(BYTES, device).value
    # The counters tick once in four bytes.
    assert last.flow(BYTES, device).value == pytest.approx(int(moved), rel=0, abs=8)
    assert_never_fall(scrapes)
    assert notes.count("waiting for a driver") == 2 and "start again" not in notes


@pytest.mark.debug_budget
def test_a_peak_lasts_its_window_for_every_scraper(guest, timing_bound):
    device = slotted(guest)[0]
    (first, second, late), _, _ = serve(guest, f"""modprobe pcmon
        start pcmctl serve --peak-window 10s; sleep 2
        xeonsim flow {device.address} inbound_write 13000000000; sleep 0.2
        xeonsim flow {device.address} inbound_write 1000000000
        sleep 2; scrape; sleep 7; scrape; sleep 4; scrape""")
    assert first.flow(PEAK, device).value == second.flow(PEAK, device).value == near(13e9)
    assert late.flow(PEAK, device).value == near(1e9)
    with timing_bound:
        assert late.flow("pcmon_pcie_port_above_threshold_seconds_total",
                         device).value == pytest.approx(0.2, abs=0.03)


def test_a_renamed_interface_and_a_retrained_link_are_noticed_and_escaped(guest):
    device = slotted(guest)[0]
    name = 'a"}\\n,b="\\é'
    guest.put("/tmp/name", name.encode() + b"\x1b\xff")
    (before, after), _, _ = serve(guest, f"""modprobe pcmon
        start pcmctl serve --no-peaks; sleep 1.5; until_it_counts; scrape
        old=$(ls /sys/bus/pci/devices/{device.address}/net)
        ip link set "$old" name "$(cat name)"; sleep 32; get >renamed
        ip link set "$(cat name)" name "$old"
        xeonsim retrain {device.address} gen1 x4; sleep 32
        cat renamed; echo --- 0; get >retrained""")
    assert before.one(INFO, address=device.address).labels["interface"].startswith("eth")
    assert after.one(INFO, address=device.address).labels["interface"] == name + r"\x1b\xff"
    assert_well_formed(after)
    retrained = Scrape(guest.run("cat retrained").stdout)
    assert [scrape.one("pcmon_pcie_link_degraded", port=device.port).value
            for scrape in (after, retrained)] == [0, 1]


def test_registers_that_fail_leave_no_bytes_but_a_trace(guest):
    device = slotted(guest)[0]
    (good, bad), _, _ = serve(guest, """modprobe pcmon
        start pcmctl serve --views pcie; sleep 1.5; scrape
        xeonsim fault fault; sleep 3; scrape; xeonsim fault none""")
    assert BYTES in good.names and not {BYTES, PEAK} & bad.names
    assert bad.flow("pcmon_pcie_port_coverage_ratio", device).value == 0
    assert (bad.flow("pcmon_pcie_port_disturbed_seconds_total", device).value
            == bad.flow("pcmon_pcie_port_fault_seconds_total", device).value > 1)


@pytest.mark.debug_budget
def test_every_view_is_clean_for_promtool_and_estimates_are_marked(guest, timing_bound):
    device = slotted(guest)[0]
    (first, second), _, _ = serve(guest, f"""modprobe pcmon
        xeonsim flow {device.address} inbound_write 2000000000
        xeonsim flow {device.address} inbound_read 1000000000
        xeonsim core 0 1500000000 1000000000 500; xeonsim latency {device.address} completion 450
        start pcmctl serve --views {ALL_VIEWS}; sleep 1.2
        until_it_counts  # The first wget is slow to start, which would shift its time.
        sleep 0.3; scrape; sleep 3; scrape""")
    assert_well_formed(second)
    assert second.names >= {
        "pcmon_pcie_port_peer_bytes_total", "pcmon_iommu_events_total", "pcmon_ddio_misses_total",
        "pcmon_pcie_port_completion_queue_entries", "pcmon_upi_sent_bytes_total",
        "pcmon_package_state_seconds_total", "pcmon_cpu_instructions_total", "pcmon_cpu_ipc"}
    # This estimate trails each scrape by part of a long rotation, which must not show.
    check_rate(timing_bound, first.flow(BYTES, device), second.flow(BYTES, device), 2e9, rel=0.001)
    cached = [one.one("pcmon_ddio_bytes_total", op="write") for one in (first, second)]
    check_rate(timing_bound, *cached, 2e9, rel=0.02)
    retired = [one.one("pcmon_cpu_instructions_total", cpu="0") for one in (first, second)]
    check_rate(timing_bound, *retired, 1.5e9, rel=0.01)
    assert second.one("pcmon_cpu_ipc", cpu="0").value == near(1.5)
    assert second.one("pcmon_latency_seconds", queue="completion", port=device.port
                      ).value == near(450e-9)
    assert second.one("pcmon_value_inexact", metric="pcmon_ddio_bytes_total", op="write",
                      status="estimated")


@one_cpu("snb-1s")
def test_without_iio_counters_sockets_are_estimated(guest, timing_bound):
    name = "pcmon_pcie_socket_bytes_total"
    (first, second), _, _ = serve(guest, f"""modprobe pcmon
        xeonsim flow {devices(guest)[0].address} inbound_write 2000000000
        start pcmctl serve; sleep 1.5; until_it_counts; scrape; sleep 6; scrape""")
    assert_well_formed(second)
    check_rate(timing_bound, first.one(name, op="write"), second.one(name, op="write"), 2e9,
               rel=0.02)
    assert not second.find(name, direction="outbound") and not {BYTES, PEAK} & second.names
    assert second.one("pcmon_value_inexact", metric=name, op="write", status="estimated")
    refused = guest.run("pcmctl serve --resolution 1ms", check=False)
    assert refused.status == 2 and "--resolution needs the bytes of a port" in refused.stderr


@one_cpu("snr-1s")
def test_a_missing_view_is_left_out_and_explained_if_it_is_named(guest):
    (scrape,), _, notes = serve(guest, """modprobe pcmon
        start pcmctl serve; sleep 1.5; until_it_counts; scrape""")
    assert BYTES in scrape.names and "pcmon_memory_bytes_total" not in scrape.names
    assert "leaving out the memory view" in notes
    assert "pcmon_view_unavailable" not in scrape.names
    for views in ("pcie,memory", "memory"):
        (scrape,), _, _ = serve(guest, f"start pcmctl serve --views {views}; sleep 4; scrape")
        assert_well_formed(scrape)
        assert scrape.one("pcmon_up").value == 1 and (BYTES in scrape.names) == ("pcie" in views)
        assert "no memory controller" in scrape.one("pcmon_view_unavailable",
                                                    view="memory").labels["message"]


def test_an_interval_that_a_reader_may_not_have_ends_it(guest):
    status, _, errors = guest.run(f"modprobe pcmon; {PERFMON_ONLY} pcmctl serve --interval 500ms",
                                  check=False)
    assert status == 1 and "permission denied" in errors and "CAP_SYS_ADMIN" in errors
