// SPDX-License-Identifier: GPL-2.0-only
#include "recording/gaps.h"
#include "stats.h"
#include "util/memory.h"
#include "util/message.h"

/* Beyond any machine. A series takes 2 kB, so a small file could otherwise fill the memory. */
#define MAX_SUBJECTS 8192
#define MAX_SERIES 262144
#define MAX_DEVICES 4096 /* that are named for one row */

#define FINGERPRINT_MULTIPLIER UINT64_C(0x9e3779b97f4a7c15)

struct window_reader {
	const struct window *window;
	const uint64_t *origin_ns;
	int (*take)(void *context, const struct frame *frame);
	void *context;
	bool past_end;
};

static int take_if_in_window(void *context, const struct frame *frame)
{
	struct window_reader *reader = context;
	const struct window *window = reader->window;

	if (window->from_ns || window->to_ns != UINT64_MAX) {
		reader->past_end |= frame->start_ns - *reader->origin_ns >= window->to_ns;
		if (reader->past_end || frame->totals ||
		    frame->end_ns - *reader->origin_ns <= window->from_ns)
			return 0;
	}
	return reader->take(reader->context, frame);
}

int window_read(struct recording *recording, const struct window *window, uint64_t *origin_ns,
		int (*take)(void *context, const struct frame *frame), void *context)
{
	struct window_reader reader = { window, origin_ns, take, context, .past_end = false };
	struct gaps gaps = { .take = take_if_in_window, .context = &reader };
	const struct frame *frame;
	int status = 0, read_status = 0;

	for (bool first = true; !status && !reader.past_end; first = false) {
		read_status = recording_next(recording, &frame);
		if (!frame) {
			status = gaps_flush(&gaps);
			break;
		}
		if (first)
			*origin_ns = frame->start_ns;
		status = gaps_add(&gaps, frame);
	}
	gaps_release(&gaps);
	return read_status ? read_status : status;
}

