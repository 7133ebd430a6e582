# SPDX-License-Identifier: GPL-2.0-only
"""The energy counters that only some machines have: the platform's, and the cores' on a server."""

import pytest

from test_boxes import load
from through_perf import assert_no_illegal_access
from traffic import family, near, one_cpu, rows, samples, two_sockets

POWERCAP = "modprobe intel_rapl_msr\n"
BACKENDS = pytest.mark.parametrize("backend", ["module", pytest.param(
    "perf", marks=pytest.mark.not_on_debug_kernel("it is built without powercap"))])


def watch_power(guest, backend, before, interval="2"):
    """Linux's drivers look for the counters as they load, so the power is set first."""
    found = samples(guest.run(
        f"{before}\nsleep 0.1\n{load(guest, backend)}{POWERCAP * (backend == 'perf')}"
        f"pcmctl watch power -f json -n 2 -i {interval}").stdout)
    assert {sample["backend"] for sample in found} == {backend}
    return found


def platform_by_socket(sample):
    return {row["socket"]: row["metrics"]["platform_energy"]["value"]
            for row in rows(sample, "socket") if "platform_energy" in row["metrics"]}


def check_both_domains(guest, backend, unverified=False):
    _, sample = watch_power(guest, backend,
                            "xeonsim power 0 platform 640000; xeonsim power 0 pp0 90000")
    cells = rows(sample, "system")[0]["metrics"]
    platform = cells["platform_energy"]
    assert (platform["value"], platform["status"]) == (near(640), "exact")
    assert platform.get("unverified", False) == unverified
    assert cells["platform_joules"]["value"] == near(1280)
    if family(guest) not in ("gnr", "srf", "grr"):
        assert cells["pp0_energy"]["value"] == near(90)
    assert_no_illegal_access(guest)


@BACKENDS
@one_cpu("spr-1s")
def test_the_platform_and_the_cores(guest, backend):
    check_both_domains(guest, backend)


@pytest.mark.long
@one_cpu("skx-1s", "icx-1s", "emr-1s", "gnr-1s", "srf-1s", "grr-1s", "adl-1s")
def test_the_platforms_unit_on_further_machines(guest):
    check_both_domains(guest, "module", unverified=family(guest) in ("skx", "icx", "grr"))


@pytest.mark.long
@BACKENDS
@one_cpu("spr-1s")
def test_a_counter_that_the_machine_lacks_is_absent(guest, backend):
    """Linux's rapl driver offers the platform's event here even though it never counts."""
    sample, _ = watch_power(guest, backend, "", interval="0.1")
    cells = rows(sample, "system")[0]["metrics"]
    assert not [name for name in cells if name.startswith("platform_")]
    assert "no counter for it" in cells["pp0_energy"]["reason"]


@pytest.mark.long
@BACKENDS
@pytest.mark.parametrize("sockets", [(1,), (0, 1)])
@two_sockets("spr-2s")
def test_the_platform_is_counted_once_on_a_socket_that_has_it(guest, backend, sockets):
    _, sample = watch_power(
        guest, backend, "\n".join(f"xeonsim power {n} platform 900000" for n in sockets))
    cell = rows(sample, "system")[0]["metrics"]["platform_energy"]
    assert (cell["value"], cell["status"]) == (near(900), "exact")
    assert platform_by_socket(sample) == {sockets[0]: near(900)}


@pytest.mark.long
@BACKENDS
@one_cpu("spr-1s")
def test_a_platform_counter_that_stops_is_not_taken_for_0_watts(guest, backend):
    _, sample = watch_power(guest, backend, "xeonsim power 0 platform 640000; sleep 0.1\n"
                                            "xeonsim power 0 platform 0", interval="1")
    cell = rows(sample, "system")[0]["metrics"]["platform_energy"]
    assert cell["value"] is None and "does not update" in cell["reason"]
