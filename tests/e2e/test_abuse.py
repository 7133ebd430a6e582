# SPDX-License-Identifier: GPL-2.0-only
"""Readers that send nonsense, die or stop harm neither the host nor each other."""

import re

import pytest
import yaml
from pytest import approx

from test_protocol import UAPI
from traffic import AS_USER, cell, devices, flows, one_cpu, samples, seconds, two_sockets

RATE = 10**9
READERS = 4242
MEMBER = f"setpriv --reuid user --regid user --groups {READERS}"

COMMANDS = ["unknown", *(operation["name"] for operation in
                         yaml.safe_load((UAPI / "pcmon.yaml").read_text())["operations"]["list"])]
FOR_ANYONE = {"get-info", "get-nodes", "get-metrics", "get-samplers"}
FOR_ROOT = set(COMMANDS) - {"unknown", "sample", "end", "link"}
SENDERS = {"": FOR_ROOT, MEMBER: FOR_ROOT - {"reset"}, AS_USER: FOR_ANYONE}


def start_traffic(guest):
    address = devices(guest)[0].address
    guest.run(f"modprobe pcmon reader_group={READERS}\n{flows({(address, 'inbound_write'): RATE})}")
    return address


def assert_exact(found, address):
    cells = [cell(sample, address, "inbound_write") for sample in found]
    assert {figure["status"] for figure in cells} == {"exact"}
    moved = sum(figure["value"] * seconds(sample) for figure, sample in zip(cells, found))
    assert moved == approx(RATE * sum(map(seconds, found)), rel=0.001)
    return cells


def send_bad_requests(guest, counts):
    """The real reader records, so that no random request can take its counter."""
    address = start_traffic(guest)
    guest.put("send", "sleep 0.2\n" + "".join(
        f"{who} bad-requests {seed} {count} >counts{seed}\n"
        for seed, (who, count) in enumerate(zip(SENDERS, counts), 1)))
    guest.run(f"pcmctl record -o file -i 100ms -d {address} -m inbound_write -- sh -e send",
              timeout=7200)
    found = samples(guest.run("pcmctl report file --format json").stdout)
    cells = assert_exact([sample for sample in found if sample["kind"] == "rate"], address)
    assert [figure["value"] for figure in cells[:-1]] == approx([RATE] * len(cells[:-1]), rel=0.01)

    for seed, allowed in enumerate(SENDERS.values(), 1):
        report = guest.run(f"cat counts{seed}").stdout
        print(report)
        for name, line in zip(COMMANDS, report.splitlines(), strict=True):
            _, accepted, refused, unanswered = map(int, line.split())
            sent = accepted + refused + unanswered
            assert accepted > 0.15 * sent if name in allowed else not accepted, (seed, name)
            assert refused > 0.15 * sent or name == "unknown" and sent < 10, (seed, name)

    assert guest.run("xeonsim controls").stdout == ""
    assert "pcmon" not in guest.run("cat /proc/timer_list").stdout
    # The model records the write that root's RESET asks for as a violation by pcmon.
    violations = guest.run("xeonsim violations; xeonsim reset", check=False).stdout
    assert all("a global control" in line for line in violations.splitlines()), violations


@one_cpu("skx-1s")
def test_random_requests(guest):
    send_bad_requests(guest, (3000, 1500, 1500))


@pytest.mark.long
@one_cpu("skx-1s")
def test_100000_random_requests(guest):
    send_bad_requests(guest, (50000, 25000, 25000))


@pytest.mark.long
@one_cpu("icx-1s", "spr-1s-nvme", "gnr-1s")
def test_random_requests_on_other_cpus(guest):
    send_bad_requests(guest, (10000, 1500, 1500))


def churn(guest, rounds):
    output = guest.run(f"churn 7 {rounds} $(modinfo -n pcmon)", timeout=60 * rounds).stdout
    print(output)
    counts = {name: int(count) for name, count in map(str.split, output.splitlines())}
    assert counts["loads"] >= rounds and counts["told"] > rounds / 5
    assert counts["killed_subscribed"] and counts["killed_otherwise"]
    # The control: the leftovers that churn looks for are visible while a reader is running.
    assert counts["controls_seen"] == counts["timers_seen"] > 0


@two_sockets("skx-2s")
def test_loads_subscriptions_kills_and_unloads_in_any_order(guest):
    churn(guest, 20)


@pytest.mark.long
@two_sockets("skx-2s-small")
def test_1000_rounds_of_those(guest):
    churn(guest, 1000)


def used_kib(meminfo):
    sizes = {name: int(size) for name, size in re.findall(r"(\w+): +(\d+)", meminfo)}
    return sizes["SUnreclaim"] + sizes["VmallocUsed"]


@one_cpu("skx-1s")
@pytest.mark.parametrize("pause", [2, pytest.param(60, marks=pytest.mark.long)])
def test_a_stopped_reader_harms_only_itself(guest, pause, timing_bound):
    address = start_traffic(guest)
    watch = f"pcmctl watch pcie --format json -d {address} -m inbound_write"
    guest.run(f"""
        echo 50 >/sys/module/pcmon/parameters/budget_percent
        {watch} -i 50ms >other & other=$!
        {MEMBER} {watch} -i 1ms >stopped & stopped=$!
        until test -s stopped; do sleep 0.01; done
        kill -STOP $stopped; cat /proc/meminfo >before
        sleep {pause / 2}; cat /proc/net/netlink >middle
        sleep {pause / 2}; cat /proc/net/netlink >end; cat /proc/meminfo >after
        kill -CONT $stopped; sleep 1
        kill $stopped $other; wait""", timeout=3600)
    files = {name: guest.run(f"cat {name}").stdout
             for name in ("other", "stopped", "before", "after", "middle", "end")}

    queued = [max(int(line.split()[4]) for line in files[name].splitlines()[1:])
              for name in ("middle", "end")]
    limit = 2 * int(guest.run("cat /proc/sys/net/core/rmem_max").stdout)
    assert max(queued) < limit + 17 * 1024
    with timing_bound:  # the socket fills within half the pause
        assert limit <= queued[0] == queued[1]
    # KASAN keeps freed memory in quarantine.
    if guest.boot.kernel != "6.12-debug":
        assert used_kib(files["after"]) - used_kib(files["before"]) < 2 * limit / 1024

    other, stopped = samples(files["other"]), samples(files["stopped"])
    assert {sample["lost"] for sample in other} == {0}
    assert_exact(other, address)
    assert_exact(stopped, address)
    gap = max(stopped, key=seconds)
    assert seconds(gap) > pause / 2
    with timing_bound:
        assert len(other) >= 20 * pause
        assert [sample["lost"] + 1 for sample in stopped] == [
            round(seconds(sample) * 1000) for sample in stopped]
    assert cell(gap, address, "inbound_write")["value"] == approx(RATE, rel=0.001)
