/* SPDX-License-Identifier: GPL-2.0-only */
/* The reply to an HTTP request, and its body. */
#ifndef PCMCTL_SERVE_SERVER_REPLY_H
#define PCMCTL_SERVE_SERVER_REPLY_H

#include "util/text.h"

/* Bytes that never change, shared by all the replies that are sending them. */
struct body {
	size_t references, length;
	char data[];
};

/* Copies the bytes. The caller holds the one reference. */
struct body *body_new(const char *data, size_t length);
/* Both accept NULL. */
struct body *body_hold(struct body *body);
void body_release(struct body *body);
/* Releases what @body points to, and puts a copy of @text there. */
void body_replace(struct body **body, const struct text *text);

/* Starts as an empty 200 of plain text. */
struct reply {
	unsigned int status;
	const char *content_type;
	struct body *body; /* a reference that the server takes over: body_hold() or body_new() */
};

/* Makes it a line of plain text. */
void reply_with_message(struct reply *reply, unsigned int status, const char *message);

#endif
