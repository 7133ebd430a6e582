// SPDX-License-Identifier: GPL-2.0-only
/* Builds the columns of each opcode, for the ddio view and the pcie view. See requests.h. */
#include "requests.h"
#include "util/memory.h"

#define MISS "_miss"

/*
 * The module's groups of opcode metrics. The group decides which sum an opcode belongs to. The name
 * cannot, because the same opcode has different uses on different CPU models.
 */
static const struct group {
	const char *name, *label;
	const char *requests, *hits; /* the names of its sum columns, or NULL */
} groups[] = {
	{ .name = "ddio_read", .label = "read", .requests = READ_REQUESTS, .hits = READ_HITS },
	{ .name = "ddio_write", .label = "write", .requests = WRITE_REQUESTS, .hits = WRITE_HITS },
	{ .name = "ddio_other", .label = "other" },
};

/*
 * If @metric is an OPCODE_miss of @group, returns the length of OPCODE, and otherwise 0. Every
 * opcode has such a metric, so this finds each opcode once.
 */
static int opcode_length(const struct pcmon_metric *metric, const struct group *group)
{
	const char *suffix = strrchr(metric->name, '_');

	if (strcmp(metric->group, group->name) != 0 || !suffix || strcmp(suffix, MISS) != 0)
		return 0;
	return (int)(suffix - metric->name);
}

bool has_request_counters(struct pcmon_metric *const *catalogue)
{
	for (; *catalogue; catalogue++)
		for (size_t i = 0; i < ARRAY_SIZE(groups); i++)
			if (opcode_length(*catalogue, &groups[i]))
				return true;
	return false;
}

static void derive_from(struct columns *columns, struct column *column, const char *first,
			const char *operation, const char *second)
{
	column->description =
		columns_keep(columns, format_string("%s %s %s", first, operation, second));
	column->unit = "requests/s";
	column->total_unit = "requests";
	column_add_input(column, first);
	column_add_input(column, second);
}

/*
 * Adds an opcode's columns. The module counts the misses, and at most one of the total and the
 * hits. The other one is derived.
 */
static void add_opcode(struct columns *columns, struct pcmon_metric *const *catalogue,
		       struct column *total, struct column *hit, const struct column *miss)
{
	bool has_total = pcmon_metric_find(catalogue, total->name);
	bool has_hit = pcmon_metric_find(catalogue, hit->name);

	if (has_hit && !has_total) {
		derive_from(columns, total, hit->name, "plus", miss->name);
		total->derive = derive_sum;
	} else if (has_total && !has_hit) {
		derive_from(columns, hit, total->name, "minus", miss->name);
		hit->derive = derive_excess;
	}
	if (has_hit || has_total) {
		columns_add(columns, total);
		columns_add(columns, hit);
	}
	columns_add(columns, miss);
}

static void add_group(struct columns *columns, struct pcmon_metric *const *catalogue,
		      const struct group *group)
{
	struct column requests = { .name = group->requests, .hidden = true, .derive = derive_sum };
	struct column hits = { .name = group->hits, .hidden = true, .derive = derive_sum };

	for (struct pcmon_metric *const *metric = catalogue; *metric; metric++) {
		struct column total = { .heading = "total" }, hit = { .heading = "hit" };
		struct column miss = { .name = (*metric)->name, .heading = "miss" };
		int length = opcode_length(*metric, group);

		if (!length)
			continue;
		total.name = columns_keep(columns, format_string("%.*s", length, miss.name));
		hit.name = columns_keep(columns, format_string("%s_hit", total.name));
		total.line =
			columns_keep(columns, format_string("%-5s %s", group->label, total.name));
		hit.line = total.line;
		miss.line = total.line;
		add_opcode(columns, catalogue, &total, &hit, &miss);
		if (group->requests) {
			column_add_input(&requests, total.name);
			column_add_input(&hits, hit.name);
		}
	}
	/*
	 * A sum without inputs is not added, so that what needs it is unavailable instead of zero.
	 */
	if (requests.inputs[0]) {
		columns_add(columns, &requests);
		columns_add(columns, &hits);
	}
}

void add_request_columns(struct columns *columns, struct pcmon_metric *const *catalogue)
{
	for (size_t i = 0; i < ARRAY_SIZE(groups); i++)
		add_group(columns, catalogue, &groups[i]);
}

void derive_request_bytes(const struct derivation *from, struct pcmon_value *bytes,
			  const char *reason)
{
	pcmon_value_degrade(bytes, PCMON_STATUS_ESTIMATED, reason);
	pcmon_value_add(bytes, from->inputs[0]);
	bytes->value *= CACHE_LINE_BYTES;
}
