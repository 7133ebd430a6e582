/* SPDX-License-Identifier: GPL-2.0-only */
/* pcm-sensor-server's data: frames go into a history, which is printed as JSON or for Prometheus. */
#ifndef PCMCTL_SERVE_SENSOR_HISTORY_H
#define PCMCTL_SERVE_SENSOR_HISTORY_H

#include "serve/server/server.h"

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

/* The JSON object that a measure is in. */
enum sensor_group {
	GROUP_CORE,
	GROUP_CORE_ENERGY,
	GROUP_UNCORE,
	GROUP_LINK,
	GROUP_PCIE,
};

enum sensor_kind {
	KIND_AMOUNT, /* a rate, added up over the time */
	KIND_TOTAL, /* likewise, but since the start on every route */
	KIND_MEAN,
	KIND_UTILISATION, /* a mean, but an amount since the start, since dashboards take its rate */
	KIND_LEVEL, /* the latest */
	KIND_PERSISTENT, /* zero beside its metric, on a machine without persistent memory */
};

struct sensor_measure {
	enum sensor_group group;
	enum sensor_kind kind;
	const char *key; /* a link's number or an index follows it */
	const char *metric;
	const char *otherwise; /* for a row that lacks @metric; or NULL */
	const char *weight; /* a metric that multiplies each sample; or NULL */
	const char *index; /* of a C-state; or NULL */
	double scale; /* 0 for none */
	unsigned int decimals;
	bool not_in_json, not_in_prometheus;
};

extern const struct sensor_measure sensor_measures[];
extern const size_t sensor_measure_count;

struct sensor_series;

/* It outlives the rows that it came from, so that its totals never fall. */
struct sensor_place {
	enum sensor_level level;
	int socket;
	unsigned int number; /* of a logical CPU or a link */
	unsigned int core, thread; /* of a logical CPU */
	struct sensor_series **series; /* one a measure; NULL until it has had a value */
};

/* Starts zeroed. */
struct sensor_history {
	struct sensor_place *places; /* in order of socket, level, core and number */
	size_t place_count;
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
double sensor_value(const struct sensor_history *history, const struct sensor_place *place,
		    size_t measure, unsigned int seconds);
uint64_t sensor_interval_us(const struct sensor_history *history, unsigned int seconds);

#define sensor_for_each_place(history, place)                        \
	for (const struct sensor_place *(place) = (history)->places; \
	     (place) && (place) != (history)->places + (history)->place_count; (place)++)

/* The history must cover @seconds. */
void sensor_print_json(struct text *text, const struct sensor_history *history,
		       unsigned int seconds);
void sensor_print_prometheus(struct text *text, const struct sensor_history *history,
			     unsigned int seconds);

enum sensor_form {
	SENSOR_JSON,
	SENSOR_PROMETHEUS,
	SENSOR_FORMS,
};

/* The context of the server's callbacks below. Starts zeroed. */
struct sensor_site {
	struct sensor_history history;
	bool fresh; /* its latest sample is */
	/* Once asked for: the totals, the last second, and the longer span that was asked for last. */
	struct body *bodies[SENSOR_FORMS][3];
	unsigned int long_seconds[SENSOR_FORMS];
	uint64_t bodies_expire_ns;
	struct text text;
};

void sensor_site_take(void *context, struct feed *feed, const struct frame *frame);
void sensor_site_lose(void *context, bool closed);
void sensor_site_answer(void *context, const struct request *request, struct reply *reply);
void sensor_site_release(struct sensor_site *site);

#endif
