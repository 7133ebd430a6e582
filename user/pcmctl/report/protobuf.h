/* SPDX-License-Identifier: GPL-2.0-only */
/* Appends fields in the wire format of Protocol Buffers. */
#ifndef PCMCTL_REPORT_PROTOBUF_H
#define PCMCTL_REPORT_PROTOBUF_H

#include <endian.h>

#include "util/text.h"

#define VARINT_BYTES 10

enum wire_type {
	WIRE_VARINT = 0,
	WIRE_64_BITS = 1,
	WIRE_SIZED = 2,
};

/* Stores @number as a varint, and returns its length. */
static inline size_t varint_store(char *bytes, uint64_t number)
{
	size_t count = 0;

	for (; number >= 0x80; number >>= 7)
		bytes[count++] = (char)(number | 0x80);
	bytes[count++] = (char)number;
	return count;
}

static inline void proto_varint(struct text *text, uint64_t number)
{
	size_t unused = VARINT_BYTES - varint_store(text_extend(text, VARINT_BYTES), number);

	text->length -= unused;
}

static inline void proto_unsigned(struct text *text, uint64_t field, uint64_t number)
{
	proto_varint(text, field << 3 | WIRE_VARINT);
	proto_varint(text, number);
}

static inline void proto_double(struct text *text, uint64_t field, double number)
{
	uint64_t bits;

	memcpy(&bits, &number, sizeof(bits));
	bits = htole64(bits);
	proto_varint(text, field << 3 | WIRE_64_BITS);
	text_bytes(text, (const char *)&bits, sizeof(bits));
}

/*
 * Starts a nested message or a string, and returns its offset for proto_end(). One byte is reserved
 * for the length.
 */
static inline size_t proto_begin(struct text *text, uint64_t field)
{
	proto_varint(text, field << 3 | WIRE_SIZED);
	text_char(text, 0);
	return text->length;
}

/* Fills in the length of what began at @start. If that needs more bytes, the content is moved. */
static inline void proto_end(struct text *text, size_t start)
{
	size_t length = text->length - start, count;
	char size[VARINT_BYTES];

	if (length < 0x80) {
		text->data[start - 1] = (char)length;
		return;
	}
	count = varint_store(size, length);
	text_extend(text, count - 1);
	memmove(text->data + start + count - 1, text->data + start, length);
	memcpy(text->data + start - 1, size, count);
}

static inline void proto_string(struct text *text, uint64_t field, const char *string)
{
	size_t start = proto_begin(text, field);

	text_add(text, string);
	proto_end(text, start);
}

#endif
