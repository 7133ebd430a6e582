# SPDX-License-Identifier: GPL-2.0-only
"""What a recording keeps of the command in pcmctl record -- COMMAND, and how reports show it."""

import re

import pytest

from recordings import samples, synthesize
from test_recording_format import VERSION_1, chunks
from test_report import HOSTILE, TAMED, browse, figures, prose
from test_report_gaps import quantity, record, report
from test_report_overview import summary
from traffic import one_cpu

NIC, GPU = "0000:17:00.0", "0000:31:00.0"
ICE_LAKE = one_cpu("icx-1s-nvme")
TRAFFIC = f"xeonsim flow {NIC} inbound_write 2000000000; xeonsim flow {GPU} inbound_read 6000000000"


def facts(text):
    return dict(line for line in figures(text) if len(line) == 2)


def commands_in(path):
    """The C chunks, read as the manual describes them."""
    found = []
    for kind, payload in chunks(path.read_bytes(), minor=2):
        if kind == "C":
            *numbers, count = payload.numbers("BBIH")
            found.append((*numbers, payload.strings(count)))
        payload.read()
    return found


@ICE_LAKE
@pytest.mark.debug_budget
def test_a_report_has_the_command_its_status_and_its_totals_but_no_argument(guest, tmp_path):
    """The samples end before the command does, and the totals go on."""
    path = record(guest, tmp_path / "r.pcmon", f"""{TRAFFIC}
        pcmctl record -o run -i 10ms -t 100ms -- /bin/sh -c 'sleep 1; exit 7' s3cret ||
            test $? = 7""")
    assert b"s3cret" not in path.read_bytes() and b"/bin" not in path.read_bytes()
    assert commands_in(path) == [(0, 0, 3, ["sh"]), (1, 7, 3, ["sh"])]
    found = summary(path)
    seconds = found["command"].pop("seconds")
    assert found["command"] == {"words": ["sh"], "omitted_arguments": 3, "exit_status": 7}
    assert seconds > 1 and found["recording"]["samples"] == 10
    assert found["rows"][0]["metrics"]["inbound_read"]["total"] == {
        "value": pytest.approx(6e9 * seconds, rel=0.01), "unit": "B", "status": "exact"}

    text = report(path).split("\n\n")[1]
    assert facts(text)["Command"].startswith("sh (3 arguments not stored")
    assert re.fullmatch(r"with status 7, after 1(\.\d+)? s", facts(text)["Ended"])
    totals = re.findall(r"(\S+): (\w+) ([\d.]+ GB)\n", text + "\n")
    assert [(name, metric, quantity(amount) / seconds) for name, metric, amount in totals] == [
        ("31:00.0", "inbound_read", pytest.approx(6e9, rel=0.01)),
        ("eth0", "inbound_write", pytest.approx(2e9, rel=0.01))]
    assert "Totals" not in report(path, "--to", "50ms")


@ICE_LAKE
def test_arguments_are_stored_on_request_and_a_signal_is_no_status(guest, tmp_path):
    """A trigger holds the start of the file back, which must not lose the command."""
    path = record(guest, tmp_path / "r.pcmon", f"""{TRAFFIC}
        pcmctl record -o run --save-arguments --trigger 'inbound_write>1GB/s' -- \\
            /bin/sh -c 'sleep 0.2; kill $$' '' || test $? = 143""")
    command = summary(path)["command"]
    assert command["words"] == ["/bin/sh", "-c", "sleep 0.2; kill $$", ""]
    assert (command["signal"], command.get("exit_status")) == (15, None)
    shown = facts(report(path))
    assert shown["Command"] == "/bin/sh -c 'sleep 0.2; kill $$' ''"
    assert shown["Ended"].startswith("by signal 15 (Terminated), after ")


@ICE_LAKE
def test_the_manual_describes_the_snapshots(guest, tmp_path):
    path = record(guest, tmp_path / "r.pcmon", f"""{TRAFFIC}
        xeonsim read-request {NIC} 1024; xeonsim line-rate {NIC} 100000; xeonsim iommu {NIC} DMA-FQ
        pcmctl record -o run -i 100ms -t 1s""")
    snapshots = []
    for kind, payload in chunks(path.read_bytes(), minor=2):
        if kind == "H":
            functions = [(payload.numbers("3Ii13I7Q3d"), payload.strings(5))
                         for _ in range(payload.numbers("QH")[1])]
            snapshots.append(functions)
        else:
            payload.read()
    assert len(snapshots) == 2 and commands_in(path) == []
    numbers, names = next(function for function in snapshots[1] if function[1][1] == NIC)
    assert (names[0], names[3]) == ("DMA-FQ", "eth0")
    assert (numbers[2], numbers[8], numbers[9], numbers[11]) == (0x020000, 2, 256, 1024)
    assert numbers[-3:] == (pytest.approx(2e9 * 31 / 32, rel=0.01), 0, 12.5e9)
    port, _ = snapshots[1][numbers[0]]
    assert (port[1] & 3, port[4:8]) == (3, (16000, 16, 16000, 16))


def test_a_command_line_stays_text(tmp_path):
    path = synthesize(tmp_path / "r.pcmon", [
        samples(10, 1e9), "totals", f"command 0 echo\t{HOSTILE}\tit's"])
    text = report(path)
    assert re.fullmatch(r"[ -~\n]*", text)
    assert rf"echo '{TAMED}\x1b[2J\xc2\x9b' 'it'\''s'" in prose(text)
    assert summary(path)["command"]["words"] == ["echo", rf"{TAMED}\x1b[2J\xc2\x9b", "it's"]
    page = tmp_path / "r.html"
    report(path, "--html", "-o", page)
    seen = browse(page, 0, "outline.js")
    assert TAMED in seen["sections"][1]["text"]
    assert "eth0: inbound_write 1.00 GB" in seen["sections"][1]["text"]
    assert (seen["foreignElements"], seen["hacked"]) == (0, False)


def test_a_long_command_line_is_whole_only_with_all(tmp_path):
    path = synthesize(tmp_path / "r.pcmon", [
        samples(10, 1e9), "totals", "command 0 job\t" + "word " * 100 + "last"])
    assert "...\nEnded" in report(path) and "word last'" in prose(report(path, "--all"))


def test_a_recording_that_lacks_the_end_of_its_command_claims_no_status(tmp_path):
    path = synthesize(tmp_path / "r.pcmon", ["command -1 job", samples(10, 1e9)])
    shown = facts(report(path))
    assert (shown["Command"], shown["Ended"]) == ("job", "after the last sample of this report")
    assert summary(path)["command"] == {"words": ["job"], "omitted_arguments": 0}


def test_version_1_has_its_totals_without_the_command():
    shown = facts(report(VERSION_1))
    assert [shown[label] for label in ("Command", "Ended", "Totals")] == [
        "not stored in this recording", "after 157 ms",
        "eth0: inbound_write 382 MB, inbound_read 157 MB"]
    assert summary(VERSION_1)["rows"][0]["metrics"]["inbound_write"]["total"]["value"] == 382461600
