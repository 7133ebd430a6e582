# SPDX-License-Identifier: GPL-2.0-only
"""The cpu view reads injected core activity within 1%, and compat pcm lays it out as PCM does."""

import csv
import re
import statistics
from collections import Counter, namedtuple

import pytest
from pytest import approx

from traffic import (devices, family, flows, near, one_cpu, row_of, rows, samples, seconds, value,
                     watch)

SENSORS = "modprobe -a intel-cstate coretemp\n"
VIRTUAL_TSC = 1e9
MOST_IPC = {"icx": 5, "spr": 6, "gnr": 6, "srf": 6, "grr": 6, "adl": 6}
STATES = {"snb": (3, 6, 7), "hsx": (3, 6, 7), "bdx": (3, 6), "adl": (6, 7)}
# The model's shares of the pipeline's slots.
TOP_DOWN = {"frontend_bound": 0.2, "bad_speculation": 0.1, "backend_bound": 0.3, "retiring": 0.4}
TOP_DOWN_PARTS = {"fetch_latency_bound": 0.12, "fetch_bandwidth_bound": 0.08,
                  "branch_mispredicts": 0.07, "machine_clears": 0.03, "memory_bound": 0.22,
                  "core_bound": 0.08, "heavy_operations": 0.15, "light_operations": 0.25}
