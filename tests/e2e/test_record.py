# SPDX-License-Identifier: GPL-2.0-only
"""pcmctl record, from the model's traffic to what pcmctl report finds in the file."""

import re

import pytest

from traffic import devices, flows, moved, near, one_cpu, row_of, samples, seconds, value

pytestmark = one_cpu("icx-1s")

RATE = 12 * 10**9
INBOUND = "--metrics inbound_write,inbound_read"
RECORD = "pcmctl record -o run"


@pytest.fixture
def nic(guest):
    """A device's address, with the module loaded and no recording there."""
    guest.run("rm -f run ran; modprobe pcmon budget_percent=50")
    return devices(guest)[0].address


def flow(address, rate=RATE, burst=""):
    return flows({(address, "inbound_write"): rate}, burst)


def recorded(guest, path="run", cut=False):
    _, output, errors = guest.run(f"pcmctl report {path} --format json")
    assert ("cut short" in errors) == cut
    found = samples(output)
    rates = [sample for sample in found if sample["kind"] == "rate"]
    assert all(one["end_ns"] == other["start_ns"] for one, other in zip(rates, rates[1:]))
    return found


def written(sample, address):
    return value(row_of(sample, address), "inbound_write")


@one_cpu("skx-1s", "icx-1s")
def test_bursts_at_20us_lose_nothing(guest, nic, timing_bound):
    errors = guest.run(f"""xeonsim cost 1000; {flow(nic, burst="1700 200")}
        {RECORD} -d {nic} {INBOUND} --interval 20us --duration 20ms""").stderr
    found = recorded(guest)
    with timing_bound:
        assert "recorded 1000 samples over 20 ms, one every 20 us (asked: 20 us), 0 lost" in errors
        assert len(found) == 1000 and not any(sample["lost"] for sample in found)
    assert {metric["status"] for sample in found
            for metric in row_of(sample, nic)["metrics"].values()} == {"exact"}
    counted = [written(sample, nic) * seconds(sample) for sample in found]
    expected = moved(guest, nic, "inbound_write", found)
    assert sum(counted) == pytest.approx(sum(expected), rel=0.03)
    with timing_bound:  # a counter is read within 5 us of the sample's time
        assert counted == pytest.approx(expected, abs=RATE * 5e-6)
        assert max(written(sample, nic) for sample in found) == pytest.approx(RATE, rel=0.05)


def test_a_trigger_keeps_the_samples_around_the_event(guest, nic):
    errors = guest.run(f"""{flow(nic, 10**9)}
        {RECORD} -d {nic} --trigger 'inbound_write>10GB/s' --before 19.5ms --after 9.5ms &
        sleep 1; test ! -s run; {flow(nic)}
        wait $!""").stderr
    above = [written(sample, nic) > 10**10 for sample in recorded(guest)]
    assert above == [False] * 19 + [True] * 11
    assert re.search(r"trigger fired after .* inbound_write was 1\d.\d GB/s on 0000:", errors)
    assert "recorded 30 samples" in errors and "shorter" not in errors


def test_a_trigger_tells_that_it_never_fired_and_that_memory_ran_out(guest, nic):
    errors = guest.run(f"""{RECORD} -d {nic} --trigger 'inbound_write>1GB/s' --history 2kB \\
        --duration 200ms""").stderr
    assert "never fired" in errors and "raise --history" in errors
    assert 5 < len(recorded(guest)) < 50


def test_a_command_is_sampled_and_totalled(guest, nic):
    status, output, _ = guest.run(f"""{flow(nic)}
        {RECORD} -d {nic} -i 10ms -- sh -c 'echo out; sleep 0.3; exit 7'""", check=False)
    *rates, totals = recorded(guest)
    assert (status, output) == (7, "out\n")
    assert len(rates) >= 30 and written(rates[-1], nic) == near(RATE)
    assert rates[-1]["end_ns"] == totals["end_ns"]
    assert totals["kind"] == "total" and written(totals, nic) == near(RATE * seconds(totals))


@pytest.mark.parametrize("signal, status", [("INT", 0), ("KILL", 137)])
def test_a_signal_leaves_a_usable_file(guest, nic, signal, status):
    output = guest.run(f"""{flow(nic)}
        {RECORD} -d {nic} -i 10ms &
        until test -s run; do sleep 0.01; done
        sleep 1; kill -{signal} $!; wait $!; echo $?""", check=False).stdout
    found = recorded(guest, cut=signal == "KILL")
    assert int(output) == status
    assert len(found) >= 75 and written(found[-1], nic) == near(RATE)


def test_ctrl_c_keeps_the_samples_that_were_on_their_way(guest, nic, timing_bound):
    stopped_ns = int(guest.run(f"""{RECORD} -d {nic} {INBOUND} &
        until test -s run; do sleep 0.01; done
        kill -STOP $!; sleep 0.23; echo | stamp; kill -INT $!; kill -CONT $!; wait $!""").stdout)
    found = recorded(guest)
    assert not any(sample["lost"] for sample in found)
    with timing_bound:
        assert found[-1]["end_ns"] > stopped_ns


