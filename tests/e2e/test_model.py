# SPDX-License-Identifier: GPL-2.0-only
"""The model counts as hardware would, so a wrong driver gets a wrong count or is reported."""

import subprocess
from collections import namedtuple
from pathlib import Path

import pytest

pytestmark = pytest.mark.guest("skx-1s", "icx-1s", virtual_time=True)
# For the model's own logic, as opposed to the ways in which the kernel reaches it.
ONE_KERNEL = pytest.mark.guest("skx-1s", "icx-1s", virtual_time=True, kernel="6.12")

ENABLE, RESET, EDGE, OVERFLOW, INVERT = (1 << bit for bit in (22, 17, 18, 20, 23))
FREEZE, GLOBAL_CONTROL, WRAP = 1 << 8, 0x700, 1 << 48
SUSPECT = "/sys/module/xeonsim/parameters/suspect"

# A device, its stack's box and that box's MSR, another stack's, and the lowest bit of fc_mask.
Stack = namedtuple("Stack", "device name box other_box class_shift")
STACKS = {
    "skx": Stack("0000:18:00.0", "iio1", 0xA60, 0xA80, 44),
    "icx": Stack("0000:4b:00.0", "iio3", 0xAE0, 0xB00, 48),
}


@pytest.fixture
def stack(guest):
    guest.run("modprobe msr")
    return STACKS[guest.boot.machine[:3]]


def control(stack, umask=0x01, parts=1, classes=7, enable=ENABLE):
    """By default, the inbound writes of part 0."""
    return 0x83 | umask << 8 | enable | parts << 36 | classes << stack.class_shift


def numbers(guest, script):
    return [int(word, 0) for word in guest.run(script).stdout.split()]


def count(guest, stack, word, counter=0, box=None, then=""):
    """What a counter gains while the device writes memory, and the true count."""
    box = box or stack.box
    before, moved_before, after, moved_after = numbers(guest, f"""
        look() {{
            xeonsim rdmsr 0 {box + 1 + counter}
            xeonsim moved {stack.device} inbound_write
        }}
        xeonsim wrmsr 0 {box + 8 + counter} {word}
        {then}
        look
        xeonsim flow {stack.device} inbound_write 3000000000
        sleep 10
        xeonsim flow {stack.device} inbound_write 0
        look""")
    true = moved_after // 4 - moved_before // 4
    assert true == pytest.approx(10 * 3e9 / 4, rel=0.02)
    return (after - before) % WRAP, true


def violations(guest, option="--all"):
    status, stdout, _ = guest.run(f"xeonsim violations {option}", check=False)
    assert status == (1 if stdout else 0)
    return stdout


def test_the_right_control_counts_every_four_bytes(guest, stack):
    counted, true = count(guest, stack, control(stack))
    assert counted == true
    assert violations(guest) == ""
    assert guest.run("xeonsim controls").stdout == f"0 {stack.name} 0 {control(stack):#x}\n"
    assert guest.run("xeonsim reset; xeonsim controls").stdout == ""


@ONE_KERNEL
def test_a_wrong_field_or_stack_counts_nothing(guest, stack):
    for wrong in ({"umask": 0x04}, {"parts": 2}, {"classes": 0}, {"enable": 0}):
        assert count(guest, stack, control(stack, **wrong))[0] == 0, wrong
    assert count(guest, stack, control(stack), box=stack.other_box)[0] == 0


@ONE_KERNEL
def test_threshold_edge_and_invert_count_something_else(guest, stack):
    for bits in (1 << 24, EDGE, INVERT):
        counted, true = count(guest, stack, control(stack) | bits)
        assert counted != pytest.approx(true, rel=0.1)


@ONE_KERNEL
def test_a_wrong_counter_counts_nothing_and_is_reported(guest, stack):
    assert count(guest, stack, control(stack), counter=2)[0] == 0
    assert "this counter cannot count this event" in violations(guest)
    assert violations(guest, "") == ""


def test_reserved_bits_and_absent_registers_are_reported(guest, stack):
    assert guest.run("xeonsim rdmsr 0 0x3000", check=False).status == 1
    assert violations(guest) == ""
    assert guest.run("xeonsim wrmsr 0 0x3000 1", check=False).status == 1
    guest.run(f"xeonsim wrmsr 0 {stack.box + 8} {control(stack) | 1 << 60}")
    absent, reserved = violations(guest).splitlines()
    assert "MSR 0x3000: no such register" in absent
    assert "reserved bits" in reserved


