// SPDX-License-Identifier: GPL-2.0-only
/*
 * The commands of the guest's `xeonsim`.
 *
 * The usage text in tool/xeonsim.c lists them. A refused command has status 2, and `violations` has
 * status 1 if it finds any. The usage text leaves out these rules:
 *
 *   flow      takes up to 2^41 B/s, even beyond the link's capacity. Bursts start at the call.
 *             Flows are independent, so an IOTLB hit is not also a lookup.
 *   moved     counts since the last reset, modulo 2^64. Its windows are on CLOCK_MONOTONIC, and
 *             cover only the present flow.
 *   latency   takes up to 1 ms. A queue has an occupancy only while its traffic flows: the device's
 *             inbound_write or inbound_read, or for `memory` the channels' reads.
 *   memory-speed  sets the channels' clock to half of it, and from Granite Rapids to a quarter.
 *   config-reads  takes any function, a bridge too. It leaves out the flow `config_read`.
 *   suspend   leaves the device's flows as they are, and itself reads its config space.
 *   cost      also applies to config reads that cross a link, which are not PMON accesses.
 *   retrain   does not tell Linux, and nor do `payload`, `read-request` and `acs`. Like
 *             `line-rate` and `iommu`, they change no flow.
 *   payload   applies to every link below the device's root port, since all ends must agree.
 *   remove    ends the device's traffic.
 *   event     overrides `core` and `cache`, for up to 256 exact configs a CPU. None of these rates
 *             depends on what the guest runs.
 *   box-event adds to what the model counts anyway, for up to 32 events a socket. Each named box
 *             counts the whole rate. CONFIG is a control without its enable, reset and overflow
 *             bits. With FILTER and MASK, it counts only while those bits of the box's first filter
 *             have that value, as a PCU's frequency bands need. Otherwise filters are ignored.
 *   uncore-clock  is that of the cache slices, the UBOX and the other boxes on the ring or mesh.
 *   accesses  counts everyone's accesses, including failed ones.
 *   fault     in the mode `fault` makes MSR and config accesses fail, and MMIO read as all ones.
 *   hbm       needs `choose hbm`, and cxl needs `choose cxl`.
 *   descriptors  needs `choose accelerators idxd`. All the device's work, its flows included,
 *             then belongs to QUEUE, which is 0 by default.
 *   pmem      adds nothing to the channels' CAS counts. It needs no `nfit` in the machine file.
 *   power     switches on the platform's domain from Skylake on, and pp0 from Haswell on, for that
 *             socket alone and until the reset. Linux looks for domains when `rapl` is loaded.
 *   rdmsr     needs `modprobe msr`, and so does wrmsr.
 *   table     has the table's header as entry 0.
 *   reset     sets all rates to 0, and the thermal headroom to 60 below a TjMax of 100. After it,
 *             70% of a device's reads and 90% of its writes hit the cache, a quarter of its DMA is
 *             remote if there is another socket, every latency is 0, the channels' clock is
 *             1.6 GHz, and the uncore's is 2.4 GHz. It is refused while idxd is loaded.
 *
 * A BOX is a type and a PMON id, such as iio1. `box-event`, `clock`, `gate` and `freeze` also take a
 * type alone, and `fault` also takes `power`, `topology` or a PCI device id in hex. The files
 * cpu/cha_*.c name each CPU's opcodes, and cpu/processor.c has its energy domains, C-states and core
 * events. Linux shows energy, C-states and temperatures after
 * `modprobe -a rapl intel-cstate coretemp`.
 */
#include "accelerator.h"
#include "box_commands.h"
#include "choices.h"
#include "commands.h"
#include "core.h"
#include "cxl.h"
#include "discovery.h"
#include "drivers.h"
#include "hbm.h"
#include "iio.h"
#include "iommu.h"
#include "machine.h"
#include "power.h"
#include "runtime_pm.h"
#include "slots.h"
#include "violations.h"

