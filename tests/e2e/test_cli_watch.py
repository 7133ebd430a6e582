# SPDX-License-Identifier: GPL-2.0-only
"""pcmctl watch as a user meets it: formats, filters, commands, and ways to stop it."""

import csv
import datetime
import io
import json
import re

import pytest

pytestmark = pytest.mark.guest("icx-1s-nvme", virtual_time=True)
# One kernel is enough for tests of how pcmctl itself handles samples and arguments.
ONE_KERNEL = pytest.mark.guest("icx-1s-nvme", virtual_time=True, kernel="6.12")

NIC, NIC_PORT = "0000:17:00.0", "0000:16:02.0"
DRIVE, DRIVE_PORT = "0000:66:00.0", "0000:64:03.0"
OTHER_DRIVE = "0000:67:00.0"
NIC_RATE, DRIVE_RATE = 2e9, 5e8
GEN4_X16 = 16e9 / 8 * 16 * 128 / 130 * 256 / 280
START = f"""
    modprobe pcmon
    xeonsim flow {NIC} inbound_write {NIC_RATE:.0f}
    xeonsim flow {DRIVE} inbound_read {DRIVE_RATE:.0f}
    xeonsim flow {OTHER_DRIVE} inbound_read 100000000
"""


def watch(guest, arguments, check=True):
    return guest.run(f"{START} pcmctl watch pcie {arguments}", check=check)


def samples(guest, arguments):
    return [json.loads(line) for line in watch(guest, f"-f json {arguments}")[1].splitlines()]


def row_of(sample, **identity):
    [row] = [row for row in sample["rows"] if identity.items() <= row.items()]
    return row


def seconds(sample):
    return (sample["end_ns"] - sample["start_ns"]) / 1e9


def screen_after(guest, arguments, rows, columns):
    """What a virtual console shows afterwards."""
    _, screen, _ = guest.run(f"""{START}
        exec 3<>/dev/tty2
        stty rows {rows} cols {columns} <&3
        printf '\\033c' >&3
        TERM=linux pcmctl watch pcie {arguments} >&3
        cat /dev/vcs2""")
    assert len(screen) == rows * columns
    return [screen[start:start + columns].rstrip() for start in range(0, len(screen), columns)]


@ONE_KERNEL
def test_a_piped_table_appends_and_fits_100_columns(guest):
    _, table, errors = watch(guest, "--count 2")
    lines = table.splitlines()
    assert errors == "" and "\033" not in table
    assert max(map(len, lines)) <= 100
    assert sum(line.startswith("System") for line in lines) == 2
    assert re.search(r"device to +memory to +CPU to +device to.*\n +memory +device +device +CPU",
                     table)
    assert re.search(rf"{NIC_PORT} +Gen4 x16 +2.00 GB/s +0 B/s +0 B/s +n/a +6.9%~ +0.0%~\n"
                     rf" +{NIC} eth0 Mellanox .*\(xeonsim_nic\)", table)
    assert re.search(rf"{DRIVE_PORT} .* 500 MB/s~", table)
    assert "~   estimated: it is multiplexed with other events" in table


@ONE_KERNEL
@pytest.mark.parametrize("rows, columns", [(60, 120), (24, 80)])
def test_a_terminal_is_redrawn_in_place(guest, rows, columns):
    screen = screen_after(guest, "--count 3", rows, columns)
    assert "rates over 1 s" in screen[0]
    assert sum("rates over" in line for line in screen) == 1
    assert not any("more lines" in line for line in screen)
    assert any(re.search(r"PCIe0 .* 2.00 GB/s .* 6.9%~ +0.0%~$", line) for line in screen)
    for name in ("eth0", "eth1", "nvme0", "nvme3"):
        assert sum(name in line for line in screen) == 1


@ONE_KERNEL
def test_a_terminal_that_is_too_short_says_so(guest):
    screen = screen_after(guest, "--count 2", 7, 100)
    assert "rates over" in screen[0] and "more lines" in screen[-2]


