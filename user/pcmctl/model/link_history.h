/* SPDX-License-Identifier: GPL-2.0-only */
/* The states that a port's link has had, and for how long some bytes kept the link busy. */
#ifndef PCMCTL_MODEL_LINK_HISTORY_H
#define PCMCTL_MODEL_LINK_HISTORY_H

#include "frame.h"

/* All the links below a port, taken as one. Capacities are in B/s. */
struct link_state {
	struct link link;
	uint32_t flags; /* enum pcmon_link_flag */
	double max_capacity; /* the capacity if every link ran at its best */
	double full_speed_capacity; /* the capacity of the links that are not slow */
	bool payload_assumed; /* the capacities rest on the usual Max Payload Size */
};

/* The link took this state at some time from since_ns to time_ns. */
struct link_change {
	uint64_t since_ns, time_ns;
	struct link_state state;
};

/* A part of a sample. Whenever the link was up in it, the capacity was from least to most. */
struct link_span {
	double seconds, least, most;
};

/* A port's recent link changes. It starts zeroed. */
struct link_history {
	struct link_change
		*changes; /* From the oldest state that a sample can still need to the latest. */
	size_t change_count;

	/* The members from here on describe the sample that was last selected. */
	struct link_span *spans;
	size_t span_count;
	struct link_state main; /* the state in which it could carry the most bytes */
	double least, most; /* the range of the capacity over all its spans */
	double rising_seconds; /* the time in which the capacity may have risen unseen */
	bool steady; /* the link had one capacity throughout */
};

void link_state_read(struct link_state *state, const struct pcmon_node *port);

/* Adds a change, unless the state is the latest one. Changes must come in the order of @time_ns. */
void link_history_add(struct link_history *history, const struct link_state *state,
		      uint64_t since_ns, uint64_t time_ns);
/* Selects a sample, and forgets the changes before it. The history must already have a state. */
void link_history_select(struct link_history *history, uint64_t start_ns, uint64_t end_ns);
/*
 * A slow link can speed up and slow down again between two polls. If nothing else explains so many
 * bytes, this gives the selected sample the link's full capacity, and returns true.
 */
bool link_history_allow_for(struct link_history *history, double bytes);
/*
 * Gives the least and the most time for which these bytes can have filled the link in the sample.
 */
void link_history_busy_seconds(struct link_history *history, double bytes, double *least,
			       double *most);
/* Returns the bytes that the link can have carried while it was faster than its main state. */
double link_history_faster_bytes(const struct link_history *history);
void link_history_release(struct link_history *history);

static inline const struct link_state *link_history_latest(const struct link_history *history)
{
	return &history->changes[history->change_count - 1].state;
}

/* A link carries a little more than its capacity when packets have short headers. */
#define FULL_LINK_SHARE 1.05

#endif
