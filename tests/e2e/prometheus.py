# SPDX-License-Identifier: GPL-2.0-only
"""Debian's Prometheus on loopback, with the configuration that monitoring/configure writes."""

import json
import socket
import subprocess
from contextlib import ExitStack, contextmanager
from urllib.error import HTTPError
from urllib.parse import urlencode
from urllib.request import ProxyHandler, build_opener

import debian_packages
from common import REPO

SCRAPE_INTERVAL_S = 2


def free_ports(count):
    with ExitStack() as stack:
        return [stack.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1]
                for _ in range(count)]


class Prometheus:
    def __init__(self, port):
        self._url = f"http://127.0.0.1:{port}/api/v1"

    def get(self, path, **parameters):
        try:
            with build_opener(ProxyHandler({})).open(
                    f"{self._url}/{path}?{urlencode(parameters)}", timeout=60) as reply:
                return json.load(reply)["data"]
        except HTTPError as error:
            raise OSError(f"{path} {parameters}: {error.read().decode()}") from None

    def query(self, expression, at):
        """The labels and the value of each series."""
        return [(series["metric"], float(series["value"][1]))
                for series in self.get("query", query=expression, time=at)["result"]]


@contextmanager
def scraping(targets, folder, port):
    (folder / "targets.txt").write_text("\n".join(targets))
    subprocess.run([REPO / "monitoring/configure", folder / "targets.txt", "--output", folder,
                    "--interval", str(SCRAPE_INTERVAL_S)], check=True)
    # setpriv ends Prometheus even if pytest is killed outright.
    program = debian_packages.server("prometheus")
    with subprocess.Popen(["setpriv", "--pdeathsig", "KILL", program, "--log.level=warn",
                           f"--config.file={folder}/prometheus.yml",
                           f"--storage.tsdb.path={folder}/data",
                           f"--web.listen-address=127.0.0.1:{port}"]) as server:
        try:
            yield Prometheus(port)
        finally:
            server.kill()
