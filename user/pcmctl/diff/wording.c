// SPDX-License-Identifier: GPL-2.0-only
/* Puts a comparison into sentences and a table. See wording.h. */
#include "report/firings.h"
#include "report/wording.h"
#include "util/memory.h"
#include "util/numbers.h"
#include "wording.h"

#define BRIEF_LINES 6 /* of findings, and of devices */
#define BRIEF_FIGURES 16
#define LISTED_NAMES 4

const char *const figure_headings[FIGURE_COLUMNS] = { "where",	"metric", "before", "after",
						      "change", "margin", "" };

/* What is said of an outcome: in the table, and as the label of the line that sums it up. */
static const char *const outcome_words[OUTCOMES] = {
	[OUTCOME_CHANGED] = "",
	[OUTCOME_UNCERTAIN] = "varies too much",
	[OUTCOME_TOO_SHORT] = "too few samples",
	[OUTCOME_UNUSABLE] = "no usable sample",
	[OUTCOME_OTHER_INTERVAL] = "intervals differ",
	[OUTCOME_ONLY_BEFORE] = "only before",
	[OUTCOME_ONLY_AFTER] = "only after",
	[OUTCOME_UNCHANGED] = "unchanged",
	[OUTCOME_IDLE] = "idle",
};

/* Returns the string of @text for the caller to free, and leaves @text empty. */
static char *take_text(struct text *text)
{
	char *string = format_string("%s", text_string(text));

	text_free(text);
	return string;
}

static void add_line(struct lines *lines, const char *label, char *words)
{
	lines->items = reallocate(lines->items, lines->count + 1, sizeof(*lines->items));
	lines->items[lines->count++] = (struct labelled_line){ format_string("%s", label), words };
}

static void cut_lines(struct lines *lines, size_t count)
{
	while (lines->count > count) {
		lines->count--;
		free(lines->items[lines->count].label);
		free(lines->items[lines->count].words);
	}
}

static void shorten(struct lines *lines)
{
	size_t count = lines->count;

	if (count <= BRIEF_LINES + 1)
		return;
	cut_lines(lines, BRIEF_LINES);
	add_line(lines, "", format_string("and %zu more, which --all lists", count - BRIEF_LINES));
}

static void add_count(struct text *list, size_t count, const char *one, const char *many)
{
	if (count)
		text_printf(list, "%s%zu %s", list->length ? ", " : "", count,
			    count == 1 ? one : many);
}

static size_t count_unjudged(const struct figures *figures)
{
	size_t count = 0;

	for (enum outcome outcome = OUTCOME_UNCERTAIN; outcome < OUTCOME_UNCHANGED; outcome++)
		count += figures->tally[outcome];
	return count;
}

static char *make_headline(const struct comparison *comparison)
{
	const size_t *tally = comparison->figures.tally, *fates = comparison->findings.tally;
	size_t unjudged = count_unjudged(&comparison->figures);
	struct text text = { 0 };

	add_count(&text, fates[FINDING_APPEARED], "finding appeared", "findings appeared");
	add_count(&text, fates[FINDING_WENT], "finding went", "findings went");
	add_count(&text, fates[FINDING_WORSE] + fates[FINDING_BETTER], "finding changed severity",
		  "findings changed severity");
	add_count(&text, comparison->devices.count, "change to devices and links",
		  "changes to devices and links");
	add_count(&text, tally[OUTCOME_CHANGED], "figure changed", "figures changed");
	if (text.length)
		text_char(&text, '.');
	else if (tally[OUTCOME_UNCHANGED] || tally[OUTCOME_UNCERTAIN])
		text_add(&text, "No change beyond the runs' own variation.");
	else if (unjudged || !tally[OUTCOME_IDLE])
		return format_string("No figure with traffic could be compared.");
	else
		text_add(&text, "No change: both runs are idle.");
	if (unjudged)
		text_printf(&text, " %zu figure%s could not be judged.", unjudged,
			    unjudged == 1 ? "" : "s");
	return take_text(&text);
}

/* The views, the CPU and the kernel are named only if they differ. */
static char *describe_side(const struct side *side, const struct side *other)
{
	const struct recording_info *info = side_info(side), *others = side_info(other);
	struct text text = { 0 };

	text_printf(&text, "%s, from %s", side->name, *info->host ? info->host : "an unnamed host");
	if (strcmp(info->views, others->views) != 0)
		text_printf(&text, ", the views %s", info->views);
	if (strcmp(info->cpu_id, others->cpu_id) != 0)
		text_printf(&text, ", %s", *info->machine ? info->machine : info->cpu_id);
	if (*info->kernel && strcmp(info->kernel, others->kernel) != 0)
		text_printf(&text, ", Linux %s", info->kernel);
	text_add(&text, ", ");
	text_time(&text, side->stats.start_unix_ns);
	text_add(&text, ", every ");
	text_duration(&text, info->interval_ns);
	text_add(&text, " for ");
	text_recorded_time(&text, &side->stats);
	if (info->trigger_ns) {
		size_t count = reported_firings(&side->stats).count;

		text_printf(&text, "; it has only the time around %zu firing%s of %s", count,
			    count == 1 ? "" : "s", info->trigger);
	}
	if (side->stats.cut_short)
		text_add(&text, "; it was cut short, and is read up to its last whole sample");
	return take_text(&text);
}

