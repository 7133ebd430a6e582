# SPDX-License-Identifier: GPL-2.0-only
"""Raw events on the IRP, the ring and mesh boxes, the PCU, the UBOX and the fixed counters."""

import re
from collections import Counter
from contextlib import nullcontext

import pytest

import through_perf
from test_memory_kinds import HBM
from traffic import family, modprobe, near, one_cpu, rows, samples, two_sockets

BACKENDS = pytest.mark.parametrize("backend", ["module", "perf"])
UNCORE_HZ = 1_700_000_000
FIXED = "config=0xff"
ENABLE = 1 << 22
# No box has a constraint on these events, and the model gives them no meaning.
EVENTS = (0x4044, 0x8044, 0xC044, 0x4045)

# How many boxes of each type a socket has. None means one for each stack.
SNB = {"ha": 1, "pcu": 1, "r2pcie": 1, "ubox": 1}
HSX = SNB | {"ha": 2, "irp": 1, "r3qpi": 3, "sbox": 4}
ICX = {"irp": None, "m2m": 4, "m2pcie": 6, "m3upi": 3, "pcu": 1, "ubox": 1}
SPR = {"irp": None, "m2m": 4, "m2pcie": None, "m3upi": 4, "mdf": 6, "pcu": 1, "ubox": 1}
GNR = {"b2cxl": 2, "b2hot": 3, "irp": None, "mdf": 5, "pcu": 3, "ubox": 1}
BOXES = {
    "snb": SNB | {"r3qpi": 2}, "ivb": SNB | {"ha": 2, "irp": 1, "r3qpi": 2},
    "hsx": HSX, "bdx": HSX, "bdxde": SNB | {"irp": 1},
    "skx": ICX | {"m2m": 2, "m2pcie": 4}, "icx": ICX, "icxd": ICX | {"m2m": 2},
    "snr": {"irp": None, "m2m": 1, "m2pcie": 5, "pcu": 1, "ubox": 1}, "spr": SPR, "emr": SPR,
    "gnr": GNR | {"m2m": 12, "m3upi": 6}, "gnrd": GNR | {"m2m": 4},
    "srf": GNR | {"m2m": 8, "m3upi": 4}, "cwf": GNR | {"m2m": 8, "m3upi": 4},
    "grr": {"irp": None, "m2m": 2, "pcu": 1, "ubox": 1},
}


def load(guest, backend):
    return (modprobe(guest) if backend == "module" else through_perf.DRIVERS) + "\n"


def count(guest, backend, events, before=""):
    """Returns the cell of each event on each box of socket 0, by the box's name and the event."""
    options = " ".join(f"-e {box}/{terms},name=e{n}/" for n, (box, terms) in enumerate(events))
    (sample,) = samples(guest.run(
        f"{load(guest, backend)}{before}\npcmctl raw -f json -n 1 {options}").stdout)
    assert sample["backend"] == backend
    return {(row["name"], events[int(name[1:])][1]): cell
            for row in rows(sample, "box") + rows(sample, "channel") if row["socket"] == 0
            for name, cell in row["metrics"].items()}


def refusal_through_perf(guest, *events):
    status, _, errors = guest.run(
        f"{through_perf.DRIVERS}pcmctl raw -n 1 -e {' -e '.join(events)}", check=False)
    assert status == 1
    return errors


def type_of(name):
    return re.sub(r"\d+$", "", name)


