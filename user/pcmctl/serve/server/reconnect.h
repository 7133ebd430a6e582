/* SPDX-License-Identifier: GPL-2.0-only */
/* Keeps a feed open for as long as there is a module, and hands its frames to the front end. */
#ifndef PCMCTL_SERVE_SERVER_RECONNECT_H
#define PCMCTL_SERVE_SERVER_RECONNECT_H

#include "server_options.h"
#include "views/views.h"

struct sampler {
	const struct server_options *options;
	bool needs_module;
	struct feed_options fitted; /* to the machine */
	struct text views; /* of @fitted */
	struct feed *feed; /* NULL while it waits */
	uint64_t due_ns; /* to look for the module again, or to call the latest frame stale */
	const char *obstacle; /* what the user was last told that it waits for */
};

/* Refuses views that do not exist. Release it even then. */
int sampler_init(struct sampler *sampler, const struct server_options *options);
void sampler_release(struct sampler *sampler);

/* Call sampler_work() when this is readable, which -1 never is, or when that time has come. */
int sampler_fd(const struct sampler *sampler);
uint64_t sampler_due_ns(const struct sampler *sampler);
/* Fails only for what waiting cannot cure. */
int sampler_work(struct sampler *sampler);

#endif
