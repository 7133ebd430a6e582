# SPDX-License-Identifier: GPL-2.0-only
"""Every event of Intel's lists, against pcmctl, the module and perf."""

import functools
import json
import os
import re
import subprocess

import pytest

from recordings import pcmctl
from test_encodings import PERFMON

# The CPU, and Intel's folder for it.
CPUS = {"snb-1s": ("2D-7", "JKT"), "hsx-1s": ("3F-2", "HSX"), "skx-1s": ("55-4", "SKX"),
        "icx-1s": ("6A-6", "ICX"), "spr-1s": ("8F-8", "SPR"), "gnr-1s": ("AD-1", "GNR"),
        "adl-1s": ("97-2", "ADL")}
XEONS = [machine for machine in CPUS if machine != "adl-1s"]
MAIN_UNITS, OTHER_UNITS = "cha iio imc upi", "irp ha m2m m2pcie m3upi pcu ubox cxlcm cxldp"
OPEN_QUEUE_FILTER = 0x3b << 32
# Debian's perf has older lists, and Intel has since corrected these.
CORRECTED = {"ARITH.IDIV_ACTIVE": "spr-1s", "UNC_CHA_CORE_SNP.REMOTE_GTONE": "icx-1s",
             "UNC_IIO_COMP_BUF_OCCUPANCY.CMPD.ALL_PARTS": "spr-1s"}

pytestmark = pytest.mark.skipif(not PERFMON.is_dir(),
                                reason="Intel's perfmon files: set PCMON_PERFMON")


@functools.cache
def outcomes(machine):
    """Each event's name, and its encoding or its refusal."""
    listing = subprocess.run(
        [pcmctl(), "list", "events", "--brief", "--perfmon", PERFMON, "--cpu",
         f"GenuineIntel-6-{CPUS[machine][0]}"], check=True, text=True, stdout=subprocess.PIPE)
    return [line.removesuffix("  [deprecated]").split(None, 1)
            for line in listing.stdout.splitlines()]


def encodings(machine):
    """The unit and the registers of each event that is not refused, by name."""
    return {name: (text.split("/")[0],
                   {key: int(value, 16) for key, value in re.findall(r"(\w+)=(\w+)", text)})
            for name, text in outcomes(machine) if not text.startswith("refused")}


def intel_events(machine):
    return [event for path in sorted((PERFMON / CPUS[machine][1] / "events").glob("*core*.json"))
            for event in json.loads(path.read_text())["Events"]]


@pytest.mark.parametrize("machine", CPUS)
def test_every_event_encodes_or_is_refused_with_a_reason(machine):
    assert (sorted(name for name, _ in outcomes(machine))
            == sorted(event["EventName"] for event in intel_events(machine)))
    expected = re.compile(
        r"\w+/config=0x[0-9a-f]+(,\w+=0x[0-9a-f]+)*/u?$|refused: .*(programs no '.+' counters|PEBS"
        r"|free-running|fixed counter|so add :\w+=N|which the module does not program"
        r"|its encoding in Intel's list counts .+; use)")
    assert [outcome for outcome in outcomes(machine) if not expected.match(outcome[1])] == []


def boxes_of(guest, units):
    cxl = "xeonsim choose cxl 64; " if "cxl" in units and guest.boot.machine in XEONS[-2:] else ""
    output = guest.run(f"{cxl}modprobe pcmon; for unit in {units}; do "
                       "pcmctl raw -e $unit/event=1/ -- true >/dev/null && echo $unit; done",
                       check=False).stdout.split()
    assert {"cha", "imc"} <= set(output) or {"pcu", "ubox"} <= set(output)
    return output + [{"cha": "cbo", "upi": "qpi"}.get(unit) for unit in output]


@pytest.mark.guest(*XEONS, kernel="6.12", virtual_time=True)
@pytest.mark.parametrize("units", [pytest.param(MAIN_UNITS, id="main"),
                                   pytest.param(OTHER_UNITS, id="other", marks=pytest.mark.long)])
