/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The metrics that this machine can count through perf, and the checks of a raw event. */
#ifndef PCMON_PERF_CATALOGUE_H
#define PCMON_PERF_CATALOGUE_H

#include "machine.h"

/* A metric is the sum of @event_count events on boxes of one type. */
struct perf_metric {
	const struct cpudb_box_type *type;
	const struct cpudb_event *events;
	unsigned int event_count;
	unsigned int next_probe; /* where perf_metric_next() goes on after this type */
};

/* Moves @metric to the next metric, or to the first if it is zeroed. Returns false at the end. */
bool perf_metric_next(struct perf_metric *metric);
/* Returns 0, or fails with a message. */
int perf_metric_find(const char *name, struct perf_metric *metric);
/* Fills in @event and @metric, which points to it. Returns 0, or fails with a message. */
int perf_metric_make_raw(const struct pcmon_raw_event *raw, uint32_t serial,
			 struct cpudb_event *event, struct perf_metric *metric);
/* Describes a metric. Its strings are static. */
struct pcmon_metric perf_metric_describe(const struct perf_metric *metric);
/* Whether the rows of the metric are stacks or ports. */
bool perf_metric_needs_map(const struct perf_metric *metric);

#endif
