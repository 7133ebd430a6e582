// SPDX-License-Identifier: LGPL-2.1-or-later
/* Puts the parts of samples together, and pairs each series with its previous figures. */
#include <stdlib.h>

#include "internal.h"

struct reply {
	uint64_t id, instance, start_ns, resolution_ns, delay_ns;
	uint32_t generation;
};

static const struct wire_field reply_fields[] = {
	[PCMON_A_SUB_ID] = FIELD(reply, id),
	[PCMON_A_SUB_INSTANCE] = FIELD(reply, instance),
	[PCMON_A_SUB_GENERATION] = FIELD(reply, generation),
	[PCMON_A_SUB_START] = FIELD(reply, start_ns),
	[PCMON_A_SUB_RESOLUTION] = FIELD(reply, resolution_ns),
	[PCMON_A_SUB_DELAY] = FIELD(reply, delay_ns),
};

static const struct schema reply_schema = {
	SCHEMA(reply, reply_fields),
	.required = BIT(PCMON_A_SUB_ID) | BIT(PCMON_A_SUB_INSTANCE) | BIT(PCMON_A_SUB_START),
};

struct part {
	uint64_t subscription, instance, sequence, time_ns, period_ns, resolution_ns;
	uint32_t generation, number, count, flags, answered;
};

static const struct wire_field part_fields[] = {
	[PCMON_A_SAMPLE_SUBSCRIPTION] = FIELD(part, subscription),
	[PCMON_A_SAMPLE_INSTANCE] = FIELD(part, instance),
	[PCMON_A_SAMPLE_GENERATION] = FIELD(part, generation),
	[PCMON_A_SAMPLE_SEQUENCE] = FIELD(part, sequence),
	[PCMON_A_SAMPLE_PART] = FIELD(part, number),
	[PCMON_A_SAMPLE_PARTS] = FIELD(part, count),
	[PCMON_A_SAMPLE_TIME] = FIELD(part, time_ns),
	[PCMON_A_SAMPLE_PERIOD] = FIELD(part, period_ns),
	[PCMON_A_SAMPLE_FLAGS] = FIELD(part, flags),
	[PCMON_A_SAMPLE_RESOLUTION] = FIELD(part, resolution_ns),
	[PCMON_A_SAMPLE_ANSWERED] = FIELD(part, answered),
};

static const struct schema part_schema = {
	SCHEMA(part, part_fields),
	.required = BIT(PCMON_A_SAMPLE_SUBSCRIPTION) | BIT(PCMON_A_SAMPLE_SEQUENCE) |
		    BIT(PCMON_A_SAMPLE_PARTS) | BIT(PCMON_A_SAMPLE_TIME),
};

static const struct wire_field series_fields[] = {
	[PCMON_A_SERIES_REQUEST] = FIELD(series_item, series.request),
	[PCMON_A_SERIES_NODE] = FIELD(series_item, series.node),
	[PCMON_A_SERIES_COUNTERS] = FIELD(series_item, series.counters),
	[PCMON_A_SERIES_COUNT] = FIELD(series_item, series.now.count),
	[PCMON_A_SERIES_ESTIMATE] = FIELD(series_item, series.now.estimate),
	[PCMON_A_SERIES_WANTED] = FIELD(series_item, series.now.wanted_ns),
	[PCMON_A_SERIES_COUNTED] = FIELD(series_item, series.now.counted_ns),
	[PCMON_A_SERIES_DISTURBED] = FIELD(series_item, series.now.disturbed_ns),
	[PCMON_A_SERIES_REASON] = FIELD(series_item, series.reason),
	[PCMON_A_SERIES_LEVEL] = FIELD(series_item, series.level),
	[PCMON_A_SERIES_PEAK] = FIELD(series_item, peaks.latest.count),
	[PCMON_A_SERIES_PEAK_WINDOW] = FIELD(series_item, peaks.latest.length_ns),
	[PCMON_A_SERIES_LONGEST_WINDOW] = FIELD(series_item, peaks.latest.longest_ns),
	[PCMON_A_SERIES_ABOVE] = FIELD(series_item, peaks.above_ns),
	[PCMON_A_SERIES_THRESHOLD] = FIELD(series_item, peaks.threshold),
	[PCMON_A_SERIES_UNSCHEDULED] = FIELD(series_item, series.unscheduled_ns),
	[PCMON_A_SERIES_DISTURBANCE] = FIELD(series_item, series.disturbance),
};

