// SPDX-License-Identifier: GPL-2.0-only
/*
 * Reads a recording once to gather each series' statistics, and decides which series a report
 * lists.
 */
#include "recording/gap_reason.h"
#include "stats.h"
#include "util/memory.h"
#include "util/message.h"
#include "util/utf8.h"

/*
 * These limits are beyond any real machine. Each series takes 2 kB, so without them a small file
 * could fill the memory.
 */
#define MAX_ROWS 8192
#define MAX_SERIES 262144
#define MAX_DEVICES 4096 /* the most that one row names */

#define FINGERPRINT_MULTIPLIER UINT64_C(0x9e3779b97f4a7c15)

static void take_metrics(struct stats *stats, const struct frame *frame)
{
	stats->metric_count = frame->field_count;
	stats->metrics = allocate(frame->field_count, sizeof(struct metric));
	for (size_t i = 0; i < frame->field_count; i++) {
		const struct field *field = &frame->fields[i];
		struct metric *metric = &stats->metrics[i];
		const char *divisor = strrchr(field->rate_unit, '/');

		metric->field = field;
		metric->name = printable_copy(field->name);
		metric->unit = printable_copy(field->rate_unit);
		if (divisor && strcmp(divisor, "/s") == 0 &&
		    strcmp(field->rate_unit, field->total_unit) != 0)
			metric->amount_unit = printable_copy(field->total_unit);
	}
}

static char *finish_printable(struct text *text)
{
	char *copy = printable_copy(text_string(text));

	text_free(text);
	return copy;
}

static char *make_label(const struct row *row)
{
	struct text text = { 0 };

	if (row_is(row, PCMON_SCOPE_DEVICE))
		return format_string("Device %s", row->name);
	if (row->socket == NO_SOCKET)
		return format_string("%s", row_top_name(row));
	text_printf(&text, "Socket %d", row->socket);
	if (*row->stack)
		text_printf(&text, ", %s", row->stack);
	if (*row->port)
		text_printf(&text, ", port %s", row->port);
	else if (!row_is(row, PCMON_SCOPE_SOCKET) && strcmp(row->name, row->stack) != 0)
		text_printf(&text, ", %s", row->name);
	return finish_printable(&text);
}

/*
 * Remembers a device of the row. One that is seen again may have gained a driver and kernel names.
 */
static void note_device(struct row_stats *row_stats, const struct device *device)
{
	struct text text = { 0 };
	size_t i = 0;

	while (i < row_stats->seen_count &&
	       strcmp(row_stats->seen[i].device.address, device->address) != 0)
		i++;
	if (i == row_stats->seen_count) {
		if (i == MAX_DEVICES)
			return;
		row_stats->seen = reallocate(row_stats->seen, i + 1, sizeof(*row_stats->seen));
		row_stats->seen[row_stats->seen_count++] = (struct seen_device){ 0 };
	} else if (!*device->driver) {
		return;
	}
	device_release(&row_stats->seen[i].device);
	device_copy(&row_stats->seen[i].device, device);
	text_printf(&text, "%s ", device->address);
	text_device(&text, device);
	free(row_stats->seen[i].description);
	row_stats->seen[i].description = finish_printable(&text);
}

static void name_devices(struct row_stats *row_stats, const struct row *row)
{
	struct text text = { 0 };

	for (size_t i = 0; i < row->device_count; i++)
		note_device(row_stats, &row->devices[i]);
	for (size_t i = 0; i < row_stats->seen_count; i++)
		text_add_item(&text, "; ", row_stats->seen[i].description);
	free(row_stats->devices);
	row_stats->devices = finish_printable(&text);
}

static struct row_stats *add_row_stats(struct stats *stats, struct row_stats *parent)
{
	struct row_stats *row_stats =
		allocate(1, sizeof(*row_stats) + stats->metric_count * sizeof(struct series));

