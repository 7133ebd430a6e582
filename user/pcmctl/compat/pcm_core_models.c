// SPDX-License-Identifier: GPL-2.0-only
/*
 * Says which optional columns PCM's program pcm has on each CPU, and counts the cache's raw events
 * for two of them. Scripts find columns by position, so a column stays even if it has no value.
 */
#include <cpuid.h>

#include "box_events.h"
#include "cpudb/families.h"
#include "cpudb/rows.h"
#include "host/acpi.h"
#include "pcm_core.h"

/* The events of the cache slices. An occupancy can be counted only on counter 0. */
#define TOR_INSERTS 0x35
#define TOR_OCCUPANCY 0x36
#define ALL_REQUESTS 0x0f50
#define LOCAL_REQUESTS 0x0550

/* The umask and the filter that select the cores' data reads that miss the cache. */
struct read_misses {
	const char *box_type;
	uint64_t umask, filter, filter_mask;
};

static const struct read_misses haswell_misses = {
	.box_type = "cbo",
	.umask = 0x03 << 8,
	.filter = IN_FILTER1(0x182 << 20),
	.filter_mask = IN_FILTER1(CPUDB_BITS(31, 20)),
}, skylake_misses = {
	.box_type = "cha",
	.umask = 0x21 << 8,
	.filter = IN_FILTER1(0x40433),
	.filter_mask = IN_FILTER1(CPUDB_BITS(31, 9) | 0x3b),
}, ice_lake_misses = {
	.box_type = "cha",
	.umask = 0x01 << 8 | UINT64_C(0xc817fe) << 32,
}, snow_ridge_misses = {
	.box_type = "cha",
	.umask = 0x01 << 8 | UINT64_C(0xc827fe) << 32,
};

/**
 * struct model - PCM's columns on a CPU model; the last entry that matches is used
 * @cpu: The model.
 * @first_stepping: The first stepping to which the entry applies.
 * @traits: A mask of enum pcm_trait.
 * @misses: The events for LLCRDMISSLAT, or NULL if PCM has no such column.
 * @misses_if_alone: PCM has that column only on a machine with one socket.
 * @home_agents: The requests for LOCAL are at the home agents, and not at the cache slices.
 * @no_bandwidth: PCM does not trust the cores' counters of memory bandwidth.
 */
struct model {
	const struct cpudb_model *cpu;
	unsigned int first_stepping;
	unsigned int traits;
	const struct read_misses *misses;
	bool misses_if_alone, home_agents, no_bandwidth;
};

#define SERVER (HAS_CORE_BASICS | HAS_L2_HITS | HAS_MEMORY | HAS_PACKAGE_STATES)
#define BEFORE_SKYLAKE (SERVER | HAS_CORE_C3_C7 | HAS_PACKAGE_C3_C7 | HAS_UNCORE_CLOCK)
#define SKYLAKE (SERVER | HAS_LOCAL | HAS_SYSTEM_ENERGY | HAS_UNCORE_CLOCK)
#define ICE_LAKE (SKYLAKE | HAS_CORE_C3_C7 | HAS_PERSISTENT)
#define GRANITE_RAPIDS (SERVER | HAS_CORE_C3_C7 | HAS_LOCAL | HAS_SYSTEM_ENERGY)

/* clang-format off */
static const struct model models[] = {
	{ .cpu = &cpudb_sandy_bridge_ep, .traits = BEFORE_SKYLAKE & ~HAS_L2_HITS },
	{ .cpu = &cpudb_ivy_bridge_ep, .traits = BEFORE_SKYLAKE & ~HAS_L2_HITS },
	{ .cpu = &cpudb_haswell_ep, .traits = BEFORE_SKYLAKE | HAS_LOCAL, .misses = &haswell_misses,
	  .home_agents = true },
	{ .cpu = &cpudb_broadwell_ep, .traits = BEFORE_SKYLAKE | HAS_LOCAL, .misses = &haswell_misses,
	  .home_agents = true },
	{ .cpu = &cpudb_broadwell_de, .traits = BEFORE_SKYLAKE, .misses = &haswell_misses },
	{ .cpu = &cpudb_early_skylake_sp, .traits = SKYLAKE, .misses = &skylake_misses,
	  .misses_if_alone = true, .no_bandwidth = true },
	{ .cpu = &cpudb_skylake_sp, .traits = SKYLAKE, .misses = &skylake_misses,
	  .misses_if_alone = true, .no_bandwidth = true },
	{ .cpu = &cpudb_skylake_sp, .first_stepping = 5, .traits = SKYLAKE | HAS_PERSISTENT,
	  .misses = &skylake_misses },
	{ .cpu = &cpudb_ice_lake_sp, .traits = ICE_LAKE, .misses = &ice_lake_misses },
	{ .cpu = &cpudb_ice_lake_d, .traits = ICE_LAKE, .misses = &ice_lake_misses },
	{ .cpu = &cpudb_snow_ridge, .misses = &snow_ridge_misses,
	  .traits = SERVER | HAS_CORE_C3_C7 | HAS_PACKAGE_C4 | HAS_PERSISTENT | HAS_UNCORE_CLOCK },
	{ .cpu = &cpudb_sapphire_rapids, .traits = ICE_LAKE, .misses = &ice_lake_misses },
	{ .cpu = &cpudb_emerald_rapids, .traits = ICE_LAKE },
	{ .cpu = &cpudb_granite_rapids, .traits = GRANITE_RAPIDS },
	{ .cpu = &cpudb_granite_rapids_d, .traits = SERVER | HAS_CORE_C3_C7 },
	{ .cpu = &cpudb_sierra_forest, .traits = GRANITE_RAPIDS },
	{ .cpu = &cpudb_clearwater_forest, .traits = GRANITE_RAPIDS },
	{ .cpu = &cpudb_grand_ridge,
	  .traits = SERVER | HAS_CORE_C3_C7 | HAS_SYSTEM_ENERGY | HAS_UNCORE_CLOCK },
	{ .cpu = &cpudb_alder_lake,
	  .traits = HAS_CORE_BASICS | HAS_L2_HITS | HAS_CORE_C3_C7 | HAS_POWER_PLANES | HAS_SYSTEM_ENERGY },
};
/* clang-format on */

