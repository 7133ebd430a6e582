# SPDX-License-Identifier: GPL-2.0-only
"""Boots the virtual Xeon, runs a shell command in it as root and exits with its status."""

import argparse
import os
import re
import shlex
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import termios
import threading
import tty
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path

import initramfs
import instructions
import kernels
import machine
import qemu
import waker
from common import REPO, Failure
from cpio import Archive
from qmp import Monitor
from relay import Relay

FAILED = 125
CONSOLE_LINES = 150


def _port_pair(text: str) -> tuple[int, int]:
    found = re.fullmatch(r"([0-9]{1,5}):([0-9]{1,5})", text)
    if not (found and all(0 < int(port) < 65536 for port in found.groups())):
        raise argparse.ArgumentTypeError(f"'{text}' is not two ports, such as 19738:9738")
    return int(found[1]), int(found[2])


def _parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="tests/vm/run", description=__doc__,
        epilog=f"A hang, a kernel warning or an illegal register access exits with {FAILED}.")
    add = parser.add_argument
    add("--machine", metavar="NAME|FILE",
        help="from tests/xeonsim/machines (default: skx-2s, or skx-1s in virtual time)")
    add("--kernel", choices=kernels.ALL, default="6.12",
        help="default: %(default)s")
    add("--virtual-time", action="store_true",
        help="an instruction takes a nanosecond, and idle time is skipped; needs one CPU")
    add("--timeout", type=float, default=300, metavar="SECONDS",
        help="of the host's time, 0 for none (default: %(default)s)")
    add("--append", action="append", default=[], metavar="WORDS", help="kernel parameters")
    add("--copy", action="append", default=[], metavar="PATH[:GUEST_PATH]",
        help="put a file or folder in the guest (default: in /tmp)")
    add("--host-root", action="store_true",
        help="show the host's files read-only: / at /host, its programs, this tree at /src")
    add("--minimal", action="store_true",
        help="leave out lspci, perf, tmux and Intel PCM, as on a host that lacks one of the first "
             "three")
    add("--forward", type=_port_pair, action="append", default=[], metavar="HOST_PORT:GUEST_PORT",
        help="show a TCP port of the guest's 127.0.0.1 on the host's")
    add("--terminal", action="store_true", help="give the command this terminal")
    add("--console", type=Path, metavar="FILE", help="save the kernel's console log")
    add("--trace", type=Path, metavar="FOLDER",
        help="with --instructions, log there every instruction of each measure")
    add("--instructions", type=Path, metavar="FILE",
        help="in virtual time, list the guest's instruction count around each `measure`")
    add("command", nargs="+", metavar="COMMAND", help="for sh -c")
    arguments = parser.parse_args()
    if arguments.terminal and not (os.isatty(0) and os.isatty(1)):
        parser.error("--terminal needs a terminal")
    if arguments.instructions and not arguments.virtual_time:
        parser.error("--instructions needs --virtual-time")
    return arguments


def _run_files(arguments: argparse.Namespace, xeon: machine.Machine) -> Archive:
    settings = {"host_root": str(REPO) if arguments.host_root else "",
                "forward": "yes" if arguments.forward else ""}
    if arguments.terminal:
        size = shutil.get_terminal_size()
        settings.update(terminal=f"rows {size.lines} cols {size.columns}",
                        TERM=os.environ.get("TERM", "vt100"))
    files = Archive()
    files.text("/etc/machine", xeon.text)
    files.text("/run/command", " ".join(arguments.command))
    files.text("/run/settings", "".join(f"{name}={shlex.quote(value)}\n"
                                        for name, value in settings.items()))
    files.folder("/tmp", 0o1777)
    for copy in arguments.copy:
        source, _, target = copy.partition(":")
        if not os.path.exists(source):
            raise Failure(f"--copy: no file {source}")
        files.copy(os.path.join("/tmp", target or Path(source).name), Path(source))
    return files


@contextmanager
def _raw_terminal() -> Iterator[None]:
    saved = termios.tcgetattr(0)
    tty.setraw(0)
    try:
        yield
    finally:
        termios.tcsetattr(0, termios.TCSADRAIN, saved)


@contextmanager
def _booted(arguments: argparse.Namespace) -> Iterator[dict[str, socket.socket]]:
    """Yields the host's end of each of the guest's channels."""
    xeon = machine.load(arguments.machine or ("skx-1s" if arguments.virtual_time else "skx-2s"))
    if arguments.virtual_time and xeon.online_cpus() > 1:
        raise Failure("--virtual-time needs a machine with one CPU, such as skx-1s")
    if not shutil.which("qemu-system-x86_64"):
        raise Failure("QEMU is missing: run make demo-packages")
    kernel = kernels.get(arguments.kernel)
    # On waking, QEMU would load an ELF kernel again, over the running one.
    boot_file = kernels.compressed(arguments.kernel) if xeon.suspends else kernel.vmlinux
    options = qemu.Options(arguments.virtual_time, arguments.host_root, arguments.terminal,
                           bool(arguments.instructions), arguments.append, arguments.forward)
    pairs = {name: socket.socketpair() for name in qemu.channels(xeon, options)}
    descriptors = {name: pair[1].fileno() for name, pair in pairs.items()}
    with_tools = not (arguments.minimal or initramfs.missing_tools())
    with tempfile.TemporaryFile() as image:
        initramfs.write(image, kernel, _run_files(arguments, xeon), with_tools)
        # setpriv ends QEMU even if this process is killed outright.
        process = subprocess.Popen(
            ["setpriv", "--pdeathsig", "KILL",
             *qemu.command(xeon, options, boot_file, f"/dev/fd/{image.fileno()}",
                           descriptors)],
            pass_fds=[image.fileno(), *descriptors.values()], start_new_session=True,
            stdin=subprocess.DEVNULL, stdout=descriptors["console"], stderr=subprocess.STDOUT)
    try:
        for pair in pairs.values():
            pair[1].close()
        yield {name: pair[0] for name, pair in pairs.items()}
    finally:
        process.kill()
        process.wait()


def _terminated(*_: object) -> None:
    raise Failure("terminated")


def main() -> int:
    arguments = _parse()
    signal.signal(signal.SIGTERM, _terminated)
    relay = None
    try:
        with _booted(arguments) as channels:
            if arguments.instructions:
                threading.Thread(target=instructions.record, daemon=True,
                                 args=(Monitor(channels["monitor"]), arguments.instructions,
                                       arguments.trace)).start()
            if "waker" in channels:
                threading.Thread(target=waker.serve, daemon=True,
                                 args=(Monitor(channels["waker"]),)).start()
            relay = Relay(channels)
            with _raw_terminal() if arguments.terminal else nullcontext():
                status = relay.run(arguments.timeout)
        return status
    except Failure as failure:
        if relay:
            lines = relay.console.decode(errors="replace").splitlines()[-CONSOLE_LINES:]
            print("--- console ---", *lines, "---", sep="\n", file=sys.stderr)
        print(f"tests/vm/run: {failure}", file=sys.stderr)
        return FAILED
    except KeyboardInterrupt:
        return 128 + signal.SIGINT
    except BrokenPipeError:
        return 128 + signal.SIGPIPE
    finally:
        if relay and arguments.console:
            arguments.console.write_bytes(relay.console)
