# SPDX-License-Identifier: GPL-2.0-only
"""A client that knows only the YNL spec, on pyroute2: it shares no code with libpcmon."""

import socket
import struct

import yaml
from pyroute2.netlink import (NLA_F_NESTED, NLM_F_ACK, NLM_F_DUMP, NLM_F_REQUEST, NLMSG_DONE,
                              NLMSG_ERROR, genlmsg, nla)
from pyroute2.netlink.generic import GenericNetlinkSocket

NETLINK_GENERIC, SOL_NETLINK, NETLINK_CAP_ACK, NETLINK_EXT_ACK = 16, 270, 10, 11
NETLINK_NO_ENOBUFS = 5
TYPES = {"u32": "uint32", "u64": "uint64", "string": "asciiz", "flag": "flag", "binary": "cdata"}

with open("/src/include/uapi/pcmon.yaml") as file:
    SPEC = yaml.load(file, yaml.CSafeLoader)
SETS = {entry["name"]: entry["attributes"] for entry in SPEC["attribute-sets"]}
ENUMS = {enum["name"]: {**enum, "entries": [entry["name"] for entry in enum["entries"]]}
         for enum in SPEC["definitions"] if enum["type"] != "const"}
OPERATIONS = {entry["name"]: (number, entry["attribute-set"])
              for number, entry in enumerate(SPEC["operations"]["list"], 1)}


def codec(name, base):
    members = {"nla_map": [("unspec", "none")], "nla_flags": NLA_F_NESTED}
    for attribute in SETS[name]:
        kind = TYPES.get(attribute["type"], "nest_" + attribute["name"])
        if attribute["type"] == "nest":
            members[kind] = codec(attribute["nested-attributes"], nla)
        members["nla_map"].append((attribute["name"], kind))
    return type(name, (base,), members)


CODECS = {name: codec(name, genlmsg) for name in SETS}


def pack(name, values):
    pairs = []
    for key, given in values.items():
        (attribute,) = [entry for entry in SETS[name] if entry["name"] == key]
        for value in given if attribute.get("multi-attr") else [given]:
            if attribute["type"] == "nest":
                value = {"attrs": pack(attribute["nested-attributes"], value)}
            elif "enum" in attribute:
                value = ENUMS[attribute["enum"]]["entries"].index(value)
            pairs.append((key, value))
    return pairs


def unpack(name, message):
    values = {}
    for key, value in ((slot[0], slot[1]) for slot in message["attrs"]):
        (attribute,) = [entry for entry in SETS[name] if entry["name"] == key]
        enum = ENUMS.get(attribute.get("enum"))
        if attribute["type"] == "nest":
            value = unpack(attribute["nested-attributes"], value)
        elif attribute["type"] == "binary":
            value = list(memoryview(value).cast("I"))
        elif enum and enum["type"] == "flags":
            value = [flag for bit, flag in enumerate(enum["entries"]) if value >> bit & 1]
        elif enum:
            value = enum["entries"][value - enum.get("value-start", 0)]
        if attribute.get("multi-attr"):
            values.setdefault(key, []).append(value)
        else:
            values[key] = value
    return values


class Refused(OSError):
    pass


class Client:
    family = None  # its id, which each load changes

    def __init__(self):
        if not Client.family:
            with GenericNetlinkSocket() as lookup:
                lookup.bind(SPEC["name"], genlmsg)
                Client.family = lookup.prid
        self.addressed = False  # whether a request names the kernel as its destination
        self.socket = socket.socket(socket.AF_NETLINK, socket.SOCK_RAW, NETLINK_GENERIC)
        self.socket.setsockopt(SOL_NETLINK, NETLINK_CAP_ACK, 1)
        self.socket.setsockopt(SOL_NETLINK, NETLINK_EXT_ACK, 1)
        self.socket.setsockopt(SOL_NETLINK, NETLINK_NO_ENOBUFS, 1)
        self.socket.settimeout(60)
        self.unread = b""
        self.notifications = []

    def _receive(self):
        """The next message's type, sequence number and bytes."""
        self.unread = self.unread or self.socket.recv(32768)
        length, kind, _, sequence = struct.unpack_from("IHHI", self.unread)
        message, self.unread = self.unread[:length], self.unread[(length + 3) & ~3:]
        return kind, sequence, message

    @staticmethod
    def _decode(data):
        operation, (_, name) = list(OPERATIONS.items())[data[16] - 1]
        message = CODECS[name](data)
        message.decode()
        return operation, unpack(name, message)

    def encode(self, operation, dump=False, packed=b"", **values):
        number, name = OPERATIONS[operation]
        message = CODECS[name]()
        message.update(cmd=number, version=1, attrs=pack(name, values))
        message["header"].update(type=self.family, sequence_number=1,
                                 flags=NLM_F_REQUEST | (NLM_F_DUMP if dump else NLM_F_ACK))
        message.encode()
        data = bytearray(message.data) + packed
        struct.pack_into("I", data, 0, len(data))
        return data

    def send(self, operation, **options):
        data = self.encode(operation, **options)
        if self.addressed:
            self.socket.sendto(data, (0, 0))
        else:
            self.socket.send(data)

    def call(self, operation, **options):
        """Returns the list of replies."""
        self.send(operation, **options)
        replies = []
        while True:
            kind, sequence, data = self._receive()
            if kind in (NLMSG_ERROR, NLMSG_DONE):
                (error,) = struct.unpack_from("i", data, 16)
                if error:
                    raise Refused(-error, data[40:].partition(b"\0")[0].decode())
                return replies
            if sequence:
                replies.append(self._decode(data)[1])
            else:
                self.notifications.append(self._decode(data))

    def notification(self):
        """Waits for one, and returns its name and attributes."""
        return self.notifications.pop(0) if self.notifications else self._decode(self._receive()[2])
