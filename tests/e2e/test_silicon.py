# SPDX-License-Identifier: GPL-2.0-only
"""Where silicon may behave in several ways, the module is right in each, or flags its value."""

import pytest

from traffic import (cell, devices, distinct_rates, family, flows, near, one_cpu, row_of, rows,
                     samples, two_sockets, value, watch)
from truth import CACHE_LINE, WRITE_MISS_SHARE, reasons, statuses, wide_writes

RATE = 10**9
WATCH = "pcmctl watch pcie --format json --interval 100ms --metrics inbound_write"
ONCE = "--count 1 --interval 100ms"
MEMORY = "xeonsim memory 0 80000000000 0"
BLAME = "another program"
UPI_BYTES_A_TRANSFER, QPI_BYTES_A_TRANSFER = 21.5 * 5 / 6 / 8, 2


def system(sample, metric):
    (row,) = rows(sample, "system")
    return row["metrics"][metric]


def outcome(one):
    return one["status"], one["value"]


def write_on_each_port(guest):
    rates = distinct_rates([device.address for device in devices(guest)], ["inbound_write"])
    rates = {key: 10 * rate for key, rate in rates.items()}
    guest.run(flows(rates))
    return {address: rate for (address, _), rate in rates.items()}


def assert_each_port_is_exact(sample, rates):
    assert {address: outcome(cell(sample, address, "inbound_write")) for address in rates} == {
        address: ("exact", near(rate)) for address, rate in rates.items()}


@one_cpu("spr-1s")
def test_a_full_completion_queue_is_no_jump(guest):
    """The queue stays full for an hour, in which its counter wraps twenty times."""
    address = devices(guest)[0].address
    (sample,) = watch(guest, "-n 1 -i 1h", views="queue", before=f"""
        xeonsim clock 0 iio 1000000000
        xeonsim flow {address} completion_occupancy 1536000000000""")
    assert outcome(cell(sample, address, "completion_queue")) == ("exact", near(1536))

    (sample,) = samples(guest.run(f"""pcmctl raw {ONCE} -f json \
        -e iio/event=0xd5,umask=0xff,ch_mask=0xff,fc_mask=4/""").stdout)
    (raw,) = rows(sample, "system")[0]["metrics"].values()
    assert outcome(raw) == ("exact", near(1536e9))


@one_cpu("spr-1s", "gnr-1s")
def test_unit_ids_need_not_be_msr_slots(guest):
    rates = write_on_each_port(guest)
    (sample,) = watch(guest, f"{ONCE} -m inbound_write", "xeonsim choose unit-ids shuffled")
    assert_each_port_is_exact(sample, rates)


@one_cpu("skx-1s", "spr-1s")
@pytest.mark.parametrize("slices", ["cha0", "cha"])
def test_a_cache_slice_without_a_clock_takes_nothing_from_pcie(guest, slices, timing_bound):
    busy, idle = (device.address for device in devices(guest)[:2])
    guest.run(f"xeonsim clock 0 {slices} 0")
    for sample in watch(guest, "-n 2 -i 100ms -m inbound_write",
                        flows({(busy, "inbound_write"): RATE}, "10000 100")):
        status, rate = outcome(cell(sample, busy, "inbound_write"))
        assert status == "exact" and 0.9 < rate / (RATE / 100) < 1.1
        with timing_bound:  # a late sample does not span a whole number of bursts
            assert rate == near(RATE / 100)
        assert outcome(cell(sample, idle, "inbound_write")) == ("exact", 0)
        assert system(sample, "inbound_write")["status"] == "exact"


@one_cpu("skx-1s", "spr-1s")
def test_without_any_clock_counts_are_reported_and_a_zero_is_flagged(guest):
    busy, idle = (device.address for device in devices(guest)[:2])
    guest.run("xeonsim clock 0 cha 0; xeonsim clock 0 iio 0")
    for sample in watch(guest, "-n 2 -i 100ms -m inbound_write",
                        flows({(busy, "inbound_write"): RATE})):
        assert outcome(cell(sample, busy, "inbound_write")) == ("exact", near(RATE))
        assert outcome(cell(sample, idle, "inbound_write")) == ("disturbed", 0)
        assert outcome(system(sample, "inbound_write")) == ("disturbed", near(RATE))
        assert BLAME not in reasons(sample)
    assert "stands still" in " ".join(guest.run("pcmctl doctor", check=False).stdout.split())

    # A reset rules a freeze out.
    (sample,) = samples(guest.run(f"pcmctl reset >/dev/null; {WATCH} -n 1").stdout)
    assert outcome(system(sample, "inbound_write")) == ("exact", near(RATE))
    assert wide_writes(guest)


