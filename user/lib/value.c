// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 * Turns a series' cumulative figures into rates, totals and sums, each with a status. The comment
 * on struct pcmon_figures in pcmon.h gives the formulas.
 */
#include <math.h>

#include "util.h"
#include "value.h"

const char *pcmon_status_name(uint32_t status)
{
	static const char *const names[] = { "exact", "estimated", "disturbed", "unavailable" };

	return names[status < ARRAY_SIZE(names) ? status : PCMON_STATUS_UNAVAILABLE];
}

const char *pcmon_reason_text(uint32_t reason)
{
	static const char *const texts[] = {
		[PCMON_REASON_IN_USE] = "another program holds every counter that could count it",
		[PCMON_REASON_REPROGRAMMED] = "another program reprogrammed its counter",
		[PCMON_REASON_FROZEN] = "another program froze its counters",
		[PCMON_REASON_IMPOSSIBLE_STEP] = "its counter jumped: it was cleared or written",
		[PCMON_REASON_REGISTER_FAULT] = "a register could not be read",
		[PCMON_REASON_OFFLINE] = "its socket has no online CPU, or the host is asleep",
		[PCMON_REASON_PINNED] =
			"another reader has pinned every counter that could count it",
		[PCMON_REASON_NOT_SCHEDULED] =
			"it is counted only once it has traffic, which was noticed late or could not be looked for",
		[PCMON_REASON_NO_CLOCK] =
			"its box's clock stands still, so its counters may be frozen; with the pcmon module, a reset starts them",
		[PCMON_REASON_STUCK] = "the CPU does not update this counter",
		[PCMON_REASON_ALTERED] = "the CPU did not keep every bit of its event",
		[PCMON_REASON_NO_ROOM] =
			"it is counted only on counters that other metrics leave free, and too few are",
		[PCMON_REASON_NO_FIELD] =
			"this kernel's uncore driver would drop some bits of the event; the pcmon module can count it",
		[PCMON_REASON_NO_PMU] =
			"this kernel's uncore driver lacks some of the boxes; the pcmon module can count them",
		[PCMON_REASON_ONE_LINK] =
			"this kernel's uncore driver reads the first link in place of each; the pcmon module can count them",
		[PCMON_REASON_REFUSED] =
			"this kernel's uncore driver refuses the event; the pcmon module may be able to count it",
	};

	return reason < ARRAY_SIZE(texts) && (texts[reason] || !reason) ?
		       texts[reason] :
		       "the module gave a reason that this libpcmon does not know";
}

void pcmon_value_degrade(struct pcmon_value *value, enum pcmon_status status, const char *reason)
{
	if (status <= value->status)
		return;
	value->status = status;
	value->reason = reason;
	if (status == PCMON_STATUS_UNAVAILABLE) {
		value->value = NAN;
		value->coverage = 0;
	}
}

void pcmon_value_add(struct pcmon_value *sum, const struct pcmon_value *term)
{
	sum->value += term->value;
	sum->flags |= term->flags;
	if (term->coverage < sum->coverage)
		sum->coverage = term->coverage;
	pcmon_value_degrade(sum, term->status, term->reason);
}

/*
 * Explains why nothing was counted in @delta. series->reason describes the latest problem, which
 * may be long past. It is used only if time was recorded without a count, the series has never been
 * counted, or the socket is offline. Otherwise the series just had no time slice.
 */
static const char *why_uncounted(const struct pcmon_series *series,
				 const struct pcmon_figures *delta)
{
	bool current = delta->wanted_ns || !series->now.counted_ns ||
		       series->reason == PCMON_REASON_OFFLINE;

	if (series->reason && current)
		return pcmon_reason_text(series->reason);
	return "not counted in this sample (multiplexed)";
}

static const char *why_disturbed(const struct pcmon_series *series)
{
	return pcmon_reason_text(series->disturbance ? series->disturbance : series->reason);
}

static const char *why_unscheduled(const struct pcmon_series *series)
{
	if (series->reason == PCMON_REASON_PINNED)
		return "another reader had pinned its counters for part of the time";
	return "it had no counter for part of the time";
}

static inline uint32_t flags_of(const struct pcmon_metric *metric, const struct pcmon_node *node)
{
	uint32_t flags = metric->flags & PCMON_METRIC_WITH_PEERS ? PCMON_VALUE_WITH_PEERS : 0;

	if ((metric->flags & PCMON_METRIC_UNVERIFIED) ||
	    (node && (node->flags & PCMON_NODE_UNVERIFIED)))
		flags |= PCMON_VALUE_UNVERIFIED;
	return flags;
}

