// SPDX-License-Identifier: GPL-2.0-only
/*
 * Splits a region's calls into a fast and a slow class by their durations, and then compares each
 * event's counts in the two classes with a rank test.
 */
#include <math.h>
#include <string.h>
#include <strings.h>

#include "analysis.h"
#include "util/memory.h"

#define MIN_CALLS 3 /* A class needs at least this many calls. */
#define MIN_FAST_SHARE 0.1
#define MIN_SLOWDOWN 1.5
/*
 * The least standard deviation of a class's log durations. Without it, a class of equal durations
 * would have an infinite likelihood.
 */
#define MIN_SPREAD 0.02
#define QUARTILES_IN_SIGMAS 1.349
#define SIGNIFICANT_Z 2.576 /* The z-score for a two-sided p below 0.01. */

static int compare_doubles(const void *left, const void *right)
{
	double a = *(const double *)left, b = *(const double *)right;

	return (a > b) - (a < b);
}

static double median(const double *sorted, size_t count)
{
	return count ? (sorted[(count - 1) / 2] + sorted[count / 2]) / 2 : NAN;
}

static double log_ns(double ns)
{
	return log(ns + 1);
}

/* Estimates the standard deviation of the log durations from their quartiles. */
static double robust_sigma(const double *sorted, size_t count)
{
	return (log_ns(sorted[count * 3 / 4]) - log_ns(sorted[count / 4])) / QUARTILES_IN_SIGMAS;
}

/* Whether the first @fast durations and the @slow ones after them are clearly two classes. */
static bool are_two_classes(const double *sorted, size_t fast, size_t slow)
{
	double distance = log_ns(median(sorted + fast, slow)) - log_ns(median(sorted, fast));

	/*
	 * If most calls would be slow, there must be a real gap between the classes. Otherwise any
	 * long tail of short calls would count as a fast class.
	 */
	if (slow > fast && sorted[fast + slow / 20] < MIN_SLOWDOWN * sorted[fast - 1 - fast / 20])
		return false;
	return sorted[fast - 1] < sorted[fast] && distance >= log(MIN_SLOWDOWN) &&
	       distance >= 2 * (robust_sigma(sorted, fast) + robust_sigma(sorted + fast, slow));
}

/**
 * struct moments - running sums over the log durations of one class
 * @count: The number of calls.
 * @sum: The sum of their log durations.
 * @squares: The sum of the squares of those.
 */
struct moments {
	double count, sum, squares;
};

static void add_duration(struct moments *moments, double ns, double weight)
{
	double value = log_ns(ns);

	moments->count += weight;
	moments->sum += weight * value;
	moments->squares += weight * value * value;
}

/*
 * How badly a log-normal distribution fits a class that is part of @total calls: -2 times the log
 * likelihood, without its constant term.
 */
static double fit_cost(const struct moments *class, size_t total)
{
	double mean = class->sum / class->count;
	double variance = class->squares / class->count - mean * mean + MIN_SPREAD * MIN_SPREAD;

	return class->count * (log(variance) - 2 * log(class->count / (double)total));
}

/*
 * Returns the duration of the first call from @split on that is nearer to the slow median than to
 * the fast one, on a log scale. Interrupts give the fast class a tail that is not log-normal, and
 * this keeps that tail in the fast class.
 */
static double skip_fast_tail(const double *sorted, size_t count, size_t split)
{
	double midpoint = sqrt(median(sorted, split) * median(sorted + split, count - split));

	while (sorted[split] < midpoint)
		split++;
	return sorted[split];
}

/*
 * Returns the duration from which a call is slow, or NAN if the calls form only one class.
 *
 * This is minimum-error thresholding, which unlike k-means can find a class of a few calls among
 * thousands. Two classes have three more parameters than one, and must fit better by the margin
 * that the Bayesian information criterion sets for those.
 */
static double find_threshold(const double *sorted, size_t count)
{
	struct moments fast = { 0 }, slow = { 0 };
	size_t first_slow = 0;
	double best;

	for (size_t i = 0; i < count; i++)
		add_duration(&slow, sorted[i], 1);
	best = fit_cost(&slow, count) - 3 * log((double)count);
	for (size_t split = 1; split + MIN_CALLS <= count; split++) {
		double cost;

		add_duration(&fast, sorted[split - 1], 1);
		add_duration(&slow, sorted[split - 1], -1);
		if (split < MIN_CALLS || fast.count < MIN_FAST_SHARE * (double)count)
			continue;
		cost = fit_cost(&fast, count) + fit_cost(&slow, count);
		if (cost < best && are_two_classes(sorted, split, count - split)) {
			best = cost;
			first_slow = split;
		}
	}
	return first_slow ? skip_fast_tail(sorted, count, first_slow) : NAN;
}

/* Moves *@position past the items of @sorted that equal @value, and returns their number. */
static double take_ties(const double *sorted, size_t count, size_t *position, double value)
{
	size_t first = *position;

	while (*position < count && sorted[*position] == value)
		++*position;
	return (double)(*position - first);
}

/*
 * Sets difference->delta to Cliff's delta. Returns whether the Mann-Whitney test, corrected for
 * ties, finds the difference significant.
 */
