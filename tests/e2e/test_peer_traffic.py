# SPDX-License-Identifier: GPL-2.0-only
"""Link use counts peer-to-peer bytes, and that costs little on a host that has none."""

import pytest
from pytest import approx

from traffic import (cell, devices, distinct_rates, family, flows, near, one_cpu, row_of, rows,
                     samples, value, watch)

pytestmark = one_cpu("skx-1s", "icx-1s", "spr-1s", "gnr-1s")

COLUMNS = {"peer_source_write": "link_to_host", "peer_target_read": "link_to_host",
           "peer_source_read": "link_to_device", "peer_target_write": "link_to_device"}
INBOUND = ("inbound_write", "inbound_read")
PEER, MEMORY = 7 * 10**9, 10**9
HOLD_S = 10


def first_device(guest):
    return next(device.address for device in devices(guest) if device.port != "-")


def link_bytes(sample, address, column):
    """B/s, or bytes a second of the run for totals."""
    row = row_of(sample, address)
    return value(row, column) * row["link"]["capacity"]


def memory_flows(address):
    return flows({(address, metric): MEMORY for metric in INBOUND})


@pytest.mark.parametrize("metric", COLUMNS)
def test_each_kind_is_in_the_first_sample_and_in_its_own_direction(guest, metric):
    address = first_device(guest)
    (sample,) = watch(guest, "--count 1",
                      memory_flows(address) + flows({(address, metric): PEER}))
    for column in set(COLUMNS.values()):
        expected = MEMORY + PEER * (column == COLUMNS[metric])
        assert link_bytes(sample, address, column) == approx(expected, rel=0.02), column
    for inbound in INBOUND:
        assert cell(sample, address, inbound)["value"] == near(MEMORY)
    assert value(rows(sample, "system")[0], "inbound_write") == near(MEMORY)


def test_a_device_with_no_other_traffic(guest):
    address = first_device(guest)
    (sample,) = watch(guest, "--count 1", flows({(address, "peer_source_write"): PEER}))
    assert link_bytes(sample, address, "link_to_host") == approx(PEER, rel=0.02)
    assert link_bytes(sample, address, "link_to_device") < PEER / 100


def test_bursts(guest):
    address = first_device(guest)
    found = watch(guest, "--count 6",
                  flows({(address, "peer_source_write"): PEER}, "97000 9700"))[2:]
    mean = sum(link_bytes(sample, address, "link_to_host") for sample in found) / len(found)
    assert mean == approx(PEER / 10, rel=0.1)


def test_the_inbound_bytes_are_exact_before_and_after(guest):
    address = first_device(guest)
    script = f"""sleep 2.5; xeonsim flow {address} peer_source_write {PEER}
        sleep 3; xeonsim flow {address} peer_source_write 0; sleep {HOLD_S + 3}"""
    *found, totals = watch(guest, f"--interval 1s -- sh -c '{script}'", memory_flows(address))
    for sample in found[:2] + found[-2:]:
        assert link_bytes(sample, address, "link_to_host") == near(MEMORY)
        assert {cell(sample, address, metric)["status"] for metric in INBOUND} == {"exact"}
    for sample in found[3:5]:
        assert link_bytes(sample, address, "link_to_host") == near(MEMORY + PEER)
    assert cell(found[2], address, "link_to_host")["status"] == "estimated"

    # The start is noticed up to a quarter of a second late.
    duration = (totals["end_ns"] - totals["start_ns"]) / 1e9
    peer_bytes = (link_bytes(totals, address, "link_to_host") - MEMORY) * duration
    assert peer_bytes == approx(3 * PEER, abs=PEER / 4)


def test_a_host_without_any_keeps_its_exact_bytes_and_few_wakeups(guest):
    addresses = [device.address for device in devices(guest) if device.port != "-"]
    rates = distinct_rates(addresses, (*INBOUND, "outbound_write"))
    output = guest.run(f"""modprobe pcmon
        {flows(rates)}
        pcmctl watch pcie --format json --count 14 >samples &
        sleep 3.5; xeonsim accesses >/dev/null; sleep 10; xeonsim accesses; wait
        cat samples""").stdout
    accesses, _, text = output.partition("\n")
    for sample in samples(text):
        for (address, metric), rate in rates.items():
            assert cell(sample, address, metric)["value"] == near(rate)
            assert cell(sample, address, metric)["status"] == "exact"
    # Time slices of a millisecond would take thousands of accesses a second for each stack.
    a_stack = sum(map(int, accesses.split())) / 10 / len(addresses)
    assert a_stack < {"skx": 25, "gnr": 160}.get(family(guest), 100)