def test_a_peak_can_be_the_trigger(guest, nic):
    errors = guest.run(f"""{flow(nic, burst="300000 2000")}
        {RECORD} -d {nic} -i 100ms --resolution 1ms --trigger 'inbound_write_peak>10GB/s'""").stderr
    assert "inbound_write_peak was 12.0 GB/s" in errors


def test_a_full_disk_ends_the_run_and_leaves_a_usable_file(guest, nic):
    status, _, errors = guest.run(f"""{flow(nic)}
        mkdir -p small; mount -t tmpfs -o size=16k none small
        pcmctl record -o small/run -d {nic} {INBOUND}
        status=$?; cp small/run run; umount small; exit $status""", check=False)
    assert status == 1 and "No space left" in errors and "last whole sample" in errors
    found = recorded(guest, cut=True)
    assert len(found) > 100 and written(found[-1], nic) == near(RATE)


def test_samples_that_a_stopped_reader_loses_are_reported(guest, nic):
    """Without CAP_NET_ADMIN, the socket is no larger than rmem_max, and soon fills."""
    errors = guest.run(f"""{flow(nic)}
        limit=/proc/sys/net/core/rmem_max; usual=$(cat $limit); echo 16384 >$limit
        setpriv --bounding-set -net_admin {RECORD} -d {nic} {INBOUND} &
        until test -s run; do sleep 0.01; done
        echo $usual >$limit
        kill -STOP $!; sleep 2; kill -CONT $!; sleep 1; kill -INT $!; wait $!""").stderr
    gaps = samples(guest.run("""pcmctl report run --format json | grep -v '"lost":0,'""").stdout)
    assert f", {sum(gap['lost'] for gap in gaps)} lost" in errors
    for gap in gaps:
        assert seconds(gap) == near((gap["lost"] + 1) / 1000) and written(gap, nic) == near(RATE)


def test_a_device_that_leaves_changes_the_rows(guest, nic):
    guest.run(f"""{RECORD} -i 50ms {INBOUND} &
        until test -s run; do sleep 0.01; done
        xeonsim remove {nic}; sleep 0.5; kill -INT $!; wait $!""")
    first, *_, last = guest.run("pcmctl report run --format json").stdout.splitlines()
    assert nic in first and nic not in last and '"scope":"port"' in last


def test_the_cpu_view_needs_no_module(guest):
    guest.run("rm -f run; pcmctl record -o run cpu -i 10ms -n 3")
    found = recorded(guest)
    assert len(found) == 3 and any(row["scope"] == "core" for row in found[0]["rows"])


def test_a_refusal_touches_no_file(guest, nic):
    guest.run("echo precious >old")
    for arguments, expected, cause in (
        ("-o old", 1, "--force"),
        ("-o old --force -d eth99", 1, "eth99"),
        ("-o run -d eth99", 1, "eth99"),
        (f"-o run -d {nic} -i 20us -m inbound_write,inbound_read,outbound_read", 1, "counter"),
        ("-o missing/run -- touch ran", 1, "No such file"),
        ("-o run --trigger 'inbound>1G' -- touch ran", 2, "choose from inbound_write"),
        ("-o run --trigger 'inbound_write>80%'", 2, "percentage"),
        ("-o old --force --trigger 'core:inbound_write>1G'", 2, "no core row"),
        ("-o run --trigger inbound_write", 2, "in quotes"),
        ("-o run --before 1s", 2, "needs a --trigger"),
        ("-o run --save-arguments", 2, "needs a command"),
        ("-o run --duration soon", 2, "'soon'"),
        ("pcie", 2, "name a file"),
    ):
        status, output, errors = guest.run(f"pcmctl record -n 1 {arguments}", check=False)
        assert (status, output) == (expected, "") and cause in errors, arguments
        assert guest.run("test ! -e run; test ! -e ran; cat old").stdout == "precious\n"
    guest.run(f"pcmctl record -o old --force -n 2 -d {nic}")
    assert len(recorded(guest, "old")) == 2


def test_progress_is_shown_only_on_a_terminal(guest, nic):
    _, screens, errors = guest.run(f"""exec 3<>/dev/tty2
        stty rows 24 cols 120 <&3; printf '\\033c' >&3
        TERM=linux {RECORD} -d {nic} -i 10ms --duration 2s 2>&3 &
        until test -s run; do sleep 0.01; done
        sleep 1; cat /dev/vcs2; echo; wait $!; cat /dev/vcs2
        {RECORD} --force -d {nic} -i 10ms --duration 0.5s""")
    during, after = (screen.strip() for screen in screens.splitlines())
    assert re.fullmatch(r"recording: [01]\.\d s, \d+ samples, 0 lost, [\d.]+ kB", during)
    assert re.fullmatch(r"pcmctl: recorded 200 samples .* in 'run'", after)
    assert re.fullmatch(r"pcmctl: recorded 50 samples .*\n", errors)
