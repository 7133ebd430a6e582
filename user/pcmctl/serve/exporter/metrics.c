// SPDX-License-Identifier: GPL-2.0-only
/*
 * Feeds each sample into the Prometheus series. Whenever the frame's layout changes, every exported
 * cell is bound to a series. Each sample then only walks those bindings.
 */
#include <stdio.h>

#include "metrics.h"
#include "prom_names.h"
#include "serve/server/freshness.h"
#include "util/memory.h"
#include "util/numbers.h"

#define NO_SERIES SIZE_MAX

/**
 * struct cell_binding - connects one of the frame's cells to the Prometheus series that it feeds
 * @prom_name: How the cell's column is exported.
 * @row: The cell's row.
 * @field: The index of the cell's column.
 * @prom_series: The series that it feeds.
 * @coverage: The series of its coverage, or NULL if the column has no quality series.
 * @series: The index in the sample of the module's series behind the cell, or NO_SERIES.
 * @total: The index among the totals of that series of the module.
 * @rate: That series' rate in the latest sample.
 * @on_demand: It is counted only while it has traffic, as an unattributed port's is.
 * @watched: Its traffic has been looked for, and nothing disturbed that in the latest sample.
 *
 * Several cells may feed one series, as a socket's memory channels do. If the module counts the
 * cell itself, its exact integer counts are used in place of the cell's rate.
 */
struct cell_binding {
	const struct prom_name *prom_name;
	const struct row *row;
	size_t field;
	struct prom_series *prom_series;
	struct prom_series *coverage;
	size_t series;
	size_t total;
	struct pcmon_value rate;
	bool on_demand;
	bool watched;
};

/*
 * A counter for an empty port. It is served before a device is plugged in, because increase()
 * ignores a series' first value. It is still served after the device is removed, so that the last
 * bytes reach a scrape.
 */
struct placeholder {
	size_t field;
	struct prom_series *prom_series;
};

static const struct family_def coverage_family = {
	.name = "pcmon_pcie_port_coverage_ratio",
	.help = "The share of the latest sample that was counted. Below 1, the bytes are an estimate.",
	.decimals = 6,
};

static const struct family_def gap_families[GAP_KINDS] = {
	[GAP_ESTIMATED] = {
		.name = "pcmon_pcie_port_estimated_seconds_total",
		.help = "Time for which the port's bytes are estimated, because events were multiplexed.",
		.decimals = 6,
	},
	[GAP_UNSCHEDULED] = {
		.name = "pcmon_pcie_port_unscheduled_seconds_total",
		.help = "Time in which another pcmon reader had pinned the counters. The bytes for that time are missing.",
		.decimals = 6,
	},
	[GAP_DISTURBED] = {
		.name = "pcmon_pcie_port_disturbed_seconds_total",
		.help = "Time in which another program or a fault made the count invalid. The bytes for that time are missing.",
		.decimals = 6,
	},
	[GAP_FAULT] = {
		.name = "pcmon_pcie_port_fault_seconds_total",
		.help = "The part of the disturbed time that is not due to another program.",
		.decimals = 6,
	},
};

static const struct family_def busy_family = {
	.name = "pcmon_sampler_busy_seconds_total",
	.help = "Time that the module spent sampling, for all its readers.",
	.decimals = 9,
};

static const struct family_def accesses_family = {
	.name = "pcmon_sampler_register_accesses_total",
	.help = "Register reads and writes of the module, for all its readers.",
};

static const struct family_def interval_family = {
	.name = "pcmon_sample_interval_seconds",
	.help = "The time between samples, which the module lengthens if needed to keep to its CPU budget.",
	.decimals = 6,
};

static const struct family_def resolution_family = {
	.name = "pcmon_peak_resolution_seconds",
	.help = "The time over which a peak's rate is taken, which the module lengthens if needed to keep to its CPU budget.",
	.decimals = 6,
};

static const struct family_def window_family = {
	.name = "pcmon_peak_window_seconds",
	.help = "The length of recent time over which the highest peak is exported.",
	.decimals = 6,
};

static const struct family_def raw_family = {
	.name = "pcmon_raw_events_total",
	.help = "The count of a raw event on one CPU or box.",
};

static const struct pcmon_value exact = PCMON_VALUE_ZERO;

/* The user chose a raw event's name, so it is only ever the value of a label. */
static void name_raw_event(struct prom_name *prom_name, const struct field *field)
{
	*prom_name = (struct prom_name){ .family = raw_family,
					 .aggregation = AGGREGATE_INTEGRAL,
					 .level = AT_LEAF,
					 .scale = 1 };
	labels_add(&prom_name->labels, "unit", field->section);
	labels_add(&prom_name->labels, "event", field->name);
}

