# SPDX-License-Identifier: GPL-2.0-only
"""perf, over Linux's intel_uncore, reads injected traffic from the model's channels and links."""

import csv
import re
from collections import namedtuple

import pytest

from traffic import family, one_cpu

PMUS = "/sys/bus/event_source/devices"
LINE = 64
READ, WRITE = 48 * 10**9, 17 * 10**9
SKX_UPI, UPI_CLOCK_HZ = "/sys/bus/pci/devices/0000:5d:0e.0/config", 1_300_000_000

# Events are (code, umask). The counts of a tuple of them are added.
Memory = namedtuple("Memory", "channels reads writes", defaults=[((4, 0x03),), ((4, 0x0C),)])
ICX_CAS = ((4, 0x0F),), ((4, 0x30),)
SPR_CAS = ((5, 0xCF),), ((5, 0xF0),)
GNR_CAS = ((5, 0xCF), (6, 0xCF)), ((5, 0xF0), (6, 0xF0))
FREE_READS, FREE_WRITES = ((0xFF, 0x20),), ((0xFF, 0x21),)
MEMORY = {
    "snb": Memory(4), "ivb": Memory(8), "hsx": Memory(8), "bdx": Memory(8), "bdxde": Memory(2),
    "skx": Memory(6), "icx": Memory(8, *ICX_CAS), "icxd": Memory(6, *ICX_CAS),
    "spr": Memory(8, *SPR_CAS), "emr": Memory(8, *SPR_CAS), "gnr": Memory(12, *GNR_CAS),
    "gnrd": Memory(4, *GNR_CAS), "srf": Memory(8, *GNR_CAS), "cwf": Memory(8, *GNR_CAS),
    "grr": Memory(2, *GNR_CAS), "adl": Memory(2, FREE_READS, ((0xFF, 0x30),)),
}

# Sizes are bytes a count.
Link = namedtuple("Link", "pmu data_in data_out all_out clock data_size all_size")
QPI = Link("qpi", ((0x102, 0x08), (0x103, 0x04)), ((0, 0x02),), ((0, 0x06),), ((0x14, 0),), 8, 8)
UPI = Link("upi", ((3, 0x0F),), ((2, 0x0F),), ((2, 0x9F),), ((1, 0),), 64 / 9, 43 / 6)
LINK_COUNTS = {"snb": 2, "ivb": 3, "hsx": 3, "bdx": 3, "skx": 3, "icx": 3, "icxd": 3, "spr": 4,
               "emr": 4, "gnr": 6, "srf": 4, "cwf": 4}
HASWELLS = ("hsx", "bdx")

Count = namedtuple("Count", "events seconds")


def table(guest, command):
    return [[float(word) for word in line.split()]
            for line in guest.run(f"xeonsim {command}").stdout.splitlines()]


def perf(guest, jobs, script="sleep 1"):
    """A job is a PMU and a tuple of events. Returns a Count by socket and job."""
    singles = [(pmu, event) for pmu, events in jobs for event in events]
    guest.put("/tmp/script", script)
    report = guest.run(
        "modprobe intel-uncore; lean-perf stat -a -A --no-merge -x, "
        + " ".join(f"-e uncore_{pmu}/event={code},umask={umask},name=job{number}/"
                   for number, (pmu, (code, umask)) in enumerate(singles))
        + " sh /tmp/script").stderr
    counts = {}
    for where, count, _, name, running_ns, *_ in csv.reader(report.splitlines()):
        counts[where, singles[int(re.match(r"job(\d+)", name)[1])]] = Count(
            int(count), int(running_ns) / 1e9)
    # Linux counts on the first CPU of each socket.
    cpus = sorted({where for where, _ in counts}, key=lambda name: int(name.removeprefix("CPU")))
    return {(socket, (pmu, events)): Count(sum(counts[where, (pmu, e)].events for e in events),
                                           counts[where, (pmu, events[0])].seconds)
            for socket, where in enumerate(cpus) for pmu, events in jobs}


def rates(guest, jobs):
    """Counts a second on the only socket, in the order of the jobs."""
    counts = perf(guest, jobs)
    return [counts[0, job].events / counts[0, job].seconds for job in jobs]


def close_to(expected):
    return pytest.approx(expected, rel=1e-3)


def channel_pmu(guest, channel):
    if family(guest) == "adl":
        return f"imc_free_running_{channel}"
    # Exception: Linux numbers three channels a controller, although Ice Lake-SP has two.
    return f"imc_{channel // 2 * 3 + channel % 2 if family(guest) == 'icx' else channel}"


def memory_jobs(guest):
    memory = MEMORY[family(guest)]
    return [(channel_pmu(guest, channel), events)
            for channel in range(memory.channels) for events in (memory.reads, memory.writes)]


def channel_rates(guest, socket):
    """Returns each channel's reads, followed by its writes."""
    return [rate for _, *both in table(guest, f"channels {socket}") for rate in both]


