// SPDX-License-Identifier: GPL-2.0-only
/*
 * Events are shared between subscriptions, so their totals do not start at zero for a new one. Each
 * series therefore has an offset, which the collector adds to the totals of its inputs. This file
 * sets that offset: so that the series starts at zero, or so that it carries on from the collector
 * that it replaces.
 */

#include <linux/timekeeping.h>

#include "baseline.h"
#include "hw/box_update.h"
#include "sampler/on_demand.h"

struct baseline_call {
	struct pcmon_box *box;
	struct pcmon_collector *collector;
	struct pcmon_collector *previous;
};

/* Adds or subtracts the current totals of each input on this box to or from its series' offset. */
static void shift_offsets(struct pcmon_collector *collector, const struct pcmon_box *box,
			  void (*shift)(struct pcmon_totals *, const struct pcmon_totals *))
{
	const struct pcmon_series_input *input;

	for (input = collector->set.inputs; input < pcmon_inputs_end(&collector->set); input++) {
		struct pcmon_series *series = &collector->set.series[input->series];

		if (input->box != box)
			continue;
		shift(&series->offset, &input->hw_event->counts.totals);
		series->since = input->hw_event->counts.scaled_until;
		pcmon_reasons_merge(&series->reasons, &input->hw_event->counts.reasons);
	}
}

static bool uses_box(const struct pcmon_collector *collector, const struct pcmon_box *box)
{
	const struct pcmon_series_input *input;

	for (input = collector->set.inputs; input < pcmon_inputs_end(&collector->set); input++)
		if (input->box == box)
			return true;
	return false;
}

/*
 * Reads one box, on the socket's CPU. The new collector's offsets lose the box's totals, and the
 * old one's gain them, which leaves its final figures there. Both use the same reading, so no count
 * falls between the two collectors.
 */
static void set_baseline_here(void *data)
{
	struct baseline_call *call = data;

	pcmon_box_sample(call->box, ktime_get_ns());
	pcmon_box_scale(call->box);
	if (pcmon_has_on_demand(call->box))
		pcmon_on_demand_sample(call->box);
	shift_offsets(call->collector, call->box, pcmon_totals_subtract);
	pcmon_sources_set_baseline(&call->collector->sources, call->box);
	pcmon_peaks_set_baseline(&call->collector->peaks,
				 call->previous ? &call->previous->peaks : NULL, call->box);
	if (call->previous)
		shift_offsets(call->previous, call->box, pcmon_totals_add);
}

static void read_baselines(struct pcmon_collector *collector, struct pcmon_collector *previous)
{
	struct baseline_call call = { .collector = collector, .previous = previous };

	pcmon_for_each_box(call.box, collector->set.socket)
		if (uses_box(collector, call.box) || (previous && uses_box(previous, call.box)))
			pcmon_socket_call(collector->set.socket, set_baseline_here, &call);
}

/* Starts each series of a new subscription from zero. */
void pcmon_baseline_zero(struct pcmon_collector *collector)
{
	unsigned int i;

	read_baselines(collector, NULL);
	for (i = collector->set.count - collector->set.idle_count; i < collector->set.count; i++)
		collector->set.series[i].since = ktime_get_ns();
}

/* Whether the collector was made before its socket was probed, and so has counted nothing. */
static bool has_placeholders(const struct pcmon_collector *collector)
{
	return collector->set.input_count && collector->set.inputs[0].box->superseded;
}

/*
 * Starts a series on a socket that has only now been probed. The time from @since until now is
 * reported as offline.
 */
static void start_after_absence(struct pcmon_series *series, const struct pcmon_series *old,
				u64 since)
{
	u64 now = ktime_get_ns();

	/*
	 * A sum over the socket now has other counters than its placeholders had, so it goes on
	 * from the figures that the reader last got.
	 */
	if (old)
		pcmon_totals_add(&series->offset, &old->written);
	pcmon_totals_add_invalid(&series->offset, &series->reasons,
				 (max(now, since) - since) * series->counters, now,
				 PCMON_REASON_OFFLINE);
	series->since = now;
}

/*
 * Lets a series go on from the @old one. If there is none, its port has been empty so far. It then
 * starts at the last sample that the reader got, because the reader will take its first figures as
 * the gain since that sample.
 */
static void carry_on(struct pcmon_series *series, const struct pcmon_series *old,
		     const struct pcmon_collector *previous, u64 delivered_at)
{
	u64 idle_since = old ? old->since : delivered_at;

	if (old) {
		pcmon_totals_add(&series->offset, &old->offset);
		pcmon_reasons_merge(&series->reasons, &old->reasons);
	}
	if (series->idle) {
		series->since = idle_since;
	} else if (!old || old->idle) {
		/*
		 * The totals of a multiplexed event may be older than the latest record. Add the
		 * idle time up to that record at least, since a series' times must never fall.
		 */
		pcmon_add_idle_time(&series->offset, series, idle_since,
				    max(series->since, previous->stepped_at));
	}
}

/*
 * Starts each series where it stood in the stopped collector @previous, which may be NULL.
 * @last_deadline is when the latest regular sample was due, and @delivered_at is the time of the
 * latest sample that the reader got.
 */
void pcmon_baseline_take_over(struct pcmon_collector *collector, struct pcmon_collector *previous,
			      u64 last_deadline, u64 delivered_at)
{
	struct pcmon_series *series;
	unsigned int hint = 0;

	read_baselines(collector, previous);
	for (series = collector->set.series; series < collector->set.series + collector->set.count;
	     series++) {
		const struct pcmon_series *old =
			previous ? pcmon_series_find(&previous->set, series, &hint) : NULL;

		if (old)
			series->written = old->written;
		if (previous && !has_placeholders(previous))
			carry_on(series, old, previous, delivered_at);
		else
			start_after_absence(series, old, old ? last_deadline : delivered_at);
		if (series->tracker)
			pcmon_peaks_inherit(&collector->peaks, series->tracker,
					    old ? old->tracker : NULL);
		cond_resched();
	}
}