static const struct schema series_schema = {
	SCHEMA(series_item, series_fields),
	.required = BIT(PCMON_A_SERIES_REQUEST) | BIT(PCMON_A_SERIES_NODE) |
		    BIT(PCMON_A_SERIES_COUNTERS) | BIT(PCMON_A_SERIES_COUNT) |
		    BIT(PCMON_A_SERIES_ESTIMATE) | BIT(PCMON_A_SERIES_WANTED) |
		    BIT(PCMON_A_SERIES_COUNTED),
};

struct end {
	uint64_t subscription;
	uint32_t cause;
};

static const struct wire_field end_fields[] = {
	[PCMON_A_END_SUBSCRIPTION] = FIELD(end, subscription),
	[PCMON_A_END_CAUSE] = FIELD(end, cause),
};

static const struct schema end_schema = { SCHEMA(end, end_fields) };

int stream_start(struct stream *stream, struct span attributes, uint32_t request_count)
{
	struct reply reply = { 0 };
	int error = wire_parse(&reply_schema, attributes, &reply, NULL);

	if (error)
		return error;
	*stream = (struct stream){
		.id = reply.id,
		.instance = reply.instance,
		.resolution_ns = reply.resolution_ns,
		.delay_ns = reply.delay_ns,
		.request_count = request_count,
		.first_generation = reply.generation,
		.sample = { .origin_ns = reply.start_ns, .end_ns = reply.start_ns },
	};
	return 0;
}

void stream_release(struct stream *stream)
{
	free(stream->incoming.items);
	free(stream->current.items);
	free(stream->pointers);
}

static int reserve(struct series_set *set, size_t count)
{
	struct series_item *items;

	if (count <= set->capacity)
		return 0;
	items = reallocarray(set->items, 2 * count, sizeof(*items));
	if (!items)
		return pcmon_fail_memory();
	set->items = items;
	set->capacity = 2 * count;
	return 0;
}

static int collect_series(struct stream *stream, struct span attributes, struct span *steps)
{
	struct series_set *set = &stream->incoming;
	struct span nest;
	int type;

	while ((type = wire_next_attribute(&attributes, &nest)) > 0) {
		struct series_item *item;
		uint64_t present;

		if (type == PCMON_A_SAMPLE_STEPS)
			*steps = nest;
		if (type != PCMON_A_SAMPLE_SERIES)
			continue;
		if (reserve(set, set->count + 1))
			return -ENOMEM;
		item = &set->items[set->count++];
		*item = (struct series_item){ 0 };
		if (wire_parse(&series_schema, nest, item, &present) ||
		    item->series.request >= stream->request_count || !item->series.counters)
			return pcmon_fail_malformed();
		if (present & BIT(PCMON_A_SERIES_PEAK))
			item->series.resolution_ns = stream->resolution_ns;
	}
	return type;
}

/* Series seldom move, so the search starts at @hint. */
static const struct series_item *find_previous(const struct series_set *set,
					       const struct pcmon_series *series, size_t hint)
{
	for (size_t tried = 0; tried < set->count; tried++, hint++) {
		const struct series_item *old;

		if (hint >= set->count)
			hint = 0;
		old = &set->items[hint];
		if (old->series.node != series->node || old->series.request != series->request)
			continue;
		/* Times never fall, unless it vanished and came back while samples were lost. */
		return old->series.now.wanted_ns <= series->now.wanted_ns ? old : NULL;
	}
	return NULL;
}

/* Returns whether any series appeared, vanished or moved. */
static bool pair_series(struct stream *stream, const struct part *part)
{
	struct pcmon_sample *sample = &stream->sample;
	bool original = !sample->sequence && part->generation == stream->first_generation;
	bool changed = !sample->sequence;
	size_t kept = 0;

	for (size_t i = 0; i < stream->incoming.count; i++) {
		struct series_item *item = &stream->incoming.items[i];
		struct pcmon_series *series = &item->series;
		const struct series_item *old = find_previous(&stream->current, series, i);

		changed |= !old || (size_t)(old - stream->current.items) != i;
		if (old) {
			series->before = old->series.now;
			series->unscheduled_before_ns = old->series.unscheduled_ns;
			series->age_ns = old->series.age_ns;
			kept++;
		}
		if (series->resolution_ns) {
			peaks_carry_on(&item->peaks, old ? &old->peaks : NULL);
			series->peak_state = &item->peaks;
		}
		if (old || original)
			series->age_ns += part->time_ns - sample->end_ns;
		else
			series->age_ns = series->now.wanted_ns / series->counters;
	}
	sample->vanished = stream->current.count > kept ? stream->current.count - kept : 0;
	return changed || sample->vanished;
}

