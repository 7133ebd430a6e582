# SPDX-License-Identifier: GPL-2.0-only
"""perf finds the model's UBOX, PCU, ring and mesh boxes, and reads what was injected."""

import csv
import re
from collections import namedtuple

import pytest
from pytest import approx

from traffic import family, one_cpu

PMUS = "/sys/bus/event_source/devices"
UNCORE_HZ = 1_700_000_000
FIXED = 0xFF

# `count` boxes, as Linux names them. `clock` is the config of their clock event, if they have one.
Boxes = namedtuple("Boxes", "pmu count counters clock hz", defaults=[UNCORE_HZ])
MODEL_NAMES = {"b2cmi": "m2m", "b2upi": "m3upi", "mdf_sbo": "mdf"}
# No box has a constraint on these events, and the model gives them no meaning.
EVENTS = (0x4044, 0x8044, 0xC044, 0x4045)

UBOX = Boxes("ubox", 1, 2, FIXED)
SNB_PCU, PCU, SPR_PCU = (Boxes("pcu", 1, 4, clock, hz)
                         for clock, hz in ((0, 8 * 10**8), (0, 10**9), (1, 10**9)))
# Exceptions: Linux has no fixed UBOX counter on Granite Rapids, and no UBOX on Sapphire Rapids.
GNR = [UBOX._replace(clock=None), SPR_PCU._replace(count=3)]
SRF = [*GNR, Boxes("b2cmi", 8, 4, 1), Boxes("b2upi", 4, 4, 1)]
SPR = [SPR_PCU, Boxes("m2m", 4, 4, 1), Boxes("m2pcie", None, 4, 1), Boxes("m3upi", 4, 4, 1)]
ICX = [UBOX, PCU, Boxes("m2pcie", 6, 4, 1), Boxes("m3upi", 3, 4, 1)]
BOXES = {
    "snb": [UBOX, SNB_PCU, Boxes("ha", 1, 4, 0)],
    "ivb": [UBOX, SNB_PCU, Boxes("ha", 2, 4, 0)],
    "hsx": [UBOX, SNB_PCU, Boxes("ha", 2, 4, 0)],
    "bdx": [UBOX, PCU, Boxes("ha", 2, 4, 0)],
    "bdxde": [UBOX, PCU, Boxes("ha", 1, 4, 0)],
    "skx": [UBOX, PCU, Boxes("m2m", 2, 4, 0), Boxes("m2pcie", 4, 4, 1), Boxes("m3upi", 3, 3, 1)],
    "icx": [*ICX, Boxes("m2m", 4, 4, 0)],
    "icxd": [*ICX, Boxes("m2m", 2, 4, 0)],
    "snr": [UBOX, PCU, Boxes("m2m", 1, 4, 0), Boxes("m2pcie", 5, 4, 1)],
    "spr": SPR, "emr": SPR,
    "gnr": [*GNR, Boxes("b2cmi", 12, 4, 1), Boxes("b2upi", 6, 4, 1)],
    "gnrd": [*GNR, Boxes("b2cmi", 4, 4, 1)],
    "srf": SRF, "cwf": SRF,
    "grr": [UBOX._replace(clock=None), SPR_PCU, Boxes("b2cmi", 2, 4, 1)],
}
IRP, R2PCIE = Boxes("irp", 1, 4, 0, 1_250_000_000), Boxes("r2pcie", 1, 4, 1)
HSX_RING = [IRP, R2PCIE, Boxes("r3qpi", 3, 3, 1), Boxes("sbox", 4, 4, 0)]
GNR_BRIDGES = [Boxes("mdf_sbo", 5, 4, 1), Boxes("b2hot", 3, 4, 0x101), Boxes("b2cxl", 2, 4, 1)]
BRIDGES = {
    "snb": [R2PCIE, Boxes("r3qpi", 2, 3, 1)],
    "ivb": [IRP, R2PCIE, Boxes("r3qpi", 2, 3, 1)],
    "hsx": HSX_RING, "bdx": HSX_RING, "bdxde": [IRP, R2PCIE],
    "spr": [Boxes("mdf", 6, 4, None)], "emr": [Boxes("mdf", 6, 4, None)],
    "gnr": GNR_BRIDGES, "gnrd": GNR_BRIDGES, "srf": GNR_BRIDGES, "cwf": GNR_BRIDGES,
}
GLOBAL_CONTROL, UCLK_COUNTER, UCLK_CONTROL, ENABLE = 0x3FE0, 0x3FFD, 0x3FFE, 1 << 22


