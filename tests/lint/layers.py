# SPDX-License-Identifier: GPL-2.0-only
"""Checks that includes point down the layers of docs/contributing/architecture.md.

It reports a source file that is in no layer, an include of a layer that is not below the file's
own, and a cycle of includes. For cycles, x.c and x.h count as one unit.
"""

import argparse
import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path, PurePosixPath

CHECKED_FOLDERS = ["include/uapi", "cpudb", "kmod", "user/lib", "user/pcmctl"]
# Where the compiler looks for a header, after the folder of the file that includes it.
INCLUDE_PATHS = {"kmod": ["kmod", "include/uapi", "."],
                 "user/lib": ["user/lib", "include/uapi", "."],
                 "user/pcmctl": ["user/pcmctl", "user/lib", "include/uapi", "."],
                 "cpudb": ["include/uapi", "."],
                 "include/uapi": ["include/uapi"]}
# cpudb is compiled into both the kernel and user space, so it can use neither's library.
FREESTANDING_HEADERS = {"limits.h", "stdbool.h", "stddef.h", "stdint.h",
                        "linux/stddef.h", "linux/types.h"}


@dataclass(frozen=True)
class Layer:
    """A file may include its own layer, the layers in `below`, and all that are below those."""

    files: list[str]  # shell patterns; one that ends with "/" covers a folder and its subfolders
    below: list[str]


def _pcmctl(*names: str) -> list[str]:
    return [f"user/pcmctl/{name}" for name in names]


# Each of pcmctl's features is a layer of its own, with the other features that it builds on.
FEATURES: dict[str, list[str]] = {
    "compat": [], "diagnose": ["recording"], "diff": ["report"], "doctor": [], "recording": [],
    "regions": [], "report": ["diagnose"], "selftest": [], "serve": [], "top": ["diagnose"],
}

# A file belongs to the first layer that matches it.
LAYERS = {
    "uapi": Layer(["include/uapi/"], []),
    "cpudb": Layer(["cpudb/"], ["uapi"]),

    "kmod main": Layer(["kmod/main.c", "kmod/hotplug.[ch]"], ["kmod netlink"]),
    "kmod netlink": Layer(["kmod/netlink/"], ["kmod subscription"]),
    "kmod subscription": Layer(["kmod/subscription/"], ["kmod sampler", "kmod topology"]),
    "kmod sampler": Layer(["kmod/sampler/"], ["kmod hw"]),
    "kmod topology": Layer(["kmod/topology/"], ["kmod hw"]),
    "kmod hw": Layer(["kmod/hw/"], ["kmod math", "cpudb", "kmod compat"]),
    "kmod math": Layer(["kmod/math/"], ["uapi"]),
    "kmod compat": Layer(["kmod/compat.h"], []),

    "lib headers": Layer(["user/lib/pcmon.h", "user/lib/pcmon_regions.h"], ["uapi"]),
    "lib util": Layer(["user/lib/last_error.[ch]", "user/lib/util.h"], ["lib headers"]),
    "lib samples": Layer([f"user/lib/{name}.[ch]" for name in ("sample", "series_peaks", "value")],
                         ["lib util"]),
    "lib backend.h": Layer(["user/lib/backend.h"], ["lib samples"]),
    "lib netlink": Layer(["user/lib/netlink/"], ["lib backend.h"]),
    "lib perf": Layer(["user/lib/perf/"], ["lib backend.h", "cpudb", "kmod math"]),
    "lib regions": Layer(["user/lib/regions/"], ["lib perf"]),
    "lib API": Layer(["user/lib/*.[ch]"], ["lib backend.h"]),

    "pcmctl main": Layer(_pcmctl("main.c"), ["pcmctl commands"]),
    "pcmctl commands": Layer(_pcmctl("commands/"), [f"pcmctl {name}" for name in FEATURES]),
    **{f"pcmctl {name}": Layer(_pcmctl(f"{name}/"),
                               [f"pcmctl {lower}" for lower in (*others, "session")])
       for name, others in FEATURES.items()},
    "pcmctl session": Layer(_pcmctl("session/"), ["pcmctl views", "pcmctl formats"]),
    "pcmctl views": Layer(_pcmctl("views/"), ["pcmctl model", "pcmctl events"]),
    "pcmctl formats": Layer(_pcmctl("formats/"), ["pcmctl model"]),
    "pcmctl model": Layer(_pcmctl("model/"), ["pcmctl host"]),
    "pcmctl events": Layer(_pcmctl("events/"), ["pcmctl host"]),
    "pcmctl host": Layer(_pcmctl("host/"), ["pcmctl util"]),
    "pcmctl util": Layer(_pcmctl("util/"), ["lib headers", "lib perf", "cpudb"]),
}
# The library keeps these to itself, although pcmctl may include the layers above them.
PRIVATE_TO_THE_LIBRARY = {"lib backend.h", "lib samples", "lib util"}


