/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Watches the PCIe links below a subscription's ports, and tells its reader of each change. */
#ifndef PCMON_PERF_LINK_WATCH_H
#define PCMON_PERF_LINK_WATCH_H

#include "queue.h"

/**
 * struct perf_link_watch - the links of one subscription; it starts zeroed but for its first two
 * @queue: Where the changes go, or NULL if the reader wants none.
 * @interval_ns: The subscription's interval.
 * @links: The links.
 * @count: How many those are.
 * @checked_at: When all of them were last read.
 * @due_ns: When perf_link_watch_poll() has to be called, or 0 for never.
 */
struct perf_link_watch {
	struct perf_queue *queue;
	uint64_t interval_ns;
	struct perf_watched_link *links;
	size_t count;
	uint64_t checked_at, due_ns;
};

/*
 * Finds the links to watch, and reports the new ones. Call it whenever the tree has changed, before
 * the functions that have gone are freed. Returns 0 or an error.
 */
int perf_link_watch_follow(struct perf_link_watch *watch, const struct perf_series_set *set);
/* Reads the links that are due. @for_sample says that a sample is about to be announced. */
void perf_link_watch_poll(struct perf_link_watch *watch, uint64_t now_ns, bool for_sample);
void perf_link_watch_release(struct perf_link_watch *watch);

#endif
