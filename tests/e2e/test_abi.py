# SPDX-License-Identifier: GPL-2.0-only
"""The checks of the frozen interfaces, on copies of the tree with one change each."""

import os
import re
import shutil
import subprocess
import sys

import pytest

from common import REPO

UAPI, SPEC = "include/uapi/linux/pcmon.h", "include/uapi/pcmon.yaml"
HEADER, EXPORTER = "user/lib/pcmon.h", "user/pcmctl/serve/exporter/prom_names.c"
INTERFACES = {UAPI: "uapi", SPEC: "uapi", HEADER: "library", EXPORTER: "exporter"}
LAST = "#pragma GCC visibility pop"
INLINE = "static inline int pcmon_one(void)\n{\n\treturn 1;\n}\n"


def link_library(tree, soname="libpcmon.so.1", version="PCMON_1", hidden=None):
    """Only its symbols matter, so each function that the headers declare is an empty one."""
    text = "".join(path.read_text() for path in (tree / "user/lib").glob("pcmon*.h"))
    names = set(re.findall(r"^(?!static)\w.*\b(pcmon_\w+)\(", text, re.MULTILINE)) - {hidden}
    (script,) = (tree / "user/lib").glob("*.map")
    versions = re.sub(r"\bPCMON_1(?=[ ;])", version, script.read_text())
    (tree / "map").write_text(versions + "PCMON_NEXT { global: pcmon_*; };")
    subprocess.run(["cc", "-shared", "-xc", "-", "-o", "lib/libpcmon.so.1",
                    f"-Wl,-soname,{soname},--version-script=map"], cwd=tree, check=True, text=True,
                   input="".join(f"void {name}(void) {{}}\n" for name in names))


@pytest.fixture
def tree(tmp_path):
    for folder in "include", "user/lib", "user/pcmctl/serve", "tests/abi":
        shutil.copytree(REPO / folder, tmp_path / folder)
    (tmp_path / "lib").mkdir()
    return tmp_path


def change(tree, path, old, new):
    text = (tree / path).read_text()
    assert old in text
    (tree / path).write_text(text.replace(old, new, 1))
    if path == HEADER:
        link_library(tree)


def check(tree, interface, *options):
    """Returns its complaint, which is empty if and only if it passes."""
    run = subprocess.run([sys.executable, "-B", "tests/abi/baseline.py", "--build", ".", "--only",
                          interface, *options], cwd=tree, text=True, capture_output=True)
    assert run.stderr == "" and bool(run.returncode) == bool(run.stdout)
    return run.stdout


@pytest.mark.parametrize("path, old, new, named", [
    (UAPI, "\tPCMON_MODE_PINNED,", "\tPCMON_MODE_X,\n\tPCMON_MODE_PINNED,", "PCMON_MODE_PINNED"),
    (UAPI, '\t"pcmon"', '\t"pcm"', "PCMON_FAMILY_NAME"),
    (SPEC, "pid\n        type: u32", "pid\n        type: u64", "sub.pid"),
    (HEADER, "const char *pcmon_version(void);", "", "pcmon_version"),
    (HEADER, "uint32_t node);", "uint64_t node);", "pcmon_reset"),
    (HEADER, "\tuint32_t pid;", "\tuint32_t uid, pid;", "pcmon_subscriber"),
    (HEADER, "not listed */\n", "not listed */\n\tuint32_t in_the_padding;\n", "pcmon_threshold"),
    (HEADER, "_UNAVAILABLE,\n", "_UNAVAILABLE,\n\tPCMON_STATUS_X,\n", "pcmon_status"),
    (HEADER, "0, 1, NULL", "0, 0, NULL", "PCMON_VALUE_ZERO"),
    (EXPORTER, '"pcmon_memory_bytes_total"', '"pcmon_dram_bytes_total"', "pcmon_memory_bytes"),
])
def test_a_break_fails_and_cannot_be_recorded(tree, path, old, new, named):
    change(tree, path, old, new)
    complaint = check(tree, INTERFACES[path], "--renew")
    assert "incompatible" in complaint and re.search(f"^- .*{named}", complaint, re.MULTILINE)
    assert check(tree, INTERFACES[path]) == complaint


@pytest.mark.parametrize("path, old, new", [
    (UAPI, "\tPCMON_REASON_NO_ROOM,\n", "\tPCMON_REASON_NO_ROOM,\n\tPCMON_REASON_X,\n"),
    (UAPI, "\tPCMON_A_END_CAUSE,\n", "\tPCMON_A_END_CAUSE,\n\tPCMON_A_END_X,\n"),
    (UAPI, "#define PCMON_REVISION\t", "#define PCMON_REVISION\t1"),
    (HEADER, "};\n\n/* A subscription has", "\tuint64_t more;\n};\n\n/* A subscription has"),
    (HEADER, LAST, "int pcmon_more(void);\n" + LAST),
])
def test_an_addition_passes_once_it_is_recorded(tree, path, old, new):
    change(tree, path, old, new)
    assert "run make abi-baseline" in check(tree, INTERFACES[path])
    assert not check(tree, INTERFACES[path], "--renew")
    assert not check(tree, INTERFACES[path])


def test_an_inline_function_is_frozen_until_the_baseline_is_deleted(tree):
    change(tree, HEADER, LAST, INLINE + LAST)
    assert not check(tree, "library", "--renew")
    change(tree, HEADER, "return 1;", "return 2;")
    assert "incompatible" in check(tree, "library")
    (tree / "tests/abi/library.txt").unlink()
    assert "run make abi-baseline" in check(tree, "library")
    assert not check(tree, "library", "--renew")


@pytest.mark.parametrize("linked, complaint", [
    ({"soname": "libpcmon.so.2"}, "- soname"),
    ({"version": "PCMON_2"}, "- function pcmon_connect@PCMON_1"),
    ({"hidden": "pcmon_reset"}, "but not both: pcmon_reset"),
])
def test_the_built_library_counts_too(tree, linked, complaint):
    link_library(tree, **linked)
    assert complaint in check(tree, "library")


@pytest.mark.parametrize("path, old, new, stale", [
    (SPEC, "max-len: 63", "max-len: 64", "kmod/netlink/generated/ops.c"),
    (UAPI, "\tPCMON_MODE_PINNED,", "\tPCMON_MODE_X,", UAPI),
])
def test_generated_files_cannot_drift_from_the_spec(tree, path, old, new, stale):
    def generate(*options):
        return subprocess.run([sys.executable, "-B", "tests/abi/generate.py", *options], cwd=tree,
                              env={**os.environ, "PYTHONPATH": str(REPO / "tests/vm")}, text=True,
                              capture_output=True)

    shutil.copytree(REPO / "kmod/netlink/generated", tree / "kmod/netlink/generated")
    change(tree, path, old, new)
    drifted = generate("--check")
    assert drifted.returncode and drifted.stdout.startswith(stale)
    assert not generate().returncode
    assert not generate("--check").returncode
