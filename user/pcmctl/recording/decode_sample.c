// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>

#include "decode.h"

static void take_quality(const struct decoder *decoder, struct payload *payload, uint8_t tag,
			 struct pcmon_value *value)
{
	if (tag & CELL_COVERAGE)
		value->coverage = take_double(payload);
	if (tag & CELL_STATE) {
		uint8_t status = take8(payload);

		/* One that a later minor version has added vouches for nothing. */
		value->status =
			status < PCMON_STATUS_UNAVAILABLE ? status : PCMON_STATUS_UNAVAILABLE;
		value->flags = take32(payload);
		value->reason = take_phrase(decoder, payload);
	}
	payload_require(payload,
			tag < 2 * CELL_STATE && value->coverage >= 0 && value->coverage <= 1);
}

static void take_spans(const struct decoder *decoder, struct payload *payload)
{
	for (struct slot *slot = decoder->slots.first; slot < decoder->slots.end; slot++)
		if (slot_is_multiplexed(slot))
			slot->cell->span_ns = (uint64_t)take32(payload) * SPAN_UNIT_NS;
}

static void take_cells(const struct decoder *decoder, struct payload *payload)
{
	bool multiplexed = false;

	for (struct slot *slot = decoder->slots.first; slot < decoder->slots.end; slot++) {
		struct pcmon_value *value = &slot->cell->value;
		uint8_t tag = take8(payload);
		double number = slot->last.value;

		if (tag & CELL_VALUE)
			number = take_double(payload);
		else if (tag & CELL_AS_ABOVE)
			number = *slot->above;
		if (tag >= CELL_COVERAGE)
			take_quality(decoder, payload, tag, &slot->last);
		*value = slot->last;
		slot->cell->span_ns = 0;
		multiplexed |= slot_is_multiplexed(slot);
		slot->last.value = number;
		value->value = slot->last.status == PCMON_STATUS_UNAVAILABLE ? NAN : number;
		if (!isfinite(number))
			pcmon_value_degrade(value, PCMON_STATUS_UNAVAILABLE,
					    "what was recorded is not a number");
	}
	/* A sample of version 1.0 ends after its cells. */
	if (multiplexed && payload->at < payload->end)
		take_spans(decoder, payload);
}

/* Rates never overlap, so a reader can take the samples as sorted. */
static void finish_sample(struct decoder *decoder, struct payload *payload)
{
	const struct frame *frame = &decoder->frame;

	payload_require(payload, frame->start_ns <= frame->end_ns && frame->end_ns <= INT64_MAX);
	decoder->continuable = !frame->totals;
	if (!frame->totals) {
		payload_require(payload, frame->start_ns >= decoder->rates_end_ns);
		decoder->rates_end_ns = frame->end_ns;
	}
	take_cells(decoder, payload);
}

void decode_sample(struct decoder *decoder, struct payload *payload)
{
	struct frame *frame = &decoder->frame;
	uint8_t kind;

	if (!payload_require(payload, decoder->has_layout))
		return;
	frame->start_ns = take64(payload);
	frame->end_ns = take64(payload);
	frame->unix_ns = take64(payload);
	frame->lost = take64(payload);
	frame->flags = take32(payload);
	kind = take8(payload);
	frame->totals = kind & SAMPLE_TOTALS;
	if (kind & SAMPLE_STANDS_ALONE)
		slots_reset(&decoder->slots);
	for (size_t i = 0; i < frame->row_count; i++)
		frame->rows[i]->shown = take8(payload);
	finish_sample(decoder, payload);
}

void decode_next_sample(struct decoder *decoder, struct payload *payload)
{
	struct frame *frame = &decoder->frame;
	uint32_t duration_ns = take32(payload);

	if (!payload_require(payload, decoder->continuable))
		return;
	frame->start_ns = frame->end_ns;
	frame->end_ns += duration_ns;
	frame->unix_ns += duration_ns;
	frame->lost = 0;
	finish_sample(decoder, payload);
}
