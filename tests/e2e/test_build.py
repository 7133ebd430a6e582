# SPDX-License-Identifier: GPL-2.0-only
"""A user's build only warns, CI's build fails on a warning, and the demo installs little."""

import os
import re

import pytest

from common import REPO, call


def commands(tmp_path, *arguments):
    """Returns the commands that make would run, against a stub of the kernel's build folder."""
    (tmp_path / "Makefile").write_text("modules:\n")
    return call("env", "-u", "WERROR", "make", "--dry-run", f"BUILD={tmp_path}/build",
                f"KDIR={tmp_path}", *arguments).splitlines()


def compilations(lines):
    found = [line for line in lines if re.search(r" -o \S+ .*\.c$", line)]
    assert found
    return found


def test_plain_make_does_not_stop_at_a_warning(tmp_path):
    lines = commands(tmp_path)
    assert all("-Wall" in line for line in compilations(lines))
    assert "-Werror" not in "".join(lines) + (REPO / "Kbuild").read_text()


@pytest.mark.parametrize("target", ["user", "guest-programs", "test-unit"])
def test_ci_stops_at_a_warning(tmp_path, target):
    (setting,) = re.findall(r"^export (WERROR=.*)", (REPO / ".ci/run").read_text(), re.M)
    assert all("-Werror" in line for line in compilations(commands(tmp_path, setting, target)))


@pytest.mark.parametrize("target", ["demo", "test", "lint", "bench"])
def test_each_target_installs_its_own_list_and_the_demos(tmp_path, target):
    """The package tools are mocks: nothing is installed, and apt-get prints its arguments."""
    for name, script in {"dpkg-query": "echo installed dpkg", "apt-get": 'echo "$@"',
                         "sudo": 'exec "$@"'}.items():
        (tmp_path / name).write_text(f"#!/bin/sh\n{script}\n")
        (tmp_path / name).chmod(0o755)
    output = call("env", f"PATH={tmp_path}:{os.environ['PATH']}", "make", f"{target}-packages")
    installed = set(re.search("--no-install-recommends (.*)", output)[1].split())
    assert {"gcc", "qemu-system-x86"} < installed
    assert ("chromium" in installed) == (target == "test")
    assert ("eslint" in installed) == (target == "lint")
    assert ("linux-perf" in installed) == (target in ("test", "bench"))
