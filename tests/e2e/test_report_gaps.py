# SPDX-License-Identifier: GPL-2.0-only
"""Reports of multiplexed values, which most samples lack, and of links that change."""

import base64
import csv
import json
import re
import struct

import pytest

from recordings import UNAVAILABLE, samples, synthesize
from test_report import bursts, decode_trace, figures, run
from traffic import devices, flows, one_cpu, row_of, rows, seconds, value
from traffic import samples as parse

DRIVE = "0000:65:00.0"
UNITS = {"kB": 1e3, "MB": 1e6, "GB": 1e9, "ms": 1e-3, "us": 1e-6}


def quantity(cell):
    number, unit = re.fullmatch(r"\??([\d.]+) (\w+)(?:/s)?~?", cell).groups()
    return float(number) * UNITS[unit]


def record(guest, path, script):
    """The script leaves its recording in the file 'run'."""
    path.write_bytes(base64.b64decode(guest.run(f"modprobe pcmon\n{script}\nbase64 run").stdout))
    return path


def report(path, *arguments, **options):
    done = run(path, *arguments, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


def section(text, words):
    """The paragraph with a table that has these words."""
    (found,) = [part for part in text.split("\n\n") if words in part and "  metric  " in part]
    return found


def mean_of(text, metric):
    """Returns the mean from the first row that has the metric."""
    return quantity(next(line for line in figures(text) if line[0] == metric)[1])


@one_cpu("icx-1s-nvme")
@pytest.mark.debug_budget
def test_ten_bursts_on_a_shared_stack_are_ten_in_every_format(guest, tmp_path, timing_bound):
    """The recording starts between two bursts. It cannot afford a sample every millisecond."""
    path = record(guest, tmp_path / "r.pcmon", f"""
        xeonsim flow {DRIVE} inbound_write 6000000000 200000 20000
        xeonsim cost 1000; sleep 0.05; pcmctl record -o run -t 2s""")
    text = report(path)
    listed = bursts(text)
    amounts = [quantity(line[3]) for line in listed]
    assert amounts == [pytest.approx(1.2e8, rel=0.1)] * 10
    with timing_bound:  # longer time slices leave more to the estimates
        assert "inbound_write: 10 bursts above" in text
        assert amounts == [pytest.approx(1.2e8, rel=0.02)] * 10
        assert [quantity(line[1]) for line in listed] == [pytest.approx(0.02, rel=0.05)] * 10
    mean = mean_of(text, "inbound_write")
    assert mean == pytest.approx(0.6e9, rel=0.01)

    found = parse(report(path, "-f", "json", "--to", "1.98s"))
    rates = [value(row_of(sample, DRIVE), "inbound_write") for sample in found]
    moved = sum(rate * seconds(sample) for rate, sample in zip(rates, found))
    assert moved / 2 == pytest.approx(mean, rel=0.01)
    lines = [line for line in csv.DictReader(report(path, "-f", "csv", "--to", "1.98s").split("\n"))
             if line["scope"] == "system"]
    assert [int(line["inbound_write"]) for line in lines] == rates
    names = [packet.get("track_event", {}).get("name")
             for packet in decode_trace(report(path, "-f", "perfetto", text=False))]
    assert names.count("burst (estimated)") == 10
    page = report(path, "--html")
    assert "inbound_write: 10 bursts above" in page
    plotted = base64.b64decode(re.search(r'"mean":"([^"]*)"', page)[1] + "==")
    assert struct.unpack_from(f"{len(rates)}f", plotted) == pytest.approx(rates, rel=1e-6, abs=1)


@one_cpu("icx-1s-zoo")
def test_a_report_has_the_bytes_of_the_modules_totals_though_rotations_are_long(guest, tmp_path):
    """Both hold the same estimates, and differ only in how they weigh the rotations."""
    addresses = [device.address for device in devices(guest)]
    traffic = flows({(address, "inbound_write"): 2 * 10**9 for address in addresses},
                    "100000 10000")
    # The traffic ends first, since a burst in that last rotation would weigh more than its time.
    guest.put("/tmp/job", "sleep 9\n" + flows({(one, "inbound_write"): 0 for one in addresses})
              + "sleep 0.3")
    path = record(guest, tmp_path / "r.pcmon",
                  f"{traffic}pcmctl record -o run pcie,memory,ddio -i 1ms -- sh -e /tmp/job")
    *rates, totals = parse(report(path, "-f", "json"))
    (system,) = rows(totals, "system")
    for metric in "inbound_write", "ddio_write":
        values = [value(rows(sample, "system")[0], metric) for sample in rates]
        assert None not in values
        moved = sum(rate * seconds(sample) for rate, sample in zip(values, rates))
        assert moved == pytest.approx(value(system, metric), rel=0.03)
    assert mean_of(section(report(path), "System\n"), "inbound_write") == pytest.approx(
        value(system, "inbound_write") / seconds(totals), rel=0.03)


@one_cpu("icx-1s-zoo")
def test_the_mean_of_eleven_steady_devices_is_their_sum(guest, tmp_path):
    traffic = flows({(device.address, "inbound_write"): 2 * 10**8 for device in devices(guest)})
    text = report(record(guest, tmp_path / "r.pcmon",
                         f"{traffic}pcmctl record -o run pcie,memory,ddio -t 1s"))
    assert mean_of(section(text, "System\n"), "inbound_write") == pytest.approx(2.2e9, rel=0.01)
    assert "not counted in this sample" not in text


def test_a_recording_without_spans_has_its_gaps_filled(tmp_path):
    """A gap takes the value that ends it, and the last gap the value before it."""
    path = synthesize(tmp_path / "r.pcmon", [
        samples(88, 0), "gap 4", samples(1, 8e9), "gap 4", samples(1, 12e9), "gap 2"])
    text = report(path)
    assert mean_of(text, "inbound_write") == (5 * 8e9 + 7 * 12e9) / 100
    assert bursts(text)[-1] == ["0.001760 s", "240 us", "12.0 GB/s~", "2.48 MB~"]
    last = json.loads(report(path, "-f", "json", "--to", "1.78ms").splitlines()[-1])
    assert value(rows(last, "system")[0], "inbound_write") == 8e9


def test_a_bursts_edges_are_placed_within_their_samples(tmp_path):
    """The burst fills a tenth of the sample before its five whole ones, and half of the next."""
    text = report(synthesize(tmp_path / "r.pcmon", [
        samples(90, 1e9), samples(1, 2e9), samples(5, 11e9), samples(1, 6e9), samples(9, 1e9)]))
    assert bursts(text)[-1] == ["0.001818 s", "112 us", "11.0 GB/s", "1.23 MB"]


def test_bursts_beside_a_sample_without_a_value_are_not_exact(tmp_path):
    text = report(synthesize(tmp_path / "r.pcmon", [
        samples(90, 0), samples(5, 8e9), samples(1, 0, status=UNAVAILABLE), samples(5, 8e9)]))
    assert re.search(r"2 bursts above .* \(estimated\)", text)
    assert [line[-1] for line in bursts(text)] == ["800 kB~"] * 2


@pytest.mark.parametrize("arguments, found", [
    (["--threshold", "50%"], "2 bursts above 14.0 GB/s (1.75 GB/s while the link was slowest)"),
    ([], "2 bursts above 6.00 GB/s (2.80 GB/s while the link was slowest)")])
def test_a_threshold_is_a_share_of_the_link_as_it_was(tmp_path, arguments, found):
    """3 GB/s nearly fills the slow link, and is little for the fast one."""
    text = report(synthesize(tmp_path / "r.pcmon", [
        "link 3.5e9", samples(10, 3e9), "link 28e9", samples(100, 3e9), samples(5, 20e9)]),
        *arguments)
    assert found in " ".join(text.split())
    assert [line[:2] for line in bursts(text)] == [["0.002200 s", "100 us"],
                                                   ["0.000000 s", "200 us"]]
