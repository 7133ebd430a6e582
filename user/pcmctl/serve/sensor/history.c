// SPDX-License-Identifier: GPL-2.0-only
/*
 * Keeps the figures of pcm-sensor-server. For each row and measure it has a running total, which
 * only ever grows, and a ring of what the latest samples added to it.
 */
#include <math.h>

#include "history.h"
#include "host/cpus.h"
#include "util/memory.h"

/* A longer gap in the samples is not filled in: see bridge_gap(). */
#define LONGEST_GAP_NS (300 * NS_PER_S)

/*
 * What one or more samples add to a measure. @base is their length in seconds, times the measure's
 * weight if it has one, and @amount is the value times @base. So the mean is @amount / @base.
 */
struct step {
	double amount, base;
};

/**
 * struct sensor_series - the history of one measure on one row
 * @total: The sum of all its samples.
 * @recent: The latest samples, indexed like the history's @seconds.
 * @first_good: The number of the first sample in the latest unbroken run that had values.
 * @last_good: The number of the last sample that had a value.
 * @last_rate: That last sample's step, per second.
 * @last_end_ns: When that last sample ended.
 */
struct sensor_series {
	struct step total;
	struct step recent[SENSOR_MAX_SECONDS];
	uint64_t first_good, last_good;
	struct step last_rate;
	uint64_t last_end_ns;
};

/* The indexes of a measure's metrics among the frame's fields, or -1 for those that it lacks. */
struct inputs {
	int metric, otherwise, zero_with, less, weight;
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

/* Fills in which system, socket, CPU or link @row is. Returns false if PCM has no such row. */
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
			.measures = sensor_measures,
			.measure_count = sensor_measure_count,
		};
		return true;
	}
	return false;
}

/* Fills in a CPU's core and thread numbers. Returns false if the CPU has gone offline meanwhile. */
static bool find_core(const struct sensor_history *history, const struct cpus *cpus,
		      struct sensor_row *sensor_row)
{
	for (size_t i = 0; i < cpus->count; i++) {
		if (cpus->items[i].number != sensor_row->number)
			continue;
		sensor_row->core = cpus->items[i].core;
		sensor_row->place = core_place_of(sensor_row->core);
		sensor_row->tile = cpu_cache_id(SYSFS_DEVICES, &cpus->items[i], 2);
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

static void append_row(struct sensor_history *history, struct sensor_row sensor_row)
{
	sensor_row.series = allocate(sensor_row.measure_count, sizeof(void *));
	history->rows = reallocate(history->rows, history->row_count + 1, sizeof(sensor_row));
	history->rows[history->row_count++] = sensor_row;
	history->sockets += sensor_row.level == SENSOR_SOCKET;
}

static void add_accelerator_rows(struct sensor_history *history)
{
	const struct accelerators *accelerators = history->accelerators;

	for (size_t i = 0; accelerators && i < accelerators->count; i++)
		append_row(history,
			   (struct sensor_row){ .level = SENSOR_ACCELERATOR,
						.socket = NO_SOCKET,
						.number = i,
						.measures = accelerators->events.measures,
						.measure_count = accelerators->events.count });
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
		append_row(history, sensor_row);
	}
	if (!history->samples)
		add_accelerator_rows(history);
	cpus_release(&cpus);
	if (history->row_count > known)
		qsort(history->rows, history->row_count, sizeof(sensor_row), compare_rows);
}

/*
 * Returns a cell's value, or NaN if it is missing, unavailable or disturbed. PCM's formats cannot
 * mark a disturbed value, so a reader would take it for a good one.
 */
static double valid_value(const struct row *row, int field)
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
	double value = valid_value(row, has_metric ? inputs->metric : inputs->otherwise);
	double base = history->seconds[history->samples % SENSOR_MAX_SECONDS];

	if (inputs->less >= 0 && row->cells[inputs->less].present)
		value -= valid_value(row, inputs->less);
	if (value < 0)
		value = 0;
	if ((!has_metric || row->cells[inputs->metric].value.flags & VALUE_LACKING) &&
	    !isnan(valid_value(row, inputs->zero_with)) &&
	    !(measure->zero_without & ~history->lacking))
		value = 0;
	if (inputs->weight >= 0)
		base *= valid_value(row, inputs->weight);
	/* A CPU that slept throughout has no frequency, and must not affect the mean. */
	if (base == 0 && measure->kind == KIND_MEAN)
		value = 0;
	return (struct step){ value * base * (measure->scale ? measure->scale : 1), base };
}