@one_cpu("skx-1s")
def test_free_running_counters_prove_that_there_is_none(guest):
    address = first_device(guest)
    for sample in watch(guest, "--count 3", memory_flows(address)):
        assert {found["status"] for found in row_of(sample, address)["metrics"].values()} == \
            {"exact"}


@one_cpu("skx-1s")
@pytest.mark.parametrize("per_mille", [0, 70])
def test_free_running_counters_that_are_dead_or_gated(guest, per_mille):
    address = first_device(guest)
    script = f"sleep 1.5; xeonsim flow {address} peer_source_write {PEER}; sleep 3"
    found = watch(guest, f"--interval 1s -- sh -c '{script}'", f"""
        xeonsim gate 0 iio_in {per_mille}; xeonsim gate 0 iio_out {per_mille}
        {memory_flows(address)}""")
    assert link_bytes(found[0], address, "link_to_host") == near(MEMORY)
    assert cell(found[0], address, "inbound_write")["status"] == "exact"
    assert link_bytes(found[3], address, "link_to_host") == near(MEMORY + PEER)


@one_cpu("skx-1s")
@pytest.mark.parametrize("option", ["separate", "included"])
def test_bytes_that_are_also_counted_as_outbound_fill_the_link_once(guest, option):
    address = first_device(guest)
    traffic = flows({(address, "peer_target_write"): PEER, (address, "outbound_write"): MEMORY,
                     (address, "peer_source_write"): PEER})
    _, sample = watch(guest, "--count 2", f"xeonsim choose outbound-peers {option}\n{traffic}")
    assert link_bytes(sample, address, "link_to_device") == near(PEER + MEMORY)


@one_cpu("icx-1s-nvme", "spr-1s-nvme")
def test_on_a_split_stack_it_is_on_its_own_port(guest):
    source, target, bystander = [device.address for device in devices(guest)][-3:]
    (sample,) = watch(guest, "--count 1", flows({(source, "peer_source_write"): 3 * 10**9,
                                                 (target, "peer_target_write"): 2 * 10**9}))
    assert link_bytes(sample, source, "link_to_host") == approx(3 * 10**9, rel=0.02)
    assert link_bytes(sample, target, "link_to_device") == approx(2 * 10**9, rel=0.02)
    for column in set(COLUMNS.values()):
        assert link_bytes(sample, bystander, column) == 0


@one_cpu("icx-1s")
def test_a_default_recording_has_it(guest):
    address = first_device(guest)
    found = samples(guest.run(f"""modprobe pcmon; xeonsim flow {address} peer_source_write {PEER}
        pcmctl record -o run.pcmon -d {address} -t 300ms
        pcmctl report run.pcmon -f json""").stdout)[100:]
    counted = [link_bytes(sample, address, "link_to_host") for sample in found
               if cell(sample, address, "link_to_host")["value"] is not None]
    assert len(counted) > len(found) / 5
    assert sum(counted) / len(counted) == approx(PEER, rel=0.02)


def test_traffic_that_already_flows_is_in_a_recording_from_its_first_sample(guest, timing_bound):
    addresses = [device.address for device in devices(guest) if device.port != "-"][:2]
    traffic = "".join(memory_flows(address) + flows({(address, metric): MEMORY for metric in (
        "peer_source_write", "peer_source_read")}) for address in addresses)
    found = samples(guest.run(f"""modprobe pcmon; {traffic}
        pcmctl record -o run.pcmon -t 300ms
        pcmctl report run.pcmon -f json --to 30ms""").stdout)
    assert len(found) > 1
    for address in addresses:
        for column in ("link_to_host", "link_to_device"):
            first, *rest = (link_bytes(sample, address, column) for sample in found)
            assert rest == approx([2 * MEMORY] * len(rest), rel=0.01), (address, column)
            # A slow kernel may need more than one sample to notice the traffic.
            with timing_bound:
                assert first == approx(2 * MEMORY, rel=0.01), (address, column)
    with timing_bound:
        assert len(found) > 5
