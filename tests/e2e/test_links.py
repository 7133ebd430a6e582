# SPDX-License-Identifier: GPL-2.0-only
"""Shares, thresholds and flags hold for a link as it was while the bytes moved."""

import json

import pytest

from traffic import cell, near, one_cpu, row_of, samples, seconds, watch

icx = one_cpu("icx-1s")

GPU = "0000:31:00.0"
SWITCH, SWITCHED_NIC, SWITCHED_GPU = "0000:17:00.0", "0000:19:00.0", "0000:1a:00.0"
GEN1_LANE, GEN4_LANE = 2.5e9 / 10 * 256 / 280, 16e9 / 8 * 128 / 130 * 256 / 280
GEN1, GEN4 = 16 * GEN1_LANE, 16 * GEN4_LANE
IDLE = f"xeonsim retrain {GPU} gen1 x16"
SHARE = f"-d {GPU} -m inbound_read,link_to_device"


def job(rate, duration, device=GPU, link=GPU, width="x16"):
    """Returns a script in which the link trains up, carries reads, and saves power again."""
    return (f"xeonsim retrain {link} gen4 {width}; xeonsim flow {device} inbound_read {rate:.0f}\n"
            f"sleep {duration}\n"
            f"xeonsim flow {device} inbound_read 0; xeonsim retrain {link} gen1 {width}\n")


def around(guest, script, options, before=IDLE):
    guest.put("/tmp/job", script)
    return watch(guest, f"{options} -- sh -e /tmp/job", before)


def flags(sample, address=GPU):
    return set(row_of(sample, address).get("flags", []))


def assert_share_of(sample, capacity, address=GPU):
    rate = cell(sample, address, "inbound_read")["value"]
    if sample["kind"] == "total":
        rate /= seconds(sample)
    assert cell(sample, address, "link_to_device")["value"] == pytest.approx(
        rate / capacity, rel=0.005, abs=1e-6)


@icx
@pytest.mark.parametrize("rate", [12e9, 3e9])
def test_a_job_is_measured_against_the_link_that_it_trains_up_to(guest, rate, timing_bound):
    (total,) = around(guest, job(rate, 3), f"{SHARE} --resolution 10ms")
    assert_share_of(total, GEN4)
    with timing_bound:
        assert cell(total, GPU, "link_to_device")["value"] == near(rate / GEN4)
    assert cell(total, GPU, "inbound_read_above")["value"] == 0
    assert cell(total, GPU, "threshold")["value"] == near(0.8 * GEN4)
    assert row_of(total, GPU)["link"]["capacity"] == near(GEN4) and not flags(total)


@icx
def test_time_above_the_threshold_is_kept_at_either_speed(guest, timing_bound):
    (total,) = around(guest, f"xeonsim flow {GPU} inbound_read 3300000000; sleep 2.5\n"
                      + job(12e9, 2) + job(26e9, 2), f"{SHARE} --resolution 10ms")
    with timing_bound:
        assert cell(total, GPU, "inbound_read_above")["value"] == pytest.approx(4.5, abs=0.1)


@icx
def test_a_job_inside_one_sample_is_seen(guest):
    idle, busy, after, total = around(guest, "sleep 1.3\n" + job(12e9, 0.4) + "sleep 1.5",
                                      f"{SHARE} -i 1")
    for sample in busy, total:
        assert_share_of(sample, GEN4)
        assert cell(sample, GPU, "link_to_device")["status"] == "estimated"
    for sample in idle, after:
        assert row_of(sample, GPU)["link"]["capacity"] == near(GEN1)
        assert cell(sample, GPU, "link_to_device")["status"] == "exact"
    assert not any(flags(sample) for sample in (idle, busy, after, total))


@icx
def test_totals_weigh_each_speed_by_its_own_bytes(guest, timing_bound):
    *found, total = around(guest, f"""xeonsim flow {GPU} inbound_read 12000000000; sleep 2
        xeonsim flow {GPU} inbound_read 0; sleep 1.5; {IDLE}; sleep 1.5
        xeonsim flow {GPU} inbound_read 3000000000; sleep 2.2""", f"{SHARE} -i 1", before="")
    assert_share_of(found[1], GEN4)
    assert_share_of(found[-1], GEN1)
    with timing_bound:
        assert cell(total, GPU, "link_to_device")["value"] == near(
            (2 * 12e9 / GEN4 + 2.2 * 3e9 / GEN1) / seconds(total))


