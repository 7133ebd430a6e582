/* SPDX-License-Identifier: GPL-2.0-only */
/* What a client or a user asks for, taken apart. */
#ifndef PCMCTL_SERVE_SERVER_REQUEST_H
#define PCMCTL_SERVE_SERVER_REQUEST_H

#include <stdbool.h>
#include <stddef.h>

/* HTTP/1.1 without Host, and any request with a body, never get here. */
struct request {
	const char *method; /* answer HEAD like GET: the server leaves out the body */
	const char *path; /* decoded, and without the query */
	const char *accept; /* empty if there is no such header */
};

/* Whether an Accept header gives application/json more weight than text/plain, or names it first. */
bool prefers_json(const char *accept);

/*
 * ADDRESS, IPV4:PORT, [IPV6], [IPV6]:PORT or :PORT, which is every address. Sets @port to its place
 * in @string, or NULL. It leaves the address itself unchecked.
 */
bool split_address(const char *string, char *address, size_t size, const char **port);

#endif
