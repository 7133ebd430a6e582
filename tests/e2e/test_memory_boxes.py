# SPDX-License-Identifier: GPL-2.0-only
"""Both backends read HBM, persistent memory, CXL and the uncore's clock within 1%."""

import pytest

from test_boxes import BACKENDS, load
from test_memory_kinds import CLOCK, CXL, CXL_SUMS, DRAM, HBM, PERSISTENT
from through_perf import assert_no_illegal_access
from traffic import family, near, one_cpu, rows, samples


def check(guest, backend, traffic, wanted, unverified=(), dram="exact"):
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
    assert cells["memory_read"]["status"] == dram
    assert cells["uncore_frequency"]["value"] == near(1.9)
    assert_no_illegal_access(guest)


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
@one_cpu("clx-1s-pmem", "spr-1s-pmem")
def test_persistent_memory(guest, backend):
    """A channel then has five events. Linux stops all of its counters to rotate any of them."""
    check(guest, backend, PERSISTENT, {"pmem_read": 7e8, "pmem_write": 3e8},
          dram="estimated" if backend == "perf" else "exact")
