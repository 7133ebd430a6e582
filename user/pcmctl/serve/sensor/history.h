/* SPDX-License-Identifier: GPL-2.0-only */
/* The latest samples, from which pcm-sensor-server computes its totals and rates. */
#ifndef PCMCTL_SERVE_SENSOR_HISTORY_H
#define PCMCTL_SERVE_SENSOR_HISTORY_H

#include "measures.h"
#include "model/frame.h"

/* The most that /persecond/N can ask for, and so the samples that are kept. */
#define SENSOR_MAX_SECONDS 30
/* In place of a number of seconds: since the start. */
#define SENSOR_TOTALS 0

enum sensor_level {
	SENSOR_SYSTEM,
	SENSOR_SOCKET,
	SENSOR_THREAD,
	SENSOR_LINK,
};

struct sensor_series;

/* It outlives the rows that it came from, so that its totals never fall. */
struct sensor_row {
	enum sensor_level level;
	int socket;
	unsigned int number; /* of a logical CPU or a link */
	unsigned int core, thread; /* of a logical CPU */
	struct sensor_series **series; /* one a measure; NULL until it has had a value */
};

/* Starts zeroed. */
struct sensor_history {
	struct sensor_row *rows; /* in order of socket, level, core and number */
	size_t row_count;
	unsigned int sockets;
	bool no_persistent_memory; /* for certain */
	bool client; /* not a server CPU */

	uint64_t samples; /* taken so far */
	uint64_t first_recent; /* the first of them since the last gap */
	uint64_t start_ns, end_ns; /* of the latest */
	double held_back; /* the share of the latest that totals still lack: see freshness.h */
	double seconds[SENSOR_MAX_SECONDS]; /* the spans, by the sample's number modulo that */
};

void sensor_history_take(struct sensor_history *history, const struct frame *frame);
void sensor_history_release(struct sensor_history *history);
/* Whether the samples reach that far back. */
bool sensor_history_covers(const struct sensor_history *history, unsigned int seconds);
/* Returns NaN for what is absent. */
double sensor_value(const struct sensor_history *history, const struct sensor_row *row,
		    size_t measure, unsigned int seconds);
uint64_t sensor_interval_us(const struct sensor_history *history, unsigned int seconds);

#define for_each_row(history, row)                             \
	for (const struct sensor_row *(row) = (history)->rows; \
	     (row) && (row) != (history)->rows + (history)->row_count; (row)++)

#endif
