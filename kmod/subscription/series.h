/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A series is one request on one node, such as the inbound bytes of one port. Its figures are the
 * sum of its inputs, each of which is one event on one box.
 */
#ifndef PCMON_SERIES_H
#define PCMON_SERIES_H

#include "config.h"
#include "hw/box.h"

/* The most inputs, and also the most series, that a subscription can have on one socket. */
#define PCMON_MAX_INPUTS 8192

struct pcmon_peak_tracker;

/**
 * struct pcmon_series - one request on one node
 * @node: The id of the node.
 * @request: The index of the request in the subscription's settings.
 * @counters: How many counters it adds up. Its times are sums over them.
 * @gauge: It is a level and not a count.
 * @idle: Its port is empty. It then has no inputs, and its time counts as an exact zero.
 * @since: The time at which @offset was taken.
 * @offset: What is added to the totals of its inputs. The events may have counted for other readers
 *	before, and this makes the series start from zero; see baseline.c.
 * @reasons: The reasons for the disturbed time in @offset.
 * @tracker: Its peak tracker, or NULL if it has no peaks.
 * @written: Its figures in the latest sample that was written for the reader. Delivery owns this.
 */
struct pcmon_series {
	u32 node;
	u16 request;
	u16 counters;
	bool gauge;
	bool idle;
	u64 since;
	struct pcmon_totals offset;
	struct pcmon_reasons reasons;
	struct pcmon_peak_tracker *tracker;
	struct pcmon_totals written;
};

/**
 * struct pcmon_series_input - one event that a series adds up
 * @box: The box that counts the event.
 * @hw_event: The event. The input is one of its users, with @priority.
 * @series: The index of the series in its set.
 * @priority: How strongly it claims a counter, as enum pcmon_priority.
 * @rate_limited: The event must be read through energy_limit.c.
 */
struct pcmon_series_input {
	struct pcmon_box *box;
	struct pcmon_hw_event *hw_event;
	u16 series;
	u8 priority;
	bool rate_limited;
};

/**
 * struct pcmon_series_set - the series that one subscription has on one socket
 * @config: The subscription's settings.
 * @socket: The socket.
 * @series: The series.
 * @count: How many those are.
 * @idle_count: How many of them are idle. Those come last.
 * @inputs: The inputs of all the series. Those of one box are next to each other.
 * @input_count: How many those are.
 *
 * A set never gains or loses a series. When the ports change, a new set replaces it.
 */
struct pcmon_series_set {
	const struct pcmon_sub_config *config;
	struct pcmon_socket *socket;
	struct pcmon_series *series;
	unsigned int count;
	unsigned int idle_count;
	struct pcmon_series_input *inputs;
	unsigned int input_count;
};

static inline struct pcmon_series_input *pcmon_inputs_end(const struct pcmon_series_set *set)
{
	return set->inputs + set->input_count;
}

static inline const struct pcmon_request *pcmon_series_request(const struct pcmon_series_set *set,
							       unsigned int series)
{
	return &set->config->requests[set->series[series].request];
}

/* Adds the time from @start to @end, in which the series' port was empty and so moved nothing. */
static inline void pcmon_add_idle_time(struct pcmon_totals *totals,
				       const struct pcmon_series *series, u64 start, u64 end)
{
	if (end <= start)
		return;
	totals->wanted += (end - start) * series->counters;
	totals->counted += (end - start) * series->counters;
}

/* These run under the machine's lock. */
int pcmon_series_resolve(struct pcmon_series_set *set, const struct pcmon_series_set *previous);
struct pcmon_series *pcmon_series_find(const struct pcmon_series_set *set,
				       const struct pcmon_series *like, unsigned int *hint);
void pcmon_series_put_events(struct pcmon_series_set *set);
void pcmon_series_free(struct pcmon_series_set *set);

#endif
