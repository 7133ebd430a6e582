// SPDX-License-Identifier: GPL-2.0-only
#include <stdio.h>

#include "plan.h"

#define WIDTH 100
#define MEANING_COLUMN 43

static const char help[] =
	"Usage: pcmctl list\n"
	"       pcmctl list events [PATTERN], which has its own --help\n\n"
	"Shows each view's metrics on this machine: the name for --metrics, the unit, the finest\n"
	"scope at which it is counted, and what it means.\n";

static void add_metric(struct text *text, const struct field *field, const struct recipe *recipe)
{
	const struct pcmon_metric *metric = recipe->metric;
	const char *description = recipe->column ? recipe->column->description : NULL;
	const char *scope = recipe->input_count ? "derived" : "";
	struct text meaning = { 0 };
	size_t start = text->length;

	if (metric) {
		scope = pcmon_scope_name(metric->scope);
		description = metric->description;
	}
	text_add(&meaning, description ? description : "");
	if (recipe->missing.reason)
		text_printf(&meaning, " [%s]", recipe->missing.reason);
	if (metric && (metric->flags & PCMON_METRIC_APPROXIMATE))
		text_add(&meaning, " [always an estimate]");
	if (metric && (metric->flags & PCMON_METRIC_UNVERIFIED))
		text_add(&meaning, " [unverified]");
	text_printf(text, "  %-21s %-10s %-7s ", field->name, field->rate_unit, scope);
	text_wrap(text, text_string(&meaning), text->length - start, MEANING_COLUMN, WIDTH);
	text_free(&meaning);
}

static void add_view(struct text *text, const struct view *view,
		     struct pcmon_metric *const *catalogue)
{
	struct plan plan = { .views = { view }, .view_count = 1 };
	struct columns columns = { 0 };

	text_printf(text, "%s%s: %s\n", text->length ? "\n" : "", view->name, view->summary);
	view_make_columns(view, catalogue, &columns);
	if (columns.refusal || columns.remark)
		text_wrap(text, columns.refusal ? columns.refusal : columns.remark, 0, 2, WIDTH);
	if (!columns.refusal)
		plan_choose_fields(&plan, NULL, catalogue);
	columns_release(&columns);
	for (size_t i = 0; i < plan.field_count; i++)
		if (plan.fields[i].shown)
			add_metric(text, &plan.fields[i], &plan.recipes[i]);
	plan_release(&plan);
}

static int print_views(struct pcmon *connection, const struct pcmon_info *info UNUSED)
{
	struct pcmon_metric **catalogue;
	int count = pcmon_get_metrics(connection, &catalogue);
	struct text text = { 0 };

	if (count < 0)
		return fail_library(count);
	for (const struct view *const *view = views; *view; view++)
		add_view(&text, *view, catalogue);
	fputs(text_string(&text), stdout);
	text_free(&text);
	pcmon_list_free(catalogue);
	return 0;
}

static int run(int argc, char **argv)
{
	if (argc > 1 && strcmp(argv[1], "events") == 0)
		return list_events(argc - 1, argv + 1);
	return run_report(argc, argv, help, print_views);
}

const struct command list_command = {
	.name = "list",
	.summary = "show the metrics and their meanings, or the events for 'raw'",
	.run = run,
};
