# SPDX-License-Identifier: GPL-2.0-only
"""Who may do what, with whose socket and on whose port."""

import errno
import mmap
import os
import signal
import socket
import time
from contextlib import nullcontext

from asking import (HOUR, LIBC, SECOND, as_reader, as_user, become_root_of_a_namespace,
                    become_user, finish, refusal, reload_module, start, subscribe)
from spec_client import Client

STRANGERS = become_user, become_root_of_a_namespace
BY_ID = "unsubscribe", "request-sample", "set-thresholds"
RAW = dict(interval=HOUR, request=[{"box-type": "iio", "config": 1}])


def listed(client):
    return [entry["id"] for entry in client.call("get-subscriptions", dump=True)]


def assert_no_reader(client):
    assert refusal(subscribe, client, "inbound_write")[0] == errno.EPERM
    assert refusal(client.call, "measure-map")[0] == errno.EPERM
    for operation in "get-subscriptions", "get-boxes":
        assert refusal(client.call, operation, dump=True)[0] == errno.EPERM
    assert_no_administrator(client)


def assert_no_administrator(client):
    assert refusal(client.call, "subscribe", **RAW)[0] == errno.EPERM
    assert refusal(subscribe, client, "package_energy")[0] == errno.EPERM
    assert refusal(client.call, "reset", node=99999)[0] == errno.EPERM


def assert_not_owner(client, subscription):
    for operation in BY_ID:
        assert refusal(client.call, operation, id=subscription)[0] == errno.ESRCH
    assert not client.notifications


def case_a_stranger_can_neither_subscribe_nor_touch_nor_overhear(client):
    subscription = subscribe(client, "inbound_write")["id"]

    def intrude():
        stranger = Client()
        assert_no_reader(stranger)
        assert_not_owner(stranger, subscription)

    for become in STRANGERS:
        finish(start(become, intrude))
    other = Client()
    client.notification()
    assert_not_owner(other, subscription)
    assert listed(client) == [subscription]


def case_a_privileged_socket_lends_its_subscriptions_and_nothing_else(client):
    def use():
        for client.addressed in False, True:
            assert_no_reader(client)
        for operation in reversed(BY_ID):
            client.call(operation, id=subscription)
            if operation == "request-sample":
                assert client.notification()[1]["subscription"] == subscription

    for become in STRANGERS:
        subscription = subscribe(client, "inbound_write", interval=HOUR)["id"]
        finish(start(become, use))
        assert not listed(client)


def case_privilege_does_not_flow_into_a_socket_of_anothers(client):
    """Its opener may have kept a copy. Netlink's own test lets an addressed request pass."""
    with as_user():
        users = Client()
    with as_reader():
        readers = Client()
    for users.addressed in False, True:
        readers.addressed = users.addressed
        assert_no_reader(users)
        assert_no_administrator(readers)
        subscribe(readers, "inbound_write", interval=HOUR)
    with as_reader():
        assert_no_reader(users)
        subscribe(client, "inbound_write", interval=HOUR)
    readers.socket.close()


def take_port(port):
    """Binds it the moment that it is free."""
    taker = Client()
    while True:
        try:
            taker.socket.bind((port, 0))
            return taker
        except OSError as error:
            assert error.errno == errno.EADDRINUSE


def race_for_port(client, become, killed):
    """The owner has batches waiting, which its clean-up sends. Returns whether that was raced."""
    port, flags = 0x7000, mmap.mmap(-1, 4)
    subscribed, binding, may_close, closed = range(4)

    def await_flag(flag):
        limit = time.monotonic() + 60
        while not flags[flag]:
            assert time.monotonic() < limit
            time.sleep(0.002)

    def own():
        os.sched_setaffinity(0, {0})
        owner = take_port(port)
        for _ in range(24):
            owner.send("subscribe", interval=SECOND // 10, batch=SECOND,
                       request=[{"metric": "thermal_headroom"}])
        flags[subscribed] = 1
        await_flag(may_close)
        owner.socket.close()

    def take():
        os.sched_setaffinity(0, {1})
        flags[binding] = 1
        taker = take_port(port)
        raced = not flags[closed]
        own_id = None if become else subscribe(taker, "inbound_write", interval=HOUR)["id"]
        await_flag(closed)
        assert_not_owner(taker, first)
        if own_id:
            assert listed(taker) == [own_id]
        flags[binding] = raced

    owner = start(own)
    await_flag(subscribed)
    first = listed(client)[0]
    taker = start(become or nullcontext, take)
    await_flag(binding)
    time.sleep(0.3)
    if killed:
        os.kill(owner, signal.SIGKILL)
    flags[may_close] = not killed
    os.waitpid(owner, 0)
    flags[closed] = 1
    finish(taker)
    assert not listed(client)
    return flags[binding]


def case_a_reused_port_inherits_nothing(client):
    raced = [race_for_port(client, become, killed) for become, killed in (
        (become_user, True), (become_root_of_a_namespace, False), (None, True))]
    assert any(raced)


def case_a_name_cannot_write_to_the_terminal_of_whoever_lists_it(client):
    set_name = 15
    finish(start(lambda: LIBC.prctl(set_name, b"a\033[2J\x9b\nb"),
                 lambda: subscribe(client, "inbound_write", interval=HOUR)))
    assert client.call("get-subscriptions", dump=True)[0]["command"] == "a?[2J??b"


def case_a_full_socket_still_hears_of_an_unload(client):
    client.socket.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 8192)
    subscribe(client, "inbound_write", interval=SECOND // 1000)
    with_room = Client()
    while True:
        before = with_room.call("get-subscriptions", dump=True)[0]
        time.sleep(0.2)
        after = with_room.call("get-subscriptions", dump=True)[0]
        if after["sent"] == before["sent"] > 0 and after["lost"] > before["lost"]:
            break
    reload_module()
    while client.notification()[0] != "end":
        pass
