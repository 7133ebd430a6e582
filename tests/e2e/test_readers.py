# SPDX-License-Identifier: GPL-2.0-only
"""Readers share the counters, and leave nothing behind."""

import pytest
from pytest import approx

from traffic import devices, flows, row_of, samples, seconds

pytestmark = pytest.mark.guest("skx-1s", "icx-1s-nvme", virtual_time=True)

WATCH = "pcmctl watch pcie --format json"


def assert_at_rest(guest):
    assert guest.run("xeonsim controls").stdout == ""
    assert guest.run("xeonsim accesses >/dev/null; sleep 200; xeonsim accesses").stdout == "0 0\n"
    assert "pcmon" not in guest.run("cat /proc/timer_list").stdout


def test_loading_starts_nothing(guest):
    _, writes = guest.run("xeonsim accesses >/dev/null; modprobe pcmon; pcmctl topology >/dev/null;"
                          "xeonsim accesses").stdout.split()
    assert writes == "0"
    assert_at_rest(guest)


def test_three_readers_agree_and_survive_the_death_of_a_fourth(guest):
    address = devices(guest)[0].address
    during = guest.run(f"""
        modprobe pcmon
        {WATCH} --interval 0.07 >victim & victim=$!
        {WATCH} --interval 0.1 --count 50 >a &
        {WATCH} --interval 1 --count 5 >b &
        {WATCH} --interval 2.5 --count 2 --metrics inbound_write >c &
        sleep 1
        {flows({(address, "inbound_write"): 3 * 10**9}, "7000 3000")}
        sleep 1.3
        grep -c pcmon /proc/timer_list
        xeonsim controls | wc -l
        kill -KILL $victim
        sleep 1.3
        {flows({(address, "inbound_write"): 0})}
        wait""").stdout.split()
    assert int(during[0]) == 1 and int(during[1]) > 0
    truth = int(guest.run(f"xeonsim moved {address} inbound_write").stdout)
    for name in "abc":
        found = samples(guest.run(f"cat {name}").stdout)
        cells = [row_of(sample, address)["metrics"]["inbound_write"] for sample in found]
        assert {cell["status"] for cell in cells} == {"exact"}
        assert {sample["lost"] for sample in found} == {0}
        assert sum(cell["value"] * seconds(sample)
                   for cell, sample in zip(cells, found)) == approx(truth, rel=0.001)
    assert_at_rest(guest)


def test_the_last_reader_may_be_killed(guest):
    guest.run(f"modprobe pcmon; {WATCH} >/dev/null & sleep 1.5; kill -KILL $!; wait")
    assert_at_rest(guest)


@pytest.mark.guest("skx-1s", virtual_time=True)
@pytest.mark.debug_budget
def test_readers_at_one_short_interval_share_their_reads(guest, timing_bound):
    def accesses(readers):
        return guest.run(f"""
            modprobe pcmon; xeonsim flow {devices(guest)[0].address} inbound_write 1000000000
            for i in $(seq {readers}); do
                {WATCH} --interval 100ms --count 40 >/dev/null & sleep 0.13
            done
            sleep 1; xeonsim accesses >/dev/null; sleep 1; xeonsim accesses
            wait""").stdout.split()

    one = accesses(1)
    # Three stacks are silent, and two writes a sample show that each of them still runs.
    assert int(one[0]) > 0 and int(one[1]) > 0
    eight = accesses(8)
    assert int(eight[0]) < 2 * int(one[0])
    with timing_bound:  # `sleep 1` holds exactly ten samples
        assert int(one[1]) == 3 * 2 * 10
        assert eight == one


@pytest.mark.guest("icx-1s-nvme", virtual_time=True)
def test_a_later_reader_shares_pinned_counters_only_while_it_runs(guest):
    address = devices(guest)[0].address
    found = samples(guest.run(f"""
        modprobe pcmon
        {flows({(address, "inbound_write"): 10**9, (address, "inbound_read"): 10**9})}
        {WATCH} --interval 0.5 --count 6 --device {address} &
        sleep 0.7
        {WATCH} --interval 1 --count 1 --metrics outbound_read >/dev/null
        wait""").stdout)
    cells = [[row_of(sample, address)["metrics"][metric]
              for metric in ("inbound_write", "inbound_read")] for sample in found]
    shared = [any(cell["status"] == "estimated" for cell in pair) for pair in cells]
    assert shared == [False, True, True, True, False, False]
    assert [cell["value"] for pair in cells for cell in pair] == approx([10**9] * 12, rel=0.005)


@pytest.mark.guest("skx-2s", kernel="6.12")
def test_samples_keep_coming_when_only_one_socket_is_slowed(guest):
    """Socket 1 has no CPU, so it costs nothing, and the budget slows socket 0 alone."""
    address = devices(guest)[0].address
    output = guest.run(f"""
        modprobe pcmon; xeonsim cost 40000
        {flows({(address, "inbound_write"): 10**9})}
        echo 1 >/sys/module/pcmon/parameters/budget_percent
        echo 0 >/sys/devices/system/cpu/cpu1/online
        timeout 60 {WATCH} --interval 10ms --count 6 2>/dev/null || true
        echo 1 >/sys/devices/system/cpu/cpu1/online""").stdout
    found = samples(output)
    assert len(found) == 6 and found[-1]["slowed"] and seconds(found[-1]) > 0.08
    assert row_of(found[-1], address)["metrics"]["inbound_write"]["status"] == "exact"
    assert "no online CPU" in found[-1]["rows"][0]["metrics"]["inbound_write"]["reason"]
