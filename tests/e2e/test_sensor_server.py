# SPDX-License-Identifier: GPL-2.0-only
"""pcmctl compat pcm-sensor-server, as the stock dashboards and collectors of Intel's see it."""

import json
import re
import ssl
import subprocess
from collections import namedtuple
from http.client import HTTPSConnection

import pytest

import debian_packages
from recordings import pcmctl
from test_cpu import MACHINES, ONLY_CPU, start
from traffic import devices, flows, modprobe, near, one_cpu, two_sockets

pytestmark = one_cpu("icx-1s")
JSON, TEXT = "application/json", "text/plain; version=0.0.4"
SERVER = "pcmctl compat pcm-sensor-server"
LOAD = ("xeonsim memory 0 3000000000 1000000000\n"
        "xeonsim power 0 package 90000\nxeonsim idle 0 6 250\n")
SYSTEM_CORE = 'aggregate="system",source="core"'
SYSTEM_UNCORE = 'aggregate="system",source="uncore"'
SOCKET_CORE = 'socket="0",aggregate="socket",source="core"'
SOCKET_UNCORE = 'socket="0",source="uncore"'
Reply = namedtuple("Reply", "status type body")


def serve(guest, before="", options=""):
    cpus = MACHINES.get(guest.boot.machine, [ONLY_CPU])
    guest.run(f"{start(guest, cpus)}{LOAD}{modprobe(guest)}\n{before}")
    guest.run(f"""ip link set lo up; {SERVER} {options} </dev/null >log 2>&1 &
        for _ in $(seq 100); do
            wget -q -O /dev/null http://127.0.0.1:9738/metrics 2>/dev/null && exit; sleep 1
        done; cat log; exit 1""")


def ask(guest, path, accept=None, method="GET", host="Host: localhost\r\n"):
    guest.put("/tmp/request", f"{method} {path} HTTP/1.1\r\n{host}Connection: close\r\n"
              + (f"Accept: {accept}\r\n" if accept else "") + "\r\n")
    head, _, body = guest.run("nc 127.0.0.1 9738 -e sh -c 'cat request; cat >reply'\n"
                              "cat reply").stdout.partition("\r\n\r\n")
    kind = re.search(r"^Content-Type: ([^\r]*)", head, re.M | re.I)
    return Reply(int(head.split()[1]), kind and kind[1], body)


def series(text):
    lines = [line.rsplit(" ", 1) for line in text.splitlines() if not line.startswith("#")]
    assert len(dict(lines)) == len(lines)
    return {name: float(value) for name, value in lines}


def scrape(guest, path="/metrics"):
    reply = ask(guest, path, TEXT)
    assert reply[:2] == (200, TEXT)
    return series(reply.body)


def flatten(item, path=()):
    """The fields that Telegraf's json parser makes."""
    if isinstance(item, (dict, list)):
        members = item.items() if isinstance(item, dict) else enumerate(item)
        return {name: value for key, member in members
                for name, value in flatten(member, (*path, str(key))).items()}
    return {} if isinstance(item, str) else {"_".join(path): item}


def fields(guest, path="/persecond/"):
    reply = ask(guest, path, JSON)
    assert reply[:2] == (200, JSON)
    return flatten(json.loads(reply.body))


def rates(guest):
    before = scrape(guest)
    guest.run("sleep 3")
    after = scrape(guest)
    steps = {name: after[name] - before[name] for name in after}
    return {name: step * 1e6 / steps["Measurement_Interval_in_us"] for name, step in steps.items()}


def check(found, wanted):
    assert {name: found.get(name) for name in wanted} == near(wanted)