	row_stats->parent = parent;
	for (size_t i = 0; i < stats->metric_count; i++) {
		row_stats->series[i].row_stats = row_stats;
		row_stats->series[i].metric = &stats->metrics[i];
		row_stats->series[i].id = stats->row_count * stats->metric_count + i;
		row_stats->series[i].bursts.threshold.rate = INFINITY;
	}
	stats->rows = reallocate(stats->rows, ++stats->row_count, sizeof(void *));
	stats->rows[stats->row_count - 1] = row_stats;
	return row_stats;
}

static struct row_stats *find_row_stats(struct stats *stats, const struct row *row,
					struct row_stats *parent)
{
	char *label = make_label(row);
	struct row_stats *row_stats;

	for (size_t i = 0; i < stats->row_count; i++) {
		row_stats = stats->rows[i];
		if (row_stats->parent == parent &&
		    row_stats->layout_serial != stats->layout_serial &&
		    strcmp(row_stats->label, label) == 0) {
			free(label);
			return row_stats;
		}
	}
	row_stats = add_row_stats(stats, parent);
	row_stats->label = label;
	row_stats->scope = row->scope;
	row_stats->name = printable_copy(row->name);
	row_stats->stack = printable_copy(row->stack);
	row_stats->port = printable_copy(row->port);
	row_stats->socket = row->socket;
	row_stats->link = row->link;
	return row_stats;
}

static void bind_row(struct stats *stats, struct row_stats *row_stats, const struct frame *frame,
		     size_t position)
{
	const struct row *row = frame->rows[position];

	row_stats->layout_serial = stats->layout_serial;
	row_stats->flags |= row->flags;
	name_devices(row_stats, row);
	row_stats->link_changed |= row->link.capacity != row_stats->link.capacity;
	if (row->link.capacity > 0 &&
	    (row_stats->min_capacity == 0 || row->link.capacity < row_stats->min_capacity))
		row_stats->min_capacity = row->link.capacity;
	if (row->link.capacity > row_stats->link.capacity)
		row_stats->link = row->link;
	for (size_t i = 0; i < stats->metric_count; i++)
		if (frame->fields[i].shown && row->cells[i].present)
			stats->cells[stats->cell_count++] =
				(struct bound_cell){ position, i, &row_stats->series[i] };
}

static int bind_layout(struct stats *stats, const struct frame *frame)
{
	struct row_stats **rows;
	int status = 0;

	if (!stats->metrics)
		take_metrics(stats, frame);
	rows = allocate(frame->row_count, sizeof(void *));
	stats->layout_serial++;
	stats->cell_count = 0;
	stats->cells = reallocate(stats->cells, frame->row_count * frame->field_count,
				  sizeof(struct bound_cell));
	for (size_t i = 0; i < frame->row_count; i++) {
		size_t above = i;

		if (stats->row_count > MAX_ROWS ||
		    stats->row_count * stats->metric_count > MAX_SERIES) {
			status = fail(
				"the recording has too many rows and metrics to summarise; --format csv and json take any");
			break;
		}
		while (above && frame->rows[above - 1] != frame->rows[i]->parent)
			above--;
		rows[i] = find_row_stats(stats, frame->rows[i], above ? rows[above - 1] : NULL);
		bind_row(stats, rows[i], frame, i);
	}
	free(rows);
	return status;
}

struct pass {
	struct stats *stats;
	int (*take)(void *context, const struct frame *frame);
	void *context;
	uint64_t layout, most_samples;
};

static void take_totals(struct stats *stats, const struct frame *frame)
{
	stats->totals_ns = frame->end_ns - frame->start_ns;
	for (size_t i = 0; i < stats->cell_count; i++) {
		stats->cells[i].series->has_total = true;
		stats->cells[i].series->total = *bound_value(&stats->cells[i], frame);
	}
}

/*
 * Hands a sample to the pass. Later passes stop at the first one's number of samples, so that all
 * see the same samples of a file that is still being recorded.
 */
static int pass_take(void *context, const struct frame *frame)
{
	struct pass *pass = context;
	struct stats *stats = pass->stats;
	int status;

	if (frame->end_ns <= frame->start_ns || stats->position == pass->most_samples)
		return 0;
	if ((!stats->position || frame->layout != pass->layout) && bind_layout(stats, frame))
		return EXIT_FAILURE;
	pass->layout = frame->layout;
	if (frame->totals) {
		take_totals(stats, frame);
		return 0;
	}
	status = pass->take(pass->context, frame);
	stats->position++;
	return status;
}

