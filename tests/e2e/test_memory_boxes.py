# SPDX-License-Identifier: GPL-2.0-only
"""Both backends read HBM, persistent memory, CXL and the uncore's clock within 1%."""

import pytest

from test_boxes import BACKENDS, load
from test_memory_kinds import CLOCK, CXL, CXL_SUMS, DRAM, HBM, PERSISTENT
from through_perf import assert_no_illegal_access
from traffic import family, near, one_cpu, rows, samples


def check(guest, backend, traffic, wanted, unverified=()):
    """DRAM's bytes stay exact beside the others, and only the disputed figures are unverified."""
    _, sample = samples(guest.run(f"{traffic}{DRAM}{CLOCK}{load(guest, backend)}"
                                  "pcmctl watch memory,power -f json -n 2").stdout)
    assert sample["backend"] == backend
    (socket,) = rows(sample, "socket")
    cells = socket["metrics"]
    assert {name: cell["value"] for name, cell in cells.items()
            if name.startswith(("hbm_", "pmem_", "cxl_"))} == near(wanted)
    assert {name for name in wanted if cells[name].get("unverified")} == set(unverified)
    assert cells["memory_read"]["value"] == near(3e9 + wanted.get("hbm_read", 0))
    assert cells["memory_read"]["status"] == "exact"
    assert cells["uncore_frequency"]["value"] == near(1.9)
    assert_no_illegal_access(guest)
    return sample


@pytest.mark.long
@BACKENDS
@one_cpu("spr-1s")
def test_hbm(guest, backend):
    wanted = {"hbm_read": 50e9, "hbm_write": 20e9}
    check(guest, backend, HBM, wanted, unverified=wanted)


@pytest.mark.long
@BACKENDS
@one_cpu("spr-1s", "emr-1s", "gnr-1s")
def test_cxl(guest, backend):
    if family(guest) == "gnr":
        check(guest, backend, CXL, CXL_SUMS, ["cxl_cache_to_host", "cxl_cache_to_device"])
    else:
        wanted = {name: rate for name, rate in CXL_SUMS.items() if name != "cxl_cache_to_host"}
        check(guest, backend, CXL, wanted, unverified=wanted)


@pytest.mark.long
@BACKENDS
@one_cpu("clx-1s-pmem", "icx-1s-pmem", "spr-1s-pmem")
def test_persistent_memory(guest, backend):
    """The bytes take all four counters of a channel, so its capacity must need none of them."""
    sample = check(guest, backend, f"{PERSISTENT}xeonsim memory-speed 0 4000\n",
                   {"pmem_read": 7e8, "pmem_write": 3e8})
    cells = rows(sample, "socket")[0]["metrics"]
    names = ("memory_write", "pmem_read", "pmem_write", "memory_utilisation")
    assert [cells[name]["status"] for name in names] == ["exact"] * len(names)
    assert cells["memory_utilisation"]["value"] == near(
        cells["memory_total"]["value"] / (len(rows(sample, "channel")) * 8 * 4000e6))
