# SPDX-License-Identifier: GPL-2.0-only
"""Through perf, pcmctl shows the module's topology, rows, statuses and figures."""

import pytest

import through_perf
from traffic import (BYTE_METRICS, PERFMON_ONLY, devices, distinct_rates, family, flows, modprobe,
                     moved, one_cpu, row_of, rows, samples, seconds, two_sockets, value)

MAIN = ["skx-2s", "icx-2s", "spr-2s", "gnr-2s"]
USUAL = ["skx-1s", "icx-1s-zoo", "spr-1s", "gnr-1s", "snb-1s"]
OTHERS = ["ivb-1s", "hsx-1s", "bdx-1s", "bdxde-1s", "skx-1s-nvme", "skxd-1s-lenovo-se350-vmd",
          "icx-1s", "icx-1s-accel", "icx-1s-swapped", "icx-1s-switch", "icxd-1s",
          "icxd-1s-supermicro", "snr-1s", "spr-1s-nvme", "spr-mcc-1s", "emr-1s", "emr-mcc-1s",
          "gnrd-1s", "srf-1s", "cwf-1s", "grr-1s"]
# From here on only a measurement maps a stack, so one without a device stays unmapped.
MEASURED_ONLY = ("spr", "emr", "gnr", "gnrd", "srf", "cwf")
WITHOUT_ENERGY = ("snr", "gnr", "gnrd", "srf", "cwf", "grr")
LACKED_BY_LINUX = {"spr": ["ubox0"], "emr": ["ubox0"], "cwf": ["package_c2", "package_c6"]}
INBOUND = BYTE_METRICS[:2]


def load_everything(guest):
    """Returns the script that gives every device, channel and package its own rate."""
    present = devices(guest)
    script = flows(distinct_rates([device.address for device in present]))
    for socket in {device.socket for device in present}:
        if family(guest) == "snr":  # it has no memory view, and no power view through perf
            break
        script += f"""xeonsim memory {socket} {9 * 10**9 << socket} {10**9 << socket}
            xeonsim power {socket} package {100_000 << socket}
            xeonsim power {socket} dram {20_000 << socket}
            xeonsim thermal {socket} {20 << socket}\n"""
        script += f"xeonsim idle {socket} 6 {200 << socket}\n" * (family(guest) != "grr")
    return script


def default_views(guest):
    return ("pcie,ddio" + ",memory" * (family(guest) != "snr")
            + ",power" * (family(guest) not in WITHOUT_ENERGY))


def through_each(guest, command, before=""):
    """Returns the lines of JSON that a command prints through perf, and through the module."""
    perf = guest.run(f"{through_perf.DRIVERS}{before}\n{command}").stdout
    through_perf.assert_no_illegal_access(guest)
    module = guest.run(f"{modprobe(guest)}; {command}; rmmod pcmon").stdout
    return samples(perf), samples(module)


def outline(guest, topology):
    """Lists the nodes without their ids, and without what only a table of the module can know."""
    found = {}
    by_id = {node["id"]: node for node in topology["nodes"]}
    for node in topology["nodes"]:
        parent = by_id.get(node.get("parent"), {})
        node["path"] = (*parent.get("path", ()), node["name"])
        if not (family(guest) in WITHOUT_ENERGY and node["name"].endswith("_energy")
                or node["name"] in LACKED_BY_LINUX.get(family(guest), ())):
            found[node["path"]] = {key: item for key, item in node.items()
                                   if key not in ("id", "parent", "path")}
    if family(guest) not in MEASURED_ONLY:
        return found
    measured = {path[:2] for path, node in found.items() if node.get("map") == "measured"}
    return {path: node for path, node in found.items()
            if len(path) == 1 or path[:2] in measured or found[path[:2]]["scope"] != "stack"}


def assert_same(perf, module):
    differences = [f"{key}: perf {perf.get(key)}, module {module.get(key)}"
                   for key in {**perf, **module} if perf.get(key) != module.get(key)]
    assert perf and not differences, "\n".join(differences[:8])


def check_topology(guest):
    (perf,), (module,) = through_each(
        guest, "pcmctl watch pcie -n 1 -i 10ms >&2; pcmctl topology -f json")
    assert (perf["backend"], module["backend"]) == ("perf", "module")
    assert_same(outline(guest, perf), outline(guest, module))


def cells(guest, sample):
    """Every figure that has a value, by its row and metric."""
    return {(row["socket"] if "socket" in row else None, row["scope"], row["name"], metric): cell
            for row in sample["rows"] for metric, cell in row["metrics"].items()
            if cell["value"] is not None and "unmapped" not in row.get("flags", [])
            and not (family(guest) in MEASURED_ONLY and row["scope"] == "stack"
                     and not any(other["stack"] == row["name"] for other in rows(sample, "port")))}


