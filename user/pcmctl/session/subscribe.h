/* SPDX-License-Identifier: GPL-2.0-only */
/* Subscribes to the metrics that a column set needs, at the interval that the user chose. */
#ifndef PCMCTL_SESSION_SUBSCRIBE_H
#define PCMCTL_SESSION_SUBSCRIBE_H

#include "session_options.h"

/**
 * struct subscription_spec - everything that subscribe() needs
 * @options: The session's options.
 * @column_set: The fields, with the requests to make.
 * @topology: The machine's nodes.
 * @selection: The nodes to count on.
 * @ports: The ports, whose links give the thresholds for peaks.
 * @link_handler: Called for each change of a PCIe link. It is NULL if links do not matter.
 * @context: The first argument of @link_handler.
 * @revision: The revision of the module's protocol.
 * @require_pins: Set by subscribe() itself: a column that prefers a pinned counter must get one.
 */
struct subscription_spec {
	const struct session_options *options;
	const struct column_set *column_set;
	const struct pcmon_topology *topology;
	const struct node_selection *selection;
	const struct ports *ports;
	pcmon_link_handler link_handler;
	void *context;
	uint32_t revision;
	bool require_pins;
};

/* Refuses an interval or a resolution that is outside the module's limits. */
int subscribe_check_times(const struct session_options *options, const struct pcmon_info *info);
/*
 * Starts the subscription, and returns 0 or an exit status. Free @subscription with
 * pcmon_subscription_free() even after a failure.
 */
int subscribe(struct subscription_spec *spec, struct pcmon_subscription **subscription);

#endif
