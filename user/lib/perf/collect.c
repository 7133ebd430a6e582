// SPDX-License-Identifier: LGPL-2.1-or-later
/* Sums up the inputs of each series. See collect.h. */
#include <stdlib.h>

#include "collect.h"
#include "turns.h"

/*
 * Linux stops a box for some microseconds whenever its groups change. An event that has been on a
 * counter otherwise is still exact if those stops add up to no more than this share of the span.
 */
#define NEGLIGIBLE_SHARE 500

/* Returns how far the totals of an input's event are behind its box's clock. */
static uint64_t lag_of(const struct perf_input *input)
{
	return input->box->counting->clock - input->event->counts.scaled_until;
}

/*
 * The totals of an event that has just become multiplexed stand still until it gets a counter. Counts
 * that cover other time than the sample does for that reason are only an estimate for it.
 */
static void check_span(struct perf_input *input, struct pcmon_totals *gain, uint64_t negligible_ns)
{
	int64_t lag_ns = (int64_t)lag_of(input);
	uint64_t skew_ns = llabs(lag_ns - input->seen.lag_ns);

	input->seen.lag_ns = lag_ns;
	if (gain->counted == gain->wanted && skew_ns > negligible_ns)
		gain->counted -= skew_ns < gain->counted / 2 ? skew_ns : gain->counted / 2;
}

/* Returns what the input's event has gained since the previous call. */
static struct pcmon_totals take_gain(const struct perf_series_set *set, struct perf_input *input)
{
	const struct perf_event *event = input->event;
	uint64_t stopped_ns = event->stopped_ns - input->seen.stopped_ns, missed_ns, negligible_ns;
	struct pcmon_totals gain = event->counts.totals;

	pcmon_totals_subtract(&gain, &input->seen.totals);
	input->seen.totals = event->counts.totals;
	input->seen.stopped_ns = event->stopped_ns;
	missed_ns = gain.wanted - gain.counted;
	negligible_ns =
		(gain.wanted > set->split_ns ? gain.wanted : set->split_ns) / NEGLIGIBLE_SHARE;
	if (missed_ns <= stopped_ns && missed_ns <= negligible_ns && !gain.disturbed) {
		gain.counted = gain.wanted;
		gain.count = gain.estimate;
	}
	check_span(input, &gain, negligible_ns);
	return gain;
}

/* A sum that lacks a whole box is unavailable. It is not extrapolated from the others. */
static void collect_series(const struct perf_series_set *set, struct perf_series *series,
			   uint64_t now_ns)
{
	struct perf_figures *figures = &series->figures;
	struct pcmon_reasons reasons = { 0 };
	struct pcmon_totals sum = { 0 };
	uint32_t defect = 0;

	for (struct perf_input *input = series->inputs;
	     input < series->inputs + series->input_count; input++) {
		struct pcmon_totals gain;

		perf_box_sample(input->box, now_ns);
		gain = take_gain(set, input);
		pcmon_totals_add(&sum, &gain);
		if (gain.disturbed)
			pcmon_reasons_merge(&reasons, &input->event->counts.reasons);
		defect = defect ?: input->event->defect;
		figures->level = input->event->counts.level;
	}
	if (defect) {
		sum = (struct pcmon_totals){ .wanted = sum.wanted, .disturbed = sum.wanted };
		reasons.latest = defect;
		reasons.disturbance = defect;
	}
	pcmon_totals_add(&figures->totals, &sum);
	figures->reason = reasons.latest ?: figures->reason;
	figures->disturbance = reasons.disturbance ?: figures->disturbance;
}

static void add_idle_time(struct perf_figures *figures, uint64_t elapsed_ns)
{
	figures->totals.wanted += elapsed_ns * figures->counters;
	figures->totals.counted += elapsed_ns * figures->counters;
}

/*
 * A port that has just become empty may have an estimate for several samples. Its zeros wait for the
 * next one, or a report would spread them over those too.
 */
