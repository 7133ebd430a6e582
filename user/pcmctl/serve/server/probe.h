/* SPDX-License-Identifier: GPL-2.0-only */
/* Finds out whether the server can count the uncore of this host, and if not, why. */
#ifndef PCMCTL_SERVE_SERVER_PROBE_H
#define PCMCTL_SERVE_SERVER_PROBE_H

#include "util/base.h"

enum obstacle_kind {
	OBSTACLE_NONE,
	OBSTACLE_UNSUPPORTED_CPU,
	OBSTACLE_VIRTUAL_MACHINE,
	OBSTACLE_NO_REGISTERS,
	OBSTACLE_NO_DRIVER,
	OBSTACLE_NO_PERMISSION,
	OBSTACLE_NO_SUBSCRIPTION,
	OBSTACLE_ERROR, /* the session failed to open for any other reason */
};

/* What keeps the server from counting the uncore. @message has the cause, and the cure if any. */
struct obstacle {
	enum obstacle_kind kind;
	char message[512];
};

void obstacle_set(struct obstacle *obstacle, enum obstacle_kind kind, const char *format, ...)
	PRINTF_LIKE(3);
/* Returns a word such as "no_driver". Alert rules match these words, so they never change. */
const char *obstacle_name(enum obstacle_kind kind);

/**
 * struct probe - what libpcmon says before a session is opened
 * @obstacle: Why no session can be opened, as far as that shows without trying.
 * @instance: Identifies this load of the module.
 * @capabilities: What its backend can do, as enum pcmon_capability.
 * @catalogue: The machine's metrics, or NULL. Opening a session reports any error in fetching them.
 */
struct probe {
	struct obstacle obstacle;
	uint64_t instance;
	uint32_t capabilities;
	struct pcmon_metric **catalogue;
};

/* Fills @probe without touching a counter. Call probe_release() afterwards. */
void probe_run(struct probe *probe);
void probe_release(struct probe *probe);

/* If a probe found no obstacle, subscribes for a moment to see whether that is permitted. */
void probe_try_permission(struct probe *probe);
/* If the probe got no answer on a machine where no driver could help, blames the machine. */
void probe_check_cpu(struct probe *probe);

#endif
