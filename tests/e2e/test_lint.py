# SPDX-License-Identifier: GPL-2.0-only
"""The project's own lint checks accept a good tree, and name each fault that is planted in one."""

import subprocess
import sys

import pytest

from common import REPO

GOOD_SOURCES = {
    "include/uapi/linux/pcmon.h": "#include <linux/types.h>",
    "cpudb/models.h": "#include <stdint.h>\n#include <linux/pcmon.h>",
    "kmod/main.c": '#include <linux/module.h>\n#include "sampler/timer.h"\n#include "hw/box.h"',
    "kmod/sampler/timer.h": '#include "hw/box.h"',
    "kmod/topology/node.h": "",
    "kmod/hw/box.h": '#include "cpudb/models.h"',
    "kmod/hw/box.c": '#include "box.h"\n#include "access.h"',
    "kmod/hw/access.h": "",
    "user/lib/pcmon.h": "",
    "user/lib/backend.h": '#include "pcmon.h"',
    "user/lib/netlink/wire.h": '#include "backend.h"',
    "user/lib/perf/group.h": "",
    "user/pcmctl/top/screen.h": '#include <pcmon.h>\n#include "perf/group.h"',
    "user/pcmctl/formats/csv.h": "",
}
# Spelt in parts, or the check would look for these pages in the real tree.
DOCS = "docs"
GOOD_PAGES = {
    "README.md": f"# Top\n[a]({DOCS}/a.md#the-pcie-view) [b](#top) [c](https://example.com/x.md)\n"
                 "`[code](absent.md)`\n```\n[code](absent.md)\n```",
    f"{DOCS}/a.md": "## The `pcie` view\n## Again\n## Again\n[a](../README.md) [b](#again-1)\n"
                    "```sh\n# A comment\n```",
    "main.c": f"/* See {DOCS}/a.md. */",
}


def check(script, root, files, *arguments):
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text + "\n")
    done = subprocess.run([sys.executable, REPO / "tests/lint" / script, *arguments], cwd=root,
                          text=True, capture_output=True)
    assert (done.returncode, done.stderr) == (int(bool(done.stdout)), "")
    return done.stdout


def test_includes_that_point_down_pass(tmp_path):
    assert check("layers.py", tmp_path, GOOD_SOURCES, ".") == ""


@pytest.mark.parametrize("file, header, complaint", [
    ("kmod/hw/intel/new.c", '"sampler/timer.h"', "'kmod hw' may not include kmod/sampler/timer.h"),
    ("kmod/hw/new.c", "<sampler/timer.h>", "may not include kmod/sampler/timer.h"),
    ("kmod/sampler/new.c", '"topology/node.h"', "may not include kmod/topology/node.h"),
    ("kmod/hw/new.c", '"../sampler/timer.h"', "without '..'"),
    ("kmod/hw/new.c", '"timer.h"', "there is no timer.h"),
    ("cpudb/new.c", "<linux/pci.h>", "only freestanding headers"),
    ("cpudb/new.c", '"kmod/hw/access.h"', "may not include kmod/hw/access.h"),
    ("user/lib/perf/new.c", '"netlink/wire.h"', "may not include user/lib/netlink/wire.h"),
    ("user/pcmctl/views/new.c", '"formats/csv.h"', "may not include user/pcmctl/formats/csv.h"),
    ("user/pcmctl/report/new.c", '"top/screen.h"', "may not include user/pcmctl/top/screen.h"),
    ("user/pcmctl/top/new.c", '"backend.h"', "may not include user/lib/backend.h"),
])
def test_a_wrong_include_is_named_with_its_line(tmp_path, file, header, complaint):
    sources = GOOD_SOURCES | {file: f"\n#include {header}"}
    (line,) = check("layers.py", tmp_path, sources, ".").splitlines()
    assert line.startswith(f"{file}:2: ") and complaint in line


@pytest.mark.parametrize("file", ["kmod/loose.c", "user/lib/new/file.c", "user/pcmctl/loose.h"])
def test_a_file_outside_every_layer_is_named(tmp_path, file):
    assert check("layers.py", tmp_path, GOOD_SOURCES | {file: ""}, ".").startswith(
        f"{file}:1: this file is in no layer")


def test_a_cycle_through_two_c_files_is_shown_step_by_step(tmp_path):
    sources = GOOD_SOURCES | {"kmod/hw/access.c": '#include "box.h"'}
    assert check("layers.py", tmp_path, sources, ".").splitlines() == [
        "kmod/hw/box.c:2: this include closes a cycle:",
        "    kmod/hw/access.c:1 includes kmod/hw/box.h",
        "    kmod/hw/box.c:2 includes kmod/hw/access.h"]


def test_links_that_resolve_pass(tmp_path):
    assert check("links.py", tmp_path, GOOD_PAGES, *GOOD_PAGES) == ""


@pytest.mark.parametrize("file, text, complaint", [
    (f"{DOCS}/b.md", "[link](README.md)", "no such file"),
    (f"{DOCS}/b.md", "![picture](top.svg)", "no such file"),
    (f"{DOCS}/b.md", "[link](a.md#a-comment)", "no such heading"),
    (f"{DOCS}/b.md", "[link](#again)", "no such heading"),
    ("other.c", f"/* See {DOCS}/reference/a.md. */", "no such file"),
])
def test_a_broken_reference_is_named_with_its_line(tmp_path, file, text, complaint):
    (line,) = check("links.py", tmp_path, GOOD_PAGES | {file: f"\n{text}"}, file).splitlines()
    assert line.startswith(f"{file}:2: ") and complaint in line
