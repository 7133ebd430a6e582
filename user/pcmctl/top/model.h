/* SPDX-License-Identifier: GPL-2.0-only */
/* What top shows. It is copied out of the frames, so it outlives a pause and a change of session. */
#ifndef PCMCTL_TOP_MODEL_H
#define PCMCTL_TOP_MODEL_H

#include "model/frame.h"

#define HISTORY_LENGTH 128

/* The first four are pairs, in the order of enum direction. */
enum figure {
	FIGURE_TO_HOST,
	FIGURE_TO_DEVICE,
	FIGURE_USE_TO_HOST,
	FIGURE_USE_TO_DEVICE,
	FIGURE_IOTLB_MISSES,
	FIGURE_WRITE_HITS,
	FIGURE_READ_HITS,
	FIGURE_MEMORY_WRITE,
	FIGURE_MEMORY_READ,
	FIGURES,
};

enum direction {
	TO_HOST,
	TO_DEVICE,
	DIRECTIONS,
};

enum order {
	ORDER_USE,
	ORDER_BYTES,
	ORDER_TO_HOST,
	ORDER_TO_DEVICE,
	ORDER_IOTLB_MISSES,
	ORDER_LOCATION,
	ORDERS,
};

extern const struct figure_metric {
	const char *view, *metric;
} figure_metrics[FIGURES];
extern const char *const order_names[ORDERS];

/* The finest place whose bytes are counted: a port, or else a whole stack or socket. */
struct top_link {
	int socket;
	char name[40], stack[40], port[40];
	char devices[160];
	uint32_t flags; /* enum row_flag */
	struct link link;
	bool shown;
	size_t position; /* in the topology */
	struct cell figures[FIGURES];
	/* Shares of the link, or B/s if it has no capacity; the latest first. NaN where unknown. */
	double history[DIRECTIONS][HISTORY_LENGTH];
};

struct top_socket {
	int socket; /* NO_SOCKET for the sum */
	struct cell figures[FIGURES];
};

/* Starts zeroed. */
struct top_model {
	char machine[64];
	bool sampled;
	uint64_t span_ns, lost; /* of the latest sample */
	uint32_t flags; /* enum pcmon_sample_flag */
	struct top_link *links;
	size_t link_count, shown_count; /* top_model_sort() puts the shown ones first */
	struct top_socket *sockets, sum;
	size_t socket_count;
};

void top_model_take(struct top_model *model, const struct frame *frame);
/* Puts a gap in every history. */
void top_model_interrupt(struct top_model *model);
void top_model_sort(struct top_model *model, enum order order);
void top_model_release(struct top_model *model);

#endif
