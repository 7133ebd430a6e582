/* SPDX-License-Identifier: GPL-2.0-only */
/* The routes of pcm-sensor-server, as callbacks of the server. */
#ifndef PCMCTL_SERVE_SENSOR_SITE_H
#define PCMCTL_SERVE_SENSOR_SITE_H

#include "history.h"
#include "serve/server/server_options.h"

enum sensor_format {
	SENSOR_JSON,
	SENSOR_PROMETHEUS,
	SENSOR_FORMATS,
};

/**
 * struct sensor_site - the context of the callbacks below; it starts zeroed
 * @history: The figures.
 * @accelerators: The accelerators that a flag asks for.
 * @fresh: The latest sample is not stale.
 * @bodies: The cached replies in each format: the totals, the last second, and the longer
 *	span that was last asked for. An entry is NULL until it is asked for.
 * @long_seconds: The length of that longer span, for each format.
 * @bodies_expire_ns: When the cached replies become too old.
 * @text: Scratch space for printing a reply.
 */
struct sensor_site {
	struct sensor_history history;
	struct accelerators accelerators;
	bool fresh;
	struct body *bodies[SENSOR_FORMATS][3];
	unsigned int long_seconds[SENSOR_FORMATS];
	uint64_t bodies_expire_ns;
	struct text text;
};

/* These three are the callbacks of a struct server_options. */
void sensor_site_take(void *context, struct session *session, const struct frame *frame);
void sensor_site_mark_stale(void *context, bool closed);
void sensor_site_answer(void *context, const struct request *request, struct reply *reply);
void sensor_site_release(struct sensor_site *site);

#endif