@ONE_KERNEL
def test_a_freeze_stops_the_count_until_it_is_lifted(guest, stack):
    for register, freeze, unfreeze in (stack.box, FREEZE, 0), (GLOBAL_CONTROL, 1 << 63, 1 << 61):
        write = f"xeonsim wrmsr 0 {register}"
        assert count(guest, stack, control(stack), then=f"{write} {freeze}")[0] == 0
        counted, true = count(guest, stack, control(stack), then=f"{write} {unfreeze}")
        assert counted == true


@ONE_KERNEL
def test_counts_start_anywhere_and_reset_bits_clear_them(guest, stack):
    first, second, *cleared = numbers(guest, f"""
        xeonsim rdmsr 0 {stack.box + 1}; xeonsim rdmsr 0 {stack.box + 2}
        xeonsim wrmsr 0 {stack.box + 8} {control(stack) | RESET}; xeonsim rdmsr 0 {stack.box + 1}
        xeonsim wrmsr 0 {stack.box} 3
        xeonsim rdmsr 0 {stack.box + 2}; xeonsim rdmsr 0 {stack.box + 8}""")
    assert len({0, first, second}) == 3
    assert cleared == [0, 0, 0]


@ONE_KERNEL
def test_a_preset_counter_wraps(guest, stack):
    assert numbers(guest, f"xeonsim preset 1000; xeonsim rdmsr 0 {stack.box + 1}") == [WRAP - 1000]
    _, true = count(guest, stack, control(stack))
    assert numbers(guest, f"xeonsim rdmsr 0 {stack.box + 1}") == [true - 1000]


@ONE_KERNEL
def test_moved_is_exact_over_days_and_bursts(guest, stack):
    flow, moved = (f"xeonsim {verb} {stack.device} inbound_read" for verb in ("flow", "moved"))
    start, day = 10**15, 86400 * 10**9
    assert numbers(guest, f"{flow} {2**41}; {moved} {start} {start + 30 * day}") == [
        2**41 * 86400 * 30]
    windows = " ".join(f"{start + n * 10**6} {start + (n + 1) * 10**6}" for n in range(100))
    amounts = numbers(guest, f"{flow} {10**9} 100000 2000; {moved} {windows}")
    assert sum(amounts) == 2 * 10**6
    assert amounts.count(0) in (97, 98)


@ONE_KERNEL
def test_a_burst_starts_with_the_flow(guest, stack):
    assert numbers(guest, f"""
        xeonsim flow {stack.device} outbound_write 1000000 10000000 2000
        sleep 1; xeonsim moved {stack.device} outbound_write""") == [2000]


def test_accesses_are_counted_and_take_the_time_asked(guest, stack):
    reads, writes, spent, *afterwards = numbers(guest, f"""
        xeonsim cost 20000
        xeonsim rdmsr 0 {stack.box + 1} >/dev/null; xeonsim rdmsr 0 {stack.box + 8} >/dev/null
        xeonsim wrmsr 0 {stack.box + 8} 0
        xeonsim accesses; xeonsim spent; xeonsim accesses; xeonsim spent""")
    assert (reads, writes, afterwards) == (2, 1, [0, 0, 0])
    assert spent == pytest.approx(60000, rel=0.01)


def test_faults_reach_the_named_box_only(guest, stack):
    read, read_other = (f"xeonsim rdmsr 0 {box + 1}" for box in (stack.box, stack.other_box))
    healthy, other = numbers(guest, f"{read}; {read_other}")
    for fault, value in ("zero", 0), ("ones", 2**64 - 1), ("none", healthy):
        script = f"xeonsim fault {fault} 0 {stack.name}; {read}; {read_other}"
        assert numbers(guest, script) == [value, other]
    assert guest.run(f"xeonsim fault fault; {read_other}", check=False).status == 1
    assert numbers(guest, f"xeonsim reset; {read}") == [healthy]


def as_pcmon(guest, module, script):
    """Applies pcmon's rules to another module while the script runs, and returns its violations."""
    guest.run(f"echo {module} >{SUSPECT}; modprobe {module}; echo pcmon >{SUSPECT}\n{script}")
    report = violations(guest, "")
    guest.run(f"rmmod {module}; xeonsim reset")
    return report


