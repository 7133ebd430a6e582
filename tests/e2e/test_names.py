# SPDX-License-Identifier: GPL-2.0-only
"""Names in UTF-8 pass through every output unchanged, and control characters are escaped."""

import json
import subprocess

import pytest

from recordings import pcmctl, samples, synthesize

NAMES = ["读取数据", "写入数据"]
CLEAR_SCREEN = "\x1b[2J"


def run(*words):
    return subprocess.run([pcmctl(), *words], capture_output=True, encoding="utf-8", timeout=60)


def write_calls(path, regions, encoding="utf-8"):
    rows = [f"{region},{1000 if call % 10 else 9000},{call % 3}\n"
            for region in regions for call in range(200)]
    path.write_text("region,duration_ns,page-faults\n" + "".join(rows), encoding=encoding)
    return path


def test_region_names_stay_apart_and_cannot_control_the_terminal(tmp_path):
    path = write_calls(tmp_path / "calls.csv", [*NAMES, f"a{CLEAR_SCREEN}"])
    text, lines = run("regions", path).stdout, run("regions", path, "-f", "json").stdout
    assert all(name in text and name in lines for name in NAMES)
    assert r"a\x1b[2J" in text and "\x1b" not in text + lines
    assert set(NAMES) < {json.loads(line)["region"] for line in lines.splitlines()}


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "utf-16-be"])
def test_a_region_file_in_utf_16_is_refused_with_the_cause(tmp_path, encoding):
    done = run("regions", write_calls(tmp_path / "calls.csv", ["read"], encoding))
    assert (done.returncode, done.stdout) == (1, "")
    assert "UTF-16" in done.stderr and "UTF-8" in done.stderr


@pytest.mark.parametrize("output", ["text", "csv", "json", "html", "summary-json"])
def test_a_devices_name_passes_through_a_report(tmp_path, output):
    path = synthesize(tmp_path / "r.pcmon", [samples(10, 1e9)], device=f"网卡é{CLEAR_SCREEN}")
    done = run("report", path, "--format", output)
    assert done.returncode == 0 and "网卡é" in done.stdout and "\x1b" not in done.stdout
