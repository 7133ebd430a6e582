# SPDX-License-Identifier: GPL-2.0-only
"""HBM, persistent memory, CXL and the uncore's clock are read within 1%, in the views, the exporter
and PCM's columns."""

import csv
import re

import pytest

import test_sensor_server as sensor
from test_cpu import pcm, start
from traffic import near, one_cpu, rows, value, watch

DRAM = "xeonsim memory 0 3000000000 1000000000\n"
HBM = "xeonsim choose hbm 32; xeonsim hbm 0 50000000000 20000000000\n"
PERSISTENT = "xeonsim pmem 0 700000000 300000000\n"
CLOCK = "xeonsim uncore-clock 0 1900000000\n"
# Two ports: memory read and written, and cache traffic to the host and to the device.
PORTS = [(4000, 2000, 600, 300), (1000, 500, 200, 100)]
CXL = "xeonsim choose cxl 32\n" + "".join(
    f"xeonsim cxl 0 {port} {' '.join(str(rate * 10**6) for rate in rates)}\n"
    for port, rates in enumerate(PORTS))
CXL_SUMS = {"cxl_memory_read": 5e9, "cxl_memory_write": 2.5e9, "cxl_cache_to_host": 8e8,
            "cxl_cache_to_device": 4e8}


def load(guest, traffic):
    """The choices must be made before the module is loaded."""
    guest.run(start(guest) + traffic + DRAM + "modprobe pcmon")


def sums(guest, views="memory", options=""):
    _, sample = watch(guest, f"--count 2 {options}", views=views)
    (socket,) = rows(sample, "socket")
    return {name: value(socket, name) for name in socket["metrics"]}


def pcm_memory(guest, options=""):
    groups, names, *_, cells = csv.reader(
        guest.run(f"pcmctl compat pcm-memory 1 -i=2 -csv {options}").stdout.splitlines())
    assert len(groups) == len(names) == len(cells)
    return {name.strip(): float(cell) for name, cell in zip(names[2:], cells[2:]) if cell}


def check(found, wanted):
    assert {name: float(found[name]) for name in wanted} == near(wanted)


def pcm_socket(guest):
    _, sample = pcm(guest, "", "1 -csv -i=2 -nc")
    return {name: cell for (group, name), cell in sample.items() if group == "Socket 0"}


def sensor_uncore(guest):
    sensor.serve(guest)
    guest.run("sleep 3")
    return {name.rpartition("_")[2]: figure for name, figure in sensor.fields(guest).items()
            if name.startswith(("Sockets_0_Uncore", "QPI"))}


def exported(guest, views):
    """The rates of the exporter's counters, and its gauges."""
    before, after = (sensor.series(text) for text in guest.run(f"""ip link set lo up
        pcmctl serve --views {views} </dev/null >log 2>&1 &
        for _ in 1 2; do sleep 10; wget -q -O - http://127.0.0.1:9738/metrics; echo @; done
        kill $!; wait""").stdout.split("@\n")[:2])
    return {name: (figure - before[name]) / 10 if "_total" in name else figure
            for name, figure in after.items()}


@one_cpu("spr-1s")
def test_a_machine_with_only_dram_has_no_other_columns(guest):
    load(guest, "")
    assert list(sums(guest)) == ["memory_read", "memory_write", "memory_total",
                                 "memory_utilisation"]
    assert not re.search("HBM|EDC|CXL", guest.run("pcmctl compat pcm-memory -i=1 -csv").stdout)


@one_cpu("spr-1s")
def test_hbm_is_in_the_views_sums_but_apart_in_pcms_columns(guest):
    load(guest, HBM)
    check(sums(guest), {"memory_read": 53e9, "memory_write": 21e9, "hbm_read": 50e9,
                        "hbm_write": 20e9})
    check(pcm_socket(guest), {"READ": 3, "WRITE": 1, "HBM_READ": 50, "HBM_WRITE": 20})
    found = pcm_memory(guest)
    check(found, {"Mem Read (MB/s)": 3000, "Memory (MB/s)": 4000, "HBM Read (MB/s)": 50000,
                  "HBM Write (MB/s)": 20000, "HBM (MB/s)": 70000, "Read": 53000, "Memory": 74000})
    for prefix, rate in {"Ch": 3000, "EDC_Ch": 50000}.items():
        assert f"{prefix}0Read" in found
        assert sum(figure for name, figure in found.items()
                   if re.fullmatch(prefix + r"\d+Read", name)) == near(rate)

    screen = guest.run("pcmctl compat pcm-memory -i=1").stdout
    line = re.search(r"\|-- DRAM Mem Read  \(MB/s\):(.{11}) --\|\|-- HBM Read \(MB/s\):(.{17}) --",
                     screen)
    assert [float(figure) for figure in line.groups()] == near([3000, 50000])
    assert re.search(r"\|-- DRAM Ch  0: Reads \(MB/s\):.{8} --\|\|-- HBM Ch  0: Reads", screen)


