# SPDX-License-Identifier: GPL-2.0-only
"""pcmctl top in the guest's tmux. The traffic is steady, so jumps of virtual time do no harm."""

import re

import pytest

from kernels import DEBUG
from tmux import Tmux
from traffic import devices, flows, one_cpu

TOP = "pcmctl top -i 50ms"
COLOUR = re.compile(r"\x1b\[(\d+;)*[349][0-8][;m]")


def start(guest, command=TOP, size=(80, 24)):
    """The first three devices receive 2, 6 and 1 GB/s, and send 3, 0 and 4."""
    first, second, third = [device.address for device in devices(guest)][:3]
    # The debug kernel would overspend the default, and the notice of that takes rows.
    budget = "budget_percent=50" if guest.boot.kernel == DEBUG else ""
    guest.run(f"modprobe pcmon {budget}\n" + flows({
        (first, "inbound_write"): 2 * 10**9, (first, "inbound_read"): 3 * 10**9,
        (second, "inbound_write"): 6 * 10**9,
        (third, "inbound_write"): 10**9, (third, "inbound_read"): 4 * 10**9}))
    tmux = Tmux(guest, *size)
    if command:
        tmux.enter(command)
    return tmux


def names(screen):
    return re.findall(r"^(\S+) .* to host +[?\dn]", screen, re.MULTILINE)


def link(screen, name):
    """Returns a link's two lines of the screen, with single spaces."""
    found = re.search(rf"^{name} .*\n.*", screen, re.MULTILINE)
    return " ".join(found[0].split()) if found else ""


def is_restored(tmux):
    """Whether the shell has its own screen, a cursor, and the modes saved in /tmp/modes."""
    tmux.enter("stty -g | cmp - /tmp/modes; echo compared $?")
    screen = tmux.until(lambda screen: re.search(r"compared \d", screen))
    state = tmux.command("display-message", "-p", "#{alternate_on} #{cursor_flag}")
    return "compared 0" in screen and state.split() == ["0", "1"]


@one_cpu("skx-1s", "icx-1s-nvme")
def test_figures_are_the_injected_traffic(guest):
    first = devices(guest)[0].address
    guest.run(f"xeonsim flow {first} iotlb_miss 250000; xeonsim memory 0 20000000000 5000000000")
    third = {"skx-1s": "nvme0", "icx-1s-nvme": "eth1"}[guest.boot.machine]
    use = {"skx-1s": ("13.9%", "20.8%"), "icx-1s-nvme": ("6.9%", "10.4%")}[guest.boot.machine]
    # Neither the misses nor the outbound bytes may turn these into estimates.
    nic = r"Mellanox.* to host 2\.00 GB/s .* 250 k.* to dev 3\.00 GB/s "
    # Memory has the cores' traffic, and the 10% of the writes and 30% of the reads that miss.
    socket = r"^S0 +9\.00 GB/s~? +7\.00 GB/s~? +90\.0%~ +70\.0%~ +5\.90 GB/s +22\.1 GB/s"

    def is_right(screen):
        return (names(screen)[1:3] == [third, "eth0"] and re.search(nic, link(screen, "eth0"))
                and tuple(re.findall(r"[\d.]+%", link(screen, "eth0"))) == use
                and re.search(socket, screen, re.MULTILINE))

    # A rotation is about as long as a sample, so the first one may lack a multiplexed figure.
    start(guest).until(is_right)


@one_cpu("icx-1s-nvme")
def test_keys(guest):
    tmux = start(guest, size=(80, 16))
    gpu = names(tmux.settles_on("6.00 GB/s", "1-4 of 8"))[0]
    for key, order, leaders in (("s", "bytes ", [gpu]), ("s", "bytes to host", [gpu, "eth0"]),
                                ("s", "bytes to device", ["eth1", "eth0"]),
                                ("S", "bytes to host", [gpu, "eth0", "eth1"])):
        tmux.press(key)
        assert names(tmux.settles_on("sorted by " + order + " "))[:len(leaders)] == leaders
    for key, first in (("Down", 2), ("j", 3), ("Up", 2), ("End", 5), ("k", 4), ("Home", 1),
                       ("NPage", 5), ("PPage", 1)):
        tmux.press(key)
        assert (gpu in names(tmux.shows(f"{first}-{first + 3} of 8"))) == (first == 1)
    tmux.press("h")
    tmux.shows("pause or resume", "it is multiplexed with other events")
    tmux.press("Escape")
    tmux.shows("Per link")

    tmux.press("p")
    tmux.shows("PAUSED")
    guest.run(f"xeonsim flow {devices(guest)[1].address} inbound_write 8000000000\n"
              "pcmctl watch memory -i 50ms -n 3")  # lasts for three of top's samples
    tmux.press("+")
    assert "6.00 GB/s" in link(tmux.settles_on("every 100 ms"), gpu)
    tmux.press("Space")
    assert "PAUSED" not in tmux.settles_on("8.00 GB/s")
    assert "100 ms" in guest.run("pcmctl status").stdout
    tmux.press("-", "-")
    tmux.shows("every 20 ms")
    tmux.until(lambda _: "20 ms" in guest.run("pcmctl status").stdout)


