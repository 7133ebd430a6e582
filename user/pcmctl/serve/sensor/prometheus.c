// SPDX-License-Identifier: GPL-2.0-only
/*
 * Prints the Prometheus text of pcm-sensor-server. As in PCM, the series have no TYPE, and a
 * measure has one name for threads, sockets and the system, which only the labels tell apart.
 */
#include <math.h>

#include "history.h"
#include "prometheus.h"
#include "util/numbers.h"

static void add_name(struct text *text, const char *key)
{
	for (; *key; key++)
		text_char(text, (char)(*key == ' ' || *key == '-' ? '_' : *key));
}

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
	bool core = group == GROUP_CORE || group == GROUP_CORE_ENERGY;
	bool below_system = group == GROUP_LINK || group == GROUP_PCIE;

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

static void add_series(struct text *text, const struct sensor_row *row,
		       const struct sensor_measure *measure, double value)
{
	add_name(text, measure->key);
	if (row->level == SENSOR_LINK)
		text_printf(text, "_%u", row->number);
	text_char(text, '{');
	add_labels(text, row, measure->group);
	if (measure->index) {
		text_add(text, ",index=\"");
		text_add(text, measure->index);
		text_char(text, '"');
	}
	text_add(text, "} ");
	text_number(text, value, measure->decimals);
	text_char(text, '\n');
}

void sensor_print_prometheus(struct text *text, const struct sensor_history *history,
			     unsigned int seconds)
{
	text_add(text, "Measurement_Interval_in_us ");
	text_unsigned(text, sensor_interval_us(history, seconds));
	text_printf(text, "\nNumber_of_sockets %u\n", history->sockets);
	for_each_row(history, row) {
		if (row->level == SENSOR_THREAD) {
			text_add(text, "OS_ID{");
			add_thread_labels(text, row);
			text_printf(text, "} %u\n", row->number);
		}
		for (size_t i = 0; i < sensor_measure_count; i++) {
			double value = sensor_value(history, row, i, seconds);

			if (!isnan(value) && !sensor_measures[i].not_in_prometheus)
				add_series(text, row, &sensor_measures[i], value);
		}
	}
}