static inline double per_second(const struct pcmon_series *series,
				const struct pcmon_metric *metric, uint64_t count,
				uint64_t valid_ns)
{
	if (!count)
		return 0;
	return value_scaled(metric, count) * series->counters * 1e9 / (double)valid_ns;
}

/* Computes the rate and its status over the span in which the figures grew by @delta. */
static void rate_of(const struct pcmon_series *series, const struct pcmon_figures *delta,
		    uint64_t unscheduled_ns, const struct pcmon_metric *metric,
		    const struct pcmon_node *node, struct pcmon_value *rate)
{
	*rate = (struct pcmon_value)PCMON_VALUE_ZERO;
	rate->flags = flags_of(metric, node);
	if (!delta->counted_ns || delta->wanted_ns <= delta->disturbed_ns) {
		pcmon_value_degrade(rate, PCMON_STATUS_UNAVAILABLE, why_uncounted(series, delta));
		return;
	}

	if (metric->flags & PCMON_METRIC_GAUGE)
		rate->value = value_scaled(metric, series->level);
	else
		rate->value = per_second(series, metric, delta->estimate,
					 delta->wanted_ns - delta->disturbed_ns);
	if (delta->disturbed_ns > unscheduled_ns)
		pcmon_value_degrade(rate, PCMON_STATUS_DISTURBED, why_disturbed(series));
	if (unscheduled_ns)
		pcmon_value_degrade(rate, PCMON_STATUS_ESTIMATED, why_unscheduled(series));
	if (delta->counted_ns < delta->wanted_ns) {
		rate->coverage = (double)delta->counted_ns / (double)delta->wanted_ns;
		pcmon_value_degrade(rate, PCMON_STATUS_ESTIMATED,
				    "it is multiplexed with other events");
	}
	if (metric->flags & PCMON_METRIC_APPROXIMATE)
		pcmon_value_degrade(rate, PCMON_STATUS_ESTIMATED, "its event only approximates it");
}

static NEVER_INLINE void any_rate(const struct pcmon_series *series,
				  const struct pcmon_metric *metric, const struct pcmon_node *node,
				  struct pcmon_value *rate)
{
	const struct pcmon_figures delta = {
		.estimate = series->now.estimate - series->before.estimate,
		.wanted_ns = series->now.wanted_ns - series->before.wanted_ns,
		.counted_ns = series->now.counted_ns - series->before.counted_ns,
		.disturbed_ns = series->now.disturbed_ns - series->before.disturbed_ns,
	};

	rate_of(series, &delta, series->unscheduled_ns - series->unscheduled_before_ns, metric,
		node, rate);
}

/* Whether the series was counted for all of the @wanted_ns since the previous sample. */
static bool was_always_counted(const struct pcmon_series *series, uint64_t wanted_ns)
{
	return wanted_ns && series->now.counted_ns - series->before.counted_ns == wanted_ns &&
	       series->now.disturbed_ns == series->before.disturbed_ns &&
	       series->unscheduled_ns == series->unscheduled_before_ns;
}

void pcmon_series_rate(const struct pcmon_series *series, const struct pcmon_metric *metric,
		       const struct pcmon_node *node, struct pcmon_value *rate)
{
	uint64_t wanted_ns = series->now.wanted_ns - series->before.wanted_ns;

	if (!was_always_counted(series, wanted_ns) ||
	    (metric->flags & (PCMON_METRIC_GAUGE | PCMON_METRIC_APPROXIMATE))) {
		any_rate(series, metric, node, rate);
		return;
	}
	/* Most rates are exact, and need none of the checks of rate_of(). */
	*rate = (struct pcmon_value)PCMON_VALUE_ZERO;
	rate->flags = flags_of(metric, node);
	rate->value = per_second(series, metric, series->now.estimate - series->before.estimate,
				 wanted_ns);
}

void pcmon_series_total(const struct pcmon_series *series, const struct pcmon_metric *metric,
			const struct pcmon_node *node, struct pcmon_value *total)
{
	if (metric->flags & PCMON_METRIC_GAUGE) {
		pcmon_series_rate(series, metric, node, total);
		return;
	}
	rate_of(series, &series->now, series->unscheduled_ns, metric, node, total);
	/* A series that was always counted has an exact count. Any other is extrapolated. */
	if (total->coverage < 1)
		total->value *= (double)series->age_ns / 1e9;
	else
		total->value = value_scaled(metric, series->now.count);
}
