# SPDX-License-Identifier: GPL-2.0-only
"""Wakes a guest that has suspended to RAM.

The guest's own alarm clock could ring before a slow guest is asleep, and then nothing would.
"""

import json
import socket
import time
from contextlib import suppress

SLEEP_S = 0.5


def serve(monitor: socket.socket) -> None:
    """Returns when QEMU ends."""
    with suppress(ConnectionError):
        for message in map(json.loads, monitor.makefile()):
            if "QMP" in message:
                monitor.sendall(b'{"execute": "qmp_capabilities"}')
            elif message.get("event") == "SUSPEND":
                time.sleep(SLEEP_S)
                monitor.sendall(b'{"execute": "system_wakeup"}')