def test_the_stock_prometheus_queries_find_the_injected_rates(guest):
    serve(guest)
    found = rates(guest)
    for labels in (SOCKET_UNCORE, SYSTEM_UNCORE):
        check(found, {f"{name}{{{labels}}}": rate for name, rate in {
            "DRAM_Reads": 3e9, "DRAM_Writes": 1e9, "Package_Joules_Consumed": 90,
            "Persistent_Memory_Reads": 0, "Persistent_Memory_Writes": 0,
            "PP1_Joules_Consumed": 0}.items()})
    for labels in ('socket="0",core="0",thread="0",source="core"', SOCKET_CORE, SYSTEM_CORE):
        check(found, {f"{name}{{{labels}}}": rate for name, rate in {
            "Instructions_Retired_Any": 9e8, "Clock_Unhalted_Thread": 6e8, "Invariant_TSC": 1e9,
            "Clock_Unhalted_Ref": 4e8, "L2_Cache_Hits": 31e6, "L2_Cache_Misses": 7e6,
            "L3_Cache_Hits": 5e6, "L3_Cache_Misses": 2e6}.items()})
    check(found, {f'RawCStateResidency{{{SYSTEM_CORE},index="6"}}': 0.12e9,
                  f'RawCStateResidency{{{SYSTEM_UNCORE},index="6"}}': 0.25e9})
    check(scrape(guest), {"Number_of_sockets": 1, f"Thermal_Headroom{{{SOCKET_CORE}}}": 31,
                          f"Thermal_Headroom{{{SYSTEM_CORE}}}": 31,
                          f'CStateResidency{{{SYSTEM_CORE},index="0"}}': 0.4})
    assert not [name for name in found if re.match(r'NM_|CXL|PP0|.*_On_Link', name)]

    # The stock panels take core C1 and package C0 to be what the ten other states leave.
    for labels, rest, share in ((SYSTEM_CORE, 1, 0.48), (SYSTEM_UNCORE, 0, 0.75)):
        ticks = [found[f'RawCStateResidency{{{labels},index="{index}"}}'] for index in range(11)]
        assert 1 - (sum(ticks) - ticks[rest]) / found[f"Invariant_TSC{{{SYSTEM_CORE}}}"] == near(
            share)
    assert re.findall("^# (.*)", ask(guest, "/metrics").body, re.M) == [
        "Core Counters Socket 0", "Uncore Counters Socket 0", "Core Counters Aggregate Socket 0",
        "Core Counters Aggregate System", "Uncore Counters Aggregate System",
        "PCIe Bandwidth Counters"]

    # Status 3 is for advice on style, which PCM's names cannot follow, and 1 for a parsing error.
    promtool = debian_packages.server("promtool")
    lint = subprocess.run([promtool, "check", "metrics"], input=ask(guest, "/metrics").body,
                          text=True, capture_output=True)
    assert lint.returncode == 3 and "DRAM_Reads no help text" in lint.stderr


def test_telegraf_finds_its_fields(guest):
    serve(guest)
    wanted = {
        "Interval us": 1e6, "Sockets_0_Uncore_Uncore Counters_DRAM Reads": 3e9,
        "Uncore Aggregate_Uncore Counters_DRAM Reads": 3e9,
        "Sockets_0_Core Aggregate_Core Counters_Instructions Retired Any": 9e8,
        "Sockets_0_Cores_0_Threads_0_Core Counters_Clock Unhalted Thread": 6e8,
        "Core Aggregate_Core Counters_L3 Cache Misses": 2e6}
    levels = {
        "Core Aggregate_Core Counters_Core Frequency": 1.5e9,
        "Core Aggregate_Energy Counters_CStateResidency[6]": 0.12,
        "Core Aggregate_Energy Counters_CStateResidency[3]": 0,
        "Uncore Aggregate_Uncore Counters_CStateResidency[6]": 0.25,
        "Uncore Aggregate_Uncore Counters_CStateResidency[9]": 0,
        "Sockets_0_Cores_0_Threads_0_Energy Counters_Thermal Headroom": 41}
    check(fields(guest), {**wanted, **levels})
    guest.run("sleep 33")
    check(fields(guest, "/persecond/30"),
          {**{name: 30 * value for name, value in wanted.items()}, **levels})

    address = devices(guest)[0].address
    guest.run(flows({(address, "inbound_read"): 640_000_000}) + "sleep 2")
    check(rates(guest), {f'PCIe_Read_Bytes{{{SYSTEM_UNCORE},socket="0"}}': 64e7,
                         f"PCIe_PCIRdCur{{{SYSTEM_UNCORE}}}": 1e7})
    assert fields(guest)["PCIe Bandwidth_PCIe Counters Socket 0_PCIe Read Bytes"] > 3 * 64e7


