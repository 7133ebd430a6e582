// SPDX-License-Identifier: LGPL-2.1-or-later
/* Decodes netlink messages into structs, as a schema directs. */
#include <stdlib.h>
#include <string.h>

#include "internal.h"

#define MAX_ERRNO 4095

static bool is_string(struct span payload)
{
	return payload.size && !payload.data[payload.size - 1];
}

/* Reads NLMSG_ERROR or NLMSG_DONE: an errno, perhaps the request, then the extended ACK. */
static int parse_outcome(const struct nlmsghdr *header, struct span body)
{
	size_t skip = sizeof(int);
	struct span payload;
	int error, type;

	if (body.size < skip)
		return pcmon_fail_malformed();
	memcpy(&error, body.data, sizeof(error));
	if (error >= 0)
		return 0;
	if (error < -MAX_ERRNO)
		return pcmon_fail_malformed();

	/* Our sockets set NETLINK_CAP_ACK, so only the request's header comes back. */
	if (header->nlmsg_type == NLMSG_ERROR)
		skip = sizeof(struct nlmsgerr);
	if ((header->nlmsg_flags & NLM_F_ACK_TLVS) && body.size > skip) {
		body = (struct span){ body.data + skip, body.size - skip };
		while ((type = wire_next_attribute(&body, &payload)) > 0)
			if (type == NLMSGERR_ATTR_MSG && is_string(payload) && *payload.data)
				return pcmon_fail(-error, "%s", payload.data);
	}
	/* Linux 6.1 drops the sentence of a dump that is refused. */
	if (error == -EPERM)
		return pcmon_fail(
			EPERM,
			"this needs CAP_PERFMON or CAP_SYS_ADMIN, or the module's reader_group");
	return pcmon_fail(-error, "the pcmon module refused the request: %s", strerror(-error));
}

int wire_next_message(struct span *rest, struct message *message)
{
	const struct nlmsghdr *header = (const void *)rest->data;
	struct span body;
	size_t step;

	*message = (struct message){ 0 };
	if (rest->size < NLMSG_HDRLEN || header->nlmsg_len < NLMSG_HDRLEN ||
	    header->nlmsg_len > rest->size) {
		rest->size = 0;
		return pcmon_fail_malformed();
	}
	body = (struct span){ rest->data + NLMSG_HDRLEN, header->nlmsg_len - NLMSG_HDRLEN };
	step = NLMSG_ALIGN(header->nlmsg_len);
	if (step > rest->size)
		step = rest->size;
	rest->data += step;
	rest->size -= step;

	message->type = header->nlmsg_type;
	message->flags = header->nlmsg_flags;
	message->sequence = header->nlmsg_seq;
	if (message->type == NLMSG_ERROR || message->type == NLMSG_DONE)
		return parse_outcome(header, body);
	if (message->type < NLMSG_MIN_TYPE)
		return 0;
	if (body.size < GENL_HDRLEN)
		return pcmon_fail_malformed();
	message->command = ((const struct genlmsghdr *)body.data)->cmd;
	message->attributes = (struct span){ body.data + GENL_HDRLEN, body.size - GENL_HDRLEN };
	return 0;
}

static inline bool store(enum field_type type, struct span payload, void *member)
{
	if (type == FIELD_U64 && payload.size == sizeof(uint64_t))
		memcpy(member, payload.data, sizeof(uint64_t));
	else if (type == FIELD_U32 && payload.size == sizeof(uint32_t))
		memcpy(member, payload.data, sizeof(uint32_t));
	else if (type == FIELD_STRING && is_string(payload))
		*(const char **)member = payload.data;
	else
		return type == FIELD_FLAG || type == FIELD_UNKNOWN;
	return true;
}

int wire_parse(const struct schema *schema, struct span attributes, void *record, uint64_t *present)
{
	const struct wire_field *fields = schema->fields;
	size_t field_count = schema->field_count;
	struct span payload;
	uint64_t seen = 0;
	int type;

	while ((type = wire_next_attribute(&attributes, &payload)) > 0) {
		if ((size_t)type >= field_count)
			continue;
		if (!store(fields[type].type, payload, (char *)record + fields[type].offset))
			return pcmon_fail_malformed();
		seen |= BIT(type);
	}
	if (type < 0 || (schema->required & ~seen))
		return pcmon_fail_malformed();
	if (present)
		*present = seen;
	return 0;
}

int wire_new_record(const struct schema *schema, struct span attributes, void **record)
{
	size_t room = schema->finish ? attributes.size + 1 : 0;
	char *block = calloc(1, schema->size + attributes.size + room);
	char *copy;
	int error;

	if (!block)
		return pcmon_fail_memory();
	copy = block + schema->size;
	if (attributes.size)
		attributes.data = memcpy(copy, attributes.data, attributes.size);
	for (size_t i = 0; i < schema->field_count; i++)
		if (schema->fields[i].type == FIELD_STRING)
			*(const char **)(block + schema->fields[i].offset) = "";

	error = wire_parse(schema, attributes, block, (uint64_t *)block);
	if (!error && schema->finish)
		error = schema->finish(block, attributes, copy + attributes.size);
	if (error)
		free(block);
	else
		*record = block;
	return error;
}
