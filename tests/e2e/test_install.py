# SPDX-License-Identifier: GPL-2.0-only
"""What the owner of a real Xeon runs: make install, DKMS and dpkg. And make demo."""

import os
import re
import subprocess

import pytest

import debian_packages
from common import REPO, Failure, call
from installing import (DIST, FUTURE, JOBS, VERSION, Debian, deb, in_debian, kernel, module_deb,
                        packages)

CAP_PERFMON = 38
DYNAMIC_USERS = range(61184, 65520)


@pytest.fixture
def debian(guest):
    # The guest caches what it has seen of the host's folders, so these come first.
    packages()
    module_deb()
    debian_packages.dkms()
    yield Debian(guest)
    guest.close()


def test_missing_headers_are_explained(tmp_path):
    with pytest.raises(Failure, match="No kernel headers in /no/such.*KDIR"):
        call("make", "module", "KDIR=/no/such", f"BUILD={tmp_path}")


def test_the_demo_prints_a_few_samples_and_a_diagnosis_without_a_terminal():
    output = subprocess.run([REPO / "tests/vm/demo"], stdout=subprocess.PIPE, text=True,
                            check=True).stdout
    assert "simulated" in output.splitlines()[0]
    table, diagnosis = output.split("pcmctl diagnose watches")
    assert "GB/s" in table
    assert re.search(r"\n1  Problem: The link of eth0 .* has lost lanes", diagnosis)


def commands_before(word, page):
    """Finds a page's first shell block with this word, and returns the lines before the word's."""
    blocks = re.findall(r"^```sh\n(.*?)^```", (REPO / page).read_text(), re.M | re.S)
    block = next(block for block in blocks if word in block)
    return block[:block.rindex("\n", 0, block.index(word)) + 1]


@pytest.mark.long
def test_the_readmes_commands_install_on_a_fresh_debian(tmp_path):
    """The root shares the host's kernel, so the commands stop before the module is loaded."""
    install = (commands_before("sudo pcmctl watch", "README.md")
               + commands_before("modprobe", "README.md").replace("$(uname -r)", "amd64"))
    install = re.sub(r"\bmake\b", "make KDIR=$(echo /lib/modules/*/build)", install)
    example = commands_before("./pcie-rates", "docs/writing-an-agent.md")
    assert not re.search("modprobe|insmod", install + example)
    # sh -e would overlook a failure before &&.
    (tmp_path / "steps").write_text(f"""tar --extract --file /{DIST}.tar.gz
        cd {DIST}
        {install.replace("&&", ";")}
        {example}
        ldd pcie-rates | grep -F '=> /usr/local/lib/libpcmon.so.1'
        test "$(sudo pcmctl --version)" = 'pcmctl {VERSION}'
        pcmctl serve --help
        grep -x extra/pcmon.ko: /lib/modules/*/modules.dep
        test "$(sudo modinfo -k $(ls /lib/modules) -F version pcmon)" = {VERSION}
        """)
    call("make", "dist", f"BUILD={tmp_path}")
    apt = ['APT::Get::Assume-Yes "true"', *filter(None, [os.environ.get("APT_OPTION")])]
    hooks = [f"copy-in steps {DIST}.tar.gz /",
             # Like a new system, it has no package lists.
             'rm -r "$1"/var/lib/apt/lists/*',
             'chroot "$1" useradd --create-home newcomer',
             'echo "newcomer ALL=NOPASSWD: ALL" >"$1"/etc/sudoers.d/newcomer',
             'chroot "$1" runuser --login newcomer --command "sh -ex /steps"']
    call("mmdebstrap", "--variant=minbase", "--include=sudo",
         *(f"--aptopt={option}" for option in apt),
         *(f"--customize-hook={hook}" for hook in hooks), "bookworm", "/dev/null", cwd=tmp_path)


@in_debian
@pytest.mark.parametrize("origin", ["tarball", "clone"])
def test_the_source_installs_with_dkms_and_leaves_nothing(debian, origin, tmp_path):
    source = tmp_path / DIST
    if origin == "tarball":
        call("tar", "--extract", "--file", packages().parent / f"{DIST}.tar.gz", cwd=tmp_path)
    else:
        call("git", "clone", "--quiet", REPO, source)
    # The host builds the programs of that tree, and the guest its module.
    call("make", JOBS, "install-user", f"BUILD={tmp_path}/build", f"DESTDIR={tmp_path}/programs",
         cwd=source)
    release = kernel().release
    debian.run(f"""dpkg --install {debian_packages.dkms()}
        cp -a {tmp_path}/programs/usr/local/. /usr/local
        dkms add {source}
        dkms build pcmon/{VERSION}
        dkms install pcmon/{VERSION}""")
    assert debian.run("dkms status").stdout == f"pcmon/{VERSION}, {release}, x86_64: installed\n"
    debian.assert_shows_traffic()

    if origin == "tarball":
        debian.add_future_kernel()
        status, _, stderr = debian.install_kernel(FUTURE)
        assert status == 0
        debian.assert_failure_is_shown(stderr)
        # Without our hook, DKMS's own does fail the kernel.
        debian.run("chmod -x /etc/kernel/postinst.d/dkms-pcmon")
        assert debian.install_kernel(FUTURE).status != 0

    debian.run(f"""dkms remove pcmon/{VERSION} --all
        rm -r /usr/src/{DIST} /etc/kernel/*postinst.d/dkms-pcmon /usr/local/*""")
    assert debian.leftovers() == []


