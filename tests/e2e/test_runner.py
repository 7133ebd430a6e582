# SPDX-License-Identifier: GPL-2.0-only
"""The runner and the guest fixture: a failure that they miss would let any test pass."""

import os
import pty
import subprocess
import termios

import pytest

import kernels
from common import call
from session import RUNNER, Boot, Guest, GuestError

FAILED = 125

MODULE = """
#include <linux/module.h>
#include <linux/slab.h>
#include <asm/msr.h>

static int __init misbehave(void)
{
    %s;
    return 0;
}
module_init(misbehave);

static void __exit leave(void) {}
module_exit(leave);
MODULE_LICENSE("GPL");
"""


def build_module(folder, name, statement, kernel="6.12"):
    (folder / f"{name}.c").write_text(MODULE % statement)
    (folder / "Kbuild").write_text(f"obj-m := {name}.o\n")
    call("make", "-C", kernels.get(kernel).kdir, f"M={folder}")
    call("objcopy", "--strip-debug", folder / f"{name}.ko")
    return folder / f"{name}.ko"


@pytest.fixture(scope="module")
def false_pcmon(tmp_path_factory, pytestconfig):
    """Builds a module named pcmon that overwrites an IIO count, which pcmon must never do."""
    return build_module(tmp_path_factory.mktemp("false"), "pcmon", "wrmsrl(0xa41, 0)",
                        pytestconfig.getoption("kernel") or "6.12")


def run(command, *options, stdin=b""):
    return subprocess.run([RUNNER, "--machine", "skx-1s", *options, "--", command],
                          input=stdin, capture_output=True)


def test_streams_and_status_pass_through_unchanged():
    data = bytes(range(256)) * 2000
    done = run("sleep 1000 & cat; echo complaint >/dev/stderr; exit 7", stdin=data)
    assert (done.returncode, done.stderr) == (7, b"complaint\n")
    assert done.stdout == data


def test_a_hang_fails():
    done = run("sleep 1000", "--timeout", "1")
    assert done.returncode == FAILED
    assert b"hangs" in done.stderr


def test_a_guest_that_stops_early_fails():
    done = run("poweroff -f")
    assert done.returncode == FAILED
    assert b"stopped before the command ended" in done.stderr


def test_a_kernel_warning_fails_and_is_shown(tmp_path):
    module = build_module(tmp_path, "warn", 'WARN(1, "provoked")')
    done = run("insmod warn.ko; true", "--copy", module)
    assert done.returncode == FAILED
    assert b"provoked" in done.stderr and b"misbehave" in done.stderr


def test_an_illegal_access_fails_the_run(false_pcmon):
    done = run("insmod pcmon.ko", "--copy", false_pcmon)
    assert done.returncode == FAILED
    assert b"illegal register accesses" in done.stderr and b"MSR 0xa41" in done.stderr


@pytest.mark.guest("skx-2s", kernel="6.12")
def test_an_illegal_access_fails_the_reset_that_ends_a_test(guest, false_pcmon):
    guest.put("pcmon.ko", false_pcmon.read_bytes())
    guest.run("insmod pcmon.ko")
    with pytest.raises(GuestError, match="MSR 0xa41"):
        guest.reset()


def test_a_complaint_without_a_panic_fails_the_script_that_caused_it():
    guest = Guest(Boot("skx-1s", "6.1"))
    with pytest.raises(GuestError, match="BUG: provoked"):
        guest.run("echo '<3>BUG: provoked' >/dev/kmsg")
    assert not guest.alive


def test_a_terminal_passes_on_its_size_and_ctrl_c(monkeypatch):
    # These would override the terminal's size.
    monkeypatch.setenv("LINES", "")
    monkeypatch.setenv("COLUMNS", "")
    ours, theirs = pty.openpty()
    termios.tcsetwinsize(ours, (33, 111))
    command = "trap 'exit 9' INT; test -t 1 && stty size && while :; do sleep 1; done"
    with subprocess.Popen([RUNNER, "--machine", "skx-1s", "--terminal", "--", command],
                          stdin=theirs, stdout=theirs) as runner, open(ours, "r+b", 0) as terminal:
        os.close(theirs)
        assert terminal.readline() == b"33 111\r\n"
        terminal.write(b"\x03")
        assert runner.wait() == 9


