# SPDX-License-Identifier: GPL-2.0-only
"""The exporter's HTTP, TLS and limits, on the host's loopback: it serves without the module."""

import ctypes
import http.client
import os
import re
import select
import shutil
import socket
import ssl
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path

import pytest

from common import REPO, call
from recordings import pcmctl

# tests/other-user-space names a build with older libraries.
PCMCTL = Path(os.environ.get("PCMCTL") or REPO / "build/bin/pcmctl")
PATIENCE_S = 30
MAX_CLIENTS = 128
START = b"GET /metrics HTTP/1.1\r\nHost: here\r\n"


@pytest.fixture(scope="module", autouse=True)
def built():
    pcmctl()


class Server:
    def __init__(self, process):
        self.pid = process.pid
        line = process.stderr.readline()
        self.url, host, port = re.search(r"listening on (\w+://\[?(.*?)\]?):(\d+)/", line).groups()
        self.place = host, int(port)

    def connect(self):
        return socket.create_connection(self.place, PATIENCE_S)

    def client(self):
        return closing(http.client.HTTPConnection(*self.place, timeout=PATIENCE_S))

    def status_of(self, request):
        """None if the connection is closed without an answer."""
        with self.connect() as connection, suppress(ConnectionError):
            connection.sendall(request)
            words = connection.recv(100).split()
            return int(words[1]) if words else None

    def library_version(self):
        path = re.search(r"/\S*libmicrohttpd\S*", Path(f"/proc/{self.pid}/maps").read_text())[0]
        version = ctypes.CDLL(path).MHD_get_version
        version.restype = ctypes.c_char_p
        return [int(number) for number in re.findall(rb"\d+", version())]

    def cpu_seconds(self):
        ticks = Path(f"/proc/{self.pid}/stat").read_text().split()[13:15]
        return sum(map(int, ticks)) / os.sysconf("SC_CLK_TCK")

    def assert_idles(self):
        before = self.cpu_seconds()
        time.sleep(0.5)
        assert self.cpu_seconds() - before < 0.05

    def resident_kb(self):
        return int(re.search(r"VmRSS:\s*(\d+)", Path(f"/proc/{self.pid}/status").read_text())[1])


@contextmanager
def serving(*options):
    with subprocess.Popen([PCMCTL, "serve", *options], stderr=subprocess.PIPE,
                          text=True) as process:
        try:
            yield Server(process)
            assert process.poll() is None
            process.terminate()
            assert process.wait(PATIENCE_S) == 0
        finally:
            process.kill()


@pytest.fixture
def server():
    """Starts a server that times no client out, so that no test can pass by waiting.

    It leaves out the host's devices, whose series would change between two requests.
    """
    with serving("--port=0", "--timeout=1h", "--views=pcie") as running:
        yield running


@pytest.fixture(scope="module")
def keys(tmp_path_factory):
    folder = tmp_path_factory.mktemp("keys")
    for name in ("own", "other"):
        call("openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256",
             "-nodes", "-subj", "/CN=test", "-addext", "subjectAltName=IP:127.0.0.1",
             "-keyout", folder / f"{name}.key", "-out", folder / f"{name}.crt")
    return folder


def fetch(client, method="GET", path="/metrics", **headers):
    client.request(method, path, headers=headers)
    reply = client.getresponse()
    return reply, reply.read().decode()


def assert_scrapes(client):
    reply, text = fetch(client)
    assert reply.status == 200 and "\npcmon_up 0\n" in text


def is_closed(connection, wait_s):
    try:
        return bool(select.select([connection], [], [], wait_s)[0]) and not connection.recv(100)
    except ConnectionError:
        return True


def refusal(*options, program=PCMCTL):
    run = subprocess.run([program, "serve", *options], text=True, capture_output=True,
                         timeout=PATIENCE_S)
    assert not run.stdout and run.stderr.count("\n") == 1
    return run.returncode, run.stderr


