# SPDX-License-Identifier: GPL-2.0-only
"""What Linux's uncore driver gets wrong, or does in silence, never becomes a wrong figure."""

from statistics import mean

import pytest

import through_perf
from through_perf import DRIVERS, watch
from traffic import (cell, devices, distinct_rates, flows, near, one_cpu, row_of, rows, samples,
                     two_sockets, value)

RATE = 2 * 10**9
PMUS = "/sys/bus/event_source/devices"


def reasons(sample):
    return " ".join({one.get("reason", "") for row in sample["rows"]
                     for one in row["metrics"].values()})


@pytest.mark.guest("gnr-1s", kernel="6.1", virtual_time=True)
@pytest.mark.only_on_its_kernel
def test_unnamed_pmus_refuse_what_they_would_drop_bits_of(guest):
    assert "uncore_type_1_0" in guest.run(f"{DRIVERS}ls {PMUS}").stdout
    for view, cause in ("pcie", "would drop some bits"), ("ddio", "would drop some bits"), \
            ("memory", "lacks some of the boxes"):
        status, output, errors = guest.run(f"pcmctl watch {view} -n 1", check=False)
        assert (status, output) == (1, ""), view
        assert cause in errors and "pcmon module" in errors


@pytest.mark.guest("spr-1s", kernel="6.1", virtual_time=True)
@pytest.mark.only_on_its_kernel
def test_channels_that_linux_reads_at_wrong_addresses_are_not_idle(guest):
    """The model lists them in falling order, so this kernel finds only the last: 1.39 of 9 GB/s."""
    address = devices(guest)[0].address
    (sample,) = watch(guest, "-n 1", f"""xeonsim memory 0 9000000000 1000000000
        {flows({(address, "inbound_write"): RATE})}""", views="pcie,memory")
    assert cell(sample, address, "inbound_write")["value"] == near(RATE)
    assert {value(row, "memory_read") for row in rows(sample, "channel") + rows(sample, "socket")} \
        == {None}


@one_cpu("skx-1s")
def test_a_field_that_one_pmu_lacks_costs_only_the_events_that_use_it(guest):
    address = devices(guest)[0].address
    (sample,) = watch(guest, "-n 1", f"""{flows({(address, "inbound_write"): RATE})}
        echo config1:41-42 >short; mount --bind short {PMUS}/uncore_cha_0/format/filter_opc0
        trap 'umount {PMUS}/uncore_cha_0/format/filter_opc0' EXIT""", views="pcie,ddio")
    assert cell(sample, address, "inbound_write")["value"] == near(RATE)
    itom = rows(sample, "socket")[0]["metrics"]["itom_hit"]
    assert itom["value"] is None and "would drop some bits" in itom["reason"]


@two_sockets("spr-2s")
def test_links_whose_pmus_all_read_the_first_have_no_figures(guest):
    (sample,) = watch(guest, "-n 1", f"xeonsim link 0 0 {RATE} 0 0", views="upi")
    assert {value(row, "upi_data_in") for row in rows(sample, "link")} == {None}
    assert "reads the first link in place of each" in reasons(sample)


@two_sockets("icx-2s", "gnr-2s")
def test_links_that_linux_tells_apart_are_counted(guest):
    (sample,) = watch(guest, "-n 1 -i 2", f"""xeonsim link 0 1 {RATE} 0 0
        xeonsim link-state 0 2 unconnected""", views="upi")
    links = [row for row in rows(sample, "link") if row["socket"] == 0][:3]
    assert [value(row, "upi_data_in") for row in links[:2]] == [0, near(RATE)]
    assert [value(row, "upi_in_utilisation") is None for row in links] == [False, False, True]


@one_cpu("spr-1s")
def test_iommu_events_reach_the_only_counter_that_counts_them_beside_perf(guest):
    address = devices(guest)[0].address
    (sample,) = watch(guest, f"-n 1 -d {address} -m iotlb_miss,inbound_write", f"""
        {flows({(address, "inbound_write"): RATE, (address, "iotlb_miss"): 10**6})}
        lean-perf stat -a -e uncore_iio_2/event=1/ -o /dev/null sleep 3 & sleep 1""", views="iio")
    through_perf.assert_no_illegal_access(guest)
    assert value(*rows(sample, "stack"), "iotlb_miss") == pytest.approx(1e6, rel=0.02)
    assert cell(sample, address, "inbound_write")["value"] == pytest.approx(RATE, rel=0.02)


