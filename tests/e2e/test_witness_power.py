# SPDX-License-Identifier: GPL-2.0-only
"""perf and Linux's drivers read the injected energy, C-states, temperatures and core events."""

import csv
from collections import namedtuple

import pytest

import debian_packages
from traffic import one_cpu, two_sockets

PERF = "lean-perf stat -x, --no-scale"
PMUS = "/sys/bus/event_source/devices"
TSC_HZ = 10**9  # in virtual time
TJMAX = 100

MILLIWATTS = {"package": 187_500, "dram": 23_250, "pp0": 121_000, "pp1": 4_750}
ENERGY_EVENTS = {"package": "energy-pkg", "dram": "energy-ram", "pp0": "energy-cores",
                 "pp1": "energy-gpu"}
PACKAGE_IDLE = {2: 30, 3: 70, 6: 250, 7: 110, 8: 150, 10: 190}
CORE_IDLE = {3: 50, 6: 310, 7: 130}
INSTRUCTIONS, CYCLES, BUSY = 1_900_000_000, 1_300_000_000, 400
L2_HITS, L3_HITS, L3_MISSES = 50_000_000, 12_000_000, 7_000_000
L2_MISSES = L3_HITS + L3_MISSES
SKYLAKE_LOADS = {0x02d1: L2_HITS, 0x04d1: L3_HITS, 0x10d1: L2_MISSES, 0x20d1: L3_MISSES}

