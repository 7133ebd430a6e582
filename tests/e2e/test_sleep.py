# SPDX-License-Identifier: GPL-2.0-only
"""A host that sleeps, and a wall clock that is stepped."""

from datetime import datetime

import pytest

from traffic import cell, devices, flows, modprobe, near, one_cpu, samples, seconds, two_sockets
from truth import Readers, Truth, is_counted, reasons

RATE = 10**9
WATCH = "pcmctl watch pcie --format json --metrics inbound_write"


@one_cpu("skx-1s")
def test_a_stepped_wall_clock_changes_only_the_time_shown(guest):
    """`date -s` also drops the fraction of a second, so the test starts on a whole one."""
    address = devices(guest)[0].address
    found = samples(guest.run(f"""modprobe pcmon; {flows({(address, "inbound_write"): RATE})}
        date -s @$(date +%s) >/dev/null
        {WATCH} --count 3 & sleep 1.5; date -s @$(($(date +%s) - 3600)) >/dev/null; wait
        date -s @$(($(date +%s) + 3600)) >/dev/null""").stdout)
    first, second, _ = (datetime.fromisoformat(sample["time"]) for sample in found)
    assert (second - first).total_seconds() == pytest.approx(-3599.5, abs=0.25)
    for sample in found:
        got = cell(sample, address, "inbound_write")
        assert (seconds(sample), got["value"], got["status"]) == (near(1), near(RATE), "exact")


@two_sockets("skx-2s")
def test_a_sleep_is_flagged_and_counting_goes_on(guest):
    """Uses Linux's test mode for suspend to idle, because QEMU could not end a real one."""
    addresses = [devices(guest)[0].address, devices(guest)[-1].address]
    found = samples(guest.run(f"""modprobe pcmon budget_percent=25
        {flows({(address, "inbound_write"): RATE for address in addresses})}
        {WATCH} --interval 300ms >out & until test -s out; do sleep 0.1; done
        echo 1 >/sys/module/suspend/parameters/pm_test_delay
        echo freezer >/sys/power/pm_test; echo freeze >/sys/power/state
        sleep 0.3; lines=$(wc -l <out)
        until [ $(wc -l <out) -gt $((lines + 2)) ]; do sleep 0.1; done
        kill $!; wait; cat out""", timeout=60).stdout)
    for address in addresses:
        cells = [cell(sample, address, "inbound_write") for sample in found]
        assert cells[0]["status"] == cells[-1]["status"] == "exact"
        assert any("asleep" in one.get("reason", "") for one in cells)
        assert all(one["value"] == near(RATE) for one in cells if one["status"] == "exact")


@two_sockets("skx-2s-isolated")
def test_counting_goes_on_after_a_suspend_to_ram_has_cleared_the_registers(guest):
    truth = Truth(guest)
    # Another program's control shows whether the registers were cleared.
    guest.run(f"modprobe msr; xeonsim wrmsr 0 0x705 0x400001; {modprobe(guest)}")
    readers = Readers(guest, truth.watch())
    readers.wait_for(is_counted)
    assert "ubox" not in guest.run("echo mem >/sys/power/state; xeonsim controls").stdout
    readers.wait_for(is_counted)
    (found,) = readers.samples()
    truth.check(*found)
    assert "asleep" in reasons(*found)
    assert "jumped" not in reasons(*found) and "reprogrammed" not in reasons(*found)