def test_pcmon_is_held_to_stricter_rules(guest, stack):
    writes = {
        "a count": (stack.box + 1, 0),
        "a reset bit": (stack.box + 8, control(stack) | RESET),
        "overflow enable": (stack.box + 9, control(stack) | OVERFLOW),
        "a box-wide control": (stack.box, 0),
        "a global control": (GLOBAL_CONTROL, 1 << 61),
    }
    script = "".join(f"xeonsim wrmsr 0 {address} {value}\n" for address, value in writes.values())
    guest.run(script + "rmmod msr")
    assert violations(guest) == ""
    lines = as_pcmon(guest, "msr", script).splitlines()
    assert [line.split(": ")[3].removesuffix(" (1 times)") for line in lines] == list(writes)


def test_a_module_that_calls_the_model_directly_is_recognised(guest):
    """Linux's driver resets every box when it loads."""
    assert "a box-wide control" in as_pcmon(guest, "intel_uncore", "")


@ONE_KERNEL
def test_bad_commands_are_refused_with_the_reason(guest, stack):
    for command, reason in {
        "flow 0000:99:00.0 inbound_write 1": "no device is at '0000:99:00.0'",
        f"flow {stack.device} sideways 1": "choose from: inbound_write",
        f"flow {stack.device} inbound_write {2**41 + 1}": "BYTES_PER_S must be",
        f"flow {stack.device} inbound_write 1 10 11": "ON_US must be",
        f"moved {stack.device} inbound_write 5": "END_NS is missing",
        "fault zero 0 iio9": "no box is named 'iio9'",
        "reset now": "unexpected 'now'",
        "load /etc/machine": "already loaded",
    }.items():
        status, stdout, stderr = guest.run(f"xeonsim {command}", check=False)
        assert (status, stdout) == (2, "") and reason in stderr


@pytest.mark.guest("vm-1s", kernel="6.1")
@pytest.mark.guest("unknown-1s", kernel="6.12")
def test_machines_without_an_uncore_fault(guest):
    assert guest.run("modprobe msr; xeonsim reset; xeonsim devices").stdout == ""
    for address in 0x300, 0xA41:
        assert "cannot read MSR" in guest.run(f"xeonsim rdmsr 0 {address}", check=False).stderr


@pytest.mark.guest("skx-2s", "icx-2s")
def test_linux_sees_each_device_below_its_port_and_on_its_node(guest):
    for line in guest.run("xeonsim devices").stdout.splitlines():
        address, port, socket = line.split()
        assert guest.run(f"cd /sys/bus/pci/devices/{port}/{address}; cat numa_node "
                         "current_link_width").stdout.split() == [socket, "16"]
    names = guest.run("cd /sys/bus/pci/devices; ls -d */net/eth0 */nvme/nvme0").stdout
    assert len(names.split()) == 2


@pytest.mark.guest("icx-1s-switch", virtual_time=True, kernel="6.12")
def test_switches_domains_and_slow_links(guest):
    assert guest.run("xeonsim devices").stdout.splitlines() == [
        "0000:19:00.0 0000:16:02.0 0", "0000:1a:00.0 0000:16:02.0 0",
        "0000:32:00.0 0000:30:04.0 0", "0001:17:00.0 0001:16:02.0 0"]
    guest.run("cd /sys/bus/pci/devices; test -d 0001:16:02.0/0001:17:00.0/net;"
              "test -d 0000:16:02.0/0000:17:00.0/0000:18:01.0/0000:1a:00.0/nvme")
    assert "Speed 8GT/s, Width x8" in guest.run("lspci -vvs 0000:16:02.0").stdout
    slow = guest.run("lspci -vvs 0000:32:00.0").stdout
    assert "Speed 2.5GT/s (downgraded), Width x4 (downgraded)" in slow
    assert "MaxPayload 512 bytes, MaxReadReq" in slow


def test_a_malformed_machine_file_is_refused(tmp_path):
    machine = tmp_path / "machine"
    machine.write_text("cpu 6 85 4\nsocket 0\nstack 1 0000:17\nport 0 gen3 x16\nport 2 gen3 x4\n")
    result = subprocess.run([Path(__file__).parents[1] / "vm/run", "--machine", machine, "--",
                             "true"], capture_output=True, text=True, check=False)
    assert result.returncode != 0
    assert ":5: 'port 2 gen3 x4': the lanes for x4 are not free" in result.stderr
