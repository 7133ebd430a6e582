// SPDX-License-Identifier: GPL-2.0-only
/* Spells the events of cpudb/ field by field. See metric_events.h. */
#include "metric_events.h"
#include "cpudb/box_probe.h"
#include "cpudb/format.h"

/* Gathers the bits of @word that @mask selects into one number. */
static uint64_t extract(uint64_t word, uint64_t mask)
{
	uint64_t value = 0;

	for (uint64_t bit = 1; mask; mask &= mask - 1, bit <<= 1)
		if (word & mask & -mask)
			value |= bit;
	return value;
}

/* Appends a term for each field that has some of the bits. Returns the bits that no field has. */
static uint64_t add_terms(struct text *terms, const struct cpudb_bit_field *field, uint64_t bits,
			  const struct cpudb_bit_field *replacing)
{
	for (; field && field->name; field++) {
		const struct cpudb_bit_field *used = field;

		for (const struct cpudb_bit_field *own = replacing; own && own->name; own++)
			if (strcmp(own->name, field->name) == 0)
				used = own;
		if (used->in_filter || !(bits & used->mask))
			continue;
		text_printf(terms, "%s%s=0x%llx", terms->length ? "," : "", used->name,
			    (unsigned long long)extract(bits, used->mask));
		bits &= ~used->mask;
	}
	return bits;
}

static void add_event(struct text *text, const struct cpudb_box_type *type,
		      const struct cpudb_event *event)
{
	const struct cpudb_bit_field *own = type->format ? type->format->fields : NULL;
	uint64_t config = cpudb_event_config(type, event, 0), rest;
	struct text terms = { 0 };

	rest = add_terms(&terms, cpudb_common_fields, config, own);
	rest = add_terms(&terms, own, rest, NULL);
	if (rest || !config)
		text_printf(text, "%s/config=0x%llx", type->name, (unsigned long long)config);
	else
		text_printf(text, "%s/%s", type->name, text_string(&terms));
	for (unsigned int i = 0; i < CPUDB_MAX_FILTERS; i++)
		if ((uint32_t)(event->filter >> 32 * i))
			text_printf(text, ",filter%u=0x%x", i, (uint32_t)(event->filter >> 32 * i));
	text_add(text, "/");
	text_free(&terms);
}

void metric_events_add(struct text *text, const struct cpudb_model *model, const char *metric)
{
	const char *separator = "";

	for (size_t i = 0; model && model->probes[i]; i++) {
		const struct cpudb_box_probe *probe = model->probes[i];
		const struct cpudb_box_type *type = probe->type;

		for (const struct cpudb_event *event = type->events; event && event->metric;
		     event++) {
			if (strcmp(event->metric->name, metric) != 0)
				continue;
			text_add(text, separator);
			separator = " + ";
			if (type->layout.control_bytes)
				add_event(text, event->counted_on ?: type, event);
			else if (type->access == CPUDB_ACCESS_MSR)
				text_printf(text, "MSR 0x%x", probe->msr);
			else
				text_printf(text, "a free-running counter of each %s", type->name);
		}
	}
}