static bool compare_ranks(double *const sorted[SPEEDS], struct difference *difference)
{
	const size_t *counts = difference->calls;
	double pairs = (double)counts[FAST] * (double)counts[SLOW];
	double total = (double)(counts[FAST] + counts[SLOW]), ties = 0, variance;
	/* The pairs in which the slow call counted more, minus those in which it counted less. */
	double lead = 0;

	for (size_t fast = 0, slow = 0; fast < counts[FAST] || slow < counts[SLOW];) {
		double value = fmin(fast < counts[FAST] ? sorted[FAST][fast] : INFINITY,
				    slow < counts[SLOW] ? sorted[SLOW][slow] : INFINITY);
		double below = (double)fast;
		double fast_ties = take_ties(sorted[FAST], counts[FAST], &fast, value);
		double slow_ties = take_ties(sorted[SLOW], counts[SLOW], &slow, value);
		double tied = fast_ties + slow_ties;

		lead += slow_ties * (below - (double)(counts[FAST] - fast));
		ties += tied * (tied * tied - 1);
	}
	difference->delta = lead / pairs;
	variance = pairs / 3 * (total + 1 - ties / (total * (total - 1)));
	/*
	 * If nearly all counts are tied, the normal approximation overrates a single outlier. So
	 * the lead must also be more than one slow call could give.
	 */
	return lead * lead > SIGNIFICANT_Z * SIGNIFICANT_Z * variance &&
	       fabs(lead) > (double)counts[FAST];
}

static bool is_clock(const char *event)
{
	static const char *const clocks[] = { "task-clock", "cpu-clock",  "cycles",  "cpu-cycles",
					      "ref-cycles", "bus-cycles", "msr/tsc/" };
	size_t length = strcspn(event, ":");

	for (size_t i = 0; i < ARRAY_SIZE(clocks); i++)
		if (strlen(clocks[i]) == length && strncasecmp(event, clocks[i], length) == 0)
			return true;
	return false;
}

static void set_verdict(double *const counts[SPEEDS], struct difference *difference)
{
	const double *mean = difference->mean;
	double sum = mean[FAST] + mean[SLOW];

	for (int speed = 0; speed < SPEEDS; speed++)
		qsort(counts[speed], difference->calls[speed], sizeof(double), compare_doubles);
	difference->verdict = VERDICT_UNCLEAR;
	if (compare_ranks(counts, difference))
		difference->verdict = is_clock(difference->event) ? VERDICT_CLOCK : VERDICT_DIFFERS;
	/*
	 * Many events separate the classes completely, and so have the same delta. The score ranks
	 * those by the relative change of their means.
	 */
	difference->score = sum ? fabs(difference->delta * (mean[SLOW] - mean[FAST])) / sum : 0;
}

static struct difference compare_event(const struct calls *calls, const struct region *region,
				       const struct analysis *analysis, size_t event)
{
	struct difference difference = { .event = calls->events[event],
					 .delta = NAN,
					 .score = NAN };
	double *counts[SPEEDS] = { allocate(analysis->calls[FAST], sizeof(double)),
				   allocate(analysis->calls[SLOW], sizeof(double)) };
	const size_t *counted = difference.calls;
	double sums[SPEEDS] = { 0 };

	for (size_t i = 0; i < region->count; i++) {
		const double *values = call_values(calls, region, i);
		enum speed speed = values[0] >= analysis->threshold_ns ? SLOW : FAST;

		if (isnan(values[1 + event]))
			continue;
		counts[speed][difference.calls[speed]++] = values[1 + event];
		sums[speed] += values[1 + event];
	}
	for (int speed = 0; speed < SPEEDS; speed++)
		difference.mean[speed] =
			counted[speed] ? sums[speed] / (double)counted[speed] : NAN;
	if (!counted[FAST] && !counted[SLOW])
		difference.verdict = VERDICT_NOT_COUNTED;
	else if (!analysis->calls[SLOW])
		difference.verdict = VERDICT_NO_SLOW_CLASS;
	else if (counted[FAST] < MIN_CALLS || counted[SLOW] < MIN_CALLS)
		difference.verdict = VERDICT_TOO_FEW;
	else
		set_verdict(counts, &difference);
	free(counts[FAST]);
	free(counts[SLOW]);
	return difference;
}

static int compare_differences(const void *left, const void *right)
{
	const struct difference *a = left, *b = right;
	int order = compare_doubles(&b->score, &a->score);

	if (a->verdict != b->verdict)
		return a->verdict < b->verdict ? -1 : 1;
	return order ? order : strcmp(a->event, b->event);
}

void analyse_region(const struct calls *calls, const struct region *region, double threshold_ns,
		    struct analysis *analysis)
{
	double *durations = allocate(region->count, sizeof(double));
	size_t fast = 0;

	for (size_t i = 0; i < region->count; i++)
		durations[i] = call_values(calls, region, i)[0];
	qsort(durations, region->count, sizeof(double), compare_doubles);
	if (!threshold_ns)
		threshold_ns = find_threshold(durations, region->count);
	while (fast < region->count && !(durations[fast] >= threshold_ns))
		fast++;
	*analysis = (struct analysis){
		.threshold_ns = threshold_ns,
		.calls = { [FAST] = fast, [SLOW] = region->count - fast },
		.median_ns = { [FAST] = median(durations, fast),
			       [SLOW] = median(durations + fast, region->count - fast) },
	};
	free(durations);
	for (size_t i = 0; i < calls->event_count; i++)
		analysis->ranking[i] = compare_event(calls, region, analysis, i);
	qsort(analysis->ranking, calls->event_count, sizeof(struct difference),
	      compare_differences);
}
