# SPDX-License-Identifier: GPL-2.0-only
"""The formats for metrics collectors: influx, as a real InfluxDB reads it, and snap."""

import json
import socket
import subprocess
import time
from urllib.error import URLError
from urllib.parse import urlencode
from urllib.request import ProxyHandler, build_opener

import pytest

import debian_packages
from recordings import DISTURBED, ESTIMATED, UNAVAILABLE, pcmctl, samples, synthesize
from test_cpu import start
from traffic import devices, distinct_rates, flows, near, one_cpu

STATUSES = [samples(1, 1e9), samples(1, 2e9, status=ESTIMATED), samples(1, 3e9, status=DISTURBED),
            samples(1, 4e9, 5e9, status=UNAVAILABLE, lost=2), "totals"]
DIRECT = build_opener(ProxyHandler({}))


def free_address():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return f"127.0.0.1:{listener.getsockname()[1]}"


class Influx:
    def __init__(self, address):
        self.address = address

    def post(self, route, data="", **parameters):
        with DIRECT.open(f"http://{self.address}/{route}?{urlencode({'db': 'd', **parameters})}",
                         data.encode(), timeout=60) as reply:
            return reply.read()

    def query(self, text):
        (result,) = json.loads(self.post("query", q=text, epoch="ns"))["results"]
        assert "error" not in result
        return [dict(zip(series["columns"], values))
                for series in result.get("series", []) for values in series.get("values", [])]

    def load(self, lines):
        """Writes the lines to InfluxDB, and raises an error if it refuses one."""
        self.query("DROP DATABASE d")
        self.query("CREATE DATABASE d")
        self.post("write", lines)


@pytest.fixture(scope="module")
def influx(tmp_path_factory):
    folder, client = tmp_path_factory.mktemp("influx"), Influx(free_address())
    (folder / "conf").write_text(f"""
        reporting-enabled = false
        reporting-disabled = true
        bind-address = "{free_address()}"
        [meta]
        dir = "{folder}/meta"
        [data]
        dir = "{folder}/data"
        wal-dir = "{folder}/wal"
        [monitor]
        store-enabled = false
        [http]
        bind-address = "{client.address}"
        """)
    influxd = debian_packages.server("influxd")
    with subprocess.Popen([influxd, "-config", folder / "conf"]) as server:
        try:
            deadline = time.monotonic() + 60
            while True:
                try:
                    client.query("SHOW DATABASES")
                    break
                except URLError:
                    assert server.poll() is None and time.monotonic() < deadline
                    time.sleep(0.1)
            yield client
        finally:
            server.kill()


def convert(tmp_path, form, device="eth0"):
    recording = synthesize(tmp_path / "r.pcmon", STATUSES, device)
    return subprocess.check_output([pcmctl(), "report", recording, "-f", form], text=True)


def test_influxdb_keeps_the_statuses_and_the_times(influx, tmp_path):
    influx.load(convert(tmp_path, "influx"))
    points = influx.query("SELECT * FROM pcmon_port")
    assert [(point["inbound_write"], point["inbound_write_status"],
             point["inbound_write_coverage"], point["lost"]) for point in points] == [
        (1e9, "exact", 1, 0), (2e9, "estimated", 0.5, 0), (3e9, "disturbed", 0.5, 0),
        (None, "unavailable", None, 2)]
    assert points[-1]["inbound_read"] == 5e9
    assert [point["time"] - 1_700_005_000 * 10**9 for point in points] == [
        20_000, 40_000, 60_000, 120_000]
    assert len(influx.query("SELECT * FROM pcmon_port_total")) == 1


@pytest.mark.parametrize("name, stored", [
    ('a,b=c "d\' e=1i 5 #', 'a,b=c "d\' e=1i 5 #'), ("a\\,b\\ c\\", "a?,b? c?"),
    ("a\x1b[2J\tb", r"a\x1b[2J\x09b")])
