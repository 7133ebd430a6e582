/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The data that top shows. It is copied out of the frames, so it stays valid during a pause, and
 * when a change of interval replaces the session.
 */
#ifndef PCMCTL_TOP_MODEL_H
#define PCMCTL_TOP_MODEL_H

#include "diagnose/findings.h"
#include "model/frame.h"

#define HISTORY_LENGTH 128

/*
 * The values that top shows. The first four form two pairs, each in the order of enum direction, so
 * that a direction can be added to the first of a pair.
 */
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

/**
 * struct figure_metric - where a figure comes from
 * @view: The view that has the metric.
 * @metric: The metric's name.
 */
extern const struct figure_metric {
	const char *view, *metric;
} figure_metrics[FIGURES];
extern const char *const order_names[ORDERS];

/**
 * struct top_device - one of several devices behind a port, or a bridge there that has a weak link
 * @label: Its kernel names, or else its address.
 * @description: Its address, if that is not the label, and its model.
 * @weak_link: How its link falls short, or empty.
 */
struct top_device {
	char label[48], description[96], weak_link[48];
};

/**
 * struct top_link - the lowest row whose bytes are counted: a port, or else a stack or a socket
 * @socket: The number of its socket.
 * @name: The row's name.
 * @stack: The name of its stack, or empty.
 * @port: The name of its port, or empty.
 * @devices: A description of its devices.
 * @behind: The devices behind a port, if it has several or if one has a weak link behind a switch.
 *	Those with a weak link come first.
 * @behind_count: How many those are.
 * @flags: Its enum row_flag bits.
 * @link: The speed, width and capacity of the PCIe link.
 * @shown: The latest sample shows the row.
 * @position: Its position among the links in the topology's order.
 * @figures: Its values in the latest sample.
 * @history: Its use in each direction, newest first: a share of the capacity, or B/s if the
 *	capacity is unknown. NaN stands for a sample without a value.
 */
struct top_link {
	int socket;
	char name[40], stack[40], port[40];
	char devices[160];
	struct top_device *behind;
	size_t behind_count;
	uint32_t flags;
	struct link link;
	bool shown;
	size_t position;
	struct cell figures[FIGURES];
	double history[DIRECTIONS][HISTORY_LENGTH];
};

/**
 * struct top_socket - one line of the table of sockets
 * @socket: The socket's number, or NO_SOCKET for the sum of all.
 * @figures: Its values in the latest sample.
 */
struct top_socket {
	int socket;
	struct cell figures[FIGURES];
};

/**
 * struct top_model - all the data on the screen; it starts zeroed
 * @machine: The CPU's name.
 * @backend: What counts, as a static string, or NULL.
 * @sampled: At least one sample has arrived.
 * @span_ns: The length of the latest sample.
 * @lost: How many samples were lost just before it.
 * @flags: Its enum pcmon_sample_flag bits.
 * @links: The links.
 * @link_count: How many those are.
 * @shown_count: How many of them are shown. top_model_sort() puts those first.
 * @sockets: The sockets.
 * @sum: The sum of the sockets.
 * @socket_count: How many sockets there are.
 * @findings: What the diagnosis has found. Only the problems that still hold are shown.
 */
struct top_model {
	char machine[64];
	const char *backend;
	bool sampled;
	uint64_t span_ns, lost;
	uint32_t flags;
	struct top_link *links;
	size_t link_count, shown_count;
	struct top_socket *sockets, sum;
	size_t socket_count;
	struct findings findings;
};

/* Replaces the figures by those of @frame, and adds them to the histories. */
void top_model_take(struct top_model *model, const struct frame *frame);
/* Adds a blank column to every history, to show that samples are missing there. */
void top_model_interrupt(struct top_model *model);
/* Sorts the links by @order. Ties are broken by bytes, and then by the topology's order. */
void top_model_sort(struct top_model *model, enum order order);
void top_model_release(struct top_model *model);

#endif