@one_cpu("icx-1s-nvme")
def test_resizing_and_hot_plug(guest):
    tmux = start(guest)
    tmux.shows("6.00 GB/s")
    tmux.resize(1, 1)
    tmux.resize(20, 3)
    tmux.shows("Too small")
    tmux.resize(40, 10)
    tmux.shows("6.00 GB/s", "1-1 of 8")
    tmux.resize(140, 40)
    tmux.shows("NVMe SSD Controller PM173X", "0000:64:05.0", "\nq quit")

    drive = devices(guest)[-1].address
    guest.run(f"xeonsim remove {drive}")
    tmux.until(lambda screen: "nvme2" in screen and "nvme3" not in screen)
    guest.run(f"xeonsim add {drive}; xeonsim retrain {drive} gen1 x4\n"
              f"xeonsim flow {drive} inbound_write 800000000")
    tmux.until(lambda screen: names(screen)[:1] == ["nvme3"] and
               "Gen1 x4 degraded" in link(screen, "nvme3"))


@one_cpu("skx-1s")
def test_colour_and_characters_suit_the_terminal(guest):
    tmux = start(guest, None)
    for setting, coloured, ascii_only in (("", True, False), ("NO_COLOR=1", False, False),
                                          ("LANG=C", True, True), ("TERM=vt100", False, True)):
        tmux.enter(f"clear; {setting} {TOP}; clear; echo ended $?")
        screen = tmux.settles_on("6.00 GB/s", "q quit")
        assert bool(COLOUR.search(tmux.styled_screen())) == coloured, setting
        assert screen.isascii() == ascii_only, setting
        assert (" ###....." if ascii_only else " ▇▇▇·····") in screen
        tmux.press("q")
        tmux.shows("ended 0")


@pytest.mark.long
@one_cpu("skx-1s")
def test_every_way_out_restores_the_terminal(guest):
    tmux = start(guest, None)
    for key in ("q", "C-c", "C-z"):
        tmux.enter(f"clear; stty -g >/tmp/modes; echo; {TOP}")
        tmux.shows("6.00 GB/s")
        tmux.press(key)
        assert is_restored(tmux), key
    tmux.resize(80, 12)
    tmux.enter("clear; fg; echo ended $?")
    tmux.shows("6.00 GB/s", "1-2 of")
    guest.run("rmmod pcmon")
    tmux.shows("modprobe pcmon", "ended 1")
    assert is_restored(tmux)


@pytest.mark.long
@one_cpu("skx-1s")
def test_filters_and_refusals(guest):
    tmux = start(guest, f"{TOP} --socket 0 --device nvme0", (120, 24))
    screen = tmux.settles_on("4.00 GB/s")
    assert names(screen) == ["nvme0"]
    assert re.search(r"S0 +90.0%~ +70.0%~( +[\d.]+ [GM]B/s){2}", screen)
    tmux.press("q")
    for command, message in ((f"{TOP} -d eth9", "no device matches 'eth9'"),
                             (f"{TOP} -s 3", "there is no socket 3"),
                             (f"TERM=dumb {TOP}", "cannot move its cursor"),
                             (f"TERM=nonesuch {TOP}", "unknown terminal 'nonesuch'"),
                             (f"{TOP} | cat", "use 'pcmctl watch pcie'")):
        tmux.enter(f"clear; {command}")
        tmux.shows(message)
    for words in ("-i 1ms", "-i soon", "pcie", "-- true", "--count 1"):
        assert guest.run(f"pcmctl top {words}", check=False).status == 2


@one_cpu("snb-1s")
@pytest.mark.debug_budget
def test_without_iio_counters_a_socket_is_the_link(guest):
    guest.run(f"modprobe pcmon; xeonsim flow {devices(guest)[0].address} inbound_write 2000000000")
    tmux = Tmux(guest, 80, 24)
    tmux.enter(f"{TOP}; echo ended $?")
    screen = tmux.settles_on("to host  2.00 GB/s~", "has no IIO counters")
    assert screen.startswith("pcmctl top") and "IOTLB" not in screen
    tmux.press("+")
    tmux.until(lambda screen: "every 100 ms" in screen and "IIO" not in screen)
    tmux.press("q")
    assert tmux.settles_on("ended 0").count("has no IIO counters") == 1


@one_cpu("snr-1s")
def test_without_memory_counters_memory_is_unavailable(guest):
    guest.run("modprobe pcmon")
    tmux = Tmux(guest, 80, 24)
    tmux.enter(TOP)
    assert re.search(r"^S0 +\??0 B/s.* n/a +n/a$", tmux.settles_on("Per link"), re.MULTILINE)