static void take_metrics(struct survey *survey, const struct frame *frame)
{
	survey->metric_count = frame->field_count;
	survey->metrics = allocate(frame->field_count, sizeof(struct metric));
	for (size_t i = 0; i < frame->field_count; i++) {
		const struct field *field = &frame->fields[i];
		struct metric *metric = &survey->metrics[i];
		const char *divisor = strrchr(field->rate_unit, '/');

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

static char *name_place(const struct row *row)
{
	struct text text = { 0 };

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

/* A device that is seen again may have gained a driver, and its names with it. */
static void note_device(struct subject *subject, const struct device *device)
{
	struct text text = { 0 };
	size_t i = 0;

	while (i < subject->seen_count && strcmp(subject->seen[i].address, device->address) != 0)
		i++;
	if (i == subject->seen_count) {
		if (i == MAX_DEVICES)
			return;
		subject->seen = reallocate(subject->seen, i + 1, sizeof(*subject->seen));
		subject->seen[subject->seen_count++] = (struct seen_device){ 0 };
		memcpy(subject->seen[i].address, device->address, sizeof(device->address));
	} else if (!*device->driver) {
		return;
	}
	text_printf(&text, "%s ", device->address);
	text_device(&text, device);
	free(subject->seen[i].description);
	subject->seen[i].description = finish_printable(&text);
}

static void name_devices(struct subject *subject, const struct row *row)
{
	struct text text = { 0 };

	for (size_t i = 0; i < row->device_count; i++)
		note_device(subject, &row->devices[i]);
	for (size_t i = 0; i < subject->seen_count; i++)
		text_add_item(&text, "; ", subject->seen[i].description);
	free(subject->devices);
	subject->devices = finish_printable(&text);
}

static struct subject *add_subject(struct survey *survey, struct subject *parent)
{
	struct subject *subject =
		allocate(1, sizeof(*subject) + survey->metric_count * sizeof(struct series));

	subject->parent = parent;
	for (size_t i = 0; i < survey->metric_count; i++) {
		subject->series[i].subject = subject;
		subject->series[i].metric = &survey->metrics[i];
		subject->series[i].id = survey->subject_count * survey->metric_count + i;
		subject->series[i].bursts.threshold.rate = INFINITY;
	}
	survey->subjects = reallocate(survey->subjects, ++survey->subject_count, sizeof(void *));
	survey->subjects[survey->subject_count - 1] = subject;
	return subject;
}

static struct subject *find_subject(struct survey *survey, const struct row *row,
				    struct subject *parent)
{
	char *place = name_place(row);
	struct subject *subject;

	for (size_t i = 0; i < survey->subject_count; i++) {
		subject = survey->subjects[i];
		if (subject->parent == parent && subject->binding != survey->binding &&
		    strcmp(subject->place, place) == 0) {
			free(place);
			return subject;
		}
	}
	subject = add_subject(survey, parent);
	subject->place = place;
	subject->link = row->link;
	return subject;
}

static void bind_row(struct survey *survey, struct subject *subject, const struct frame *frame,
		     size_t position)
{
	const struct row *row = frame->rows[position];

	subject->binding = survey->binding;
	subject->flags |= row->flags;
	name_devices(subject, row);
	subject->link_changed |= row->link.capacity != subject->link.capacity;
	if (row->link.capacity > 0 &&
	    (subject->least_capacity == 0 || row->link.capacity < subject->least_capacity))
		subject->least_capacity = row->link.capacity;
	if (row->link.capacity > subject->link.capacity)
		subject->link = row->link;
	for (size_t i = 0; i < survey->metric_count; i++)
		if (frame->fields[i].shown && row->cells[i].present)
			survey->cells[survey->cell_count++] =
				(struct bound_cell){ position, i, &subject->series[i] };
}

static int bind_layout(struct survey *survey, const struct frame *frame)
{
	struct subject **subjects;
	int status = 0;

	if (!survey->metrics)
		take_metrics(survey, frame);
	subjects = allocate(frame->row_count, sizeof(void *));
	survey->binding++;
	survey->cell_count = 0;
	survey->cells = reallocate(survey->cells, frame->row_count * frame->field_count,
				   sizeof(struct bound_cell));
	for (size_t i = 0; i < frame->row_count; i++) {
		size_t above = i;

		if (survey->subject_count > MAX_SUBJECTS ||
		    survey->subject_count * survey->metric_count > MAX_SERIES) {
			status = fail(
				"the recording has too many rows and metrics to summarise; --format csv and json take any");
			break;
		}
		while (above && frame->rows[above - 1] != frame->rows[i]->parent)
			above--;
		subjects[i] =
			find_subject(survey, frame->rows[i], above ? subjects[above - 1] : NULL);
		bind_row(survey, subjects[i], frame, i);
	}
	free(subjects);
	return status;
}

struct pass {
	struct survey *survey;
	int (*take)(void *context, const struct frame *frame);
	void *context;
	uint64_t layout, most_samples;
};

/* The limit keeps the passes alike while the file is still being recorded. */
static int pass_take(void *context, const struct frame *frame)
{
	struct pass *pass = context;
	struct survey *survey = pass->survey;
	int status;

	if (frame->totals || frame->end_ns <= frame->start_ns ||
	    survey->position == pass->most_samples)
		return 0;
	if ((!survey->position || frame->layout != pass->layout) && bind_layout(survey, frame))
		return EXIT_FAILURE;
	pass->layout = frame->layout;
	status = pass->take(pass->context, frame);
	survey->position++;
	return status;
}

static int run_pass(struct pass *pass)
{
	struct survey *survey = pass->survey;

	survey->position = 0;
	return window_read(survey->recording, &survey->window, &survey->origin_ns, pass_take, pass);
}

int survey_scan(struct survey *survey, int (*take)(void *context, const struct frame *frame),
		void *context)
{
	struct pass pass = { survey, take, context, .most_samples = survey->samples };

	return recording_rewind(survey->recording) ?: run_pass(&pass);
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
	struct survey *survey = context;
	uint64_t ns = frame->end_ns - frame->start_ns;

	if (!survey->samples++) {
		survey->start_ns = frame->start_ns;
		survey->start_unix_ns = frame->unix_ns - ns;
	}
	survey->end_ns = frame->end_ns;
	survey->slowed += (frame->flags & PCMON_SAMPLE_SLOWED) != 0;
	if (frame->lost) {
		survey->lost += frame->lost;
		survey->losses++;
	} else {
		survey->whole_samples++;
		survey->whole_ns += ns;
	}
	if (ns > survey->longest_ns)
		survey->longest_ns = ns;
	for (size_t i = 0; i < survey->cell_count; i++) {
		const struct bound_cell *cell = &survey->cells[i];

		cell->series->subject->shown |= frame->rows[cell->row]->shown;
		take_value(cell->series, bound_value(cell, frame), frame);
	}
	return 0;
}

/* A recording ends within a round. Like the rest of a series' time off a counter, that is estimated. */
static void account_for_gaps(struct series *series)
{
	enum pcmon_status status =
		series->histogram.weight ? PCMON_STATUS_ESTIMATED : PCMON_STATUS_UNAVAILABLE;

	series->status_ns[status] += series->gap_ns;
	if (series->gap_ns && !series->reasons[status])
		series->reasons[status] = printable_copy(GAP_REASON);
}

static enum standing judge(const struct survey *survey, const struct series *series)
{
	const struct histogram *histogram = &series->histogram;
	uint64_t unusable_ns = series->status_ns[PCMON_STATUS_DISTURBED] +
			       series->status_ns[PCMON_STATUS_UNAVAILABLE];

	if (!series->subject->shown)
		return SERIES_ABSENT;
	if (!histogram->weight)
		return unusable_ns ? SERIES_UNKNOWN : SERIES_ABSENT;
	if (!survey->everything && !unusable_ns && histogram->least == 0 && histogram->most == 0)
		return SERIES_IDLE;
	return SERIES_LISTED;
}

static void mark_repeats(const struct subject *subject, size_t metric)
{
	const struct series *series = &subject->series[metric];

	for (struct subject *above = subject->parent; above; above = above->parent) {
		struct series *sum = &above->series[metric];

		if (series->standing != SERIES_ABSENT && sum->fingerprint == series->fingerprint &&
		    sum->histogram.weight == series->histogram.weight)
			sum->standing = SERIES_REPEATED;
	}
}

/* A row of which nothing is known, or that was disturbed, must not pass for an idle one. */
static bool is_worth_including(const struct survey *survey, const struct subject *subject)
{
	bool unknown = false, known = false;

	for (size_t i = 0; i < survey->metric_count; i++) {
		const struct series *series = &subject->series[i];

		if (series->standing == SERIES_LISTED ||
		    (series->standing == SERIES_UNKNOWN &&
		     series->status_ns[PCMON_STATUS_DISTURBED]))
			return true;
		unknown |= series->standing == SERIES_UNKNOWN;
		known |= series->histogram.weight != 0;
	}
	return unknown && !known;
}

static void choose_series(struct survey *survey)
{
	size_t metrics = survey->metric_count, count = survey->subject_count * metrics;

	for (size_t id = 0; id < count; id++) {
		struct subject *subject = survey->subjects[id / metrics];

		account_for_gaps(&subject->series[id % metrics]);
		subject->series[id % metrics].standing =
			judge(survey, &subject->series[id % metrics]);
		if (!survey->everything)
			mark_repeats(subject, id % metrics);
	}
	for (size_t i = 0; i < survey->subject_count; i++)
		survey->subjects[i]->included = is_worth_including(survey, survey->subjects[i]);
	survey->listed = allocate(count, sizeof(void *));
	for (size_t id = 0; id < count; id++) {
		struct series *series = &survey->subjects[id / metrics]->series[id % metrics];

		if (series->standing == SERIES_LISTED)
			survey->listed[survey->listed_count++] = series;
	}
}

int survey_fail_empty(const struct survey *survey)
{
	return fail("%s has no samples%s", survey->path,
		    survey->origin_ns ? " between --from and --to" : "");
}

int survey_run(struct survey *survey)
{
	struct pass pass = { survey, take_sample, survey, .most_samples = UINT64_MAX };
	int status = run_pass(&pass);

	if (status)
		return status;
	survey->cut_short = recording_is_cut_short(survey->recording);
	if (!survey->samples)
		return survey_fail_empty(survey);
	choose_series(survey);
	return 0;
}

double series_capacity(const struct series *series)
{
	return strcmp(series->metric->unit, "B/s") == 0 ? series->subject->link.capacity : 0;
}

static void release_subject(struct subject *subject, size_t metric_count)
{
	for (size_t i = 0; i < metric_count; i++) {
		histogram_release(&subject->series[i].histogram);
		for (size_t status = 0; status < STATUS_COUNT; status++)
			free(subject->series[i].reasons[status]);
	}
	free(subject->place);
	free(subject->devices);
	for (size_t i = 0; i < subject->seen_count; i++)
		free(subject->seen[i].description);
	free(subject->seen);
	free(subject);
}

void survey_release(struct survey *survey)
{
	for (size_t i = 0; i < survey->subject_count; i++)
		release_subject(survey->subjects[i], survey->metric_count);
	for (size_t i = 0; i < survey->metric_count; i++) {
		free(survey->metrics[i].name);
		free(survey->metrics[i].unit);
		free(survey->metrics[i].amount_unit);
	}
	free(survey->metrics);
	free(survey->subjects);
	free(survey->listed);
	free(survey->cells);
}
