# SPDX-License-Identifier: GPL-2.0-only
"""Corrupt discovery tables. The model fails any test in which they misdirect a write."""

import itertools
import random

import pytest
from pytest import approx

from traffic import family, modprobe, one_cpu, rows, samples, value
from truth import Truth, check_log, statuses

pytestmark = one_cpu("spr-1s", "gnr-1s")

ONES = 2**64 - 1
CHA, IIO, M2PCIE, PCU, IMC, CXLCM, B2CMI = 0, 1, 3, 4, 6, 12, 16
HOLE_ID = 99
LAYOUT, ADDRESS, IDENTITY = range(3)
STRIDE, UNITS = 0xff << 8, 0x3ff << 16  # of the first entry's layout
RAM = 0x2000800
CONSOLE = 0x19  # the slot of the guest's virtio console


def read_table(guest, number=0):
    return [[int(word, 0) for word in line.split()]
            for line in guest.run(f"xeonsim table 0 {number}").stdout.splitlines()]


def units(table, kind):
    return [entry for entry in table[1:] if entry[ADDRESS] and entry[IDENTITY] & 0xffff == kind
            and entry[IDENTITY] >> 16 != HOLE_ID]


def change(entry, word, to):
    entry[word] = to


def device_memory(guest):
    """An address in a BAR of the guest's virtio console."""
    lines = guest.run("cat /sys/bus/pci/devices/0000:00:19.0/resource").stdout.splitlines()
    return next(start for start, _, flags in ([int(word, 0) for word in line.split()]
                                              for line in lines) if flags & 0x200) + 0x800


CORRUPTIONS = {
    "all ones": lambda table, _: [change(entry, slice(3), [ONES] * 3) for entry in table],
    "no stride": lambda table, _: change(table[0], LAYOUT, table[0][LAYOUT] & ~STRIDE),
    "no units": lambda table, _: change(table[0], LAYOUT, table[0][LAYOUT] & ~UNITS),
    "longer than its BAR": lambda table, _: change(table[0], LAYOUT, STRIDE | UNITS),
    "a stack at another MSR": lambda table, _: change(units(table, IIO)[0], ADDRESS, 0x1a0),
    "stacks lost": lambda table, _: [change(entry, ADDRESS, 0) for entry in units(table, IIO)[1:]],
    "a channel twice": lambda table, _: change(units(table, IMC)[0], ADDRESS,
                                               units(table, IMC)[1][ADDRESS]),
    "a channel in RAM": lambda table, _: change(units(table, IMC)[0], ADDRESS, RAM),
    "a channel in a device": lambda table, guest: change(units(table, IMC)[0], ADDRESS,
                                                         device_memory(guest)),
    "a channel beyond all memory": lambda table, _: change(units(table, IMC)[0], ADDRESS,
                                                           2**63 + 0x800),
}


def watch_with(truth, table, corrupt):
    """One sample, of the first metric alone if the module does not offer all."""
    broken = [list(entry) for entry in table]
    corrupt(broken)
    changed = [index for index in range(len(table)) if broken[index] != table[index]]
    assert changed

    def write(entries):
        return "xeonsim table 0 0 " + " ".join(
            "%d %d %d %d" % (index, *entries[index]) for index in changed)

    output = truth.guest.run(f"""{write(broken)}; {modprobe(truth.guest)}
        {truth.watch()} -n 1 -i 10ms || {truth.watch(truth.metrics[0])} -n 1 -i 10ms
        rmmod pcmon; {write(table)}""").stdout
    check_log(truth.guest)
    (sample,) = samples(output)
    return sample


def test_each_kind_of_corruption(guest):
    truth, table = Truth(guest, "inbound_write", "memory_read"), read_table(guest)
    for name, corrupt in CORRUPTIONS.items():
        print(name)
        sample = watch_with(truth, table, lambda broken: corrupt(broken, guest))
        truth.check(sample)
        found = statuses(sample)
        assert found["inbound_write"] == ("unavailable" if name == "stacks lost" else "exact")
        # Granite Rapids lists its channels only in the table, but those that are left count.
        assert found["memory_read"] == (
            "exact" if family(guest) == "spr" or "stack" in name else "unavailable")
        assert any(value(row, "memory_read") for row in rows(sample, "channel"))


