// SPDX-License-Identifier: GPL-2.0-only
#include <stdio.h>

#include "metrics.h"
#include "naming.h"

#define NO_SERIES SIZE_MAX

/* Leads a cell, or the module's series behind it, into an entry. Several may share one. */
struct tap {
	const struct naming *naming;
	const struct row *row;
	size_t field;
	struct entry *entry;
	struct entry *coverage, *disturbed; /* if it is audited */

	size_t series; /* its place in the sample, or NO_SERIES */
	uint32_t node;
	uint64_t birth_ns; /* a port that is emptied and filled again starts afresh */
	/* Not the series' own @before, which may be of a sample that the feed had to skip. */
	struct pcmon_figures taken;
	long double advance; /* added to the entry, but not yet in the series */
};

/* clang-format off */
static const struct family coverage_family = {
	"pcmon_pcie_port_coverage_ratio", "The share of the latest sample that was counted. Below 1, the bytes are an estimate.", 6 };
static const struct family disturbed_family = {
	"pcmon_pcie_port_disturbed_seconds_total", "Time in which another program held or changed the counter. The bytes lack it.", 6 };
static const struct family busy_family = {
	"pcmon_sampler_busy_seconds_total", "Time that the module spent sampling, for all its readers.", 9 };
static const struct family accesses_family = {
	"pcmon_sampler_register_accesses_total", "Register reads and writes of the module, for all its readers.", 0 };
static const struct family interval_family = {
	"pcmon_sample_interval_seconds", "The time between samples, which the module's budget can lengthen.", 6 };
static const struct family resolution_family = {
	"pcmon_peak_resolution_seconds", "The time over which a peak's rate is taken, which the module's budget can lengthen.", 6 };
static const struct family window_family = {
	"pcmon_peak_window_seconds", "The recent time of which a peak is the highest.", 6 };
/* clang-format on */

static void choose_names(struct metrics *metrics, const struct plan *plan)
{
	metrics->naming_count = plan->field_count;
	metrics->namings = allocate(plan->field_count, sizeof(*metrics->namings));
	for (size_t i = 0; i < plan->field_count; i++)
		if (plan->fields[i].shown)
			naming_choose(&metrics->namings[i], plan, i);
}

static struct tap *add_tap(struct metrics *metrics, const struct row *row, size_t field)
{
	const struct naming *naming = &metrics->namings[field];
	bool dormant = row->flags & ROW_UNATTRIBUTED;
	struct ledger *ledger = &metrics->ledger;
	struct text labels = { 0 };
	struct tap *tap;

	naming_label_row(&labels, row, naming->place);
	if (naming->labels.length)
		text_printf(&labels, "%s%.*s", labels.length ? "," : "", (int)naming->labels.length,
			    naming->labels.data);
	metrics->taps = reallocate(metrics->taps, metrics->tap_count + 1, sizeof(*tap));
	tap = &metrics->taps[metrics->tap_count++];
	*tap = (struct tap){ .naming = naming, .row = row, .field = field, .series = NO_SERIES };
	tap->entry = ledger_entry(ledger, &naming->family, text_string(&labels), dormant);
	if (naming->audited) {
		tap->coverage = ledger_entry(ledger, &coverage_family, labels.data, dormant);
		tap->disturbed = ledger_entry(ledger, &disturbed_family, labels.data, dormant);
	}
	text_free(&labels);
	return tap;
}

static void tap_series(struct metrics *metrics, const struct rows *rows,
		       const struct pcmon_sample *sample, const struct tap *old, size_t old_count)
{
	for (size_t i = 0; i < sample->series_count; i++) {
		const struct binding *binding = &rows->bindings[i];
		struct tap *tap;

		if (metrics->namings[binding->field].treatment != INTEGRAL)
			continue;
		tap = add_tap(metrics, binding->row, binding->field);
		tap->series = i;
		tap->node = sample->series[i]->node;
		tap->birth_ns = sample->end_ns - sample->series[i]->age_ns;
		for (size_t j = 0; j < old_count; j++)
			if (old[j].field == tap->field && old[j].node == tap->node &&
			    old[j].birth_ns == tap->birth_ns) {
				tap->taken = old[j].taken;
				tap->advance = old[j].advance;
			}
	}
}

