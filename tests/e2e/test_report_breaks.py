# SPDX-License-Identifier: GPL-2.0-only
"""pcmctl report of a synthetic recording that leaves time out, as between a trigger's firings."""

import array
import base64
import re
import subprocess

import pytest

from recordings import pcmctl, samples, synthesize


def report(path, *arguments):
    return subprocess.run([pcmctl(), "report", path, *arguments], check=True, text=True,
                          capture_output=True).stdout


def test_a_burst_does_not_go_on_through_a_break(tmp_path):
    part = [samples(50, 20e9), samples(400, 0), samples(50, 20e9)]
    path = synthesize(tmp_path / "r", [*part, "skip 49000", *part])
    text = " ".join(report(path, "--all").split())
    assert "1000 over 20 ms, in 2 parts spread over 1 s" in text
    assert "inbound_write 4.00 GB/s" in text
    assert "4 bursts above 5.00 GB/s, for 20% of the time" in text


def test_no_point_of_a_coarse_plot_spans_a_break(tmp_path):
    page = report(synthesize(tmp_path / "r", [samples(3001, 1e9), "skip 50000"] * 100), "--html")
    found = (re.search(f'"{key}":"([^"]*)"', page)[1] for key in ("start", "end"))
    start, end = (array.array("d", base64.b64decode(times + "==")) for times in found)
    assert len(start) < 100_000
    assert sum(end) - sum(start) == pytest.approx(300_100 * 20e-6, rel=1e-4)
