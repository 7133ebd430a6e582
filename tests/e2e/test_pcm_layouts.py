# SPDX-License-Identifier: GPL-2.0-only
"""Debian's PCM and pcmctl compat print the same headers, rows and names on the same machine.

Each exception here is one that docs/reference/pcm.md lists.
"""

import json
import re
from contextlib import closing

import pytest

import debian_pcm
from session import Boot, Guest
from test_pcm_figures import GROUPS, made_up_resctrl
from test_sensor_server import JSON, flatten
from traffic import family, modprobe, one_cpu, pcm_iio_script, two_sockets

pytestmark = pytest.mark.long
LOAD = """modprobe -a msr intel-cstate coretemp
    xeonsim core 0 900000000 600000000 400; xeonsim memory 0 3000000000 1000000000
"""
RAW_EVENTS = "-e core/config=0x4300c0,name=A/ -e cha/config=1,name=B/ -e imc/config=0x304,name=C/"
NUMBER = r"(?<!\w)(-?\d+(\.\d+)?( [KMGT]\b)?|N/A|n/a|-?nan)(?!\w)"
RINGS = ["snb-1s", "ivb-1s", "hsx-1s", "bdx-1s", "bdxde-1s"]
MESHES = ["skx-1s", "icx-1s", "icxd-1s", "spr-1s", "emr-1s", "gnr-1s", "srf-1s", "grr-1s"]


def few_buses(guest):
    """The start of a script that spares PCM its search of every PCI bus."""
    return pcm_iio_script(guest, 1).rpartition("pcm-iio")[0]


def outputs(guest, commands, release=13, channels=False):
    """Returns ours and PCM's stdout for each command. PCM's illegal accesses are forgotten.

    From Sapphire Rapids on, PCM finds the model's memory `channels` only through perf.
    """
    through_perf = channels and family(guest) in ("spr", "emr", "gnr", "srf", "grr")
    debian_pcm.install(guest, release, *{command.split()[0] for command in commands})
    guest.run(LOAD + modprobe(guest))
    ours = [guest.run(f"pcmctl compat {command}").stdout for command in commands]
    guest.run("rmmod pcmon" + "; modprobe intel-uncore" * through_perf)
    prefix = few_buses(guest) + "PCM_USE_UNCORE_PERF=1 " * through_perf + debian_pcm.FOLDER
    theirs = [guest.run(f"{prefix}/{command}").stdout for command in commands]
    guest.run("xeonsim reset")
    return zip(ours, theirs)


def screen(text):
    """The lines without colours and figures. Of a line of the legend, only its label is kept."""
    text = re.sub(r"\033\[[\d;]*[mHJ]", "", text)
    text = re.sub(r"│\w*│", "││", text.replace("─", ""))
    text = re.sub(r"(?m)^( ?[A-Z0-9 ]{3,12}| energy): [a-zA-Z].*", r"\1", text)
    return re.sub(" +", " ", re.sub(NUMBER, " # ", text)).split("\n")


def table(text):
    """The two lines of headings, and the number of cells in each other line."""
    lines = [line for line in text.splitlines() if line]
    assert len(lines) > 2
    return [*zip(*(line.split(",") for line in lines[:2]), strict=True),
            *(line.count(",") for line in lines[2:])]


def from_heading(text, start):
    """PCM's banner or legend comes before the first line that has `start`."""
    return text[text.rfind("\n", 0, text.index(start)) + 1:]


def check_pcm(guest):
    commands = ["pcm 1 -i=1 -csv", "pcm 1 -i=1", "pcm 1 -i=1 -m=1 -nc"]
    (ours, theirs), *screens = outputs(guest, commands)
    assert table(ours) == table(theirs)
    for ours, theirs in screens:
        assert screen(ours) == screen(theirs)


def check_pcm_memory(guest, *modes):
    """PCM cannot see the model's memory-mapped counters, so -all shows the channels."""
    commands = [f"pcm-memory 1 -i=1 -all {mode} {form}" for mode in ("", *modes)
                for form in ("-csv", "")]
    for command, (ours, theirs) in zip(commands, outputs(guest, commands, channels=True)):
        shape = table if "-csv" in command else screen
        assert shape(ours) == shape(theirs), command


def check_pcm_pcie(guest, release=13):
    """An opcode of which only the misses are counted has no hits, where PCM has 0."""
    (ours, theirs), screens = outputs(
        guest, ["pcm-pcie 1 -i=1 -B -e -csv", "pcm-pcie 1 -i=1 -B -e"], release)
    ours, theirs = (re.sub(r",\d*", ",", from_heading(text, "Skt")) for text in (ours, theirs))
    assert ours == theirs
    assert screen(screens[0]) == screen(from_heading(screens[1], "Skt"))


def check_pcm_raw(guest, events=RAW_EVENTS):
    commands = [f"pcm-raw 1 -i=1 {events} {form}" for form in ("", "-tr -ext")]
    for command, (ours, theirs) in zip(commands, outputs(guest, commands, channels=True)):
        assert screen(ours) == screen(theirs), command


@one_cpu(*MESHES, "snr-1s")
def test_pcm(guest):
    check_pcm(guest)