def test_json_names_devices_and_qualifies_values(guest):
    first, second = samples(guest, "--count 2")
    now = int(guest.run("date +%s")[1])
    assert second["start_ns"] == first["end_ns"] and second["lost"] == 0
    assert second["kind"] == "rate"
    assert datetime.datetime.fromisoformat(second["time"]).timestamp() <= now + 1

    row = row_of(second, scope="port", socket=0, stack="PCIe0", port=NIC_PORT)
    [device] = row["devices"]
    assert (device["address"], device["kernel_names"]) == (NIC, ["eth0"])
    assert "ConnectX" in device["name"] and device["driver"] == "xeonsim_nic"
    metrics = row["metrics"]
    assert metrics["inbound_write"] == {"value": pytest.approx(NIC_RATE, rel=0.005), "unit": "B/s",
                                        "status": "exact", "coverage": 1.0}
    assert metrics["outbound_read"]["value"] is None
    assert "--metrics" in metrics["outbound_read"]["reason"]
    assert metrics["link_to_host"]["value"] == pytest.approx(NIC_RATE / GEN4_X16, rel=0.005)
    assert metrics["link_to_host"]["status"] == "estimated"

    for total in (row_of(second, scope="stack", stack="PCIe3"), row_of(second, scope="system")):
        assert total["metrics"]["inbound_read"]["value"] == pytest.approx(6e8, rel=0.01)
        assert total["metrics"]["inbound_read"]["status"] == "estimated"


@ONE_KERNEL
def test_csv_has_one_header_and_equal_rows(guest):
    header, *lines = csv.reader(io.StringIO(watch(guest, "-f csv -n 3")[1]), strict=True)
    assert {len(line) for line in lines} == {len(header)}
    rows = [dict(zip(header, line)) for line in lines]
    assert any("Red Hat, Inc." in row["device_names"] for row in rows)
    nic = [row for row in rows if row["devices"] == NIC]
    assert len(nic) == 3
    for row in nic:
        assert int(row["inbound_write"]) == pytest.approx(NIC_RATE, rel=0.005)
        assert (row["inbound_write_status"], row["inbound_write_coverage"]) == ("exact", "1.0")
        assert (row["outbound_read"], row["outbound_read_status"]) == ("", "unavailable")


@ONE_KERNEL
def test_each_sample_is_flushed(guest):
    for line in watch(guest, "-f csv -n 3 | stamp")[1].splitlines()[1:]:
        arrival_ns, end_ns = int(line.split()[0]), int(line.split(",")[2])
        assert arrival_ns - end_ns < 0.5e9


@ONE_KERNEL
def test_metrics_chooses_and_orders_columns(guest):
    guest.run(f"xeonsim flow {NIC} outbound_read 1000000")
    [sample] = samples(guest, "-n 1 --metrics outbound_read,inbound_write")
    metrics = row_of(sample, port=NIC_PORT)["metrics"]
    assert list(metrics) == ["outbound_read", "inbound_write"]
    assert metrics["outbound_read"]["value"] == pytest.approx(1e6, rel=0.005)


@pytest.mark.parametrize("name", [DRIVE, "66:00.0", DRIVE_PORT, "nvme1"])
def test_a_filtered_port_is_exact_and_stands_alone(guest, name):
    [sample] = samples(guest, f"-n 1 --device {name}")
    assert [row["name"] for row in sample["rows"]] == ["selection", DRIVE_PORT]
    for row in sample["rows"]:
        assert row["metrics"]["inbound_read"]["status"] == "exact"
        assert row["metrics"]["inbound_read"]["value"] == pytest.approx(DRIVE_RATE, rel=0.005)


def test_filters_add_up_and_match_models(guest):
    [sample] = samples(guest, "-n 1 -d nvme1 -d connectx")
    assert [device["kernel_names"] for row in sample["rows"] for device in row["devices"]] == [
        ["eth0"], ["eth1"], ["nvme1"]]


@pytest.mark.guest("skx-2s")
def test_socket_filter(guest):
    _, output, _ = guest.run("modprobe pcmon; pcmctl watch pcie -n 1 -i 0.1 -f json --socket 1")
    top, *rows = json.loads(output)["rows"]
    assert top["scope"] == "selection"
    assert {row["socket"] for row in rows} == {1}
    assert {row["scope"] for row in rows} == {"socket", "stack", "port"}


@ONE_KERNEL
def test_split_shows_the_chipset_port_and_unattributed_rows(guest):
    plain, split = ({row["name"] for row in samples(guest, f"-n 1 {option}")[0]["rows"]}
                    for option in ("", "--split"))
    assert split - plain == {"chipset", "unattributed"}


