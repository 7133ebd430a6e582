# SPDX-License-Identifier: GPL-2.0-only
"""Beside perf, PCM and raw writes, pcmon's values are right or flagged, and perf's stay right."""

import pytest

from traffic import (cell, devices, family, flows, near, one_cpu, pcm_iio_script, rows, samples)
from truth import CACHE_LINE, WRITE_MISS_SHARE

RATE = 10**9
WATCH = "pcmctl watch pcie --format json --interval 200ms"
NOW = "echo | stamp"
TRUSTED = "exact", "estimated"

# The box control, first counter and first control of the stack that has the last device.
UNITS = {"skx": (0xAA0, 0xAA1, 0xAA8), "icx": (0xB00, 0xB01, 0xB08)}
FREEZE, CLEAR_COUNTS, OTHER_EVENT = 0x100, 0x2, 0x400001
# The socket's global control, and the words that freeze and unfreeze it.
GLOBALS = {"hsx": (0x700, 1 << 31, 1 << 29), "skx": (0x700, 1 << 63, 1 << 61),
           "icx": (0x700, 1 << 63, 1 << 61), "spr": (0x2FF0, 1, 0), "gnr": (0x3FE0, 1, 0)}


def start(guest, *modules):
    """Returns the busy device, which is on the first port of the last stack."""
    address = devices(guest)[-4 if "nvme" in guest.boot.machine else -1].address
    guest.run(f"modprobe -a pcmon msr {' '.join(modules)}\n"
              + flows({(address, "inbound_write"): RATE}))
    return address


def beside(guest, other_program, watch=WATCH):
    """Returns the samples from before another program to a second after it, and its end time."""
    left, *lines = guest.run(f"""
        {watch} >out & reader=$!; sleep 0.7
        {other_program}
        {NOW}; sleep 1; kill $reader; wait $reader || :; cat out""").stdout.splitlines()
    return samples("\n".join(lines)), int(left)


def assert_right_or_flagged(found, left_ns, pick, rate=RATE):
    """Returns the flagged cells. From the second sample after `left_ns`, none may be flagged."""
    cells = [pick(sample) for sample in found]
    for one in cells:
        assert one["status"] not in TRUSTED or one["value"] == near(rate), cells
        assert one["status"] in TRUSTED or one["reason"]
    later = [one for one, sample in zip(cells, found) if sample["start_ns"] > left_ns][1:]
    assert len(later) >= 2 and all(one["status"] == cells[0]["status"] for one in later), cells
    assert cells[0]["status"] in TRUSTED
    return [one for one in cells if one["status"] not in TRUSTED]


def is_noticed(found):
    """Looks at every metric of the last stack, as a write hits only the current event set."""
    return any(one["status"] not in TRUSTED for sample in found
               for one in rows(sample, "stack")[-1]["metrics"].values())


def written_by(address):
    return lambda sample: cell(sample, address, "inbound_write")


def ddio_write(sample):
    (socket,) = rows(sample, "socket")
    return socket["metrics"]["ddio_write"]


def perf_stat(guest, count, command):
    """This perf command asks for the same event and parts that pcmon does, `count` times over."""
    parts = {"skx-1s": 0xF, "icx-1s-nvme": 0x1, "spr-1s": 0xFF}[guest.boot.machine]
    event = f"-e uncore_iio/event=0x83,umask=1,ch_mask={parts},fc_mask=7/ "
    return f"lean-perf stat -a --no-merge -x ';' -o perf {event * count} -- {command}"


def perf_rates(guest, scale):
    """For each event that counted anything."""
    lines = [line.split(";") for line in guest.run("cat perf").stdout.splitlines() if ";" in line]
    return [int(count) * scale * float(share) / 100 / (int(ran_ns) / 1e9)
            for count, _, _, ran_ns, share, *_ in lines if int(count)]


PERF_MACHINES = one_cpu("skx-1s", "icx-1s-nvme", "spr-1s")


