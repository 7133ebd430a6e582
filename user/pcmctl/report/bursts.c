// SPDX-License-Identifier: GPL-2.0-only
/* Chooses each series' threshold, and finds its bursts in one pass over the recording. */
#include "bursts.h"
#include "util/message.h"
#include "util/parse.h"

#define TIMES_MEDIAN 2
#define SHARE_OF_PEAK 0.25
#define MIN_SHARE_OF_LINK 0.01
#define MAX_SHARE_OF_LINK 0.8

bool threshold_parse(const char *word, struct threshold *threshold)
{
	const char *sign = strrchr(word, '=');

	if (!sign)
		sign = strrchr(word, '>'); /* This is accepted too, as in a trigger. */
	*threshold = (struct threshold){
		.word = word,
		.name_length = sign ? sign - word : 0,
		.share = strchr(sign ?: word, '%'),
	};
	while (threshold->name_length && word[threshold->name_length - 1] == ' ')
		threshold->name_length--;
	if (sign && !threshold->name_length)
		return false;
	if (!parse_quantity(sign ? sign + 1 + strspn(sign + 1, " ") : word, &threshold->value))
		return false;
	/* A small bare number is refused, because it was probably meant as a share. */
	return sign || threshold->share || threshold->value == 0 ||
	       threshold->value > MAX_BARE_PERCENT;
}

/*
 * The default threshold of a rate is well above its median, and not negligible beside its peak or
 * its link's capacity. Other metrics, such as ratios, have none.
 */
static struct burst_threshold default_threshold(const struct series *series)
{
	double rate = fmax(TIMES_MEDIAN * histogram_percentile(&series->histogram, 0.5),
			   SHARE_OF_PEAK * series->histogram.most);

	if (!series->metric->amount_unit)
		return (struct burst_threshold){ .rate = INFINITY };
	if (series_capacity(series) == 0)
		return (struct burst_threshold){ .rate = rate };
	return (struct burst_threshold){
		.rate = rate,
		.min_share = MIN_SHARE_OF_LINK,
		.max_share = MAX_SHARE_OF_LINK,
	};
}

double bursts_threshold(const struct series *series, double capacity)
{
	const struct burst_threshold *threshold = &series->bursts.threshold;

	if (threshold->max_share == 0)
		return threshold->rate;
	if (capacity == 0)
		capacity = series->row_stats->link.capacity;
	if (threshold->rate > threshold->max_share * capacity)
		return threshold->max_share * capacity;
	if (threshold->rate < threshold->min_share * capacity)
		return threshold->min_share * capacity;
	return threshold->rate;
}

static bool selects_metric(const struct threshold *given, const struct metric *metric)
{
	if (!given->name_length)
		return strcmp(metric->unit, "B/s") == 0 && metric->amount_unit;
	return strlen(metric->name) == given->name_length &&
	       strncmp(metric->name, given->word, given->name_length) == 0;
}

/* Sets the threshold of @series if @given applies to it. Returns whether it applies. */
static bool apply(const struct threshold *given, struct series *series)
{
	const struct metric *metric = series->metric;
	bool of_link = given->share && strcmp(metric->unit, UNIT_RATIO) != 0;
	struct burst_threshold threshold = { .rate = given->value };

	if (!selects_metric(given, metric))
		return false;
	if (series->visibility == SERIES_ABSENT || (of_link && series_capacity(series) == 0))
		return false;
	if (of_link)
		threshold = (struct burst_threshold){ .min_share = given->value,
						      .max_share = given->value };
	if (series->visibility == SERIES_LISTED) {
		series->bursts.threshold = threshold;
		series->bursts.is_asked_for = true;
		series->bursts.is_named |= given->name_length != 0;
	}
	return true;
}

