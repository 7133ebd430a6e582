# SPDX-License-Identifier: GPL-2.0-only
"""Where counters are scarce, free-running ones track the bytes, and no reader spoils another."""

from math import sqrt
from statistics import median

import pytest

from periods import period_ms
from test_report_gaps import record, report
from traffic import (cell, devices, flows, moved, near, one_cpu, row_of, rows, samples, seconds,
                     value, watch)
from truth import READ_MISS_SHARE

RATE = 3 * 10**9
SHORT_BURSTS = "4850 500"
NIC_BURSTS = "500000 2000"  # two in each second


def drives(guest):
    """Returns the devices of the stack that has the most."""
    found = devices(guest)
    buses = [device.port.split(":")[1] for device in found]
    return [device.address for device, bus in zip(found, buses)
            if bus == max(buses, key=buses.count)][:4]


def bursting(guest, metric, bursts):
    return flows({(address, metric): RATE for address in drives(guest)}, bursts)


def errors(guest, found, metric):
    """Each drive's error in each sample, as a share of the bytes that the model moved."""
    return [cell(sample, address, metric)["value"] * seconds(sample) / truth - 1
            for address in drives(guest)
            for sample, truth in zip(found, moved(guest, address, metric, found))]


def rms(numbers):
    return sqrt(sum(number**2 for number in numbers) / len(numbers))


@one_cpu("skx-1s-nvme", "icx-1s-nvme", "spr-1s-nvme")
@pytest.mark.debug_budget
def test_short_write_bursts_on_a_shared_stack_are_right_in_each_sample(guest, timing_bound):
    """Scaled by time, these are off by 15% or so. Tracking needs two reads close together."""
    found = watch(guest, "-n 2", bursting(guest, "inbound_write", SHORT_BURSTS))
    assert {cell(sample, address, "inbound_write")["status"]
            for sample in found for address in drives(guest)} == {"estimated"}
    with timing_bound:
        assert rms(errors(guest, found, "inbound_write")) < 0.005


