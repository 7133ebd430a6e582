// SPDX-License-Identifier: GPL-2.0-only
/* Reads a recording three times: for its statistics, for its findings, and for its batch means. */
#include <sys/stat.h>
#include <unistd.h>

#include "diagnose/recorded.h"
#include "recording/gaps.h"
#include "side.h"
#include "util/memory.h"
#include "util/message.h"
#include "util/utf8.h"

#define NAMED_DEVICES 3

/* The state of the pass that side_measure() makes. */
struct pass {
	struct side *side;
	uint64_t layout_serial;
};

/* This looks before the file is opened, since opening a pipe waits for a writer. */
static bool is_pipe(const char *path)
{
	struct stat file;

	if (strcmp(path, "-") == 0)
		return lseek(STDIN_FILENO, 0, SEEK_CUR) < 0 || isatty(STDIN_FILENO);
	return !stat(path, &file) && (S_ISFIFO(file.st_mode) || S_ISSOCK(file.st_mode));
}

int side_open(struct side *side, const char *path)
{
	struct stats *stats = &side->stats;
	int status;

	side->name = printable_copy(path);
	if (is_pipe(path))
		return fail(
			"'%s' is not a file, and diff reads a recording more than once; save it first",
			side->name);
	stats->path = side->name;
	stats->window = WHOLE_RECORDING;
	status = recording_open(path, &stats->recording);
	if (!status)
		status = stats_run(stats);
	if (!status)
		status = diagnose_recording(stats->recording, &WHOLE_RECORDING, NULL,
					    &side->findings, &side->devices);
	return status;
}

static void release_row(struct side_row *row)
{
	free(row->name);
	free(row->addresses);
	for (size_t i = 0; i < ROW_KEYS; i++)
		free(row->keys[i]);
}

static char *name_row(const struct row *row, const char *place)
{
	struct text name = { 0 };

	for (size_t i = 0; i < row->device_count && i < NAMED_DEVICES; i++)
		text_add_item(&name, ", ", device_label(&row->devices[i]));
	if (row->device_count > NAMED_DEVICES)
		text_printf(&name, " and %zu more", row->device_count - NAMED_DEVICES);
	if (!name.length)
		text_add(&name, place);
	text_string(&name);
	return name.data;
}

static bool is_detail(const struct row *row)
{
	return row->parent && !row_is(row, PCMON_SCOPE_SOCKET) && !row_is(row, PCMON_SCOPE_STACK) &&
	       !row_is(row, PCMON_SCOPE_PORT) && !row_is(row, PCMON_SCOPE_DEVICE);
}

/* A row whose devices have left keeps their names, since the traffic was theirs. */
static void describe_row(struct side_row *described, const struct row *row, const char *place)
{
	struct text addresses = { 0 }, models = { 0 }, names = { 0 };

	if (described->name && !row->device_count)
		return;
	for (size_t i = 0; i < row->device_count; i++) {
		const struct device *device = &row->devices[i];

		text_add_item(&addresses, " ", device->address);
		text_printf(&models, "\n%s %s", device->address, device->name);
		if (*device->kernel_names)
			text_printf(&names, "\n%s", device->kernel_names);
	}
	release_row(described);
	text_string(&addresses);
	*described = (struct side_row){ .name = name_row(row, place),
					.addresses = addresses.data,
					.is_detail = is_detail(row) };
	described->keys[KEY_PLACE] = format_string("%s\n%s", row->scope, place);
	if (row->device_count)
		described->keys[KEY_PLACE_AND_DEVICES] =
			format_string("%s%s", described->keys[KEY_PLACE], text_string(&models));
	if (names.length)
		described->keys[KEY_KERNEL_NAMES] =
			format_string("%s%s", row->scope, text_string(&names));
	text_free(&models);
	text_free(&names);
}

/* A sample's peak grows with its length, and so do its seconds and its joules. */
static bool is_per_sample(const struct field *field)
{
	return strcmp(field->section, "peak") == 0 || strcmp(field->rate_unit, "s") == 0 ||
	       strcmp(field->rate_unit, "J") == 0;
}

static void follow_layout(struct side *side, const struct frame *frame)
{
	const struct stats *stats = &side->stats;

	for (size_t i = 0; i < stats->cell_count; i++) {
		const struct bound_cell *cell = &stats->cells[i];

		side->is_per_sample[cell->field] = is_per_sample(&frame->fields[cell->field]);
		if (!i || cell->row != stats->cells[i - 1].row)
			describe_row(&side->rows[cell->series->id / stats->metric_count],
				     frame->rows[cell->row], cell->series->row_stats->label);
	}
}

/* A series' batches divide its own usable time, so a disturbed sample leaves no hole in them. */
static void take_value(struct side_series *series, const struct pcmon_value *value, double seconds)
{
	double share = (series->whole.all.seconds + seconds / 2) / series->whole.length_s;
	bool repeats =
		value->value == series->previous && value->value != 0 && may_be_spread(value);

	series->previous = value->value;
	batch_means_add(&series->whole, value->value, seconds, !repeats);
	if (share >= 0.25 && share < 0.75)
		batch_means_add(&series->middle, value->value, seconds, !repeats);
}

static int take_sample(void *context, const struct frame *frame)
{
	struct pass *pass = context;
	struct side *side = pass->side;
	const struct stats *stats = &side->stats;

	if (pass->layout_serial != stats->layout_serial) {
		if (stats->row_count != side->row_count)
			return fail("'%s' changed while it was being read", side->name);
		follow_layout(side, frame);
	}
	pass->layout_serial = stats->layout_serial;
	for (size_t i = 0; i < stats->cell_count; i++) {
		const struct pcmon_value *value = bound_value(&stats->cells[i], frame);
		struct side_series *series = side->series[stats->cells[i].series->id];

		if (series && is_usable(status_of(value)))
			take_value(series, value, frame_seconds(frame));
	}
	return 0;
}

int side_measure(struct side *side, const struct side *other)
{
	struct stats *stats = &side->stats;
	struct pass pass = { .side = side };
	double other_s = (double)other->stats.recorded_ns / NS_PER_S;

	side->row_count = stats->row_count;
	side->rows = allocate(side->row_count, sizeof(*side->rows));
	side->series = allocate(side_series_count(side), sizeof(void *));
	side->is_per_sample = allocate(stats->metric_count, sizeof(bool));
	for (size_t id = 0; id < side_series_count(side); id++) {
		const struct series *series =
			&stats->rows[id / stats->metric_count]->series[id % stats->metric_count];
		double seconds = (double)series->histogram.weight / NS_PER_S;

		if (!series->histogram.weight)
			continue;
		side->series[id] = allocate(1, sizeof(struct side_series));
		batch_means_init(&side->series[id]->whole, seconds, other_s);
		batch_means_init(&side->series[id]->middle, seconds / 2, other_s / 2);
	}
	return stats_scan(stats, take_sample, &pass);
}

void side_release(struct side *side)
{
	for (size_t i = 0; i < side->row_count; i++)
		release_row(&side->rows[i]);
	for (size_t id = 0; id < side_series_count(side); id++)
		free(side->series[id]);
	free(side->rows);
	free(side->series);
	free(side->is_per_sample);
	snapshot_release(&side->devices);
	findings_release(&side->findings);
	stats_release(&side->stats);
	recording_close(side->stats.recording);
	free(side->name);
}
