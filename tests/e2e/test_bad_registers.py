# SPDX-License-Identifier: GPL-2.0-only
"""Registers that fault, stall, read 0 or read all ones, and CPUs that have none."""

import pytest

from traffic import family, modprobe, one_cpu, rows, samples, seconds, two_sockets
from truth import VIEWS, Truth, check_log, is_counted, is_unavailable, reasons, statuses

FAULTS = ("fault", "zero", "ones")
# Together, these machines have boxes in MSRs, config space and MMIO, and counters that run free.
EACH_KIND_OF_BOX = one_cpu("skx-1s", "icx-1s", "adl-1s")
# The PCI functions that describe the socket, its stacks, its cache and its channels.
FUNCTIONS = {"skx": ("2014", "2083"), "icx": ("3450", "09a2", "345b", "3451"),
             "spr": ("3250", "09a6", "325b", "3251"), "gnr": ("09a6",)}


def everything(guest):
    return Truth(guest, *[metric for metric, view in VIEWS.items()
                          if family(guest) != "adl" or view in ("memory", "power")])


@one_cpu("skx-1s")
@pytest.mark.parametrize("stall_ms", [8, 18, 25, 70])
def test_a_stall_between_two_slices_of_the_cache_does_not_skew_their_sum(guest, stall_ms):
    """The slices have unequal shares, so a sum is right only if all are counted equally long."""
    truth = Truth(guest, "itom_miss")
    *found, _ = samples(guest.run(f"""{modprobe(guest)} budget_percent=50
        {truth.watch()} --interval 20ms -- sh -c '
            sleep 0.04; xeonsim stall 30 {stall_ms * 10**6}; sleep 0.15'""").stdout)
    truth.check(*found)
    assert max(map(seconds, found)) > stall_ms / 1000 + 0.019
    assert {statuses(sample, 0)["itom_miss"] for sample in found} == {"exact"}


@EACH_KIND_OF_BOX
@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_in_mid_run_is_flagged_and_passes(guest, fault):
    truth = everything(guest)
    *found, _ = samples(guest.run(f"""{modprobe(guest)}
        {truth.watch()} -- sh -c 'sleep 0.12; xeonsim fault {fault}; sleep 0.25
                                  xeonsim fault none; sleep 0.35'""").stdout)
    truth.check(*found)
    assert is_counted(found[0], 0) and is_counted(found[-1], 0)
    assert any(is_unavailable(sample, 0) and "register could not be read" in reasons(sample)
               for sample in found)
    assert guest.run("rmmod pcmon; xeonsim controls").stdout == ""
    check_log(guest)


@EACH_KIND_OF_BOX
@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_from_the_start_gives_no_figure(guest, fault):
    truth = everything(guest)
    guest.run(f"xeonsim fault {fault}; {modprobe(guest)}")
    for view in dict.fromkeys(VIEWS[metric] for metric in truth.metrics):
        status, output, errors = guest.run(f"pcmctl watch {view} -n 1 -i 20ms --format json",
                                           check=False)
        if status:
            assert (status, output) == (1, "") and errors.startswith("pcmctl: ")
        else:
            assert {cell["value"] for row in samples(output)[0]["rows"]
                    for cell in row["metrics"].values()} == {None}
    check_log(guest)


def watch_with_fault(truth, fault):
    guest = truth.guest
    (sample,) = samples(guest.run(f"""xeonsim fault {fault}; {modprobe(guest)}
        {truth.watch()} --count 1 --interval 200ms; rmmod pcmon; xeonsim fault none""").stdout)
    truth.check(sample)
    check_log(guest)
    assert is_counted(sample, 0)
    return sample


@two_sockets("skx-2s")
def test_sums_miss_the_boxes_that_one_socket_hides(guest):
    truth = Truth(guest)
    sample = watch_with_fault(truth, "ones 1")
    assert is_unavailable(sample, 1) and is_unavailable(sample)
    sample = watch_with_fault(truth, "zero 1 topology")
    assert statuses(sample, 1)["itom_miss"] == statuses(sample)["itom_miss"] == "unavailable"
    assert statuses(sample)["inbound_write"] == statuses(sample)["memory_read"] == "exact"


@one_cpu("icx-1s")
def test_stacks_that_all_claim_to_be_the_first_are_counted_unmapped(guest):
    guest.run("xeonsim choose config-reads silent")
    sample = watch_with_fault(Truth(guest, "inbound_write"), "zero 0 09a2")
    assert all("unmapped" in row["flags"] for row in rows(sample, "stack"))


@pytest.mark.long
@two_sockets("skx-2s", "icx-2s", "spr-2s", "gnr-2s")
@pytest.mark.parametrize("fault", FAULTS)
def test_each_register_that_describes_a_socket_may_fail(guest, fault):
    truth = Truth(guest)
    for target in ("", "topology", "power", *FUNCTIONS[family(guest)]):
        watch_with_fault(truth, f"{fault} 1 {target}")


@pytest.mark.parametrize("command", ["watch pcie", "watch power", "record -o file", "reset"])
@pytest.mark.guest("unknown-1s", kernel="6.12")
def test_an_unknown_cpu_is_left_alone(guest, command):
    guest.run("dmesg -c; modprobe pcmon")
    status, output, errors = guest.run(f"pcmctl {command}", check=False)
    assert (status, output) == (1, "") and "CPU" in errors
    assert guest.run("rmmod pcmon; xeonsim accesses").stdout == "0 0\n"
    check_log(guest)


@pytest.mark.long
@pytest.mark.guest("amd-1s", kernel="6.12")
def test_an_amd_cpu_is_not_taken_for_the_xeon_of_its_number(guest):
    test_an_unknown_cpu_is_left_alone(guest, "watch pcie")
    assert "AuthenticAMD" in guest.run("modprobe pcmon; pcmctl doctor", check=False).stdout
