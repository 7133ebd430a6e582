// SPDX-License-Identifier: GPL-2.0-only
/* The figures of PCM's program pcm: its heading for each metric, and how to find them in a frame. */
#include <limits.h>

#include "cells.h"
#include "pcm_core.h"

const struct pcm_figure pcm_core_figures[] = {
	{ .metric = "exec", .heading = "EXEC", .style = STYLE_PLAIN },
	{ .metric = "ipc", .heading = "IPC", .style = STYLE_PLAIN },
	{ .metric = "freq", .heading = "FREQ", .style = STYLE_PLAIN },
	{ .metric = "afreq", .heading = "AFREQ", .style = STYLE_PLAIN },
	{ .metric = "cfreq", .heading = "CFREQ", .style = STYLE_PLAIN },
	{ .metric = "l3_misses", .heading = "L3MISS", .style = STYLE_MILLIONS },
	{ .metric = "l2_misses", .heading = "L2MISS", .style = STYLE_MILLIONS },
	{ .metric = "l3_hit_ratio", .heading = "L3HIT", .style = STYLE_PLAIN },
	{ .metric = "l2_hit_ratio", .heading = "L2HIT", .style = STYLE_PLAIN },
	{ .metric = "l3_mpi", .heading = "L3MPI", .style = STYLE_PLAIN },
	{ .metric = "l2_mpi", .heading = "L2MPI", .style = STYLE_PLAIN },
	{ 0 },
};

const struct pcm_figure pcm_memory_figures[] = {
	{ .metric = "memory_read", .heading = "READ", .style = STYLE_BILLIONS },
	{ .metric = "memory_write", .heading = "WRITE", .style = STYLE_BILLIONS },
	{ 0 },
};

const struct pcm_figure pcm_temperature[] = {
	{ .metric = HEADROOM_METRIC, .heading = "TEMP", .style = STYLE_PLAIN },
	{ 0 },
};

const struct pcm_figure pcm_cycle_figures[] = {
	{ .metric = "instructions", .heading = "INST", .style = STYLE_MILLIONS },
	{ .metric = "active_cycles", .heading = "ACYC", .style = STYLE_MILLIONS },
	{ .metric = "time_ticks", .heading = "TIME(ticks)", .style = STYLE_MILLIONS },
	{ .metric = "phys_ipc", .heading = "PhysIPC", .style = STYLE_PLAIN },
	{ .metric = "phys_ipc_percent", .heading = "PhysIPC%", .style = STYLE_PLAIN },
	{ .metric = "inst_nom", .heading = "INSTnom", .style = STYLE_PLAIN },
	{ .metric = "inst_nom_percent", .heading = "INSTnom%", .style = STYLE_PLAIN },
	{ 0 },
};

const struct pcm_figure pcm_upi_totals[] = {
	{ .metric = "upi_data_in", .heading = "TotalUPIin", .style = STYLE_MILLIONS },
	{ .metric = "upi_to_memory", .heading = "UPItoMC", .style = STYLE_PLAIN },
	{ .metric = "upi_traffic_out", .heading = "TotalUPIout", .style = STYLE_MILLIONS },
	{ 0 },
};

const struct pcm_figure pcm_qpi_totals[] = {
	{ .metric = "upi_data_in", .heading = "TotalQPIin", .style = STYLE_MILLIONS },
	{ .metric = "upi_to_memory", .heading = "QPItoMC", .style = STYLE_PLAIN },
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

const struct pcm_figure pcm_core_states[] = {
	{ .metric = "core_c0", .heading = "C0res%", .style = STYLE_PERCENT },
	{ .metric = "core_c1", .heading = "C1res%", .style = STYLE_PERCENT },
	{ .metric = "core_c3", .heading = "C3res%", .style = STYLE_PERCENT },
	{ .metric = "core_c6", .heading = "C6res%", .style = STYLE_PERCENT },
	{ .metric = "core_c7", .heading = "C7res%", .style = STYLE_PERCENT },
	{ 0 },
};

const struct pcm_figure pcm_package_states[] = {
	{ .metric = "package_c0", .heading = "C0res%", .style = STYLE_PERCENT },
	{ .metric = "package_c2", .heading = "C2res%", .style = STYLE_PERCENT },
	{ .metric = "package_c3", .heading = "C3res%", .style = STYLE_PERCENT },
	{ .metric = "package_c6", .heading = "C6res%", .style = STYLE_PERCENT },
	{ .metric = "package_c7", .heading = "C7res%", .style = STYLE_PERCENT },
	{ .metric = "package_c8", .heading = "C8res%", .style = STYLE_PERCENT },
	{ .metric = "package_c10", .heading = "C10res%", .style = STYLE_PERCENT },
	{ 0 },
};

const struct pcm_figure pcm_energies[] = {
	{ .metric = "package_energy", .heading = "Proc Energy (Joules)", .style = STYLE_JOULES },
	{ .metric = "pp0_energy",
	  .heading = "Power Plane 0 Energy (Joules)",
	  .style = STYLE_JOULES },
	{ .metric = "pp1_energy",
	  .heading = "Power Plane 1 Energy (Joules)",
	  .style = STYLE_JOULES },
	{ .metric = "dram_energy", .heading = "DRAM Energy (Joules)", .style = STYLE_JOULES },
	{ 0 },
};

bool pcm_has_figure(const struct frame *frame, const struct row *row,
		    const struct pcm_figure *figure)
{
	int field = frame_find_field(frame, figure->metric);

	return field >= 0 && frame->fields[field].shown && row->cells[field].present &&
	       !(row->cells[field].value.flags & VALUE_LACKING);
}

double pcm_figure_value(struct pcm_run *run, const struct frame *frame, const struct row *row,
			const struct pcm_figure *figure)
{
	static const double factors[] = {
		[STYLE_PLAIN] = 1,	 [STYLE_PERCENT] = 100, [STYLE_MILLIONS] = 1e-6,
		[STYLE_BILLIONS] = 1e-9, [STYLE_JOULES] = 1,	[STYLE_WHOLE_PERCENT] = 100
	};
	double value = pcm_value(run, frame, row, figure->metric);

	if (figure->style >= STYLE_MILLIONS && figure->style <= STYLE_JOULES)
		value = pcm_per_interval(run, frame, value);
	return value * factors[figure->style];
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
	const char *chosen_cores = run->layout;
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
