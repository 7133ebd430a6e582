// SPDX-License-Identifier: GPL-2.0-only
/* Pairs, judges and orders the figures. See figures.h. */
#include "figures.h"
#include "model/device_metrics.h"
#include "util/memory.h"
#include "util/parse.h"

#define NO_PARTNER SIZE_MAX
/* A figure is called unchanged only if a change of this share is ruled out. */
#define RULED_OUT_SHARE 0.2
/* Below these, a level counts as idle and a difference as none. */
#define NEGLIGIBLE_BYTES_PER_S 1e6
#define NEGLIGIBLE_RATIO 0.005

/* These metrics are settings or running counts. device_changes.c and the findings cover them. */
static const char not_figures[] = METRIC_LINK_SPEED
	" " METRIC_LINK_WIDTH " " METRIC_NARROWEST_SPEED " " METRIC_NARROWEST_WIDTH
	" " METRIC_ERRORS_SO_FAR " " METRIC_NUMA_NODE " threshold";

/**
 * struct pairing - the state while the figures are made
 * @sides: The recordings.
 * @figures: The result.
 * @partners: For each side, the position on the other side of each row, or NO_PARTNER.
 * @metric_partners: The same for each metric.
 * @by_series: For each side, the figure of each series by its id, or NULL.
 */
struct pairing {
	const struct side *sides;
	struct figures *figures;
	size_t *partners[SIDES], *metric_partners[SIDES];
	struct compared_figure **by_series[SIDES];
};

static size_t *allocate_partners(size_t count)
{
	size_t *partners = allocate(count, sizeof(*partners));

	for (size_t i = 0; i < count; i++)
		partners[i] = NO_PARTNER;
	return partners;
}

static void pair_rows_by(struct pairing *pairing, enum row_key key)
{
	const struct side *before = &pairing->sides[BEFORE], *after = &pairing->sides[AFTER];
	size_t **partners = pairing->partners;

	for (size_t a = 0; a < after->row_count; a++) {
		const char *wanted = after->rows[a].keys[key];

		for (size_t b = 0;
		     wanted && partners[AFTER][a] == NO_PARTNER && b < before->row_count; b++) {
			if (partners[BEFORE][b] == NO_PARTNER && before->rows[b].keys[key] &&
			    strcmp(before->rows[b].keys[key], wanted) == 0) {
				partners[BEFORE][b] = a;
				partners[AFTER][a] = b;
			}
		}
	}
}

static void pair_metrics(struct pairing *pairing)
{
	const struct stats *before = &pairing->sides[BEFORE].stats;
	const struct stats *after = &pairing->sides[AFTER].stats;
	size_t **partners = pairing->metric_partners;

	for (size_t a = 0; a < after->metric_count; a++) {
		for (size_t b = 0; partners[AFTER][a] == NO_PARTNER && b < before->metric_count;
		     b++) {
			if (partners[BEFORE][b] == NO_PARTNER &&
			    strcmp(before->metrics[b].name, after->metrics[a].name) == 0 &&
			    strcmp(before->metrics[b].unit, after->metrics[a].unit) == 0) {
				partners[BEFORE][b] = a;
				partners[AFTER][a] = b;
			}
		}
	}
}

/* Returns NULL if the recording lacks the series. A row that is hidden as idle still has its zeros. */
static const struct series *find_series(const struct side *side, size_t row, size_t metric)
{
	const struct series *series;

	if (row == NO_PARTNER || metric == NO_PARTNER)
		return NULL;
	series = &side->stats.rows[row]->series[metric];
	return series->histogram.weight || series->status_ns[PCMON_STATUS_DISTURBED] ||
			       series->status_ns[PCMON_STATUS_UNAVAILABLE] ?
		       series :
		       NULL;
}

/* A metric that the machine lacks, or that was left out, is unavailable throughout. */
static bool was_counted(const struct series *series)
{
	return series && series->row_stats->shown &&
	       (series->histogram.weight || series->status_ns[PCMON_STATUS_DISTURBED]);
}

/* Adds a figure for each series of one side that has none yet. */
static void add_figures(struct pairing *pairing, enum side_index own)
{
	const struct side *side = &pairing->sides[own];
	struct figures *figures = pairing->figures;
	enum side_index other = own == BEFORE ? AFTER : BEFORE;

	for (size_t id = 0; id < side_series_count(side); id++) {
		size_t row = id / side->stats.metric_count, metric = id % side->stats.metric_count;
		struct compared_figure figure = { .row = &side->rows[row],
						  .metric = &side->stats.metrics[metric],
						  .margin = NAN,
						  .position = figures->count };

		figure.series[own] = find_series(side, row, metric);
		figure.series[other] =
			find_series(&pairing->sides[other], pairing->partners[own][row],
				    pairing->metric_partners[own][metric]);
		if (!figure.series[own] || !figure.row->name || pairing->by_series[own][id] ||
		    has_word(not_figures, figure.metric->name) ||
		    (!was_counted(figure.series[BEFORE]) && !was_counted(figure.series[AFTER])))
			continue;
		for (size_t i = 0; i < SIDES; i++)
			if (figure.series[i])
				pairing->by_series[i][figure.series[i]->id] =
					&figures->items[figures->count];
		figures->items[figures->count++] = figure;
	}
}

