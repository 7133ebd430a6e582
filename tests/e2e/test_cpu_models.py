# SPDX-License-Identifier: GPL-2.0-only
"""On each CPU model, every injected rate comes out on its own row within 1%."""

import pytest

from traffic import (BYTE_METRICS, devices, distinct_rates, family, flows, near, one_cpu, row_of,
                     rows, two_sockets, value, watch)

PEER = ("peer_source_write", "peer_source_read", "peer_target_write", "peer_target_read")
SKX_IOMMU = ("iotlb_hit", "iotlb_miss", "context_cache_miss", "walk_cache_miss_l1",
             "walk_cache_miss_l2", "walk_cache_miss_l3", "iommu_memory_access")
IOMMU = ("iotlb_lookup", "iotlb_miss", "context_cache_hit", "walk_cache_hit_512g",
         "walk_cache_hit_1g", "walk_cache_hit_2m", "iommu_memory_access")
ICX_IIO = (PEER, IOMMU + ("walk_cache_hit_4k",))
SPR_IIO = (PEER[:1] + PEER[2:], IOMMU + ("walk_cache_hit_256t",))
GNR_IIO = (PEER[:2], PEER[2:] + SPR_IIO[1])
# Beyond the four byte metrics: those of a port, and those of a stack.
IIO_METRICS = {"skx": (PEER, SKX_IOMMU), "icx": ICX_IIO, "icxd": ICX_IIO, "snr": ICX_IIO,
               "spr": SPR_IIO, "emr": SPR_IIO, "gnr": GNR_IIO, "srf": GNR_IIO,
               "cwf": GNR_IIO}

# A device's reads, its writes, and the opcodes that are in neither sum.
SNB_OPCODES = ("pcieprd pcierdcur pciensrd", "pciewilf pcieitom pcienswr pcienswrf", "")
HSX_OPCODES = ("pcirdcur", "itom rfo", "crd drd prd wil")
ICX_OPCODES = ("pcirdcur", "itom itomcachenear", "rfo ucrdf wil")
SPR_OPCODES = ("pcirdcur", "itom itomcachenear", "rfo ucrdf wil wcil wcilf")
OPCODES = {"snb": SNB_OPCODES, "ivb": SNB_OPCODES, "hsx": HSX_OPCODES, "bdx": HSX_OPCODES,
           "bdxde": HSX_OPCODES, "skx": HSX_OPCODES, "icx": ICX_OPCODES, "icxd": ICX_OPCODES,
           "snr": ICX_OPCODES}

CPU_ONLY = "xeonsim memory {socket} 31000000000 17000000000\n"

MAPPED = ("skx-1s", "icx-1s", "icxd-1s", "snr-1s", "spr-1s", "spr-mcc-1s", "emr-1s", "gnr-1s",
          "srf-1s")
UNMAPPED = ("gnrd-1s", "emr-mcc-1s")
WITHOUT_IIO = ("snb-1s", "ivb-1s", "hsx-1s", "bdx-1s", "bdxde-1s")


def in_slots(guest):
    return [device for device in devices(guest) if device.port != "-"]


def stack_of(sample, address):
    port = row_of(sample, address)
    (stack,) = [row for row in rows(sample, "stack")
                if (row["socket"], row["stack"]) == (port["socket"], port["stack"])]
    return stack


@pytest.mark.debug_budget
@one_cpu(*MAPPED)
@two_sockets("spr-2s", "gnr-2s")
def test_each_iio_rate_is_on_its_port_or_stack(guest):
    found = in_slots(guest)
    of_port, of_stack = IIO_METRICS[family(guest)]
    rates = distinct_rates([device.address for device in found], BYTE_METRICS + of_port + of_stack)
    (sample,) = watch(guest, "--count 1", flows(rates), "iio")
    for device in found:
        port = row_of(sample, device.address)
        assert (port["port"], port["socket"]) == (device.port, device.socket)
        for metric in BYTE_METRICS + of_port:
            assert value(port, metric) == near(rates[device.address, metric]), (device, metric)
        stack = stack_of(sample, device.address)
        mates = [mate.address for mate in found if stack_of(sample, mate.address) is stack]
        for metric in of_stack:
            assert value(stack, metric) == near(sum(rates[mate, metric] for mate in mates))