@one_cpu("icx-1s")
def test_bursts_on_a_stack_without_a_clock_are_soon_exact(guest):
    address = devices(guest)[0].address
    found = watch(guest, "-n 3 -i 100ms -m inbound_write", "xeonsim clock 0 iio 0\n"
                  + flows({(address, "inbound_write"): RATE}, "10000 100"))
    cells = [cell(sample, address, "inbound_write") for sample in found]
    assert [one["value"] for one in cells] == [near(RATE / 100)] * 3
    assert cells[-1]["status"] == "exact"


# By metric: its view, the machine's boxes that count it, and their traffic.
KINDS = {
    "inbound_write": ("pcie", "iio", None),
    "itom_miss": ("ddio", "cha1", None),
    "memory_read": ("memory", "imc1", MEMORY),
    "upi_data_in": ("upi", "upi0", "xeonsim link 0 0 2000000000 0 0"),
}


@one_cpu("skx-1s", "icx-1s")
@pytest.mark.parametrize("metric", KINDS)
def test_a_freeze_that_does_not_read_back_is_never_exact_and_reset_ends_it(guest, metric):
    view, box, traffic = KINDS[metric]
    guest.run(traffic or flows({(devices(guest)[0].address, "inbound_write"): RATE}))
    command = f"pcmctl watch {view} -f json -i 100ms -m {metric}"
    found = samples(guest.run(f"""xeonsim choose freeze-bit write-only; modprobe pcmon
        {command} -n 1
        {command} -- sh -c 'sleep 0.25; xeonsim freeze 0 {box}; sleep 0.3'
        {command} -n 1; pcmctl reset >freed; {command} -n 1""").stdout)
    first, *during, _, frozen, cured = (system(sample, metric) for sample in found)
    assert first["status"] == "exact" and outcome(cured) == ("exact", near(first["value"]))
    for one in during:
        assert one["status"] != "exact" or one["value"] == near(first["value"])
    assert during[-1]["status"] != "exact" and frozen["status"] != "exact"
    assert "frozen" in frozen["reason"] and BLAME not in reasons(*found)
    assert guest.run("cat freed").stdout.startswith("Freed ")
    assert "box-wide" in wide_writes(guest)


@one_cpu("icx-1s", "spr-1s", "gnr-1s")
@pytest.mark.parametrize("bit", ["readable", "write-only"])
def test_reset_clears_what_likwid_leaves(guest, bit):
    rates = write_on_each_port(guest)
    choice = "xeonsim choose global-control per-table" * (family(guest) == "gnr")
    frozen, cured = samples(guest.run(f"""{MEMORY}; {choice or ":"}
        xeonsim choose freeze-bit {bit}; xeonsim freeze; modprobe pcmon
        {WATCH} -n 1; pcmctl reset >/dev/null
        pcmctl watch pcie,memory {ONCE} -f json -m inbound_write,memory_read""").stdout)
    assert statuses(frozen) == {"inbound_write": "unavailable"} and "froze" in reasons(frozen)
    assert_each_port_is_exact(cured, rates)
    assert outcome(system(cured, "memory_read")) == ("exact", near(80e9))
    assert set(wide_writes(guest)) <= {"box-wide", "global"}


@one_cpu("gnr-1s")
def test_the_global_control_is_where_the_discovery_table_says(guest):
    rates = write_on_each_port(guest)
    (sample,) = watch(guest, f"{ONCE} -m inbound_write", """xeonsim choose global-control moved
        xeonsim freeze 0 global; pcmctl reset""")
    assert_each_port_is_exact(sample, rates)
    assert wide_writes(guest) == ["global"]


@one_cpu("gnr-1s")
def test_an_energy_counter_that_is_stuck_is_no_zero(guest):
    guest.run("""xeonsim power 0 package 200000; xeonsim power 0 dram 20000
        xeonsim choose dram-energy stuck""")
    for interval in ("1ms", "1s"):
        (sample,) = watch(guest, f"-n 1 -i {interval}", views="power")
        assert outcome(system(sample, "package_energy")) == ("exact", near(200))
        assert outcome(system(sample, "dram_energy")) == ("unavailable", None)
        assert "does not update" in system(sample, "dram_energy")["reason"]


