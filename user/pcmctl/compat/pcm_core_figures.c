// SPDX-License-Identifier: GPL-2.0-only
/* The figures of PCM's program pcm: its heading for each metric, and how to find them in a frame. */
#include <limits.h>
#include <math.h>

#include "cells.h"
#include "pcm_core.h"

const struct pcm_figure pcm_core_figures[] = {
	{ .metric = "exec", .heading = "EXEC" },
	{ .metric = "ipc", .heading = "IPC" },
	{ .metric = "freq", .heading = "FREQ" },
	{ .metric = "afreq", .heading = "AFREQ" },
	{ .metric = "cfreq", .heading = "CFREQ" },
	{ .metric = "l3_misses",
	  .heading = "L3MISS",
	  .style = STYLE_MILLIONS,
	  .trait = HAS_CORE_BASICS },
	{ .metric = "l2_misses",
	  .heading = "L2MISS",
	  .style = STYLE_MILLIONS,
	  .trait = HAS_CORE_BASICS },
	{ .metric = "l3_hit_ratio", .heading = "L3HIT", .trait = HAS_CORE_BASICS },
	{ .metric = "l2_hit_ratio", .heading = "L2HIT", .trait = HAS_L2_HITS },
	{ .metric = "l3_mpi", .heading = "L3MPI", .trait = HAS_CORE_BASICS },
	{ .metric = "l2_mpi", .heading = "L2MPI", .trait = HAS_CORE_BASICS },
	{ 0 },
};

const struct pcm_figure pcm_top_down[] = {
	{ .metric = "frontend_bound", .heading = "Frontend_bound(%)", .style = STYLE_WHOLE_SHARE },
	{ .metric = "bad_speculation",
	  .heading = "Bad_Speculation(%)",
	  .style = STYLE_WHOLE_SHARE },
	{ .metric = "backend_bound", .heading = "Backend_Bound(%)", .style = STYLE_WHOLE_SHARE },
	{ .metric = "retiring", .heading = "Retiring(%)", .style = STYLE_WHOLE_SHARE },
	{ 0 },
};

/* Each two are the parts of one figure above. */
const struct pcm_figure pcm_top_down_parts[] = {
	{ .metric = "fetch_latency_bound",
	  .heading = "Fetch_latency_bound(%)",
	  .style = STYLE_WHOLE_SHARE },
	{ .metric = "fetch_bandwidth_bound",
	  .heading = "Fetch_bandwidth_bound(%)",
	  .style = STYLE_WHOLE_SHARE },
	{ .metric = "branch_mispredicts",
	  .heading = "Branch_misprediction_bound(%)",
	  .style = STYLE_WHOLE_SHARE },
	{ .metric = "machine_clears",
	  .heading = "Machine_clears_bound(%)",
	  .style = STYLE_WHOLE_SHARE },
	{ .metric = "memory_bound",
	  .heading = "Buffer_Cache_Memory_bound(%)",
	  .style = STYLE_WHOLE_SHARE },
	{ .metric = "core_bound", .heading = "Core_bound(%)", .style = STYLE_WHOLE_SHARE },
	{ .metric = "heavy_operations",
	  .heading = "Heavy_operations_bound(%)",
	  .style = STYLE_WHOLE_SHARE },
	{ .metric = "light_operations",
	  .heading = "Light_operations_bound(%)",
	  .style = STYLE_WHOLE_SHARE },
	{ 0 },
};

const struct pcm_figure pcm_cache_monitoring[] = {
	{ .metric = OCCUPANCY_METRIC,
	  .heading = "L3OCC",
	  .style = STYLE_KIBIBYTES,
	  .trait = HAS_OCCUPANCY },
	{ .metric = LOCAL_TRAFFIC_METRIC,
	  .heading = "LMB",
	  .style = STYLE_MEBIBYTES,
	  .trait = HAS_LOCAL_BANDWIDTH },
	{ .metric = REMOTE_TRAFFIC_METRIC,
	  .heading = "RMB",
	  .style = STYLE_MEBIBYTES,
	  .trait = HAS_REMOTE_BANDWIDTH },
	{ 0 },
};

