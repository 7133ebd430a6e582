// SPDX-License-Identifier: GPL-2.0-only
/* 'pcmctl list': prints the metrics that each view has on this machine, as a table or as JSON. */
#include <stdio.h>

#include "commands.h"
#include "host/cpus.h"
#include "list_events.h"
#include "metric_events.h"
#include "query.h"
#include "session/column_set.h"
#include "session/module.h"
#include "util/json.h"
#include "util/memory.h"

#define MEANING_COLUMN 43
#define SOURCE_COLUMN 9

static const char help[] =
	"Usage: pcmctl list [OPTIONS]\n"
	"       pcmctl list events [PATTERN], which has its own --help\n\n"
	"Shows the metrics that each view has on this machine. A line gives the name to use with\n"
	"--metrics, the unit, the finest scope at which the metric is counted, and its meaning.\n"
	"Below it are the uncore events that count it, or the metrics that it is derived from.\n"
	"\n" QUERY_OPTIONS_HELP;

static const char *scope_of(const struct column_binding *binding)
{
	if (binding->metric)
		return pcmon_scope_name(binding->metric->scope);
	return binding->input_count ? "derived" : "";
}

static const char *description_of(const struct column_binding *binding)
{
	if (binding->metric)
		return binding->metric->description;
	return binding->column && binding->column->description ? binding->column->description : "";
}

static bool has_flag(const struct column_binding *binding, enum pcmon_metric_flag flag)
{
	return binding->metric && (binding->metric->flags & flag);
}

/* Marks the inputs of a derived field. A hidden one that is derived too gives way to its own. */
static void find_inputs(const struct column_set *column_set, size_t field, bool *is_input)
{
	const struct column_binding *binding = &column_set->bindings[field];

	for (bool again = true; again;) {
		for (size_t i = 0; i < binding->input_count; i++)
			is_input[binding->inputs[i]] = true;
		again = false;
		for (size_t input = 0; input < column_set->field_count && !again; input++) {
			binding = &column_set->bindings[input];
			again = is_input[input] && !column_set->fields[input].shown &&
				binding->input_count;
			is_input[input] &= !again;
		}
	}
}

/* Appends the events that count a field, or the fields that it is derived from. */
static void add_source(struct text *text, const struct column_set *column_set, size_t field,
		       const struct cpudb_model *model)
{
	const struct column_binding *bindings = column_set->bindings;
	bool *is_input = allocate(column_set->field_count, sizeof(bool));

	if (bindings[field].metric)
		metric_events_add(text, model, bindings[field].metric->name);
	else
		find_inputs(column_set, field, is_input);
	for (size_t input = 0; input < column_set->field_count; input++) {
		/* A hidden input has no line of its own, and may not exist on this CPU. */
		bool hidden = !column_set->fields[input].shown;

		if (!is_input[input] || (hidden && !bindings[input].metric))
			continue;
		text_add_item(text, ", ", column_set->fields[input].name);
		if (hidden) {
			text_add(text, " = ");
			metric_events_add(text, model, bindings[input].metric->name);
		}
	}
	free(is_input);
}

/* Adds one metric as a line of the table. */
static void add_line(struct text *text, const struct field *field,
		     const struct column_binding *binding, const char *source)
{
	struct text meaning = { 0 };
	size_t start = text->length;

	text_add(&meaning, description_of(binding));
	if (binding->missing.reason)
		text_printf(&meaning, " [%s]", binding->missing.reason);
	if (has_flag(binding, PCMON_METRIC_APPROXIMATE))
		text_add(&meaning, " [always an estimate]");
	if (has_flag(binding, PCMON_METRIC_UNVERIFIED))
		text_add(&meaning, " [unverified]");

	text_printf(text, "  %-21s %-10s %-7s ", field->name, field->rate_unit, scope_of(binding));
	text_wrap(text, text_string(&meaning), text->length - start, MEANING_COLUMN, LINE_WIDTH);
	text_free(&meaning);
	if (!*source)
		return;
	text_add(text, "    from ");
	text_wrap(text, source, SOURCE_COLUMN, SOURCE_COLUMN, LINE_WIDTH);
}

/* Adds one metric as a JSON object. */
static void add_object(struct text *text, const struct field *field,
		       const struct column_binding *binding, const char *source)
{
	json_open(text, NULL, '{');
	json_put_string(text, "name", field->name);
	json_put_optional(text, "unit", field->rate_unit);
	json_put_optional(text, "total_unit", field->total_unit);
	json_put_optional(text, "scope", scope_of(binding));
	json_put_optional(text, "description", description_of(binding));
	json_put_optional(text, "source", source);
	json_put_optional(text, "reason", binding->missing.reason);
	json_put_flag(text, "unverified", has_flag(binding, PCMON_METRIC_UNVERIFIED));
	json_close(text, '}');
}

/* Adds a view's heading and its metrics, or the reason why this machine cannot have the view. */
static void add_view(struct text *text, const struct view *view,
		     struct pcmon_metric *const *catalogue, bool json)
{
	struct column_set column_set = { .views = { view }, .view_count = 1 };
	struct columns columns = { 0 };
	void (*add_metric)(struct text * text, const struct field *field,
			   const struct column_binding *binding, const char *source) =
		json ? add_object : add_line;
	const struct cpudb_model *model = cpu_model_here();
	const char *remark;

	view_make_columns(view, catalogue, &columns);
	remark = columns.why_not ?: columns.remark;
	if (json) {
		json_open(text, NULL, '{');
		json_put_string(text, "name", view->name);
		json_put_string(text, "description", view->summary);
		json_put_optional(text, "reason", remark);
		json_open(text, "metrics", '[');
	} else {
		text_printf(text, "%s%s: %s\n", text->length ? "\n" : "", view->name,
			    view->summary);
		if (remark)
			text_wrap(text, remark, 0, 2, LINE_WIDTH);
	}
	if (!columns.why_not)
		column_set_choose_fields(&column_set, NULL, catalogue);
	columns_release(&columns);

	for (size_t i = 0; i < column_set.field_count; i++) {
		struct text source = { 0 };

		if (!column_set.fields[i].shown)
			continue;
		add_source(&source, &column_set, i, model);
		add_metric(text, &column_set.fields[i], &column_set.bindings[i],
			   text_string(&source));
		text_free(&source);
	}
	if (json) {
		json_close(text, ']');
		json_close(text, '}');
	}
	column_set_release(&column_set);
}

static int answer(struct query *query)
{
	struct pcmon_metric **catalogue;
	int count = pcmon_get_metrics(query->connection, &catalogue);
	struct text table = { 0 };

	if (count < 0)
		return fail_library(count);
	json_open(&query->object, "views", '[');
	for (const struct view *const *view = views; *view; view++)
		add_view(query->json ? &query->object : &table, *view, catalogue, query->json);
	json_close(&query->object, ']');
	fputs(text_string(&table), stdout);
	text_free(&table);
	pcmon_list_free(catalogue);
	return 0;
}

static int run(int argc, char **argv)
{
	if (argc > 1 && strcmp(argv[1], "events") == 0)
		return list_events(argc - 1, argv + 1);
	return query_run(argc, argv, help, answer);
}

const struct command list_command = {
	.name = "list",
	.summary = "show the metrics and their meanings, or the events for 'raw'",
	.run = run,
};