def check_figures(guest, timing_bound, views, before=""):
    """Linux stops a box for each rotation, so there even a pinned event is only estimated."""
    perf, module = (cells(guest, found[-1]) for found in through_each(
        guest, f"pcmctl watch {views} -f json -n 2", load_everything(guest) + before))
    assert_same(dict.fromkeys(perf, "has it"), dict.fromkeys(module, "has it"))
    for key, cell in module.items():
        # Up to Broadwell the hits are a difference, which has the error of all the requests.
        whole = module.get((*key[:3], key[3].removesuffix("_hit")), cell)["value"]
        error = abs(perf[key]["value"] - cell["value"]) - 1e-6
        assert error <= 0.1 * whole, (key, perf[key], cell)
        with timing_bound:  # a slow kernel keeps the box stopped for longer
            assert error <= 0.01 * whole, (key, perf[key], cell)
        rotated = any(other[:3] == key[:3] and one["coverage"] < 1 and "link_" not in other[3]
                      for other, one in module.items())
        statuses = (cell["status"], *["estimated"] * rotated)
        assert perf[key]["status"] in (*statuses, "estimated", "disturbed"), (key, perf[key])
        with timing_bound:  # a long stop makes an estimate, and a long wait for a turn disturbs
            assert perf[key]["status"] in statuses, (key, perf[key])


@one_cpu(*USUAL)
def test_the_topology_is_the_modules(guest):
    check_topology(guest)


@one_cpu(*USUAL)
def test_the_default_views_have_the_modules_rows_figures_and_statuses(guest, timing_bound):
    check_figures(guest, timing_bound, default_views(guest))


@one_cpu("skx-1s", "spr-1s", "gnr-1s")
def test_views_with_more_events_than_counters_agree(guest, timing_bound):
    script = "xeonsim latency 0 memory 90; xeonsim latency 0 cache-read 150\n"
    for device in devices(guest):
        script += f"""xeonsim flow {device.address} iotlb_miss 1000000
            xeonsim latency {device.address} write 400
            xeonsim latency {device.address} completion 700\n"""
    check_figures(guest, timing_bound, "iio,latency", before=script)


@pytest.mark.long
@one_cpu(*OTHERS)
def test_every_other_machine_agrees(guest, timing_bound):
    """The model deals requests to each cache slice in runs, which can keep step with Linux's
    rotation. Half of the requests miss, so that a run is a small part of a time slice's misses."""
    check_topology(guest)
    check_figures(guest, timing_bound, default_views(guest),
                  "".join(f"xeonsim ddio {device.address} 50 50\n" for device in devices(guest)))


@pytest.mark.long
@two_sockets(*MAIN)
@pytest.mark.parametrize("prefix", ["", PERFMON_ONLY], ids=["root", "perfmon"])
def test_every_device_is_on_its_own_row(guest, prefix):
    present = devices(guest)
    rates = distinct_rates([device.address for device in present], INBOUND)
    shuffle = "xeonsim choose unit-ids shuffled\n" * (family(guest) in MEASURED_ONLY)
    guest.run(shuffle + flows(rates))
    (sample,) = through_perf.watch(guest, "-n 1 -i 3", through_perf.ALLOW_PERFMON, prefix=prefix)
    through_perf.assert_no_illegal_access(guest)
    for device in present:
        row = row_of(sample, device.address)
        assert (row["port"], row["socket"], len(row["devices"])) == (device.port, device.socket, 1)
        for metric in INBOUND:
            (truth,) = moved(guest, device.address, metric, [sample])
            assert value(row, metric) == pytest.approx(truth / seconds(sample), rel=0.01)


@two_sockets(*MAIN)
def test_memory_ddio_and_energy_of_two_sockets_agree_with_the_module(guest):
    metrics = ["memory_read", "memory_write", "itom_hit", "itom_miss"]
    metrics += ["package_energy", "dram_energy"] * (family(guest) not in WITHOUT_ENERGY)
    views = "memory,ddio" + ",power" * (family(guest) not in WITHOUT_ENERGY)
    (perf,), (module,) = through_each(
        guest, f"pcmctl watch {views} -m {','.join(metrics)} -f json -n 1 -i 2",
        load_everything(guest))
    for ours, theirs in zip(rows(perf, "socket"), rows(module, "socket"), strict=True):
        for metric in metrics:
            assert value(ours, metric) == pytest.approx(value(theirs, metric), rel=0.01), metric
            assert value(ours, metric) > 0