@one_cpu("spr-1s", "gnr-1s")
def test_cxl_traffic(guest):
    """Sapphire Rapids counts the reads only for the socket, and no cache traffic to the host."""
    by_port = guest.boot.machine == "gnr-1s"
    load(guest, CXL)
    found = sums(guest)
    assert {name: figure for name, figure in found.items() if "cxl" in name} == near(
        {name: rate for name, rate in CXL_SUMS.items() if by_port or name != "cxl_cache_to_host"})
    assert found["memory_read"] == near(3e9)

    wanted = {} if by_port else {"CXLRead": 5000}
    for port, (read, write, to_host, to_device) in enumerate(PORTS):
        wanted |= {f"CXL.mem_P{port}Write": write, f"CXL.cache_P{port}hst->dv": to_device}
        if by_port:
            wanted |= {f"CXL.mem_P{port}Read": read, f"CXL.cache_P{port}dv->hst": to_host}
    assert {name: figure for name, figure in pcm_memory(guest).items()
            if "CXL" in name} == near(wanted)
    assert not [name for name in pcm_memory(guest, "--nocxl") if "CXL." in name]
    screen = guest.run("pcmctl compat pcm-memory -i=1").stdout.partition("CXL Port")[2]
    assert [float(figure) for figure in re.findall(r"Writes\(MB/s\):(.{9})", screen)] == near(
        [write for _, write, _, _ in PORTS])


@one_cpu("skx-1s", "spr-1s")
def test_the_uncores_frequency(guest):
    load(guest, CLOCK)
    assert sums(guest, "power")["uncore_frequency"] == near(1.9)
    (totals,) = watch(guest, "--metrics uncore_frequency -- sleep 3", views="power")
    assert value(totals["rows"][0], "uncore_frequency") == near(1.9)
    _, sample = pcm(guest, "", "1 -csv -i=2 -nc")
    check(sample, {("System", "UncFREQ (Ghz)"): 1.9, ("UncFREQ (Ghz)", "SKT0"): 1.9})


@pytest.mark.long
@one_cpu("icx-1s", "spr-1s")
def test_pcm_has_the_local_share_and_the_latency_of_misses(guest):
    """Each miss waits 152 cycles at 1.9 GHz. The model's cores add a few that do not wait."""
    events = {0x0f50: 8_000_000, 0x0550: 6_040_000,
              0xc817fe_0000_0135: 500_000_000, 0xc817fe_0000_0136: 152 * 500_000_000}
    load(guest, CLOCK + "".join(f"xeonsim box-event 0 cha {config:#x} {rate}\n"
                                for config, rate in events.items()))
    _, sample = pcm(guest, "", "1 -csv -i=2 -nc")
    check(sample, {("System", "LOCAL"): 75, ("Socket 0", "LOCAL"): 75,
                   ("System", "LLCRDMISSLAT (ns)"): 80, ("LLCRDMISSLAT (ns)", "SKT0"): 80})


@pytest.mark.long
@one_cpu("icx-1s-pmem")
def test_persistent_memory(guest):
    load(guest, PERSISTENT)
    found = sums(guest)
    check(found, {"pmem_read": 7e8, "pmem_write": 3e8, "memory_read": 3e9})
    assert found["memory_utilisation"] > 0
    check(pcm_socket(guest), {"READ": 3, "PMM_RD": 0.7, "PMM_WR": 0.3})
    found = pcm_memory(guest, "-pmm")
    check(found, {"PMM_Read (MB/s)": 700, "PMM_Write (MB/s)": 300, "Memory (MB/s)": 4000,
                  "DRAMRead": 3000, "PMMREAD": 700, "Read": 3700, "Memory": 5000})
    channels = [name for name in found if re.fullmatch(r"Ch\d+PMM_Read", name)]
    assert sum(found[name] for name in channels) == near(700)
    check(exported(guest, "memory"),
          {'pcmon_persistent_memory_bytes_total{socket="0",op="read"}': 7e8})

    guest.run("xeonsim box-event 0 imc 0x01d3 3000000; xeonsim box-event 0 imc 0x02d3 750000\n"
              "xeonsim box-event 0 imc 0x04d3 250000")
    check(pcm_memory(guest, "-mm"), {"NM hit rate": 0.75, "NM hits (M/s)": 3 * len(channels),
                                     "NM misses (M/s)": len(channels), "PMM_Read (MB/s)": 700})
    cached = 1.25 * 64 * len(channels)
    check(pcm_memory(guest, "-mixed"), {"PMM_MM (MB/s)": cached, "PMM_AD (MB/s)": 1000 - cached,
                                        "PMM_MM_Bw/DRAM_Bw": cached / 4000})
    check(sensor_uncore(guest), {"Persistent Memory Reads": 7e8, "Persistent Memory Writes": 3e8})


