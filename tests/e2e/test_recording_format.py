# SPDX-License-Identifier: GPL-2.0-only
"""The file of version 1, which every release must read. Its figures are the virtual Xeon's.

It has a NIC that reads 1 GB/s and, once the command has begun, writes 12 GB/s for 3 ms in each 10:
pcmctl record -d NIC --trigger 'inbound_write>10GB/s' --before 4.5ms --after 14.5ms -- COMMAND
"""

import io
import struct
import subprocess

import pytest

from common import REPO
from recordings import pcmctl
from traffic import row_of, rows, samples, value

# A file of format version 1.0, which every later release must still read.
VERSION_1 = REPO / "tests/data/version1.pcmon"
NIC = "0000:17:00.0"
STATUSES = ("exact", "estimated", "disturbed", "unavailable")


@pytest.fixture(scope="module")
def reported():
    run = subprocess.run([pcmctl(), "report", VERSION_1, "--format", "json"],
                         check=True, text=True, capture_output=True)
    assert run.stderr == ""
    return samples(run.stdout)


def test_version_1_gives_the_figures_it_was_recorded_with(reported):
    *rates, totals = reported
    assert [value(row_of(sample, NIC), "inbound_write") for sample in rates] == [
        0, 0, 0, 0, 10764747522, 12 * 10**9, 12 * 10**9, 1232095869, 0, 0,
        0, 0, 0, 0, 10766791685, 12 * 10**9, 12 * 10**9, 1233353197, 0, 0]
    assert (rates[0]["time"], rates[0]["start_ns"], rates[-1]["end_ns"]) == (
        "2026-12-25T16:37:10.861Z", 913328750, 933328727)
    port = row_of(rates[5], NIC)
    assert port["devices"][0]["kernel_names"] == ["eth0"] and port["link"]["width"] == 16
    assert port["metrics"]["link_to_host"]["status"] == "estimated"
    assert value(port, "link_to_host") == 0.416565 and value(port, "outbound_read") is None
    assert totals["kind"] == "total" and value(row_of(totals, NIC), "inbound_write") == 382461600


# What follows knows only docs/reference/recordings.md.

class Payload(io.BytesIO):
    def numbers(self, layout):
        return struct.unpack(f"<{layout}", self.read(struct.calcsize(f"<{layout}")))

    def number(self, layout):
        return self.numbers(layout)[0]

    def strings(self, count):
        return [self.read(self.number("H")).decode() for _ in range(count)]


def crc32c(check, data):
    check ^= 0xffffffff
    for byte in data:
        check ^= byte
        for _ in range(8):
            check = check >> 1 ^ (0x82f63b78 if check & 1 else 0)
    return check ^ 0xffffffff


def chunks(data, minor=0):
    assert data[:12] == b"\x89PCMON\r\n" + struct.pack("<HH", 1, minor)
    check, at = crc32c(0, data[:12]), 12
    while at < len(data):
        end = at + 4 + int.from_bytes(data[at + 1:at + 4], "little")
        check = crc32c(check, data[at:end])
        assert check == int.from_bytes(data[end:end + 4], "little")
        payload = Payload(data[at + 4:end])
        yield chr(data[at]), payload
        assert payload.read() == b""
        at = end + 4


def read_row(payload, phrases, fields):
    scope = phrases[payload.numbers("HH")[1] - 1]
    payload.strings(3)
    payload.strings(4 * payload.numbers("iIIBIIdH")[-1])
    return scope, [field for field in fields if payload.number("B")]


def read_cells(payload, layout, cells):
    above = {}
    for position, (_, fields) in enumerate(layout):
        for field in fields:
            number, status = cells.get((position, field), (0, "exact"))
            tag = payload.number("B")
            if tag & 3:
                number = payload.number("d") if tag & 1 else above.get(field, 0)
            if tag & 4:
                payload.number("d")
            if tag & 8:
                status = STATUSES[payload.numbers("BIH")[0]]
            cells[position, field] = number, status
            above[field] = number


def test_the_manual_is_enough_to_write_a_reader(reported):
    phrases, found = [], []
    for kind, payload in chunks(VERSION_1.read_bytes()):
        if kind == "I":
            assert payload.numbers("5Q")[:4] == (10**6, 918328586, 4500000, 14500000)
            assert payload.strings(7)[1:3] == ["Ice Lake-SP", "GenuineIntel-6-6A-6"]
        elif kind == "F":
            fields = [(payload.strings(6)[0], payload.read(3))[0]
                      for _ in range(payload.number("H"))]
        elif kind == "P":
            phrases += payload.strings(1)
        elif kind == "T":
            nodes = [(payload.numbers("Q19I"), payload.strings(6))[1]
                     for _ in range(payload.number("H"))]
            assert {"eth0", "eth1"} <= {node[4] for node in nodes}
        elif kind == "L":
            layout = [read_row(payload, phrases, fields) for _ in range(payload.number("H"))]
            cells = {}
        elif kind == "S":
            _, end_ns, *_, bits = payload.numbers("4QIB")
            payload.read(len(layout))
            cells = {} if bits & 2 else cells
        elif kind == "N":
            end_ns += payload.number("I")
        if kind in "SN":
            read_cells(payload, layout, cells)
            found.append((end_ns, dict(cells)))
        elif kind == "E":
            assert payload.number("Q") == len(found) == len(reported)

    position = [scope for scope, _ in layout].index("port")
    for (end_ns, cells), sample in zip(found, reported, strict=True):
        assert end_ns == sample["end_ns"]
        for name, metric in rows(sample, "port")[0]["metrics"].items():
            number, status = cells[position, name]
            assert status == metric["status"]
            assert status == "unavailable" or number == pytest.approx(metric["value"], 1e-7, 1e-6)