@one_cpu("skx-1s", "icx-1s", "hsx-1s")
@pytest.mark.parametrize("fault", ["fault", "zero", "ones"])
def test_a_memory_channel_that_does_not_answer_is_a_term_of_the_sum(guest, fault):
    guest.run(f"{MEMORY}; xeonsim fault {fault} 0 imc1")
    shares = {f"imc{index}": int(rate) for index, rate, _ in
              map(str.split, guest.run("xeonsim channels 0").stdout.splitlines())}
    (sample,) = watch(guest, f"{ONCE} -m memory_read", views="memory")
    for row in rows(sample, "channel"):
        assert row["name"] == "imc1" or value(row, "memory_read") == near(shares[row["name"]])

    # Some Haswell and Broadwell parts have such functions with no channel behind them.
    assert outcome(system(sample, "memory_read")) == (
        ("disturbed", near(80e9 - shares["imc1"])) if family(guest) == "hsx"
        else ("unavailable", None))


@one_cpu("spr-1s")
def test_hbm_is_in_the_memory_totals_and_unverified(guest):
    guest.run(f"xeonsim choose hbm 32; {MEMORY}; xeonsim hbm 0 500000000000 300000000000")
    (sample,) = watch(guest, ONCE, views="memory")
    assert outcome(system(sample, "memory_read")) == ("exact", near(580e9))
    assert outcome(system(sample, "memory_write")) == ("exact", near(300e9))
    assert system(sample, "memory_total")["unverified"]
    assert len(rows(sample, "channel")) == 8 + 32

    (sample,) = samples(guest.run(f"pcmctl raw {ONCE} -f json -e imc/event=5,umask=0xcf/").stdout)
    (raw,) = rows(sample, "system")[0]["metrics"].values()
    assert raw["value"] == near(80e9 / CACHE_LINE)

    guest.run("rmmod pcmon; xeonsim fault ones 0 hbm7")
    (sample,) = watch(guest, ONCE, views="memory")
    assert system(sample, "memory_read")["status"] == "unavailable"


def link_capacity(guest):
    speed = float(guest.run("xeonsim links").stdout.split()[2])
    return speed * 1e9 * (QPI_BYTES_A_TRANSFER if family(guest) == "hsx" else UPI_BYTES_A_TRANSFER)


@one_cpu("skx-1s", "gnr-1s", "hsx-1s")
@pytest.mark.parametrize("register", ["present", "absent"])
def test_link_use_is_a_share_of_the_links_that_lead_somewhere(guest, register):
    """Link 0 is busy, link 1 is idle, and the others are not connected."""
    links = len(guest.run("xeonsim links").stdout.splitlines())
    capacity = link_capacity(guest)
    guest.run(f"""xeonsim choose upi-status {register}; xeonsim link 0 0 0 6000000000 2000000000
        for link in $(seq 2 {links - 1}); do xeonsim link-state 0 $link unconnected; done""")
    for sample in watch(guest, "-n 2 -i 100ms", views="upi"):
        assert outcome(system(sample, "upi_traffic_out")) == ("exact", near(8e9))
        assert outcome(system(sample, "upi_out_utilisation")) == ("exact", near(4e9 / capacity))


@one_cpu("skx-1s")
@pytest.mark.parametrize("register, status", [("present", "exact"), ("absent", "disturbed")])
def test_a_upi_box_that_ignores_writes_leaves_the_sums_their_values(guest, register, status):
    capacity = link_capacity(guest)
    guest.run(f"""xeonsim choose upi-status {register}; xeonsim link 0 0 0 6000000000 2000000000
        xeonsim link-state 0 2 disabled""")
    (sample,) = watch(guest, ONCE, views="upi")
    assert outcome(system(sample, "upi_traffic_out")) == (status, near(8e9))
    assert outcome(system(sample, "upi_out_utilisation")) == (status, near(4e9 / capacity))


