/* SPDX-License-Identifier: GPL-2.0-only */
/* The routes of pcm-sensor-server, as callbacks of the server. */
#ifndef PCMCTL_SERVE_SENSOR_SITE_H
#define PCMCTL_SERVE_SENSOR_SITE_H

#include "history.h"
#include "serve/server/server_options.h"

enum sensor_form {
	SENSOR_JSON,
	SENSOR_PROMETHEUS,
	SENSOR_FORMS,
};

/* The context of the server's callbacks below. Starts zeroed. */
struct sensor_site {
	struct sensor_history history;
	bool fresh; /* its latest sample is */
	/* Once asked for: the totals, the last second, and the longer span that was asked for last. */
	struct body *bodies[SENSOR_FORMS][3];
	unsigned int long_seconds[SENSOR_FORMS];
	uint64_t bodies_expire_ns;
	struct text text;
};

void sensor_site_take(void *context, struct session *session, const struct frame *frame);
void sensor_site_lose(void *context, bool closed);
void sensor_site_answer(void *context, const struct request *request, struct reply *reply);
void sensor_site_release(struct sensor_site *site);

#endif
