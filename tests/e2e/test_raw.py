# SPDX-License-Identifier: GPL-2.0-only
"""pcmctl raw and compat pcm-raw, on event lists that are written here."""

import json
import re

import pytest
from pytest import approx

from traffic import AS_USER, devices, row_of, rows, samples, seconds

pytestmark = pytest.mark.guest("icx-1s", virtual_time=True, kernel="6.12")

ACTIVITY = """
    modprobe pcmon
    xeonsim core 0 2000000000 1500000000 500
    xeonsim event 0 0x203 77000
    xeonsim memory 0 6400000000 640000000
"""


def listed(name, code, umask, counter="0,1,2,3", **more):
    return {"EventName": name, "EventCode": hex(code), "UMask": hex(umask), "Counter": counter,
            **more}


LISTS = {
    "core": [listed("INST_RETIRED.ANY", 0, 1, "Fixed counter 0"),
             listed("CPU_CLK_UNHALTED.THREAD", 0, 2, "Fixed counter 1"),
             listed("CPU_CLK_UNHALTED.REF_TSC", 0, 3, "Fixed counter 2"),
             listed("LD_BLOCKS.STORE_FORWARD", 3, 2)],
    "sampled": [listed("LOAD.LATENCY_GT_4", 0xcd, 1, MSRIndex="0x3F6", MSRValue="0x4",
                       TakenAlone="1")],
    "uncore": [listed("UNC_CHA_CLOCKTICKS", 0, 0, Unit="CHA"),
               listed("UNC_M_CAS_COUNT.RD", 4, 0x0f, Unit="iMC")],
    "big": [listed("BOTH", 3, 0x82), listed("BIG_ONLY", 0x11, 1)],
    "small": [listed("BOTH", 3, 2)],
}
MAPFILE = """GenuineIntel-6-6A,V1,/core.json,core,,,
GenuineIntel-6-6A,V1,/sampled.json,core,,,
GenuineIntel-6-6A,V1,/uncore.json,uncore,,,
GenuineIntel-6-97,V1,/small.json,hybridcore,0x20,0x000001,Atom
GenuineIntel-6-97,V1,/big.json,hybridcore,0x40,0x000001,Core
"""
EXAMPLE = " ".join(f"-e {event['EventName']}" for event in LISTS["core"] + LISTS["uncore"])


def run(guest, script, **options):
    guest.put("/tmp/mapfile.csv", MAPFILE)
    for name, events in LISTS.items():
        guest.put(f"/tmp/{name}.json", json.dumps({"Events": events}))
    return guest.run(f"export PCMON_PERFMON=/tmp\n{script}", **options)


def raw(guest, before, options):
    """The last sample."""
    return samples(run(guest, f"{before}\npcmctl raw --format json {options}").stdout)[-1]


def metrics(sample, scope="system"):
    return [row["metrics"] for row in rows(sample, scope)]


def values(cells):
    return {name: cell["value"] for name, cell in cells.items()}


def test_core_and_uncore_events_count_together_beside_a_view(guest):
    address = devices(guest)[0].address
    sample = raw(guest, f"{ACTIVITY}\nxeonsim flow {address} inbound_write 3000000000",
                 f"{EXAMPLE} pcie --count 1")
    (system,) = metrics(sample)
    slices = [box["UNC_CHA_CLOCKTICKS"]["value"] for box in metrics(sample, "box")]
    expected = {"INST_RETIRED.ANY": 2e9, "CPU_CLK_UNHALTED.THREAD": 1.5e9,
                "CPU_CLK_UNHALTED.REF_TSC": 5e8, "LD_BLOCKS.STORE_FORWARD": 77000,
                "UNC_CHA_CLOCKTICKS": 40 * 2.4e9}
    assert slices == approx([2.4e9] * 40, rel=0.001)
    for name, rate in expected.items():
        assert (system[name]["value"], system[name]["status"]) == (approx(rate, rel=0.001), "exact")
    reads = [channel["UNC_M_CAS_COUNT.RD"]["value"] for channel in metrics(sample, "channel")]
    assert system["UNC_M_CAS_COUNT.RD"]["value"] == approx(sum(reads)) == approx(1e8, rel=0.01)
    assert row_of(sample, address)["metrics"]["inbound_write"]["value"] == approx(3e9, rel=0.01)


