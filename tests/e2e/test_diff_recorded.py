# SPDX-License-Identifier: GPL-2.0-only
"""pcmctl diff, of what pcmctl record makes of the model's traffic and devices."""

import json

import pytest

from traffic import flows, near, one_cpu

pytestmark = one_cpu("icx-1s-nvme")

NIC, GPU, DRIVE = "0000:17:00.0", "0000:31:00.0", "0000:66:00.0"
GB = 10**9


@pytest.fixture(autouse=True)
def module(guest):
    guest.run("rm -f before after; modprobe pcmon budget_percent=50")


def diff(guest, files="before after"):
    return json.loads(guest.run(f"pcmctl diff {files} -f json").stdout)


def of_outcome(found, outcome):
    return [one for one in found["figures"] if one["outcome"] == outcome]


def test_one_load_at_two_intervals_shows_no_change(guest):
    guest.run(f"""{flows({(NIC, "inbound_write"): 10 * GB})}
        {flows({(GPU, "inbound_read"): 20 * GB}, "70000 9000")}
        pcmctl record -o before pcie,memory -i 10ms -t 1s --resolution 1ms
        pcmctl record -o after pcie -i 20ms -t 3s --resolution 1ms""")
    found = diff(guest)
    assert not found["changed"] and found["outcomes"]["unchanged"] >= 2
    assert "memory_write" in {one["metric"] for one in of_outcome(found, "only-before")}
    assert "inbound_write_peak" in {one["metric"] for one in of_outcome(found, "other-interval")}


def test_lost_lanes_come_first_and_then_the_largest_change(guest):
    guest.run(f"""{flows({(NIC, "inbound_write"): 10 * GB, (DRIVE, "inbound_write"): 6 * GB})}
        pcmctl record -o before pcie,devices -i 10ms -t 1s
        xeonsim retrain {DRIVE} gen4 x2; xeonsim remove {GPU}
        {flows({(NIC, "inbound_write"): 9 * GB, (DRIVE, "inbound_write"): 3 * GB})}
        pcmctl record -o after pcie,devices -i 10ms -t 1s""")
    found = diff(guest)
    assert [(one["change"], one["id"], one["devices"]) for one in found["findings"]] == [
        ("appeared", "link-width-lost", [DRIVE])]
    assert [(one["change"], one["device"]["address"], one.get("before"), one.get("after"))
            for one in found["devices"]] == [
        ("went", GPU, None, None), ("link", DRIVE, "Gen4 x4", "Gen4 x2")]
    assert [(one["devices"], one["before"], one["after"]) for one in of_outcome(found, "changed")
            if one["unit"] == "B/s"] == [
        ([DRIVE], near(6 * GB), near(3 * GB)), ([NIC], near(10 * GB), near(9 * GB))]
    text = guest.run("pcmctl diff before after").stdout
    assert text.startswith("1 finding appeared, 2 changes to devices and links, ")
    assert len(text.splitlines()) <= 40 and max(map(len, text.splitlines())) <= 100

    back = diff(guest, "after before")
    assert [one["change"] for one in back["findings"] + back["devices"]] == ["went", "came", "link"]
    same = diff(guest, "after after")
    assert not same["changed"] and [one["change"] for one in same["findings"]] == ["stayed"]


def test_a_finding_that_could_not_be_checked_has_not_gone(guest):
    guest.run(f"""{flows({(NIC, "inbound_write"): 28 * GB}, "50000 5000")}
        pcmctl record -o before -d {NIC} -t 1s
        pcmctl record -o after memory -i 10ms -t 1s""")
    found = diff(guest)
    assert [(one["change"], one["id"]) for one in found["findings"]] == [
        ("unchecked-after", "link-bursts")]
    assert not found["changed"]
