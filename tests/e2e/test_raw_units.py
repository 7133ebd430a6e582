# SPDX-License-Identifier: GPL-2.0-only
"""The boxes that only raw events use, and the fixed counters, against the model, perf and PCM."""

import csv
import json
import re

import pytest

from through_perf import DRIVERS
from traffic import near, one_cpu, samples

MESH = ["irp", "m2m", "m2pcie", "m3upi", "pcu", "ubox"]
RING = ["ha", "pcu", "ubox"]
CXL = ["cxlcm", "cxldp"]
UNITS = {"snb-1s": RING, "hsx-1s": RING, "skx-1s": MESH, "icx-1s": MESH, "spr-1s": MESH + CXL,
         "gnr-1s": ["irp", "m2m", "m3upi", "pcu", "ubox", *CXL]}
PERF_NAMES = {"gnr-1s": {"m2m": "b2cmi", "m3upi": "b2upi"}}
# No box counts this by itself, and each can count it on any counter.
EVENT, CONFIG = "event=0x3d", 0x3d
UNCORE_HZ = 2_100_000_000


def inject(guest):
    """Gives the script, and the rate of one box of each unit."""
    units = UNITS[guest.boot.machine]
    rates = {unit: (number + 1) * 10**6 for number, unit in enumerate(units)}
    script = ["xeonsim choose cxl 64"] if "cxlcm" in units else []
    script += [f"xeonsim box-event 0 {unit} {CONFIG:#x} {rate}" for unit, rate in rates.items()]
    return "\n".join([*script, f"xeonsim uncore-clock 0 {UNCORE_HZ}\n"]), rates


def perf_name(guest, unit):
    return "uncore_" + PERF_NAMES.get(guest.boot.machine, {}).get(unit, unit)


def count(guest, before, events):
    """Each event's rate on each of its boxes."""
    options = " ".join(f"-e {event},name={name}/" for name, event in events.items())
    (sample,) = samples(guest.run(f"{before}\npcmctl raw -f json -i 200ms -n 1 {options}").stdout)
    return {name: [row["metrics"][name]["value"] for row in sample["rows"]
                   if name in row["metrics"] and row["scope"] not in ("system", "socket")]
            for name in events}


def assert_counts_each_unit(guest, drivers, without=()):
    script, rates = inject(guest)
    rates = {unit: rate for unit, rate in rates.items() if unit not in without}
    found = count(guest, script + drivers,
                  {unit: f"{perf_name(guest, unit)}/{EVENT}" for unit in rates})
    for unit, rate in rates.items():
        assert found[unit] and found[unit] == near([rate] * len(found[unit])), unit
    return found


@one_cpu(*UNITS)
def test_each_unit_counts_an_injected_rate(guest):
    assert_counts_each_unit(guest, "modprobe pcmon")


@pytest.mark.long
@one_cpu(*UNITS)
def test_perf_counts_the_same_on_as_many_boxes(guest):
    """Linux lists the IRP of a stack that is absent. On Sapphire Rapids it has no UBOX, and reads
    the first M3UPI in place of each."""
    ours = assert_counts_each_unit(guest, DRIVERS,
                                   ("ubox", "m3upi") if guest.boot.machine == "spr-1s" else ())
    options = " ".join(f"-e {perf_name(guest, unit)}/{EVENT},name={unit}/" for unit in ours)
    theirs = {unit: [] for unit in ours}
    for value, _, name, ns, *_ in csv.reader(guest.run(
            f"lean-perf stat -a --no-merge -x, {options} sleep 2").stderr.splitlines()):
        theirs[name.split()[0]].append(int(value) * 1e9 / int(ns))
    for unit, rates in ours.items():
        assert theirs[unit][:len(rates) if unit == "irp" else None] == near(rates), unit


