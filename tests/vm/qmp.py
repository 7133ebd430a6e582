# SPDX-License-Identifier: GPL-2.0-only
"""QEMU's monitor, in its JSON protocol."""

import json
import socket
from collections.abc import Iterator
from typing import Any


class Monitor:
    def __init__(self, channel: socket.socket) -> None:
        self._channel = channel

    def execute(self, command: str, arguments: dict[str, str] | None = None) -> None:
        """Does not wait: commands run in order, and their replies come with the messages."""
        self._channel.sendall(
            json.dumps({"execute": command, "arguments": arguments or {}}).encode())

    def type(self, *lines: str) -> None:
        """For commands that only the monitor for people has."""
        for line in lines:
            self.execute("human-monitor-command", {"command-line": line})

    def messages(self) -> Iterator[dict[str, Any]]:
        """Events and replies, until QEMU ends."""
        for message in map(json.loads, self._channel.makefile()):
            if "QMP" in message:
                self.execute("qmp_capabilities")
            else:
                yield message
