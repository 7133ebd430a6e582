# SPDX-License-Identifier: GPL-2.0-only
"""The protocol, as its documents tell it."""

import errno
import os
import socket
import struct
from pathlib import Path

from asking import HOUR, LIBC, SECOND, finish, refusal, reload_module, shell, start, subscribe
from spec_client import Client

NLMSGERR_ATTR_OFFS = 2


def case_a_rate_by_the_documented_rule(client):
    address, port, package = shell("xeonsim devices").splitlines()[-1].split()
    shell(f"xeonsim flow {address} inbound_read 1234000000")
    nodes = {node["id"]: node for node in client.call("get-nodes", dump=True)}
    (metric,) = [metric for metric in client.call("get-metrics", dump=True)
                 if metric["name"] == "inbound_read"]
    reply = subscribe(client, "inbound_write", "inbound_read")
    (_, first), (_, second) = client.notification(), client.notification()
    assert first["subscription"] == reply["id"] and second["sequence"] > first["sequence"] >= 1
    assert first["instance"] == client.call("get-info")[0]["instance"]
    rates = {}
    for before, after in zip(first["series"], second["series"]):
        change = {key: after[key] - before[key] for key in ("estimate", "wanted", "counted")}
        assert change["wanted"] == change["counted"] and not after["disturbed"]
        node = nodes[after["node"]]
        rates[node["name"], node["socket"], after["request"]] = (
            change["estimate"] * metric["scale-numerator"] / metric["scale-denominator"]
            * after["counters"] * SECOND / change["wanted"])
    assert abs(rates.pop((port, int(package), 1)) / 1234000000 - 1) < 0.005
    assert set(rates.values()) == {0}


def case_status_names_the_subscriber_and_its_counters(client):
    reply = subscribe(client, "inbound_write", interval=3600 * SECOND, mode="pinned")
    (listed,) = client.call("get-subscriptions", dump=True)
    assert (listed["id"], listed["pid"]) == (reply["id"], os.getpid())
    assert listed["request"] == [{"metric": "inbound_write", "mode": "pinned"}]
    assert {(box["held"], box["groups"]) for box in client.call("get-boxes", dump=True)
            if box["type"] == "iio"} == {(2, 1)}
    assert all("running" in sampler for sampler in client.call("get-samplers", dump=True))
    client.call("unsubscribe", id=reply["id"])
    assert not any("running" in sampler for sampler in client.call("get-samplers", dump=True))


def case_a_sample_comes_on_request_and_only_for_its_owner(client):
    reply = subscribe(client, "inbound_write", interval=3600 * SECOND)
    for operation in ("request-sample", "unsubscribe"):
        assert refusal(Client().call, operation, id=reply["id"])[0] == errno.ESRCH
    client.call("request-sample", id=reply["id"])
    assert client.notification()[1]["sequence"] == 1


def case_a_request_is_answered_once_a_full_socket_has_room(client):
    reply = subscribe(client, *["inbound_write"] * 5, interval=HOUR)
    client.socket.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 0)
    requests = 0
    while not Client().call("get-subscriptions", dump=True)[0]["lost"]:
        client.send("request-sample", id=reply["id"])
        requests += 1
    answered = 0
    while answered != requests:
        data = client.socket.recv(32768)
        if int.from_bytes(data[4:6], "little") == Client.family:
            client.unread = data
            answered = client.notification()[1]["answered"]


def case_a_command_ends_in_a_time_namespace(client):
    def watch_a_day_ahead():
        new_time_namespace = 0x80
        assert not LIBC.unshare(new_time_namespace)
        Path("/proc/self/timens_offsets").write_text("monotonic 86400 0")
        shell("timeout 60 pcmctl watch pcie -- true")

    finish(start(watch_a_day_ahead))


def case_a_large_sample_comes_in_parts(client):
    reply = subscribe(client, *["inbound_write"] * 100, interval=3600 * SECOND)
    client.call("request-sample", id=reply["id"])
    parts = [client.notification()[1]]
    parts += [client.notification()[1] for _ in range(1, parts[0]["parts"])]
    assert [part["part"] for part in parts] == list(range(len(parts))) and len(parts) > 1
    series = {(series["request"], series["node"]) for part in parts for series in part["series"]}
    assert len(series) == 100 * len({node for _, node in series}) >= 800


def case_a_batch_has_steps_by_the_documented_rule(client):
    address, port, _ = shell("xeonsim devices").splitlines()[0].split()
    shell(f"xeonsim flow {address} inbound_write 4000000000")
    node = [node["id"] for node in client.call("get-nodes", dump=True) if node["name"] == port]
    client.call("subscribe", interval=SECOND // 50, batch=SECOND // 2,
                request=[{"metric": "inbound_write", "node": node}])
    (_, first), (_, second) = client.notification(), client.notification()
    while "steps" not in first:  # the host was late, and the gap needed a whole message
        first, (_, second) = second, client.notification()
    times, counts, spans = (first["steps"][position::3] for position in range(3))
    assert abs(sum(counts) / sum(spans) - 1) < 0.005
    assert second["sequence"] > first["sequence"] + len(times)
    assert second["time"] > first["time"] + sum(times)
    assert second["series"][0]["count"] > first["series"][0]["count"] + sum(counts)


