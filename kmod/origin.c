// SPDX-License-Identifier: GPL-2.0-only
/* Sets where a feed's series start, since their sources may have counted for others before. */

#include <linux/timekeeping.h>

#include "feed.h"

struct origin_call {
	struct pcmon_box *box;
	struct pcmon_feed *feed;
	struct pcmon_feed *previous;
};

static void shift_offsets(struct pcmon_feed *feed, const struct pcmon_box *box,
			  void (*shift)(struct pcmon_totals *, const struct pcmon_totals *))
{
	const struct pcmon_term *term;

	for (term = feed->terms; term < feed->terms + feed->term_count; term++) {
		struct pcmon_series *series = &feed->series[term->series];

		if (term->box != box)
			continue;
		shift(&series->offset, &term->source->tally.totals);
		pcmon_reasons_merge(&series->reasons, &term->source->tally.reasons);
	}
}

static bool uses_box(const struct pcmon_feed *feed, const struct pcmon_box *box)
{
	const struct pcmon_term *term;

	for (term = feed->terms; term < feed->terms + feed->term_count; term++)
		if (term->box == box)
			return true;
	return false;
}

/* Both feeds see the box at one instant, so no count falls between them. */
static void set_origin_here(void *data)
{
	struct origin_call *call = data;

	pcmon_box_sample(call->box, ktime_get_ns());
	pcmon_box_settle(call->box);
	shift_offsets(call->feed, call->box, pcmon_totals_subtract);
	pcmon_meters_set_origin(call->feed, call->previous, call->box);
	if (call->previous)
		shift_offsets(call->previous, call->box, pcmon_totals_add);
}

static bool has_stand_ins(const struct pcmon_feed *feed)
{
	return feed->term_count && feed->terms[0].box->superseded;
}

static void inherit(struct pcmon_feed *feed, const struct pcmon_feed *previous)
{
	const struct pcmon_series *old, *end = previous->series + previous->series_count;
	struct pcmon_series *series;

	for (series = feed->series; series < feed->series + feed->series_count; series++) {
		for (old = previous->series; old < end; old++) {
			if (!pcmon_series_are_same(old, series))
				continue;
			pcmon_totals_add(&series->offset,
					 has_stand_ins(previous) ? &old->written : &old->offset);
			series->reasons = old->reasons;
		}
		cond_resched();
	}
	pcmon_meters_inherit(feed, previous);
}

/* A socket that has only now been found was offline for the part of the sample that has passed. */
static void write_off_absence(struct pcmon_feed *feed)
{
	u64 since = max(feed->sub->deadline, feed->sub->start);
	u64 now = ktime_get_ns(), absence = max(now, since) - since;
	struct pcmon_series *series;

	for (series = feed->series; series < feed->series + feed->series_count; series++)
		pcmon_write_off(&series->offset, &series->reasons, absence * series->counters, now,
				PCMON_REASON_OFFLINE);
}

/* Starts each series from zero, or from where it stood in the stopped feed that this replaces. */
void pcmon_feed_set_origin(struct pcmon_feed *feed, struct pcmon_feed *previous)
{
	struct origin_call call = { .feed = feed, .previous = previous };

	pcmon_for_each_box(call.box, feed->socket)
		if (uses_box(feed, call.box) || (previous && uses_box(previous, call.box)))
			pcmon_sampler_call(&feed->socket->sampler, set_origin_here, &call);
	if (!previous)
		return;
	inherit(feed, previous);
	if (has_stand_ins(previous))
		write_off_absence(feed);
}
