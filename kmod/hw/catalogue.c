// SPDX-License-Identifier: GPL-2.0-only
/*
 * Makes the catalogue from the CPU model's tables. Nothing is stored: each look-up walks the events
 * of the box types that the probes have found.
 */

#include <linux/string.h>

#include "cpudb/box_probe.h"
#include "intel/power.h"
#include "catalogue.h"
#include "inventory.h"

/* A machine that cannot count at all still lists what its CPU would offer. */
static bool is_offered(const struct cpudb_box_type *type)
{
	return pcmon_machine.support != PCMON_SUPPORT_OK || pcmon_machine_has_type(type);
}

/*
 * Moves @metric_def to the next metric, or to the first if it is zeroed. @next_probe is the
 * position of the box type to go on with when the present type has no more events.
 */
static bool step(struct pcmon_metric_def *metric_def, unsigned int *next_probe)
{
	const struct cpudb_event *event = metric_def->events + metric_def->event_count;

	if (!pcmon_machine.cpu_model)
		return false;
	while (!event || !event->metric) {
		const struct cpudb_box_probe *probe =
			pcmon_machine.cpu_model->probes[(*next_probe)++];

		if (!probe)
			return false;
		event = is_offered(probe->type) ? probe->type->events : NULL;
	}
	metric_def->type =
		event->counted_on ?: pcmon_machine.cpu_model->probes[*next_probe - 1]->type;
	metric_def->events = event;
	metric_def->event_count = 1;
	while (event[metric_def->event_count].metric == event->metric)
		metric_def->event_count++;
	return true;
}

static bool can_be_counted(const struct pcmon_metric_def *metric_def)
{
	const struct cpudb_event *event = metric_def->events;

	if (!cpudb_event_suits(event, pcmon_machine.has_nvdimms))
		return false;
	return !event->counted_on || is_offered(event->counted_on);
}

static bool advance(struct pcmon_metric_def *metric_def, unsigned int *next_probe)
{
	while (step(metric_def, next_probe))
		if (can_be_counted(metric_def))
			return true;
	return false;
}

bool pcmon_catalogue_at(unsigned int position, struct pcmon_metric_def *metric_def)
{
	unsigned int next_probe = 0;

	*metric_def = (struct pcmon_metric_def){};
	while (advance(metric_def, &next_probe))
		if (!position--)
			return true;
	return false;
}

bool pcmon_catalogue_find(const char *name, struct pcmon_metric_def *metric_def)
{
	unsigned int next_probe = 0;

	*metric_def = (struct pcmon_metric_def){};
	while (advance(metric_def, &next_probe))
		if (!strcmp(metric_def->events->metric->name, name))
			return true;
	return false;
}

const struct cpudb_box_type *pcmon_catalogue_raw_type(const char *name)
{
	const struct cpudb_box_probe *const *probe;

	for (probe = pcmon_machine.cpu_model->probes; *probe; probe++)
		if (!strcmp((*probe)->type->name, name) && (*probe)->type->raw_config &&
		    pcmon_machine_has_type((*probe)->type))
			return (*probe)->type;
	return NULL;
}

/* All sockets are alike, but one that has never been online has no boxes yet. */
static unsigned int boxes_in_a_socket(const struct cpudb_box_type *type)
{
	const struct pcmon_socket *socket;
	const struct pcmon_box *box;
	unsigned int most = 0;

	pcmon_for_each_socket(socket) {
		unsigned int count = 0;

		pcmon_for_each_box(box, socket)
			count += box->type == type && !box->missing;
		most = max(most, count);
	}
	return most;
}

u64 pcmon_metric_divisor(const struct pcmon_metric_def *metric_def)
{
	const struct cpudb_event *event = metric_def->events;
	u64 divisor = event->divisor;

	if (event->probed_divisor == CPUDB_DIVISOR_BOXES)
		divisor = boxes_in_a_socket(metric_def->type);
	else if (event->probed_divisor != CPUDB_DIVISOR_IN_TABLE)
		divisor = pcmon_probed_divisor(event->probed_divisor);
	return divisor ?: 1;
}
