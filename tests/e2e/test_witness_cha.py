# SPDX-License-Identifier: GPL-2.0-only
"""perf and pcm-pcie read the injected requests from the model's cache slices."""

import csv
import re
from collections import defaultdict, namedtuple
from contextlib import closing

import pytest

import traffic
from session import Boot, Guest
from traffic import one_cpu

LINE = 64
MEMORY_READ, MEMORY_WRITE = 64 * 10**9, 32 * 10**9
MEMORY = f"xeonsim memory 0 {MEMORY_READ} {MEMORY_WRITE}\n"
# The requests a second that the cores make for it.
CORES = {"drd": 750 * 10**6, "crd": 250 * 10**6, "rfo": 375 * 10**6, "itom": 125 * 10**6}
MMIO = ("prd", "ucrdf", "wil")

SNB_OPCODES = {"pcieprd": 0x195, "pcierdcur": 0x19E, "pciensrd": 0x1E4, "pciewilf": 0x194,
               "pcieitom": 0x19C, "pcienswr": 0x1E5, "pcienswrf": 0x1E6}
HSX_OPCODES = {"pcirdcur": 0x19E, "itom": 0x1C8, "rfo": 0x180, "crd": 0x181, "drd": 0x182,
               "prd": 0x187, "wil": 0x18F}
SKX_OPCODES = {"pcirdcur": 0x21E, "itom": 0x248, "rfo": 0x200, "crd": 0x201, "drd": 0x202,
               "prd": 0x207, "wil": 0x20F}
# The extended umask without its hit and miss bits, then the umask.
ICX_OPCODES = {"pcirdcur": 0xC8F3FC04, "itom": 0xCC43FC04, "itomcachenear": 0xCD43FC04,
               "rfo": 0xC803FC04, "ucrdf": 0xC877DC01, "wil": 0xC87FDC01, "wcil": 0xC86FFC01,
               "wcilf": 0xC867FC01}


def snb_fields(name, misses):
    return f"umask={3 if misses else 1},filter_opc={SNB_OPCODES[name]}"


def hsx_fields(name, misses):
    source = "filter_nc=1" if name in MMIO else "tid_en=1,filter_tid=0x3e"
    return f"umask={3 if misses else 1},filter_opc={HSX_OPCODES[name]},{source}"


def skx_fields(name, misses):
    umask = (0x20 if misses else 0x30) | (0x01 if name in MMIO else 0x04)
    return (f"umask={umask},filter_opc0={SKX_OPCODES[name]},filter_nc={int(name in MMIO)},"
            "filter_loc=1,filter_rem=1,filter_nm=1,filter_not_nm=1")


def icx_fields(name, misses):
    return f"umask={ICX_OPCODES[name] | (0x200 if misses else 0x300)}"


# `flows` has the opcode of each of traffic.BYTE_METRICS that Linux can count.
Family = namedtuple("Family", "pmu opcodes fields flows")
SNB = Family("uncore_cbox", SNB_OPCODES, snb_fields, ("pcieitom", "pcierdcur"))
HSX = Family("uncore_cbox", HSX_OPCODES, hsx_fields, ("itom", "pcirdcur", "wil", "prd"))
SKX = Family("uncore_cha", SKX_OPCODES, skx_fields, HSX.flows)
ICX = Family("uncore_cha", ICX_OPCODES, icx_fields, ("itom", "pcirdcur", "wil", "ucrdf"))
FAMILIES = {"snb": SNB, "ivb": SNB, "hsx": HSX, "bdx": HSX, "bdxde": HSX, "skx": SKX}

Count = namedtuple("Count", "cpu value ns")


def family_of(machine):
    return FAMILIES.get(machine.split("-")[0], ICX)


