# SPDX-License-Identifier: GPL-2.0-only
"""Without the module, each command works through perf, or says what it lacks and what to do."""

import csv
import json
import re

import pytest

import through_perf
from test_serve import BYTES, assert_never_fall, check_rate, serve
from through_perf import ALLOW_PERFMON, DRIVERS, watch
from tmux import Tmux
from traffic import (AS_USER, PERFMON_ONLY, cell, devices, distinct_rates, flows, near, one_cpu,
                     row_of, rows, samples, value)

pytestmark = one_cpu("spr-1s")

RATE = 2 * 10**9


@pytest.fixture
def nic(guest):
    """Loads Linux's drivers, and returns the address of a device that receives RATE."""
    address = devices(guest)[0].address
    guest.run(DRIVERS + flows({(address, "inbound_write"): RATE}))
    return address


def refusal(guest, script):
    status, output, errors = guest.run(script, check=False)
    assert (status, output) == (1, "")
    return errors


def test_the_module_is_used_if_it_is_loaded_and_backend_forces_the_choice(guest, nic):
    command = "pcmctl watch pcie -f json -n 1 -i 0.2"
    assert "sudo modprobe pcmon" in refusal(guest, f"{command} --backend module")
    found = samples(guest.run(f"""{command}; modprobe pcmon; {command}
        {command} --backend auto; {command} --backend perf; {command} --backend=module""").stdout)
    assert [one["backend"] for one in found] == ["perf", "module", "module", "perf", "module"]
    assert all(cell(one, nic, "inbound_write")["value"] == near(RATE) for one in found)
    assert "sudo modprobe intel-uncore" in refusal(
        guest, f"rmmod intel_uncore; {command} --backend perf")
    status, _, errors = guest.run(f"{command} --backend Perf", check=False)
    assert status == 2 and "choose from auto, module, perf" in errors


def test_every_output_says_which_backend_counted(guest, nic):
    _, output, errors = guest.run("""modprobe pcmon
        pcmctl watch pcie -n 1 -i 0.2 --backend perf; pcmctl topology --backend perf
        pcmctl record -o run.pcmon -t 0.2 --backend perf; pcmctl report run.pcmon""")
    assert len(re.findall(r"(?m)^(\S+Z  rates over|Sapphire|Recorded ).* via perf", output)) == 3
    assert errors.count("counting through perf, which does not notice") == 2
    found = samples(guest.run("pcmctl report run.pcmon -f json --to 5ms").stdout)
    assert {sample["backend"] for sample in found} == {"perf"}


def test_what_only_the_module_can_do_is_refused_with_the_cure(guest, nic):
    for command in ("watch pcie --resolution 10ms", "record -o run.pcmon -i 500us", "status",
                    "reset"):
        assert "sudo modprobe pcmon" in refusal(guest, f"pcmctl {command}"), command
    assert guest.run("ls").stdout == ""
    report = json.loads(guest.run("pcmctl diagnose -t 1 -f json").stdout)
    assert "only the pcmon module finds peaks" in next(
        one["reason"] for one in report["unchecked"] if one["id"] == "link-bursts")


def test_a_missing_permission_is_explained_for_this_kernels_setting(guest, nic):
    command = "pcmctl watch pcie -n 1"
    guest.run("echo 3 >/proc/sys/kernel/perf_event_paranoid")
    assert "kernel.perf_event_paranoid is 3" in refusal(guest, f"{PERFMON_ONLY} {command}")
    assert "needs CAP_PERFMON" in refusal(guest, f"{ALLOW_PERFMON}{AS_USER} {command}")
    assert "[unmapped]" in guest.run(f"{AS_USER} pcmctl topology").stdout
    status, output, _ = guest.run(f"{AS_USER} pcmctl doctor", check=False)
    assert status == 1 and re.search(r"PROBLEM +counting through perf needs", output)
    assert "PROBLEM" not in guest.run("pcmctl doctor").stdout


