# SPDX-License-Identifier: GPL-2.0-only
"""Has Linux's idxd driver bind to the model's DSAs and IAAs, and gives them work."""

from collections import namedtuple
from pathlib import PurePath

import pytest

needs_idxd = pytest.mark.not_on_debug_kernel("it has no idxd driver")

# Bytes a second that the device reads and writes, and descriptors a second by their queue's mode.
Work = namedtuple("Work", "read written shared dedicated")


def load_idxd(guest):
    """Returns the PCI addresses by the names of their PMUs, such as dsa0 and iax1.

    With autoprobe, Linux 6.12 would enable each IAA, and wait for an interrupt that the model never
    sends. The PMUs do not need an enabled device.
    """
    paths = guest.run("""
        xeonsim choose accelerators idxd
        modprobe idxd_bus
        echo 0 >/sys/bus/dsa/drivers_autoprobe
        modprobe idxd
        for device in /sys/bus/dsa/devices/dsa* /sys/bus/dsa/devices/iax*; do
            [ ! -e $device ] || realpath $device
        done""", timeout=60).stdout.split()
    assert paths
    return {path.name: path.parent.name for path in map(PurePath, paths)}


def distinct_work(pmus):
    """Work by PMU, with any two rates more than 2% apart."""
    first = Work(read=8 * 10**9, written=3 * 10**9, shared=500_000, dedicated=200_000)
    return {pmu: Work(*(int(rate * 1.07**number) for rate in first))
            for number, pmu in enumerate(pmus)}


def start_work(address, work, queue=0):
    """Returns the script that gives a device this work, all of it through one work queue."""
    return (f"xeonsim flow {address} inbound_read {work.read}\n"
            f"xeonsim flow {address} inbound_write {work.written}\n"
            f"xeonsim descriptors {address} {work.shared} {work.dedicated} {queue}\n")
