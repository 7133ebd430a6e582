/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * An HTTP request as a front end sees it, and parsers for an Accept header and a listening address.
 */
#ifndef PCMCTL_SERVE_SERVER_REQUEST_H
#define PCMCTL_SERVE_SERVER_REQUEST_H

#include <stdbool.h>
#include <stddef.h>

/**
 * struct request - an HTTP request
 * @method: The method. Answer HEAD like GET, and the server leaves out the body.
 * @path: The decoded path, without the query.
 * @accept: The Accept header, or "" if there is none.
 *
 * The server itself refuses a request that has a body, and HTTP/1.1 without a Host header.
 */
struct request {
	const char *method;
	const char *path;
	const char *accept;
};

/*
 * Returns whether an Accept header gives application/json more weight than text/plain. If the
 * weights are equal, the one that comes first wins.
 */
bool prefers_json(const char *accept);

/*
 * Splits ADDRESS, IPV4:PORT, [IPV6], [IPV6]:PORT or :PORT, the last of which means every address.
 * Copies the address without checking it, and points @port into @string, or sets it to NULL.
 * Returns false if @string has none of these forms, or if the address does not fit.
 */
bool split_address(const char *string, char *address, size_t size, const char **port);

#endif
