# SPDX-License-Identifier: GPL-2.0-only
"""Records how many instructions the guest has executed, whenever it asks.

The guest asks through the pvpanic port, which stops it on the spot. The count is QEMU's own, so it
takes in interrupts and the idle loop's entry and exit, which the kernel's accounting would miss.
"""

from contextlib import suppress
from itertools import count
from pathlib import Path

from qmp import Monitor

QEMU_ARGUMENTS = ["-device", "pvpanic", "-action", "panic=pause",
                  "-mon", "chardev=monitor,mode=control"]


def record(monitor: Monitor, path: Path, traces: Path | None) -> None:
    """Writes a count a line, each before the guest goes on. Returns when QEMU ends."""
    def toggle_trace(stop: int) -> None:
        """Single steps, since a block that is cut short would be counted whole."""
        if stop % 2:
            monitor.type("log none", "singlestep off")
        else:
            monitor.type(f"logfile {traces}/{stop // 2:04}", "singlestep on", "log exec,nochain")

    stops = count()

    with path.open("w", buffering=1) as counts, suppress(ConnectionError):
        for message in monitor.messages():
            if message.get("event") == "STOP":
                monitor.execute("query-replay")
            elif "icount" in message.get("return", {}):
                print(message["return"]["icount"], file=counts)
                if traces:
                    toggle_trace(next(stops))
                monitor.execute("cont")
