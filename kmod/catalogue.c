// SPDX-License-Identifier: GPL-2.0-only

#include <linux/string.h>

#include "machine.h"

#define PCIE_BYTES(metric, meaning)                  \
	const struct pcmon_metric pcmon_##metric = { \
		.name = #metric,                     \
		.group = "pcie",                     \
		.unit = "B",                         \
		.description = meaning,              \
		.scope = PCMON_SCOPE_PORT,           \
	}

PCIE_BYTES(inbound_write, "the device writes memory: a disk read, a packet received");
PCIE_BYTES(inbound_read, "the device reads memory: a disk write, a packet sent");
PCIE_BYTES(outbound_write, "the CPU writes the device's registers or memory");
PCIE_BYTES(outbound_read, "the CPU reads the device's registers or memory");

/* Moves to the next metric, or to the first if the recipe is zeroed. */
static bool advance(struct pcmon_recipe *recipe, unsigned int *type)
{
	const struct pcmon_event *event = recipe->events + recipe->event_count;

	if (!pcmon_machine.generation)
		return false;
	while (!event || !event->metric) {
		recipe->type = pcmon_machine.generation->types[(*type)++];
		if (!recipe->type)
			return false;
		event = recipe->type->events;
	}
	recipe->events = event;
	recipe->event_count = 1;
	while (event[recipe->event_count].metric == event->metric)
		recipe->event_count++;
	return true;
}

bool pcmon_catalogue_at(unsigned int position, struct pcmon_recipe *recipe)
{
	unsigned int type = 0;

	*recipe = (struct pcmon_recipe){};
	while (advance(recipe, &type))
		if (!position--)
			return true;
	return false;
}

bool pcmon_catalogue_find(const char *name, struct pcmon_recipe *recipe)
{
	unsigned int type = 0;

	*recipe = (struct pcmon_recipe){};
	while (advance(recipe, &type))
		if (!strcmp(recipe->events->metric->name, name))
			return true;
	return false;
}
