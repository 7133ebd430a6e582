# SPDX-License-Identifier: GPL-2.0-only
"""Carries a running guest's streams, and decides how the run ended."""

import os
import re
import select
import socket
import threading
import time
from contextlib import suppress

from common import Failure

# Some of the kernel's complaints do not count as warnings, so they do not make it panic.
KERNEL_COMPLAINT = re.compile(rb"WARNING:|BUG:|Oops|Call Trace:|Kernel panic|unchecked MSR access")
COMPLAINT_GRACE_S = 2  # for the rest of the report to arrive
END_MARKER = re.compile(rb"(.*)^end (\d+|failed)\n", re.DOTALL | re.MULTILINE)
CHUNK = 1 << 16


def _forward_stdin(guest: socket.socket, pass_end: bool) -> None:
    with suppress(OSError):
        while data := os.read(0, CHUNK):
            guest.sendall(data)
    if pass_end:
        with suppress(OSError):
            guest.shutdown(socket.SHUT_WR)


def _write_all(descriptor: int, data: bytes) -> None:
    while data:
        data = data[os.write(descriptor, data):]


class Relay:
    def __init__(self, channels: dict[str, socket.socket]) -> None:
        self._channels = channels
        # The console is first, so that no output from after a complaint gets through.
        names = ["console", "stdout", "stderr", "terminal", "status"]
        self._open = [name for name in names if name in channels]
        self._status = b""
        self._complained = False
        self.console = b""

    def _receive(self, name: str) -> None:
        try:
            data = self._channels[name].recv(CHUNK)
        except ConnectionResetError:
            data = b""
        if not data:
            self._open.remove(name)
        elif name == "console":
            self.console += data
            recent = self.console[-len(data) - 32:]
            self._complained |= bool(KERNEL_COMPLAINT.search(recent))
        elif name == "status":
            self._status += data
        elif not self._complained:
            _write_all(2 if name == "stderr" else 1, data)

    def _poll(self, deadline: float | None) -> bool:
        """Passes on what arrives by the deadline. False if nothing did, or ever will."""
        if not self._open:
            return False
        wait = None if deadline is None else max(0, deadline - time.monotonic())
        ready = select.select([self._channels[name] for name in self._open], [], [], wait)[0]
        for name in [name for name in self._open if self._channels[name] in ready]:
            self._receive(name)
        return bool(ready)

    def run(self, timeout_s: float) -> int:
        """Returns the command's exit status."""
        terminal = self._channels.get("terminal")
        threading.Thread(target=_forward_stdin, daemon=True,
                         args=(terminal or self._channels["stdin"], not terminal)).start()
        deadline = time.monotonic() + timeout_s if timeout_s else None
        while not (end := END_MARKER.match(self._status)) and not self._complained:
            if not self._open:
                raise Failure("the guest stopped before the command ended")
            if deadline and time.monotonic() > deadline:
                raise Failure(f"the guest hangs: no end after {timeout_s:g} s (see --timeout)")
            self._poll(deadline)
        while end and self._poll(0):
            pass
        if self._complained or not end:
            deadline = time.monotonic() + COMPLAINT_GRACE_S
            while time.monotonic() < deadline and self._poll(deadline):
                pass
            raise Failure("the guest's kernel reported a warning or an oops")
        if end[2] == b"failed":
            raise Failure(end[1].decode(errors="replace").strip())
        return int(end[2])