/* The rows below one follow it directly. */
static bool is_leaf(const struct frame *frame, size_t position, size_t field)
{
	const struct row *top = frame->rows[position];

	for (size_t i = position + 1; i < frame->row_count && row_is_below(frame->rows[i], top);
	     i++)
		if (frame->rows[i]->cells[field].present)
			return false;
	return top->cells[field].present;
}

static void tap_cells(struct metrics *metrics, const struct rows *rows, size_t field)
{
	enum treatment treatment = metrics->namings[field].treatment;

	if (treatment == LEFT_OUT || (treatment == INTEGRAL && rows->plan->recipes[field].metric))
		return;
	for (size_t i = 0; i < rows->frame.row_count; i++)
		if (is_leaf(&rows->frame, i, field))
			add_tap(metrics, rows->frame.rows[i], field);
}

static void lay_out(struct metrics *metrics, const struct rows *rows,
		    const struct pcmon_sample *sample)
{
	struct tap *old = metrics->taps;
	size_t old_count = metrics->tap_count;

	if (!metrics->namings)
		choose_names(metrics, rows->plan);
	metrics->taps = NULL;
	metrics->tap_count = 0;
	metrics->layout = rows->frame.layout;
	ledger_forget_wants(&metrics->ledger);
	tap_series(metrics, rows, sample, old, old_count);
	for (size_t field = 0; field < metrics->naming_count; field++)
		tap_cells(metrics, rows, field);
	inventory_lay_out(&metrics->inventory, &metrics->ledger, &rows->frame);
	ledger_sweep(&metrics->ledger);
	free(old);
}

/*
 * An estimate trails the clock by up to a round of turns, which would make rate() jitter. So that
 * stretch is added in advance, at the latest rate, and taken off what the series brings next.
 */
static long double bring_up_to_date(struct tap *tap, const struct pcmon_series *series,
				    const struct pcmon_value *rate, long double amount)
{
	uint64_t known_ns = series->now.wanted_ns / series->counters;
	long double advance = 0;

	if (rate->status == PCMON_STATUS_ESTIMATED && rate->coverage < 1 &&
	    series->age_ns > known_ns)
		advance = (long double)rate->value * (series->age_ns - known_ns) / NS_PER_S;
	amount += advance - tap->advance;
	tap->advance = amount < 0 ? advance - amount : advance;
	return amount;
}

static void drain_series(struct tap *tap, const struct pcmon_series *series,
			 const struct binding *binding)
{
	const struct pcmon_metric *metric = binding->metric;
	uint64_t counts = series->now.estimate - tap->taken.estimate;
	uint64_t disturbed_ns = series->now.disturbed_ns - tap->taken.disturbed_ns;
	long double amount =
		(long double)counts * metric->scale_numerator / metric->scale_denominator;
	struct pcmon_value rate;

	pcmon_series_rate(series, metric, binding->node, &rate);
	entry_add(tap->entry, bring_up_to_date(tap, series, &rate, amount), &rate);
	tap->taken = series->now;
	if (!tap->coverage)
		return;
	entry_set(tap->coverage, &(struct pcmon_value){ .value = rate.coverage });
	entry_add(tap->disturbed, (long double)disturbed_ns / NS_PER_S / series->counters,
		  &(struct pcmon_value)PCMON_VALUE_ZERO);
	tap->coverage->dormant = tap->entry->dormant;
	tap->disturbed->dormant = tap->entry->dormant;
}

static void drain_cell(const struct metrics *metrics, const struct tap *tap,
		       const struct frame *frame)
{
	struct pcmon_value value = tap->row->cells[tap->field].value;

	value.value *= tap->naming->scale;
	if (tap->naming->treatment == LATEST)
		entry_set(tap->entry, &value);
	else if (tap->naming->treatment == HIGHEST)
		entry_raise(tap->entry, &value, frame->end_ns, metrics->peak_window_ns);
	else if (tap->naming->treatment == SUM)
		entry_add(tap->entry, value.value, &value);
	else
		entry_add(tap->entry, value.value * frame_seconds(frame), &value);
}

