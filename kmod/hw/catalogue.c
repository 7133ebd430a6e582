// SPDX-License-Identifier: GPL-2.0-only

#include <linux/string.h>

#include "machine.h"

/* A machine that cannot count at all still tells what its CPU would offer. */
static bool is_offered(const struct pcmon_box_type *type)
{
	return pcmon_machine.support != PCMON_SUPPORT_OK || pcmon_machine_has_type(type);
}

/* Moves to the next metric, or to the first if the recipe is zeroed. */
static bool advance(struct pcmon_recipe *recipe, unsigned int *next_set)
{
	const struct pcmon_event *event = recipe->events + recipe->event_count;

	if (!pcmon_machine.generation)
		return false;
	while (!event || !event->metric) {
		const struct pcmon_box_set *set = pcmon_machine.generation->sets[(*next_set)++];

		if (!set)
			return false;
		recipe->type = set->type;
		event = is_offered(set->type) ? set->type->events : NULL;
	}
	recipe->events = event;
	recipe->event_count = 1;
	while (event[recipe->event_count].metric == event->metric)
		recipe->event_count++;
	return true;
}

bool pcmon_catalogue_at(unsigned int position, struct pcmon_recipe *recipe)
{
	unsigned int next_set = 0;

	*recipe = (struct pcmon_recipe){};
	while (advance(recipe, &next_set))
		if (!position--)
			return true;
	return false;
}

bool pcmon_catalogue_find(const char *name, struct pcmon_recipe *recipe)
{
	unsigned int next_set = 0;

	*recipe = (struct pcmon_recipe){};
	while (advance(recipe, &next_set))
		if (!strcmp(recipe->events->metric->name, name))
			return true;
	return false;
}
