# SPDX-License-Identifier: GPL-2.0-only
"""The model does what real Xeons are known to do, and each thing that they may do when asked."""

import csv
import re

import pytest

from traffic import devices, family, one_cpu

GB = 10**9
# The IIO unit of each machine's first device, which is on part 0.
FIRST_UNIT = {"skx": 1, "icx": 0, "spr": 2, "gnr": 3}
# Linux names the free-running counters of part 0 by these umasks.
FREE_CLOCK, FREE_IN, FREE_OUT = 0x10, 0x20, 0x30


def rates(guest, *events):
    """What perf counts in a second, for events such as 'iio_2/event=1'."""
    report = guest.run(
        "modprobe intel-uncore; lean-perf stat -a --no-merge -x, "
        + " ".join(f"-e uncore_{event},name=job{number}/" for number, event in enumerate(events))
        + " sleep 1").stderr
    found = {int(re.match(r"job(\d+)", name)[1]): int(count) * 1e9 / int(running_ns)
             for count, _, name, running_ns, *_ in csv.reader(report.splitlines())}
    return [found[number] for number in range(len(events))]


def close_to(*expected):
    return pytest.approx(list(expected), rel=1e-3)


def iio(guest, code, umask, parts=0xFF, classes=7):
    return (f"iio_{FIRST_UNIT[family(guest)]}/event={code},umask={umask},"
            f"ch_mask={parts},fc_mask={classes}")


def free_running(guest, umask):
    return f"iio_free_running_{FIRST_UNIT[family(guest)]}/event=0xff,umask={umask}"


def flows(guest, **per_second):
    address = devices(guest)[0][0]
    guest.run("\n".join(f"xeonsim flow {address} {metric} {rate}"
                        for metric, rate in per_second.items()))


@one_cpu("icx-1s", "spr-1s", "gnr-1s")
def test_requests_are_counted_by_their_target(guest):
    flows(guest, inbound_write=GB, inbound_read=2 * GB, peer_source_write=4 * GB,
          peer_source_read=8 * GB)
    targets = [iio(guest, 0x8E, umask) for umask in (0x08, 0x10, 0x20, 0x40)]
    memory, peer = 3 * GB / 64, 12 * GB / 64
    assert rates(guest, *targets) == close_to(memory, 0, peer, 0)
    guest.run("xeonsim choose peer-route remote")
    assert rates(guest, *targets) == close_to(memory, peer, 0, 0)
    guest.run("xeonsim choose peer-route confined")
    assert rates(guest, *targets) == close_to(memory, 0, 0, peer)
    by_part = [iio(guest, 0x8E, 0x08, parts) for parts in (0x01, 0x02, 0xFF)]
    assert rates(guest, *by_part) == close_to(memory, 0, memory)
    guest.run("xeonsim choose request-parts all")
    assert rates(guest, *by_part) == close_to(0, 0, memory)


@one_cpu("gnr-1s")
def test_a_peer_read_may_show_only_as_requests(guest):
    flows(guest, peer_source_read=32 * GB, peer_target_read=GB)
    listed = [iio(guest, code, 0x08) for code in (0x83, 0x84, 0xC0, 0xC1)]
    assert rates(guest, *listed) == close_to(32 * GB / 4, 32 * GB / 256, GB / 4, GB / 256)
    guest.run("xeonsim choose peer-reads requests-only")
    assert rates(guest, *listed) == [0, 0, 0, 0]
    assert rates(guest, iio(guest, 0x8E, 0x20)) == close_to(32 * GB / 64)


@one_cpu("skx-1s")
def test_free_running_counters_include_peer_traffic_by_its_direction(guest):
    flows(guest, peer_source_write=GB, peer_target_read=2 * GB, peer_source_read=4 * GB,
          peer_target_write=8 * GB)
    # On Skylake, the outbound counters follow the four inbound ones.
    both = free_running(guest, FREE_IN), free_running(guest, FREE_IN + 4)
    assert rates(guest, *both) == close_to(3 * GB / 4, 12 * GB / 4)
    guest.run("xeonsim choose free-running-peers ignored")
    assert rates(guest, *both) == [0, 0]


@one_cpu("skx-1s", "spr-1s")
def test_a_full_completion_buffer_is_counted_with_its_inserts(guest):
    flows(guest, completion_occupancy=1536 * GB, completion_inserts=GB // 2)
    umask = 0x03 if family(guest) == "skx" else 0x04
    assert rates(guest, iio(guest, 0xD5, 1, 1, 4), iio(guest, 0xC2, umask, 1, 4),
                 iio(guest, 0xC2, umask, 2, 4)) == close_to(1536 * GB, GB / 2, 0)


@one_cpu("spr-1s")
def test_a_reset_undoes_a_choice_and_a_wrong_one_is_refused(guest):
    defaults = guest.run("xeonsim choose").stdout
    assert "peer-route remote\n" in guest.run("xeonsim choose peer-route remote; xeonsim choose").stdout
    assert guest.run("xeonsim reset; xeonsim choose").stdout == defaults
    for words in ("nothing", "peer-route", "peer-route far"):
        assert guest.run(f"xeonsim choose {words}", check=False).status == 2
