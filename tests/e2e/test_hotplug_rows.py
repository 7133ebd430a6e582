# SPDX-License-Identifier: GPL-2.0-only
"""What pcmctl shows and says when devices come and go, and what a refusal does to its output."""

import pytest

from traffic import cell, near, one_cpu, row_of, rows, samples, seconds, value, watch

pytestmark = one_cpu("icx-1s")

NIC, DRIVE = "0000:17:00.0", "0000:65:00.0"
FLOW = f"xeonsim flow {DRIVE} inbound_write 6000000000\n"
BOTH = f"xeonsim flow {NIC} inbound_write 1000000000\n{FLOW}"
PULL, PLUG = f"xeonsim remove {DRIVE}\n", f"xeonsim add {DRIVE}\n{FLOW}"


def first_row(sample):
    return sample["rows"][0]["metrics"]["inbound_write"]


def test_a_pulled_drive_has_its_row_in_the_sample_with_its_bytes_and_in_the_totals(
        guest, timing_bound):
    guest.put("/tmp/job", f"sleep 9\n{PULL}sleep 12")
    leaving, gone, total = watch(guest, "-i 10 -- sh -e /tmp/job", BOTH)
    row = row_of(leaving, DRIVE)
    rate = value(row, "inbound_write")
    timing_bound.check_amount(rate * 10, 6e9, 9)
    assert (first_row(leaving)["value"], first_row(leaving)["status"]) == (
        pytest.approx(1e9 + rate, rel=0.001), "exact")
    assert value(row, "link_to_host") == pytest.approx(rate / row["link"]["capacity"], rel=0.001)
    assert row["devices"][0]["kernel_names"] == ["nvme0"] and "flags" not in row

    assert row["port"] not in [port["port"] for port in rows(gone, "port")]
    assert first_row(gone)["value"] == near(1e9)
    written = cell(total, DRIVE, "inbound_write")["value"]
    timing_bound.check_amount(written, 6e9, 9)
    assert (first_row(total)["value"], first_row(total)["status"]) == (
        pytest.approx(written + 1e9 * seconds(total), rel=0.001), "exact")


def test_an_added_drive_counts_from_when_it_came(guest, timing_bound):
    guest.put("/tmp/job", f"sleep 9\n{PLUG}sleep 2")
    sample, _ = watch(guest, "-i 10 -- sh -e /tmp/job", f"{BOTH}{PULL}sleep 0.1")
    row = row_of(sample, DRIVE)
    rate = value(row, "inbound_write")
    assert first_row(sample)["value"] == pytest.approx(1e9 + rate, rel=0.001)
    assert value(row, "link_to_host") == pytest.approx(rate / row["link"]["capacity"], rel=0.001)
    with timing_bound:
        assert first_row(sample)["value"] == near(1.6e9)


@pytest.mark.parametrize("name", [DRIVE, "nvme0", "xeonsim_nvme"])
def test_a_chosen_drive_is_followed_and_announced(guest, name):
    guest.put("/tmp/job", f"sleep 1.5\n{PULL}sleep 2\n{PLUG}sleep 1.7")
    _, output, errors = guest.run(f"""modprobe pcmon; {BOTH}
        pcmctl watch pcie -f json -i 1 -d {name} -d eth0 -- sh -e /tmp/job""")
    found = samples(output)
    assert [first_row(found[index])["value"] for index in (0, 2, 4)] == [
        near(7e9), near(1e9), near(7e9)]
    gone, returned = errors.splitlines()
    assert f"{DRIVE} (nvme0) has gone" in gone
    assert DRIVE in returned and "has been plugged in, and is counted" in returned


def test_top_says_that_a_chosen_drive_has_gone_and_keeps_it_over_a_change_of_interval(guest):
    screens = guest.run(f"""modprobe pcmon; {BOTH}
        tmux new-session -d -x 140 -y 24 'pcmctl top -d {DRIVE}'; sleep 1.5
        {PULL}sleep 2; tmux capture-pane -p; echo ====
        tmux send-keys -; sleep 1; {PLUG}sleep 2; tmux capture-pane -p
        tmux kill-server""").stdout
    gone, returned = screens.split("====\n")
    assert f"{DRIVE} (nvme0) has gone" in gone and "There is no link" in gone
    assert "has been plugged in" in returned and "6.00 GB/s" in returned


@pytest.mark.parametrize("name", [DRIVE, "nvme0", "samsung"])
def test_a_device_on_an_unmapped_stack_is_refused_by_that_cause(guest, name):
    guest.run("xeonsim choose config-reads silent")
    status, _, errors = guest.run("xeonsim fault zero 0 09a2; modprobe pcmon\n"
                                  f"pcmctl watch pcie -n 1 -d {name}", check=False)
    assert status == 1 and f"{DRIVE} is on an unmapped stack" in errors


@pytest.mark.parametrize("command", [
    "watch pcie -- /no/such/program", "watch pcie -d nothing", "watch pcie -m nothing",
    "raw -e iio/event=0x83/ -- /no/such/program", "record --force -- /no/such/program",
    "record --force -d nothing"])
def test_a_run_that_cannot_start_leaves_its_output_alone(guest, command):
    name, rest = command.split(" ", 1)
    guest.run(f"""modprobe pcmon; echo earlier >old
        for file in old new; do if pcmctl {name} -o $file {rest}; then exit 1; fi; done
        test "$(cat old)" = earlier; test ! -e new""")
