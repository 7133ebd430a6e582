# SPDX-License-Identifier: GPL-2.0-only
"""Generates the uapi header and the module's netlink policies from pcmon.yaml.

The generator is the kernel's own, ynl-gen-c.py, taken from Debian's kernel source. Its output is
checked in, so that building the module does not need it. Run this at the top of the tree.
"""

import argparse
import difflib
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from common import Failure
from debian_packages import _cached, _extract_source

SPEC = Path("include/uapi/pcmon.yaml")
SCHEMA = Path("Documentation/netlink/genetlink-c.yaml")
TOOLS = Path("tools/net/ynl")
OUTPUTS = {
    Path("include/uapi/linux/pcmon.h"): ["--mode", "uapi", "--header"],
    Path("kmod/netlink/generated/ops.h"): ["--mode", "kernel", "--header"],
    Path("kmod/netlink/generated/ops.c"): ["--mode", "kernel", "--source"],
}


def kernel_tools() -> Path:
    """The part of the kernel's tree that has the generator and the schema of specs."""
    return _cached("ynl", lambda root: _extract_source([str(SCHEMA), str(TOOLS)], root,
                                                       "--strip-components=1"))


def generate() -> dict[Path, str]:
    """Returns the text that each generated file should have."""
    kernel = kernel_tools()
    texts = {}
    with tempfile.TemporaryDirectory() as folder:
        # The generator expects a kernel tree: it takes the folder with MAINTAINERS for the top,
        # and looks for the schema in the folder above the spec's.
        top = Path(folder)
        (top / "MAINTAINERS").touch()
        (top / SPEC.parent).mkdir(parents=True)
        shutil.copy(SPEC, top / SPEC)
        shutil.copy(kernel / SCHEMA, top / SPEC.parent.parent)
        for path, options in OUTPUTS.items():
            subprocess.run([sys.executable, "-B", kernel / TOOLS / "ynl-gen-c.py", *options,
                            "--spec", top / SPEC, "-o", top / path.name], check=True)
            texts[path] = (top / path.name).read_text()
    return texts


def is_current(path: Path, text: str) -> bool:
    difference = list(difflib.unified_diff(path.read_text().splitlines(), text.splitlines(),
                                           "checked in", "generated", lineterm=""))
    if difference:
        print(f"{path} does not match {SPEC}; edit only the spec, and run make uapi",
              *difference, sep="\n")
    return not difference


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true",
                        help="write nothing, and fail if a checked-in file differs")
    check = parser.parse_args().check
    try:
        texts = generate()
    except (Failure, subprocess.CalledProcessError) as error:
        print(f"cannot generate from {SPEC}: {error}")
        return 1
    if check:
        outcomes = [is_current(path, text) for path, text in texts.items()]
        return 0 if all(outcomes) else 1
    for path, text in texts.items():
        path.write_text(text)
    return 0


if __name__ == "__main__":
    sys.exit(main())
