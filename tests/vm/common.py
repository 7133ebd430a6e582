# SPDX-License-Identifier: GPL-2.0-only
"""What all parts of the runner share: paths, errors, locks and commands."""

import fcntl
import hashlib
import os
import subprocess
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

HERE = Path(__file__).resolve().parent
REPO = HERE.parent.parent


class Failure(Exception):
    """The run failed for a reason other than the command's exit status."""


def note(text: str) -> None:
    """Shows progress on a terminal only, so that captured stderr holds just the command's."""
    if sys.stderr.isatty():
        print(f"tests/vm/run: {text}", file=sys.stderr)


def call(*command: str | Path, cwd: Path = REPO) -> str:
    """Returns a host command's output, which is shown only if it fails."""
    # An enclosing make's options and variables must not reach the guest's builds.
    env = {name: value for name, value in os.environ.items() if not name.startswith("MAKE")}
    env.update(LC_ALL="C", PATH=env["PATH"] + ":/usr/sbin:/sbin")
    try:
        done = subprocess.run(command, cwd=cwd, env=env, text=True, stdin=subprocess.DEVNULL,
                              stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    except FileNotFoundError:
        raise Failure(f"{command[0]} is missing: run make test-packages") from None
    if done.returncode:
        raise Failure(f"{' '.join(map(str, command))} failed:\n{done.stdout}")
    return done.stdout


@contextmanager
def locked(path: Path) -> Iterator[None]:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield


def fingerprint(paths: Iterable[Path]) -> str:
    """Changes when a file at or under any of the paths changes, appears or goes."""
    digest = hashlib.sha256()
    for path in paths:
        for file in sorted(path.rglob("*")) if path.is_dir() else [path]:
            if file.is_file():
                status = file.stat()
                digest.update(f"{file} {status.st_mtime_ns} {status.st_size}\n".encode())
    return digest.hexdigest()
