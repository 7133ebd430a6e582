// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>
#include <stdio.h>

#include "peak_columns.h"
#include "util/memory.h"
#include "util/message.h"
#include "util/options.h"
#include "util/parse.h"

#define MAX_THRESHOLD 1e14 /* B/s */

int peaks_take_resolution(struct peak_options *options, const char *value)
{
	return take_time("--resolution", value, 1, ANY_TIME, &options->resolution_ns);
}

int peaks_take_threshold(struct peak_options *options, const char *value)
{
	bool is_share = strchr(value, '%');
	double number;

	if (!parse_quantity(value, &number) || number > (is_share ? 1 : MAX_THRESHOLD) ||
	    number <= (is_share ? 0 : LIKELY_SHARE))
		return fail_usage(
			"--threshold takes a rate such as 10GB/s, or a share of each link such as 80%%, not '%s'",
			value);
	options->threshold = is_share ? 0 : number;
	options->threshold_share = is_share ? number : 0;
	return 0;
}

static size_t add_field(struct plan *plan, const struct view *view, struct field field,
			const char *unit)
{
	size_t index = plan_append_field(plan);

	snprintf(field.rate_unit, sizeof(field.rate_unit), "%s", unit);
	snprintf(field.total_unit, sizeof(field.total_unit), "%s", unit);
	field.shown = true;
	plan->fields[index] = field;
	plan->recipes[index].view = view;
	return index;
}

/* A field about @of, in the section @word, and headed by the two words of its name and that. */
static size_t add_figure(struct plan *plan, size_t of, const char *word, const char *unit,
			 unsigned int decimals)
{
	const char *name = plan->fields[of].name;
	int length = (int)strcspn(name, "_");
	const struct field field = {
		.name = columns_keep(plan->columns, format_string("%s_%s", name, word)),
		.heading = columns_keep(plan->columns, format_string("%.*s\n%s\n%s", length, name,
								     name + length + 1, word)),
		.section = word,
		.decimals = decimals,
	};

	return add_field(plan, plan->recipes[of].view, field, unit);
}

static bool can_have_peaks(const struct plan *plan, size_t field)
{
	const struct column *column = plan->recipes[field].column;

	return plan->fields[field].shown && column && column->peaks;
}

/* Adding a field moves the recipes, so its position is stored only afterwards. */
int peaks_add_fields(struct plan *plan)
{
	static const struct field threshold = { .name = "threshold", .section = "above" };
	const struct view *view = NULL;

	for (size_t i = 0; i < plan->request_count; i++) {
		size_t of = plan->requested[i], peak;

		if (!can_have_peaks(plan, of))
			continue;
		peak = add_figure(plan, of, "peak", "B/s", 0);
		plan->recipes[of].peak = peak;
		view = plan->recipes[of].view;
	}
	if (!view)
		return fail_usage(
			"--resolution needs the bytes of a port, as the pcie view counts them from Skylake on");
	for (size_t i = 0; i < plan->request_count; i++) {
		size_t of = plan->requested[i], above;

		if (!plan->recipes[of].peak)
			continue;
		above = add_figure(plan, of, "above", "s", 6);
		plan->recipes[of].above = above;
	}
	plan->threshold = add_field(plan, view, threshold, "B/s");
	return 0;
}

void peaks_enable_cells(const struct plan *plan, size_t field, struct row *row)
{
	cell_enable(&row->cells[plan->recipes[field].peak]);
	cell_enable(&row->cells[plan->recipes[field].above]);
	cell_enable(&row->cells[plan->threshold]);
}

void peaks_fill_cells(const struct plan *plan, size_t field, struct row *row,
		      const struct pcmon_peaks *peaks)
{
	static const char no_link[] = "it has no link of known capacity: give --threshold a rate";
	struct pcmon_value *above = &row->cells[plan->recipes[field].above].value;
	struct pcmon_value *threshold = &row->cells[plan->threshold].value;

	row->cells[plan->recipes[field].peak].value = peaks->peak;
	*above = peaks->above;
	*threshold = peaks->threshold;
	if (threshold->status == PCMON_STATUS_UNAVAILABLE && !(row->link.capacity > 0)) {
		threshold->reason = no_link;
		above->reason = no_link;
	}
}

double peaks_threshold_share(const struct peak_options *options)
{
	if (options->threshold)
		return 0;
	return options->threshold_share ? options->threshold_share : DEFAULT_THRESHOLD_SHARE;
}

int peaks_set_thresholds(const struct peak_options *options, const struct ports *ports,
			 struct pcmon_subscription *subscription)
{
	struct pcmon_threshold *list = allocate(ports->count + 1, sizeof(*list));
	size_t count = 1;
	int result;

	list->rate = llrint(options->threshold);
	for (size_t i = 0; i < ports->count; i++) {
		const struct port *port = ports->items[i];
		uint64_t rate = llrint(peaks_threshold_share(options) * port->threshold_capacity);

		if (rate)
			list[count++] =
				(struct pcmon_threshold){ .node = port->node, .rate = rate };
	}
	result = pcmon_subscription_set_thresholds(subscription, list, count);
	free(list);
	return result;
}
