# SPDX-License-Identifier: GPL-2.0-only
"""The bytes that the model moves come out of pcmctl, on the right row."""

import math
import statistics

import pytest
from pytest import approx

from traffic import (BYTE_METRICS, devices, distinct_rates, flows, moved, row_of, rows, seconds,
                     value, watch)

ALL = "--metrics " + ",".join(BYTE_METRICS)
ONE_CPU = pytest.mark.guest("skx-1s", "icx-1s", virtual_time=True)
FOUR_PORTS = pytest.mark.guest("icx-1s-nvme", virtual_time=True)


def check_rows(sample, found, rates, metrics, within):
    for metric in metrics:
        for device in found:
            row = row_of(sample, device.address)
            assert (row["scope"], row["port"], row["socket"]) == ("port", *device[1:])
            assert value(row, metric) == approx(
                rates.get((device.address, metric), 0), rel=within, abs=0), (
                    f"{metric} of {device} over {seconds(sample)} s: {row['metrics']}")
        for total in rows(sample, "stack") + rows(sample, "socket") + rows(sample, "system"):
            below = [device.address for device in found
                     if all(row_of(sample, device.address)[key] == total[key]
                            for key in ("socket", "stack") if key in total)]
            assert value(total, metric) == approx(
                sum(rates.get((address, metric), 0) for address in below), rel=within, abs=0)


def is_complete(sample):
    return not any("not counted in this sample" in cell.get("reason", "")
                   for row in sample["rows"] for cell in row["metrics"].values())


