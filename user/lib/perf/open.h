/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Opens a group of events on a box's PMU, and says why that failed and what to do. */
#ifndef PCMON_PERF_OPEN_H
#define PCMON_PERF_OPEN_H

#include "group.h"
#include "machine.h"
#include "placement.h"

/* Where to open a box's events. Both can change while the box is not counted. */
struct perf_target {
	uint32_t type;
	int cpu;
};

/* What to open: up to a counter's worth of events, which share the box's one filter. */
struct perf_group_request {
	uint64_t configs[PCMON_MAX_COUNTERS];
	uint64_t filters[PCMON_MAX_COUNTERS];
	struct perf_limits limits[PCMON_MAX_COUNTERS];
	unsigned int count;
	bool pinned; /* the group takes the box from those that are not, and never takes turns */
	bool timed; /* a software clock leads the group, and is not among the placement's members */
};

/* Returns a request for the box's clock alone. The box's type must have such an event. */
static inline struct perf_group_request perf_clock_request(const struct perf_box *box)
{
	const uint8_t all = (1U << box->type->layout.counters) - 1;

	return (struct perf_group_request){
		.configs = { box->type->clock & ~box->type->enable },
		.limits = { { .real = all, .driver = all } },
		.count = 1,
	};
}

/* Looks up a PMU on the box's socket. Returns false if it has gone, or the socket is offline. */
bool perf_find_target(const struct perf_box *box, const char *pmu, struct perf_target *target);

/* Whether the PMU's format has every bit of this config and this filter. */
static inline bool perf_box_has_bits(const struct perf_box *box, uint64_t config, uint64_t filter)
{
	return box->type->perf_event || !(config & ~box->config_bits || filter & ~box->filter_bits);
}

/*
 * Opens a disabled group, and gives the request's position of each member in @placement. Fails with
 * -EPERM, -EMFILE or -ENOMEM and a message, with -ENODEV if the CPU has gone offline, or with -EINVAL if the
 * driver refuses these events.
 */
int perf_open_group(const struct perf_box *box, const struct perf_target *target,
		    const struct perf_group_request *request, struct event_group *group,
		    struct perf_placement *placement);
/* Waits for less than @most_ns, so that two programs that have collided do not try again together. */
void perf_sleep_at_random(uint64_t most_ns);

/* Enables a group, and records for how long that has stopped the socket's other boxes. */
int perf_enable_group(const struct perf_box *box, const struct event_group *group);
/*
 * Opens a pinned group on the box's own PMU and gets it running. Fails in the same ways, with an empty
 * group, or with -EBUSY if another program keeps the counters.
 */
int perf_start_group(const struct perf_box *box, const struct perf_group_request *request,
		     struct event_group *group);
/* Adds one event to a group, and fails in the same ways. */
int perf_open_event(struct event_group *group, const struct perf_event_attr *attr);

/* Returns 0 if this process may count the uncore, and otherwise fails with the cause and the cure. */
int perf_check_permission(void);

#endif
