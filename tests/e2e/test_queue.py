# SPDX-License-Identifier: GPL-2.0-only
"""The queue view, against the model's completion buffer."""

from traffic import devices, family, flows, near, one_cpu, row_of, samples, value, watch

CLOCK_HZ = {"skx": 10**9, "icx": 5 * 10**8, "spr": 5 * 10**8, "gnr": 5 * 10**8}


@one_cpu("skx-1s-nvme", "icx-1s-nvme", "spr-1s-nvme", "gnr-1s")
def test_each_port_has_its_own_mean_number_of_entries(guest):
    entries = {device.address: 3 + number for number, device in enumerate(devices(guest))}
    (sample,) = watch(guest, "-n 1 -i 200ms", views="queue", before=flows(
        {(address, "completion_occupancy"): mean * CLOCK_HZ[family(guest)]
         for address, mean in entries.items()}))
    for address, mean in entries.items():
        assert value(row_of(sample, address), "completion_queue") == near(mean)


@one_cpu("icx-1s")
def test_it_is_recorded_at_20_us_beside_the_bytes(guest, timing_bound):
    address = devices(guest)[0].address
    found = samples(guest.run(f"""
        modprobe pcmon budget_percent=50
        {flows({(address, "completion_occupancy"): 7 * CLOCK_HZ["icx"],
                (address, "inbound_read"): 10**10})}
        pcmctl record -o file pcie,queue -d {address} -i 20us -n 50 \
            -m inbound_write,inbound_read,completion_queue
        pcmctl report file --format json""").stdout)
    with timing_bound:
        assert found[-1]["end_ns"] - found[0]["end_ns"] == near(49 * 20000)
    for sample in found[2:]:
        row = row_of(sample, address)
        assert {cell["status"] for cell in row["metrics"].values()} == {"exact"}
        assert (value(row, "completion_queue"), value(row, "inbound_read")) == (near(7), near(1e10))
