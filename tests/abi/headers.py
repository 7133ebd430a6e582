# SPDX-License-Identifier: GPL-2.0-only
"""What C headers promise, as the compiler sees it and libabigail reads it back."""

import re
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path
from xml.etree.ElementTree import Element, fromstring

COMPILER = ["gcc", "-Iinclude/uapi", "-Iuser/lib", "-xc"]
OURS = re.compile("pcmon", re.IGNORECASE)
POINTER_TO = "pointer_to_"


def output(*command: str | Path, source: str = "") -> str:
    return subprocess.run(command, input=source, text=True, check=True,
                          stdout=subprocess.PIPE).stdout


def abidw(binary: Path) -> Element:
    return fromstring(output("abidw", "--load-all-types", binary))


class Headers:
    def __init__(self, *paths: str) -> None:
        self.source = "".join(f'#include "{path}"\n' for path in paths)
        # Their own text, with macros' definitions and without comments.
        pieces = re.split(r'^# \d+ "(.*)".*\n', output(*COMPILER, "-E", "-dD", "-",
                                                       source=self.source), flags=re.MULTILINE)
        self.text = "".join(text for path, text in zip(pieces[1::2], pieces[2::2]) if path in paths)
        self.code = re.sub(r"^#.*", "", self.text, flags=re.MULTILINE)
        self.inlines = re.findall(r"^static\s+inline\b.*?^}", self.code, re.MULTILINE | re.DOTALL)
        for inline in self.inlines:
            self.code = self.code.replace(inline, "")
        self.functions = sorted(set(re.findall(r"\b(pcmon_\w+)\(", self.code)))
        self.frozen = {name for path in paths for name in re.findall(
            r"is frozen\.\s*\*/\n(?:struct|enum) (\w+) {", Path(path).read_text())}
        self.corpus = self.compile()
        self.types = {node.get("id"): node for node in self.corpus.iterfind(".//*[@id]")}

    def compile(self) -> Element:
        """A variable stands for each function, since a mere declaration leaves no DWARF."""
        probes = "".join(f"__typeof__({name}) *{POINTER_TO}{name};\n" for name in self.functions)
        with tempfile.TemporaryDirectory() as folder:
            probe = Path(folder, "probe.so")
            output(*COMPILER, "-shared", "-gdwarf-4", "-fno-eliminate-unused-debug-types", "-o",
                   probe, "-", source=f"{self.source}int anchor;\n{probes}")
            return abidw(probe)

    def type_of(self, user: Element) -> str:
        """Reads from right to left, as in "char const*"."""
        node = self.types[user.get("type-id")]
        if node.tag == "pointer-type-def":
            return self.type_of(node) + "*"
        if node.tag == "qualified-type-def":
            return " ".join([self.type_of(node), *filter(node.get, ("const", "volatile"))])
        if node.tag == "array-type-def":
            return self.type_of(node) + "".join(f"[{each.get('length')}]" for each in node)
        if node.tag == "function-type":
            *parameters, result = ("..." if each.get("is-variadic") else self.type_of(each)
                                   for each in node)
            return f"{result}({', '.join(parameters)})"
        if node.get("is-anonymous"):
            return f"{{{'; '.join(self.members(node))}}}"
        return node.attrib["name"]

    def members(self, node: Element) -> Iterator[str]:
        values = {each.attrib["name"]: each.get("value") for each in node.iterfind("enumerator")}
        for name, value in values.items():
            # A generated enum ends in __X_MAX and X_MAX, which grow with each addition.
            if not name.startswith("__") and f"__{name}" not in values:
                yield f"{name} = {value}"
        for member in node.iterfind("data-member"):
            offset = int(member.get("layout-offset-in-bits", 0)) / 8
            yield f"{self.type_of(member[0])} {member[0].get('name')} at {offset:g}"

    def is_ours(self, node: Element) -> bool:
        names = [node.attrib["name"], *(each.attrib["name"] for each in node.iter("enumerator"))]
        return any(OURS.match(name) and re.search(rf"\b{name}\b", self.code) for name in names)

    def type_facts(self, may_grow: bool) -> Iterator[str]:
        """What cannot grow is one fact, and what can is a fact for each member."""
        for tag, kind in ("enum-decl", "enum"), ("class-decl", "struct"), ("union-decl", "union"):
            nodes = [node for node in self.corpus.iter(tag) if self.is_ours(node)]
            for node in sorted(nodes, key=lambda node: node.attrib["name"]):
                name, members = node.attrib["name"], list(self.members(node))
                if members and (name in self.frozen or not (may_grow or kind == "enum")):
                    size = "" if kind == "enum" else f", {int(node.attrib['size-in-bits']) // 8} B"
                    yield f"{kind} {name}, frozen{size}: {'; '.join(members)}"
                else:
                    yield from (f"{kind} {name}: {member}" for member in members)
        for node in filter(self.is_ours, self.corpus.iter("typedef-decl")):
            yield f"typedef {node.get('name')}: {self.type_of(node)}"

    def signature(self, function: str) -> str:
        variable, = self.corpus.iterfind(f".//var-decl[@name='{POINTER_TO}{function}']")
        return self.type_of(variable).removesuffix("*")

    def text_facts(self) -> Iterator[str]:
        """Programs have these compiled in, so any change of their tokens counts."""
        for name, body in re.findall(r"^#define (PCMON\S*) (.+)", self.text, re.MULTILINE):
            yield f"macro {name}: {' '.join(body.split())}"
        for inline in self.inlines:
            yield " ".join(inline.split())
