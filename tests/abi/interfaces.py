# SPDX-License-Identifier: GPL-2.0-only
"""The facts of each frozen interface."""

import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import yaml

from headers import Headers, abidw, output


class Unreadable(Exception):
    """The interface contradicts itself."""


def spec_facts(spec: dict[str, Any]) -> Iterator[str]:
    """An end-to-end test holds the spec's numbers to the header's."""
    for group in spec["attribute-sets"]:
        for attribute in group["attributes"]:
            traits = (f"{key} {value}" for key, value in sorted(attribute.items())
                      if key not in ("name", "doc"))
            yield f"attribute {group['name']}.{attribute['name']}: {', '.join(traits)}"
    for operation in spec["operations"]["list"]:
        lists = {f"{kind} {way}": body for kind in ("do", "dump")
                 for way, body in operation.get(kind, {}).items()}
        lists["event"] = operation.get("event", {"attributes": []})
        for role, body in lists.items():
            for name in body["attributes"]:
                yield f"{operation['name']} {role}: {operation['attribute-set']}.{name}"


def uapi(build: Path) -> Iterator[str]:
    headers = Headers("include/uapi/linux/pcmon.h")
    for fact in headers.text_facts():
        if fact.startswith("macro PCMON_REVISION:"):
            yield from (f"revision {n + 1}" for n in range(int(fact.split()[-1])))
        else:
            yield fact
    yield from headers.type_facts(may_grow=False)
    yield from spec_facts(yaml.safe_load(Path("include/uapi/pcmon.yaml").read_text()))


def library(build: Path) -> Iterator[str]:
    headers = Headers("user/lib/pcmon.h", "user/lib/pcmon_regions.h")
    corpus = abidw(build / "lib/libpcmon.so.1")
    symbols = sorted((each.attrib["name"], each.get("version"))
                     for each in corpus.iter("elf-symbol"))
    if odd := {name for name, _ in symbols} ^ set(headers.functions):
        raise Unreadable(f"declared or exported, but not both: {', '.join(sorted(odd))}")
    yield f"soname {corpus.get('soname')}"
    for name, version in symbols:
        yield f"function {name}@{version}: {headers.signature(name)}"
    yield from headers.text_facts()
    yield from headers.type_facts(may_grow=True)


def command_line(build: Path) -> Iterator[str]:
    """What the shells complete: subcommands, views, and the options of each."""
    def candidates(*words: str) -> list[str]:
        found = output("packaging/completion/candidates", build / "bin/pcmctl", *words).split()
        return sorted(word for word in found if not word.startswith(":"))

    commands = [[name] for name in candidates("")]
    commands += [[group, name] for group in ("list", "compat") for name in candidates(group, "")]
    for command in sorted(commands + [[]]):
        for word in ["", *candidates(*command, "-")]:
            yield " ".join(["pcmctl", *command, word]).strip()
    yield from (f"view {name}" for name in candidates("watch", ""))


def exporter(build: Path) -> Iterator[str]:
    """The names that its sources spell out. Others are made from a view's columns."""
    text = "".join(path.read_text() for path in Path("user/pcmctl/serve").rglob("*.c"))
    yield from sorted(re.findall(r'"(pcmon_\w+)[" {]', text))


INTERFACES: dict[str, Callable[[Path], Iterator[str]]] = {
    "uapi": uapi, "library": library, "cli": command_line, "exporter": exporter,
}
