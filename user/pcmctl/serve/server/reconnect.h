/* SPDX-License-Identifier: GPL-2.0-only */
/* Keeps a session open whenever the host allows one, and passes its frames to the front end. */
#ifndef PCMCTL_SERVE_SERVER_RECONNECT_H
#define PCMCTL_SERVE_SERVER_RECONNECT_H

#include "server_options.h"
#include "session/column_set.h"

struct lacking_view {
	const char *name;
	char *why;
};

/**
 * struct reconnect - the server's session, or its wait for one
 * @options: The server's options and callbacks.
 * @wanted: Holds the views that the options ask for.
 * @needs_module: At least one of the views needs the module.
 * @has_fallback: The devices view is sampled alone while there is an obstacle.
 * @awaits_module: The session counts through perf.
 * @fitted: The session's options, without what this machine lacks.
 * @views: Holds the list of views that @fitted points to.
 * @lacking: The views that @fitted leaves out.
 * @lacking_count: How many those are.
 * @session: The session, or NULL while the server waits.
 * @due_ns: Without a session, when to try again. With one, when its latest frame becomes stale.
 * @obstacle: Why the uncore is not counted. While there is one, any @session is the fallback.
 * @probe_ns: When to look again whether the obstacle has gone.
 * @failed_instance: The load of the module on which a session last failed to open.
 * @failed_until_ns: Until this time, no other session is tried on that load.
 */
struct reconnect {
	const struct server_options *options;
	struct column_set wanted;
	bool needs_module, has_fallback, awaits_module;
	struct session_options fitted;
	struct text views;
	struct lacking_view lacking[MAX_VIEWS];
	size_t lacking_count;
	struct session *session;
	uint64_t due_ns;
	struct obstacle obstacle;
	uint64_t probe_ns;
	uint64_t failed_instance, failed_until_ns;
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