def memory_counts(guest):
    """Sets the traffic going. Returns the counts a second that each job must read."""
    guest.run(f"xeonsim memory 0 {READ} {WRITE}")
    truth = channel_rates(guest, 0)
    assert len(set(truth)) == len(truth)
    assert [sum(truth[0::2]), sum(truth[1::2])] == pytest.approx([READ, WRITE])
    return {job: rate / LINE for job, rate in zip(memory_jobs(guest), truth, strict=True)}


def check_linux_names_the_same_events(guest):
    memory = MEMORY[family(guest)]
    prefix = "data" if family(guest) == "adl" else "cas_count"
    for name, events in (("read", memory.reads), ("write", memory.writes)):
        text = guest.run(f"cd {PMUS}/uncore_{channel_pmu(guest, 0)}/events\n"
                         f"grep -h umask {prefix}_{name}*").stdout
        assert events == tuple((int(code, 16), int(umask, 16))
                               for code, umask in re.findall(r"event=(\w+),umask=(0x..)", text))


def link_kind(guest):
    return QPI if family(guest) in ("snb", "ivb", *HASWELLS) else UPI


def link_traffic(socket, link):
    """Data in, data out and non-data out. No two links have them in the same proportions."""
    return (7 + link + 10 * socket) * 10**8, 5 * 10**8, (2 + link + 10 * socket) * 10**8


def witnessed_links(guest):
    """Exception: on Sapphire and Emerald Rapids, Linux 6.12 gives every UPI PMU the function of
    link 0 (in spr_update_device_location)."""
    links = table(guest, "links")
    assert len(links) == LINK_COUNTS.get(family(guest), 0) * len({socket for socket, *_ in links})
    assert bool(links) == (family(guest) in LINK_COUNTS)
    return [(int(socket), int(link), speed) for socket, link, speed in links
            if link == 0 or family(guest) not in ("spr", "emr")]


def link_counts(guest):
    """As memory_counts(). The clocks come apart, as QPI has no counter left for them."""
    kind, is_haswell = link_kind(guest), family(guest) in HASWELLS
    traffic, clocks = {}, {}
    for _, link, speed in witnessed_links(guest):
        data_in, data_out, non_data = link_traffic(0, link)
        guest.run(f"xeonsim link 0 {link} {data_in} {data_out} {non_data}")
        pmu = f"{kind.pmu}_{link}"
        # Haswell and Broadwell are known to count data in wrongly.
        traffic[pmu, kind.data_in] = data_in / kind.data_size * (11 / 24 if is_haswell else 1)
        traffic[pmu, kind.data_out] = data_out / kind.data_size
        traffic[pmu, kind.all_out] = (data_out + non_data) / kind.all_size
        clocks[pmu, kind.clock] = speed * 1e9 / (4 if is_haswell else 8)
    return traffic, clocks


def check_one_socket(guest):
    traffic, clocks = link_counts(guest)
    runs = [traffic, clocks] if link_kind(guest) is QPI else [traffic | clocks]
    runs[0] |= memory_counts(guest)
    for truth in runs:
        assert rates(guest, list(truth)) == close_to(list(truth.values()))
    check_linux_names_the_same_events(guest)
    assert guest.run("xeonsim violations --all", check=False).stdout == ""


@one_cpu("snb-1s", "skx-1s", "icx-1s-nvme", "spr-1s", "gnr-1s", "adl-1s")
def test_perf_reads_each_channel_and_link(guest):
    check_one_socket(guest)


@pytest.mark.long
@one_cpu("ivb-1s", "hsx-1s", "bdx-1s", "bdxde-1s", "icxd-1s", "emr-1s", "gnrd-1s", "srf-1s",
         "cwf-1s", "grr-1s")
def test_perf_reads_each_channel_and_link_on_further_machines(guest):
    check_one_socket(guest)


def check_two_sockets(guest):
    """Flows that start and stop together keep their proportions, however busy the host is."""
    kind = link_kind(guest)
    links = [(socket, link) for socket, link, _ in witnessed_links(guest)]
    flows = {f"memory {socket}": (READ, WRITE >> socket) for socket in (0, 1)}
    flows |= {f"link {socket} {link}": link_traffic(socket, link) for socket, link in links}
    start = "".join(f"xeonsim {flow} {' '.join(map(str, rate))}\n" for flow, rate in flows.items())
    stop = "".join(f"xeonsim {flow}{' 0' * len(rate)}\n" for flow, rate in flows.items())
    link_jobs = [(f"{kind.pmu}_{link}", events) for socket, link in links if socket == 0
                 for events in (kind.data_in, kind.all_out)]
    counts = perf(guest, memory_jobs(guest) + link_jobs, f"{start}usleep 100000\n{stop}")

    def check_proportions(socket, jobs, truth):
        found = [counts[socket, job].events for job in jobs]
        assert [count / found[0] for count in found] == close_to([t / truth[0] for t in truth])

    guest.run(start)
    for socket in (0, 1):
        check_proportions(socket, memory_jobs(guest), channel_rates(guest, socket))
    assert {socket for socket, _ in links} == {0, 1}
    for socket, link in links:
        data_in, *out = link_traffic(socket, link)
        check_proportions(socket, link_jobs[2 * link:2 * link + 2],
                          [data_in / kind.data_size, sum(out) / kind.all_size])


