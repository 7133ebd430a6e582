/* SPDX-License-Identifier: GPL-2.0-only */
/* What top shows. It is copied out of the frames, so it outlives a pause and a change of feed. */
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
	ORDER_PLACE,
	ORDERS,
};

extern const struct figure_source {
	const char *view, *metric;
} figure_sources[FIGURES];
extern const char *const order_names[ORDERS];

/* The finest place whose bytes are counted: a port, or else a whole stack or socket. */
struct board_link {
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

struct board_socket {
	int socket; /* NO_SOCKET for the sum */
	struct cell figures[FIGURES];
};

/* Starts zeroed. */
struct board {
	char machine[64];
	bool sampled;
	uint64_t span_ns, lost; /* of the latest sample */
	uint32_t flags; /* enum pcmon_sample_flag */
	struct board_link *links;
	size_t link_count, shown_count; /* board_sort() puts the shown ones first */
	struct board_socket *sockets, sum;
	size_t socket_count;
};

void board_take(struct board *board, const struct frame *frame);
/* Puts a gap in every history. */
void board_interrupt(struct board *board);
void board_sort(struct board *board, enum order order);
void board_release(struct board *board);

#endif
