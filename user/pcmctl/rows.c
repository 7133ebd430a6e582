// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>
#include <stdio.h>

#include "peaks.h"
#include "rows.h"

#define ROW_LINK_FLAGS (ROW_LINK_DEGRADED | ROW_LINK_NARROW_UPSTREAM)

/* Returns the port's ROW_LINK_FLAGS. */
static uint32_t read_link(const struct pcmon_node *port, struct link *link)
{
	uint32_t flags = pcmon_port_link_flags(port);

	*link = (struct link){ .capacity = pcmon_port_capacity(port) };
	if (port->first_child) {
		link->speed = port->first_child->link_speed;
		link->width = port->first_child->link_width;
	}
	return (flags & PCMON_LINK_DEGRADED ? ROW_LINK_DEGRADED : 0) |
	       (flags & PCMON_LINK_NARROW_UPSTREAM ? ROW_LINK_NARROW_UPSTREAM : 0);
}

bool rows_links_differ(const struct rows *rows, const struct pcmon_topology *topology)
{
	for (size_t i = 0; i < rows->frame.row_count; i++) {
		const struct row *row = rows->frame.rows[i];
		const struct pcmon_node *node = pcmon_topology_find(topology, row->node);
		struct link link;

		if (node && node->scope == PCMON_SCOPE_PORT &&
		    (read_link(node, &link) != (row->flags & ROW_LINK_FLAGS) ||
		     link.speed != row->link.speed || link.width != row->link.width ||
		     link.capacity != row->link.capacity))
			return true;
	}
	return false;
}

static void add_node_row(struct rows *rows, const struct pcmon_node *node)
{
	struct row *row = frame_add_row(&rows->frame, frame_find_row(&rows->frame, node->parent_id),
					pcmon_scope_name(node->scope), node->name);

	row->node = node->id;
	row->socket = (int)node->socket;
	row->whole = !rows->filter->device_count;
	row->flags = (node->flags & PCMON_NODE_UNVERIFIED ? ROW_UNVERIFIED : 0) |
		     (node->flags & PCMON_NODE_UNMAPPED ? ROW_UNMAPPED : 0) |
		     (node->flags & PCMON_NODE_UNATTRIBUTED ? ROW_UNATTRIBUTED : 0);
	if (node->scope == PCMON_SCOPE_STACK)
		snprintf(row->stack, sizeof(row->stack), "%s", node->name);
	if (node->scope == PCMON_SCOPE_PORT) {
		snprintf(row->port, sizeof(row->port), "%s", node->name);
		row->flags |= read_link(node, &row->link);
	}
}

static void add_devices(struct row *row, const struct pcmon_node *top)
{
	for (const struct pcmon_node *node = top; node; node = pcmon_node_next(node, top)) {
		if (!node_is_endpoint(node))
			continue;
		row->devices =
			reallocate(row->devices, row->device_count + 1, sizeof(struct device));
		device_describe(&row->devices[row->device_count++], node, SYSFS_PCI_DEVICES);
	}
}

static bool was_renamed(const struct device *device, const struct pcmon_node *node)
{
	struct device now;
	bool renamed;

	device_describe(&now, node, SYSFS_PCI_DEVICES);
	renamed = strcmp(now.kernel_names, device->kernel_names) != 0 ||
		  strcmp(now.driver, device->driver) != 0;
	device_release(&now);
	return renamed;
}

bool rows_names_differ(const struct rows *rows, const struct pcmon_topology *topology)
{
	for (size_t i = 0; i < rows->frame.row_count; i++) {
		const struct row *row = rows->frame.rows[i];
		const struct pcmon_node *top = pcmon_topology_find(topology, row->node);
		size_t next = 0;

		for (const struct pcmon_node *node = top; node && next < row->device_count;
		     node = pcmon_node_next(node, top))
			if (node_is_endpoint(node) && was_renamed(&row->devices[next++], node))
				return true;
	}
	return false;
}

/* The next row that adds up what @row has. */
static struct row *summing_row(const struct binding *binding, struct row *row)
{
	do
		row = row->parent;
	while (row && !row->whole && !binding->widened);
	return row;
}