def test_the_module_takes_every_bit_and_counter_that_the_lists_use(guest, units):
    encoded, boxes = encodings(guest.boot.machine), boxes_of(guest, units)
    seen, examples = {}, {}
    for event in intel_events(guest.boot.machine):
        unit, registers = encoded.get(event["EventName"], ("", {}))
        if unit in boxes:
            for key, bits in registers.items():
                if bits & ~seen.get((unit, key), 0):
                    examples[event["EventName"]] = event
                seen[unit, key] = seen.get((unit, key), 0) | bits
            examples[unit, event["EventCode"], event["Counter"]] = event
    guest.put("/tmp/mapfile.csv", f"GenuineIntel-6-{CPUS[guest.boot.machine][0][:2]},V1,/u,uncore")
    guest.put("/tmp/u", json.dumps(list(examples.values())))
    names = [event["EventName"] for event in examples.values()]
    for first in range(0, len(names), 32):
        guest.run(f"pcmctl raw --perfmon /tmp -e {','.join(names[first:first + 32])} -- true")


def copy_formats(guest, sysfs):
    """Gives perf the guest kernel's formats, under types that no PMU of the host has."""
    lines = guest.run("""
        modprobe intel-uncore; cd /sys/bus/event_source/devices
        grep -H . cpu/format/* uncore_*_0/format/* uncore_*[a-z]/format/*""").stdout.splitlines()
    for number, line in enumerate(lines):
        name, text = line.split(":", 1)
        path = sysfs / "bus/event_source/devices" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text + "\n")
        (path.parents[1] / "type").write_text(f"{100000 + number}\n")
        if name.startswith("uncore"):
            (path.parents[1] / "cpumask").write_text("0\n")
    (sysfs / "devices").mkdir()
    (sysfs / "devices/system").symlink_to("/sys/devices/system")


def perf_encodings(machine, sysfs, wanted):
    """config and config1 by name, for those that perf knows."""
    def perf(*words):
        return subprocess.run(["perf", *words], text=True, stdout=subprocess.PIPE,
                              stderr=subprocess.STDOUT, env={
                                  **os.environ, "SYSFS_PATH": str(sysfs),
                                  "PERF_CPUID": f"GenuineIntel-6-{CPUS[machine][0]}"}).stdout

    known = set(perf("list", "--deprecated", "--raw-dump", "pmu").split())
    names = [name for name in wanted if name.lower() in known]
    output = "".join(perf("stat", "-vv", "--no-merge", "-e", ",".join(names[first:first + 2000]),
                          "true") for first in range(0, len(names), 2000))
    found = []
    for block in output.split("perf_event_attr:")[1:]:
        fields = dict(re.findall(r"^  (?:\{ bp_addr, )?(config1?)(?: \})? +(\w+)$", block, re.M))
        found.append((int(fields.get("config", "0"), 0), int(fields.get("config1", "0"), 0)))
    assert len(found) == len(names), output[-3000:]
    return dict(zip(names, found))


def with_known_disagreements(unit, own, config, config1):
    """perf's words, and what it is known to leave out or to misplace."""
    if unit in ("cha", "m2m", "upi") and not config >> 8 and not own[0] & 0xff00:
        config |= own[0] >> 32 << 32  # perf drops UMaskExt where UMask is 0
    if unit == "pcu" and config == 0x80:
        config |= own[0] & 0xc000  # perf's lists leave out which C-state's cores are counted
    if unit == "cha":
        # perf puts FILTER_VALUE in the first filter, and otherwise leaves the second to the user.
        config1 = config1 << 32 or (OPEN_QUEUE_FILTER if own[1] == OPEN_QUEUE_FILTER else 0)
    return config, config1


@pytest.mark.long
@pytest.mark.guest(*XEONS[:-1], kernel="6.12", virtual_time=True)  # Debian's perf predates the last
def test_encodings_are_those_of_perf(guest, tmp_path):
    machine = guest.boot.machine
    copy_formats(guest, tmp_path)
    ours = encodings(machine)
    theirs = perf_encodings(machine, tmp_path, ours)
    differing = {}
    for name, words in theirs.items():
        unit, registers = ours[name]
        own = (registers["config"], registers.get("config1", 0) | registers.get("filter1", 0) << 32)
        if own != with_known_disagreements(unit, own, *words) and CORRECTED.get(name) != machine:
            differing[name] = list(map(hex, own + words))
    print(machine, len(theirs), "compared")
    assert len(theirs) > 400 and differing == {}
