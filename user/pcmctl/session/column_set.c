// SPDX-License-Identifier: GPL-2.0-only
#include <stdio.h>

#include "column_set.h"
#include "util/memory.h"
#include "util/message.h"
#include "util/options.h"
#include "util/parse.h"

static bool has_view(const struct plan *plan, const struct view *view)
{
	for (size_t i = 0; i < plan->view_count; i++)
		if (plan->views[i] == view)
			return true;
	return false;
}

int plan_choose_views(struct plan *plan, const char *names)
{
	struct text known = { 0 };
	char name[64];
	size_t choice;
	int status = 0;

	for (const struct view *const *view = views; *view; view++)
		text_add_item(&known, ", ", (*view)->name);
	while (!status && next_item(&names, name, sizeof(name))) {
		status = take_choice("view", name, text_string(&known), &choice);
		if (!status && !has_view(plan, views[choice]) && plan->view_count < MAX_VIEWS)
			plan->views[plan->view_count++] = views[choice];
	}
	text_free(&known);
	return status;
}

bool plan_needs_module(const struct plan *plan)
{
	for (size_t i = 0; i < plan->view_count; i++) {
		const struct view *view = plan->views[i];

		if (!view->source)
			return true;
		for (size_t column = 0; column < view->column_count; column++)
			if (view->columns[column].raw)
				return true;
	}
	return false;
}

bool plan_has_sources(const struct plan *plan)
{
	for (size_t i = 0; i < plan->view_count; i++)
		if (plan->views[i]->source)
			return true;
	return false;
}

size_t plan_append_field(struct plan *plan)
{
	size_t index = plan->field_count++;

	plan->fields = reallocate(plan->fields, plan->field_count, sizeof(*plan->fields));
	plan->recipes = reallocate(plan->recipes, plan->field_count, sizeof(*plan->recipes));
	plan->fields[index] = (struct field){ 0 };
	plan->recipes[index] = (struct recipe){ .request = NO_REQUEST };
	return index;
}

static void set_units(struct field *field, const struct recipe *recipe)
{
	const struct column *column = recipe->column;

	if (column && column->unit) {
		snprintf(field->rate_unit, sizeof(field->rate_unit), "%s", column->unit);
		snprintf(field->total_unit, sizeof(field->total_unit), "%s",
			 column->total_unit ? column->total_unit : column->unit);
	} else if (recipe->metric) {
		snprintf(field->rate_unit, sizeof(field->rate_unit), "%s/s", recipe->metric->unit);
		snprintf(field->total_unit, sizeof(field->total_unit), "%s", recipe->metric->unit);
	}
}

/* Looks in @view first, and moves it to the view that has the column. */
static const struct column *find_column(const struct plan *plan, const struct view **view,
					const char *name)
{
	const struct column *found = NULL;
	const struct view *first = *view;

	for (size_t i = 0; i < plan->view_count; i++) {
		const struct column *column = columns_find(&plan->columns[i], name);

		if (column && (!found || plan->views[i] == first)) {
			found = column;
			*view = plan->views[i];
		}
	}
	return found;
}

/* Returns the position of the field, which may have been there already. @name must last. */
static size_t add_field(struct plan *plan, const struct view *view, const char *name,
			struct pcmon_metric *const *catalogue)
{
	const struct column *column = find_column(plan, &view, name);
	size_t index = 0;

	while (index < plan->field_count && strcmp(plan->fields[index].name, name) != 0)
		index++;
	if (index < plan->field_count)
		return index;

	plan_append_field(plan);
	plan->fields[index] = (struct field){
		.name = name,
		.section = column && column->section ? column->section : view->name,
		.line = column ? column->line : NULL,
		.heading = column ? column->heading : NULL,
		.bar = (char)(column ? column->bar : 0),
		.decimals = column ? column->decimals : 0,
	};
	plan->recipes[index].view = view;
	plan->recipes[index].column = column;
	if (column && column->raw)
		plan->recipes[index].metric = pcmon_raw_metric();
	else if (!column || (!column->derive && !view->source))
		plan->recipes[index].metric = pcmon_metric_find(catalogue, name);
	set_units(&plan->fields[index], &plan->recipes[index]);
	return index;
}

/* Shows the column of that name, or all of them for NULL. Returns whether the view had any. */
static bool show_columns(struct plan *plan, size_t view, const char *name,
			 struct pcmon_metric *const *catalogue)
{
	bool found = false;

