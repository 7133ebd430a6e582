// SPDX-License-Identifier: GPL-2.0-only
/* Running totals, which only ever have amounts added, and a ring of the latest of those amounts. */
#include <math.h>

#include "history.h"
#include "host/cpus.h"
#include "util/memory.h"

/* The longest gap that a total is bridged over. */
#define LONGEST_GAP_NS (300 * NS_PER_S)

/* A mean is @amount over @base. */
struct step {
	double amount, base;
};

struct sensor_series {
	struct step total;
	struct step recent[SENSOR_MAX_SECONDS]; /* indexed like the history's spans */
	uint64_t first_good, last_good; /* the latest run of samples that had a value */
	struct step last_rate; /* the latest step, per second */
	uint64_t last_end_ns; /* of that step */
};

/* Positions in the frame, or -1. */
struct inputs {
	int metric, otherwise, weight;
};

static int compare_rows(const void *left, const void *right)
{
	const struct sensor_row *a = left, *b = right;

	if (a->socket != b->socket)
		return a->socket - b->socket;
	if (a->level != b->level)
		return (int)a->level - (int)b->level;
	return a->core != b->core ? (int)a->core - (int)b->core : (int)a->number - (int)b->number;
}

/* Returns false for a row that PCM has no place for. */
static bool identify(const struct row *row, struct sensor_row *sensor_row)
{
	static const char *const scopes[] = {
		[SENSOR_SYSTEM] = "system",
		[SENSOR_SOCKET] = "socket",
		[SENSOR_THREAD] = CORE_SCOPE,
		[SENSOR_LINK] = "link",
	};

	for (enum sensor_level level = 0; level < ARRAY_SIZE(scopes); level++) {
		if (strcmp(row->scope, scopes[level]) != 0)
			continue;
		*sensor_row = (struct sensor_row){
			.level = level,
			.socket = row->socket,
			.number = row_number(row),
		};
		return true;
	}
	return false;
}

/* Returns false for a CPU that has gone offline again. */
static bool find_core(const struct sensor_history *history, const struct cpus *cpus,
		      struct sensor_row *sensor_row)
{
	for (size_t i = 0; i < cpus->count; i++) {
		if (cpus->items[i].number != sensor_row->number)
			continue;
		sensor_row->core = cpus->items[i].core;
		for_each_row(history, other)
			sensor_row->thread += other->level == SENSOR_THREAD &&
					      other->socket == sensor_row->socket &&
					      other->core == sensor_row->core;
		return true;
	}
	return false;
}

static const struct sensor_row *find_row(const struct sensor_history *history,
					 const struct sensor_row *like)
{
	for_each_row(history, sensor_row)
		if (sensor_row->level == like->level && sensor_row->socket == like->socket &&
		    sensor_row->number == like->number)
			return sensor_row;
	return NULL;
}

static void add_rows(struct sensor_history *history, const struct frame *frame)
{
	size_t known = history->row_count;
	struct cpus cpus = { 0 };
	struct sensor_row sensor_row;

	for (size_t i = 0; i < frame->row_count; i++) {
		if (!identify(frame->rows[i], &sensor_row) || find_row(history, &sensor_row))
			continue;
		if (sensor_row.level == SENSOR_THREAD &&
		    ((!cpus.count && cpus_read(&cpus, SYSFS_DEVICES)) ||
		     !find_core(history, &cpus, &sensor_row)))
			continue;
		sensor_row.series = allocate(sensor_measure_count, sizeof(void *));
		history->rows =
			reallocate(history->rows, history->row_count + 1, sizeof(sensor_row));
		history->rows[history->row_count++] = sensor_row;
		history->sockets += sensor_row.level == SENSOR_SOCKET;
	}
	cpus_release(&cpus);
	if (history->row_count > known)
		qsort(history->rows, history->row_count, sizeof(sensor_row), compare_rows);
}

/* These formats have no mark for a disturbed value, so it would pass for a good one. */
static double believed(const struct row *row, int field)
{
	if (field < 0 || !row->cells[field].present ||
	    row->cells[field].value.status >= PCMON_STATUS_DISTURBED)
		return NAN;
	return row->cells[field].value.value;
}

static struct step measure_step(const struct sensor_history *history, const struct row *row,
				const struct sensor_measure *measure, const struct inputs *inputs)
{
	bool has_metric = inputs->metric >= 0 && row->cells[inputs->metric].present;
	double value = believed(row, has_metric ? inputs->metric : inputs->otherwise);
	double base = history->seconds[history->samples % SENSOR_MAX_SECONDS];

	if (measure->kind == KIND_PERSISTENT)
		value = has_metric && history->no_persistent_memory ? 0 : NAN;
	if (measure->weight)
		base *= believed(row, inputs->weight);
	/* A CPU that slept throughout has no frequency, and takes nothing from the mean. */
	if (base == 0 && measure->kind == KIND_MEAN)
		value = 0;
	return (struct step){ value * base * (measure->scale ? measure->scale : 1), base };
}

/*
 * PCM's formats cannot say that a total lacks some time, so a rate across the gap would pass for a
 * low one. The missed time is credited at the mean of the rates on its two sides.
 */
static void bridge_gap(struct sensor_series *series, struct step rate, uint64_t start_ns)
{
	double seconds = (double)(start_ns - series->last_end_ns) / NS_PER_S;

	if (!series->last_end_ns || start_ns - series->last_end_ns > LONGEST_GAP_NS)
		return;
	series->total.amount += seconds * (series->last_rate.amount + rate.amount) / 2;
	series->total.base += seconds * (series->last_rate.base + rate.base) / 2;
}

