/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Encodes samples. They come up to 50,000 times a second, and in most of them only the values have
 * changed. Those take a fast path, which is inline here and calls no function.
 */
#ifndef PCMCTL_RECORDING_ENCODE_SAMPLE_H
#define PCMCTL_RECORDING_ENCODE_SAMPLE_H

#include "encode.h"

/* Appends any sample to encoder->chunks. A @standalone one can be read without those before it. */
void encode_sample(struct encoder *encoder, const struct frame *frame, bool standalone);

/* Whether @frame differs from the previous sample so little that a CHUNK_NEXT_SAMPLE will do. */
static inline bool sample_continues(const struct encoder *encoder, const struct frame *frame)
{
	if (frame->start_ns != encoder->end_ns || frame->lost || frame->totals ||
	    frame->flags != encoder->flags ||
	    frame->unix_ns - frame->end_ns != encoder->wall_offset_ns ||
	    frame->end_ns - frame->start_ns > UINT32_MAX)
		return false;
	for (size_t i = frame->row_count; i; i--)
		if (frame->rows[i - 1]->shown != encoder->shown[i - 1])
			return false;
	return true;
}

static inline bool slot_keeps_state(const struct slot *slot)
{
	/* The flags follow the status in memory, so one 64-bit comparison covers both. */
	return slot->cell->value.reason == slot->last.reason &&
	       load64(&slot->cell->value.status) == load64(&slot->last.status);
}

static inline bool slot_keeps_coverage(const struct slot *slot)
{
	return bits_of(&slot->cell->value.coverage) == bits_of(&slot->last.coverage);
}

/*
 * Stores a cell's tag, and then its value unless that equals its previous value or the one in the
 * row above. Returns the next byte.
 */
static inline char *store_value(char *to, struct slot *slot)
{
	uint64_t bits = bits_of(&slot->cell->value.value);

	if (bits == bits_of(&slot->last.value)) {
		*to = 0;
		return to + 1;
	}
	memcpy(&slot->last.value, &bits, sizeof(bits));
	if (bits == bits_of(slot->above)) {
		*to = CELL_AS_ABOVE;
		return to + 1;
	}
	*to = CELL_VALUE;
	return store64(to + 1, bits);
}

/* Completes a chunk that was built just past the end of @chunks, and whose payload ends at @end. */
static inline void end_sample(struct text *chunks, enum chunk_type type, const char *end)
{
	char *head = chunks->data + chunks->length;

	chunks->length = end + CRC_SIZE - chunks->data;
	store32(head, chunk_head(type, end - head - HEAD_SIZE));
}

/*
 * The fast path. Appends a sample in which only the values have changed. For any other sample it
 * returns false, and the caller must use encode_sample(). encoder->chunks must have room for
 * encoder->max_sample_size more bytes.
 */
static inline bool encode_sample_fast(struct encoder *encoder, const struct frame *frame)
{
	char *to = encoder->chunks.data + encoder->chunks.length + HEAD_SIZE;

	if (!sample_continues(encoder, frame))
		return false;
	encoder->end_ns = frame->end_ns;
	to = store32(to, (uint32_t)(frame->end_ns - frame->start_ns));
	for (struct slot *slot = encoder->slots.first, *end = encoder->slots.end; slot != end;
	     slot++) {
		if (!slot_keeps_coverage(slot) || !slot_keeps_state(slot)) {
			encoder->slots_invalid = true;
			return false;
		}
		to = store_value(to, slot);
	}
	end_sample(&encoder->chunks, CHUNK_NEXT_SAMPLE, to);
	return true;
}

#endif
