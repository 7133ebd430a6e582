/* SPDX-License-Identifier: GPL-2.0-only */
/* Turns frames into chunks. Their checks are left blank, since they depend on what is kept. */
#ifndef PCMCTL_RECORDING_ENCODE_H
#define PCMCTL_RECORDING_ENCODE_H

#include "format.h"

/* Starts zeroed. */
struct encoder {
	struct text chunks; /* layouts and samples */
	struct text phrases; /* chunks that must reach the file before those */
	bool too_large; /* for the format's limits: the chunks are useless */

	char **known_phrases;
	size_t phrase_count;
	struct row **rows; /* that @slots point into */
	uint64_t layout;
	struct slots slots;
	bool *shown; /* one a row */
	size_t most_size; /* of a sample */
	bool slots_invalid; /* by a sample that was given up halfway, so the next must stand alone */
	bool steady; /* the last sample was of rates without spans, and changed only values */
	bool continuable; /* the next sample may lean on the one before, which these describe: */
	uint64_t end_ns, wall_offset_ns;
	uint32_t flags;
};

void encode_info(struct encoder *encoder, struct text *text, const struct recording_info *info);
void encode_fields(struct encoder *encoder, struct text *text, const struct frame *frame);
/* Adds the topology and the layout. The samples that follow must be of this frame and layout. */
void encode_layout(struct encoder *encoder, const struct frame *frame);
void encode_end(struct encoder *encoder, uint64_t frames);
void encoder_release(struct encoder *encoder);

/* Returns the number of a phrase, from 1, or 0 for NULL. */
uint16_t encode_phrase(struct encoder *encoder, const char *phrase);

#endif