static void word_findings(struct lines *lines, const struct comparison *comparison)
{
	static const struct {
		const char *label, *caveat;
	} fates[FINDING_FATES] = {
		[FINDING_APPEARED] = { "appeared", "" },
		[FINDING_WORSE] = { "worse", " It was a note before." },
		[FINDING_WENT] = { "went", "" },
		[FINDING_BETTER] = { "better", " It was a problem before." },
		[FINDING_STAYED] = { "in both", "" },
		[FINDING_UNCHECKED_BEFORE] = { "only after", " It could not be checked before." },
		[FINDING_UNCHECKED_AFTER] = { "only before", " It could not be checked after." },
	};

	for (size_t i = 0; i < comparison->findings.count; i++) {
		enum finding_fate fate = comparison->findings.items[i].fate;
		const struct finding *finding = comparison->findings.items[i].finding;
		bool is_problem = finding->severity == SEVERITY_PROBLEM;

		if (fate != FINDING_STAYED || is_problem || comparison->list_all)
			add_line(lines, fates[fate].label,
				 format_string("%s: %s [%s]%s", is_problem ? "Problem" : "Note",
					       finding->summary, finding->id, fates[fate].caveat));
	}
}

static void word_devices(struct lines *lines, const struct device_changes *changes)
{
	for (size_t i = 0; i < changes->count; i++) {
		const struct device_change *change = &changes->items[i];
		struct text text = { 0 };

		if (!change->values[BEFORE]) {
			text_printf(&text, "%s ", change->device->address);
			text_device(&text, change->device);
			add_line(lines, change->what, take_text(&text));
			continue;
		}
		if (change->bridge)
			text_printf(&text, "port %s, above ", change->bridge);
		text_printf(&text, "%s: from %s to %s", device_label(change->device),
			    change->values[BEFORE], change->values[AFTER]);
		add_line(lines, change->what, take_text(&text));
	}
}

static char *word_mean(const struct compared_figure *figure, enum side_index side)
{
	const struct series *series = figure->series[side];
	struct text text = { 0 };

	if (!isfinite(figure->means[side]))
		return format_string("-");
	text_add(&text, series->unverified ? "?" : "");
	text_figure(&text, figure->means[side], figure->metric->unit);
	text_add(&text, series_is_inexact(series) ? "~" : "");
	return take_text(&text);
}

/* A percentage of almost nothing says nothing, so such a difference is given in its unit. */
static char *word_difference(const struct compared_figure *figure, const char *sign, double size)
{
	double before = fabs(figure->means[BEFORE]), percent = 100 * size / before;
	struct text text = { 0 };

	if (!isfinite(figure->margin))
		return format_string("%s", "");
	text_add(&text, sign);
	if (10 * before > fabs(figure->means[AFTER]))
		text_printf(&text, "%.*f%%", percent < 9.95, percent);
	else
		text_figure(&text, size, figure->metric->unit);
	return take_text(&text);
}

static void add_figure(struct wording *wording, const struct compared_figure *figure)
{
	struct figure_line *line = &wording->figures[wording->figure_count++];
	bool repeats = line != wording->figures && line[-1].figure->row == figure->row;
	double difference = figure->means[AFTER] - figure->means[BEFORE];

	line->figure = figure;
	line->cells[COLUMN_WHERE] = format_string("%s", repeats ? "" : figure->row->name);
	line->cells[COLUMN_METRIC] = format_string("%s", figure->metric->name);
	line->cells[COLUMN_BEFORE] = word_mean(figure, BEFORE);
	line->cells[COLUMN_AFTER] = word_mean(figure, AFTER);
	line->cells[COLUMN_CHANGE] =
		word_difference(figure, difference < 0 ? "-" : "+", fabs(difference));
	line->cells[COLUMN_MARGIN] = word_difference(figure, "", figure->margin);
	line->cells[COLUMN_REMARK] = format_string(
		"%s", figure->is_of_middle ? "middle half" : outcome_words[figure->outcome]);
}

static void word_figures(struct wording *wording, const struct comparison *comparison, size_t most)
{
	const struct figures *figures = &comparison->figures;

	wording->figures = allocate(figures->count, sizeof(*wording->figures));
	for (size_t i = 0; i < figures->count && wording->figure_count < most; i++)
		if (comparison->list_all || (figures->items[i].outcome == OUTCOME_CHANGED &&
					     !figures->items[i].is_redundant))
			add_figure(wording, &figures->items[i]);
}

/* The first few different names of a list. */
struct names {
	const char *items[LISTED_NAMES];
	size_t count;
	bool has_more;
};