@pytest.mark.guest("skx-2s", "icx-2s", kernel="6.12")
def test_perf_finds_each_box_on_its_socket(guest):
    check_two_sockets(guest)


@pytest.mark.long
@pytest.mark.guest("snb-2s", "spr-2s", "gnr-2s", kernel="6.12")
def test_perf_finds_each_box_on_its_socket_on_further_machines(guest):
    check_two_sockets(guest)


@one_cpu("icx-1s-nvme")
def test_free_running_counters_add_up_a_controllers_channels(guest):
    guest.run(f"xeonsim memory 0 {READ} {WRITE}")
    channels = channel_rates(guest, 0)
    jobs = [(f"imc_free_running_{controller}", events)
            for controller in range(4) for events in (FREE_READS, FREE_WRITES)]
    assert [LINE * rate for rate in rates(guest, jobs)] == close_to(
        [channels[first] + channels[first + 2] for first in range(16) if first % 4 < 2])


@one_cpu("icx-1s-nvme")
def test_skylakes_events_count_something_else_on_ice_lake(guest):
    guest.run(f"xeonsim memory 0 {READ} 0")
    reads, writes = rates(guest, memory_jobs(guest)[:1] + [("imc_0", MEMORY["skx"].writes)])
    assert writes == close_to(reads / 8) and reads > 0


@one_cpu("snb-1s")
def test_qpi_data_in_needs_the_ninth_bit(guest):
    guest.run("xeonsim link 0 0 6400000000 0 0")
    assert rates(guest, [("qpi_0", ((0x102, 0x08),)), ("qpi_0", ((0x02, 0x08),))]) == close_to(
        [7 * 10**8, 0])


@one_cpu("skx-1s")
def test_a_plain_low_then_high_read_tears(guest, timing_bound):
    """Each access takes a millisecond, so some of these carries fall between the two halves."""
    step = UPI_CLOCK_HZ // 2000
    lines = guest.run(f"""
        count() {{ dd if={SKX_UPI} bs=8 skip={0x318 // 8} count=1 status=none | od -An -td8; }}
        printf '\\1\\0\\100\\0' | dd of={SKX_UPI} bs=4 seek={0x350 // 4} conv=notrunc status=none
        xeonsim cost 1000000
        for distance in $(seq {step} {step} {30 * step}); do
            xeonsim preset32 $distance; echo $(count) $(count)
        done""").stdout.splitlines()
    backwards = [first - second for first, second in (map(int, line.split()) for line in lines)
                 if first > second]
    with timing_bound:
        assert 0 < len(backwards) < len(lines)
    assert backwards == pytest.approx([2**32] * len(backwards), rel=0.01)


@one_cpu("skx-1s", "icx-1s-nvme")
def test_the_models_commands_cover_these_boxes(guest):
    """A channel is in config space on one machine, and in MMIO on the other."""
    job, _, other = memory_jobs(guest)[:3]
    (code, umask), = job[1]
    guest.run(f"xeonsim memory 0 {READ} 0; modprobe intel-uncore\n"
              "xeonsim cost 50000; xeonsim accesses; xeonsim spent")
    perf(guest, [job], "xeonsim controls >/tmp/controls")
    assert guest.run("cat /tmp/controls").stdout == f"0 imc0 0 {1 << 22 | umask << 8 | code:#x}\n"
    (reads, writes), (spent,) = table(guest, "accesses") + table(guest, "spent")
    assert reads and writes and spent == pytest.approx(50000 * (reads + writes), rel=0.01)

    guest.run("xeonsim cost 0; xeonsim fault ones 0 imc0")
    counts = perf(guest, [job, other], f"xeonsim preset {2**40}")
    assert counts[0, job].events == 0 and counts[0, other].events > 2**40


@one_cpu("skx-1s", "icx-1s-nvme")
def test_a_box_wide_write_is_illegal_for_the_suspect(guest):
    suspect = "/sys/module/xeonsim/parameters/suspect"
    report = guest.run(f"printf intel_uncore >{suspect}; modprobe intel-uncore\n"
                       f"xeonsim violations; rmmod intel-uncore; printf pcmon >{suspect}\n"
                       "xeonsim reset", check=False).stdout
    space = "MMIO" if family(guest) == "icx" else "config"
    assert re.search(f"pcmon: socket 0 imc0: write .* {space} offset .*: a box-wide", report)
    # Linux resets Ice Lake's UPI boxes at Skylake's offset.
    reason = "no such register" if family(guest) == "icx" else "a box-wide"
    assert re.search(f"pcmon: socket 0 upi2: write .* config offset 0x378: {reason}", report)