static void add_step(const struct sensor_history *history, const struct sensor_row *sensor_row,
		     size_t measure, struct step step)
{
	struct sensor_series *series = sensor_row->series[measure];
	uint64_t sample = history->samples;
	double seconds = history->seconds[sample % SENSOR_MAX_SECONDS];
	struct step rate = { step.amount / seconds, step.base / seconds };

	if (isnan(step.amount))
		return;
	if (!series) {
		series = sensor_row->series[measure] = allocate(1, sizeof(*series));
		series->first_good = sample;
	} else if (series->last_good + 1 != sample) {
		series->first_good = sample;
	}
	/* A logical CPU that had no value in some samples was offline, and has missed nothing. */
	if (sensor_row->level != SENSOR_THREAD || series->first_good != sample)
		bridge_gap(series, rate, history->start_ns);
	series->last_good = sample;
	series->last_rate = rate;
	series->last_end_ns = history->end_ns;
	series->recent[sample % SENSOR_MAX_SECONDS] = step;
	series->total.amount += step.amount;
	series->total.base += step.base;
}

static int find_input(const struct frame *frame, const char *name)
{
	return name ? frame_find_field(frame, name) : -1;
}

void sensor_history_take(struct sensor_history *history, const struct frame *frame)
{
	struct inputs *inputs = allocate(sensor_measure_count, sizeof(*inputs));

	add_rows(history, frame);
	history->client = frame_find_field(frame, "ddio_read") < 0 &&
			  frame_find_field(frame, "upi_traffic_out") < 0;
	if (frame->start_ns != history->end_ns)
		history->first_recent = history->samples;
	history->start_ns = frame->start_ns;
	history->end_ns = frame->end_ns;
	history->seconds[history->samples % SENSOR_MAX_SECONDS] = frame_seconds(frame);
	for (size_t i = 0; i < sensor_measure_count; i++)
		inputs[i] = (struct inputs){ find_input(frame, sensor_measures[i].metric),
					     find_input(frame, sensor_measures[i].otherwise),
					     find_input(frame, sensor_measures[i].weight) };
	for (size_t r = 0; r < frame->row_count; r++) {
		const struct row *row = frame->rows[r];
		struct sensor_row like;
		const struct sensor_row *sensor_row =
			identify(row, &like) ? find_row(history, &like) : NULL;

		for (size_t i = 0; sensor_row && i < sensor_measure_count; i++)
			if ((sensor_measures[i].group == GROUP_LINK) ==
			    (sensor_row->level == SENSOR_LINK))
				add_step(history, sensor_row, i,
					 measure_step(history, row, &sensor_measures[i],
						      &inputs[i]));
	}
	history->samples++;
	free(inputs);
}

void sensor_history_release(struct sensor_history *history)
{
	for_each_row(history, sensor_row) {
		for (size_t i = 0; i < sensor_measure_count; i++)
			free(sensor_row->series[i]);
		free(sensor_row->series);
	}
	free(history->rows);
}

/* How many of the latest samples come nearest to that time, and their span; 0 if too few do. */
static uint64_t count_samples(const struct sensor_history *history, unsigned int seconds,
			      double *span)
{
	uint64_t kept = history->samples - history->first_recent;

	*span = 0;
	for (uint64_t count = 1; count <= kept && count <= SENSOR_MAX_SECONDS; count++) {
		*span += history->seconds[(history->samples - count) % SENSOR_MAX_SECONDS];
		if (count >= seconds || *span > seconds - 0.5)
			return count;
	}
	return 0;
}

bool sensor_history_covers(const struct sensor_history *history, unsigned int seconds)
{
	double span;

	return count_samples(history, seconds, &span);
}

static double running_total(const struct sensor_history *history,
			    const struct sensor_series *series)
{
	const struct step *latest = &series->recent[series->last_good % SENSOR_MAX_SECONDS];

	return series->total.amount - latest->amount * history->held_back;
}

double sensor_value(const struct sensor_history *history, const struct sensor_row *sensor_row,
		    size_t measure, unsigned int seconds)
{
	const struct sensor_series *series = sensor_row->series[measure];
	enum sensor_kind kind = sensor_measures[measure].kind;
	struct step sum = { 0 };
	uint64_t first;
	double span;

	/* A lone socket's links lead nowhere. */
	if (!series || series->last_good + 1 != history->samples ||
	    (sensor_row->level == SENSOR_LINK && history->sockets < 2))
		return NAN;
	if (kind == KIND_LEVEL)
		seconds = 1;
	if (seconds == SENSOR_TOTALS && kind == KIND_MEAN)
		return series->total.amount / series->total.base;
	if (seconds == SENSOR_TOTALS || kind == KIND_TOTAL)
		return running_total(history, series);

	first = history->samples - count_samples(history, seconds, &span);
	if (first < series->first_good)
		return NAN;
	for (uint64_t sample = first; sample < history->samples; sample++) {
		sum.amount += series->recent[sample % SENSOR_MAX_SECONDS].amount;
		sum.base += series->recent[sample % SENSOR_MAX_SECONDS].base;
	}
	/* Collectors take an amount to be of exactly the time that they asked for. */
	return kind == KIND_AMOUNT ? sum.amount * seconds / span : sum.amount / sum.base;
}

/* With totals, PCM gives the monotonic clock. */
uint64_t sensor_interval_us(const struct sensor_history *history, unsigned int seconds)
{
	uint64_t held_back_ns =
		(uint64_t)((double)(history->end_ns - history->start_ns) * history->held_back);

	return (seconds == SENSOR_TOTALS ? history->end_ns - held_back_ns : seconds * NS_PER_S) /
	       1000;
}