Cpu = namedtuple("Cpu", "domains package_states core_states cache_events")
SNB = Cpu(("package", "dram", "pp0"), (2, 3, 6, 7), (3, 6, 7), {0x02d1: 0})
BDX = Cpu(("package", "dram"), (2, 3, 6), (3, 6),
          {0x02d1: L2_HITS, 0x08d2: L3_HITS * 3 // 4, 0x07d2: L3_HITS // 4})
ICX = Cpu(("package", "dram"), (2, 6), (1, 6), SKYLAKE_LOADS)
# Linux's perf has no RAPL for Granite Rapids, Sierra Forest and Snow Ridge.
GNR = ICX._replace(domains=())
SRF = GNR._replace(cache_events={0x02d1: L2_HITS, 0x80d1: L2_MISSES, 0x10d1: 0})
CPUS = {
    "snb": SNB, "ivb": SNB, "bdx": BDX, "bdxde": BDX, "gnr": GNR, "gnrd": GNR,
    "hsx": SNB._replace(domains=("package", "dram"),
                        cache_events={0x3f24: L2_MISSES, 0xff24: L2_HITS + L2_MISSES}),
    "skx": ICX._replace(core_states=(6,)), "icx": ICX, "icxd": ICX, "spr": ICX, "emr": ICX,
    "snr": GNR._replace(cache_events={0x02d1: L2_HITS, 0x10d1: L2_MISSES}),
    "srf": SRF, "grr": SRF._replace(package_states=()),
    "adl": Cpu(("package", "pp0", "pp1"), (2, 3, 6, 8, 10), (1, 6, 7), SKYLAKE_LOADS),
}

Reading = namedtuple("Reading", "rate percent")


def perf_stat(guest, events, options="-a", command="sleep 1", before=""):
    """The rate a second while each event ran, by its name, or with -A by CPU and name."""
    report = guest.run(f"{before}\n{PERF} {options} -e '{','.join(events)}' {command}").stderr
    readings = {}
    for fields in csv.reader(report.splitlines()):
        cpu = int(fields.pop(0).removeprefix("CPU")) if "-A" in options else None
        value, _, name, ns, percent, *_ = fields
        if not value.startswith("<"):
            readings[name if cpu is None else (cpu, name)] = Reading(
                float(value) / int(ns) * 1e9, float(percent))
    return readings


def rates(readings):
    return {key: reading.rate for key, reading in readings.items()}


def raw(config, pmu="cpu"):
    return f"{pmu}/config={config:#x}/"


def inject(cpu):
    """The script, and the rate that each of perf's events must then show."""
    script = (f"xeonsim core 0 {INSTRUCTIONS} {CYCLES} {BUSY}\n"
              f"xeonsim cache 0 {L2_HITS} {L3_HITS} {L3_MISSES}\n")
    expected = {"msr/tsc/": TSC_HZ}
    for domain in cpu.domains:
        script += f"xeonsim power 0 {domain} {MILLIWATTS[domain]}\n"
        expected[f"power/{ENERGY_EVENTS[domain]}/"] = MILLIWATTS[domain] / 1000
    for state in cpu.package_states:
        script += f"xeonsim idle 0 {state} {PACKAGE_IDLE[state]}\n"
        expected[f"cstate_pkg/c{state}-residency/"] = PACKAGE_IDLE[state] * TSC_HZ / 1000
    deep = {state: CORE_IDLE[state] for state in cpu.core_states if state > 1}
    script += "".join(f"xeonsim core-idle 0 {state} {share}\n" for state, share in deep.items())
    for state in cpu.core_states:
        share = deep.get(state, 1000 - BUSY - sum(deep.values()))
        expected[f"cstate_core/c{state}-residency/"] = share * TSC_HZ / 1000
    return script, expected


def temperatures(guest):
    lines = guest.run("for label in /sys/class/hwmon/*/temp*_label; do\n"
                      '  echo "$(cat $label),$(cat ${label%label}input)"\n'
                      "done").stdout.splitlines()
    return {label: int(value) / 1000 for label, value in csv.reader(lines)}


def check_everything(guest):
    name = guest.boot.machine.partition("-")[0]
    cpu = CPUS[name]
    script, expected = inject(cpu)
    core_events = {0xc0: INSTRUCTIONS, 0x3c: CYCLES, 0x300: BUSY * TSC_HZ / 1000,
                   0x412e: L3_MISSES, 0x4f2e: L2_MISSES, **cpu.cache_events}
    for config, rate in core_events.items():
        expected[raw(config, "cpu_core" if name == "adl" else "cpu")] = rate
    # Every register wraps during the run.
    found = perf_stat(guest, expected, command="sh -c 'sleep 4'", before=script + f"""
        xeonsim thermal 0 33; xeonsim core-thermal 0 44
        modprobe -a intel-cstate coretemp {'rapl' if cpu.domains else ''}
        xeonsim preset 200000""")
    assert rates(found) == pytest.approx(expected, rel=0.002)
    assert temperatures(guest) == {"Package id 0": TJMAX - 33, "Core 0": TJMAX - 44}
    assert guest.run("xeonsim violations --all").stdout == ""


@one_cpu("snb-1s", "hsx-1s", "bdx-1s", "skx-1s", "spr-1s", "srf-1s", "adl-1s")
def test_linux_reads_what_was_injected(guest):
    check_everything(guest)


@pytest.mark.long
@one_cpu("ivb-1s", "bdxde-1s", "icx-1s", "icxd-1s", "snr-1s", "emr-1s", "gnr-1s", "gnrd-1s",
         "grr-1s")
def test_linux_reads_what_was_injected_on_further_machines(guest):
    check_everything(guest)


@pytest.mark.long
@one_cpu("gnr-1s", "srf-1s", "snr-1s", "grr-1s")
def test_turbostat_reads_the_power_that_perf_cannot(guest):
    columns = {"PkgWatt": "package"}
    if guest.boot.machine != "snr-1s":
        columns["RAMWatt"] = "dram"
    guest.put("/tmp/turbostat", debian_packages.turbostat().read_bytes(), 0o755)
    report = guest.run(
        "".join(f"xeonsim power 0 {domain} {MILLIWATTS[domain]}\n" for domain in columns.values())
        + f"modprobe msr; ./turbostat --quiet --no-perf --show {','.join(columns)} sleep 4").stderr
    header, summary, _ = (line.split() for line in report.splitlines()[-3:])
    assert dict(zip(header, map(float, summary))) == pytest.approx(
        {column: MILLIWATTS[domain] / 1000 for column, domain in columns.items()}, rel=0.002)


@pytest.mark.long
@one_cpu("spr-1s", "adl-1s")
def test_linux_reads_the_platforms_power_once_the_board_reports_it(guest):
    assert guest.run("modprobe msr; xeonsim rdmsr 0 0x64d").stdout == "0x0\n"
    expected = {"power/energy-psys/": 900, "power/energy-cores/": 121}
    found = perf_stat(guest, expected, command="sleep 4", before="""
        xeonsim power 0 platform 900000; xeonsim power 0 pp0 121000; modprobe rapl""")
    assert rates(found) == pytest.approx(expected, rel=0.002)
    assert guest.run("xeonsim reset; xeonsim rdmsr 0 0x64d").stdout == "0x0\n"


def powercap_zones(guest):
    """Loads Linux's powercap driver, and returns the folder of each of its zones by name."""
    lines = guest.run("modprobe intel_rapl_msr; grep -H . /sys/class/powercap/*/name").stdout
    return {name: path for path, name in (line.split("/name:") for line in lines.splitlines())}


@pytest.mark.long
@one_cpu("skx-1s", "icx-1s", "spr-1s")
@pytest.mark.not_on_debug_kernel("it is built without powercap")
def test_powercap_reads_the_platforms_power(guest):
    guest.run("xeonsim power 0 platform 900000")
    read = f"cat {powercap_zones(guest)['psys']}/energy_uj; cut -d' ' -f1 /proc/uptime"
    before, start, after, end = map(float, guest.run(f"{read}; sleep 10; {read}").stdout.split())
    assert (after - before) / 1e6 / (end - start) == pytest.approx(900, rel=0.005)


@pytest.mark.long
@two_sockets("spr-2s")
@pytest.mark.not_on_debug_kernel("it is built without powercap")
def test_powercap_finds_the_socket_that_has_the_platforms_counter(guest):
    guest.run("xeonsim power 1 platform 900000")
    assert [name for name in powercap_zones(guest) if name.startswith("psys")] == ["psys-1"]


@pytest.mark.long
@one_cpu("snb-1s", "skx-1s", "spr-1s")
def test_perf_reads_the_smi_count_across_its_wrap(guest):
    found = perf_stat(guest, ["msr/smi/"], before="xeonsim smi 0 2000; xeonsim preset 1500")
    assert rates(found) == pytest.approx({"msr/smi/": 2000}, rel=0.002)


@one_cpu("skx-1s")
def test_energy_wraps_at_32_bits_and_residency_at_64(guest, timing_bound):
    values = guest.run("""
        modprobe msr
        xeonsim preset 1000
        xeonsim rdmsr 0 0x611; xeonsim rdmsr 0 0x3f9
        xeonsim power 0 package 1000; xeonsim idle 0 6 1
        sleep 1
        xeonsim rdmsr 0 0x611; xeonsim rdmsr 0 0x3f9""").stdout.split()
    energy, residency, *later = (int(value, 16) for value in values)
    assert (energy, residency) == (2**32 - 1000, 2**64 - 1000)
    for wrapped, rate in zip(later, (2**14, TSC_HZ / 1000), strict=True):
        timing_bound.check_amount(wrapped + 1000, rate, seconds=1, rel=0.018)


@one_cpu("skx-1s")
def test_what_the_cpu_lacks_is_refused_and_reads_nothing(guest):
    for command in ("power 0 pp1 1", "idle 0 3 1", "core-idle 0 7 1",
                    "idle 0 6 1001", "thermal 0 128", "core 1 1 1 1", "power 1 package 1"):
        assert guest.run(f"xeonsim {command}", check=False).status == 2, command
    assert guest.run("modprobe msr; xeonsim rdmsr 0 0x639").stdout == "0x0\n"
    for address in (0x641, 0x3f8, 0x660):
        assert guest.run(f"xeonsim rdmsr 0 {address}", check=False).status == 1


@one_cpu("skx-1s")
def test_faults_accesses_and_reset_cover_the_power_registers(guest):
    read = "xeonsim rdmsr 0 0x611"
    start = guest.run(f"modprobe msr; {read}").stdout
    assert guest.run(f"xeonsim accesses >/dev/null; xeonsim fault ones 0 power; {read}\n"
                     f"xeonsim fault zero; {read}; xeonsim accesses").stdout.splitlines() == [
        hex(2**64 - 1), "0x0", "2 0"]
    assert guest.run(f"xeonsim fault fault; {read}", check=False).status == 1
    assert guest.run(f"xeonsim power 0 package 5000; xeonsim reset; sleep 1; {read}"
                     ).stdout == start


@one_cpu("skx-1s")
def test_perf_multiplexes_more_events_than_counters(guest):
    expected = {0x1000 + code: code * 10**6 for code in range(1, 17)}
    found = perf_stat(guest, map(raw, expected), before="".join(
        f"xeonsim event 0 {config} {rate}\n" for config, rate in expected.items()))
    assert rates(found) == pytest.approx(
        {raw(config): rate for config, rate in expected.items()}, rel=0.001)
    assert [reading.percent for reading in found.values()] == pytest.approx([50] * 16, abs=5)


@one_cpu("skx-1s")
def test_an_event_needs_its_exact_config_and_mode(guest):
    fields = {"exact": "cmask=1", "plain": "cmask=0", "inverted": "cmask=1,inv", "edges":
              "cmask=1,edge"}
    events = [f"cpu/event=0x14,umask=1,{text},name={name}/" for name, text in fields.items()]
    events += [f"cpu/event=0xb7,umask=1,offcore_rsp={value},name=offcore{value}/"
               for value in (5, 6)]
    found = perf_stat(guest, [*events, "instructions:u", "instructions:k"], before="""
        xeonsim event 0 0x1000114 3000000; xeonsim event 0 0x1b7 2000000 5
        xeonsim core 0 8000000 0 0; xeonsim kernel-share 0 250""")
    assert rates(found) == pytest.approx({
        "exact": 3e6, "plain": 0, "inverted": 0, "edges": 0, "offcore5": 2e6, "offcore6": 0,
        "instructions:u": 6e6, "instructions:k": 2e6}, rel=0.001)


def group_fits(guest, configs, pmu="cpu"):
    group = ",".join(raw(config, pmu) for config in configs)
    report = guest.run(f"{PERF} -a -e '{{{group}}}' true", check=False).stderr
    assert raw(configs[0], pmu) in report
    return "not supported" not in report


FIXED = [0xc0, 0x3c, 0x300]


@one_cpu("skx-1s")
def test_a_group_must_fit_the_counters(guest):
    assert group_fits(guest, FIXED + [0x02d1] * 4 + [0xc4] * 4)
    assert not group_fits(guest, FIXED + [0xc4] * 9)
    assert not group_fits(guest, [0x02d1] * 5)
    assert not group_fits(guest, [0x300] * 2)


@one_cpu("skx-1s")
def test_a_task_counts_only_while_it_runs(guest):
    report = guest.run(f"xeonsim core 0 {INSTRUCTIONS} {CYCLES} {BUSY}\n"
                       f"{PERF} -e task-clock,instructions sh -c 'sleep 1; ls -R /sys/bus >/tmp/ls'"
                       ).stderr
    milliseconds, instructions = (float(fields[0]) for fields in csv.reader(report.splitlines()))
    assert milliseconds < 500
    assert instructions == pytest.approx(INSTRUCTIONS * milliseconds / 1000, rel=0.01)


@pytest.mark.guest("skx-1s-smt", kernel="6.12")
def test_threads_have_their_own_events_and_share_their_cores_state(guest):
    found = perf_stat(guest, ["instructions", "ref-cycles"], "-a -A", before="".join(
        f"xeonsim core {cpu} {cpu + 1}000000000 0 {cpu + 1}00\n" for cpu in range(4)))
    tenth = found[0, "ref-cycles"].rate
    for cpu in range(4):
        assert found[cpu, "instructions"].rate == pytest.approx((cpu + 1) * 1e9, rel=0.001)
        assert found[cpu, "ref-cycles"].rate == pytest.approx((cpu + 1) * tenth, rel=0.001)
    ratio = int(guest.run("modprobe msr; xeonsim rdmsr 0 0xce").stdout, 16) >> 8 & 0xff
    assert tenth * 10 == pytest.approx(ratio * 1e8, abs=0.51e8)
    assert group_fits(guest, FIXED + [0xc4] * 4)
    assert not group_fits(guest, FIXED + [0xc4] * 5)

    # A core whose threads were all offline gets its sensor back.
    guest.run("""
        xeonsim core-thermal 1 10; xeonsim core-thermal 2 20; modprobe coretemp
        for online in 0 1; do
            echo $online | tee /sys/devices/system/cpu/cpu[23]/online
        done""")
    assert temperatures(guest) == {"Package id 0": 40, "Core 0": 90, "Core 1": 80}


@pytest.mark.guest("adl-hybrid", kernel="6.12")
def test_each_kind_of_core_has_its_own_pmu(guest):
    assert guest.run(f"cat {PMUS}/cpu_core/cpus {PMUS}/cpu_atom/cpus").stdout == "0\n1\n"
    guest.run("xeonsim core 0 3000000000 0 0; xeonsim cache 0 0 5000000 1000000\n"
              "xeonsim core 1 1000000000 0 0; xeonsim cache 1 0 7000000 2000000")
    events = [raw(config, pmu) for pmu in ("cpu_core", "cpu_atom") for config in (0x10d1, 0x04d1)]
    assert rates(perf_stat(guest, [*events, "instructions"])) == pytest.approx(
        {**dict(zip(events, (6e6, 5e6, 9e6, 0))),
         "cpu_core/instructions/": 3e9, "cpu_atom/instructions/": 1e9}, rel=0.001)
    on_e_core = guest.run(f"taskset 2 env {PERF} -e instructions true").stderr
    core, atom = csv.reader(on_e_core.splitlines())
    assert core[0] == "<not counted>"
    assert int(atom[0]) == pytest.approx(int(atom[3]), rel=0.001)
    assert group_fits(guest, FIXED + [0x02d1] * 6, "cpu_atom")
    assert not group_fits(guest, FIXED + [0x02d1] * 7, "cpu_atom")


@one_cpu("skx-1s", "icx-1s", "spr-1s")
def test_top_down_metrics_are_shares_of_the_slots_that_lead_them(guest):
    shares = {"retiring": 40, "bad-spec": 10, "fe-bound": 20, "be-bound": 30, "heavy-ops": 15,
              "br-mispredict": 7, "fetch-lat": 12, "mem-bound": 22}
    width, metrics = {"skx-1s": (0, 0), "icx-1s": (5, 4), "spr-1s": (6, 8)}[guest.boot.machine]
    expected = {"slots": width * CYCLES} if width else {}
    expected |= {f"topdown-{name}": width * CYCLES * share / 100
                 for name, share in list(shares.items())[:metrics]}
    listed = guest.run(f"ls {PMUS}/cpu/events").stdout.split()
    assert {name for name in listed if name.startswith(("slots", "topdown"))} == set(expected)
    if width:
        group = "{" + ",".join(f"cpu/{name},name={name}/" for name in expected) + "}"
        found = perf_stat(guest, [group], before=f"xeonsim core 0 {INSTRUCTIONS} {CYCLES} {BUSY}")
        assert rates(found) == pytest.approx(expected, rel=0.002)