def test_routes_on_one_connection(server):
    assert server.url == "http://127.0.0.1"
    with server.client() as client:
        reply, text = fetch(client, path="/metrics?x=1",
                            Accept="application/openmetrics-text,text/plain;version=0.0.4;q=0.5")
        assert reply.headers["Content-Type"].startswith("text/plain; version=0.0.4")
        assert re.findall(r"^\w+", text, re.M) == [
            "pcmon_up", "pcmon_build_info", "pcmon_samples_lost_total", "pcmon_uncore_unavailable"]
        kept = client.sock
        head, nothing = fetch(client, "HEAD")
        assert (int(head.headers["Content-Length"]), nothing) == (len(text), "")
        assert "/metrics" in fetch(client, path="/")[1]
        health, words = fetch(client, path="/healthz", Accept="application/json")
        assert health.status == 200 and words.startswith("ok\n")
        assert fetch(client, path="/other")[0].status == 404
        assert fetch(client, Accept="application/json")[0].status == 503
        assert client.sock is kept
        reply, _ = fetch(client, "DELETE")
        assert (reply.status, reply.headers["Allow"]) == (405, "GET, HEAD")


def test_it_listens_on_ipv6():
    try:
        socket.create_server(("::1", 0), family=socket.AF_INET6).close()
    except OSError:
        pytest.skip("this host has no IPv6 loopback")
    with serving("--listen", "[::1]:0") as running, running.client() as client:
        assert running.url == "http://[::1]"
        assert_scrapes(client)


def test_bad_requests_are_refused(server):
    may_only_close = server.library_version() < [0, 9, 70]
    fitting = b"".join(b"X-%02d: %s\r\n" % (number, b"x" * 158) for number in range(49))
    for request, statuses in (
            (START + fitting + b"\r\n", {200}),
            (b"GET /metrics HTTP/1.0\r\n\r\n", {200}),
            (b"GET /" + b"x" * 16384 + b" HTTP/1.1\r\nHost: here\r\n\r\n", {414}),
            (START + b"X: " + b"x" * 16384 + b"\r\n\r\n", {431}),
            (START + b"X: x\r\n" * 1000 + b"\r\n", {431}),
            (START + b"Content-Length: 1000000000\r\n\r\n", {413}),
            (START + b"Transfer-Encoding: chunked\r\n\r\n", {413}),
            (b"GET /metrics HTTP/1.1\r\n\r\n", {400}),
            (START + b"no colon\r\n\r\n", {400, None}),
            (b"\xff\xfe\r\n\r\n", {400, None})):
        if may_only_close and 200 not in statuses:
            statuses.add(None)
        assert server.status_of(request) in statuses, request[:70]
    with server.client() as client:
        assert_scrapes(client)


def test_a_body_that_fills_the_buffer_costs_no_cpu(server):
    with server.connect() as connection:
        with suppress(ConnectionError):
            connection.sendall(START + b"Content-Length: 100000\r\n\r\n" + b"x" * 50000)
        server.assert_idles()


def test_silence_and_a_trickle_both_run_out_of_time():
    with serving("--port=0", "--timeout=500ms") as running:
        with running.connect() as silent, running.connect() as trickling:
            silent.sendall(b"\0\r\n\r\n")  # blank lines, which may come before a request
            trickling.sendall(START + b"X: ")
            for _ in range(PATIENCE_S * 20):
                if is_closed(trickling, 0.05):
                    break
                with suppress(ConnectionError):
                    trickling.send(b"x")
            assert is_closed(trickling, 0) and is_closed(silent, PATIENCE_S)


def test_a_crowd_of_unfinished_requests_keeps_nobody_out(server):
    with ExitStack() as stack:
        neighbour = stack.enter_context(server.client())
        neighbour.source_address = ("127.0.0.2", 0)
        assert_scrapes(neighbour)
        crowd = [stack.enter_context(server.connect()) for _ in range(4 * MAX_CLIENTS)]
        for connection in crowd:
            with suppress(ConnectionError):
                connection.sendall(START)
        assert_scrapes(stack.enter_context(server.client()))
        assert_scrapes(neighbour)  # on the oldest connection of all
        assert is_closed(crowd[0], PATIENCE_S) and not is_closed(crowd[-1], 0)


def test_a_client_that_reads_nothing_delays_nobody(server):
    with server.connect() as deaf, server.client() as client:
        deaf.settimeout(0.3)
        with pytest.raises(TimeoutError):
            while True:
                deaf.sendall((START + b"\r\n") * 1000)
        assert_scrapes(client)


def test_fifty_scrapers_at_once(server):
    def scrape(_):
        with server.client() as client:
            for _ in range(10):
                assert_scrapes(client)

    with ThreadPoolExecutor(50) as pool:
        list(pool.map(scrape, range(100)))


