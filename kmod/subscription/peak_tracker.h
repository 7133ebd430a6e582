/* SPDX-License-Identifier: GPL-2.0-only */
/* The job that reads a feed's boxes between its samples, for the series that have peaks. */
#ifndef PCMON_METER_H
#define PCMON_METER_H

#include "math/peak.h"
#include "sampler/sampler.h"

struct pcmon_feed;
struct pcmon_record;
struct pcmon_term;

/* What a record holds for a series with peaks. */
struct pcmon_meter_reading {
	struct pcmon_peak peak;
	u64 above;
	u64 threshold;
};

struct pcmon_meter {
	const struct pcmon_term *terms; /* all on one box; NULL if the series is idle */
	u16 series;
	u16 counters;
	u64 threshold; /* in the metric's unit a second, or 0; the timer reads it as it changes */
	u64 counts_threshold; /* the same, in counts a second of one counter */
	struct pcmon_windows windows; /* the sampler's */
	bool aligned; /* likewise: its first window, which began at any time, has ended */
	struct pcmon_peak undelivered; /* delivery's: of the records that no reader has got */
};

struct pcmon_meters {
	struct pcmon_meter *items; /* those of a box are together */
	unsigned int count;
	unsigned int active; /* how many have terms; those of idle series come after them */

	/* The sampler's. */
	struct pcmon_job job;
	u64 period; /* the resolution, or more where the budget slows it */
	u64 longest_period; /* since the last record */
	unsigned int next;
};

#define pcmon_for_each_meter(meter, feed)                                                       \
	for (meter = (feed)->meters.items; meter < (feed)->meters.items + (feed)->meters.count; \
	     meter++)

/* Under the machine's lock. */
int pcmon_meters_create(struct pcmon_feed *feed);
void pcmon_meters_set_thresholds(struct pcmon_feed *feed);
void pcmon_meter_inherit(const struct pcmon_feed *feed, struct pcmon_meter *meter,
			 const struct pcmon_meter *old);

/* On the sampler's CPU, with interrupts off. */
void pcmon_meters_set_origin(struct pcmon_feed *feed, struct pcmon_feed *previous,
			     const struct pcmon_box *box);
void pcmon_meters_start(struct pcmon_feed *feed);
u64 pcmon_meters_take(struct pcmon_feed *feed, struct pcmon_record *record);

#endif