static bool bind_series(struct rows *rows, const struct pcmon_topology *topology,
			const struct pcmon_series *series, struct binding *binding)
{
	binding->field = rows->plan->requested[series->request];
	binding->metric = rows->plan->recipes[binding->field].metric;
	binding->node = pcmon_topology_find(topology, series->node);
	binding->row = frame_find_row(&rows->frame, series->node);
	if (!binding->row)
		return false;
	binding->widened = filter_widens_for(binding->metric);
	/* A level does not add up. */
	binding->sum = binding->metric->flags & PCMON_METRIC_GAUGE ?
			       NULL :
			       summing_row(binding, binding->row);
	cell_enable(&binding->row->cells[binding->field]);
	for (struct row *row = binding->sum; row; row = summing_row(binding, row))
		cell_enable(&row->cells[binding->field]);
	if (rows->plan->recipes[binding->field].peak)
		peaks_enable_cells(rows->plan, binding->field, binding->row);
	if (binding->metric->scope == PCMON_SCOPE_PORT && !binding->row->devices)
		add_devices(binding->row, binding->node);
	return true;
}

/*
 * A metric that is not counted shows as unavailable beside the counted ones of its view: beside
 * those that are shown, if any is, since the inputs of others may be on quite other rows.
 */
static void enable_missing(const struct plan *plan, struct row *row, size_t field)
{
	const struct recipe *recipe = &plan->recipes[field];
	bool any_shown = false, beside_shown = false, beside_input = false;

	if (*row->port && recipe->metric && recipe->metric->scope != PCMON_SCOPE_PORT)
		return;
	for (size_t i = 0; i < plan->request_count; i++) {
		size_t other = plan->requested[i];
		bool shown = plan->fields[other].shown, present = row->cells[other].present;

		if (plan->recipes[other].view != recipe->view)
			continue;
		any_shown |= shown;
		beside_shown |= shown && present;
		beside_input |= present;
	}
	if (any_shown ? beside_shown : beside_input)
		row->cells[field] = (struct cell){ .present = true, .initial = recipe->missing };
}

static const struct cell *input_cell(const struct recipe *recipe, const struct row *row, size_t n)
{
	size_t field = recipe->inputs[n];

	while (n && recipe->column->inherits && !row->cells[field].present && row->parent)
		row = row->parent;
	return &row->cells[field];
}

static void enable_derived(const struct plan *plan, struct row *row, size_t field)
{
	const struct recipe *recipe = &plan->recipes[field];

	for (size_t i = 0; i < recipe->input_count; i++)
		if (!input_cell(recipe, row, i)->present)
			return;
	if (!recipe->column->applies || recipe->column->applies(row))
		cell_enable(&row->cells[field]);
}

static bool is_worth_a_row(const struct plan *plan, size_t field, const struct row *row)
{
	const struct column *column = plan->recipes[field].column;
	bool below_socket = row->parent && row->parent->parent;

	return plan->fields[field].shown && !(below_socket && column && column->sums_only);
}

static void enable_other_cells(const struct plan *plan, struct row *row)
{
	for (size_t field = 0; field < plan->field_count; field++)
		if (plan->recipes[field].missing.status)
			enable_missing(plan, row, field);
	for (size_t i = 0; i < plan->derived_count; i++)
		enable_derived(plan, row, plan->derived[i]);
	row->blank = true;
	for (size_t field = 0; field < plan->field_count; field++)
		row->blank &= !row->cells[field].present || !is_worth_a_row(plan, field, row);
}

bool rows_lay_out(struct rows *rows, const struct pcmon_topology *topology,
		  const struct pcmon_sample *sample)
{
	const struct pcmon_node *root = topology ? pcmon_topology_root(topology) : NULL;
	const char *top =
		rows->filter->socket_count || rows->filter->device_count ? "selection" : "system";
	const struct plan *plan = rows->plan;
	struct frame *frame = &rows->frame;

	frame_clear(frame);
	frame->topology = topology;
	frame->fields = plan->fields;
	frame->field_count = plan->field_count;
	frame_add_row(frame, NULL, top, top);
	for (const struct pcmon_node *node = root; node; node = pcmon_node_next(node, root))
		if (node != root && node->scope != PCMON_SCOPE_DEVICE)
			add_node_row(rows, node);

	rows->bindings = reallocate(rows->bindings, sample->series_count, sizeof(struct binding));
	for (size_t i = 0; i < sample->series_count; i++)
		if (!bind_series(rows, topology, sample->series[i], &rows->bindings[i]))
			return false;
	for (size_t i = 0; i < plan->view_count; i++)
		if (plan->views[i]->source)
			plan->views[i]->source->lay_out(rows->sources[i], frame);
	for (size_t i = 0; i < frame->row_count; i++)
		enable_other_cells(plan, frame->rows[i]);
	frame_prune(frame);
	return true;
}