static void note_name(struct names *names, const char *name)
{
	for (size_t i = 0; i < names->count; i++)
		if (strcmp(names->items[i], name) == 0)
			return;
	if (names->count < LISTED_NAMES)
		names->items[names->count++] = name;
	else
		names->has_more = true;
}

static void add_names(struct text *text, const struct names *names, const char *separator)
{
	for (size_t i = 0; i < names->count; i++)
		text_printf(text, "%s%s", i ? separator : "", names->items[i]);
	text_add(text, names->has_more ? " and more" : "");
}

/* Sums up the figures of one outcome in a line, such as "inbound_write, inbound_read of eth0". */
static void word_unjudged(struct lines *lines, const struct figures *figures, enum outcome outcome)
{
	struct names metrics = { 0 }, rows = { 0 };
	struct text text = { 0 };

	for (size_t i = 0; i < figures->count; i++) {
		if (figures->items[i].outcome == outcome && !figures->items[i].is_redundant) {
			note_name(&metrics, figures->items[i].metric->name);
			note_name(&rows, figures->items[i].row->name);
		}
	}
	add_count(&text, figures->tally[outcome], "figure: ", "figures: ");
	add_names(&text, &metrics, ", ");
	text_add(&text, " of ");
	add_names(&text, &rows, "; ");
	if (outcome == OUTCOME_UNCERTAIN)
		text_add(&text, ". --all shows the margins, which longer recordings narrow");
	text_char(&text, '.');
	add_line(lines, outcome_words[outcome], take_text(&text));
}

static void word_marks(struct wording *wording)
{
	bool inexact = false, unverified = false, middle = false;

	for (size_t i = 0; i < wording->figure_count; i++) {
		const struct compared_figure *figure = wording->figures[i].figure;

		middle |= figure->is_of_middle;
		for (size_t side = 0; side < SIDES; side++) {
			if (!isfinite(figure->means[side]))
				continue;
			inexact |= series_is_inexact(figure->series[side]);
			unverified |= figure->series[side]->unverified;
		}
	}
	if (middle)
		add_line(&wording->legend, "",
			 format_string(
				 "\"middle half\" leaves out the first and last quarter of each "
				 "run, whose variation hid the change."));
	if (inexact)
		add_line(&wording->legend, "",
			 format_string("~ includes estimated samples or leaves out some time."));
	if (unverified)
		add_line(&wording->legend, "",
			 format_string(
				 "? is unverified: its encoding or its mapping rests on a guess."));
}

static void word_legend(struct wording *wording, const struct comparison *comparison)
{
	const size_t *tally = comparison->figures.tally;
	struct text text = { 0 };

	if (!comparison->list_all) {
		add_count(&text, tally[OUTCOME_CHANGED] - wording->figure_count, "more changed",
			  "more changed");
		add_count(&text, tally[OUTCOME_UNCHANGED], "unchanged", "unchanged");
		add_count(&text, tally[OUTCOME_IDLE], "idle", "idle");
	}
	if (text.length)
		add_line(&wording->legend, "",
			 format_string("Figures left out: %s. --all lists every figure.",
				       text_string(&text)));
	text_free(&text);
	if (wording->figure_count)
		add_line(&wording->legend, "",
			 format_string(
				 "Figures are means. A change counts from %g%%, and beyond the "
				 "margin of the runs' own variation.",
				 100 * comparison->least_change));
	word_marks(wording);
}

void wording_make(struct wording *wording, const struct comparison *comparison, bool is_brief)
{
	const struct side *before = &comparison->sides[BEFORE], *after = &comparison->sides[AFTER];

	*wording = (struct wording){ .headline = make_headline(comparison) };
	add_line(&wording->recordings, "before", describe_side(before, after));
	add_line(&wording->recordings, "after", describe_side(after, before));
	word_findings(&wording->findings, comparison);
	word_devices(&wording->devices, &comparison->devices);
	if (is_brief) {
		shorten(&wording->findings);
		shorten(&wording->devices);
	}
	word_figures(wording, comparison, is_brief ? BRIEF_FIGURES : SIZE_MAX);
	for (enum outcome outcome = OUTCOME_UNCERTAIN; outcome < OUTCOME_UNCHANGED; outcome++)
		if (comparison->figures.tally[outcome])
			word_unjudged(&wording->unjudged, &comparison->figures, outcome);
	if (comparison->devices.caveat)
		add_line(&wording->unjudged, "not recorded",
			 format_string("%s", comparison->devices.caveat));
	word_legend(wording, comparison);
}

void wording_release(struct wording *wording)
{
	struct lines *const lists[] = { &wording->recordings, &wording->findings, &wording->devices,
					&wording->unjudged, &wording->legend };

	for (size_t i = 0; i < ARRAY_SIZE(lists); i++) {
		cut_lines(lists[i], 0);
		free(lists[i]->items);
	}
	for (size_t i = 0; i < wording->figure_count; i++)
		for (size_t column = 0; column < FIGURE_COLUMNS; column++)
			free(wording->figures[i].cells[column]);
	free(wording->figures);
	free(wording->headline);
}