static const struct model *find_model(const struct cpu_id *cpu)
{
	static const struct model unknown;
	const struct model *found = &unknown;

	for (size_t i = 0; i < ARRAY_SIZE(models); i++)
		if (models[i].cpu == cpu_model_of(cpu) && models[i].first_stepping <= cpu->stepping)
			found = &models[i];
	return found;
}

static bool has_one_socket(void)
{
	struct cpus cpus = { 0 };
	bool one = !cpus_read(&cpus, SYSFS_DEVICES);

	for (size_t i = 1; one && i < cpus.count; i++)
		one = cpus.items[i].socket == cpus.items[0].socket;
	cpus_release(&cpus);
	return one;
}

/* Returns the traits for the cores' monitoring of the L3 cache, which CPUID's leaf 0xf lists. */
static unsigned int monitoring_traits(const struct model *model)
{
	unsigned int eax, ebx, ecx, edx, traits = 0;

	if (!__get_cpuid_count(7, 0, &eax, &ebx, &ecx, &edx) || !(ebx & CPUDB_BIT(12)) ||
	    !__get_cpuid_count(0xf, 0, &eax, &ebx, &ecx, &edx) || !(edx & CPUDB_BIT(1)) ||
	    !__get_cpuid_count(0xf, 1, &eax, &ebx, &ecx, &edx))
		return 0;
	if (edx & CPUDB_BIT(0))
		traits |= HAS_OCCUPANCY;
	if (edx & CPUDB_BIT(1) && !model->no_bandwidth)
		traits |= HAS_LOCAL_BANDWIDTH;
	if (edx & CPUDB_BIT(2) && !model->no_bandwidth)
		traits |= HAS_REMOTE_BANDWIDTH;
	return traits;
}

/* By Little's law, the wait in cycles is the occupancy for each insert. The clock is in GHz. */
static void derive_latency(const struct derivation *from, struct pcmon_value *latency)
{
	derive_sum(from, latency);
	latency->value = from->inputs[0]->value / from->inputs[1]->value / from->inputs[2]->value;
}

/* The two events are hidden inputs in the background, so they take no counter from another reader. */
static void request_pair(struct pcm_run *run, const struct column *result,
			 const struct pcmon_raw_event events[2])
{
	static struct pcmon_raw_event requests[6];
	static struct column columns[ARRAY_SIZE(requests)];
	static struct view view = { .name = "cache", .columns = columns };

	for (size_t i = 0; i < 2; i++) {
		size_t index = view.column_count++;

		requests[index] = events[i];
		columns[index] = (struct column){ .name = result->inputs[i],
						  .raw = &requests[index],
						  .mode = PCMON_MODE_BACKGROUND,
						  .hidden = true };
	}
	columns[view.column_count++] = *result;
	run->loop.session.runtime_view = &view;
	text_add_item(&run->metrics, ",", result->name);
}

static void request_local_share(struct pcm_run *run)
{
	static const struct column share = { .name = LOCAL_METRIC,
					     .unit = UNIT_RATIO,
					     .inputs = { "local_requests", "all_requests" },
					     .derive = derive_quotient };
	static const struct pcmon_raw_event events[] = {
		{ .box_type = "cha", .config = LOCAL_REQUESTS, .group = 1 },
		{ .box_type = "cha", .config = ALL_REQUESTS, .group = 1 },
	};

	request_pair(run, &share, events);
}

static void request_latency(struct pcm_run *run, const struct model *model)
{
	static const struct column latency = {
		.name = MISS_LATENCY_METRIC,
		.unit = UNIT_NS,
		.inputs = { "read_miss_occupancy", "read_miss_inserts", "uncore_frequency" },
		.derive = derive_latency,
	};
	struct pcmon_raw_event events[2] = { {
		.box_type = model->misses->box_type,
		.config = model->misses->umask,
		.filter = model->misses->filter,
		.filter_mask = model->misses->filter_mask,
		.group = 2,
	} };

	events[1] = events[0];
	events[0].config |= TOR_OCCUPANCY;
	events[0].counters = CPUDB_BIT(0);
	events[1].config |= TOR_INSERTS;
	request_pair(run, &latency, events);
}

unsigned int pcm_core_choose_traits(struct pcm_run *run, struct pcmon_metric *const *catalogue)
{
	const struct model *model = find_model(pcm_cpu(run));
	unsigned int traits = model->traits | monitoring_traits(model);

	if (!catalogue)
		return traits & CORE_TRAITS;
	if (model->misses && (!model->misses_if_alone || has_one_socket()))
		traits |= HAS_MISS_LATENCY;
	if (acpi_lacks(ACPI_NVDIMMS))
		traits |= LACKS_NVDIMMS;
	/* The slices' own metric shows that the backend has found them. */
	if (!box_events_are_permitted() || !pcmon_metric_find(catalogue, "pcirdcur_miss"))
		return traits;
	if (traits & HAS_LOCAL && !model->home_agents)
		request_local_share(run);
	if (traits & HAS_MISS_LATENCY && pcmon_metric_find(catalogue, "uncore_clock"))
		request_latency(run, model);
	return traits;
}
