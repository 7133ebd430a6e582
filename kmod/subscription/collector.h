/* SPDX-License-Identifier: GPL-2.0-only */
/* One socket's share of a subscription: its series, and the ring in which the timer leaves them. */
#ifndef PCMON_FEED_H
#define PCMON_FEED_H

#include "hw/box.h"
#include "peak_tracker.h"
#include "subscription.h"

#define PCMON_MAX_TERMS 8192 /* counters in one feed */

struct pcmon_series {
	u32 node;
	u16 request;
	u16 counters;
	bool gauge;
	bool idle; /* its port is empty: it has no terms, and its time counts as an exact zero */
	u64 since; /* the instant that the offset stands for */
	struct pcmon_totals offset; /* makes its sources, which may be older, start from zero */
	struct pcmon_reasons reasons; /* for the disturbed time in that */
	struct pcmon_meter *meter; /* NULL unless it has peaks */
	struct pcmon_totals written; /* delivery's: as the latest sample had it */
};

/* Adds the time from @start to @end, in which the series' port was empty and so moved nothing. */
static inline void pcmon_add_idle_time(struct pcmon_totals *totals,
				       const struct pcmon_series *series, u64 start, u64 end)
{
	if (end <= start)
		return;
	totals->wanted += (end - start) * series->counters;
	totals->counted += (end - start) * series->counters;
}

/* One source of one series. */
struct pcmon_term {
	struct pcmon_box *box;
	struct pcmon_hw_event *hw_event;
	u16 series;
	u8 priority;
};

struct pcmon_reading {
	struct pcmon_totals totals;
	struct pcmon_reasons reasons;
	u32 level;
};

struct pcmon_record {
	u64 deadline; /* the same on every socket, so it names the sample */
	u64 time;
	u64 finished_at;
	u64 period;
	u64 resolution;
	u32 flags; /* enum pcmon_sample_flag */
	u32 generation; /* only in delivery's copy */
	u32 answered; /* how many of the reader's requests it and earlier records have answered */
	bool requested;
	bool awaited; /* it answers a request, as a regular one can too */
	struct pcmon_reading readings[]; /* one a series; then comes a reading of each meter */
};

struct pcmon_feed {
	struct list_head list;
	struct pcmon_subscription *sub;
	struct pcmon_socket *socket;
	struct pcmon_series *series;
	unsigned int series_count;
	unsigned int idle_count; /* the idle series, which come last */
	struct pcmon_term *terms; /* those of a box are together */
	unsigned int term_count;
	struct pcmon_meters meters;

	/* The timer alone moves the head, and delivery alone the tail. */
	void *ring;
	size_t record_size;
	unsigned int depth;
	unsigned int head;
	unsigned int tail;

	/* The sampler's. */
	struct pcmon_job job;
	u64 deadline; /* of the next regular sample */
	u64 period; /* by which that was set */
	u64 deliver_by; /* for the records that wait in the ring */
	u64 requested_at; /* or PCMON_NEVER */
	u64 requests_wait_until;
	u32 request_number; /* of the latest request, counted from 1 */
	u32 answered; /* likewise, of the latest for which a record was begun */
	bool awaits_start; /* its first record is no sample, but the zero of its series */
	struct pcmon_record *record; /* being collected */
	unsigned int next_term;
	u64 stepped_at; /* when the latest box was collected */
	u64 stale_before; /* a box that was last read earlier is read again for the record */
	bool begun_again;
};

/* series.c; under the machine's lock. */
int pcmon_feed_resolve(struct pcmon_feed *feed);

/* idle.c; under the machine's lock. */
int pcmon_feed_add_idle_series(struct pcmon_feed *feed, const struct pcmon_feed *previous);

/* origin.c; under the machine's lock. */
void pcmon_feed_set_origin(struct pcmon_feed *feed);
void pcmon_feed_take_over(struct pcmon_feed *feed, struct pcmon_feed *previous);

/* feed.c; under the machine's lock. */
struct pcmon_feed *pcmon_feed_create(struct pcmon_subscription *sub, struct pcmon_socket *socket);
struct pcmon_feed *pcmon_feed_on(const struct pcmon_subscription *sub,
				 const struct pcmon_socket *socket);
struct pcmon_series *pcmon_feed_find_series(const struct pcmon_feed *feed,
					    const struct pcmon_series *like, unsigned int *hint);
void pcmon_feed_put_events(struct pcmon_feed *feed);
void pcmon_feed_free(struct pcmon_feed *feed);
void pcmon_feed_start(struct pcmon_feed *feed, u64 deadline);
void pcmon_feed_request_sample(struct pcmon_feed *feed, u64 when);
void pcmon_feed_stop(struct pcmon_feed *feed);

static inline struct pcmon_record *pcmon_feed_record(const struct pcmon_feed *feed,
						     unsigned int position)
{
	return feed->ring + (position & (feed->depth - 1)) * feed->record_size;
}

static inline struct pcmon_meter_reading *pcmon_record_meters(const struct pcmon_feed *feed,
							      struct pcmon_record *record)
{
	return (struct pcmon_meter_reading *)&record->readings[feed->series_count];
}

/* For delivery. */

static inline unsigned int pcmon_feed_backlog(const struct pcmon_feed *feed)
{
	/* Pairs with the release in publish_record(). */
	return smp_load_acquire(&feed->head) - feed->tail;
}

/* Only with a backlog. */
static inline struct pcmon_record *pcmon_feed_oldest(const struct pcmon_feed *feed)
{
	return pcmon_feed_record(feed, feed->tail);
}

static inline const struct pcmon_meter_reading *
pcmon_feed_oldest_peaks(const struct pcmon_feed *feed, const struct pcmon_meter *meter)
{
	return pcmon_record_meters(feed, pcmon_feed_oldest(feed)) + (meter - feed->meters.items);
}

#endif
