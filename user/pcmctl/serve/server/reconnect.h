/* SPDX-License-Identifier: GPL-2.0-only */
/* Keeps a session open for as long as there is a module, and hands its frames to the front end. */
#ifndef PCMCTL_SERVE_SERVER_RECONNECT_H
#define PCMCTL_SERVE_SERVER_RECONNECT_H

#include "server_options.h"
#include "views/views.h"

struct reconnect {
	const struct server_options *options;
	bool needs_module;
	struct session_options fitted; /* to the machine */
	struct text views; /* of @fitted */
	struct session *session; /* NULL while it waits */
	uint64_t due_ns; /* to look for the module again, or to call the latest frame stale */
	const char *wait_reason; /* what the user was last told that it waits for */
};

/* Refuses views that do not exist. Release it even then. */
int reconnect_init(struct reconnect *reconnect, const struct server_options *options);
void reconnect_release(struct reconnect *reconnect);

/* Call reconnect_work() when this is readable, which -1 never is, or when that time has come. */
int reconnect_fd(const struct reconnect *reconnect);
uint64_t reconnect_due_ns(const struct reconnect *reconnect);
/* Fails only for what waiting cannot cure. */
int reconnect_work(struct reconnect *reconnect);

#endif
