/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * An observation: one window joined with the snapshots around it. It says how many bytes each device
 * and each link carried, from the best evidence that there is.
 */
#ifndef PCMCTL_DIAGNOSE_OBSERVATION_H
#define PCMCTL_DIAGNOSE_OBSERVATION_H

#include "model/snapshot.h"
#include "window.h"

#define BASE_CLASS_STORAGE 0x01
#define BASE_CLASS_NETWORK 0x02

/**
 * struct host_history - the snapshots that a window is judged with
 * @first: The one from the start of the run.
 * @previous: The one from before the window.
 * @latest: The one from after it.
 * @spans_the_run: @previous and @latest are those of a recording's start and end, so what changed
 *	between them belongs to no one window.
 * @outlasts_frames: They span far more time than the frames do, as when a trigger was awaited.
 */
struct host_history {
	const struct snapshot *first, *previous, *latest;
	bool spans_the_run, outlasts_frames;
};

/**
 * struct seen_function - one function of the latest snapshot, with its traffic
 * @state: What that snapshot says of it.
 * @previous: The same in the previous snapshot, or NULL.
 * @first: The same in the first, or NULL.
 * @parent: The bridge above it, or NULL.
 * @end: The function after its last descendant.
 * @place: The port or stack that counts an endpoint, or the endpoints below a port; or NULL.
 * @has_whole_place: No endpoint that moves data is in @place but this one, or those below it.
 * @bytes: The B/s that an endpoint moves, or that cross the link below a port; NaN if unknown.
 * @dma: An endpoint's B/s to and from memory, or NaN.
 * @by_own_counts: @bytes rests on devices' own counts, which some drivers update in jumps.
 */
struct seen_function {
	const struct function_state *state, *previous, *first;
	const struct seen_function *parent, *end;
	const struct place *place;
	bool has_whole_place;
	double bytes[DIRECTIONS], dma[DIRECTIONS];
	bool by_own_counts;
};

/**
 * struct observation - all that the rules may read
 * @window: The counters' figures.
 * @functions: One for each function of the latest snapshot.
 * @end: The end of that array.
 * @host: The snapshots.
 * @why_no_counters: Why a live run has no counters at all, or NULL.
 * @is_recorded: The frames come from a recording.
 */
struct observation {
	const struct window *window;
	struct seen_function *functions, *end;
	struct host_history host;
	const char *why_no_counters;
	bool is_recorded;
};

/* Sets @functions and @end from the other members. Free @functions afterwards. */
void observation_join(struct observation *observation);

static inline double observed(const struct observation *observation, const struct place *place,
			      enum figure figure)
{
	return window_figure(observation->window, place, figure);
}

static inline bool is_endpoint(const struct seen_function *function)
{
	return !(function->state->flags & FUNCTION_BRIDGE);
}

/* If this holds, the next function is the first at the link's lower end. */
static inline bool starts_link(const struct seen_function *function)
{
	return function->state->flags & FUNCTION_FACES_DOWN && function + 1 < function->end;
}

/* Whether it is an endpoint that can move much data, unlike a GPU's audio function. */
static inline bool moves_data(const struct seen_function *function)
{
	return is_endpoint(function) && pci_class_moves_data(function->state->class);
}

static inline bool is_network(const struct seen_function *function)
{
	return is_endpoint(function) && function->state->class >> 16 == BASE_CLASS_NETWORK;
}

#define for_each_below(function, bridge)                                                        \
	for (const struct seen_function *(function) = (bridge) + 1; (function) < (bridge)->end; \
	     (function)++)
#define for_each_function(function, observation)                                \
	for (const struct seen_function *(function) = (observation)->functions; \
	     (function) < (observation)->end; (function)++)

/* Whether @place, which may be NULL, is @top or lies below it. */
bool place_is_within(const struct place *place, const struct place *top);
/* Returns the payload B/s that the link below @port carries each way, or 0 if that is unknown. */
double link_capacity(const struct seen_function *port);
/* Whether that link runs below what both its ends support. */
bool link_is_weak(const struct seen_function *port);
/* Returns the direction in which a function moves more. */
enum direction busier_way(const double rates[DIRECTIONS]);

#endif
