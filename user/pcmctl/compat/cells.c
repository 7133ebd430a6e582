// SPDX-License-Identifier: GPL-2.0-only
/* Converts a frame's values to PCM's units, and formats numbers as PCM's programs do. */
#include <math.h>
#include <stdio.h>
#include <time.h>

#include "cells.h"
#include "program.h"
#include "util/message.h"
#include "util/numbers.h"

void pcm_explain(struct pcm_run *run, const char *reason)
{
	size_t i = 0;

	while (i < PCM_MAX_EXPLAINED && run->explained[i] && run->explained[i] != reason)
		i++;
	if (i == PCM_MAX_EXPLAINED || run->explained[i])
		return;
	run->explained[i] = reason;
	note("a value is left out: %s", reason);
}

double pcm_value(struct pcm_run *run, const struct frame *frame, const struct row *row,
		 const char *metric)
{
	int field = frame_find_field(frame, metric);
	const struct pcmon_value *value;

	if (!row || field < 0 || !row->cells[field].present)
		return NAN;
	value = &row->cells[field].value;
	if (value->status < PCMON_STATUS_DISTURBED)
		return value->value;
	pcm_explain(run, value->reason ? value->reason : pcmon_status_name(value->status));
	return NAN;
}

double pcm_value_less(struct pcm_run *run, const struct frame *frame, const struct row *row,
		      const char *metric, const char *part)
{
	int field = part && row ? frame_find_field(frame, part) : -1;
	double value = pcm_value(run, frame, row, metric);

	if (field >= 0 && row->cells[field].present)
		value -= pcm_value(run, frame, row, part);
	return value < 0 ? 0 : value;
}

double pcm_per_second(const struct frame *frame, double value)
{
	return frame->totals ? value / frame_seconds(frame) : value;
}

double pcm_per_interval(const struct pcm_run *run, const struct frame *frame, double value)
{
	if (!run->loop.interval_given && frame->totals)
		return value;
	return pcm_per_second(frame, value) * (double)run->loop.session.interval_ns / NS_PER_S;
}

void pcm_add_integer(struct text *text, double number)
{
	if (!isnan(number))
		text_number(text, number, 0);
}

void pcm_add_scaled(struct text *text, double number, size_t width)
{
	static const char *const suffixes[] = { "  ", " K", " M", " G", " T" };
	char cell[32] = "n/a  ";

	if (!isnan(number)) {
		long long whole = llrint(number);
		size_t step = 0;

		for (; whole > 9999 && step + 1 < ARRAY_SIZE(suffixes); step++)
			whole /= 1000;
		snprintf(cell, sizeof(cell), "%lld%s", whole, suffixes[step]);
	}
	text_printf(text, "%*s", (int)width, cell);
}

void pcm_add_date_and_time(struct text *text, uint64_t unix_ns, const char *delimiter)
{
	time_t second = (time_t)(unix_ns / NS_PER_S);
	struct tm local;

	localtime_r(&second, &local);
	text_printf(text, "%04d-%02d-%02d%s%02d:%02d:%02d.%03u", local.tm_year + 1900,
		    local.tm_mon + 1, local.tm_mday, delimiter, local.tm_hour, local.tm_min,
		    local.tm_sec, (unsigned int)(unix_ns / NS_PER_MS % 1000));
}
