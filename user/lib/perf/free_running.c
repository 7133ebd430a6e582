// SPDX-License-Identifier: LGPL-2.1-or-later
/* Compares a stack's free-running counters with its programmed ones. See free_running.h. */
#include <stdio.h>
#include <stdlib.h>

#include "free_running.h"
#include "pmu.h"
#include "util.h"

/* A Gen3 x16 link moves under 16 bytes a nanosecond, and a count is 4 bytes. */
#define MOST_COUNTS_A_NS 4

bool perf_free_running_open(const struct perf_box *box, struct perf_free_running *counters)
{
	const struct cpudb_free_running *table = box->probe->iio.free_running;
	unsigned int parts = __builtin_popcount(box->type->parts);
	char pmu[sizeof(box->pmu) * 2], name[PERF_NAME_SIZE];
	struct perf_event_attr attr;
	struct perf_target target;
	bool opened = true;

	if (!perf_box_is_iio(box) || !table || !table->replace_detectors)
		return false;
	snprintf(pmu, sizeof(pmu), "%s_free_running_%u", box->type->perf_pmu, box->index);
	if (!perf_find_target(box, pmu, &target))
		return false;
	*counters = (struct perf_free_running){ .group.cpu = target.cpu };
	for (unsigned int i = 0; i < 2 * parts && opened; i++) {
		snprintf(name, sizeof(name), "bw_%s_port%u", i < parts ? "in" : "out",
			 i < parts ? i : i - parts);
		opened = !perf_pmu_named_event(PERF_PMU_ROOT, pmu, name, &attr) &&
			 !perf_open_event(&counters->group, &attr);
	}
	if (opened && !perf_enable_group(box, &counters->group))
		return true;
	event_group_close(&counters->group);
	return false;
}

bool perf_free_running_agree(struct perf_free_running *counters, uint64_t since_ns)
{
	uint64_t totals[CPUDB_DIRECTIONS] = { 0 }, skew_ns;
	struct event_group_reading reading;
	bool agree = true;

	if (event_group_read(&counters->group, &reading))
		return false;
	skew_ns = clock_now_ns() - since_ns + 1;
	for (unsigned int i = 0; i < reading.count; i++)
		totals[i < reading.count / 2 ? CPUDB_TO_HOST : CPUDB_TO_DEVICE] +=
			reading.values[i];
	for (int way = CPUDB_TO_HOST; way < CPUDB_DIRECTIONS; way++) {
		counters->excess[way] += (int64_t)(totals[way] - counters->totals[way]);
		counters->totals[way] = totals[way];
		if (!counters->first_skew_ns)
			counters->excess[way] = 0;
		/* The two kinds differ by what moved between their reads, at either end. */
		agree &= (uint64_t)llabs(counters->excess[way]) <=
			 MOST_COUNTS_A_NS * (counters->first_skew_ns + skew_ns);
	}
	if (!counters->first_skew_ns) {
		counters->first_skew_ns = skew_ns;
		counters->first_at = since_ns;
	}
	return agree;
}