static bool is_in_bytes(const struct compared_figure *figure)
{
	return strcmp(figure->metric->unit, "B/s") == 0;
}

static bool is_negligible(const struct compared_figure *figure, double value)
{
	if (is_in_bytes(figure))
		return fabs(value) < NEGLIGIBLE_BYTES_PER_S;
	if (strcmp(figure->metric->unit, UNIT_RATIO) == 0)
		return fabs(value) < NEGLIGIBLE_RATIO;
	return value == 0;
}

static const struct side_series *
samples_of(const struct side *sides, const struct compared_figure *figure, enum side_index side)
{
	return figure->series[side] ? sides[side].series[figure->series[side]->id] : NULL;
}

/* Sets the means, and any outcome that needs no test. The others are left as OUTCOME_UNCERTAIN. */
static enum outcome screen(const struct side *sides, struct compared_figure *figure)
{
	const struct side_series *samples[SIDES];
	bool is_idle = true;

	for (size_t i = 0; i < SIDES; i++) {
		samples[i] = samples_of(sides, figure, i);
		figure->means[i] = samples[i] ? batch_means_mean(&samples[i]->whole) : NAN;
		is_idle &= is_negligible(figure, figure->means[i]);
	}
	if (!figure->series[BEFORE] || !figure->series[AFTER])
		return figure->series[BEFORE] ? OUTCOME_ONLY_BEFORE : OUTCOME_ONLY_AFTER;
	if (!isfinite(figure->means[AFTER] - figure->means[BEFORE]))
		return OUTCOME_UNUSABLE;
	if (is_idle)
		return OUTCOME_IDLE;
	if (sides[AFTER]
		    .is_per_sample[figure->series[AFTER]->metric - sides[AFTER].stats.metrics] &&
	    side_info(&sides[BEFORE])->interval_ns != side_info(&sides[AFTER])->interval_ns)
		return OUTCOME_OTHER_INTERVAL;
	if (!batch_means_suffice(&samples[BEFORE]->whole) ||
	    !batch_means_suffice(&samples[AFTER]->whole))
		return OUTCOME_TOO_SHORT;
	return OUTCOME_UNCERTAIN;
}

/* Tests two runs of samples, and sets the figure's means, margin and outcome from them. */
static void test(struct compared_figure *figure, const struct batch_means *before,
		 const struct batch_means *after, double risk, double least_change)
{
	double level = fabs(batch_means_mean(before)), distance, widest;

	figure->means[BEFORE] = batch_means_mean(before);
	figure->means[AFTER] = batch_means_mean(after);
	figure->margin = batch_means_margin(before, after, risk);
	distance = fabs(figure->means[AFTER] - figure->means[BEFORE]);
	widest = distance + figure->margin;
	if (distance > figure->margin && distance >= least_change * level &&
	    !is_negligible(figure, distance))
		figure->outcome = OUTCOME_CHANGED;
	else if (widest <= fmax(RULED_OUT_SHARE, least_change) * level ||
		 is_negligible(figure, widest))
		figure->outcome = OUTCOME_UNCHANGED;
	else
		figure->outcome = OUTCOME_UNCERTAIN;
}

/*
 * A job's start-up and end look like variation, and can hide a change of its steady rate. So a figure
 * that stays uncertain has a second test, on the middle half. Each test gets half of the @risk.
 */
static void judge(const struct side *sides, struct compared_figure *figure, double risk,
		  double least_change)
{
	const struct side_series *before = samples_of(sides, figure, BEFORE);
	const struct side_series *after = samples_of(sides, figure, AFTER);
	struct compared_figure middle = *figure;

	test(figure, &before->whole, &after->whole, risk / 2, least_change);
	if (figure->outcome != OUTCOME_UNCERTAIN || !batch_means_suffice(&before->middle) ||
	    !batch_means_suffice(&after->middle))
		return;
	middle.is_of_middle = true;
	test(&middle, &before->middle, &after->middle, risk / 2, least_change);
	if (middle.outcome == OUTCOME_CHANGED)
		*figure = middle;
}

/* The risk is divided among the tests (Bonferroni). A sum that repeats its term is the same test. */
static void judge_all(struct figures *figures, const struct side *sides, double least_change)
{
	struct compared_figure *figure, *end = figures->items + figures->count;
	size_t tests = 0;

	for (figure = figures->items; figure < end; figure++) {
		figure->outcome = screen(sides, figure);
		tests += figure->outcome == OUTCOME_UNCERTAIN &&
			 (figure->series[BEFORE]->visibility != SERIES_REPEATED ||
			  figure->series[AFTER]->visibility != SERIES_REPEATED);
	}
	for (figure = figures->items; figure < end; figure++)
		if (figure->outcome == OUTCOME_UNCERTAIN)
			judge(sides, figure, FALSE_CHANGE_RISK / (double)(tests ?: 1),
			      least_change);
}

