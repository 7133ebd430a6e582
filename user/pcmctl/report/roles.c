// SPDX-License-Identifier: GPL-2.0-only
/*
 * Gives each metric its role, mostly by its name. A metric that is not known here is shown, so a new
 * one needs an entry only if it is a detail or should stand beside a device's bytes.
 */
#include <fnmatch.h>

#include "model/device_metrics.h"
#include "roles.h"
#include "util/memory.h"
#include "views/raw.h"

static const struct {
	const char *pattern;
	enum role role;
} named_roles[] = {
	{ .pattern = "link_to_*", .role = ROLE_LINK_USE },
	{ .pattern = "to_*_share", .role = ROLE_LINK_USE },
	{ .pattern = METRIC_LINK_ERRORS, .role = ROLE_ERRORS },
	{ .pattern = "iotlb_miss", .role = ROLE_MISSES },
	{ .pattern = "iotlb_miss_ratio", .role = ROLE_MISSES },
	{ .pattern = "ddio_*_hit_ratio", .role = ROLE_HITS },
	{ .pattern = "*_latency", .role = ROLE_LATENCY },
};

/* The metrics that match @pattern are details, in a recording that has the metric @summary. */
static const struct {
	const char *pattern, *summary;
} details[] = {
	{ .pattern = "ddio_read", .summary = "inbound_read" },
	{ .pattern = "ddio_write", .summary = "inbound_write" },
	{ .pattern = "memory_total", .summary = "memory_read" },
	{ .pattern = "numa_*_local", .summary = "numa_remote_ratio" },
	{ .pattern = "numa_*_remote", .summary = "numa_remote_ratio" },
	{ .pattern = "threshold", .summary = "inbound_write" },
	{ .pattern = "threshold", .summary = "inbound_read" },
	{ .pattern = METRIC_LINK_SPEED, .summary = METRIC_TO_HOST },
	{ .pattern = METRIC_LINK_WIDTH, .summary = METRIC_TO_HOST },
	{ .pattern = "narrowest_*", .summary = METRIC_TO_HOST },
	{ .pattern = METRIC_NUMA_NODE, .summary = METRIC_TO_HOST },
	{ .pattern = METRIC_ERRORS_SO_FAR, .summary = METRIC_LINK_ERRORS },
};

static enum role role_of(const struct stats *stats, size_t index)
{
	const struct metric *metric = &stats->metrics[index];
	bool is_present = false, is_on_pcie = false;

	for (size_t i = 0; i < stats->row_count; i++) {
		if (series_present_ns(&stats->rows[i]->series[index])) {
			is_present = true;
			is_on_pcie |= row_is_on_pcie(stats->rows[i]);
		}
	}
	if (!is_present)
		return ROLE_ABSENT;
	if (field_is_raw_event(metric->field))
		return ROLE_OTHER;
	for (size_t i = 0; i < ARRAY_SIZE(named_roles); i++)
		if (fnmatch(named_roles[i].pattern, metric->name, 0) == 0)
			return named_roles[i].role;
	if (is_on_pcie && metric->amount_unit && strcmp(metric->unit, "B/s") == 0)
		return ROLE_BYTES;
	return ROLE_OTHER;
}

static bool is_recorded(const struct stats *stats, const enum role *roles, const char *name)
{
	for (size_t i = 0; i < stats->metric_count; i++)
		if (roles[i] != ROLE_ABSENT && strcmp(stats->metrics[i].name, name) == 0)
			return true;
	return false;
}

/* Whether the trigger or a --threshold is about the metric. */
static bool is_asked_for(const struct stats *stats, size_t index)
{
	const char *trigger = recording_info(stats->recording)->trigger;
	const char *scope_end = strchr(trigger, ':'), *name = scope_end ? scope_end + 1 : trigger;
	size_t length = strcspn(name, "<> ");

	if (strlen(stats->metrics[index].name) == length &&
	    strncmp(stats->metrics[index].name, name, length) == 0)
		return true;
	for (size_t i = 0; i < stats->row_count; i++)
		if (stats->rows[i]->series[index].bursts.is_named)
			return true;
	return false;
}

static bool is_detail(const struct stats *stats, const enum role *roles,
		      const struct metric *metric)
{
	if (field_is_raw_event(metric->field))
		return false;
	if (metric->field->line) /* Only the ddio view's opcodes have a line in a grid. */
		return is_recorded(stats, roles, "ddio_write_hit_ratio");
	if (strcmp(metric->field->section, "iommu") == 0)
		return is_recorded(stats, roles, "iotlb_miss_ratio");
	for (size_t i = 0; i < ARRAY_SIZE(details); i++)
		if (fnmatch(details[i].pattern, metric->name, 0) == 0 &&
		    is_recorded(stats, roles, details[i].summary))
			return true;
	return false;
}

enum role *roles_assign(const struct stats *stats)
{
	enum role *roles = allocate(stats->metric_count, sizeof(*roles));

	for (size_t i = 0; i < stats->metric_count; i++)
		roles[i] = role_of(stats, i);
	for (size_t i = 0; i < stats->metric_count; i++)
		if (roles[i] == ROLE_OTHER && is_detail(stats, roles, &stats->metrics[i]) &&
		    !is_asked_for(stats, i))
			roles[i] = ROLE_DETAIL;
	return roles;
}