def perf(guest, events, script):
    """Each box's count of each event. perf multiplexes events that need different filters."""
    pmu = family_of(guest.boot.machine).pmu
    guest.put("/tmp/script", script)
    options = " ".join(f"-e {pmu}/event=0x35,{fields},name={name}/"
                       for name, fields in events.items())
    report = guest.run("modprobe intel-uncore; lean-perf stat -a -A "
                       f"--no-merge --no-scale -x, {options} sh /tmp/script").stderr
    counts = defaultdict(list)
    for cpu, value, _, name, ns, *_ in csv.reader(report.splitlines()):
        counts[name.split()[0]].append(Count(int(cpu.removeprefix("CPU")), int(value), int(ns)))
    assert counts.keys() == events.keys()
    assert guest.run("xeonsim violations --all", check=False).stdout == ""
    return counts


def perf_rates(guest, events):
    """perf counts its own start and switches as running time, so this uses long time slices."""
    guest.run("modprobe intel-uncore; for box in /sys/bus/event_source/devices/uncore_c*; do "
              "echo 25 >$box/perf_event_mux_interval_ms; done")
    return {name: sum(count.value * 1e9 / count.ns for count in counts)
            for name, counts in perf(guest, events, "sleep 1").items()}


def all_and_misses(family, names):
    return {f"{name}.{'misses' if misses else 'all'}": family.fields(name, misses)
            for name in names for misses in (False, True)}


def start_requests(guest, names):
    """Returns each opcode's hits and misses a second, beside far more from the cores."""
    rates = {name: (0 if name in MMIO else int(5e7 * 1.1**number), int(1e7 * 1.1**number))
             for number, name in enumerate(names)}
    guest.run(MEMORY + "".join(f"xeonsim requests 0 {name} {hits} {misses}\n"
                               for name, (hits, misses) in rates.items()))
    return rates


def check_each_opcode(guest, timing_bound):
    family = family_of(guest.boot.machine)
    truth = {}
    for name, (hits, misses) in start_requests(guest, family.opcodes).items():
        truth |= {f"{name}.all": hits + misses, f"{name}.misses": misses}
    readings = perf_rates(guest, all_and_misses(family, family.opcodes))
    assert readings == pytest.approx(truth, rel=0.1)
    with timing_bound:  # perf divides by a running time that includes its own switching
        assert readings == pytest.approx(truth, rel=0.01)


@one_cpu("snb-1s", "hsx-1s", "skx-1s", "icx-1s")
def test_perf_reads_each_opcode(guest, timing_bound):
    check_each_opcode(guest, timing_bound)


@pytest.mark.long
@one_cpu("ivb-1s", "bdx-1s", "bdxde-1s", "icxd-1s", "snr-1s",
         "spr-1s", "emr-1s", "gnr-1s", "srf-1s", "cwf-1s", "grr-1s")
def test_perf_reads_each_opcode_on_the_other_models(guest, timing_bound):
    check_each_opcode(guest, timing_bound)


def check_flow(guest, metric, opcode, hit_percent, slices):
    """The traffic starts and stops while perf counts, so the counts are exact on any host."""
    devices = traffic.devices(guest)
    rates = traffic.distinct_rates([device.address for device in devices], [metric])
    guest.run("xeonsim reset\n" + MEMORY + f"xeonsim ddio {devices[0].address} 25 25")
    counts = perf(guest, all_and_misses(family_of(guest.boot.machine), [opcode]),
                  traffic.flows(rates) + "sleep 0.1\n" + traffic.flows(dict.fromkeys(rates, 0)))
    moved = guest.run("".join(f"xeonsim moved {a} {m}\n" for a, m in rates)).stdout.split()
    for socket, cpu in enumerate(sorted({count.cpu for count in counts[f"{opcode}.all"]})):
        every = hits = 0
        for device, total in zip(devices, moved):
            if device.socket == socket:
                percent = 25 if hit_percent and device == devices[0] else hit_percent
                every += int(total) // LINE
                hits += int(total) // LINE * percent // 100
        boxes, missed = ([count.value for count in counts[f"{opcode}.{outcome}"]
                          if count.cpu == cpu] for outcome in ("all", "misses"))
        assert (len(boxes), sum(boxes), sum(missed)) == (slices, every, every - hits)
        assert slices < 3 or 0 < min(boxes) < 0.9 * max(boxes)
    assert socket == devices[-1].socket


