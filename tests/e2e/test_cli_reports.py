# SPDX-License-Identifier: GPL-2.0-only
"""pcmctl topology, list, status and help, and the library's example."""

import json
import re

import pytest

from traffic import AS_USER

pytestmark = pytest.mark.guest("icx-1s-nvme", virtual_time=True)


@pytest.mark.guest("skx-2s")
def test_topology_puts_each_device_below_its_port_and_socket(guest):
    found, socket, port = set(), None, None
    for line in guest.run(f"modprobe pcmon; {AS_USER} pcmctl topology")[1].splitlines():
        kind, name, *_ = line.split()
        if kind == "Socket":
            socket = name
        elif kind == "Port":
            port = name if "Gen3 x16 (8 GT/s), max payload 256 B, 14.4 GB/s" in line else None
        elif port and kind != "Stack":
            found.add(f"{kind} {port} {socket}")
    assert found == set(guest.run("xeonsim devices")[1].splitlines())


def test_list_gives_units_and_meanings(guest):
    _, output, _ = guest.run(f"modprobe pcmon; {AS_USER} pcmctl list")
    assert re.search(r"inbound_write +B/s +port .*a disk read", output)
    assert re.search(r"link_to_device +ratio +derived", output)
    assert "--metrics" in output
    assert max(map(len, output.splitlines())) <= 100


@pytest.mark.guest("skx-1s", "icx-1s", kernel="6.12", virtual_time=True)
def test_the_event_that_list_names_counts_the_metric(guest):
    listing = json.loads(guest.run("modprobe pcmon; pcmctl list -f json").stdout)
    sources = {metric["name"]: metric.get("source") for view in listing["views"]
               for metric in view["metrics"]}
    assert sources["inbound_write"] == "iio/event=0x83,umask=0x1,fc_mask=0x7/"
    assert sources["memory_total"] == "memory_read, memory_write"
    assert sources["ddio_read"].startswith("pcirdcur")
    assert sources["package_energy"] == "MSR 0x611"
    device = guest.run("xeonsim devices").stdout.split()[0]
    sample = json.loads(guest.run(f"""xeonsim flow {device} inbound_read 2000000000
        pcmctl raw -n 1 -f json -e '{sources["memory_read"][:-1]},name=lines/' \\
            -e '{sources["pcirdcur_miss"][:-1]},name=misses/'""").stdout)
    for name in "lines", "misses":
        assert sample["rows"][0]["metrics"][name]["value"] == pytest.approx(
            0.3 * 2e9 / 64, rel=0.01)


def test_status_shows_subscribers_counters_and_cost(guest):
    _, output, _ = guest.run("""modprobe pcmon
        pcmctl watch pcie -i 0.5 -d eth0 -m inbound_write >/dev/null & echo $!
        sleep 1.3; pcmctl status; kill $!; wait; echo ====; pcmctl status""")
    busy, idle = output.split("====")
    assert re.search(rf"\n +{busy.split()[0]} +pcmctl +500 ms +500 ms +2 +0\n +inbound_write\n",
                     busy)
    assert re.search(r"0 +iio +PCIe0 +4 +1 +0 +1 +1\n", busy)
    assert re.search(r"running .*% +[1-9]\d* +[1-9]\d* ", busy)
    assert " idle " in idle and "Subscribers: 0" in idle and "in use: none" in idle


@pytest.mark.guest("icx-1s-nvme", virtual_time=True, kernel="6.12")
def test_json_tells_what_the_tables_and_watch_do(guest):
    pid, *lines = guest.run("""modprobe pcmon
        pcmctl watch pcie -i 0.5 -d eth0 -m inbound_write >/dev/null & echo $!
        sleep 1.3; pcmctl status -f json; kill $!; wait
        pcmctl topology -f json; pcmctl list -f json; pcmctl watch pcie -d eth0 -n 1 -f json
        """)[1].splitlines()
    status, topology, listing, sample = map(json.loads, lines)
    [subscriber], [sampler] = status["subscribers"], status["samplers"]
    assert (subscriber["pid"], subscriber["interval_ns"], subscriber["metrics"]) == (
        int(pid), 5 * 10**8, ["inbound_write"])
    assert sampler["state"] == "running" and 0 < sampler["busy_ns"] < sampler["active_ns"]
    assert [(box["name"], box["counters"], box["held"], box["foreign"])
            for box in status["boxes"] if box["events"]] == [("PCIe0", 4, 1, 0)]

    port = sample["rows"][-1]
    nodes = {node["id"]: node for node in topology["nodes"]}
    [device] = [node for node in nodes.values() if node.get("device") in port["devices"]]
    above = nodes[device["parent"]]
    assert above["name"] == port["port"] and above["link"].items() >= port["link"].items()
    assert nodes[above["parent"]]["name"] == port["stack"]

    [pcie] = [view for view in listing["views"] if view["name"] == "pcie"]
    assert {metric["name"]: (metric["unit"], metric.get("reason")) for metric in pcie["metrics"]}[
        "outbound_read"] == ("B/s", port["metrics"]["outbound_read"]["reason"])
    assert [metric["name"] for metric in pcie["metrics"]] == list(port["metrics"])


@pytest.mark.guest("icx-1s-nvme", virtual_time=True, kernel="6.12")
@pytest.mark.parametrize("command", ["", "watch", "compat", "compat pcm-pcie", "compat pcm-iio"])
def test_help_needs_no_module(guest, command):
    _, output, errors = guest.run(f"pcmctl {command} --help")
    assert output.startswith(f"Usage: pcmctl {command}") and errors == ""
    assert max(map(len, output.splitlines())) <= 100
    if command in ("", "watch"):
        assert "a disk read is an inbound write" in output


@pytest.mark.guest("icx-1s-nvme", virtual_time=True, kernel="6.12")
def test_the_output_replaces_a_longer_file_and_a_dash_is_stdout(guest):
    lines = guest.run("""modprobe pcmon; seq 100000 >out
        pcmctl watch pcie -n 1 -f json -o out; cat out
        pcmctl watch pcie -n 1 -f json -o -""")[1].splitlines()
    assert [json.loads(line)["kind"] for line in lines] == ["rate", "rate"]


def test_the_example_prints_rates(guest):
    _, output, _ = guest.run("""modprobe pcmon
        xeonsim flow 0000:17:00.0 inbound_write 3000000000; pcie-rates""")
    rates = re.findall(r"socket 0 0000:16:02.0: (\d+) B/s, exact", output)
    assert list(map(int, rates)) == pytest.approx([3e9] * 3, rel=0.005)