@one_cpu("spr-1s")
def test_lost_entries_do_not_shrink_a_sum(guest):
    truth, table = Truth(guest, "inbound_write", "memory_read"), read_table(guest)
    sample = watch_with(truth, table, lambda broken: change(units(broken, IMC)[0], ADDRESS, 0))
    truth.check(sample)
    assert statuses(sample)["memory_read"] == "exact"

    # With the registers that count the cache's boxes gone too, only the table is left.
    _, address, _ = units(table, CHA)[1]
    index = [entry[ADDRESS] for entry in table].index(address)
    listing = "modprobe pcmon; pcmctl list; rmmod pcmon"
    assert "itom_miss" in guest.run(f"xeonsim fault zero 0 topology; {listing}").stdout
    assert guest.run(f"""xeonsim table 0 0 {index} 0 0 0; modprobe pcmon
        pcmctl watch ddio -n 1""", check=False).status == 1


def table_with(guest, kind):
    """Returns the number of the first table that lists such boxes, and its entries."""
    for number in itertools.count():
        table = read_table(guest, number)
        if units(table, kind):
            return number, table


def misplaced_boxes(guest):
    """Yields a type of box, its number in the tables, and an address at which none can be."""
    _, table = table_with(guest, CXLCM)
    others = [entry[ADDRESS] for entry in units(table, CXLCM)[1:]]
    for address in (RAM, device_memory(guest), *others):
        yield "cxlcm", CXLCM, address
    _, table = table_with(guest, CHA)
    for address in (0x1a0, units(table, CHA)[1][ADDRESS], table[0][ADDRESS] - 2):
        yield ("m2pcie", M2PCIE, address) if family(guest) == "spr" else ("pcu", PCU, address)
    if family(guest) == "gnr":
        right = units(table_with(guest, B2CMI)[1], B2CMI)[0][ADDRESS]
        yield "m2m", B2CMI, CONSOLE << 15 | right & 0xfff
        yield "m2m", B2CMI, right & ~0xfff | 0x10


def test_a_box_that_only_the_table_locates_is_not_used_at_a_wrong_address(guest):
    guest.run("xeonsim choose cxl 32")
    for box, kind, address in misplaced_boxes(guest):
        number, table = table_with(guest, kind)
        entry = units(table, kind)[0]
        write = (f"xeonsim table 0 {number} {table.index(entry)} "
                 f"{entry[LAYOUT]} %d {entry[IDENTITY]}")
        (sample,) = samples(guest.run(f"""{write % address}; {modprobe(guest)}
            pcmctl raw -f json -n 1 -i 10ms -e {box}/event=0x44,name=event/
            rmmod pcmon; {write % entry[ADDRESS]}""").stdout)
        assert value(rows(sample, "socket")[0], "event") is None, (box, hex(address))
        assert [row["name"] for row in rows(sample, "box")
                if value(row, "event") is None] == [f"{box}_missing"]


def flip_bits(table, generator):
    for _ in range(generator.choice((1, 3, 30))):
        entry = generator.choice([table[0], *units(table, IIO), *units(table, IMC)])
        entry[generator.randrange(3)] ^= 1 << generator.randrange(generator.choice((32, 64)))


@pytest.mark.parametrize("seeds", [pytest.param(range(4), id="few"),
                                   pytest.param(range(4, 80), id="many", marks=pytest.mark.long)])
def test_random_corruption(guest, seeds):
    truth, table = Truth(guest, "inbound_write", "memory_read"), read_table(guest)
    shares = [int(line.split()[1]) for line in guest.run("xeonsim channels 0").stdout.splitlines()]
    for seed in seeds:
        print("seed", seed)
        sample = watch_with(truth, table, lambda broken: flip_bits(broken, random.Random(seed)))
        left = list(shares)
        for row in rows(sample, "channel"):
            if row["name"] == "imc_missing":
                assert statuses(sample)["memory_read"] in ("disturbed", "unavailable")
            elif value(row, "memory_read") is not None:
                left.remove(approx(value(row, "memory_read"), rel=0.001))
        # A channel that Granite Rapids' table drops is like one that the firmware hides.
        hidden = sum(left) if family(guest) == "gnr" else 0
        truth.by_socket[0]["memory_read"] = sum(shares) - hidden
        truth.check(sample)
