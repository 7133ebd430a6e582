# SPDX-License-Identifier: GPL-2.0-only
"""For the tests of faults: traffic on each kind of box, and checks that no figure is invented."""

import json
import re
import time

from pytest import approx

from traffic import devices, family, flows, rows

CACHE_LINE = 64
READ_MISS_SHARE, WRITE_MISS_SHARE, REMOTE_SHARE = 0.3, 0.1, 0.25  # the model's defaults
VIEWS = {"inbound_write": "pcie", "itom_miss": "ddio", "memory_read": "memory",
         "upi_data_in": "upi", "package_energy": "power", "package_c6": "power",
         "thermal_headroom": "power"}
MOST_LOG_LINES = 3  # for each load of the module
REAL_TIME_TOLERANCE = 0.1
WAIT_S = 120


class Truth:
    """Starts the traffic: twice as much on the second socket as on the first."""

    def __init__(self, guest, *metrics):
        self.guest = guest
        self.metrics = metrics or ("inbound_write", "itom_miss", "memory_read", "upi_data_in",
                                   "package_energy", "thermal_headroom")
        self.tolerance = 0.01 if guest.boot.virtual_time else REAL_TIME_TOLERANCE
        desktop = family(guest) == "adl"
        found = [] if desktop else devices(guest)
        self.by_device = {device.address: (10 + 2 * (number % 3)) * 10**8 << device.socket
                          for number, device in enumerate(found)}
        script = flows({(address, "inbound_write"): rate
                        for address, rate in self.by_device.items()})
        self.by_socket = {}
        for socket in sorted({0, *(device.socket for device in found)}):
            written = sum(self.by_device[device.address] for device in found
                          if device.socket == socket)
            rates = self.by_socket[socket] = {
                "inbound_write": written, "itom_miss": written / CACHE_LINE * WRITE_MISS_SHARE,
                "memory_read": 9 * 10**9 << socket, "upi_data_in": 2 * 10**9 << socket,
                "package_energy": 100 << socket, "package_c6": 0.2 * (1 + socket),
                "thermal_headroom": 20 << socket}
            script += f"""xeonsim memory {socket} {rates["memory_read"]} 0
                xeonsim power {socket} package {1000 * rates["package_energy"]}
                xeonsim idle {socket} 6 {200 << socket}
                xeonsim thermal {socket} {rates["thermal_headroom"]}\n"""
            if not desktop:
                script += f"xeonsim link {socket} 0 {rates['upi_data_in']} 0 0\n"
        guest.run(script + "dmesg -c >/dev/null")

    def watch(self, *metrics):
        metrics = metrics or self.metrics
        views = dict.fromkeys(VIEWS[metric] for metric in metrics)
        return (f"pcmctl watch {','.join(views)} --format json --interval 100ms"
                f" --metrics {','.join(metrics)}")

    def expected(self, row, metric):
        """Returns a row's true value, or None if the test does not know that row's share."""
        if row["scope"] == "socket":
            return self.by_socket[row["socket"]].get(metric)
        if row["scope"] == "system" and metric in self.metrics and metric != "package_c6":
            return sum(rates[metric] for rates in self.by_socket.values())
        if row["devices"] and metric == "inbound_write":
            return sum(self.by_device.get(device["address"], 0) for device in row["devices"])
        return None

    def check(self, *found):
        """Every figure is right or absent. Even a disturbed one is, over the time it was seen."""
        for sample in found:
            for row in sample["rows"]:
                for metric, cell in row["metrics"].items():
                    expected = self.expected(row, metric)
                    if expected is not None and cell["coverage"] > 0.2:
                        assert cell["value"] == approx(expected, rel=self.tolerance), (metric, row)


def statuses(sample, socket=None):
    """Returns each metric's status on one socket, or on the whole system."""
    (row,) = (rows(sample, "system") if socket is None else
              [row for row in rows(sample, "socket") if row["socket"] == socket])
    return {metric: cell["status"] for metric, cell in row["metrics"].items()}


def is_counted(sample, socket=None):
    found = set(statuses(sample, socket).values())
    return bool(found) and found <= {"exact", "estimated"}


def is_unavailable(sample, socket=None):
    return set(statuses(sample, socket).values()) == {"unavailable"}


def reasons(*found):
    return " ".join({cell.get("reason", "") for sample in found for row in sample["rows"]
                     for cell in row["metrics"].values()})


def check_log(guest, loads=1):
    lines = [line for line in guest.run("dmesg -c").stdout.splitlines()
             if "taint" not in line and "clocksource" not in line]  # which settles after boot
    assert len(lines) <= MOST_LOG_LINES * loads, lines


def wide_writes(guest):
    """Lists pcmon's box-wide and global writes. The model records even those of a reset."""
    found = guest.run("xeonsim violations; xeonsim reset", check=False).stdout
    kinds = re.findall(r"a (box-wide|global) control", found)
    assert len(kinds) == len(found.splitlines()), found
    return sorted(kinds)


class Readers:
    """Watches that run in the background of a guest in real time."""

    def __init__(self, guest, *commands):
        self.guest = guest
        self.files = [f"reader{number}" for number in range(len(commands))]
        self.texts = [""] * len(commands)
        guest.run("".join(f": >{file}; {command} >{file} &\n"
                          for file, command in zip(self.files, commands)))

    def samples(self):
        """A list for each reader. Only what is new is fetched, or a slow guest never catches up."""
        news = self.guest.run("".join(f"tail -c +{len(text.encode()) + 1} {file}; printf '\\f'\n"
                                      for file, text in zip(self.files, self.texts))).stdout
        self.texts = [text + new for text, new in zip(self.texts, news.split("\f"))]
        return [[json.loads(line) for line in text.split("\n")[:-1]] for text in self.texts]

    def wait_for(self, condition):
        """Waits until each reader has a sample begun after this call that meets the condition."""
        now_ns = int(self.guest.run("echo | stamp").stdout.split()[0])
        deadline = time.monotonic() + WAIT_S
        while True:
            time.sleep(0.25)
            found = self.samples()
            if all(any(sample["start_ns"] > now_ns and condition(sample) for sample in one)
                   for one in found):
                return
            assert time.monotonic() < deadline, [one[-1:] for one in found]