static void choose_names(struct metrics *metrics, const struct column_set *column_set)
{
	metrics->prom_name_count = column_set->field_count;
	metrics->prom_names = allocate(column_set->field_count, sizeof(*metrics->prom_names));
	for (size_t i = 0; i < column_set->field_count; i++) {
		if (!column_set->fields[i].shown)
			continue;
		if (column_set->bindings[i].view->named_by_user)
			name_raw_event(&metrics->prom_names[i], &column_set->fields[i]);
		else
			prom_name_choose(&metrics->prom_names[i], column_set, i);
	}
}

static struct prom_series *series_of(struct metrics *metrics, const struct row *row, size_t field,
				     bool hidden)
{
	const struct prom_name *prom_name = &metrics->prom_names[field];
	struct text labels = { 0 };
	struct prom_series *prom_series;

	prom_label_row(&labels, row, prom_name->level);
	if (prom_name->labels.length)
		text_printf(&labels, "%s%.*s", labels.length ? "," : "",
			    (int)prom_name->labels.length, prom_name->labels.data);
	prom_series = registry_series(&metrics->registry, &prom_name->family, text_string(&labels),
				      hidden);
	text_free(&labels);
	return prom_series;
}

static struct cell_binding *add_cell_binding(struct metrics *metrics, const struct row *row,
					     size_t field, bool hidden)
{
	struct cell_binding *cell_binding;

	metrics->cell_bindings = reallocate(metrics->cell_bindings, metrics->cell_binding_count + 1,
					    sizeof(*cell_binding));
	cell_binding = &metrics->cell_bindings[metrics->cell_binding_count++];
	*cell_binding =
		(struct cell_binding){ .prom_name = &metrics->prom_names[field],
				       .row = row,
				       .field = field,
				       .prom_series = series_of(metrics, row, field, hidden),
				       .series = NO_SERIES };
	return cell_binding;
}

static struct prom_series *series_with_same_labels(struct registry *registry,
						   const struct family_def *family,
						   const struct prom_series *prom_series)
{
	return registry_series(registry, family, prom_series->labels, false);
}

/* Binds the counters that come straight from the module's series. */
static void bind_series(struct metrics *metrics, const struct rows *rows,
			const struct pcmon_sample *sample)
{
	struct registry *registry = &metrics->registry;

	for (size_t i = 0; i < sample->series_count; i++) {
		const struct series_binding *binding = &rows->bindings[i];
		struct total *total;
		struct cell_binding *cell_binding;

		if (metrics->prom_names[binding->field].aggregation != AGGREGATE_INTEGRAL)
			continue;
		cell_binding = add_cell_binding(metrics, binding->row, binding->field, false);
		cell_binding->series = i;
		cell_binding->on_demand = (binding->row->flags & ROW_UNATTRIBUTED) && !rows->split;
		cell_binding->total = totals_find_or_add(&metrics->totals, binding->field,
							 sample->series[i]->node);
		total = &metrics->totals.items[cell_binding->total];
		total->binding = &rows->column_set->bindings[binding->field];
		total->amount = cell_binding->prom_series;
		if (!cell_binding->prom_name->has_quality_series)
			continue;
		cell_binding->coverage = series_with_same_labels(registry, &coverage_family,
								 cell_binding->prom_series);
		for (enum gap gap = 0; gap < GAP_KINDS; gap++)
			total->gaps[gap] = series_with_same_labels(registry, &gap_families[gap],
								   cell_binding->prom_series);
	}
}

/*
 * Returns whether the row has a value in @field and no row below it has one. Only such cells are
 * exported, so that sum() counts nothing twice. The rows below a row directly follow it.
 */
static bool is_leaf(const struct frame *frame, size_t position, size_t field)
{
	const struct row *top = frame->rows[position];

	for (size_t i = position + 1; i < frame->row_count && row_is_below(frame->rows[i], top);
	     i++)
		if (frame->rows[i]->cells[field].present)
			return false;
	return top->cells[field].present;
}

/* Binds the cells of a column that bind_series() does not cover. */
static void bind_cells(struct metrics *metrics, const struct rows *rows, size_t field)
{
	enum aggregation aggregation = metrics->prom_names[field].aggregation;

	if (aggregation == AGGREGATE_NONE ||
	    (aggregation == AGGREGATE_INTEGRAL && rows->column_set->bindings[field].metric))
		return;
	for (size_t i = 0; i < rows->frame.row_count; i++)
		if (is_leaf(&rows->frame, i, field))
			add_cell_binding(metrics, rows->frame.rows[i], field,
					 rows->frame.rows[i]->flags & ROW_UNATTRIBUTED);
}

