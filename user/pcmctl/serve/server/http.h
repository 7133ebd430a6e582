/* SPDX-License-Identifier: GPL-2.0-only */
/* libmicrohttpd, driven by the caller's event loop. */
#ifndef PCMCTL_SERVE_SERVER_HTTP_H
#define PCMCTL_SERVE_SERVER_HTTP_H

#include "server_options.h"

struct http;

/* Listens, and says where. @options must outlive it. Stop it even if this fails. */
int http_start(const struct server_options *options, struct http **started);
/* Accepts NULL. */
void http_stop(struct http *http);

/* Call http_work(), which never waits, when this is readable or that time has come. */
int http_fd(const struct http *http);
uint64_t http_due_ns(const struct http *http);
void http_work(struct http *http);

#endif
