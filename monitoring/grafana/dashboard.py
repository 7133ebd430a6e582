# SPDX-License-Identifier: GPL-2.0-only
"""Prints the Grafana dashboard: python3 dashboard.py >pcmon.json"""

import json
from collections.abc import Iterator
from typing import Any

Json = dict[str, Any]

GRID_WIDTH = 24
DATASOURCE = {"type": "prometheus", "uid": "${datasource}"}
FLEET = 'job="$job"'
HOST = 'job="$job", instance="$host"'
PORT = "instance, socket, stack, port"
PORT_LEGEND = "{{socket}}/{{stack}}/{{port}} {{interface}} {{name}}"
SHARED = "Devices behind one port share its counters, and each shows the whole port."
# The flows that take each direction of a link.
TOWARDS = {"host": [("inbound", "write"), ("outbound", "read")],
           "device": [("inbound", "read"), ("outbound", "write")]}
COLUMNS = {"instance": "Host", "socket": "Socket", "stack": "Stack", "port": "Port",
           "address": "Address", "interface": "Interface", "name": "Device", "driver": "Driver"}
HOST_LINK = {"title": "Show this host",
             "url": "/d/pcmon?${datasource:queryparam}&${job:queryparam}&${__url_time_range}"
                    "&var-host=${__value.text:percentencode}"}


def rate(name: str, selector: str) -> str:
    return f"rate({name}{{{selector}}}[$__rate_interval])"


def traffic(towards: str, scope: str) -> str:
    """Joins the flows with `or` instead of `+`, because some CPUs do not count outbound reads."""
    flows = " or ".join(
        rate("pcmon_pcie_port_bytes_total", f'{scope}, direction="{direction}", op="{op}"')
        for direction, op in TOWARDS[towards])
    return f"sum by ({PORT}) ({flows})"


def utilisation(scope: str) -> str:
    """Returns the query for the use of a link's busier direction."""
    return f"max by ({PORT}) ({rate('pcmon_pcie_link_busy_seconds_total', scope)})"


def named(ports: str, scope: str) -> str:
    """A series for each device of those ports. A port without one is shown only if it is not 0."""
    return (f"({ports}) * on ({PORT}) group_right () pcmon_pcie_device_info{{{scope}}} "
            f"or on ({PORT}) (({ports}) > 0)")


def degraded(scope: str) -> str:
    """A slow link is degraded only under load, so one scrape is not enough to tell."""
    return f"avg_over_time(pcmon_pcie_link_degraded{{{scope}}}[$__rate_interval]) > 0.2"


def panel(kind: str, title: str, description: str, unit: str, query: Json) -> Json:
    return {"type": kind, "title": title, "description": description, "datasource": DATASOURCE,
            "targets": [{"refId": "A", "datasource": DATASOURCE, **query}],
            "fieldConfig": {"defaults": {"unit": unit, "min": 0}, "overrides": []}}


def graph(title: str, description: str, unit: str, query: str, legend: str) -> Json:
    return panel("timeseries", title, description, unit,
                 {"expr": query, "legendFormat": legend, "range": True}) | {
        "options": {"tooltip": {"mode": "multi", "sort": "desc"},
                    "legend": {"showLegend": True, "displayMode": "list", "placement": "bottom"}}}


def port_graph(title: str, description: str, unit: str, query: str) -> Json:
    return graph(title, f"{description} {SHARED}", unit, named(query, HOST), PORT_LEGEND)


def count(title: str, description: str, query: str, is_bad: bool = True) -> Json:
    stat = panel("stat", title, description, "none",
                 {"expr": f"count({query}) or vector(0)", "instant": True})
    stat["fieldConfig"]["defaults"]["thresholds"] = {
        "mode": "absolute",
        "steps": [{"color": "green", "value": None}, *[{"color": "red", "value": 1}] * is_bad]}
    return stat