def check_dashboards(guest):
    """Every query must name a series or a field that is served. Returns the panels' titles."""
    def queries(path, key):
        reply = ask(guest, path)
        assert reply[:2] == (200, JSON)
        return {panel["title"]: " ".join(target[key] for target in panel["targets"])
                for panel in json.loads(reply.body)["panels"]}

    served, flat = scrape(guest), fields(guest)
    prometheus, influx = queries("/dashboard/prometheus", "expr"), queries("/dashboard", "query")
    for title, query in prometheus.items():
        names = re.findall(r"\w+{.*?}", query.replace(',instance="$node"', ""))
        assert names and set(names) <= set(served)
        names = re.findall(r'mean\("(.*?)"', influx[title])
        assert names and set(names) <= set(flat)
    assert queries("/dashboard/influxdb", "query") == influx
    assert queries("/dashboard/prometheus/default", "expr") == {
        title: query.replace("[4s]", "[60s]") for title, query in prometheus.items()} != prometheus
    return set(prometheus)


def test_the_dashboards_chart_what_is_served(guest):
    serve(guest)
    titles = check_dashboards(guest)
    assert {"Memory reads", "PCIe traffic", "Power", "Package C-states"} <= titles
    assert "Socket links: data in" not in titles


def test_idle_states_that_are_not_counted_are_not_zero(guest):
    serve(guest, "rmmod intel_cstate")
    assert [name for name in scrape(guest) if name.startswith(f"CStateResidency{{{SYSTEM_CORE}")
            ] == [f'CStateResidency{{{SYSTEM_CORE},index="0"}}']


def test_routes_and_negotiation(guest):
    serve(guest, options="-d -r -D 1 -R -force-rtm-abort-mode -evt=x")
    assert ask(guest, "/persecond/30", JSON).status == 503
    for path, accept, wanted in [
            ("/metrics", JSON, TEXT), ("/", JSON, JSON), ("/", "*/*", "text/html"),
            ("/favicon.ico", None, "image/"),
            ("/persecond", "text/plain;version=0.0.4;q=0.1, application/json", TEXT),
            ("/persecond/1/", "text/plain, application/json ; q=0.5", JSON)]:
        reply = ask(guest, path, accept)
        assert reply.status == 200 and reply.type.startswith(wanted) and reply.body
    for accept in (None, "*/*", "text/plain", "application/jsonl"):
        assert ask(guest, "/persecond/", accept).status == 406
    for tail in ("0", "31", "x", "1x", "-1", "1/2", "4294967297"):
        assert ask(guest, f"/persecond/{tail}", JSON).status == 400
    for path in ("/persecondx", "/dashboard/x", "/metrics/x"):
        assert ask(guest, path, JSON).status == 404
    assert ask(guest, "/metrics", method="HEAD") == (200, TEXT, "")
    assert ask(guest, "/metrics", method="DELETE").status == 501
    assert ask(guest, "/metrics", host="").status == 400
    assert re.findall(r"(\S+):9738 ", guest.run("netstat -ltn").stdout) == ["127.0.0.1"]


def test_totals_outlive_a_fault_and_a_reload(guest):
    name = f"DRAM_Reads{{{SYSTEM_UNCORE}}}"
    serve(guest)
    guest.run("sleep 10")
    before = scrape(guest)
    guest.run("xeonsim fault fault; sleep 3")
    assert name not in scrape(guest)
    guest.run("xeonsim fault none; sleep 4")
    assert name in scrape(guest, "/persecond/") and name not in scrape(guest, "/persecond/10")
    guest.run("rmmod pcmon; sleep 5")
    assert ask(guest, "/metrics").status == 503
    guest.run("modprobe pcmon; sleep 5")
    after = scrape(guest)
    seconds = (after["Measurement_Interval_in_us"] - before["Measurement_Interval_in_us"]) / 1e6
    assert (after[name] - before[name]) / seconds == near(3e9)


