# SPDX-License-Identifier: GPL-2.0-only
"""Each problem is set up in the guest for real, and pcmctl doctor must name it and give a hint."""

import base64

import pytest

import kernels
from common import call
from initramfs import BUILD
from traffic import AS_USER, one_cpu

pytestmark = one_cpu("skx-1s")

MODULE = "$(modinfo -F filename pcmon)"


def doctor(guest, script="pcmctl doctor"):
    """Returns doctor's problems and notes, each on one line with its hint."""
    status, output, errors = guest.run(script, check=False)
    findings = [" ".join(finding.split())
                for finding in output.replace("\n ", " ").splitlines()]
    problems = [finding for finding in findings if finding.startswith("PROBLEM")]
    assert status == bool(problems), errors
    return problems, " ".join(finding for finding in findings if finding.startswith("note"))


def assert_problem(guest, script, cause, hint):
    (problem,), _ = doctor(guest, script)
    assert cause in problem and hint in problem


def in_private_mounts(script):
    return f"unshare -m sh -ec '{script}'"


def test_a_healthy_host_has_no_problem_and_no_register_written(guest):
    guest.run("modprobe pcmon; xeonsim accesses")
    assert doctor(guest)[0] == []
    assert guest.run("xeonsim accesses").stdout.split()[1] == "0"


def test_a_module_that_is_not_loaded_stays_so(guest):
    assert_problem(guest, "pcmctl doctor", "not loaded", "sudo modprobe pcmon")
    guest.run("test ! -e /sys/module/pcmon")


@pytest.mark.parametrize("state, hint", [
    ("true", "install pcmon-dkms and linux-headers-6.12"),
    ("mount -t tmpfs none /etc; touch /etc/redhat-release", "and kernel-devel-6.12"),
    ("mkdir -p $dkms/1; touch $dkms/1/failed-4.0.log", "DKMS will build it"),
    ("mkdir -p $dkms $headers; touch $headers/Makefile", "sudo dkms install pcmon/"),
    ("mkdir -p $dkms/1; touch $dkms/1/failed-$(uname -r).log", "pcmon/1/failed-6.12")])
def test_no_module_for_this_kernel(guest, state, hint):
    release = guest.run("uname -r; mkdir -p /var").stdout.strip()
    assert_problem(guest, in_private_mounts(f"""
        mount -t tmpfs none /lib/modules; mount -t tmpfs none /var
        dkms=/var/lib/dkms/pcmon headers=/lib/modules/$(uname -r)/build
        {state}; pcmctl doctor"""),
                   f"no pcmon module for this kernel, {release}", hint)


def test_containers(guest):
    assert_problem(guest, in_private_mounts(
        "mount -t tmpfs none /lib/modules; container=podman pcmctl doctor"),
        "its host has not loaded", "on the host")
    assert_problem(guest, f"modprobe pcmon; unshare -n {AS_USER} pcmctl doctor", "no permission",
                   "CAP_PERFMON")


def test_no_permission(guest):
    assert_problem(guest, f"modprobe pcmon; {AS_USER} pcmctl doctor", "no permission",
                   "CAP_PERFMON")


def test_counters_in_use_and_registers_that_fault(guest):
    guest.run("modprobe pcmon; modprobe msr; xeonsim wrmsr 0 0xa68 0x400001")
    assert_problem(guest, "pcmctl doctor", "in use or frozen on PCIe0 of socket 0", "stop perf")
    assert_problem(guest, "xeonsim reset; xeonsim fault ones 0 iio2; pcmctl doctor",
                   "PCIe1 of socket 0 do not answer", "firmware")


@pytest.mark.long
def test_no_room_for_another_reader(guest):
    assert_problem(guest, """modprobe pcmon
        for reader in $(seq 64); do pcmctl watch memory -i 1h >/dev/null 2>&1 & done
        until pcmctl status | grep -q "64 of"; do sleep 1; done; pcmctl doctor""",
                   "all 64 subscriptions", "pcmctl status")


def test_an_older_module_that_is_still_loaded(guest):
    version = guest.run("modinfo -F version pcmon").stdout.strip()
    older = "0" * (len(version) - 2) + ".0"
    (module,) = (BUILD / kernels.get(guest.boot.kernel).release).glob("*/pcmon.ko")
    stripped = BUILD / "older.ko"
    call("strip", "--strip-debug", "-o", stripped, module)
    guest.put("old.b64", base64.encodebytes(
        stripped.read_bytes().replace(f"{version}\0".encode(), f"{older}\0".encode())).decode())
    (problem,), notes = doctor(guest, "base64 -d old.b64 >old.ko; insmod old.ko; pcmctl doctor")
    assert f"do not match: module {older}, libpcmon {version}" in problem
    assert "modprobe -r pcmon" in notes


def test_the_sysctl_that_forbids_core_metrics_is_named_when_it_does(guest):
    service = f"{AS_USER} --inh-caps +perfmon --ambient-caps +perfmon"
    guest.run("modprobe pcmon")
    for level in 2, 3:  # Debian's default comes last, to stay
        guest.run(f"echo {level} >/proc/sys/kernel/perf_event_paranoid")
        status, output, _ = guest.run(f"{service} pcmctl watch cpu -n 1 -f json", check=False)
        forbidden = status != 0 or "perf_event_paranoid" in output
        problems, notes = doctor(guest, f"{service} pcmctl doctor")
        assert not problems
        assert ("kernel.perf_event_paranoid=2" in notes) == forbidden == (level == 3)


@pytest.mark.not_on_debug_kernel("it checks no signatures")
def test_a_rejected_signature(guest, tmp_path):
    call("openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", "/CN=A site's key",
         "-keyout", "key.pem", "-out", "key.pem", cwd=tmp_path)
    (tmp_path / "signed").touch()
    call(kernels.get("6.12").kdir / "scripts/sign-file", "sha256", "key.pem", "key.pem",
         "signed", cwd=tmp_path)
    guest.put("signature", base64.encodebytes((tmp_path / "signed").read_bytes()).decode())
    try:
        guest.run("echo 1 >/sys/module/module/parameters/sig_enforce; ! modprobe pcmon")
        assert_problem(guest, "pcmctl doctor", "unsigned", "mokutil")
        guest.run(f"base64 -d signature >>{MODULE}; ! modprobe pcmon")
        assert_problem(guest, "pcmctl doctor", "no key of 'A site's key'", "mokutil")
    finally:
        guest.close()


@pytest.mark.guest("unknown-1s", kernel="6.12")
def test_an_unsupported_cpu(guest):
    assert_problem(guest, "modprobe pcmon; pcmctl doctor", "GenuineIntel-6-FE-0", "supported Xeon")


@pytest.mark.guest("vm-1s", kernel="6.1")
def test_a_virtual_machine_is_named_with_or_without_the_module(guest):
    assert any("virtual machine" in problem for problem in doctor(guest)[0])
    assert_problem(guest, "modprobe pcmon; pcmctl doctor", "virtual machine", "on the host")