@ONE_CPU
@pytest.mark.guest("skx-2s", "icx-2s")
@pytest.mark.parametrize("interval, count", [(0.1, 15), (1, 2), (2.5, 1)])
@pytest.mark.debug_budget
def test_each_rate_is_on_its_port_stack_and_socket(guest, interval, count, timing_bound):
    found = devices(guest)
    rates = distinct_rates(device.address for device in found[1:])  # the first stays idle
    for options, metrics in ((ALL, BYTE_METRICS), ("", BYTE_METRICS[:3])):
        taken = watch(guest, f"{options} --interval {interval} --count {count}", flows(rates))
        complete = list(filter(is_complete, taken))
        assert len(taken) == count and complete
        # In real time, the host may stop the guest for so long that an event gets no time slice in
        # a short sample. That is allowed in one sample of five.
        with timing_bound:
            assert count - len(complete) <= (0 if guest.boot.virtual_time else count // 5)
        for sample in complete:
            check_rows(sample, found, rates, metrics, within=0.005)


@pytest.mark.guest("skx-2s", "icx-2s")
def test_stacks_have_the_names_of_the_manual(guest):
    (sample,) = watch(guest, "--interval 0.1 --count 1")
    names = [row_of(sample, device.address)["stack"] for device in devices(guest)]
    assert names == 2 * [f"PCIe{number}" for number in range(len(names) // 2)]


@ONE_CPU
@pytest.mark.parametrize("phase", [0.001, 0.3, 0.7, 0.999])
def test_a_short_burst_is_counted_whatever_its_phase(guest, phase):
    address = devices(guest)[0].address
    exact = BYTE_METRICS if guest.boot.machine == "skx-1s" else BYTE_METRICS[:2]
    rates = distinct_rates([address], exact)
    found = watch(guest, "--count 4", flows(rates, "1000000 2000") + f"sleep {phase}")
    for (_, metric), rate in rates.items():
        for sample in found:
            cell = row_of(sample, address)["metrics"][metric]
            assert (cell["status"], cell["coverage"]) == ("exact", 1)
            assert cell["value"] == approx(rate * 0.002, rel=0.005)


@ONE_CPU
def test_a_burst_across_a_deadline_is_split_and_not_lost(guest):
    """The period is 1 ms longer than the interval, so the burst walks over the deadline."""
    address = devices(guest)[0].address
    found = watch(guest, "--interval 50ms --count 102",
                  flows({(address, "inbound_write"): 10**10}, "51000 2000"))
    counted = [value(row_of(sample, address), "inbound_write") * seconds(sample)
               for sample in found]
    assert any(0 < bytes_ < 1.9e7 for bytes_ in counted)
    assert sum(counted) == approx(sum(moved(guest, address, "inbound_write", found)), rel=0.005)


@FOUR_PORTS
def test_steady_rates_on_four_ports(guest):
    found = devices(guest)
    rates = distinct_rates(device.address for device in found)
    for sample in watch(guest, "--count 2", flows(rates)):
        check_rows(sample, found, rates, BYTE_METRICS[:3], within=0.01)
        cell = row_of(sample, found[-1].address)["metrics"]["inbound_write"]
        assert cell["status"] == "estimated" and 0.99 < cell["coverage"] < 1


@FOUR_PORTS
def test_without_free_running_counters_each_event_has_its_share_of_the_time(guest):
    found = devices(guest)
    rates = distinct_rates(device.address for device in found)
    before = f"xeonsim choose free-running-counts dead\n{flows(rates)}"
    sample = watch(guest, "--count 2", before)[1]
    check_rows(sample, found, rates, BYTE_METRICS[:3], within=0.01)
    cell = row_of(sample, found[-1].address)["metrics"]["inbound_write"]
    assert cell["status"] == "estimated" and cell["coverage"] == approx(0.25, abs=0.02)


def burst_errors(guest, period_us, on_us, options):
    """For each drive and direction, each sample's bytes as counted and as moved."""
    rates = distinct_rates([device.address for device in devices(guest)[-4:]], BYTE_METRICS[:2])
    found = watch(guest, options, flows(rates, f"{period_us} {on_us}"))
    return [list(zip((value(row_of(sample, address), metric) * seconds(sample)
                      for sample in found), moved(guest, address, metric, found)))
            for address, metric in rates]


@FOUR_PORTS
@pytest.mark.debug_budget
def test_bursts_on_four_ports(guest):
    errors = [counted / truth - 1 for series in burst_errors(guest, 97000, 9700, "--count 20")
              for counted, truth in series]
    assert math.sqrt(statistics.fmean(error**2 for error in errors)) < 0.10


@FOUR_PORTS
@pytest.mark.debug_budget
@pytest.mark.parametrize("period_us, on_us, bound", [
    (1000, 100, 0.03), (2000, 1000, 0.065), (4000, 1000, 0.145), (5000, 1000, 0.16),
    (8000, 1000, 0.2), (65000, 16000, 0.065)])
def test_no_period_gives_a_lasting_bias(guest, period_us, on_us, bound):
    """With time slices in a fixed order, these periods would read 0 to 4 times the truth for ever.

    Each bound is five times the standard error that is expected when 8 s of that traffic are seen
    through 1 ms time slices, one of every four at random.
    """
    for series in burst_errors(guest, period_us, on_us, "--interval 0.25 --count 32"):
        counted, truth = map(sum, zip(*series))
        assert counted == approx(truth, rel=bound)


@FOUR_PORTS
def test_a_wrap_loses_nothing(guest):
    found = devices(guest)
    rates = distinct_rates(device.address for device in found)
    for sample in watch(guest, "--count 3", flows(rates) + "xeonsim preset 40000000"):
        check_rows(sample, found, rates, BYTE_METRICS[:3], within=0.005)


@ONE_CPU
def test_several_wraps_in_one_interval_lose_nothing(guest):
    address, rate = devices(guest)[0].address, 10**12
    (sample,) = watch(guest, "--interval 1h --count 1", flows({(address, "inbound_write"): rate}))
    cell = row_of(sample, address)["metrics"]["inbound_write"]
    assert rate * seconds(sample) / 4 > 3 * 2**48
    assert cell["status"] == "exact" and cell["value"] == approx(rate, rel=1e-6)