/* Explains that @given applies to no series, and lists the recorded metrics. */
static int refuse(const struct stats *stats, const struct threshold *given)
{
	struct text names = { 0 };

	for (size_t i = 0; i < stats->metric_count; i++) {
		for (size_t s = 0; s < stats->row_count; s++) {
			if (stats->rows[s]->series[i].visibility != SERIES_ABSENT) {
				text_printf(&names, " %s", stats->metrics[i].name);
				break;
			}
		}
	}
	fail_usage(
		"--threshold '%s' applies to nothing in this recording%s; give METRIC=VALUE for one of:%s",
		given->word,
		given->share ? " (a percentage needs a ratio, or bytes on a link)" : "",
		text_string(&names));
	text_free(&names);
	return EXIT_USAGE;
}

/* A series that is mostly in bursts is taken to be idle between them. */
static double base_of(const struct series *series)
{
	double median = histogram_percentile(&series->histogram, 0.5);

	return median > bursts_threshold(series, 0) ? 0 : median;
}

int bursts_set_thresholds(struct stats *stats, const struct threshold *given, size_t count)
{
	for (size_t i = 0; i < stats->listed_count; i++)
		stats->listed[i]->bursts.threshold = default_threshold(stats->listed[i]);
	for (size_t i = 0; i < count; i++) {
		bool applied = false;

		for (size_t s = 0; s < stats->row_count; s++)
			for (size_t m = 0; m < stats->metric_count; m++)
				applied |= apply(&given[i], &stats->rows[s]->series[m]);
		if (!applied)
			return refuse(stats, &given[i]);
	}
	for (size_t i = 0; i < stats->listed_count; i++)
		stats->listed[i]->bursts.base = base_of(stats->listed[i]);
	return 0;
}

/* The arguments of bursts_find(). */
struct search {
	struct stats *stats;
	int (*found)(void *context, const struct series *series, const struct burst *burst);
	void *context;
};

/* Returns for how long a sample was at the burst's @level, if it was at @base otherwise. */
static double time_at_level(const struct edge_sample *sample, double base, double level)
{
	return (double)sample->length_ns *
	       fmin(fmax((sample->value - base) / (level - base), 0), 1);
}

/*
 * A burst begins and ends within a sample, whose value then lies between the series' usual level and
 * that of the next sample inwards. Returns how far outwards that puts the edge from the boundary of
 * the burst's samples, in ns, and corrects the burst's amount to match.
 */
static int64_t place_edge(struct burst *burst, const struct burst_edge *edge, double base)
{
	double level = edge->inner.value;
	double gained_ns = time_at_level(&edge->outside, base, level);
	double lost_ns = (double)edge->outer.length_ns - time_at_level(&edge->outer, base, level);

	burst->amount += (gained_ns * level - lost_ns * base) / NS_PER_S;
	return llround(gained_ns - lost_ns);
}

/* Only a burst of three samples or more has a sample that is wholly within it. */
static void place_edges(const struct series *series, struct burst *burst)
{
	const struct bursts *bursts = &series->bursts;
	double base = bursts->base;

	if (burst->last_sample - burst->first_sample < 2 || !series->metric->amount_unit)
		return;
	if (bursts->rise.inner.value <= base || bursts->fall.inner.value <= base)
		return;
	burst->start_ns -= place_edge(burst, &bursts->rise, base);
	burst->end_ns += place_edge(burst, &bursts->fall, base);
}

/* Ends the series' open burst: counts it, ranks it among the largest, and reports it. */
static int close_burst(const struct search *search, struct series *series)
{
	struct bursts *bursts = &series->bursts;
	struct burst burst = bursts->open;
	size_t rank = bursts_listed(bursts);

	place_edges(series, &burst);
	for (; rank && bursts->largest[rank - 1].amount < burst.amount; rank--)
		if (rank < LISTED_BURSTS)
			bursts->largest[rank] = bursts->largest[rank - 1];
	if (rank < LISTED_BURSTS)
		bursts->largest[rank] = burst;
	bursts->count++;
	bursts->uncertain |= burst.estimated;
	bursts->ns += burst.end_ns - burst.start_ns;
	bursts->open.end_ns = 0;
	return search->found ? search->found(search->context, series, &burst) : 0;
}