/* Returns the metric of a port that says what this one of the devices view says, or NULL. */
static const char *port_metric_like(const char *name)
{
	if (has_word(METRIC_TO_HOST " " METRIC_TO_HOST_SHARE, name))
		return "inbound_write";
	return has_word(METRIC_TO_DEVICE " " METRIC_TO_DEVICE_SHARE, name) ? "inbound_read" : NULL;
}

/* A device's own count adds nothing to that of a port which has only this device. */
static bool repeats_its_port(const struct figures *figures, const struct compared_figure *figure)
{
	const char *metric = port_metric_like(figure->metric->name);

	for (size_t i = 0; metric && figure->outcome <= OUTCOME_UNCERTAIN && i < figures->count;
	     i++) {
		const struct compared_figure *port = &figures->items[i];

		if (port->outcome == figure->outcome && strcmp(port->metric->name, metric) == 0 &&
		    strcmp(port->row->addresses, figure->row->addresses) == 0)
			return true;
	}
	return false;
}

/* Of a figure and a sum above it with the same outcome, only one is worth a line. */
static void mark_redundant(const struct pairing *pairing, struct compared_figure *figure)
{
	enum side_index side = figure->series[AFTER] ? AFTER : BEFORE;
	const struct series *series = figure->series[side];
	size_t metric = series - series->row_stats->series;

	figure->is_redundant |= repeats_its_port(pairing->figures, figure);
	for (const struct row_stats *row = series->row_stats->parent; row; row = row->parent) {
		struct compared_figure *sum = pairing->by_series[side][row->series[metric].id];

		if (!sum || sum->outcome != figure->outcome)
			continue;
		if (figure->row->is_detail)
			figure->is_redundant = true;
		else
			sum->is_redundant = true;
	}
}

static int compare_magnitudes(struct magnitude a, struct magnitude b)
{
	if (a.bytes != b.bytes)
		return a.bytes > b.bytes ? -1 : 1;
	return (a.share < b.share) - (a.share > b.share);
}

/* A figure that has not changed is as large as its level, so that the busy ones are named first. */
static struct magnitude size_of(const struct compared_figure *figure)
{
	double before = figure->means[BEFORE], after = figure->means[AFTER];
	double level = fmax(fabs(before), fabs(after)), distance = fabs(after - before);

	if (figure->outcome == OUTCOME_CHANGED)
		return (struct magnitude){ is_in_bytes(figure) ? distance : 0, distance / level };
	return (struct magnitude){ .bytes = is_in_bytes(figure) && isfinite(level) ? level : 0 };
}

/* The figures of a row are still next to each other. */
static void measure_sizes(struct figures *figures)
{
	struct compared_figure *end = figures->items + figures->count;

	for (struct compared_figure *first = figures->items, *next; first < end; first = next) {
		struct magnitude largest[OUTCOMES] = { 0 };

		for (next = first; next < end && next->row == first->row; next++) {
			next->size = size_of(next);
			if (compare_magnitudes(next->size, largest[next->outcome]) < 0)
				largest[next->outcome] = next->size;
		}
		for (struct compared_figure *figure = first; figure < next; figure++)
			figure->row_size = largest[figure->outcome];
	}
}

static int compare_figures(const void *left, const void *right)
{
	const struct compared_figure *a = left, *b = right;
	int order = (int)a->outcome - (int)b->outcome;

	if (!order)
		order = !*a->row->addresses - !*b->row->addresses;
	if (!order)
		order = compare_magnitudes(a->row_size, b->row_size);
	if (!order && a->row == b->row)
		order = compare_magnitudes(a->size, b->size);
	return order ?: (a->position > b->position) - (a->position < b->position);
}

void figures_compare(struct figures *figures, const struct side sides[SIDES], double least_change)
{
	struct pairing pairing = { .sides = sides, .figures = figures };

	for (size_t i = 0; i < SIDES; i++) {
		pairing.partners[i] = allocate_partners(sides[i].row_count);
		pairing.metric_partners[i] = allocate_partners(sides[i].stats.metric_count);
		pairing.by_series[i] = allocate(side_series_count(&sides[i]), sizeof(void *));
	}
	for (enum row_key key = 0; key < ROW_KEYS; key++)
		pair_rows_by(&pairing, key);
	pair_metrics(&pairing);
	figures->items =
		allocate(side_series_count(&sides[BEFORE]) + side_series_count(&sides[AFTER]),
			 sizeof(*figures->items));
	add_figures(&pairing, AFTER);
	add_figures(&pairing, BEFORE);

	judge_all(figures, sides, least_change);
	for (size_t i = 0; i < figures->count; i++)
		mark_redundant(&pairing, &figures->items[i]);
	for (size_t i = 0; i < figures->count; i++)
		figures->tally[figures->items[i].outcome] += !figures->items[i].is_redundant;
	measure_sizes(figures);
	qsort(figures->items, figures->count, sizeof(*figures->items), compare_figures);
	for (size_t i = 0; i < SIDES; i++) {
		free(pairing.partners[i]);
		free(pairing.metric_partners[i]);
		free(pairing.by_series[i]);
	}
}