/* Leaves out the ports of a stack that is counted whole, since those have no series. */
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

		if (prom_name->level != AT_PORT || (prom_name->aggregation != AGGREGATE_INTEGRAL &&
						    prom_name->aggregation != AGGREGATE_SUM))
			continue;
		metrics->placeholders =
			reallocate(metrics->placeholders, metrics->placeholder_count + 1,
				   sizeof(struct placeholder));
		metrics->placeholders[metrics->placeholder_count++] = (struct placeholder){
			.field = field, .prom_series = series_of(metrics, &row, field, false)
		};
	}
}

static void rebuild_placeholders(struct metrics *metrics, const struct rows *rows)
{
	const struct pcmon_topology *topology = rows->frame.topology;
	const struct pcmon_node *root = topology ? pcmon_topology_root(topology) : NULL;

	metrics->placeholder_count = 0;
	for (const struct pcmon_node *node = root; node; node = pcmon_node_next(node, root))
		if (is_empty_port(node, rows->split))
			add_placeholders(metrics, node);
}

/* Rebuilds the bindings for a new layout of the frame, and drops the gauges that have gone. */
static void rebuild_bindings(struct metrics *metrics, const struct rows *rows,
			     const struct pcmon_sample *sample)
{
	if (!metrics->prom_names)
		choose_names(metrics, rows->column_set);
	metrics->cell_binding_count = 0;
	metrics->layout = rows->frame.layout;
	registry_mark_unused(&metrics->registry);
	bind_series(metrics, rows, sample);
	for (size_t field = 0; field < metrics->prom_name_count; field++)
		bind_cells(metrics, rows, field);
	rebuild_placeholders(metrics, rows);
	inventory_rebuild(&metrics->inventory, &metrics->registry, &rows->frame);
	registry_sweep(&metrics->registry);
}

/* Returns whether any of the sample's time was invalid, other than for lack of a counter. */
static bool was_disturbed(const struct pcmon_series *series)
{
	return series->now.disturbed_ns - series->before.disturbed_ns >
	       series->unscheduled_ns - series->unscheduled_before_ns;
}

/*
 * Gives a counter of the module's its status, and shows or hides the series that describe it. A
 * scrape may find the counter's first bytes, so this is done for each scrape as for each sample.
 *
 * A series that is counted on demand has a low coverage while it is idle. Until it has had traffic,
 * it is exported as an exact 0, without those series.
 */
static void describe_counter(const struct metrics *metrics, const struct cell_binding *cell_binding)
{
	const struct total *total = &metrics->totals.items[cell_binding->total];
	bool idle = cell_binding->on_demand && total->amount->value == 0;

	prom_series_refresh(total->amount,
			    idle && cell_binding->watched ? &exact : &cell_binding->rate);
	if (!cell_binding->coverage)
		return;
	cell_binding->coverage->hidden = idle;
	for (enum gap gap = 0; gap < GAP_KINDS; gap++) {
		prom_series_refresh(total->gaps[gap], &exact);
		total->gaps[gap]->hidden = idle;
	}
}

static void update_from_series(struct metrics *metrics, struct cell_binding *cell_binding,
			       const struct rows *rows, const struct pcmon_series *series)
{
	const struct series_binding *binding = &rows->bindings[cell_binding->series];

	totals_take_from_session(&metrics->totals, cell_binding->total, series);
	pcmon_series_rate(series, binding->metric, binding->node, &cell_binding->rate);
	cell_binding->watched = series->now.counted_ns && !was_disturbed(series);
	if (cell_binding->coverage)
		prom_series_set(cell_binding->coverage,
				&(struct pcmon_value){ .value = cell_binding->rate.coverage });
	describe_counter(metrics, cell_binding);
}

static void update_from_cell(const struct metrics *metrics, const struct cell_binding *cell_binding,
			     const struct frame *frame)
{
	struct pcmon_value value = cell_binding->row->cells[cell_binding->field].value;

	/* An empty port has no threshold and no capacity. Its placeholders are exported instead. */
	if (value.status == PCMON_STATUS_UNAVAILABLE &&
	    row_is(cell_binding->row, PCMON_SCOPE_PORT) && !cell_binding->row->device_count &&
	    !(cell_binding->row->flags & ROW_UNATTRIBUTED))
		return;
	value.value *= cell_binding->prom_name->scale;
	if (cell_binding->prom_name->aggregation == AGGREGATE_LATEST) {
		prom_series_set(cell_binding->prom_series, &value);
	} else if (cell_binding->prom_name->aggregation == AGGREGATE_MAX) {
		prom_series_add_peak(cell_binding->prom_series, &value, frame->end_ns,
				     metrics->peak_window_ns);
	} else {
		if (cell_binding->prom_name->aggregation == AGGREGATE_INTEGRAL)
			value.value *= frame_seconds(frame);
		prom_series_refresh(cell_binding->prom_series, &value);
		prom_series_add_gradually(cell_binding->prom_series, value.value);
	}
}

