# SPDX-License-Identifier: GPL-2.0-only
"""Compares each frozen interface with its baseline, or renews that. Run it at the top of the tree.

An interface is a set of facts, a line each, worded so that a compatible change only adds some.
"""

import argparse
import subprocess
import sys
from pathlib import Path

from interfaces import INTERFACES, Unreadable

HEADING = "# Written by 'make abi-baseline'. Lines may be added, but none may change or go.\n"


def check(name: str, facts: list[str], renew: bool) -> bool:
    path = Path(f"tests/abi/{name}.txt")
    recorded = path.read_text().splitlines()[1:] if path.exists() else []
    gone = [f"- {fact}" for fact in recorded if fact not in facts]
    added = [f"+ {fact}" for fact in facts if fact not in recorded]
    if gone:
        print(f"{path}: an incompatible change, which would break users", *gone, *added, sep="\n")
    elif renew:
        path.write_text(HEADING + "".join(f"{fact}\n" for fact in facts))
    elif added:
        print(f"{path}: a compatible addition; run make abi-baseline", *added, sep="\n")
    return not gone and (renew or not added)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, required=True, help="the folder that make built in")
    parser.add_argument("--renew", action="store_true", help="record compatible additions")
    parser.add_argument("--only", choices=INTERFACES)
    arguments = parser.parse_args()
    try:
        outcomes = [check(name, list(dict.fromkeys(read(arguments.build))), arguments.renew)
                    for name, read in INTERFACES.items() if arguments.only in (None, name)]
    except (Unreadable, OSError, subprocess.CalledProcessError) as error:
        print(f"cannot read an interface: {error}")
        return 1
    return 0 if all(outcomes) else 1


if __name__ == "__main__":
    sys.exit(main())