def test_persistent_memory_is_absent_where_there_may_be_some(guest):
    tables = "/sys/firmware/acpi/tables"
    try:
        serve(guest, f"mount -t tmpfs none {tables}; touch {tables}/DSDT {tables}/NFIT")
        found = scrape(guest)
        assert f"DRAM_Reads{{{SYSTEM_UNCORE}}}" in found and "Persistent" not in str(found)
    finally:
        guest.run(f"umount {tables}")


@pytest.mark.long
@two_sockets("skx-2s")
def test_links_between_two_sockets(guest):
    serve(guest, "xeonsim link 1 2 4000000000 0 0")
    name = f'Incoming_Data_Traffic_On_Link_2{{{SYSTEM_UNCORE},socket="1"}}'
    found, flat = rates(guest), fields(guest)
    link = "QPI/UPI Links_QPI Counters Socket 1_{}Incoming Data Traffic On Link 2".format
    assert found[name] == near(4e9) and flat[link("")] == pytest.approx(4e9, rel=0.05)
    assert found[name.replace('"1"', '"0"')] == 0
    assert 0.1 < found["Utilization_" + name] == pytest.approx(flat[link("Utilization ")], rel=0.05)
    assert flat["Sockets_1_Cores_0_Threads_0_OS ID"] == 1
    assert "Socket links: data in" in check_dashboards(guest)
    assert "# UPI/QPI Counters\nCXL_Write_Cache" in ask(guest, "/metrics").body


@pytest.mark.long
@two_sockets("skx-1s-smt", "adl-hybrid")
def test_threads_are_under_their_cores(guest):
    serve(guest)
    (socket,) = json.loads(ask(guest, "/", JSON).body)["Sockets"]
    client = guest.boot.machine == "adl-hybrid"
    assert socket["Uncore"]["Object"] == ("ClientUncore" if client else "ServerUncore")
    assert [[thread["OS ID"] for thread in core["Threads"]] for core in socket["Cores"]] == (
        [[0], [1]] if client else [[0, 1], [2, 3]])
    assert scrape(guest)['OS_ID{socket="0",core="1",thread="0"}'] == (1 if client else 2)


def test_https_at_the_given_address(tmp_path):
    key, certificate = tmp_path / "key", tmp_path / "certificate"
    subprocess.run(["openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", "/CN=test",
                    "-addext", "subjectAltName=IP:127.0.0.2", "-keyout", key, "-out", certificate],
                   check=True, capture_output=True)
    with subprocess.Popen([pcmctl(), *SERVER.split()[1:], "-s", "-C", certificate, "-P", key, "-p",
                           "0", "-l", "127.0.0.2"], stderr=subprocess.PIPE, text=True) as server:
        try:
            port = re.search(r"127\.0\.0\.2:(\d+)", server.stderr.readline())[1]
            client = HTTPSConnection("127.0.0.2", int(port), timeout=60,
                                     context=ssl.create_default_context(cafile=certificate))
            client.request("GET", "/")
            assert b"/persecond" in client.getresponse().read()
        finally:
            server.terminate()
    assert server.returncode == 0


@pytest.mark.parametrize("arguments, culprit", [
    ("-p 70000", "70000"), ("-p", "needs a value"), ("-s", "-C"), ("-4 -l ::1", "IPv4"),
    ("-dsa -evt=", "needs the name of a file"), ("-D x", "'x'"),
    ("-csv", "'-csv' is not supported"), ("5", "'5' is not supported")])
def test_wrong_usage_is_refused_by_name(arguments, culprit):
    done = subprocess.run([pcmctl(), *SERVER.split()[1:], *arguments.split()], text=True,
                          capture_output=True, timeout=60)
    assert (done.returncode, done.stdout) == (2, "") and culprit in done.stderr
