// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 * Turns a series' busiest window into its peak rate and its time above a threshold, each with a
 * status.
 */
#include "series_peaks.h"
#include "value.h"

/*
 * A window that exceeds the requested length by this factor makes the peak an estimate, because a
 * burst that lasts two windows could then read more than 5% low.
 */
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
	state->above_before = old->above;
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

/*
 * Turns @value from the series' rate into its peak over the same span. The peak starts with the
 * rate's status, which missing or overlong windows can only make worse.
 */
static void rate_to_peak(const struct pcmon_series *series, const struct busiest_window *window,
			 const struct pcmon_metric *metric, double mean, struct pcmon_value *value)
{
	double peak;

	if (value->status == PCMON_STATUS_ESTIMATED && value->coverage < 1)
		value->reason = "it is multiplexed with other events, so its peak may be missed";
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
	peak = value_scaled(metric, window->count) * series->counters * 1e9 /
	       (double)window->length_ns;

	/* A multiplexed series may have had only windows that were cut short, and so read low. */
	value->value = value->coverage < 1 && mean > peak ? mean : peak;
}

/* Fills in @peaks->threshold and @peaks->above. @peaks->peak must be complete. */
static void derive_above(const struct pcmon_series *series, struct time_above above, bool changed,
			 struct pcmon_peaks *peaks)
{
	uint64_t threshold = state_of(series)->threshold, above_ns = above.counted_ns;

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
	/*
	 * Each time slice of a multiplexed series stands for the wait before it. The span's mean
	 * coverage would not do, since the traffic itself changes how many events share the counters.
	 */
	if (peaks->above.coverage < 1)
		above_ns = above.estimate_ns;
	peaks->above.value = (double)above_ns / 1e9 / series->counters;
}

void pcmon_series_peaks(const struct pcmon_series *series, const struct pcmon_metric *metric,
			const struct pcmon_node *node, struct pcmon_peaks *peaks)
{
	const struct pcmon_peak_state *state = state_of(series);
	struct time_above above = {
		.counted_ns = state->above.counted_ns - state->above_before.counted_ns,
		.estimate_ns = state->above.estimate_ns - state->above_before.estimate_ns,
	};

	pcmon_series_rate(series, metric, node, &peaks->peak);
	rate_to_peak(series, &state->latest, metric, peaks->peak.value, &peaks->peak);
	derive_above(series, above, state->threshold_changed, peaks);
}

void pcmon_series_total_peaks(const struct pcmon_series *series, const struct pcmon_metric *metric,
			      const struct pcmon_node *node, struct pcmon_peaks *peaks)
{
	const struct pcmon_peak_state *state = state_of(series);

	pcmon_series_total(series, metric, node, &peaks->peak);
	rate_to_peak(series, &state->overall, metric,
		     peaks->peak.value * 1e9 / (double)series->age_ns, &peaks->peak);
	derive_above(series, state->above, state->threshold_ever_changed, peaks);
}
