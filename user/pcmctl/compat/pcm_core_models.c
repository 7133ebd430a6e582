// SPDX-License-Identifier: GPL-2.0-only
/*
 * Says which optional columns PCM's program pcm has on each CPU. Scripts find columns by position,
 * so a column stays even if it has no value.
 */
#include <cpuid.h>

#include "cpudb/families.h"
#include "host/acpi.h"
#include "host/resctrl.h"
#include "pcm_core.h"

/**
 * struct model - PCM's columns on a CPU model; the last entry that matches is used
 * @cpu: The model.
 * @first_stepping: The first stepping to which the entry applies.
 * @traits: A mask of enum pcm_trait.
 * @latency_if_alone: PCM has LLCRDMISSLAT only on a machine with one socket.
 * @no_bandwidth: PCM does not trust the cores' counters of memory bandwidth.
 */
struct model {
	const struct cpudb_model *cpu;
	unsigned int first_stepping;
	unsigned int traits;
	bool latency_if_alone, no_bandwidth;
};

#define SERVER (HAS_CORE_BASICS | HAS_L2_HITS | HAS_MEMORY | HAS_PACKAGE_STATES)
#define BEFORE_SKYLAKE (SERVER | HAS_CORE_C3_C7 | HAS_PACKAGE_C3_C7 | HAS_UNCORE_CLOCK)
#define HASWELL (BEFORE_SKYLAKE | HAS_LOCAL | HAS_MISS_LATENCY)
#define SKYLAKE (SERVER | HAS_LOCAL | HAS_MISS_LATENCY | HAS_SYSTEM_ENERGY | HAS_UNCORE_CLOCK)
#define ICE_LAKE (SKYLAKE | HAS_CORE_C3_C7 | HAS_PERSISTENT)
#define GRANITE_RAPIDS (SERVER | HAS_CORE_C3_C7 | HAS_LOCAL | HAS_SYSTEM_ENERGY)

/* clang-format off */
static const struct model models[] = {
	{ .cpu = &cpudb_sandy_bridge_ep, .traits = BEFORE_SKYLAKE & ~HAS_L2_HITS },
	{ .cpu = &cpudb_ivy_bridge_ep, .traits = BEFORE_SKYLAKE & ~HAS_L2_HITS },
	{ .cpu = &cpudb_haswell_ep, .traits = HASWELL },
	{ .cpu = &cpudb_broadwell_ep, .traits = HASWELL },
	{ .cpu = &cpudb_broadwell_de, .traits = HASWELL & ~HAS_LOCAL },
	{ .cpu = &cpudb_early_skylake_sp, .traits = SKYLAKE, .latency_if_alone = true, .no_bandwidth = true },
	{ .cpu = &cpudb_skylake_sp, .traits = SKYLAKE, .latency_if_alone = true, .no_bandwidth = true },
	{ .cpu = &cpudb_skylake_sp, .first_stepping = 5, .traits = SKYLAKE | HAS_PERSISTENT },
	{ .cpu = &cpudb_ice_lake_sp, .traits = ICE_LAKE },
	{ .cpu = &cpudb_ice_lake_d, .traits = ICE_LAKE },
	{ .cpu = &cpudb_snow_ridge,
	  .traits = SERVER | HAS_CORE_C3_C7 | HAS_PACKAGE_C4 | HAS_MISS_LATENCY | HAS_PERSISTENT |
		    HAS_UNCORE_CLOCK },
	{ .cpu = &cpudb_sapphire_rapids, .traits = ICE_LAKE },
	{ .cpu = &cpudb_emerald_rapids, .traits = ICE_LAKE & ~HAS_MISS_LATENCY },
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

/* Returns the traits for the cores' monitoring of the L3 cache, which CPUID's leaf 0xf lists. */
static unsigned int listed_monitoring(void)
{
	unsigned int eax, ebx, ecx, edx;

	if (!__get_cpuid_count(7, 0, &eax, &ebx, &ecx, &edx) || !(ebx & CPUDB_BIT(12)) ||
	    !__get_cpuid_count(0xf, 0, &eax, &ebx, &ecx, &edx) || !(edx & CPUDB_BIT(1)) ||
	    !__get_cpuid_count(0xf, 1, &eax, &ebx, &ecx, &edx))
		return 0;
	return (edx & CPUDB_BIT(0) ? HAS_OCCUPANCY : 0) |
	       (edx & CPUDB_BIT(1) ? HAS_LOCAL_BANDWIDTH : 0) |
	       (edx & CPUDB_BIT(2) ? HAS_REMOTE_BANDWIDTH : 0);
}

/* The same for what resctrl offers. */
static unsigned int mounted_monitoring(void)
{
	return (resctrl_has_event(RESCTRL_ROOT, RESCTRL_OCCUPANCY) ? HAS_OCCUPANCY : 0) |
	       (resctrl_has_event(RESCTRL_ROOT, RESCTRL_LOCAL) ? HAS_LOCAL_BANDWIDTH : 0) |
	       (resctrl_has_event(RESCTRL_ROOT, RESCTRL_TOTAL) ? HAS_REMOTE_BANDWIDTH : 0);
}

unsigned int pcm_core_choose_traits(struct pcm_run *run, struct pcmon_metric *const *catalogue)
{
	const struct model *model = find_model(pcm_cpu(run));
	unsigned int traits = model->traits | listed_monitoring() | mounted_monitoring();

	if (model->no_bandwidth)
		traits &= ~(HAS_LOCAL_BANDWIDTH | HAS_REMOTE_BANDWIDTH);
	if (!catalogue)
		return traits & CORE_TRAITS;
	if (model->latency_if_alone && count_sockets(SYSFS_DEVICES) != 1)
		traits &= ~HAS_MISS_LATENCY;
	if (acpi_lacks(ACPI_NVDIMMS))
		traits |= LACKS_NVDIMMS;
	return traits;
}
