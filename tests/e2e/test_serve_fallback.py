# SPDX-License-Identifier: GPL-2.0-only
"""pcmctl serve on a host whose uncore it cannot count."""

import pytest

from test_serve import BYTES, PEAK, assert_never_fall, assert_well_formed, serve
from traffic import AS_USER, PERFMON_ONLY, one_cpu

UNAVAILABLE = "pcmon_uncore_unavailable"
HEALTH = "wget -q -O - http://127.0.0.1:9738/healthz"
REASONS = {"vm-1s": ("virtual_machine", "virtual machine"),
           "unknown-1s": ("unsupported_cpu", "GenuineIntel-6-FE-0"),
           "amd-1s": ("unsupported_cpu", "AuthenticAMD")}


@pytest.mark.guest("vm-1s", kernel="6.1")
@pytest.mark.guest("unknown-1s", kernel="6.12")
@pytest.mark.parametrize("load", ["", "modprobe pcmon"], ids=["alone", "module"])
def test_it_serves_the_devices_and_blames_the_machine(guest, load):
    reason, words = REASONS[guest.boot.machine]
    (scrape,), health, notes = serve(guest, f"""{load}
        start {PERFMON_ONLY} pcmctl serve
        for _ in $(seq 100); do get 2>/dev/null | grep -q ^pcmon_device && break; sleep 0.3; done
        scrape; {HEALTH}""")
    assert_well_formed(scrape)
    labels = scrape.one(UNAVAILABLE).labels
    assert labels["reason"] == reason and words in labels["message"]
    assert scrape.one("pcmon_up").value == 0
    assert scrape.one("pcmon_device_link_width_lanes", port="0000:00:10.0").value == 1
    assert health == f"ok\n{reason}: {labels['message']}\n"
    assert notes.splitlines()[1:] == [f"pcmctl: {labels['message']}; serving only the devices view"]


@pytest.mark.long
@pytest.mark.guest("amd-1s", kernel="6.12")
@pytest.mark.parametrize("load", ["", "modprobe pcmon"], ids=["alone", "module"])
def test_an_amd_host_is_served_too(guest, load):
    test_it_serves_the_devices_and_blames_the_machine(guest, load)


@one_cpu("skx-1s")
def test_it_follows_a_permission_that_comes_and_a_module_that_goes(guest):
    scrapes, health, notes = serve(guest, f"""modprobe pcmon
        start {AS_USER} pcmctl serve; sleep 12; scrape
        echo 1000 >/sys/module/pcmon/parameters/reader_group; sleep 8; scrape; {HEALTH} >healthy
        rmmod pcmon; sleep 3; scrape; cat healthy""")
    assert [[one.labels["reason"] for one in scrape.find(UNAVAILABLE)] for scrape in scrapes] == [
        ["no_permission"], [], ["no_driver"]]
    assert [scrape.one("pcmon_up").value for scrape in scrapes] == [0, 1, 0]
    assert "CAP_PERFMON" in scrapes[0].one(UNAVAILABLE).labels["message"]
    assert BYTES not in scrapes[0].names and BYTES in scrapes[1].names
    assert all("pcmon_device_info" in scrape.names for scrape in scrapes)
    assert_never_fall(scrapes)
    assert health == "ok\n" and notes.count("serving only the devices view") == 2


@one_cpu("skx-1s")
def test_a_named_backend_is_kept(guest):
    (scrape,), _, _ = serve(guest, """modprobe intel-uncore
        start pcmctl serve --backend perf; sleep 2; modprobe pcmon; sleep 12; scrape""")
    assert scrape.one("pcmon_backend_info").labels == {"backend": "perf"}
    assert scrape.one("pcmon_up").value == 1 and PEAK not in scrape.names
