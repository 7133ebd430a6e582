# SPDX-License-Identifier: GPL-2.0-only
"""The devices view on Linux's own sysfs. tests/unit/test_devices.c has the odd cases."""

import re
import subprocess

import pytest

from common import REPO
from test_serve import assert_well_formed, check_rate, serve
from traffic import AS_USER, devices, flows, near, one_cpu, row_of, rows, samples, value, watch

pytestmark = one_cpu("icx-1s-switch")
PAYLOAD_SHARE = 31 / 32  # of the model's inbound bytes, which its drivers report
RATE = 4 * 10**8


def by_name(sample):
    return {name: row for row in rows(sample, "device")
            for name in row["devices"][0].get("kernel_names", [])}


def look(guest, options="", before=""):
    """Runs the view without the module or a privilege."""
    return samples(guest.run(f"{before}\n{AS_USER} pcmctl watch devices -f json "
                             f"{options or '-n 1'}").stdout)


def address_of(guest, name):
    return by_name(look(guest)[0])[name]["name"]


@pytest.mark.guest("icx-1s-switch", virtual_time=True)
def test_each_device_has_its_own_bytes_and_the_link_that_lspci_shows(guest):
    nic, drive = address_of(guest, "eth0"), address_of(guest, "nvme0n1")
    (sample,) = look(guest, before=flows({(nic, "inbound_write"): RATE,
                                          (drive, "inbound_read"): 2 * RATE}))
    assert {row["scope"] for row in sample["rows"]} == {"device"}
    for device in devices(guest):
        row = row_of(sample, device.address)
        speed, width = re.search(r"LnkSta:\s+Speed ([\d.]+)GT/s.*Width x(\d+)",
                                 guest.run(f"lspci -vv -s {device.address}").stdout).groups()
        assert (value(row, "link_speed"), value(row, "link_width")) == (float(speed) * 1e9,
                                                                        int(width))
        assert (row["port"], row["socket"]) == (device.port, device.socket)
    assert value(row_of(sample, nic), "to_host") == near(RATE * PAYLOAD_SHARE)
    row = row_of(sample, drive)
    assert (value(row, "to_host"), value(row, "to_device")) == (0, near(2 * RATE * PAYLOAD_SHARE))
    assert value(row, "to_device_share") == near(value(row, "to_device") / row["link"]["capacity"])


def test_lost_lanes_flag_one_device_and_no_port_adds_its_bytes(guest):
    drive = address_of(guest, "nvme0n1")
    (sample,) = watch(guest, "-n 1", views="pcie,devices", before=f"""
        xeonsim retrain {drive} gen3 x2; xeonsim flow {drive} inbound_write {RATE}""")
    named = by_name(sample)
    row = named["nvme0"]
    # eth0 starts with lost lanes. The GPU, which shares the drive's switch, is sound.
    assert [one for one in rows(sample, "device") if "degraded" in one.get("flags", [])] == [
        row, named["eth0"]]
    assert [value(one, "narrowest_width") for one in rows(sample, "device")
            if one["port"] == row["port"]] == [8, 2]
    assert value(row, "to_host_share") == near(RATE * PAYLOAD_SHARE / (2e9 * 128 / 130 * 256 / 280))
    (port,) = [port for port in rows(sample, "port") if port["port"] == row["port"]]
    assert value(port, "inbound_write") == near(RATE) and port["stack"] == row["stack"]
    assert [one for one in sample["rows"] if "to_host" in one["metrics"]] == rows(sample, "device")


@pytest.mark.guest("icx-1s-switch", virtual_time=True)
def test_a_suspended_device_is_not_touched(guest):
    drive = address_of(guest, "nvme0")
    look_and_count = f"""xeonsim config-reads {drive} >/dev/null
        pcmctl watch devices -n 2 >/dev/null; xeonsim config-reads {drive}"""
    assert int(guest.run(look_and_count).stdout) > 0
    assert int(guest.run(f"xeonsim suspend {drive}; {look_and_count}").stdout) == 0


def test_rows_follow_a_hot_plug_and_a_renaming(guest):
    drive = address_of(guest, "nvme0")
    found = look(guest, "-n 5 -i 2 | tee out", f"""(until test -s out; do sleep 0.1; done
        sleep 0.5; xeonsim remove {drive}; sleep 2
        xeonsim add {drive}; ip link set eth0 name uplink) &""")
    guest.run("ip link set uplink name eth0")
    assert [any(row["name"] == drive for row in one["rows"]) for one in found] == [
        True, False, True, True, True]
    assert value(by_name(found[-1])["uplink"], "to_host") == value(row_of(found[-1], drive),
                                                                   "to_host") == 0


def test_a_recording_and_a_commands_totals_have_the_devices(guest, timing_bound):
    nic = address_of(guest, "eth0")
    (total,) = look(guest, "-d eth0 -- sleep 2", flows({(nic, "inbound_write"): RATE}))
    timing_bound.check_amount(value(row_of(total, nic), "to_host"), RATE * PAYLOAD_SHARE, seconds=2)
    found = samples(guest.run("""pcmctl record -o d.pcmon devices -d eth0,nvme0n1 -i 100ms -n 3
        pcmctl report d.pcmon -f json; rm d.pcmon""").stdout)
    assert [len(rows(one, "device")) for one in found] == [2] * 3
    received = value(by_name(found[-1])["eth0"], "to_host")
    assert received == pytest.approx(RATE * PAYLOAD_SHARE, rel=0.1)
    with timing_bound:  # a slow kernel reads the statistics later in one sample than in the next
        assert received == near(RATE * PAYLOAD_SHARE)


def test_the_exporter_has_each_devices_series(guest, timing_bound):
    nic = address_of(guest, "eth0")
    (first, second), _, _ = serve(guest, f"""xeonsim flow {nic} inbound_write {RATE}
        start pcmctl serve --views devices; sleep 2.2; get >/dev/null; scrape; sleep 3; scrape""")
    assert_well_formed(second)
    before, after = (one.one("pcmon_device_bytes_total", address=nic, towards="host")
                     for one in (first, second))
    check_rate(timing_bound, before, after, RATE * PAYLOAD_SHARE, rel=0.03)
    assert [one.labels["address"] for one in second.find("pcmon_device_link_degraded")
            if one.value] == [nic]
    assert second.one("pcmon_device_info", address=nic).labels["names"] == "eth0"


def test_a_gpu_is_named_and_counted_through_nvml(guest, tmp_path):
    subprocess.run(["cc", "-shared", "-fPIC", "-o", tmp_path / "nvml.so",
                    REPO / "tests/nvml/stand_in.c"], check=True)
    guest.put("/tmp/libnvidia-ml.so.1", (tmp_path / "nvml.so").read_bytes())
    (gpu, *_) = [row for row in look(guest)[0]["rows"] if "NVIDIA" in row["devices"][0]["name"]]
    assert "not installed" in gpu["metrics"]["to_host"]["reason"]
    setting = f"export LD_LIBRARY_PATH=/tmp NVML_STAND_IN={gpu['name']},12e9,5e9,32"
    (sample,) = watch(guest, "-n 1 -d gpu0", setting, views="pcie,devices")
    (row,) = rows(sample, "device")
    assert (value(row, "to_host"), value(row, "to_device")) == (near(12e9), near(5e9))
    (sample,) = watch(guest, f"-n 1 -d {row['devices'][0]['kernel_names'][1]}", setting)
    assert [port["port"] for port in rows(sample, "port")] == [row["port"]]
    assert row_of(sample, gpu["name"])["devices"][0]["kernel_names"][0] == "gpu0"