#define MAX_PERIOD_US (86400ULL * USEC_PER_SEC)
#define MAX_COST_NS NSEC_PER_MSEC

static struct sim_device *parse_device(struct sim_request *request)
{
	const char *address = sim_word(request, "ADDRESS");
	struct sim_device *device;

	list_for_each_entry(device, &sim_machine.devices, on_machine) {
		if (!strcasecmp(device->function->name, address))
			return device;
	}
	sim_fail(request, "no device is at '%s'; `xeonsim devices` lists them", address);
	return NULL;
}

static enum sim_traffic parse_traffic(struct sim_request *request)
{
	return sim_choice(request, "METRIC", sim_traffic_names, SIM_TRAFFIC_KINDS);
}

static void list_devices(struct sim_request *request)
{
	const struct sim_device *device;

	if (!sim_parsed(request))
		return;
	list_for_each_entry(device, &sim_machine.devices, on_machine)
		if (!device->function->absent)
			sim_reply(request, "%s %s %u\n", device->function->name,
				  device->root_port ? device->root_port->name : "-",
				  device->socket->id);
}

static void set_flow(struct sim_request *request)
{
	struct sim_device *device = parse_device(request);
	enum sim_traffic traffic = parse_traffic(request);
	struct sim_flow flow = { .rate = sim_number(request, "BYTES_PER_S", 0, SIM_MAX_RATE) };
	unsigned long flags;

	if (device && device->function->absent)
		sim_fail(request, "%s is absent", device->function->name);
	if (sim_more(request)) {
		u64 period_us = sim_number(request, "PERIOD_US", 1, MAX_PERIOD_US);

		flow.period_ns = period_us * NSEC_PER_USEC;
		flow.on_ns = sim_number(request, "ON_US", 0, period_us) * NSEC_PER_USEC;
	}
	if (!sim_parsed(request))
		return;
	flags = sim_socket_enter(device->socket);
	sim_iio_set_flow(device, traffic, flow);
	sim_socket_leave(device->socket, flags);
	if (traffic == SIM_INBOUND_WRITE || traffic == SIM_INBOUND_READ)
		sim_channels_follow(device);
}

static void set_line_rate(struct sim_request *request)
{
	sim_set_line_rate(request, parse_device(request));
}

static void set_iommu_mode(struct sim_request *request)
{
	sim_set_iommu_mode(request, parse_device(request));
}

static void set_ddio(struct sim_request *request)
{
	sim_set_ddio(request, parse_device(request));
}

static void set_descriptors(struct sim_request *request)
{
	sim_set_descriptors(request, parse_device(request));
}

static void set_remote(struct sim_request *request)
{
	sim_set_remote(request, parse_device(request));
}

/* The next word is a device's address if it has a colon, and otherwise a socket. */
static void set_latency(struct sim_request *request)
{
	if (sim_more(request) && request->rest[strcspn(request->rest, ": \t")] == ':')
		sim_set_device_latency(request, parse_device(request));
	else
		sim_set_socket_latency(request);
}

static void suspend_device(struct sim_request *request)
{
	struct sim_device *device = parse_device(request);

	if (sim_parsed(request))
		sim_device_suspend(request, device);
}

static void resume_device(struct sim_request *request)
{
	struct sim_device *device = parse_device(request);

	if (sim_parsed(request))
		sim_device_resume(device);
}

/* A flow's shape is changed only by commands, which run one at a time, so this needs no lock. */
static void report_moved(struct sim_request *request)
{
	const struct sim_device *device = parse_device(request);
	enum sim_traffic traffic = parse_traffic(request);
	const struct sim_flow *flow;

	if (request->failed)
		return;
	flow = &device->flows[traffic];
	if (!sim_more(request))
		sim_reply(request, "%llu\n", sim_flow_total(flow, ktime_get_mono_fast_ns()));
	while (sim_more(request)) {
		u64 start = sim_number(request, "START_NS", 0, S64_MAX);
		u64 end = sim_number(request, "END_NS", start, S64_MAX);

		sim_reply(request, "%llu\n",
			  sim_flow_total(flow, end) - sim_flow_total(flow, start));
	}
}

