# SPDX-License-Identifier: GPL-2.0-only
"""What a dead program leaves behind stays until an administrator asks for it to go."""

import re

import pytest

from traffic import cell, devices, flows, near, one_cpu, samples, two_sockets
from truth import wide_writes

RATE = 10**9
WATCH = "pcmctl watch pcie --format json --metrics inbound_write"
# Skylake's first PCIe stack: its box control, and the controls that can count inbound bytes.
BOX, CONTROLS, FREEZE = 0xA60, (0xA68, 0xA69), 0x100
LEFTOVERS = "".join(f"xeonsim wrmsr 0 {control} 0x400001\n" for control in CONTROLS)


def start(guest):
    address = devices(guest)[0].address
    guest.run(f"modprobe pcmon; modprobe msr\n{flows({(address, 'inbound_write'): RATE})}")
    return address


@one_cpu("skx-1s")
@pytest.mark.parametrize("leftover, shown, reason, writes", [
    (LEFTOVERS, r"PCIe0 +4 +0 +2 ", "holds every counter", ["global"]),
    (f"xeonsim wrmsr 0 {BOX} {FREEZE}", r"PCIe0 .* froze", "froze", ["box-wide", "global"])])
def test_status_names_the_box_and_reset_frees_it(guest, leftover, shown, reason, writes):
    address = start(guest)
    assert re.search(shown, guest.run(f"{leftover}\npcmctl status").stdout)
    output = guest.run(f"""
        {WATCH} --count 4 >out & sleep 2.5
        xeonsim violations; pcmctl reset; wait; cat out""").stdout
    freed, lines = output.split("\n", 1)
    before, _, during, after = (cell(sample, address, "inbound_write")
                                for sample in samples(lines))
    assert freed.startswith("Freed PCIe0 of socket 0")
    assert before["value"] is None and reason in before["reason"]
    assert (during["status"], during["value"]) == ("disturbed", near(RATE))
    assert (after["status"], after["value"]) == ("exact", near(RATE))
    assert "Counters in use: none" in guest.run("pcmctl status").stdout
    assert wide_writes(guest) == writes


@one_cpu("skx-1s", "icx-1s", "spr-1s-nvme")
def test_a_frozen_socket_counts_again(guest):
    register, freeze = (0x2FF0, 1) if guest.boot.machine.startswith("spr") else (0x700, 1 << 63)
    address = start(guest)
    frozen, unfrozen = samples(guest.run(f"""
        xeonsim wrmsr 0 {register} {freeze}
        {WATCH} -n 1 -i 100ms; pcmctl status >status; pcmctl reset >freed
        {WATCH} -n 1 -i 100ms""").stdout)
    assert "froze" in cell(frozen, address, "inbound_write")["reason"]
    assert re.search(r"PCIe0 .* froze", guest.run("cat status").stdout)
    assert "Freed PCIe0 of socket 0" in guest.run("cat freed").stdout
    assert cell(unfrozen, address, "inbound_write")["value"] == near(RATE)
    assert wide_writes(guest) == ["global"]


def misplace_global_controls(guest):
    """Makes socket 0's discovery tables name an MSR that is no counter's as the global control."""
    for table in range(3):
        layout, _, status = guest.run(f"xeonsim table 0 {table}").stdout.split()[:3]
        guest.run(f"xeonsim table 0 {table} 0 {layout} 0x1a0 {status}")


@one_cpu("gnr-1s")
def test_a_socket_that_cannot_be_unfrozen_is_not_called_freed(guest):
    misplace_global_controls(guest)
    start(guest)
    status, output, errors = guest.run("xeonsim wrmsr 0 0x3fe0 1; pcmctl reset", check=False)
    assert (status, output) == (1, "") and "socket 0 is frozen" in errors
    assert set(wide_writes(guest)) == {"box-wide"}


@two_sockets("skx-2s")
def test_only_the_chosen_socket_is_reset(guest):
    start(guest)
    output = guest.run(f"""
        for cpu in 0 1; do xeonsim wrmsr $cpu {CONTROLS[0]} 0x400001; done
        pcmctl reset --socket 1; xeonsim controls""").stdout
    assert output.splitlines() == ["Freed PCIe0 of socket 1: 1 of its counters programmed",
                                   "0 iio1 0 0x400001"]
    assert wide_writes(guest) == ["global"]


@two_sockets("gnr-2s")
@pytest.mark.parametrize("options", ["", "--socket 0 --socket 1"])
def test_a_socket_that_stays_frozen_does_not_stop_the_others_reset(guest, options):
    misplace_global_controls(guest)
    start(guest)
    guest.run("xeonsim wrmsr 0 0x3fe0 1; xeonsim wrmsr 1 0x2002 1")
    status, output, errors = guest.run(f"pcmctl reset {options}", check=False)
    assert status == 1 and "socket 0 is frozen" in errors
    assert re.fullmatch(r"Freed \S+ of socket 1: 1 of its counters programmed\n", output)
    assert guest.run("xeonsim controls").stdout == ""
    assert set(wide_writes(guest)) <= {"box-wide", "global"}