def table(title: str, description: str, value: str, unit: str, query: str) -> Json:
    columns = COLUMNS | {"Value": value}
    result = panel("table", title, description, "none",
                   {"expr": query, "instant": True, "format": "table"})
    result["fieldConfig"]["overrides"] = [
        {"matcher": {"id": "byName", "options": name}, "properties": [setting]}
        for name, setting in ((value, {"id": "unit", "value": unit}),
                              ("Host", {"id": "links", "value": [HOST_LINK]}))]
    return result | {
        "options": {"sortBy": [{"displayName": value, "desc": True}]},
        "transformations": [
            {"id": "filterFieldsByName", "options": {"include": {"names": list(columns)}}},
            {"id": "organize", "options": {
                "indexByName": {label: index for index, label in enumerate(columns)},
                "renameByName": columns}}]}


def fleet() -> list[list[Json]]:
    unsupported = f'pcmon_uncore_unavailable{{{FLEET}, reason=~"unsupported_cpu|virtual_machine"}}'
    return [
        [count("Hosts measured", "Exporters that get samples.", f"pcmon_up{{{FLEET}}} == 1", False),
         count("Hosts not measured", "The exporter does not answer, or it gets no samples. Virtual "
               "machines and unsupported CPUs are left out.",
               f"up{{{FLEET}}} == 0 or pcmon_up{{{FLEET}}} == 0 "
               f"unless on (instance) {unsupported}"),
         count("Links over 90% full", "In either direction.", f"{utilisation(FLEET)} > 0.9"),
         count("Degraded links under load", "With lost lanes or too slow, and over 25% full.",
               f"{utilisation(FLEET)} > 0.25 and on ({PORT}) {degraded(FLEET)}")],
        [table("Fullest links", f"The 20 fullest, by their fuller direction. {SHARED}",
               "Full", "percentunit", named(f"topk(20, {utilisation(FLEET)})", FLEET))],
        [table("Degraded links", "With lost lanes, or too slow while under load. Full is a share "
               "of what the link can carry as it is.", "Full",
               "percentunit", named(f"{utilisation(FLEET)} and on ({PORT}) {degraded(FLEET)}",
                                    FLEET))]]


def links() -> list[list[Json]]:
    return [
        [port_graph("Towards the host", "Inbound writes and outbound reads, without peer bytes.",
                    "Bps", traffic("host", HOST)),
         port_graph("Towards the device", "Inbound reads and outbound writes, without peer bytes.",
                    "Bps", traffic("device", HOST))],
        [port_graph("Link utilisation", "The fuller direction's bytes, peer bytes too, as a share "
                    "of the payload capacity that the link had while they moved.",
                    "percentunit", utilisation(HOST)),
         graph("PCIe by socket", "Only on CPUs that have no counters for each port.", "Bps",
               rate("pcmon_pcie_socket_bytes_total", HOST),
               "socket {{socket}} {{direction}} {{op}}")],
        [port_graph("Peak rate", "The fastest short window of any flow in the last minute.", "Bps",
                    f"max by ({PORT}) (max_over_time(pcmon_pcie_port_peak_bytes_per_second"
                    f"{{{HOST}}}[$__rate_interval]))"),
         port_graph("Time above the threshold", "How much of the time bursts fill the link.",
                    "percentunit", f"max by ({PORT}) ("
                    f"{rate('pcmon_pcie_port_above_threshold_seconds_total', HOST)})")],
        [port_graph("Link width", "Lanes, as trained.", "none",
                    f"pcmon_pcie_link_width_lanes{{{HOST}}}"),
         port_graph("Link speed", "Of each lane, as trained.", "suffix: GT/s",
                    f"pcmon_pcie_link_speed_transfers_per_second{{{HOST}}} / 1e9")]]


