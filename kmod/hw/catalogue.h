/* SPDX-License-Identifier: GPL-2.0-only */
/* The catalogue is the list of the metrics that this machine can count. */
#ifndef PCMON_CATALOGUE_H
#define PCMON_CATALOGUE_H

#include "cpudb/cpudb.h"

#define PCMON_METRIC_NAME_SIZE 64

/**
 * struct pcmon_metric_def - how this CPU counts one metric
 * @type: The metric is counted on each box of this type.
 * @events: The events whose sum is the metric. They all have the same metric and the same scale.
 * @event_count: The number of those events.
 */
struct pcmon_metric_def {
	const struct cpudb_box_type *type;
	const struct cpudb_event *events;
	unsigned int event_count;
};

/* These look a metric up by its position in the catalogue or by its name. False means not found. */
bool pcmon_catalogue_at(unsigned int position, struct pcmon_metric_def *metric_def);
bool pcmon_catalogue_find(const char *name, struct pcmon_metric_def *metric_def);

/* Returns the box type with this name if the machine has it and it takes raw events, or NULL. */
const struct cpudb_box_type *pcmon_catalogue_raw_type(const char *name);

/* Returns the divisor of the metric's scale on this machine, which is never 0. */
u64 pcmon_metric_divisor(const struct pcmon_metric_def *metric_def);

#endif
