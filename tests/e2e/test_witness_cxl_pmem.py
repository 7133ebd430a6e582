# SPDX-License-Identifier: GPL-2.0-only
"""perf reads the injected traffic of CXL ports and persistent memory from the model."""

import csv

import pytest
from pytest import approx

from test_witness_boxes import check_rates, pmus, rates
from traffic import family, one_cpu

LINE = 64
# By port: memory reads and writes, and cache traffic to the host and to the device.
CXL = ((16 * 10**9, 8 * 10**9, 4 * 10**9, 2 * 10**9), (5 * 10**9, 3 * 10**9, 7 * 10**9, 10**9))
START_CXL = "".join(f"xeonsim cxl 0 {port} {' '.join(map(str, flows))}\n"
                    for port, flows in enumerate(CXL))
RECEIVED_MEMORY, RECEIVED_CACHE, SENT_MEMORY, SENT_CACHE = 0x1041, 0x0441, 0x1002, 0x0402
CXLDP_WRITES, CXLCM_CLOCK, CXLDP_CLOCK = 0x2002, 0x0201, 0x0101

# The requests whose sum PCM takes for the reads of CXL memory: the extended umask, then the umask.
REQUESTS = {
    "spr": (0x10C80B8201, 0x10C8078201, 0x10C8178201, 0x10C8878201, 0x10CCC78201, 0x10C8978201,
            0x10CCD78201, 0x10CCCF8201),
    "emr": (0x20C8068201, 0x20C8168201, 0x20C8868201, 0x20CCC68201, 0x20C8968201, 0x20CCD68201,
            0x20E87E8240, 0x20E8068240, 0x20E80E8240, 0x20E8168240, 0x20E8268240),
}

PMEM_READ, PMEM_WRITE = 6_400_000_000, 1_920_000_000
# The PMU, and its configs for reads and writes. Exception: Linux 6.12 never writes the upper half
# of an M2M's control on Ice Lake.
INSERTS, COMMANDS = ("imc", 0xE3, 0xE7), ("imc", 0x02EA, 0x04EA)
PMEM_EVENTS = {
    "clx": [INSERTS, COMMANDS, ("m2m", 0x0837, 0x2038)],
    "icx": [INSERTS, COMMANDS, ("imc_free_running", 0x30FF, 0x31FF)],
    "spr": [INSERTS, ("m2m", 0x03_0000_2024, 0x18_0000_8025)],
}
CAS_COUNTS = {"clx": 0x0F04, "icx": 0x3F04, "spr": 0xFF05}


def check_ports(guest, sent_bytes):
    guest.run(f"xeonsim choose cxl {sent_bytes}\n{START_CXL}")
    assert pmus(guest, "cxlcm") + pmus(guest, "cxldp") == [
        "cxlcm_0", "cxlcm_1", "cxldp_0", "cxldp_1"]
    truth = {}
    for port, (read, write, to_host, to_device) in enumerate(CXL):
        if family(guest) in REQUESTS:
            link = {SENT_MEMORY: write / sent_bytes, SENT_CACHE: to_device / sent_bytes}
            path = {}
        else:
            link = {RECEIVED_MEMORY: read / LINE, RECEIVED_CACHE: to_host / LINE,
                    SENT_CACHE: to_device / LINE}
            path = {CXLDP_WRITES: write / LINE}
        for pmu, events in (("cxlcm", link | {CXLCM_CLOCK: 2e9}),
                            ("cxldp", path | {CXLDP_CLOCK: 1.1e9})):
            truth |= {(f"{pmu}_{port}", config): rate for config, rate in events.items()}
    check_rates(guest, truth)


@one_cpu("spr-1s", "gnr-1s")
def test_perf_reads_each_cxl_port(guest):
    check_ports(guest, 32)


@pytest.mark.long
@one_cpu("spr-1s", "emr-1s", "gnrd-1s", "srf-1s", "cwf-1s")
def test_perf_reads_each_cxl_port_at_the_other_scale(guest):
    check_ports(guest, 64)


@one_cpu("gnr-1s")
def test_a_machine_has_no_cxl_until_it_is_chosen(guest):
    assert pmus(guest, "cxlcm") + pmus(guest, "cxldp") == []
    assert guest.run(START_CXL, check=False).status == 2


@pytest.mark.long
@one_cpu("spr-1s", "emr-1s")
def test_reads_of_cxl_memory_are_shared_among_the_cache_slices_requests(guest):
    guest.run(f"xeonsim choose cxl 32\n{START_CXL}xeonsim memory 0 {10**10} {10**10}\n"
              "modprobe intel-uncore")
    shares = []
    for umask in REQUESTS[family(guest)]:
        report = guest.run("lean-perf stat -a --no-merge -x, "
                           f"-e uncore_cha/event=0x35,umask={umask},name=reads/ sleep 1").stderr
        shares.append(sum(int(count) * 1e9 / int(ns) * LINE
                          for count, _, _, ns, *_ in csv.reader(report.splitlines())))
    assert sum(shares) == approx(sum(read for read, *_ in CXL), rel=2e-3)
    assert min(shares) > 0.03 * sum(shares)


@pytest.mark.long
@one_cpu("clx-1s-pmem", "icx-1s-pmem", "spr-1s-pmem")
def test_perf_reads_persistent_memory(guest):
    cpu = family(guest)
    guest.run("test -e /sys/firmware/acpi/tables/NFIT")
    guest.run(f"xeonsim pmem 0 {PMEM_READ} {PMEM_WRITE}")
    for name, *configs in PMEM_EVENTS[cpu]:
        boxes = pmus(guest, name)
        if (cpu, name) == ("icx", "imc"):  # Linux has a third channel for each controller
            del boxes[2::3]
        found = rates(guest, [(pmu, config) for pmu in boxes for config in configs])
        assert [LINE * sum(found[pmu, config] for pmu in boxes) for config in configs] == approx(
            [PMEM_READ, PMEM_WRITE], rel=2e-3), name
    check_rates(guest, {("imc_0", CAS_COUNTS[cpu]): 0})