def test_core_events_need_no_module_and_tell_user_from_kernel(guest):
    sample = raw(guest, "xeonsim core 0 2000000000 1000000000 1000; xeonsim kernel-share 0 250",
                 "-e inst_retired.any:u,inst_retired.any:SUP -- sleep 2")
    assert values(*metrics(sample)) == approx({"INST_RETIRED.ANY:u": 1.5e9 * seconds(sample),
                                               "INST_RETIRED.ANY:sup": 5e8 * seconds(sample)},
                                              rel=0.01)


def test_a_table_has_the_sums_unless_all_rows_are_asked_for(guest):
    sums, every = run(guest, f"{ACTIVITY}\npcmctl raw {EXAMPLE} -n1; echo ===\n"
                             f"pcmctl raw {EXAMPLE} -n1 --rows all").stdout.split("===")
    assert [line.split() for line in sums.splitlines()[1:4]] == [
        ["System", "Socket", "0"], ["events/s"], ["INST_RETIRED.ANY", "2.00", "G", "2.00", "G"]]
    assert "cha39" not in sums and "cha39" in every and "cpu0" in every


def test_perfs_spellings_count_what_they_name(guest):
    sample = raw(guest, ACTIVITY, "-n1 -e '{cycles,r00c0},cpu-clock,uncore_imc/cas_count_read/' "
                                  "-e '{uncore_imc_3/cas_count_write/,uncore_cha_7/event=0/}' "
                                  "-e imc/cas_count_write,name=writes/")
    channels = {row["name"]: values(row["metrics"]) for row in rows(sample, "channel")}
    assert values(*metrics(sample)) == approx({
        "cycles": 1.5e9, "r00c0": 2e9, "cpu-clock": 1e9, "imc/cas_count_read/": 1e8,
        "writes": 1e7, "imc_3/cas_count_write/": channels["imc2"]["writes"],
        "cha_7/event=0/": 2.4e9}, rel=0.01)
    assert [name for name, cells in channels.items() if len(cells) == 3] == ["imc2"]


def test_events_on_different_boxes_are_not_multiplexed(guest):
    events = [f"uncore_cha_{box}/event=0,thresh={box}/" for box in range(8)]
    (system,) = metrics(raw(guest, "modprobe pcmon", f"-n1 -e {','.join(events)}"))
    assert [cell["status"] for cell in system.values()] == ["exact"] * 8


@pytest.mark.guest("gnr-1s", kernel="6.1", virtual_time=True)
def test_cas_count_read_has_both_halves_of_a_channel(guest):
    sample = raw(guest, "modprobe pcmon; xeonsim memory 0 6400000000 0",
                 "-n1 -e uncore_imc/cas_count_read/,uncore_imc/cas_count_read_sch0/ "
                 "-e uncore_imc/cas_count_read_sch1/")
    both, *halves = values(*metrics(sample)).values()
    assert both == approx(sum(halves)) == approx(1e8, rel=0.01) and min(halves) > 1e7


def cache_event(opcode, outcome):
    return f"cha/event=0x35,umask=0x04,umask_ext={opcode << 8 | outcome:#x}"


def many_events():
    """More than a core and a cache slice have counters for: the script, and rates by event."""
    script, rates = "modprobe pcmon\n", {}
    for number in range(1, 13):
        script += f"xeonsim event 0 {number << 8 | 0x51:#x} {number * 10**6}\n"
        rates[f"core/event=0x51,umask={number}/"] = number * 10**6
    for number, (name, opcode) in enumerate({"pcirdcur": 0xc8f3, "itom": 0xcc43,
                                             "itomcachenear": 0xcd43, "rfo": 0xc803}.items(), 1):
        script += f"xeonsim requests 0 {name} {number * 10**8} {number * 10**7}\n"
        rates[cache_event(opcode, 0xfd) + "/"] = number * 10**8
        rates[cache_event(opcode, 0xfe) + "/"] = number * 10**7
    return script, rates


def test_multiplexed_events_are_scaled(guest):
    script, rates = many_events()
    (system,) = metrics(raw(guest, script, f"-e {','.join(rates)} --count 2"))
    assert values(system) == approx(rates, rel=0.01)
    assert all(cell["status"] == "estimated" and 0.3 < cell["coverage"] < 0.8
               for cell in system.values())