def check_flows(guest):
    slices = {"snb-2s": 2, "hsx-1s-4c": 4, "skx-2s": 28, "icx-2s": 40}[guest.boot.machine]
    for flow in zip(traffic.BYTE_METRICS, family_of(guest.boot.machine).flows, (90, 70, 0, 0)):
        check_flow(guest, *flow, slices)


@pytest.mark.guest("skx-2s", kernel="6.12")
def test_perf_counts_each_line_of_a_flow_on_its_socket(guest):
    check_flows(guest)


@pytest.mark.long
@pytest.mark.guest("snb-2s", "hsx-1s-4c", "icx-2s", kernel="6.12")
def test_perf_counts_each_line_of_a_flow_on_the_other_machines(guest):
    check_flows(guest)


@one_cpu("hsx-1s", "skx-1s", "icx-1s")
def test_a_wrong_filter_gives_a_wrong_count(guest):
    """Each mistake edits the event for device writes, to take in the cores or to match nothing."""
    family = family_of(guest.boot.machine)
    devices, cores = sum(start_requests(guest, ["itom"])["itom"]), CORES["itom"]
    umask = ICX_OPCODES["itom"] | 0x300
    mistakes = {
        "hsx-1s": [("tid_en=1", "tid_en=0", devices + cores), ("0x3e", "0", cores),
                   ("0x3e", "0x1e", 0), ("tid_en", "filter_nc=1,tid_en", 0)],
        "skx-1s": [("umask=52", "umask=53", devices + cores), ("umask=52", "umask=1", 0),
                   ("filter_loc=1", "filter_loc=0", 0), ("filter_nc=0", "filter_nc=1", 0)],
        "icx-1s": [(str(umask), str(umask | 1), devices + cores), (str(umask), "4", 0),
                   (str(umask), str(umask & ~0x8000), 0)],
    }[guest.boot.machine]
    right = family.fields("itom", misses=False)
    readings = perf_rates(guest, {f"wrong{number}": right.replace(old, new)
                                  for number, (old, new, _) in enumerate(mistakes)})
    assert list(readings.values()) == pytest.approx([rate for *_, rate in mistakes], rel=0.01)


def snb_counter(guest, counter, script):
    """What a counter of box 0 gains over the script. It starts on PCIeRdCur."""
    read = f"xeonsim rdmsr 0 {0xD16 + counter}\n"
    before, after = guest.run(f"modprobe msr; xeonsim wrmsr 0 0xd14 0xcf000000\n"
                              f"xeonsim wrmsr 0 {0xD10 + counter} 0x400135\n"
                              f"{read}{script}\n{read}").stdout.split()
    return int(after, 0) - int(before, 0)


@one_cpu("snb-1s")
def test_a_filter_acts_on_a_running_counter_from_that_instant(guest, timing_bound):
    guest.run("xeonsim requests 0 pcierdcur 1000000 0; xeonsim requests 0 pcieitom 9000000 0")
    steady = snb_counter(guest, 0, "sleep 2")
    switched = snb_counter(guest, 0, "sleep 1; xeonsim wrmsr 0 0xd14 0xce000000; sleep 1")
    assert switched / steady == pytest.approx(5, rel=0.1)
    with timing_bound:  # both scripts take two seconds
        assert switched / steady == pytest.approx(5, rel=0.01)


@one_cpu("snb-1s")
def test_sandy_bridge_counts_on_two_counters_of_44_bits(guest):
    guest.run("xeonsim requests 0 pcierdcur 1000000 0")
    assert snb_counter(guest, 1, "sleep 1") > 0
    assert guest.run("xeonsim preset 1000; xeonsim rdmsr 0 0xd19").stdout == f"{2**44 - 1000:#x}\n"
    assert guest.run("xeonsim violations --all").stdout == ""
    assert snb_counter(guest, 2, "sleep 1") == 0
    guest.run("xeonsim wrmsr 0 0xd14 0x100000000")
    misplaced, reserved = guest.run("xeonsim violations --all", check=False).stdout.splitlines()
    assert "cannot count" in misplaced and "reserved bits" in reserved


@one_cpu("snb-1s")
def test_reset_ends_the_requests(guest):
    start_requests(guest, SNB_OPCODES)
    assert snb_counter(guest, 0, "sleep 1") > 0
    guest.run("xeonsim reset")
    assert snb_counter(guest, 0, "sleep 1") == 0


