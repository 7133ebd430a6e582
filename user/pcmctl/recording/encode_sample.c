// SPDX-License-Identifier: GPL-2.0-only
/*
 * Encodes any sample, including those that the fast path in encode_sample.h cannot. Only what has
 * changed since the previous sample is stored.
 */
#include "encode_sample.h"

/* Stores what a CHUNK_SAMPLE has before its cells. Returns the next byte to write. */
static char *add_sample_header(struct encoder *encoder, const struct frame *frame, bool standalone,
			       char *to)
{
	to = store64(to, frame->start_ns);
	to = store64(to, frame->end_ns);
	to = store64(to, frame->unix_ns);
	to = store64(to, frame->lost);
	to = store32(to, frame->flags);
	*to++ = (char)((frame->totals ? SAMPLE_TOTALS : 0) | (standalone ? SAMPLE_STANDALONE : 0));
	for (size_t i = 0; i < frame->row_count; i++) {
		encoder->shown[i] = frame->rows[i]->shown;
		*to++ = (char)encoder->shown[i];
	}
	encoder->continuable = !frame->totals;
	encoder->flags = frame->flags;
	encoder->wall_offset_ns = frame->unix_ns - frame->end_ns;
	if (standalone)
		slots_reset(&encoder->slots);
	return to;
}

static char *add_cell(struct encoder *encoder, struct slot *slot, char *tag)
{
	const struct pcmon_value *value = &slot->cell->value;
	char *to = store_value(tag, slot);

	if (!slot_keeps_coverage(slot)) {
		*tag |= CELL_COVERAGE;
		to = store64(to, bits_of(&value->coverage));
	}
	if (!slot_keeps_state(slot)) {
		*tag |= CELL_STATE;
		*to++ = (char)value->status;
		to = store32(to, value->flags);
		to = store16(to, encode_phrase(encoder, value->reason));
	}
	if (*tag >= CELL_COVERAGE) {
		slot->last = *value;
		encoder->only_values_changed = false;
	}
	return to;
}

/* Stores the span of each multiplexed cell. One that is too long is stored as 0, for unknown. */
static char *add_spans(struct encoder *encoder, char *to)
{
	for (struct slot *slot = encoder->slots.first; slot != encoder->slots.end; slot++) {
		uint64_t span = (slot->cell->span_ns + SPAN_UNIT_NS / 2) / SPAN_UNIT_NS;

		if (!slot_is_multiplexed(slot))
			continue;
		to = store32(to, span <= UINT32_MAX ? (uint32_t)span : 0);
		encoder->only_values_changed = false;
	}
	return to;
}

void encode_sample(struct encoder *encoder, const struct frame *frame, bool standalone)
{
	struct text *text = &encoder->chunks;
	bool follows;
	char *to;

	if (text->capacity - text->length <= encoder->max_sample_size)
		text_grow(text, encoder->max_sample_size);
	to = text->data + text->length + HEAD_SIZE;
	standalone |= encoder->slots_invalid;
	follows = !standalone && encoder->continuable && sample_continues(encoder, frame);
	to = follows ? store32(to, (uint32_t)(frame->end_ns - frame->start_ns)) :
		       add_sample_header(encoder, frame, standalone, to);
	encoder->end_ns = frame->end_ns;
	encoder->slots_invalid = false;
	encoder->only_values_changed = !frame->totals;
	for (struct slot *slot = encoder->slots.first, *end = encoder->slots.end; slot != end;
	     slot++)
		to = add_cell(encoder, slot, to);
	to = add_spans(encoder, to);
	end_sample(text, follows ? CHUNK_NEXT_SAMPLE : CHUNK_SAMPLE, to);
}
