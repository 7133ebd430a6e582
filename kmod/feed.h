/* SPDX-License-Identifier: GPL-2.0-only */
/* One socket's share of a subscription: its series, and the ring in which the timer leaves them. */
#ifndef PCMON_FEED_H
#define PCMON_FEED_H

#include "machine.h"
#include "subscription.h"

#define PCMON_MAX_TERMS 8192 /* counters in one feed */

struct pcmon_series {
	u32 node;
	u16 request;
	u16 counters;
	bool gauge;
	struct pcmon_totals offset; /* makes its sources, which may be older, start from zero */
};

/* One source of one series. */
struct pcmon_term {
	struct pcmon_box *box;
	struct pcmon_source *source;
	u16 series;
	u8 claim;
};

struct pcmon_reading {
	struct pcmon_totals totals;
	u64 disturbed_at;
	u32 reason;
	u32 level;
};

struct pcmon_record {
	u64 deadline; /* the same on every socket, so it names the sample */
	u64 time;
	u64 period;
	u32 flags; /* enum pcmon_sample_flag */
	bool requested;
	struct pcmon_reading readings[];
};

struct pcmon_feed {
	struct list_head list;
	struct pcmon_subscription *sub;
	struct pcmon_socket *socket;
	struct pcmon_series *series;
	unsigned int series_count;
	struct pcmon_term *terms; /* those of a box are together */
	unsigned int term_count;

	/* The timer alone moves the head, and delivery alone the tail. */
	void *ring;
	unsigned int depth;
	unsigned int head;
	unsigned int tail;

	/* The sampler's. */
	struct pcmon_job job;
	u64 deadline; /* of the next regular sample */
	u64 period; /* by which that was set */
	u64 requested_at; /* or PCMON_NEVER */
	u64 requests_wait_until;
	struct pcmon_record *record; /* being collected */
	unsigned int next_term;
};

/* series.c; under the machine's lock. */
int pcmon_feed_resolve(struct pcmon_feed *feed);

/* feed.c; under the machine's lock. */
struct pcmon_feed *pcmon_feed_create(struct pcmon_subscription *sub, struct pcmon_socket *socket);
void pcmon_feed_drop_claims(struct pcmon_feed *feed);
void pcmon_feed_free(struct pcmon_feed *feed);
void pcmon_feed_set_origin(struct pcmon_feed *feed, struct pcmon_feed *previous);
void pcmon_feed_start(struct pcmon_feed *feed, u64 deadline);
void pcmon_feed_request_sample(struct pcmon_feed *feed, u64 now);
void pcmon_feed_stop(struct pcmon_feed *feed);

/* For delivery. */
const struct pcmon_record *pcmon_feed_oldest(struct pcmon_feed *feed);
bool pcmon_feed_is_full(struct pcmon_feed *feed);
void pcmon_feed_discard_oldest(struct pcmon_feed *feed);

#endif