@icx
def test_a_link_that_falls_back_under_load_is_an_estimate_and_then_degraded(guest):
    before, during, after, _ = around(guest, f"sleep 1.5; {IDLE}; sleep 1.6", f"{SHARE} -i 1",
                                      f"xeonsim flow {GPU} inbound_read 3000000000")
    assert_share_of(before, GEN4)
    assert cell(during, GPU, "link_to_device")["status"] == "estimated"
    assert_share_of(after, GEN1)
    assert (flags(before), flags(after)) == (set(), {"degraded"})


@icx
def test_a_recording_at_1_ms_has_each_sample_s_own_link(guest):
    guest.put("/tmp/job", "sleep 0.07\n" + job(12e9, 0.1) + "sleep 0.06\n" + job(12e9, 0.002)
              + f"sleep 0.02; xeonsim flow {GPU} inbound_read 1000000000; sleep 0.05")
    *found, _ = samples(guest.run(f"""modprobe pcmon; {IDLE}
        pcmctl record -o run.pcmon {SHARE} -- sh -e /tmp/job
        pcmctl report run.pcmon -f json""").stdout)
    shares = [cell(sample, GPU, "link_to_device") for sample in found]
    assert max(share["value"] for share in shares) <= 1
    fast = [sample for sample in found if cell(sample, GPU, "inbound_read")["value"] > 4e9]
    assert len(fast) > 100
    for sample in fast:
        assert_share_of(sample, GEN4)
    assert_share_of(found[-2], GEN1)
    assert flags(found[10]) == set() and flags(found[-2]) == {"degraded"}


@icx
def test_only_lost_lanes_are_degraded_while_idle(guest):
    def topology_flags():
        nodes = json.loads(guest.run("pcmctl topology -f json").stdout)["nodes"]
        return [flag for node in nodes for flag in node["flags"] if flag != "on-die"]

    (sample,) = watch(guest, "-n 1", f"{IDLE}; xeonsim flow {GPU} inbound_read 10000000")
    assert not flags(sample) and topology_flags() == ["low-speed"]
    (sample,) = watch(guest, "-n 1", f"xeonsim retrain {GPU} gen4 x8")
    assert flags(sample) == {"degraded"} and topology_flags() == ["degraded"]


@pytest.mark.guest("icx-1s", virtual_time=True)
def test_a_suspended_device_is_neither_woken_nor_degraded(guest):
    power = f"/sys/bus/pci/devices/{GPU}/power"
    line, status = guest.run(f"""modprobe pcmon
        trap 'echo on >{power}/control' EXIT; echo auto >{power}/control; sleep 0.1
        active=$(cat {power}/runtime_active_time)
        pcmctl watch pcie -n 1 -f json >/tmp/sample; pcmctl topology -f json
        test $active = $(cat {power}/runtime_active_time); cat {power}/runtime_status
        """).stdout.splitlines()
    assert status == "suspended"
    (node,) = [node for node in json.loads(line)["nodes"] if node["name"] == GPU]
    assert node["link"]["width"] == 16 and "max_width" not in node["link"]
    assert not flags(*samples(guest.run("cat /tmp/sample").stdout))


@one_cpu("icx-1s-zoo")
def test_an_idle_gpu_behind_a_switch_is_not_degraded_by_its_neighbour(guest):
    (sample,) = watch(guest, "-n 1", f"xeonsim retrain {SWITCHED_GPU} gen1 x16\n"
                      f"xeonsim flow {SWITCHED_NIC} inbound_read 12000000000")
    assert "degraded" not in flags(sample, SWITCHED_GPU)


@one_cpu("icx-1s-zoo")
@pytest.mark.parametrize("before, link, width", [
    (f"xeonsim retrain {SWITCH} gen1 x8", SWITCH, "x8"),
    (f"xeonsim remove {SWITCHED_NIC}; xeonsim retrain {SWITCHED_GPU} gen1 x16", SWITCHED_GPU,
     "x16"),
], ids=["uplink", "downlink"])
def test_a_switch_s_links_are_followed(guest, before, link, width):
    (total,) = around(guest, "sleep 0.2\n" + job(12e9, 0.5, SWITCHED_GPU, link, width), "", before)
    assert_share_of(total, 8 * GEN4_LANE, SWITCHED_GPU)