@pytest.mark.long
@one_cpu("clx-1s-pmem")
def test_each_controller_has_its_share_of_reads_that_hit_in_near_memory(guest):
    load(guest, PERSISTENT)
    found = pcm_memory(guest)
    lines = [sum(found.get(f"Ch{channel}Read", 0) for channel in range(first, first + 3)) * 1e6 / 64
             for first in (0, 3)]
    guest.run(f"xeonsim box-event 0 m2m0 0x032c {round(0.9 * lines[0])}\n"
              f"xeonsim box-event 0 m2m1 0x032c {round(0.5 * lines[1])}")
    check(pcm_memory(guest), {"iMC0 NM read hit rate": 0.9, "iMC1 NM read hit rate": 0.5,
                              "iMC2 NM read hit rate": 0, "Mem Read (MB/s)": 3000})

    guest.run("""rmmod pcmon
        for box in $(lspci -D -d 8086:2066 | cut -d' ' -f1); do
            echo 1 >/sys/bus/pci/devices/$box/remove
        done; modprobe pcmon""")
    found = pcm_memory(guest)
    guest.run("echo 1 >/sys/bus/pci/rescan")
    assert "iMC0 NM read hit rate" not in found and found["Mem Read (MB/s)"] == near(3000)


@pytest.mark.long
@one_cpu("gnr-1s", "srf-1s")
def test_near_memory_in_front_of_cxl(guest):
    """The guest's firmware has no table of CXL, so the test hides that fact."""
    load(guest, """xeonsim box-event 0 m2m0 0x0f1f 9000000; xeonsim box-event 0 m2m1 0x0f1f 6000000
        xeonsim box-event 0 m2m0 0x054b 4000000; xeonsim box-event 0 m2m1 0x0a4b 1000000
        """)
    check(pcm_memory(guest), {"NM hits (M/s)": 0, "NM miss Bw (MB/s)": 0})
    guest.run("mount -t tmpfs none /sys/firmware")
    try:
        check(pcm_memory(guest), {"NM hit rate": 0.75, "NM hits (M/s)": 15, "NM misses (M/s)": 5,
                                  "NM miss Bw (MB/s)": 640, "Mem Read (MB/s)": 3000})
    finally:
        guest.run("umount /sys/firmware")


@pytest.mark.long
@one_cpu("spr-1s")
def test_the_servers_have_hbm_cxl_and_the_uncores_frequency(guest):
    load(guest, HBM + CXL + CLOCK)
    check(exported(guest, "memory,power"), {
        'pcmon_memory_bytes_total{socket="0",op="read"}': 53e9,
        'pcmon_hbm_bytes_total{socket="0",op="read"}': 50e9,
        'pcmon_cxl_memory_bytes_total{socket="0",op="read"}': 5e9,
        'pcmon_cxl_memory_bytes_total{socket="0",op="write"}': 2.5e9,
        'pcmon_cxl_cache_bytes_total{socket="0",towards="device"}': 4e8,
        'pcmon_uncore_frequency_hertz{socket="0"}': 1.9e9})
    check(sensor_uncore(guest), {
        "DRAM Reads": 3e9, "Embedded DRAM Reads": 50e9, "Embedded DRAM Writes": 20e9,
        "CXL Write Mem": 2.5e9, "CXL Write Cache": 4e8, "Uncore Frequency Die 0": 1.9e9})
    dashboard = sensor.ask(guest, "/dashboard").body
    assert "CXL Write Mem" in dashboard and "Uncore Frequency Die 0" in dashboard


@pytest.mark.long
@one_cpu("skx-1s", "spr-1s")
def test_pcm_through_perf_has_the_uncores_columns(guest):
    guest.run(start(guest) + DRAM + CLOCK + "xeonsim box-event 0 cha 0xf50 8000000\n"
              "xeonsim box-event 0 cha 0x550 6040000; modprobe intel-uncore")
    _, names, _, cells = csv.reader(
        guest.run("pcmctl compat --backend perf pcm 1 -csv -i=2 -nc -ns").stdout.splitlines())
    check(dict(zip(names, cells)), {"READ": 3, "LOCAL": 75, "UncFREQ (Ghz)": 1.9})