@one_cpu("spr-1s-nvme")
def test_four_gen5_ports_are_told_apart(guest):
    guest.run("xeonsim choose config-reads silent")
    rates = distinct_rates([device.address for device in devices(guest)], BYTE_METRICS[:3])
    (sample,) = watch(guest, "--count 1", flows(rates))
    assert {key: value(row_of(sample, key[0]), key[1]) for key in rates} == near(rates)
    # The published tables agree only on the part of a stack's first port.
    assert [row["port"][8:] for row in rows(sample, "port")
            if "unverified" in row.get("flags", [])] == ["03.0", "05.0", "07.0"]


@one_cpu(*UNMAPPED)
def test_units_without_a_map_are_counted_and_name_no_device(guest):
    guest.run("xeonsim choose config-reads silent")
    rates = distinct_rates([device.address for device in in_slots(guest)], ["inbound_write"])
    (sample,) = watch(guest, "--count 1", flows(rates))
    stacks = rows(sample, "stack")
    assert all("unmapped" in stack["flags"] for stack in stacks)
    assert not rows(sample, "port") and not any(row["devices"] for row in sample["rows"])
    assert sorted(filter(None, (value(stack, "inbound_write") for stack in stacks))) == near(
        sorted(rates.values()))


@one_cpu("spr-mcc-1s", "gnr-1s")
def test_guesses_are_marked_unverified(guest):
    guest.run("xeonsim choose config-reads silent")
    (sample,) = watch(guest, "--count 1 --interval 10ms")
    marked = {(row["stack"], metric) for row in rows(sample, "port") for metric in BYTE_METRICS
              if row["metrics"][metric].get("unverified")}
    stacks = {row["stack"] for row in rows(sample, "port")}
    if family(guest) == "spr":
        assert marked == {(stack, metric) for stack in ("PCIe0", "PCIe3")
                          for metric in BYTE_METRICS[:3]}
    else:
        assert marked == {(stack, metric) for stack in stacks for metric in BYTE_METRICS
                          if metric == "outbound_read" or stack in ("PCIe4", "PCIe5")}


@one_cpu("icx-1s-accel", "snr-1s", "spr-1s-accel", "spr-mcc-1s", "gnr-1s-accel")
@pytest.mark.parametrize("split", ["", "--split"])
def test_on_die_devices_and_the_chipset(guest, split):
    on_die = [device.address for device in devices(guest) if device.port == "-"]
    rates = distinct_rates(on_die, ["inbound_write"])
    (sample,) = watch(guest, f"--count 1 {split}", flows(rates))
    assert len(on_die) > 1
    for address in on_die:
        row = row_of(sample, address)
        assert row["scope"] == ("port" if split else "stack")
        assert value(row, "inbound_write") == near(
            sum(rates.get((device["address"], "inbound_write"), 0) for device in row["devices"]))
    assert value(rows(sample, "system")[0], "inbound_write") == near(sum(rates.values()))


def request_rates(opcodes, socket):
    """Hits and misses a second. From Ice Lake on, the CPU's own requests never hit."""
    miss_only = ("ucrdf", "wil", "wcil", "wcilf") if "ucrdf" in opcodes else ()
    return {opcode: (0 if opcode in miss_only else (20 + 3 * number + socket) * 10**6,
                     (5 + 2 * number + socket) * 10**6) for number, opcode in enumerate(opcodes)}


