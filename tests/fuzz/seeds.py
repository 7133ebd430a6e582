# SPDX-License-Identifier: GPL-2.0-only
"""seeds.py FOLDER: writes each fuzzer's first inputs.

The inputs are valid, so that their mutations reach the code behind each parser's first checks.
"""

import errno
import json
import struct
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import yaml

SPEC = yaml.safe_load((Path(__file__).parents[2] / "include/uapi/pcmon.yaml").read_text())
SETS = {group["name"]: group["attributes"] for group in SPEC["attribute-sets"]}
COMMANDS = {each["name"]: n for n, each in enumerate(SPEC["operations"]["list"], 1)}
NLMSG_ERROR, NLMSG_DONE, FAMILY = 2, 3, 16
NLM_F_DUMP_INTR, NLM_F_ACK_TLVS = 0x10, 0x200
ONE_DATAGRAM = 0x80
MS = 10**6


def attribute(number: int, payload: bytes) -> bytes:
    return struct.pack("HH", 4 + len(payload), number) + payload + bytes(-len(payload) % 4)


def attributes(group: str, **given: Any) -> bytes:
    """Packs every attribute of a set in the protocol's spec, with a default unless it is given.

    A list of values repeats its attribute. Nests and binaries appear only if they are given.
    """
    packed = b""
    for number, each in enumerate(SETS[group], 1):
        kind = each["type"]
        default = {"string": each["name"], "nest": [], "binary": []}.get(kind, 1)
        values = given.get(each["name"].replace("-", "_"), default)
        for value in values if isinstance(values, list) else [values]:
            if kind in ("u32", "u64"):
                value = struct.pack("I" if kind == "u32" else "Q", value)
            elif kind == "string":
                value = value.encode() + b"\0"
            packed += attribute(number, b"" if kind == "flag" else value)
    return packed


def netlink(kind: int, body: bytes, flags: int = 0, port: int = 0) -> bytes:
    return struct.pack("IHHII", 16 + len(body), kind, flags, 0, port) + body


def message(operation: str, group: str, **given: Any) -> bytes:
    return netlink(FAMILY, bytes([COMMANDS[operation], 1, 0, 0]) + attributes(group, **given))


def refusal(error: int) -> bytes:
    return netlink(NLMSG_ERROR, struct.pack("i16x", -error) + attribute(1, b"why\0"),
                   NLM_F_ACK_TLVS)


