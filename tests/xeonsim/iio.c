// SPDX-License-Identifier: GPL-2.0-only
/*
 * What an IIO box sees: the traffic of the devices on its stack, by part.
 *
 * Config reads are counted as transactions only, so they add nothing to the data events or to the
 * free-running counters. On silicon each probably adds four bytes to the completions' data.
 */
#include <linux/hash.h>
#include <linux/sizes.h>

#include "iio.h"
#include "machine.h"

/* Sapphire Rapids, by PCM: the chipset is on the part of the root port at device 8. */
#define CHIPSET_PART 7
#define LAST_PORT_SLOT 8
#define INTEL_CHIPSET_PART 6

#define COMPLETIONS_CODE 0x84

/* Noise has steps on each of these time scales, as powers of two of a nanosecond. */
#define FINEST_NOISE 10
#define COARSEST_NOISE 26
#define NOISE_NS_A_COUNT 64 /* on average, on each scale */

#define GATE_CYCLE_NS (270 * NSEC_PER_MSEC)
#define GATE_MARGIN_NS (15 * NSEC_PER_MSEC)
#define COARSE_BYTES SZ_1M
#define SMALL_COUNT_BYTES 4
#define UNIT_FACTOR 8

/* A number below @limit that looks random, and is the same in every run. */
static u32 scatter(const struct sim_box *box, u32 series, u64 index, u32 limit)
{
	u64 mixed =
		(index + ((u64)box->socket->id << 60 | (u64)box->id << 56 | (u64)series << 44)) *
		GOLDEN_RATIO_64;

	return hash_64(mixed ^ mixed >> 29, 32) % limit;
}

/* The first of the VMD's ports gets the part of its last, and so on. */
static unsigned int reversed_part(const struct sim_device *device)
{
	u32 parts = device->vmd_bus->port_parts;
	unsigned int earlier = hweight32(parts & (BIT(device->part) - 1));

	while (earlier--)
		parts &= ~BIT(__fls(parts));
	return __fls(parts);
}

/*
 * Intel's event list has two groups of four parts, each from x16 down to x4. Read so, the Gen5
 * ports are the first group and the Gen4 ports the second, and an x8 DMI link is its last half.
 */
static unsigned int first_part(const struct sim_device *device)
{
	const struct sim_function *port = device->root_port;
	unsigned int part = device->part;

	if (device->vmd_bus &&
	    sim_chosen(device->socket, SIM_CHOICE_VMD_PARTS) == SIM_VMD_PARTS_REVERSED)
		part = reversed_part(device);
	if (sim_chosen(device->socket, SIM_CHOICE_PARTS) == SIM_PARTS_AS_PCM)
		return part;
	if (part == CHIPSET_PART && (!port || PCI_SLOT(port->devfn) != LAST_PORT_SLOT))
		return INTEL_CHIPSET_PART;
	return port ? part / 2 + part % 2 * 4 : part;
}

static void assign_parts(struct list_head *devices)
{
	struct sim_device *device;

	list_for_each_entry(device, devices, on_stack) {
		unsigned int part = first_part(device);

		device->counted_parts = GENMASK(part + device->further_parts, part);
	}
}

void sim_iio_apply_choices(struct sim_socket *socket)
{
	struct sim_box *box;
	unsigned int i;

	for (i = 0; i < SIM_MAX_STACKS; i++) {
		assign_parts(&socket->stacks[i].devices);
		assign_parts(&socket->stacks[i].bridges);
	}
	sim_for_each_box(box, socket) {
		if (!box->type->count_bytes)
			continue;
		box->inexact = sim_chosen(socket, SIM_CHOICE_FREE_RUNNING_COUNTS);
		for (i = 0; i < box->type->counters; i++)
			box->counters[i].gated_until = socket->now;
	}
}

static __always_inline u32 selected_parts(const struct sim_counter *counter,
					  const struct sim_event *event)
{
	switch (event->selector) {
	case SIM_BY_UMASK:
		return counter->umask;
	case SIM_BY_BOTH_MASKS:
		return counter->umask & counter->parts;
	default:
		return counter->parts;
	}
}

