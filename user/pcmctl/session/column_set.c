// SPDX-License-Identifier: GPL-2.0-only
/* Chooses a session's fields, and decides how each is filled. See column_set.h. */
#include <stdio.h>

#include "column_set.h"
#include "cpudb/cpudb.h"
#include "host/cpus.h"
#include "util/memory.h"
#include "util/message.h"
#include "util/options.h"
#include "util/parse.h"

static bool has_view(const struct column_set *column_set, const struct view *view)
{
	for (size_t i = 0; i < column_set->view_count; i++)
		if (column_set->views[i] == view)
			return true;
	return false;
}

int column_set_choose_views(struct column_set *column_set, const char *names)
{
	struct text known = { 0 };
	char name[64];
	size_t choice;
	int status = 0;

	for (const struct view *const *view = views; *view; view++)
		text_add_item(&known, ", ", (*view)->name);
	while (!status && next_item(&names, name, sizeof(name))) {
		status = take_choice("view", name, text_string(&known), &choice);
		if (!status && !has_view(column_set, views[choice]) &&
		    column_set->view_count < MAX_VIEWS)
			column_set->views[column_set->view_count++] = views[choice];
	}
	text_free(&known);
	return status;
}

bool column_set_needs_module(const struct column_set *column_set)
{
	for (size_t i = 0; i < column_set->view_count; i++) {
		const struct view *view = column_set->views[i];

		if (!view->provider)
			return true;
		for (size_t column = 0; column < view->column_count; column++)
			if (view->columns[column].raw)
				return true;
	}
	return false;
}

bool column_set_has_providers(const struct column_set *column_set)
{
	for (size_t i = 0; i < column_set->view_count; i++)
		if (column_set->views[i]->provider)
			return true;
	return false;
}

size_t column_set_append_field(struct column_set *column_set)
{
	size_t index = column_set->field_count++;

	column_set->fields = reallocate(column_set->fields, column_set->field_count,
					sizeof(*column_set->fields));
	column_set->bindings = reallocate(column_set->bindings, column_set->field_count,
					  sizeof(*column_set->bindings));
	column_set->fields[index] = (struct field){ 0 };
	column_set->bindings[index] = (struct column_binding){ .request = NO_REQUEST };
	return index;
}

static void set_units(struct field *field, const struct column_binding *binding)
{
	const struct column *column = binding->column;

	if (column && column->unit) {
		snprintf(field->rate_unit, sizeof(field->rate_unit), "%s", column->unit);
		snprintf(field->total_unit, sizeof(field->total_unit), "%s",
			 column->total_unit ? column->total_unit : column->unit);
	} else if (binding->metric) {
		snprintf(field->rate_unit, sizeof(field->rate_unit), "%s/s", binding->metric->unit);
		snprintf(field->total_unit, sizeof(field->total_unit), "%s", binding->metric->unit);
	}
}

/*
 * Finds a column by name in the chosen views, preferring *@view, and sets *@view to the view that
 * has it. Returns NULL if no view has it.
 */
static const struct column *find_column(const struct column_set *column_set,
					const struct view **view, const char *name)
{
	const struct column *found = NULL;
	const struct view *first = *view;

	for (size_t i = 0; i < column_set->view_count; i++) {
		const struct column *column = columns_find(&column_set->columns[i], name);

		if (column && (!found || column_set->views[i] == first)) {
			found = column;
			*view = column_set->views[i];
		}
	}
	return found;
}

/* Adds a field unless there is one of that name, and returns its index. @name is not copied. */
static size_t add_field(struct column_set *column_set, const struct view *view, const char *name,
			struct pcmon_metric *const *catalogue)
{
	const struct column *column = find_column(column_set, &view, name);
	size_t index = 0;

	while (index < column_set->field_count && strcmp(column_set->fields[index].name, name) != 0)
		index++;
	if (index < column_set->field_count)
		return index;

	column_set_append_field(column_set);
	column_set->fields[index] = (struct field){
		.name = name,
		.section = column && column->section ? column->section : view->name,
		.line = column ? column->line : NULL,
		.heading = column ? column->heading : NULL,
		.bar = (char)(column ? column->bar : 0),
		.decimals = column ? column->decimals : 0,
	};
	column_set->bindings[index].view = view;
	column_set->bindings[index].column = column;
	if (column && column->raw)
		column_set->bindings[index].metric = pcmon_raw_metric();
	else if (!column || (!column->derive && !view->provider))
		column_set->bindings[index].metric = pcmon_metric_find(catalogue, name);
	set_units(&column_set->fields[index], &column_set->bindings[index]);
	return index;
}

/*
 * Adds and shows the view's column @name, or all its columns if @name is NULL. Returns whether
 * there was any.
 */
static bool show_columns(struct column_set *column_set, size_t view, const char *name,
			 struct pcmon_metric *const *catalogue)
{
	bool found = false;

	for (size_t i = 0; i < column_set->columns[view].count; i++) {
		const struct column *column = &column_set->columns[view].items[i];
		size_t index;

		if (column->hidden || (name && strcmp(column->name, name) != 0))
			continue;
		index = add_field(column_set, column_set->views[view], column->name, catalogue);
		column_set->fields[index].shown = true;
		column_set->bindings[index].must_count |= name || column->must_count;
		found = true;
	}
	return found;
}

static int show_named(struct column_set *column_set, const char *names,
		      struct pcmon_metric *const *catalogue)
{
	char name[128];

	while (next_item(&names, name, sizeof(name))) {
		bool found = false;

		for (size_t i = 0; i < column_set->view_count && !found; i++)
			found = show_columns(column_set, i, name, catalogue);
		if (!found)
			return fail_usage(
				"'%s' is not a metric of this view: 'pcmctl list' names them",
				name);
	}
	return 0;
}

