# SPDX-License-Identifier: GPL-2.0-only
"""Another agent needs only the header or the spec."""

import json
import re
import subprocess
from pathlib import Path

import pytest
import yaml

UAPI = Path(__file__).parents[2] / "include/uapi"


@pytest.mark.guest("skx-2s", host_root=True)
def test_a_client_made_from_the_spec(guest):
    _, output, errors = guest.run("/usr/bin/python3 -B /src/tests/e2e/guest/cases.py", timeout=900)
    outcomes = json.loads(output)
    failures = [text for text in outcomes.values() if text != "passed"]
    assert outcomes and not failures, "\n".join([*failures, errors])


def constants_of_the_spec():
    spec = yaml.safe_load((UAPI / "pcmon.yaml").read_text())
    for enum in (each for each in spec["definitions"] if each["type"] != "const"):
        for number, entry in enumerate(enum["entries"], enum.get("value-start", 0)):
            value = 1 << number if enum["type"] == "flags" else number
            yield enum["name-prefix"] + entry["name"], value
    for group in spec["attribute-sets"]:
        for number, attribute in enumerate(group["attributes"], 1):
            yield f"pcmon-a-{group['name']}-{attribute['name']}", number
    for number, operation in enumerate(spec["operations"]["list"], 1):
        yield "pcmon-cmd-" + operation["name"], number


def test_the_header_and_the_spec_agree():
    constants = {name.upper().replace("-", "_"): value for name, value in constants_of_the_spec()}
    header = (UAPI / "linux/pcmon.h").read_text()
    maxima = set(re.findall(r"^\t__(PCMON_\w+)", header, re.MULTILINE))
    assert set(re.findall(r"^\t(PCMON_\w+)", header, re.MULTILINE)) - maxima == set(constants)
    checks = "".join(f'_Static_assert({name} == {value}, "{name}");\n'
                     for name, value in constants.items())
    subprocess.run(["cc", "-fsyntax-only", "-xc", "-"], input=header + checks, text=True,
                   check=True)
