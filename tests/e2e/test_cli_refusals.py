# SPDX-License-Identifier: GPL-2.0-only
"""A refusal is one line with the cause and a hint. It prints no data and writes no register."""

import pytest

from traffic import AS_USER

pytestmark = pytest.mark.guest("icx-1s-nvme", virtual_time=True)

COMMANDS = ["watch pcie -f csv -- touch ran", "topology", "list", "status"]


def assert_refused(guest, command, expected_status, cause, hint):
    guest.run("xeonsim accesses")
    status, output, errors = guest.run(command, check=False, timeout=60)
    assert (status, output) == (expected_status, ""), command
    [message] = errors.splitlines()
    assert message.startswith("pcmctl: ") and cause in message and hint in message
    _, writes = guest.run("test ! -e ran; xeonsim accesses")[1].split()
    assert writes == "0"


def test_no_module(guest):
    for command in COMMANDS:
        assert_refused(guest, f"pcmctl {command}", 1, "not loaded", "modprobe pcmon")


def test_pcms_other_programs_name_what_does_their_job(guest):
    assert_refused(guest, "pcmctl compat pcm-power", 2, "not emulated", "pcmctl watch power")
    assert_refused(guest, "pcmctl compat pcm-msr 0x10", 2, "arbitrary registers", "rdmsr")


def test_no_permission(guest):
    guest.run("modprobe pcmon")
    for command in ("watch pcie", "status"):
        assert_refused(guest, f"{AS_USER} pcmctl {command}", 1, "CAP_PERFMON", "sudo")


@pytest.mark.guest("unknown-1s", kernel="6.12")
def test_unsupported_cpu(guest):
    for command in COMMANDS:
        assert_refused(guest, f"modprobe pcmon; pcmctl {command}", 1, "GenuineIntel-6-FE-0",
                       "supported Xeon")


@pytest.mark.guest("vm-1s", kernel="6.1")
def test_virtual_machine(guest):
    for command in COMMANDS:
        assert_refused(guest, f"modprobe -r pcmon; pcmctl {command}", 1, "virtual machine",
                       "on the host")
        assert_refused(guest, f"modprobe pcmon; pcmctl {command}", 1, "virtual machine",
                       "on the host")


def test_a_filter_that_matches_nothing(guest):
    guest.run("modprobe pcmon")
    for option, cause in (("-d eth9", "'eth9'"), ("-d 99:00.0", "'99:00.0'"), ("-s 1", "socket 1"),
                          ("-d eth0 -d ''", "''")):
        assert_refused(guest, f"pcmctl watch pcie {option}", 1, cause, "pcmctl topology")


@pytest.mark.guest("icx-1s-nvme", virtual_time=True, kernel="6.12")
def test_wrong_usage(guest):
    guest.run("modprobe pcmon")
    for arguments, cause in {
        "": "name a command",
        "wach": "'wach'",
        "watch": "name a view",
        "watch pci": "'pci': choose from pcie",
        "watch pcie extra": "'extra'",
        "watch pcie --colour": "'--colour'",
        "watch pcie --interval": "needs a value",
        "watch pcie --interval soon": "'soon'",
        "watch pcie --interval 0": "'0'",
        "watch pcie --interval 500us": "1ms",
        "watch pcie --interval 100000h": "intervals from",
        "watch pcie --count -1": "'-1'",
        "watch pcie --format xml": "'xml': choose from table, csv, json",
        "watch pcie --metrics inbound": "'inbound'",
        "watch pcie --socket first": "'first'",
        "watch pcie --": "must follow",
        "status now": "'now'",
    }.items():
        assert_refused(guest, f"pcmctl {arguments}", 2, cause, "--help")
