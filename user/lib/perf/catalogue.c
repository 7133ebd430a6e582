// SPDX-License-Identifier: LGPL-2.1-or-later
/* Walks the events of the box types that have a PMU. See catalogue.h. */
#include <inttypes.h>
#include <string.h>

#include "catalogue.h"
#include "last_error.h"
#include "util.h"

/* Linux gives all energy in units of 2^-32 J, whatever the CPU's own unit is. */
#define ENERGY_DIVISOR BIT(32)
/* Set in the group id of a raw event. No group in the CPU tables has this bit. */
#define RAW_GROUP (1U << 31)

static const struct cpudb_metric raw_metric = { .name = "raw", .scope = PCMON_SCOPE_BOX };

static bool step(struct perf_metric *metric)
{
	const struct cpudb_event *event =
		metric->events ? metric->events + metric->event_count : NULL;

	while (!event || !event->metric) {
		const struct cpudb_box_probe *probe =
			perf_machine.model ? perf_machine.model->probes[metric->next_probe] : NULL;

		if (!probe)
			return false;
		metric->next_probe++;
		event = perf_count_boxes(NULL, probe->type) ? probe->type->events : NULL;
	}
	metric->type =
		event->counted_on ?: perf_machine.model->probes[metric->next_probe - 1]->type;
	metric->events = event;
	metric->event_count = 1;
	while (event[metric->event_count].metric == event->metric)
		metric->event_count++;
	return true;
}

bool perf_metric_next(struct perf_metric *metric)
{
	while (step(metric))
		if (perf_count_boxes(NULL, metric->type) &&
		    cpudb_event_suits(metric->events, perf_machine.has_nvdimms))
			return true;
	return false;
}

int perf_metric_find(const char *name, struct perf_metric *metric)
{
	*metric = (struct perf_metric){ 0 };
	while (perf_metric_next(metric))
		if (strcmp(metric->events->metric->name, name) == 0)
			return 0;
	return pcmon_fail(EINVAL, "perf has no metric \"%s\" on this machine", name);
}

static const struct cpudb_box_type *find_raw_type(const char *name)
{
	const struct perf_box *box;

	STAILQ_FOREACH(box, &perf_machine.boxes, list)
		if (box->type->raw_config && !cpudb_is_bank(box->type) &&
		    strcmp(box->type->name, name) == 0)
			return box->type;
	return NULL;
}

int perf_metric_make_raw(const struct pcmon_raw_event *raw, uint32_t serial,
			 struct cpudb_event *event, struct perf_metric *metric)
{
	const struct cpudb_box_type *type = find_raw_type(raw->box_type);

	if (!type)
		return pcmon_fail(EINVAL, "perf has no box of type \"%s\" on this machine",
				  raw->box_type);
	*event = (struct cpudb_event){
		.metric = &raw_metric,
		.config = raw->config,
		.filter = raw->filter,
		.filter_mask = raw->filter | raw->filter_mask,
		.counters = raw->counters,
		.group_id = raw->group ? RAW_GROUP | serial << 8 | (raw->group & 0xff) : 0,
		.own_type_only = true,
	};
	*metric = (struct perf_metric){ .type = type, .events = event, .event_count = 1 };
	if (event->config & ~type->raw_config)
		return pcmon_fail(EINVAL,
				  "bits %#" PRIx64 " of the control select no event on a %s box",
				  event->config & ~type->raw_config, type->name);
	if (event->filter_mask & ~type->raw_filter)
		return pcmon_fail(EINVAL, "a %s box has no filter bits %#" PRIx64, type->name,
				  event->filter_mask & ~type->raw_filter);
	if (!event->config && !type->enable)
		return pcmon_fail(EINVAL, "a control of 0 stops a %s counter", type->name);
	if (!cpudb_event_counters(type, event))
		return pcmon_fail(EINVAL, "none of those %s counters can count %#" PRIx64,
				  type->name, event->config);
	return 0;
}

static uint64_t divisor_of(const struct perf_metric *metric)
{
	switch (metric->events->probed_divisor) {
	case CPUDB_DIVISOR_BOXES:
		return perf_count_boxes(STAILQ_FIRST(&perf_machine.sockets), metric->type);
	case CPUDB_DIVISOR_TSC_RATE:
		perf_measure_tsc();
		return perf_machine.tsc_hz;
	default:
		return metric->type->perf_event ? ENERGY_DIVISOR : metric->events->divisor;
	}
}

struct pcmon_metric perf_metric_describe(const struct perf_metric *metric)
{
	const struct cpudb_event *event = metric->events;

	return (struct pcmon_metric){
		.present = BIT(PCMON_A_METRIC_MAX + 1) - 2,
		.scale_numerator = event->scale ?: 1,
		.scale_denominator = divisor_of(metric) ?: 1,
		.name = event->metric->name,
		.group = event->metric->group,
		.unit = event->metric->unit,
		.description = event->metric->description,
		.scope = event->metric->scope,
		.flags = event->flags,
	};
}

bool perf_metric_needs_map(const struct perf_metric *metric)
{
	return metric->type->scope == PCMON_SCOPE_STACK ||
	       metric->events->metric->scope == PCMON_SCOPE_STACK;
}
