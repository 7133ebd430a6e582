/* SPDX-License-Identifier: GPL-2.0-only */
/* Turns the views and metrics that a user names into fields, and says how each is filled. */
#ifndef PCMCTL_SESSION_COLUMN_SET_H
#define PCMCTL_SESSION_COLUMN_SET_H

#include "model/view.h"
#include "views/views.h"

#define MAX_VIEWS 16
#define NO_REQUEST (-1)

struct recipe {
	const struct view *view;
	const struct column *column; /* NULL for a metric that only the module's catalogue has */
	const struct pcmon_metric *metric; /* NULL unless the module counts it on this machine */
	bool insists; /* the user named it, or one of the views insists on it */
	int request; /* its place in the subscription, or NO_REQUEST */
	struct pcmon_value missing; /* unavailable, with the reason, if it cannot be filled */
	size_t inputs[MAX_INPUTS], input_count; /* fields */
	size_t peak, above; /* the fields that tell of its peaks; 0 without */
};

struct plan {
	const struct view *views[MAX_VIEWS];
	struct columns columns[MAX_VIEWS]; /* of each view */
	size_t view_count;
	bool without_on_demand; /* the caller's: a column's inputs end at the first of that mode */
	struct field *fields;
	struct recipe *recipes; /* one a field */
	size_t field_count;
	size_t *derived, derived_count; /* the derived fields, each after its inputs */
	size_t *requested, request_count; /* the field of each request */
	size_t threshold; /* the field that goes with peaks; 0 without */
};

/* @names has commas between them. A plan starts zeroed. */
int plan_choose_views(struct plan *plan, const char *names);
bool plan_needs_module(const struct plan *plan);
bool plan_has_sources(const struct plan *plan);
/* @names is NULL for all the views' columns. @catalogue, which may be NULL, must outlive the plan. */
int plan_choose_fields(struct plan *plan, const char *names, struct pcmon_metric *const *catalogue);
/* Adds a zeroed field that nothing fills yet, and returns its position. */
size_t plan_append_field(struct plan *plan);
void plan_release(struct plan *plan);

#endif
