/* SPDX-License-Identifier: GPL-2.0-only */
/* What a front end gives the server: where to listen, what to count, and its callbacks. */
#ifndef PCMCTL_SERVE_SERVER_SERVER_OPTIONS_H
#define PCMCTL_SERVE_SERVER_SERVER_OPTIONS_H

#include "listener.h"
#include "probe.h"
#include "reply.h"
#include "request.h"
#include "session/session.h"

/**
 * struct server_options - what a front end asks of the server
 * @listen: Where to listen.
 * @session: What to count, and how often. A view that this machine lacks is left out with a note.
 * @peaks_optional: Peaks are left out if no column has any on this machine, which is not an error.
 * @outlasts_errors: The options suit every machine, so a session that fails to open is one more
 *	obstacle, and does not end the server. This needs @obstructed.
 * @context: The first argument of each callback.
 * @listening: Called once the port is bound, before any sampling. It may fork. It returns an
 *	exit status, and may be NULL.
 * @opened: Called when a session has started, before its first sample. It may be NULL.
 * @view_lacking: Called next, once for each view that the session leaves out. It may be NULL.
 * @take: Called for each sample, with a frame of rates. session_frame(session, true) turns
 *	that same frame into totals.
 * @mark_stale: Called when the latest frame has become stale. If closed is false, samples
 *	have only stopped arriving. If it is true, the session has ended, as when the module is
 *	unloaded, and the next session will have its own fields, layouts and totals.
 * @obstructed: Called when the reason why the uncore is not counted changes, and with
 *	OBSTACLE_NONE when it has gone. Until then, samples have only the devices view. If it is
 *	NULL, the server waits only for a driver or a free subscription, and samples nothing
 *	meanwhile. Any other obstacle then ends it.
 * @answer: Fills in the reply to a request.
 */
struct server_options {
	struct listen_options listen;
	struct session_options session;
	bool peaks_optional, outlasts_errors;

	void *context;
	int (*listening)(void *context);
	void (*opened)(void *context, struct session *session);
	void (*view_lacking)(void *context, const char *view, const char *why);
	void (*take)(void *context, struct session *session, const struct frame *frame);
	void (*mark_stale)(void *context, bool closed);
	void (*obstructed)(void *context, const struct obstacle *obstacle);
	void (*answer)(void *context, const struct request *request, struct reply *reply);
};

#endif
