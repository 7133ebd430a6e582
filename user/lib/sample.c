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

bool series_set_grow(struct series_set *set)
{
	size_t capacity = 2 * (set->capacity + 1);
	struct series_item *items = reallocarray(set->items, capacity, sizeof(*items));

	if (!items)
		return false;
	set->items = items;
	set->capacity = capacity;
	return true;
}

/*
 * Whether @series carries on from @old. A series' times never fall. If they have, the series
 * vanished and came back while samples were lost, and it counts as a new one.
 */
static bool continues(const struct pcmon_series *series, const struct pcmon_series *old)
{
	return old->node == series->node && old->request == series->request &&
	       old->now.wanted_ns <= series->now.wanted_ns;
}

/* Finds @series in the previous sample. It has seldom moved far from its own @position. */
static const struct series_item *find_previous(const struct series_set *previous,
					       const struct pcmon_series *series, size_t position)
{
	for (size_t tried = 0; tried < previous->count; tried++, position++) {
		if (position >= previous->count)
			position = 0;
		if (continues(series, &previous->items[position].series))
			return &previous->items[position];
	}
	return NULL;
}

static void attach_peaks(struct series_item *item, const struct pcmon_peak_state *old)
{
	if (!item->series.resolution_ns)
		return;
	peaks_carry_on(&item->peaks, old);
	item->series.peak_state = &item->peaks;
}

static inline void carry_on(struct series_item *item, const struct series_item *old,
			    uint64_t elapsed_ns)
{
	item->series.before = old->series.now;
	item->series.unscheduled_before_ns = old->series.unscheduled_ns;
	item->series.age_ns = old->series.age_ns + elapsed_ns;
	attach_peaks(item, &old->peaks);
}

static void start_anew(struct series_item *item, uint64_t age_ns)
{
	item->series.before = (struct pcmon_figures){ 0 };
	item->series.unscheduled_before_ns = 0;
	item->series.age_ns = age_ns;
	attach_peaks(item, NULL);
}

/* Pairs the series up to the first that is new or has moved, which is usually all of them. */
static size_t pair_in_place(const struct series_set *incoming, const struct series_set *previous,
			    uint64_t elapsed_ns)
{
	size_t count = incoming->count < previous->count ? incoming->count : previous->count;
	const struct series_item *old = previous->items;
	struct series_item *item = incoming->items;
	size_t i;

	for (i = 0; i < count && continues(&item->series, &old->series); i++)
		carry_on(item++, old++, elapsed_ns);
	return i;
}

/* Returns whether any series appeared, vanished or moved. */
static bool pair_series(struct sample_builder *builder, const struct sample_header *header)
{
	struct pcmon_sample *sample = &builder->sample;
	const struct series_set *previous = &builder->current, *incoming = &builder->incoming;
	uint64_t elapsed_ns = header->end_ns - sample->end_ns;
	/* Unless the topology changed, the first sample's series began with the subscription. */
	bool from_origin = !sample->sequence && header->generation == builder->first_generation;
	size_t in_place = pair_in_place(incoming, previous, elapsed_ns), kept = in_place;

	for (size_t i = in_place; i < incoming->count; i++) {
		struct series_item *item = &incoming->items[i];
		const struct pcmon_series *series = &item->series;
		const struct series_item *old = find_previous(previous, series, i);

		if (old) {
			carry_on(item, old, elapsed_ns);
			kept++;
		} else {
			start_anew(item, from_origin ? elapsed_ns :
						       series->now.wanted_ns / series->counters);
		}
	}
	sample->vanished = previous->count > kept ? previous->count - kept : 0;
	return !sample->sequence || in_place < incoming->count || sample->vanished;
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
