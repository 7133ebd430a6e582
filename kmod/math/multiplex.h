/* SPDX-License-Identifier: GPL-2.0-only */
/* Which event sits on which counter of one box, and in what order the groups take turns. */
#ifndef PCMON_MULTIPLEX_H
#define PCMON_MULTIPLEX_H

#include "types.h"

#define PCMON_MAX_COUNTERS 4
#define PCMON_MAX_EVENTS 192
#define PCMON_NONE 0xff /* no demand, or no counter */
/* On a box that rotates, the spare groups get a turn in one round of this many. */
#define PCMON_SPARE_ROTATIONS 4

enum pcmon_priority {
	PCMON_PRIORITY_ON_DEMAND, /* no counter; it becomes a shared claim when there is traffic */
	PCMON_PRIORITY_SPARE, /* a free counter, or else occasional turns on a shared one */
	PCMON_PRIORITY_SHARED,
	PCMON_PRIORITY_PREFER_PINNED,
	PCMON_PRIORITY_PINNED,
	PCMON_PRIORITIES,
};

enum pcmon_outcome {
	PCMON_STEADY, /* on one counter all the time */
	PCMON_MULTIPLEXED,
	PCMON_DORMANT, /* on demand, and so on no counter */
	PCMON_NO_COUNTER, /* would not fit an otherwise empty box */
	PCMON_LOCKED_OUT, /* by pinned demands */
	PCMON_LEFT_OUT, /* a spare demand that found no room */
};

struct pcmon_sched_event {
	u64 filter; /* what the box's one filter must hold, */
	u64 filter_mask; /* in these bits */
	u32 group_id; /* demands that share a bundle other than 0 are counted in the same turns */
	u8 counters; /* mask of those that it may use */
	u8 priority;
	u8 current_counter; /* it stays there if that costs nothing; or PCMON_NONE */
	/* Results. */
	u8 outcome;
	u8 time_slices; /* groups that hold it */
	u8 last_counter;
};

struct pcmon_event_set {
	u64 filter;
	u64 filter_mask;
	u8 event[PCMON_MAX_COUNTERS];
};

struct pcmon_multiplex {
	/* From the caller. There is room for a group, and two entries of the order, a demand. */
	struct pcmon_sched_event *events;
	unsigned int event_count;
	struct pcmon_event_set *sets;
	u8 *order;
	u32 random; /* any seed but 0 */
	/* Results. */
	unsigned int regular; /* groups that are in every round */
	unsigned int spare; /* groups after those */
	bool displaces; /* the spare groups alternate with the only regular one, for lack of room */
	unsigned int steady; /* mask of the counters that never change hands */
	bool pins_broken; /* the pinned demands do not fit, and were taken as shared */
	/* The round under way. */
	unsigned int rotations;
	unsigned int length;
	unsigned int position;
};

void pcmon_multiplex_build(struct pcmon_multiplex *mux);
bool pcmon_multiplex_advance(struct pcmon_multiplex *mux);

static inline bool pcmon_multiplex_rotates(const struct pcmon_multiplex *mux)
{
	return mux->regular > 1;
}

/* The regular demands all fit, and only the spare ones make it rotate. That can be done slowly. */
static inline bool pcmon_multiplex_rotates_slowly(const struct pcmon_multiplex *mux)
{
	return !pcmon_multiplex_rotates(mux) && mux->length > 1;
}

static inline bool pcmon_multiplex_in_spare_slice(const struct pcmon_multiplex *mux)
{
	return mux->order[mux->position] >= mux->regular;
}

/* The group whose turn it is, or NULL if nothing could be placed. */
static inline const struct pcmon_event_set *
pcmon_multiplex_current(const struct pcmon_multiplex *mux)
{
	return mux->length ? &mux->sets[mux->order[mux->position]] : NULL;
}

#endif