@pytest.mark.parametrize("typed, length", [("0.5", 0.5), ("500ms", 0.5), ("2s", 2), ("1ms", 0.001),
                                           ("2m", 120)])
def test_intervals_and_count(guest, typed, length):
    taken = samples(guest, f"--interval {typed} --count 3 -d eth0")
    assert [seconds(sample) for sample in taken] == pytest.approx([length] * 3, rel=0.05)


def test_a_command_gets_totals_and_keeps_its_output_and_status(guest):
    status, output, _ = guest.run(f"""
        modprobe pcmon
        pcmctl watch pcie -f json -o report -- sh -c '
            xeonsim flow {NIC} inbound_write 1000000000; sleep 2.5
            xeonsim flow {NIC} inbound_write 0; xeonsim moved {NIC} inbound_write; exit 7'""",
                                  check=False)
    report = json.loads(guest.run("cat report")[1])
    assert status == 7 and report["kind"] == "total"
    assert int(output) >= 2.5e9
    assert row_of(report, port=NIC_PORT)["metrics"]["inbound_write"] == {
        "value": pytest.approx(int(output), abs=64), "unit": "B", "status": "exact", "coverage": 1}


def test_a_command_with_an_interval_gets_rates_then_totals(guest, timing_bound):
    *rates, report = samples(guest, "--interval 1 -- sleep 2.5")
    assert [sample["kind"] for sample in rates] == ["rate", "rate"]
    total = row_of(report, port=DRIVE_PORT)["metrics"]["inbound_read"]
    assert total["status"] == "estimated"
    assert total["value"] == pytest.approx(DRIVE_RATE * seconds(report), rel=0.01)
    timing_bound.check_amount(seconds(report), 1, 2.5, rel=0.02)


@ONE_KERNEL
@pytest.mark.parametrize("command, expected", [("sh -c 'kill -KILL $$'", 137), ("/dev/null", 126),
                                               ("no-such-program", 127)])
def test_a_command_that_fails_gives_the_status_that_a_shell_would(guest, command, expected):
    status, output, errors = watch(guest, f"-- {command}", check=False)
    assert status == expected
    assert "totals over" in output if expected > 128 else (command in errors and not output)


def test_a_signal_reaches_the_command_and_the_report_still_comes(guest):
    status, output, _ = watch(guest, "-f json -- sleep 100 & sleep 2; kill $!; wait $!", False)
    assert status == 143
    assert seconds(json.loads(output)) < 2.1


def test_ctrl_c_ends_it_cleanly(guest):
    _, output, errors = watch(guest, """-f json & sleep 2.5; kill -INT $!; wait $!
                                        test -z "$(xeonsim controls)" """)
    assert len([json.loads(line) for line in output.splitlines()]) == 2 and errors == ""


def test_ctrl_c_ends_a_write_that_nobody_reads(guest):
    guest.run(f"""{START} mkfifo pipe; exec 3<>pipe
        pcmctl watch pcie -f json -i 10ms >pipe & sleep 2; kill -INT $!; wait $!""", timeout=60)


def test_a_closed_pipe_ends_it_at_once(guest):
    _, output, errors = guest.run(f"""{START} date +%s; set -o pipefail
        pcmctl watch pcie -f csv -i 10 -d eth0 | head -n 1 >/dev/null; date +%s""")
    start, end = map(int, output.split())
    assert end - start < 15 and errors == ""


@ONE_KERNEL
def test_a_full_disk_is_a_failure(guest):
    status, _, errors = watch(guest, "-f csv >/dev/full", check=False)
    assert status == 1 and "No space left" in errors


def test_unloading_the_module_ends_it_with_the_cause(guest):
    status, _, errors = watch(guest, "& sleep 1.5; rmmod pcmon; wait $!", check=False)
    assert status == 1 and "unloaded" in errors


def test_a_slowed_sampler_is_explained_once(guest):
    guest.run("xeonsim cost 20000")
    _, output, errors = watch(guest, "-f json -i 1ms -n 100")
    assert json.loads(output.splitlines()[-1])["slowed"] is True
    [message] = errors.splitlines()
    assert "/sys/module/pcmon/parameters/budget_percent" in message
