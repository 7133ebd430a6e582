# SPDX-License-Identifier: GPL-2.0-only
"""A report answers first: the findings and the busy devices, as text, as a page and as JSON."""

import json
import re

import pytest

from recordings import DISTURBED, ORIGIN_NS, samples, synthesize
from test_report import BURSTY, browse, bursts, figures, prose, run
from test_report_gaps import mean_of, record, report, section
from traffic import devices, flows, near, one_cpu, two_sockets

NIC, GPU = "0000:17:00.0", "0000:31:00.0"  # on icx-1s-nvme
STORAGE_NIC, SWITCHED_NIC, NARROW_GPU = "0000:39:00.0", "0000:0c:00.0", "0000:26:00.0"
SCREEN_LINES, SCREEN_COLUMNS = 50, 100


def summary(path, *arguments):
    (line,) = report(path, "-f", "summary-json", *arguments).splitlines()
    return json.loads(line)


@two_sockets("spr-2s-gpu")
def test_one_busy_nic_of_a_large_server_takes_one_screen(guest, tmp_path):
    path = record(guest, tmp_path / "r.pcmon", f"""
        xeonsim flow {STORAGE_NIC} inbound_write 11000000000
        xeonsim flow {STORAGE_NIC} inbound_read 2000000000
        xeonsim flow {STORAGE_NIC} iotlb_lookup 50000000
        xeonsim flow {STORAGE_NIC} iotlb_miss 100000
        xeonsim memory 0 20000000000 10000000000; xeonsim memory 1 2000000000 1000000000
        pcmctl record -o run pcie,iio,ddio,memory -i 200ms -t 3s""")
    text, whole = report(path), report(path, "--all")
    lines = text.splitlines()
    assert len(lines) <= SCREEN_LINES and max(map(len, lines)) <= SCREEN_COLUMNS
    assert lines[0].startswith("1 problem found") and "among 34 devices" in lines[0]
    assert re.fullmatch(rf"Problem +The link of {NARROW_GPU} .*\[link-width-lost\]", lines[1])
    nic = text.split("\n\n")[1]
    assert nic.startswith(f"{STORAGE_NIC} eth4 ")
    assert mean_of(nic, "inbound_write") == pytest.approx(11e9, rel=0.02)
    assert ["iotlb_miss_ratio (stack)", "0.2%~"] in [line[:2] for line in figures(nic)]
    assert ["ddio_write_hit_ratio", "90.0%~"] in [line[:2] for line in figures(text)]
    assert prose(text).count("it is multiplexed with other events") == 1
    for left_out in ["itom_miss", "imc0", "nvme4", "iotlb_lookup", "no burst", "Evidence",
                     "remote-dma"]:
        assert left_out not in text and left_out in whole
    assert "itom_miss: no burst above 1.00 G/s" in report(path, "--threshold", "itom_miss=1G")

    found = summary(path)
    assert [(one["id"], one["devices"]) for one in found["findings"]] == [
        ("link-width-lost", [NARROW_GPU])]
    assert "remote-dma" in [one["id"] for one in found["unchecked"]]
    assert [row["devices"][0]["address"] for row in found["rows"] if "busy" in row] == [STORAGE_NIC]


@one_cpu("spr-1s-gpu")
def test_the_busy_device_behind_a_switch_is_named(guest, tmp_path):
    """The model's NIC counts 31 of every 32 bytes, since the rest are descriptors."""
    path = record(guest, tmp_path / "r.pcmon", f"""
        xeonsim flow {SWITCHED_NIC} inbound_write 3200000000
        pcmctl record -o run -i 100ms -t 1s""")
    heading = report(path).split("\n\n")[1].splitlines()[0]
    assert re.fullmatch(r"6 devices: 0b:00.0, eth0, .*\. Own counts: eth0 3\.1\d GB/s~", heading)
    assert "Own counts" not in report(path, "--from", "0.5s")


@one_cpu("icx-1s-nvme")
def test_devices_are_ranked_and_the_lesser_get_a_line(guest, tmp_path):
    addresses = [device.address for device in devices(guest)]
    rates = dict(zip(addresses[::-1], [5e9, 4e9, 3e9, 2e9, 1e9, 1e6], strict=False))
    traffic = flows({(address, "inbound_write"): int(rate) for address, rate in rates.items()})
    path = record(guest, tmp_path / "r.pcmon", f"{traffic}pcmctl record -o run -i 100ms -t 1s")
    text = report(path)
    ranked = list(rates)
    assert re.findall(r"(?m)^(0000:\S+) ", text) == ranked[:4]
    for address in ranked[:4]:
        assert mean_of(section(text, address), "inbound_write") == pytest.approx(
            rates[address], rel=0.02)
    assert re.search(r"\nOthers +\S+: inbound_write 1.00 GB/s~?\n"
                     r" +\S+: inbound_write 1.00 MB/s~?\n\n", text)
    assert mean_of(section(text, "System\n"), "inbound_write") == pytest.approx(15e9, rel=0.02)
    assert [row["devices"][0]["address"] for row in summary(path)["rows"] if "busy" in row] == (
        ranked[:5])
    assert re.findall(r"(?m)^(0000:\S+) ", report(path, "--threshold", "500kB/s")) == ranked


