# SPDX-License-Identifier: GPL-2.0-only
"""The shapes of the iio and ddio views, and the pcie view on a CPU without IIO counters."""

import csv
import re

import pytest

from traffic import (BYTE_METRICS, devices, flows, moved, one_cpu, row_of, rows, samples, seconds,
                     value, watch)
from truth import CACHE_LINE, WRITE_MISS_SHARE

pytestmark = pytest.mark.guest("icx-1s-nvme", virtual_time=True, kernel="6.12")
WITHOUT_IIO = pytest.mark.guest("snb-1s", virtual_time=True, kernel="6.12")
WRITTEN, READ = 640_000_000, 320_000_000


def traffic(guest):
    address = devices(guest)[0].address
    return flows({(address, "inbound_write"): WRITTEN, (address, "inbound_read"): READ})


def values(row):
    return {name: metric["value"] for name, metric in row["metrics"].items()}


def test_iio_has_bytes_on_ports_and_iommu_events_on_stacks(guest):
    (sample,) = watch(guest, "-n 1", traffic(guest), views="iio")
    port = row_of(sample, devices(guest)[0].address)
    assert set(values(port)) == {*BYTE_METRICS, "peer_source_write", "peer_source_read",
                                 "peer_target_write", "peer_target_read"}
    assert values(port)["inbound_write"] == pytest.approx(WRITTEN, rel=0.01)
    assert values(port)["outbound_read"] == 0
    assert {row["metrics"]["iotlb_miss"]["unit"] for row in rows(sample, "stack")} == {"events/s"}


@pytest.mark.guest("icx-1s-nvme", "snb-1s", virtual_time=True, kernel="6.12")
def test_ddio_adds_up_and_is_per_second(guest):
    (sample,) = watch(guest, "-n 1 -i 3", traffic(guest), views="ddio")
    assert [row["scope"] for row in sample["rows"]] == ["system", "socket"]
    found = values(sample["rows"][1])
    assert (found["ddio_write"], found["ddio_read"]) == pytest.approx((WRITTEN, READ), rel=0.01)
    assert 0 < found["ddio_read_hit_ratio"] < 1 and 0 < found["ddio_write_hit_ratio"] < 1
    opcodes = [name[:-len("_hit")] for name in found if name.endswith("_hit")]
    assert len(opcodes) >= 4
    for opcode in opcodes:
        assert found[f"{opcode}_hit"] + found[f"{opcode}_miss"] == pytest.approx(found[opcode],
                                                                                 abs=2)
    estimate = sample["rows"][1]["metrics"]["ddio_read"]
    assert (estimate["unit"], estimate["status"]) == ("B/s", "estimated")
    assert "64 bytes" in estimate["reason"]


@pytest.mark.debug_budget
def test_a_first_sample_is_not_scaled_up_from_a_moment_of_counting(guest):
    """Each run starts at another point of a time slice. Such a sample was up to 4% off."""
    found = samples(guest.run(f"""modprobe pcmon; {traffic(guest)}
        for run in $(seq 8); do pcmctl watch ddio -i 200ms -n 1 -f json; done""").stdout)
    misses = [values(rows(one, "socket")[0])["itom_miss"] for one in found if one["kind"] == "rate"]
    assert misses == pytest.approx([WRITTEN / CACHE_LINE * WRITE_MISS_SHARE] * 8, rel=0.01)


@pytest.mark.debug_budget
def test_merged_views_share_rows_and_fit_the_table(guest):
    script = f"modprobe pcmon; {traffic(guest)} pcmctl watch ddio,pcie,iio -n 1 -i 0.5"
    table = guest.run(script).stdout
    assert max(map(len, table.splitlines())) <= 100
    assert re.search(r"\nread  pcirdcur +5\.00 M~ .* 5\.00 M~", table)
    assert [table.count(device.address) for device in devices(guest)] == [1] * 7

    header, *lines = csv.reader(guest.run(script + " -f csv").stdout.splitlines())
    assert len(set(header)) == len(header) and {len(line) for line in lines} == {len(header)}
    (socket,) = [dict(zip(header, line)) for line in lines if line[5] == "socket"]
    assert int(socket["ddio_write"]) == pytest.approx(int(socket["inbound_write"]), rel=0.01)