static int run_pass(struct pass *pass)
{
	struct stats *stats = pass->stats;

	stats->position = 0;
	return span_read(stats->recording, &stats->window, &stats->origin_ns, pass_take, pass);
}

int stats_scan(struct stats *stats, int (*take)(void *context, const struct frame *frame),
	       void *context)
{
	struct pass pass = {
		.stats = stats, .take = take, .context = context, .most_samples = stats->samples
	};
	int status = recording_rewind(stats->recording);

	return status ? status : run_pass(&pass);
}

static void take_value(struct series *series, const struct pcmon_value *value,
		       const struct frame *frame)
{
	enum pcmon_status status = status_of(value);
	uint64_t ns = frame->end_ns - frame->start_ns, bits = status;

	if (is_gap(value)) {
		series->gap_ns += ns;
		return;
	}
	series->status_ns[status] += ns;
	if (status != PCMON_STATUS_EXACT && value->reason && !series->reasons[status])
		series->reasons[status] = printable_copy(value->reason);
	if (is_usable(status)) {
		series->unverified |= value->flags & PCMON_VALUE_UNVERIFIED;
		if (!series->histogram.weight || value->value > series->histogram.most)
			series->peak_start_ns = frame->start_ns;
		histogram_add(&series->histogram, value->value, ns);
		series->amount += value->value * frame_seconds(frame);
		memcpy(&bits, &value->value, sizeof(bits));
	}
	series->fingerprint = (series->fingerprint + bits) * FINGERPRINT_MULTIPLIER;
	series->fingerprint ^= series->fingerprint >> 32;
}

static int take_sample(void *context, const struct frame *frame)
{
	struct stats *stats = context;
	uint64_t ns = frame->end_ns - frame->start_ns;

	if (!stats->samples++) {
		stats->start_ns = frame->start_ns;
		stats->start_unix_ns = frame->unix_ns - ns;
	}
	stats->breaks += stats->samples > 1 && frame->start_ns != stats->end_ns;
	stats->recorded_ns += ns;
	stats->end_ns = frame->end_ns;
	stats->slowed += (frame->flags & PCMON_SAMPLE_SLOWED) != 0;
	if (frame->lost) {
		stats->lost += frame->lost;
		stats->losses++;
	} else {
		stats->whole_samples++;
		stats->whole_ns += ns;
	}
	if (ns > stats->longest_ns)
		stats->longest_ns = ns;
	for (size_t i = 0; i < stats->cell_count; i++) {
		const struct bound_cell *cell = &stats->cells[i];

		cell->series->row_stats->shown |= frame->rows[cell->row]->shown;
		take_value(cell->series, bound_value(cell, frame), frame);
	}
	return 0;
}

/*
 * A recording ends partway through a rotation, so its last samples have no value. That time counts
 * as estimated, like all other time in which a multiplexed series was not on a counter.
 */
static void account_for_gaps(struct series *series)
{
	enum pcmon_status status =
		series->histogram.weight ? PCMON_STATUS_ESTIMATED : PCMON_STATUS_UNAVAILABLE;

	series->status_ns[status] += series->gap_ns;
	if (series->gap_ns && !series->reasons[status])
		series->reasons[status] = printable_copy(GAP_REASON);
}

static enum visibility visibility_of(const struct stats *stats, const struct series *series)
{
	const struct histogram *histogram = &series->histogram;
	uint64_t unusable_ns = series->status_ns[PCMON_STATUS_DISTURBED] +
			       series->status_ns[PCMON_STATUS_UNAVAILABLE];

	if (!series->row_stats->shown)
		return SERIES_ABSENT;
	if (!histogram->weight)
		return unusable_ns ? SERIES_UNKNOWN : SERIES_ABSENT;
	if (!stats->list_all && !unusable_ns && histogram->least == 0 && histogram->most == 0)
		return SERIES_IDLE;
	return SERIES_LISTED;
}