@one_cpu(*WITHOUT_IIO, *MAPPED, *UNMAPPED)
@two_sockets("snb-2s", "gnr-2s")
def test_each_opcode_is_counted_and_summed_on_its_socket(guest):
    reads, writes, others = map(str.split, OPCODES.get(family(guest), SPR_OPCODES))
    sockets = {device.socket for device in devices(guest)}
    rates = {socket: request_rates(reads + writes + others, socket) for socket in sockets}
    script = "".join(f"xeonsim requests {socket} {opcode} {hits} {misses}\n"
                     for socket in sockets for opcode, (hits, misses) in rates[socket].items())
    (sample,) = watch(guest, "--count 1 --interval 2", script, "ddio")
    assert {row["socket"] for row in rows(sample, "socket")} == sockets
    for row in rows(sample, "socket"):
        truth = rates[row["socket"]]
        for opcode, (hits, misses) in truth.items():
            assert value(row, f"{opcode}_miss") == near(misses), opcode
            assert not hits or value(row, f"{opcode}_hit") == near(hits), opcode
        for name, opcodes in (("ddio_read", reads), ("ddio_write", writes)):
            hits, misses = map(sum, zip(*(truth[opcode] for opcode in opcodes)))
            assert value(row, name) == near(64 * (hits + misses))
            assert row["metrics"][name]["status"] == "estimated"
            assert value(row, f"{name}_hit_ratio") == near(hits / (hits + misses))


@one_cpu(*WITHOUT_IIO, *MAPPED, *UNMAPPED)
def test_the_cores_memory_traffic_is_no_pcie_traffic(guest):
    (sample,) = watch(guest, "--count 1", CPU_ONLY.format(socket=0), "pcie,ddio")
    (system,) = rows(sample, "system")
    counted = {metric: cell["value"] for metric, cell in system["metrics"].items()
               if cell["status"] != "unavailable"}
    assert counted.keys() >= {"inbound_read", "inbound_write", "ddio_read", "ddio_write"}
    assert counted == dict.fromkeys(counted, 0)


@one_cpu(*WITHOUT_IIO, "skx-1s", "icx-1s", "spr-1s")
@pytest.mark.debug_budget
def test_a_device_shows_in_both_views_beside_the_cores(guest):
    rates = distinct_rates([in_slots(guest)[0].address], BYTE_METRICS[:2])
    before = flows(rates) + CPU_ONLY.format(socket=0)
    (sample,) = watch(guest, "--count 1", before, "pcie,ddio")
    (socket,) = rows(sample, "socket")
    for (_, metric), rate in rates.items():
        assert value(socket, metric) == near(rate)
        assert value(socket, metric.replace("inbound", "ddio")) == near(rate)


@one_cpu("snb-1s", "skx-1s")
def test_cache_boxes_are_left_as_they_were_found(guest):
    filters = ("0xd14",) if family(guest) == "snb" else ("0xe05", "0xe06")
    watch(guest, "--count 1 --interval 0.2", views="ddio")
    assert guest.run("xeonsim controls").stdout == ""
    words = guest.run("modprobe msr;" + ";".join(f"xeonsim rdmsr 0 {msr}" for msr in filters))
    assert {int(word, 0) for word in words.stdout.split()} == {0}


@pytest.mark.long
@one_cpu("cwf-1s")
def test_clearwater_forest_is_mapped_by_measuring(guest):
    test_each_iio_rate_is_on_its_port_or_stack(guest)


@pytest.mark.long
@one_cpu("grr-1s")
def test_grand_ridge_has_each_device_on_its_own_row_when_split(guest):
    """Exception: no source gives the part of the DSA."""
    rates = distinct_rates([device.address for device in devices(guest)
                            if device.address != "0000:00:01.0"], BYTE_METRICS[:3])
    (sample,) = watch(guest, "--count 1 --interval 3 --split", flows(rates))
    assert {key: value(row_of(sample, key[0]), key[1]) for key in rates} == near(rates)


@pytest.mark.long
@one_cpu("grr-1s")
def test_the_on_die_devices_of_grand_ridge(guest):
    test_on_die_devices_and_the_chipset(guest, split="")


@pytest.mark.long
@one_cpu("cwf-1s", "grr-1s")
def test_each_opcode_on_further_machines(guest):
    test_each_opcode_is_counted_and_summed_on_its_socket(guest)