def test_a_group_counts_in_the_same_time_slices(guest):
    script, rates = many_events()
    names = list(rates)
    # No two of these fit the counters at once, though parts of them would.
    groups = [names[0:7], names[7:12], names[12:15], names[15:18], names[17:20]]
    guest.put("/tmp/groups", "\ufeff" + ";\r\n".join(",\r\n".join(group) for group in groups))
    sample = raw(guest, script, "--events-file /tmp/groups --count 2")
    groups[-1][0] += "#2"
    assert values(*metrics(sample)) == approx({**rates, groups[-1][0]: rates[names[17]]}, rel=0.01)
    cells = {**metrics(sample, "core")[0], **metrics(sample, "box")[0]}
    for group, share in zip(groups, (1 / 2, 1 / 2, 1 / 3, 1 / 3, 1 / 3)):
        coverages = [cells[name]["coverage"] for name in group]
        assert coverages == approx([coverages[0]] * len(group), abs=0.002)
        assert coverages[0] == approx(share, abs=0.05)


def test_refusals_give_the_reason_and_write_no_register(guest):
    guest.put("/tmp/five", "\n".join(f"cha/event={code}/" for code in range(1, 6)) + ";")
    guest.put("/tmp/two", "cha/event=0x36,umask=1/\ncha/event=0x36,umask=4/;")
    guest.put("/tmp/nine", "\n".join(f"core/event=0x51,umask={bits}/" for bits in range(9)) + ";")
    guest.put("/tmp/as_haswell", """
        sed '/^model\t/s/106/63/' /proc/cpuinfo >cpuinfo; mount --bind cpuinfo /proc/cpuinfo
        "$@"; status=$?; umount /proc/cpuinfo; exit $status""")
    guest.run("modprobe pcmon")
    cases = {f"pcmctl raw -e {unit}/config={1 << bit | 1:#x}/": f"bits {1 << bit:#x} of the control"
             for unit, bit in (("cha", 20), ("cha", 17), ("cha", 60), ("iio", 20), ("imc", 17),
                               ("imc", 40))}
    cases.update({
        "pcmctl raw --events-file five": "cannot count together",
        "pcmctl raw --events-file two": "cannot count together",
        "pcmctl raw --events-file nine": "umask=8/: the kernel refused",
        "pcmctl raw -e mdf/event=1/": "programs no 'mdf' counters",
        "pcmctl raw -e uncore_cha_40/event=1/": "no chosen socket has the box cha40",
        "sh as_haswell pcmctl raw -e cbo/event=1/": 'the module programs no box of type "cbo"',
        "pcmctl raw -e core/event=0xc0,eq/": "does not have its field 'eq'",
        f"{AS_USER} --inh-caps +perfmon --ambient-caps +perfmon pcmctl raw -e cha/event=1/":
            "raw events need CAP_SYS_ADMIN",
        f"{AS_USER} pcmctl raw -e core/event=0xc0/": "CAP_PERFMON",
    })
    for command, reason in cases.items():
        _, stdout, stderr = guest.run(
            f"xeonsim accesses >/dev/null; {command} -n1; echo $?; xeonsim accesses", check=False)
        status, _, writes = stdout.split()
        assert (status, writes) == ("1", "0") and reason in stderr, command + stderr


@pytest.mark.guest("adl-hybrid", kernel="6.12")
def test_each_kind_of_core_counts_its_own_encoding(guest):
    sample = raw(guest, """
        xeonsim event 0 0x8203 1000000; xeonsim event 1 0x203 3000000; xeonsim event 0 0x111 500000
        xeonsim event 0 0x203 9000000; xeonsim event 1 0x8203 9000000""", "-e both,big_only -n1")
    assert list(map(values, metrics(sample, "core"))) == [
        approx({"BOTH": 1e6, "BIG_ONLY": 5e5}, rel=0.05), approx({"BOTH": 3e6}, rel=0.05)]