static void advance_time(struct stream *stream, uint64_t time_ns)
{
	struct pcmon_sample *sample = &stream->sample;

	sample->start_ns = sample->end_ns;
	sample->end_ns = time_ns;
}

static size_t step_size(size_t series_count)
{
	return (1 + 2 * series_count) * sizeof(uint32_t);
}

void stream_step(struct stream *stream)
{
	struct series_item *item = stream->current.items;
	const uint32_t *word = (const void *)stream->steps.data;
	uint32_t elapsed_ns = *word++;

	for (size_t left = stream->current.count; left; left--, item++, word += 2) {
		struct pcmon_series *series = &item->series;

		series->before = series->now;
		series->unscheduled_before_ns = series->unscheduled_ns;
		series->now.count += word[0];
		series->now.estimate += word[0];
		series->now.wanted_ns += word[1];
		series->now.counted_ns += word[1];
		series->age_ns += elapsed_ns;
	}
	stream->steps.data = (const void *)word;
	stream->steps.size -= step_size(stream->current.count);
	stream->sample.sequence++;
	stream->sample.lost = 0;
	stream->sample.vanished = 0;
	stream->sample.requested = false;
	advance_time(stream, stream->sample.end_ns + elapsed_ns);
}

static int complete_sample(struct stream *stream, const struct part *part)
{
	struct pcmon_sample *sample = &stream->sample;
	struct series_set spare = stream->current;
	size_t count = stream->incoming.count;

	if (pair_series(stream, part)) {
		void *pointers = reallocarray(stream->pointers, count + 1, sizeof(void *));

		if (!pointers)
			return pcmon_fail_memory();
		stream->pointers = pointers;
		sample->layout++;
	}
	stream->current = stream->incoming;
	stream->incoming = spare;
	for (size_t i = 0; i < count; i++)
		stream->pointers[i] = &stream->current.items[i].series;

	sample->series = stream->pointers;
	sample->series_count = count;
	sample->lost = part->sequence - sample->sequence - 1;
	sample->sequence = part->sequence;
	sample->resolution_ns = part->resolution_ns;
	sample->period_ns = part->period_ns;
	sample->generation = part->generation;
	sample->flags = part->flags;
	sample->requested = stream->awaits_answer && part->answered == stream->samples_requested;
	if (sample->requested)
		stream->awaits_answer = false;
	advance_time(stream, part->time_ns);
	return 1;
}

static int feed_part(struct stream *stream, struct span attributes)
{
	/* If the module does not say which sample answers a request, the next one has to do. */
	struct part part = { .answered = stream->samples_requested };
	struct span steps = { 0 };
	int error = wire_parse(&part_schema, attributes, &part, NULL);

	if (error)
		return error;
	if (part.subscription != stream->id || part.instance != stream->instance ||
	    part.sequence <= stream->sample.sequence)
		return 0;
	if (!part.number) {
		stream->partial_sequence = part.sequence;
		stream->next_part = 0;
		stream->incoming.count = 0;
	}
	/* A sample with a part missing is dropped whole, and the next one counts it as lost. */
	if (part.sequence != stream->partial_sequence || part.number != stream->next_part)
		return 0;
	error = collect_series(stream, attributes, &steps);
	if (!error && steps.size &&
	    (part.count != 1 || steps.size % step_size(stream->incoming.count)))
		error = pcmon_fail_malformed();
	if (error) {
		stream->partial_sequence = 0;
		return error;
	}
	if (++stream->next_part != part.count)
		return 0;
	error = complete_sample(stream, &part);
	if (error > 0)
		stream->steps = steps;
	return error;
}

int stream_fail_ended(const struct stream *stream)
{
	if (stream->end_cause == PCMON_END_UNLOAD)
		return pcmon_fail(ESHUTDOWN, "the pcmon module was unloaded");
	if (stream->end_cause == PCMON_END_NO_MEMORY)
		return pcmon_fail(ESHUTDOWN,
				  "the pcmon module lacked memory or counters for a new topology");
	return pcmon_fail(ESHUTDOWN, "the pcmon module ended the subscription (cause %u)",
			  stream->end_cause);
}

int stream_feed(struct stream *stream, const struct message *message)
{
	struct end end = { 0 };
	int error;

	if (message->command == PCMON_CMD_SAMPLE)
		return feed_part(stream, message->attributes);
	if (message->command != PCMON_CMD_END)
		return 0;
	error = wire_parse(&end_schema, message->attributes, &end, NULL);
	if (error || end.subscription != stream->id)
		return error;
	stream->ended = true;
	stream->end_cause = end.cause;
	return stream_fail_ended(stream);
}
