/* SPDX-License-Identifier: GPL-2.0-only */
/* The latest samples, from which pcm-sensor-server computes its totals and rates. */
#ifndef PCMCTL_SERVE_SENSOR_HISTORY_H
#define PCMCTL_SERVE_SENSOR_HISTORY_H

#include "accelerators.h"
#include "host/core_place.h"
#include "measures.h"
#include "model/frame.h"

/* The most seconds that /persecond/N can ask for, and so the number of samples that are kept. */
#define SENSOR_MAX_SECONDS 30
/* Pass this as a number of seconds to get the totals since the server started. */
#define SENSOR_TOTALS 0

enum sensor_level {
	SENSOR_SYSTEM,
	SENSOR_SOCKET,
	SENSOR_THREAD,
	SENSOR_LINK,
	SENSOR_ACCELERATOR,
};

struct sensor_series;

/**
 * struct sensor_row - the system, a socket, a logical CPU, a socket link or an accelerator
 * @level: Which of those it is.
 * @socket: Its socket, or NO_SOCKET for the system and the accelerators.
 * @number: The number of a logical CPU, a link or an accelerator.
 * @core: A logical CPU's core.
 * @thread: A logical CPU's position among the threads of its core.
 * @place: The ids of that core's levels.
 * @tile: The id of its L2 cache, or -1.
 * @measures: An accelerator's own, or else sensor_measures[].
 * @measure_count: How many those are.
 * @series: One for each of @measures. An entry is NULL until it has had a value.
 *
 * It is kept when the frame no longer has the row, so that its totals never go down.
 */
struct sensor_row {
	enum sensor_level level;
	int socket;
	unsigned int number;
	unsigned int core, thread;
	struct core_place place;
	int tile;
	const struct sensor_measure *measures;
	size_t measure_count;
	struct sensor_series **series;
};

/**
 * struct sensor_history - all the figures; zero it, except for @lacking and @accelerators
 * @rows: The rows, sorted by socket, level, core and number.
 * @row_count: The number of @rows.
 * @sockets: The number of sockets.
 * @lacking: A mask of the enum sensor_hardware that the machine is known to lack.
 * @accelerators: The accelerators, or NULL. They must be read before each frame is taken.
 * @client: The CPU is not a server model.
 * @samples: The number of samples taken so far.
 * @first_recent: The number of the first sample since the last gap.
 * @start_ns: When the latest sample began.
 * @end_ns: When the latest sample ended.
 * @held_back: The share of the latest sample that totals do not include yet: see
 *	server/freshness.h.
 * @seconds: The length of each recent sample, indexed by its number modulo SENSOR_MAX_SECONDS.
 */
struct sensor_history {
	struct sensor_row *rows;
	size_t row_count;
	unsigned int sockets;
	unsigned int lacking;
	const struct accelerators *accelerators;
	bool client;

	uint64_t samples;
	uint64_t first_recent;
	uint64_t start_ns, end_ns;
	double held_back;
	double seconds[SENSOR_MAX_SECONDS];
};

/* Adds a frame of rates to the history. */
void sensor_history_take(struct sensor_history *history, const struct frame *frame);
void sensor_history_release(struct sensor_history *history);

/* Returns whether the samples reach @seconds back without a gap. */
bool sensor_history_covers(const struct sensor_history *history, unsigned int seconds);

/* Returns one of the measures of @row over the last @seconds, or NaN if it is absent. */
double sensor_value(const struct sensor_history *history, const struct sensor_row *row,
		    size_t measure, unsigned int seconds);

/* Returns the interval that a reply states. For totals it is the monotonic clock, as in PCM. */
uint64_t sensor_interval_us(const struct sensor_history *history, unsigned int seconds);

static inline const char *sensor_accelerator_name(const struct sensor_history *history)
{
	return history->accelerators->events.kind->name;
}

#define for_each_row(history, row)                             \
	for (const struct sensor_row *(row) = (history)->rows; \
	     (row) && (row) != (history)->rows + (history)->row_count; (row)++)

#endif
