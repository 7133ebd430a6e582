# SPDX-License-Identifier: GPL-2.0-only
"""The DaemonSet's command, in namespaces and with capabilities that are set up by hand.

test_container_image.py builds the image itself, and gives the manifest to Kubernetes.
"""

import re
import shlex
from pathlib import Path

import container
from common import call
from container import ARGUMENTS, CONTAINER, HEALTH_URL, POD, SECURITY, URL
from test_devices import PAYLOAD_SHARE
from test_serve import (BYTES, INFO, PEAK, assert_never_fall, assert_well_formed, rate, scrapes_in,
                        slotted)
from through_perf import ALLOW_PERFMON, DRIVERS
from traffic import near, one_cpu

pytestmark = one_cpu("skx-1s")
RATE = 10**9
DEVICE_BYTES = "pcmon_device_bytes_total"
PERFMON_ALONE = f"{1 << 38:016x}"


def enter_script(capabilities, mounts):
    """Does a runtime's work in the new namespaces, and executes the image's entry point."""
    setcap = re.search(r"setcap (.*)", container.CONTAINERFILE)[1]
    volumes = "".join(f"mount --bind /tmp/host{source} {target}; "
                      f"mount -o remount,bind,{option} {target}\n"
                      for source, target, option in mounts)
    return f"""
        mount --bind /sys /tmp/host/sys; mount -t sysfs -o ro sysfs /sys; mount -t proc proc /proc
        {volumes}
        mount -t tmpfs image /tmp/image
        for file in {' '.join(setcap.split()[1::2])}; do
            cp $file /tmp/image; mount --bind /tmp/image/${{file##*/}} $file
        done
        /tmp/setcap {setcap}
        exec /bin/setpriv --reuid {SECURITY['runAsUser']} --regid {SECURITY['runAsGroup']} \\
            --clear-groups {'--no-new-privs' * (not SECURITY['allowPrivilegeEscalation'])} \\
            --bounding-set -all{''.join(f',+{name.lower()}' for name in capabilities)} \\
            {shlex.join(container.instruction('ENTRYPOINT') + ARGUMENTS)}"""


def in_pod(guest, script, before="", capabilities=SECURITY["capabilities"]["add"],
           mounts=container.host_mounts()):
    """Runs the script in the pod's network, while its exporter has the process id $server."""
    guest.put("/tmp/setcap", Path("/sbin/setcap").read_bytes(), 0o755)
    guest.put("/tmp/enter", enter_script(capabilities, mounts))
    guest.put("/tmp/pod", f"""
        ip link set lo up; mkdir -p host/sys image
        {before}
        scrape() {{ echo | stamp >at; wget -q -O - {URL}/metrics; echo --- $(cat at); }}
        # The debug kernel has no IPC and UTS namespaces.
        more=$([ ! -e /proc/self/ns/ipc ] || echo --ipc --uts)
        unshare --mount --pid $more --fork sh -e enter & runtime=$!
        sleep 1.5; server=$(pidof pcmctl-serve)
        wget -q -O /dev/null {HEALTH_URL}
        {script}
        kill $server; wait $runtime""")
    return scrapes_in(guest.run("unshare -n sh -e pod").stdout)


def busy_nic(guest):
    nic = slotted(guest)[0]
    guest.run(f"xeonsim flow {nic.address} inbound_write {RATE}")
    return nic


def test_a_pod_counts_devices_and_then_ports_once_the_host_loads_the_module(guest, timing_bound):
    def check_rate(before, after, wanted):
        timing_bound.check_amount(after.value - before.value, wanted, after.time - before.time)

    nic = busy_nic(guest)
    scrapes, status = in_pod(guest, """
        sleep 1; scrape; sleep 3; scrape
        modprobe pcmon; sleep 4; scrape; sleep 0.5; scrape; sleep 3; scrape
        cat /proc/$server/status""")
    without, loaded = scrapes[:2], scrapes[3:]
    for pair in without, loaded:
        assert_well_formed(pair[1])
        check_rate(*(one.find(DEVICE_BYTES, address=nic.address, towards="host")[-1]
                     for one in pair), RATE * PAYLOAD_SHARE)
        assert pair[1].one("pcmon_device_info", address=nic.address).labels["names"] == "eth0"
    assert [scrape.one("pcmon_up").value for scrape in scrapes] == [0, 0, 1, 1, 1]
    assert without[1].one("pcmon_uncore_unavailable").labels["reason"] == "no_driver"
    assert not loaded[1].find("pcmon_uncore_unavailable")
    check_rate(*(one.flow(BYTES, nic) for one in loaded), RATE)
    assert loaded[1].one(INFO, address=nic.address).labels["interface"] == "eth0"
    fields = dict(re.findall(r"^(\w+):\t(\S+)", status, re.M))
    assert [fields[name] for name in ("Uid", "NoNewPrivs", "CapEff", "CapBnd")] == [
        "65534", "1", PERFMON_ALONE, PERFMON_ALONE]


