/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * A series is one request on one node. Its figures are the sum of what its inputs, each of which is
 * one event on one box, have gained since it began.
 */
#ifndef PCMON_PERF_SERIES_H
#define PCMON_PERF_SERIES_H

#include "catalogue.h"
#include "counting.h"

/* A node to which a request is limited. A device is replaced by the port or stack that counts it. */
struct perf_choice {
	uint32_t id;
	bool for_device;
};

/**
 * struct perf_request - one request of a subscription
 * @metric: What to count. For a raw event it points to @raw.
 * @raw: A raw event.
 * @mode: How it shares the counters.
 * @choices: The nodes to which it is limited.
 * @choice_count: How many those are. 0 means the whole machine.
 */
struct perf_request {
	struct perf_metric metric;
	struct cpudb_event raw;
	enum pcmon_mode mode;
	struct perf_choice *choices;
	size_t choice_count;
};

/* The figures of a series, as a sample carries them. */
struct perf_figures {
	struct pcmon_totals totals;
	uint32_t node, request, counters;
	uint32_t reason, disturbance, level;
};

/**
 * struct perf_seen - an event as it was when a series last took its gain
 * @begun: The other members have been set.
 * @totals: The event's totals.
 * @stopped_ns: Its stopped_ns.
 * @lag_ns: How far those totals were behind the box's clock.
 */
struct perf_seen {
	bool begun;
	struct pcmon_totals totals;
	uint64_t stopped_ns;
	int64_t lag_ns;
};

/**
 * struct perf_input - one event that a series adds up
 * @box: The box that counts the event.
 * @event: The event. The input is one of its users, with @priority.
 * @priority: How strongly it claims a counter.
 * @seen: How much of the event the series has.
 */
struct perf_input {
	struct perf_box *box;
	struct perf_event *event;
	enum pcmon_priority priority;
	struct perf_seen seen;
};

/**
 * struct perf_series - one request on one node
 * @figures: Its figures.
 * @inputs: Its inputs. It has none while its port is empty, and that time counts as an exact zero.
 * @input_count: How many those are.
 * @ends_late: Its inputs have just ended, and its next value is for several samples.
 * @idle_ns: Time without inputs that is not in @figures yet.
 * @sampled_ns: The wanted time of @figures in the latest sample.
 */
struct perf_series {
	struct perf_figures figures;
	struct perf_input *inputs;
	size_t input_count;
	bool ends_late;
	uint64_t idle_ns, sampled_ns;
};

/**
 * struct perf_series_set - the series of a subscription; when the ports change, a new set replaces it
 * @requests: The subscription's requests.
 * @request_count: How many those are.
 * @split: See pcmon_subscription_set_split().
 * @series: The series.
 * @count: How many those are.
 * @collected_at: The time up to which the series of empty ports have been brought.
 * @sampled_at: The time of the latest sample, or of the start.
 * @split_ns: The length of the current sample if it is being collected in pieces, and otherwise 0.
 */
struct perf_series_set {
	const struct perf_request *requests;
	size_t request_count;
	bool split;
	struct perf_series *series;
	size_t count;
	uint64_t collected_at, sampled_at, split_ns;
};

/*
 * Fills a set that has only its members up to @split, from the current tree. It takes over the figures
 * of @previous, which may be NULL. Release the set even after a failure. Returns 0 or an error.
 */
int perf_series_resolve(struct perf_series_set *set, const struct perf_series_set *previous);
struct perf_series *perf_series_find(const struct perf_series_set *set, uint32_t node,
				     uint32_t request);
/* Gives up the set's events, which then need perf_boxes_update(), and frees its series. */
void perf_series_release(struct perf_series_set *set);

#endif
