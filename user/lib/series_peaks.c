// SPDX-License-Identifier: LGPL-2.1-or-later
/* From a series' windows to its peak and its time above a threshold, each with its status. */
#include "internal.h"

/* With a longer window than this, a burst of two windows may read more than 5% low. */
#define LONG_WINDOW 1.1

static bool is_faster(const struct busiest_window *window, const struct busiest_window *other)
{
	return (double)window->count * (double)other->length_ns >
	       (double)other->count * (double)window->length_ns;
}

void peaks_carry_on(struct pcmon_peak_state *state, const struct pcmon_peak_state *old)
{
	state->overall = state->latest;
	if (!old)
		return;
	state->above_before_ns = old->above_ns;
	state->threshold_changed = state->threshold != old->threshold;
	state->threshold_ever_changed = state->threshold_changed || old->threshold_ever_changed;
	if (!state->latest.length_ns || is_faster(&old->overall, &state->latest))
		state->overall = old->overall;
	state->overall.longest_ns = old->overall.longest_ns > state->latest.longest_ns ?
					    old->overall.longest_ns :
					    state->latest.longest_ns;
}

static const struct pcmon_peak_state *state_of(const struct pcmon_series *series)
{
	static const struct pcmon_peak_state none;

	return series->peak_state ? series->peak_state : &none;
}

/* Peaks are as good as the rate over the same time, and then only as good as their windows. */
static void rate_to_peak(const struct pcmon_series *series, const struct busiest_window *window,
			 const struct pcmon_metric *metric, struct pcmon_value *value)
{
	if (value->status == PCMON_STATUS_ESTIMATED && value->coverage < 1)
		value->reason = "it takes turns on a counter, so its peak may be missed";
	if (!series->resolution_ns)
		pcmon_value_degrade(value, PCMON_STATUS_UNAVAILABLE, "no peaks were asked for");
	if (!window->length_ns)
		pcmon_value_degrade(value, PCMON_STATUS_UNAVAILABLE,
				    "no window ended in this sample");
	if (value->status == PCMON_STATUS_UNAVAILABLE)
		return;
	if ((double)window->longest_ns >
	    LONG_WINDOW * (double)series->resolution_ns * series->counters)
		pcmon_value_degrade(
			value, PCMON_STATUS_ESTIMATED,
			"some windows were longer than asked for, so its peak may be missed");
	value->value = value_scaled(metric, window->count) * series->counters * 1e9 /
		       (double)window->length_ns;
}

static void derive_above(const struct pcmon_series *series, uint64_t above_ns, bool changed,
			 struct pcmon_peaks *peaks)
{
	uint64_t threshold = state_of(series)->threshold;

	peaks->threshold = (struct pcmon_value)PCMON_VALUE_ZERO;
	peaks->threshold.value = (double)threshold;
	if (!threshold)
		pcmon_value_degrade(&peaks->threshold, PCMON_STATUS_UNAVAILABLE,
				    "it has no threshold");
	peaks->above = peaks->peak;
	pcmon_value_degrade(&peaks->above, peaks->threshold.status, peaks->threshold.reason);
	if (changed)
		pcmon_value_degrade(&peaks->above, PCMON_STATUS_ESTIMATED,
				    "its threshold changed meanwhile");
	if (peaks->above.status == PCMON_STATUS_UNAVAILABLE)
		return;
	peaks->above.value = (double)above_ns / 1e9 / series->counters;
	/* Turns are a fair sample of the time. What was disturbed is not, and stays left out. */
	if (peaks->above.status == PCMON_STATUS_ESTIMATED)
		peaks->above.value /= peaks->above.coverage;
}

void pcmon_series_peaks(const struct pcmon_series *series, const struct pcmon_metric *metric,
			const struct pcmon_node *node, struct pcmon_peaks *peaks)
{
	const struct pcmon_peak_state *state = state_of(series);

	pcmon_series_rate(series, metric, node, &peaks->peak);
	rate_to_peak(series, &state->latest, metric, &peaks->peak);
	derive_above(series, state->above_ns - state->above_before_ns, state->threshold_changed,
		     peaks);
}

void pcmon_series_total_peaks(const struct pcmon_series *series, const struct pcmon_metric *metric,
			      const struct pcmon_node *node, struct pcmon_peaks *peaks)
{
	const struct pcmon_peak_state *state = state_of(series);

	pcmon_series_total(series, metric, node, &peaks->peak);
	rate_to_peak(series, &state->overall, metric, &peaks->peak);
	derive_above(series, state->above_ns, state->threshold_ever_changed, peaks);
}
