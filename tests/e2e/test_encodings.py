# SPDX-License-Identifier: GPL-2.0-only
"""The words that the module writes, and the counters that it uses, against Intel's lists."""

import json
import os
from functools import reduce
from operator import or_
from pathlib import Path

import pytest

from traffic import one_cpu

PERFMON = Path(os.environ.get("PCMON_PERFMON", Path(__file__).parents[3] / "shared/perfmon"))
ENABLE = 1 << 22

BY_DEVICE, BY_CPU = "IIO_DATA_REQ_OF_CPU.", "IIO_DATA_REQ_BY_CPU."


def names(prefix, suffixes, end=""):
    return [prefix + suffix + end for suffix in suffixes.split()]


def payload(by_device, by_cpu):
    return names(BY_DEVICE, by_device, ".PART0") + names(BY_CPU, by_cpu, ".PART0")


def iommu(walk_cache):
    return (names("IIO_IOMMU0.", "FIRST_LOOKUPS MISSES CTXT_CACHE_HITS")
            + names("IIO_IOMMU1.", walk_cache, "_HITS") + ["IIO_IOMMU1.NUM_MEM_ACCESSES"])


EVERY_UMASK = "MEM_WRITE MEM_READ PEER_WRITE PEER_READ"
CBO = names("C_TOR_INSERTS.", "OPCODE MISS_OPCODE")
ICX_CHA = (names("CHA_TOR_INSERTS.IO_HIT_", "PCIRDCUR ITOM ITOMCACHENEAR RFO")
           + names("CHA_TOR_INSERTS.IO_MISS_", "PCIRDCUR ITOM ITOMCACHENEAR RFO")
           + names("CHA_TOR_INSERTS.IA_MISS_", "UCRDF WIL"))
SPR_CHA = ICX_CHA + names("CHA_TOR_INSERTS.IA_MISS_", "WCIL WCILF")
GNR_IIO = (payload(EVERY_UMASK, "MEM_WRITE MEM_READ")
           + names(BY_CPU, "PEER_WRITE PEER_READ", ".ALL_PARTS")
           + iommu("SLPWC_2M SLPWC_1G SLPWC_512G SLPWC_256T"))
# Stacks with unattributed parts also have detectors. A + joins the umasks of one event.
DETECTORS = ["IIO_NUM_REQ_OF_CPU_BY_TGT.MEM",
             "+".join(names("IIO_NUM_REQ_OF_CPU_BY_TGT.", "REM_P2P LOC_P2P CONFINED_P2P")),
             "+".join(names("IIO_TXN_REQ_BY_CPU.", "MEM_WRITE MEM_READ", ".PART0"))]
WITHOUT_ENABLE = ("SPR", "GNR", "CWF", "GRR")

# Intel's folder, and its names for all that `watch iio` and `watch ddio` count.
EXPECTED = {
    "snb-1s": ("JKT", [], CBO),
    "hsx-1s": ("HSX", [], CBO),
    "skx-1s": ("SKX", payload(EVERY_UMASK, EVERY_UMASK) + ["IIO_TXN_REQ_OF_CPU.MEM_READ.VTD0"]
               + names("IIO_VTD_ACCESS.", "L4_PAGE_HIT TLB_MISS CTXT_MISS L1_MISS L2_MISS L3_MISS"),
               names("CHA_TOR_INSERTS.", "IO_HIT IO_MISS IA_HIT IA_MISS")),
    # Known disagreement: on Ice Lake and Sapphire Rapids, outbound reads are taken from the
    # device's completions (CMPD) and not from BY_CPU.MEM_READ, whose meaning is disputed.
    "icx-1s": ("ICX", payload(EVERY_UMASK + " CMPD", "MEM_WRITE PEER_WRITE PEER_READ")
               + iommu("PWC_4K PWC_2M PWC_1G PWC_512G"), ICX_CHA),
    "spr-1s": ("SPR", payload("MEM_WRITE MEM_READ PEER_WRITE CMPD",
                              "MEM_WRITE PEER_WRITE PEER_READ")
               + iommu("PWC_2M PWC_1G PWC_512G PWC_256T"), SPR_CHA),
    "gnr-1s": ("GNR", GNR_IIO, SPR_CHA),
    "cwf-1s": ("CWF", GNR_IIO + DETECTORS, SPR_CHA),
    "grr-1s": ("GRR", payload("MEM_WRITE MEM_READ PEER_WRITE", "MEM_WRITE MEM_READ")
               + iommu("SLPWC_1G SLPWC_512G SLPWC_256T"), SPR_CHA),
}


