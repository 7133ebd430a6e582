# SPDX-License-Identifier: GPL-2.0-only
"""The ways in which PCM's own test script runs the programs that pcmctl stands in for."""

import json

import pytest

from test_encodings import PERFMON
from test_raw_perfmon import CPUS, intel_events
from traffic import near, one_cpu

SETUP = """modprobe pcmon; xeonsim core 0 900000000 600000000 400
    xeonsim memory 0 3000000000 1000000000
"""
# Each command line, and a text that its output must have.
RUNS = [
    ("PCM_NO_PERF=1 pcmctl compat pcm -r -- sleep 1", "TOTAL"),
    ("PCM_USE_UNCORE_PERF=1 pcmctl compat pcm -r -- sleep 1", "TOTAL"),
    ("PCM_DEBUG_LEVEL=100 PCM_KEEP_NMI_WATCHDOG=1 pcmctl compat pcm -r -- sleep 1", "TOTAL"),
    ("pcmctl compat pcm -r --color -- sleep 1", "\x1b["),
    ("sleep 9 & pcmctl compat pcm -pid $! -- sleep 1", "TOTAL"),
    ("pcmctl compat pcm -r 0.1 -csv=out -- sleep 1; cat out", "Date,Time,EXEC"),
    ("pcmctl compat pcm-memory -- sleep 1", "System Memory Throughput(MB/s):"),
    ("pcmctl compat pcm-memory -csv=out -- sleep 1; cat out", "Mem Read (MB/s)"),
    ("pcmctl compat pcm-memory -rank=1 -- sleep 1", "R 1"),
    ("pcmctl compat pcm-memory -rank=1 -csv -- sleep 1", "_R1_reads"),
    ("pcmctl compat pcm-iio --list", "IIO Stack 1 - PCIe0"),
    ("pcmctl compat pcm-iio -i=1", "IB write"),
    ("pcmctl compat pcm-pcie -- sleep 1", "PCIRdCur"),
    ("pcmctl compat pcm-raw -e core/config=0x30203,name=STORES/ -e cha/config=0,name=TICKS/"
     " -e imc/fixed,name=_CLOCK -- sleep 1", "DRAMClocks_CLOCK"),
]


@one_cpu("skx-1s")
@pytest.mark.parametrize("command, text", RUNS, ids=range(len(RUNS)))
def test_a_command_line_of_pcms_tests_runs(guest, command, text):
    assert text in guest.run(SETUP + command).stdout


@one_cpu("spr-1s")
def test_skylakes_clock_event_does_not_end_pcm_raw_where_it_stops_the_counter(guest):
    _, stdout, stderr = guest.run(SETUP + "pcmctl compat pcm-raw -tr -csv -i=1 0.1"
                                  " -e cha/config=0,name=TICKS/ -e imc/fixed,name=CLOCK")
    assert {name: any(cells) for name, cells in counts_of(stdout)} == {"TICKS": False,
                                                                       "CLOCK": True}
    assert "TICKS has no cells: a control word of 0 stops a cha counter" in stderr


@one_cpu("skx-1s")
def test_a_variable_that_would_change_pcms_output_gets_a_note(guest):
    def notes(variables):
        return guest.run(f"{variables} pcmctl compat pcm-raw -e cycles -i=1 0.1").stderr

    assert notes("PCM_NO_PERF=1 PCM_KEEP_NMI_WATCHDOG=1 PCM_DEBUG_LEVEL=0 PCM_NO_MSR=0") == ""
    for variable in ("PCM_NO_MSR", "PCM_PRINT_TOPOLOGY", "PCM_ENFORCE_MBM", "PCM_DEBUG_LEVEL"):
        assert f"{variable} is ignored" in notes(f"{variable}=1")


needs_lists = pytest.mark.skipif(not PERFMON.is_dir(),
                                 reason="Intel's perfmon files: set PCMON_PERFMON")


def names(*families):
    """Expands each "PREFIX A B" to PREFIXA and PREFIXB."""
    return [words[0] + ending for words in map(str.split, families) for ending in words[1:] or [""]]


FIXED = names("CPU_CLK_UNHALTED. REF_TSC THREAD", "INST_RETIRED.ANY")
LOOKUPS = names("UNC_M_CAS_COUNT. RD WR", "UNC_CHA_DIR_LOOKUP. NO_SNP SNP",
                "UNC_UPI_ L1_POWER_CYCLES CLOCKTICKS TxL_FLITS.NON_DATA TxL_FLITS.ALL_DATA")
UPDATES = names("UNC_M_ CAS_COUNT.RD CAS_COUNT.WR PRE_COUNT.PAGE_MISS",
                "UNC_CHA_DIR_UPDATE. TOR HA", "UNC_M2M_DIRECTORY_UPDATE.ANY",
                "UNC_UPI_ RxL0P_POWER_CYCLES TxL0P_POWER_CYCLES", "OFFCORE_REQUESTS_BUFFER.SQ_FULL",
                "UNC_UPI_RxL_FLITS. NON_DATA ALL_DATA")
LOAD_LATENCY = "MEM_TRANS_RETIRED.LOAD_LATENCY_GT_4"
# The groups that PCM's manual counts, and those of its test script less the reads of registers.
MANUAL = [FIXED + LOOKUPS + ["UOPS_EXECUTED.X87", "MEM_INST_RETIRED.LOCK_LOADS",
                             "DTLB_LOAD_MISSES.STLB_HIT", "L1D_PEND_MISS.PENDING_CYCLES_ANY"],
          FIXED + UPDATES + names("MEM_LOAD_L3_HIT_RETIRED.XSNP_ MISS HIT HITM")]
