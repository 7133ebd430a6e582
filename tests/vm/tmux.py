# SPDX-License-Identifier: GPL-2.0-only
"""A shell in the guest's tmux, to type at and to read the screen of."""

import shlex
import time
from collections.abc import Callable

from session import Guest, GuestError

PATIENCE_S = 120  # of the host's time
POLL_S = 0.02  # of the guest's
TMUX = "LANG=C.UTF-8 tmux -S /tmp/tmux.socket -f /tmp/tmux.conf"
SETTINGS = """
set -g status off
set -g default-terminal tmux-256color
set -g default-command 'PS1="$ " exec sh'
"""


class Tmux:
    def __init__(self, guest: Guest, width: int, height: int) -> None:
        self._guest = guest
        guest.run("mkdir -p /dev/pts; mountpoint -q /dev/pts || mount -t devpts devpts /dev/pts\n"
                  f"echo {shlex.quote(SETTINGS)} >/tmp/tmux.conf\n"
                  f"{TMUX} new-session -d -x {width} -y {height} </dev/null >/dev/null")

    def command(self, *words: str) -> str:
        return self._guest.run(f"{TMUX} {shlex.join(words)}").stdout

    def press(self, *keys: str) -> None:
        self.command("send-keys", "--", *keys)

    def enter(self, line: str) -> None:
        """Waits for the prompt, since the shell drops what is typed ahead."""
        self.until(lambda screen: screen.rstrip().endswith("\n$"))
        self.press(line, "Enter")

    def resize(self, width: int, height: int) -> None:
        self.command("resize-window", "-x", str(width), "-y", str(height))

    def styled_screen(self) -> str:
        return self.command("capture-pane", "-p", "-e", "-N")

    def until(self, holds: Callable[[str], object]) -> str:
        """Returns the first screen of which that is true."""
        deadline = time.monotonic() + PATIENCE_S
        # In virtual time the clock hardly moves unless the guest is idle between two looks.
        look = f"sleep {POLL_S}; {TMUX} capture-pane -p"
        while not holds(screen := self._guest.run(look).stdout):
            if time.monotonic() > deadline:
                raise GuestError(f"the screen never came to what was expected:\n{screen}")
        return screen

    def shows(self, *texts: str) -> str:
        return self.until(lambda screen: all(text in screen for text in texts))

    def settles_on(self, *texts: str) -> str:
        """As shows(), but the screen that it returns is not one that was half drawn."""
        self.shows(*texts)
        return self.shows(*texts)
