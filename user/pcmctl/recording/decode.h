/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Turns the payloads of chunks into frames. A file may come from anywhere, so every length, count
 * and index in it is checked. reader.c reads the chunks and calls these functions.
 */
#ifndef PCMCTL_RECORDING_DECODE_H
#define PCMCTL_RECORDING_DECODE_H

#include "format.h"

/**
 * struct payload - the part of a chunk's payload that has not been decoded yet
 * @at: The next byte.
 * @end: The end of the payload.
 * @bad: The payload is invalid. Whatever is taken from it now is zero or empty, so a decoder needs
 *	to check only once, at the end.
 */
struct payload {
	const char *at, *end;
	bool bad;
};

/**
 * struct decoder - what the chunks so far have said
 * @info: How the recording was made.
 * @fields: The fields, or NULL before their chunk.
 * @nodes: The latest topology.
 * @node_count: Its number of nodes.
 * @snapshots: The snapshots that any pass has met.
 * @command: The wrapped command, from the latest chunk that this pass or an earlier one has met.
 * @firings: The firings of the trigger that any pass has met.
 * @phrases: The strings that scopes and reasons refer to by number.
 * @phrase_count: How many phrases this pass over the file has met.
 * @phrases_kept: How many @phrases holds, from this pass or an earlier one.
 * @frame: The latest sample.
 * @slots: The previous value of each of the frame's cells.
 * @has_layout: This pass has met a layout, so samples may follow.
 * @continuable: @frame holds rates in the current layout, so a CHUNK_NEXT_SAMPLE may follow.
 * @rates_end_ns: The end of the latest sample of rates.
 */
struct decoder {
	struct recording_info info;
	struct field *fields;
	struct recording_node *nodes;
	size_t node_count;
	struct recording_snapshots snapshots;
	struct recorded_command command;
	struct firings firings;
	char **phrases;
	size_t phrase_count;
	size_t phrases_kept;

	struct frame frame;
	struct slots slots;
	bool has_layout;
	bool continuable;
	uint64_t rates_end_ns;
};

void decoder_init(struct decoder *decoder);
/*
 * Prepares for another pass over the file. The info, the fields and the phrases' strings are kept,
 * because the caller may still have pointers to them.
 */
void decoder_rewind(struct decoder *decoder);
void decoder_release(struct decoder *decoder);

/*
 * Each of these decodes one type of chunk. If the chunk is invalid, it sets payload->bad, and the
 * decoder may then only be released.
 */
void decode_info(struct decoder *decoder, struct payload *payload);
void decode_fields(struct decoder *decoder, struct payload *payload);
void decode_phrase(struct decoder *decoder, struct payload *payload);
void decode_firing(struct decoder *decoder, struct payload *payload);
void decode_topology(struct decoder *decoder, struct payload *payload);
void decode_snapshot(struct decoder *decoder, struct payload *payload);
void decode_command(struct decoder *decoder, struct payload *payload);
void decode_layout(struct decoder *decoder, struct payload *payload);
void decode_sample(struct decoder *decoder, struct payload *payload);
void decode_next_sample(struct decoder *decoder, struct payload *payload);

/* Marks the payload as bad unless @condition holds. Returns @condition. */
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

/* Takes @size bytes, at most 8, and returns their address. Past the end, they read as zeros. */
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

/* Takes the number of a phrase, and returns that phrase. The number 0 gives NULL. */
static inline const char *take_phrase(const struct decoder *decoder, struct payload *payload)
{
	size_t number = take16(payload);

	return number && payload_require(payload, number <= decoder->phrase_count) ?
		       decoder->phrases[number - 1] :
		       NULL;
}

#endif
