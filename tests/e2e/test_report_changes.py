# SPDX-License-Identifier: GPL-2.0-only
"""Reports and PCM's layouts, while devices, links and boxes change or cannot be seen."""

import csv

import pytest

from test_report import bursts
from test_report_gaps import mean_of, quantity, record, report, section
from traffic import near, one_cpu, row_of, samples, value

pytestmark = one_cpu("icx-1s-nvme")
NIC, GPU, DRIVE, OTHER_DRIVE = "0000:17:00.0", "0000:31:00.0", "0000:65:00.0", "0000:66:00.0"
UNTIL_IT_RECORDS = "until test -s run; do sleep 0.01; done"


def inbound_writes(output):
    """pcm-iio's figures that are above 0, by stack and part."""
    lines = csv.DictReader(output.splitlines())
    return {(line["Name"].split()[-1], line["Part"].split()[0]): int(line["IB write"])
            for line in lines if int(line["IB write"] or 0)}


def written_by(guest, device):
    return int(guest.run(f"xeonsim moved {device} inbound_write").stdout)


@pytest.mark.debug_budget
@pytest.mark.parametrize("device", [GPU, DRIVE])
def test_a_port_is_one_row_with_all_its_bytes_though_its_device_leaves_and_returns(
        guest, tmp_path, device):
    flow = f"xeonsim flow {device} inbound_write"
    path = record(guest, tmp_path / "r.pcmon", f"""
        pcmctl record -o run -i 10ms -t 8s & {UNTIL_IT_RECORDS}
        {flow} 4000000000; sleep 2; xeonsim remove {device}; sleep 1
        xeonsim add {device}; {flow} 4000000000; sleep 2; {flow} 0; wait""")
    port = section(report(path, "--threshold", "1GB/s"), device)
    assert 8 * mean_of(port, "inbound_write") == near(written_by(guest, device))
    assert "inbound_write: 2 bursts" in port


@pytest.mark.debug_budget
def test_a_report_holds_each_sample_against_the_link_as_it_was(guest, tmp_path):
    """3 GB/s fills 83% of the link at Gen1, and 10% at Gen4."""
    note_bytes = f"xeonsim moved {GPU} inbound_read >>moved"
    path = record(guest, tmp_path / "r.pcmon", f"""
        xeonsim retrain {GPU} gen1 x16
        pcmctl record -o run -i 10ms -t 6s & {UNTIL_IT_RECORDS}
        xeonsim flow {GPU} inbound_read 3000000000
        sleep 2; {note_bytes}; xeonsim retrain {GPU} gen4 x16; {note_bytes}; wait""")
    port = section(report(path, "--threshold", "50%"), GPU)
    assert "inbound_read: 1 burst" in port
    (burst,) = bursts(port)
    before, after = map(int, guest.run("cat moved").stdout.split())
    assert 0.98 * before < quantity(burst[3]) < 1.02 * after
    shares = [value(row_of(sample, GPU), "link_to_device")
              for sample in samples(report(path, "-f", "json"))]
    assert (shares[len(shares) // 4], shares[-10]) == pytest.approx((0.82, 0.104), rel=0.02)


def test_unattributed_bytes_are_in_the_sums_of_a_report_and_of_pcm_iio(guest, tmp_path):
    path = record(guest, tmp_path / "r.pcmon", f"""
        xeonsim flow {DRIVE} inbound_write 1000000000
        xeonsim flow {OTHER_DRIVE} inbound_write 5000000000
        echo 1 >/sys/bus/pci/devices/{OTHER_DRIVE}/remove; sleep 1
        pcmctl compat pcm-iio 1 -i=1 -csv=iio.csv
        pcmctl record -o run -i 2ms -t 2s
        echo 1 >/sys/bus/pci/rescan""")
    assert inbound_writes(guest.run("cat iio.csv").stdout) == pytest.approx(
        {("PCIe3", "Part0"): 1e9, ("PCIe3", "Part1"): 5e9}, rel=0.01)
    text = report(path)
    assert mean_of(section(text, "System\n"), "inbound_write") == pytest.approx(6e9, rel=0.02)
    assert mean_of(section(text, "[unattributed]"), "inbound_write") == pytest.approx(5e9, rel=0.02)


@pytest.mark.debug_budget
def test_pcm_iio_has_the_bytes_of_devices_that_are_pulled_and_added_within_its_interval(guest):
    output = guest.run(f"""modprobe pcmon
        xeonsim remove {NIC}; pcmctl compat pcm-iio 10 -i=1 -csv & sleep 1
        xeonsim flow {DRIVE} inbound_write 6000000000; sleep 4; xeonsim remove {DRIVE}
        xeonsim add {NIC}; xeonsim flow {NIC} inbound_write 5000000000; sleep 2
        xeonsim flow {NIC} inbound_write 0; wait; xeonsim add {DRIVE}""").stdout
    assert inbound_writes(output) == pytest.approx(
        {("PCIe3", "Part0"): written_by(guest, DRIVE) / 10,
         ("PCIe0", "Part0"): written_by(guest, NIC) / 10}, rel=0.02)


def test_a_sum_that_lacks_a_memory_channel_is_no_number(guest, tmp_path):
    text = report(record(guest, tmp_path / "r.pcmon", """
        rmmod pcmon; xeonsim memory 0 80000000000 0; xeonsim fault fault 0 imc1; modprobe pcmon
        pcmctl compat pcm-memory -i=1 -csv=memory.csv; pcmctl compat pcm -i=1 -nc -csv=pcm.csv
        pcmctl record -o run memory -i 100ms -n 3"""), "--all")
    assert "memory_read is unavailable throughout" in text.split("\nSystem\n")[1].split("\n\n")[0]
    for path, heading in ("memory.csv", "Read"), ("pcm.csv", "READ"):
        groups, names, values = csv.reader(guest.run(f"cat {path}").stdout.splitlines())
        assert dict(zip(zip(groups, names), values))["System", heading] == ""
