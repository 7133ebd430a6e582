// SPDX-License-Identifier: GPL-2.0-only
/*
 * Prints the JSON of pcm-sensor-server. Telegraf names a field by its path, so the nesting and the
 * order of the arrays must be exactly PCM's.
 */
#include <math.h>

#include "history.h"
#include "json.h"
#include "util/json.h"
#include "util/memory.h"
#include "util/numbers.h"

#define ACCELERATORS "Accelerators"
#define ACCELERATOR "%s Counters Device %u"

struct document {
	struct text *text;
	const struct sensor_history *history;
	unsigned int seconds;
};

static const char *const core_objects[] = {
	[GROUP_CORE] = "Core Counters",
	[GROUP_CORE_ENERGY] = "Energy Counters",
	[GROUP_CORE_BANDWIDTH] = "Core Memory Bandwidth Counters",
};

static void open_element(struct document *document, const char *type)
{
	json_open(document->text, NULL, '{');
	json_put_word(document->text, "Object", type);
}

static void add_key(struct text *text, const struct sensor_row *row,
		    const struct sensor_measure *measure)
{
	text_add(text, measure->key);
	if (measure->index)
		text_printf(text, "[%s]", measure->index);
	if (row->level == SENSOR_LINK)
		text_printf(text, " %u", row->number);
}

void sensor_add_field_name(struct text *text, const struct sensor_history *history,
			   const struct sensor_row *row, const struct sensor_measure *measure)
{
	bool system = row->level == SENSOR_SYSTEM;
	unsigned int position = 0;

	for_each_row(history, other)
		position += other->level == SENSOR_SOCKET && other->socket < row->socket;
	if (measure->group == GROUP_ACCELERATOR) {
		text_printf(text, ACCELERATORS "_" ACCELERATOR "_",
			    sensor_accelerator_name(history), row->number);
	} else if (measure->group == GROUP_LINK || measure->group == GROUP_CXL) {
		text_printf(text, "QPI/UPI Links_QPI Counters Socket %d_", row->socket);
	} else if (measure->group == GROUP_PCIE && system) {
		text_add(text, "PCIe Bandwidth_PCIe Counters Aggregate_");
	} else if (measure->group == GROUP_PCIE) {
		text_printf(text, "PCIe Bandwidth_PCIe Counters Socket %d_", row->socket);
	} else {
		if (!system)
			text_printf(text, "Sockets_%u_", position);
		if (measure->group == GROUP_UNCORE)
			text_printf(text, "Uncore%s_Uncore Counters_", system ? " Aggregate" : "");
		else
			text_printf(text, "Core Aggregate_%s_", core_objects[measure->group]);
	}
	add_key(text, row, measure);
}

static void add_measures(struct document *document, const struct sensor_row *row,
			 enum sensor_group group)
{
	struct text key = { 0 };

	for (size_t i = 0; i < row->measure_count; i++) {
		const struct sensor_measure *measure = &row->measures[i];
		double value;

		if (measure->group != group || measure->not_in_json)
			continue;
		value = sensor_value(document->history, row, i, document->seconds);
		if (isnan(value))
			continue;
		key.length = 0;
		add_key(&key, row, measure);
		json_put_number(document->text, text_string(&key), value, measure->decimals);
	}
	text_free(&key);
}

static void add_group(struct document *document, const char *key, const struct sensor_row *row,
		      enum sensor_group group)
{
	json_open(document->text, key, '{');
	add_measures(document, row, group);
	json_close(document->text, '}');
}

static void add_core_groups(struct document *document, const struct sensor_row *row)
{
	for (enum sensor_group group = 0; group < ARRAY_SIZE(core_objects); group++)
		add_group(document, core_objects[group], row, group);
}

static void add_core_aggregate(struct document *document, const struct sensor_row *row)
{
	json_open(document->text, "Core Aggregate", '{');
	add_core_groups(document, row);
	json_close(document->text, '}');
}

static bool is_on(const struct sensor_row *row, enum sensor_level level, int socket)
{
	return row->level == level && row->socket == socket;
}

static bool starts_core(const struct sensor_row *row, int socket)
{
	return is_on(row, SENSOR_THREAD, socket) && row->thread == 0;
}

static bool shares_core(const struct sensor_row *row, const struct sensor_row *first)
{
	return is_on(row, SENSOR_THREAD, first->socket) && row->core == first->core;
}

static void add_core(struct document *document, const struct sensor_row *first)
{
	size_t threads = 0;

	for_each_row(document->history, row)
		threads += shares_core(row, first);
	open_element(document, "Core");
	json_put_unsigned(document->text, "Number of threads", threads);
	json_open(document->text, "Threads", '[');
	for_each_row(document->history, row) {
		if (!shares_core(row, first))
			continue;
		open_element(document, "HyperThread");
		json_put_unsigned(document->text, "Thread ID", row->thread);
		json_put_unsigned(document->text, "OS ID", row->number);
		add_core_groups(document, row);
		json_close(document->text, '}');
	}
	json_close(document->text, ']');
	json_put_unsigned(document->text, "Core ID", first->core);
	json_put_number(document->text, "HW Core ID", first->place.core, 0);
	json_put_number(document->text, "Module ID", first->place.module, 0);
	json_put_number(document->text, "Tile ID", first->tile, 0);
	json_put_number(document->text, "Die ID", first->place.die, 0);
	json_put_number(document->text, "Die Group ID", first->place.die_group, 0);
	json_put_unsigned(document->text, "Socket ID", first->socket);
	json_close(document->text, '}');
}

