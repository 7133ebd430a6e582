# SPDX-License-Identifier: GPL-2.0-only
"""Prometheus scrapes three virtual Xeons, and runs the queries of the dashboard and the alerts."""

import json
import re
import socket
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing

import pytest

from common import REPO
from prometheus import SCRAPE_INTERVAL_S, free_ports, scraping
from session import Boot, Guest
from traffic import BYTE_METRICS, devices, distinct_rates, flows

pytestmark = pytest.mark.xdist_group("prometheus")

DASHBOARD = json.loads((REPO / "monitoring/grafana/pcmon.json").read_text())
PANELS = {panel["title"]: panel for panel in DASHBOARD["panels"] if panel["type"] != "row"}
SHORTEST_WINDOW_S, PATIENCE_S = 20, 240

ICX, SKX, HSX, DEAD = "icx-1s-zoo", "skx-2s", "hsx-1s", "dead"
# On Ice Lake: two drives on gen4 x4 links of 7.2 GB/s, and a NIC trained down to 0.9 GB/s.
SATURATED, BURSTY, DEGRADED = "0000:4b:00.0", "0000:4c:00.0", "0000:32:00.0"
# On Skylake: a GPU that has trained down, and a NIC whose counters another program has frozen.
IDLE_GPU, DISTURBED = "0000:3b:00.0", "0000:86:00.0"
BURST_RATE = 15 * 10**9
MEMORY = {"read": 80 * 10**9, "write": 50 * 10**9}
WATTS = {"package": 150, "dram": 20}
SCRIPTS = {
    ICX: flows({(BURSTY, "inbound_write"): BURST_RATE}, "1000000 250000"),
    SKX: f"""xeonsim retrain {IDLE_GPU} gen1 x16
        xeonsim memory 0 {MEMORY["read"]} {MEMORY["write"]}
        xeonsim power 0 package {WATTS["package"]}000; xeonsim power 0 dram {WATTS["dram"]}000""",
    HSX: ""}
FREEZE_STACK_1_OF_SOCKET_1 = "modprobe msr; xeonsim wrmsr 1 0xa60 0x10100"


def about(expected, share=0.05):
    return pytest.approx(expected, rel=share, abs=0)


def within_patience(what):
    """Yields once every scrape interval, and fails the test after PATIENCE_S."""
    deadline = time.monotonic() + PATIENCE_S
    while time.monotonic() < deadline:
        yield
        time.sleep(SCRAPE_INTERVAL_S)
    pytest.fail(f"in {PATIENCE_S} s, {what}")


class Host:
    def __init__(self, machine, port, stack):
        # On a busy host the guest calibrates its TSC badly, and the HPET keeps Prometheus's time.
        boot = Boot(machine, "6.12", append="clocksource=hpet")
        self.guest = stack.enter_context(closing(Guest(boot, "--forward", f"{port}:9738")))
        self.root_ports = {device.address: device.port for device in devices(self.guest)
                           if device.address not in (BURSTY, DISTURBED)}
        self.rates = distinct_rates(self.root_ports,
                                    BYTE_METRICS if machine == SKX else BYTE_METRICS[:3])
        if machine == SKX:
            self.rates.update({(IDLE_GPU, metric): 10**7 for metric in BYTE_METRICS})
        if machine == ICX:
            self.rates[SATURATED, "inbound_read"] = 7 * 10**9
            self.rates[DEGRADED, "inbound_write"] = 5 * 10**8
        self.guest.run(f"""{flows(self.rates)}{SCRIPTS[machine]}
            modprobe pcmon budget_percent=25
            pcmctl serve {"" if machine == HSX else "--resolution 50ms"} >log 2>&1 &
            until wget -q -O - http://127.0.0.1:9738/metrics | grep -q '^pcmon_up 1'; do
                kill -0 $! || {{ cat log; exit 1; }}; sleep 0.2
            done""")
        if machine == SKX:
            self.guest.run(FREEZE_STACK_1_OF_SOCKET_1)

    def injected(self, address, *metrics):
        """B/s through a device's port, which those behind one switch share."""
        return sum(rate for (other, metric), rate in self.rates.items()
                   if metric in metrics and self.root_ports[other] == self.root_ports[address])