SLOTS = {"icx-1s": TOP_DOWN} | dict.fromkeys(("spr-1s", "gnr-1s"), TOP_DOWN | TOP_DOWN_PARTS)
Cpu = namedtuple("Cpu", "number socket core threads")
ONLY_CPU = Cpu(0, 0, 0, 1)
# The CPUs of each machine that has several.
MACHINES = {
    "skx-2s": [ONLY_CPU, Cpu(1, 1, 1, 1)],
    "skx-1s-smt": [Cpu(number, 0, number // 2, 2) for number in range(4)],
    "adl-hybrid": [ONLY_CPU, Cpu(1, 0, 1, 1)],
}


def real_time(*machines):
    return pytest.mark.guest(*machines, kernel="6.12")


def activity(guest, cpu):
    """Returns a second's activity. The CPUs' ratios differ, so their average would be wrong."""
    n = cpu.number
    return Counter(instructions=(900 + 700 * n) * 10**6, cycles=(600 + 130 * n) * 10**6,
                   busy=400 - 70 * n, l2_hits=(31 + 9 * n) * 10**6, l3_hits=(5 + 3 * n) * 10**6,
                   l3_misses=(2 + n * n) * 10**6,
                   **{f"c{state}": 20 * state + 30 * cpu.core
                      for state in STATES.get(family(guest), (6,))})


def start(guest, cpus=(ONLY_CPU,)):
    script = ""
    for cpu in cpus:
        rates = activity(guest, cpu)
        script += ("xeonsim core {0} {instructions} {cycles} {busy}\n"
                   "xeonsim cache {0} {l2_hits} {l3_hits} {l3_misses}\n"
                   "xeonsim core-thermal {0} {1}\n"
                   "xeonsim thermal {2} {3}\n").format(cpu.number, 41 + cpu.core, cpu.socket,
                                                       31 + cpu.socket, **rates)
        script += "".join(f"xeonsim core-idle {cpu.number} {state} {rates[f'c{state}']}\n"
                          for state in STATES.get(family(guest), (6,)))
    return script + SENSORS


def expected(guest, cpus, tsc):
    """Every metric of a row over those CPUs; None for one that must be unavailable."""
    total = sum((activity(guest, cpu) for cpu in cpus), Counter())
    inst, cycles, l3_hits, l3_misses = (
        total[name] for name in ("instructions", "cycles", "l3_hits", "l3_misses"))
    l2_misses, ticks, threads = l3_hits + l3_misses, tsc * len(cpus), cpus[0].threads
    busy, c3, c6, c7 = (total[name] / 1000 / len(cpus) for name in ("busy", "c3", "c6", "c7"))
    percent = 100 * threads / MOST_IPC.get(family(guest), 4)
    return {
        "util": busy, "ipc": inst / cycles, "exec": inst / ticks, "freq": cycles / ticks,
        "afreq": cycles / ticks / busy, "cfreq": cycles / len(cpus) / busy / 1e9,
        "l3_misses": l3_misses, "l2_misses": l2_misses, "l3_hit_ratio": l3_hits / l2_misses,
        "l2_hit_ratio": (None if family(guest) == "snb"
                         else total["l2_hits"] / (total["l2_hits"] + l2_misses)),
        "l3_mpi": l3_misses / inst, "l2_mpi": l2_misses / inst, "l3clk": 180 * l3_misses / cycles,
        "l2clk": (35 * 0.75 + 74 * 0.25) * l3_hits / cycles if family(guest) == "bdx" else None,
        "instructions": inst, "active_cycles": cycles, "time_ticks": tsc,
        "phys_ipc": threads * inst / cycles, "phys_ipc_percent": percent * inst / cycles,
        "inst_nom": threads * inst / ticks, "inst_nom_percent": percent * inst / ticks,
        "core_c0": busy, "core_c1": 1 - busy - c3 - c6 - c7,
        "core_c3": c3 or None, "core_c6": c6, "core_c7": c7 or None,
        **SLOTS.get(guest.boot.machine, {}),
    }


def values(row):
    return {name: metric["value"] for name, metric in row["metrics"].items()}


def typical(found, name):
    """The host can stop a CPU between a count and its time, which skews an occasional sample."""
    series = [values(row) for sample in found for row in sample["rows"] if row["name"] == name]
    assert len(series) == len(found)
    return {metric: first and statistics.median(each[metric] for each in series)
            for metric, first in series[0].items()}


def watch_cpu(guest, options, before=""):
    return samples(guest.run(f"{before}\npcmctl watch cpu --format json {options}").stdout)


def reasons(row):
    return {name: metric["reason"] for name, metric in row["metrics"].items()
            if metric["value"] is None}


@one_cpu("snb-1s", "hsx-1s", "bdx-1s", "skx-1s", "icx-1s", "spr-1s", "gnr-1s", "srf-1s", "adl-1s")
def test_each_cpu_model_without_the_module(guest):
    (sample,) = watch_cpu(guest, "--count 1", start(guest) + "test ! -d /sys/module/pcmon")
    system, socket, core = sample["rows"]
    assert [row["scope"] for row in sample["rows"]] == ["system", "socket", "core"]
    assert seconds(sample) == near(1)
    wanted = expected(guest, [ONLY_CPU], VIRTUAL_TSC)
    assert values(system) == near(wanted)
    assert values(socket) == near({**wanted, "core_thermal_headroom": 31})
    assert values(core) == near({**wanted, "core_thermal_headroom": 41})
    assert all(reasons(core).values())
    assert {name for name, metric in core["metrics"].items()
            if metric["status"] not in ("exact", "unavailable")} == {
                name for name in ("l3clk", "l2clk") if wanted[name]}


@pytest.mark.long
@one_cpu("grr-1s")
def test_the_cores_of_grand_ridge(guest):
    test_each_cpu_model_without_the_module(guest)


@real_time(*MACHINES)
def test_sums_come_before_ratios(guest):
    cpus = MACHINES[guest.boot.machine]
    found = watch_cpu(guest, "--count 5 --interval 0.7", start(guest, cpus))
    tsc = typical(found, "cpu0")["time_ticks"]
    assert typical(found, "system") == near(expected(guest, cpus, tsc))
    for cpu in cpus:
        assert typical(found, f"cpu{cpu.number}") == near(
            {**expected(guest, [cpu], tsc), "core_thermal_headroom": 41 + cpu.core})
    for socket in {cpu.socket for cpu in cpus}:
        assert typical(found, f"socket{socket}") == near(
            {**expected(guest, [cpu for cpu in cpus if cpu.socket == socket], tsc),
             "core_thermal_headroom": 31 + socket})
    assert [row["name"] for row in found[0]["rows"] if row.get("flags") == ["e-core"]] == (
        ["cpu1"] if family(guest) == "adl" else [])


@one_cpu("skx-1s")
def test_totals_share_rows_and_time_with_the_module(guest):
    address = devices(guest)[0].address
    script = (start(guest) + flows({(address, "inbound_write"): 10**9})
              + f"xeonsim memory 0 {5 * 10**9} 0\n")
    *rates, totals = watch(guest, "--interval 1 -- sleep 2.5", script, "pcie,ddio,memory,cpu")
    assert len(rates) == 2 and seconds(totals) == approx(2.5, abs=0.1)
    wanted = expected(guest, [ONLY_CPU], VIRTUAL_TSC)
    for sample, span in ((rates[0], 1), (totals, seconds(totals))):
        (socket,), (system,) = rows(sample, "socket"), rows(sample, "system")
        assert value(row_of(sample, address), "inbound_write") == near(1e9 * span)
        for row in (socket, system):
            assert value(row, "inbound_write") == near(1e9 * span)
            assert value(row, "memory_read") == near(5e9 * span)
            assert value(row, "instructions") == near(wanted["instructions"] * span)
            assert value(row, "time_ticks") == near(VIRTUAL_TSC * span)
            assert value(row, "cfreq") == near(wanted["cfreq"])
            assert row["metrics"]["ipc"]["status"] == "exact"


@one_cpu("skx-1s")
def test_a_command_without_the_module(guest, timing_bound):
    status, stdout, _ = guest.run(
        start(guest) + "pcmctl watch cpu -f json -m instructions -- sh -c 'sleep 0.3; exit 7'",
        check=False)
    (totals,) = samples(stdout)
    assert status == 7
    with timing_bound:
        assert seconds(totals) == approx(0.3, abs=0.05)
    assert values(totals["rows"][0]) == near({"instructions": 9e8 * seconds(totals)})


@one_cpu("skx-1s")
def test_counters_are_shared_with_perf(guest, timing_bound):
    """A pinned count of cycles stands for the NMI watchdog."""
    (sample,) = watch_cpu(guest, "--count 1 --interval 2", start(guest) + """
        lean-perf stat -a -x, -o perf.csv -e cycles:D,instructions,ref-cycles,r02d1,r20d1 sleep 4 &
        trap wait EXIT
        sleep 1""")
    (system,) = rows(sample, "system")
    assert values(system) == near(expected(guest, [ONLY_CPU], VIRTUAL_TSC))
    shared = [metric for name, metric in system["metrics"].items() if name.endswith("_misses")
              and metric["coverage"] < 1]
    assert all(metric["status"] == "estimated" for metric in shared)
    with timing_bound:  # perf has started within a second
        assert shared
    lines = list(csv.reader(guest.run("grep '^[0-9]' perf.csv").stdout.splitlines()))
    span = float(lines[0][3]) / 1e9  # of the pinned count; perf truncates the others' percentages
    assert {line[2]: float(line[0]) / span for line in lines} == near(
        {"cycles:D": 6e8, "instructions": 9e8, "ref-cycles": 4e8, "r02d1": 31e6, "r20d1": 2e6})


@one_cpu("skx-1s")
def test_counters_that_others_hold_are_unavailable(guest):
    script = start(guest) + """
        lean-perf stat -a -o /dev/null -e r01d1:D,r02d1:D,r04d1:D,r08d1:D sleep 3 &
        sleep 1"""
    (system,) = rows(watch_cpu(guest, "--count 1", script)[0], "system")
    assert value(system, "ipc") == near(1.5)
    assert "other perf events hold them" in reasons(system)["l3_misses"]


@one_cpu("skx-1s")
def test_missing_drivers_are_named(guest):
    (core,) = rows(watch_cpu(guest, "--count 1", "xeonsim core 0 3000000 2000000 500")[0], "core")
    assert (value(core, "ipc"), value(core, "core_c0")) == near((1.5, 0.5))
    assert "modprobe intel_cstate" in reasons(core)["core_c1"]
    assert "modprobe intel_cstate" in reasons(core)["core_c6"]
    assert "modprobe coretemp" in reasons(core)["core_thermal_headroom"]


@real_time("unknown-1s")
def test_without_a_core_pmu_only_time_is_left(guest):
    _, stdout, stderr = guest.run("pcmctl watch cpu --count 1 --interval 0.1 --format json")
    (core,) = rows(samples(stdout)[0], "core")
    assert set(core["metrics"]) - set(reasons(core)) == {"time_ticks"}
    assert "no core PMU" in reasons(core)["ipc"] and "no core PMU" in stderr


@one_cpu("skx-1s")
def test_refusals_and_the_file_limit(guest):
    for command, status, words in (
            ("setpriv --reuid user pcmctl watch cpu", 1, "perf_event_paranoid"),
            ("pcmctl watch cpu --socket 3", 1, "no socket 3"),
            ("pcmctl watch cpu --device eth0", 2, "--device"),
            ("pcmctl compat pcm -yc 1-2", 2, "-yc takes"),
            ("pcmctl compat pcm -pid 0", 2, "-pid takes"),
            ("pcmctl compat pcm -pid 999999", 1, "no process 999999"),
            ("pcmctl compat pcm -m=x", 2, "-m= takes"),
            ("ulimit -n 20; pcmctl watch cpu --count 1", 0, "ulimit -Hn")):
        result = guest.run(command, check=False)
        assert result.status == status and words in result.stderr, command
    (sample,) = watch_cpu(guest, "--count 1", start(guest) + "ulimit -Sn 8")
    assert values(sample["rows"][0]) == near(expected(guest, [ONLY_CPU], VIRTUAL_TSC))


@real_time("skx-1s-smt")
def test_a_cpu_that_leaves_and_returns(guest):
    """Each step waits for a sample, so that a slow host only makes the test longer."""
    found = samples(guest.run(start(guest, MACHINES["skx-1s-smt"]) + """
        more() {
            lines=$(($(wc -l <out) + 3))
            while [ $(wc -l <out) -lt $lines ]; do sleep 0.1; done
        }
        touch out
        pcmctl watch cpu --metrics ipc --interval 0.2 --format json >>out &
        more; echo 0 >/sys/devices/system/cpu/cpu3/online
        more; echo 1 >/sys/devices/system/cpu/cpu3/online
        more; kill $!; wait; cat out""").stdout)
    states = [(value(sample["rows"][0], "ipc") is not None, reasons(sample["rows"][-1]).get("ipc"))
              for sample in found]
    assert states[0] == states[-1] == (True, None)
    assert {(False, "a CPU is offline"), (True, "a CPU is offline")} <= set(states)


@real_time("skx-1s-smt")
@pytest.mark.parametrize("command, metric", [("watch cpu -m instructions", "instructions"),
                                             ("raw -e core/event=0xc0,name=retired/", "retired")])
def test_sums_say_that_they_lack_a_cpu_that_came_late(guest, command, metric):
    [totals] = samples(guest.run(start(guest, MACHINES["skx-1s-smt"]) + f"""
        online=/sys/devices/system/cpu/cpu3/online
        echo 0 >$online; pcmctl {command} -f json -- sh -c "echo 1 >$online" """).stdout)
    assert totals["rows"][0]["metrics"][metric]["status"] == "disturbed"
    assert totals["rows"][-1]["metrics"][metric]["status"] in ("exact", "estimated")


@one_cpu("adl-1s")
def test_the_table_draws_the_idle_states(guest):
    table = guest.run(start(guest) + "pcmctl watch cpu --count 1").stdout
    assert re.search(r"^  cpu0 +40\.0% +1\.50 +0\.90 +0\.60 +1\.50 +1\.50 GHz$", table, re.M)
    (bar,) = re.findall(r"^  cpu0 .*\[(0+1+6+7+)\]$", table, re.M)
    assert [bar.count(state) for state in "0167"] == approx(
        [share * len(bar) for share in (0.4, 0.34, 0.12, 0.14)], abs=1)
    assert max(map(len, table.splitlines())) <= 100


BASE = "EXEC IPC FREQ AFREQ CFREQ L3MISS L2MISS L3HIT L2HIT L3MPI L2MPI "
TAIL = "INST ACYC TIME(ticks) PhysIPC PhysIPC% INSTnom INSTnom% "
CORE_STATES, PACKAGE_STATES = "C0res% C1res% C6res% ", "C0res% C2res% C6res% "


def keys(*groups):
    return [(group, name) for group, names in groups for name in names.split()]


def pcm(guest, before, options):
    """Each sample by group and metric, in the order of the columns."""
    text = guest.run(f"{before}\npcmctl compat pcm {options}").stdout
    lines = list(csv.reader(text.splitlines()))
    assert all(line.pop() == "" for line in lines)
    groups, names, *found = lines
    assert {len(line) for line in lines} == {len(set(zip(groups, names)))}
    return [dict(zip(zip(groups, names), line)) for line in found]


@one_cpu("skx-1s")
def test_compat_pcm_is_per_interval_and_needs_no_module(guest, timing_bound):
    _, sample = pcm(guest, start(guest), "2 -csv -i=2")
    assert list(sample) == keys(
        ("System", "Date Time " + BASE + TAIL), ("System Core C-States", CORE_STATES),
        ("Socket 0", BASE + "TEMP " + TAIL), ("SKT0 Core C-State", CORE_STATES),
        ("Core0 (Socket 0)", BASE + CORE_STATES + "TEMP " + TAIL))
    wanted = {"INST": 1800, "ACYC": 1200, "TIME(ticks)": 2000, "L3MISS": 4, "L2MISS": 14,
              "IPC": 1.5, "CFREQ": 1.5, "L3HIT": 5 / 7, "L3MPI": 2 / 900, "PhysIPC%": 37.5,
              "C0res%": 40, "C6res%": 12, "TEMP": 41}
    assert {name: float(sample["Core0 (Socket 0)", name]) for name in wanted} == near(wanted)

    (sample,) = pcm(guest, "modprobe pcmon; xeonsim memory 0 3000000000 1000000000\n"
                    "xeonsim power 0 package 90000", "-csv -nc -ns -- sleep 3")
    for name, rate in {"INST": 900, "READ": 3, "WRITE": 1, "Proc Energy (Joules)": 90}.items():
        timing_bound.check_amount(float(sample["System", name]), rate, seconds=3)
    assert all(group.startswith("System") for group, _ in sample)

    screen = guest.run("pcmctl compat pcm -i=1").stdout
    misses = re.search(r"^ TOTAL +\* +0\.40 +1\.50 +1\.50 +(\d+) K", screen, re.M)[1]
    timing_bound.check_amount(int(misses), rate=1999.5, seconds=1, rel=0.0003)


@one_cpu("spr-1s")
def test_compat_pcm_has_whole_top_down_percentages(guest):
    (sample,) = pcm(guest, start(guest), "1 -csv -i=1")
    found = [int(cell) for (group, name), cell in sample.items()
             if group == "Socket 0" and name.endswith("(%)")]
    assert found == approx([100 * share - 0.5 for share in SLOTS["spr-1s"].values()], abs=0.51)
    assert [sample["System Core C-States", f"C{state}res%"] for state in (3, 7)] == ["0.0"] * 2


RULE = "-" * 111


def shape(screen):
    """The lines after the legend, with every digit as 9 and every bar as one character."""
    text = re.sub(r"─+", "─", re.sub(r"│\w+│", "│x│", screen[screen.index(" Core (SKT)"):]))
    return re.sub(r"\d", "9", text).splitlines()


@one_cpu("skx-1s")
def test_compat_pcm_has_pcms_screen(guest):
    def screen(options):
        return guest.run(f"pcmctl compat pcm 1.1 -i=1 {options}").stdout

    guest.run(start(guest) + "modprobe pcmon; xeonsim memory 0 3000000000 1000000000\n"
              "xeonsim power 0 package 90000; xeonsim power 0 dram 5000\n"
              "xeonsim idle 0 6 250")
    plain = screen("-r -reset -f --noJKTWA -force-rtm-abort-mode -m=0 --die")
    cells = "     9.99   9.99    9.99    9999 K   9999 K    9.99    9.99  9.9999  9.9999     "
    box = [" " * 29 + "┌─┐", " " * 29 + "└─┘"]
    assert shape(plain) == [
        " Core (SKT) | UTIL | IPC  | CFREQ | L9MISS | L9MISS | L9HIT | L9HIT | L9MPI | L9MPI |"
        "  TEMP",
        "", f"   9    9{cells}99", RULE, f" SKT  9.9{cells}N/A", RULE, f" SKT    9{cells}99", RULE,
        f" TOTAL  *{cells}N/A", "",
        " Instructions retired:  999 M ; Active cycles:  999 M ; Time (TSC): 9999 Mticks;", "",
        " Core C-state residencies: C9 (active,non-halted): 99.99 %; C9: 99.99 %; C9: 99.99 %;",
        " Package C-state residencies:  C9: 99.99 %; C9: 9.99 %; C9: 99.99 %;",
        box[0], " Core    C-state distribution│x│", box[1],
        box[0], " Package C-state distribution│x│", box[1], RULE, "",
        "MEM (GB)->|  READ |  WRITE | LOCAL | CPU energy | DIMM energy | LLCRDMISSLAT (ns)|"
        " UncFREQ (Ghz)|", RULE,
        " SKT   9     9.99     9.99  N/A %      99.99       9.99           9.99             9.99",
        RULE]
    assert [float(cell) for cell in re.findall(r"[\d.]+", plain.splitlines()[-2])[1:]] == near(
        [3.3, 1.1, 99, 5.5, 0, 2.4])
    assert f"│{'0' * 60}{'6' * 20}│" in plain

    older = screen("-m=1 -nc -ns")
    assert "| EXEC | IPC  | FREQ  | AFREQ | L3MISS" in older and "UTIL" not in older
    assert re.search(r"^ TOTAL  \*     0\.90   1\.50   0\.60    1\.50 ", older, re.M)
    assert "SKT " not in older and "MEM" not in older
    coloured = screen("--color --die")
    assert "\033" in coloured and "\033" not in plain
    assert shape(re.sub(r"\033\[[\d;]+m", "", coloured))[:10] == shape(plain)[:10]


@one_cpu("skx-1s")
def test_compat_pcm_counts_a_process_and_its_threads(guest, timing_bound):
    """The model's rates are the CPU's, so a process has its share of the CPU's time."""
    def share(before, during):
        (sample,) = pcm(guest, f"spin & pid=$!; sleep 0.1; {before}",
                        f'-csv -pid $pid -- sh -c "{during}; sleep 0.2"; kill $pid')
        assert sample["System Core C-States", "C1res%"] == ""
        return float(sample["System", "EXEC"]) / 0.9

    guest.run(start(guest))
    thread, child = "kill -USR1 $pid", "kill -USR2 $pid"
    half, whole = share(f"{thread}; {child}; sleep 0.02", ":"), share(":", thread)
    forking = share(":", child)
    assert forking < 0.1 and 0.25 < half < 0.6 < whole < 1.1
    with timing_bound:  # the shell, its commands and a fork take some of the time
        assert (half, whole) == approx((0.5, 1), abs=0.1) and forking < 0.02


@real_time("skx-2s")
def test_compat_pcm_has_the_modules_columns(guest):
    script = start(guest, MACHINES["skx-2s"]) + "modprobe pcmon\n"
    (sample,) = pcm(guest, script, "0.2 -csv -i=1 -yc 1")
    links = "UPI0 UPI1 UPI2"
    assert list(sample) == keys(
        ("System", "Date Time " + BASE + "READ WRITE LOCAL " + TAIL
         + "TotalUPIin UPItoMC TotalUPIout"),
        ("System Core C-States", CORE_STATES), ("System Pack C-States", PACKAGE_STATES),
    ) + [("System", name) for name in ("Proc Energy (Joules)", "DRAM Energy (Joules)",
                                       "SYSTEM Energy (Joules)", "UncFREQ (Ghz)")] + keys(
        *((f"Socket {socket}", BASE + "READ WRITE LOCAL TEMP " + TAIL) for socket in (0, 1)),
        *((f"SKT{socket}{way}{unit}", links) for way in ("dataIn", "trafficOut")
          for socket in (0, 1) for unit in ("", " (percent)")),
        ("SKT0 Core C-State", CORE_STATES), ("SKT0 Package C-State", PACKAGE_STATES),
        ("SKT1 Core C-State", CORE_STATES), ("SKT1 Package C-State", PACKAGE_STATES),
        ("Proc Energy (Joules)", "SKT0 SKT1"), ("DRAM Energy (Joules)", "SKT0 SKT1"),
        ("UncFREQ (Ghz)", "SKT0 SKT1"), ("Core1 (Socket 1)", BASE + CORE_STATES + "TEMP " + TAIL))
    assert sample["SKT1trafficOut (percent)", "UPI0"] == "0%"

    (sample,) = pcm(guest, "", "0.2 -csv -i=1 -nsys -ns -nc --die")
    assert list(sample) == keys(("System", "Date Time"),
                                *((f"SKT{socket}.0", BASE + "TEMP " + TAIL) for socket in (0, 1)))
    assert [float(sample[f"SKT{socket}.0", "IPC"]) for socket in (0, 1)] == near([1.5, 1600 / 730])

    lines = shape(guest.run("pcmctl compat pcm 0.2 -i=1 -nsys").stdout)
    first = lines.index("Intel(r) UPI data traffic estimation in bytes "
                        "(data traffic coming to CPU/socket through UPI links):")
    assert lines[first + 1:first + 5] == [
        "", " " * 14 + " UPI9    " * 3 + "| " + " UPI9  " * 3, RULE,
        " SKT    9     " + "   9     " * 3 + "|  " + "  9%   " * 3]
    assert "Total UPI outgoing data and non-data traffic:    9  " in lines
    assert lines[-1].startswith("       *     9.99")
