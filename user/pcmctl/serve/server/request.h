/* SPDX-License-Identifier: GPL-2.0-only */
/* What a client or a user asks for, taken apart. */
#ifndef PCMCTL_SERVE_SERVER_REQUEST_H
#define PCMCTL_SERVE_SERVER_REQUEST_H

#include <stdbool.h>
#include <stddef.h>

/* Whether an Accept header gives application/json more weight than text/plain, or names it first. */
bool prefers_json(const char *accept);

/*
 * ADDRESS, IPV4:PORT, [IPV6], [IPV6]:PORT or :PORT, which is every address. Sets @port to its place
 * in @string, or NULL. It leaves the address itself unchecked.
 */
bool split_address(const char *string, char *address, size_t size, const char **port);

#endif
