/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Turns frames into chunks, in memory. A chunk's checksum depends on all the chunks before it in
 * the file, and a trigger may drop some, so recorder.c fills in the checksums as it writes.
 */
#ifndef PCMCTL_RECORDING_ENCODE_H
#define PCMCTL_RECORDING_ENCODE_H

#include "format.h"

/**
 * struct encoder - the state of encoding one recording; it starts zeroed
 * @chunks: The chunks of layouts and samples that have not been written yet.
 * @phrases: The chunks of new phrases, which must be written before @chunks.
 * @too_large: A limit of the format was exceeded, so the chunks must not be written.
 * @known_phrases: Every phrase so far, in the order of their numbers.
 * @phrase_count: How many those are.
 * @rows: The rows of the encoded layout. @slots points into them.
 * @layout: That layout's number.
 * @slots: The previous value of each cell.
 * @shown: For each row, whether the previous sample showed it.
 * @max_sample_size: The most bytes that a sample in this layout can take.
 * @slots_invalid: The fast path gave up halfway through a sample, after changing some slots. The
 *	sample must therefore be encoded as a standalone one.
 * @only_values_changed: The previous sample had rates, no spans, and no change of status or
 *	coverage. The fast path is therefore worth trying on the next.
 * @continuable: The previous sample had rates in this layout, so a CHUNK_NEXT_SAMPLE may follow.
 * @end_ns: The end of the previous sample.
 * @wall_offset_ns: Its Unix time minus its monotonic time.
 * @flags: Its enum pcmon_sample_flag bits.
 */
struct encoder {
	struct text chunks;
	struct text phrases;
	bool too_large;

	char **known_phrases;
	size_t phrase_count;
	struct row **rows;
	uint64_t layout;
	struct slots slots;
	bool *shown;
	size_t max_sample_size;
	bool slots_invalid;
	bool only_values_changed;
	bool continuable;
	uint64_t end_ns, wall_offset_ns;
	uint32_t flags;
};

/* These two append the file's first chunks to @text. */
void encode_info(struct encoder *encoder, struct text *text, const struct recording_info *info);
void encode_fields(struct encoder *encoder, struct text *text, const struct frame *frame);
/*
 * Appends a topology chunk and a layout chunk to encoder->chunks. The samples that follow must come
 * in this same struct frame, with this layout.
 */
void encode_layout(struct encoder *encoder, const struct frame *frame);
/* Appends a snapshot of the host to @text. */
void encode_snapshot(struct encoder *encoder, struct text *text, const struct snapshot *snapshot);
/* Appends the wrapped command to @text. */
void encode_command(struct encoder *encoder, struct text *text,
		    const struct recorded_command *command);
/* Appends a firing of the trigger, other than the first, to encoder->chunks. */
void encode_firing(struct encoder *encoder, uint64_t time_ns);
/* Appends the closing chunk, with the number of @frames in the file, to encoder->chunks. */
void encode_end(struct encoder *encoder, uint64_t frames);
void encoder_release(struct encoder *encoder);

/*
 * Returns the number of a phrase, counted from 1, or 0 for NULL. A new phrase gets a chunk in
 * encoder->phrases.
 */
uint16_t encode_phrase(struct encoder *encoder, const char *phrase);

#endif
