/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Reads and switches a box's groups, and brings the totals of its events up to date. */
#ifndef PCMON_PERF_READING_H
#define PCMON_PERF_READING_H

#include "counting.h"
#include "util.h"

/* A time slice that the sampler gives lasts from this time to twice as long. */
#define PERF_SHORTEST_SLICE_NS (3 * NS_IN_MS)
/* It is extended if other programs have left its group less than this. */
#define PERF_LEAST_RUNNING_NS (2 * NS_IN_MS)

/*
 * Reads the box. The totals are complete only @for_sample; otherwise this serves the detectors.
 * Afterwards the box may need a new schedule, or a turn sooner than it had one.
 */
void perf_box_read(struct perf_box *box, bool for_sample);

/* Disables @off and then enables @on. Either may be NULL. Returns how long the enabling took. */
uint64_t perf_box_switch(struct perf_box *box, struct perf_set *off, struct perf_set *on);

/*
 * To enable a group while another runs, Linux does the same work as for a rotation. So the fastest
 * such enabling tells how long each rotation stops a box of this type. Estimates allow for that.
 */
void perf_box_time_rotation(const struct perf_box *box, uint64_t enabling_ns);

/* Closes the groups of a schedule, which may be NULL, and frees it. */
void perf_schedule_free(struct perf_schedule *schedule);

/* Whether Linux decides when each of the box's groups runs. */
static inline bool perf_box_is_rotated(const struct perf_counting *counting)
{
	const struct perf_schedule *schedule = counting->schedule;

	if (pcmon_multiplex_rotates(&schedule->mux))
		return !schedule->switched;
	return !pcmon_multiplex_rotates_slowly(&schedule->mux) &&
	       (counting->contended || schedule->resting);
}

/* Whether the box sees its traffic alone. Slices and channels all see a share of the same. */
static inline bool perf_box_has_own_traffic(const struct perf_box *box)
{
	return box->type->scope == PCMON_SCOPE_STACK || box->type->scope == PCMON_SCOPE_LINK ||
	       box->probe->method == CPUDB_PROBE_IRP;
}

#endif