def check_every_box(guest, backend, timing_bound):
    """Gives each event its own rate on each type, and one of them only to the type's box 0."""
    boxes = dict(BOXES[family(guest)])
    if backend == "perf" and family(guest) in ("spr", "emr"):
        del boxes["ubox"], boxes["m3upi"]  # Linux has no UBOX there, and confuses the M3UPIs
    if family(guest) in ("srf", "cwf"):
        del boxes["ubox"]  # it starts stopped, and has a test of its own
    truth = {(box, f"config={config:#x}"): config * (1000 + 100 * n)
             for n, box in enumerate(boxes) for config in EVENTS}
    first = f"config={EVENTS[0]:#x}"
    script = "".join(f"xeonsim box-event 0 {box}{'0' * (terms == first)} {terms[7:]} {rate}\n"
                     for (box, terms), rate in truth.items())
    cells = count(guest, backend, list(truth), script)
    for (name, terms), cell in cells.items():
        rate = truth[type_of(name), terms] * (terms != first or name == type_of(name) + "0")
        assert cell["value"] == pytest.approx(rate, rel=0.1), (name, terms)
        # Linux counts the time that it takes to rotate events as their running time. On the debug
        # kernel, that makes perf's own estimates 5% low.
        rotated = backend == "perf" and cell["status"] == "estimated"
        with timing_bound if rotated else nullcontext():
            assert cell["value"] == near(rate), (name, terms)
    found = Counter(type_of(name) for name, terms in cells if terms == first)
    assert found == {box: number or found["irp"] for box, number in boxes.items()}
    assert {cell["status"] for cell in cells.values()} <= {"exact", "estimated"}
    assert backend == "perf" or guest.run("xeonsim controls").stdout == ""
    through_perf.assert_no_illegal_access(guest)


@BACKENDS
@one_cpu("skx-1s", "icx-1s", "spr-1s", "gnr-1s")
def test_each_box_counts_its_own_events(guest, backend, timing_bound):
    check_every_box(guest, backend, timing_bound)


@pytest.mark.long
@BACKENDS
@one_cpu("snb-1s", "ivb-1s", "hsx-1s", "bdx-1s", "bdxde-1s", "icxd-1s", "snr-1s", "emr-1s",
         "gnrd-1s", "srf-1s", "cwf-1s", "grr-1s")
def test_each_box_counts_its_own_events_on_further_machines(guest, backend, timing_bound):
    check_every_box(guest, backend, timing_bound)


@pytest.mark.long
@two_sockets("snb-2s", "skx-2s", "icx-2s", "spr-2s", "gnr-2s")
def test_each_socket_has_its_own_boxes(guest):
    boxes = [box for box in BOXES[family(guest)] if box != "irp"]
    (sample,) = samples(guest.run(
        load(guest, "module")
        + "".join(f"xeonsim box-event {socket} {box}0 {EVENTS[0]} {(3 + socket) * 10**7}\n"
                  for socket in (0, 1) for box in boxes)
        + "pcmctl raw -f json -n 1 "
        + " ".join(f"-e {box}/config={EVENTS[0]},name={box}/" for box in boxes)).stdout)
    assert [{box: row["metrics"][box]["value"] for box in boxes} for row in rows(sample, "socket")
            ] == [near(dict.fromkeys(boxes, rate)) for rate in (3e7, 4e7)]


@BACKENDS
@one_cpu("skx-1s", "icx-1s", "spr-1s", "gnr-1s")
def test_a_fixed_counter_leaves_all_other_counters_free(guest, backend):
    events = [("imc", FIXED), *(("imc", f"config={config:#x}") for config in EVENTS)]
    truth = {FIXED: 1e9 if family(guest) in ("icx", "gnr") else 2e9}
    truth |= {terms: 1000 * config for (_, terms), config in zip(events[1:], EVENTS)}
    script = "".join(f"xeonsim box-event 0 imc {config} {1000 * config}\n" for config in EVENTS)
    cells = count(guest, backend, events, script + "xeonsim memory-speed 0 4000")
    assert {terms for _, terms in cells} == set(truth)
    for (_, terms), cell in cells.items():
        assert (cell["value"], cell["status"]) == (near(truth[terms]), "exact")
    through_perf.assert_no_illegal_access(guest)


@BACKENDS
@one_cpu("icx-1s", "spr-1s", "gnr-1s")
def test_the_ubox_counts_the_uncores_clock_or_says_why_not(guest, backend):
    refusals = {"spr": 'no box of type "ubox"', "gnr": "refuses the event"}
    if backend == "perf" and family(guest) in refusals:
        assert refusals[family(guest)] in refusal_through_perf(guest, f"ubox/{FIXED}/")
        return
    (cell,) = count(guest, backend, [("ubox", FIXED)],
                    f"xeonsim uncore-clock 0 {UNCORE_HZ}").values()
    assert (cell["value"], cell["status"]) == (near(UNCORE_HZ), "exact")


