# SPDX-License-Identifier: GPL-2.0-only
"""Who may read, and that reading allows nothing more."""

import pytest

from traffic import AS_USER, cell, devices, flows, near, one_cpu, rows, samples, value

pytestmark = pytest.mark.guest("skx-1s", virtual_time=True)

PARAMETER = "/sys/module/pcmon/parameters/reader_group"
READERS = 4242
MEMBER = f"setpriv --reuid user --regid user --groups {READERS}"
PERFMON = f"{AS_USER} --inh-caps +perfmon --ambient-caps +perfmon"
WATCH = "pcmctl watch pcie --format json --interval 10ms --count 1"


def assert_denied(guest, command, needs):
    guest.run("xeonsim accesses")
    status, output, errors = guest.run(command, check=False)
    assert (status, output) == (1, "") and "permission denied" in errors and needs in errors, errors
    assert guest.run("xeonsim accesses").stdout.split()[1] == "0"


def test_neither_a_user_nor_root_of_a_user_namespace_may_read(guest):
    """In its namespace, the user's own group has the id 0."""
    guest.run("modprobe pcmon reader_group=0")
    for who in AS_USER, f"{AS_USER} unshare -r":
        for command in WATCH, "pcmctl status", "pcmctl reset":
            assert_denied(guest, f"{who} {command}", "CAP_PERFMON")


def test_a_network_namespace_keeps_out_only_those_without_permission(guest):
    address = devices(guest)[0].address
    guest.run(f"""modprobe pcmon reader_group={READERS}
        xeonsim flow {address} inbound_write {10**6}""")
    for who in MEMBER, PERFMON:
        (sample,) = samples(guest.run(f"unshare -n {who} {WATCH}").stdout)
        assert cell(sample, address, "inbound_write")["value"] == near(10**6)
    for who in f"unshare -n {AS_USER}", f"{AS_USER} unshare -rn":
        for command in WATCH, "pcmctl topology", "pcmctl list", "pcmctl status":
            assert_denied(guest, f"{who} {command}", "CAP_PERFMON")


def test_an_administrator_can_allow_one_group_and_take_that_back(guest):
    guest.run("modprobe pcmon")
    assert_denied(guest, f"{MEMBER} {WATCH}", "CAP_PERFMON")
    guest.run(f"! {MEMBER} sh -c 'echo {READERS} >{PARAMETER}'; echo {READERS} >{PARAMETER}")
    for who in MEMBER, f"setpriv --reuid user --regid {READERS} --clear-groups":
        assert samples(guest.run(f"{who} {WATCH}; {who} pcmctl status >/dev/null").stdout)
    assert_denied(guest, f"{AS_USER} {WATCH}", "CAP_PERFMON")
    guest.run(f"""for bad in -2 4294967295 staff; do
        if echo $bad >{PARAMETER}; then exit 1; fi; done; echo -1 >{PARAMETER}""")
    assert_denied(guest, f"{MEMBER} {WATCH}", "CAP_PERFMON")


@pytest.mark.parametrize("reader", [MEMBER, PERFMON], ids=["group", "capability"])
def test_reading_allows_no_raw_event_fast_energy_or_reset(guest, reader):
    guest.run(f"modprobe pcmon reader_group={READERS}")
    for command in "raw -e iio/event=1/ -n 1", "watch power -i 10ms -n 1", "reset":
        assert_denied(guest, f"{reader} pcmctl {command}", "CAP_SYS_ADMIN")


@pytest.mark.debug_budget
def test_staggered_readers_of_energy_share_one_energy_tick(guest, timing_bound):
    """An administrator reads the counter every 10 ms meanwhile. The power changes between ticks."""
    watch = f"{MEMBER} pcmctl watch power --format json"
    guest.run(f"""
        modprobe pcmon reader_group={READERS}; xeonsim power 0 package 100000
        pcmctl watch power -i 10ms >/dev/null & fast=$!
        {watch} -n 4 >a & sleep 0.2
        {watch} -n 2 >b & sleep 0.2
        {watch} -n 1 -i 2 >c & sleep 0.2
        {watch} -i 1h -- true >d & sleep 0.7
        xeonsim power 0 package 200000
        sleep 3; kill $fast; wait""")
    found = {name: samples(guest.run(f"cat {name}").stdout) for name in "abcd"}
    origin = found["a"][0]["start_ns"]

    def ticks(sample):
        return [(sample[edge] - origin) / 1e9 for edge in ("start_ns", "end_ns")]

    def joules(sample, metric="package_joules"):
        return value(rows(sample, "socket")[0], metric)

    edges = [edge for name in "abcd" for sample in found[name] for edge in ticks(sample)]
    assert list(map(round, edges)) == [0, 1, 1, 2, 2, 3, 3, 4, 1, 2, 2, 3, 1, 3, 1, 2]
    with timing_bound:
        assert edges == pytest.approx(list(map(round, edges)), abs=0.005)
    a = [joules(sample) for sample in found["a"]]
    assert [a[0], a[2]] == near([100, 200]) and 100 < a[1] < 200
    with timing_bound:
        assert a[1] > 150
    assert [joules(sample) for sample in found["b"]] == pytest.approx(a[1:3], rel=0.001)
    assert joules(found["c"][0]) == pytest.approx(a[1] + a[2], rel=0.001)
    assert joules(found["d"][0], "package_energy") == pytest.approx(a[1], rel=0.001)
    assert_denied(guest, f"{watch} -i 1.5 -n 1", "whole seconds")


@pytest.mark.guest("skx-1s", kernel="6.12", virtual_time=True, append="lsm=capability,lockdown")
@pytest.mark.not_on_debug_kernel("it has no lockdown")
def test_it_works_under_lockdown(guest):
    """The test module is unsigned, so it is loaded first."""
    security = "/sys/kernel/security"
    address = devices(guest)[0].address
    guest.run(f"mount -t securityfs none {security}", check=False)
    try:
        guest.run(f"""
            modprobe msr; modprobe pcmon reader_group={READERS}
            {flows({(address, "inbound_write"): 10**9})}
            xeonsim wrmsr 0 0xA68 0x400001
            echo integrity >{security}/lockdown""")
        assert "not permitted" in guest.run("xeonsim wrmsr 0 0xA68 0", check=False).stderr
        for who in "", MEMBER:
            (sample,) = samples(guest.run(f"{who} {WATCH} -m inbound_write -i 0.1").stdout)
            figure = cell(sample, address, "inbound_write")
            assert (figure["status"], figure["value"]) == ("exact", near(10**9))
        assert_denied(guest, f"{AS_USER} {WATCH}", "CAP_PERFMON")
        assert_denied(guest, f"{MEMBER} pcmctl raw -e iio/event=1/ -n 1", "CAP_SYS_ADMIN")
        assert guest.run("xeonsim violations; pcmctl reset").stdout.startswith("Freed PCIe0")
        assert guest.run("rmmod pcmon; xeonsim controls").stdout == ""
        assert guest.run("modprobe pcmon", check=False).status
    finally:
        guest.close()


@one_cpu("gnr-1s")
def test_a_subscription_takes_8192_counters_a_socket(guest):
    """Each event is counted on 120 cache slices."""
    events = " ".join(f"-e cha/event=1,umask={number}/" for number in range(69))
    status, _, errors = guest.run(f"modprobe pcmon; pcmctl raw -n 1 {events}", check=False)
    assert status == 1 and "8192 on a socket" in errors, errors
