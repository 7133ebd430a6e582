/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The file format of a recording: what the encoder and the decoder must agree on.
 * docs/reference/recordings.md describes it byte by byte.
 */
#ifndef PCMCTL_RECORDING_FORMAT_H
#define PCMCTL_RECORDING_FORMAT_H

#include <endian.h>

#include "info.h"
#include "model/snapshot.h"

#define FORMAT_MAGIC "\x89PCMON\r\n"
#define FORMAT_MAJOR 1
#define FORMAT_MINOR 2

/* Sizes in bytes. A chunk is a head, which has its type and length, a payload and a checksum. */
enum {
	MAGIC_SIZE = sizeof(FORMAT_MAGIC) - 1,
	SIGNATURE_SIZE = MAGIC_SIZE + 4,
	HEAD_SIZE = 4,
	CRC_SIZE = 4,
	END_PAYLOAD_SIZE = 8,
	MAX_PAYLOAD_SIZE = (1 << 24) - 1,
	MAX_STRING_SIZE = 4095,
};

enum {
	MAX_FIELDS = 4096,
	MAX_PHRASES = 4095,
	MAX_ITEMS = 65535, /* The limit on nodes, on rows, and on the devices of all rows. */
	MAX_CELLS = 1 << 19, /* The limit on rows times fields. */
	MAX_DECIMALS = 9,
};

enum chunk_type {
	CHUNK_INFO = 'I',
	CHUNK_FIELDS = 'F',
	CHUNK_PHRASE = 'P', /* A string that later chunks refer to by its number. */
	CHUNK_FIRING = 'G', /* The time at which the trigger fired again. */
	CHUNK_TOPOLOGY = 'T',
	CHUNK_LAYOUT = 'L',
	CHUNK_SAMPLE = 'S',
	CHUNK_NEXT_SAMPLE = 'N', /* A shorter form, for a sample that continues the previous one. */
	CHUNK_SNAPSHOT = 'H', /* The host's PCI functions, at the start and at the end. */
	CHUNK_COMMAND = 'C', /* The wrapped command, likewise. */
	CHUNK_END = 'E',
};

/* The offsets in a CHUNK_SAMPLE's payload that the recorder needs. */
enum {
	SAMPLE_START = 0,
	SAMPLE_END = 8,
	SAMPLE_LOST = 24,
	SAMPLE_ROWS = 37,
};

enum sample_kind {
	SAMPLE_TOTALS = 1 << 0,
	/* Its cells are stored as changes from exact zeros, and not from the previous sample. */
	SAMPLE_STANDALONE = 1 << 1,
};

/* The bits of the tag, a byte that begins each cell of a sample and says what has changed. */
enum cell_tag {
	CELL_VALUE = 1 << 0, /* A new value follows. */
	CELL_AS_ABOVE = 1 << 1, /* The new value is the same as in the row above. */
	CELL_COVERAGE = 1 << 2, /* A new coverage follows. */
	CELL_STATE = 1 << 3, /* A new status, flags and reason follow. */
};

enum {
	STATE_SIZE = 1 + 4 + 2,
	SPAN_SIZE = 4,
	MAX_CELL_SIZE = 1 + 8 + 8 + STATE_SIZE + SPAN_SIZE,
};

#define SPAN_UNIT_NS 1000

/* How a layout chunk stores the members "whole" and "blank" of struct row. */
enum row_trait {
	TRAIT_WHOLE = 1 << 0,
	TRAIT_INPUTS_ONLY = 1 << 1,
};

/*
 * The offsets of the members of struct recording_info and struct pcmon_node, in the order in which
 * the file has them. The encoder and the decoder both loop over these.
 */
extern const size_t info_string_offsets[7], info_number_offsets[5], node_number_offsets[19];
/* The same for the members of struct function_state that take 4 bytes, and 8. */
extern const size_t function_word_offsets[17], function_long_offsets[10];
#define MEMBER(type, record, offset) (*(type *)((char *)(record) + (offset)))

/**
 * struct slot - the previous value of one cell, against which the next sample is encoded
 * @last: The cell's value in the previous sample.
 * @cell: The cell in the frame.
 * @above: The value of the same field in the nearest row above that has it, or a constant zero.
 */
struct slot {
	struct pcmon_value last;
	struct cell *cell;
	const double *above;
};

/**
 * struct slots - an array with a slot for each cell that is present, row by row
 * @first: Its start.
 * @end: Its end.
 */
struct slots {
	struct slot *first, *end;
};

/*
 * Whether the cell's value is a mean over a rotation. A sample ends with the span of each such
 * cell.
 */
static inline bool slot_is_multiplexed(const struct slot *slot)
{
	return slot->last.status == PCMON_STATUS_ESTIMATED && slot->last.coverage < 1;
}

/* Makes the slots for the frame's layout, and resets them. */
void slots_lay_out(struct slots *slots, const struct frame *frame);
/* Sets the previous value of every slot to an exact zero. */
void slots_reset(const struct slots *slots);

/* Defines load16(), store16() and so on, for unaligned little-endian numbers. */
#define DEFINE_ACCESS(bits)                                              \
	static inline uint##bits##_t load##bits(const void *from)        \
	{                                                                \
		uint##bits##_t number;                                   \
                                                                         \
		memcpy(&number, from, sizeof(number));                   \
		return le##bits##toh(number);                            \
	}                                                                \
	static inline char *store##bits(char *to, uint##bits##_t number) \
	{                                                                \
		number = htole##bits(number);                            \
		memcpy(to, &number, sizeof(number));                     \
		return to + sizeof(number);                              \
	}
DEFINE_ACCESS(16)
DEFINE_ACCESS(32)
DEFINE_ACCESS(64)

/* Returns the bits of a double. Values are compared by their bits, so that a NaN equals itself. */
static inline uint64_t bits_of(const double *number)
{
	uint64_t bits;

	memcpy(&bits, number, sizeof(bits));
	return bits;
}

static inline double load_double(const void *from)
{
	uint64_t bits = load64(from);
	double number;

	memcpy(&number, &bits, sizeof(number));
	return number;
}

static inline uint32_t chunk_head(enum chunk_type type, size_t payload_size)
{
	return type | (uint32_t)payload_size << 8;
}

/* Returns the size of a whole chunk, from its head. */
static inline size_t chunk_size(const char *chunk)
{
	return HEAD_SIZE + (load32(chunk) >> 8) + CRC_SIZE;
}

#endif
