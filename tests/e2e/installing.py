# SPDX-License-Identifier: GPL-2.0-only
"""Builds the packages once for all tests, and installs them as docs/reference/install.md says."""

import functools
import os
import shlex
import shutil
from pathlib import Path

import pytest

import debian_packages
import initramfs
from common import REPO, call, fingerprint, locked
from traffic import devices, moved, near, row_of, samples, seconds, value

JOBS = f"-j{os.cpu_count()}"
BUILD = REPO / "build/install-tests"
TOOLS = Path(__file__).parent / "install"
VERSION = call("bash", "-c", '. ./dkms.conf; printf %s "$PACKAGE_VERSION"')
DIST = f"pcmon-{VERSION}"
FUTURE = "99.0.0-1-amd64"  # a kernel for which the module does not build
SHIPPED = [REPO / name for name in ("CHANGELOG.md", "Kbuild", "Makefile", "README.md", "dkms.conf",
                                    "cpudb", "docs", "include", "kmod", "packaging", "user")]
MODULE = [REPO / name for name in ("Kbuild", "dkms.conf", "cpudb", "include", "kmod")]


def kernel():
    return debian_packages.kernel("6.12")


def _built(name, inputs, build):
    """Returns a folder that build(folder) fills. It is rebuilt only when the inputs change."""
    folder, stamp = BUILD / name, BUILD / f"{name}.stamp"
    with locked(BUILD / f"{name}.lock"):
        wanted = fingerprint(inputs)
        if not (stamp.exists() and stamp.read_text() == wanted):
            stamp.unlink(missing_ok=True)
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir()
            build(folder)
            stamp.write_text(wanted)
    return folder


@functools.cache
def packages():
    """The folder of make deb's results, among them the tree that it built in."""
    def build(folder):
        call("make", "deb", f"BUILD={folder}")

    return _built("packages", SHIPPED, build) / "deb"


def deb(name):
    (found,) = packages().glob(f"{name}_*.deb")
    return found


@functools.cache
def rpms():
    """The folder of make rpm's results."""
    def build(folder):
        # RPM does not know of the libraries that dpkg has installed.
        call("make", "rpm", f"BUILD={folder}", f"RPMBUILD_FLAGS=--nodeps --load {TOOLS}/rpm-macros")

    return _built("rpms", [*SHIPPED, TOOLS / "rpm-macros"], build) / "rpm"


def rpm(name):
    (found,) = rpms().glob(f"{name}-{VERSION}-*.rpm")
    return found


def make_with_module(*arguments):
    """Runs make on the module that the guests load, which saves building another."""
    with locked(initramfs.BUILD / "lock"):
        call("make", JOBS, *arguments, f"KDIR={kernel().kdir}",
             f"MODULE_BUILD={initramfs.BUILD / kernel().release}/pcmon")


@functools.cache
def site():
    """A throwaway key, and the module's package signed with it."""
    def build(folder):
        call("openssl", "req", "-new", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj",
             "/CN=Throwaway key", "-keyout", "key.pem", "-out", "certificate.pem", cwd=folder)
        make_with_module("module-deb", f"BUILD={folder}", f"SIGN_KEY={folder}/key.pem",
                         f"SIGN_CERT={folder}/certificate.pem")

    return _built("site", [*MODULE, REPO / "packaging", kernel().vmlinux], build)


@functools.cache
def replay():
    """Records a build on the host, so that the guest's compiler can copy most objects from it."""
    def build(folder):
        (folder / "objects").mkdir()
        (folder / "bin").mkdir()
        for name in ("gcc-12", "x86_64-linux-gnu-gcc-12"):
            (folder / "bin" / name).symlink_to(TOOLS / "replay-gcc")
        call("env", f"PATH={folder}/bin:{os.environ['PATH']}", f"REPLAY={folder}/objects",
             "REPLAY_RECORD=yes", "make", JOBS, "module", f"BUILD={folder}",
             f"KDIR={kernel().kdir}")

    return _built("replay", [*MODULE, TOOLS / "replay-gcc", kernel().vmlinux], build)


def module_deb():
    (found,) = site().glob("module-deb/*.deb")
    return found


def in_debian(test):
    return pytest.mark.long(pytest.mark.guest("skx-1s", kernel="6.12", host_root=True)(test))


class Debian:
    """A Debian system inside the guest. It sees the host's files, and cannot change them."""

    def __init__(self, guest):
        self.guest = guest
        self.environment = (f"PATH={replay()}/bin:/usr/local/bin:/usr/sbin:/usr/bin "
                            f"REPLAY={replay()}/objects LC_ALL=C")
        self.enter = "chroot /debian"
        guest.run(f"/host{TOOLS}/make-root {kernel().kdir}")

    def run(self, script, check=True):
        return self.guest.run(f"{self.environment} {self.enter} /bin/sh -ec {shlex.quote(script)}",
                              check=check, timeout=1800)

    def start_systemd(self):
        """From here on, scripts run under it."""
        first = self.guest.run(f"/host{TOOLS}/start-systemd").stdout.strip()
        self.enter = f"chroot /debian nsenter --target {first} --pid --mount --root --wd"

    def install_kernel(self, release, hooks="postinst.d"):
        """What the maintainer scripts of Debian's kernel and headers packages do."""
        return self.run(f"run-parts --report --exit-on-error --arg={release} /etc/kernel/{hooks}",
                        check=False)

    def add_future_kernel(self):
        """Adds a kernel with today's headers, except for an include that cannot be found."""
        self.run(f"""
            mkdir -p /lib/modules/{FUTURE}/build && cd /lib/modules/{FUTURE}/build
            cp -s {kernel().kdir}/.config {kernel().kdir}/.kernelvariables .
            cp -Rs {kernel().kdir}/arch {kernel().kdir}/include {kernel().kdir}/M* .
            ln -s {kernel().kdir}/scripts {kernel().kdir}/tools .
            sed -i '$a #include <linux/removed_since.h>' include/generated/autoconf.h
            touch ../modules.dep""")

    def assert_failure_is_shown(self, stderr):
        log = f"/var/lib/dkms/pcmon/{VERSION}/failed-{FUTURE}.log"
        assert f"WARNING: pcmon {VERSION} could not be built or installed for {FUTURE}" in stderr
        assert log in stderr
        assert "linux/removed_since.h: No such file" in self.run(f"cat {log}").stdout
        assert FUTURE not in self.run("dkms status").stdout

    @functools.cached_property
    def device(self):
        address = devices(self.guest)[0].address
        self.guest.run(f"xeonsim flow {address} inbound_write 2000000000")
        return address

    def assert_shows_traffic(self):
        address = self.device
        found = samples(self.run("modprobe pcmon budget_percent=25\n"
                                 "pcmctl watch pcie --count 2 --format json\nrmmod pcmon").stdout)
        last = found[-1]
        (expected,) = moved(self.guest, address, "inbound_write", [last])
        assert expected > 10**9
        assert value(row_of(last, address), "inbound_write") == near(expected / seconds(last))

    def leftovers(self):
        """Whatever is named after the project, outside /tmp, among all that was written."""
        hidden = " ".join(f"/debian/{folder}/" for folder in (
            "etc/kernel", "etc/systemd/system", "lib/modules", "usr/local", "var/lib/dkms"))
        return self.guest.run(
            f"find /changes/upper {hidden} -path /changes/upper/tmp -prune -o"
            " \\( -name '*pcmon*' -o -name '*pcmctl*' \\) -print\n"
            "grep -l pcmon /debian/lib/modules/*/modules.dep || true").stdout.split()