@one_cpu("icx-1s")
def test_a_fixed_counter_that_another_program_has_started_is_left_to_it(guest):
    cells = count(guest, "module", [("ubox", FIXED), ("ubox", f"config={EVENTS[0]}")],
                  f"modprobe msr; xeonsim wrmsr 0 0x703 {ENABLE}\n"
                  f"xeonsim box-event 0 ubox {EVENTS[0]} 5000000")
    assert "another program holds" in cells.pop(("ubox0", FIXED))["reason"]
    assert [cell["value"] for cell in cells.values()] == near([5e6])
    assert int(guest.run("xeonsim rdmsr 0 0x703").stdout, 0) == ENABLE
    assert re.search(r"ubox0 +3 +0 +1 ", guest.run("pcmctl status").stdout)
    assert "Freed ubox0" in guest.run("pcmctl reset").stdout
    assert guest.run("xeonsim controls; xeonsim reset").stdout == ""


@one_cpu("icx-1s")
def test_a_running_fixed_counter_does_not_hide_a_frozen_socket(guest):
    *_, sample = samples(guest.run(f"""{load(guest, "module")}modprobe msr
        xeonsim memory 0 6400000000 640000000
        (usleep 1500000; xeonsim wrmsr 0 0x700 {1 << 63}) &
        pcmctl raw -f json -n 3 -e ubox/{FIXED}/ memory""").stdout)
    cell = rows(sample, "system")[0]["metrics"]["memory_read"]
    assert cell["value"] is None and "froze" in cell["reason"]


@BACKENDS
@one_cpu("icx-1s", "spr-1s")
def test_an_extended_umask_of_the_m2m_is_counted_or_refused(guest, backend):
    terms = "event=0x44,umask=0x702"
    if (backend, family(guest)) == ("perf", "icx"):
        assert "would drop some bits" in refusal_through_perf(guest, f"m2m/{terms}/")
        return
    cells = count(guest, backend, [("m2m", terms)],
                  "xeonsim box-event 0 m2m 0x700000244 7000000\n"
                  "xeonsim box-event 0 m2m 0x244 9000000").values()
    assert [cell["value"] for cell in cells] == near([7e6] * 4)


@BACKENDS
@one_cpu("spr-1s")
def test_all_eight_counters_of_a_cxlcm_count_at_once(guest, backend):
    configs = [code | umask << 8 for code in (0x05, 0x43) for umask in (1, 2, 4, 8)]
    guest.run("xeonsim choose cxl 32\n" + "".join(
        f"xeonsim box-event 0 cxlcm1 {config} {10**4 * config}\n" for config in configs))
    cells = count(guest, backend, [("cxlcm", f"config={config}") for config in configs])
    assert {key: (cell["value"], cell["status"]) for key, cell in cells.items()} == {
        (f"cxlcm{port}", f"config={config}"): (near(port * 10**4 * config), "exact")
        for port in (0, 1) for config in configs}
    through_perf.assert_no_illegal_access(guest)


@one_cpu("spr-1s")
def test_m3upis_that_linux_confuses_are_refused(guest):
    assert "first link in place of each" in refusal_through_perf(guest, "m3upi/event=1/")


@pytest.mark.long
@one_cpu("srf-1s", "cwf-1s")
def test_a_stopped_ubox_is_not_exact_until_a_reset_starts_it(guest):
    general = f"config={EVENTS[0]}"
    events = [("ubox", FIXED), ("ubox", general)]
    before = f"xeonsim uncore-clock 0 {UNCORE_HZ}; xeonsim box-event 0 ubox {EVENTS[0]} 5000000"
    assert "clock stands still" in refusal_through_perf(guest, f"ubox/{general}/")
    cells = count(guest, "module", events, before).values()
    assert [(cell["status"], "clock stands still" in cell["reason"]) for cell in cells] == [
        ("disturbed", True)] * 2
    cells = count(guest, "module", events, "pcmctl reset >&2")
    assert {terms: (cell["value"], cell["status"]) for (_, terms), cell in cells.items()} == {
        FIXED: (near(UNCORE_HZ), "exact"), general: (near(5e6), "exact")}
    guest.run("xeonsim reset")


