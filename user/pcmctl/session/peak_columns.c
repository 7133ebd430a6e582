// SPDX-License-Identifier: GPL-2.0-only
/* Adds and fills the fields for peaks, and gives the module its thresholds. See peak_columns.h. */
#include <math.h>
#include <stdio.h>

#include "peak_columns.h"
#include "util/memory.h"
#include "util/message.h"
#include "util/options.h"
#include "util/parse.h"

#define MAX_THRESHOLD 1e14 /* B/s */

int peak_columns_take_resolution(struct peak_options *options, const char *value)
{
	return take_time("--resolution", value, 1, ANY_TIME, &options->resolution_ns);
}

int peak_columns_take_threshold(struct peak_options *options, const char *value)
{
	bool is_share = strchr(value, '%');
	double number;

	if (!parse_quantity(value, &number) || number > (is_share ? 1 : MAX_THRESHOLD) ||
	    number <= (is_share ? 0 : MAX_BARE_PERCENT))
		return fail_usage(
			"--threshold takes a rate such as 10GB/s, or a share of each link such as 80%%, not '%s'",
			value);
	options->threshold = is_share ? 0 : number;
	options->threshold_share = is_share ? number : 0;
	return 0;
}

static size_t add_field(struct column_set *column_set, const struct view *view, struct field field,
			const char *unit)
{
	size_t index = column_set_append_field(column_set);

	snprintf(field.rate_unit, sizeof(field.rate_unit), "%s", unit);
	snprintf(field.total_unit, sizeof(field.total_unit), "%s", unit);
	field.shown = true;
	column_set->fields[index] = field;
	column_set->bindings[index].view = view;
	return index;
}

/*
 * Adds a field about the field @of, in the section @word. For "inbound_write" and "peak", its name
 * is "inbound_write_peak", and its heading has those three words on a line each.
 */
static size_t add_companion_field(struct column_set *column_set, size_t of, const char *word,
				  const char *unit, unsigned int decimals)
{
	const char *name = column_set->fields[of].name;
	int length = (int)strcspn(name, "_");
	const struct field field = {
		.name = columns_keep(column_set->columns, format_string("%s_%s", name, word)),
		.heading = columns_keep(
			column_set->columns,
			format_string("%.*s\n%s\n%s", length, name, name + length + 1, word)),
		.section = word,
		.decimals = decimals,
	};

	return add_field(column_set, column_set->bindings[of].view, field, unit);
}

static bool can_have_peaks(const struct column_set *column_set, size_t field)
{
	const struct column *column = column_set->bindings[field].column;

	return column_set->fields[field].shown && column && column->peaks;
}

/* Adding a field may move the bindings, so each index is stored in a statement of its own. */
int peak_columns_add_fields(struct column_set *column_set)
{
	static const struct field threshold = { .name = "threshold", .section = "above" };
	const struct view *view = NULL;

	for (size_t i = 0; i < column_set->request_count; i++) {
		size_t of = column_set->requested[i], peak;

		if (!can_have_peaks(column_set, of))
			continue;
		peak = add_companion_field(column_set, of, "peak", "B/s", 0);
		column_set->bindings[of].peak = peak;
		view = column_set->bindings[of].view;
	}
	if (!view)
		return fail_usage(
			"--resolution needs the bytes of a port, as the pcie view counts them from Skylake on");
	for (size_t i = 0; i < column_set->request_count; i++) {
		size_t of = column_set->requested[i], above;

		if (!column_set->bindings[of].peak)
			continue;
		above = add_companion_field(column_set, of, "above", "s", 6);
		column_set->bindings[of].above = above;
	}
	column_set->threshold = add_field(column_set, view, threshold, "B/s");
	return 0;
}

void peak_columns_enable_cells(const struct column_set *column_set, size_t field, struct row *row)
{
	cell_enable(&row->cells[column_set->bindings[field].peak]);
	cell_enable(&row->cells[column_set->bindings[field].above]);
	cell_enable(&row->cells[column_set->threshold]);
}

void peak_columns_fill_cells(const struct column_set *column_set, size_t field, struct row *row,
			     const struct pcmon_peaks *peaks)
{
	static const char no_link[] = "it has no link of known capacity: give --threshold a rate";
	struct pcmon_value *above = &row->cells[column_set->bindings[field].above].value;
	struct pcmon_value *threshold = &row->cells[column_set->threshold].value;

	row->cells[column_set->bindings[field].peak].value = peaks->peak;
	*above = peaks->above;
	*threshold = peaks->threshold;
	if (threshold->status == PCMON_STATUS_UNAVAILABLE && !(row->link.capacity > 0)) {
		threshold->reason = no_link;
		above->reason = no_link;
	}
}

double peak_columns_threshold_share(const struct peak_options *options)
{
	if (options->threshold)
		return 0;
	return options->threshold_share ? options->threshold_share : DEFAULT_THRESHOLD_SHARE;
}

int peak_columns_set_thresholds(const struct peak_options *options, const struct ports *ports,
				struct pcmon_subscription *subscription)
{
	struct pcmon_threshold *list = allocate(ports->count + 1, sizeof(*list));
	size_t count = 1;
	int result;

	list->rate = llrint(options->threshold);
	for (size_t i = 0; i < ports->count; i++) {
		const struct port *port = ports->items[i];
		uint64_t rate =
			llrint(peak_columns_threshold_share(options) * port->threshold_capacity);

		if (rate)
			list[count++] =
				(struct pcmon_threshold){ .node = port->node, .rate = rate };
	}
	result = pcmon_subscription_set_thresholds(subscription, list, count);
	free(list);
	return result;
}