@dataclass(frozen=True)
class Include:
    source: str
    line: int
    name: str  # as it is written
    quoted: bool
    target: str | None  # the header's path in the tree, or None for a system header

    def problem(self, text: str) -> str:
        return f"{self.source}:{self.line}: {text}"


def _matches(path: str, pattern: str) -> bool:
    if pattern.endswith("/"):
        return path.startswith(pattern)
    return path.count("/") == pattern.count("/") and fnmatchcase(path, pattern)


def layer_of(path: str) -> str | None:
    return next((name for name, layer in LAYERS.items()
                 if any(_matches(path, pattern) for pattern in layer.files)), None)


def _at_or_below(layer: str) -> set[str]:
    return {layer}.union(*map(_at_or_below, LAYERS[layer].below))


def _includes(root: Path, source: str) -> Iterator[Include]:
    search = next(folders for prefix, folders in INCLUDE_PATHS.items()
                  if source.startswith(f"{prefix}/"))
    for number, text in enumerate((root / source).read_text().splitlines(), 1):
        found = re.match(r'\s*#\s*include\s*(["<])([^">]+)', text)
        if found:
            quoted, name = found[1] == '"', found[2]
            folders = [str(PurePosixPath(source).parent), *search] if quoted else search
            paths = (str(PurePosixPath(folder, name)) for folder in folders)
            yield Include(source, number, name, quoted,
                          next((path for path in paths if (root / path).is_file()), None))


def _direction_problem(include: Include, layer: str) -> str | None:
    if ".." in PurePosixPath(include.name).parts:
        return f"write {include.name} without '..', by its path from the component's top folder"
    if include.target is None:
        if include.quoted:
            return f"there is no {include.name} on this component's include path"
        if layer == "cpudb" and include.name not in FREESTANDING_HEADERS:
            return f"cpudb may include only freestanding headers, not <{include.name}>"
        return None
    allowed = _at_or_below(layer)
    if not include.source.startswith("user/lib/"):
        allowed -= PRIVATE_TO_THE_LIBRARY
    target_layer = layer_of(include.target)
    if target_layer not in allowed:
        return (f"layer '{layer}' may not include {include.target}, which is in "
                + (f"layer '{target_layer}'" if target_layer else "no layer"))
    return None


def _unit(path: str) -> str:
    return path.removesuffix(".c").removesuffix(".h")


def _cycles(includes: list[Include]) -> Iterator[str]:
    """Searches depth first, and reports each include that leads back into the current path."""
    edges: dict[str, dict[str, Include]] = {}
    for include in includes:
        if include.target and _unit(include.target) != _unit(include.source):
            edges.setdefault(_unit(include.source), {}).setdefault(_unit(include.target), include)
    visited: set[str] = set()

    def visit(unit: str, path: list[Include]) -> Iterator[str]:
        visited.add(unit)
        for target, include in edges.get(unit, {}).items():
            steps = [*path, include]
            units = [_unit(step.source) for step in steps]
            if target in units:
                yield include.problem("this include closes a cycle:" + "".join(
                    f"\n    {step.source}:{step.line} includes {step.target}"
                    for step in steps[units.index(target):]))
            elif target not in visited:
                yield from visit(target, steps)

    for unit in edges:
        if unit not in visited:
            yield from visit(unit, [])


def problems(root: Path) -> Iterator[str]:
    sources = sorted(str(path.relative_to(root)) for folder in CHECKED_FOLDERS
                     for path in (root / folder).rglob("*.[ch]"))
    includes = []
    for source in sources:
        layer = layer_of(source)
        if layer is None:
            yield f"{source}:1: this file is in no layer; move it, or extend tests/lint/layers.py"
            continue
        for include in _includes(root, source):
            includes.append(include)
            if text := _direction_problem(include, layer):
                yield include.problem(text)
    yield from _cycles(includes)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("root", type=Path, help="the top of the source tree")
    found = list(problems(parser.parse_args().root))
    for problem in found:
        print(problem)
    return int(bool(found))


if __name__ == "__main__":
    sys.exit(main())
