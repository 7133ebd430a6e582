# SPDX-License-Identifier: GPL-2.0-only
"""perf reads the injected work of DSAs and IAAs, through Linux's idxd driver."""

import csv

import pytest

from accelerators import Work, distinct_work, load_idxd, needs_idxd, start_work
from traffic import near, one_cpu

pytestmark = needs_idxd

EVENTS = Work(read="event_category=1,event=0x1", written="event_category=1,event=0x2",
              shared="event_category=0,event=0x5", dedicated="event_category=0,event=0x10")
UNITS = {"dsa": Work(32, 32, 1, 1), "iax": Work(32, 512, 1, 1)}
CONFIG_SPACES = "cat /sys/bus/pci/devices/*/config | md5sum"


def rates(guest, events):
    """Counts a second, in the order of the events."""
    options = " ".join(f"-e {event}" for event in events)
    report = guest.run(f"lean-perf stat -a -x';' {options} sleep 1").stderr
    return [int(count) * 1e9 / int(ns)
            for count, _, _, ns, *_ in csv.reader(report.splitlines(), delimiter=";")]


def check_accelerators(guest):
    """Each device works through a queue of its own. Its eight counters count the four events for
    that queue, and for all the others."""
    addresses = load_idxd(guest)
    assert [pmu[:3] for pmu in addresses].count("dsa") == 2
    assert any(pmu.startswith("iax") for pmu in addresses)
    script, unfiltered, filtered = "", {}, {}
    for queue, (pmu, work) in enumerate(distinct_work(addresses).items()):
        script += start_work(addresses[pmu], work, queue)
        for event, rate, unit in zip(EVENTS, work, UNITS[pmu[:3]]):
            unfiltered[f"{pmu}/{event}/"] = near(rate / unit)
            filtered[f"{pmu}/{event},filter_wq={1 << queue}/"] = near(rate / unit)
            filtered[f"{pmu}/{event},filter_wq={0xFF ^ 1 << queue}/"] = 0
    guest.run(script)
    # Linux leaves a counter's last filter in place, so the events without one come first.
    for truth in (unfiltered, filtered):
        assert dict(zip(truth, rates(guest, truth))) == truth


@one_cpu("spr-1s-accel")
def test_perf_reads_each_accelerator_and_a_reset_leaves_no_trace(guest):
    before = guest.run(CONFIG_SPACES).stdout
    check_accelerators(guest)
    for command in ("reset", "choose accelerators plain"):
        assert "rmmod idxd" in guest.run(f"xeonsim {command}", check=False).stderr
    guest.reset()
    assert guest.run(CONFIG_SPACES).stdout == before
    assert guest.run("modprobe idxd", check=False).status


@pytest.mark.long
@one_cpu("gnr-1s-accel")
@pytest.mark.guest("spr-1s-accel", kernel="6.1", virtual_time=True)
def test_perf_reads_them_on_another_cpu_and_kernel_after_each_reset(guest):
    for _ in range(2):
        check_accelerators(guest)
        guest.reset()