@one_cpu("icx-1s-nvme")
@pytest.mark.debug_budget
@pytest.mark.parametrize("other", ["unit", "outbound_read", "peer_source_write"])
def test_a_wrong_unit_and_steady_other_traffic_cancel_out(guest, other, timing_bound):
    before = ("xeonsim choose free-running-counts other-unit\n" if other == "unit" else
              flows({(address, other): RATE // 3 for address in drives(guest)}))
    found = watch(guest, "-n 4", before + bursting(guest, "inbound_write", "19400 2000"))
    with timing_bound:
        assert rms(errors(guest, found[2:], "inbound_write")) < 0.01


@one_cpu("icx-1s-nvme")
@pytest.mark.debug_budget
@pytest.mark.parametrize("fault", ["dead", "gated", "coarse", "peer bursts", "completion bursts"])
def test_a_free_running_counter_that_does_not_track_is_not_believed(guest, fault):
    """Steady writes are right when they are scaled by time, and would not be otherwise."""
    other = {"peer bursts": "peer_source_write", "completion bursts": "outbound_read"}.get(fault)
    before = (bursting(guest, other, "97000 30000") if other else
              f"xeonsim choose free-running-counts {fault}\n")
    for sample in watch(guest, "-n 3", before + bursting(guest, "inbound_write", "")):
        for address in drives(guest):
            assert cell(sample, address, "inbound_write")["value"] == near(RATE)


@one_cpu("skx-1s-nvme", "spr-1s-nvme")
@pytest.mark.debug_budget
def test_reads_are_tracked_once_their_counter_has_proved_steady(guest, timing_bound):
    found = watch(guest, "-n 3", bursting(guest, "inbound_read", SHORT_BURSTS))
    with timing_bound:
        assert rms(errors(guest, found[1:], "inbound_read")) < 0.005


@one_cpu("spr-1s", "gnr-1s")
@pytest.mark.not_on_debug_kernel("it measures what fits into the budget")
def test_costly_sources_do_not_slow_a_recordings_port(guest, tmp_path):
    nic = guest.run("basename $(readlink /sys/class/net/eth0/device)").stdout.strip()
    traffic = flows({(nic, "inbound_write"): RATE, (nic, "inbound_read"): RATE // 2,
                     (nic, "iotlb_miss"): 10**6})
    path = record(guest, tmp_path / "r.pcmon", f"""{traffic}
        xeonsim memory 0 {RATE} {RATE}; xeonsim cost 1000
        pcmctl record -o run pcie,iio,ddio,memory -d eth0 -t 1s""")
    found = samples(report(path, "-f", "json"))
    assert len(found) > 950
    assert period_ms(found, "socket", "memory_read") < 25
    assert period_ms(found, "socket", "ddio_write") < 250
    for sample in found:
        (socket,), (stack,) = rows(sample, "socket"), rows(sample, "stack")
        assert value(row_of(sample, nic), "inbound_write") == pytest.approx(RATE, rel=0.1)
        assert cell(sample, nic, "inbound_read")["status"] == "exact"
        assert value(stack, "iotlb_miss") == pytest.approx(10**6, rel=0.02)
        assert value(socket, "memory_read") == pytest.approx(RATE + RATE / 2 * READ_MISS_SHARE,
                                                             rel=0.1)
        assert value(socket, "ddio_write_hit_ratio") == near(0.9)
    assert rows(found[500], "socket")[0]["metrics"]["memory_read"]["status"] == "estimated"


@one_cpu("spr-1s")
def test_a_source_that_can_afford_the_interval_stays_exact(guest, tmp_path):
    path = record(guest, tmp_path / "r.pcmon", f"""
        xeonsim memory 0 {RATE} {RATE}; pcmctl record -o run pcie,memory -i 100ms -t 500ms""")
    found = samples(report(path, "-f", "json"))
    assert len(found) == 5
    for sample in found:
        read = rows(sample, "socket")[0]["metrics"]["memory_read"]
        assert (read["status"], read["value"]) == ("exact", near(RATE))


@one_cpu("icx-1s-nvme")
def test_a_default_recording_has_every_ports_inbound_bytes_in_every_sample(guest, tmp_path):
    traffic = bursting(guest, "inbound_write", "") + bursting(guest, "inbound_read", "")
    path = record(guest, tmp_path / "r.pcmon",
                  f"{traffic}pcmctl record -o run pcie,memory,ddio -t 300ms")
    for sample in samples(report(path, "-f", "json")):
        assert None not in [value(port, metric) for port in rows(sample, "port")
                            for metric in ("inbound_write", "inbound_read")]


@one_cpu("spr-1s")
@pytest.mark.debug_budget
def test_an_iotlb_metric_leaves_the_reads_exact_and_the_writes_right(guest):
    nic = devices(guest)[0].address
    traffic = flows({(nic, "inbound_write"): RATE, (nic, "inbound_read"): RATE}, NIC_BURSTS)
    other, own = map(samples, guest.run(f"""modprobe pcmon
        {traffic}xeonsim flow {nic} iotlb_miss 1000000; sleep 0.1
        pcmctl watch pcie -d {nic} -n 3 -f json &
        pcmctl watch iio -d {nic} -n 2 -f json -m inbound_write,inbound_read,iotlb_miss >own
        wait; echo ===; cat own""").stdout.split("===\n"))
    for sample in own + other:
        assert cell(sample, nic, "inbound_read")["value"] == near(RATE * 0.004)
        assert cell(sample, nic, "inbound_write")["value"] == near(RATE * 0.004)
    # In the first sample, the reads may have had to move to the other counter.
    assert {cell(found[1], nic, "inbound_read")["status"] for found in (own, other)} == {"exact"}
    assert value(rows(own[-1], "stack")[0], "iotlb_miss") == near(10**6)


@one_cpu("spr-1s")
@pytest.mark.debug_budget
def test_slow_registers_do_not_spoil_bursts_of_tracked_writes(guest, timing_bound):
    """A burst's edge within a time slice must look the same to both counters."""
    nic = devices(guest)[0].address
    found = watch(guest, f"-d {nic} -n 7 -m inbound_write,inbound_read,iotlb_miss",
                  f"xeonsim cost 3000; xeonsim flow {nic} inbound_write {RATE} 50000 2000", "iio")
    cells = [cell(sample, nic, "inbound_write") for sample in found]
    assert {one["status"] for one in cells} == {"estimated"}
    with timing_bound:
        assert median(abs(one["value"] / (RATE * 0.04) - 1) for one in cells) < 0.0002


@one_cpu("spr-1s")
def test_top_costs_another_reader_nothing(guest):
    nic = devices(guest)[0].address
    found = samples(guest.run(f"""modprobe pcmon; xeonsim flow {nic} inbound_write {RATE}
        tmux new-session -d -x 120 -y 40 'pcmctl top'
        until pcmctl status | grep -q iotlb_miss; do sleep 0.1; done
        pcmctl watch pcie -n 2 -i 200ms -f json; tmux kill-server""").stdout)
    for sample in found:
        written = cell(sample, nic, "inbound_write")
        assert (written["status"], written["value"]) == ("exact", near(RATE))
        assert cell(sample, nic, "inbound_read")["status"] == "exact"


@one_cpu("skx-1s")
@pytest.mark.not_on_debug_kernel("its samples must keep in step with the bursts")
def test_no_sample_is_exact_if_multiplexing_began_within_it(guest):
    """Each whole sample has one burst. A part of a sample has another mean."""
    device = devices(guest)[0].address
    found = watch(guest, f"-d {device} -m outbound_write -i 2ms -n 500; wait", f"""
        xeonsim flow {device} outbound_write {RATE} 2000 1000
        for run in 1 2 3 4 5 6 7 8; do
            sleep 0.0$run; pcmctl watch iio -d {device} -i 30ms -n 1 >/dev/null
        done &""")
    cells = [cell(sample, device, "outbound_write") for sample in found]
    exact = [one["value"] for one in cells if one["status"] == "exact"]
    assert 100 < len(exact) < len(cells) - 50
    assert exact == pytest.approx([RATE / 2] * len(exact), rel=0.05)


@one_cpu("icx-1s-nvme")
@pytest.mark.debug_budget
def test_other_traffic_that_begins_is_no_peak_of_tracked_writes(guest, timing_bound):
    """Each drive's completions begin at another time, and stay out of its writes' peak."""
    steps = "".join(f"sleep 0.103; xeonsim flow {address} outbound_read {RATE // 3}\n"
                    for address in drives(guest))
    (sample,) = watch(guest, "-n 1 -m inbound_write,inbound_read --resolution 1ms"
                      " --threshold 2.2GB/s",
                      flows({(address, "inbound_write"): 2 * 10**9 for address in drives(guest)})
                      + f"(sleep 0.2; {steps}) &")
    with timing_bound:
        for address in drives(guest):
            assert cell(sample, address, "inbound_write_peak")["value"] == pytest.approx(
                2e9, rel=0.03)
            assert cell(sample, address, "inbound_write_above")["value"] == 0


@one_cpu("icx-1s-nvme")
@pytest.mark.debug_budget
@pytest.mark.parametrize("completions", [RATE // 20, RATE // 3])
def test_bursts_of_other_traffic_are_no_bursts_of_tracked_writes(guest, completions, timing_bound):
    """A burst of 10 ms fits between two of the writes' occasional time slices."""
    traffic = (flows({(address, "inbound_write"): 2 * 10**9 for address in drives(guest)})
               + flows({(address, "outbound_read"): completions for address in drives(guest)},
                       "170000 10000"))
    found = samples(guest.run(f"modprobe pcmon; {traffic}\n"
                              "pcmctl record -o run -t 1s; pcmctl report run -f json").stdout)
    with timing_bound:
        for address in drives(guest):
            rates = [cell(sample, address, "inbound_write")["value"] for sample in found]
            assert rates == pytest.approx([2e9] * len(found), rel=0.02)


@one_cpu("icx-1s-nvme")
def test_a_recording_that_must_multiplex_speaks_of_no_pin(guest):
    _, _, notes = guest.run("modprobe pcmon; pcmctl record -o run -i 100ms -t 200ms")
    assert notes.startswith("pcmctl: recorded 2 samples") and len(notes.splitlines()) == 1