def test_pcm_raw_writes_each_of_its_layouts(guest):
    events = ("0.5 -i=1 -ep /tmp -e iio/config=0x400001/ -e INST_RETIRED.ANY "
              "-e core/config=0x430203,name=blocks")
    guest.put("/tmp/list", "INST_RETIRED.ANY;\nINST_RETIRED.ANY\n")
    wide, transposed, extended, two_lines, objects, grouped = (part.splitlines() for part in run(
        guest, ACTIVITY + "; echo ===\n".join(
            [f"pcmctl compat pcm-raw {events} {form}"
             for form in ("", "-tr", "-tr -ext -single-header", "-tr -ext", "-json")]
            + ["pcmctl compat pcm-raw -i=1 -el /tmp/list"])).stdout.split("===\n"))
    stacks = [f"IIO{number}" for number in (0, 1, 3, 4, 5)]

    def numbers(line, first):
        return [int(cell) if cell else None for cell in line.split(",")[first:]]

    assert wide[:2] == [",,,SKT0CORE0,SKT0CORE0," + "".join(f"SKT0{name}," for name in stacks),
                        "Date,Time,ms,INST_RETIRED.ANY,blocks," + "IIOEvent0," * 5]
    assert numbers(wide[2], 2) == approx([500, 1e9, 38500] + [2.5e8] * 5 + [None], rel=0.001)
    assert [row.split(",")[2] for row in transposed] == ["INST_RETIRED.ANY", "blocks", "iioEvent0"]
    assert numbers(transposed[0], 3) == approx([500, 5e8, 1e9], rel=0.001)
    keys = ["Date", "Time", "Event", "ms", "InvariantTSC", "core_SKT0_CORE0"]
    assert extended[0].split(",") == keys + [f"iio_SKT0_{name}" for name in stacks]
    assert numbers(extended[1], 5) == approx([1e9], rel=0.001)
    assert numbers(extended[3], 5) == approx([None] + [2.5e8] * 5, rel=0.001)
    assert two_lines[:2] == [",,,,,SKT0CORE0" + "".join(f",SKT_0{name}" for name in stacks),
                             "Date,Time,Event,ms,InvariantTSC,core" + ",iio" * 5]
    assert list(json.loads(objects[1])) == keys
    assert json.loads(objects[1])["core_SKT0_CORE0"] == approx(38500, rel=0.001)
    assert [line.split(",")[2] for line in grouped] == ["INST_RETIRED.ANY"] * 2


def pcm_raw(guest, flags, before=ACTIVITY, **options):
    return run(guest, f"{before}\npcmctl compat pcm-raw -i=1 {flags}", **options)


def test_pcm_raw_edp_separates_groups_and_samples(guest):
    guest.put("/tmp/list", "imc/config=0x400f04\ncbo/config=0\n;\nimc/config=0x403004\n")
    _, stdout, stderr = pcm_raw(guest, "-edp -r -f -v -el list -e core/fixed,config=0x303 "
                                       "-out edp; cat edp")
    topology, samples_text = stdout.split("L3$ (0)\n\n")
    lines = [line.split(",") for line in samples_text.splitlines()]
    assert [cells[2:4] or cells[0] for cells in lines] == [
        ["InstructionsRetired", "200"], ["RefCycles", "200"], "----------", ["cboEvent0", "200"],
        ["imcEvent0", "200"], "----------", ["imcEvent0", "200"], "=========="]
    assert [int(cells[5]) for cells in lines[:2]] == approx([4e8, 1e8], rel=0.001)
    assert "cboEvent0 is cha/config=0x0/" in stderr and "Processor topology" in topology


def test_pcm_raw_shows_the_chosen_cores_with_tabs(guest):
    first, other = (pcm_raw(guest, f"0.1 -l -yc {cores} -e cycles").stdout.splitlines()
                    for cores in ("0,5", "5"))
    assert first[0] == "\t\t\tSKT0CORE0\t" and other[1] == "Date\tTime\tms\t"
    assert int(first[2].split("\t")[3]) == approx(1.5e8, rel=0.001)


def test_pcm_raw_finds_the_lists_in_the_current_folder(guest):
    alone = f"{ACTIVITY}\nunset PCMON_PERFMON; mkdir -p here; cd here"
    status, _, stderr = pcm_raw(guest, "-e MY.WORK", alone, check=False)
    assert status == 1 and "with -ep" in stderr and "--perfmon" not in stderr
    assert pcm_raw(guest, "'-?'", alone).stdout == ""

    guest.put("/tmp/here/mapfile.csv", "GenuineIntel-6-6A,V1,/ICX/events/mine.json,core,,,\n")
    guest.put("/tmp/here/mine.json", json.dumps(
        [listed("MY.WORK", 0xc0, 0, BriefDescription="short", PublicDescription="long")]))
    _, stdout, stderr = pcm_raw(guest, "-tr -e MY.WORK", "cd here; mkdir PMURegisterDeclarations")
    assert int(stdout.split(",")[5]) == approx(2e9, rel=0.001)
    assert "PMURegisterDeclarations is not read" in stderr
    assert pcm_raw(guest, "'-?'; rm -r /tmp/here", "cd here").stdout == (
        'MY.WORK\nBriefDescription : "short"\nPublicDescription : "long"\n\n')