/* Returns, and zeroes, the tally that is @offset bytes into a socket. */
static u64 take_from(struct sim_socket *socket, size_t offset)
{
	unsigned long flags = sim_socket_enter(socket);
	u64 *tally = (void *)socket + offset, value = *tally;

	*tally = 0;
	sim_socket_leave(socket, flags);
	return value;
}

static u64 take_tally(size_t offset)
{
	struct sim_socket *socket;
	u64 total = 0;

	sim_for_each_socket(socket)
		total += take_from(socket, offset);
	return total;
}

static void list_visitors(struct sim_request *request)
{
	struct sim_socket *socket;

	if (!sim_parsed(request))
		return;
	sim_for_each_socket(socket) {
		unsigned long cpus = take_from(socket, offsetof(struct sim_socket, cpus));
		unsigned int cpu;

		for_each_set_bit(cpu, &cpus, BITS_PER_LONG)
			sim_reply(request, "%u %u\n", socket->id, cpu);
	}
}

static void report_accesses(struct sim_request *request)
{
	if (sim_parsed(request))
		sim_reply(request, "%llu %llu\n", take_tally(offsetof(struct sim_socket, reads)),
			  take_tally(offsetof(struct sim_socket, writes)));
}

static void report_spent(struct sim_request *request)
{
	if (sim_parsed(request))
		sim_reply(request, "%llu\n", take_tally(offsetof(struct sim_socket, spent_ns)));
}

static void report_cache_sets(struct sim_request *request)
{
	if (sim_parsed(request) && sim_machine.cpu_model && sim_machine.cpu_model->sets_a_slice)
		sim_reply(request, "%u\n",
			  sim_machine.cache_slices * sim_machine.cpu_model->sets_a_slice);
}

static void set_cost(struct sim_request *request)
{
	u64 ns = sim_number(request, "NS", 0, MAX_COST_NS);

	if (sim_parsed(request))
		WRITE_ONCE(sim_machine.access_cost_ns, ns);
}

static void set_stall(struct sim_request *request)
{
	u64 nth = sim_number(request, "NTH", 1, U32_MAX);
	u64 ns = sim_number(request, "NS", 0, NSEC_PER_SEC);

	if (!sim_parsed(request))
		return;
	WRITE_ONCE(sim_machine.stall_ns, ns);
	atomic64_set(&sim_machine.until_stall, nth);
}

static void visit_counters(void (*visit)(struct sim_box *box, unsigned int index, void *context),
			   void *context)
{
	struct sim_socket *socket;
	struct sim_box *box;
	unsigned int i;

	sim_for_each_socket(socket) {
		unsigned long flags = sim_socket_enter(socket);

		sim_for_each_box(box, socket) {
			for (i = 0; i < box->type->counters; i++)
				visit(box, i, context);
		}
		sim_socket_leave(socket, flags);
	}
}

static void list_control(struct sim_box *box, unsigned int index, void *request)
{
	if (box->counters[index].control)
		sim_reply(request, "%u %s %u %#llx\n", box->socket->id, box->name, index,
			  box->counters[index].control);
}

static void list_controls(struct sim_request *request)
{
	if (sim_parsed(request))
		visit_counters(list_control, request);
}

static void preset_counter(struct sim_box *box, unsigned int index, void *distance)
{
	sim_box_write_counter(box, index, -*(u64 *)distance);
}

static void preset(struct sim_request *request)
{
	u64 distance = sim_number(request, "DISTANCE", 1, BIT_ULL(48));

	if (!sim_parsed(request))
		return;
	visit_counters(preset_counter, &distance);
	sim_power_preset(distance);
}

