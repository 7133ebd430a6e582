/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Samples the machine and answers HTTP, for a front end that says what the answers are. It waits
 * for the module, and outlives it. Everything runs on one thread, so a front end needs no lock.
 */
#ifndef PCMCTL_SERVE_SERVER_SERVER_H
#define PCMCTL_SERVE_SERVER_SERVER_H

#include "session/session.h"

#define DEFAULT_PORT 9738
#define DEFAULT_TIMEOUT_NS (8 * NS_PER_S)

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

/* HTTP/1.1 without Host, and any request with a body, never get here. */
struct request {
	const char *method; /* answer HEAD like GET: the server leaves out the body */
	const char *path; /* decoded, and without the query */
	const char *accept; /* empty if there is no such header */
};

/* Starts as an empty 200 of plain text. */
struct reply {
	unsigned int status;
	const char *content_type;
	struct body *body; /* a reference that the server takes over: body_hold() or body_new() */
};

/* Makes it a line of plain text. */
void reply_with_message(struct reply *reply, unsigned int status, const char *message);

struct listen_options {
	const char *address; /* numeric; NULL for 127.0.0.1. "::" takes IPv4 too */
	unsigned int port; /* 0 for any that is free */
	const char *certificate, *key; /* PEM files for HTTPS, or both NULL */
	uint64_t timeout_ns; /* for each request and its reply; 0 for the default */
};

struct server_options {
	struct listen_options listen;
	struct feed_options feed;
	/* What this machine lacks is left out with a note, instead of ending the server. */
	bool views_optional, peaks_optional;

	void *context;
	/* Optional: the port is bound and nothing is sampled yet. It may fork. Returns a status. */
	int (*listening)(void *context);
	/* Optional: a feed has started counting, and has had no sample yet. */
	void (*opened)(void *context, struct feed *feed);
	/* Each sample, as rates. feed_frame(feed, true) turns that same frame into totals. */
	void (*take)(void *context, struct feed *feed, const struct frame *frame);
	/*
	 * The latest frame is stale. If @closed, so is its feed, as when the module has gone: the
	 * next has its own fields, layouts and totals. If not, samples have only stopped coming.
	 */
	void (*lose)(void *context, bool closed);
	void (*answer)(void *context, const struct request *request, struct reply *reply);
};

/* Returns 0 after SIGTERM, SIGINT or SIGHUP, or else says what waiting cannot cure. */
int server_run(const struct server_options *options);

/* The front ends. @argv[0] is "serve" or "pcm-sensor-server". */
int exporter_run(int argc, char **argv);
int sensor_server_run(int argc, char **argv);

#endif
