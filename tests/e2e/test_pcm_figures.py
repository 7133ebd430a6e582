# SPDX-License-Identifier: GPL-2.0-only
"""The figures that only pcm and pcm-sensor-server have: from raw events, resctrl and sysfs."""

import csv
import json
import re
from contextlib import contextmanager

import pytest

import test_sensor_server as sensor
from test_cpu import pcm, start
from test_memory_kinds import exported
from traffic import AS_USER, near, one_cpu, rows, samples, two_sockets

RESCTRL = "/sys/fs/resctrl"
CPUS = "/sys/devices/system/cpu"
UNCORE = "Sockets_0_Uncore_Uncore Counters_"
PERFMON = f"{AS_USER} --inh-caps +perfmon --ambient-caps +perfmon"
MIB = 2**20
# Shell functions: "group NAME CPUS TASKS", and "count NAME CACHE OCCUPANCY LOCAL TOTAL".
GROUPS = f"""group() {{
        mkdir -p {RESCTRL}/$1/mon_data; echo $2 >{RESCTRL}/$1/cpus_list
        printf "$3" >{RESCTRL}/$1/tasks
    }}
    count() {{
        mkdir -p {RESCTRL}/$1/mon_data/mon_L3_0$2; cd {RESCTRL}/$1/mon_data/mon_L3_0$2
        echo $3 >llc_occupancy; echo $4 >mbm_local_bytes; echo $5 >mbm_total_bytes; cd /tmp
    }}
"""


@contextmanager
def made_up_resctrl(guest):
    """The kernel makes the mount point only on a CPU that has the feature."""
    guest.run(f"""mount -t tmpfs none /sys/fs; mkdir -p {RESCTRL}/info/L3_MON
        printf 'llc_occupancy\\nmbm_total_bytes\\nmbm_local_bytes\\n' \\
            >{RESCTRL}/info/L3_MON/mon_features""")
    try:
        yield
    finally:
        guest.run("umount -l /sys/fs")


@contextmanager
def made_up_dies(guest, dies):
    """Each die is its socket, its cluster, its clock in MHz, and its agents or None."""
    script = f"""mkdir -p /tmp/cpus; mount --bind {CPUS} /tmp/cpus; mount -t tmpfs none {CPUS}
        ln -s /tmp/cpus/* {CPUS}\n"""
    for number, (socket, cluster, megahertz, agents) in enumerate(dies):
        script += f"""mkdir -p {CPUS}/intel_uncore_frequency/uncore{number:02}
            cd {CPUS}/intel_uncore_frequency/uncore{number:02}
            echo {socket} >package_id; echo {cluster} >fabric_cluster_id
            echo {megahertz}000 >current_freq_khz; chmod 400 *\n"""
        script += f"echo {agents} >agent_types\n" if agents else ""
    guest.run(script + "cd /tmp")
    try:
        yield
    finally:
        guest.run(f"umount -l {CPUS}; umount -l /tmp/cpus")


@contextmanager
def perf_for_everyone(guest):
    setting = "/proc/sys/kernel/perf_event_paranoid"
    level = guest.run(f"cat {setting}; echo 0 >{setting}").stdout.strip()
    try:
        yield
    finally:
        guest.run(f"echo {level} >{setting}")


def home_requests(box, code):
    """Three in four are local."""
    return (f"xeonsim box-event 0 {box} 0x0f{code} 8000000\n"
            f"xeonsim box-event 0 {box} 0x05{code} 6016000\n")


def check_request_shares(guest):
    guest.run("sleep 3")
    sensor.check(sensor.fields(guest), {
        UNCORE + "Local Memory Request Ratio": 75, UNCORE + "Remote Memory Request Ratio": 25,
        "Uncore Aggregate_Uncore Counters_Local Memory Request Ratio": 75})


@one_cpu("icx-1s")
def test_the_server_has_the_share_of_local_requests(guest):
    sensor.serve(guest, home_requests("cha", "50"))
    check_request_shares(guest)
    assert "Local Memory Request Ratio" in sensor.ask(guest, "/dashboard").body
    assert not re.search("NM |Occupancy|Bandwidth'", str(sensor.fields(guest)))


@pytest.mark.long
@one_cpu("skx-1s", "spr-1s")
def test_the_share_of_local_requests_through_perf(guest):
    sensor.serve(guest, home_requests("cha", "50") + "rmmod pcmon; modprobe intel-uncore")
    check_request_shares(guest)


@pytest.mark.long
@one_cpu("ivb-1s", "hsx-1s", "bdx-1s")
def test_the_home_agents_give_the_share_of_local_requests(guest):
    sensor.serve(guest, home_requests("ha", "01"))
    check_request_shares(guest)
    _, sample = pcm(guest, "", "1 -csv -i=2 -nc")
    assert sample.get(("Socket 0", "LOCAL")) == (None if "ivb" in guest.boot.machine else "75")


