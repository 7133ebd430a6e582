# SPDX-License-Identifier: GPL-2.0-only
"""Wakes a guest that has suspended to RAM.

The guest's own alarm clock could ring before a slow guest is asleep, and then nothing would.
"""

import time
from contextlib import suppress

from qmp import Monitor

SLEEP_S = 0.5

# On waking, SeaBIOS starts the other CPUs and counts them in memory that it has made read-only.
# It thus waits for none and takes their entry point away, and a late one runs whatever is there.
# These port writes set the host bridge's PAM0, at 0x90, so that the segment at 0xf0000 is writable.
UNPROTECT_FIRMWARE = ["o /w 0xcf8 0x80000090", "o /b 0xcfc 0x30"]


def serve(monitor: Monitor) -> None:
    """Returns when QEMU ends."""
    with suppress(ConnectionError):
        for message in monitor.messages():
            if message.get("event") == "SUSPEND":
                time.sleep(SLEEP_S)
                monitor.type(*UNPROTECT_FIRMWARE)
                monitor.execute("system_wakeup")
