/* SPDX-License-Identifier: GPL-2.0-only */
/* What a front end gives the server: where to listen, what to count, and its callbacks. */
#ifndef PCMCTL_SERVE_SERVER_SERVER_OPTIONS_H
#define PCMCTL_SERVE_SERVER_SERVER_OPTIONS_H

#include "listener.h"
#include "reply.h"
#include "request.h"
#include "session/session.h"

struct server_options {
	struct listen_options listen;
	struct session_options session;
	/* What this machine lacks is left out with a note, instead of ending the server. */
	bool views_optional, peaks_optional;

	void *context;
	/* Optional: the port is bound and nothing is sampled yet. It may fork. Returns a status. */
	int (*listening)(void *context);
	/* Optional: a session has started counting, and has had no sample yet. */
	void (*opened)(void *context, struct session *session);
	/* Each sample, as rates. session_frame(session, true) turns that same frame into totals. */
	void (*take)(void *context, struct session *session, const struct frame *frame);
	/*
	 * The latest frame is stale. If @closed, so is its session, as when the module has gone: the
	 * next has its own fields, layouts and totals. If not, samples have only stopped coming.
	 */
	void (*lose)(void *context, bool closed);
	void (*answer)(void *context, const struct request *request, struct reply *reply);
};

#endif