def inject_and_check(guest, backend, events):
    """Gives each pair of a box type and a config its own rate, and counts them all at once."""
    truth = {(box, f"config={config:#x}"): (n + 1) * 10**7
             for n, (box, config) in enumerate(events)}
    cells = count(guest, backend, list(truth), "".join(
        f"xeonsim box-event 0 {box} {terms[7:]} {rate}\n" for (box, terms), rate in truth.items()))
    assert {(type_of(name), terms) for name, terms in cells} == set(truth)
    assert {key: cell["value"] for key, cell in cells.items()} == near(
        {(name, terms): truth[type_of(name), terms] for name, terms in cells})
    through_perf.assert_no_illegal_access(guest)


@pytest.mark.long
@BACKENDS
@one_cpu("snb-1s", "ivb-1s", "hsx-1s", "bdx-1s")
def test_the_rings_events_get_the_counters_that_they_need(guest, backend):
    """Linux knows the limits of only some of these."""
    r2pcie, r3qpi = {
        "snb": ((0x07, 0x10, 0x23, 0x25), (0x07, 0x10, 0x13, 0x20)),
        "ivb": ((0x07, 0x10, 0x13, 0x23, 0x28), (0x07, 0x10, 0x13, 0x2a)),
    }.get(family(guest), ((0x07, 0x10, 0x13, 0x2a, 0x32), (0x07, 0x10, 0x13, 0x2a, 0x2b)))
    inject_and_check(guest, backend, [("r2pcie", 0x100 | code) for code in r2pcie]
                     + [("r3qpi", 0x100 | code) for code in r3qpi])


@pytest.mark.long
@one_cpu("spr-1s")
def test_ubox_events_that_need_the_first_counter_take_turns(guest):
    inject_and_check(guest, "module", [("ubox", 0x14d), ("ubox", 0x14e)])


@pytest.mark.long
@BACKENDS
@one_cpu("snb-1s", "ivb-1s", "hsx-1s", "bdx-1s", "skx-1s", "icx-1s", "snr-1s")
def test_the_pcus_frequency_bands_count_together(guest, backend):
    events = [("pcu", f"event={0xb + band},band{band}={20 + band}") for band in range(4)]
    script = "".join(f"xeonsim box-event 0 pcu {0xb + band} {(band + 1) * 10**7} "
                     f"{20 + band << 8 * band} {0xff << 8 * band}\n" for band in range(4))
    if backend == "perf" and family(guest) not in ("snb", "ivb"):
        assert "would drop some bits" in refusal_through_perf(guest, f"pcu/{events[1][1]}/")
        del events[1:]
    cells = count(guest, backend, events, script)
    assert {terms: (cell["value"], cell["status"]) for (_, terms), cell in cells.items()} == {
        terms: (near((band + 1) * 10**7), "exact") for band, (_, terms) in enumerate(events)}
    through_perf.assert_no_illegal_access(guest)


@pytest.mark.long
@BACKENDS
@one_cpu("spr-1s")
def test_a_raw_event_of_hbm_is_a_plain_count_beside_the_bytes(guest, backend):
    """The bytes come from the same event, at 32 a count."""
    (sample,) = samples(guest.run(
        f"{HBM}{load(guest, backend)}pcmctl raw -f json -n 1 memory "
        "-e hbm/event=5,umask=0xcf,name=reads/").stdout)
    cells = rows(sample, "socket")[0]["metrics"]
    assert (cells["hbm_read"]["value"], cells["reads"]["value"]) == near((50e9, 50e9 / 32))
    through_perf.assert_no_illegal_access(guest)