def test_a_pod_counts_through_perf_once_it_may_and_while_there_is_no_module(guest):
    """The soft limit on files is too low for its events, and Kubernetes cannot raise that."""
    nic = busy_nic(guest)
    guest.run(f"{DRIVERS} echo 3 >/proc/sys/kernel/perf_event_paranoid")
    scrapes, _ = in_pod(guest, f"""sleep 2; scrape
        {ALLOW_PERFMON}
        sleep 8; scrape; sleep 0.5; scrape; sleep 3; scrape
        modprobe pcmon; sleep 8; scrape; sleep 3; scrape
        rmmod pcmon; sleep 4; scrape; sleep 3; scrape""", before="ulimit -S -n 16")
    refused, _, *counted = scrapes
    labels = refused.one("pcmon_uncore_unavailable").labels
    assert labels["reason"] == "no_permission" and "perf_event_paranoid is 3" in labels["message"]
    assert refused.find(DEVICE_BYTES, address=nic.address) and BYTES not in refused.names
    for backend, first, second in zip(("perf", "module", "perf"), counted[::2], counted[1::2]):
        assert_well_formed(second)
        assert second.one("pcmon_backend_info").labels == {"backend": backend}
        assert rate(first.flow(BYTES, nic), second.flow(BYTES, nic)) == near(RATE)
        assert (PEAK in second.names) == (backend == "module")
        assert not second.find("pcmon_value_inexact", metric=BYTES, direction="inbound")
    assert_never_fall(scrapes)


def test_too_few_files_for_perf_are_reported_until_the_module_comes(guest):
    guest.run(DRIVERS)
    (short, loaded), _ = in_pod(guest, "sleep 5; scrape; modprobe pcmon; sleep 4; scrape",
                                before=f"{ALLOW_PERFMON} ulimit -n 24")
    labels = short.one("pcmon_uncore_unavailable").labels
    assert labels["reason"] == "error" and "hard limit of 24" in labels["message"]
    assert "pcmon_device_info" in short.names and loaded.one("pcmon_up").value == 1


def test_without_the_capability_and_the_volume_it_has_no_ports_and_no_interfaces(guest):
    nic = busy_nic(guest)
    guest.run("modprobe pcmon")
    (scrape,), _ = in_pod(guest, "sleep 1; scrape", capabilities=[], mounts=[])
    assert scrape.one("pcmon_uncore_unavailable").labels["reason"] == "no_permission"
    assert not [name for name in scrape.names if name.startswith("pcmon_pcie")]
    assert not [one for one in scrape.series if "stack" in one.labels]
    assert scrape.one("pcmon_device_info", address=nic.address).labels["names"] == ""
    assert not scrape.find(DEVICE_BYTES, address=nic.address)


def test_the_pod_gets_nothing_else_of_the_host():
    assert SECURITY["capabilities"] == {"drop": ["ALL"], "add": ["PERFMON"]}
    assert not {"hostNetwork", "hostPID", "hostIPC"} & POD.keys() and "privileged" not in SECURITY
    assert container.host_mounts() == [("/sys/devices", "/sys/devices", "ro")]
    assert not [port for port in CONTAINER["ports"] if "hostPort" in port]
    assert container.instruction("CMD") == ["serve"]
    assert (container.OBJECTS["NetworkPolicy"]["spec"]["podSelector"]["matchLabels"]
            == container.OBJECTS["DaemonSet"]["spec"]["template"]["metadata"]["labels"])


def test_the_containerfile_copies_every_source_that_it_builds():
    copied = [word for line in re.findall(r"^COPY (?!--)(.*)", container.CONTAINERFILE, re.M)
              for word in line.split()[:-1]]
    plan = call("make", "--dry-run", "--always-make", "user")
    sources = re.findall(r" (\S+\.c)$", plan, re.M)
    assert sources and not [name for name in sources
                            if not any(Path(name).is_relative_to(top) for top in copied)]
