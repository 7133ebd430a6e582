// SPDX-License-Identifier: GPL-2.0-only
/*
 * Prints the Prometheus text of pcm-sensor-server. As in PCM, the series have no TYPE, and a
 * measure has one name for threads, sockets and the system, which only the labels tell apart.
 * The comment lines and the order of the sections are PCM's too, since scripts split at them.
 */
#include <math.h>

#include "history.h"
#include "prometheus.h"
#include "util/numbers.h"

static void add_label(struct text *text, const char *name, unsigned int number)
{
	text_add(text, name);
	text_add(text, "=\"");
	text_unsigned(text, number);
	text_char(text, '"');
}

static void add_thread_labels(struct text *text, const struct sensor_row *row)
{
	add_label(text, "socket", row->socket);
	add_label(text, ",core", row->core);
	add_label(text, ",thread", row->thread);
}

static void add_labels(struct text *text, const struct sensor_row *row, enum sensor_group group)
{
	bool core = group_is_of_cores(group);
	bool below_system = group == GROUP_CXL || group == GROUP_LINK || group == GROUP_PCIE;

	if (row->level == SENSOR_THREAD) {
		add_thread_labels(text, row);
	} else if (row->level == SENSOR_SYSTEM || below_system) {
		text_add(text, "aggregate=\"system\"");
	} else {
		add_label(text, "socket", row->socket);
		text_add(text, core ? ",aggregate=\"socket\"" : "");
	}
	text_add(text, core ? ",source=\"core\"" : ",source=\"uncore\"");
	if (below_system && row->level != SENSOR_SYSTEM)
		add_label(text, ",socket", row->socket);
}

void sensor_add_selector(struct text *text, const struct sensor_history *history,
			 const struct sensor_row *row, const struct sensor_measure *measure)
{
	sensor_add_name(text, measure->key);
	if (row->level == SENSOR_LINK)
		text_printf(text, "_%u", row->number);
	text_char(text, '{');
	if (row->level == SENSOR_ACCELERATOR)
		text_printf(text, "aggregate=\"system\",source=\"accel\",%sdevice=\"%u\"",
			    sensor_accelerator_name(history), row->number);
	else
		add_labels(text, row, measure->group);
	if (measure->index) {
		text_add(text, ",index=\"");
		text_add(text, measure->index);
		text_char(text, '"');
	}
}

struct page {
	struct text *text;
	const struct sensor_history *history;
	unsigned int seconds;
};

static void add_group(const struct page *page, const struct sensor_row *row,
		      enum sensor_group group)
{
	for (size_t i = 0; i < row->measure_count; i++) {
		const struct sensor_measure *measure = &row->measures[i];
		double value;

		if (measure->group != group || measure->not_in_prometheus)
			continue;
		value = sensor_value(page->history, row, i, page->seconds);
		if (isnan(value))
			continue;
		sensor_add_selector(page->text, page->history, row, measure);
		text_add(page->text, "} ");
		text_number(page->text, value, measure->decimals);
		text_char(page->text, '\n');
	}
}

static void add_core_groups(const struct page *page, const struct sensor_row *row)
{
	add_group(page, row, GROUP_CORE);
	add_group(page, row, GROUP_CORE_ENERGY);
	add_group(page, row, GROUP_CORE_BANDWIDTH);
}

static void add_level(const struct page *page, enum sensor_level level, enum sensor_group group)
{
	for_each_row(page->history, row)
		if (row->level == level)
			add_group(page, row, group);
}

static void add_socket(const struct page *page, const struct sensor_row *socket)
{
	text_printf(page->text, "# Core Counters Socket %d\n", socket->socket);
	for_each_row(page->history, row) {
		if (row->level != SENSOR_THREAD || row->socket != socket->socket)
			continue;
		text_add(page->text, "OS_ID{");
		add_thread_labels(page->text, row);
		text_printf(page->text, "} %u\n", row->number);
		add_core_groups(page, row);
	}
	text_printf(page->text, "# Uncore Counters Socket %d\n", socket->socket);
	add_group(page, socket, GROUP_UNCORE);
	text_printf(page->text, "# Core Counters Aggregate Socket %d\n", socket->socket);
	add_core_groups(page, socket);
}

static void add_links(const struct page *page)
{
	text_add(page->text, "# UPI/QPI Counters\n");
	for_each_row(page->history, row)
		if (row->level == SENSOR_SOCKET || row->level == SENSOR_LINK)
			add_group(page, row, row->level == SENSOR_LINK ? GROUP_LINK : GROUP_CXL);
}

void sensor_print_prometheus(struct text *text, const struct sensor_history *history,
			     unsigned int seconds)
{
	const struct page page = { .text = text, .history = history, .seconds = seconds };

	text_add(text, "Measurement_Interval_in_us ");
	text_unsigned(text, sensor_interval_us(history, seconds));
	text_printf(text, "\nNumber_of_sockets %u\n", history->sockets);
	for_each_row(history, row)
		if (row->level == SENSOR_SOCKET)
			add_socket(&page, row);
	if (history->accelerators) {
		text_add(text, "# Accelerator Counters\n");
		add_level(&page, SENSOR_ACCELERATOR, GROUP_ACCELERATOR);
	}
	if (history->sockets > 1)
		add_links(&page);
	text_add(text, "# Core Counters Aggregate System\n");
	add_level(&page, SENSOR_SYSTEM, GROUP_CORE);
	add_level(&page, SENSOR_SYSTEM, GROUP_CORE_ENERGY);
	add_level(&page, SENSOR_SYSTEM, GROUP_CORE_BANDWIDTH);
	text_add(text, "# Uncore Counters Aggregate System\n");
	add_level(&page, SENSOR_SYSTEM, GROUP_UNCORE);
	text_add(text, "# PCIe Bandwidth Counters\n");
	add_level(&page, SENSOR_SOCKET, GROUP_PCIE);
	add_level(&page, SENSOR_SYSTEM, GROUP_PCIE);
}
