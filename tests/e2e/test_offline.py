# SPDX-License-Identifier: GPL-2.0-only
"""CPUs and sockets that go offline and come back, and CPUs that are isolated."""

import re

import pytest

from traffic import modprobe, rows, samples, two_sockets
from truth import Readers, Truth, is_counted, is_unavailable, reasons, statuses

# Socket 0 has CPUs 0 to 2. On socket 1, isolcpus has CPU 3 and nohz_full has CPU 4.
pytestmark = two_sockets("skx-2s-isolated")
ISOLATED = {3, 4}


@pytest.fixture
def switch(guest):
    """Takes CPUs offline or online, and leaves all of them online."""
    def run(online, *cpus):
        guest.run("".join(f"echo {online} >/sys/devices/system/cpu/cpu{cpu}/online\n"
                          for cpu in cpus))
    yield run
    if guest.alive:
        run(1, 3, 4, 5)


def visitors(guest):
    """The CPUs that have touched each socket's registers since the last call."""
    found = {}
    for line in guest.run("xeonsim visitors").stdout.splitlines():
        socket, cpu = map(int, line.split())
        found.setdefault(socket, set()).add(cpu)
    return found


def timer_cpus(guest):
    """A timer is not listed while it runs, so this looks several times."""
    text = guest.run("for look in 1 2 3; do cat /proc/timer_list; done").stdout
    return {int(part.split()[0]) for part in re.split(r"^cpu: ", text, flags=re.M)[1:]
            if "[pcmon]" in part}


def worker_cpus(guest):
    """Where the threads that have lately run the module's work may run."""
    masks = guest.run("""for comm in $(grep -l '^kworker/u.*pcmon' /proc/[0-9]*/comm); do
        grep Cpus_allowed: ${comm%comm}status; done""").stdout.split()[1::2]
    assert masks
    return {cpu for mask in masks for cpu in range(6) if int(mask, 16) >> cpu & 1}


def test_the_sampling_cpu_leaves_then_its_socket_and_both_return(guest, switch):
    truth = Truth(guest, "inbound_write", "itom_miss", "memory_read", "package_energy")
    guest.run(modprobe(guest))
    readers = Readers(guest, truth.watch(),
                      f"{truth.watch('inbound_write')} --resolution 10ms",
                      "pcmctl watch iio --format json --interval 300ms"
                      " --metrics inbound_write,inbound_read,peer_source_write")
    readers.wait_for(is_counted)
    readers.wait_for(is_counted)  # for a sample that began after all three had started
    # Three events need two counters. The other readers keep inbound_write on its own.
    assert statuses(list(filter(is_counted, readers.samples()[2]))[-1]) == {
        "inbound_write": "exact", "inbound_read": "estimated", "peer_source_write": "estimated"}
    switch(0, 5)
    readers.wait_for(is_counted)
    switch(0, 3, 4)
    readers.wait_for(lambda sample: is_counted(sample, 0) and is_unavailable(sample, 1)
                     and is_unavailable(sample) and "no online CPU" in reasons(sample))
    assert {line[0] for line in guest.run("xeonsim controls").stdout.splitlines()} == {"0"}
    switch(1, 4, 3, 5)
    readers.wait_for(is_counted)
    for found in readers.samples():
        truth.check(*found)
        assert all(statuses(sample, 0)["inbound_write"] != "disturbed" for sample in found)


def test_a_reader_of_one_socket_never_touches_the_other(guest, switch):
    truth = Truth(guest, "inbound_write", "package_energy")
    guest.run(f"{modprobe(guest)}; xeonsim visitors")
    readers = Readers(guest, f"{truth.watch()} --socket 1")
    readers.wait_for(lambda sample: is_counted(sample, 1))
    switch(0, 5, 4, 3)
    readers.wait_for(lambda sample: is_unavailable(sample, 1))
    assert not timer_cpus(guest) & ISOLATED
    switch(1, 3)
    readers.wait_for(lambda sample: is_counted(sample, 1))
    assert visitors(guest) == {1: {3, 5}}


def test_isolated_cpus_are_spared_while_the_socket_has_another(guest, switch):
    """The module is loaded on one isolated CPU, and its reader is confined to the other."""
    def check_spared():
        readers.wait_for(is_counted)
        found = visitors(guest)
        assert found[1] == {5} and len(found[0]) == 1
        assert timer_cpus(guest) == found[0] | {5}
        assert not worker_cpus(guest) & ISOLATED

    truth = Truth(guest, "inbound_write", "memory_read")
    guest.run(f"taskset -c 4 {modprobe(guest)}; xeonsim visitors")
    readers = Readers(guest, f"taskset -c 3 {truth.watch()}")
    check_spared()
    switch(0, 5)
    readers.wait_for(is_counted)
    assert visitors(guest)[1] & ISOLATED
    switch(1, 5)
    visitors(guest)
    check_spared()
    truth.check(*readers.samples()[0])


def test_loading_and_unloading_wake_no_hotplug_thread_of_an_isolated_cpu(guest):
    switches = "grep -h ^voluntary $(grep -l 'Name:.cpuhp/[34]' /proc/[0-9]*/status)"
    before = guest.run(switches).stdout
    assert len(before.splitlines()) == len(ISOLATED)
    assert guest.run(f"modprobe pcmon; rmmod pcmon; {switches}").stdout == before


def test_a_socket_that_is_offline_at_load_is_missed_and_then_found(guest, switch):
    truth = Truth(guest)
    switch(0, 5, 4, 3)
    guest.run(modprobe(guest))
    readers = Readers(guest, truth.watch())
    readers.wait_for(lambda sample: is_counted(sample, 0) and is_unavailable(sample, 1)
                     and is_unavailable(sample) and "no online CPU" in reasons(sample))
    switch(1, 5)
    readers.wait_for(is_counted)
    (found,) = readers.samples()
    truth.check(*found)
    arrival = next(sample for sample in found
                   if any(row["socket"] == 1 for row in rows(sample, "port")))
    assert set(statuses(arrival, 1).values()) <= {"disturbed", "unavailable"}
    assert "missing" not in guest.run("pcmctl topology; pcmctl status").stdout


@pytest.mark.long
@pytest.mark.guest("skx-2s", kernel="6.12", append="maxcpus=1")
def test_a_socket_that_has_never_been_online_is_missed(guest):
    (sample,) = samples(guest.run("modprobe pcmon; pcmctl watch pcie -n 1 --format json").stdout)
    assert is_counted(sample, 0) and is_unavailable(sample, 1) and is_unavailable(sample)
