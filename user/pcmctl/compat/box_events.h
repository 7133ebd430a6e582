/* SPDX-License-Identifier: GPL-2.0-only */
/* Raw events that an emulated program counts in addition to the metrics of its views. */
#ifndef PCMCTL_COMPAT_BOX_EVENTS_H
#define PCMCTL_COMPAT_BOX_EVENTS_H

#include "program.h"

#define MAX_BOX_EVENTS 128 /* the most that the module takes in one subscription */

/* A view with a column for each event. It starts zeroed, and must outlive the run. */
struct box_events {
	struct view view;
	struct column columns[MAX_BOX_EVENTS];
	struct pcmon_raw_event requests[MAX_BOX_EVENTS];
};

/*
 * Has @event counted on every box of its type, as the metric @name, which is not copied. Only a
 * program's prepare() may call this, and at most MAX_BOX_EVENTS times.
 */
void box_events_request(struct box_events *events, struct pcm_run *run, const char *name,
			const struct pcmon_raw_event *event);

#endif
