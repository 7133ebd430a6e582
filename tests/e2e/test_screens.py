# SPDX-License-Identifier: GPL-2.0-only
"""The screens of a big machine, in the guest's tmux: a GPU server on which every device is busy."""

import json
import re

from tmux import Tmux
from traffic import two_sockets

pytestmark = two_sockets("spr-2s-gpu")

NARROW_GPU, ITS_PORT = "0000:26:00.0", "0000:20:01.0"
START = """modprobe pcmon budget_percent=50
    xeonsim devices | while read -r device _; do xeonsim flow $device inbound_write 900000000; done
"""


def last_table(tmux, views):
    tmux.enter(f"clear; pcmctl watch {views} --count 2")
    return tmux.until(lambda screen: "rates over" in screen and screen.rstrip().endswith("\n$"))


def test_terminals_show_both_sockets_every_view_and_the_degraded_device(guest):
    guest.run(START)
    tmux = Tmux(guest, 80, 24)
    screen = last_table(tmux, "pcie")
    assert "more lines" not in screen and "IDX" not in screen
    _, *sockets = screen.split("\nSocket ")
    assert [len(re.findall(r"\n  PCIe.* [MG]B/s", lines)) >= 4 for lines in sockets] == [True, True]
    assert re.search(r"\n  PCIe1 26:00.0.*\*.* GB/s", screen)
    assert f"{NARROW_GPU} at Gen5 x4" in screen

    tmux.enter("pcmctl top")
    tmux.shows("Per link")
    tmux.shows(f"The link of {NARROW_GPU} has lost lanes")
    tmux.press("S")
    tmux.shows("*26:00.0 at Gen5 x4 instead of Gen5 x16, 23:00.0, eth2")
    tmux.press("d")
    tmux.shows("0c:00.0 Mellanox")
    tmux.press("q")

    tmux.resize(200, 50)
    screen = last_table(tmux, "pcie,ddio,memory,cpu")
    assert "more lines" not in screen
    for pattern in ("inbound", "ddio", "pcirdcur", "read +write +total", "UTIL", "INST", "C0",
                    "eth9", "nvme15"):
        assert re.search(pattern, screen), screen


def test_topology_folds_switch_ports_and_takes_a_device(guest):
    whole, chosen, nodes = guest.run(f"""modprobe pcmon; pcmctl topology; echo ===
        pcmctl topology -d {NARROW_GPU} --device nvme15; echo ===
        pcmctl topology -d {NARROW_GPU} -f json""").stdout.split("===\n")
    assert whole.count(" Switch ") == whole.count("  6 ports\n") == 4
    assert whole.count(" below ") == 24
    assert re.search(rf"\n        {NARROW_GPU} .* Gen5 x4.* below 22:03.0  \[degraded\]\n", whole)
    assert re.findall(r"^ *(?:Socket|Stack|Port)? ?(\S+)", chosen, re.MULTILINE)[1:] == [
        "0", "PCIe1", ITS_PORT, "0000:21:00.0", NARROW_GPU,
        "1", "PCIe3", "0000:c0:07.0", "0000:c4:00.0"]
    assert [node["name"] for node in json.loads(nodes)["nodes"]][2:] == [
        ITS_PORT, "0000:21:00.0", "0000:22:03.0", NARROW_GPU]

    status, output, errors = guest.run("pcmctl topology -d eth99", check=False)
    assert (status, output) == (1, "") and "no device matches 'eth99'" in errors
