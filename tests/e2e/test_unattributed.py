# SPDX-License-Identifier: GPL-2.0-only
"""Bytes of devices that Linux does not list are in the sums, and on no other device's row."""

import pytest

from traffic import cell, devices, flows, near, one_cpu, row_of, rows, value, watch

HIDDEN, VISIBLE = 3 * 10**9, 10**9


def unattributed(sample):
    return [row for row in rows(sample, "port") if row["name"] == "unattributed"]


def hide(guest, *addresses):
    """Removes the devices from Linux's list, while their traffic goes on."""
    guest.run("".join(f"echo 1 >/sys/bus/pci/devices/{address}/remove\n" for address in addresses))


@pytest.fixture
def drives(guest):
    """Gives the four drives of a split stack, and has Linux find them again afterwards."""
    yield [device.address for device in devices(guest)][-4:]
    guest.run("echo 1 >/sys/bus/pci/rescan")


def assert_attributed(sample, visible, metric):
    (row,) = unattributed(sample)
    assert value(row, metric) == near(HIDDEN)
    assert cell(sample, visible, metric)["value"] == near(VISIBLE)
    assert value(rows(sample, "system")[0], metric) == near(HIDDEN + VISIBLE)


@one_cpu("skx-1s-nvme", "icx-1s-nvme", "spr-1s-nvme")
@pytest.mark.parametrize("metric", ["inbound_write", "inbound_read", "outbound_write"])
@pytest.mark.parametrize("listed", [1, 2, 3])
def test_beside_any_number_of_listed_ports(guest, drives, metric, listed):
    guest.run(flows({(drives[0], metric): VISIBLE, (drives[-1], metric): HIDDEN}))
    hide(guest, *drives[listed:])
    (sample,) = watch(guest, "--count 1")
    assert_attributed(sample, drives[0], metric)


@one_cpu("skx-1s-nvme", "icx-1s-nvme", "spr-1s-nvme")
def test_traffic_that_starts_later_and_the_exact_bytes_until_then(guest, drives):
    visible, hidden = drives[0], drives[-1]
    hide(guest, *drives[1:])
    script = f"sleep 2.2; xeonsim flow {hidden} inbound_write {HIDDEN}; sleep 2"
    found = watch(guest, f"--interval 1s -- sh -c '{script}'",
                  flows({(visible, "inbound_write"): VISIBLE}))
    for sample in found[:2]:
        assert not unattributed(sample)
        assert row_of(sample, visible)["metrics"]["inbound_write"]["status"] == "exact"
        assert rows(sample, "system")[0]["metrics"]["inbound_write"]["status"] == "exact"
    assert rows(found[2], "system")[0]["metrics"]["inbound_write"]["status"] == "estimated"
    assert_attributed(found[3], visible, "inbound_write")