def sample_part(sequence: int, nodes: list[int], **given: Any) -> bytes:
    time = sequence * MS
    series = [attributes("series", request=node % 2, node=node, count=time, estimate=time,
                         wanted=time, counted=time // node, disturbed=node // 3 * sequence,
                         peak_window=MS, longest_window=node * MS, threshold=sequence // 2)
              for node in nodes]
    return message("sample", "sample", sequence=sequence, time=time, series=series,
                   **{"part": 0, **given})


def netlink_replies() -> Iterator[tuple[str, bytes]]:
    done = netlink(NLMSG_DONE, bytes(4))
    yield "get-info", message("get-info", "info")
    yield "get-info", refusal(errno.EPERM)
    yield "reset", netlink(NLMSG_ERROR, bytes(20))
    yield "get-nodes", b"".join(
        message("get-nodes", "node", id=n + 1, parent=min(n, 3), scope=min(n + 1, 4), flags=0,
                link_speed=8000, link_max_speed=8000 * n, link_width=n, link_payload=256)
        for n in range(5)) + done
    yield "get-metrics", (netlink(NLMSG_DONE, bytes(4), NLM_F_DUMP_INTR)
                          + message("get-metrics", "metric") + done)
    yield "get-subscriptions", message("get-subscriptions", "sub",
                                       request=[attributes("request")] * 2) + done
    yield "get-samplers", message("get-samplers", "sampler") + done
    yield "get-boxes", message("get-boxes", "box") + done

    started = message("subscribe", "sub", resolution=MS)
    yield "subscribe", refusal(errno.EBUSY) + started + message("end", "end")
    yield "subscribe", (started + sample_part(1, [1], parts=2) + netlink(FAMILY, b"", port=7)
                        + sample_part(1, [2], part=1, parts=2) + sample_part(3, [3, 1]))
    yield "subscribe", (started + sample_part(1, [1], steps=struct.pack("6I", *range(1, 7)))
                        + sample_part(4, [1]))


def netlink_seeds() -> Iterator[bytes]:
    for operation, replies in netlink_replies():
        for framing in (0, ONE_DATAGRAM):
            yield bytes([COMMANDS[operation] | framing]) + replies


def pack(layout: str, *values: Any) -> bytes:
    return struct.pack("<" + layout, *values)


def strings(*texts: str) -> bytes:
    return b"".join(pack("H", len(text)) + text.encode() for text in texts)


def chunk(kind: str, *parts: bytes) -> bytes:
    """Packs one chunk of a recording. Its checksum stays zero, for recording.c to fill in."""
    payload = b"".join(parts)
    return pack("I", ord(kind) | len(payload) << 8) + payload + bytes(4)


def recording_chunks(bursts: int) -> Iterator[bytes]:
    device = strings("0000:17:00.0", "NIC", "eth0", "nic")

    def layout(lanes: int) -> bytes:
        return chunk("L", pack("HHH", 2, 0, 1), strings("system", "", ""),
                     pack("iIIBIIdH2B", -1, 0, 0, 1, 0, 0, 0, 0, 1, 0),
                     pack("HH", 1, 2), strings("port", "PCIe0", "0000:16:02.0"),
                     pack("iIIBIIdH", 0, 1, 8, 1, 16000, lanes, lanes * 1.8e9, 1), device, b"\1\1")

    def snapshot(time: int, count: int) -> bytes:
        """A root port that has lost lanes, and its NIC with so many errors and drops."""
        sizes_and_readings = (2, 256, 512, 512, 32, 2, 0, 2, 2)
        return chunk("H", pack("QH", time * MS, 2),
                     pack("17I7Q3d", 2**32 - 1, 19, 0x060400, 0, 16000, 8, 16000, 16,
                          *sizes_and_readings, *[0] * 10), strings("", "0000:16:02.0", "", "", ""),
                     pack("17I7Q3d", 0, 0, 0x020000, 0, 0, 0, 0, 0, *sizes_and_readings,
                          *[count] * 7, 1e9, 1e9, 1.25e10), strings("DMA"), device)

    def cells(rate: float, status: int = 0) -> bytes:
        return (pack("Bd", 1, rate) + pack("BdBIH", 14, 1 / (1 + status), status, status, 3)
                + pack("Bd", 1, 0.5))

    def sample(start: int, end: int, lost: int = 0, totals: int = 0) -> bytes:
        return chunk("S", pack("4QI3B", start * MS, end * MS, 10**18, lost, lost, totals, 1, 1),
                     cells(1e9))

    yield chunk("I", pack("5Q", MS, 3 * MS, MS, MS, 10**18),
                strings("1", "Xeon", "6-55", "host", "6.1", "pcie", "inbound_write>1"))
    yield chunk("F", pack("H", 2), strings("inbound_write", "B/s", "B", "pcie", "in\nwrite", ""),
                b"\0\0\1", strings("link_to_host", "ratio", "ratio", "pcie", "up", "link"),
                b"\3#\1")
    yield snapshot(1, 0)
    yield from (chunk("P", strings(phrase)) for phrase in ("system", "port", "why"))
    yield chunk("T", pack("HQ19I", 1, 2, *range(1, 20)), strings("port", "iio"), device)
    yield layout(16) + sample(1, 2)
    for rate, status in (2e10, 0), (1.9e10, 1), (1e9, 0), (0, 2), (0, 3), (1e9, 0):
        yield chunk("N", pack("I", MS), cells(rate, status))
    yield layout(8) + sample(8, 11, lost=2)
    for rate in range(2 * bursts):
        yield chunk("N", pack("IBdBB", MS, 1, rate % 2 * (2e10 + rate), 2, 0))
    yield sample(1, 11, totals=1)
    yield snapshot(11, 50)
    yield chunk("C", pack("BBIH", 1, 7, 1, 2), strings("sh", "it's"))
    yield chunk("E", pack("Q", 9 + 2 * bursts))


def snapshot(time: int, lanes: int, errors: int) -> bytes:
    """A root port that supports Gen4 x16, and a NIC below it that drops packets."""
    counts = pack("7Q3d", errors, 0, 0, errors, 0, 0, 0, 1e9, 1e9, 12.5e9)
    return chunk(
        "H", pack("QH", time * MS, 2),
        pack("3Ii13I", 2**32 - 1, 19, 0x060400, -1, 16000, lanes, 16000, 16, 2, 256, 256, 512, 32,
             2, 1, 2, 1), counts, strings("", "0000:16:02.0", "", "", ""),
        pack("3Ii13I", 0, 0, 0x020000, 0, 0, 0, 0, 0, 2, 8 * lanes, 512, 32 * lanes, 32,
             1, 0, 2, 2), counts, strings("DMA", "0000:17:00.0", "NIC", "eth0", "nic"))


def with_snapshots(lanes: int, rate: float) -> Iterator[bytes]:
    """Yields a steady recording that has both snapshots, and a trigger that fired twice."""
    info, fields, *phrases, topology, start = list(recording_chunks(0))[:7]
    yield from (info, fields, snapshot(1, 16, 0), *phrases, topology, start)
    for _ in range(12):
        yield chunk("N", pack("IBdBB", 100 * MS, 1, rate, 2, 0))
    yield from (chunk("G", pack("Q", 1202 * MS)), snapshot(1300, lanes, 1600 - 100 * lanes))
    yield chunk("E", pack("Q", 13))


def recording_seeds() -> Iterator[bytes]:
    """Yields recordings whose minor version tells recording.c which format and options to use."""
    def file(form: int, options: int, chunks: Iterable[bytes]) -> bytes:
        return b"\x89PCMON\r\n" + pack("HBB", 1, form, options) + b"".join(chunks)

    yield from (file(form, 0, recording_chunks(0)) for form in range(8))
    *cut_short, _ = recording_chunks(12)
    for form, options in (0, 0b11111), (0, 0), (5, 0b00001), (6, 0b01000):
        yield file(form, options, cut_short)
    yield file(0, 0, with_snapshots(4, 2e10))
    for form in range(3):
        yield file(form, form, with_snapshots(16, 1e9)) + file(0, 0, with_snapshots(4, 2e10))


def event_list(**keys: str) -> str:
    return json.dumps({"Events": [{"EventName": "A.B", "EventCode": "0x35", "UMask": "0x01",
                                   "Counter": "0,1", **keys}]})


TEXTS = {
    "calls": [
        'region,thread,start_ns,duration_ns,cycles\nsort,1,10,2000,1.2E+03\nsort,1,30,"2,100",13\n',
        "\ufeffsep=;\r\nregion;thread;start_ns;duration_ns;cs\r\nsort;1;10;2.000,5;\r\n",
        "region,thread,start_ns,duration_ns,faults,task-clock\n" + "".join(
            f"a,1,{n},{n % 3 + n // 20 * 90 + 9},{n // 20},{n}\n" for n in range(32)),
    ],
    "events": [
        "core/event=0x3c,umask=0x01/,cha/event=0x35,umask=0x14,opc=0x248,name=hits/",
        "# a file\nimc/config=0x304,name=reads/\n;\ncore/config=0xc0/u\niio/event=0x83,ch_mask=1/",
        "cpu/event=0xb7,offcore_rsp=0x1/,A.B:c1:k,C.D:tid=1,A.B,A.B",
    ],
    "mapfile": [
        "Family-model,Version,Filename,EventType,Core Type,Native Model ID,Core Role Name\n"
        "GenuineIntel-6-55-[01234],V1,/a.json,core,,,\nGenuineIntel-6-55,V1,/b.json,uncore\n"
        "GenuineIntel-6-55,V1,/c.json,hybridcore,0x20,0x1,Atom\n",
    ],
    "perfmon": [
        event_list(EventCode="0x2a,0x2b", MSRIndex="0x1a6", MSRValue="0x1", Offcore="1"),
        event_list(EventCode="0", Counter="Fixed counter 0", PEBS="1"),
        event_list(Unit="CHA", Filter="Filter1", FILTER_VALUE="0x40433"),
        event_list(Unit="CBO", Filter="CBoFilter1[28:20], CBoFilter0[23:17]"),
        event_list(Unit="IIO", Filter="chnl, fc", PortMask="0x1", FCMask="0x7", CounterType="PG"),
    ],
    "region_events": [
        "page-faults,cycles:u,LLC-load-misses,r01c2", "cpu/event=0x3c,umask=1,config1=5/u",
        "cpu/slots,edge/, box/event=1/",
    ],
    "sensor": [
        "GET\n/metrics\n", "HEAD\n/\ntext/html, application/json;q=0.5", "GET\n/dashboard/a\n",
        "GET\n/dashboard\n", "GET\n/dashboard/prometheus\n",
        "GET\n/persecond/3/\ntext/plain; version=0.0.4", "GET\n/persecond\napplication/json",
    ],
    "words": [
        "1.5ms", "2min", "10GiB/s", "100Gbit/s", "0000:17:00.0", "0,1", "port:inbound_write>80%",
        "inbound_write=1GB/s", "[::1]:9738", "127.0.0.1:80", "GenuineIntel-6-55-4",
    ],
}
# Made-up PMUs for region_events.c, laid out as in /sys/bus/event_source/devices.
PMUS = {
    "cpu/type": "4", "cpu/format/event": "config:0-7,32-35", "cpu/format/umask": "config:8-15",
    "cpu/format/edge": "config:18", "cpu/events/slots": "event=0x00,umask=0x4",
    "box/type": "20", "box/cpumask": "0",
}


def main(folder: Path) -> None:
    seeds = {name: [text.encode() for text in texts] for name, texts in TEXTS.items()}
    seeds.update(netlink=list(netlink_seeds()), recording=list(recording_seeds()))
    files = {f"{name}/{n}": seed for name in seeds for n, seed in enumerate(seeds[name])}
    files.update((f"pmus/{path}", f"{line}\n".encode()) for path, line in PMUS.items())
    for path, content in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(content)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
