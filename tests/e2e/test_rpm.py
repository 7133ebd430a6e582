# SPDX-License-Identifier: GPL-2.0-only
"""make rpm's packages, and DKMS as RPM distributions set it up. Debian's rpm installs them."""

import re

import pytest

import debian_packages
from common import call
from installing import (DIST, FUTURE, TOOLS, VERSION, Debian, in_debian, kernel, packages, rpm,
                        rpms)

pytestmark = [pytest.mark.long, pytest.mark.xdist_group("rpm")]

# Each package, and its counterpart on Debian.
PACKAGES = {"pcmctl": "pcmctl", "pcmon-dkms": "pcmon-dkms", "libpcmon1": "libpcmon1",
            "libpcmon-devel": "libpcmon-dev"}
# RPM does not know of the libraries that dpkg has installed. Its scriptlets keep the PATH, which
# leads to the stand-in for the compiler.
RPM = 'rpm --dbpath /tmp/rpmdb --nodeps --define "_install_script_path $PATH"'
SERVICE = "pcmon-exporter.service"


def query(name, *options):
    return call("rpm", "--query", *options, "--package", rpm(name)).splitlines()


def test_rpmlint_has_no_complaint():
    output = call("rpmlint", "--strict", "--config", TOOLS / "rpmlint.toml",
                  *map(rpm, [*PACKAGES, "pcmon"]))
    assert "5 packages and 0 specfiles checked; 0 errors, 0 warnings" in output


@pytest.mark.parametrize("name", PACKAGES)
def test_each_package_has_the_files_of_debians(name):
    def file_names(lines):
        paths = [line.split(" -> ")[0].split()[-1] for line in lines if line[0] in "-l"]
        return sorted(path.rsplit("/", 1)[1] for path in paths
                      if not re.search(r"/(doc|licenses|\.build-id)/|/etc/kernel/", path))

    (deb,) = packages().glob(f"{PACKAGES[name]}_*.deb")
    expected = file_names(call("dpkg-deb", "--contents", deb).splitlines())
    assert expected and file_names(query(name, "--list", "--verbose")) == expected


def test_the_programs_only_suggest_the_module():
    assert query("pcmctl", "--suggests") == ["pcmon-dkms"]
    assert "libpcmon.so.1()(64bit)" in query("pcmctl", "--requires")
    assert "libpcmon.so.1()(64bit)" in query("libpcmon1", "--provides")
    for name in ("pcmctl", "libpcmon1", "libpcmon-devel"):
        assert "dkms" not in " ".join(query(name, "--requires") + query(name, "--recommends"))


@pytest.fixture
def system(guest):
    """Debian with RHEL's folder of libraries, and with the one kernel hook of RHEL's DKMS."""
    # The guest caches what it has seen of the host's folders, so these come first.
    rpms()
    debian_packages.dkms()
    debian = Debian(guest)
    debian.run(f"""dpkg --install {debian_packages.dkms()}
        rm -r /etc/kernel/header_postinst.d
        echo /usr/lib64 >/etc/ld.so.conf.d/lib64.conf""")
    yield debian
    guest.close()


def assert_dkms_builds_for_a_new_kernel(system):
    """The guest's kernel becomes a new one when DKMS forgets it. Only DKMS's own hook then runs."""
    release = kernel().release
    system.run(f"dkms unbuild pcmon/{VERSION} -k {release}")
    assert system.run("modinfo pcmon", check=False).status != 0
    system.run(f"/etc/kernel/postinst.d/dkms {release}")
    assert_module_is_installed(system)


def assert_module_is_installed(system):
    assert system.run("dkms status").stdout == (
        f"pcmon/{VERSION}, {kernel().release}, x86_64: installed\n")
    assert system.run("modinfo -F version pcmon").stdout == f"{VERSION}\n"


@in_debian
def test_dkms_keeps_the_packages_module_built_and_nothing_is_left(system):
    system.add_future_kernel()
    installed = system.run(f"{RPM} --install {' '.join(str(rpm(name)) for name in PACKAGES)}")
    assert "scriptlet failed" not in installed.stderr
    system.assert_failure_is_shown(installed.stderr)
    system.run(f"rm -r /lib/modules/{FUTURE}")
    system.assert_shows_traffic()
    assert_dkms_builds_for_a_new_kernel(system)

    # As in an upgrade, the old package is removed after the new one is unpacked.
    reinstalled = system.run(f"{RPM} --reinstall {rpm('pcmon-dkms')}")
    assert f"Deleting module {DIST} completely" in reinstalled.stdout
    assert_module_is_installed(system)

    system.run(f"{RPM} --erase {' '.join(PACKAGES)}")
    assert system.leftovers() == []


@in_debian
def test_a_source_install_leaves_new_kernels_to_dkms(system):
    system.run(f"""cd /tmp
        tar --extract --file {rpms().parent}/{DIST}.tar.gz
        dkms add /tmp/{DIST}""")
    assert system.run("find /etc/kernel -name '*pcmon*'").stdout == ""
    # A build that fails soon is enough to show that DKMS's own hook attempts one.
    system.add_future_kernel()
    system.run(f"/etc/kernel/postinst.d/dkms {FUTURE}", check=False)
    log = system.run(f"cat /var/lib/dkms/pcmon/{VERSION}/build/make.log").stdout
    assert "linux/removed_since.h: No such file" in log


@in_debian
def test_the_service_follows_its_package(system):
    def show(name):
        return system.run(f"systemctl show --value --property {name} {SERVICE}").stdout.strip()

    # The index of modules was copied from the guest, and still lists pcmon.
    system.run("depmod")
    system.start_systemd()
    system.run(f"{RPM} --install {rpm('pcmctl')} {rpm('libpcmon1')}")
    assert (show("UnitFileState"), show("ActiveState")) == ("disabled", "inactive")
    system.run(f"{RPM} --reinstall {rpm('pcmctl')}")
    assert show("ActiveState") == "inactive"

    system.run(f"""echo 'OPTIONS="--port 9000"' >/etc/default/pcmon-exporter
        systemctl enable --now {SERVICE}""")
    first = show("MainPID")
    system.run(f"{RPM} --reinstall {rpm('pcmctl')}")
    assert show("UnitFileState") == "enabled" and show("MainPID") not in (first, "0")
    assert "\npcmon_build_info" in system.run(
        "curl --silent --noproxy '*' --retry 30 --retry-delay 1 --retry-connrefused "
        "http://127.0.0.1:9000/metrics").stdout

    system.run(f"{RPM} --erase pcmctl libpcmon1\nrm /etc/default/pcmon-exporter.rpmsave")
    assert (show("LoadState"), show("ActiveState")) == ("not-found", "inactive")
    assert system.leftovers() == []