def case_thresholds_change_for_the_owner_only(client):
    reply = client.call("subscribe", interval=3600 * SECOND, resolution=SECOND // 100,
                        threshold=[{"rate": 5}],
                        request=[{"metric": "inbound_write", "peaks": True}])[0]
    assert refusal(Client().call, "set-thresholds", id=reply["id"])[0] == errno.ESRCH
    client.call("request-sample", id=reply["id"])
    first, *others = client.notification()[1]["series"]
    assert {series["threshold"] for series in [first, *others]} == {5}
    client.call("set-thresholds", id=reply["id"], threshold=[{"node": first["node"], "rate": 7}])
    client.call("request-sample", id=reply["id"])
    assert [series.get("threshold") for series in client.notification()[1]["series"]] == [
        7, *[None] * len(others)]


def case_what_is_too_fast_is_refused_in_words(client):
    pinned = [{"metric": "inbound_write", "mode": "pinned"}]
    peaks = [{"metric": "inbound_write", "peaks": True}]
    for words, options in (
            ("needs batches", dict(interval=20000, request=pinned)),
            ("must be pinned", dict(interval=20000, batch=SECOND, request=peaks)),
            ("at most 1 s", dict(interval=SECOND, batch=SECOND + 1, request=pinned)),
            ("need a resolution", dict(interval=SECOND, request=peaks)),
            ("from 100000 ns", dict(interval=SECOND, resolution=99999, request=peaks)),
            ("in batches", dict(interval=SECOND, resolution=SECOND, batch=1, request=peaks)),
            ("2^48", dict(interval=SECOND, threshold=[{"rate": 2**48 + 1}], request=pinned)),
            ("has no peaks", dict(interval=SECOND, resolution=SECOND,
                                  request=[{"metric": "package_energy", "peaks": True}]))):
        assert words in refusal(client.call, "subscribe", **options)[1]


def case_a_pin_that_cannot_be_had_names_its_holder(client):
    nodes = client.call("get-nodes", dump=True)
    chipset = [node["id"] for node in nodes if node["name"] == "chipset"]
    subscribe(client, "inbound_write", "inbound_read", mode="pinned", interval=3600 * SECOND)
    code, text = refusal(Client().call, "subscribe", interval=SECOND, split=True, request=[
        {"metric": "inbound_write", "mode": "pinned", "node": chipset}])
    assert code == errno.EBUSY and f"pid {os.getpid()}" in text


def case_a_pin_is_not_moved_for_a_later_reader(client):
    def raw(config, counters, mode):
        return dict(interval=3600 * SECOND, request=[
            {"box-type": "iio", "config": config, "counters": counters, "mode": mode}])

    client.call("subscribe", **raw(0x01, 0b1100, "pinned"))
    controls = shell("xeonsim controls")
    later = Client()
    assert refusal(later.call, "subscribe", **raw(0x101, 0b1000, "pinned"))[0] == errno.EBUSY
    later.call("subscribe", **raw(0x101, 0b1000, "shared"))
    assert controls and shell("xeonsim controls") == controls


def case_bad_requests_are_refused_in_words(client):
    shell("xeonsim accesses")
    assert refusal(subscribe, client, "inbound") == (errno.EINVAL,
                                                     'this CPU has no metric "inbound"')
    assert refusal(subscribe, client)[0] == errno.EINVAL
    assert refusal(subscribe, client, "inbound_write", interval=1)[0] == errno.ERANGE
    assert refusal(subscribe, client, "inbound_write", node=[99999])[0] == errno.ESTALE
    assert refusal(client.call, "measure-map", node=99999)[0] == errno.ESTALE
    assert refusal(subscribe, client, *["inbound_write"] * 129)[0] == errno.E2BIG
    assert shell("xeonsim accesses") == "0 0\n"


def case_an_unload_is_announced(client):
    reply = subscribe(client, "inbound_write", interval=3600 * SECOND)
    reload_module()
    assert client.notification() == ("end", {
        "subscription": reply["id"], "instance": reply["instance"], "cause": "unload"})
    assert shell("xeonsim controls") == ""


def case_each_refusal_in_a_datagram_is_whole_and_points_at_its_attribute(client):
    """The sentences are longer than the kernel's own buffer for one, of 80 bytes."""
    names = [letter * 63 for letter in "xyz"]
    requests = [client.encode("subscribe", interval=SECOND, request=[{"metric": name}])
                for name in names]
    client.socket.send(b"".join(requests))
    for name, request in zip(names, requests):
        ack = client.socket.recv(4096)
        sentence = f'this CPU has no metric "{name}"\0'.encode()
        assert struct.unpack_from("i", ack, 16) == (-errno.EINVAL,)
        assert ack[40:].startswith(sentence)
        _, kind, offset = struct.unpack_from("HHI", ack, 40 + (len(sentence) + 3 & ~3))
        assert kind == NLMSGERR_ATTR_OFFS and request[offset + 4:].startswith(name.encode())
