# SPDX-License-Identifier: GPL-2.0-only
"""Sweeps Intel's lists for events that pcmctl would count as something else."""

import re
import subprocess
from collections import defaultdict

import pytest

from recordings import pcmctl
from test_encodings import PERFMON
from test_raw_perfmon import CPUS, intel_events, outcomes

pytestmark = [pytest.mark.skipif(not PERFMON.is_dir(),
                                 reason="Intel's perfmon files: set PCMON_PERFMON"),
              pytest.mark.parametrize("machine", CPUS)]

# Each rewrites one of Intel's names for an event to another of them.
SYNONYMS = [
    (r"(ANY|THREAD|CORE)_P\b|(THREAD)_P(?=_ANY)", r"\1\2"),
    (r"CPU_CLK_UNHALTED.CORE", "CPU_CLK_UNHALTED.THREAD"), (r"CPU_CLK_THREAD_", "CPU_CLK_"),
    (r"ICACHE(_16B)?.IFDATA_STALL|ICACHE.IFETCH_STALL", "ICACHE_DATA.STALLS"),
    (r"ICACHE_64B.IFTAG_STALL", "ICACHE_TAG.STALLS"), (r"ILD_STALL", "DECODE"),
    (r"UOPS_EXECUTED_PORT", "UOPS_DISPATCHED_PORT"), (r"IDQ.ALL_DSB", "IDQ.DSB"),
    (r"CYCLES_4_UOPS", "CYCLES_OK"), (r"CYCLES_ANY_UOPS", "CYCLES_ANY"),
    (r"\.CONDITIONAL", ".COND"), (r"\.NOT_TAKEN", ".COND_NTAKEN"),
    (r"L2_RQSTS.REFERENCES", "L2_REQUEST.ALL"), (r"L2_RQSTS", "L2_REQUEST"),
    (r"IDQ_UOPS_NOT_DELIVERED", "IDQ_BUBBLES"), (r"TOPDOWN_RETIRING", "UOPS_RETIRED"),
    (r"(?<=FP_ARITH_DISPATCHED.)PORT_([01])", r"V\1"), (r"(?<=FP_ARITH_DISPATCHED.)PORT_5", "V2"),
    (r"XSNP_HITM", "XSNP_FWD"), (r"XSNP_HIT\b", "XSNP_NO_FWD"),
    (r"(?<=OCR\.)(.*L3_MISS)_LOCAL", r"\1"),  # a client has no remote memory
    (r"UNC_M_DCLOCKTICKS", "UNC_M_CLOCKTICKS"), (r"RDB_NOT_EMPTY", "RDB_NE"),
    (r"(?<=DRAM_REFRESH\.)(\w+)_ALL", r"\1"), (r"CMPD.ALL_PARTS", "CMPD.ALL"),
    (r"(?<=HORZ_STARVED\...)_UNCRD", "_ALL"),  # the credited kind cannot starve
    (r"FULL_STREAMING_WR", "WCILF"), (r"PARTIAL_STREAMING_WR", "WCIL"),
    (r"(WCILF?)_(LOCAL|REMOTE)", r"\2_\1"), (r"SNPS_FROM_REM", "REM_SNPS"),
    (r"VICTIMS.TOTAL_(.)\b", r"VICTIMS.\1_STATE"), (r"SLPWC", "PWC"),
    (r"UFS_TRANSITIONS_NO_CHANGE", "UFS_TRANSITIONS_RING_GV"),
    (r"PREFCAM_RxC_OCCUPANCY", "RxC_AD_PREF_OCCUPANCY"), (r"(?<=\.CH[01])\.", "_"),
    (r"TO_NM1LM", "TO_DDR_AS_MEM"), (r"(?i)TO_NMCACHE", "TO_DDR_AS_CACHE"),
    (r"(UNC_B2CMI_PREFCAM_INSERTS\.)(\w+)_ALLCH", r"\1CH0_\2"),  # that box has one channel
    (r"(UNC_B2CMI_DIRECT2UPI_NOT_TAKEN_\w+)\.EGRESS", r"\1"),
]
# The keys that go into an encoding, or that decide whether there is one.
USED_KEYS = {
    "EventName", "Unit", "EventCode", "UMask", "UMaskExt", "UMask2", "ExtSel", "EdgeDetect",
    "AnyThread", "Invert", "CounterMask", "Equal", "PortMask", "FCMask", "Filter", "FILTER_VALUE",
    "MSRIndex", "MSRValue", "Offcore", "TakenAlone", "PEBS", "CollectPEBSRecord", "Counter",
    "CounterType"}
