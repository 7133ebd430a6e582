/* SPDX-License-Identifier: GPL-2.0-only */
/* The metrics: what each means on any CPU, and which of them this CPU's tables can count. */
#ifndef PCMON_CATALOGUE_H
#define PCMON_CATALOGUE_H

#include <linux/pcmon.h>
#include <linux/types.h>

#define PCMON_METRIC_NAME_SIZE 64

struct pcmon_metric {
	const char *name;
	const char *group;
	const char *unit;
	const char *description;
	enum pcmon_scope scope;
};

/* A metric as this CPU counts it: the sum of some events, on each box of a type. */
struct pcmon_recipe {
	const struct pcmon_box_type *type;
	const struct pcmon_event *events;
	unsigned int event_count;
};

bool pcmon_catalogue_at(unsigned int position, struct pcmon_recipe *recipe);
bool pcmon_catalogue_find(const char *name, struct pcmon_recipe *recipe);

#endif