@pytest.mark.parametrize("options, message", [
    (["--machine", "no-such"], b"no machine 'no-such'"),
    (["--machine", "skx-2s", "--virtual-time"], b"one CPU"),
    (["--copy", "/no/such"], b"no file /no/such"),
])
def test_impossible_requests_are_refused(options, message):
    done = run("true", *options)
    assert (done.returncode, done.stdout) == (FAILED, b"")
    assert message in done.stderr


@pytest.mark.guest("skx-1s", kernel=kernels.DEBUG, virtual_time=True)
def test_the_debug_kernel_finds_a_leak(guest, tmp_path):
    module = build_module(tmp_path, "leak", "for (int i = 0; i < 9; i++) (void)!kzalloc(99, "
                          "GFP_KERNEL)", guest.boot.kernel)
    assert not guest.leaks()
    guest.put("leak.ko", module.read_bytes())
    guest.run("insmod leak.ko; rmmod leak")
    assert "unreferenced object" in guest.leaks()
    guest.close()


@pytest.mark.guest("skx-1s", kernel=kernels.DEBUG, virtual_time=True)
@pytest.mark.parametrize("statement, complaint", [
    ("char *volatile p = kmalloc(8, GFP_KERNEL); kfree(p); READ_ONCE(*p)", "KASAN"),
    ("volatile int bits = 40; bits = 1 << bits", "UBSAN"),
    ("static DEFINE_MUTEX(a); mutex_lock(&a); mutex_lock(&a)", "recursive locking"),
    ("preempt_disable(); might_sleep(); preempt_enable()", "sleeping function")])
def test_the_debug_kernel_complains(guest, tmp_path, statement, complaint):
    guest.put("bad.ko", build_module(tmp_path, "bad", statement, guest.boot.kernel).read_bytes())
    with pytest.raises(GuestError, match=complaint):
        guest.run("insmod bad.ko")


@pytest.mark.guest("skx-2s")
def test_the_guest_is_the_machine_asked_for(guest):
    assert guest.run("uname -r").stdout.strip() == kernels.get(guest.boot.kernel).release
    assert guest.run("uname -r").stdout.startswith(guest.boot.kernel.split("-")[0] + ".")
    assert ("PREEMPT_RT" in guest.run("uname -v").stdout) == guest.boot.kernel.endswith("-rt")
    packages = guest.run("cat /sys/devices/system/cpu/cpu*/topology/physical_package_id").stdout
    assert set(packages.split()) == {"0", "1"}
    assert guest.run("cat /sys/devices/system/node/online").stdout == "0-1\n"
    assert "hypervisor" not in guest.run("cat /proc/cpuinfo").stdout


@pytest.mark.guest("skx-2s")
def test_a_failing_command_fails_a_checked_script(guest):
    with pytest.raises(GuestError, match="exit status 1"):
        guest.run("false; true")
    assert guest.run("printf a; printf b >&2; exit 3", check=False) == (3, "a", "b")


@pytest.mark.guest("skx-2s")
def test_a_reset_leaves_nothing_behind(guest):
    guest.put("file", b"\0\n" * 40)
    assert guest.run("cat file").stdout == "\0\n" * 40
    guest.run("modprobe -a pcmon msr; sleep 1000 &")
    guest.reset()
    assert guest.run("ls -A /tmp; pidof sleep; grep -E '^(pcmon|msr) ' /proc/modules",
                     check=False).stdout == ""


@pytest.mark.guest("skx-1s", virtual_time=True)
def test_virtual_time_skips_an_idle_hour(guest):
    before, after = guest.run("date +%s; sleep 3600; date +%s").stdout.split()
    assert int(after) - int(before) in (3600, 3601)


@pytest.mark.guest("skx-2s", kernel="6.12", host_root=True)
def test_the_hosts_programs_run_but_its_files_cannot_be_written(guest):
    assert guest.run("python3 -c 'print(6 * 7)'").stdout == "42\n"
    guest.run("echo 'int main(void) { return 0; }' >empty.c; gcc empty.c; ./a.out")
    assert "Read-only" in guest.run("touch /src/Makefile", check=False).stderr
