/* SPDX-License-Identifier: GPL-2.0-only */
/* The view that is made at run time: a column for each event that the user chose. */
#ifndef PCMCTL_VIEWS_RAW_H
#define PCMCTL_VIEWS_RAW_H

#include "events/selection.h"
#include "model/view.h"

struct raw_view {
	struct view view; /* first, so that its source finds the rest */
	const struct event_selection *selection;
	struct columns columns; /* one a choice */
	struct pcmon_raw_event *requests;
};

/* @sums_only hides the rows of boxes and CPUs. @selection must outlive the view. */
void raw_view_make(struct raw_view *raw, const struct event_selection *selection, bool sums_only);
void raw_view_release(struct raw_view *raw);

/* Counts the view's core events. */
extern const struct provider raw_provider;

#endif
