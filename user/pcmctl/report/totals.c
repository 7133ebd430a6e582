// SPDX-License-Identifier: GPL-2.0-only
/* Puts a command, its totals and the lesser devices into words. See totals.h. */
#include <ctype.h>

#include "totals.h"
#include "util/memory.h"
#include "util/numbers.h"
#include "util/utf8.h"
#include "wording.h"

/* These limits hold without --all. */
#define LISTED_DEVICES 8
#define COMMAND_COLUMNS 170

/* Adds a word, in quotes if a shell would need them. */
static void add_word(struct text *text, const char *word)
{
	const char *end = word;

	while (*end && (isalnum((unsigned char)*end) || strchr("%+,-./:=@_", *end)))
		end++;
	if (*word && !*end) {
		text_add(text, word);
		return;
	}
	text_char(text, '\'');
	for (; *word; word++) {
		if (*word == '\'')
			text_add(text, "'\\''");
		else
			text_char(text, *word);
	}
	text_char(text, '\'');
}

static void add_command_line(struct text *text, const struct recorded_command *command, bool whole)
{
	for (size_t i = 0; i < command->word_count; i++) {
		text_add(text, i ? " " : "");
		add_word(text, command->words[i]);
	}
	if (!whole && utf8_width(text_string(text)) > COMMAND_COLUMNS) {
		text->length = utf8_fit_columns(text->data, COMMAND_COLUMNS);
		text_add(text, "...");
	}
	if (command->omitted)
		text_printf(
			text, " (%u %sargument%s not stored%s)", command->omitted,
			command->word_count > 1 ? "more " : "", command->omitted == 1 ? "" : "s",
			command->word_count > 1 ? "" : "; see 'pcmctl record --save-arguments'");
}

static void add_ending(struct text *text, const struct stats *stats,
		       const struct recorded_command *command)
{
	if (command && command->end == COMMAND_EXITED)
		text_printf(text, "with status %u", command->code);
	else if (command && command->end == COMMAND_KILLED)
		text_printf(text, "by signal %u (%s)", command->code, strsignal(command->code));
	else if (!stats->totals_ns)
		text_add(text, "after the last sample of this report");
	if (stats->totals_ns) {
		text_add(text, text->length ? ", after " : "after ");
		text_duration(text, stats->totals_ns);
	}
}

/**
 * struct total - a device, ranked by its bytes while the command ran
 * @row: Its row.
 * @bytes: The sum of its usable totals.
 * @is_disturbed: One of its totals is disturbed, so it may have moved more.
 */
struct total {
	const struct row_stats *row;
	double bytes;
	bool is_disturbed;
};

static int compare_totals(const void *one, const void *other)
{
	const struct total *left = one, *right = other;

	if (left->bytes != right->bytes)
		return left->bytes > right->bytes ? -1 : 1;
	return left->row->series->id < right->row->series->id ? -1 : 1;
}

static struct total total_of(const struct stats *stats, const struct overview *overview,
			     const struct row_stats *row)
{
	struct total total = { .row = row };

	for (size_t i = 0; i < stats->metric_count; i++) {
		const struct pcmon_value *value = &row->series[i].total;

		if (overview->roles[i] != ROLE_BYTES)
			continue;
		total.is_disturbed |= status_of(value) == PCMON_STATUS_DISTURBED;
		if (is_usable(status_of(value)) && value->value > 0)
			total.bytes += value->value;
	}
	return total;
}

static void add_totals(struct text *text, const struct stats *stats,
		       const struct overview *overview, const struct row_stats *row)
{
	const char *separator = ": ";

	text_row_name(text, row);
	for (size_t i = 0; i < stats->metric_count; i++) {
		const struct pcmon_value *value = &row->series[i].total;
		enum pcmon_status status = status_of(value);

		if (overview->roles[i] != ROLE_BYTES || status == PCMON_STATUS_UNAVAILABLE ||
		    (is_usable(status) && value->value == 0))
			continue;
		text_printf(text, "%s%s ", separator, stats->metrics[i].name);
		if (is_usable(status))
			text_marked_figure(text, value->value, stats->metrics[i].amount_unit,
					   value->flags & PCMON_VALUE_UNVERIFIED,
					   status == PCMON_STATUS_ESTIMATED);
		else
			text_add(text, pcmon_status_name(status));
		separator = ", ";
	}
}

static void push_remainder(struct sheet *sheet, size_t count)
{
	struct text cell = { 0 };

	text_printf(&cell, "and %zu more", count);
	sheet_push_fact(sheet, "", &cell);
}

static void push_device_totals(struct sheet *sheet, const struct stats *stats,
			       const struct overview *overview)
{
	struct total *totals = allocate(overview->devices.count, sizeof(*totals));
	size_t count = 0, most = stats->list_all ? SIZE_MAX : LISTED_DEVICES;
	struct text cell = { 0 };

	for (size_t i = 0; i < overview->devices.count; i++) {
		totals[count] = total_of(stats, overview, overview->devices.items[i].row);
		count += totals[count].bytes > 0 || totals[count].is_disturbed;
	}
	qsort(totals, count, sizeof(*totals), compare_totals);
	for (size_t i = 0; i < count && i < most; i++) {
		add_totals(&cell, stats, overview, totals[i].row);
		sheet_push_fact(sheet, i ? "" : "Totals", &cell);
	}
	if (count > most)
		push_remainder(sheet, count - most);
	if (!count) {
		text_add(&cell, "no device was seen to move bytes");
		sheet_push_fact(sheet, "Totals", &cell);
	}
	free(totals);
}

struct sheet totals_of_command(const struct stats *stats, const struct overview *overview)
{
	const struct recorded_command *command = recording_command(stats->recording);
	struct sheet sheet = { .columns = 2 };
	struct text cell = { 0 };

	if (!command && !stats->totals_ns)
		return sheet;
	if (command)
		add_command_line(&cell, command, stats->list_all);
	else
		text_add(&cell, "not stored in this recording");
	sheet_push_fact(&sheet, "Command", &cell);
	add_ending(&cell, stats, command);
	sheet_push_fact(&sheet, "Ended", &cell);
	if (stats->totals_ns && overview->devices.count)
		push_device_totals(&sheet, stats, overview);
	return sheet;
}

static void add_means(struct text *text, const struct stats *stats, const struct overview *overview,
		      const struct section *device)
{
	const char *separator = ": ";

	text_row_name(text, device->row);
	for (size_t i = 0; i < device->count; i++) {
		const struct series *series = device->series[i];

		if (series->row_stats != device->row ||
		    series_role(stats, overview, series) != ROLE_BYTES)
			continue;
		text_printf(text, "%s%s ", separator, series->metric->name);
		text_marked_figure(text, series_mean(series), series->metric->unit,
				   series->unverified, series_is_inexact(series));
		separator = ", ";
	}
}

struct sheet totals_of_others(const struct stats *stats, const struct overview *overview,
			      const bool *has_section)
{
	struct sheet sheet = { .columns = 2 };
	struct text cell = { 0 };
	size_t count = 0;

	for (size_t i = 0; i < overview->devices.count; i++) {
		const struct section *device = &overview->devices.items[i];

		if (has_section[i] || device->bytes == 0 || count++ >= LISTED_DEVICES)
			continue;
		add_means(&cell, stats, overview, device);
		sheet_push_fact(&sheet, count == 1 ? "Others" : "", &cell);
	}
	if (count > LISTED_DEVICES)
		push_remainder(&sheet, count - LISTED_DEVICES);
	return sheet;
}
