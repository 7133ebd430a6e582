// SPDX-License-Identifier: GPL-2.0-only
/* The columns of the views that pcm and pcm-sensor-server add. See pcm.h. */
#include "cpu.h"
#include "cpu_counters.h"
#include "cpudb/families.h"
#include "cpudb/memory_events.h"
#include "cpudb/request_events.h"
#include "host/boxes.h"
#include "host/capability.h"
#include "pcm.h"

enum raw_input {
	LOCAL_REQUESTS,
	HOME_REQUESTS,
	MISS_OCCUPANCY,
	MISS_INSERTS,
	NEAR_HITS,
	NEAR_CLEAN_MISSES,
	NEAR_DIRTY_MISSES,
	RAW_INPUTS,
};

/* The events of one ratio share a group, so that they are counted at the same times. */
static const struct {
	const char *name;
	uint32_t group;
} raw_inputs[RAW_INPUTS] = {
	[LOCAL_REQUESTS] = { .name = "local_requests", .group = 1 },
	[HOME_REQUESTS] = { .name = HOME_REQUESTS_METRIC, .group = 1 },
	[MISS_OCCUPANCY] = { .name = "read_miss_occupancy", .group = 2 },
	[MISS_INSERTS] = { .name = "read_miss_inserts", .group = 2 },
	[NEAR_HITS] = { .name = NEAR_HITS_METRIC, .group = 3 },
	[NEAR_CLEAN_MISSES] = { .name = "near_memory_clean_misses", .group = 3 },
	[NEAR_DIRTY_MISSES] = { .name = "near_memory_dirty_misses", .group = 3 },
};

const char *const die_clock_metrics[MAX_UNCORE_DIES] = {
	DIE_CLOCK_METRIC(0), DIE_CLOCK_METRIC(1), DIE_CLOCK_METRIC(2), DIE_CLOCK_METRIC(3),
	DIE_CLOCK_METRIC(4), DIE_CLOCK_METRIC(5), DIE_CLOCK_METRIC(6), DIE_CLOCK_METRIC(7),
};

/* Returns the topology if this process may count raw events on its boxes, and otherwise NULL. */
static struct pcmon_topology *find_boxes(struct pcmon_metric *const *catalogue)
{
	return catalogue && is_administrator() ? fetch_boxes() : NULL;
}

/* Returns the input's event, so that the caller can add a filter. */
static struct pcmon_raw_event *add_raw(struct columns *columns, enum raw_input input,
				       const char *box_type, uint64_t config)
{
	static struct pcmon_raw_event events[RAW_INPUTS]; /* they outlive the columns */

	events[input] = (struct pcmon_raw_event){ .box_type = box_type,
						  .config = config,
						  .group = raw_inputs[input].group };
	columns_add(columns, &(struct column){ .name = raw_inputs[input].name,
					       .raw = &events[input],
					       .mode = PCMON_MODE_BACKGROUND,
					       .hidden = true });
	return &events[input];
}

#define ADD_DERIVED(columns, label, function, ...)                   \
	columns_add(columns, &(struct column){ .name = (label),      \
					       .derive = (function), \
					       .inputs = { __VA_ARGS__ } })

static void add_request_shares(struct columns *columns, const struct pcmon_topology *topology)
{
	const struct cpudb_home_requests *requests =
		cpudb_find_request_events(cpu_model_here())->home_requests;
	const char *local = raw_inputs[LOCAL_REQUESTS].name;

	if (!requests || !has_box(topology, requests->box_type))
		return;
	add_raw(columns, LOCAL_REQUESTS, requests->box_type, requests->local);
	add_raw(columns, HOME_REQUESTS, requests->box_type, requests->all);
	ADD_DERIVED(columns, LOCAL_SHARE_METRIC, derive_share, local, HOME_REQUESTS_METRIC);
	ADD_DERIVED(columns, "remote_requests", derive_excess, HOME_REQUESTS_METRIC, local);
	ADD_DERIVED(columns, REMOTE_SHARE_METRIC, derive_share, "remote_requests",
		    HOME_REQUESTS_METRIC);
}

/* By Little's law, the wait in cycles is the occupancy for each insert. The clock is in GHz. */
static void derive_latency(const struct derivation *from, struct pcmon_value *latency)
{
	derive_sum(from, latency);
	latency->value = from->inputs[0]->value / from->inputs[1]->value / from->inputs[2]->value;
}

