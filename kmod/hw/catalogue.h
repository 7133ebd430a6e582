/* SPDX-License-Identifier: GPL-2.0-only */
/* The metrics: what each means on any CPU, and which of them this CPU's tables can count. */
#ifndef PCMON_CATALOGUE_H
#define PCMON_CATALOGUE_H

#include "cpudb/cpudb.h"

#define PCMON_METRIC_NAME_SIZE 64

/* A metric as this CPU counts it: the sum of some events, on each box of a type. */
struct pcmon_metric_def {
	const struct cpudb_box_type *type;
	const struct cpudb_event *events;
	unsigned int event_count;
};

bool pcmon_catalogue_at(unsigned int position, struct pcmon_metric_def *metric_def);
bool pcmon_catalogue_find(const char *name, struct pcmon_metric_def *metric_def);

/* The type of box with this name, if the machine has one and it takes raw events; or else NULL. */
const struct cpudb_box_type *pcmon_catalogue_raw_type(const char *name);

#endif