static void add_peaks(const struct rows *rows, const struct pcmon_series *series,
		      const struct binding *binding)
{
	struct pcmon_peaks peaks;

	if (rows->frame.totals)
		pcmon_series_total_peaks(series, binding->metric, binding->node, &peaks);
	else
		pcmon_series_peaks(series, binding->metric, binding->node, &peaks);
	peaks_fill_cells(rows->plan, binding->field, binding->row, &peaks);
}

static void add_series(const struct rows *rows, const struct pcmon_series *series,
		       const struct binding *binding)
{
	struct cell *cell = &binding->row->cells[binding->field];
	struct pcmon_value *value = &cell->value;
	bool incomplete = rows->frame.totals && rows->lost_series;
	bool summed = true;

	if (rows->frame.totals)
		pcmon_series_total(series, binding->metric, binding->node, value);
	else
		pcmon_series_rate(series, binding->metric, binding->node, value);
	cell->span_ns = 0;
	if (!rows->frame.totals && value->coverage < 1)
		cell->span_ns =
			(series->now.wanted_ns - series->before.wanted_ns) / series->counters;
	if (series->resolution_ns)
		add_peaks(rows, series, binding);
	/* A port that is emptied and filled again starts afresh under the same name. */
	if (incomplete && series->age_ns < rows->frame.end_ns - rows->frame.start_ns)
		pcmon_value_degrade(value, PCMON_STATUS_DISTURBED,
				    "it was counted only since its devices last changed");
	/*
	 * Unattributed inputs are nearly always idle, and then must not spoil the ports' sums. On an
	 * empty stack, though, they are all that its sum rests on.
	 */
	if ((binding->row->flags & ROW_UNATTRIBUTED) && !(value->value > 0))
		summed = binding->node->parts == binding->node->parent->parts;
	else
		binding->row->shown = !binding->row->blank;
	for (struct row *row = binding->sum; row; row = summing_row(binding, row)) {
		struct pcmon_value *sum = &row->cells[binding->field].value;

		if (summed)
			pcmon_value_add(sum, value);
		if (incomplete)
			pcmon_value_degrade(
				sum, PCMON_STATUS_DISTURBED,
				"ports were removed meanwhile, and it may lack their traffic");
	}
}

static void derive_cell(const struct frame *frame, const struct recipe *recipe, struct row *row,
			size_t field)
{
	struct pcmon_value *result = &row->cells[field].value;
	struct derivation from; /* too large to zero for each cell */

	from.frame = frame;
	from.row = row;
	from.field = field;
	from.input_count = recipe->input_count;
	for (size_t i = 0; i < recipe->input_count; i++)
		from.inputs[i] = &input_cell(recipe, row, i)->value;
	recipe->column->derive(&from, result);
	if (!isfinite(result->value))
		pcmon_value_degrade(result, PCMON_STATUS_UNAVAILABLE,
				    "there was nothing to divide by");
}

void rows_fill(struct rows *rows, const struct pcmon_sample *sample, bool totals)
{
	const struct plan *plan = rows->plan;
	struct frame *frame = &rows->frame;

	frame->totals = totals;
	frame->start_ns = totals ? sample->origin_ns : sample->start_ns;
	frame->end_ns = sample->end_ns;
	frame->lost = totals ? 0 : sample->lost;
	frame->flags = sample->flags;
	for (size_t i = 0; i < frame->row_count; i++) {
		struct row *row = frame->rows[i];

		row->shown = !row->blank && (rows->split || !(row->flags & ROW_UNATTRIBUTED));
		for (size_t field = 0; field < frame->field_count; field++)
			row->cells[field].value = row->cells[field].initial;
	}

	for (size_t i = 0; i < sample->series_count; i++)
		add_series(rows, sample->series[i], &rows->bindings[i]);
	for (size_t i = 0; i < plan->view_count; i++)
		if (plan->views[i]->source)
			plan->views[i]->source->fill(rows->sources[i], frame);
	for (size_t i = 0; i < plan->derived_count; i++) {
		size_t field = plan->derived[i];

		for (size_t r = 0; r < frame->row_count; r++) {
			struct row *row = frame->rows[r];

			if (row->cells[field].present)
				derive_cell(frame, &plan->recipes[field], row, field);
		}
	}
}

void rows_release(struct rows *rows)
{
	frame_clear(&rows->frame);
	free(rows->bindings);
}