class Fleet:
    """Every query is of the same window, so the tests do not depend on their order."""

    def __init__(self, server, hosts, instances):
        self.server, self.hosts, self.instances = server, hosts, instances
        self.end = self.window = None

    def settle(self):
        """A late scrape skews rate() by its delay over the window, so a busy host needs longer."""
        start = time.time() + SCRAPE_INTERVAL_S
        time.sleep(SCRAPE_INTERVAL_S + SHORTEST_WINDOW_S)
        while True:
            self.end = time.time() - SCRAPE_INTERVAL_S  # every scrape before it has ended
            self.window = f"{self.end - start:.0f}s"
            if self.end - start > PATIENCE_S or all(
                    self.measured(name) == about(self.injected(name), 0.02) for name in self.hosts):
                return
            time.sleep(SCRAPE_INTERVAL_S)

    def injected(self, name):
        host = self.hosts[name]
        if name == HSX:
            return {metric: sum(rate for key, rate in host.rates.items() if key[1] == metric)
                    for metric in BYTE_METRICS[:2]}
        return {key: host.injected(*key) for key in host.rates}

    def measured(self, name):
        if name == HSX:
            return {f"{labels['direction']}_{labels['op']}": rate for labels, rate in self.query(
                'rate(pcmon_pcie_socket_bytes_total{instance="$host"}[5m]) '
                'and on (instance) pcmon_up == 1', name)}
        return {(labels["address"], metric): rate for metric in BYTE_METRICS
                for labels, rate in self.query(
                    'rate(pcmon_pcie_port_bytes_total{instance="$host", direction="%s", op="%s"}'
                    '[5m]) * on (instance, socket, stack, port) group_right pcmon_pcie_device_info'
                    % tuple(metric.split("_")), name)
                if labels["address"] in self.hosts[name].root_ports}

    def expand(self, expression, name=ICX):
        """Fills in Grafana's variables, and cuts every range to the time that was scraped."""
        return (re.sub(r"\[(5m|\$__rate_interval)\]", f"[{self.window}]", expression)
                .replace("$job", "pcmon").replace("$host", self.instances[name]))

    def query(self, expression, name=ICX):
        return self.server.query(self.expand(expression, name), self.end)

    def panel(self, title, name, *keys):
        """A panel's values by those labels, which must tell its series apart."""
        (target,) = PANELS[title]["targets"]
        found = [(labels, value) for labels, value in self.query(target["expr"], name)
                 if all(key in labels for key in keys)]
        values = {" ".join(labels[key] for key in keys): value for labels, value in found}
        assert len(values) == len(found)
        return values

    def rules(self):
        (group,) = self.server.get("rules")["groups"]
        return {rule["name"]: rule for rule in group["rules"]}

    def alert(self, name):
        """An alert's expression, with the recorded series written out."""
        rules = self.rules()
        expression = rules[name]["query"]
        for rule in rules.values():
            if rule["type"] == "recording":
                expression = expression.replace(rule["name"], f"({rule['query']})")
        return expression


@pytest.fixture(scope="module")
def fleet(tmp_path_factory):
    server_port, *ports = free_ports(5)
    instances = {name: f"127.0.0.1:{port}" for name, port in zip((ICX, SKX, HSX, DEAD), ports)}
    with ExitStack() as stack:
        server = stack.enter_context(
            scraping(instances.values(), tmp_path_factory.mktemp("prometheus"), server_port))
        with ThreadPoolExecutor() as pool:
            hosts = dict(zip(SCRIPTS, pool.map(Host, SCRIPTS, ports, [stack] * len(SCRIPTS))))
        result = Fleet(server, hosts, instances)
        result.settle()
        yield result
        for host in hosts.values():
            host.guest.reset()


@pytest.mark.parametrize("name", SCRIPTS)
def test_rate_gives_what_was_injected(fleet, name):
    assert fleet.measured(name) == about(fleet.injected(name), 0.02)


def test_the_variables_list_the_job_and_its_hosts(fleet):
    found = {}
    for variable in DASHBOARD["templating"]["list"]:
        if variable["type"] == "query":
            selector, label = re.fullmatch(r"label_values\((.*), (\w+)\)",
                                           variable["query"]).groups()
            found[variable["name"]] = set(fleet.server.get(
                f"label/{label}/values", **{"match[]": fleet.expand(selector)}))
    assert found == {"job": {"pcmon"}, "host": {fleet.instances[name] for name in fleet.hosts}}


@pytest.mark.parametrize("title", PANELS)
def test_a_panel_has_series_over_time_with_the_labels_of_its_legend(fleet, title):
    (target,) = PANELS[title]["targets"]
    labels = {label for name in fleet.hosts for series in fleet.server.get(
        "query_range", query=fleet.expand(target["expr"], name), start=fleet.end - 10,
        end=fleet.end, step=1)["result"] for label in ["value", *series["metric"]]}
    assert labels >= {"value", *re.findall(r"{{(\w+)}}", target.get("legendFormat", ""))}


def test_the_overview_finds_the_full_and_the_degraded_links(fleet):
    for title, count in {"Hosts measured": 3, "Hosts not measured": 1, "Links over 90% full": 1,
                         "Degraded links under load": 1}.items():
        assert fleet.panel(title, ICX) == {"": count}, title
    icx = fleet.instances[ICX]
    fullest = fleet.panel("Fullest links", ICX, "instance", "address")
    assert max(fullest, key=fullest.get) == f"{icx} {SATURATED}"
    assert fullest.keys() >= {f"{fleet.instances[name]} {address}" for name in (ICX, SKX)
                              for address in fleet.hosts[name].root_ports}
    assert fleet.panel("Degraded links", ICX, "instance", "address").keys() == {f"{icx} {DEGRADED}"}
    assert fleet.panel("Degraded links", ICX, "interface") == {"eth2": about(5 / 9)}


