// SPDX-License-Identifier: GPL-2.0-only
/*
 * Turns a sample into a frame. Laying out makes a row for each node and binds each series to a
 * cell. Filling then puts each series' value into its cell, adds it to the rows above, and computes
 * the derived cells.
 */
#include <math.h>
#include <stdio.h>

#include "model/link_use.h"
#include "peak_columns.h"
#include "rows.h"
#include "util/memory.h"

/* The counters of one sample are read up to about this far apart. */
#define READ_SKEW_NS (NS_PER_MS / 4)

#define ANOTHER_DEVICE \
	"the chosen device was away, and its port counted another, for part of the time"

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
	if (node->scope == PCMON_SCOPE_PORT)
		snprintf(row->port, sizeof(row->port), "%s", node->name);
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

static bool lists_as_it_is(const struct row *row, const struct pcmon_node *node)
{
	bool listed = false;
	struct device now;

	device_describe(&now, node, SYSFS_PCI_DEVICES);
	for (size_t i = 0; i < row->device_count && !listed; i++)
		listed = device_is_same(&now, &row->devices[i]) &&
			 strcmp(now.kernel_names, row->devices[i].kernel_names) == 0 &&
			 strcmp(now.driver, row->devices[i].driver) == 0;
	device_release(&now);
	return listed;
}

bool rows_names_differ(const struct rows *rows, const struct pcmon_topology *topology)
{
	for (size_t i = 0; i < rows->frame.row_count; i++) {
		const struct row *row = rows->frame.rows[i];
		const struct pcmon_node *top = pcmon_topology_find(topology, row->node);

		for (const struct pcmon_node *node = top; node && row->node && row->device_count;
		     node = pcmon_node_next(node, top))
			if (node_is_endpoint(node) && !lists_as_it_is(row, node))
				return true;
	}
	return false;
}

/* Ties a row to what the session remembers of its port. Returns NULL if the row is not a port's. */
static struct port *attach_port(struct rows *rows, struct row *row)
{
	struct port *port = ports_find(&rows->ports, row->node);

	if (!port || port->row)
		return port;
	port->row = row;
	if (!port->fields)
		port->fields = allocate(rows->column_set->field_count, sizeof(*port->fields));
	row->link = link_history_latest(&port->history)->link;
	port_list_devices(port, rows->ports.generation, rows->ports.generation);
	rows->counted = reallocate(rows->counted, rows->counted_count + 1, sizeof(void *));
	rows->counted[rows->counted_count++] = port;
	return port;
}

/* Returns the next row above @row that has a sum of this series, or NULL. */
static struct row *summing_row(const struct series_binding *binding, struct row *row)
{
	do
		row = row->parent;
	while (row && !row->whole && !binding->widened);
	return row;
}

static bool bind_series(struct rows *rows, const struct pcmon_topology *topology,
			const struct pcmon_series *series, struct series_binding *binding)
{
	binding->field = rows->column_set->requested[series->request];
	binding->metric = rows->column_set->bindings[binding->field].metric;
	binding->node = pcmon_topology_find(topology, series->node);
	binding->row = frame_find_row(&rows->frame, series->node);
	if (!binding->row)
		return false;
	binding->widened = filter_widens_for(binding->metric);
	/* A gauge, such as a temperature, has no sums. */
	binding->sum = binding->metric->flags & PCMON_METRIC_GAUGE ?
			       NULL :
			       summing_row(binding, binding->row);
	binding->cell = &binding->row->cells[binding->field];
	cell_enable(binding->cell);
	for (struct row *row = binding->sum; row; row = summing_row(binding, row))
		cell_enable(&row->cells[binding->field]);
	binding->beside_ports = binding->metric->scope == PCMON_SCOPE_PORT &&
				binding->node->scope == PCMON_SCOPE_STACK &&
				!(binding->node->flags & (PCMON_NODE_UNMAPPED | PCMON_NODE_ON_DIE));
	if (rows->column_set->bindings[binding->field].peak && !binding->beside_ports)
		peak_columns_enable_cells(rows->column_set, binding->field, binding->row);
	binding->in_bytes = strcmp(binding->metric->unit, "B") == 0;
	binding->idle = !series->now.count && series->now.counted_ns;
	binding->port = attach_port(rows, binding->row);
	if (binding->metric->scope == PCMON_SCOPE_PORT && !binding->port &&
	    !binding->row->devices && !binding->beside_ports)
		add_devices(binding->row, binding->node);
	return true;
}

