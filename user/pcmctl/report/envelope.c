// SPDX-License-Identifier: GPL-2.0-only
/*
 * Groups samples into the points of the HTML page's plots. A focus is a sample around which full
 * detail is kept: the first, the highest or the last sample of a listed burst.
 */
#include "envelope.h"
#include "util/memory.h"

#define BUDGET_BYTES 3000000 /* The most that all points may take. It is 4 MB in base64. */
#define TIME_BYTES (2 * sizeof(double) + 2 * sizeof(uint32_t))
#define VALUE_BYTES (3 * sizeof(float) + 1)
#define MIN_RADIUS 4

/**
 * struct builder - the state while the envelopes are built
 * @stats: The recording's statistics.
 * @envelopes: The result.
 * @by_id: The envelope of each series, by its id, or NULL if it has none.
 * @id_count: The length of @by_id.
 * @capacity: How many points the arrays have room for.
 * @samples_per_point: How many samples make one point, away from the foci.
 * @foci: The positions of the foci in the recording, ascending.
 * @focus_count: How many those are.
 * @next_focus: The index of the first focus that the pass has not left behind.
 * @radius: How many samples on each side of a focus get a point each.
 * @point_is_full: The next sample starts a new point.
 * @keeps_breaks: There is room to start a new point wherever the recording leaves time out.
 * @end_ns: The end of the latest sample.
 */
struct builder {
	struct stats *stats;
	struct envelopes *envelopes;
	struct envelope **by_id;
	size_t id_count, capacity;
	uint64_t samples_per_point;
	uint64_t *foci;
	size_t focus_count, next_focus;
	uint64_t radius;
	bool point_is_full, keeps_breaks;
	uint64_t end_ns;
};

static int compare_positions(const void *one, const void *other)
{
	uint64_t left = *(const uint64_t *)one, right = *(const uint64_t *)other;

	return (left > right) - (left < right);
}

/* Chooses the foci, from the largest bursts down, and the radius at which they use up @points. */
static void choose_foci(struct builder *builder, size_t points)
{
	size_t count = builder->envelopes->count, most = points / (2 * MIN_RADIUS + 2);
	uint64_t *foci = allocate(count * LISTED_BURSTS * 3, sizeof(*foci));
	size_t found = 0;

	for (size_t rank = 0; rank < LISTED_BURSTS; rank++) {
		for (size_t i = 0; i < count && found + 3 <= most; i++) {
			const struct bursts *bursts = &builder->stats->listed[i]->bursts;

			if (rank >= bursts->count)
				continue;
			foci[found++] = bursts->largest[rank].first_sample;
			foci[found++] = bursts->largest[rank].peak_sample;
			foci[found++] = bursts->largest[rank].last_sample;
		}
	}
	qsort(foci, found, sizeof(*foci), compare_positions);
	builder->foci = foci;
	builder->focus_count = found;
	/*
	 * A focus costs 2 * radius + 1 points, and one more because it cuts short the point before.
	 */
	builder->radius = found ? (points / found - 2) / 2 : 0;
}

/* Divides the points that fit in BUDGET_BYTES between the foci and the rest of the recording. */
static void divide_points(struct builder *builder)
{
	uint64_t samples = builder->stats->samples;
	size_t points = BUDGET_BYTES / (TIME_BYTES + builder->envelopes->count * VALUE_BYTES);
	size_t coarse = points;

	if (samples > points) {
		choose_foci(builder, points / 3);
		coarse -= builder->focus_count ? points / 3 : 0;
	}
	builder->keeps_breaks = samples <= points || builder->stats->breaks < coarse;
	if (samples > points && builder->keeps_breaks)
		coarse -= builder->stats->breaks;
	builder->samples_per_point = (samples + coarse - 1) / coarse;
	builder->capacity = points + 1;
}

static bool is_in_focus(struct builder *builder, uint64_t position)
{
	while (builder->next_focus < builder->focus_count &&
	       builder->foci[builder->next_focus] + builder->radius < position)
		builder->next_focus++;
	return builder->next_focus < builder->focus_count &&
	       builder->foci[builder->next_focus] <= position + builder->radius;
}