/*
 * Adds an estimate for the time since the series' last value, at the mean of the rates before and
 * after the gap. PCM's formats cannot say that a total lacks some time, so without this a rate
 * across the gap would look low.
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
	/* A logical CPU that had no value was offline, so it has no gap to fill. */
	if (sensor_row->level != SENSOR_THREAD || series->first_good != sample)
		bridge_gap(series, rate, history->start_ns);
	series->last_good = sample;
	series->last_rate = rate;
	series->last_end_ns = history->end_ns;
	series->recent[sample % SENSOR_MAX_SECONDS] = step;
	series->total.amount += step.amount;
	series->total.base += step.base;
}

static void add_accelerator_steps(const struct sensor_history *history,
				  const struct sensor_row *sensor_row)
{
	const double *values = history->accelerators->devices[sensor_row->number].values;
	double seconds = history->seconds[history->samples % SENSOR_MAX_SECONDS];

	for (size_t i = 0; i < sensor_row->measure_count; i++)
		add_step(history, sensor_row, i,
			 (struct step){ values[i] * sensor_row->measures[i].scale * seconds,
					seconds });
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
	if (!history->client)
		history->lacking |= HARDWARE_GRAPHICS;
	if (frame->start_ns != history->end_ns)
		history->first_recent = history->samples;
	history->start_ns = frame->start_ns;
	history->end_ns = frame->end_ns;
	history->seconds[history->samples % SENSOR_MAX_SECONDS] = frame_seconds(frame);
	for (size_t i = 0; i < sensor_measure_count; i++)
		inputs[i] = (struct inputs){ find_input(frame, sensor_measures[i].metric),
					     find_input(frame, sensor_measures[i].otherwise),
					     find_input(frame, sensor_measures[i].zero_with),
					     find_input(frame, sensor_measures[i].less),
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
	for_each_row(history, sensor_row)
		if (sensor_row->level == SENSOR_ACCELERATOR)
			add_accelerator_steps(history, sensor_row);
	history->samples++;
	free(inputs);
}

void sensor_history_release(struct sensor_history *history)
{
	for_each_row(history, sensor_row) {
		for (size_t i = 0; i < sensor_row->measure_count; i++)
			free(sensor_row->series[i]);
		free(sensor_row->series);
	}
	free(history->rows);
}

/*
 * Returns how many of the latest samples come closest to @seconds, and sets @span to their length.
 * Returns 0 if there are not enough of them.
 */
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

static double mean_of(struct step sum, const struct sensor_measure *measure)
{
	return sum.base == 0 && measure->zero_if_idle ? 0 : sum.amount / sum.base;
}

static double own_value(const struct sensor_history *history, const struct sensor_row *sensor_row,
			size_t index, unsigned int seconds)
{
	const struct sensor_series *series = sensor_row->series[index];
	const struct sensor_measure *measure = &sensor_row->measures[index];
	enum sensor_kind kind = measure->kind;
	struct step sum = { 0 };
	uint64_t first;
	double span;

	/*
	 * A series is absent if the latest sample lacks it, and so are the links of a lone socket.
	 */
	if (!series || series->last_good + 1 != history->samples ||
	    (sensor_row->level == SENSOR_LINK && history->sockets < 2))
		return NAN;
	if (kind == KIND_LEVEL)
		seconds = 1;
	if (seconds == SENSOR_TOTALS && kind == KIND_MEAN)
		return mean_of(series->total, measure);
	if (seconds == SENSOR_TOTALS || kind == KIND_TOTAL)
		return running_total(history, series);

	first = history->samples - count_samples(history, seconds, &span);
	if (first < series->first_good)
		return NAN;
	for (uint64_t sample = first; sample < history->samples; sample++) {
		sum.amount += series->recent[sample % SENSOR_MAX_SECONDS].amount;
		sum.base += series->recent[sample % SENSOR_MAX_SECONDS].base;
	}
	/* Clients assume that an amount covers exactly the time that they asked for. */
	return kind == KIND_AMOUNT ? sum.amount * seconds / span : mean_of(sum, measure);
}

double sensor_value(const struct sensor_history *history, const struct sensor_row *sensor_row,
		    size_t measure, unsigned int seconds)
{
	double least = NAN;

	if (sensor_row->level != SENSOR_SYSTEM || !sensor_measures[measure].least_of_sockets)
		return own_value(history, sensor_row, measure, seconds);
	for_each_row(history, socket) {
		double value;

		if (socket->level != SENSOR_SOCKET)
			continue;
		value = own_value(history, socket, measure, seconds);
		if (isnan(value))
			return NAN;
		if (isnan(least) || value < least)
			least = value;
	}
	return least;
}

uint64_t sensor_interval_us(const struct sensor_history *history, unsigned int seconds)
{
	uint64_t held_back_ns =
		(uint64_t)((double)(history->end_ns - history->start_ns) * history->held_back);

	return (seconds == SENSOR_TOTALS ? history->end_ns - held_back_ns : seconds * NS_PER_S) /
	       1000;
}
