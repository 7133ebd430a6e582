// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 * Reads a device's vendor id through sysfs, which any user may, while a counter of each candidate
 * box watches. Those counters are pinned, so they are on even while other programs count through
 * perf. Those programs then lose a few milliseconds, which Linux tells them.
 */
#include <stdlib.h>

#include "last_error.h"
#include "measure.h"
#include "open.h"
#include "stacks.h"
#include "sysfs.h"
#include "util.h"

#define PAUSE_NS (50 * NS_IN_US)
#define RETRY_NS (60 * NS_IN_S)
/* Another program that measures at the same moment has the counters, or adds its own reads. */
#define ATTEMPTS 4
#define MOST_WAIT_NS (20 * NS_IN_MS)
/* The CPU itself may answer for a function that seems to be the chipset's. */
#define CHIPSET_TRIES 4
#define COUNT_WIDTH 63

/**
 * struct measurement - the measurement of one port on one socket
 * @function: The function that is read.
 * @config_fd: Its config space.
 * @event: The event that may count the reads.
 * @all_parts: Each counter watches all parts of its box, and not only the selected one.
 * @boxes: The socket's IIO boxes, by the positions of their bits.
 * @groups: The group that is open on each.
 * @positions: The event's position in each group.
 * @error: The error that ends the measurement, or 0.
 * @search: The search.
 */
struct measurement {
	const struct perf_function *function;
	int config_fd;
	const struct cpudb_event *event;
	bool all_parts;
	const struct perf_box *boxes[PCMON_SEARCH_BOXES];
	struct event_group groups[PCMON_SEARCH_BOXES];
	uint8_t positions[PCMON_SEARCH_BOXES];
	int error;
	struct pcmon_search search;
};

static void close_groups(struct measurement *measurement)
{
	for (unsigned int i = 0; i < PCMON_SEARCH_BOXES; i++)
		event_group_close(&measurement->groups[i]);
}

static bool watch_box(struct measurement *measurement, unsigned int i, unsigned int part)
{
	const struct perf_box *box = measurement->boxes[i];
	unsigned int parts = measurement->all_parts ? box->type->parts : 1U << part;
	const struct perf_group_request request = {
		.configs = { cpudb_event_config(box->type, measurement->event, parts) },
		.limits = { perf_limits_of(box->type, measurement->event) },
		.count = 1,
		.pinned = true,
	};
	struct perf_placement placement;
	struct perf_target target;
	int error;

	if (!perf_find_target(box, box->pmu, &target))
		return false;
	error = perf_open_group(box, &target, &request, &measurement->groups[i], &placement);
	if (error && error != -EINVAL && error != -ENODEV)
		measurement->error = error;
	for (unsigned int n = 0; !error && n < placement.count; n++)
		if (placement.order[n] != PERF_FILLER)
			measurement->positions[i] = n;
	return !error && !perf_enable_group(box, &measurement->groups[i]);
}

static u32 select_part(void *context, unsigned int part)
{
	struct measurement *measurement = context;
	u32 watched = 0;

	close_groups(measurement);
	for (unsigned int i = 0; i < PCMON_SEARCH_BOXES && !measurement->error; i++)
		if (measurement->search.boxes & 1U << i && watch_box(measurement, i, part))
			watched |= 1U << i;
	return watched;
}

/* A pinned group that has found no counter cannot be read. */
static u32 read_counts(void *context, u32 boxes, struct pcmon_timed_count *counts)
{
	const struct measurement *measurement = context;
	struct event_group_reading reading;

	for (unsigned int i = 0; i < PCMON_SEARCH_BOXES; i++) {
		if (boxes & 1U << i && !event_group_read(&measurement->groups[i], &reading))
			counts[i] = (struct pcmon_timed_count){
				.count = reading.values[measurement->positions[i]],
				.time = reading.running_ns,
			};
		else
			boxes &= ~(1U << i);
	}
	return boxes;
}

static bool send_reads(void *context, unsigned int reads)
{
	const struct measurement *measurement = context;
	uint16_t vendor;

	/* A sleep could last much longer than this. */
	for (uint64_t end_ns = reads ? 0 : clock_now_ns() + PAUSE_NS; clock_now_ns() < end_ns;)
		continue;
	while (reads--)
		if (pread(measurement->config_fd, &vendor, sizeof(vendor), 0) != sizeof(vendor) ||
		    vendor != measurement->function->vendor)
			return false;
	return true;
}

static const struct pcmon_search_ops search_ops = {
	.select = select_part,
	.read = read_counts,
	.send = send_reads,
};

/*
 * Finds the box first and then its part, which opens far fewer events than trying each part of each
 * box. Only if other devices' reads hide the box are all those pairs tried.
 */
static enum pcmon_search_result search_with_event(struct measurement *measurement, u32 boxes,
						  u8 parts)
{
	struct pcmon_search *search = &measurement->search;
	enum pcmon_search_result result;

	search->boxes = boxes;
	if (boxes & (boxes - 1)) {
		measurement->all_parts = true;
		search->parts = 1;
		result = pcmon_search_run(search);
		if (result == PCMON_SEARCH_FOUND)
			search->boxes = 1U << search->box;
		else if (result != PCMON_SEARCH_AMBIGUOUS)
			return result;
	}
	measurement->all_parts = false;
	search->parts = parts;
	return pcmon_search_run(search);
}

