// SPDX-License-Identifier: LGPL-2.1-or-later
/* Splits a datagram into messages, and stores attributes in structs as a schema directs. */
#include <stdlib.h>

#include "netlink/wire.h"

#define MAX_ERRNO 4095

static bool is_string(struct span payload)
{
	return payload.size && !payload.data[payload.size - 1];
}

/*
 * Reads NLMSG_ERROR or NLMSG_DONE. Both start with an errno and may end with an extended ACK, whose
 * message becomes the last error. NLMSG_ERROR has a copy of the request in between.
 */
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

	/* Our sockets set NETLINK_CAP_ACK, so the copy is only the request's header. */
	if (header->nlmsg_type == NLMSG_ERROR)
		skip = sizeof(struct nlmsgerr);
	if ((header->nlmsg_flags & NLM_F_ACK_TLVS) && body.size > skip) {
		body = (struct span){ body.data + skip, body.size - skip };
		while ((type = wire_next_attribute(&body, &payload)) > 0)
			if (type == NLMSGERR_ATTR_MSG && is_string(payload) && *payload.data)
				return pcmon_fail(-error, "%s", payload.data);
	}
	/* When a dump is refused, Linux 6.1 drops the module's message, so supply it here. */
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

	*message = (struct message){ 0 };
	if (rest->size < NLMSG_HDRLEN || header->nlmsg_len < NLMSG_HDRLEN ||
	    header->nlmsg_len > rest->size) {
		rest->size = 0;
		return pcmon_fail_malformed();
	}
	body = (struct span){ rest->data + NLMSG_HDRLEN, header->nlmsg_len - NLMSG_HDRLEN };
	wire_skip(rest, header->nlmsg_len);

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

/* Returns false if @payload does not suit the field. */
static inline bool store(enum field_type type, struct span payload, void *member)
{
	if (type == FIELD_U64 && payload.size == sizeof(uint64_t))
		memcpy(member, payload.data, sizeof(uint64_t));
	else if (type == FIELD_U32 && payload.size == sizeof(uint32_t))
		memcpy(member, payload.data, sizeof(uint32_t));
	else if (type == FIELD_STRING && is_string(payload))
		*(const char **)member = payload.data;
	else
		return type == FIELD_FLAG;
	return true;
}

int wire_parse_rest(const struct schema *schema, struct span attributes, void *record,
		    uint64_t seen, uint64_t *present)
{
	const struct wire_field *fields = schema->fields;
	size_t field_count = schema->field_count;
	struct span payload;
	int type;

	while ((type = wire_next_attribute(&attributes, &payload)) > 0) {
		if ((size_t)type >= field_count)
			continue;
		seen |= BIT(type);
		if (fields[type].type == FIELD_UNKNOWN) {
			/* A sample's series are such attributes, and there are many in a row. */
			while (wire_next_alike(&attributes, &payload))
				continue;
		} else if (!store(fields[type].type, payload,
				  (char *)record + fields[type].offset)) {
			return pcmon_fail_malformed();
		}
	}
	if (type < 0 || (schema->required & ~seen))
		return pcmon_fail_malformed();
	if (present)
		*present = seen;
	return 0;
}

int wire_parse(const struct schema *schema, struct span attributes, void *record, uint64_t *present)
{
	return wire_parse_rest(schema, attributes, record, 0, present);
}

int wire_new_record(const struct schema *schema, struct span attributes, void **record)
{
	size_t room = schema->finish ? attributes.size + 1 : 0;
	char *block = calloc(1, schema->size + attributes.size + room);
	char *copy;
	int error;

	if (!block)
		return pcmon_fail_memory();
	/* The block holds the struct, then the attributes that its strings point to, then @room. */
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
