// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 * Decodes a subscription's messages. The series of a sample go to sample.c, which pairs them with
 * their previous figures.
 */
#include "netlink/schemas.h"
#include "netlink/stream.h"

/* The reply to PCMON_CMD_SUBSCRIBE. */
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

/* The attributes that every part of a sample has, besides its share of the series. */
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
	[PCMON_A_SERIES_ABOVE] = FIELD(series_item, peaks.above.counted_ns),
	[PCMON_A_SERIES_THRESHOLD] = FIELD(series_item, peaks.threshold),
	[PCMON_A_SERIES_UNSCHEDULED] = FIELD(series_item, series.unscheduled_ns),
	[PCMON_A_SERIES_DISTURBANCE] = FIELD(series_item, series.disturbance),
	[PCMON_A_SERIES_ABOVE_ESTIMATE] = FIELD(series_item, peaks.above.estimate_ns),
};

static const struct schema series_schema = {
	SCHEMA(series_item, series_fields),
	.required = BIT(PCMON_A_SERIES_REQUEST) | BIT(PCMON_A_SERIES_NODE) |
		    BIT(PCMON_A_SERIES_COUNTERS) | BIT(PCMON_A_SERIES_COUNT) |
		    BIT(PCMON_A_SERIES_ESTIMATE) | BIT(PCMON_A_SERIES_WANTED) |
		    BIT(PCMON_A_SERIES_COUNTED),
};

/* PCMON_CMD_END. */
struct end {
	uint64_t subscription;
	uint32_t cause;
};

static const struct wire_field end_fields[] = {
	[PCMON_A_END_SUBSCRIPTION] = FIELD(end, subscription),
	[PCMON_A_END_CAUSE] = FIELD(end, cause),
};

static const struct schema end_schema = { SCHEMA(end, end_fields) };

int stream_start(struct stream *stream, struct span attributes, const struct backend_config *config,
		 struct sample_builder *builder)
{
	struct reply reply = { 0 };
	int error = wire_parse(&reply_schema, attributes, &reply, NULL);

	if (error)
		return error;
	*stream = (struct stream){
		.config = config,
		.builder = builder,
		.id = reply.id,
		.instance = reply.instance,
		.resolution_ns = reply.resolution_ns,
		.delay_ns = reply.delay_ns,
	};
	sample_builder_init(builder, reply.start_ns, reply.generation);
	return 0;
}

static int decode_series(struct stream *stream, struct span attributes)
{
	struct series_item *item = sample_add_series(stream->builder, stream->resolution_ns);
	uint64_t present;
	int error;

	if (!item)
		return pcmon_fail_memory();
	error = wire_parse_ordered(&series_schema, PCMON_A_SERIES_DISTURBED, attributes, item,
				   &present);
	if (error)
		return error;
	if (item->series.request >= stream->config->request_count || !item->series.counters)
		return pcmon_fail_malformed();
	if (present & BIT(PCMON_A_SERIES_PEAK))
		item->series.resolution_ns = stream->resolution_ns;
	return 0;
}

/* Adds the part's series to the sample, and finds its deltas if it has any. */
static int decode_contents(struct stream *stream, const struct part *part, struct span attributes,
			   struct span *deltas)
{
	struct span payload;
	int type;

	while ((type = wire_next_attribute(&attributes, &payload)) > 0) {
		if (type == PCMON_A_SAMPLE_SERIES) {
			int error;

			do
				error = decode_series(stream, payload);
			while (!error && wire_next_alike(&attributes, &payload));
			if (error)
				return error;
		} else if (type == PCMON_A_SAMPLE_STEPS) {
			*deltas = payload;
		}
	}
	if (type < 0)
		return type;
	/* Only a sample of one part may have deltas, and each delta must cover all its series. */
	if (deltas->size &&
	    (part->count != 1 || deltas->size % sample_delta_size(stream->builder->incoming.count)))
		return pcmon_fail_malformed();
	return 0;
}

static int finish_sample(struct stream *stream, const struct part *part, struct span deltas)
{
	struct sample_builder *builder = stream->builder;
	const struct sample_header header = {
		.sequence = part->sequence,
		.end_ns = part->time_ns,
		.period_ns = part->period_ns,
		.resolution_ns = part->resolution_ns,
		.generation = part->generation,
		.flags = part->flags,
		.requested = stream->awaits_answer && part->answered == stream->samples_requested,
	};
	int error = sample_finish(builder, &header);

	if (error)
		return error;
	if (header.requested)
		stream->awaits_answer = false;
	builder->deltas = (const void *)deltas.data;
	builder->delta_count = deltas.size / sample_delta_size(builder->sample.series_count);
	return 1;
}

static int decode_part(struct stream *stream, struct span attributes)
{
	/* An older module does not say which sample answers a request. The next one then does. */
	struct part part = { .answered = stream->samples_requested };
	struct span deltas = { 0 };
	int error = wire_parse_ordered(&part_schema, PCMON_A_SAMPLE_FLAGS, attributes, &part, NULL);

	if (error)
		return error;
	if (part.subscription != stream->id || part.instance != stream->instance ||
	    part.sequence <= stream->builder->sample.sequence)
		return 0;
	if (!part.number) {
		stream->partial_sequence = part.sequence;
		stream->next_part = 0;
		sample_begin(stream->builder);
	}
	/* A sample that lacks a part is dropped, and the next one reports it as lost. */
	if (part.sequence != stream->partial_sequence || part.number != stream->next_part)
		return 0;
	error = decode_contents(stream, &part, attributes, &deltas);
	if (error) {
		stream->partial_sequence = 0;
		return error;
	}
	if (++stream->next_part != part.count)
		return 0;
	return finish_sample(stream, &part, deltas);
}

static int decode_link_change(const struct stream *stream, struct span attributes)
{
	const struct backend_config *config = stream->config;
	struct pcmon_link_change change = { 0 };
	int error = wire_parse(&link_change_schema, attributes, &change, &change.present);

	if (error)
		return error;
	if (config->link_handler && change.subscription == stream->id)
		config->link_handler(config->link_context, &change);
	return 0;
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

static int decode_end(struct stream *stream, struct span attributes)
{
	struct end end = { 0 };
	int error = wire_parse(&end_schema, attributes, &end, NULL);

	if (error)
		return error;
	if (end.subscription != stream->id)
		return 0;
	stream->ended = true;
	stream->end_cause = end.cause;
	return stream_fail_ended(stream);
}

int stream_decode(struct stream *stream, const struct message *message)
{
	switch (message->command) {
	case PCMON_CMD_SAMPLE:
		return decode_part(stream, message->attributes);
	case PCMON_CMD_LINK:
		return decode_link_change(stream, message->attributes);
	case PCMON_CMD_END:
		return decode_end(stream, message->attributes);
	default:
		return 0;
	}
}
