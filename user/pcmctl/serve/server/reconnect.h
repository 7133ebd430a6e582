/* SPDX-License-Identifier: GPL-2.0-only */
/* Keeps a session open whenever the module is available, and passes its frames to the front end. */
#ifndef PCMCTL_SERVE_SERVER_RECONNECT_H
#define PCMCTL_SERVE_SERVER_RECONNECT_H

#include "server_options.h"
#include "views/views.h"

/**
 * struct reconnect - the server's session, or its wait for one
 * @options: The server's options and callbacks.
 * @needs_module: At least one of the views needs the module.
 * @fitted: The session's options, without what this machine lacks.
 * @views: Holds the list of views that @fitted points to.
 * @session: The session, or NULL while the server waits.
 * @due_ns: Without a session, when to try again. With one, when its latest frame becomes stale.
 * @wait_reason: The last reason for waiting that was printed, or NULL.
 */
struct reconnect {
	const struct server_options *options;
	bool needs_module;
	struct session_options fitted;
	struct text views;
	struct session *session;
	uint64_t due_ns;
	const char *wait_reason;
};

/* Fails if a view in @options does not exist. Call reconnect_release() even then. */
int reconnect_init(struct reconnect *reconnect, const struct server_options *options);
void reconnect_release(struct reconnect *reconnect);

/*
 * Call reconnect_work() when reconnect_fd() is readable or the time reconnect_due_ns() has come.
 * The descriptor is -1 while there is no session, which poll() ignores.
 */
int reconnect_fd(const struct reconnect *reconnect);
uint64_t reconnect_due_ns(const struct reconnect *reconnect);

/* Opens the session or reads a sample. Returns a failure only if waiting would not help. */
int reconnect_work(struct reconnect *reconnect);

#endif
