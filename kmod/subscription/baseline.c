// SPDX-License-Identifier: GPL-2.0-only
/* Sets where a feed's series start, since their sources may have counted for others before. */

#include <linux/timekeeping.h>

#include "hw/box_update.h"
#include "collector.h"
#include "sampler/on_demand.h"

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
		shift(&series->offset, &term->hw_event->counts.totals);
		series->since = term->hw_event->counts.scaled_until;
		pcmon_reasons_merge(&series->reasons, &term->hw_event->counts.reasons);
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
	pcmon_box_scale(call->box);
	if (pcmon_has_on_demand(call->box))
		pcmon_on_demand_sample(call->box);
	shift_offsets(call->feed, call->box, pcmon_totals_subtract);
	pcmon_meters_set_origin(call->feed, call->previous, call->box);
	if (call->previous)
		shift_offsets(call->previous, call->box, pcmon_totals_add);
}

static void read_origins(struct pcmon_feed *feed, struct pcmon_feed *previous)
{
	struct origin_call call = { .feed = feed, .previous = previous };

	pcmon_for_each_box(call.box, feed->socket)
		if (uses_box(feed, call.box) || (previous && uses_box(previous, call.box)))
			pcmon_socket_call(feed->socket, set_origin_here, &call);
}

/* Starts each series of a new subscription from zero. */
void pcmon_feed_set_origin(struct pcmon_feed *feed)
{
	unsigned int i;

	read_origins(feed, NULL);
	for (i = feed->series_count - feed->idle_count; i < feed->series_count; i++)
		feed->series[i].since = ktime_get_ns();
}

static bool has_placeholders(const struct pcmon_feed *feed)
{
	return feed->term_count && feed->terms[0].box->superseded;
}

/* The socket has only now been found, so it was offline for the part of the sample that has passed. */
static void start_after_absence(const struct pcmon_subscription *sub, struct pcmon_series *series,
				const struct pcmon_series *old)
{
	u64 since = old ? sub->deadline : sub->delivered_at;
	u64 now = ktime_get_ns();

	/* A sum over the socket now has other counters, so only what the reader has seen is kept. */
	if (old)
		pcmon_totals_add(&series->offset, &old->written);
	pcmon_totals_add_invalid(&series->offset, &series->reasons,
				 (max(now, since) - since) * series->counters, now,
				 PCMON_REASON_OFFLINE);
	series->since = now;
}

/*
 * A series without an @old one is on a port that has been empty so far. It starts at the last sample
 * that the reader got, since the reader will take its first figures for the gain since then.
 */
static void carry_on(struct pcmon_series *series, const struct pcmon_series *old,
		     const struct pcmon_feed *previous)
{
	u64 idle_since = old ? old->since : previous->sub->delivered_at;

	if (old) {
		pcmon_totals_add(&series->offset, &old->offset);
		pcmon_reasons_merge(&series->reasons, &old->reasons);
	}
	if (series->idle) {
		series->since = idle_since;
	} else if (!old || old->idle) {
		/* A multiplexed source may trail the latest record, and times must never fall. */
		pcmon_add_idle_time(&series->offset, series, idle_since,
				    max(series->since, previous->stepped_at));
	}
}

/* Starts each series from where it stood in the stopped feed that this replaces, which may be NULL. */
void pcmon_feed_take_over(struct pcmon_feed *feed, struct pcmon_feed *previous)
{
	struct pcmon_series *series;
	unsigned int hint = 0;

	read_origins(feed, previous);
	for (series = feed->series; series < feed->series + feed->series_count; series++) {
		const struct pcmon_series *old =
			previous ? pcmon_feed_find_series(previous, series, &hint) : NULL;

		if (old)
			series->written = old->written;
		if (previous && !has_placeholders(previous))
			carry_on(series, old, previous);
		else
			start_after_absence(feed->sub, series, old);
		if (series->meter)
			pcmon_meter_inherit(feed, series->meter, old ? old->meter : NULL);
		cond_resched();
	}
}
