# SPDX-License-Identifier: GPL-2.0-only
"""Many scripts in one boot of tests/vm/run, for the end-to-end tests and the benchmarks."""

import os
import re
import select
import subprocess
import tempfile
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from common import HERE
from initramfs import missing_tools
from kernels import DEBUG

RUNNER = HERE / "run"
TIMEOUT_S = 300
BOOT_TIMEOUT_S = 1800  # the first boot also downloads and builds
UNUSABLE = 2  # status of a reset that did not restore the guest

# Linux leaks the I/O ports that this function has reserved when the model replaces QEMU's ISA
# bridge with that of a real server.
ACPI_PORTS = "acpi_reserve_resources"

# Linux's intel_uncore leaks the box types that it makes from a discovery table, and those leaks
# must not fail a test. kmemleak cannot name a module that has been unloaded, but it does name the
# allocating process. So intel_uncore is loaded through a link to kmod that has a name of its own.
# The link is given by its path, or busybox would run the applet that -a names.
UNCORE_LOADER = "uncore-loader"
NAME_UNCORE_LOADER = f"""
    mkdir -p /etc/modprobe.d; ln -s kmod /bin/{UNCORE_LOADER}
    echo install intel_uncore exec -a modprobe /bin/{UNCORE_LOADER} -i intel_uncore \\
        '$CMDLINE_OPTS' >/etc/modprobe.d/{UNCORE_LOADER}.conf"""


class GuestError(AssertionError):
    """A script failed, or the guest did."""


class Result(NamedTuple):
    status: int
    stdout: str
    stderr: str


@dataclass(frozen=True, order=True)
class Boot:
    """What to boot. Tests that ask for the same Boot share a guest."""

    machine: str
    kernel: str
    virtual_time: bool = False
    host_root: bool = False
    append: str = ""

    def __str__(self) -> str:
        return "-".join([Path(self.machine).name, self.kernel, *["virtual"] * self.virtual_time,
                         *["host"] * self.host_root, *self.append.split()])

    def options(self) -> list[str]:
        return ["--machine", self.machine, "--kernel", self.kernel, f"--append={self.append}",
                *["--virtual-time"] * self.virtual_time, *["--host-root"] * self.host_root]


class Guest:
    def __init__(self, boot: Boot, *options: str) -> None:
        self.boot = boot
        if missing := missing_tools():
            raise GuestError(f"{missing[0]} is missing: run make test-packages")
        try:
            self._start(options)
        except GuestError as error:
            # With several CPUs, QEMU now and then runs a breakpoint that the kernel has already
            # patched away. pcmon is not loaded yet, so it cannot be the cause.
            if "int3: 0000" not in str(error):
                raise
            self._start(options)

    def _start(self, options: tuple[str, ...]) -> None:
        self._log = tempfile.TemporaryFile("w+", errors="replace")
        self._received = bytearray()
        self._runner = subprocess.Popen(
            [str(RUNNER), *self.boot.options(), *options, "--timeout=0", "--",
             "exec serve"],
            stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=self._log)
        self.run(NAME_UNCORE_LOADER if self.boot.kernel == DEBUG else "", timeout=BOOT_TIMEOUT_S)

    @property
    def alive(self) -> bool:
        return self._runner.poll() is None

    def run(self, script: str, check: bool = True, timeout: float = TIMEOUT_S) -> Result:
        """Runs a shell script as root in /tmp. With check, its first failing command raises."""
        text = script.encode()
        result = self._request(b"run %d %s\n" % (len(text), b"-e" if check else b"+e") + text,
                               timeout)
        if check and result.status:
            raise GuestError(f"exit status {result.status} on {self.boot} from:\n{script}\n"
                             f"--- stdout ---\n{result.stdout[-4000:]}"
                             f"--- stderr ---\n{result.stderr[-4000:]}")
        return result

    def put(self, path: str, content: str | bytes, mode: int = 0o644) -> None:
        """Writes a file in the guest."""
        data = content.encode() if isinstance(content, str) else content
        result = self._request(f"put {len(data)} {mode:o} {path}\n".encode() + data, TIMEOUT_S)
        if result.status:
            raise GuestError(f"on {self.boot}: {result.stderr}")

    def reset(self) -> None:
        """Returns to the state after boot. Raises if pcmon has made an illegal access."""
        result = self.run(". /usr/lib/vm/reset.sh", check=False)
        if result.status == UNUSABLE:
            self.close()
        if result.status:
            raise GuestError(f"{self.boot} was not left clean:\n{result.stdout}{result.stderr}")

    def leaks(self) -> str:
        """Returns kmemleak's report. A leak shows once it is 5 s old and two scans have seen it."""
        report = self.run("""
            [ -e /sys/kernel/debug/kmemleak ] || mount -t debugfs debugfs /sys/kernel/debug
            cd /sys/kernel/debug; echo scan >kmemleak; sleep 5; echo scan >kmemleak
            cat kmemleak; echo clear >kmemleak""").stdout
        return "".join(leak for leak in re.split(r"(?m)^(?=unreferenced object)", report)
                       if f'comm "{UNCORE_LOADER}"' not in leak and ACPI_PORTS not in leak)

    def close(self) -> str:
        """Ends the guest, and returns the runner's error output."""
        self._runner.terminate()
        for pipe in (self._runner.stdin, self._runner.stdout):
            assert pipe
            with suppress(BrokenPipeError):
                pipe.close()
        self._runner.wait()
        self._log.seek(0)
        return self._log.read()

    def _request(self, request: bytes, timeout: float) -> Result:
        assert self._runner.stdin
        deadline = time.monotonic() + timeout
        try:
            self._runner.stdin.write(request)
            self._runner.stdin.flush()
        except (BrokenPipeError, ValueError):
            raise GuestError(f"{self.boot} has stopped:\n{self.close()}") from None
        while b"\n" not in self._received:
            self._receive(deadline)
        header = self._take(self._received.index(b"\n") + 1, deadline)
        status, *sizes = map(int, header.split())
        return Result(status, *(self._take(size, deadline) for size in sizes))

    def _take(self, size: int, deadline: float) -> str:
        while len(self._received) < size:
            self._receive(deadline)
        text = self._received[:size].decode(errors="surrogateescape")
        del self._received[:size]
        return text

    def _receive(self, deadline: float) -> None:
        assert self._runner.stdout
        if not select.select([self._runner.stdout], [], [], max(0, deadline - time.monotonic()))[0]:
            raise GuestError(f"{self.boot} gave no answer in time:\n{self.close()}")
        data = os.read(self._runner.stdout.fileno(), 1 << 16)
        if not data:
            self._runner.wait()
            raise GuestError(f"{self.boot} has stopped:\n{self.close()}")
        self._received += data