def pmus(guest, name):
    """The PMUs of one type, in the order of their numbers."""
    names = guest.run(f"modprobe intel-uncore; ls {PMUS}").stdout
    found = re.findall(rf"^uncore_({name}(?:_(\d+))?)$", names, re.M)
    return [pmu for pmu, number in sorted(found, key=lambda pair: int(pair[1] or 0))]


def rates(guest, jobs):
    """Counts a second on the only socket, by job. A job is a PMU and a config."""
    jobs = list(jobs)
    options = " ".join(f"-e uncore_{pmu}/config={config:#x},name=job{number}/"
                       for number, (pmu, config) in enumerate(jobs))
    report = guest.run(f"lean-perf stat -a --no-merge -x, {options} sleep 1").stderr
    assert guest.run("xeonsim violations --all", check=False).stdout == ""
    return {jobs[int(re.match(r"job(\d+)", name)[1])]: int(count) * 1e9 / int(ns)
            for count, _, name, ns, *_ in csv.reader(report.splitlines())}


def check_rates(guest, truth):
    assert rates(guest, truth) == approx(truth, rel=2e-3)


def check_boxes(guest, types):
    """Fills every counter of every box with an event of its own rate, and then reads the clocks."""
    events, clocks, script = {}, {}, f"xeonsim uncore-clock 0 {UNCORE_HZ}\n"
    if family(guest) in ("srf", "cwf"):
        script += f"modprobe msr; xeonsim wrmsr 0 {GLOBAL_CONTROL} 0\n"
    for boxes in types:
        found, name = pmus(guest, boxes.pmu), MODEL_NAMES.get(boxes.pmu, boxes.pmu)
        # The discovery table lists an M2PCIe for each stack that the machine has.
        assert len(found) == (boxes.count or len(pmus(guest, "iio")))
        # Exception: Linux 6.12 gives every M3UPI PMU of these CPUs the function of link 0.
        if name == "m3upi" and family(guest) in ("spr", "emr"):
            found = found[:1]
        first, *others = EVENTS[:boxes.counters]
        for config in others:
            script += f"xeonsim box-event 0 {name} {config} {1000 * config}\n"
        # The first event is the first and the last box's alone.
        own = {} if boxes.count is None else {0: 3 * 10**7, len(found) - 1: 5 * 10**7}
        for number, pmu in enumerate(found):
            if number in own:
                script += f"xeonsim box-event 0 {name}{number} {first} {own[number]}\n"
            events[pmu, first] = own.get(number, 0)
            events |= {(pmu, config): 1000 * config for config in others}
            if boxes.clock is not None:
                clocks[pmu, boxes.clock] = boxes.hz
    guest.run(script)
    check_rates(guest, events)
    cache = (pmus(guest, "cbox") + pmus(guest, "cha"))[0]
    has_tables = guest.run("xeonsim table 0 0", check=False).status == 0
    check_rates(guest, clocks | {(cache, int(has_tables)): UNCORE_HZ})


@one_cpu("hsx-1s", "skx-1s", "icx-1s", "gnr-1s")
def test_perf_reads_each_counter_and_clock(guest):
    check_boxes(guest, BOXES[family(guest)])


@pytest.mark.long
@one_cpu("snb-1s", "ivb-1s", "bdx-1s", "bdxde-1s", "icxd-1s", "snr-1s", "spr-1s", "emr-1s",
         "gnrd-1s", "srf-1s", "cwf-1s", "grr-1s")
def test_perf_reads_each_counter_and_clock_on_further_machines(guest):
    check_boxes(guest, BOXES[family(guest)])


@pytest.mark.long
@one_cpu(*(f"{name}-1s" for name in BRIDGES))
def test_perf_reads_the_bridges_of_the_ring_and_the_mesh(guest):
    check_boxes(guest, BRIDGES[family(guest)])


@pytest.mark.long
@one_cpu("spr-1s")
def test_perf_reads_each_counter_of_the_hbm_boxes(guest):
    guest.run("xeonsim choose hbm 32")
    check_boxes(guest, [Boxes("hbm", 32, 4, 0x101, 1_600_000_000)])