def test_cap_perfmon_alone_names_the_devices_and_marks_the_payload_it_cannot_read(guest, nic):
    (sample,) = watch(guest, "-n 1", ALLOW_PERFMON, prefix=PERFMON_ONLY)
    assert cell(sample, nic, "inbound_write")["value"] == near(RATE)
    assert cell(sample, nic, "link_to_host")["status"] == "estimated"
    assert "256 B assumed" in guest.run(f"{ALLOW_PERFMON}{PERFMON_ONLY} pcmctl topology").stdout


@one_cpu("skx-1s")
def test_an_assumed_payload_makes_a_link_share_an_estimate(guest, nic):
    (as_root,) = watch(guest, "-n 1")
    (perfmon,) = watch(guest, "-n 1", ALLOW_PERFMON, prefix=PERFMON_ONLY)
    assert cell(as_root, nic, "link_to_host")["status"] == "exact"
    assert "Max Payload Size" in cell(perfmon, nic, "link_to_host")["reason"]


def test_the_soft_limit_on_files_is_raised_and_the_hard_one_is_named(guest, nic):
    (sample,) = watch(guest, "-n 1", "ulimit -S -n 64", views="ddio")
    assert value(*rows(sample, "system"), "ddio_write") == near(RATE)
    errors = refusal(guest, "ulimit -n 200; pcmctl watch ddio -n 1")
    assert "hard limit of 200" in errors and "ulimit -n" in errors
    assert guest.run("xeonsim controls").stdout == ""


def test_a_recording_at_1_ms_has_each_burst(guest, nic, timing_bound):
    output = guest.run(f"""xeonsim flow {nic} inbound_write {RATE} 100000 20000
        pcmctl record -o run.pcmon -t 1s -d {nic}; pcmctl report run.pcmon -f csv""").stdout
    rates = [float(row["inbound_write"]) for row in csv.DictReader(output.splitlines())
             if row["scope"] == "port"]
    assert len(rates) > 950 and max(rates) == near(RATE)
    with timing_bound:
        assert len(rates) > 990
    assert sum(rate > RATE / 2 for rate in rates) == pytest.approx(200, abs=10)


def test_raw_events_and_pcms_programs_count(guest, nic):
    event = "iio/event=0x83,umask=1,ch_mask=0xff,fc_mask=7,name=words/"
    (sample,) = samples(guest.run(f"pcmctl raw -n 1 -f json --backend perf -e {event}").stdout)
    assert value(*rows(sample, "system"), "words") == near(RATE / 4)
    lines = guest.run("modprobe pcmon; pcmctl compat --backend perf pcm-iio 1 -csv -i=1")
    assert "through perf" in lines.stderr
    assert max(float(row["IB write"]) for row in csv.DictReader(lines.stdout.splitlines())) \
        == near(RATE)


def test_top_shows_the_links(guest, nic):
    tmux = Tmux(guest, 100, 30)
    tmux.enter("pcmctl top -i 200ms; echo ended $?")
    assert "via perf" in tmux.until(lambda screen: re.search(r"eth0 .* 2\.00 GB/s", screen))
    tmux.press("q")
    tmux.shows("ended 0")


def test_a_program_on_the_library_needs_no_change(guest, nic):
    lines = re.findall(rf"{devices(guest)[0].port}: (\d+) B/s, exact",
                       guest.run("pcie-rates").stdout)
    assert [int(rate) for rate in lines] == [near(RATE)] * 3


def test_a_device_plugged_into_an_unmapped_stack_gets_its_row_and_spoils_no_other(
        guest, nic, timing_bound):
    late = devices(guest)[1].address
    guest.run(f"xeonsim remove {late}")
    found = watch(guest, "-n 3 -i 3 | tee out", f"""(until test -s out; do sleep 0.1; done
        sleep 0.5; xeonsim add {late}
        {flows({(late, "inbound_write"): 3 * RATE})}) &""")
    assert all(late not in str(row["devices"]) for row in found[0]["rows"])
    assert value(row_of(found[2], late), "inbound_write") == near(3 * RATE)
    others = [cell(sample, nic, "inbound_write") for sample in found]
    assert [one["value"] for one in others] == near([RATE] * 3)
    with timing_bound:  # a box that a slow kernel stops for long has an estimate
        assert {one["status"] for one in others} == {"exact"}