/* Exports an empty port's counters, but only for fields in which some other port has a value. */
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

/* Updates the series that describe the sampling itself: its periods and its cost. */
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
		prom_series_track_total(registry_series(registry, &busy_family, labels, false),
					(*samplers)->busy_ns, 1.0L / NS_PER_S);
		prom_series_track_total(registry_series(registry, &accesses_family, labels, false),
					(*samplers)->accesses, 1);
	}
}

void metrics_take(struct metrics *metrics, const struct rows *rows,
		  const struct pcmon_sample *sample, struct pcmon_sampler *const *samplers)
{
	const struct frame *frame = &rows->frame;

	if (!metrics->prom_names || metrics->layout != frame->layout)
		rebuild_bindings(metrics, rows, sample);
	registry_begin_sample(&metrics->registry);
	for (size_t i = 0; i < metrics->cell_binding_count; i++) {
		struct cell_binding *cell_binding = &metrics->cell_bindings[i];

		cell_binding->prom_series->hidden &= !cell_binding->row->shown;
		if (cell_binding->series == NO_SERIES)
			update_from_cell(metrics, cell_binding, frame);
		else
			update_from_series(metrics, cell_binding, rows,
					   sample->series[cell_binding->series]);
	}
	refresh_placeholders(metrics);
	inventory_refresh(&metrics->inventory);
	take_overhead(metrics, sample, samplers);
	registry_end_sample(&metrics->registry, frame_seconds(frame));
	metrics->up = true;
	metrics->backend = frame->backend;
	metrics->lost += frame->lost;
	metrics->start_ns = frame->start_ns;
	metrics->end_ns = frame->end_ns;
}

void metrics_mark_stale(struct metrics *metrics, bool closed)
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

/*
 * A counter that appears late reads 0 in its first scrape. If it is one of gaps, the bytes that it
 * describes may have been served before, as an empty port's are, and would now pass for exact.
 */
static void mark_unserved_gaps(const struct totals *totals)
{
	for (size_t i = 0; i < totals->count; i++) {
		const struct total *total = &totals->items[i];

		for (enum gap gap = 0; total->amount->ever_served && gap < GAP_KINDS; gap++) {
			const struct prom_series *seconds = total->gaps[gap];

			if (seconds && !seconds->hidden && !seconds->ever_served &&
			    seconds->value > 0)
				pcmon_value_degrade(&total->amount->quality,
						    gap < GAP_DISTURBED ? PCMON_STATUS_ESTIMATED :
									  PCMON_STATUS_DISTURBED,
						    NULL);
		}
	}
}

const struct text *metrics_render(struct metrics *metrics, uint64_t now_ns)
{
	struct text *text = &metrics->text;

	for (size_t i = 0; metrics->up && i < metrics->cell_binding_count; i++)
		if (metrics->cell_bindings[i].series != NO_SERIES)
			describe_counter(metrics, &metrics->cell_bindings[i]);
	mark_unserved_gaps(&metrics->totals);
	text->length = 0;
	text_add(text, "# HELP pcmon_up Whether samples are arriving.\n"
		       "# TYPE pcmon_up gauge\n"
		       "pcmon_up ");
	text_unsigned(text, metrics->up);
	text_add(
		text,
		"\n# HELP pcmon_build_info The exporter's version.\n"
		"# TYPE pcmon_build_info gauge\n"
		"pcmon_build_info{version=\"" PCMON_VERSION "\"} 1\n"
		"# HELP pcmon_samples_lost_total Samples that were lost. Their counts are included in the next sample.\n"
		"# TYPE pcmon_samples_lost_total counter\n"
		"pcmon_samples_lost_total ");
	text_unsigned(text, metrics->lost);
	text_char(text, '\n');
	if (metrics->up && metrics->backend)
		text_printf(text,
			    "# HELP pcmon_backend_info What counts the uncore: module or perf.\n"
			    "# TYPE pcmon_backend_info gauge\n"
			    "pcmon_backend_info{backend=\"%s\"} 1\n",
			    metrics->backend);
	registry_render(&metrics->registry, text, now_ns,
			share_held_back(metrics->start_ns, metrics->end_ns, now_ns));
	return text;
}

void metrics_release(struct metrics *metrics)
{
	metrics_mark_stale(metrics, true);
	free(metrics->cell_bindings);
	free(metrics->placeholders);
	inventory_release(&metrics->inventory);
	registry_release(&metrics->registry);
	text_free(&metrics->text);
}