static void collect_idle(struct perf_series *series, uint64_t elapsed_ns)
{
	series->idle_ns += elapsed_ns;
	if (!series->ends_late) {
		add_idle_time(&series->figures, series->idle_ns);
		series->idle_ns = 0;
	}
	series->ends_late = false;
}

/* The stacks are read first, since their bytes are the likeliest to be compared with each other. */
void perf_collect(struct perf_series_set *set, enum perf_boxes boxes, uint64_t now_ns)
{
	struct perf_series *const end = set->series + set->count;

	for (struct perf_series *series = set->series; boxes & PERF_STACKS && series < end;
	     series++) {
		if (!series->input_count)
			collect_idle(series, now_ns - set->collected_at);
		else if (perf_box_is_iio(series->inputs->box))
			collect_series(set, series, now_ns);
	}
	if (boxes & PERF_STACKS)
		set->collected_at = now_ns;
	for (struct perf_series *series = set->series; boxes & PERF_OTHER_BOXES && series < end;
	     series++)
		if (series->input_count && !perf_box_is_iio(series->inputs->box))
			collect_series(set, series, now_ns);
}

static void add_unscheduled_time(struct perf_figures *figures, uint64_t time_ns)
{
	figures->totals.wanted += time_ns;
	figures->totals.disturbed += time_ns;
	figures->totals.unscheduled += time_ns;
}

/* An input that ends may have been waiting for a counter. It is taken to have kept its last rate. */
static void end_input(struct perf_figures *figures, const struct perf_input *input)
{
	const struct perf_event *event = input->event;
	uint64_t lag_ns = lag_of(input);

	if (event->why_not || !event->ran_at) {
		add_unscheduled_time(figures, lag_ns);
		return;
	}
	figures->totals.wanted += lag_ns;
	/* Without any counted time, the reader would wait for more before it gave a value. */
	figures->totals.counted += lag_ns > 1;
	figures->totals.estimate += (uint64_t)(event->last_rate * (double)lag_ns);
}

static void take_over_inputs(struct perf_series *series, const struct perf_series *old)
{
	for (size_t i = 0; i < old->input_count; i++) {
		const struct perf_input *input = &old->inputs[i];

		if (i < series->input_count && series->inputs[i].event == input->event)
			series->inputs[i].seen = input->seen;
		else
			end_input(&series->figures, input);
	}
}

/*
 * A series that is new belongs to a port that has been empty so far. The reader will take its first
 * figures as the gain since the latest sample, so they have to cover that time.
 */
void perf_collect_take_over(struct perf_series_set *set, const struct perf_series_set *previous)
{
	for (struct perf_series *series = set->series; series < set->series + set->count;
	     series++) {
		const struct perf_series *old =
			perf_series_find(previous, series->figures.node, series->figures.request);

		if (old)
			take_over_inputs(series, old);
		else
			add_idle_time(&series->figures, set->collected_at - set->sampled_at);
		series->sampled_ns = old ? old->sampled_ns : 0;
		series->ends_late = old && old->input_count && !series->input_count &&
				    series->figures.totals.wanted - series->sampled_ns >
					    2 * set->split_ns * series->figures.counters;
	}
}

void perf_collect_begin(struct perf_series_set *set, uint64_t now_ns)
{
	/* After a change of the ports, a new input had no counter while they were being measured. */
	uint64_t waited_ns = set->collected_at ? now_ns - set->collected_at : 0;

	for (struct perf_series *series = set->series; series < set->series + set->count;
	     series++) {
		for (struct perf_input *input = series->inputs;
		     input < series->inputs + series->input_count; input++) {
			if (input->seen.begun)
				continue;
			input->seen.begun = true;
			perf_box_sample(input->box, now_ns);
			take_gain(set, input);
			add_unscheduled_time(&series->figures, waited_ns);
		}
	}
	if (!set->collected_at) {
		set->collected_at = now_ns;
		set->sampled_at = now_ns;
	}
}