/*
 * Gives a row an unavailable cell for a metric that is not counted, if the row has other metrics of
 * the same view. Only shown metrics decide that, unless the view shows none, because hidden inputs
 * may be on quite different rows.
 */
static void enable_missing(const struct column_set *column_set, struct row *row, size_t field)
{
	const struct column_binding *column_binding = &column_set->bindings[field];
	bool any_shown = false, beside_shown = false, beside_input = false;

	if (*row->port && column_binding->metric &&
	    column_binding->metric->scope != PCMON_SCOPE_PORT)
		return;
	for (size_t i = 0; i < column_set->request_count; i++) {
		size_t other = column_set->requested[i];
		bool shown = column_set->fields[other].shown, present = row->cells[other].present;

		if (column_set->bindings[other].view != column_binding->view)
			continue;
		any_shown |= shown;
		beside_shown |= shown && present;
		beside_input |= present;
	}
	if (any_shown ? beside_shown : beside_input)
		row->cells[field] =
			(struct cell){ .present = true, .initial = column_binding->missing };
}

static const struct cell *input_cell(const struct column_binding *column_binding,
				     const struct row *row, size_t n)
{
	size_t field = column_binding->inputs[n];

	while (n && column_binding->column->inherits && !row->cells[field].present && row->parent)
		row = row->parent;
	return &row->cells[field];
}

static void enable_derived(const struct column_set *column_set, struct row *row, size_t field)
{
	const struct column_binding *column_binding = &column_set->bindings[field];

	for (size_t i = 0; i < column_binding->input_count; i++)
		if (!input_cell(column_binding, row, i)->present)
			return;
	if (!column_binding->column->applies || column_binding->column->applies(row))
		cell_enable(&row->cells[field]);
}

static bool is_worth_a_row(const struct column_set *column_set, size_t field, const struct row *row)
{
	const struct column *column = column_set->bindings[field].column;
	bool below_socket = row->parent && row->parent->parent;

	return column_set->fields[field].shown && !(below_socket && column && column->sums_only);
}

static void enable_other_cells(const struct column_set *column_set, struct row *row)
{
	for (size_t field = 0; field < column_set->field_count; field++)
		if (column_set->bindings[field].missing.status)
			enable_missing(column_set, row, field);
	for (size_t i = 0; i < column_set->derived_count; i++)
		enable_derived(column_set, row, column_set->derived[i]);
	row->inputs_only = true;
	for (size_t field = 0; field < column_set->field_count; field++)
		row->inputs_only &=
			!row->cells[field].present || !is_worth_a_row(column_set, field, row);
}

static void detach_ports(struct rows *rows)
{
	while (rows->counted_count)
		rows->counted[--rows->counted_count]->row = NULL;
	rows->settled_generation = STILL_PRESENT;
}

/* Lists the fields that are shares of a link. On a port's row, every derived ratio is one. */
static void find_shares(struct rows *rows)
{
	const struct column_set *column_set = rows->column_set;

	rows->shares = reallocate(rows->shares, column_set->derived_count, sizeof(*rows->shares));
	rows->share_count = 0;
	for (size_t i = 0; i < column_set->derived_count; i++)
		if (field_is_ratio(&column_set->fields[column_set->derived[i]]))
			rows->shares[rows->share_count++] = column_set->derived[i];
}

static bool has_port_series(const struct pcmon_topology *topology,
			    const struct pcmon_sample *sample)
{
	for (size_t i = 0; i < sample->series_count; i++) {
		const struct pcmon_node *node =
			pcmon_topology_find(topology, sample->series[i]->node);

		if (node && node->scope == PCMON_SCOPE_PORT)
			return true;
	}
	return false;
}

