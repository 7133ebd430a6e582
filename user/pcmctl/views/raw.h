/* SPDX-License-Identifier: GPL-2.0-only */
/* The view of 'pcmctl raw'. It is built at run time, with a column for each chosen event. */
#ifndef PCMCTL_VIEWS_RAW_H
#define PCMCTL_VIEWS_RAW_H

#include "events/selection.h"
#include "model/view.h"

#define RAW_RATE_UNIT "events/s"

/*
 * Whether a field is a raw event, whose name the user chose and which therefore says nothing. Only
 * the IOMMU's metrics have the same unit, and a raw event's section is never theirs.
 */
static inline bool field_is_raw_event(const struct field *field)
{
	return strcmp(field->rate_unit, RAW_RATE_UNIT) == 0 && strcmp(field->section, "iommu") != 0;
}

/**
 * struct raw_view - the raw view, and the storage behind it
 * @view: The view. It must be the first member, because raw_provider casts it to this struct.
 * @selection: The events that the user chose.
 * @columns: One column for each choice, and a hidden one for each part of a sum.
 * @requests: For each encoding of an uncore event, what the module is asked to count.
 */
struct raw_view {
	struct view view;
	const struct event_selection *selection;
	struct columns columns;
	struct pcmon_raw_event *requests;
};

/*
 * Builds the view. @sums_only hides the rows of boxes and CPUs. @selection must outlive the view.
 */
void raw_view_make(struct raw_view *raw, const struct event_selection *selection, bool sums_only);
void raw_view_release(struct raw_view *raw);

/* Counts the view's core events. */
extern const struct provider raw_provider;

#endif
