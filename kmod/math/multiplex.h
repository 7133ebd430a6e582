/* SPDX-License-Identifier: GPL-2.0-only */
/* Which event sits on which counter of one box, and in what order the groups take turns. */
#ifndef PCMON_SCHEDULE_H
#define PCMON_SCHEDULE_H

#include "types.h"

#define PCMON_MAX_COUNTERS 4
#define PCMON_MAX_DEMANDS 192
#define PCMON_NONE 0xff /* no demand, or no counter */
/* On a box that rotates, the spare groups get a turn in one round of this many. */
#define PCMON_SPARE_ROUNDS 4

enum pcmon_claim {
	PCMON_CLAIM_ON_DEMAND, /* no counter; it becomes a shared claim when there is traffic */
	PCMON_CLAIM_SPARE, /* a free counter, or else occasional turns on a shared one */
	PCMON_CLAIM_SHARED,
	PCMON_CLAIM_PREFER_PINNED,
	PCMON_CLAIM_PINNED,
	PCMON_CLAIMS,
};

enum pcmon_outcome {
	PCMON_STEADY, /* on one counter all the time */
	PCMON_ROTATES,
	PCMON_DORMANT, /* on demand, and so on no counter */
	PCMON_NO_COUNTER, /* would not fit an otherwise empty box */
	PCMON_LOCKED_OUT, /* by pinned demands */
	PCMON_LEFT_OUT, /* a spare demand that found no room */
};

struct pcmon_demand {
	u64 filter; /* what the box's one filter must hold, */
	u64 filter_mask; /* in these bits */
	u32 bundle; /* demands that share a bundle other than 0 are counted in the same turns */
	u8 counters; /* mask of those that it may use */
	u8 claim;
	u8 current_counter; /* it stays there if that costs nothing; or PCMON_NONE */
	/* Results. */
	u8 outcome;
	u8 turns; /* groups that hold it */
	u8 last_counter;
};

struct pcmon_group {
	u64 filter;
	u64 filter_mask;
	u8 demand[PCMON_MAX_COUNTERS];
};

struct pcmon_schedule {
	/* From the caller. There is room for a group, and two entries of the order, a demand. */
	struct pcmon_demand *demands;
	unsigned int demand_count;
	struct pcmon_group *groups;
	u8 *order;
	u32 random; /* any seed but 0 */
	/* Results. */
	unsigned int regular; /* groups that are in every round */
	unsigned int spare; /* groups after those */
	bool displaces; /* the spare groups alternate with the only regular one, for lack of room */
	unsigned int steady; /* mask of the counters that never change hands */
	bool pins_broken; /* the pinned demands do not fit, and were taken as shared */
	/* The round under way. */
	unsigned int rounds;
	unsigned int length;
	unsigned int position;
};

void pcmon_schedule_build(struct pcmon_schedule *schedule);
bool pcmon_schedule_advance(struct pcmon_schedule *schedule);

static inline bool pcmon_schedule_rotates(const struct pcmon_schedule *schedule)
{
	return schedule->regular > 1;
}

/* The regular demands all fit, and only the spare ones make it rotate. That can be done slowly. */
static inline bool pcmon_schedule_rotates_slowly(const struct pcmon_schedule *schedule)
{
	return !pcmon_schedule_rotates(schedule) && schedule->length > 1;
}

static inline bool pcmon_schedule_in_spare_turn(const struct pcmon_schedule *schedule)
{
	return schedule->order[schedule->position] >= schedule->regular;
}

/* The group whose turn it is, or NULL if nothing could be placed. */
static inline const struct pcmon_group *pcmon_schedule_turn(const struct pcmon_schedule *schedule)
{
	return schedule->length ? &schedule->groups[schedule->order[schedule->position]] : NULL;
}

#endif