bool rows_lay_out(struct rows *rows, const struct pcmon_topology *topology,
		  const struct pcmon_sample *sample)
{
	const struct pcmon_node *root = topology ? pcmon_topology_root(topology) : NULL;
	const char *top =
		rows->filter->socket_count || rows->filter->device_count ? "selection" : "system";
	const struct column_set *column_set = rows->column_set;
	struct frame *frame = &rows->frame;

	if (topology != rows->ports.topology && has_port_series(topology, sample))
		ports_follow(&rows->ports, topology, NULL, sample->start_ns, sample->end_ns);
	detach_ports(rows);
	find_shares(rows);
	frame_clear(frame);
	frame->topology = topology;
	frame->fields = column_set->fields;
	frame->field_count = column_set->field_count;
	frame_add_row(frame, NULL, top, top);
	for (const struct pcmon_node *node = root; node; node = pcmon_node_next(node, root))
		if (node != root && node->scope != PCMON_SCOPE_DEVICE)
			add_node_row(rows, node);

	rows->bindings =
		reallocate(rows->bindings, sample->series_count, sizeof(struct series_binding));
	for (size_t i = 0; i < sample->series_count; i++)
		if (!bind_series(rows, topology, sample->series[i], &rows->bindings[i]))
			return false;
	for (size_t i = 0; i < column_set->view_count; i++)
		if (column_set->views[i]->provider)
			column_set->views[i]->provider->lay_out(rows->providers[i], frame);
	for (size_t i = 0; i < frame->row_count; i++)
		enable_other_cells(column_set, frame->rows[i]);
	frame_prune(frame);
	return true;
}

static void add_peaks(const struct rows *rows, const struct pcmon_series *series,
		      const struct series_binding *binding)
{
	const struct frame *frame = &rows->frame;
	struct port *port = binding->port;
	struct pcmon_peaks peaks;

	if (frame->totals)
		pcmon_series_total_peaks(series, binding->metric, binding->node, &peaks);
	else
		pcmon_series_peaks(series, binding->metric, binding->node, &peaks);
	if (port && rows->threshold_share)
		link_use_correct_peaks(
			port, frame, rows->column_set->bindings[binding->field].above,
			rows->threshold_share, (double)series->resolution_ns / NS_PER_S, &peaks);
	if (port && (port->owner != OWNER_CHOSEN ||
		     (frame->totals && port->fields[binding->field].left_out > 0))) {
		pcmon_value_degrade(&peaks.peak, PCMON_STATUS_ESTIMATED, ANOTHER_DEVICE);
		pcmon_value_degrade(&peaks.above, PCMON_STATUS_ESTIMATED, ANOTHER_DEVICE);
	}
	peak_columns_fill_cells(rows->column_set, binding->field, binding->row, &peaks);
}

/* With --device, leaves out the bytes of samples in which the port held only other devices. */
static void keep_chosen_bytes(const struct frame *frame, const struct series_binding *binding,
			      struct pcmon_value *value)
{
	struct port *port = binding->port;
	double *left_out = &port->fields[binding->field].left_out;

	if (port->owner == OWNER_OTHER) {
		if (!frame->totals && value->value > 0)
			*left_out += value->value * frame_seconds(frame);
		*value = (struct pcmon_value)PCMON_VALUE_ZERO;
	} else if (frame->totals && *left_out > 0) {
		value->value = value->value < *left_out ? 0 : value->value - *left_out;
		pcmon_value_degrade(value, PCMON_STATUS_ESTIMATED, ANOTHER_DEVICE);
	} else if (port->owner == OWNER_MIXED) {
		pcmon_value_degrade(value, PCMON_STATUS_ESTIMATED, ANOTHER_DEVICE);
	}
}

/*
 * Returns what an unattributed row adds to the sums above it. Such a row nearly always reads 0. It
 * then adds an exact 0, even if it was multiplexed, so that the sums can still be exact.
 */
static struct pcmon_value unattributed_term(const struct pcmon_series *series,
					    struct series_binding *binding,
					    const struct pcmon_value *value)
{
	bool disturbed = series->now.disturbed_ns != series->before.disturbed_ns;
	struct pcmon_value term = PCMON_VALUE_ZERO;

	if (value->status != PCMON_STATUS_UNAVAILABLE)
		binding->idle = value->value == 0;
	/* On an empty stack, this row is the only term of the sum, so its status counts. */
	if (binding->node->parts == binding->node->parent->parts)
		return *value;
	if (value->status != PCMON_STATUS_UNAVAILABLE)
		return binding->idle && value->status != PCMON_STATUS_DISTURBED ? term : *value;
	if (!binding->idle && series->now.count)
		return *value;
	if (!binding->idle || disturbed)
		pcmon_value_degrade(
			&term, PCMON_STATUS_ESTIMATED,
			"it leaves out a stack's unattributed inputs, which were not counted");
	return term;
}

/*
 * When a port takes its inputs back from the unattributed row, that row's series stands still until
 * its detector has looked at the other inputs. Its bytes must not be stretched over that time, in
 * which the port counts them too.
 */