@one_cpu("hsx-1s", "skx-1s", "spr-1s")
def test_a_fixed_counter_leaves_the_others_free(guest):
    events = {"uclk": "ubox/fixed", "again": "uncore_ubox/event=0xff", "dclk": "imc/fixed",
              **{f"busy{code}": f"imc/event={code}" for code in range(0x30, 0x34)}}
    options = " ".join(f"-e {event},name={name}/" for name, event in events.items())
    (sample,) = samples(guest.run(f"""modprobe pcmon; xeonsim uncore-clock 0 {UNCORE_HZ}
        pcmctl raw -f json -i 200ms -n 1 {options}""").stdout)
    cells = {name: cell for row in sample["rows"] for name, cell in row["metrics"].items()}
    assert {cells[name]["status"] for name in events} == {"exact"}
    assert [cells[name]["value"] for name in ("uclk", "again", "dclk")] == near(
        [UNCORE_HZ, UNCORE_HZ, 1.6e9])


EVERY_KIND = ("-e m2m/config=0x400000 -e pcu/config=0x400000 -e ubox/config=0x400842 "
              "-e imc/config=0x400304 -e imc/fixed,name=_D -e ubox/fixed,name=_U")


@one_cpu("skx-1s")
def test_pcm_raw_has_pcms_words_for_each_unit(guest):
    def lines(form):
        return guest.run(f"modprobe pcmon; pcmctl compat pcm-raw 0.1 -i=1 {EVERY_KIND} {form}"
                         ).stdout.splitlines()

    places, labels, _ = (line.split(",")[3:-1] for line in lines(""))
    columns = list(zip(places, labels))
    assert columns[:2] + columns[12:] == [
        ("SKT0CHAN0", "DRAMClocks_D"), ("SKT0CHAN0", "IMCEvent0"), ("SKT0MC0", "M2MEvent0"),
        ("SKT0MC1", "M2MEvent0"), ("SKT0P0", "PCUEvent0"), ("SKT0", "UncoreClocks_U"),
        ("SKT0U0", "UBOXEvent0")]
    header, _, *rows = lines("-tr -ext")
    assert header.endswith(",SKT0CHAN5,SKT_0MC0,SKT_0MC1,SKT_0P0,SKT00")
    assert [row.split(",")[2] for row in rows] == ["_D", "imcEvent0", "m2mEvent0", "pcuEvent0",
                                                   "UncoreClocks", "uboxEvent0"]
    assert [list(json.loads(line))[5] for line in lines("-json")] == [
        "imc_SKT0__D0", "imc_SKT0__D0", "m2m_SKT0_MC0", "pcu_SKT0_0", "ubox_SKT0_UncoreClocks0",
        "ubox_SKT0_UncoreClocks0"]


@one_cpu("spr-1s")
def test_pcm_raw_has_no_cells_for_boxes_that_the_machine_lacks(guest):
    command = "modprobe pcmon; pcmctl compat pcm-raw 0.1 -i=1 -tr -ext -e cxlcm/config=0x201"
    _, stdout, stderr = guest.run(f"{command} -e cycles")
    assert stdout.splitlines()[-1].split(",")[2::3] == ["cxlcmEvent0", ""]
    assert "no cxlcm box was found" in stderr
    assert guest.run(command, check=False).status == 1


@pytest.mark.long
@pytest.mark.guest("skx-2s", kernel="6.12")
@pytest.mark.parametrize("form", ["", "-tr -ext", "-tr -ext -single-header", "-json"])
def test_pcm_raw_prints_the_names_that_debians_does(guest, form):
    """Debian's is older, and has other headings for the PCU and the UBOX's other counters."""
    flags = (f"0.2 -i=1 {form} -e m2m/config=0x400000 -e m3upi/config=0x400001 -e imc/fixed "
             "-e imc/config=0x400304 -e ubox/fixed,name=U -e xpi/config=0x400001")

    def without_numbers(script):
        return re.sub(r'(?m)(^|(?<=[,:]))"?\d[\d:.-]*', "N", guest.run(script).stdout)

    ours = without_numbers(f"modprobe pcmon; pcmctl compat pcm-raw {flags}; rmmod pcmon")
    assert "m3upiEvent0" in ours or "M3UPIEvent0" in ours
    assert ours == without_numbers(f"modprobe msr; pcm-raw {flags}")
