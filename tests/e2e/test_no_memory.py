# SPDX-License-Identifier: GPL-2.0-only
"""Each of the module's allocations fails in turn. The debug kernel looks for leaks at the end."""

from itertools import count

import pytest

from traffic import modprobe, samples
from truth import Readers, Truth, is_counted, wide_writes

pytestmark = pytest.mark.guest("spr-2s-tiny", kernel="6.12-debug")

FAILSLAB = "/sys/kernel/debug/failslab"
MODULES_START, MODULES_END = 0xffffffffa0000000, 0xffffffffff000000
DRIVE = "0000:0e:00.0"
DRIVE_DIR = f"/sys/bus/pci/devices/{DRIVE}"
CPU1 = "/sys/devices/system/cpu/cpu1/online"


class Allocations:
    """Fails one slab allocation that has the module on its stack, in whichever thread.

    The kernel fails it when its count of such allocations reaches `interval`. That count cannot be
    read or cleared, so it is known only just after a failure, and `interval` then holds it.
    kmemleak's own record of each allocation is left out: it would only add more runs.
    """

    def __init__(self, guest):
        self.guest = guest
        guest.run(f"""test -d {FAILSLAB} || mount -t debugfs none /sys/kernel/debug; cd {FAILSLAB}
            for cache in /sys/kernel/slab/*; do echo 1 >$cache/failslab; done
            echo 0 >/sys/kernel/slab/kmemleak_object/failslab; echo Y >cache-filter
            echo 0 >verbose; echo 0 >times; echo N >ignore-gfp-wait; echo 32 >stacktrace-depth
            echo {MODULES_START:#x} >require-start; echo {MODULES_END:#x} >require-end
            model=$(grep '\\[xeonsim]' /proc/kallsyms | grep -i ' t ' | cut -d' ' -f1 | sort)
            echo 0x$(echo "$model" | head -1) >reject-start
            echo 0x$(echo "$model" | tail -1) >reject-end; echo 100 >probability""")
        self.arm(1)
        self.use_up()

    def arm(self, nth):
        self.guest.run(f"""cd {FAILSLAB}; read -r count <interval
            echo $((count + {nth})) >interval; echo 1 >times""")

    def has_failed(self):
        return self.guest.run(f"read -r left <{FAILSLAB}/times; echo $left").stdout == "0\n"

    def use_up(self):
        while not self.has_failed():
            self.guest.run("modprobe pcmon; pcmctl status; rmmod pcmon", check=False)

    def fail_each(self, act, before=None, after=None):
        """Runs the action once for each allocation that it makes. Returns what it returned."""
        results = []
        for nth in count(1):
            print("allocation", nth)
            if before:
                before()
            self.arm(nth)
            results.append(act())
            if not self.has_failed():
                self.guest.run(f"echo 0 >{FAILSLAB}/probability")
                break
            if after:
                after()
        self.guest.run(f"killall -q pcmctl; rmmod pcmon; echo 100 >{FAILSLAB}/probability",
                       check=False)
        self.use_up()
        return results


@pytest.fixture
def allocations(guest):
    yield Allocations(guest)
    if guest.alive:
        guest.run(f"echo 0 >{FAILSLAB}/probability; echo 1 >{CPU1}")


def failed_clearly(result):
    assert not result.status or (result.status == 1 and "memory" in result.stderr.lower()), result
    return bool(result.status)


def test_loading_fails_clearly_or_finds_every_box(guest, allocations):
    def load():
        result = guest.run("modprobe pcmon", check=False)
        if failed_clearly(result):
            guest.run("test ! -e /sys/module/pcmon")
            return False
        # Without the filter, this would use up the failure.
        assert guest.run(f"""echo 0 >{FAILSLAB}/probability; {describe}
            echo 100 >{FAILSLAB}/probability""").stdout == whole
        return True

    describe = "pcmctl topology; pcmctl list; rmmod pcmon"
    whole = guest.run(f"echo 0 >{CPU1}; modprobe pcmon; {describe}").stdout
    loaded = allocations.fail_each(load)
    assert loaded.count(False) > 40 and loaded[-1]


