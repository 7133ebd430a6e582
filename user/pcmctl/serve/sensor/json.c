// SPDX-License-Identifier: GPL-2.0-only
/* PCM's JSON. Telegraf names a field by its path, so the nesting and the order of arrays matter. */
#include <math.h>

#include "history.h"
#include "json.h"
#include "util/json.h"
#include "util/numbers.h"

struct document {
	struct text *text;
	const struct sensor_history *history;
	unsigned int seconds;
	size_t depth;
	bool empty; /* the innermost object or array is, so far */
};

static void break_line(struct document *document)
{
	text_add(document->text, "\r\n");
	memset(text_extend(document->text, 2 * document->depth), ' ', 2 * document->depth);
}

static void start_item(struct document *document)
{
	text_add(document->text, document->empty ? "" : ",");
	document->empty = false;
	break_line(document);
}

static void add_key(struct document *document, const char *key)
{
	start_item(document);
	json_quote(document->text, key);
	text_add(document->text, " : ");
}

static void open_bracket(struct document *document, char bracket)
{
	text_char(document->text, bracket);
	document->depth++;
	document->empty = true;
}

static void open_member(struct document *document, const char *key, char bracket)
{
	add_key(document, key);
	open_bracket(document, bracket);
}

static void close_bracket(struct document *document, char bracket)
{
	document->depth--;
	document->empty = false;
	break_line(document);
	text_char(document->text, bracket);
}

static void add_number(struct document *document, const char *key, uint64_t number)
{
	add_key(document, key);
	text_unsigned(document->text, number);
}

static void add_type(struct document *document, const char *type)
{
	add_key(document, "Object");
	json_quote(document->text, type);
}

static void open_element(struct document *document, const char *type)
{
	start_item(document);
	open_bracket(document, '{');
	add_type(document, type);
}

static void add_measures(struct document *document, const struct sensor_row *row,
			 enum sensor_group group)
{
	struct text *text = document->text;

	for (size_t i = 0; i < sensor_measure_count; i++) {
		const struct sensor_measure *measure = &sensor_measures[i];
		double value;

		if (measure->group != group || measure->not_in_json)
			continue;
		value = sensor_value(document->history, row, i, document->seconds);
		if (isnan(value))
			continue;
		start_item(document);
		text_char(text, '"');
		text_add(text, measure->key);
		if (measure->index)
			text_printf(text, "[%s]", measure->index);
		if (row->level == SENSOR_LINK)
			text_printf(text, " %u", row->number);
		text_add(text, "\" : ");
		text_number(text, value, measure->decimals);
	}
}

static void add_group(struct document *document, const char *key, const struct sensor_row *row,
		      enum sensor_group group)
{
	open_member(document, key, '{');
	add_measures(document, row, group);
	close_bracket(document, '}');
}

static void add_core_groups(struct document *document, const struct sensor_row *row)
{
	add_group(document, "Core Counters", row, GROUP_CORE);
	add_group(document, "Energy Counters", row, GROUP_CORE_ENERGY);
	open_member(document, "Core Memory Bandwidth Counters", '{');
	close_bracket(document, '}');
}

static void add_core_aggregate(struct document *document, const struct sensor_row *row)
{
	open_member(document, "Core Aggregate", '{');
	add_core_groups(document, row);
	close_bracket(document, '}');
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
	add_number(document, "Number of threads", threads);
	open_member(document, "Threads", '[');
	for_each_row(document->history, row) {
		if (!shares_core(row, first))
			continue;
		open_element(document, "HyperThread");
		add_number(document, "Thread ID", row->thread);
		add_number(document, "OS ID", row->number);
		add_core_groups(document, row);
		close_bracket(document, '}');
	}
	close_bracket(document, ']');
	add_number(document, "Core ID", first->core);
	add_number(document, "Socket ID", first->socket);
	close_bracket(document, '}');
}

static void add_socket(struct document *document, const struct sensor_row *socket)
{
	size_t cores = 0;

	for_each_row(document->history, row)
		cores += starts_core(row, socket->socket);
	open_element(document, "Socket");
	add_number(document, "Socket ID", socket->socket);
	add_number(document, "Number of cores", cores);
	open_member(document, "Cores", '[');
	for_each_row(document->history, row)
		if (starts_core(row, socket->socket))
			add_core(document, row);
	close_bracket(document, ']');
	open_member(document, "Uncore", '{');
	add_type(document, document->history->client ? "ClientUncore" : "ServerUncore");
	add_group(document, "Uncore Counters", socket, GROUP_UNCORE);
	close_bracket(document, '}');
	add_core_aggregate(document, socket);
	close_bracket(document, '}');
}

/* An object for each socket, with that group of the socket and of its links. */
static void add_by_socket(struct document *document, const char *prefix, enum sensor_group group)
{
	for_each_row(document->history, socket) {
		if (socket->level != SENSOR_SOCKET)
			continue;
		start_item(document);
		text_printf(document->text, "\"%s Counters Socket %d\" : ", prefix, socket->socket);
		open_bracket(document, '{');
		for_each_row(document->history, row)
			if (row == socket || is_on(row, SENSOR_LINK, socket->socket))
				add_measures(document, row, group);
		close_bracket(document, '}');
	}
}

void sensor_print_json(struct text *text, const struct sensor_history *history,
		       unsigned int seconds)
{
	struct document document = { .text = text, .history = history, .seconds = seconds };
	const struct sensor_row *system = history->rows;

	open_bracket(&document, '{');
	add_number(&document, "Interval us", sensor_interval_us(history, seconds));
	add_type(&document, "SystemRoot");
	add_number(&document, "Number of sockets", history->sockets);
	open_member(&document, "Sockets", '[');
	for_each_row(history, row)
		if (row->level == SENSOR_SOCKET)
			add_socket(&document, row);
	close_bracket(&document, ']');
	open_member(&document, "QPI/UPI Links", '{');
	add_by_socket(&document, "QPI", GROUP_LINK);
	close_bracket(&document, '}');
	add_core_aggregate(&document, system);
	open_member(&document, "Uncore Aggregate", '{');
	add_group(&document, "Uncore Counters", system, GROUP_UNCORE);
	close_bracket(&document, '}');
	open_member(&document, "PCIe Bandwidth", '{');
	add_by_socket(&document, "PCIe", GROUP_PCIE);
	add_group(&document, "PCIe Counters Aggregate", system, GROUP_PCIE);
	close_bracket(&document, '}');
	close_bracket(&document, '}');
	text_add(text, "\r\n");
}