const struct pcm_figure pcm_memory_figures[] = {
	{ .metric = "memory_read",
	  .heading = "READ",
	  .style = STYLE_BILLIONS,
	  .less = "hbm_read",
	  .trait = HAS_MEMORY },
	{ .metric = "memory_write",
	  .heading = "WRITE",
	  .style = STYLE_BILLIONS,
	  .less = "hbm_write",
	  .trait = HAS_MEMORY },
	{ .metric = LOCAL_SHARE_METRIC,
	  .heading = "LOCAL",
	  .style = STYLE_WHOLE_SHARE,
	  .trait = HAS_LOCAL },
	{ .metric = "pmem_read",
	  .heading = "PMM_RD",
	  .style = STYLE_BILLIONS,
	  .trait = HAS_PERSISTENT },
	{ .metric = "pmem_write",
	  .heading = "PMM_WR",
	  .style = STYLE_BILLIONS,
	  .trait = HAS_PERSISTENT },
	{ .metric = "hbm_read", .heading = "HBM_READ", .style = STYLE_BILLIONS },
	{ .metric = "hbm_write", .heading = "HBM_WRITE", .style = STYLE_BILLIONS },
	{ 0 },
};

const struct pcm_figure pcm_temperature[] = {
	{ .metric = HEADROOM_METRIC, .heading = "TEMP", .trait = HAS_CORE_BASICS },
	{ 0 },
};

const struct pcm_figure pcm_cycle_figures[] = {
	{ .metric = "instructions", .heading = "INST", .style = STYLE_MILLIONS },
	{ .metric = "active_cycles", .heading = "ACYC", .style = STYLE_MILLIONS },
	{ .metric = "time_ticks", .heading = "TIME(ticks)", .style = STYLE_MILLIONS },
	{ .metric = "phys_ipc", .heading = "PhysIPC" },
	{ .metric = "phys_ipc_percent", .heading = "PhysIPC%", .trait = HAS_CORE_BASICS },
	{ .metric = "inst_nom", .heading = "INSTnom" },
	{ .metric = "inst_nom_percent", .heading = "INSTnom%", .trait = HAS_CORE_BASICS },
	{ 0 },
};

const struct pcm_figure pcm_upi_totals[] = {
	{ .metric = "upi_data_in", .heading = "TotalUPIin", .style = STYLE_MILLIONS },
	{ .metric = "upi_to_memory", .heading = "UPItoMC" },
	{ .metric = "upi_traffic_out", .heading = "TotalUPIout", .style = STYLE_MILLIONS },
	{ 0 },
};

const struct pcm_figure pcm_qpi_totals[] = {
	{ .metric = "upi_data_in", .heading = "TotalQPIin", .style = STYLE_MILLIONS },
	{ .metric = "upi_to_memory", .heading = "QPItoMC" },
	{ .metric = "upi_traffic_out", .heading = "TotalQPIout", .style = STYLE_MILLIONS },
	{ 0 },
};

const struct pcm_figure pcm_links_in[] = {
	{ .metric = "upi_data_in", .heading = "dataIn", .style = STYLE_MILLIONS },
	{ .metric = "upi_in_utilisation",
	  .heading = "dataIn (percent)",
	  .style = STYLE_WHOLE_PERCENT },
	{ 0 },
};

const struct pcm_figure pcm_links_out[] = {
	{ .metric = "upi_traffic_out", .heading = "trafficOut", .style = STYLE_MILLIONS },
	{ .metric = "upi_out_utilisation",
	  .heading = "trafficOut (percent)",
	  .style = STYLE_WHOLE_PERCENT },
	{ 0 },
};

/* A state that the CPU lacks is 0, if @witness shows that the states are counted at all. */
#define STATE(where, n, when, witness)                                             \
	.metric = where "_c" #n, .heading = "C" #n "res%", .style = STYLE_PERCENT, \
	.trait = (when), .zero_with = (witness)

const struct pcm_figure pcm_core_states[] = {
	{ STATE("core", 0, 0, NULL) },
	{ STATE("core", 1, HAS_CORE_BASICS, NULL) },
	{ STATE("core", 3, HAS_CORE_C3_C7, "core_c6") },
	{ STATE("core", 6, HAS_CORE_BASICS, NULL) },
	{ STATE("core", 7, HAS_CORE_C3_C7, "core_c6") },
	{ 0 },
};

const struct pcm_figure pcm_package_states[] = {
	{ STATE("package", 0, HAS_PACKAGE_STATES, NULL) },
	{ STATE("package", 2, HAS_PACKAGE_STATES, "package_c0") },
	{ STATE("package", 3, HAS_PACKAGE_C3_C7, "package_c0") },
	{ STATE("package", 4, HAS_PACKAGE_C4, "package_c0") },
	{ STATE("package", 6, HAS_PACKAGE_STATES, "package_c0") },
	{ STATE("package", 7, HAS_PACKAGE_C3_C7, "package_c0") },
	{ STATE("package", 8, 0, NULL) },
	{ STATE("package", 10, 0, NULL) },
	{ 0 },
};