@PERF_MACHINES
def test_perf_starts_and_stops_while_we_watch(guest):
    address = start(guest, "intel-uncore")
    found, left = beside(guest, perf_stat(guest, 2, "sleep 1"))
    assert assert_right_or_flagged(found, left, written_by(address))
    assert perf_rates(guest, 4) == [pytest.approx(RATE, rel=0.002)] * 2


@PERF_MACHINES
def test_we_start_and_stop_while_perf_watches(guest):
    """perf leaves one of the two counters that can count inbound bytes."""
    address = start(guest, "intel-uncore")
    guest.run(perf_stat(guest, 1, f"{WATCH} --count 4 >out"))
    for sample in samples(guest.run("cat out").stdout):
        written = written_by(address)(sample)
        assert (written["status"], written["value"]) == ("estimated", near(RATE))
    assert perf_rates(guest, 4) == [pytest.approx(RATE, rel=0.002)]


@PERF_MACHINES
def test_we_leave_perf_the_counters_that_it_took_for_the_same_event(guest):
    start(guest, "intel-uncore")
    guest.run(f"""
        {WATCH} --metrics inbound_write >/dev/null & sleep 0.5
        {perf_stat(guest, 2, "sh -c 'sleep 0.3; kill '$!'; sleep 0.3'")}""")
    assert perf_rates(guest, 4) == [pytest.approx(RATE, rel=0.002)] * 2


@one_cpu("skx-1s")
def test_perf_multiplexes_on_our_counters_and_freezes_the_box_for_each(guest):
    """perf's own freezes lose a few counts, with or without pcmon, from an event at random."""
    address = start(guest, "intel-uncore")
    guest.run(perf_stat(guest, 3, "sleep 1"))
    alone = perf_rates(guest, 4)
    found, left = beside(guest, perf_stat(guest, 3, "sleep 1"))
    assert assert_right_or_flagged(found, left, written_by(address))
    shared = perf_rates(guest, 4)
    assert sum(shared) == pytest.approx(sum(alone), rel=0.002) and len(shared) == len(alone) == 3


@one_cpu("skx-1s")
@pytest.mark.debug_budget
def test_perf_keeps_the_filter_that_it_set(guest):
    """perf counts reads that hit. pcmon's time slices would change the opcode every millisecond."""
    address = start(guest, "intel-uncore")
    guest.run(f"xeonsim flow {address} inbound_read {RATE}; xeonsim ddio {address} 100 90")
    event = "uncore_cha_0/event=0x35,umask=0x14,config1=0x43c3300000000/"
    alone = f"lean-perf stat -a -x ';' -o perf -e {event} -- sleep 1"
    guest.run(alone)
    (expected,) = perf_rates(guest, 1)
    found, left = beside(guest, alone, "pcmctl watch ddio --format json --interval 500ms")
    assert perf_rates(guest, 1) == [pytest.approx(expected, rel=0.002)]
    flagged = [one for one in map(ddio_write, found) if one["status"] not in TRUSTED]
    assert flagged and ddio_write(found[-1])["status"] == "estimated"
    for one in map(ddio_write, found):
        assert one in flagged or one["value"] == near(RATE)


@pytest.mark.guest("skx-1s", virtual_time=True)
@one_cpu("icx-1s-nvme", "spr-1s")
def test_intel_uncore_loads_after_us_and_resets_every_box(guest):
    address = start(guest)
    found, left = beside(guest, "modprobe intel-uncore")
    assert_right_or_flagged(found, left, written_by(address))
    assert is_noticed(found)


@one_cpu("skx-1s")
def test_pcm_iio_runs_while_we_watch(guest):
    address = start(guest)
    found, left = beside(guest, f"({pcm_iio_script(guest, 2)}) >pcm 2>&1")
    assert assert_right_or_flagged(found, left, written_by(address))


def on_both(first, value):
    return f"xeonsim wrmsr 0 {first} {value}; xeonsim wrmsr 0 {first + 1} {value}"