@in_debian
def test_the_packages_outlast_a_kernel_that_fails_and_leave_nothing(debian):
    names = ["pcmon-dkms", "pcmctl", "libpcmon1", "libpcmon-dev"]
    debian.add_future_kernel()
    debian.run(f"dpkg --install {debian_packages.dkms()}")
    installed = debian.run(f"dpkg --install {' '.join(str(deb(name)) for name in names)}")
    debian.assert_failure_is_shown(installed.stderr)
    debian.assert_shows_traffic()

    status, _, stderr = debian.install_kernel(FUTURE, "header_postinst.d")
    assert status == 0
    debian.assert_failure_is_shown(stderr)

    # A kernel that the module builds for gets it.
    debian.run(f"dkms uninstall pcmon/{VERSION}")
    assert debian.run("modinfo pcmon", check=False).status != 0
    assert debian.install_kernel(kernel().release).status == 0
    assert debian.run("modinfo -F signer pcmon").stdout == "DKMS module signing key\n"

    debian.run(f"dpkg --purge {' '.join(names)}")
    assert debian.leftovers() == []


def scrape(debian, scheme):
    """Restarts the service, and returns /metrics once that says whether the module is there."""
    return debian.run(f"""
        systemctl restart pcmon-exporter
        for attempt in $(seq 30); do
            curl -s --noproxy '*' --cacert /etc/credstore/pcmon-exporter.crt \\
                {scheme}://127.0.0.1:9738/metrics >/tmp/metrics || true
            if grep -q '^pcmon_pcie' /tmp/metrics || {{ [ -s /tmp/metrics ] && ! modinfo pcmon; }}
            then exec cat /tmp/metrics; fi
            sleep 1
        done
        journalctl --unit pcmon-exporter >&2
        false""").stdout


@in_debian
def test_a_prebuilt_module_serves_under_systemd_and_leaves_nothing(debian):
    debian.run(f"""dpkg --install {deb('pcmctl')} {deb('libpcmon1')}
        mkdir -p -m 700 /etc/credstore""")
    debian.start_systemd()
    assert debian.run("systemctl is-enabled pcmon-exporter", check=False).stdout == "disabled\n"
    debian.run("systemctl enable pcmon-exporter")
    assert "\npcmon_up 0\n" in scrape(debian, "http")

    debian.run(f"dpkg --install {module_deb()}")
    assert debian.run("modinfo -F signer pcmon").stdout == "Throwaway key\n"
    debian.run("systemctl stop pcmon-exporter")
    debian.assert_shows_traffic()

    # The sample lines of the settings, on loopback and with the cpu view.
    debian.run("""cd /etc/credstore
        openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=host \\
            -addext subjectAltName=IP:127.0.0.1 -keyout pcmon-exporter.key -out pcmon-exporter.crt
        sed -i '/^# With HTTPS/,$ { s/^#\\(OPT\\|  \\)/\\1/
            s/0.0.0.0:9738/127.0.0.1 --views pcie,cpu/ }' /etc/default/pcmon-exporter
        mkdir -p /etc/modprobe.d
        echo options pcmon budget_percent=25 >/etc/modprobe.d/emulation.conf
        echo 2 >/proc/sys/kernel/perf_event_paranoid""")
    metrics = scrape(debian, "https")
    assert "\npcmon_up 1\n" in metrics
    assert re.search(r"^pcmon_cpu_instructions\w*{", metrics, re.M)
    status = debian.run("cat /proc/$(systemctl show -P MainPID pcmon-exporter)/status").stdout
    assert re.search(rf"^CapEff:\t{1 << CAP_PERFMON:016x}$", status, re.M)
    assert re.search(r"^Seccomp:\t2$", status, re.M)
    assert int(re.search(r"^Uid:\t(\d+)", status, re.M)[1]) in DYNAMIC_USERS

    debian.run(f"dpkg --purge {module_deb().name.split('_')[0]} pcmctl libpcmon1\n"
               "rm /etc/credstore/pcmon-exporter.*")
    assert debian.run("systemctl is-active pcmon-exporter", check=False).status != 0
    assert debian.leftovers() == []