@one_cpu("skx-1s")
def test_a_group_that_never_runs_is_unavailable_and_not_zero(guest, timing_bound):
    address = devices(guest)[0].address
    event = "uncore_iio_1/event=0x83,umask=1,ch_mask=1,fc_mask=7/D"
    found = watch(guest, f"-n 8 -d {address} | tee out",
                  f"""{flows({(address, "inbound_write"): RATE})}
        (until test -s out; do sleep 0.02; done
        sleep 1.1; lean-perf stat -a -e {event} -o /dev/null sleep 3) &""")
    cells = [cell(sample, address, "inbound_write") for sample in found]
    assert [cells[0]["value"], cells[-1]["value"]] == near([RATE] * 2)
    assert cells[3]["value"] is None and "another program holds" in cells[3]["reason"]
    counted = [one for one in cells if one["value"] is not None]
    for one in counted:
        doubt = 0.15 if one["status"] == "disturbed" else 0.01
        assert one["value"] == pytest.approx(RATE, rel=doubt)
    with timing_bound:  # a slow kernel stops the box for long when the other program comes or goes
        assert cells[0]["status"] == cells[-1]["status"] == "exact"
        assert all(one["value"] == near(RATE) for one in counted)
        assert cells[5]["coverage"] > 0.75  # the counter is free from 5.1 s on


@one_cpu("icx-1s-nvme")
def test_traffic_whose_detector_never_runs_is_unavailable_and_not_zero(guest, timing_bound):
    events = " ".join(f"-e uncore_iio_{box}/event=1/D" for box in range(6) for _ in range(4))
    found = watch(guest, "-n 6 --split | tee out", f"""(until test -s out; do sleep 0.1; done
        sleep 0.1; lean-perf stat -a {events} -o /dev/null sleep 2.5) &""")
    values = [{value(row, "inbound_write") for row in rows(sample, "port")
               if row["name"] == "unattributed"} for sample in found]
    assert set().union(*values) == {0, None} and {None} in values and values[-1] == {0}
    with timing_bound:
        assert (values[0], values[2]) == ({0}, {None})


@one_cpu("icx-1s-nvme")
@pytest.mark.parametrize("period_us", [8000, 16000, 20000])
def test_bursts_in_step_with_the_rotation_leave_no_lasting_bias(guest, period_us):
    """Left alone, Linux would see all or none of these bursts: 4 times the mean, or nothing."""
    drives = [device.address for device in devices(guest)][-4:]
    script = flows({(address, "inbound_write"): RATE for address in drives},
                   f"{period_us} {period_us // 4}")
    found = watch(guest, "-n 40", script)
    for address in drives:
        assert mean(cell(sample, address, "inbound_write")["value"] for sample in found) \
            == pytest.approx(RATE / 4, rel=0.15)


@pytest.mark.long
@one_cpu("skx-1s")
def test_two_readers_take_turns_say_so_and_do_not_keep_step_with_bursts(guest):
    steady, bursty = [device.address for device in devices(guest)][:2]
    found = watch(guest, "-n 30", f"""{flows({(steady, "inbound_write"): RATE})}
        {flows({(bursty, "inbound_write"): RATE}, "8000 2000")}
        pcmctl watch pcie >/dev/null 2>&1 & sleep 0.5""")
    for sample in found:
        one = cell(sample, steady, "inbound_write")
        assert (one["value"], one["status"]) == (near(RATE), "estimated")
        assert one["coverage"] < 0.7
    assert mean(cell(sample, bursty, "inbound_write")["value"] for sample in found) \
        == pytest.approx(RATE / 4, rel=0.25)


@one_cpu("icx-1s-nvme")
def test_the_sampler_is_real_time_only_while_it_is_cheap_and_not_told_otherwise(
        guest, timing_bound):
    def priority(command):
        return guest.run(f"""{DRIVERS}{command} >/dev/null 2>&1 & sleep 3
            cat /proc/$!/task/*/stat | awk '/pcmon-sampler/ {{print $40}}'; kill $!""").stdout

    with timing_bound:
        assert priority("pcmctl watch pcie") == "1\n"
    assert priority("pcmctl record pcie,ddio -o run") == "0\n"
    assert priority("renice 5 $$ >/dev/null; pcmctl watch pcie") == "0\n"


