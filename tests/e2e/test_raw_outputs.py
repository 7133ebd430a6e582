# SPDX-License-Identifier: GPL-2.0-only
"""Raw events in recordings and in the exporter."""

import base64
import csv
import html
import io
import json
import subprocess

import pytest

from recordings import pcmctl
from test_serve import BYTES, assert_well_formed, rate, serve
from traffic import PERFMON_ONLY, near, one_cpu, rows, samples

pytestmark = one_cpu("skx-1s")

ACTIVITY = """modprobe pcmon; xeonsim core 0 900000000 600000000 400
    xeonsim memory 0 6400000000 640000000
"""
# Something in it has a meaning in each of CSV, JSON, HTML and Prometheus's text.
ODD_NAME = '</script><i>"a\\n",&lt;{b}'
EVENTS = f"""MY.WORK
imc/cas_count_read,name='{ODD_NAME}'/
imc/cas_count_write,name=my_latency/
"""
OPTIONS = "--perfmon /tmp --events-file /tmp/events"
RATES = {"MY.WORK": 9e8, ODD_NAME: 1e8, "my_latency": 1e7}


@pytest.fixture(autouse=True)
def files(guest):
    guest.put("/tmp/events", EVENTS)
    guest.put("/tmp/mapfile.csv", "GenuineIntel-6-55,V1,/core.json,core,,,\n")
    guest.put("/tmp/core.json", json.dumps({"Events": [
        {"EventName": "MY.WORK", "EventCode": "0xC0", "UMask": "0x00", "Counter": "0,1,2,3"}]}))


def record(guest, path, before, views=""):
    path.write_bytes(base64.b64decode(guest.run(
        f"{before}\npcmctl record --force -o run -i 50ms -t 500ms {OPTIONS} {views}; base64 run"
    ).stdout))
    return path


def on_host(*arguments):
    """The host has another CPU, and no lists."""
    return subprocess.run([pcmctl(), *arguments], check=True, text=True, env={},
                          stdout=subprocess.PIPE).stdout


def test_a_recording_of_events_is_read_elsewhere_in_every_format(guest, tmp_path):
    run = record(guest, tmp_path / "run", ACTIVITY)

    def report(form):
        return on_host("report", run, "-f", form)

    (system,) = rows(samples(report("json"))[1], "system")
    assert {name: cell["value"] for name, cell in system["metrics"].items()} == near(RATES)
    first = next(csv.DictReader(io.StringIO(report("csv"))))
    assert {name: float(first[name]) for name in RATES} == near(RATES)
    assert json.loads(report("summary-json"))["recording"]["views"] == ["raw"]
    assert all(f"\n  {name}  " in report("text") for name in RATES)
    assert "my_latency" in report("html") and "<i>" not in report("html")
    assert "my_latency" in report("influx") and "/my_latency\t" in report("snap")
    on_host("report", run, "-f", "perfetto", "-o", tmp_path / "trace")
    assert ODD_NAME.encode() in (tmp_path / "trace").read_bytes()


def test_diff_compares_events_that_were_recorded_beside_a_view(guest, tmp_path):
    before = record(guest, tmp_path / "before", ACTIVITY, "memory")
    after = record(guest, tmp_path / "after", "xeonsim memory 0 3200000000 640000000", "memory")
    found = json.loads(on_host("diff", before, after, "--all", "-f", "json"))
    assert found["before"]["views"] == ["raw", "memory"]
    outcomes = {one["metric"]: one["outcome"] for one in found["figures"]}
    assert outcomes[ODD_NAME] == outcomes["memory_read"] != outcomes["my_latency"] == "unchanged"
    assert ODD_NAME in on_host("diff", before, after)
    page = on_host("diff", before, after, "-f", "html")
    assert "<i>" not in page and ODD_NAME in html.unescape(page)


def test_a_recorded_event_cannot_pass_for_a_views_metric(guest):
    status, _, errors = guest.run("pcmctl record -o never -e cycles/name=inbound_write/",
                                  check=False)
    assert status == 2 and "the pcie view has a metric 'inbound_write'" in errors


@pytest.mark.parametrize("scope", ["", "core:"])
def test_an_event_with_a_colon_fires_a_trigger(guest, scope):
    errors = guest.run(f"{ACTIVITY} pcmctl record --force -o run -e cycles:u -i 10ms -t 1s "
                       f"--trigger '{scope}cycles:u>1M'").stderr
    assert "cycles:u was 600 Mevents/s on cpu0" in errors


@pytest.mark.parametrize("views", ["", "--views pcie"])
def test_the_exporter_serves_each_event_on_each_cpu_and_box(guest, views):
    (first, second), _, _ = serve(guest, f"""{ACTIVITY}
        start pcmctl serve -i 100ms {OPTIONS} {views}; sleep 0.5; get >/dev/null
        sleep 0.3; scrape; sleep 8; scrape""")
    assert_well_formed(second)
    assert (BYTES in second.names) == bool(views)
    assert second.one("pcmon_raw_events_total", unit="core").labels == {
        "socket": "0", "cpu": "0", "unit": "core", "event": "MY.WORK"}
    assert {name: sum(map(rate, *(scrape.find("pcmon_raw_events_total", event=name)
                                  for scrape in (first, second))))
            for name in RATES} == near(RATES)


def test_the_exporter_waits_for_the_module_to_count_an_event(guest):
    (without, loaded), _, _ = serve(guest, """start pcmctl serve -i 100ms -e cha_0/event=0/
        sleep 0.5; scrape; modprobe pcmon; sleep 1.5; scrape""")
    assert without.one("pcmon_uncore_unavailable", reason="no_driver")
    assert loaded.one("pcmon_raw_events_total", box="cha0") and loaded.one("pcmon_up").value == 1


def test_the_exporter_ends_if_it_may_not_count_raw_events(guest):
    status, _, errors = guest.run(f"modprobe pcmon; {PERFMON_ONLY} pcmctl serve -e cha/event=0/",
                                  check=False)
    assert status == 1 and "raw events need CAP_SYS_ADMIN" in errors
