/* SPDX-License-Identifier: GPL-2.0-only */
/* The HTTP server, which is libmicrohttpd driven by the caller's event loop. */
#ifndef PCMCTL_SERVE_SERVER_HTTP_H
#define PCMCTL_SERVE_SERVER_HTTP_H

#include "server_options.h"

struct http;

/*
 * Starts listening, prints the URL, and returns an exit status. @options must outlive the server.
 * Call http_stop() even if this fails.
 */
int http_start(const struct server_options *options, struct http **started);

/* Closes the connections and frees the server. @http may be NULL. */
void http_stop(struct http *http);

/*
 * Call http_work() when http_fd() is readable or the time http_due_ns() has come. It never waits.
 */
int http_fd(const struct http *http);
uint64_t http_due_ns(const struct http *http);
void http_work(struct http *http);

#endif
