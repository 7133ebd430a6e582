// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 * Finds the stacks. Up to Ice Lake, Linux shows each IIO PMU's root bus to any user. Elsewhere the
 * stacks' names and port maps come from the firmware's registers, which only CAP_SYS_ADMIN can read.
 * Without those, each root bus that has a bridge is a stack with the usual ports.
 */
#include <stdlib.h>

#include "last_error.h"
#include "pmu.h"
#include "stacks.h"
#include "sysfs.h"

#define CLASS_ISA_BRIDGE 0x0601

struct perf_stack_list perf_stacks = STAILQ_HEAD_INITIALIZER(perf_stacks);

/* It is known which boxes have a stack, and no root bus with a root port is left over. */
static bool is_map_complete;
/* Several root buses have claimed the same box. */
static bool has_conflict;

static const struct cpudb_box_probe *iio_probe(void)
{
	const struct perf_box *box;

	STAILQ_FOREACH(box, &perf_machine.boxes, list)
		if (perf_box_is_iio(box))
			return box->probe;
	return NULL;
}

static struct perf_stack *stack_at(uint32_t domain, uint32_t bus)
{
	struct perf_stack *stack;

	STAILQ_FOREACH(stack, &perf_stacks, list)
		if (stack->domain == domain && stack->bus == bus)
			break;
	return stack;
}

/* @entry is the table's entry for the stack, and @box the box that counts it. Both may be NULL. */
static int add_stack(const struct cpudb_iio_stack *entry, const struct perf_box *box,
		     uint32_t domain, uint32_t bus)
{
	struct perf_stack *stack;

	if (stack_at(domain, bus))
		return 0;
	/* A register that wrongly reads 0 gives several buses the id of one stack. */
	STAILQ_FOREACH(stack, &perf_stacks, list) {
		if (box && stack->socket == box->socket && stack->table_box == box->bit) {
			stack->guessed = true;
			has_conflict = true;
			return 0;
		}
	}
	stack = calloc(1, sizeof(*stack));
	if (!stack)
		return pcmon_fail_memory();
	stack->socket = box ? box->socket : perf_socket_of_bus(domain, bus);
	stack->name = entry ? entry->name : NULL;
	stack->port_map = entry ? entry->port_map : iio_probe()->iio.usual_ports;
	stack->domain = domain;
	stack->bus = bus;
	stack->table_box = box ? box->bit : 0;
	stack->guessed = !entry || entry->unverified || !perf_socket_of_bus(domain, bus);
	STAILQ_INSERT_TAIL(&perf_stacks, stack, list);
	return 0;
}

static const struct perf_box *find_iio_box(const struct perf_socket *socket, unsigned int index)
{
	const struct perf_box *box;

	STAILQ_FOREACH(box, &perf_machine.boxes, list)
		if (box->bit && box->socket == socket && box->index == index)
			break;
	return box;
}

/* The files dieN hold "DOMAIN:BUS". Linux numbers the dies in its own order, not by package. */
static int add_from_linux(const struct cpudb_iio_stack *entry)
{
	const struct perf_socket *nth;
	unsigned int die = 0;
	int error = 0;

	STAILQ_FOREACH(nth, &perf_machine.sockets, list) {
		const struct perf_box *box = find_iio_box(nth, entry->box);
		char text[16], *rest;
		uint32_t domain, bus;

		if (!box || !perf_sysfs_text(text, sizeof(text), PERF_PMU_ROOT "/%s/die%u",
					     box->pmu, die++))
			continue;
		domain = strtoul(text, &rest, 16);
		bus = strtoul(rest + !!*rest, NULL, 16);
		box = find_iio_box(perf_socket_of_bus(domain, bus) ?: nth, entry->box);
		error = error ?: add_stack(entry, box, domain, bus);
	}
	return error;
}

