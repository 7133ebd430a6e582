// SPDX-License-Identifier: LGPL-2.1-or-later
/* A bounded queue with an eventfd. See queue.h. */
#include <poll.h>
#include <stdlib.h>
#include <sys/eventfd.h>

#include "last_error.h"
#include "queue.h"

/* At an interval of 1 ms, this holds about a second of a big machine's ports. */
#define MOST_BYTES (8 << 20)

static size_t size_of(size_t count)
{
	return sizeof(struct perf_message) + count * sizeof(struct perf_figures);
}

int perf_queue_init(struct perf_queue *queue)
{
	*queue = (struct perf_queue){ .lock = PTHREAD_MUTEX_INITIALIZER,
				      .fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK) };
	STAILQ_INIT(&queue->messages);
	STAILQ_INIT(&queue->held);
	return queue->fd < 0 ? pcmon_fail_errno("make an eventfd") : 0;
}

void perf_queue_release(struct perf_queue *queue)
{
	struct perf_message *message, *next;

	STAILQ_CONCAT(&queue->messages, &queue->held);
	for (message = STAILQ_FIRST(&queue->messages); message; message = next) {
		next = STAILQ_NEXT(message, list);
		free(message);
	}
	close(queue->fd);
}

static void wake_reader(struct perf_queue *queue)
{
	if (!queue->announced)
		eventfd_write(queue->fd, 1);
	queue->announced = true;
}

static void announce(struct perf_queue *queue)
{
	STAILQ_CONCAT(&queue->messages, &queue->held);
	wake_reader(queue);
}

struct perf_message *perf_queue_make(struct perf_queue *queue, size_t count)
{
	struct perf_message *message = NULL;

	pthread_mutex_lock(&queue->lock);
	if (queue->bytes < MOST_BYTES)
		message = malloc(size_of(count));
	else
		announce(queue);
	pthread_mutex_unlock(&queue->lock);
	if (message)
		*message = (struct perf_message){ .count = count };
	return message;
}

void perf_queue_push(struct perf_queue *queue, struct perf_message *message, bool at_once)
{
	pthread_mutex_lock(&queue->lock);
	if (message->is_link) {
		STAILQ_INSERT_TAIL(&queue->messages, message, list);
		wake_reader(queue);
	} else {
		STAILQ_INSERT_TAIL(&queue->held, message, list);
	}
	queue->bytes += size_of(message->count);
	if (at_once)
		announce(queue);
	pthread_mutex_unlock(&queue->lock);
}

void perf_queue_end(struct perf_queue *queue)
{
	pthread_mutex_lock(&queue->lock);
	queue->ended = true;
	announce(queue);
	pthread_mutex_unlock(&queue->lock);
}

static int take(struct perf_queue *queue, struct perf_message **message)
{
	eventfd_t count;
	int result = 0;

	pthread_mutex_lock(&queue->lock);
	*message = STAILQ_FIRST(&queue->messages);
	if (*message) {
		STAILQ_REMOVE_HEAD(&queue->messages, list);
		queue->bytes -= size_of((*message)->count);
		result = 1;
	} else if (queue->ended) {
		result = pcmon_fail(
			ESHUTDOWN,
			"the ports have changed, and memory was too short to follow them");
	}
	if (queue->announced && STAILQ_EMPTY(&queue->messages) && !queue->ended) {
		eventfd_read(queue->fd, &count);
		queue->announced = false;
	}
	pthread_mutex_unlock(&queue->lock);
	return result;
}

int perf_queue_pop(struct perf_queue *queue, int timeout_ms, struct perf_message **message)
{
	struct pollfd wait = { .fd = queue->fd, .events = POLLIN };
	int result = take(queue, message);

	if (result || !timeout_ms)
		return result;
	if (poll(&wait, 1, timeout_ms) < 0)
		return pcmon_fail_errno("wait for a sample");
	return take(queue, message);
}