static void begin_point(struct builder *builder, const struct frame *frame)
{
	struct envelopes *envelopes = builder->envelopes;
	size_t point = envelopes->point_count++;

	envelopes->start[point] = stats_seconds(builder->stats, frame->start_ns);
	for (size_t i = 0; i < envelopes->count; i++) {
		struct envelope *envelope = &envelopes->items[i];

		envelope->least[point] = envelope->mean[point] = envelope->most[point] = NAN;
		envelope->amount = envelope->seconds = 0;
	}
}

static void add_value(struct envelope *envelope, size_t point, const struct pcmon_value *value,
		      double seconds)
{
	enum pcmon_status status = status_of(value);
	float level = (float)value->value;

	envelope->statuses[point] |= 1 << status;
	if (!is_usable(status))
		return;
	if (!(envelope->least[point] <= level))
		envelope->least[point] = level;
	if (!(envelope->most[point] >= level))
		envelope->most[point] = level;
	envelope->amount += value->value * seconds;
	envelope->seconds += seconds;
	envelope->mean[point] = (float)(envelope->amount / envelope->seconds);
}

static int take_sample(void *context, const struct frame *frame)
{
	struct builder *builder = context;
	const struct stats *stats = builder->stats;
	struct envelopes *envelopes = builder->envelopes;
	bool in_focus = is_in_focus(builder, stats->position);
	size_t point;

	builder->point_is_full |= builder->keeps_breaks && frame->start_ns != builder->end_ns;
	builder->end_ns = frame->end_ns;
	if ((builder->point_is_full || in_focus) && envelopes->point_count < builder->capacity)
		begin_point(builder, frame);
	point = envelopes->point_count - 1;
	envelopes->end[point] = stats_seconds(stats, frame->end_ns);
	if (__builtin_add_overflow(envelopes->lost[point], frame->lost, &envelopes->lost[point]))
		envelopes->lost[point] = UINT32_MAX;
	builder->point_is_full =
		++envelopes->samples[point] >= builder->samples_per_point || in_focus;
	for (size_t i = 0; i < stats->cell_count; i++) {
		const struct pcmon_value *value = bound_value(&stats->cells[i], frame);
		size_t id = stats->cells[i].series->id;

		if (id < builder->id_count && builder->by_id[id])
			add_value(builder->by_id[id], point, value, frame_seconds(frame));
	}
	return 0;
}

int envelopes_build(struct stats *stats, struct envelopes *envelopes)
{
	struct builder builder = {
		.stats = stats,
		.envelopes = envelopes,
		.point_is_full = true,
		.id_count = stats->row_count * stats->metric_count,
	};
	int status;

	envelopes->count =
		stats->listed_count < MAX_ENVELOPES ? stats->listed_count : MAX_ENVELOPES;
	divide_points(&builder);
	builder.by_id = allocate(builder.id_count, sizeof(void *));
	envelopes->start = allocate(builder.capacity, sizeof(double));
	envelopes->end = allocate(builder.capacity, sizeof(double));
	envelopes->samples = allocate(builder.capacity, sizeof(uint32_t));
	envelopes->lost = allocate(builder.capacity, sizeof(uint32_t));
	envelopes->items = allocate(envelopes->count, sizeof(struct envelope));
	for (size_t i = 0; i < envelopes->count; i++) {
		struct envelope *envelope = &envelopes->items[i];

		envelope->least = allocate(builder.capacity, sizeof(float));
		envelope->mean = allocate(builder.capacity, sizeof(float));
		envelope->most = allocate(builder.capacity, sizeof(float));
		envelope->statuses = allocate(builder.capacity, 1);
		builder.by_id[stats->listed[i]->id] = envelope;
	}
	status = stats_scan(stats, take_sample, &builder);
	free(builder.by_id);
	free(builder.foci);
	return status;
}

void envelopes_release(struct envelopes *envelopes)
{
	for (size_t i = 0; i < envelopes->count; i++) {
		free(envelopes->items[i].least);
		free(envelopes->items[i].mean);
		free(envelopes->items[i].most);
		free(envelopes->items[i].statuses);
	}
	free(envelopes->items);
	free(envelopes->start);
	free(envelopes->end);
	free(envelopes->samples);
	free(envelopes->lost);
}