RAW_WRITES = {
    "clear": lambda box, count, control: f"xeonsim wrmsr 0 {box} {CLEAR_COUNTS}",
    "overwrite": lambda box, count, control: on_both(count, 1 << 47),
    "stop": lambda box, count, control: on_both(control, 0),
    "replace": lambda box, count, control:
        f"{on_both(control, OTHER_EVENT)}; sleep 0.5; {on_both(control, 0)}",
    "freeze": lambda box, count, control:
        f"xeonsim wrmsr 0 {box} {FREEZE}; sleep 0.5; xeonsim wrmsr 0 {box} 0",
    # After the first, each count is higher than at the last sample, so only polling can notice it.
    "clear often": lambda box, count, control:
        f"for i in $(seq 12); do xeonsim wrmsr 0 {box} {CLEAR_COUNTS}; sleep 0.13; done",
    # Most of these begin and end between two samples.
    "freeze often": lambda box, count, control: f"""
        for held in 0.25 $(seq 12 | sed s/.*/0.03/); do
            xeonsim wrmsr 0 {box} {FREEZE}; sleep $held; xeonsim wrmsr 0 {box} 0; sleep 0.11
        done""",
}


@one_cpu("skx-1s", "icx-1s-nvme")
@pytest.mark.parametrize("kind", RAW_WRITES)
def test_raw_writes_to_a_box(guest, kind):
    address = start(guest)
    found, left = beside(guest, RAW_WRITES[kind](*UNITS[family(guest)]))
    assert_right_or_flagged(found, left, written_by(address))
    assert is_noticed(found)


@one_cpu("skx-1s")
def test_a_raw_write_to_a_shared_filter(guest):
    start(guest)
    watch = "pcmctl raw -e cha/event=0x35,umask=0x34,config1=0x4903300000000/ -f json -i 200ms"
    found, left = beside(guest, "xeonsim wrmsr 0 0xe06 0x43c33", watch)

    def requests(sample):
        (socket,) = rows(sample, "socket")
        (only,) = socket["metrics"].values()
        return only

    flagged = assert_right_or_flagged(found, left, requests, RATE / 64)
    assert flagged and all("reprogrammed" in one["reason"] for one in flagged)


@one_cpu("skx-1s", "icx-1s-nvme", "spr-1s", "gnr-1s", "hsx-1s")
@pytest.mark.debug_budget
def test_a_freeze_of_the_whole_socket(guest):
    address = start(guest)
    register, freeze, unfreeze = GLOBALS[family(guest)]
    view, pick = ("ddio", ddio_write) if family(guest) == "hsx" else ("pcie", written_by(address))
    found, left = beside(guest, f"""
        xeonsim wrmsr 0 {register} {freeze}; sleep 0.7; xeonsim wrmsr 0 {register} {unfreeze}""",
                         WATCH.replace("pcie", view))
    flagged = assert_right_or_flagged(found, left, pick, pick(found[0])["value"])
    assert len(flagged) >= 4 and all("froze" in one["reason"] for one in flagged)
    assert guest.run("xeonsim controls").stdout == ""


@one_cpu("icx-1s-nvme")
@pytest.mark.parametrize("metrics", ["", " -m itom_hit,itom_miss,pcirdcur_hit,pcirdcur_miss"])
@pytest.mark.debug_budget
def test_such_a_freeze_while_we_have_every_counter_of_the_cache(guest, metrics):
    def pick(sample):
        return rows(sample, "socket")[0]["metrics"]["itom_miss"]

    start(guest)
    register, freeze, unfreeze = GLOBALS["icx"]
    found, left = beside(guest, f"""
        xeonsim wrmsr 0 {register} {freeze}; sleep 0.7; xeonsim wrmsr 0 {register} {unfreeze}""",
                         WATCH.replace("pcie", "ddio") + metrics)
    assert pick(found[0])["status"] == ("exact" if metrics else "estimated")
    flagged = assert_right_or_flagged(found, left, pick, RATE / CACHE_LINE * WRITE_MISS_SHARE)
    assert len(flagged) >= 4 and all("froze" in one["reason"] for one in flagged)
    assert {one["coverage"] for one in flagged[1:-1]} == {0}