static void end_at_handover(const struct frame *frame, const struct pcmon_series *series,
			    struct pcmon_value *value)
{
	uint64_t span_ns = (series->now.wanted_ns - series->before.wanted_ns) / series->counters;
	uint64_t whole_ns = frame->end_ns - frame->start_ns;

	if (value->status != PCMON_STATUS_EXACT || !value->value ||
	    span_ns + READ_SKEW_NS >= whole_ns)
		return;
	value->value *= (double)span_ns / (double)whole_ns;
	pcmon_value_degrade(value, PCMON_STATUS_ESTIMATED,
			    "it had no counter for part of the time");
}

static inline void add_to_sums(const struct series_binding *binding, const struct pcmon_value *term)
{
	size_t field = binding->field;
	struct row *row = binding->sum;

	if (term->status != PCMON_STATUS_EXACT) {
		for (; row; row = summing_row(binding, row))
			pcmon_value_add(&row->cells[field].value, term);
	} else if (term->value != 0 || term->flags) {
		/* An exact term, which is the usual one, changes no sum's status or coverage. */
		for (; row; row = summing_row(binding, row)) {
			row->cells[field].value.value += term->value;
			row->cells[field].value.flags |= term->flags;
		}
	}
}

static void add_series(const struct rows *rows, const struct pcmon_series *series,
		       struct series_binding *binding)
{
	struct cell *cell = binding->cell;
	struct pcmon_value *value = &cell->value, unattributed;
	const struct pcmon_value *term = value;
	const struct frame *frame = &rows->frame;
	struct port *port = binding->port;

	cell->span_ns = 0;
	if (frame->totals)
		pcmon_series_total(series, binding->metric, binding->node, value);
	else
		pcmon_series_rate(series, binding->metric, binding->node, value);
	if (port && rows->filter->device_count)
		keep_chosen_bytes(frame, binding, value);
	/* The counters of a sum need not have the same span, so the sum's span is unknown. */
	if (value->coverage < 1 && !frame->totals && binding->node->scope != PCMON_SCOPE_SOCKET)
		cell->span_ns =
			(series->now.wanted_ns - series->before.wanted_ns) / series->counters;
	else if (frame->totals && value->coverage == 1 && series->counters)
		cell->span_ns = series->now.wanted_ns / series->counters;
	if (series->resolution_ns)
		add_peaks(rows, series, binding);
	if (value->value > 0) {
		binding->row->shown = !binding->row->inputs_only;
		if (port && binding->in_bytes && !frame->totals && value->value > port->rate)
			port->rate = value->value;
	}
	if (binding->row->flags & ROW_UNATTRIBUTED) {
		if (rows->settled_generation == STILL_PRESENT && !frame->totals)
			end_at_handover(frame, series, value);
		unattributed = unattributed_term(series, binding, value);
		term = &unattributed;
	}
	add_to_sums(binding, term);
}

/* The stack's row is the sum of its ports by now, so its own series is just one more term. */
static void add_beside_ports(const struct frame *frame, const struct pcmon_series *series,
			     const struct series_binding *binding)
{
	struct pcmon_value term;

	if (frame->totals)
		pcmon_series_total(series, binding->metric, binding->node, &term);
	else
		pcmon_series_rate(series, binding->metric, binding->node, &term);
	for (struct row *row = binding->row; row; row = summing_row(binding, row))
		pcmon_value_add(&row->cells[binding->field].value, &term);
}

/* Once an unattributed row is shown, even its zeros and gaps lower the status of the sums. */
static void add_unattributed_statuses(const struct rows *rows, size_t series_count)
{
	for (const struct series_binding *binding = rows->bindings;
	     binding < rows->bindings + series_count; binding++) {
		const struct pcmon_value *term = &binding->cell->value;

		if ((binding->row->flags & ROW_UNATTRIBUTED) && binding->row->shown &&
		    (term->status == PCMON_STATUS_UNAVAILABLE ||
		     (term->status == PCMON_STATUS_ESTIMATED && term->value == 0)))
			add_to_sums(binding, term);
	}
}

/*
 * Resets every cell, and decides which rows are shown so far. Returns whether any row is
 * unattributed.
 */
static bool reset_rows(const struct rows *rows)
{
	const struct frame *frame = &rows->frame;
	uint32_t flags = 0;

	for (size_t i = 0; i < frame->row_count; i++) {
		struct row *row = frame->rows[i];
		struct cell *end = row->cells + frame->field_count;

		flags |= row->flags;
		row->shown = !row->inputs_only && (rows->split || !(row->flags & ROW_UNATTRIBUTED));
		for (struct cell *cell = row->cells; cell < end; cell++)
			cell->value = cell->initial;
	}

	/* An empty or unchosen port is shown only if add_series() finds bytes on it. */
	for (size_t i = 0; i < rows->counted_count; i++)
		if (rows->counted[i]->hidden)
			rows->counted[i]->row->shown = false;
	return flags & ROW_UNATTRIBUTED;
}