def memory_traffic() -> str:
    """Returns the query for each kind of memory that the host has, with its name as `kind`."""
    kinds = {"DRAM and HBM": "memory", "HBM": "hbm", "persistent": "persistent_memory",
             "CXL": "cxl_memory"}
    queries = {kind: rate(f"pcmon_{name}_bytes_total", HOST) for kind, name in kinds.items()}
    queries["CXL cache"] = (f'label_replace({rate("pcmon_cxl_cache_bytes_total", HOST)}, '
                            '"op", "to $1", "towards", "(.+)")')
    return " or ".join(f'label_replace({query}, "kind", "{kind}", "", "")'
                       for kind, query in queries.items())


def memory_and_power() -> list[list[Json]]:
    return [[graph("Memory", "At the memory controllers and the CXL ports.", "Bps",
                   memory_traffic(), "socket {{socket}} {{kind}} {{op}}"),
             graph("Power", "Of each package and its memory.", "watt",
                   rate("pcmon_energy_joules_total", HOST), "socket {{socket}} {{domain}}"),
             graph("Uncore clock", "Of the mesh and the last-level cache.", "hertz",
                   f"pcmon_uncore_frequency_hertz{{{HOST}}}", "socket {{socket}}")]]


def quality() -> list[list[Json]]:
    return [
        [graph("Coverage", "The least share of the time for which a flow was counted. Below 100% "
               "it is multiplexed, and its bytes are estimated.", "percentunit",
               "min by (direction, op) (1 - "
               f"{rate('pcmon_pcie_port_estimated_seconds_total', HOST)} - "
               f"{rate('pcmon_pcie_port_unscheduled_seconds_total', HOST)} - "
               f"{rate('pcmon_pcie_port_disturbed_seconds_total', HOST)})",
               "{{direction}} {{op}}"),
         graph("Disturbed time",
               "Another program or a fault disturbed a count, so bytes are missing.",
               "percentunit", "max by (socket, stack) ("
               f"{rate('pcmon_pcie_port_disturbed_seconds_total', HOST)})",
               "{{socket}}/{{stack}}")],
        [graph("Samples lost", "The exporter did not read them in time.", "suffix:/s",
               rate("pcmon_samples_lost_total", HOST), "lost"),
         graph("Sampler's cost", "The share of one CPU that the module takes.", "percentunit",
               rate("pcmon_sampler_busy_seconds_total", HOST), "socket {{socket}}")]]


def lay_out(sections: dict[str, list[list[Json]]]) -> Iterator[Json]:
    y = 0
    for title, lines in sections.items():
        heading: Json = {"type": "row", "title": title, "collapsed": False, "panels": []}
        for line in [[heading], *lines]:
            width, height = GRID_WIDTH // len(line), {"row": 1, "stat": 3}.get(line[0]["type"], 8)
            for column, item in enumerate(line):
                yield item | {"gridPos": {"x": column * width, "y": y, "w": width, "h": height}}
            y += height


def variable(name: str, query: str) -> Json:
    on_time_range_change, alphabetical = 2, 1
    return {"type": "query", "name": name, "label": name.capitalize(), "datasource": DATASOURCE,
            "query": query, "refresh": on_time_range_change, "sort": alphabetical}


def dashboard() -> Json:
    panels = lay_out({"Fleet": fleet(), "Links of $host": links(),
                      "Memory and power of $host": memory_and_power(),
                      "Quality and cost on $host": quality()})
    return {
        "uid": "pcmon", "title": "pcmon", "tags": ["pcmon", "pcie"], "schemaVersion": 39,
        "time": {"from": "now-1h", "to": "now"}, "refresh": "30s", "graphTooltip": 1,
        "templating": {"list": [
            {"type": "datasource", "name": "datasource", "label": "Source", "query": "prometheus"},
            variable("job", "label_values(pcmon_up, job)"),
            variable("host", f"label_values(pcmon_up{{{FLEET}}}, instance)")]},
        "panels": [{"id": number} | item for number, item in enumerate(panels, 1)]}


if __name__ == "__main__":
    print(json.dumps(dashboard(), indent=1))
