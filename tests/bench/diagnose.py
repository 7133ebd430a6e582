# SPDX-License-Identifier: GPL-2.0-only
"""How long pcmctl diagnose takes beyond its duration, with many devices and processes."""

import json
from collections.abc import Iterator

from figures import Figure, Peer
from lab import lab
from session import GuestError

ACCESS_NS = 1000
PROCESSES = 5000
FILES = " /dev/null /proc/version" * 6  # with stdin, stdout and stderr, 15 descriptors each
DURATION_S = 3
TARGET_MS = 1000


def run(kernel: str) -> Iterator[Figure]:
    with lab("icx-1s-crowded", kernel) as machine:
        devices = list(machine.endpoints())
        # The lost lanes make diagnose search every process for the device's holders.
        machine.guest.run(f"""modprobe pcmon; xeonsim cost {ACCESS_NS}
            xeonsim retrain {devices[-1]} gen4 x1
            xeonsim flow {devices[0]} inbound_write 1000000000
            crowd {PROCESSES} {FILES} >/dev/null 2>&1; pcmctl topology >/dev/null""")
        lspci = Peer("lspci -vv", 1000 * machine.measure("lspci -vv 2>/dev/null").seconds)
        for name, seconds in ((f"{len(devices)} devices and {PROCESSES:,} processes", DURATION_S),
                              ("  with --duration 1s", 1)):
            done = machine.measure(f"sh -c 'pcmctl diagnose -f json -t {seconds}; [ $? = 3 ]'")
            if json.loads(done.output)["findings"][0]["devices"] != devices[-1:]:
                raise GuestError(f"diagnose missed the narrow link:\n{done.output[:2000]}")
            label = name if name.startswith(" ") else f"Beyond the duration, {name}, ms"
            yield Figure(label, 1000 * (done.seconds - seconds), lspci, below=TARGET_MS)
