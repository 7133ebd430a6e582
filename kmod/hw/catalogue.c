// SPDX-License-Identifier: GPL-2.0-only

#include <linux/string.h>

#include "catalogue.h"
#include "inventory.h"

/* A machine that cannot count at all still tells what its CPU would offer. */
static bool is_offered(const struct cpudb_box_type *type)
{
	return pcmon_machine.support != PCMON_SUPPORT_OK || pcmon_machine_has_type(type);
}

/* Moves to the next metric, or to the first if the recipe is zeroed. */
static bool advance(struct pcmon_metric_def *metric_def, unsigned int *next_set)
{
	const struct cpudb_event *event = metric_def->events + metric_def->event_count;

	if (!pcmon_machine.cpu_model)
		return false;
	while (!event || !event->metric) {
		const struct cpudb_box_probe *set = pcmon_machine.cpu_model->sets[(*next_set)++];

		if (!set)
			return false;
		metric_def->type = set->type;
		event = is_offered(set->type) ? set->type->events : NULL;
	}
	metric_def->events = event;
	metric_def->event_count = 1;
	while (event[metric_def->event_count].metric == event->metric)
		metric_def->event_count++;
	return true;
}

bool pcmon_catalogue_at(unsigned int position, struct pcmon_metric_def *metric_def)
{
	unsigned int next_set = 0;

	*metric_def = (struct pcmon_metric_def){};
	while (advance(metric_def, &next_set))
		if (!position--)
			return true;
	return false;
}

bool pcmon_catalogue_find(const char *name, struct pcmon_metric_def *metric_def)
{
	unsigned int next_set = 0;

	*metric_def = (struct pcmon_metric_def){};
	while (advance(metric_def, &next_set))
		if (!strcmp(metric_def->events->metric->name, name))
			return true;
	return false;
}

const struct cpudb_box_type *pcmon_catalogue_raw_type(const char *name)
{
	const struct cpudb_box_probe *const *set;

	for (set = pcmon_machine.cpu_model->sets; *set; set++)
		if (!strcmp((*set)->type->name, name) && (*set)->type->raw_config &&
		    pcmon_machine_has_type((*set)->type))
			return (*set)->type;
	return NULL;
}