	for (size_t i = 0; i < plan->columns[view].count; i++) {
		const struct column *column = &plan->columns[view].items[i];
		size_t index;

		if (column->hidden || (name && strcmp(column->name, name) != 0))
			continue;
		index = add_field(plan, plan->views[view], column->name, catalogue);
		plan->fields[index].shown = true;
		plan->recipes[index].insists |= name || column->insists;
		found = true;
	}
	return found;
}

static int show_named(struct plan *plan, const char *names, struct pcmon_metric *const *catalogue)
{
	char name[128];

	while (next_item(&names, name, sizeof(name))) {
		bool found = false;

		for (size_t i = 0; i < plan->view_count && !found; i++)
			found = show_columns(plan, i, name, catalogue);
		if (!found)
			return fail_usage(
				"'%s' is not a metric of this view: 'pcmctl list' names them",
				name);
	}
	return 0;
}

static bool is_left_out(const struct plan *plan, const struct view *view, const char *name)
{
	const struct column *column = find_column(plan, &view, name);

	return plan->without_on_demand && column && column->mode == PCMON_MODE_ON_DEMAND;
}

/* Adds what a derived field is made from. Columns form no cycle, and nest only a few deep. */
static void add_inputs(struct plan *plan, size_t index, /* NOLINT(misc-no-recursion) */
		       struct pcmon_metric *const *catalogue)
{
	const struct column *column = plan->recipes[index].column;

	if (!column || !column->derive || plan->recipes[index].input_count)
		return;
	for (size_t i = 0; i < MAX_INPUTS && column->inputs[i]; i++) {
		size_t input;

		if (is_left_out(plan, plan->recipes[index].view, column->inputs[i]))
			break;
		input = add_field(plan, plan->recipes[index].view, column->inputs[i], catalogue);

		plan->recipes[index].inputs[plan->recipes[index].input_count++] = input;
		add_inputs(plan, input, catalogue);
	}
	plan->derived = reallocate(plan->derived, plan->derived_count + 1, sizeof(size_t));
	plan->derived[plan->derived_count++] = index;
}

static void plan_request(struct plan *plan, size_t index)
{
	struct recipe *recipe = &plan->recipes[index];

	if (recipe->column && !recipe->column->raw &&
	    (recipe->column->derive || recipe->view->source))
		return;
	if (!recipe->metric) {
		pcmon_value_degrade(&recipe->missing, PCMON_STATUS_UNAVAILABLE,
				    "this CPU has no counter for it");
		recipe->missing.flags = VALUE_LACKING;
	} else if ((recipe->metric->flags & PCMON_METRIC_CONTENDS) && !recipe->insists) {
		pcmon_value_degrade(
			&recipe->missing, PCMON_STATUS_UNAVAILABLE,
			"left out to keep the inbound bytes exact; name it in --metrics to count it");
		recipe->missing.flags = VALUE_WITHHELD;
	} else {
		recipe->request = (int)plan->request_count;
		plan->requested[plan->request_count++] = index;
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

/* Columns of one name share a field, so another view would take the event for its own metric. */
static int check_names(const struct plan *plan, const struct view *view)
{
	for (size_t i = 0; view->named_by_user && i < view->column_count; i++)
		for (size_t other = 0; other < plan->view_count; other++)
			if (plan->views[other] != view &&
			    uses_name(&plan->columns[other], view->columns[i].name))
				return fail_usage(
					"the %s view has a metric '%s', so give the event another name=",
					plan->views[other]->name, view->columns[i].name);
	return 0;
}

int plan_choose_fields(struct plan *plan, const char *names, struct pcmon_metric *const *catalogue)
{
	int status;

	for (size_t i = 0; i < plan->view_count; i++) {
		view_make_columns(plan->views[i], catalogue, &plan->columns[i]);
		if (plan->columns[i].refusal)
			return fail("%s", plan->columns[i].refusal);
	}
	for (size_t i = 0; i < plan->view_count; i++)
		if (check_names(plan, plan->views[i]))
			return EXIT_USAGE;
	status = show_named(plan, names, catalogue);
	if (status)
		return status;
	for (size_t i = 0; !names && i < plan->view_count; i++)
		show_columns(plan, i, NULL, catalogue);
	for (size_t i = 0; i < plan->field_count; i++)
		add_inputs(plan, i, catalogue);
	plan->requested = allocate(plan->field_count, sizeof(size_t));
	for (size_t i = 0; i < plan->field_count; i++)
		plan_request(plan, i);
	return 0;
}

void plan_release(struct plan *plan)
{
	for (size_t i = 0; i < plan->view_count; i++)
		columns_release(&plan->columns[i]);
	free(plan->fields);
	free(plan->recipes);
	free(plan->derived);
	free(plan->requested);
}