@one_cpu(*MESHES)
def test_pcm_memory(guest):
    check_pcm_memory(guest, *{"skx": ["-rank=1"], "icx": ["-partial", "-mm", "-mixed"]}.get(
        family(guest), []))


@one_cpu(*MESHES, "snr-1s")
def test_pcm_pcie(guest):
    check_pcm_pcie(guest)


@one_cpu(*MESHES)
def test_pcm_raw(guest):
    check_pcm_raw(guest)


@pytest.mark.parametrize("machine", RINGS)
def test_a_ring_with_one_core(machine, tmp_path):
    """PCM refuses to run on these CPUs while a core is offline."""
    path = tmp_path / machine
    path.write_text(f"include {machine}\ncores 1\ncache-slices 1\n")
    with closing(Guest(Boot(str(path), "6.12", virtual_time=True))) as guest:
        check_pcm(guest)
        guest.reset()
        check_pcm_memory(guest)
        guest.reset()
        check_pcm_pcie(guest)
        guest.reset()
        check_pcm_raw(guest, RAW_EVENTS.replace("cha/", "cbo/"))


@two_sockets("skx-2s")
@pytest.mark.parametrize("check", [check_pcm, check_pcm_memory, check_pcm_pcie, check_pcm_raw])
def test_two_sockets(guest, check):
    check(guest)


@one_cpu("skx-1s", "icx-1s", "spr-1s", "emr-1s", "gnr-1s-accel", "srf-1s", "grr-1s")
def test_pcm_iio(guest):
    """Debian's has no date and time yet. It would take a wrong unit for one bus of gnr-1s."""
    ((ours, theirs),) = outputs(guest, ["pcm-iio 1 -i=1 -csv"])
    ours, theirs = ([re.sub(r",\d*(?=,|$)", ",", line) for line in text.strip().splitlines()]
                    for text in (re.sub(r"(?m)^[^,]*,[^,]*,", "", ours),
                                 from_heading(theirs, "Socket,")))
    assert ours == theirs


@one_cpu("skx-1s", "icx-1s")
def test_debian_12s_pcm(guest):
    """It has no CFREQ and no platform energy yet, and writes NODE for SKT."""
    core, memory, memory_screen = outputs(
        guest, ["pcm 1 -i=1 -csv", "pcm-memory 1 -i=1 -all -csv", "pcm-memory 1 -i=1 -all"], 12)
    assert table(core[1])[:-1] == [column for column in table(core[0])[:-1]
                                   if column[1] not in ("CFREQ", "SYSTEM Energy (Joules)")]
    assert table(memory[0]) == table(memory[1])
    assert screen(memory_screen[0]) == screen(memory_screen[1].replace("NODE", "SKT"))
    guest.reset()
    check_pcm_pcie(guest, 12)


# PCM has numbers for these, although the CPU has no such counters.
MADE_UP = {"skx": r"_(.*Bound|Bad Speculation|Retiring)$", "gnr": "PP0"}


def served_names(guest, server, port):
    metrics, document = guest.run(f"""ip link set lo up
        {few_buses(guest)} {server} -p {port} </dev/null >log 2>&1 &
        until wget -q -O /dev/null http://127.0.0.1:{port}/metrics; do
            kill -0 $! || {{ cat log; exit 1; }}; sleep 1
        done
        sleep 3; wget -q -O - http://127.0.0.1:{port}/metrics; echo @
        wget -q -O - --header 'Accept: {JSON}' http://127.0.0.1:{port}/persecond/
        kill -9 $!; wait""").stdout.split("@\n")
    return ([re.sub(r"(?<=[}\w]) [-\d]\S*$", "", line) for line in metrics.splitlines()]
            + list(flatten(json.loads(document))))


@one_cpu("skx-1s", "spr-1s", "gnr-1s")
@two_sockets("skx-2s")
def test_pcm_sensor_server(guest):
    """Debian's has no PCIe figures yet. Every optional counter is present, and has a count."""
    debian_pcm.install(guest, 13, "pcm-sensor-server")
    guest.run(LOAD + """for n in $(seq 0 $(($(nproc) - 1))); do
            xeonsim core $n 900000000 600000000 400; xeonsim box-event $n cha 0xf50 1000000
            xeonsim power $n package 90000; xeonsim power $n dram 5000; xeonsim power $n pp0 5000
        done; sleep 1
        """ + modprobe(guest))
    with made_up_resctrl(guest):
        guest.run(GROUPS + """group . 0-9 1; for n in $(seq 0 $(($(nproc) - 1))); do
            group mon_groups/$n $n ''; count mon_groups/$n $n 1 1 1; count . $n 1 1 1
        done""")
        ours = served_names(guest, "pcmctl compat pcm-sensor-server", 9738)
    guest.run("rmmod pcmon")
    theirs = served_names(guest, f"{debian_pcm.FOLDER}/pcm-sensor-server", 9739)
    guest.run("xeonsim reset")
    # On Granite Rapids PCM finds no dies in the model, and has no mean clock to put in their place.
    extra = "PCIe|Uncore Frequency" if family(guest) == "gnr" else "PCIe"
    assert [name for name in ours if not re.search(extra, name)] == [
        name for name in theirs if not re.search(MADE_UP.get(family(guest), "^$"), name)
        and not re.search("Memory.Controller.(IA|GT|IO).Requests", name)]
