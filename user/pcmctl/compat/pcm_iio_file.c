// SPDX-License-Identifier: GPL-2.0-only
/* Turns the lines of pcm-iio's event file into raw events, and arranges them in a table. */
#include <strings.h>

#include "cpudb/box_probe.h"
#include "cpudb/models.h"
#include "events/event.h"
#include "events/words.h"
#include "pcm_iio_file.h"
#include "util/memory.h"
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

/* @event has the control bits that the current line has set so far. */
struct parser {
	struct iio_file *file;
	const struct cpu_id *cpu;
	struct event event;
};

static bool take_control(struct event *event, const char *key, const char *value, struct text *why)
{
	uint64_t number;

	for (size_t i = 0; i < ARRAY_SIZE(control_keys); i++)
		if (strcasecmp(key, control_keys[i].key) == 0)
			return opcode_take_number(key, value, &number, why) &&
			       (!control_keys[i].field ||
				event_set_field(event, control_keys[i].field, number, why));
	refuse(why, "'%s' is not one of the keys hname, vname, unit, ctr, multiplier, divider",
	       key);
	for (size_t i = 0; i < ARRAY_SIZE(control_keys); i++)
		text_printf(why, ", %s", control_keys[i].key);
	return false;
}

static bool take_item(void *context, const char *key, const char *value, struct text *why)
{
	struct parser *parser = context;

	if (!parser->event.unit)
		return refuse(why, "the stacks of this CPU take no raw events");
	if (strcasecmp(key, "unit") == 0)
		return strcasecmp(value, "iio") == 0 ||
		       refuse(why, "unit= takes only iio, not '%s'", value);
	return take_control(&parser->event, key, value, why);
}

/*
 * PCM's own files put some events on a counter that cannot count them. So where the right counters
 * for an event are known, the module chooses one of those.
 */
static uint32_t counters_of(const struct parser *parser, const struct opcode_line *line)
{
	const struct cpudb_model *model = cpu_model_of(parser->cpu);
	const struct cpudb_event event = { .config = parser->event.config };

	for (size_t i = 0; model->probes[i]; i++)
		if (strcmp(model->probes[i]->type->name, "iio") == 0 &&
		    cpudb_event_constraint(model->probes[i]->type, &event))
			return 0;
	return UINT32_C(1) << line->counter;
}

static bool add_event(const struct parser *parser, const struct opcode_line *line, struct text *why)
{
	struct iio_file *file = parser->file;
	struct iio_file_event *event = &file->events[file->count];

	if (file->count == MAX_BOX_EVENTS)
		return refuse(why, "a file may have at most %d events", MAX_BOX_EVENTS);
	*event = (struct iio_file_event){
		.heading = printable_copy(line->heading),
		.label = printable_copy(line->label),
		.metric = format_string("event%zu", ++file->count),
		.column = file->columns,
		.scale = line->scale,
		.request = { .box_type = "iio",
			     .config = parser->event.config,
			     .counters = counters_of(parser, line) },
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

static bool take_line(void *context, const struct opcode_line *line, struct text *why)
{
	struct parser *parser = context;

	if (!(parser->event.config_given & CODE_BITS))
		return refuse(why, "the event needs ev_sel=");
	if (!line->heading || !line->label)
		return refuse(why, "the event needs hname= for its column, and vname= for its row");
	if (line->counter > LAST_COUNTER)
		return refuse(why, "ctr= takes a number from 0 to %d", LAST_COUNTER);
	if (!event_finish(&parser->event, NULL, why) || !add_event(parser, line, why))
		return false;
	parser->event = (struct event){ .unit = parser->event.unit };
	return true;
}

bool iio_file_parse(struct iio_file *file, const struct cpu_id *cpu, const char *name,
		    const struct text *content, struct text *why)
{
	struct parser parser = { .file = file, .cpu = cpu, .event.unit = unit_find(cpu, "iio") };
	const struct opcode_reader reader = { .take_item = take_item,
					      .take_line = take_line,
					      .context = &parser };

	return opcode_file_parse(&reader, name, content, why);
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