static void add_socket(struct document *document, const struct sensor_row *socket)
{
	size_t cores = 0;

	for_each_row(document->history, row)
		cores += starts_core(row, socket->socket);
	open_element(document, "Socket");
	json_put_unsigned(document->text, "Socket ID", socket->socket);
	json_put_unsigned(document->text, "Number of cores", cores);
	json_open(document->text, "Cores", '[');
	for_each_row(document->history, row)
		if (starts_core(row, socket->socket))
			add_core(document, row);
	json_close(document->text, ']');
	json_open(document->text, "Uncore", '{');
	json_put_word(document->text, "Object",
		      document->history->client ? "ClientUncore" : "ServerUncore");
	add_group(document, "Uncore Counters", socket, GROUP_UNCORE);
	json_close(document->text, '}');
	add_core_aggregate(document, socket);
	json_close(document->text, '}');
}

/* Adds an object for each socket, with @group's measures for the socket and for its links. */
static void add_by_socket(struct document *document, const char *prefix, enum sensor_group group)
{
	for_each_row(document->history, socket) {
		char *key;

		if (socket->level != SENSOR_SOCKET)
			continue;
		key = format_string("%s Counters Socket %d", prefix, socket->socket);
		json_open(document->text, key, '{');
		free(key);
		if (group == GROUP_LINK)
			add_measures(document, socket, GROUP_CXL);
		for_each_row(document->history, row)
			if (row == socket || is_on(row, SENSOR_LINK, socket->socket))
				add_measures(document, row, group);
		json_close(document->text, '}');
	}
}

static void add_accelerators(struct document *document)
{
	json_open(document->text, ACCELERATORS, '{');
	for_each_row(document->history, row) {
		char *key;

		if (row->level != SENSOR_ACCELERATOR)
			continue;
		key = format_string(ACCELERATOR, sensor_accelerator_name(document->history),
				    row->number);
		add_group(document, key, row, GROUP_ACCELERATOR);
		free(key);
	}
	json_close(document->text, '}');
}

static void break_line(struct text *text, size_t depth)
{
	text_add(text, "\r\n");
	memset(text_extend(text, 2 * depth), ' ', 2 * depth);
}

/*
 * Copies compact JSON, adding PCM's white space. Scripts that read it line by line depend on that.
 */
static void add_indented(struct text *text, const char *json)
{
	size_t depth = 0;

	for (; *json; json++) {
		/* No string in this document has an escape, so the next quote ends it. */
		size_t length = *json == '"' ? strcspn(json + 1, "\"") + 2 : 1;

		if (*json == '{' || *json == '[')
			depth++;
		if (*json == '}' || *json == ']')
			break_line(text, --depth);
		if (*json == ':')
			text_add(text, " : ");
		else
			text_bytes(text, json, length);
		if (strchr("{[,", *json) && json[1] != '}' && json[1] != ']')
			break_line(text, depth);
		json += length - 1;
	}
	break_line(text, 0);
}

void sensor_print_json(struct text *text, const struct sensor_history *history,
		       unsigned int seconds)
{
	struct text compact = { 0 };
	struct document document = { .text = &compact, .history = history, .seconds = seconds };
	const struct sensor_row *system = history->rows;

	json_open(&compact, NULL, '{');
	json_put_unsigned(&compact, "Interval us", sensor_interval_us(history, seconds));
	json_put_word(&compact, "Object", "SystemRoot");
	json_put_unsigned(&compact, "Number of sockets", history->sockets);
	json_open(&compact, "Sockets", '[');
	for_each_row(history, row)
		if (row->level == SENSOR_SOCKET)
			add_socket(&document, row);
	json_close(&compact, ']');
	if (history->accelerators)
		add_accelerators(&document);
	json_open(&compact, "QPI/UPI Links", '{');
	add_by_socket(&document, "QPI", GROUP_LINK);
	json_close(&compact, '}');
	add_core_aggregate(&document, system);
	json_open(&compact, "Uncore Aggregate", '{');
	add_group(&document, "Uncore Counters", system, GROUP_UNCORE);
	json_close(&compact, '}');
	json_open(&compact, "PCIe Bandwidth", '{');
	add_by_socket(&document, "PCIe", GROUP_PCIE);
	add_group(&document, "PCIe Counters Aggregate", system, GROUP_PCIE);
	json_close(&compact, '}');
	json_close(&compact, '}');
	add_indented(text, text_string(&compact));
	text_free(&compact);
}
