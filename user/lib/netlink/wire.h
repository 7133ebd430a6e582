/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Decodes netlink messages into structs. Every length is checked against the buffer, which must be
 * aligned to four bytes. A message that fails a check gives -EBADMSG.
 */
#ifndef PCMON_NETLINK_WIRE_H
#define PCMON_NETLINK_WIRE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>
#include <sys/socket.h>
#include <linux/genetlink.h>
#include <linux/netlink.h>

#include "last_error.h"
#include "util.h"

/* Some bytes of a buffer that belongs to someone else. */
struct span {
	const char *data;
	size_t size;
};

struct message {
	uint16_t type, flags;
	uint32_t sequence;
	uint8_t command; /* 0 for a control message, such as NLMSG_DONE */
	struct span attributes;
};

enum field_type {
	FIELD_UNKNOWN, /* the attribute is skipped */
	FIELD_U32,
	FIELD_U64,
	FIELD_STRING,
	FIELD_FLAG, /* nothing is stored but the attribute's bit in the mask of those present */
};

/* The member of a struct in which an attribute is stored. */
struct wire_field {
	uint16_t type; /* enum field_type */
	uint16_t offset;
};

/* clang-format off */
#define FIELD(record, member)                                                        \
	{ .type = _Generic(((struct record *)0)->member, uint32_t: FIELD_U32,        \
			   uint64_t: FIELD_U64, const char *: FIELD_STRING),         \
	  .offset = offsetof(struct record, member) }
/* clang-format on */

/* How the attributes of one kind of message map to a struct. */
struct schema {
	const struct wire_field *fields; /* indexed by attribute type, which must be below 64 */
	size_t field_count;
	size_t size; /* the size of the struct */
	uint64_t required; /* a bit for each attribute that must be present */
	/*
	 * If set, wire_new_record() calls this last, to check or add what @fields cannot express.
	 * @room is @attributes.size + 1 zeroed bytes that live as long as the record.
	 */
	int (*finish)(void *record, struct span attributes, char *room);
};

#define SCHEMA(record, table) \
	.fields = (table), .field_count = ARRAY_SIZE(table), .size = sizeof(struct record)

/* Drops @length bytes and their padding from @rest. The last item's padding may be missing. */
static inline void wire_skip(struct span *rest, size_t length)
{
	size_t padded = NLA_ALIGN(length);

	if (padded > rest->size)
		padded = rest->size;
	rest->data += padded;
	rest->size -= padded;
}

/* Takes the next attribute off @rest. Returns its type, 0 at the end, or a negative errno. */
static inline int wire_next_attribute(struct span *rest, struct span *payload)
{
	const struct nlattr *attribute = (const void *)rest->data;

	if (!rest->size)
		return 0;
	if (rest->size < NLA_HDRLEN || attribute->nla_len < NLA_HDRLEN ||
	    attribute->nla_len > rest->size || !(attribute->nla_type & NLA_TYPE_MASK)) {
		pcmon_fail_malformed();
		return -EBADMSG;
	}
	*payload = (struct span){ rest->data + NLA_HDRLEN, attribute->nla_len - NLA_HDRLEN };
	wire_skip(rest, attribute->nla_len);
	return attribute->nla_type & NLA_TYPE_MASK;
}

/*
 * Takes the next attribute off @rest if it has the same type and length as the one whose @payload
 * was taken last. Such a header has been checked already, so a run of them is quick to walk.
 */
static inline bool wire_next_alike(struct span *rest, struct span *payload)
{
	size_t length = NLA_ALIGN(NLA_HDRLEN + payload->size);

	if (rest->size < length || memcmp(rest->data, payload->data - NLA_HDRLEN, NLA_HDRLEN) != 0)
		return false;
	payload->data = rest->data + NLA_HDRLEN;
	*rest = (struct span){ rest->data + length, rest->size - length };
	return true;
}

/* Takes the next message off @rest. If it is a refusal, this fails with the kernel's errno. */
int wire_next_message(struct span *rest, struct message *message);
/*
 * Stores @attributes in @record, whose strings then point into the message. The members for absent
 * attributes keep their values. @present, unless it is NULL, gets a bit for each attribute found.
 */
int wire_parse(const struct schema *schema, struct span attributes, void *record,
	       uint64_t *present);
/* Continues a parse that has already stored the attributes whose bits are set in @seen. */
int wire_parse_rest(const struct schema *schema, struct span attributes, void *record,
		    uint64_t seen, uint64_t *present);
/*
 * Allocates and fills a public struct, whose first member is its mask of present attributes. The
 * struct and its strings are one block for free().
 */
int wire_new_record(const struct schema *schema, struct span attributes, void **record);

/* The length of the attribute that holds a field which is a number. */
static inline size_t wire_number_length(const struct wire_field *field)
{
	return NLA_HDRLEN + (field->type == FIELD_U64 ? sizeof(uint64_t) : sizeof(uint32_t));
}

/*
 * Stores the attributes of the types 1 to @last and takes them off @rest, if it begins with them in
 * that order. The schema's fields for them must be numbers. With a constant @schema, the compiler
 * unrolls the loops into one comparison and one copy for each attribute.
 */
static ALWAYS_INLINE bool wire_take_numbers(const struct schema *schema, uint16_t last,
					    struct span *rest, void *record)
{
	const char *next = rest->data;
	size_t total = 0;

#pragma GCC unroll 64
	for (uint16_t type = 1; type <= last; type++)
		total += wire_number_length(&schema->fields[type]);
	if (rest->size < total)
		return false;
#pragma GCC unroll 64
	for (uint16_t type = 1; type <= last; type++) {
		const struct wire_field *field = &schema->fields[type];
		size_t length = wire_number_length(field);
		const struct nlattr expected = { .nla_len = length, .nla_type = type };

		if (memcmp(next, &expected, sizeof(expected)) != 0)
			return false;
		memcpy((char *)record + field->offset, next + NLA_HDRLEN, length - NLA_HDRLEN);
		next += length;
	}
	*rest = (struct span){ next, rest->size - total };
	return true;
}

/*
 * Gives the same result as wire_parse(), but much faster if the attributes begin with the numbers
 * of the types 1 to @last in order. The module sends each sample and each series that way.
 */
static ALWAYS_INLINE int wire_parse_ordered(const struct schema *schema, uint16_t last,
					    struct span attributes, void *record, uint64_t *present)
{
	uint64_t seen = 0;

	if (wire_take_numbers(schema, last, &attributes, record))
		seen = BIT(last + 1) - BIT(1);
	if (attributes.size || (schema->required & ~seen))
		return wire_parse_rest(schema, attributes, record, seen, present);
	if (present)
		*present = seen;
	return 0;
}

#endif