/* Where Linux shows no map, the Mesh2IIO function on each root bus has the stack's id. */
static int add_from_mesh2iio(const struct cpudb_iio_stack *entry)
{
	int error = 0;

	perf_for_each_function(function) {
		uint32_t sad;

		if (!error && perf_function_is_own(function, MESH2IIO_DEVICE) &&
		    perf_function_read(function, SAD_CONTROL_CFG, &sad) &&
		    cpudb_sad_stack_id(sad) == entry->id)
			error = add_stack(
				entry,
				find_iio_box(perf_socket_of_bus(function->domain, function->bus),
					     entry->box),
				function->domain, function->bus);
	}
	return error;
}

/* Returns the table of stacks for this kind of die, or NULL. All sockets are alike. */
static const struct cpudb_iio_stack *choose_table(const struct cpudb_iio_probe *iio)
{
	const struct cpudb_stacks_by_die *dies = iio->stacks_by_die;
	uint32_t value;

	if (!dies)
		return iio->stacks;
	perf_for_each_function(function)
		if (perf_function_is_own(function, dies->device) &&
		    perf_function_read(function, dies->offset, &value))
			return dies->stacks[(value >> dies->shift) % CPUDB_DIE_KINDS];
	return NULL;
}

/* The table's boxes are MSR slots, which the PMUs' numbers are not. So these stacks get no box. */
static int add_from_msm(const struct perf_function *msm, const struct cpudb_iio_stack *table)
{
	uint32_t valid, buses;
	int error = 0;

	if (!perf_function_read(msm, MSM_VALID_BUSES, &valid))
		return 0;
	for (unsigned int id = 0; id < MSM_BUS_IDS && !error; id++) {
		const struct cpudb_iio_stack *entry = table;

		while (entry->name && entry->id != id)
			entry++;
		if (entry->name && valid & 1U << id &&
		    perf_function_read(msm, cpudb_msm_bus_register(id), &buses))
			error = add_stack(entry, NULL, msm->domain, cpudb_msm_bus(buses, id));
	}
	return error;
}

static int add_listed(const struct cpudb_box_probe *probe)
{
	const struct cpudb_iio_stack *table = choose_table(&probe->iio);
	int error = 0;

	if (!table)
		return 0;
	if (probe->method == CPUDB_PROBE_IIO_MSM) {
		perf_for_each_function(function)
			if (!error && perf_function_is_own(function, MSM_DEVICE))
				error = add_from_msm(function, table);
		return error;
	}
	for (unsigned int id = 0; id < SAD_IDS; id++)
		for (const struct cpudb_iio_stack *entry = table; entry->name && !error; entry++)
			if (entry->id == id)
				error = add_from_linux(entry);
	if (probe->method == CPUDB_PROBE_IIO_MESH2IIO && STAILQ_EMPTY(&perf_stacks))
		for (const struct cpudb_iio_stack *entry = table; entry->name && !error; entry++)
			error = add_from_mesh2iio(entry);
	is_map_complete = !STAILQ_EMPTY(&perf_stacks) && !has_conflict;
	return error;
}

/* Returns the table's entry for the stack that has the chipset, or NULL. Every die has the same. */
static const struct cpudb_iio_stack *chipset_entry(const struct cpudb_iio_probe *iio)
{
	for (unsigned int die = 0; die < CPUDB_DIE_KINDS; die++) {
		const struct cpudb_iio_stack *entry =
			iio->stacks_by_die ? iio->stacks_by_die->stacks[die] : iio->stacks;

		for (; entry && entry->name; entry++)
			for (const struct cpudb_on_die *rule = entry->port_map->on_die;
			     rule && rule->name; rule++)
				if (rule->behind_link)
					return entry;
	}
	return NULL;
}

static struct cpudb_function describe(const struct perf_function *function, unsigned int bus)
{
	return (struct cpudb_function){
		.bus = bus,
		.devfn = function->devfn,
		.device = function->device,
		.bridge = perf_function_is_bridge(function),
	};
}

