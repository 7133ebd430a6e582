// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 * Some kernels give every UPI PMU of Sapphire and Emerald Rapids the registers of link 0. That shows
 * when a group is disabled on one PMU, and the clock that another PMU counts stops.
 */
#include "open.h"
#include "socket_links.h"
#include "util.h"

#define WATCH_NS (500 * NS_IN_US)

/* What a link's clock and its cycles asleep have gained. */
struct cycles {
	uint64_t all, asleep;
};

/* The group is pinned and has the box to itself, so it gets the same counters on every PMU. */
static int start_watching(const struct perf_box *box, struct event_group *group)
{
	const struct cpudb_box_type *type = box->type;
	const uint8_t all = (1U << type->layout.counters) - 1;
	const struct perf_group_request request = {
		.configs = { type->clock & ~type->enable, type->link_asleep & ~type->enable },
		.limits = { { .real = 1, .driver = all }, { .real = all, .driver = all } },
		.count = 2,
		.pinned = true,
	};

	return perf_start_group(box, &request, group);
}

static struct cycles watch(const struct event_group *group)
{
	struct event_group_reading before, after;

	if (event_group_read(group, &before))
		return (struct cycles){ 0 };
	perf_sleep(WATCH_NS);
	if (event_group_read(group, &after))
		return (struct cycles){ 0 };
	return (struct cycles){ .all = after.values[0] - before.values[0],
				.asleep = after.values[1] - before.values[1] };
}

static bool is_link_of(const struct perf_box *box, const struct perf_socket *socket)
{
	return box->socket == socket && box->type->scope == PCMON_SCOPE_LINK && !box->defect;
}

int perf_socket_links_check(struct perf_socket *socket)
{
	struct event_group first = { 0 }, other = { 0 };
	bool confused = false;
	struct perf_box *box;
	int error = 0;

	if (socket->links_checked)
		return 0;
	STAILQ_FOREACH(box, &perf_machine.boxes, list) {
		struct event_group *group = first.count ? &other : &first;
		struct cycles cycles = { 0 };

		if (!is_link_of(box, socket))
			continue;
		error = start_watching(box, group);
		if (!error)
			cycles = watch(group);
		box->link_unused = !error && cycles.asleep >= cycles.all - cycles.all / 100;
		if (group == &other || !cycles.all)
			event_group_close(group);
		if (error && error != -EINVAL)
			break;
		if (!error && group == &other && !watch(&first).all)
			confused = true;
		error = 0;
	}
	event_group_close(&first);
	socket->links_checked = !error;

	/*
	 * Even link 0 cannot be trusted then, since any program that counts another link spoils it.
	 * The fault is the driver's, so it holds for a socket that is offline now too.
	 */
	STAILQ_FOREACH(box, &perf_machine.boxes, list)
		if (confused && (is_link_of(box, box->socket) || box->type->listed_with_links))
			box->defect = PCMON_REASON_ONE_LINK;
	return error;
}
