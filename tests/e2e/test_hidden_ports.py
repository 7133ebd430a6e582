# SPDX-License-Identifier: GPL-2.0-only
"""The bytes of a device that Linux does not list are `unattributed`, and no other port's."""

from traffic import cell, flows, near, one_cpu, rows, value, watch

pytestmark = one_cpu("icx-1s-zoo")

SWITCH, SWITCHED_NIC = "0000:17:00.0", "0000:19:00.0"  # below an x16 port
NIC, OTHER_PORT, OTHER_NIC = "0000:31:00.0", "0000:30:04.0", "0000:32:00.0"  # on an x8/x8 stack
GPU, VMD_DRIVE = "0000:65:00.0", "10000:01:00.0"  # on one stack
VMD_PORTS = ["10000:00:04.0", "10000:00:05.0"]
VISIBLE, HIDDEN = 2_000_000_000, 3_000_000_000


def watch_without(guest, functions, rates):
    """Removes functions from Linux's list, while the devices go on writing."""
    script = flows({(address, "inbound_write"): rate for address, rate in rates.items()})
    script += "".join(f"echo 1 >/sys/bus/pci/devices/{name}/remove\n" for name in functions)
    try:
        (sample,) = watch(guest, "--count 1 --split", script + "sleep 1")
    finally:
        guest.run("echo 1 >/sys/bus/pci/rescan")
    return sample


def unattributed(sample):
    return {row["stack"]: value(row, "inbound_write") for row in rows(sample, "port")
            if row["port"] == "unattributed" and value(row, "inbound_write")}


def test_the_only_visible_port_of_a_split_stack_has_only_its_own_bytes(guest):
    sample = watch_without(guest, [OTHER_PORT, *VMD_PORTS],
                           {NIC: VISIBLE, OTHER_NIC: HIDDEN, GPU: VISIBLE, VMD_DRIVE: 2 * HIDDEN})
    for address in (NIC, GPU):
        assert cell(sample, address, "inbound_write")["value"] == near(VISIBLE)
    assert unattributed(sample) == {"PCIe1": near(HIDDEN), "PCIe3": near(2 * HIDDEN)}
    assert value(*rows(sample, "system"), "inbound_write") == near(2 * VISIBLE + 3 * HIDDEN)


def test_bytes_below_an_x16_port_that_looks_empty_count_once(guest):
    sample = watch_without(guest, [SWITCH], {SWITCHED_NIC: HIDDEN})
    assert unattributed(sample) == {"PCIe0": near(HIDDEN)}
    assert value(*rows(sample, "system"), "inbound_write") == near(HIDDEN)