def test_the_exporter_moves_to_the_module_and_back(guest, nic, timing_bound):
    slack = 10 * timing_bound.kernel_is_slow
    scrapes, _, _ = serve(guest, f"""start pcmctl serve; sleep {3 + slack}; scrape; sleep 2; scrape
        modprobe pcmon; sleep {4 + slack}; scrape; rmmod pcmon; sleep {5 + slack}; scrape""")
    assert [scrape.one("pcmon_backend_info").labels["backend"] for scrape in scrapes] == [
        "perf", "perf", "module", "perf"]
    assert [scrape.one("pcmon_up").value for scrape in scrapes] == [1] * 4
    assert_never_fall(scrapes)
    first, second = (scrape.flow(BYTES, devices(guest)[0]) for scrape in scrapes[:2])
    check_rate(timing_bound, first, second, RATE, rel=0.05)


@one_cpu("icx-1s-nvme", "spr-1s", "gnr-1s")
def test_selftest_counts_the_same_traffic_through_both(guest):
    present = devices(guest)
    rates = distinct_rates([device.address for device in present],
                           ["inbound_write", "inbound_read"])
    output = guest.run(f"""{DRIVERS}modprobe pcmon; xeonsim memory 0 9000000000 1000000000
        {flows(rates)}pcmctl selftest -t 1""").stdout
    through_perf.assert_no_illegal_access(guest)
    verdicts = re.findall(r"(?m)^  \w+ +module .* perf .*  (\w+)$", output)
    assert verdicts == ["agrees"] * (2 * len(present) + 2)


@one_cpu("icx-1s-swapped")
def test_selftest_fails_where_the_two_disagree(guest):
    """Linux and the module are given different root buses for two stacks, and nothing measures."""
    first, second = [device.address for device in devices(guest)][:2]
    one, other = (f"/sys/bus/event_source/devices/uncore_iio_{unit}/die0" for unit in (0, 1))
    status, output, _ = guest.run(f"""xeonsim choose config-reads silent; {DRIVERS}modprobe pcmon
        cp {one} one; cp {other} other; mount --bind one {other}; mount --bind other {one}
        trap 'umount {one} {other}' EXIT
        {flows({(first, "inbound_write"): RATE, (second, "inbound_write"): 2 * RATE})}
        pcmctl selftest -t 1""", check=False)
    assert status == 3 and re.search(r"inbound_write +module .* perf .*  disagrees", output)


def test_the_report_rebuilds_the_machine_and_identifies_nobody(guest, nic):
    guest.run("""modprobe pcmon; hostname secret-host; trap 'hostname "(none)"' EXIT
        ip link set eth0 name enx0a1b2c3d4e5f; trap 'ip link set enx0a1b2c3d4e5f name eth0' EXIT
        pcmctl selftest -t 0.5 --report report.json; hostname '(none)'""")
    text = guest.run("cat report.json").stdout
    assert not re.search("secret-host|0a1b2c3d4e5f|([0-9a-f]{2}:){5}", text)
    report = json.loads(text)
    assert (report["cpu_id"], report["kernel"], report["status"]) == (
        "GenuineIntel-6-8F-8", guest.run("uname -r").stdout.strip(), 0)
    functions = {one["address"]: one for one in report["functions"]}
    assert sorted(functions) == guest.run("ls /sys/bus/pci/devices").stdout.split()
    assert functions[nic]["bridge"] == devices(guest)[0].port
    (msm,) = [one for one in functions.values() if one["device"] == "09a6"]
    assert msm["registers"]["190"] == "24180c00"
    assert {one["verdict"] for one in report["against_perf"]} == {"agrees", "too little traffic"}
    assert "exists" in refusal(guest, "pcmctl selftest --report report.json")
    assert guest.run("cat report.json").stdout == text
