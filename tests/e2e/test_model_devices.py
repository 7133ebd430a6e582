# SPDX-License-Identifier: GPL-2.0-only
"""What a device's DMA does to the model's memory, and the settings that Linux shows of it."""

import re

import pytest

from test_witness_memory import LINE, channel_rates, close_to, memory_jobs, perf, rates
from traffic import devices, one_cpu, two_sockets

pytestmark = one_cpu("icx-1s-switch")
GPU, DRIVE, NIC = "0000:19:00.0", "0000:1a:00.0", "0001:17:00.0"
ROOT_PORT, UPSTREAM, ABOVE_GPU, ABOVE_DRIVE = ("0000:16:02.0", "0000:17:00.0", "0000:18:00.0",
                                               "0000:18:01.0")
GB = 10**9


def reads_and_writes(figures):
    return [sum(figures[0::2]), sum(figures[1::2])]


def test_dma_that_misses_the_cache_reaches_the_channels(guest):
    guest.run(f"""xeonsim memory 0 {GB} {2 * GB}
        xeonsim flow {GPU} inbound_read {5 * GB}; xeonsim flow {GPU} inbound_write {4 * GB}
        xeonsim flow {NIC} inbound_write {20 * GB} 100 25; xeonsim ddio {NIC} 100 40
        xeonsim flow {NIC} inbound_read {9 * GB}; xeonsim flow {NIC} outbound_write {GB}""")
    truth = [GB + 0.3 * 5 * GB, 2 * GB + 0.1 * 4 * GB + 0.6 * 5 * GB]
    assert reads_and_writes(channel_rates(guest, 0)) == close_to(truth)
    assert [LINE * rate for rate in reads_and_writes(rates(guest, memory_jobs(guest)))] == (
        close_to(truth))
    guest.run(f"xeonsim remove {NIC}; xeonsim flow {GPU} inbound_read 0")
    assert reads_and_writes(channel_rates(guest, 0)) == close_to([GB, 2.4 * GB])


@two_sockets("icx-2s")
def test_remote_dma_reaches_the_other_sockets_channels(guest):
    address = devices(guest)[0].address
    jobs = memory_jobs(guest)
    counts = perf(guest, jobs, f"""xeonsim remote {address} 80; xeonsim ddio {address} 0 50
        xeonsim flow {address} inbound_write {GB}; usleep 300000
        xeonsim flow {address} inbound_write {2 * GB} 1000 500; usleep 300000
        xeonsim flow {address} inbound_write 0""")
    missed = int(guest.run(f"xeonsim moved {address} inbound_write").stdout) / 2 / LINE
    for socket, share in (0, 0.2), (1, 0.8):
        # The channels follow a command a moment after the flow does.
        assert reads_and_writes([counts[socket, job].events for job in jobs]) == pytest.approx(
            [0, share * missed], rel=0.05)


def sizes(guest, address):
    listing = guest.run(f"lspci -vv -s {address}").stdout
    return tuple(map(int, re.search(r"MaxPayload (\d+) bytes, MaxReadReq (\d+)", listing).groups()))


def redirects(guest, port):
    return re.search(r"ACSCtl:.* ReqRedir(.) CmpltRedir\1",
                     guest.run(f"lspci -vv -s {port}").stdout)[1] == "+"


def test_lspci_shows_the_payload_the_read_request_and_acs_until_a_reset(guest):
    guest.run(f"xeonsim payload {GPU} 128; xeonsim read-request {DRIVE} 4096; xeonsim acs {GPU} on")
    assert [sizes(guest, one) for one in (ROOT_PORT, UPSTREAM, ABOVE_DRIVE, GPU, DRIVE, NIC)] == [
        *[(128, 512)] * 4, (128, 4096), (256, 512)]
    assert [redirects(guest, port) for port in (ABOVE_GPU, ABOVE_DRIVE)] == [True, False]
    guest.run("xeonsim reset")
    assert {sizes(guest, one) for one in (ROOT_PORT, GPU, DRIVE)} == {(256, 512)}
    assert not redirects(guest, ABOVE_GPU)


def test_sysfs_shows_the_line_rate_the_drops_and_the_iommus_mode_until_a_reset(
        guest, timing_bound):
    *settings, missed, overrun, dropped = guest.run(f"""cd /sys/bus/pci/devices/{NIC}
        xeonsim line-rate {NIC} 100000; xeonsim iommu {NIC} identity; xeonsim iommu {NIC} DMA
        xeonsim flow {NIC} rx_missed 3000; xeonsim flow {NIC} rx_overrun 4000 1000 500
        xeonsim flow {NIC} rx_dropped 1000; sleep 2
        cat iommu_group/type net/*/speed net/*/operstate
        cd net/*/statistics; cat rx_missed_errors rx_over_errors rx_dropped""").stdout.split()
    assert settings == ["DMA", "100000", "up"]
    for count, rate in (missed, 3000), (overrun, 2000), (dropped, 1000):
        timing_bound.check_amount(int(count), rate, seconds=2, rel=0.02)
    assert guest.run(f"""xeonsim reset; cd /sys/bus/pci/devices/{NIC}; test ! -e iommu_group
        cat net/*/operstate net/*/statistics/rx_missed_errors""").stdout.split() == ["down", "0"]


@pytest.mark.parametrize("command, reason", [
    (f"payload {GPU} 384", "power of two"), (f"payload {GPU} 1024", "512"),
    (f"acs {NIC} on", "not below a switch"), (f"line-rate {GPU} 1000", "no network interface")])
def test_a_setting_that_the_device_cannot_have_is_refused(guest, command, reason):
    status, _, errors = guest.run(f"xeonsim {command}", check=False)
    assert status == 2 and reason in errors
