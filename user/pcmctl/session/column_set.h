/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Turns the views and metrics that the user names into the fields of a frame. Each field has a
 * binding, which says where its values come from: the module, a provider, or a formula.
 */
#ifndef PCMCTL_SESSION_COLUMN_SET_H
#define PCMCTL_SESSION_COLUMN_SET_H

#include "model/view.h"
#include "views/views.h"

#define MAX_VIEWS 16
#define NO_REQUEST (-1)

/**
 * struct column_binding - how one field is filled
 * @view: The view that the field belongs to.
 * @column: Its definition, or NULL for an input that is only in the module's list of metrics.
 * @metric: The module's metric for it, or NULL if the module does not count it on this machine.
 * @must_count: Count it even if the inbound bytes must then be multiplexed. This is set if the user
 *	named the field, or if a view's column says so.
 * @request: Its index among the subscription's requests, or NO_REQUEST.
 * @missing: If the field cannot be filled, an unavailable value with the reason.
 * @inputs: For a derived field, the indices of the fields that it is computed from.
 * @input_count: How many those are.
 * @peak: The index of the field that holds its peak, or 0 if it has none.
 * @above: The index of the field that holds its time above the threshold, or 0.
 */
struct column_binding {
	const struct view *view;
	const struct column *column;
	const struct pcmon_metric *metric;
	bool must_count;
	int request;
	struct pcmon_value missing;
	size_t inputs[MAX_INPUTS], input_count;
	size_t peak, above;
};

/**
 * struct column_set - the views and fields of a session
 * @views: The chosen views.
 * @columns: For each view, its columns on this machine.
 * @view_count: The length of @views and of @columns.
 * @without_on_demand: Set by the caller if nothing can be counted on demand. A derived column then
 *	loses its first such input, and all inputs after that one.
 * @fields: The fields of the frame.
 * @bindings: For each field, how it is filled.
 * @field_count: The length of @fields and of @bindings.
 * @derived: The indices of the derived fields, ordered so that each comes after its inputs.
 * @derived_count: How many those are.
 * @requested: For each request of the subscription, the index of its field.
 * @request_count: How many those are.
 * @threshold: The index of the field that shows the threshold for peaks, or 0 without peaks.
 */
struct column_set {
	const struct view *views[MAX_VIEWS];
	struct columns columns[MAX_VIEWS];
	size_t view_count;
	bool without_on_demand;
	struct field *fields;
	struct column_binding *bindings;
	size_t field_count;
	size_t *derived, derived_count;
	size_t *requested, request_count;
	size_t threshold;
};

/*
 * Adds the views that @names lists with commas, to a column set that starts zeroed. Returns 0 or an
 * exit status.
 */
int column_set_choose_views(struct column_set *column_set, const char *names);
bool column_set_needs_module(const struct column_set *column_set);
bool column_set_has_providers(const struct column_set *column_set);
/*
 * Refuses a raw event that has the name of any view's metric, chosen or not, since the readers of a
 * recording know metrics by their names. Returns 0 or an exit status.
 */
int column_set_check_recorded_names(const struct view *view);
/*
 * Makes the fields and their bindings, and returns 0 or an exit status. @names is the argument of
 * --metrics, or NULL for all columns. @catalogue is the module's list of metrics, or NULL if the
 * module is not in use. It must outlive the column set.
 */
int column_set_choose_fields(struct column_set *column_set, const char *names,
			     struct pcmon_metric *const *catalogue);
/* Adds an empty field, and returns its index. This may move @fields and @bindings. */
size_t column_set_append_field(struct column_set *column_set);
void column_set_release(struct column_set *column_set);

#endif
