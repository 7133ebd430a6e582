// SPDX-License-Identifier: GPL-2.0-only
/* Reference-counted reply bodies. */
#include "reply.h"
#include "util/memory.h"

struct body *body_new(const char *data, size_t length)
{
	struct body *body = allocate(1, sizeof(*body) + length);

	body->references = 1;
	body->length = length;
	if (length)
		memcpy(body->data, data, length);
	return body;
}

struct body *body_hold(struct body *body)
{
	if (body)
		body->references++;
	return body;
}

void body_release(struct body *body)
{
	if (body && !--body->references)
		free(body);
}

void body_replace(struct body **body, const struct text *text)
{
	body_release(*body);
	*body = body_new(text->data, text->length);
}

void reply_with_message(struct reply *reply, unsigned int status, const char *message)
{
	char *line = format_string("%s\n", message);

	body_release(reply->body);
	*reply = (struct reply){ .status = status, .body = body_new(line, strlen(line)) };
	free(line);
}
