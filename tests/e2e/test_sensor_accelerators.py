# SPDX-License-Identifier: GPL-2.0-only
"""pcm-sensor-server's flags -dsa, -iaa, -qat and -evt=."""

import subprocess

import pytest

from accelerators import distinct_work, load_idxd, needs_idxd, start_work
from recordings import pcmctl
from test_sensor_server import SERVER, ask, check, check_dashboards, fields, rates, scrape, serve
from traffic import near, one_cpu

FIGURES = ("Inbound_BW", "Outbound_BW", "ShareWQ_ReqNb", "DedicateWQ_ReqNb")


def name(figure, kind, device=0):
    return f'{figure}{{aggregate="system",source="accel",{kind}device="{device}"}}'


def serve_working_accelerators(guest, options, before=""):
    """Gives each accelerator work through its queue 2, and returns the work by PMU."""
    addresses = load_idxd(guest)
    work = distinct_work(addresses)
    working = "".join(start_work(addresses[pmu], work[pmu], 2) for pmu in work)
    serve(guest, before + working, options)
    return work


def accelerators_of(found):
    return {key: value for key, value in found.items() if 'source="accel"' in key}


@needs_idxd
@one_cpu("spr-1s-accel")
@pytest.mark.parametrize("kind, prefix", [("dsa", "dsa"), ("iaa", "iax")])
def test_each_accelerator_has_its_own_work(guest, kind, prefix):
    work = serve_working_accelerators(guest, f"-{kind}")
    devices = [work[pmu] for pmu in sorted(work) if pmu.startswith(prefix)]
    assert accelerators_of(rates(guest)) == near({
        name(figure, kind, number): rate
        for number, device in enumerate(devices) for figure, rate in zip(FIGURES, device)})
    check(fields(guest), {
        f"Accelerators_{kind} Counters Device {number}_Inbound_BW(Bps)": device.read
        for number, device in enumerate(devices)})
    assert f"{kind.upper()}: Outbound_BW(Bps)" in check_dashboards(guest)


@needs_idxd
@one_cpu("spr-1s-accel")
def test_an_event_has_the_filter_of_its_line_and_not_that_of_an_earlier_reader(guest):
    reads = "hname=DSA,ev_cat=0x1,ev_sel=0x1,multiplier=32"
    guest.put("/tmp/events", f"ctr=0,{reads},vname=All(Bps)\n"
                             f"ctr=1,{reads},vname=Busy queue(Bps),filter_wq=0x4\n"
                             f"ctr=2,{reads},vname=Idle queue(Bps),filter_wq=0x1\n")
    work = serve_working_accelerators(
        guest, "-dsa -evt=events",
        "lean-perf stat -a -e dsa0/event_category=1,event=1,filter_wq=1/ true\n")
    read = work["dsa0"].read
    check(rates(guest), {name("All", "dsa"): read, name("Busy_queue", "dsa"): read,
                         name("Idle_queue", "dsa"): 0})


@one_cpu("icx-1s")
def test_qat_is_read_from_its_drivers_files(guest):
    """No driver for QAT runs here, so a script stands in for Linux's, which reports in Mbit/s."""
    folder = "/sys/kernel/debug/qat_4xxx_0000:6b:00.0/telemetry"
    guest.put("/tmp/driver", f"""cd {folder}; for n in $(seq 999); do
        printf 'sample_cnt %s\\nbw_in 8000\\nbw_out 400\\nutil_cpr0 37\\nutil_dcpr1 5\\n' $n >new
        mv new device_data; sleep 1; done""")
    try:
        serve(guest, f"""mount -t tmpfs none /sys/kernel/debug; mkdir -p {folder}
            echo 0 >{folder}/control; sh driver >/dev/null 2>&1 & echo $! >driver.pid""", "-qat")
        assert guest.run(f"sleep 2; cat {folder}/control").stdout == "1\n"
        check(rates(guest), {name("Inbound_BW", "qat"): 1e9, name("Outbound_BW", "qat"): 5e7})
        assert {key: value for key, value in scrape(guest).items() if "util_" in key} == {
            name("util_comp0", "qat"): 37, name("util_decomp1", "qat"): 5}
        check(fields(guest), {"Accelerators_qat Counters Device 0_Inbound_BW(Bps)": 1e9,
                              "Accelerators_qat Counters Device 0_util_comp0(%)": 37})
        assert {"QAT: Inbound_BW(Bps)", "QAT: util_comp0(%)"} <= check_dashboards(guest)
        guest.run("kill $(cat driver.pid); sleep 5")
        assert "qatdevice" not in ask(guest, "/metrics").body
        assert guest.run(f"kill $(pidof pcmctl-serve); sleep 2; cat {folder}/control"
                         ).stdout == "0\n"
    finally:
        guest.run("umount -l /sys/kernel/debug")


@one_cpu("icx-1s")
@pytest.mark.parametrize("flag, cause", [("-dsa", "no DSA device"), ("/iaa", "idxd driver"),
                                         ("-dsa -qat", "no QAT device")])
def test_a_machine_without_the_accelerator_is_refused(guest, flag, cause):
    status, _, errors = guest.run(f"{SERVER} {flag}", check=False)
    assert status == 1 and cause in errors


@pytest.mark.parametrize("file, flags, cause", [
    ("opCode-6-143-accel.txt", "-dsa", "opCode-6-143-accel.txt:2: the event needs ev_sel="),
    ("mine", "-dsa -evt=mine", "mine:2: the event needs ev_sel="),
    ("mine", "-iaa -evt=mine", "mine has no line with hname=IAA"),
    ("mine", "-qat -evt=absent", "absent")])
def test_a_bad_event_file_is_refused(tmp_path, file, flags, cause):
    (tmp_path / file).write_text("# Reads\nhname=DSA,vname=Reads\n")
    done = subprocess.run([pcmctl(), *SERVER.split()[1:], *flags.split()], text=True, cwd=tmp_path,
                          capture_output=True, timeout=60)
    assert done.returncode == 1 and cause in done.stderr
