// SPDX-License-Identifier: GPL-2.0-only
/* Computes the figures of pcm-memory from a frame's metrics. */
#include <math.h>

#include "cells.h"
#include "pcm_memory_layouts.h"
#include "run.h"

#define MILLION 1e6
#define LINE_BYTES 64

/* The metric of each source of bytes, and a part of that metric that the source leaves out. */
static const struct {
	enum memory_source source;
	const char *metric, *less;
} byte_sources[] = {
	{ .source = FROM_DRAM_READS, .metric = "memory_read", .less = "hbm_read" },
	{ .source = FROM_DRAM_WRITES, .metric = "memory_write", .less = "hbm_write" },
	{ .source = FROM_HBM_READS, .metric = "hbm_read" },
	{ .source = FROM_HBM_WRITES, .metric = "hbm_write" },
	{ .source = FROM_PMM_READS, .metric = "pmem_read" },
	{ .source = FROM_PMM_WRITES, .metric = "pmem_write" },
	{ .source = FROM_CXL_READS, .metric = "cxl_memory_read" },
	{ .source = FROM_CXL_WRITES, .metric = "cxl_memory_write" },
	{ .source = FROM_CXL_TO_HOST, .metric = "cxl_cache_to_host" },
	{ .source = FROM_CXL_TO_DEVICE, .metric = "cxl_cache_to_device" },
};

void memory_request_bytes(struct pcm_run *run, unsigned int sources)
{
	for (size_t i = 0; i < ARRAY_SIZE(byte_sources); i++)
		if (sources & byte_sources[i].source)
			pcm_request_metric(run, byte_sources[i].metric);
}

static bool has_metric(const struct frame *frame, const struct row *row, const char *metric)
{
	int field = frame_find_field(frame, metric);

	return row && field >= 0 && row->cells[field].present;
}

/* The sum leaves out a kind of memory that the row lacks. It is NaN if the row has none of them. */
static double megabytes(struct pcm_run *run, const struct frame *frame, const struct row *row,
			unsigned int sources)
{
	double sum = 0;
	bool any = false;

	for (size_t i = 0; i < ARRAY_SIZE(byte_sources); i++) {
		const char *metric = byte_sources[i].metric;

		if (!(sources & byte_sources[i].source) || !has_metric(frame, row, metric))
			continue;
		sum += pcm_value_less(run, frame, row, metric, byte_sources[i].less);
		any = true;
	}
	return any ? pcm_per_second(frame, sum) / MILLION : NAN;
}

static double rate_of(struct pcm_run *run, const struct frame *frame, const struct row *row,
		      const char *metric)
{
	return pcm_per_second(frame, pcm_value(run, frame, row, metric));
}

/*
 * A miss reads a line of persistent memory, and a dirty one also writes a line back. With CXL
 * memory, every miss swaps two lines.
 */
static double cache_value(struct pcm_run *run, const struct frame *frame, const struct row *row,
			  unsigned int source)
{
	double hits = rate_of(run, frame, row, HITS_METRIC) / MILLION;
	double dirty = rate_of(run, frame, row, DIRTY_MISSES_METRIC) / MILLION;
	double misses = rate_of(run, frame, row, CLEAN_MISSES_METRIC) / MILLION + dirty;
	double cached = (misses + dirty) * LINE_BYTES, direct, dram;

	switch (source) {
	case FROM_CACHE_HIT_RATE:
		return hits + misses == 0 ? 0 : hits / (hits + misses);
	case FROM_CACHE_HITS:
		return hits;
	case FROM_CACHE_MISSES:
		return misses;
	case FROM_SWAPPED_BYTES:
		return misses * 2 * LINE_BYTES;
	case FROM_CACHED_SHARE:
		dram = megabytes(run, frame, row, FROM_DRAM);
		return dram == 0 ? NAN : cached / dram;
	case FROM_DIRECT_BYTES:
		direct = megabytes(run, frame, row, FROM_PMM) - cached;
		return direct < 0 ? 0 : direct;
	default:
		return cached;
	}
}

double memory_value(struct pcm_run *run, const struct frame *frame, const struct row *row,
		    unsigned int source)
{
	const struct memory_layout *layout = run->layout;

	if (layout->lacks_far_memory && !(source & ~FROM_FAR_MEMORY))
		return 0;
	if (source == FROM_PARTIAL_WRITES)
		return rate_of(run, frame, row, PARTIAL_WRITES_METRIC);
	if (source & (FROM_HITS | FROM_MISSES))
		return cache_value(run, frame, row, source);
	return megabytes(run, frame, row, source);
}