@one_cpu("snb-1s", "hsx-1s", "skx-1s", "icx-1s")
def test_an_opcode_of_another_cpu_model_is_refused(guest):
    for name in {*SNB_OPCODES, *HSX_OPCODES, *ICX_OPCODES} - {"prd", "wil"}:
        status, _, stderr = guest.run(f"xeonsim requests 0 {name} 1 1", check=False)
        if name in family_of(guest.boot.machine).opcodes:
            assert status == 0
        else:
            assert status == 2 and f"no opcode '{name}'" in stderr


def read_pcm_pcie(guest):
    """Socket 0's columns, by their names in lower case, in the rows Total, Miss and Hit."""
    output = guest.run("modprobe msr; pcm-pcie 1 -e -B -i=1 -csv").stdout
    columns = re.search(r"^Skt,(.*)", output, re.M)[1].lower().split(",")
    return {row: dict(zip(columns, map(int, values.split(","))))
            for values, row in re.findall(r"^0,([\d,]+)\((\w+)\)", output, re.M)}


def expected_of_pcm(family, rates):
    """The hits and misses in each of its columns, and the columns in its two sums."""
    if family is SNB:
        # Exceptions: pcm-pcie has no PCIePRd, and its read sum has PCIeNSWr in place of PCIeNSRd.
        del rates["pcieprd"]
        return rates, ["pcierdcur", "pcienswr"], ["pciewilf", "pcieitom", "pcienswr", "pcienswrf"]
    if family is ICX:
        # pcm-pcie counts only the misses of the streaming stores.
        rates |= {name: (0, rates[name][1]) for name in ("wcil", "wcilf")}
        return rates, ["pcirdcur"], ["itom", "itomcachenear"]
    if family is HSX:
        # Exception: pcm-pcie's CRd and DRd have no thread-id filter, so they count the cores too.
        rates |= {name: (rates[name][0], rates[name][1] + CORES[name]) for name in ("crd", "drd")}
        # Exception: pcm-pcie leaves the non-coherent bit clear, which Linux's MMIO events set.
        rates |= {"prd": (0, 0), "wil": (0, 0)}
    # Exception: pcm-pcie's read sum has CRd, DRd and RFO, which is a write.
    return rates, ["pcirdcur", "rfo", "crd", "drd"], ["rfo", "itom"]


def check_pcm_pcie(guest, family):
    rates, reads, writes = expected_of_pcm(family, start_requests(guest, family.opcodes))
    rows = read_pcm_pcie(guest)
    assert rows["Total"].keys() >= {*reads, *writes}
    for row, pick in {"Total": sum, "Hit": lambda pair: pair[0],
                      "Miss": lambda pair: pair[1]}.items():
        truth = {name: pick(pair) for name, pair in rates.items()}
        truth["pcie rd (b)"] = LINE * sum(truth[name] for name in reads)
        truth["pcie wr (b)"] = LINE * sum(truth[name] for name in writes)
        assert rows[row] == pytest.approx({name: truth[name] for name in rows[row]}, rel=0.01), row


@pytest.mark.long
@one_cpu("skx-1s", "icx-1s", "icxd-1s", "spr-1s")
def test_pcm_pcie_reads_each_opcode(guest):
    """Snow Ridge is left out, because there pcm-pcie assumes one box for every four cores."""
    check_pcm_pcie(guest, family_of(guest.boot.machine))


@pytest.mark.long
@pytest.mark.parametrize("machine", ["snb-1s", "ivb-1s", "hsx-1s", "bdx-1s", "bdxde-1s"])
def test_pcm_pcie_reads_each_opcode_of_a_one_core_ring(machine, tmp_path):
    """pcm-pcie refuses to run on these CPUs while a core is offline."""
    path = tmp_path / machine
    path.write_text(f"include {machine}\ncores 1\ncache-slices 1\n")
    with closing(Guest(Boot(str(path), "6.12", virtual_time=True))) as guest:
        check_pcm_pcie(guest, family_of(machine))
