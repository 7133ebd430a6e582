# SPDX-License-Identifier: GPL-2.0-only
"""Readers and strangers in network namespaces of their own."""

import errno
import os
import time
from contextlib import contextmanager
from pathlib import Path

from access_cases import assert_no_reader, assert_not_owner, listed
from asking import (HOUR, LIBC, as_reader, become_root_of_a_namespace, become_user, finish,
                    refusal, reload_module, start, subscribe)
from spec_client import Client

NEW_NETWORK = 0x40000000
NAMESPACE_LIMIT = Path("/proc/sys/user/max_net_namespaces")
LISTS = {"get-info": False, "get-nodes": True, "get-metrics": True, "get-samplers": True}


def leave_network():
    assert not LIBC.unshare(NEW_NETWORK)


@contextmanager
def in_new_network():
    """Afterwards, only the sockets that were opened in it keep the namespace alive."""
    with open("/proc/self/ns/net") as home:
        leave_network()
        try:
            yield
        finally:
            assert not LIBC.setns(home.fileno(), NEW_NETWORK)


def await_no_namespaces():
    """With a limit of one namespace, another can be made only once all earlier ones are freed."""
    usual, deadline = NAMESPACE_LIMIT.read_text(), time.monotonic() + 60
    NAMESPACE_LIMIT.write_text("1")
    try:
        while os.waitpid(start(lambda: os._exit(bool(LIBC.unshare(NEW_NETWORK)))), 0)[1]:
            assert time.monotonic() < deadline, "a network namespace has leaked"
            time.sleep(0.1)
    finally:
        NAMESPACE_LIMIT.write_text(usual)


def case_a_stranger_lists_the_machine_only_in_the_hosts_network(client):
    def sees_lists():
        for operation, dump in LISTS.items():
            assert Client().call(operation, dump=dump)

    def sees_nothing():
        stranger = Client()
        for stranger.addressed in False, True:
            for operation, dump in LISTS.items():
                assert refusal(stranger.call, operation, dump=dump)[0] == errno.EPERM
            assert_no_reader(stranger)
        assert_not_owner(stranger, subscription)

    subscription = subscribe(client, "inbound_write", interval=HOUR)["id"]
    finish(start(become_user, sees_lists))
    finish(start(leave_network, become_user, sees_nothing))
    # This stranger owns the network namespace, and has every capability over it.
    finish(start(become_root_of_a_namespace, leave_network, sees_nothing))


def case_namespaces_with_the_same_port_id_stay_apart(client):
    with in_new_network():
        first = Client()
    with in_new_network(), as_reader():
        second = Client()
    owners = client, first, second
    for owner in owners:
        owner.socket.bind((0x7001, 0))
    ids = [subscribe(owner, "inbound_write", interval=HOUR)["id"] for owner in owners]
    for owner, own_id in zip(owners, ids):
        owner.call("request-sample", id=own_id)
        assert owner.notification()[1]["subscription"] == own_id
    for owner, own_id in zip(owners, ids):
        for other_id in set(ids) - {own_id}:
            assert_not_owner(owner, other_id)
    first.socket.close()
    assert listed(second) == [ids[0], ids[2]]
    second.socket.close()
    assert listed(client) == [ids[0]]


def case_a_namespace_is_freed_with_its_last_reader(client):
    """The refusal has a formatted message, which must not keep anything of the namespace."""
    def subscribe_and_die():
        reader = Client()
        subscribe(reader, "inbound_write")
        reader.notification()
        assert "no_such_metric" in refusal(subscribe, reader, "no_such_metric")[1]
        os._exit(0)

    finish(start(leave_network, subscribe_and_die))
    assert not listed(client)
    await_no_namespaces()
    assert "nor_this" in refusal(subscribe, client, "nor_this")[1]


def case_an_unload_reaches_a_reader_in_another_namespace(client):
    with in_new_network():
        reader = Client()
    subscribe(reader, "inbound_write", interval=HOUR)
    reload_module()
    assert reader.notification()[0] == "end"
    reader.socket.close()
    await_no_namespaces()