# Descriptions, what concerns only sampling, and the cores' constraints, which the kernel has too.
IGNORED_KEYS = {
    "BriefDescription", "PublicDescription", "Deprecated", "Errata", "Speculative", "ELLC",
    "SampleAfterValue", "Precise", "PRECISE_STORE", "Data_LA", "L1_Hit_Indication", "PEBScounters",
    "PDISTCounter", "CounterHTOff"}


def canonical(name):
    for pattern, replacement in SYNONYMS:
        name = re.sub(pattern, replacement, name)
    return name


def encode(machine, events):
    """Each event's encoding. It fails if one is refused."""
    found = []
    for first in range(0, len(events), 500):
        done = subprocess.run(
            [pcmctl(), "raw", "--dry-run", "--perfmon", PERFMON, "--cpu",
             f"GenuineIntel-6-{CPUS[machine][0]}", "-e", ",".join(events[first:first + 500])],
            text=True, capture_output=True)
        assert done.returncode == 0, done.stderr
        found += [re.findall(r"\w+/config=\S+", line)[-1] for line in done.stdout.splitlines()
                  if "/config=" in line]
    return found


def test_only_synonyms_encode_alike(machine):
    deprecated = {event["EventName"] for event in intel_events(machine)
                  if event.get("Deprecated") == "1"}
    names = defaultdict(set)
    for name, encoding in outcomes(machine):
        if name not in deprecated and not encoding.startswith("refused"):
            names[encoding].add(canonical(name))
    assert len(names) > 400
    assert [sorted(alike) for alike in names.values() if len(alike) > 1] == []


def test_a_deprecated_name_does_not_encode_as_another_event_than_its_successor(machine):
    current = {event["EventName"] for event in intel_events(machine)
               if event.get("Deprecated") != "1"}
    names = defaultdict(set)
    for name, encoding in outcomes(machine):
        if name in current and not encoding.startswith("refused"):
            names[encoding].add(name)
    encoding_of = dict(outcomes(machine))
    for event in intel_events(machine):
        successor = re.search(r"Refer to new event (\S+?)\.?( |$)", event["BriefDescription"])
        alike = names.get(encoding_of[event["EventName"]])
        assert not (successor and alike) or successor[1] in alike, event["EventName"]


def test_no_field_of_an_event_is_dropped(machine):
    assert {key for event in intel_events(machine) for key in event} <= USED_KEYS | IGNORED_KEYS


def test_every_encoding_reads_back_as_itself(machine):
    """This shows that pcmctl's checks on an event given by its fields accept all of Intel's."""
    listed_quirks = {"UOPS_EXECUTED.CORE_CYCLES_NONE"}  # inverted without a threshold
    encodings = sorted({encoding for name, encoding in outcomes(machine)
                        if not encoding.startswith("refused") and name not in listed_quirks})
    assert encode(machine, encodings) == encodings


def test_the_term_that_a_refusal_asks_for_is_taken_and_keeps_the_rest(machine):
    """An event may ask for several, one after the other."""
    values = {"umask": "0x11", "opc": "0x182"}
    wanted = {name: re.search(r"so add :(\w+)=N", outcome) for name, outcome in outcomes(machine)}
    events = {event["EventName"]: event for event in intel_events(machine)}
    names = [name for name, term in wanted.items() if term]
    typed = []
    for name in names:
        terms = {wanted[name][1]}
        terms |= {"nid"} if re.search(r"\.NID", name) else set()
        terms |= {"ch_mask", "fc_mask"} if terms & {"ch_mask", "fc_mask"} else set()
        umask = int(events[name]["UMask"].split(",")[0], 16)
        values["umask"] = hex(umask | 0x11)
        typed.append(name + "".join(f":{term}={values.get(term, 1)}" for term in sorted(terms)))
    encodings = encode(machine, typed)
    assert len(encodings) >= len(names)
    for name, encoding in zip(names, encodings):
        if wanted[name][1] == "umask":
            config = int(re.search(r"config=(\w+)", encoding)[1], 16)
            assert config >> 32 == int(events[name].get("UMaskExt", "0"), 16), name
