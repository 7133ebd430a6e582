# SPDX-License-Identifier: GPL-2.0-only
"""`timing_bound` excuses a missed bound on the debug kernel, and nothing else anywhere."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from common import REPO
from kernels import DEBUG

# These run in a pytest of their own, with the real conftest.py and a guest that boots nothing.
CASES = """
from types import SimpleNamespace
import pytest
from session import GuestError

pytestmark = pytest.mark.guest("none")

@pytest.fixture
def guest(request):
    return SimpleNamespace(boot=request.param)

def test_met(guest, timing_bound):
    with timing_bound:
        assert True

def test_missed(guest, timing_bound):
    with timing_bound:
        assert 30 < 20

def test_wrong_count_after_a_miss(guest, timing_bound):
    with timing_bound:
        assert 30 < 20
    assert 1 == 2

def test_key_error(guest, timing_bound):
    with timing_bound:
        assert {}["key"]

def test_failed_command(guest, timing_bound):
    with timing_bound:
        raise GuestError("exit status 1")

def test_slow_command(guest, timing_bound):
    timing_bound.check_amount(3100, rate=1000, seconds=3)

def test_wrong_amount(guest, timing_bound):
    timing_bound.check_amount(6000, rate=1000, seconds=3)

@pytest.mark.skip("a reason to be shown")
def test_skipped(guest):
    pass
"""


@pytest.mark.parametrize("kernel, missed", [("6.12", "FAILED"), (DEBUG, "XFAIL")])
def test_only_a_missed_bound_is_excused_and_skips_are_explained(tmp_path, kernel, missed):
    (tmp_path / "test_cases.py").write_text(CASES)
    search_path = f"{Path(__file__).parent}:{REPO}/tests/vm"
    output = subprocess.run(
        [sys.executable, "-m", "pytest", "-c", REPO / "setup.cfg", "--rootdir", tmp_path,
         "-p", "conftest", "-p", "no:cacheprovider", "--verbose", f"--kernel={kernel}", tmp_path],
        env={"PATH": os.environ["PATH"], "PYTHONPATH": search_path}, cwd=tmp_path, text=True,
        stdout=subprocess.PIPE).stdout
    assert dict(re.findall(r"::test_(\w+)\[\S+ ([A-Z]+)\b", output)) == {
        "met": "PASSED", "missed": missed, "slow_command": missed, "skipped": "SKIPPED",
        "wrong_count_after_a_miss": "FAILED", "key_error": "FAILED", "failed_command": "FAILED",
        "wrong_amount": "FAILED"}, output
    assert re.search(r"^SKIPPED .*: a reason to be shown$", output, re.M)