@one_cpu("skx-1s")
@pytest.mark.parametrize("register", ["present", "absent"])
def test_a_link_that_wakes_has_its_capacity_with_its_first_traffic(guest, register):
    capacity = link_capacity(guest)
    guest.run(f"xeonsim choose upi-status {register}; xeonsim link-state 0 0 asleep")
    *found, _ = watch(guest, """-i 200ms -- sh -c 'sleep 0.25; xeonsim link-state 0 0 up
        xeonsim link 0 0 0 6000000000 2000000000; sleep 0.4'""", views="upi")
    busy = [rows(sample, "link")[0] for sample in found[1:]]
    assert len(busy) >= 2
    for row in busy:
        assert value(row, "upi_out_utilisation") == near(value(row, "upi_traffic_out") / capacity)


@one_cpu("ivb-1s-slices", "bdx-1s-slices")
def test_slices_without_a_core_are_counted(guest):
    metric = "pcieitom_miss" if family(guest) == "ivb" else "itom_miss"
    (sample,) = watch(guest, f"{ONCE} -m {metric}", views="ddio",
                      before=flows({(devices(guest)[0].address, "inbound_write"): RATE}))
    assert outcome(system(sample, metric)) == ("exact", near(RATE / CACHE_LINE * WRITE_MISS_SHARE))


@two_sockets("gnr-1s-dies", "gnr-2s-no-numa")
def test_granite_rapids_needs_neither_one_die_nor_numa_nodes(guest):
    found = devices(guest)
    (sample,) = watch(guest, "-n 1 -i 500ms -m inbound_write,memory_read", views="pcie,memory",
                      before=MEMORY + "\n" + flows({(found[-1].address, "inbound_write"): RATE}))
    assert {device.address: row_of(sample, device.address)["socket"] for device in found} == {
        device.address: device.socket for device in found}
    assert cell(sample, found[-1].address, "inbound_write")["value"] == pytest.approx(RATE, rel=0.1)
    assert [value(row, "memory_read") for row in rows(sample, "socket")] == pytest.approx(
        [80e9, 0][:found[-1].socket + 1], rel=0.1)


@one_cpu("spr-1s-accel")
@pytest.mark.parametrize("device_id", ["4942", "4944"])
def test_each_id_of_qat_has_a_row(guest, device_id):
    (address,) = guest.run(f"""xeonsim choose qat-id {device_id}
        lspci -Dn -d 8086:{device_id} | head -n 1 | cut -d' ' -f1""").stdout.split()
    (sample,) = watch(guest, f"{ONCE} --split -m inbound_write -d {address}",
                      flows({(address, "inbound_write"): RATE}))
    assert row_of(sample, address)["name"] == "QAT"
    assert cell(sample, address, "inbound_write")["value"] == near(RATE)


@one_cpu("spr-1s-nvme")
@pytest.mark.parametrize("parts", ["pcm", "intel"])
def test_a_port_whose_input_is_a_guess_is_unverified_and_no_traffic_is_dropped(guest, parts):
    guest.run(f"xeonsim choose config-reads silent; xeonsim choose parts {parts}")
    rates = write_on_each_port(guest)
    *_, sample = watch(guest, "-n 2 -m inbound_write")
    assert system(sample, "inbound_write")["value"] == near(sum(rates.values()))
    verified = {address: one["value"] for address in rates
                if not (one := cell(sample, address, "inbound_write")).get("unverified")}
    assert len(verified) == len(rates) - 3
    assert verified == {address: near(rates[address]) for address in verified}


@two_sockets("skx-2s-isolated")
def test_the_sampler_stays_on_the_cpu_that_perf_uses(guest):
    """Socket 1 is left with CPUs 3 and 4, which are both isolated. perf leaves a CPU that goes
    offline and does not return to it, but starts on the first when it is loaded again."""
    switch = "echo %d >/sys/devices/system/cpu/cpu%d/online"
    look = f"""cat /sys/bus/event_source/devices/uncore_cha_0/cpumask
        xeonsim visitors >/dev/null; {WATCH} -n 1 -s 1 >/dev/null; xeonsim visitors"""
    try:
        output = guest.run(f"""modprobe intel-uncore
            {switch % (0, 5)}; {switch % (0, 3)}; {switch % (1, 3)}; modprobe pcmon; {look}
            rmmod intel-uncore; modprobe intel-uncore; {look}""").stdout
    finally:
        guest.run(f"{switch % (1, 3)}; {switch % (1, 5)}")
    assert output.splitlines() == ["0,4", "1 4", "0,3", "1 3"]
