# SPDX-License-Identifier: GPL-2.0-only
"""Each scenario plants one cause with its side effects, and pcmctl diagnose must rank it first.

The magnitudes are those of real servers, and are chosen without regard to diagnose's thresholds. If
a scenario fails, change it only if no real server would behave so. test_diagnose_qemu.py has the
causes that QEMU's own devices can play.
"""

import pytest

from diagnosis import healthy
from diagnosis.server import GB, Server, dma_at_line_rate
from diagnosis.verdict import Verdict
from traffic import one_cpu, two_sockets

long = pytest.mark.long

# On icx-1s-nvme, where every link is Gen4.
ICE_LAKE = one_cpu("icx-1s-nvme")
NIC, GPU, DRIVE = "0000:17:00.0", "0000:31:00.0", "0000:66:00.0"

# On spr-2s-gpu, and on its first socket alone. Two GPUs, two NICs and two drives share a switch.
GPU_SERVER, HALF_GPU_SERVER = two_sockets("spr-2s-gpu"), one_cpu("spr-1s-gpu")
FIRST_SWITCH = [f"0000:{bus:02x}:00.0" for bus in range(0x0b, 0x11)]
GPU0, SWITCHED_NIC, SWITCHED_DRIVE, GPU1 = FIRST_SWITCH[:4]
GPU3, STORAGE_NIC, FAR_STORAGE_NIC = "0000:26:00.0", "0000:39:00.0", "0000:b9:00.0"


def ways(*quick, slow=()):
    return pytest.mark.parametrize(
        "way", [*quick, *(pytest.param(one, marks=long) for one in slow)])


@pytest.fixture
def server(guest):
    return Server(guest)


def diagnose(server, way="live", load=1.0):
    server.distract(load)
    return Verdict(server.guest, server.script(), way)


def quieten(server, addresses):
    for address in addresses:
        server.dma(address, 2e7, 3e7)


@GPU_SERVER
@ways("live", slow=["without-module", "beside-exporter", "recorded"])
def test_a_gpu_with_four_lanes_runs_flat_out(server, way):
    server.tell("retrain", GPU3, "gen5 x4")
    server.dma(GPU3, to_host=0.4 * GB, to_device=13.4 * GB)
    diagnose(server, way).assert_cause("link-width-lost", GPU3)


@ICE_LAKE
@ways("without-module")
def test_an_idle_drive_has_lost_two_lanes(server, way):
    server.tell("retrain", DRIVE, "gen4 x2")
    server.dma(DRIVE)
    diagnose(server, way).assert_cause("link-width-lost", DRIVE)


@ICE_LAKE
@ways("without-module", slow=["live", "recorded"])
def test_a_nic_that_trained_to_gen2_drops_packets(server, way):
    server.line_rate(NIC, 100_000)
    server.tell("retrain", NIC, "gen2 x16")
    server.dma(NIC, to_host=6.8 * GB, to_device=0.3 * GB)
    server.drops(NIC, 900_000)
    diagnose(server, way).assert_cause("link-speed-low", NIC, dropping=NIC)


@HALF_GPU_SERVER
@ways("live", slow=["without-module"])
def test_a_gpu_stays_at_gen1_under_load_beside_one_that_idles_there(server, way):
    server.tell("retrain", GPU1, "gen1 x16")
    server.dma(GPU1, to_host=0.2 * GB, to_device=3.2 * GB)
    diagnose(server, way).assert_cause("link-speed-low", GPU1)


@ICE_LAKE
@ways("around-command", slow=["live", "without-module"])
def test_a_gpu_is_fed_as_fast_as_its_link_allows(server, way):
    server.dma(GPU, to_host=0.5 * GB, to_device=26.2 * GB)
    server.waits(GPU, "completion", times=3)
    diagnose(server, way).assert_cause("link-saturated", GPU)


@HALF_GPU_SERVER
@ways("beside-exporter", slow=["without-module"])
def test_a_drive_below_a_switch_fills_its_own_link(server, way):
    server.dma(SWITCHED_DRIVE, to_host=7.05 * GB)
    diagnose(server, way).assert_cause("link-saturated", SWITCHED_DRIVE)


@GPU_SERVER
@ways("beside-exporter", slow=["live", "recorded"])
def test_two_gpus_fill_their_switchs_uplink(server, way):
    quieten(server, FIRST_SWITCH)
    for gpu in GPU0, GPU1:
        server.dma(gpu, to_host=0.5 * GB, to_device=27 * GB)
        server.waits(gpu, "completion", times=3)
    diagnose(server, way).assert_cause("uplink-saturated", GPU0, GPU1)


@one_cpu("icx-1s-switch")
def test_a_gpu_and_a_drive_fill_a_narrow_uplink(server):
    gpu, drive = "0000:19:00.0", "0000:1a:00.0"  # below Gen3 x8
    server.dma(gpu, to_host=4.4 * GB, to_device=0.2 * GB)
    server.dma(drive, to_host=2.3 * GB)
    diagnose(server).assert_cause("uplink-saturated", gpu, drive)


