// SPDX-License-Identifier: GPL-2.0-only
#include <stdio.h>

#include "commands.h"
#include "list_events.h"
#include "query.h"
#include "session/column_set.h"
#include "session/module.h"
#include "util/json.h"

#define MEANING_COLUMN 43

static const char help[] =
	"Usage: pcmctl list [OPTIONS]\n"
	"       pcmctl list events [PATTERN], which has its own --help\n\n"
	"Shows each view's metrics on this machine: the name for --metrics, the unit, the finest\n"
	"scope at which it is counted, and what it means.\n\n" INQUIRY_OPTIONS_HELP;

static const char *scope_of(const struct recipe *recipe)
{
	if (recipe->metric)
		return pcmon_scope_name(recipe->metric->scope);
	return recipe->input_count ? "derived" : "";
}

static const char *description_of(const struct recipe *recipe)
{
	if (recipe->metric)
		return recipe->metric->description;
	return recipe->column && recipe->column->description ? recipe->column->description : "";
}

static bool has_flag(const struct recipe *recipe, enum pcmon_metric_flag flag)
{
	return recipe->metric && (recipe->metric->flags & flag);
}

static void add_line(struct text *text, const struct field *field, const struct recipe *recipe)
{
	struct text meaning = { 0 };
	size_t start = text->length;

	text_add(&meaning, description_of(recipe));
	if (recipe->missing.reason)
		text_printf(&meaning, " [%s]", recipe->missing.reason);
	if (has_flag(recipe, PCMON_METRIC_APPROXIMATE))
		text_add(&meaning, " [always an estimate]");
	if (has_flag(recipe, PCMON_METRIC_UNVERIFIED))
		text_add(&meaning, " [unverified]");

	text_printf(text, "  %-21s %-10s %-7s ", field->name, field->rate_unit, scope_of(recipe));
	text_wrap(text, text_string(&meaning), text->length - start, MEANING_COLUMN, LINE_WIDTH);
	text_free(&meaning);
}

static void add_object(struct text *text, const struct field *field, const struct recipe *recipe)
{
	text_json_open(text, NULL, '{');
	text_json_add_string(text, "name", field->name);
	text_json_add_optional(text, "unit", field->rate_unit);
	text_json_add_optional(text, "total_unit", field->total_unit);
	text_json_add_optional(text, "scope", scope_of(recipe));
	text_json_add_optional(text, "description", description_of(recipe));
	text_json_add_optional(text, "reason", recipe->missing.reason);
	text_add(text, has_flag(recipe, PCMON_METRIC_UNVERIFIED) ? ",\"unverified\":true}" : "}");
}

static void add_view(struct text *text, const struct view *view,
		     struct pcmon_metric *const *catalogue, bool json)
{
	struct plan plan = { .views = { view }, .view_count = 1 };
	struct columns columns = { 0 };
	const char *remark;

	view_make_columns(view, catalogue, &columns);
	remark = columns.refusal ?: columns.remark;
	if (json) {
		text_json_open(text, NULL, '{');
		text_json_add_string(text, "name", view->name);
		text_json_add_string(text, "description", view->summary);
		text_json_add_optional(text, "reason", remark);
		text_json_open(text, "metrics", '[');
	} else {
		text_printf(text, "%s%s: %s\n", text->length ? "\n" : "", view->name,
			    view->summary);
		if (remark)
			text_wrap(text, remark, 0, 2, LINE_WIDTH);
	}
	if (!columns.refusal)
		plan_choose_fields(&plan, NULL, catalogue);
	columns_release(&columns);

	for (size_t i = 0; i < plan.field_count; i++)
		if (plan.fields[i].shown)
			(json ? add_object : add_line)(text, &plan.fields[i], &plan.recipes[i]);
	text_add(text, json ? "]}" : "");
	plan_release(&plan);
}

static int answer(struct inquiry *inquiry)
{
	struct pcmon_metric **catalogue;
	int count = pcmon_get_metrics(inquiry->connection, &catalogue);
	struct text table = { 0 };

	if (count < 0)
		return fail_library(count);
	text_json_open(&inquiry->object, "views", '[');
	for (const struct view *const *view = views; *view; view++)
		add_view(inquiry->json ? &inquiry->object : &table, *view, catalogue,
			 inquiry->json);
	text_char(&inquiry->object, ']');
	fputs(text_string(&table), stdout);
	text_free(&table);
	pcmon_list_free(catalogue);
	return 0;
}

static int run(int argc, char **argv)
{
	if (argc > 1 && strcmp(argv[1], "events") == 0)
		return list_events(argc - 1, argv + 1);
	return run_inquiry(argc, argv, help, answer);
}

const struct command list_command = {
	.name = "list",
	.summary = "show the metrics and their meanings, or the events for 'raw'",
	.run = run,
};
