/* SPDX-License-Identifier: GPL-2.0-only */
/* Chooses what a live diagnosis counts on this machine. */
#ifndef PCMCTL_DIAGNOSE_REQUEST_H
#define PCMCTL_DIAGNOSE_REQUEST_H

#include "session/session_options.h"

/**
 * struct counter_request - the strings that a session's options point to; it starts zeroed
 * @views: The views.
 * @metrics: The metrics.
 * @why_not: Why the module cannot be used, or empty.
 */
struct counter_request {
	struct text views, metrics, why_not;
};

/*
 * Sets @options to count all that the rules read and that the machine has. If the module cannot be
 * used, the session gets no view, and so only keeps time.
 */
void counter_request_make(struct counter_request *request, struct session_options *options);
void counter_request_release(struct counter_request *request);

#endif