/* The counts that the @parts of @devices have had up to @when, at @bytes a count. */
static __always_inline u64 seen_of(const struct list_head *devices, enum sim_traffic traffic,
				   u32 parts, u32 bytes, u64 when)
{
	const struct sim_device *device;
	u64 total = 0;

	list_for_each_entry(device, devices, on_stack) {
		const struct sim_flow *flow = &device->flows[traffic];
		u64 counts;

		if (!(device->counted_parts & parts) || !(flow->rate || flow->earlier))
			continue;
		counts = sim_flow_total(flow, when) / bytes;
		if (device->further_parts && !sim_is_iommu_traffic(traffic))
			counts = counts / (1 + device->further_parts) *
				 hweight32(device->counted_parts & parts);
		total += counts;
	}
	return total;
}

static u64 config_reads_of(const struct sim_stack *stack, u32 parts, u64 when)
{
	return seen_of(&stack->devices, SIM_CONFIG_READ, parts, 1, when) +
	       seen_of(&stack->bridges, SIM_CONFIG_READ, parts, 1, when);
}

/* About 140 million counts a second on each part, at a rate that is steady on no time scale. */
static u64 noise(const struct sim_box *box, unsigned long parts)
{
	unsigned int part, scale;
	u64 total = 0;

	for_each_set_bit(part, &parts, SIM_PARTS) {
		for (scale = FINEST_NOISE; scale <= COARSEST_NOISE; scale += 2) {
			u64 step = box->socket->now >> scale;
			u32 mean = BIT(scale) / NOISE_NS_A_COUNT;

			total += step * mean + scatter(box, scale * SIM_PARTS + part, step, mean);
		}
	}
	return total;
}

/* A unit with a bus also counts the reads of the next such unit, each on the neighbouring part. */
static u64 stray_config_reads(const struct sim_box *box, u32 parts)
{
	const struct sim_stack *stacks = box->socket->stacks;
	unsigned int other = box->id;

	if (!stacks[other].bus)
		return 0;
	do
		other = (other + 1) % SIM_MAX_STACKS;
	while (!stacks[other].bus);
	return config_reads_of(&stacks[other], (parts & 0x55) << 1 | (parts & 0xaa) >> 1,
			       box->socket->now);
}

static noinline u64 seen_config_reads(const struct sim_box *box, u32 parts,
				      const struct sim_event *event)
{
	u64 own = config_reads_of(&box->socket->stacks[box->id], parts, box->socket->now);

	switch (sim_chosen(box->socket, SIM_CHOICE_CONFIG_READS)) {
	case SIM_CONFIG_READS_SILENT:
		return 0;
	case SIM_CONFIG_READS_COMPLETIONS_ONLY:
		return event->code == COMPLETIONS_CODE ? own : 0;
	case SIM_CONFIG_READS_NOISY:
		return own + noise(box, parts);
	case SIM_CONFIG_READS_EVERYWHERE:
		return own + stray_config_reads(box, parts);
	default:
		return own;
	}
}

/* The bits of the part mask without which the event counts nothing. */
static u32 needed_parts(const struct sim_box *box, const struct sim_event *event)
{
	if (event->selector == SIM_BY_REQUEST_PARTS &&
	    sim_chosen(box->socket, SIM_CHOICE_REQUEST_PARTS) == SIM_REQUESTS_OF_ALL_PARTS)
		return SIM_ALL_PARTS;
	return event->channels;
}

u64 sim_iio_seen(const struct sim_box *box, const struct sim_counter *counter,
		 const struct sim_event *event)
{
	const struct list_head *devices = &box->socket->stacks[box->id].devices;
	u64 now = box->socket->now;

	if (needed_parts(box, event) & ~counter->parts)
		return 0;
	if (likely(event->traffic < SIM_CONFIG_READ))
		return seen_of(devices, event->traffic, selected_parts(counter, event),
			       event->bytes, now);
	if (event->traffic == SIM_CONFIG_READ)
		return seen_config_reads(box, counter->parts, event);
	/* The IOMMU's events are left. */
	return seen_of(devices, event->traffic, SIM_ALL_PARTS, event->bytes, now) *
	       (event->weight ?: 1);
}

u64 sim_iio_waited(const struct sim_box *box, const struct sim_counter *counter,
		   const struct sim_event *event)
{
	u32 parts = selected_parts(counter, event);
	const struct sim_device *device;
	u64 total = 0;

	list_for_each_entry(device, &box->socket->stacks[box->id].devices, on_stack) {
		u64 lines = sim_device_lines(device, SIM_INBOUND_READ);

		total += sim_waited(&device->completion_wait, lines) / (1 + device->further_parts) *
			 hweight32(device->counted_parts & parts);
	}
	return total;
}

