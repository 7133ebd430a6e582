// SPDX-License-Identifier: GPL-2.0-only
/* Runs 50,000 times a second: a usual sample makes no call, and stores only what has changed. */
#include "encode.h"

static bool continues(const struct encoder *encoder, const struct frame *frame)
{
	if (!encoder->continuable || frame->start_ns != encoder->end_ns || frame->lost ||
	    frame->totals || frame->flags != encoder->flags ||
	    frame->unix_ns - frame->end_ns != encoder->wall_offset_ns ||
	    frame->end_ns - frame->start_ns > UINT32_MAX)
		return false;
	for (size_t i = 0; i < frame->row_count; i++)
		if (frame->rows[i]->shown != encoder->shown[i])
			return false;
	return true;
}

static char *add_heading(struct encoder *encoder, const struct frame *frame, bool alone, char *to)
{
	to = store64(to, frame->start_ns);
	to = store64(to, frame->end_ns);
	to = store64(to, frame->unix_ns);
	to = store64(to, frame->lost);
	to = store32(to, frame->flags);
	*to++ = (char)((frame->totals ? SAMPLE_TOTALS : 0) | (alone ? SAMPLE_STANDS_ALONE : 0));
	for (size_t i = 0; i < frame->row_count; i++) {
		encoder->shown[i] = frame->rows[i]->shown;
		*to++ = (char)encoder->shown[i];
	}
	encoder->continuable = !frame->totals;
	encoder->flags = frame->flags;
	encoder->wall_offset_ns = frame->unix_ns - frame->end_ns;
	if (alone)
		slots_reset(&encoder->slots);
	return to;
}

static bool has_last_state(const struct slot *slot)
{
	/* One comparison covers the flags too, which follow the status. */
	return slot->value->reason == slot->last.reason &&
	       load64(&slot->value->status) == load64(&slot->last.status);
}

static bool has_last_coverage(const struct slot *slot)
{
	return bits_of(&slot->value->coverage) == bits_of(&slot->last.coverage);
}

static __attribute__((noinline, cold)) char *add_quality(struct encoder *encoder, struct slot *slot,
							 char *tag, char *to)
{
	const struct pcmon_value *value = slot->value;

	if (!has_last_coverage(slot)) {
		*tag |= CELL_COVERAGE;
		to = store64(to, bits_of(&value->coverage));
	}
	if (!has_last_state(slot)) {
		*tag |= CELL_STATE;
		*to++ = (char)value->status;
		to = store32(to, value->flags);
		to = store16(to, encode_phrase(encoder, value->reason));
	}
	slot->last = *value;
	return to;
}

static char *add_cells(struct encoder *encoder, char *to)
{
	for (struct slot *slot = encoder->slots.first, *end = encoder->slots.end; slot < end;
	     slot++) {
		uint64_t bits = bits_of(&slot->value->value);
		bool same_quality = has_last_coverage(slot) && has_last_state(slot);
		char *tag = to++;

		if (bits == bits_of(&slot->last.value)) {
			*tag = 0;
		} else if (bits == bits_of(slot->above)) {
			*tag = CELL_AS_ABOVE;
		} else {
			*tag = CELL_VALUE;
			to = store64(to, bits);
		}
		memcpy(&slot->last.value, &bits, sizeof(bits));
		if (!same_quality)
			to = add_quality(encoder, slot, tag, to);
	}
	return to;
}

void encode_sample(struct encoder *encoder, const struct frame *frame, bool alone)
{
	struct text *text = &encoder->chunks;
	enum chunk_type type = CHUNK_NEXT_SAMPLE;
	char *payload, *to;

	if (text->capacity - text->length <= encoder->most_size)
		text_grow(text, encoder->most_size);
	payload = text->data + text->length + HEAD_SIZE;
	if (!alone && continues(encoder, frame)) {
		to = store32(payload, (uint32_t)(frame->end_ns - frame->start_ns));
	} else {
		type = CHUNK_SAMPLE;
		to = add_heading(encoder, frame, alone, payload);
	}
	encoder->end_ns = frame->end_ns;
	to = add_cells(encoder, to);
	store32(payload - HEAD_SIZE, chunk_head(type, to - payload));
	text->length = to + CHECK_SIZE - text->data;
}
