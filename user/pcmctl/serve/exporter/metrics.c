// SPDX-License-Identifier: GPL-2.0-only
#include <stdio.h>

#include "metrics.h"
#include "prom_names.h"
#include "serve/server/freshness.h"
#include "util/memory.h"
#include "util/numbers.h"

#define NO_SERIES SIZE_MAX

/* Leads a cell, or the module's series behind it, into an entry. Several may share one. */
struct cell_binding {
	const struct prom_name *prom_name;
	const struct row *row;
	size_t field;
	struct prom_series *prom_series;
	struct prom_series *coverage; /* if it is audited */
	size_t series; /* its place in the sample, or NO_SERIES */
	size_t total; /* that series' place among the totals */
};

/*
 * A counter of an empty port. It is served before a device comes, since increase() does not count
 * a series' first value, and after the device has gone, so that its last bytes reach a scrape.
 */
struct placeholder {
	size_t field;
	struct prom_series *prom_series;
};

/* clang-format off */
static const struct family_def coverage_family = {
	"pcmon_pcie_port_coverage_ratio", "The share of the latest sample that was counted. Below 1, the bytes are an estimate.", 6 };
static const struct family_def gap_families[GAP_KINDS] = {
	[GAP_ESTIMATED] = { "pcmon_pcie_port_estimated_seconds_total", "Time off a counter while events were multiplexed. Its bytes are estimated.", 6 },
	[GAP_UNSCHEDULED] = { "pcmon_pcie_port_unscheduled_seconds_total", "Time in which another pcmon reader had pinned the counters. The bytes lack it.", 6 },
	[GAP_DISTURBED] = { "pcmon_pcie_port_disturbed_seconds_total", "Time in which another program or a fault spoiled the count. The bytes lack it.", 6 },
	[GAP_FAULT] = { "pcmon_pcie_port_fault_seconds_total", "The part of the disturbed time that is not due to another program.", 6 },
};
static const struct family_def busy_family = {
	"pcmon_sampler_busy_seconds_total", "Time that the module spent sampling, for all its readers.", 9 };
static const struct family_def accesses_family = {
	"pcmon_sampler_register_accesses_total", "Register reads and writes of the module, for all its readers.", 0 };
static const struct family_def interval_family = {
	"pcmon_sample_interval_seconds", "The time between samples, which the module's budget can lengthen.", 6 };
static const struct family_def resolution_family = {
	"pcmon_peak_resolution_seconds", "The time over which a peak's rate is taken, which the module's budget can lengthen.", 6 };
static const struct family_def window_family = {
	"pcmon_peak_window_seconds", "The recent time of which a peak is the highest.", 6 };
/* clang-format on */

static const struct pcmon_value exact = PCMON_VALUE_ZERO;

static void choose_names(struct metrics *metrics, const struct column_set *column_set)
{
	metrics->prom_name_count = column_set->field_count;
	metrics->prom_names = allocate(column_set->field_count, sizeof(*metrics->prom_names));
	for (size_t i = 0; i < column_set->field_count; i++)
		if (column_set->fields[i].shown)
			prom_name_choose(&metrics->prom_names[i], column_set, i);
}

static struct prom_series *series_of(struct metrics *metrics, const struct row *row, size_t field,
				     bool dormant)
{
	const struct prom_name *prom_name = &metrics->prom_names[field];
	struct text labels = { 0 };
	struct prom_series *prom_series;

	prom_label_row(&labels, row, prom_name->level);
	if (prom_name->labels.length)
		text_printf(&labels, "%s%.*s", labels.length ? "," : "",
			    (int)prom_name->labels.length, prom_name->labels.data);
	prom_series = registry_series(&metrics->registry, &prom_name->family, text_string(&labels),
				      dormant);
	text_free(&labels);
	return prom_series;
}

static struct cell_binding *add_cell_binding(struct metrics *metrics, const struct row *row,
					     size_t field, bool dormant)
{
	struct cell_binding *cell_binding;

	metrics->cell_bindings = reallocate(metrics->cell_bindings, metrics->cell_binding_count + 1,
					    sizeof(*cell_binding));
	cell_binding = &metrics->cell_bindings[metrics->cell_binding_count++];
	*cell_binding =
		(struct cell_binding){ .prom_name = &metrics->prom_names[field],
				       .row = row,
				       .field = field,
				       .prom_series = series_of(metrics, row, field, dormant),
				       .series = NO_SERIES };
	return cell_binding;
}

static struct prom_series *companion(struct registry *registry, const struct family_def *family,
				     const struct prom_series *prom_series)
{
	return registry_series(registry, family, prom_series->labels, false);
}

