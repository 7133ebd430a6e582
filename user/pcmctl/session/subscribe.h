/* SPDX-License-Identifier: GPL-2.0-only */
/* Asks the module for what a column set needs, at the pace that the user chose. */
#ifndef PCMCTL_SESSION_SUBSCRIBE_H
#define PCMCTL_SESSION_SUBSCRIBE_H

#include "session_options.h"

struct subscription_spec {
	const struct session_options *options;
	const struct column_set *column_set;
	const struct node_selection *selection;
	const struct ports *ports;
	pcmon_link_handler link_handler; /* NULL if links do not matter */
	void *context; /* for that */
	bool holds_pins; /* subscribe()'s own: a column that prefers a counter must have one */
};

int subscribe_check_times(const struct session_options *options, const struct pcmon_info *info);
/* @subscription is for pcmon_subscription_free(), even after a failure. */
int subscribe(struct subscription_spec *spec, struct pcmon_subscription **subscription);

#endif