def test_pcm_raw_counts_only_the_chosen_process(guest):
    """The model's rates are the CPU's, so a process has its share of the CPU's time."""
    def instructions(process):
        stdout = pcm_raw(guest, "0.1 -tr -e instructions -pid $busy_or_idle; kill $busy $idle",
                         f"{ACTIVITY}\nsh -c 'while :; do :; done' & busy=$!\n"
                         f"sleep 100 & idle=$!; sleep 0.05; busy_or_idle=${process}").stdout
        return int(stdout.split(",")[5])

    assert instructions("busy") == approx(2e8, rel=0.05) and instructions("idle") == 0


def test_pcm_raw_refuses_what_it_cannot_print_or_count(guest):
    for before, flags, reason in (("", "-e \"core/event=1,name='a,b'/\"", "would be two cells"),
                                  ("", "-e cycles -yc first", "takes CPU numbers"),
                                  ("export LC_ALL=xx_XX", "-l -e cycles", "is not installed"),
                                  ("", "-e thread_msr/config=0x10", "no other registers")):
        status, stdout, stderr = pcm_raw(guest, flags, before, check=False)
        assert status and not stdout and reason in stderr


def groups_of(stdout):
    """The lines of -tr -s, as each group's counts by name."""
    groups = re.split(r"-+\n", stdout.removesuffix("==========\n"))
    return [{cells[2]: [int(cell) if cell else None for cell in cells[5:]]
             for cells in (line.split(",") for line in group.splitlines())} for group in groups]


@pytest.mark.parametrize("end", ["", ";"])
def test_pcm_raw_splits_a_group_where_a_unit_is_full(guest, end):
    """A core has eight counters here, and a cache slice four."""
    script, rates = many_events()
    names = list(rates)
    order = names[12:17] + names[:9]
    guest.put("/tmp/list", "\n".join(f"{name[:-1]},name=e{names.index(name)}/" for name in order)
              + end)
    _, stdout, stderr = pcm_raw(guest, "2 -s -el list", script)
    groups = groups_of(stdout)
    assert [list(group) for group in groups] == [
        ["e12", "e13", "e14", "e15"], ["e16", *(f"e{number}" for number in range(8))], ["e8"]]
    for name, counts in (item for group in groups for item in group.items()):
        assert sum(counts) == approx(2 * rates[names[int(name[1:])]], rel=0.02)
    assert re.findall("a new one starts at (.*)", stderr) == ["e16", "e8"]


def test_pcm_raw_counts_a_group_whose_events_need_the_same_counter(guest):
    """PCM would not split this group, so its layout stays the wide one."""
    loads = [f"core/event=0xd1,umask={number}/" for number in range(1, 6)]
    guest.put("/tmp/list", "\n".join(["cha/event=0x36,umask=1/", "cha/event=0x36,umask=4/", *loads,
                                      "ref-cycles", "ref-cycles:u", ";"]))
    _, labels, counts = pcm_raw(guest, "-el list", f"{ACTIVITY}\nxeonsim event 0 0x5d1 7000000"
                                ).stdout.splitlines()
    cells = dict(zip(labels.split(",")[3:-1], map(int, counts.split(",")[3:-1])))
    assert [cells["CoreEvent4"], cells["ref-cycles"]] == approx([7e6, 5e8], rel=0.01)


def test_pcm_raw_goes_on_without_what_cannot_be_counted(guest):
    _, stdout, stderr = pcm_raw(guest, "-i=2 0.5 -tr -e LOAD.LATENCY_GT_4 -e NO_SUCH.EVENT "
                                       "-e INST_RETIRED.ANY:USER")
    assert groups_of(stdout) == [{"INST_RETIRED.ANY:USER": [approx(1e9, rel=0.001)],
                                  "LOAD.LATENCY_GT_4": [None]}]
    unknown, pebs = stderr.splitlines()
    assert "leaving out NO_SUCH.EVENT: this CPU has no such event" in unknown
    assert "LOAD.LATENCY_GT_4 counts only while PEBS samples it" in pebs
    assert pcm_raw(guest, "-e NO_SUCH.EVENT", check=False).status == 1
