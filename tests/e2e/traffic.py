# SPDX-License-Identifier: GPL-2.0-only
"""Sets traffic going in the model, and reads what pcmctl makes of it."""

import json
import struct
from collections import namedtuple

import pytest

BYTE_METRICS = ("inbound_write", "inbound_read", "outbound_write", "outbound_read")
AS_USER = "setpriv --reuid user --regid user --clear-groups"
PERFMON_ONLY = "setpriv --reuid user --inh-caps +perfmon --ambient-caps +perfmon"
Device = namedtuple("Device", "address port socket")


def one_cpu(*machines):
    return pytest.mark.guest(*machines, kernel="6.12", virtual_time=True)


def two_sockets(*machines):
    return pytest.mark.guest(*machines, kernel="6.12")


def family(guest):
    return guest.boot.machine.split("-")[0]


def near(rate):
    return pytest.approx(rate, rel=0.01, abs=0)


def devices(guest):
    lines = [line.split() for line in guest.run("xeonsim devices").stdout.splitlines()]
    assert lines
    return [Device(address, port, int(socket)) for address, port, socket in lines]


def distinct_rates(addresses, metrics=BYTE_METRICS):
    """B/s by (address, metric), any two of them more than 2% apart."""
    keys = [(address, metric) for address in addresses for metric in metrics]
    return {key: int(10**8 * 1.021**number) for number, key in enumerate(keys)}


def flows(rates, burst=""):
    """Returns the script that starts flows at these rates."""
    return "".join(f"xeonsim flow {address} {metric} {rate} {burst}\n"
                   for (address, metric), rate in rates.items())


def samples(text):
    found = [json.loads(line) for line in text.splitlines()]
    assert found
    return found


def modprobe(guest):
    """Returns the command that loads pcmon. Real time needs more budget, as emulation is slow."""
    return "modprobe pcmon" + " budget_percent=25" * (not guest.boot.virtual_time)


def watch(guest, options, before="", views="pcie", timeout=300):
    """Runs a script, then pcmctl with the module loaded."""
    return samples(guest.run(f"{modprobe(guest)}\n{before}\n"
                             f"pcmctl watch {views} --format json {options}",
                             timeout=timeout).stdout)


def rows(sample, scope):
    return [row for row in sample["rows"] if row["scope"] == scope]


def row_of(sample, address):
    """The one row that names a device."""
    (row,) = [row for row in sample["rows"]
              if any(device["address"] == address for device in row["devices"])]
    return row


def cell(sample, address, metric):
    return row_of(sample, address)["metrics"][metric]


def value(row, metric):
    return row["metrics"][metric]["value"]


def seconds(sample):
    return (sample["end_ns"] - sample["start_ns"]) / 1e9


def moved(guest, address, metric, found):
    """The bytes that the model moved in each sample, under the flow that is set now."""
    windows = " ".join(f"{sample['start_ns']} {sample['end_ns']}" for sample in found)
    return [int(word) for word in
            guest.run(f"xeonsim moved {address} {metric} {windows}").stdout.split()]


def pcm_iio_script(guest, seconds):
    """PCM tries to open all 256 functions of each bus in the MCFG table, several times over, which
    takes QEMU most of a minute. So it is shown a table of the buses that exist."""
    path = "/sys/firmware/acpi/tables/MCFG"
    buses = [[int(field, 16) for field in name.split(":")]
             for name in guest.run("ls /sys/class/pci_bus").stdout.split()]
    records = b"".join(struct.pack("<QHBB4x", 0xB0000000, domain, bus, bus)
                       for domain, bus in buses)
    guest.put("/tmp/MCFG", struct.pack("<4sI36x", b"MCFG", 44 + len(records)) + records)
    return (f"modprobe msr; mount --bind /tmp/MCFG {path}\n"
            f"trap 'umount {path}' EXIT; pcm-iio {seconds} -i=1 -csv -root-port")