static u32 bytes_a_count(const struct sim_box *box, const struct sim_event *event)
{
	if (box->inexact != SIM_COUNTS_OTHER_UNIT)
		return event->bytes;
	return box->type->count_bytes == SMALL_COUNT_BYTES ? event->bytes * UNIT_FACTOR :
							     event->bytes / UNIT_FACTOR;
}

/* What a free-running counter would have counted up to @when, under the present flows. */
static u64 free_total(const struct sim_box *box, const struct sim_counter *counter, u64 when)
{
	const struct sim_event *event;
	u64 total = 0;

	for (event = box->type->events; sim_is_event(event); event++) {
		if (sim_chosen(box->socket, event->choice) == event->option)
			total += seen_of(&box->socket->stacks[box->id].devices, event->traffic,
					 counter->parts, bytes_a_count(box, event), when);
	}
	return total;
}

/* A unit's gate opens somewhere in the first half of each cycle, and closes in the second. */
static u64 gate_edge(const struct sim_box *box, u64 cycle, bool closing)
{
	return cycle * GATE_CYCLE_NS + closing * (GATE_CYCLE_NS / 2) + GATE_MARGIN_NS +
	       scatter(box, closing, cycle, GATE_CYCLE_NS / 2 - 2 * GATE_MARGIN_NS);
}

static u64 gated_total(const struct sim_box *box, struct sim_counter *counter)
{
	u64 cycle, since = counter->gated_until, now = box->socket->now;

	for (cycle = since / GATE_CYCLE_NS; cycle <= now / GATE_CYCLE_NS; cycle++) {
		u64 start = max(since, gate_edge(box, cycle, false));
		u64 end = min(now, gate_edge(box, cycle, true));

		if (start < end)
			counter->gated +=
				free_total(box, counter, end) - free_total(box, counter, start);
	}
	counter->gated_until = now;
	return counter->gated;
}

/* A flow tells nothing of the time before it was set, so gated counters must catch up first. */
static void catch_up_gates(struct sim_socket *socket)
{
	struct sim_box *box;
	unsigned int i;

	if (sim_chosen(socket, SIM_CHOICE_FREE_RUNNING_COUNTS) != SIM_COUNTS_GATED)
		return;
	sim_for_each_box(box, socket) {
		for (i = 0; box->inexact && i < box->type->counters; i++)
			gated_total(box, &box->counters[i]);
	}
}

/* Most kinds of traffic never start, and reading a counter then skips their events. */
static void set_started_traffic(struct sim_socket *socket, u32 started)
{
	const struct sim_event *event;
	struct sim_box *box;

	BUILD_BUG_ON(BITS_PER_TYPE(started) <= SIM_OCCUPANCY);
	socket->started_traffic = started;
	sim_for_each_box(box, socket) {
		if (box->type->seen != sim_iio_seen)
			continue;
		box->idle_events = 0;
		for (event = box->type->events; sim_is_event(event); event++) {
			if (!(started & BIT(event->traffic)))
				box->idle_events |= BIT_ULL(event - box->type->events);
		}
	}
}

void sim_iio_reset(struct sim_socket *socket)
{
	sim_iio_apply_choices(socket);
	set_started_traffic(socket, BIT(SIM_CLOCK) | BIT(SIM_CONFIG_READ));
}

void sim_iio_set_flow(struct sim_device *device, enum sim_traffic traffic, struct sim_flow flow)
{
	struct sim_socket *socket = device->socket;

	catch_up_gates(socket);
	flow.since_ns = socket->now;
	flow.earlier = sim_flow_total(&device->flows[traffic], socket->now);
	device->flows[traffic] = flow;
	if (flow.rate && !(socket->started_traffic & BIT(traffic)))
		set_started_traffic(socket, socket->started_traffic | BIT(traffic));
}

void sim_iio_set_wait(struct sim_device *device, u64 ns)
{
	sim_set_wait(&device->completion_wait, sim_device_lines(device, SIM_INBOUND_READ), ns);
	set_started_traffic(device->socket, device->socket->started_traffic | BIT(SIM_OCCUPANCY));
}

u64 sim_iio_inexact_total(const struct sim_box *box, struct sim_counter *counter)
{
	switch (box->inexact) {
	case SIM_COUNTS_DEAD:
		return 0;
	case SIM_COUNTS_GATED:
		return gated_total(box, counter);
	case SIM_COUNTS_COARSE:
		return round_down(free_total(box, counter, box->socket->now),
				  COARSE_BYTES / box->type->count_bytes);
	default:
		return free_total(box, counter, box->socket->now);
	}
}