static void set_seconds(struct ledger *ledger, const struct family *family, uint64_t ns)
{
	entry_set(ledger_entry(ledger, family, "", false),
		  &(struct pcmon_value){ .value = (double)ns / NS_PER_S });
}

static void take_overhead(struct metrics *metrics, const struct pcmon_sample *sample,
			  struct pcmon_sampler *const *samplers)
{
	struct ledger *ledger = &metrics->ledger;
	char labels[32];

	set_seconds(ledger, &interval_family, sample->period_ns);
	if (sample->resolution_ns) {
		set_seconds(ledger, &resolution_family, sample->resolution_ns);
		set_seconds(ledger, &window_family, metrics->peak_window_ns);
	}
	for (; samplers && *samplers; samplers++) {
		snprintf(labels, sizeof(labels), "socket=\"%u\"", (*samplers)->socket);
		entry_follow(ledger_entry(ledger, &busy_family, labels, false),
			     (*samplers)->busy_ns, 1.0L / NS_PER_S);
		entry_follow(ledger_entry(ledger, &accesses_family, labels, false),
			     (*samplers)->accesses, 1);
	}
}

void metrics_take(struct metrics *metrics, const struct rows *rows,
		  const struct pcmon_sample *sample, struct pcmon_sampler *const *samplers)
{
	const struct frame *frame = &rows->frame;

	if (!metrics->namings || metrics->layout != frame->layout)
		lay_out(metrics, rows, sample);
	ledger_begin_sample(&metrics->ledger);
	for (size_t i = 0; i < metrics->tap_count; i++) {
		struct tap *tap = &metrics->taps[i];

		tap->entry->dormant &= !tap->row->shown;
		if (tap->series == NO_SERIES)
			drain_cell(metrics, tap, frame);
		else
			drain_series(tap, sample->series[tap->series],
				     &rows->bindings[tap->series]);
	}
	inventory_affirm(&metrics->inventory);
	take_overhead(metrics, sample, samplers);
	metrics->up = true;
	metrics->lost += frame->lost;
	/* Never older than a scrape, or rate() takes the series to have ended: see exporter.md. */
	metrics->stamp_ms = (frame->unix_ns + metrics->interval_ns) / NS_PER_MS;
}

void metrics_lose(struct metrics *metrics, bool closed)
{
	metrics->up = false;
	if (!closed)
		return;
	for (size_t i = 0; i < metrics->naming_count; i++)
		naming_release(&metrics->namings[i]);
	free(metrics->namings);
	metrics->namings = NULL;
	metrics->naming_count = 0;
	metrics->tap_count = 0;
}

const struct text *metrics_render(struct metrics *metrics)
{
	struct text *text = &metrics->text;

	text->length = 0;
	text_add(text, "# HELP pcmon_up Whether samples are coming.\n"
		       "# TYPE pcmon_up gauge\n"
		       "pcmon_up ");
	text_unsigned(text, metrics->up);
	text_add(text,
		 "\n# HELP pcmon_build_info The exporter's version.\n"
		 "# TYPE pcmon_build_info gauge\n"
		 "pcmon_build_info{version=\"" PCMON_VERSION "\"} 1\n"
		 "# HELP pcmon_samples_lost_total Samples missed. Their counts are in the next.\n"
		 "# TYPE pcmon_samples_lost_total counter\n"
		 "pcmon_samples_lost_total ");
	text_unsigned(text, metrics->lost);
	text_char(text, '\n');
	if (metrics->up)
		ledger_render(&metrics->ledger, text, metrics->stamp_ms);
	return text;
}

void metrics_release(struct metrics *metrics)
{
	metrics_lose(metrics, true);
	free(metrics->taps);
	inventory_release(&metrics->inventory);
	ledger_release(&metrics->ledger);
	text_free(&metrics->text);
}