@one_cpu("spr-1s")
def test_the_map_is_measured_while_another_reader_fills_the_counters(guest, timing_bound):
    present = devices(guest)
    rates = distinct_rates([device.address for device in present], ["inbound_write"])
    guest.run("xeonsim choose unit-ids shuffled\n" + flows(rates))
    (sample,) = watch(guest, "-n 1", "pcmctl watch pcie >/dev/null 2>&1 & sleep 0.5")
    for device in present:
        written = value(row_of(sample, device.address), "inbound_write")
        assert written == pytest.approx(rates[device.address, "inbound_write"], rel=0.03)
        with timing_bound:  # a slow kernel keeps the box stopped for longer
            assert written == near(rates[device.address, "inbound_write"])


@one_cpu("spr-1s")
@pytest.mark.parametrize("reads", ["silent", "noisy", "everywhere"])
def test_without_an_answer_the_stacks_are_unmapped_and_the_sum_is_whole(guest, reads):
    rates = distinct_rates([device.address for device in devices(guest)], ["inbound_write"])
    guest.run(f"xeonsim choose unit-ids shuffled; xeonsim choose config-reads {reads}\n"
              + flows(rates))
    (sample,) = watch(guest, "-n 1")
    assert not rows(sample, "port")
    assert all("unmapped" in row["flags"] for row in rows(sample, "stack"))
    assert value(*rows(sample, "system"), "inbound_write") == near(sum(rates.values()))


@one_cpu("bdx-1s-slices")
def test_a_sum_over_fewer_slices_than_the_cpu_has_is_not_given(guest):
    (sample,) = watch(guest, "-n 1", views="ddio,memory")
    assert rows(sample, "socket")[0]["metrics"]["ddio_write"]["value"] is None
    assert "lacks some of the boxes" in reasons(sample)


@one_cpu("spr-1s")
def test_dram_energy_that_stands_still_is_not_zero_watts(guest):
    (sample,) = watch(guest, "-n 1", "xeonsim power 0 package 100000; xeonsim power 0 dram 0",
                      views="power")
    (socket,) = rows(sample, "socket")
    assert value(socket, "package_energy") == near(100)
    assert "does not update" in socket["metrics"]["dram_energy"]["reason"]


@two_sockets("skx-2s")
def test_a_socket_that_goes_offline_is_unavailable_and_comes_back(guest):
    address = devices(guest)[-1].address
    online = "/sys/devices/system/cpu/cpu1/online"
    found = samples(guest.run(f"""{DRIVERS}{flows({(address, "inbound_write"): RATE})}
        more() {{ lines=$(($(wc -l <out) + 4))
            until [ $(wc -l <out) -ge $lines ]; do sleep 0.1; done; }}
        : >out; pcmctl watch pcie -f json -i 300ms >out & more
        echo 0 >{online}; more; echo 1 >{online}; more; kill $!; wait; cat out""").stdout)
    cells = [cell(sample, address, "inbound_write") for sample in found]
    assert any("no online CPU" in one.get("reason", "") for one in cells)
    assert cells[-1]["value"] == pytest.approx(RATE, rel=0.02)
    assert all(one["value"] == pytest.approx(RATE, rel=0.1) for one in cells
               if one["status"] == "exact")


@two_sockets("icx-2s-snc")
def test_no_bytes_are_lost_while_linux_moves_a_box_to_another_cpu(guest):
    address = devices(guest)[-1].address
    found = samples(guest.run(f"""{DRIVERS}{flows({(address, "inbound_write"): RATE})}
        online=/sys/devices/system/cpu/cpu$(cut -d, -f2 {PMUS}/uncore_iio_0/cpumask)/online
        more() {{ lines=$(($(wc -l <out) + 3))
            until [ $(wc -l <out) -ge $lines ]; do sleep 0.1; done; }}
        : >out; pcmctl watch pcie -f json -i 500ms >out & more
        echo 0 >$online; more; kill $!; wait; echo 1 >$online; cat out""").stdout)
    cells = [cell(sample, address, "inbound_write") for sample in found]
    assert any(one["status"] != "exact" for one in cells)
    assert cells[-1]["coverage"] > 0.9
    assert all(one["value"] == pytest.approx(RATE, rel=0.1) for one in cells
               if one["value"] is not None)
