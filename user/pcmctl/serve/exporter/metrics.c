// SPDX-License-Identifier: GPL-2.0-only
#include <stdio.h>

#include "metrics.h"
#include "prom_names.h"
#include "serve/server/freshness.h"
#include "util/memory.h"
#include "util/numbers.h"

#define NO_SERIES SIZE_MAX

/* Leads a cell, or the module's series behind it, into an entry. Several may share one. */
struct tap {
	const struct naming *naming;
	const struct row *row;
	size_t field;
	struct entry *entry;
	struct entry *coverage; /* if it is audited */
	size_t series; /* its place in the sample, or NO_SERIES */
	size_t total; /* that series' place among the totals */
};

/*
 * A counter of an empty port. It is served before a device comes, since increase() does not count
 * a series' first value, and after the device has gone, so that its last bytes reach a scrape.
 */
struct placeholder {
	size_t field;
	struct entry *entry;
};

/* clang-format off */
static const struct family coverage_family = {
	"pcmon_pcie_port_coverage_ratio", "The share of the latest sample that was counted. Below 1, the bytes are an estimate.", 6 };
static const struct family gap_families[GAP_KINDS] = {
	[GAP_ESTIMATED] = { "pcmon_pcie_port_estimated_seconds_total", "Time off a counter while events were multiplexed. Its bytes are estimated.", 6 },
	[GAP_UNSCHEDULED] = { "pcmon_pcie_port_unscheduled_seconds_total", "Time in which another pcmon reader had pinned the counters. The bytes lack it.", 6 },
	[GAP_DISTURBED] = { "pcmon_pcie_port_disturbed_seconds_total", "Time in which another program or a fault spoiled the count. The bytes lack it.", 6 },
	[GAP_FAULT] = { "pcmon_pcie_port_fault_seconds_total", "The part of the disturbed time that is not due to another program.", 6 },
};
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

static const struct pcmon_value exact = PCMON_VALUE_ZERO;

static void choose_names(struct metrics *metrics, const struct plan *plan)
{
	metrics->naming_count = plan->field_count;
	metrics->namings = allocate(plan->field_count, sizeof(*metrics->namings));
	for (size_t i = 0; i < plan->field_count; i++)
		if (plan->fields[i].shown)
			naming_choose(&metrics->namings[i], plan, i);
}

static struct entry *entry_of(struct metrics *metrics, const struct row *row, size_t field,
			      bool dormant)
{
	const struct naming *naming = &metrics->namings[field];
	struct text labels = { 0 };
	struct entry *entry;

	naming_label_row(&labels, row, naming->place);
	if (naming->labels.length)
		text_printf(&labels, "%s%.*s", labels.length ? "," : "", (int)naming->labels.length,
			    naming->labels.data);
	entry = ledger_entry(&metrics->ledger, &naming->family, text_string(&labels), dormant);
	text_free(&labels);
	return entry;
}

static struct tap *add_tap(struct metrics *metrics, const struct row *row, size_t field,
			   bool dormant)
{
	struct tap *tap;

	metrics->taps = reallocate(metrics->taps, metrics->tap_count + 1, sizeof(*tap));
	tap = &metrics->taps[metrics->tap_count++];
	*tap = (struct tap){ .naming = &metrics->namings[field],
			     .row = row,
			     .field = field,
			     .entry = entry_of(metrics, row, field, dormant),
			     .series = NO_SERIES };
	return tap;
}

static struct entry *companion(struct ledger *ledger, const struct family *family,
			       const struct entry *entry)
{
	return ledger_entry(ledger, family, entry->labels, false);
}

