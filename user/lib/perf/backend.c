// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 * The backend that counts through Linux's uncore PMUs, with the tables of cpudb/.
 *
 *	query.c, subscribe.c	the operations of backend.h
 *	sampler.c, follow.c	the thread, and hot-plug
 *	subscription.c		takes samples: series.c, collect.c, link_watch.c, queue.c
 *	turns.c, schedule.c	count one box: counting.c, reading.c, free_running.c, open.c
 *	tree.c			the topology: ports.c, stacks.c, measure.c, functions.c
 *	inventory.c		the PMUs: machine.c, catalogue.c, socket_links.c
 */
#include "query.h"
#include "subscribe.h"

const struct backend_ops perf_backend = {
	.name = "perf",
	.connect = perf_connect,
	.disconnect = perf_disconnect,
	.get_info = perf_get_info,
	.get_list = perf_get_list,
	.reset = perf_reset,
	.measure_map = perf_measure_map,
	.open = perf_open,
	.close = perf_end,
	.start = perf_start,
	.read = perf_read,
	.set_thresholds = perf_set_thresholds,
	.request_sample = perf_request_sample,
	.fd = perf_fd,
	.buffered = perf_buffered,
};
