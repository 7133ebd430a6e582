# SPDX-License-Identifier: GPL-2.0-only
"""pcmctl diagnose on QEMU's own PCIe devices, where Linux makes the AER counts and IOMMU groups."""

import re
import struct

import pytest

from diagnosis.server import GB, Server
from diagnosis.verdict import Verdict
from traffic import one_cpu, row_of, samples, value

pytestmark = [one_cpu("icx-1s-qemu"), pytest.mark.not_on_debug_kernel(
    "it has no aer_inject, e1000e or vfio")]

DEVICES = "/sys/bus/pci/devices"
ROOT_PORTS = ["0000:00:10.0", "0000:00:11.0", "0000:00:12.0"]
NIC, OTHER_NIC, SWITCHED_NIC, DRIVE = (f"0000:0{bus}:00.0" for bus in (1, 2, 5, 6))
ABOVE_SWITCHED_NIC = "0000:04:00.0"
MODEL_NIC, MODEL_DRIVE = "0000:17:00.0", "0000:65:00.0"
RECEIVER_ERROR, BAD_TLP, BAD_DLLP = 0x01, 0x40, 0x80  # of AER's correctable status
CONTAINER = "3f9c1b7e5a2d" + "0123456789abc" * 4


@pytest.fixture
def server(guest):
    """Afterwards, Linux finds QEMU's devices anew, with no driver and no errors."""
    yield Server(guest)
    if guest.alive:
        guest.run(f"""for module in aer_inject e1000e vfio_pci; do
                [ ! -d /sys/module/$module ] || rmmod $module
            done
            for port in {" ".join(ROOT_PORTS)}; do echo 1 >{DEVICES}/$port/remove; done
            echo 1 >/sys/class/pci_bus/0000:00/rescan""")


def injector(guest, address, status):
    """Returns the command for one corrected error. The record is Linux's struct aer_error_inj."""
    domain, bus, slot, function = (int(field, 16) for field in re.split("[:.]", address))
    path = f"/tmp/error-{address}-{status}"
    guest.put(path, struct.pack("BBB7I", bus, slot, function, 0, status, 0, 0, 0, 0, domain))
    return f"cat {path} >/dev/aer_inject"


def old_errors(guest):
    """Three errors on a NIC, as links collect over months."""
    return f"""modprobe aer_inject
        for _ in 1 2 3; do {injector(guest, OTHER_NIC, RECEIVER_ERROR)}; usleep 10000; done
        grep -q 'TOTAL_ERR_COR 3' {DEVICES}/{OTHER_NIC}/aer_dev_correctable\n"""


def bad_signal(guest, address):
    """About ten errors a second, until the script ends."""
    return f"""{old_errors(guest)}while :; do
            {injector(guest, address, BAD_TLP)}; usleep 100000
            {injector(guest, address, BAD_DLLP | RECEIVER_ERROR)}; usleep 100000
        done >/dev/null 2>&1 &
        trap "kill $!" EXIT\n"""


def diagnose(server, before, way="live"):
    server.distract()
    return Verdict(server.guest, server.script() + before, way)


def test_a_few_old_errors_are_no_problem(server):
    diagnose(server, old_errors(server.guest), "without-module").assert_healthy()


@pytest.mark.parametrize("reporter, at_fault, way", [
    (NIC, NIC, "live"),
    # The receiver reports an error, so a bad lane towards the host shows on the port.
    (ABOVE_SWITCHED_NIC, SWITCHED_NIC, "without-module"),
    pytest.param(ROOT_PORTS[0], NIC, "recorded", marks=pytest.mark.long)])
def test_a_links_errors_rise(server, reporter, at_fault, way):
    diagnose(server, bad_signal(server.guest, reporter), way).assert_cause("link-errors", at_fault)


@pytest.mark.parametrize("cgroup, key, name", [
    (r"machine.slice/machine-qemu\x2d3\x2dtrainer.scope/libvirt/emulator", "vm", "trainer"),
    (f"system.slice/docker-{CONTAINER}.scope", "container", CONTAINER[:12])],
    ids=["vm", "container"])
def test_the_holder_of_a_vfio_device_is_named(server, cgroup, key, name):
    guest = server.guest
    try:
        verdict = diagnose(server, f"""modprobe vfio-pci disable_idle_d3=1
            mount -t cgroup2 none /sys/fs/cgroup; mkdir -p '/sys/fs/cgroup/{cgroup}'
            hold() {{
                echo vfio-pci >{DEVICES}/$1/driver_override; echo $1 >/sys/bus/pci/drivers_probe
                /bin/sleep 1000 3<>/dev/vfio/$(basename $(readlink {DEVICES}/$1/iommu_group)) &
            }}
            hold {OTHER_NIC}; echo $! >neighbour
            hold {NIC}; echo $! >holder; echo $! >'/sys/fs/cgroup/{cgroup}/cgroup.procs'
            {bad_signal(guest, NIC)}""", "without-module")
        holder = int(guest.run("cat holder").stdout)
    finally:
        guest.run("kill $(cat holder neighbour); sleep 0.1; umount /sys/fs/cgroup", check=False)
    verdict.assert_cause("link-errors", NIC)
    (found,) = verdict.findings[0]["holders"]
    assert (found["pid"], found["command"]) == (holder, "sleep")
    assert name in found[key] and {"vm", "container"} & set(found) == {key}