def test_list_names_every_metric_that_watch_prints(guest):
    (sample,) = watch(guest, "-n 1 -i 0.2",
                      views="pcie,devices,iio,queue,latency,ddio,numa,memory,upi,power,cpu")
    listed = re.findall(r"^  (\w+) ", guest.run("pcmctl list").stdout, re.MULTILINE)
    assert set(listed) == {name for row in sample["rows"] for name in row["metrics"]}


def test_status_and_topology_only_count_the_cache_slices(guest):
    output = guest.run("""modprobe pcmon; pcmctl topology
        pcmctl watch ddio >/dev/null & sleep 0.3; pcmctl status; kill $!""").stdout
    (count,) = re.findall(r"Socket 0  other counter boxes: 8 imc, (\d+) cha, 3 upi, \d irp\n",
                          output)
    assert re.findall(r" cha +(each of \d+|\S+)", output) == [f"each of {count}"]
    assert max(map(len, output.partition("Samplers")[2].splitlines())) <= 100


@WITHOUT_IIO
def test_pcie_falls_back_to_estimates_and_says_why(guest):
    _, output, errors = guest.run(f"modprobe pcmon; {traffic(guest)} pcmctl watch pcie -n1 -f json")
    (sample,) = samples(output)
    assert [row["scope"] for row in sample["rows"]] == ["system", "socket"]
    assert values(sample["rows"][1]) == {
        "inbound_write": pytest.approx(WRITTEN, rel=0.01), "outbound_write": None,
        "inbound_read": pytest.approx(READ, rel=0.01), "outbound_read": None}
    assert all("no IIO counters" in metric["reason"] and metric["status"] != "exact"
               for metric in sample["rows"][1]["metrics"].values())
    assert errors.count("no IIO counters") == 1

    table = guest.run("pcmctl watch pcie,ddio -n 1").stdout
    assert "estimated: this CPU has no IIO counters" in table
    assert len(re.findall(r"^(read|write) +pcie", table, re.MULTILINE)) == 7
    assert max(map(len, table.splitlines())) <= 100


@WITHOUT_IIO
def test_iio_is_refused_with_a_hint(guest):
    for command in ("watch iio -n 1", "watch ddio,iio -n 1", "compat pcm-iio -i=1"):
        status, output, errors = guest.run(f"modprobe pcmon; pcmctl {command}", check=False)
        assert (status, output) == (1, "")
        assert "no IIO counters" in errors and "pcmctl watch ddio" in errors
    assert re.search(r"no iio view on \w+ Bridge.*: this CPU has no IIO",
                     guest.run("pcmctl watch iio", check=False).stderr)
    assert re.search(r"\niio: .*\n  this CPU has no IIO", guest.run("pcmctl list").stdout)


def test_a_device_stands_for_its_socket_in_the_memory_view(guest):
    (sample,) = watch(guest, f"-n 1 -d {devices(guest)[0].address}",
                      "xeonsim memory 0 8000000000 0", views="pcie,memory")
    assert values(rows(sample, "socket")[0])["memory_read"] == pytest.approx(8e9, rel=0.01)


@one_cpu("skx-1s")
@pytest.mark.not_on_debug_kernel("it measures what fits into the budget")
def test_a_long_rotation_of_the_cache_slices_ends_with_each_sample(guest):
    """The rate changes in every sample, and a rotation takes over a tenth of one."""
    device, rate = devices(guest)[0].address, 10**9
    found = watch(guest, "-n 6", f"""xeonsim cost 1000
        xeonsim flow {device} inbound_write {rate} 2000000 1000000; sleep 0.4""", views="ddio")
    counted = [value(rows(sample, "socket")[0], "ddio_write") * seconds(sample) for sample in found]
    assert counted == pytest.approx(moved(guest, device, "inbound_write", found), abs=0.03 * rate)