@pytest.mark.long
@one_cpu("gnr-1s", "srf-1s")
def test_the_server_has_near_memory(guest):
    sensor.serve(guest)
    names = ["NM HitRate", "NM Hits", "NM Misses", "NM Miss Bw"]
    assert [sensor.fields(guest)[UNCORE + name] for name in names] == [0, 0, 0, 0]
    boxes = len(set(re.findall(r"\bm2m\d+", guest.run("pcmctl topology -f json").stdout)))
    guest.run("xeonsim box-event 0 m2m 0x0f1f 3000000; xeonsim box-event 0 m2m 0x054b 750000\n"
              "xeonsim box-event 0 m2m 0x0a4b 250000; sleep 3")
    found = sensor.fields(guest)
    assert boxes and [found[UNCORE + name] for name in names] == near(
        [75, 3e6 * boxes, 1e6 * boxes, 128e6 * boxes])
    sensor.check(sensor.rates(guest), {f"NM_Misses{{{sensor.SOCKET_UNCORE}}}": 1e6 * boxes})
    assert "Near memory: hits" in sensor.check_dashboards(guest)


@pytest.mark.long
@one_cpu("gnr-1s")
@pytest.mark.parametrize("who", [PERFMON, f"{AS_USER} unshare -r"], ids=["perfmon", "namespace"])
def test_without_raw_events_the_rest_is_counted(guest, who):
    """In a user namespace, CAP_SYS_ADMIN is worth nothing."""
    guest.run(f"""{start(guest)}{sensor.LOAD}{home_requests("cha", "50")}
        modprobe pcmon reader_group=$(id -g user); ip link set lo up""")
    with perf_for_everyone(guest):
        _, names, _, cells = csv.reader(
            guest.run(f"{who} pcmctl compat pcm 1 -csv -i=2 -nc -ns").stdout.splitlines())
        guest.run(f"{who} {sensor.SERVER} </dev/null >log 2>&1 & sleep 5")
        found = sensor.fields(guest)
    assert float(cells[names.index("READ")]) == near(3) and cells[names.index("LOCAL")] == ""
    sensor.check(found, {UNCORE + "DRAM Reads": 3e9, UNCORE + "NM Hits": 0})
    assert UNCORE + "Local Memory Request Ratio" not in found


@pytest.mark.long
@one_cpu("icx-1s")
def test_pcm_leaves_another_readers_counters_alone(guest):
    """The other reader has all four counters of each cache slice."""
    events = " ".join(f"-e cha/config=0x{umask}50,name=e{umask}/" for umask in (1, 2, 3, 4))
    output = guest.run(f"""{start(guest)}modprobe pcmon; {home_requests("cha", "50")}
        pcmctl raw {events} -n 4 -f json >other &
        sleep 0.5; pcmctl compat pcm 1 -csv -i=2 >/dev/null; wait; cat other""").stdout
    assert {metric["status"] for sample in samples(output) for row in rows(sample, "socket")
            for metric in row["metrics"].values()} == {"exact"}


@pytest.mark.long
@two_sockets("gnr-2s")
def test_each_die_has_its_clock(guest):
    """The second socket's driver came first, and one die has two clusters."""
    dies = [(1, 0, 2100, "core cache memory"), (1, 0, 1200, None),
            (0, 0, 2200, "core cache memory"), (0, 1, 900, "core"), (0, 0, 1300, None)]
    with made_up_dies(guest, dies), perf_for_everyone(guest):
        sensor.serve(guest)
        found = sensor.fields(guest)
        (sample,) = pcm(guest, "", "1 -csv -i=1 -nc")
        screen = guest.run("pcmctl compat pcm 1 -i=1").stdout.splitlines()
        guest.run(f"rm -r {CPUS}/intel_uncore_frequency/uncore03")
        other = guest.run(f"{PERFMON} pcmctl compat pcm 1 -i=1 -csv -nc")
    clocks = [(0, 0, 2.2), (0, 1, 1.3), (1, 0, 2.1), (1, 1, 1.2)]
    assert {name: clock for name, clock in found.items() if "Uncore Frequency" in name} == near({
        f"Sockets_{socket}_Uncore_Uncore Counters_Uncore Frequency Die {die}": clock * 1e9
        for socket, die, clock in clocks})
    assert [(*key, float(cell)) for key, cell in list(sample.items())[-4:]] == [
        (f"UncFREQ Die {die} (Ghz)", f"SKT{socket}", clock) for socket, die, clock in clocks]
    assert screen[-6].endswith("| Unc(Ghz) CORLLCM  DIE1   |")
    assert screen[-4].endswith(" " * 18 + "2.20    1.30  ")
    assert screen[-3].endswith("2.10    1.20  ")
    groups, _, cells = csv.reader(other.stdout.splitlines())
    assert [cell for group, cell in zip(groups, cells) if "UncFREQ" in group] == [""] * 4
    assert "only to root" in other.stderr


def counts(factor, files):
    """Each file is a group, a cache, and its occupancy and its local and total traffic in MiB."""
    return GROUPS + "".join(
        f"count {group} {cache} {held * MIB} {local * factor * MIB} {total * factor * MIB}\n"
        for group, cache, held, local, total in files)