@pytest.mark.parametrize("name", [ICX, SKX])
@pytest.mark.parametrize("title, metrics", [
    ("Towards the host", ("inbound_write", "outbound_read")),
    ("Towards the device", ("inbound_read", "outbound_write"))])
def test_the_traffic_panels_add_the_flows_of_a_direction(fleet, name, title, metrics):
    host, shown = fleet.hosts[name], fleet.panel(title, name, "address")
    for address in host.root_ports:
        assert shown[address] == about(host.injected(address, *metrics), 0.02), address


def test_the_link_panels(fleet):
    def shown(title):
        return fleet.panel(title, ICX, "address")

    assert shown("Link utilisation")[DEGRADED] == about(5 / 9)
    assert (shown("Link width")[DEGRADED], shown("Link speed")[DEGRADED]) == (4, 2.5)
    assert shown("Peak rate")[BURSTY] > 2 * shown("Towards the host")[BURSTY] > 0
    above = shown("Time above the threshold")
    assert above[BURSTY] > 0.1 and above[DEGRADED] < 0.05
    assert fleet.panel("PCIe by socket", HSX, "op")["write"] == about(
        fleet.injected(HSX)["inbound_write"])
    assert not fleet.panel("PCIe by socket", ICX, "op")


def test_the_memory_power_and_quality_panels(fleet):
    memory = fleet.panel("Memory", SKX, "socket", "op")
    assert {op: memory[f"0 {op}"] for op in MEMORY} == about(MEMORY)
    power = fleet.panel("Power", SKX, "socket", "domain")
    assert {domain: power[f"0 {domain}"] for domain in WATTS} == about(WATTS)
    assert len(fleet.panel("Coverage", SKX, "direction", "op")) == len(BYTE_METRICS)
    disturbed = fleet.panel("Disturbed time", SKX, "socket", "stack")
    assert [stack for stack, share in disturbed.items() if share] == ["1 PCIe0"]
    cost = fleet.panel("Sampler's cost", SKX, "socket")
    assert cost.keys() == {"0", "1"} and all(0 < share < 1 for share in cost.values())


@pytest.mark.parametrize("alert, address", [
    ("PcmonLinkSaturated", SATURATED), ("PcmonLinkBursts", BURSTY),
    ("PcmonLinkDegraded", DEGRADED)])
def test_a_link_alert_picks_its_one_link(fleet, alert, address):
    ((labels, _),) = fleet.query(f"pcmon_pcie_device_info and on (instance, socket, stack, port) "
                                 f"({fleet.alert(alert)})")
    assert (labels["instance"], labels["address"]) == (fleet.instances[ICX], address)


def test_the_degraded_links_alert_names_its_device(fleet):
    ((labels, _),) = fleet.query(fleet.alert("PcmonLinkDegraded"))
    assert labels["address"] == DEGRADED


def test_the_other_alerts_pick_their_hosts(fleet):
    assert {rule["health"] for rule in fleet.rules().values()} == {"ok"}
    ((labels, _),) = fleet.query(fleet.alert("PcmonCountersDisturbed"))
    assert (labels["instance"], labels["socket"]) == (fleet.instances[SKX], "1")
    ((labels, _),) = fleet.query(fleet.alert("PcmonExporterDown"))
    assert labels["instance"] == fleet.instances[DEAD]
    assert not fleet.query(fleet.alert("PcmonCountersFaulty"))
    assert not fleet.query(fleet.alert("PcmonModuleDown"))


def test_an_unloaded_module_starts_its_alert(fleet):
    fleet.hosts[HSX].guest.run("rmmod pcmon")
    for _ in within_patience("the alert did not become pending"):
        if fleet.instances[HSX] in [alert["labels"]["instance"]
                                    for alert in fleet.rules()["PcmonModuleDown"]["alerts"]]:
            break


def test_a_forwarded_guest_cannot_reach_the_host(fleet):
    """127.0.0.2 is where QEMU would show the host's loopback to a guest that is not restricted."""
    guest = fleet.hosts[HSX].guest
    # The controls: nc can connect to the guest's own exporter, and 127.0.0.2 is routed to QEMU.
    assert "HTTP/1." in guest.run(
        r"(printf 'GET / HTTP/1.0\r\n\r\n'; sleep 3) | timeout 60 nc 127.0.0.1 9738").stdout
    assert "dev host0" in guest.run("ip route get 127.0.0.2").stdout
    with socket.create_server(("127.0.0.1", 0)) as server:
        attempt = guest.run(f"timeout 10 nc 127.0.0.2 {server.getsockname()[1]} </dev/null",
                            check=False)
        assert attempt.status == 1 and "Connection refused" in attempt.stderr
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()
