/* SPDX-License-Identifier: GPL-2.0-only OR LGPL-2.1-or-later */
/*
 * Assigns the events of one box to its counters.
 *
 * The events that are on the counters together are an event set. If all events fit into one set,
 * they are counted all the time. Otherwise they are multiplexed: each set gets a time slice, and
 * one pass through the sets is a rotation.
 *
 * Spare events, which are the detectors of sampler/on_demand.h, must cost the regular events as
 * little as possible. They use the gaps in the regular sets, or else spare sets that run rarely.
 * A regular set that only occasional events need runs just as rarely, unless one of them is urgent.
 *
 * Background events are packed last, around every event that keeps one counter without them.
 */
#ifndef PCMON_MULTIPLEX_H
#define PCMON_MULTIPLEX_H

#include "types.h"

#define PCMON_MAX_COUNTERS 4
#define PCMON_MAX_EVENTS 192
#define PCMON_NONE 0xff /* no event, or no counter */

/* On a multiplexed box, the sets that are not frequent run in one rotation out of this many. */
#define PCMON_SPARE_ROTATIONS 4

/* How much an event needs a counter, from the least to the most. */
enum pcmon_priority {
	PCMON_PRIORITY_ON_DEMAND, /* it gets none; the caller raises it once there is traffic */
	PCMON_PRIORITY_SPARE, /* it gets a free counter, or else an occasional time slice */
	PCMON_PRIORITY_BACKGROUND, /* it is multiplexed, on the counters that no other event keeps */
	PCMON_PRIORITY_YIELDING, /* it is multiplexed, unless that costs another event its pin */
	PCMON_PRIORITY_SHARED, /* it is multiplexed if the events do not all fit */
	PCMON_PRIORITY_PREFER_PINNED, /* it keeps a counter, unless that leaves another event none */
	PCMON_PRIORITY_PINNED, /* it keeps a counter */
	PCMON_PRIORITIES,
};

/* Returns the highest priority with which an event has @users, or -1 if it has none. */
static inline int pcmon_highest_priority(const unsigned int users[PCMON_PRIORITIES])
{
	int priority = PCMON_PRIORITIES - 1;

	while (priority >= 0 && !users[priority])
		priority--;
	return priority;
}

/* What an event has been given. */
enum pcmon_outcome {
	PCMON_STEADY, /* it is on one counter all the time */
	PCMON_MULTIPLEXED, /* it is on a counter in some time slices */
	PCMON_DORMANT, /* it is counted on demand, and has no counter for now */
	PCMON_NO_COUNTER, /* it would not fit even into an empty set */
	PCMON_LOCKED_OUT, /* pinned events have every counter that it could use */
	PCMON_CROWDED_OUT, /* it is a background event, and steady events have its counters */
	PCMON_LEFT_OUT, /* it is a spare event for which there was no room */
};

/**
 * struct pcmon_sched_event - one event to be assigned; the caller sets all but the last three
 * @filter: What the box's filter must hold in the bits of @filter_mask.
 * @filter_mask: The bits of the filter that matter to it.
 * @group_id: Events with the same id, unless it is 0, are always in the same sets.
 * @counters: A mask of the counters that it may use.
 * @priority: Its enum pcmon_priority.
 * @occasional: If it is multiplexed, a few time slices are enough for it.
 * @urgent: It needs one of those in the next rotation. The start of that clears the flag.
 * @current_counter: The counter that it is on, or PCMON_NONE. It stays there if that costs nothing.
 * @outcome: Its enum pcmon_outcome.
 * @time_slices: The number of sets that hold it.
 * @last_counter: Its counter in the last of those sets.
 */
struct pcmon_sched_event {
	u64 filter;
	u64 filter_mask;
	u32 group_id;
	u8 counters;
	u8 priority;
	bool occasional;
	bool urgent;
	u8 current_counter;
	u8 outcome;
	u8 time_slices;
	u8 last_counter;
};

/**
 * struct pcmon_event_set - the events that are on the counters during one time slice
 * @filter: What the box's filter must hold in the bits of @filter_mask.
 * @filter_mask: The bits of the filter that matter to any of the events.
 * @event: The index of the event on each counter, or PCMON_NONE.
 */
struct pcmon_event_set {
	u64 filter;
	u64 filter_mask;
	u8 event[PCMON_MAX_COUNTERS];
};

/**
 * struct pcmon_multiplex - the event sets of one box; the caller sets the members up to @random
 * @events: The events.
 * @event_count: How many those are.
 * @sets: Room for one set for each event. The regular sets come first, and the spare sets follow.
 * @order: Room for two entries for each event. It lists the sets of the current rotation.
 * @random: The state of the random number generator. Any seed but 0 will do.
 * @regular: The number of regular sets.
 * @frequent: How many of those, from the first on, are in every rotation.
 * @spare: The number of spare sets.
 * @displaces: No counter is free, so each spare set lacks a regular event, and alternates with the
 *	only regular set.
 * @steady: A mask of the counters that have the same event in every set.
 * @pins_broken: The pinned events do not all fit, and have been treated as shared ones.
 * @without_background: The background events are left out of the sets that are being built.
 * @rotations: How many rotations have begun.
 * @length: The number of time slices in the current rotation.
 * @position: Which of those is running.
 */
struct pcmon_multiplex {
	struct pcmon_sched_event *events;
	unsigned int event_count;
	struct pcmon_event_set *sets;
	u8 *order;
	u32 random;

	unsigned int regular;
	unsigned int frequent;
	unsigned int spare;
	bool displaces;
	unsigned int steady;
	bool pins_broken;
	bool without_background;

	unsigned int rotations;
	unsigned int length;
	unsigned int position;
};

void pcmon_multiplex_build(struct pcmon_multiplex *mux);
bool pcmon_multiplex_advance(struct pcmon_multiplex *mux, bool must_end);

static inline bool pcmon_multiplex_rotates(const struct pcmon_multiplex *mux)
{
	return mux->regular > 1;
}

/* Whether only the spare events make the box rotate, which can then be done in long slices. */
static inline bool pcmon_multiplex_rotates_slowly(const struct pcmon_multiplex *mux)
{
	return !pcmon_multiplex_rotates(mux) && mux->length > 1;
}

static inline bool pcmon_multiplex_in_spare_slice(const struct pcmon_multiplex *mux)
{
	return mux->order[mux->position] >= mux->regular;
}

/* Returns the set of the current time slice, or NULL if no event has a counter. */
static inline const struct pcmon_event_set *
pcmon_multiplex_current(const struct pcmon_multiplex *mux)
{
	return mux->length ? &mux->sets[mux->order[mux->position]] : NULL;
}

#endif
