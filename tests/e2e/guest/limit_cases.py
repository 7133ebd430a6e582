# SPDX-License-Identifier: GPL-2.0-only
"""Each limit of docs/reference/security.md holds exactly, and so does the form of a request."""

import errno
import re
import struct
from pathlib import Path

from asking import HOUR, SECOND, as_reader, refusal, subscribe
from spec_client import SETS, Client

NESTED = 0x8000
WEEK = 7 * 24 * HOUR


def attribute(where, payload, flags=0):
    """Packs by hand: pyroute2 writes nothing malformed, and is slow to write thousands."""
    group, name = where.split(".")
    number = 1 + [entry["name"] for entry in SETS[group]].index(name) if name else 99
    return struct.pack("HH", 4 + len(payload), number | flags) + payload + bytes(-len(payload) % 4)


def u32(where, value):
    return attribute(where, struct.pack("I", value))


def u64(where, value):
    return attribute(where, struct.pack("Q", value))


def request(metric="inbound_write", more=b""):
    return attribute("sub.request", attribute("request.metric", metric.encode() + b"\0") + more,
                     NESTED)


def raw_requests(configs):
    return b"".join(attribute("sub.request", attribute("request.box-type", b"upi\0")
                              + u64("request.config", config), NESTED) for config in configs)


def ask(client, payload, interval=HOUR):
    return client.call("subscribe", packed=u64("sub.interval", interval) + payload)[0]


def case_each_size_is_taken_up_to_its_limit_and_no_further(client):
    threshold = attribute("sub.threshold", u64("threshold.rate", 1), NESTED)
    for limit, payload in (
            (128, lambda count: request("package_energy") * count),
            (256, lambda count: request(more=u32("request.node", 1) * count)),
            (2048, lambda count: request() + threshold * count)):
        ask(client, payload(limit))
        code, text = refusal(ask, client, payload(limit + 1))
        assert code == errno.E2BIG and str(limit) in text


def case_each_time_is_taken_up_to_its_limit_and_no_further(client):
    fast = request(more=u32("request.mode", 2)) + u64("sub.batch", SECOND)
    for payload, good, bad, words in ((request(), WEEK, WEEK + 1, str(WEEK)),
                                      (request(), 10**6, 10**6 - 1, "under 1 ms"),
                                      (fast, 20000, 19999, "20000")):
        code, text = refusal(ask, client, payload, bad)
        assert code == errno.ERANGE and words in text
        other = Client()
        other.send("subscribe", packed=u64("sub.interval", good) + payload)
        (entry,) = client.call("get-subscriptions", dump=True)
        assert entry["interval"] == good
        other.socket.close()


def case_a_box_takes_192_events(client):
    ask(client, raw_requests(number << 8 | 1 for number in range(128)))
    ask(client, raw_requests(number << 8 | 1 for number in range(128, 192)))
    code, text = refusal(ask, client, raw_requests([192 << 8 | 1]))
    assert code == errno.ENOSPC and "192 events" in text


def case_readers_leave_room_for_an_administrator(client):
    with as_reader():
        reader = Client()
        for _ in range(48):
            ask(reader, request("thermal_headroom"))
        assert refusal(ask, Client(), request()) == (
            errno.EUSERS, "all 48 subscriptions that need no CAP_SYS_ADMIN are taken")
    for _ in range(16):
        ask(client, request("thermal_headroom"))
    assert refusal(subscribe, client, "inbound_write") == (
        errno.EUSERS, "all 64 subscriptions are taken")
    assert client.call("get-info")[0]["max-subscriptions"] == 64
    assert len(client.call("get-subscriptions", dump=True)) == 64
    reader.socket.close()


def case_the_deepest_ring_stays_within_the_stated_memory(client):
    """Each second's batch would be 1,000 samples of 128 series a port."""
    def used_mib():
        sizes = re.findall(r"(?:SUnreclaim|VmallocUsed): +(\d+)", Path("/proc/meminfo").read_text())
        return sum(map(int, sizes)) / 1024

    before = used_mib()
    with as_reader():
        client.send("subscribe", packed=u64("sub.interval", 10**6) + u64("sub.batch", SECOND)
                    + attribute("sub.split", b"") + request() * 128)
    assert 1 < (used_mib() - before) / 2 < 7


def case_what_the_module_does_not_know_it_refuses(client):
    """So that it can be given a meaning."""
    ask(client, request())
    for payload in (u32("sub.", 0), u64("sub.sent", 0), u32("sub.batch", 0),
                    attribute("sub.batch", bytes(12)), attribute("sub.split", bytes(4)),
                    request(more=u32("request.", 0)), request(more=u32("request.mode", 7)),
                    attribute("sub.request", attribute("request.metric", b"inbound_write\0")),
                    attribute("sub.threshold", u32("threshold.", 0), NESTED), b"\1\0"):
        assert refusal(ask, client, request() + payload)[0] in (errno.EINVAL, errno.ERANGE)
    for operation in ("get-info", "unsubscribe", "request-sample", "set-thresholds", "reset",
                      "measure-map"):
        assert refusal(client.call, operation, packed=u32("sub.", 0))[0] == errno.EINVAL
    for operation in ("get-nodes", "get-metrics", "get-subscriptions", "get-samplers", "get-boxes"):
        stray = u32("node.id", 1)
        assert refusal(client.call, operation, dump=True, packed=stray)[0] == errno.EINVAL
        assert refusal(client.call, operation)[0] == errno.EOPNOTSUPP
    assert refusal(client.call, "unsubscribe") == (
        errno.EINVAL, "this needs the id of a subscription")