/* Tries each event that may count the reads, until one gives an answer. */
static enum pcmon_search_result search_socket(struct measurement *measurement,
					      const struct perf_socket *socket, u32 wanted)
{
	enum pcmon_search_result best = PCMON_SEARCH_SILENT, result;
	const struct perf_box *box, *any = NULL;
	u32 boxes = 0;

	STAILQ_FOREACH(box, &perf_machine.boxes, list) {
		if (box->socket == socket && box->bit & wanted) {
			measurement->boxes[__builtin_ctz(box->bit)] = box;
			boxes |= box->bit;
			any = box;
		}
	}
	for (measurement->event = any ? any->probe->iio.config_reads : NULL;
	     any && measurement->event->config && best < PCMON_SEARCH_NO_DEVICE;
	     measurement->event++) {
		/* Without its masks the event would count something else. */
		if (!perf_box_has_bits(any, cpudb_event_config(any->type, measurement->event, 1),
				       0))
			continue;
		result = search_with_event(measurement, boxes, any->type->parts);
		close_groups(measurement);
		best = result > best ? result : best;
	}
	return best;
}

/* Returns a mask of the boxes on which the port is looked for, and sets whether that is proven. */
static u32 candidates(const struct perf_stack *stack, const struct perf_socket *socket,
		      enum perf_measuring which, bool *proven)
{
	const struct perf_stack *other;
	u32 measured = 0, mapped = 0;

	STAILQ_FOREACH(other, &perf_stacks, list) {
		if (other->socket != socket)
			continue;
		measured |= pcmon_measured_boxes(other->records);
		mapped |= other->box ? other->box->bit : 0;
	}
	*proven = measured;
	if (which == PERF_MEASURE_ALL)
		return UINT32_MAX;
	if (which == PERF_MEASURE_ADDED)
		return stack->box ? stack->box->bit : ~mapped;
	return pcmon_measured_boxes(stack->records) ?: ~measured;
}

/* If the firmware has not said which socket has the stack, each is tried. */
static enum pcmon_search_result search_port(struct measurement *measurement,
					    struct perf_stack *stack, enum perf_measuring which)
{
	enum pcmon_search_result best = PCMON_SEARCH_SILENT, result;
	struct perf_socket *socket;

	STAILQ_FOREACH(socket, &perf_machine.sockets, list) {
		if (stack->socket && stack->socket != socket)
			continue;
		result = search_socket(
			measurement, socket,
			candidates(stack, socket, which, &measurement->search.proven));
		best = result > best ? result : best;
		if (result == PCMON_SEARCH_FOUND)
			stack->socket = socket;
	}
	return best;
}

static int measure_port(const struct perf_function *function, const struct perf_place *place,
			enum perf_measuring which)
{
	struct measurement *measurement = calloc(1, sizeof(*measurement));
	enum pcmon_search_result result = PCMON_SEARCH_BUSY;
	int error;

	if (!measurement)
		return pcmon_fail_memory();
	measurement->function = function;
	measurement->config_fd = perf_sysfs_open(PERF_PCI_DEVICES "/%s/config", function->name);
	measurement->search.ops = &search_ops;
	measurement->search.context = measurement;
	measurement->search.width = COUNT_WIDTH;
	for (int attempt = 0; attempt < ATTEMPTS && !measurement->error; attempt++) {
		if (attempt)
			perf_sleep_at_random(MOST_WAIT_NS);
		result = search_port(measurement, place->stack, which);
		if (result != PCMON_SEARCH_BUSY && (result != PCMON_SEARCH_AMBIGUOUS || attempt))
			break;
	}
	error = measurement->error;
	if (!error) {
		pcmon_port_record_note(place->record, &measurement->search, result);
		if (result == PCMON_SEARCH_SILENT || result == PCMON_SEARCH_AMBIGUOUS)
			place->record->retry_at = clock_now_ns() + RETRY_NS;
	}
	perf_close(&measurement->config_fd);
	free(measurement);
	return error;
}

/* Gives the place of the port that can be measured through this function. */
static struct perf_place locate(const struct perf_function *function)
{
	const struct perf_function *top = function->bridge ?: function;
	struct perf_place place = { 0 };

	/* A virtual function has no vendor id to read. */
	if (function->physical != function || top->bridge)
		return place;
	place = perf_place_of(top);
	if (top == function && place.part >= 0)
		place.record = NULL;
	return place;
}

/* Whether the pass with this number is to measure the port through one more function. */
static bool needs_try(const struct perf_place *place, uint64_t pass, enum perf_measuring which)
{
	struct pcmon_port_record *record = place->record;

	if (record->pass != pass) {
		record->tries = 0;
		return which == PERF_MEASURE_ALL ||
		       (!record->box && clock_now_ns() >= record->retry_at);
	}
	return record == &place->stack->records[PCMON_CHIPSET_RECORD] &&
	       record->failure == PCMON_MEASUREMENT_SILENT && record->tries < CHIPSET_TRIES;
}

int perf_measure_ports(const struct perf_socket *socket, enum perf_measuring which)
{
	static uint64_t pass;
	bool changed = false;

	pass++;
	perf_for_each_function(function) {
		struct perf_place place = locate(function);
		int error;

		if (!place.record ||
		    (socket && place.stack->socket && place.stack->socket != socket) ||
		    !needs_try(&place, pass, which))
			continue;
		changed = true;
		/* The port's next function, if it has one, may be awake. */
		if (!perf_function_is_awake(function)) {
			place.record->failure = PCMON_MEASUREMENT_ASLEEP;
			continue;
		}
		error = measure_port(function, &place, which);
		if (error)
			return error;
		place.record->pass = pass;
		place.record->tries++;
	}
	return changed;
}
