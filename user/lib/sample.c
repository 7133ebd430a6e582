// SPDX-License-Identifier: LGPL-2.1-or-later
/* Pairs each series of a new sample with its figures in the previous one. See sample.h. */
#include <stdlib.h>

#include "last_error.h"
#include "sample.h"

void sample_builder_init(struct sample_builder *builder, uint64_t origin_ns, uint32_t generation)
{
	*builder = (struct sample_builder){
		.sample = { .origin_ns = origin_ns, .end_ns = origin_ns },
		.first_generation = generation,
	};
}

void sample_builder_release(struct sample_builder *builder)
{
	free(builder->incoming.items);
	free(builder->current.items);
	free(builder->pointers);
}

void sample_begin(struct sample_builder *builder)
{
	builder->incoming.count = 0;
}

static bool grow(struct series_set *set)
{
	size_t capacity = 2 * (set->capacity + 1);
	struct series_item *items = reallocarray(set->items, capacity, sizeof(*items));

	if (!items)
		return false;
	set->items = items;
	set->capacity = capacity;
	return true;
}

struct series_item *sample_add_series(struct sample_builder *builder, bool with_peaks)
{
	struct series_set *set = &builder->incoming;
	struct series_item *item;

	if (set->count == set->capacity && !grow(set))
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

static bool is_same_series(const struct pcmon_series *one, const struct pcmon_series *other)
{
	return one->node == other->node && one->request == other->request;
}

/* Finds @series in the previous sample. Series seldom move, so its own @position is tried first. */
static const struct series_item *find_previous(const struct series_set *previous,
					       const struct pcmon_series *series, size_t position)
{
	for (size_t tried = 0; tried < previous->count; tried++, position++) {
		const struct series_item *old;

		if (position >= previous->count)
			position = 0;
		old = &previous->items[position];
		if (!is_same_series(&old->series, series))
			continue;
		/*
		 * A series' times never fall. If they have, the series vanished and came back while
		 * samples were lost, and it counts as a new one.
		 */
		return old->series.now.wanted_ns <= series->now.wanted_ns ? old : NULL;
	}
	return NULL;
}

/* Returns whether any series appeared, vanished or moved. */
static bool pair_series(struct sample_builder *builder, const struct sample_header *header)
{
	struct pcmon_sample *sample = &builder->sample;
	const struct series_set previous = builder->current, incoming = builder->incoming;
	uint64_t elapsed_ns = header->end_ns - sample->end_ns;
	/* Unless the topology changed, the first sample's series began with the subscription. */
	bool from_origin = !sample->sequence && header->generation == builder->first_generation;
	bool changed = !sample->sequence;
	size_t kept = 0;

	for (size_t i = 0; i < incoming.count; i++) {
		struct series_item *item = &incoming.items[i];
		struct pcmon_series *series = &item->series;
		const struct series_item *old = find_previous(&previous, series, i);

		if (old) {
			series->before = old->series.now;
			series->unscheduled_before_ns = old->series.unscheduled_ns;
			series->age_ns = old->series.age_ns + elapsed_ns;
			kept++;
		} else {
			series->before = (struct pcmon_figures){ 0 };
			series->unscheduled_before_ns = 0;
			series->age_ns =
				from_origin ? elapsed_ns : series->now.wanted_ns / series->counters;
		}
		if (!old || (size_t)(old - previous.items) != i)
			changed = true;
		if (series->resolution_ns) {
			peaks_carry_on(&item->peaks, old ? &old->peaks : NULL);
			series->peak_state = &item->peaks;
		}
	}
	sample->vanished = previous.count > kept ? previous.count - kept : 0;
	return changed || sample->vanished;
}

int sample_finish(struct sample_builder *builder, const struct sample_header *header)
{
	struct pcmon_sample *sample = &builder->sample;
	struct series_set spare = builder->current;
	size_t count = builder->incoming.count;

	if (pair_series(builder, header)) {
		void *pointers = reallocarray(builder->pointers, count + 1, sizeof(void *));

		if (!pointers)
			return pcmon_fail_memory();
		builder->pointers = pointers;
		sample->layout++;
	}
	builder->current = builder->incoming;
	builder->incoming = spare;
	for (size_t i = 0; i < count; i++)
		builder->pointers[i] = &builder->current.items[i].series;

	sample->series = builder->pointers;
	sample->series_count = count;
	sample->lost = header->sequence - sample->sequence - 1;
	sample->sequence = header->sequence;
	sample->start_ns = sample->end_ns;
	sample->end_ns = header->end_ns;
	sample->period_ns = header->period_ns;
	sample->resolution_ns = header->resolution_ns;
	sample->generation = header->generation;
	sample->flags = header->flags;
	sample->requested = header->requested;
	return 0;
}

void sample_apply_delta(struct sample_builder *builder)
{
	struct pcmon_sample *sample = &builder->sample;
	struct series_item *item = builder->current.items;
	const uint32_t *word = builder->deltas;
	uint32_t elapsed_ns = *word++;

	for (size_t left = builder->current.count; left; left--, item++, word += 2) {
		struct pcmon_series *series = &item->series;

		series->before = series->now;
		series->unscheduled_before_ns = series->unscheduled_ns;
		series->now.count += word[0];
		series->now.estimate += word[0];
		series->now.wanted_ns += word[1];
		series->now.counted_ns += word[1];
		series->age_ns += elapsed_ns;
	}
	builder->deltas = word;
	builder->delta_count--;
	sample->sequence++;
	sample->lost = 0;
	sample->vanished = 0;
	sample->requested = false;
	sample->start_ns = sample->end_ns;
	sample->end_ns += elapsed_ns;
}