@one_cpu("icx-1s-nvme")
def test_the_page_has_a_devices_bytes_misses_and_latency_on_one_time_axis(guest, tmp_path):
    """Every write misses the cache. A hit ratio of zero must not pass for an idle metric."""
    path = record(guest, tmp_path / "r.pcmon", f"""
        xeonsim flow {NIC} inbound_write 8000000000; xeonsim ddio {NIC} 0 0
        xeonsim flow {NIC} iotlb_lookup 1000000; xeonsim flow {NIC} iotlb_miss 50000
        xeonsim flow {NIC} iotlb_hit 950000; xeonsim latency {NIC} write 1500
        pcmctl record -o run pcie,iio,ddio,latency -i 250ms -t 3s""")
    assert ["ddio_write_hit_ratio", "0.0%~"] in [line[:2] for line in figures(report(path))]
    page = tmp_path / "r.html"
    report(path, "--html", "-o", page)
    findings, nic, *rest = browse(page, 1.6, "outline.js")["sections"]
    assert findings["heading"].startswith("1 problem found") and "[ddio-misses]" in findings["text"]
    assert nic["heading"].startswith(f"{NIC} eth0")
    assert [(plot["title"], plot["names"]) for plot in nic["plots"]] == [
        ("Bytes", ["inbound_write"]),
        ("Misses", ["iotlb_miss_ratio (stack)", "ddio_write misses (socket)"]),
        ("Misses", ["iotlb_miss (stack)"]), ("Latency", ["write_latency (stack)"])]
    assert [plot["hasTimeAxis"] for plot in nic["plots"]] == [False, False, False, True]
    assert len({plot["x"] for plot in nic["plots"]}) == 1
    tips = [re.match(r"(.*): \??([\d.]+) ?([^,]*)", line).groups() for line in nic["tip"][1:]]
    assert [(name, float(number), unit) for name, number, unit in tips] == [
        ("inbound_write", 8, "GB/s"), ("iotlb_miss_ratio (stack)", near(5), "%"),
        ("ddio_write misses (socket)", 100, "%"), ("iotlb_miss (stack)", near(50), "k/s"),
        ("write_latency (stack)", near(1.5), "us")]
    assert not [one for one in rest if GPU in one["text"]]

    report(path, "--html", "--all", "-o", page)
    _, first, *rest = browse(page, 1.6, "outline.js")["sections"]
    assert first["heading"] == nic["heading"] and [one for one in rest if GPU in one["text"]]


def test_the_json_summary_has_the_statistics_and_the_bursts(tmp_path):
    path = synthesize(tmp_path / "r.pcmon", ["port nvme0", *BURSTY])
    found = summary(path)
    assert found["findings"] == [] and "command" not in found
    assert found["recording"] == {
        "host": "synthetic", "cpu_name": "Synthetic Xeon", "views": ["pcie"],
        "time": "2023-11-14T23:36:40.000Z", "start_ns": ORIGIN_NS, "end_ns": ORIGIN_NS + 50_000_000,
        "interval_ns": 20_000, "longest_ns": 20_000, "samples": 2500, "lost": 0, "slowed": 0,
        "recorded_ns": 50_000_000, "firings_ns": []}
    port, system = found["rows"]
    assert (port["busy"], port["devices"][0]["kernel_names"]) == (True, ["eth0"])
    assert (system["scope"], system["metrics"]["inbound_write"]["mean"]) == ("system", 1416e6)
    assert port["metrics"]["inbound_read"]["peak"] == 0
    assert port["metrics"]["inbound_write"] == {
        "unit": "B/s", "status": "exact", "statuses": {"exact": {"seconds": 0.05}},
        "mean": 1416e6, "p50": 1e9, "p99": 20e9, "p999": 20e9, "peak": 20e9,
        "peak_ns": ORIGIN_NS + 20_000_000, "amount": 70.8e6,
        "bursts": {"threshold": 5e9, "count": 2, "seconds": 0.0012, "largest": [
            {"start_ns": ORIGIN_NS + 20_000_000, "end_ns": ORIGIN_NS + 21_000_000, "peak": 20e9,
             "amount": 20e6, "lost": 0},
            {"start_ns": ORIGIN_NS + 41_000_000, "end_ns": ORIGIN_NS + 41_200_000, "peak": 10e9,
             "amount": 2e6, "lost": 0}]}}
    assert summary(path, "--all")["rows"][2]["devices"][0]["kernel_names"] == ["nvme0"]
    assert summary(path, "--threshold", "15GB/s")["rows"][0]["metrics"]["inbound_write"][
        "bursts"]["count"] == 1


def test_the_json_summary_gives_no_figure_for_disturbed_samples(tmp_path):
    path = synthesize(tmp_path / "r.pcmon", [samples(50, 900e9, 1e9, status=DISTURBED)])
    assert summary(path)["rows"][0]["metrics"]["inbound_write"] == {
        "unit": "B/s", "status": "disturbed",
        "statuses": {"disturbed": {"seconds": 0.001, "reason": "as scripted"}}}


def test_only_the_largest_bursts_of_one_metric_are_listed_unless_asked_for(tmp_path):
    path = synthesize(tmp_path / "r.pcmon", [samples(90, 0), samples(10, 5e9, 9e9), samples(9, 0)])
    text = report(path)
    assert "inbound_write: 1 burst" in text and "inbound_read: 1 burst" in text
    assert [line[2] for line in bursts(text)] == ["9.00 GB/s"]
    for arguments in ["--all"], ["--threshold", "1GB/s"]:
        assert [line[2] for line in bursts(report(path, *arguments))[:2]] == [
            "5.00 GB/s", "9.00 GB/s"]


def test_an_idle_machine_is_said_to_be_idle(tmp_path):
    text = report(synthesize(tmp_path / "r.pcmon", [samples(10, 0)]))
    assert "No device was seen to move bytes." in text and "eth0" not in text


def test_the_part_before_a_files_damage_can_still_be_summarised(tmp_path):
    path = synthesize(tmp_path / "r.pcmon", [samples(5000, 2e9)])
    data = bytearray(path.read_bytes())
    data[-100] ^= 1
    path.write_bytes(data)
    assert "damaged" in run(path).stderr
    assert mean_of(report(path, "--to", "50ms"), "inbound_write") == 2e9
