# SPDX-License-Identifier: GPL-2.0-only
"""pcmctl selftest passes a machine that is mapped correctly, and only such a machine."""

import re

import pytest

from traffic import cell, devices, distinct_rates, flows, near, samples

pytestmark = pytest.mark.guest("icx-1s-zoo", virtual_time=True, kernel="6.12")

INBOUND = ("inbound_write", "inbound_read")
AGREES, DISAGREES, UNDECIDED = 0, 3, 4


def selftest(guest, before="", options="--duration 1"):
    """The exit status, the output, and each verdict by (port, metric)."""
    status, output, errors = guest.run(
        f"set -e; modprobe pcmon\n{before}\npcmctl selftest {options}", check=False)
    assert errors == ""
    verdicts = {}
    for port, lines in re.findall(r"^socket .* port (\S+): .*\n((?: .*\n)+)", output, re.M):
        for metric, verdict in re.findall(r"^  (\w+) .*  ([a-z][a-z ]+)$", lines, re.M):
            verdicts[port, metric] = verdict
    assert verdicts
    return status, output, verdicts


def test_nics_and_disks_agree_and_the_report_describes_the_machine(guest):
    # The GPUs stay idle: the kernel has no statistics for them.
    busy = [one for one in devices(guest) if one.address not in ("0000:1a:00.0", "0000:65:00.0")]
    status, output, verdicts = selftest(
        guest, flows(distinct_rates([device.address for device in busy], INBOUND)))
    assert verdicts == {(device.port, metric): "agrees" for device in busy for metric in INBOUND}
    assert status == AGREES and "Result: 18 agree, 0 disagree, 0 undecided." in output
    assert set(re.findall(r" (\d+)%  agrees", output)) == {"103"}
    for fact in ("GenuineIntel-6-6A-6", guest.run("uname -r").stdout.strip(), "Stack PCIe3",
                 "module " + guest.run("modinfo -F version pcmon").stdout.strip(),
                 "port 0000:4a:02.0: nvme0n1\n", "port 0000:4a:03.0: nvme1c1n1\n"):
        assert fact in output
    assert guest.run("xeonsim controls").stdout == ""


def map_verdicts(output):
    return dict(re.findall(r"^  socket 0, .* port (\w+:\S+): ([^(\n]*\w)", output, re.M))


def test_every_port_of_an_idle_machine_has_its_map_checked(guest):
    status, output, verdicts = selftest(guest, "xeonsim choose vmd-parts reversed")
    assert (status, set(verdicts.values())) == (AGREES, {"too little traffic"})
    assert map_verdicts(output) == {
        device.port: "corrected" if device.port.startswith("10000:") else "confirmed"
        for device in devices(guest)}
    assert "table is wrong for 2 of them" in output and "Only the bus map" in output


def test_an_idle_machine_that_counts_no_config_reads_proves_nothing(guest):
    guest.run("xeonsim choose config-reads silent")
    status, output, verdicts = selftest(guest, "xeonsim flow 0000:31:00.0 inbound_write 50000", "")
    assert (status, set(verdicts.values())) == (UNDECIDED, {"too little traffic"})
    assert "over 5.0 s" in output and "under a network or disk load" in output
    assert set(map_verdicts(output).values()) == {"not measured: no counter saw its config reads"}


def test_traffic_that_the_kernel_does_not_see_is_no_disagreement(guest):
    status, output, verdicts = selftest(guest, flows({
        ("0000:19:00.0", "inbound_write"): 10**9, ("0000:1a:00.0", "inbound_write"): 4 * 10**9}))
    assert verdicts["0000:16:02.0", "inbound_write"] == "too little traffic known to the kernel"
    assert status == UNDECIDED and "bypasses the kernel" in output


def test_a_counter_that_fails_is_no_disagreement(guest):
    status, _, verdicts = selftest(guest, """xeonsim flow 0000:19:00.0 inbound_write 1000000000
        (sleep 0.6; xeonsim fault ones 0 iio0) &""")
    assert (status, verdicts["0000:16:02.0", "inbound_write"]) == (UNDECIDED, "not counted")


@pytest.mark.parametrize("script, expected, message", [
    ("pcmctl selftest", 1, "modprobe pcmon"),
    ("pcmctl selftest --duration 1ms", 2, "100 ms to 10 min"),
    ("pcmctl selftest eth0", 2, "unexpected argument"),
    ("modprobe pcmon; setpriv --reuid user pcmctl selftest", 1, "CAP_PERFMON"),
    ("modprobe pcmon; (sleep 1; xeonsim remove 0000:31:00.0) & pcmctl selftest -t 2", 1,
     "came or went"),
])
def test_refusals(guest, script, expected, message):
    status, output, errors = guest.run(script, check=False)
    assert (status, output) == (expected, "") and message in errors


@pytest.mark.guest("icx-1s-swapped", virtual_time=True, kernel="6.12")
def test_swapped_units_disagree_and_the_other_stack_is_named(guest):
    guest.run("xeonsim choose config-reads silent")
    status, output, verdicts = selftest(guest, flows({
        ("0000:17:00.0", "inbound_write"): 3 * 10**9, ("0000:65:00.0", "inbound_write"): 10**9,
        ("0000:65:00.0", "inbound_read"): 2 * 10**9, ("0000:4b:00.0", "inbound_write"): 3 * 10**9,
        ("0000:31:00.0", "inbound_write"): 9 * 10**9}))
    assert status == DISAGREES
    assert {key for key, verdict in verdicts.items() if verdict == "disagrees"} == {
        ("0000:16:02.0", "inbound_write"), ("0000:64:02.0", "inbound_read")}
    assert [key for key, verdict in verdicts.items() if verdict == "agrees"] == [
        ("0000:4a:02.0", "inbound_write")]
    # Neither the busier GPU nor the NIC with the very same rate is blamed.
    assert re.findall(r"bytes may be on socket 0, stack (\w+)", output) == ["PCIe3", "PCIe0"]


@pytest.mark.guest("icx-1s-swapped", virtual_time=True, kernel="6.12")
def test_swapped_units_are_corrected_for_a_reader_that_could_not_measure_them(guest):
    nic, drive = "0000:17:00.0", "0000:65:00.0"
    rates = {(address, metric): rate for address, rate in ((nic, 10**9), (drive, 3 * 10**9))
             for metric in INBOUND}
    status, output, verdicts = selftest(guest, f"""{flows(rates)}
        xeonsim choose config-reads silent; pcmctl watch pcie -n 3 -i 0.4 -f json >before &
        sleep 0.5; xeonsim choose config-reads counted""")
    assert status == AGREES and list(verdicts.values()).count("agrees") == 4
    assert [port for port, verdict in map_verdicts(output).items() if verdict == "corrected"] == [
        "0000:16:02.0", "0000:64:02.0"]
    first, _, last = found = samples(guest.run("cat before").stdout)
    assert cell(first, nic, "inbound_write")["value"] == near(rates[drive, "inbound_write"])
    assert {key: cell(last, *key)["value"] for key in rates} == near(rates)
    assert {cell(sample, *key)["status"] for sample in found for key in rates} == {"exact"}
