# SPDX-License-Identifier: GPL-2.0-only
"""pcmctl report on the host, mostly of synthetic recordings, whose every sample is known."""

import ast
import base64
import csv
import json
import os
import pty
import re
import shutil
import subprocess
from urllib.parse import unquote

import pytest

from common import REPO
from kernels import DEBUG
from recordings import (DISTURBED, ESTIMATED, INTERVAL_NS, ORIGIN_NS, UNAVAILABLE, pcmctl, samples,
                        synthesize)
from traffic import one_cpu

FIXTURES = REPO / "tests/report"
HOSTILE = '=1+1 </script><img src=x onerror="hacked=1"><!--<script><b>\x1b[2J\x9b'
TAMED = HOSTILE.split("\x1b")[0]
MONOTONIC = 3
# Bursts of 1 ms at 20 GB/s from 20 ms on, and of 0.2 ms at 10 GB/s from 41 ms on.
BURSTY = [samples(1000, 1e9), samples(50, 20e9), samples(1000, 1e9), samples(10, 10e9),
          samples(440, 1e9)]


def run(*arguments, **options):
    return subprocess.run([pcmctl(), "report", *arguments], stderr=subprocess.PIPE,
                          **{"stdout": subprocess.PIPE, "text": True, **options})


@pytest.fixture
def report(tmp_path):
    def make(lines, *arguments, device="eth0", **options):
        done = run(synthesize(tmp_path / "r.pcmon", lines, device), *arguments, **options)
        assert done.returncode == 0, done.stderr
        return done.stdout
    return make


def figures(text):
    """The cells of each line of the tables."""
    return [re.split(r"  +", line.strip()) for line in text.splitlines() if "  " in line.strip()]


def bursts(text):
    """The cells of each listed burst."""
    return [line for line in figures(text) if re.fullmatch(r"[\d.]+ s", line[0])]


def prose(text):
    """The text without its line breaks."""
    return " ".join(text.split())


def test_summary_has_the_statistics_and_the_bursts(report):
    text = report([*BURSTY, "totals"])
    assert "2500 over 50 ms" in text and "20 us achieved" in text
    assert ["Lost", "none"] in figures(text)
    name, mean, p50, p99, p999, peak, moment = next(
        line for line in figures(text) if line[0] == "inbound_write")
    assert (mean, p50, p99, p999, peak, moment) == (
        "1.42 GB/s", "1.00 GB/s", *["20.0 GB/s"] * 3, "0.020000 s")
    assert "2 bursts above 5.00 GB/s, for 2.4% of the time" in text
    assert bursts(text) == [["0.020000 s", "1 ms", "20.0 GB/s", "20.0 MB"],
                            ["0.041000 s", "200 us", "10.0 GB/s", "2.00 MB"]]


def test_repeated_sums_and_idle_metrics_are_left_out_unless_asked_for(report):
    text = report(BURSTY)
    assert "System" not in text and "inbound_read" not in text and "--all adds" in text
    text = report(BURSTY, "--all")
    assert "System" in text
    assert [line[0] for line in figures(text)].count("inbound_read") == 2


def test_a_loss_is_counted_and_weighs_as_its_time(report):
    text = report([samples(100, 1e9), samples(1, 3e9, lost=299)])
    assert "299 in 1 place" in text and "20 us achieved" in text
    assert ["inbound_write", "2.50 GB/s", "3.00 GB/s"] in [line[:3] for line in figures(text)]


def test_doubtful_samples_never_look_clean(report):
    lines = [samples(50, 2e9), samples(25, 0, status=UNAVAILABLE),
             samples(5, 900e9, status=DISTURBED), samples(20, 2e9, status=ESTIMATED)]
    text, whole = report(lines), report(lines, "--all")
    for output in text, whole:
        assert ["inbound_write", *["2.00 GB/s~"] * 5, "0.000000 s"] in figures(output)
        for words in ["unavailable for 25%", "disturbed for 5%", "estimated for 20%"]:
            assert words in output.lower()
    assert not bursts(text) and "inbound_write: no burst" in whole
    for status, read, word in [(UNAVAILABLE, 1e9, "unavailable"), (UNAVAILABLE, 0, "unavailable"),
                               (DISTURBED, 0, "disturbed")]:
        lines = [samples(10, 0, read, status=status)]
        text = report(lines)
        assert f"{word.title()} throughout, on eth0: as scripted (inbound_write)." in text
        assert "inbound_write" not in [line[0] for line in figures(text)]
        assert f"inbound_write is {word} throughout: as scripted" in report(lines, "--all")