static void bind_series(struct metrics *metrics, const struct rows *rows,
			const struct pcmon_sample *sample)
{
	struct registry *registry = &metrics->registry;

	for (size_t i = 0; i < sample->series_count; i++) {
		const struct series_binding *binding = &rows->bindings[i];
		struct total *total;
		struct cell_binding *cell_binding;

		if (metrics->prom_names[binding->field].treatment != INTEGRAL)
			continue;
		cell_binding = add_cell_binding(metrics, binding->row, binding->field, false);
		cell_binding->series = i;
		cell_binding->total = totals_find_or_add(&metrics->totals, binding->field,
							 sample->series[i]->node);
		total = &metrics->totals.items[cell_binding->total];
		total->binding = &rows->column_set->bindings[binding->field];
		total->amount = cell_binding->prom_series;
		if (!cell_binding->prom_name->audited)
			continue;
		cell_binding->coverage =
			companion(registry, &coverage_family, cell_binding->prom_series);
		for (enum gap gap = 0; gap < GAP_KINDS; gap++)
			total->gaps[gap] =
				companion(registry, &gap_families[gap], cell_binding->prom_series);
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

static void bind_cells(struct metrics *metrics, const struct rows *rows, size_t field)
{
	enum treatment treatment = metrics->prom_names[field].treatment;

	if (treatment == LEFT_OUT ||
	    (treatment == INTEGRAL && rows->column_set->bindings[field].metric))
		return;
	for (size_t i = 0; i < rows->frame.row_count; i++)
		if (is_leaf(&rows->frame, i, field))
			add_cell_binding(metrics, rows->frame.rows[i], field,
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
	for (size_t field = 0; field < metrics->prom_name_count; field++) {
		const struct prom_name *prom_name = &metrics->prom_names[field];

		if (prom_name->level != AT_PORT ||
		    (prom_name->treatment != INTEGRAL && prom_name->treatment != SUM))
			continue;
		metrics->placeholders =
			reallocate(metrics->placeholders, metrics->placeholder_count + 1,
				   sizeof(struct placeholder));
		metrics->placeholders[metrics->placeholder_count++] =
			(struct placeholder){ field, series_of(metrics, &row, field, false) };
	}
}

static void lay_out_placeholders(struct metrics *metrics, const struct rows *rows)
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
	if (!metrics->prom_names)
		choose_names(metrics, rows->column_set);
	metrics->cell_binding_count = 0;
	metrics->layout = rows->frame.layout;
	registry_forget_wants(&metrics->registry);
	bind_series(metrics, rows, sample);
	for (size_t field = 0; field < metrics->prom_name_count; field++)
		bind_cells(metrics, rows, field);
	lay_out_placeholders(metrics, rows);
	inventory_lay_out(&metrics->inventory, &metrics->registry, &rows->frame);
	registry_sweep(&metrics->registry);
}

static bool was_disturbed(const struct pcmon_series *series)
{
	return series->now.disturbed_ns - series->before.disturbed_ns >
	       series->unscheduled_ns - series->unscheduled_before_ns;
}

static void drain_series(struct metrics *metrics, const struct cell_binding *cell_binding,
			 const struct rows *rows, const struct pcmon_series *series)
{
	const struct series_binding *binding = &rows->bindings[cell_binding->series];
	const struct total *total = &metrics->totals.items[cell_binding->total];
	struct pcmon_value rate;
	bool idle;

	totals_take_from_session(&metrics->totals, cell_binding->total, series);
	pcmon_series_rate(series, binding->metric, binding->node, &rate);
	/* Until it has traffic, an unattributed port is a plain 0, however seldom it is looked at. */
	idle = (cell_binding->row->flags & ROW_UNATTRIBUTED) && !rows->split &&
	       cell_binding->prom_series->value == 0 && !(rate.value > 0);
	if (idle && series->now.counted_ns && !was_disturbed(series))
		rate = exact;
	prom_series_refresh(cell_binding->prom_series, &rate);
	if (!cell_binding->coverage)
		return;
	prom_series_set(cell_binding->coverage, &(struct pcmon_value){ .value = rate.coverage });
	cell_binding->coverage->dormant = idle;
	for (enum gap gap = 0; gap < GAP_KINDS; gap++) {
		prom_series_refresh(total->gaps[gap], &exact);
		total->gaps[gap]->dormant = idle;
	}
}

static void drain_cell(const struct metrics *metrics, const struct cell_binding *cell_binding,
		       const struct frame *frame)
{
	struct pcmon_value value = cell_binding->row->cells[cell_binding->field].value;

	/* An empty port has no threshold and no capacity. Its placeholders stand in. */
	if (value.status == PCMON_STATUS_UNAVAILABLE &&
	    row_is(cell_binding->row, PCMON_SCOPE_PORT) && !cell_binding->row->device_count &&
	    !(cell_binding->row->flags & ROW_UNATTRIBUTED))
		return;
	value.value *= cell_binding->prom_name->scale;
	if (cell_binding->prom_name->treatment == LATEST) {
		prom_series_set(cell_binding->prom_series, &value);
	} else if (cell_binding->prom_name->treatment == HIGHEST) {
		prom_series_raise(cell_binding->prom_series, &value, frame->end_ns,
				  metrics->peak_window_ns);
	} else {
		if (cell_binding->prom_name->treatment == INTEGRAL)
			value.value *= frame_seconds(frame);
		prom_series_refresh(cell_binding->prom_series, &value);
		prom_series_add_gradually(cell_binding->prom_series, value.value);
	}
}

/* An empty port reads 0 only in a field that some other port has a value for. */
static void refresh_placeholders(const struct metrics *metrics)
{
	bool *counted = allocate(metrics->prom_name_count, sizeof(bool));

	for (size_t i = 0; i < metrics->cell_binding_count; i++)
		if (metrics->cell_bindings[i].prom_series->fresh &&
		    metrics->cell_bindings[i].prom_series->quality.status !=
			    PCMON_STATUS_UNAVAILABLE)
			counted[metrics->cell_bindings[i].field] = true;
	for (size_t i = 0; i < metrics->placeholder_count; i++)
		if (counted[metrics->placeholders[i].field])
			prom_series_refresh(metrics->placeholders[i].prom_series, &exact);
	free(counted);
}

static void set_seconds(struct registry *registry, const struct family_def *family, uint64_t ns)
{
	prom_series_set(registry_series(registry, family, "", false),
			&(struct pcmon_value){ .value = (double)ns / NS_PER_S });
}

static void take_overhead(struct metrics *metrics, const struct pcmon_sample *sample,
			  struct pcmon_sampler *const *samplers)
{
	struct registry *registry = &metrics->registry;
	char labels[32];

	set_seconds(registry, &interval_family, sample->period_ns);
	if (sample->resolution_ns) {
		set_seconds(registry, &resolution_family, sample->resolution_ns);
		set_seconds(registry, &window_family, metrics->peak_window_ns);
	}
	for (; samplers && *samplers; samplers++) {
		snprintf(labels, sizeof(labels), "socket=\"%u\"", (*samplers)->socket);
		prom_series_follow(registry_series(registry, &busy_family, labels, false),
				   (*samplers)->busy_ns, 1.0L / NS_PER_S);
		prom_series_follow(registry_series(registry, &accesses_family, labels, false),
				   (*samplers)->accesses, 1);
	}
}

void metrics_take(struct metrics *metrics, const struct rows *rows,
		  const struct pcmon_sample *sample, struct pcmon_sampler *const *samplers)
{
	const struct frame *frame = &rows->frame;

	if (!metrics->prom_names || metrics->layout != frame->layout)
		lay_out(metrics, rows, sample);
	registry_begin_sample(&metrics->registry);
	for (size_t i = 0; i < metrics->cell_binding_count; i++) {
		struct cell_binding *cell_binding = &metrics->cell_bindings[i];

		cell_binding->prom_series->dormant &= !cell_binding->row->shown;
		if (cell_binding->series == NO_SERIES)
			drain_cell(metrics, cell_binding, frame);
		else
			drain_series(metrics, cell_binding, rows,
				     sample->series[cell_binding->series]);
	}
	refresh_placeholders(metrics);
	inventory_affirm(&metrics->inventory);
	take_overhead(metrics, sample, samplers);
	registry_end_sample(&metrics->registry, frame_seconds(frame));
	metrics->up = true;
	metrics->lost += frame->lost;
	metrics->start_ns = frame->start_ns;
	metrics->end_ns = frame->end_ns;
}

void metrics_lose(struct metrics *metrics, bool closed)
{
	metrics->up = false;
	registry_begin_sample(&metrics->registry);
	if (!closed)
		return;
	totals_clear(&metrics->totals);
	for (size_t i = 0; i < metrics->prom_name_count; i++)
		prom_name_release(&metrics->prom_names[i]);
	free(metrics->prom_names);
	metrics->prom_names = NULL;
	metrics->prom_name_count = 0;
	metrics->cell_binding_count = 0;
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
	registry_render(&metrics->registry, text, now_ns,
			share_held_back(metrics->start_ns, metrics->end_ns, now_ns));
	return text;
}

void metrics_release(struct metrics *metrics)
{
	metrics_lose(metrics, true);
	free(metrics->cell_bindings);
	free(metrics->placeholders);
	inventory_release(&metrics->inventory);
	registry_release(&metrics->registry);
	text_free(&metrics->text);
}
