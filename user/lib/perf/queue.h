/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Carries samples and link changes from the sampler to a subscription's reader. It has a lock of its
 * own and a limit, so that neither ever waits for the other's work.
 */
#ifndef PCMON_PERF_QUEUE_H
#define PCMON_PERF_QUEUE_H

#include <pthread.h>

#include "sample.h"
#include "series.h"

/**
 * struct perf_message - a sample, or a change of a link
 * @list: Its place in the queue.
 * @is_link: It has @link, and not the members after that.
 * @link: The change.
 * @header: What the sample says as a whole.
 * @count: The number of @series.
 * @series: Their figures.
 */
struct perf_message {
	STAILQ_ENTRY(perf_message) list;
	bool is_link;
	struct pcmon_link_change link;
	struct sample_header header;
	size_t count;
	struct perf_figures series[];
};

/**
 * struct perf_queue - one subscription's queue
 * @lock: Guards the other members, except for @fd.
 * @messages: What the reader may take, oldest first.
 * @held: Samples that wait to be announced. A change of a link goes before them, since it may
 *	have happened during them.
 * @bytes: Their size.
 * @announced: @fd is readable. It stays so until the queue is empty.
 * @ended: The subscription has ended for want of memory, and no message will follow these.
 * @fd: An eventfd for the reader to poll.
 */
struct perf_queue {
	pthread_mutex_t lock;
	STAILQ_HEAD(, perf_message) messages, held;
	size_t bytes;
	bool announced, ended;
	int fd;
};

int perf_queue_init(struct perf_queue *queue);
void perf_queue_release(struct perf_queue *queue);

/* Makes a message with room for @count series. Returns NULL if the queue is full, or memory short. */
struct perf_message *perf_queue_make(struct perf_queue *queue, size_t count);
/* Appends the message. The reader is woken for a link, and with @at_once for all held samples. */
void perf_queue_push(struct perf_queue *queue, struct perf_message *message, bool at_once);
void perf_queue_end(struct perf_queue *queue);

/* Returns 1 and the next message, which the caller frees, or 0 if none came in time, or an error. */
int perf_queue_pop(struct perf_queue *queue, int timeout_ms, struct perf_message **message);

#endif
