/* SPDX-License-Identifier: GPL-2.0-only */
/* Turns the views and metrics that a user names into fields, and says how each is filled. */
#ifndef PCMCTL_SESSION_COLUMN_SET_H
#define PCMCTL_SESSION_COLUMN_SET_H

#include "model/view.h"
#include "views/views.h"

#define MAX_VIEWS 16
#define NO_REQUEST (-1)

struct column_binding {
	const struct view *view;
	const struct column *column; /* NULL for a metric that only the module's catalogue has */
	const struct pcmon_metric *metric; /* NULL unless the module counts it on this machine */
	bool insists; /* the user named it, or one of the views insists on it */
	int request; /* its place in the subscription, or NO_REQUEST */
	struct pcmon_value missing; /* unavailable, with the reason, if it cannot be filled */
	size_t inputs[MAX_INPUTS], input_count; /* fields */
	size_t peak, above; /* the fields that tell of its peaks; 0 without */
};

struct column_set {
	const struct view *views[MAX_VIEWS];
	struct columns columns[MAX_VIEWS]; /* of each view */
	size_t view_count;
	bool without_on_demand; /* the caller's: a column's inputs end at the first of that mode */
	struct field *fields;
	struct column_binding *bindings; /* one a field */
	size_t field_count;
	size_t *derived, derived_count; /* the derived fields, each after its inputs */
	size_t *requested, request_count; /* the field of each request */
	size_t threshold; /* the field that goes with peaks; 0 without */
};

/* @names has commas between them. A column set starts zeroed. */
int column_set_choose_views(struct column_set *column_set, const char *names);
bool column_set_needs_module(const struct column_set *column_set);
bool column_set_has_providers(const struct column_set *column_set);
/* @names is NULL for all the views' columns. @catalogue, which may be NULL, must outlive the column set. */
int column_set_choose_fields(struct column_set *column_set, const char *names,
			     struct pcmon_metric *const *catalogue);
/* Adds a zeroed field that nothing fills yet, and returns its position. */
size_t column_set_append_field(struct column_set *column_set);
void column_set_release(struct column_set *column_set);

#endif