def test_https(keys):
    trust = ssl.create_default_context(cafile=keys / "own.crt")
    with serving("--port=0", "--timeout=1h", "--tls-cert", keys / "own.crt",
                 "--tls-key", keys / "own.key") as running, ExitStack() as stack:
        assert running.url == "https://127.0.0.1"
        for _ in range(2 * MAX_CLIENTS):
            stack.enter_context(running.connect()).sendall(b"\x16\x03\x01")  # a handshake begins
        assert_scrapes(stack.enter_context(closing(http.client.HTTPSConnection(
            *running.place, context=trust, timeout=PATIENCE_S))))
        with running.client() as plain, pytest.raises((OSError, http.client.HTTPException)):
            fetch(plain)


def test_a_stalled_handshake_costs_no_cpu(keys):
    with serving("--port=0", "--timeout=1h", "--tls-cert", keys / "own.crt",
                 "--tls-key", keys / "own.key") as running, running.connect() as stalled:
        stalled.sendall(b"\x16\x03\x01")
        running.assert_idles()
        assert not is_closed(stalled, 0)


@pytest.mark.parametrize("version, accepted", [("tls1", False), ("tls1_1", False), ("tls1_2", True),
                                               ("tls1_3", True)])
def test_https_needs_tls_1_2(keys, version, accepted):
    with serving("--port=0", "--tls-cert", keys / "own.crt",
                 "--tls-key", keys / "own.key") as running:
        # At its default security level, the client itself would refuse the old versions.
        client = subprocess.run(["openssl", "s_client", f"-{version}", "-cipher", "ALL:@SECLEVEL=0",
                                 "-connect", "%s:%d" % running.place], input=b"",
                                capture_output=True, timeout=PATIENCE_S)
    assert b"CONNECTED" in client.stdout and (client.returncode == 0) == accepted


@pytest.mark.parametrize("certificate, key, words", [
    ("none.crt", "own.key", "cannot read the certificate .*none.crt': No such file"),
    ("own.crt", ".", "cannot read the key .*Is a directory"),
    ("own.key", "own.crt", "own.key' is not a certificate"),
    ("own.crt", "other.crt", "other.crt' is not a private key"),
    ("own.crt", "other.key", "does not belong to the certificate")])
def test_bad_credentials_are_explained(keys, certificate, key, words):
    status, message = refusal("--port=0", "--tls-cert", keys / certificate, "--tls-key", keys / key)
    assert status == 1 and re.search(words, message)


@pytest.mark.parametrize("options, words", [
    ("--tls-key key", "both a certificate and its key"),
    ("--listen 127.0.0.300", "not an IPv4 or IPv6 address"),
    ("--listen 9738", "not an IPv4 or IPv6 address"),
    ("--listen [::1", "--listen takes"),
    ("--listen 127.0.0.1:1 --port 2", "two ports"),
    ("--port 65536", "up to 65535"),
    ("--views pcie,nope", "unknown view 'nope'"),
    ("--interval 2m", "--interval takes"),
    ("--resolution 2s", "longer than the --interval"),
    ("--no-peaks --peak-window 5s", "--no-peaks cannot be used with"),
    ("pcie", "--views")])
def test_wrong_usage(options, words):
    status, message = refusal(*options.split())
    assert status == 2 and words in message


def test_a_port_in_use_is_explained(server):
    status, message = refusal(f"--port={server.place[1]}")
    assert status == 1 and "Address already in use" in message


def test_only_the_second_program_loads_tls_and_its_absence_is_explained(tmp_path):
    assert "gnutls" not in call("ldd", PCMCTL)
    shutil.copytree(REPO / "build/lib", tmp_path / "lib", symlinks=True)
    (tmp_path / "bin").mkdir()
    status, message = refusal(program=shutil.copy(PCMCTL, tmp_path / "bin"))
    assert status == 1 and "libexec/pcmon/pcmctl-serve" in message


def test_an_installed_pcmctl_finds_it_in_any_libexecdir(tmp_path):
    call("make", "-s", "install-user", "PREFIX=/opt", "LIBEXECDIR=/opt/lib/deep/exec",
         f"DESTDIR={tmp_path}")
    assert "--peak-window" in call(tmp_path / "opt/bin/pcmctl", "serve", "--help")


@pytest.mark.long
def test_memory_is_flat_over_100000_scrapes(server):
    def scrape(count):
        for _ in range(count // 100):
            with server.client() as client:
                for _ in range(100):
                    assert_scrapes(client)
        return server.resident_kb()

    warm = scrape(1000)
    assert scrape(100000) <= warm + 64