@one_cpu("icx-1s-switch")
@pytest.mark.parametrize("way, bursts", [
    ("live", (40_000, 4_000)), ("recorded", (500_000, 60_000)),
    pytest.param("beside-exporter", (40_000, 4_000), marks=long),
    ("recorded-closely", (10_000, 1_000))], ids=str)
@pytest.mark.debug_budget
def test_bursts_fill_the_link_of_a_nic_that_is_faster_than_its_slot(server, way, bursts):
    nic = "0000:32:00.0"  # Gen4 x8, with payloads of 512 bytes
    server.line_rate(nic, 200_000)
    server.dma(nic, to_host=14.3 * GB, to_device=0.2 * GB, bursts=bursts)
    server.drops(nic, 3_000_000, bursts)
    diagnose(server, way).assert_cause("link-bursts", nic, dropping=nic)


@one_cpu("icx-1s-switch")
def test_bursts_that_the_budget_hides_are_unchecked(server):
    nic, bursts = "0000:32:00.0", (10_000, 1_000)
    server.line_rate(nic, 200_000)
    server.dma(nic, to_host=14.3 * GB, to_device=0.2 * GB, bursts=bursts)
    server.drops(nic, 3_000_000, bursts)
    verdict = diagnose(server)
    verdict.assert_cause("nic-drops", nic, dropping=nic)
    assert "pcmctl record --device NIC --interval 250us" in verdict.unchecked["link-bursts"]


@ICE_LAKE
@ways("live", slow=["beside-exporter"])
@pytest.mark.debug_budget
def test_bursts_at_a_nics_line_rate_overrun_its_ring(server, way):
    bursts = (50_000, 5_000)
    server.line_rate(NIC, 100_000)
    server.dma(NIC, to_host=0.99 * dma_at_line_rate(100_000), to_device=0.1 * GB, bursts=bursts)
    server.drops(NIC, 400_000, bursts, "rx_overrun")
    diagnose(server, way).assert_cause("line-rate-bursts", NIC, dropping=NIC)


def thrash_the_iotlb(server, nic, load=1.0):
    """In strict mode every unmap empties the IOTLB, and the other devices use huge pages."""
    server.dma(nic, to_host=0.55 * server.most(nic), to_device=0.2 * GB)
    server.distract(load)
    for address in server.parts:
        server.translate(address, "DMA", 2.2 if address == nic else 0.01)
    server.acs("on")
    server.waits(nic, "write", "completion", times=2.5)
    server.drops(nic, 60_000)


@ICE_LAKE
@ways("live", slow=["beside-exporter", "recorded"])
def test_a_strict_iommu_slows_a_nic(server, way):
    server.line_rate(NIC, 100_000)
    thrash_the_iotlb(server, NIC)
    verdict = diagnose(server, way)
    verdict.assert_cause("iommu-misses", NIC, dropping=NIC)
    assert "strict" in str(verdict.findings[0])


@long
@GPU_SERVER
def test_a_strict_iommu_slows_the_one_busy_nic_below_a_switch(server):
    quieten(server, FIRST_SWITCH)
    thrash_the_iotlb(server, SWITCHED_NIC)
    diagnose(server).assert_cause("iommu-misses", SWITCHED_NIC, dropping=SWITCHED_NIC)


@ICE_LAKE
@ways("live", slow=["beside-exporter", "recorded"])
def test_a_nics_rings_outgrow_ddios_share_of_the_cache(server, way):
    server.dma(NIC, to_host=17 * GB, to_device=16 * GB)
    server.tell("ddio", NIC, 15, 8)
    server.cores_use_memory(0, 0.25)  # the cores now fetch each packet from memory
    server.waits(NIC, "write", "completion", times=1.5)
    server.waits(0, "cache-read", "memory", times=1.5)
    server.drops(NIC, 150_000)
    diagnose(server, way, load=0.3).assert_cause("ddio-misses", NIC, dropping=NIC)


def saturate_memory(server, socket):
    """As STREAM does on every core. No device is at fault, and all of the socket's wait."""
    server.cores_use_memory(socket, 0.8)
    server.waits(socket, "memory", times=7)
    server.waits(socket, "cache-read", times=3.5)
    for part in server.parts.values():
        if part.socket == socket:
            server.waits(part.address, "write", "completion", times=3)


@ICE_LAKE
@ways("live", slow=["beside-exporter", "recorded"])
def test_the_cores_saturate_memory_and_a_nic_drops_packets(server, way):
    saturate_memory(server, 0)
    server.line_rate(NIC, 100_000)
    server.dma(NIC, to_host=6.5 * GB, to_device=0.2 * GB)
    server.tell("ddio", NIC, 60, 70)
    server.drops(NIC, 25_000)
    diagnose(server, way).assert_cause("memory-saturated", dropping=NIC)


@long
@GPU_SERVER
def test_the_cores_saturate_one_sockets_memory(server):
    saturate_memory(server, 1)
    diagnose(server, load=0.5).assert_cause("memory-saturated")


