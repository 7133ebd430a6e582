/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Builds the struct pcmon_sample that a reader sees, from the cumulative figures of any backend.
 *
 * For each sample a backend calls sample_begin(), then sample_add_series() for every series, then
 * sample_finish(). The previous sample stays intact until sample_finish(), so the backend may
 * abandon a sample by beginning another.
 */
#ifndef PCMON_SAMPLE_H
#define PCMON_SAMPLE_H

#include "pcmon.h"
#include "series_peaks.h"

struct series_item {
	struct pcmon_series series;
	struct pcmon_peak_state peaks; /* valid only if series.resolution_ns is set */
};

struct series_set {
	struct series_item *items;
	size_t count, capacity;
};

struct sample_builder {
	struct pcmon_sample sample; /* the latest finished sample */
	struct series_set current; /* the series of @sample */
	struct series_set incoming; /* the series of the sample that is being built */
	const struct pcmon_series **pointers; /* the array behind sample.series */
	uint32_t first_generation; /* the topology's generation when the subscription began */
	/*
	 * Batched samples that follow @sample and are still unread. A backend may set these after
	 * sample_finish(), and keeps the memory valid until its next read(). A delta is the time
	 * since the sample before it, then a count and a time for each series. All are exact.
	 */
	const uint32_t *deltas;
	size_t delta_count;
};

/* What a backend says about a sample as a whole. The members are those of struct pcmon_sample. */
struct sample_header {
	uint64_t sequence, end_ns, period_ns, resolution_ns;
	uint32_t generation, flags;
	bool requested;
};

void sample_builder_init(struct sample_builder *builder, uint64_t origin_ns, uint32_t generation);
void sample_builder_release(struct sample_builder *builder);

/* Makes room for more items. Returns false if memory is short. */
bool series_set_grow(struct series_set *set);

void sample_begin(struct sample_builder *builder);

/*
 * Appends a series for the backend to fill in, or returns NULL if memory is short. The backend must
 * set request, node, counters and @now, except for now.disturbed_ns. The other inputs start at
 * zero. The peak state does so only if @with_peaks is set.
 */
static inline struct series_item *sample_add_series(struct sample_builder *builder, bool with_peaks)
{
	struct series_set *set = &builder->incoming;
	struct series_item *item;

	if (set->count == set->capacity && !series_set_grow(set))
		return NULL;
	/* This runs for every series of every sample, so it clears only what may be left unset. */
	item = &set->items[set->count++];
	item->series.now.disturbed_ns = 0;
	item->series.reason = PCMON_REASON_NONE;
	item->series.level = 0;
	item->series.resolution_ns = 0;
	item->series.peak_state = NULL;
	item->series.unscheduled_ns = 0;
	item->series.disturbance = PCMON_REASON_NONE;
	if (with_peaks)
		item->peaks = (struct pcmon_peak_state){ 0 };
	return item;
}

/* Pairs each new series with its previous figures, and makes the result builder->sample. */
int sample_finish(struct sample_builder *builder, const struct sample_header *header);

/* The size in bytes of one delta. */
static inline size_t sample_delta_size(size_t series_count)
{
	return (1 + 2 * series_count) * sizeof(uint32_t);
}

/* Advances builder->sample by the next delta. There must be one. */
void sample_apply_delta(struct sample_builder *builder);

#endif