static void tap_series(struct metrics *metrics, const struct rows *rows,
		       const struct pcmon_sample *sample)
{
	struct ledger *ledger = &metrics->ledger;

	for (size_t i = 0; i < sample->series_count; i++) {
		const struct binding *binding = &rows->bindings[i];
		struct total *total;
		struct tap *tap;

		if (metrics->namings[binding->field].treatment != INTEGRAL)
			continue;
		tap = add_tap(metrics, binding->row, binding->field, false);
		tap->series = i;
		tap->total = totals_find_or_add(&metrics->totals, binding->field,
						sample->series[i]->node);
		total = &metrics->totals.items[tap->total];
		total->recipe = &rows->plan->recipes[binding->field];
		total->amount = tap->entry;
		if (!tap->naming->audited)
			continue;
		tap->coverage = companion(ledger, &coverage_family, tap->entry);
		for (enum gap gap = 0; gap < GAP_KINDS; gap++)
			total->gaps[gap] = companion(ledger, &gap_families[gap], tap->entry);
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
			add_tap(metrics, rows->frame.rows[i], field,
				rows->frame.rows[i]->flags & ROW_UNATTRIBUTED);
}

/* A stack that is counted whole has no series for its ports. */
static bool is_empty_port(const struct pcmon_node *node, bool split)
{
	return node->scope == PCMON_SCOPE_PORT && (node->flags & PCMON_NODE_EMPTY) &&
	       !(node->flags & PCMON_NODE_UNATTRIBUTED) &&
	       (split || !(node->parent->flags & PCMON_NODE_ON_DIE));
}

static void add_placeholders(struct metrics *metrics, const struct pcmon_node *port)
{
	struct row row = { .scope = pcmon_scope_name(port->scope), .socket = (int)port->socket };

	snprintf(row.stack, sizeof(row.stack), "%s", port->parent->name);
	snprintf(row.port, sizeof(row.port), "%s", port->name);
	for (size_t field = 0; field < metrics->naming_count; field++) {
		const struct naming *naming = &metrics->namings[field];

		if (naming->place != AT_PORT ||
		    (naming->treatment != INTEGRAL && naming->treatment != SUM))
			continue;
		metrics->placeholders =
			reallocate(metrics->placeholders, metrics->placeholder_count + 1,
				   sizeof(struct placeholder));
		metrics->placeholders[metrics->placeholder_count++] =
			(struct placeholder){ field, entry_of(metrics, &row, field, false) };
	}
}

static void hold_places(struct metrics *metrics, const struct rows *rows)
{
	const struct pcmon_topology *topology = rows->frame.topology;
	const struct pcmon_node *root = topology ? pcmon_topology_root(topology) : NULL;

	metrics->placeholder_count = 0;
	for (const struct pcmon_node *node = root; node; node = pcmon_node_next(node, root))
		if (is_empty_port(node, rows->split))
			add_placeholders(metrics, node);
}

static void lay_out(struct metrics *metrics, const struct rows *rows,
		    const struct pcmon_sample *sample)
{
	if (!metrics->namings)
		choose_names(metrics, rows->plan);
	metrics->tap_count = 0;
	metrics->layout = rows->frame.layout;
	ledger_forget_wants(&metrics->ledger);
	tap_series(metrics, rows, sample);
	for (size_t field = 0; field < metrics->naming_count; field++)
		tap_cells(metrics, rows, field);
	hold_places(metrics, rows);
	inventory_lay_out(&metrics->inventory, &metrics->ledger, &rows->frame);
	ledger_sweep(&metrics->ledger);
}

static bool was_disturbed(const struct pcmon_series *series)
{
	return series->now.disturbed_ns - series->before.disturbed_ns >
	       series->unscheduled_ns - series->unscheduled_before_ns;
}

static void drain_series(struct metrics *metrics, const struct tap *tap, const struct rows *rows,
			 const struct pcmon_series *series)
{
	const struct binding *binding = &rows->bindings[tap->series];
	const struct total *total = &metrics->totals.items[tap->total];
	struct pcmon_value rate;
	bool idle;

	totals_take_from_feed(&metrics->totals, tap->total, series);
	pcmon_series_rate(series, binding->metric, binding->node, &rate);
	/* Until it has traffic, an unattributed port is a plain 0, however seldom it is looked at. */
	idle = (tap->row->flags & ROW_UNATTRIBUTED) && !rows->split && tap->entry->value == 0 &&
	       !(rate.value > 0);
	if (idle && series->now.counted_ns && !was_disturbed(series))
		rate = exact;
	entry_refresh(tap->entry, &rate);
	if (!tap->coverage)
		return;
	entry_set(tap->coverage, &(struct pcmon_value){ .value = rate.coverage });
	tap->coverage->dormant = idle;
	for (enum gap gap = 0; gap < GAP_KINDS; gap++) {
		entry_refresh(total->gaps[gap], &exact);
		total->gaps[gap]->dormant = idle;
	}
}

static void drain_cell(const struct metrics *metrics, const struct tap *tap,
		       const struct frame *frame)
{
	struct pcmon_value value = tap->row->cells[tap->field].value;

	/* An empty port has no threshold and no capacity. Its placeholders stand in. */
	if (value.status == PCMON_STATUS_UNAVAILABLE && row_is(tap->row, PCMON_SCOPE_PORT) &&
	    !tap->row->device_count && !(tap->row->flags & ROW_UNATTRIBUTED))
		return;
	value.value *= tap->naming->scale;
	if (tap->naming->treatment == LATEST) {
		entry_set(tap->entry, &value);
	} else if (tap->naming->treatment == HIGHEST) {
		entry_raise(tap->entry, &value, frame->end_ns, metrics->peak_window_ns);
	} else {
		if (tap->naming->treatment == INTEGRAL)
			value.value *= frame_seconds(frame);
		entry_refresh(tap->entry, &value);
		entry_add_gradually(tap->entry, value.value);
	}
}

/* An empty port reads 0 only in a field that some other port has a value for. */
static void refresh_placeholders(const struct metrics *metrics)
{
	bool *counted = allocate(metrics->naming_count, sizeof(bool));

	for (size_t i = 0; i < metrics->tap_count; i++)
		if (metrics->taps[i].entry->fresh &&
		    metrics->taps[i].entry->quality.status != PCMON_STATUS_UNAVAILABLE)
			counted[metrics->taps[i].field] = true;
	for (size_t i = 0; i < metrics->placeholder_count; i++)
		if (counted[metrics->placeholders[i].field])
			entry_refresh(metrics->placeholders[i].entry, &exact);
	free(counted);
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
			drain_series(metrics, tap, rows, sample->series[tap->series]);
	}
	refresh_placeholders(metrics);
	inventory_affirm(&metrics->inventory);
	take_overhead(metrics, sample, samplers);
	ledger_end_sample(&metrics->ledger, frame_seconds(frame));
	metrics->up = true;
	metrics->lost += frame->lost;
	metrics->start_ns = frame->start_ns;
	metrics->end_ns = frame->end_ns;
}

void metrics_lose(struct metrics *metrics, bool closed)
{
	metrics->up = false;
	ledger_begin_sample(&metrics->ledger);
	if (!closed)
		return;
	totals_clear(&metrics->totals);
	for (size_t i = 0; i < metrics->naming_count; i++)
		naming_release(&metrics->namings[i]);
	free(metrics->namings);
	metrics->namings = NULL;
	metrics->naming_count = 0;
	metrics->tap_count = 0;
}

const struct text *metrics_render(struct metrics *metrics, uint64_t now_ns)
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
	ledger_render(&metrics->ledger, text, now_ns,
		      share_held_back(metrics->start_ns, metrics->end_ns, now_ns));
	return text;
}

void metrics_release(struct metrics *metrics)
{
	metrics_lose(metrics, true);
	free(metrics->taps);
	free(metrics->placeholders);
	inventory_release(&metrics->inventory);
	ledger_release(&metrics->ledger);
	text_free(&metrics->text);
}
