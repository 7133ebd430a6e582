# SPDX-License-Identifier: GPL-2.0-only
"""What monitoring/ ships and generates, without a guest."""

import json
import subprocess
import sys
import tomllib

import pytest
import yaml

import debian_packages
from common import REPO

MONITORING = REPO / "monitoring"


def run(*command):
    return subprocess.run(command, capture_output=True, text=True)


def promtool(*arguments):
    return run(debian_packages.server("promtool"), *arguments)


def configure(folder, content, *options):
    (folder / "targets.txt").write_bytes(content)
    return run(MONITORING / "configure", folder / "targets.txt", "--output", folder / "out",
               *options)


def generated(folder):
    """Prometheus's job, which promtool has passed, and Telegraf's input."""
    checked = promtool("check", "config", folder / "out/prometheus.yml")
    assert checked.returncode == 0, checked.stdout + checked.stderr
    (job,) = yaml.safe_load((folder / "out/prometheus.yml").read_text())["scrape_configs"]
    (scraper,) = tomllib.loads((folder / "out/telegraf.conf").read_text())["inputs"]["prometheus"]
    return job, scraper


def test_alerts_fire_when_they_should_and_only_then():
    result = promtool("test", "rules", MONITORING / "alerts.test.yml")
    assert result.returncode == 0, result.stdout + result.stderr


def test_the_dashboard_is_what_its_source_prints():
    printed = run(sys.executable, MONITORING / "grafana/dashboard.py").stdout
    assert json.loads(printed) == json.loads((MONITORING / "grafana/pcmon.json").read_text())


def test_an_untidy_list_gives_each_target_once(tmp_path):
    result = configure(tmp_path, b"\xef\xbb\xbfnode1:9738\r\n\r\n# K\xf6ln\r\n  node2 # rack 4\r\n"
                       b"NODE1\r\n192.0.2.7:80\r\n[2001:DB8:0::7]\r\n[2001:db8::7]:9738")
    targets = ["node1:9738", "node2:9738", "192.0.2.7:80", "[2001:db8::7]:9738"]
    job, scraper = generated(tmp_path)
    assert job["static_configs"] == [{"targets": targets}]
    assert scraper["urls"] == [f"http://{target}/metrics" for target in targets]
    assert "targets.txt:5: skipping node1:9738, which line 1 has" in result.stderr


def test_https_and_the_interval_reach_every_server(tmp_path):
    (tmp_path / "site.pem").write_text("certificate")
    configure(tmp_path, (MONITORING / "targets.example.txt").read_bytes(),
              "--ca", tmp_path / "site.pem", "--interval", "30")
    job, scraper = generated(tmp_path)
    assert job["scheme"] == "https" and scraper["urls"][0].startswith("https://")
    for name in (job["tls_config"]["ca_file"], scraper["tls_ca"]):
        assert (tmp_path / "out" / name).read_text() == "certificate"
    for name in ("prometheus.yml", "telegraf.conf", "grafana-datasource.yml"):
        assert "30s" in (tmp_path / "out" / name).read_text()


@pytest.mark.parametrize("line, cause", [
    ("node:", "not a port"), ("node:0", "not a port"), ("node:65536", "not a port"),
    ("node:http", "not a port"), (":9738", "not a host"), ('no"de', "not a host"),
    ("192.0.2.256", "not an IP address"), ("[node]:9738", "not an IP address"),
    ("2001:db8::7:9738", "in brackets"), ("http://node:9738/metrics", "is a URL"),
    ("node1, node2", "one a line")])
def test_a_bad_line_is_named_and_nothing_is_written(tmp_path, line, cause):
    result = configure(tmp_path, f"good\n\n{line}\n".encode())
    assert result.returncode == 1 and not (tmp_path / "out").exists()
    assert "targets.txt:3: " in result.stderr and cause in result.stderr


@pytest.mark.parametrize("content, cause", [(b"# none\n", "no targets"),
                                            ("node\n".encode("utf-16"), "save it as UTF-8")])
def test_an_unusable_list_is_refused(tmp_path, content, cause):
    result = configure(tmp_path, content)
    assert result.returncode == 1 and cause in result.stderr


@pytest.mark.parametrize("name", ["compose.yaml", "compose.influxdb.yaml"])
def test_servers_are_pinned_private_and_without_a_default_secret(name):
    for service in yaml.safe_load((MONITORING / name).read_text())["services"].values():
        assert service["image"].partition(":")[2].count(".") == 2
        assert all(port.startswith("127.0.0.1:") for port in service.get("ports", []))
        for variable, value in service.get("environment", {}).items():
            if variable.endswith(("PASSWORD", "TOKEN")):
                assert value.startswith("${") and ":?" in value
