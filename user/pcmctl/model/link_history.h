/* SPDX-License-Identifier: GPL-2.0-only */
/* The states that a port's link has had, and the time that some bytes kept it busy. */
#ifndef PCMCTL_MODEL_LINK_HISTORY_H
#define PCMCTL_MODEL_LINK_HISTORY_H

#include "frame.h"

/* All the links below a port, taken as one. Capacities are in B/s. */
struct link_state {
	struct link link;
	uint32_t flags; /* enum pcmon_link_flag */
	double max_capacity; /* if every link ran at its ability */
	double full_speed_capacity; /* without the slow links */
};

/* The link took this state at some time between the two. */
struct link_change {
	uint64_t since_ns, time_ns;
	struct link_state state;
};

/* A part of a sample, in which the capacity was between these two whenever the link was up. */
struct link_span {
	double seconds, least, most;
};

/* Starts zeroed. */
struct link_history {
	struct link_change
		*changes; /* the first is the oldest state that a sample can still need */
	size_t change_count;

	/* Of the sample that was last selected. */
	struct link_span *spans;
	size_t span_count;
	struct link_state main; /* the state that could carry the most bytes in it */
	double least, most; /* of all its spans */
	double rising_seconds; /* in which the capacity had risen, but may not have been seen to */
	bool steady; /* it had one capacity throughout */
};

void link_state_read(struct link_state *state, const struct pcmon_node *port);

/* Does nothing if the state is the latest one. Changes come in the order of @time_ns. */
void link_history_add(struct link_history *history, const struct link_state *state,
		      uint64_t since_ns, uint64_t time_ns);
/* Describes a sample, and forgets what came before it. The history must have a state. */
void link_history_select(struct link_history *history, uint64_t start_ns, uint64_t end_ns);
/*
 * A slow link can speed up and slow down again between two polls. If only that explains the bytes,
 * this allows for it in the selected sample and returns true.
 */
bool link_history_allow_for(struct link_history *history, double bytes);
/* The least and the most seconds for which these bytes can have filled the link in that sample. */
void link_history_busy_seconds(struct link_history *history, double bytes, double *least,
			       double *most);
/* The bytes that it can have carried in that sample while it was faster than its main state. */
double link_history_faster_bytes(const struct link_history *history);
void link_history_release(struct link_history *history);

static inline const struct link_state *link_history_latest(const struct link_history *history)
{
	return &history->changes[history->change_count - 1].state;
}

/* A link carries a little more than its capacity when packets have short headers. */
#define FULL_LINK_SHARE 1.05

#endif