static void mark_repeats(const struct row_stats *row_stats, size_t metric)
{
	const struct series *series = &row_stats->series[metric];

	for (struct row_stats *above = row_stats->parent; above; above = above->parent) {
		struct series *sum = &above->series[metric];

		if (series->visibility != SERIES_ABSENT &&
		    sum->fingerprint == series->fingerprint &&
		    sum->histogram.weight == series->histogram.weight)
			sum->visibility = SERIES_REPEATED;
	}
}

/*
 * A row is listed if it has traffic. So is one that was disturbed or never counted, which must not
 * pass for an idle one.
 */
static bool is_worth_including(const struct stats *stats, const struct row_stats *row_stats)
{
	bool unknown = false, known = false;

	for (size_t i = 0; i < stats->metric_count; i++) {
		const struct series *series = &row_stats->series[i];

		if (series->visibility == SERIES_LISTED ||
		    (series->visibility == SERIES_UNKNOWN &&
		     series->status_ns[PCMON_STATUS_DISTURBED]))
			return true;
		unknown |= series->visibility == SERIES_UNKNOWN;
		known |= series->histogram.weight != 0;
	}
	return unknown && !known;
}

static void choose_series(struct stats *stats)
{
	size_t metrics = stats->metric_count, count = stats->row_count * metrics;

	for (size_t id = 0; id < count; id++) {
		struct row_stats *row_stats = stats->rows[id / metrics];

		account_for_gaps(&row_stats->series[id % metrics]);
		row_stats->series[id % metrics].visibility =
			visibility_of(stats, &row_stats->series[id % metrics]);
		if (!stats->list_all && !stats->list_sums)
			mark_repeats(row_stats, id % metrics);
	}
	for (size_t i = 0; i < stats->row_count; i++)
		stats->rows[i]->included = is_worth_including(stats, stats->rows[i]);
	stats->listed = allocate(count, sizeof(void *));
	for (size_t id = 0; id < count; id++) {
		struct series *series = &stats->rows[id / metrics]->series[id % metrics];

		if (series->visibility == SERIES_LISTED)
			stats->listed[stats->listed_count++] = series;
	}
}

int stats_fail_empty(const struct stats *stats)
{
	return fail("%s has no samples%s", stats->path,
		    stats->origin_ns ? " between --from and --to" : "");
}

int stats_run(struct stats *stats)
{
	struct pass pass = {
		.stats = stats, .take = take_sample, .context = stats, .most_samples = UINT64_MAX
	};
	int status = run_pass(&pass);

	if (status)
		return status;
	stats->cut_short = recording_is_cut_short(stats->recording);
	if (!stats->samples)
		return stats_fail_empty(stats);
	choose_series(stats);
	return 0;
}

double series_capacity(const struct series *series)
{
	return strcmp(series->metric->unit, "B/s") == 0 ? series->row_stats->link.capacity : 0;
}

static void release_row_stats(struct row_stats *row_stats, size_t metric_count)
{
	for (size_t i = 0; i < metric_count; i++) {
		histogram_release(&row_stats->series[i].histogram);
		for (size_t status = 0; status < STATUS_COUNT; status++)
			free(row_stats->series[i].reasons[status]);
	}
	free(row_stats->label);
	free(row_stats->devices);
	free(row_stats->name);
	free(row_stats->stack);
	free(row_stats->port);
	for (size_t i = 0; i < row_stats->seen_count; i++) {
		device_release(&row_stats->seen[i].device);
		free(row_stats->seen[i].description);
	}
	free(row_stats->seen);
	free(row_stats);
}

void stats_release(struct stats *stats)
{
	for (size_t i = 0; i < stats->row_count; i++)
		release_row_stats(stats->rows[i], stats->metric_count);
	for (size_t i = 0; i < stats->metric_count; i++) {
		free(stats->metrics[i].name);
		free(stats->metrics[i].unit);
		free(stats->metrics[i].amount_unit);
	}
	free(stats->metrics);
	free(stats->rows);
	free(stats->listed);
	free(stats->cells);
}