def test_influxdb_reads_a_hostile_name_back(influx, tmp_path, name, stored):
    influx.load(convert(tmp_path, "influx", name))
    point = influx.query("SELECT * FROM pcmon_port")[0]
    assert point["device_names"] == f"{stored} Ethernet controller (nic)"
    assert (point["devices"], point["inbound_write"]) == ("0000:11:00.0", 1e9)


@one_cpu("icx-1s-nvme")
def test_each_measurement_sums_to_the_traffic(guest, influx):
    rates = distinct_rates([device.address for device in devices(guest)], ["inbound_write"])
    influx.load(guest.run(f"modprobe pcmon; {flows(rates)}"
                          "pcmctl watch pcie,memory,power -n 1 -f influx").stdout)
    for scope in ("port", "stack", "socket", "system"):
        (total,) = influx.query(f"SELECT sum(inbound_write) FROM pcmon_{scope}")
        assert total["sum"] == near(sum(rates.values()))
    for (address, _), rate in rates.items():
        (point,) = influx.query(f"SELECT * FROM pcmon_port WHERE devices = '{address}'")
        assert point["inbound_write"] == near(rate) and "outbound_read" not in point


@one_cpu("icx-1s-nvme")
def test_a_raw_event_cannot_take_another_fields_name(guest, influx):
    events = " ".join(f"-e cha/config=0,name={name}/" for name in ("time", "x", "x_status"))
    influx.load(guest.run(f"modprobe pcmon; pcmctl raw {events} -n 1 -f influx").stdout)
    (point,) = influx.query("SELECT * FROM pcmon_system")
    assert point["x_status"] == "exact" and point["time_"] == point["x_status_"] == near(point["x"])


def snap_lines(text):
    lines = [line.split("\t") for line in text.splitlines()]
    assert all(name.startswith("/intel/pcm/") for name, _, _ in lines)
    return [(name.removeprefix("/intel/pcm/"), float(value), when) for name, value, when in lines]


def test_snap_marks_what_is_not_exact(tmp_path):
    port = "Socket0_PCIe1_0000:10:02.0/inbound_write"
    lines = [(name.removeprefix(port), value, when)
             for name, value, when in snap_lines(convert(tmp_path, "snap"))
             if name.startswith(port) and "/total" not in name]
    second = "2023-11-14T23:36:40."
    assert lines == [("", 1e9, second + "000020000Z"), ("", 2e9, second + "000040000Z"),
                     ("/estimated", 0.5, second + "000040000Z"),
                     ("/disturbed", 3e9, second + "000060000Z")]


@one_cpu("icx-1s")
def test_snap_has_the_collectors_names_and_units(guest, timing_bound):
    def snap(script):
        lines = snap_lines(guest.run(script).stdout)
        found = {name: value for name, value, _ in lines}
        assert len(found) == len(lines)
        return found

    found = snap(start(guest) + "modprobe pcmon; xeonsim memory 0 3000000000 1000000000\n"
                 "xeonsim power 0 package 90000\n"
                 "pcmctl watch cpu,memory,upi,power,pcie -i 2 -n 1 -f snap")
    wanted = {"Socket0/IPC": 1.5, "System/READ": 3, "Socket0/WRITE": 1, "System/INST": 900,
              "System/TIME_ticks": 1000, "Socket0/L3MISS": 2, "System/PhysIPC%": 30,
              "SKT0_Core_C-State/C6res%": 12, "System_Core_C-States/C0res%": 40,
              "Socket0/TEMP": 31, "Core0_Socket_0/TEMP": 41, "Socket0/Proc_Energy_Joules": 90,
              "Proc_Energy_Joules/SKT0": 90, "System_Pack_C-States/Proc_Energy_Joules": 90,
              "System/memory_total": 4e9}
    assert {name: found[name] for name in wanted} == near(wanted)
    assert {"SKT0_Package_C-State/C6res%", "System/TotalQPIout", "SKT0dataIn/QPI0"} <= set(found)
    total = snap("pcmctl watch memory -f snap -- sleep 3")["System/READ/total"]
    timing_bound.check_amount(total, rate=3, seconds=3)
