// SPDX-License-Identifier: GPL-2.0-only
/* Parses pcm-iio's event file. Each line is one event, as KEY=VALUE items with commas between. */
#include <ctype.h>
#include <errno.h>
#include <strings.h>

#include "cpudb/box_probe.h"
#include "cpudb/models.h"
#include "events/event.h"
#include "events/words.h"
#include "pcm_iio_file.h"
#include "util/memory.h"
#include "util/message.h"
#include "util/utf8.h"

#define LAST_COUNTER 3

/* A key without a field does not change what PCM counts. */
static const struct {
	const char *key, *field;
} control_keys[] = {
	{ .key = "ev_sel", .field = "event" },
	{ .key = "umask", .field = "umask" },
	{ .key = "edge_det", .field = "edge" },
	{ .key = "invert", .field = "inv" },
	{ .key = "thresh", .field = "thresh" },
	{ .key = "ch_mask", .field = "ch_mask" },
	{ .key = "fc_mask", .field = "fc_mask" },
	{ .key = "en" },
	{ .key = "reset" },
	{ .key = "overflow_enable" },
	{ .key = "opcode" },
	{ .key = "ignored" },
};

/* What a line has said so far. The strings point into it. */
struct definition {
	const struct cpu_id *cpu;
	struct event event;
	const char *heading, *label;
	uint64_t counter, multiplier, divider;
};

/* As in PCM, a leading 0 makes a number octal. */
static bool take_number(const char *key, const char *value, uint64_t *number, struct text *why)
{
	char *end;

	errno = 0;
	*number = strtoull(value, &end, 0);
	if (strchr(value, '='))
		return refuse(why, "the items of a line need commas between them");
	return (isdigit((unsigned char)*value) && !*end && !errno) ||
	       refuse(why, "%s= takes a whole number, not '%s'", key, value);
}

static bool take_control(struct event *event, const char *key, const char *value, struct text *why)
{
	uint64_t number;

	for (size_t i = 0; i < ARRAY_SIZE(control_keys); i++)
		if (strcasecmp(key, control_keys[i].key) == 0)
			return take_number(key, value, &number, why) &&
			       (!control_keys[i].field ||
				event_set_field(event, control_keys[i].field, number, why));
	refuse(why, "'%s' is not one of the keys hname, vname, unit, ctr, multiplier, divider",
	       key);
	for (size_t i = 0; i < ARRAY_SIZE(control_keys); i++)
		text_printf(why, ", %s", control_keys[i].key);
	return false;
}

static bool take_item(struct definition *definition, char *item, struct text *why)
{
	const char *key = trim(strsep(&item, "=")), *value = item ? trim(item) : NULL;

	if (!value)
		return !*key || refuse(why, "'%s' is not KEY=VALUE", key);
	if (!*value)
		return true;
	if (strcasecmp(key, "hname") == 0)
		definition->heading = value;
	else if (strcasecmp(key, "vname") == 0)
		definition->label = value;
	else if (strcasecmp(key, "unit") == 0)
		return strcasecmp(value, "iio") == 0 ||
		       refuse(why, "unit= takes only iio, not '%s'", value);
	else if (strcasecmp(key, "ctr") == 0)
		return take_number(key, value, &definition->counter, why);
	else if (strcasecmp(key, "multiplier") == 0)
		return take_number(key, value, &definition->multiplier, why);
	else if (strcasecmp(key, "divider") == 0)
		return take_number(key, value, &definition->divider, why);
	else
		return take_control(&definition->event, key, value, why);
	return true;
}

/*
 * PCM's own files put some events on a counter that cannot count them. So where the right counters
 * for an event are known, the module chooses one of those.
 */
static uint32_t counters_of(const struct definition *definition)
{
	const struct cpudb_model *model = cpu_model_of(definition->cpu);
	const struct cpudb_event event = { .config = definition->event.config };

	for (size_t i = 0; model->probes[i]; i++)
		if (strcmp(model->probes[i]->type->name, "iio") == 0 &&
		    cpudb_event_constraint(model->probes[i]->type, &event))
			return 0;
	return UINT32_C(1) << definition->counter;
}