static struct edge_sample edge_sample_of(const struct pcmon_value *value, const struct frame *frame)
{
	return (struct edge_sample){ value->value, frame->end_ns - frame->start_ns };
}

/* Keeps the samples at both ends of the open burst, to which this one is about to be added. */
static void follow_edges(struct bursts *bursts, const struct pcmon_value *value,
			 const struct frame *frame)
{
	struct edge_sample sample = edge_sample_of(value, frame);

	if (!bursts->open.end_ns) {
		bursts->rise = (struct burst_edge){ .outer = sample };
		if (bursts->below_until_ns == frame->start_ns)
			bursts->rise.outside = bursts->below;
	} else if (!bursts->rise.inner.length_ns) {
		bursts->rise.inner = sample;
	}
	bursts->fall = (struct burst_edge){ .outer = sample, .inner = bursts->fall.outer };
}

/*
 * Keeps a sample that is not above the threshold. If it follows a burst, it belongs to that burst's
 * edge, and so to no other.
 */
static void take_below(struct bursts *bursts, const struct pcmon_value *value,
		       const struct frame *frame)
{
	if (bursts->open.end_ns == frame->start_ns) {
		bursts->fall.outside = edge_sample_of(value, frame);
	} else {
		bursts->below = edge_sample_of(value, frame);
		bursts->below_until_ns = frame->end_ns;
	}
}

/* Adds a sample to the open burst, or starts a burst with it. */
static void extend(struct bursts *bursts, const struct pcmon_value *value,
		   const struct frame *frame, uint64_t position)
{
	struct burst *burst = &bursts->open;

	follow_edges(bursts, value, frame);
	if (!burst->end_ns)
		*burst =
			(struct burst){ .start_ns = frame->start_ns,
					.first_sample = position,
					.peak = -INFINITY,
					.estimated = bursts->unusable_until_ns == frame->start_ns };
	if (value->value > burst->peak) {
		burst->peak = value->value;
		burst->peak_sample = position;
	}
	burst->end_ns = frame->end_ns;
	burst->last_sample = position;
	burst->lost += frame->lost;
	burst->amount += value->value * frame_seconds(frame);
	burst->estimated |= value->status == PCMON_STATUS_ESTIMATED;
}

static int take_sample(void *context, const struct frame *frame)
{
	const struct search *search = context;
	const struct stats *stats = search->stats;
	int status = 0;

	for (size_t i = 0; !status && i < stats->cell_count; i++) {
		const struct bound_cell *cell = &stats->cells[i];
		const struct pcmon_value *value = bound_value(cell, frame);
		struct series *series = cell->series;
		struct burst *open = &series->bursts.open;

		/*
		 * A burst next to an unusable sample may have lasted through it, so its edge is
		 * uncertain.
		 */
		if (!is_usable(status_of(value))) {
			open->estimated |= open->end_ns == frame->start_ns;
			series->bursts.unusable_until_ns = frame->end_ns;
			continue;
		}
		if (value->value <=
		    bursts_threshold(series, frame->rows[cell->row]->link.capacity)) {
			take_below(&series->bursts, value, frame);
			continue;
		}
		if (open->end_ns && open->end_ns != frame->start_ns)
			status = close_burst(search, series);
		extend(&series->bursts, value, frame, stats->position);
	}
	return status;
}

int bursts_find(struct stats *stats,
		int (*found)(void *context, const struct series *series, const struct burst *burst),
		void *context)
{
	struct search search = { .stats = stats, .found = found, .context = context };
	int status = stats_scan(stats, take_sample, &search);

	for (size_t i = 0; !status && i < stats->listed_count; i++)
		if (stats->listed[i]->bursts.open.end_ns)
			status = close_burst(&search, stats->listed[i]);
	return status;
}