/* Adds each other root bus that has the chipset, a root port, or a VMD to hide one. */
static int add_unlisted(const struct cpudb_iio_probe *iio)
{
	const struct cpudb_iio_stack *chipset = chipset_entry(iio);
	int error = 0;

	perf_for_each_function(function)
		if (!error && chipset && !function->bridge &&
		    function->class >> 8 == CLASS_ISA_BRIDGE)
			error = add_stack(chipset, NULL, function->root_domain, function->root_bus);
	perf_for_each_function(function) {
		if (error || function->bridge ||
		    stack_at(function->root_domain, function->root_bus) ||
		    !(perf_function_is_vmd(function) ||
		      cpudb_root_port_part(iio->usual_ports, describe(function, 0)) >= 0))
			continue;
		is_map_complete = false;
		error = add_stack(NULL, NULL, function->root_domain, function->root_bus);
	}
	return error;
}

int perf_stacks_scan(void)
{
	const struct cpudb_box_probe *probe = iio_probe();
	int error = 0;

	if (!probe)
		return 0;
	if (STAILQ_EMPTY(&perf_stacks))
		error = add_listed(probe);
	return error ?: add_unlisted(&probe->iio);
}

static void assign_boxes(const struct perf_socket *socket)
{
	struct pcmon_claim claims[2 * PCMON_SEARCH_BOXES];
	struct perf_stack *stacks[2 * PCMON_SEARCH_BOXES], *stack;
	unsigned int count = 0;
	bool table_is_wrong;

	STAILQ_FOREACH(stack, &perf_stacks, list) {
		if (stack->socket != socket || count == 2 * PCMON_SEARCH_BOXES)
			continue;
		claims[count].table = stack->table_box;
		claims[count].measured = pcmon_measured_boxes(stack->records);
		stacks[count++] = stack;
	}
	table_is_wrong = pcmon_claims_settle(claims, count);
	for (unsigned int i = 0; i < count; i++) {
		stack = stacks[i];
		STAILQ_FOREACH(stack->box, &perf_machine.boxes, list)
			if (stack->box->socket == socket && stack->box->bit &&
			    stack->box->bit == claims[i].granted)
				break;
		stack->measured = claims[i].measured;
		stack->unverified = !stack->measured && (stack->guessed || table_is_wrong);
	}
}

void perf_stacks_assign_boxes(void)
{
	const struct perf_socket *socket;

	STAILQ_FOREACH(socket, &perf_machine.sockets, list)
		assign_boxes(socket);
}

struct perf_stack *perf_stack_of_box(const struct perf_box *box)
{
	struct perf_stack *stack;

	STAILQ_FOREACH(stack, &perf_stacks, list)
		if (stack->box == box)
			break;
	return stack;
}

bool perf_box_may_have_stack(const struct perf_box *box)
{
	const struct perf_box *iio = find_iio_box(box->socket, box->index);

	return !is_map_complete || box->defect || (iio && perf_stack_of_box(iio));
}

struct perf_place perf_place_of(const struct perf_function *function)
{
	struct perf_place place = { .part = -1 };
	const struct cpudb_port_map *port_map;
	struct cpudb_function described;
	struct perf_stack *stack;

	/* On-die devices can be on the buses after their stack's own. */
	STAILQ_FOREACH(stack, &perf_stacks, list)
		if (stack->domain == function->root_domain && stack->bus <= function->root_bus &&
		    (!place.stack || stack->bus > place.stack->bus))
			place.stack = stack;
	if (!place.stack)
		return place;
	port_map = place.stack->port_map;
	described = describe(function, function->root_bus - place.stack->bus);

	/* The bridge of such a device can be in a slot that is otherwise a root port's. */
	place.rule = cpudb_find_on_die(port_map->unplaced, described);
	place.unplaced = place.rule;
	if (place.unplaced)
		return place;
	place.part = cpudb_root_port_part(port_map, described);
	if (place.part >= 0) {
		bool moved = function->domain != place.stack->domain;

		place.record = &place.stack->records[moved * PCMON_FIRST_VMD_RECORD + place.part];
		return place;
	}
	place.rule = cpudb_find_on_die(port_map->on_die, described);
	if (place.rule && place.rule->behind_link)
		place.record = &place.stack->records[PCMON_CHIPSET_RECORD];
	return place;
}