/* Whether the column is counted on demand, in a session that cannot count on demand. */
static bool is_left_out(const struct column_set *column_set, const struct view *view,
			const char *name)
{
	const struct column *column = find_column(column_set, &view, name);

	return column_set->without_on_demand && column && column->mode == PCMON_MODE_ON_DEMAND;
}

/*
 * Adds the fields that a derived field needs, and lists the field in @derived after them. The
 * recursion ends, because columns form no cycle and nest only a few levels deep.
 */
static void add_inputs(struct column_set *column_set, size_t index, /* NOLINT(misc-no-recursion) */
		       struct pcmon_metric *const *catalogue)
{
	const struct column *column = column_set->bindings[index].column;

	if (!column || !column->derive || column_set->bindings[index].input_count)
		return;
	for (size_t i = 0; i < MAX_INPUTS && column->inputs[i]; i++) {
		size_t input;

		if (is_left_out(column_set, column_set->bindings[index].view, column->inputs[i]))
			break;
		input = add_field(column_set, column_set->bindings[index].view, column->inputs[i],
				  catalogue);

		column_set->bindings[index].inputs[column_set->bindings[index].input_count++] =
			input;
		column_set->bindings[input].must_count |=
			column->names_inputs && column_set->bindings[index].must_count;
		add_inputs(column_set, input, catalogue);
	}
	column_set->derived =
		reallocate(column_set->derived, column_set->derived_count + 1, sizeof(size_t));
	column_set->derived[column_set->derived_count++] = index;
}

/* For a field that the module fills, adds a request or records why there can be none. */
static void choose_request(struct column_set *column_set, size_t index)
{
	struct column_binding *binding = &column_set->bindings[index];

	if (binding->column && !binding->column->raw &&
	    (binding->column->derive || binding->view->provider))
		return;
	if (!binding->metric) {
		pcmon_value_degrade(&binding->missing, PCMON_STATUS_UNAVAILABLE,
				    "this CPU has no counter for it");
		binding->missing.flags = VALUE_LACKING;
	} else if ((binding->metric->flags & PCMON_METRIC_CONTENDS) && !binding->must_count) {
		pcmon_value_degrade(
			&binding->missing, PCMON_STATUS_UNAVAILABLE,
			binding->metric->scope == PCMON_SCOPE_CHANNEL ?
				"left out to keep the memory bytes exact; name it in --metrics to count it" :
				"left out to keep the inbound bytes exact; name it in --metrics to count it");
		binding->missing.flags = VALUE_LEFT_OUT;
	} else {
		binding->request = (int)column_set->request_count;
		column_set->requested[column_set->request_count++] = index;
	}
}

static bool uses_name(const struct columns *columns, const char *name)
{
	for (size_t i = 0; i < columns->count; i++)
		for (size_t n = 0; n < MAX_INPUTS && columns->items[i].inputs[n]; n++)
			if (strcmp(columns->items[i].inputs[n], name) == 0)
				return true;
	return columns_find(columns, name);
}

static int refuse_name(const struct view *owner, const char *name)
{
	return fail_usage("the %s view has a metric '%s', so give the event another name=",
			  owner->name, name);
}

int column_set_check_recorded_names(const struct view *view)
{
	for (const struct view *const *other = views; *other; other++) {
		const struct columns columns = { .items = (struct column *)(*other)->columns,
						 .count = (*other)->column_count };

		for (size_t i = 0; i < view->column_count; i++)
			if (uses_name(&columns, view->columns[i].name))
				return refuse_name(*other, view->columns[i].name);
	}
	return 0;
}

/*
 * Refuses a raw event whose name another view uses. Columns with the same name share one field, so
 * that view would take the event for its own metric.
 */
static int check_names(const struct column_set *column_set, const struct view *view)
{
	for (size_t i = 0; view->named_by_user && i < view->column_count; i++)
		for (size_t other = 0; other < column_set->view_count; other++)
			if (column_set->views[other] != view &&
			    uses_name(&column_set->columns[other], view->columns[i].name))
				return refuse_name(column_set->views[other], view->columns[i].name);
	return 0;
}

static int refuse_view(const struct view *view, const char *why_not)
{
	const struct cpudb_model *model = cpu_model_here();

	return fail("no %s view on %s: %s", view->name, model ? model->name : "this CPU", why_not);
}

int column_set_choose_fields(struct column_set *column_set, const char *names,
			     struct pcmon_metric *const *catalogue)
{
	int status;

	for (size_t i = 0; i < column_set->view_count; i++) {
		view_make_columns(column_set->views[i], catalogue, &column_set->columns[i]);
		if (column_set->columns[i].why_not)
			return refuse_view(column_set->views[i], column_set->columns[i].why_not);
	}
	for (size_t i = 0; i < column_set->view_count; i++)
		if (check_names(column_set, column_set->views[i]))
			return EXIT_USAGE;
	status = show_named(column_set, names, catalogue);
	if (status)
		return status;
	for (size_t i = 0; !names && i < column_set->view_count; i++)
		show_columns(column_set, i, NULL, catalogue);
	for (size_t i = 0; i < column_set->field_count; i++)
		add_inputs(column_set, i, catalogue);
	column_set->requested = allocate(column_set->field_count, sizeof(size_t));
	for (size_t i = 0; i < column_set->field_count; i++)
		choose_request(column_set, i);
	return 0;
}

void column_set_release(struct column_set *column_set)
{
	for (size_t i = 0; i < column_set->view_count; i++)
		columns_release(&column_set->columns[i]);
	free(column_set->fields);
	free(column_set->bindings);
	free(column_set->derived);
	free(column_set->requested);
}
