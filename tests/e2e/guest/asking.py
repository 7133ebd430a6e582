# SPDX-License-Identifier: GPL-2.0-only
"""What the cases share: ways to ask, and people to ask as."""

import ctypes
import os
import subprocess
import traceback
from contextlib import contextmanager
from pathlib import Path

from spec_client import Client, Refused

SECOND = 10**9
HOUR = 3600 * SECOND
USER, READERS = 1000, 4242
LIBC = ctypes.CDLL(None)


def shell(command):
    return subprocess.run(command, shell=True, check=True, text=True, capture_output=True).stdout


def reload_module():
    shell(f"! [ -d /sys/module/pcmon ] || rmmod pcmon; modprobe pcmon reader_group={READERS}")
    Client.family = None


def subscribe(client, *metrics, interval=SECOND // 10, **request):
    return client.call("subscribe", interval=interval,
                       request=[{"metric": metric, **request} for metric in metrics])[0]


def refusal(action, *arguments, **options):
    try:
        action(*arguments, **options)
    except Refused as error:
        return error.errno, error.strerror
    raise AssertionError("it was not refused")


@contextmanager
def as_user(*groups):
    os.setgroups(groups)
    os.setegid(USER)
    os.seteuid(USER)
    try:
        yield
    finally:
        os.seteuid(0)
        os.setegid(0)
        os.setgroups([])


def as_reader():
    return as_user(READERS)


def become_user():
    os.setresgid(USER, USER, USER)
    os.setresuid(USER, USER, USER)


def become_root_of_a_namespace():
    """There, the user's own group has the id of the readers'."""
    set_dumpable, new_user_namespace = 4, 0x10000000
    become_user()
    assert not LIBC.prctl(set_dumpable, 1) and not LIBC.unshare(new_user_namespace)
    for name, text in (("uid_map", f"0 {USER} 1"), ("setgroups", "deny"),
                       ("gid_map", f"{READERS} {USER} 1")):
        Path("/proc/self", name).write_text(text)
    assert (os.geteuid(), os.getegid()) == (0, READERS)


def start(*functions):
    """Calls them in a child, and returns its id."""
    child = os.fork()
    if child:
        return child
    try:
        for function in functions:
            function()
    except BaseException:
        traceback.print_exc()
        os._exit(1)
    os._exit(0)


def finish(child):
    assert os.waitpid(child, 0)[1] == 0, "a child failed: see stderr"