def needs_list(folder):
    return pytest.mark.skipif(
        not (PERFMON / folder).is_dir(),
        reason=f"Intel's perfmon files for {folder}: set PCMON_PERFMON")


def listed_events(folder):
    return {event["EventName"].removeprefix("UNC_"): event
            for path in (PERFMON / folder / "events").glob("*uncore*.json")
            for event in json.loads(path.read_text())["Events"]}


def control_of(event, folder):
    def field(name):
        return int(event.get(name, "0"), 0)

    word = field("EventCode") | field("UMask") << 8 | (0 if folder in WITHOUT_ENABLE else ENABLE)
    if event["Unit"] == "IIO":
        return word | field("PortMask") << 36 | field("FCMask") << (44 if folder == "SKX" else 48)
    return word | field("UMaskExt") << 32


def comparable(word, folder):
    """Takes out what the module adds to Intel's word, by design or as a known disagreement."""
    if word & 0xff not in (0x35, 0x36):  # the owner bit: the top bit of an IIO's part mask
        word &= ~(1 << (43 if folder == "SKX" else 47))
    if word & 0xff in (0x83, 0x8e, 0xc0, 0xc1):  # the parts follow the topology
        return word & ~((0x0f if folder == "SKX" else 0xff) << 36)
    if folder == "SKX" and word & 0xff == 0x41:  # PCM's masks, which are known to count
        return word & 0xffffffff
    if folder == "HSX":  # Intel leaves the thread-id filter to the user
        return word & ~(1 << 19)
    return word


def placements(guest, view):
    """Each control word and counter that was seen in use."""
    output = guest.run(f"""
        modprobe pcmon
        pcmctl watch {view} >/dev/null & sleep 0.3
        for look in $(seq 80); do
            xeonsim controls | grep -E ' (iio[0-9]+|cha[0-9]|cbo[0-9]) '; sleep 0.002
        done | cut -d' ' -f3- | sort -u
        kill $!; wait""").stdout
    return [(int(word, 0), int(counter)) for counter, word in map(str.split, output.splitlines())]


def check_controls_and_counters(guest):
    folder, *by_view = EXPECTED[guest.boot.machine]
    listed = listed_events(folder)
    for view, expected in zip(("iio", "ddio"), by_view):
        if not expected:
            continue
        events = {}
        for name in expected:
            joined = [listed[part] for part in name.split("+")]
            word = reduce(or_, (control_of(event, folder) for event in joined))
            events[comparable(word, folder)] = joined[0]
        seen = [(comparable(word, folder), counter) for word, counter in placements(guest, view)]
        assert {hex(word) for word, _ in seen} == set(map(hex, events))
        for word, counter in seen:
            assert str(counter) in events[word]["Counter"].split(","), events[word]["EventName"]


@pytest.mark.skipif(not PERFMON.is_dir(), reason="Intel's perfmon files: set PCMON_PERFMON")
@one_cpu("snb-1s", "hsx-1s", "skx-1s", "icx-1s", "spr-1s", "gnr-1s")
def test_controls_and_counters_are_those_that_intel_lists(guest):
    check_controls_and_counters(guest)


@pytest.mark.long
@needs_list("CWF")
@one_cpu("cwf-1s")
def test_controls_and_counters_on_clearwater_forest(guest):
    check_controls_and_counters(guest)


@pytest.mark.long
@needs_list("GRR")
@one_cpu("grr-1s")
def test_controls_and_counters_on_grand_ridge(guest):
    check_controls_and_counters(guest)