static void add_miss_latency(struct columns *columns, const struct pcmon_topology *topology)
{
	const struct cpudb_read_misses *misses =
		cpudb_find_request_events(cpu_model_here())->read_misses;
	struct pcmon_raw_event *occupancy, *inserts;

	if (!misses || !has_box(topology, misses->box_type))
		return;
	occupancy = add_raw(columns, MISS_OCCUPANCY, misses->box_type, misses->occupancy);
	inserts = add_raw(columns, MISS_INSERTS, misses->box_type, misses->inserts);
	occupancy->counters = CPUDB_BIT(0);
	occupancy->filter = misses->filter;
	occupancy->filter_mask = misses->filter_mask;
	inserts->filter = misses->filter;
	inserts->filter_mask = misses->filter_mask;
	ADD_DERIVED(columns, MISS_LATENCY_METRIC, derive_latency, raw_inputs[MISS_OCCUPANCY].name,
		    raw_inputs[MISS_INSERTS].name, "uncore_frequency");
}

/* Returns the lookups in front of CXL memory. PCM's server lacks the channels' for persistent memory. */
static const struct cpudb_tag_checks *find_tag_checks(void)
{
	const struct cpudb_tag_checks *checks =
		cpudb_find_memory_events(cpu_model_here())->tag_checks;

	return checks && strcmp(checks->box_type, "m2m") == 0 ? checks : NULL;
}

bool sensor_has_near_memory(void)
{
	return find_tag_checks();
}

static void add_near_memory(struct columns *columns, const struct pcmon_topology *topology)
{
	const struct cpudb_tag_checks *checks = find_tag_checks();

	if (!checks || !has_box(topology, checks->box_type))
		return;
	add_raw(columns, NEAR_HITS, checks->box_type, checks->hits);
	add_raw(columns, NEAR_CLEAN_MISSES, checks->box_type, checks->clean_misses);
	add_raw(columns, NEAR_DIRTY_MISSES, checks->box_type, checks->dirty_misses);
	ADD_DERIVED(columns, NEAR_MISSES_METRIC, derive_sum, raw_inputs[NEAR_CLEAN_MISSES].name,
		    raw_inputs[NEAR_DIRTY_MISSES].name);
	ADD_DERIVED(columns, NEAR_LOOKUPS_METRIC, derive_sum, NEAR_HITS_METRIC, NEAR_MISSES_METRIC);
	ADD_DERIVED(columns, NEAR_HIT_SHARE_METRIC, derive_share, NEAR_HITS_METRIC,
		    NEAR_LOOKUPS_METRIC);
}

/* Returns how many dies a socket has. */
static unsigned int add_die_clocks(struct columns *columns)
{
	struct uncore_dies dies;
	unsigned int count;

	uncore_dies_find(&dies, SYSFS_DEVICES);
	count = dies.per_socket;
	uncore_dies_release(&dies);
	for (unsigned int i = 0; i < count; i++)
		columns_add(columns, &(struct column){ .name = die_clock_metrics[i] });
	return count;
}

static void adapt_pcm(struct columns *columns, struct pcmon_metric *const *catalogue)
{
	struct pcmon_topology *topology = find_boxes(catalogue);

	add_request_shares(columns, topology);
	if (topology && pcmon_metric_find(catalogue, "uncore_clock"))
		add_miss_latency(columns, topology);
	add_die_clocks(columns);
	pcmon_topology_free(topology);
}

static void adapt_sensor(struct columns *columns, struct pcmon_metric *const *catalogue)
{
	struct pcmon_topology *topology = find_boxes(catalogue);
	unsigned int dies = add_die_clocks(columns);

	/*
	 * PCM lists the mean clock as one more die. Of the CPUs for which Linux lists dies, it has
	 * that mean only on Grand Ridge.
	 */
	if (catalogue && pcmon_metric_find(catalogue, "uncore_clock") && dies < MAX_UNCORE_DIES &&
	    (!dies || cpu_model_here() == &cpudb_grand_ridge))
		ADD_DERIVED(columns, die_clock_metrics[dies], derive_sum, "uncore_frequency");
	if (cpu_counts_smis())
		ADD_DERIVED(columns, SMI_METRIC, derive_sum, cpu_term_names[TERM_SMIS]);
	add_request_shares(columns, topology);
	add_near_memory(columns, topology);
	pcmon_topology_free(topology);
}

static const struct column monitoring_columns[] = {
	{ .name = OCCUPANCY_METRIC },
	{ .name = LOCAL_TRAFFIC_METRIC },
	{ .name = REMOTE_TRAFFIC_METRIC },
};

const struct view pcm_view = {
	.name = "pcm",
	.columns = monitoring_columns,
	.column_count = ARRAY_SIZE(monitoring_columns),
	.adapt = adapt_pcm,
	.provider = &pcm_provider,
};

const struct view sensor_view = {
	.name = "sensor",
	.columns = monitoring_columns,
	.column_count = ARRAY_SIZE(monitoring_columns),
	.adapt = adapt_sensor,
	.provider = &pcm_provider,
};
