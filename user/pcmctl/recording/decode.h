/* SPDX-License-Identifier: GPL-2.0-only */
/* Turns the payloads of chunks into frames. It trusts nothing in them. */
#ifndef PCMCTL_RECORDING_DECODE_H
#define PCMCTL_RECORDING_DECODE_H

#include "format.h"

/* What is left of a payload. Once it is @bad, whatever is taken from it is zero or empty. */
struct payload {
	const char *at, *end;
	bool bad;
};

struct decoder {
	struct recording_info info;
	struct field *fields; /* NULL before their chunk */
	struct recording_node *nodes;
	size_t node_count;
	char **phrases;
	size_t phrase_count; /* of this pass over the file */
	size_t phrases_kept; /* of any pass */

	struct frame frame;
	struct slots slots;
	bool has_layout;
	bool continuable; /* the frame holds rates of this layout */
	uint64_t rates_end_ns;
};

void decoder_init(struct decoder *decoder);
/* Forgets all but the info, the fields and the phrases' storage. */
void decoder_rewind(struct decoder *decoder);
void decoder_release(struct decoder *decoder);

/* Each marks the payload as bad if it is, and then leaves the decoder fit only for release. */
void decode_info(struct decoder *decoder, struct payload *payload);
void decode_fields(struct decoder *decoder, struct payload *payload);
void decode_phrase(struct decoder *decoder, struct payload *payload);
void decode_topology(struct decoder *decoder, struct payload *payload);
void decode_layout(struct decoder *decoder, struct payload *payload);
void decode_sample(struct decoder *decoder, struct payload *payload);
void decode_next_sample(struct decoder *decoder, struct payload *payload);

static inline bool payload_require(struct payload *payload, bool condition)
{
	if (!condition) {
		payload->bad = true;
		payload->at = payload->end;
	}
	return condition;
}

static inline bool payload_has(struct payload *payload, size_t size)
{
	return payload_require(payload, size <= (size_t)(payload->end - payload->at));
}

/* Returns where a number of at most 8 bytes is. */
static inline const char *payload_take(struct payload *payload, size_t size)
{
	static const char zeros[8];

	if (!payload_has(payload, size))
		return zeros;
	payload->at += size;
	return payload->at - size;
}

static inline uint8_t take8(struct payload *payload)
{
	return (uint8_t)*payload_take(payload, 1);
}

static inline uint16_t take16(struct payload *payload)
{
	return load16(payload_take(payload, 2));
}

static inline uint32_t take32(struct payload *payload)
{
	return load32(payload_take(payload, 4));
}

static inline uint64_t take64(struct payload *payload)
{
	return load64(payload_take(payload, 8));
}

static inline double take_double(struct payload *payload)
{
	return load_double(payload_take(payload, 8));
}

static inline const char *take_phrase(const struct decoder *decoder, struct payload *payload)
{
	size_t number = take16(payload);

	return number && payload_require(payload, number <= decoder->phrase_count) ?
		       decoder->phrases[number - 1] :
		       NULL;
}

#endif