SCRIPT = [FIXED[::2] + LOOKUPS + [LOAD_LATENCY, "UNC_CHA_TOR_INSERTS.IA_MISS"],
          UPDATES + ["imc/fixed,name=DRAM_CLOCKS", "UNC_CHA_TOR_INSERTS.IA_MISS:tid=0x20",
                     "UNC_P_FREQ_MAX_LIMIT_THERMAL_CYCLES"]]
BY_NAME = ["UNC_CHA_CLOCKTICKS", "INST_RETIRED.ANY", "CPU_CLK_UNHALTED.THREAD_ANY",
           "LD_BLOCKS.STORE_FORWARD"]


def pcm_raw(guest, groups, script):
    """Runs in a folder that has the event file, and as much of Intel's lists as that needs."""
    cpu = guest.boot.machine[:3] + "-1s"
    wanted = {name.split(":")[0] for name in sum(groups, BY_NAME)}
    for kind in ("core", "uncore"):
        guest.put(f"/tmp/{kind}.json", json.dumps([
            event for event in intel_events(cpu)
            if event["EventName"] in wanted and ("Unit" in event) == (kind == "uncore")]))
    model = f"GenuineIntel-6-{CPUS[cpu][0][:2]}"
    guest.put("/tmp/mapfile.csv", f"{model},V1,/core.json,core\n{model},V1,/uncore.json,uncore\n")
    guest.put("/tmp/groups", "".join("\n".join(group) + "\n;\n" for group in groups))
    return guest.run(f'{SETUP}raw() {{ pcmctl compat pcm-raw "$@"; }}\n{script}')


def counts_of(text):
    """The name and the cells of each line of -tr."""
    return [(cells[2], cells[5:]) for cells in (line.split(",") for line in text.splitlines())
            if len(cells) >= 5 and cells[0][:1].isdigit()]


def labels_of(groups):
    return sorted(name.split("name=")[-1] for group in groups for name in group)


@needs_lists
@one_cpu("skx-1s", "icx-1s", "spr-1s")
def test_the_event_file_of_pcms_manual_runs_whole(guest):
    """The names are Skylake's. As in PCM, a later CPU goes without those that it lacks."""
    _, stdout, stderr = pcm_raw(guest, MANUAL, "raw -tr -el groups -i=1")
    lines = counts_of(stdout)
    listed = {event["EventName"] for event in intel_events(guest.boot.machine)}
    lacking = [name for name in labels_of(MANUAL) if name not in listed]
    assert sorted([name for name, _ in lines] + lacking) == labels_of(MANUAL)
    assert all(f"leaving out {name}:" in stderr for name in lacking)
    assert bool(lacking) == (guest.boot.machine != "skx-1s")
    assert all(cells and all(cells) for _, cells in lines)
    for wanted, rate in {"INST_RETIRED.ANY": 9e8, "UNC_M_CAS_COUNT.RD": 3e9 / 64}.items():
        assert [sum(map(int, cells)) for name, cells in lines if name == wanted] == near([rate] * 2)


@needs_lists
@one_cpu("skx-1s")
def test_pcm_raw_counts_names_for_the_run_of_a_command(guest):
    flags = " ".join(f"-e {name}" for name in BY_NAME)
    _, labels, counts = pcm_raw(guest, [], f"raw -r {flags} -- sleep 1").stdout.splitlines()
    cells = dict(zip(labels.split(","), counts.split(",")))
    assert int(cells["INST_RETIRED.ANY"]) == near(9e5 * int(cells["ms"]))
    assert all(cells[name] for name in BY_NAME)


@needs_lists
@one_cpu("skx-1s")
@pytest.mark.debug_budget
@pytest.mark.parametrize("form", ["-tr -csv=out", "-tr -ext -csv=out", "-json=out",
                                  "-tr -ext -single-header -csv=out", "-edp -out out -tr"])
def test_the_event_file_of_pcms_tests_runs_in_each_form(guest, form):
    _, stdout, stderr = pcm_raw(guest, SCRIPT, f"raw -el groups {form} -i=4 0.25; cat out")
    if "json" in form:
        lines = [(one["Event"], [value is not None for value in list(one.values())[5:]])
                 for one in map(json.loads, stdout.splitlines())]
    else:
        lines = counts_of(stdout)
    assert sorted(name for name, _ in lines) == labels_of(SCRIPT * 4)
    assert {name for name, cells in lines if not any(cells)} == {LOAD_LATENCY}
    (message,) = stderr.splitlines()
    assert f"{LOAD_LATENCY} counts only while PEBS samples it" in message


@needs_lists
@pytest.mark.long
@pytest.mark.guest("skx-2s", kernel="6.12")
def test_pcm_raw_runs_with_a_cpu_offline(guest):
    stdout = pcm_raw(guest, SCRIPT, """
        online=/sys/devices/system/cpu/cpu$(($(nproc) - 1))/online
        echo 0 >$online; trap "echo 1 >$online" EXIT; nproc
        raw -edp -out out 0.25 -tr -i=4 -el groups; cat out""").stdout
    lines = counts_of(stdout)
    assert sorted(name for name, _ in lines) == labels_of(SCRIPT * 4)
    assert len(dict(lines)["INST_RETIRED.ANY"]) == int(stdout.split()[0])