def as_lspci_shows(guest, address):
    """Returns the facts of an endpoint, under diagnose's names."""
    *ports, own = guest.run(f"""for address in $(realpath {DEVICES}/{address} | tr / ' '); do
        case $address in *.?) lspci -vv -s $address;; esac; done""").stdout.strip().split("\n\n")
    speed, width = re.search(r"LnkSta:\s+Speed ([\d.]+)GT/s.*Width x(\d+)", own).groups()
    payload, request = re.search(r"MaxPayload (\d+) bytes, MaxReadReq (\d+)", own).groups()
    return {"link_speed": float(speed) * 1000, "link_width": int(width), "payload": int(payload),
            "read_request": int(request),
            "acs_redirect": bool(re.search(r"ACSCtl:.*(ReqRedir|CmpltRedir|EgressCtrl)\+",
                                           "".join(ports)))}


def check_against_lspci(guest, addresses, before):
    verdict = Verdict(guest, before, "without-module", "-t 200ms")
    found = {device["address"]: device for device in verdict.output["devices"]}
    (sample,) = samples(guest.run("pcmctl watch devices -n 1 -i 100ms -f json").stdout)
    wanted = {address: as_lspci_shows(guest, address) for address in addresses}
    for address, facts in wanted.items():
        row = row_of(sample, address)
        assert (value(row, "link_speed") / 1e6, value(row, "link_width")) == (
            facts["link_speed"], facts["link_width"])
    assert {address: {key: found[address].get(key) for key in facts}
            for address, facts in wanted.items()} == wanted
    return found


def test_qemus_devices_are_as_lspci_and_sysfs_show_them(server):
    found = check_against_lspci(server.guest, [NIC, OTHER_NIC, SWITCHED_NIC, DRIVE], f"""
        echo identity >{DEVICES}/{NIC}/iommu_group/type
        echo DMA >{DEVICES}/{OTHER_NIC}/iommu_group/type
        modprobe e1000e; ip link set $(ls {DEVICES}/{NIC}/net) up; sleep 5""")
    assert [found[one]["iommu"] for one in (NIC, OTHER_NIC, DRIVE)] == ["identity", "DMA", "DMA-FQ"]
    assert (found[NIC]["line_rate"], found[OTHER_NIC].get("line_rate")) == (10**9, None)


@one_cpu("icx-1s-switch")
def test_the_models_settings_are_as_lspci_shows_them(guest):
    gpu, drive, nic = "0000:19:00.0", "0000:1a:00.0", "0000:32:00.0"
    found = check_against_lspci(guest, [gpu, drive, nic], f"""xeonsim payload {gpu} 128
        xeonsim read-request {drive} 4096; xeonsim read-request {nic} 256; xeonsim acs {gpu} on""")
    assert [found[one]["acs_redirect"] for one in (gpu, drive, nic)] == [True, False, False]


# A device, one of its files, and a check that cannot do without that file.
NEEDS = [
    (MODEL_DRIVE, "../current_link_width", "link-width-lost"),
    (MODEL_DRIVE, "max_link_width", "link-width-lost"),
    (MODEL_DRIVE, "../max_link_width", "link-width-lost"),
    (MODEL_DRIVE, "../current_link_speed", "link-speed-low"),
    (MODEL_DRIVE, "max_link_speed", "link-speed-low"),
    (MODEL_DRIVE, "../current_link_speed", "link-saturated"),
    (MODEL_DRIVE, "nvme/*/nvme*n1/stat", "link-saturated"),
    (MODEL_DRIVE, "config", "small-payload"),
    (MODEL_NIC, "config", "small-read-request"),
    (MODEL_NIC, "net/*/statistics/rx_missed_errors", "nic-drops"),
    (MODEL_NIC, "net/*/speed", "line-rate-bursts"),
    (NIC, "aer_dev_correctable", "link-errors"),
    (NIC, "aer_dev_fatal", "link-errors"),
    (NIC, "../aer_dev_correctable", "link-errors"),
]


@pytest.mark.parametrize("address, file, check", NEEDS)
def test_a_bad_file_leaves_its_check_unchecked(guest, address, file, check):
    """Even root cannot read a write-only file of sysfs."""
    guest.put("/tmp/garbage", "16 lanes, or -3\x7f\n" if file == "config" else "lanes: x?\n")
    guest.put("/tmp/empty", "")
    way = "live" if check == "line-rate-bursts" else "without-module"
    options = f"-d {address} -t 200ms"
    sound = Verdict(guest, f"""xeonsim line-rate {MODEL_NIC} 100000
        xeonsim flow {MODEL_NIC} inbound_write {GB}; xeonsim flow {MODEL_NIC} inbound_read {GB}
        xeonsim flow {MODEL_DRIVE} inbound_write {GB}""", way, options)
    assert check not in sound.unchecked
    path = f"{DEVICES}/{address}/{file}"

    def unchecked_with(cover):
        return Verdict(guest, f"mount --bind {cover} {path}; trap 'umount {path}' EXIT",
                       way, options).unchecked

    assert not [cover for cover in ("garbage", "empty", "/sys/bus/pci/rescan")
                if check not in unchecked_with(cover)]