@pytest.mark.long
@one_cpu("snb-1s", "ivb-1s", "hsx-1s", "bdx-1s", "skx-1s", "icx-1s")
def test_a_frequency_band_counts_only_with_its_filter(guest):
    """Exception: from Haswell on, Linux 6.12 writes the filter of only the first band."""
    bands = range(4 if family(guest) in ("snb", "ivb") else 1)
    script = "modprobe intel-uncore\n"
    for band in bands:
        script += (f"xeonsim box-event 0 pcu {0xB + band} {(band + 1) * 10**7} "
                   f"{20 + band << 8 * band} {0xFF << 8 * band}\n")
    guest.run(script)
    for first, counts in ((20, True), (30, False)):
        options = " ".join(f"-e uncore_pcu/event={0xB + band},filter_band{band}={first + band},"
                           f"name=band{band}/" for band in bands)
        report = guest.run(f"lean-perf stat -a -x, {options} sleep 1").stderr
        found = [int(count) * 1e9 / int(ns)
                 for count, _, _, ns, *_ in csv.reader(report.splitlines())]
        assert found == approx([(band + 1) * 10**7 * counts for band in bands], rel=2e-3)
    for refused in ("imc 1 1 1 1", "pcu 0xb 1 0x100 0xff", "pcu 0xb 1 1"):
        assert guest.run(f"xeonsim box-event 0 {refused}", check=False).status == 2


@pytest.mark.long
@one_cpu("skx-1s", "icx-1s", "spr-1s")
def test_perf_reads_the_channels_fixed_counter(guest):
    guest.run("modprobe intel-uncore; xeonsim memory-speed 0 4000")
    check_rates(guest, {("imc_1", FIXED): 10**9 if family(guest) == "icx" else 2 * 10**9})


@one_cpu("spr-1s")
def test_an_injected_rate_is_for_exactly_that_event_until_it_ends(guest):
    """Not on Ice Lake, where Linux 6.12 never writes the upper half of an M2M's control."""
    exact, other_umask, other_channel = 0x01_0000_0244, 0x01_0000_0344, 0x03_0000_0244
    guest.run(f"modprobe intel-uncore; xeonsim box-event 0 m2m {exact} 7000000\n"
              "xeonsim box-event 0 irp0 0x101f 9000000")
    check_rates(guest, {("m2m_2", exact): 7e6, ("m2m_2", other_umask): 0,
                        ("m2m_2", other_channel): 0, ("irp_0", 0x101F): 9e6, ("irp_1", 0x101F): 0})
    guest.run(f"xeonsim box-event 0 m2m {exact} 0")
    check_rates(guest, {("m2m_2", exact): 0})
    for refused in ("uclk 0 1", "ha 1 1", f"m2m {ENABLE} 1"):
        assert guest.run(f"xeonsim box-event 0 {refused}", check=False).status == 2


@one_cpu("icx-1s")
def test_reserved_bits_and_forbidden_counters_are_violations(guest):
    report = guest.run(f"""modprobe msr
        xeonsim wrmsr 0 0x703 {ENABLE | FIXED}; xeonsim wrmsr 0 0x705 {1 << 29}
        xeonsim wrmsr 0 0xa47 {ENABLE | 0x23}; xeonsim wrmsr 0 0xa48 {ENABLE | 0x23}
        xeonsim violations --all || xeonsim reset""").stdout
    assert re.findall(r"socket 0 (\w+): .*: (.*?)(?: \(.*)?$", report, re.M) == [
        ("uclk0", "reserved bits"), ("ubox0", "reserved bits"),
        ("m2pcie0", "this counter cannot count this event")]


@one_cpu("srf-1s")
def test_the_ubox_waits_for_a_write_to_the_global_control(guest):
    advance = (f"before=$(xeonsim rdmsr 0 {UCLK_COUNTER}); usleep 10000\n"
               f"echo $(($(xeonsim rdmsr 0 {UCLK_COUNTER}) - before))\n")
    stopped, control, running = (int(word, 0) for word in guest.run(
        f"modprobe msr; xeonsim wrmsr 0 {UCLK_CONTROL} {ENABLE}\n{advance}"
        f"xeonsim rdmsr 0 {GLOBAL_CONTROL}; xeonsim wrmsr 0 {GLOBAL_CONTROL} 0\n{advance}"
    ).stdout.split())
    assert (stopped, control) == (0, 0) and running >= 2.4e7