static void preset_low_half(struct sim_box *box, unsigned int index, void *distance)
{
	u64 carry = (sim_box_read_counter(box, index) | U32_MAX) + 1;

	sim_box_write_counter(box, index, carry - *(u64 *)distance);
}

static void preset32(struct sim_request *request)
{
	u64 distance = sim_number(request, "DISTANCE", 1, BIT_ULL(32));

	if (sim_parsed(request))
		visit_counters(preset_low_half, &distance);
}

static void list_violations(struct sim_request *request)
{
	bool everyones = sim_accept(request, "--all");

	if (sim_parsed(request))
		sim_violations_list(request, everyones);
}

static void reset(struct sim_request *request)
{
	sim_require_no_idxd(request);
	if (!sim_parsed(request))
		return;
	sim_choices_reset(request);
	sim_machine_reset();
	sim_describe_links(request);
	sim_discovery_reset(request);
}

void sim_run_command(struct sim_request *request)
{
	static const struct sim_verb loading[] = { { "machine", sim_machine_file_line },
						   { "start", sim_machine_start },
						   {} };
	static const struct sim_verb running[] = { { "accesses", report_accesses },
						   { "acs", sim_slot_set_acs },
						   { "add", sim_slot_add },
						   { "box-event", sim_set_box_event },
						   { "cache", sim_set_cache },
						   { "channels", sim_list_channels },
						   { "cache-sets", report_cache_sets },
						   { "choose", sim_choose },
						   { "clock", sim_set_clock },
						   { "config-reads", sim_pci_report_reads },
						   { "controls", list_controls },
						   { "core", sim_set_core },
						   { "core-idle", sim_set_core_idle },
						   { "core-thermal", sim_set_core_thermal },
						   { "cost", set_cost },
						   { "cxl", sim_set_cxl },
						   { "ddio", set_ddio },
						   { "descriptors", set_descriptors },
						   { "devices", list_devices },
						   { "event", sim_set_event },
						   { "fault", sim_machine_set_fault },
						   { "flow", set_flow },
						   { "freeze", sim_freeze },
						   { "frozen", sim_list_frozen },
						   { "gate", sim_set_gate },
						   { "hbm", sim_set_hbm },
						   { "idle", sim_set_package_idle },
						   { "iommu", set_iommu_mode },
						   { "kernel-share", sim_set_kernel_share },
						   { "latency", set_latency },
						   { "line-rate", set_line_rate },
						   { "link", sim_set_link },
						   { "link-state", sim_set_link_state },
						   { "links", sim_list_links },
						   { "memory", sim_set_memory },
						   { "memory-speed", sim_set_memory_speed },
						   { "moved", report_moved },
						   { "payload", sim_slot_set_payload },
						   { "pmem", sim_set_pmem },
						   { "power", sim_set_power },
						   { "preset", preset },
						   { "preset32", preset32 },
						   { "read-request", sim_slot_set_read_request },
						   { "requests", sim_set_requests },
						   { "remote", set_remote },
						   { "remove", sim_slot_remove },
						   { "reset", reset },
						   { "resume", resume_device },
						   { "retrain", sim_slot_retrain },
						   { "smi", sim_set_smi },
						   { "spent", report_spent },
						   { "stall", set_stall },
						   { "suspend", suspend_device },
						   { "table", sim_discovery_table },
						   { "thermal", sim_set_package_thermal },
						   { "uncore-clock", sim_set_uncore_clock },
						   { "violations", list_violations },
						   { "visitors", list_visitors },
						   {} };

	if (!sim_machine.running) {
		if (!sim_dispatch(request, loading))
			sim_fail(request, "no machine is loaded; run `xeonsim load FILE`");
	} else if (sim_accept(request, "machine")) {
		sim_fail(request, "a machine is already loaded");
	} else if (!sim_dispatch(request, running)) {
		sim_fail(request, "unknown command '%s'; see `xeonsim --help`",
			 sim_word(request, "a command"));
	}
}