const struct pcm_figure pcm_energies[] = {
	{ .metric = "package_energy", .heading = "Proc Energy (Joules)", .style = STYLE_JOULES },
	{ .metric = "pp0_energy",
	  .heading = "Power Plane 0 Energy (Joules)",
	  .style = STYLE_JOULES,
	  .trait = HAS_POWER_PLANES },
	{ .metric = "pp1_energy",
	  .heading = "Power Plane 1 Energy (Joules)",
	  .style = STYLE_JOULES,
	  .trait = HAS_POWER_PLANES },
	{ .metric = "dram_energy", .heading = "DRAM Energy (Joules)", .style = STYLE_JOULES },
	{ 0 },
};

const struct pcm_figure pcm_system_energy[] = {
	{ .metric = "platform_energy",
	  .heading = "SYSTEM Energy (Joules)",
	  .style = STYLE_JOULES,
	  .trait = HAS_SYSTEM_ENERGY },
	{ 0 },
};

const struct pcm_figure pcm_uncore_figures[] = {
	{ .metric = MISS_LATENCY_METRIC,
	  .heading = "LLCRDMISSLAT (ns)",
	  .trait = HAS_MISS_LATENCY },
	{ .metric = "uncore_frequency", .heading = "UncFREQ (Ghz)", .trait = HAS_UNCORE_CLOCK },
	{ 0 },
};

static unsigned int traits_of(const struct pcm_run *run)
{
	return ((const struct pcm_core_layout *)run->layout)->traits;
}

static bool is_counted(const struct frame *frame, const struct row *row, const char *metric)
{
	int field = frame_find_field(frame, metric);

	return field >= 0 && frame->fields[field].shown && row->cells[field].present &&
	       !(row->cells[field].value.flags & VALUE_LACKING);
}

bool pcm_has_figure(const struct pcm_run *run, const struct frame *frame, const struct row *row,
		    const struct pcm_figure *figure)
{
	return (traits_of(run) & figure->trait) || is_counted(frame, row, figure->metric);
}

static double metric_value(struct pcm_run *run, const struct frame *frame, const struct row *row,
			   const struct pcm_figure *figure)
{
	if (figure->trait == HAS_PERSISTENT && (traits_of(run) & LACKS_NVDIMMS) &&
	    !is_counted(frame, row, figure->metric))
		return 0;
	if (figure->zero_with && !is_counted(frame, row, figure->metric))
		return isnan(pcm_value(run, frame, row, figure->zero_with)) ? NAN : 0;
	return pcm_value_less(run, frame, row, figure->metric, figure->less);
}

double pcm_figure_value(struct pcm_run *run, const struct frame *frame, const struct row *row,
			const struct pcm_figure *figure)
{
	static const double factors[] = {
		[STYLE_PLAIN] = 1,	   [STYLE_PERCENT] = 100,	[STYLE_MILLIONS] = 1e-6,
		[STYLE_BILLIONS] = 1e-9,   [STYLE_JOULES] = 1,		[STYLE_WHOLE_PERCENT] = 100,
		[STYLE_WHOLE_SHARE] = 100, [STYLE_KIBIBYTES] = 0x1p-10, [STYLE_MEBIBYTES] = 0x1p-20,
	};
	double value = metric_value(run, frame, row, figure);

	if (figure->style >= STYLE_MILLIONS && figure->style <= STYLE_JOULES)
		value = pcm_per_interval(run, frame, value);
	return value * factors[figure->style];
}

const struct uncore_dies *pcm_dies(const struct pcm_run *run)
{
	return &((const struct pcm_core_layout *)run->layout)->dies;
}

bool pcm_has_links(const struct frame *frame)
{
	size_t sockets = 0;

	for_each_row(frame, row)
		sockets += row_is(row, PCMON_SCOPE_SOCKET);
	return sockets > 1;
}

const char *pcm_link_kind(const struct frame *frame)
{
	for_each_row(frame, row)
		if (row_is(row, PCMON_SCOPE_LINK) && strncasecmp(row->name, "qpi", 3) == 0)
			return "QPI";
	return "UPI";
}

const struct row *pcm_next_core(const struct pcm_run *run, const struct frame *frame,
				const struct row *last)
{
	const char *chosen_cores = ((const struct pcm_core_layout *)run->layout)->cores;
	long after = last ? (long)row_number(last) : -1, least = LONG_MAX;
	const struct row *found = NULL;

	for_each_row(frame, row) {
		long number = row_is_cpu(row) ? (long)row_number(row) : -1;

		if (number > after && number < least &&
		    (!chosen_cores || cpu_list_has(chosen_cores, number))) {
			least = number;
			found = row;
		}
	}
	return run->flags & NO_CORES ? NULL : found;
}
