// SPDX-License-Identifier: GPL-2.0-only
/* Words verdicts. See verdict.h. */
#include <math.h>
#include <stdarg.h>
#include <stdio.h>

#include "util/memory.h"
#include "util/numbers.h"
#include "util/utf8.h"
#include "verdict.h"

/* A device that has less of a link's bytes is only a neighbour. */
#define BUSY_PART 0.1

void verdict_release(struct verdict *verdict)
{
	text_free(&verdict->unchecked);
	text_free(&verdict->summary);
	text_free(&verdict->evidence);
	text_free(&verdict->advice);
	for (size_t i = 0; i < verdict->device_count; i++)
		device_release(&verdict->devices[i]);
	free(verdict->devices);
	*verdict = (struct verdict){ 0 };
}

/* Frees @text. */
static struct words to_words(struct text *text)
{
	struct words words;

	utf8_copy(words.text, sizeof(words.text), text_string(text));
	text_free(text);
	return words;
}

struct words quantity_words(double number, const char *unit)
{
	struct text text = { 0 };

	text_quantity(&text, number, unit);
	return to_words(&text);
}

struct words rate_words(double bytes_per_second)
{
	return quantity_words(bytes_per_second, "B/s");
}

struct words link_words(struct link_mode mode)
{
	struct text text = { 0 };

	text_link(&text, mode.speed, mode.width);
	return to_words(&text);
}

struct words device_words(const struct device *device)
{
	struct text text = { 0 };

	if (*device->kernel_names)
		text_printf(&text, "%.*s (%s)", (int)strcspn(device->kernel_names, " "),
			    device->kernel_names, device->address);
	else
		text_add(&text, device->address);
	return to_words(&text);
}

struct words devices_words(const struct verdict *verdict)
{
	struct text text = { 0 };

	if (verdict->device_count)
		text_printf(&text, "%s", device_words(&verdict->devices[0]).text);
	else
		text_add(&text, "an unknown device");
	if (verdict->device_count == 2)
		text_printf(&text, " and %s", device_words(&verdict->devices[1]).text);
	else if (verdict->device_count > 2)
		text_printf(&text, " and %zu more devices", verdict->device_count - 1);
	return to_words(&text);
}

struct words lower_end_words(const struct verdict *verdict, const struct seen_function *port)
{
	struct text text = { 0 };

	text_printf(&text, "%s%s", is_endpoint(&port[1]) ? "" : "the switch above ",
		    devices_words(verdict).text);
	return to_words(&text);
}

const char *way_words(enum direction way)
{
	return way == TO_MEMORY ? "to the host" : "from the host";
}

void add_evidence(struct verdict *verdict, const char *format, ...)
{
	char line[512];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(line, sizeof(line), format, arguments);
	va_end(arguments);
	text_add_item(&verdict->evidence, "\n", line);
}

void blame(struct verdict *verdict, const struct seen_function *endpoint)
{
	verdict->devices =
		reallocate(verdict->devices, verdict->device_count + 1, sizeof(struct device));
	device_copy(&verdict->devices[verdict->device_count++], &endpoint->state->device);
}

void blame_all_below(struct verdict *verdict, const struct seen_function *port)
{
	for_each_below(function, port)
		if (moves_data(function) && !(function->state->flags & FUNCTION_VIRTUAL))
			blame(verdict, function);
	if (verdict->device_count)
		return;
	for_each_below(function, port)
		if (is_endpoint(function))
			blame(verdict, function);
}

void blame_busy_below(struct verdict *verdict, const struct seen_function *port, enum direction way)
{
	double rest = port->bytes[way];

	for_each_below(function, port) {
		if (is_endpoint(function) && function->bytes[way] >= BUSY_PART * port->bytes[way]) {
			blame(verdict, function);
			rest -= function->bytes[way];
		}
	}
	/* Many small devices, or some that have no counts, may carry much of the rest. */
	for_each_below(function, port) {
		double rate = function->bytes[way];

		if (moves_data(function) && rest > port->bytes[way] / 4 &&
		    (isnan(rate) || (rate > rest / 100 && rate < BUSY_PART * port->bytes[way])))
			blame(verdict, function);
	}
	if (!verdict->device_count)
		blame_all_below(verdict, port);
}

void leave_unchecked(struct verdict *verdict, const char *reason)
{
	verdict->unchecked.length = 0;
	text_add(&verdict->unchecked, reason);
}

bool lacks_figure(struct verdict *verdict, const struct observation *observation,
		  const struct place *place, enum figure figure)
{
	const struct tally *tally = place ? &place->tallies[figure] : NULL;
	const struct figure_source *source = &figure_sources[figure];
	struct text *reason = &verdict->unchecked;

	if (!isnan(observed(observation, place, figure)))
		return false;
	reason->length = 0;
	if (observation->why_no_counters)
		text_add(reason, observation->why_no_counters);
	else if (tally && tally->reason && figure == FIGURE_IOTLB_MISSES &&
		 !observation->is_recorded &&
		 strcmp(tally->reason, pcmon_reason_text(PCMON_REASON_PINNED)) == 0)
		text_add(reason,
			 "another reader needs its counter; --multiplex shares that for the run");
	else if (tally && tally->present && tally->reason)
		text_printf(reason, "%s has no value: %s", source->metric, tally->reason);
	else if (!observation->is_recorded && figure == FIGURE_PEAK &&
		 observation->window->fields[figure] < 0)
		text_add(
			reason,
			"only the pcmon module finds peaks live; diagnose a file from 'pcmctl record'");
	else if (!observation->is_recorded)
		text_printf(reason, "%s is not counted there", source->metric);
	else if (figure == FIGURE_PEAK)
		text_add(reason, "the recording's samples are too long to show bursts");
	else if (observation->window->fields[figure] < 0)
		text_printf(reason, "the recording lacks %s, of the view %s", source->metric,
			    source->view);
	else
		text_add(reason, "that part of the machine was not recorded");
	return true;
}

void lacks_reading(struct verdict *verdict, const struct observation *observation,
		   const struct seen_function *function, const char *what)
{
	struct text *reason = &verdict->unchecked;

	reason->length = 0;
	if (!observation->host.latest->time_ns)
		text_add(reason, "the recording has no more than the counters and the links");
	else if (function->state->flags & FUNCTION_SUSPENDED)
		text_add(reason, "it is suspended, and reading more would wake it");
	else
		text_printf(reason, "%s cannot be read", what);
}