def test_a_row_is_followed_when_another_takes_its_position(report):
    text = report([samples(100, 1e9), "port nvme0", samples(100, 3e9)])
    assert "eth0" in text and "nvme0" not in text
    assert [line[1] for line in figures(text) if line[0] == "inbound_write"] == ["2.00 GB/s"]


@pytest.mark.parametrize("threshold, found", [
    ("15GB/s", "1 burst above 15.0 GB/s"), ("25%", "2 bursts above 7.00 GB/s"),
    ("inbound_write=80%", "no burst above 22.4 GB/s"),
    ("inbound_write > 100Gb/s", "1 burst above 12.5 GB/s"),
    ("inbound_read=1GB/s", "2 bursts above 5.00 GB/s")])
def test_threshold(report, threshold, found):
    assert f"inbound_write: {found}" in report(BURSTY, "--threshold", threshold)


def test_all_bursts_are_counted_and_the_largest_listed(report):
    lengths = [(7 * i) % 25 + 1 for i in range(25)]
    text = report([line for length in lengths for line in (samples(99, 0), samples(length, 9e9))])
    assert "25 bursts" in text
    assert [line[1] for line in bursts(text)] == [f"{20 * n} us" for n in range(25, 15, -1)]


def test_a_window_keeps_the_times_of_the_whole(report):
    text = report(BURSTY, "--from", "30ms", "--to", "45ms")
    assert "750 over 15 ms" in text
    assert bursts(text) == [["0.041000 s", "200 us", "10.0 GB/s", "2.00 MB"]]