@pytest.mark.long
@two_sockets("icx-2s")
def test_pcm_has_the_cores_use_of_cache_and_memory(guest):
    """The root's counts include those of its group for CPU 1."""
    files = [(".", 0, 10, 100, 130), (".", 1, 20, 200, 270), ("batch", 0, 1, 5, 6),
             ("batch", 1, 2, 7, 9), ("mon_groups/one", 0, 0, 0, 0),
             ("mon_groups/one", 1, 8, 40, 50)]
    guest.put("/tmp/later", counts(2, files))
    with made_up_resctrl(guest):
        guest.run(counts(1, files) + "group . 0-1 1; group batch '' 2; group mon_groups/one 1 ''")
        (sample,) = pcm(guest, "", "-csv --die -- sh later")
        screen = guest.run("pcmctl compat pcm 1 -i=1").stdout
    assert {group: [sample[group, name] for name in ("L3OCC", "LMB", "RMB")]
            for group, name in sample if name == "L3OCC"} == {
        "Socket 0": ["11264", "105", "31"], "Socket 1": ["22528", "207", "72"],
        "SKT0.0": [""] * 3, "SKT1.0": [""] * 3,
        "Core0 (Socket 0)": [""] * 3, "Core1 (Socket 1)": ["8192", "40", "10"]}
    assert re.search(r"^ SKT    1 .* 22528 +0 +0 +\S+$", screen, re.M)


@pytest.mark.long
@one_cpu("icx-1s")
def test_the_server_has_the_cores_use_of_cache_and_memory(guest):
    """A new temperature shows that a sample has just been taken, so the files can be changed."""
    files = [(".", 0, 10, 1000, 1300), ("mon_groups/one", 0, 8, 400, 500)]
    guest.put("/tmp/later", counts(2, files))
    with made_up_resctrl(guest):
        guest.run(counts(1, files) + "group . 0 1; group mon_groups/one 0 ''")
        sensor.serve(guest)
        guest.run("""xeonsim thermal 0 55
            until wget -q -O - http://127.0.0.1:9738/metrics | grep -q '^Thermal.* 55$'; do
                sleep 0.05
            done
            sh later; sleep 4""")
        found, totals = sensor.scrape(guest), sensor.fields(guest, "/")
        titles = sensor.check_dashboards(guest)
    sensor.check(found, {f"L3_Cache_Occupancy{{{sensor.SYSTEM_CORE}}}": 10240,
                         f"Local_Memory_Bandwidth{{{sensor.SOCKET_CORE}}}": 1000,
                         f"Remote_Memory_Bandwidth{{{sensor.SYSTEM_CORE}}}": 300})
    thread = "Sockets_0_Cores_0_Threads_0_Core Memory Bandwidth Counters_"
    assert totals[thread + "Local Memory Bandwidth"] == near(400)
    assert {"L3 cache in use", "The cores' memory traffic"} <= titles


@pytest.mark.long
@two_sockets("skx-2s")
def test_the_system_has_the_least_headroom_and_every_cpus_smis(guest):
    sensor.serve(guest, "xeonsim smi 0 100; xeonsim smi 1 300; xeonsim thermal 0 35")
    guest.run("sleep 3")
    sensor.check(sensor.fields(guest), {
        "Sockets_0_Core Aggregate_Energy Counters_Thermal Headroom": 35,
        "Core Aggregate_Energy Counters_Thermal Headroom": 32,
        "Sockets_1_Cores_0_Threads_0_Core Counters_SMI Count": 300,
        "Core Aggregate_Core Counters_SMI Count": 400})


@pytest.mark.long
@two_sockets("gnr-1s-dies")
def test_a_core_has_the_ids_of_its_levels(guest):
    sensor.serve(guest)
    (socket,) = json.loads(sensor.ask(guest, "/", sensor.JSON).body)["Sockets"]
    levels = "Core", "HW Core", "Module", "Tile", "Die", "Die Group"
    assert [[core[f"{level} ID"] for level in levels] for core in socket["Cores"]] == [
        [0, 0, 0, 0, 0, 0], [1, 0, 0, 1, 1, 0]]


@pytest.mark.long
@one_cpu("spr-1s")
def test_the_platforms_energy_and_the_cores(guest):
    sensor.serve(guest, "rmmod pcmon; xeonsim power 0 platform 400000; xeonsim power 0 pp0 50000\n"
                 "sleep 1; modprobe pcmon")
    _, sample = pcm(guest, "", "1 -csv -i=2 -nc")
    assert float(sample["System", "SYSTEM Energy (Joules)"]) == near(400)
    screen = guest.run("pcmctl compat pcm 1 -i=1").stdout
    assert float(re.search(r"ticks; SYS energy: (\S+) J;\n", screen)[1]) == near(400)
    sensor.check(sensor.fields(guest), {UNCORE + "PP0 Joules Consumed": 50,
                                        UNCORE + "PP1 Joules Consumed": 0})
    guest.run("kill $(pidof pcmctl-serve); sleep 1")
    sensor.check(exported(guest, "power"), {'pcmon_platform_energy_joules_total{socket="0"}': 400})
