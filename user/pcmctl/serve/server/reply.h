/* SPDX-License-Identifier: GPL-2.0-only */
/* The reply to an HTTP request, and its body. */
#ifndef PCMCTL_SERVE_SERVER_REPLY_H
#define PCMCTL_SERVE_SERVER_REPLY_H

#include "util/text.h"

/* A reply's bytes. They never change, so all the replies that send them share one counted copy. */
struct body {
	size_t references, length;
	char data[];
};

/* Copies the bytes into a new body. The caller holds its only reference. */
struct body *body_new(const char *data, size_t length);

/* These take and drop a reference. Both accept NULL. */
struct body *body_hold(struct body *body);
void body_release(struct body *body);

/* Releases *@body, and replaces it with a new body that has a copy of @text. */
void body_replace(struct body **body, const struct text *text);

/**
 * struct reply - what a front end answers; it starts as an empty 200
 * @status: The HTTP status code.
 * @content_type: The media type, or NULL for plain text.
 * @body: A reference from body_hold() or body_new(), which the server releases. It may be NULL.
 */
struct reply {
	unsigned int status;
	const char *content_type;
	struct body *body;
};

/* Replaces @reply with one line of plain text. */
void reply_with_message(struct reply *reply, unsigned int status, const char *message);

#endif