static bool add_event(struct iio_file *file, const struct definition *definition, struct text *why)
{
	struct iio_file_event *event = &file->events[file->count];

	if (file->count == MAX_BOX_EVENTS)
		return refuse(why, "a file may have at most %d events", MAX_BOX_EVENTS);
	*event = (struct iio_file_event){
		.heading = printable_copy(definition->heading),
		.label = printable_copy(definition->label),
		.metric = format_string("event%zu", ++file->count),
		.column = file->columns,
		.scale = (double)definition->multiplier / (double)definition->divider,
		.request = { .box_type = "iio",
			     .config = definition->event.config,
			     .counters = counters_of(definition) },
	};
	for (const struct iio_file_event *other = file->events; other < event; other++) {
		if (strcmp(other->heading, event->heading) != 0)
			continue;
		if (strcmp(other->label, event->label) == 0)
			return refuse(why, "the column '%s' already has a row '%s'", event->heading,
				      event->label);
		event->column = other->column;
		event->row++;
	}
	file->columns += event->column == file->columns;
	file->rows += event->row == file->rows;
	return true;
}

static bool take_event(struct iio_file *file, const struct cpu_id *cpu, char *line,
		       struct text *why)
{
	struct definition definition = {
		.cpu = cpu,
		.event.unit = unit_find(cpu, "iio"),
		.multiplier = 1,
		.divider = 1,
	};

	if (!definition.event.unit)
		return refuse(why, "the stacks of this CPU take no raw events");
	while (line)
		if (!take_item(&definition, strsep(&line, ","), why))
			return false;
	if (!(definition.event.config_given & CODE_BITS))
		return refuse(why, "the event needs ev_sel=");
	if (!definition.heading || !definition.label)
		return refuse(why, "the event needs hname= for its column, and vname= for its row");
	if (definition.counter > LAST_COUNTER)
		return refuse(why, "ctr= takes a number from 0 to %d", LAST_COUNTER);
	if (!definition.divider)
		return refuse(why, "divider= cannot be 0");
	return event_finish(&definition.event, NULL, why) && add_event(file, &definition, why);
}

bool iio_file_parse(struct iio_file *file, const struct cpu_id *cpu, const char *name,
		    const struct text *content, struct text *why)
{
	struct lines lines = lines_of(content->data, content->length);
	struct text line = { 0 }, fault = { 0 };
	bool good = content->length <= MAX_OPCODE_FILE ||
		    refuse(&fault, "the file is over %d MiB", MAX_OPCODE_FILE >> 20);

	while (good && lines_next(&lines, &line)) {
		const char *equals = strchr(line.data, '='), *comment = strchr(line.data, '#');

		if (strlen(line.data) != line.length)
			good = refuse(&fault,
				      "this is not text, or it is UTF-16; save it as UTF-8");
		else if (equals && !comment)
			good = take_event(file, cpu, line.data, &fault);
		else if (equals && equals < comment)
			note("%s:%u: as in PCM, a line with a '#' anywhere in it is left out", name,
			     lines.number);
	}
	if (good && !file->count)
		good = refuse(&fault, "the file names no event");
	if (!good)
		text_printf(why, "%s:%u: %s", name, lines.number ?: 1, text_string(&fault));
	text_free(&line);
	text_free(&fault);
	return good;
}

void iio_file_release(struct iio_file *file)
{
	for (size_t i = 0; i < file->count; i++) {
		free(file->events[i].heading);
		free(file->events[i].label);
		free(file->events[i].metric);
	}
	file->count = file->columns = file->rows = 0;
}

const struct iio_file_event *iio_file_find(const struct iio_file *file, size_t row, size_t column)
{
	for (size_t i = 0; i < file->count; i++)
		if (file->events[i].row == row && file->events[i].column == column)
			return &file->events[i];
	return NULL;
}