/*
 * Lists each port's devices. A device stays on the row from the sample in which it came until the
 * one in which it went.
 */
static void list_devices(struct rows *rows, const struct pcmon_sample *sample)
{
	uint32_t first = rows->frame.totals ? 0 : rows->previous_generation;

	if (!rows->frame.totals)
		rows->previous_generation = sample->generation;
	if (first == sample->generation && first == rows->settled_generation)
		return;
	rows->settled_generation = first == sample->generation ? first : STILL_PRESENT;
	for (size_t i = 0; i < rows->counted_count; i++) {
		struct port *port = rows->counted[i];
		const struct pcmon_node *node =
			pcmon_topology_find(rows->frame.topology, port->node);

		if (port_list_devices(port, first, sample->generation))
			rows->frame.layout++;
		port->hidden = port->owner == OWNER_OTHER ||
			       ((node->flags & PCMON_NODE_EMPTY) && !port->row->device_count);
	}
}

static void begin_port(struct rows *rows, struct port *port)
{
	struct row *row = port->row;
	bool had_link = row->link.capacity > 0;

	link_use_begin(port, &rows->frame);
	if (had_link != (row->link.capacity > 0)) {
		for (size_t i = 0; i < rows->share_count; i++)
			row->cells[rows->shares[i]] = (struct cell){ 0 };
		enable_other_cells(rows->column_set, row);
		rows->frame.layout++;
	}
}

static void derive_cell(const struct frame *frame, const struct column_binding *column_binding,
			struct row *row, size_t field)
{
	struct pcmon_value *result = &row->cells[field].value;
	struct derivation from; /* not initialised, since zeroing it for each cell would be slow */

	from.frame = frame;
	from.row = row;
	from.field = field;
	from.input_count = column_binding->input_count;
	for (size_t i = 0; i < column_binding->input_count; i++)
		from.inputs[i] = &input_cell(column_binding, row, i)->value;
	column_binding->column->derive(&from, result);
	if (!isfinite(result->value))
		pcmon_value_degrade(result, PCMON_STATUS_UNAVAILABLE, NO_DIVISOR_REASON);
}

void rows_fill(struct rows *rows, const struct pcmon_sample *sample, bool totals)
{
	const struct column_set *column_set = rows->column_set;
	struct frame *frame = &rows->frame;
	bool any_unattributed;

	frame->totals = totals;
	frame->start_ns = totals ? sample->origin_ns : sample->start_ns;
	frame->end_ns = sample->end_ns;
	frame->lost = totals ? 0 : sample->lost;
	frame->resolution_ns = sample->resolution_ns;
	frame->flags = sample->flags;
	list_devices(rows, sample);
	for (size_t i = 0; i < rows->counted_count; i++)
		begin_port(rows, rows->counted[i]);
	any_unattributed = reset_rows(rows);

	for (size_t i = 0; i < sample->series_count; i++) {
		if (rows->bindings[i].beside_ports)
			add_beside_ports(frame, sample->series[i], &rows->bindings[i]);
		else
			add_series(rows, sample->series[i], &rows->bindings[i]);
	}
	if (any_unattributed)
		add_unattributed_statuses(rows, sample->series_count);
	for (size_t i = 0; i < column_set->view_count; i++)
		if (column_set->views[i]->provider)
			column_set->views[i]->provider->fill(rows->providers[i], frame);
	for (size_t i = 0; i < column_set->derived_count; i++) {
		size_t field = column_set->derived[i];

		for (size_t r = 0; r < frame->row_count; r++) {
			struct row *row = frame->rows[r];

			if (row->cells[field].present)
				derive_cell(frame, &column_set->bindings[field], row, field);
		}
	}
	for (size_t i = 0; i < rows->counted_count; i++)
		if (link_use_end(rows->counted[i], frame, rows->shares, rows->share_count))
			frame->layout++;
}

void rows_release(struct rows *rows)
{
	frame_clear(&rows->frame);
	ports_release(&rows->ports);
	free(rows->counted);
	free(rows->shares);
	free(rows->bindings);
}