def test_a_file_that_is_cut_short_says_so(tmp_path):
    path = synthesize(tmp_path / "r.pcmon", [samples(50000, 1e9, noise=1e9)])
    assert "Cut short" not in run(path).stdout
    os.truncate(path, path.stat().st_size // 2)
    assert "Cut short" in run(path).stdout
    done = run(path, "--format", "json")
    assert done.returncode == 0 and "cut short" in done.stderr
    assert 20000 < len(done.stdout.splitlines()) <= 25000


def test_csv_and_json_have_every_sample(report):
    lines = [samples(2, 1e9, 5), samples(1, 0, status=UNAVAILABLE, lost=3), "totals"]
    rows = [row for row in csv.DictReader(report(lines, "-f", "csv").splitlines())
            if row["scope"] == "port"]
    assert [(row["kind"], row["lost"], row["inbound_write"], row["inbound_write_status"])
            for row in rows[:3]] == [("rate", "0", "1000000000", "exact")] * 2 + [
                ("rate", "3", "", "unavailable")]
    frames = [json.loads(line) for line in report(lines, "-f", "json").splitlines()]
    assert [frame["end_ns"] for frame in frames] == [int(row["end_ns"]) for row in rows]
    metrics = [frame["rows"][1]["metrics"]["inbound_write"] for frame in frames]
    assert metrics[0] == {"value": 10**9, "unit": "B/s", "status": "exact", "coverage": 1}
    assert (metrics[2]["value"], metrics[3]["unit"]) == (None, "B")


@one_cpu("icx-1s-nvme")
def test_a_guests_recording_has_the_rows_of_watch_and_the_models_bursts(guest, tmp_path):
    """A sample is long enough for each of the drives' events to get a time slice."""
    watched, encoded = guest.run(f"""
        modprobe pcmon budget_percent={50 if guest.boot.kernel == DEBUG else 25}
        xeonsim flow 0000:17:00.0 inbound_write 10000000000 100000 20000
        pcmctl watch pcie,memory --format csv --interval 100ms --count 1
        pcmctl record -o bursts pcie,memory --interval 10ms --duration 400ms
        echo ===; base64 bursts""").stdout.split("===\n")
    path = tmp_path / "r.pcmon"
    path.write_bytes(base64.b64decode(encoded))
    live, replayed = (list(csv.reader(text.splitlines()))
                      for text in (watched, run(path, "-f", "csv").stdout))
    identity = slice(live[0].index("kind"), live[0].index("flags"))
    assert replayed[0] == live[0]
    assert [row[identity] for row in replayed[:len(live)]] == [row[identity] for row in live]
    _, nic, socket, _, _ = run(path).stdout.split("\n\n")  # after the findings, only two rows
    assert socket.startswith("Socket 0\n") and "memory_write" in socket  # the writes that miss
    assert "0000:17:00.0 eth0" in nic
    assert re.search(r"inbound_write: [45] bursts above 2.50 GB/s", nic)
    assert ["10.0 GB/s"] in [line[5:6] for line in figures(nic)]


def test_names_stay_text(report):
    outputs = {name: report(BURSTY, "-f", name, device=HOSTILE) for name in ["text", "csv", "json"]}
    for output in outputs.values():
        assert re.fullmatch(r"[ -~\n]*", output)
    assert TAMED in outputs["text"]
    assert list(csv.DictReader(outputs["csv"].splitlines()))[1]["device_names"].startswith(
        "'" + TAMED)
    device = json.loads(outputs["json"].splitlines()[0])["rows"][1]["devices"][0]
    assert " ".join(device["kernel_names"]).startswith(TAMED)


@pytest.mark.parametrize("arguments, status, words", [
    (["-f", "pdf"], 2, "choose from text, csv"), (["-f", "csv", "--html"], 2, "one format"),
    (["--threshold", "fast"], 2, "not a threshold"),
    (["--threshold", "writes=1GB/s"], 2, "one of: inbound_write inbound_read"),
    (["--from", "2s", "--to", "1s"], 2, "before --to"), (["--from", "9s"], 1, "no samples between"),
    (["-o", "r.pcmon"], 2, "the recording itself"), (["-o", "/dev/full"], 1, "No space left"),
    (["-o", "no/such"], 1, "cannot write to"), (["out.html"], 2, "second file")])
def test_refusals(tmp_path, arguments, status, words):
    path = synthesize(tmp_path / "r.pcmon", BURSTY)
    before = path.read_bytes()
    done = run(path, *arguments, cwd=tmp_path)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (status, "", 1)
    assert words in done.stderr and path.read_bytes() == before


@pytest.mark.parametrize("form", ["text", "csv"])
def test_an_empty_window_leaves_an_earlier_report_and_makes_no_new_one(tmp_path, form):
    path, old, new = synthesize(tmp_path / "r.pcmon", BURSTY), tmp_path / "old", tmp_path / "new"
    old.write_text("earlier")
    for output in old, new:
        assert run(path, "-f", form, "--from", "9s", "-o", output).returncode == 1
    assert old.read_text() == "earlier" and not new.exists()


def test_a_trace_is_not_written_to_a_terminal(tmp_path):
    with open((ends := pty.openpty())[0]), open(ends[1]) as terminal:
        done = run(synthesize(tmp_path / "r.pcmon", BURSTY), "-f", "perfetto", stdout=terminal)
    assert done.returncode == 2 and "give -o FILE" in done.stderr


def decode_trace(trace):
    """Decodes with protoc. A message becomes a dictionary, and a repeated field a list."""
    text = subprocess.run(["protoc", "--decode=Trace", "trace.proto"], cwd=FIXTURES, input=trace,
                          stdout=subprocess.PIPE, check=True).stdout.decode()
    stack = [{}]
    for line in map(str.strip, text.splitlines()):
        if line == "}":
            stack.pop()
            continue
        name, value = re.fullmatch(r"([a-z_]+):? (.*)", line).groups()  # unknown ones are numbers
        if value != "{":
            stack[-1][name] = value if name == "type" else ast.literal_eval(value)
        elif name in ("packet", "clocks", "debug_annotations"):
            stack[-1].setdefault(name, []).append({})
            stack.append(stack[-1][name][-1])
        else:
            stack.append(stack[-1].setdefault(name, {}))
    return stack[0]["packet"]


def test_trace_has_counters_and_slices_on_the_monotonic_clock(report):
    lines = [*BURSTY, samples(5, 0, status=UNAVAILABLE), samples(1, 2e9, lost=4)]
    first, *packets = decode_trace(report(lines, "-f", "perfetto", device=HOSTILE, text=False))
    assert first["clock_snapshot"] == {"primary_trace_clock": MONOTONIC, "clocks": [
        {"clock_id": MONOTONIC, "timestamp": ORIGIN_NS},
        {"clock_id": 1, "timestamp": ORIGIN_NS + 1700000000 * 10**9}]}
    tracks, events = {}, {}
    for packet in packets:
        assert packet["trusted_packet_sequence_id"] == first["trusted_packet_sequence_id"]
        if track := packet.get("track_descriptor"):
            assert track["uuid"] not in tracks and track.get("parent_uuid") in [None, *tracks]
            tracks[track["uuid"]] = track
            continue
        event = packet["track_event"]
        track = tracks[event["track_uuid"]]
        assert packet["timestamp_clock_id"] == MONOTONIC
        assert ("counter" in track) == (event["type"] == "COUNTER")
        events.setdefault(track["name"], []).append((
            (packet["timestamp"] - ORIGIN_NS) / INTERVAL_NS,
            event.get("double_counter_value", event.get("name", event["type"]))))
    assert events == {
        "recording": [(0, "recording"), (2510, "SLICE_END")],
        "inbound_write": [(0, 1e9), (1000, 20e9), (1050, 1e9), (2050, 10e9), (2060, 1e9),
                          (2505, 2e9)],
        "inbound_write bursts": [(1000, "burst"), (1050, "SLICE_END"), (2050, "burst"),
                                 (2060, "SLICE_END")],
        "inbound_write status": [(2500, "unavailable"), (2505, "SLICE_END")],
        "lost samples": [(2505, "lost"), (2510, "SLICE_END")]}
    counter = next(track for track in tracks.values() if "counter" in track)
    assert counter["counter"] == {"unit_name": "B/s"}
    assert TAMED in tracks[counter["parent_uuid"]]["name"]


def browse(page, fragment, script="probe.js"):
    """What the script saw on the page."""
    probe = (FIXTURES / script).read_text()
    page.write_text(page.read_text().replace("</body>", f"<script>{probe}</script></body>"))
    done = subprocess.run(
        [shutil.which("chromium") or "chromium", "--headless", "--disable-gpu", "--disable-quic",
         "--no-first-run", "--disable-background-networking", "--disable-component-update",
         "--disable-sync", *["--no-sandbox"] * (os.geteuid() == 0), "--enable-logging=stderr",
         f"--user-data-dir={page.parent}/profile", "--window-size=1200,900", "--dump-dom",
         f"{page.as_uri()}#{fragment}"], capture_output=True, text=True, timeout=300, check=True)
    assert not [line for line in done.stderr.splitlines() if "CONSOLE" in line]
    return json.loads(unquote(re.search(r"<body>seen:([^:]*):", done.stdout)[1]))


def test_page_keeps_one_spike_in_a_million_samples(report, tmp_path):
    page = tmp_path / "r.html"
    report([samples(200000, 1e9, noise=1e9), samples(100000, 0, status=UNAVAILABLE),
            samples(412345, 1e9, noise=1e9), samples(1, 21e9), samples(287654, 1e9, noise=1e9)],
           "--html", "-o", page, device=HOSTILE)
    assert page.stat().st_size < 4.2e6
    assert not re.search(r"https?:|\b(src|href)=[\"']", page.read_text())
    seen = browse(page, 5)

    for view, slack in [(seen["whole"], 0.04), (seen["zooms"][-1], 20e-6)]:
        assert view["values"][view["x"]] == pytest.approx(21e9, abs=0.3e9)
        assert view["time"] == pytest.approx(712345 * 20e-6, abs=slack)
        assert "inbound_write: 21 GB/s" in view["tip"]
    assert sum((value or 0) > 3e9 for value in seen["whole"]["values"]) == 1
    assert "coarser than the samples" in seen["whole"]["view"]
    assert "every sample" in seen["zooms"][-1]["view"]
    assert seen["reset"] == seen["whole"]["view"]
    assert seen["gap"]["value"] is None and "inbound_write: unavailable" in seen["gap"]["tip"]
    assert "21.0 GB/s" in seen["table"]
    assert TAMED in seen["heading"]
    assert (seen["foreignElements"], seen["hacked"], seen["requests"]) == (0, False, 0)