@one_cpu("icx-1s-nvme")
def test_a_freeze_of_the_socket_just_before_a_sample_of_multiplexed_ports(guest):
    """Each freeze starts a little later within its sample, and one of them in the last 10 ms."""
    address = start(guest)
    register, freeze, unfreeze = GLOBALS["icx"]
    found, left = beside(guest, f"""for step in $(seq 12); do
        xeonsim wrmsr 0 {register} {freeze}; sleep 0.1; xeonsim wrmsr 0 {register} {unfreeze}
        sleep 0.2$((step % 2))5; done""", WATCH.replace("200ms", "50ms"))
    assert len(assert_right_or_flagged(found, left, written_by(address))) >= 24


@one_cpu("icx-1s")
@pytest.mark.debug_budget
def test_a_fast_reader_learns_of_a_freeze_of_the_socket_within_10_ms(guest, timing_bound):
    address = start(guest)
    register, freeze, unfreeze = GLOBALS["icx"]
    found = samples(guest.run(f"""pcmctl record -o run -d {address} -i 1ms -m inbound_write &
        until test -s run; do sleep 0.01; done
        xeonsim wrmsr 0 {register} {freeze}; sleep 0.05; xeonsim wrmsr 0 {register} {unfreeze}
        sleep 0.05; kill -INT $!; wait $!; pcmctl report run --format json""").stdout)
    cells = list(map(written_by(address), found))
    unnoticed = sum(one["status"] == "exact" and one["value"] != near(RATE) for one in cells)
    flagged = sum("froze" in one.get("reason", "") for one in cells)
    assert flagged
    with timing_bound:  # a sample is 1 ms
        assert unnoticed <= 11 and flagged >= 40
    assert (cells[-1]["status"], cells[-1]["value"]) == ("exact", near(RATE))


@one_cpu("icx-1s")
@pytest.mark.debug_budget
def test_bursts_spare_a_fast_reader_the_freeze_check(guest):
    """A freeze check would delay the samples, and at 20 us it can cost one."""
    address = start(guest)
    reads, writes = map(int, guest.run(f"""{flows({(address, "inbound_write"): RATE}, "5000 1")}
        pcmctl record -o run -d {address} -i 1ms -m inbound_write &
        until test -s run; do sleep 0.01; done
        sleep 0.1; xeonsim accesses >/dev/null; sleep 0.2; xeonsim accesses
        kill $!; wait""").stdout.split())
    assert reads > 200 and writes == 0


@one_cpu("icx-1s-nvme")
def test_a_counter_that_is_lent_to_the_clock_keeps_none_of_its_ticks(guest):
    for sample in samples(guest.run("modprobe pcmon; pcmctl watch ddio --format json -n 2").stdout):
        assert {one["value"] for one in rows(sample, "socket")[0]["metrics"].values()} <= {0, None}
        assert ddio_write(sample)["value"] == 0


@one_cpu("skx-1s")
def test_silence_is_an_exact_zero_and_proving_it_takes_two_writes_a_box(guest):
    address = devices(guest)[0].address
    accesses, *lines = guest.run("""
        modprobe pcmon; pcmctl watch pcie --format json --count 6 >out & sleep 1.5
        xeonsim accesses >/dev/null; sleep 4; xeonsim accesses; wait; cat out""").stdout.split("\n")
    found = samples("\n".join(lines))
    assert int(accesses.split()[1]) == 2 * 4 * len(rows(found[0], "stack"))
    for sample in found:
        assert (written_by(address)(sample)["status"], written_by(address)(sample)["value"]) == (
            "exact", 0)


@one_cpu("skx-1s")
def test_polling_for_contention_ends_when_the_other_program_has_gone(guest):
    start(guest)
    look = "xeonsim accesses >/dev/null; sleep 2; xeonsim accesses"
    before, during, after = (int(line.split()[0]) for line in guest.run(f"""
        pcmctl watch pcie >/dev/null & sleep 2.5; {look}
        xeonsim wrmsr 0 {UNITS["skx"][0]} {CLEAR_COUNTS}; sleep 2; {look}
        sleep 10; {look}; kill $!""").stdout.splitlines())
    assert before == after < during / 10