@pytest.mark.parametrize("command", [
    "status", "reset",
    "watch pcie -n 1 -i 50ms -d eth0 -m inbound_write --resolution 10ms --threshold 50%",
    "watch ddio -s 0 -m itom_miss -i 1h -- true"])
def test_a_command_fails_clearly_and_leaves_nothing_behind(guest, allocations, command):
    def check_idle():
        assert guest.run("xeonsim controls").stdout == ""

    guest.run("modprobe pcmon budget_percent=25; sleep 0.3")
    failed = allocations.fail_each(
        lambda: failed_clearly(guest.run(f"timeout 60 pcmctl {command}", check=False)),
        after=check_idle)
    assert any(failed) and not failed[-1]
    assert set(wide_writes(guest)) == ({"global"} if command == "reset" else set())


def test_a_sample_that_cannot_be_sent_is_counted_as_lost(guest, allocations):
    truth = Truth(guest, "inbound_write")
    guest.run(modprobe(guest))
    readers = Readers(guest, f"{truth.watch()} --interval 500ms")
    readers.wait_for(is_counted)
    before = len(readers.samples()[0])
    allocations.arm(1)
    readers.wait_for(lambda _: allocations.has_failed())
    readers.wait_for(is_counted)
    found = readers.samples()[0]
    assert sum(sample["lost"] for sample in found[before:]) >= 1
    assert all(is_counted(sample) for sample in found)
    truth.check(*found)


def test_a_reader_is_told_of_an_unload_without_memory(guest, allocations):
    guest.run("modprobe pcmon")
    for nth in 1, 2:
        result = guest.run(f"""modprobe pcmon; timeout 60 pcmctl watch memory -i 1h & reader=$!
            until xeonsim controls | grep -q .; do sleep 0.1; done; sleep 0.5
            cd {FAILSLAB}; echo $(($(cat interval) + {nth})) >interval; echo 1 >times
            rmmod pcmon; wait $reader""", check=False)
        assert result.status == 1 and "unloaded" in result.stderr
        allocations.use_up()


@pytest.mark.parametrize("undo, do, sign", [
    # Under `xeonsim add` the model is on the stack, so no allocation of the hot-add would fail.
    pytest.param(f"test -e {DRIVE_DIR} || xeonsim add {DRIVE}; echo 1 >{DRIVE_DIR}/remove",
                 "echo 1 >/sys/bus/pci/rescan", DRIVE, id="device"),
    pytest.param(f"rmmod pcmon; echo 0 >{CPU1}; modprobe pcmon", f"echo 1 >{CPU1}",
                 "0000:8d:00.0", id="socket")])
def test_hotplug_is_tried_again_and_a_reader_follows_or_is_told(guest, allocations, undo, do, sign):
    def start():
        guest.run(f"""{undo}; sleep 0.2
            (pcmctl watch pcie -m inbound_write -i 1h --format json -- sh -c \
                'echo >ready; read -r _ <go' >out 2>errors || true; echo >ended) &
            read -r _ <ready""")

    def plug():
        """Returns whether the reader followed."""
        output = guest.run(f"""{do}; sleep 0.3; echo 0 >{FAILSLAB}/probability
            until pcmctl topology | grep -q {sign}; do sleep 0.2; done
            echo >go; read -r _ <ended
            echo 100 >{FAILSLAB}/probability; cat out; cat errors >&2""", timeout=120)
        if not output.stdout:
            assert "memory" in output.stderr
            return False
        assert sign in output.stdout and samples(output.stdout)
        return True

    guest.run("modprobe pcmon; mkfifo ready go ended")
    followed = allocations.fail_each(plug, before=start)
    assert followed.count(True) > 20 and False in followed and followed[-1]
