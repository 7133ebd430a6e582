/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A window: the frames of about one second, reduced to the means and peaks that the rules read. The
 * rules are applied to each window, so a live run and a recording at any interval are judged alike.
 */
#ifndef PCMCTL_DIAGNOSE_WINDOW_H
#define PCMCTL_DIAGNOSE_WINDOW_H

#include "host/statistics.h"
#include "model/frame.h"

/* A link that carries this share of its payload capacity is full. */
#define FULL_SHARE 0.85

/* Each name is that of the first of a pair, in the order of enum direction, or stands alone. */
enum figure {
	FIGURE_DMA, /* inbound B/s */
	FIGURE_LINK = FIGURE_DMA + DIRECTIONS, /* all B/s on the link, with those of peers */
	FIGURE_PEAK = FIGURE_LINK + DIRECTIONS, /* the highest inbound B/s of a millisecond or so */
	FIGURE_FULL = FIGURE_PEAK + DIRECTIONS, /* the share of the time above FULL_SHARE */
	FIGURE_OWN = FIGURE_FULL + DIRECTIONS, /* a device's own count, in B/s */
	FIGURE_PEER_SOURCE = FIGURE_OWN + DIRECTIONS, /* its writes to peers, then its reads */
	FIGURE_PEER_TARGET = FIGURE_PEER_SOURCE + DIRECTIONS, /* peers' writes, then their reads */
	FIGURE_CACHE = FIGURE_PEER_TARGET + DIRECTIONS, /* the B/s of DMA at the cache */
	FIGURE_HITS = FIGURE_CACHE + DIRECTIONS, /* the B/s of those that hit */
	FIGURE_LOCAL = FIGURE_HITS + DIRECTIONS, /* B/s of DMA to the socket's own memory */
	FIGURE_REMOTE = FIGURE_LOCAL + DIRECTIONS,
	FIGURE_IOTLB_MISSES = FIGURE_REMOTE + DIRECTIONS,
	FIGURE_IOTLB_RATIO,
	FIGURE_MEMORY,
	FIGURE_MEMORY_SHARE,
	FIGURE_WRITE_LATENCY,
	FIGURE_MEMORY_LATENCY,
	FIGURES,
};

/**
 * struct figure_source - where a figure comes from
 * @view: The view that has the metric.
 * @metric: The metric.
 * @is_implied: A live run does not name it in --metrics. It comes with another, or not at all.
 */
extern const struct figure_source {
	const char *view, *metric;
	bool is_implied;
} figure_sources[FIGURES];

/**
 * struct tally - one figure of one place, as the frames are added up
 * @present: The place has this figure.
 * @sum: Its integral over time or, for a peak, its highest value.
 * @seconds: The time in which it was exact or estimated.
 * @reason: Why it was neither, the last time that this happened.
 */
struct tally {
	bool present;
	double sum, seconds;
	const char *reason;
};

/**
 * struct place - one row of the frames
 * @scope: Its enum pcmon_scope, or -1 for one that no rule reads.
 * @name: The row's name.
 * @parent: The place above it, or NULL.
 * @socket: The number of its socket, or NO_SOCKET.
 * @flags: Every enum row_flag bit that it had in this window.
 * @capacity: The highest capacity that its link had in this window, or 0.
 * @tallies: Its figures.
 */
struct place {
	int scope;
	char name[40];
	const struct place *parent;
	int socket;
	uint32_t flags;
	double capacity;
	struct tally tallies[FIGURES];
};

/**
 * struct window - the frames since the last window_restart(); it starts zeroed
 * @places: One for each row.
 * @count: How many those are.
 * @seconds: The length of the frames together.
 * @frames: How many those are.
 * @peak_ns: The time that each peak is a mean over: the module's window, or else a typical frame.
 * @fields: The field of each figure, or -1.
 * @threshold_field: The field of the threshold that FIGURE_FULL is timed against, or -1.
 * @layout: The layout of the latest frame.
 * @members: Which place counts each device, in the order of their addresses.
 * @member_count: How many those are.
 */
struct window {
	struct place *places;
	size_t count;
	double seconds;
	uint64_t frames, peak_ns;
	int fields[FIGURES], threshold_field;
	uint64_t layout;
	struct member *members;
	size_t member_count;
};

/* Whether @frame has the window's rows. If not, the window must be judged before it is added. */
bool window_fits(const struct window *window, const struct frame *frame);
void window_add(struct window *window, const struct frame *frame);
void window_restart(struct window *window);
void window_release(struct window *window);

/* Returns the port or stack that counts the device at @address, or NULL. */
const struct place *window_counter_of(const struct window *window, const char *address);
/* Returns the device's own row of the devices view, or NULL. */
const struct place *window_row_of(const struct window *window, const char *address);
/* Returns a figure, or NaN if @place is NULL or the figure was known for under half of the time. */
double window_figure(const struct window *window, const struct place *place, enum figure figure);

#endif