def use_the_other_socket(server, address, to_host, to_device):
    socket = server.parts[address].socket
    server.dma(address, to_host, to_device)
    server.tell("remote", address, 97)
    server.tell("ddio", address, 5, 5)  # DDIO serves only the device's own socket
    server.waits(address, "write", "completion", times=1.7)
    server.waits(socket, "cache-read", times=1.8)
    for link in range(3):
        server.tell("link", socket, link, to_device / 3, to_host / 3, to_host / 10)
        server.tell("link", 1 - socket, link, to_host / 3, to_device / 3, to_device / 10)


@GPU_SERVER
@ways("live", slow=["recorded"])
def test_a_nics_buffers_are_on_the_other_socket(server, way):
    for part in server.parts.values():
        if part.socket == 1:
            server.dma(part.address, 0.1 * GB, 0.2 * GB)
    use_the_other_socket(server, FAR_STORAGE_NIC, 17.0 * GB, 4.0 * GB)
    diagnose(server, way).assert_cause("remote-dma", FAR_STORAGE_NIC)


@long
@two_sockets("icx-2s")
def test_a_gpu_is_fed_from_the_other_socket_among_busy_neighbours(server):
    use_the_other_socket(server, GPU, 1.0 * GB, 18.0 * GB)
    diagnose(server).assert_cause("remote-dma", GPU)


@HALF_GPU_SERVER
@ways("live", slow=["beside-exporter", "recorded"])
def test_acs_sends_two_gpus_traffic_through_the_cpu(server, way):
    server.acs("on")
    for gpu in GPU0, GPU1:
        server.dma(gpu, to_host=0.2 * GB, to_device=1.0 * GB)
    server.peer_writes(GPU0, GPU1, 14.0 * GB, through_cpu=True)
    server.peer_writes(GPU1, GPU0, 14.0 * GB, through_cpu=True)
    diagnose(server, way, load=0.5).assert_cause("peer-through-cpu", GPU0, GPU1)


@ICE_LAKE
@ways("live", slow=["without-module"])
def test_small_payloads_hold_a_drive_back_and_do_an_idle_one_no_harm(server, way):
    idle = "0000:68:00.0"
    for drive in DRIVE, idle:
        server.tell("payload", drive, 128)
    server.dma(DRIVE, to_host=6.4 * GB)
    server.dma(idle)
    diagnose(server, way).assert_cause("small-payload", DRIVE)


@one_cpu("skx-1s-nvme")
@long
def test_small_payloads_keep_a_gen3_nic_from_its_line_rate(server):
    nic = "0000:18:00.0"
    server.tell("payload", nic, 128)
    server.dma(nic, to_host=11.9 * GB, to_device=1.0 * GB)
    server.drops(nic, 450_000)
    diagnose(server).assert_cause("small-payload", nic, dropping=nic)


@ICE_LAKE
@ways("live", slow=["without-module"])
def test_small_read_requests_hold_a_sending_nic_back(server, way):
    """256 tags of 128 bytes, at a round trip of 2 us, move 16 GB/s of the 25 that it could send."""
    server.tell("read-request", NIC, 128)
    server.dma(NIC, to_host=0.4 * GB, to_device=16.0 * GB)
    diagnose(server, way).assert_cause("small-read-request", NIC)


@HALF_GPU_SERVER
def test_a_nic_drops_packets_that_its_reader_leaves_and_nothing_else_is_blamed(server):
    server.dma(STORAGE_NIC, to_host=5.0 * GB, to_device=0.3 * GB)
    server.drops(STORAGE_NIC, 80_000)
    verdict = diagnose(server)
    verdict.assert_cause("nic-drops", STORAGE_NIC, dropping=STORAGE_NIC)
    assert verdict.findings[0]["came_with"] == []


def check_healthy(server, seed):
    healthy.load(server, seed)
    way = "beside-exporter" if seed % 5 == 0 else "live"
    Verdict(server.guest, server.script(), way).assert_healthy()


def seeds(first, end, quick):
    return pytest.mark.parametrize("seed", [
        pytest.param(seed, marks=[long] * (seed >= first + quick)) for seed in range(first, end)])


@ICE_LAKE
@seeds(0, 5, quick=3)
def test_a_healthy_storage_server(server, seed):
    check_healthy(server, seed)


@one_cpu("icx-1s-switch")
@seeds(5, 8, quick=1)
def test_a_healthy_server_with_awkward_slots(server, seed):
    check_healthy(server, seed)


@HALF_GPU_SERVER
@seeds(8, 13, quick=2)
def test_a_healthy_gpu_server_with_one_socket(server, seed):
    check_healthy(server, seed)


@GPU_SERVER
@seeds(13, 16, quick=1)
def test_a_healthy_gpu_server(server, seed):
    check_healthy(server, seed)


@one_cpu("skx-1s-nvme")
@seeds(16, 18, quick=0)
def test_a_healthy_skylake(server, seed):
    check_healthy(server, seed)


@one_cpu("gnr-1s")
@seeds(18, 20, quick=0)
def test_a_healthy_granite_rapids(server, seed):
    check_healthy(server, seed)
