// SPDX-License-Identifier: GPL-2.0-only
/*
 * Chooses each column's Prometheus name and labels. A column that no rule in the table matches is
 * named after its view, its name and its unit.
 */
#include <regex.h>
#include <stdio.h>

#include "model/device_metrics.h"
#include "prom_names.h"
#include "util/memory.h"
#include "util/message.h"
#include "views/cpu.h"

#define MAX_LABELS 2
#define DECIMALS 6
#define FLOW "(inbound|outbound)_(read|write)"

/**
 * struct rule - how some columns are exported; the first rule that matches is used
 * @pattern: A regular expression for the whole of "SECTION/COLUMN".
 * @aggregation: How the column's samples make a series.
 * @level: Which of a row's labels the series has.
 * @family: The metric family's name and help.
 * @labels: The names of the labels whose values are the groups of @pattern.
 * @scale: Converts a value to base units. 0 means that it needs no conversion.
 * @has_quality_series: Coverage and gaps are exported too. Such a rule matches only a column that
 *	the module counts itself.
 */
static const struct rule {
	const char *pattern;
	enum aggregation aggregation;
	enum label_level level;
	struct family_def family;
	const char *labels[MAX_LABELS];
	double scale;
	bool has_quality_series;
} rules[] = {
	{
		.pattern = "[a-z]+/" FLOW,
		.aggregation = AGGREGATE_INTEGRAL,
		.level = AT_PORT,
		.family.name = "pcmon_pcie_port_bytes_total",
		.family.help =
			"Payload bytes. A device starts inbound transfers, and a CPU outbound ones.",
		.labels = { "direction", "op" },
		.has_quality_series = true,
	},
	{
		.pattern = "pcie/" FLOW,
		.aggregation = AGGREGATE_INTEGRAL,
		.level = AT_LEAF,
		.family.name = "pcmon_pcie_socket_bytes_total",
		.family.help =
			"Bytes estimated at the cache, on a CPU that cannot tell ports apart.",
		.labels = { "direction", "op" },
	},
	{
		.pattern = "peak/" FLOW "_peak",
		.aggregation = AGGREGATE_MAX,
		.level = AT_PORT,
		.family.name = "pcmon_pcie_port_peak_bytes_per_second",
		.family.help =
			"The highest rate over pcmon_peak_resolution_seconds, in the latest pcmon_peak_window_seconds.",
		.labels = { "direction", "op" },
	},
	{
		.pattern = "above/" FLOW "_above",
		.aggregation = AGGREGATE_SUM,
		.level = AT_PORT,
		.family.name = "pcmon_pcie_port_above_threshold_seconds_total",
		.family.help = "Time in which the rate was above the port's threshold.",
		.family.decimals = DECIMALS,
		.labels = { "direction", "op" },
	},
	{
		.pattern = "above/threshold",
		.aggregation = AGGREGATE_LATEST,
		.level = AT_PORT,
		.family.name = "pcmon_pcie_port_threshold_bytes_per_second",
		.family.help = "The rate above which time is counted.",
	},
	{
		.pattern = "pcie/link_to_(host|device)",
		.aggregation = AGGREGATE_INTEGRAL,
		.level = AT_PORT,
		.family.name = "pcmon_pcie_link_busy_seconds_total",
		.family.help =
			"The time that the link needed for its traffic, at the capacity that it had then. The rate of this counter is the link's utilisation.",
		.family.decimals = DECIMALS,
		.labels = { "towards" },
	},

	{
		.pattern = DEVICES_SECTION "/to_(host|device)",
		.aggregation = AGGREGATE_INTEGRAL,
		.level = AT_LEAF,
		.family.name = "pcmon_device_bytes_total",
		.family.help =
			"The device's own count of its bytes. It is not a part of the port's count.",
		.labels = { "towards" },
	},
	{
		.pattern = DEVICES_SECTION "/to_(host|device)_share",
		.aggregation = AGGREGATE_INTEGRAL,
		.level = AT_LEAF,
		.family.name = "pcmon_device_link_busy_seconds_total",
		.family.help =
			"The time that the device's narrowest hop needed for the device's bytes. The rate of this counter is their share of that hop.",
		.family.decimals = DECIMALS,
		.labels = { "towards" },
	},
	{
		.pattern = DEVICES_SECTION "/" METRIC_LINK_ERRORS,
		.aggregation = AGGREGATE_INTEGRAL,
		.level = AT_LEAF,
		.family.name = "pcmon_device_link_errors_total",
		.family.help =
			"AER errors of the device and of the ports above it, which other devices may share.",
	},
	{
		.pattern = DEVICES_SECTION "/" METRIC_ERRORS_SO_FAR,
		.aggregation = AGGREGATE_NONE,
	},
	{
		.pattern = DEVICES_SECTION "/" METRIC_LINK_SPEED,
		.aggregation = AGGREGATE_LATEST,
		.level = AT_LEAF,
		.family.name = "pcmon_device_link_speed_transfers_per_second",
		.family.help = "The speed of one lane of the device's own link.",
	},
	{
		.pattern = DEVICES_SECTION "/" METRIC_LINK_WIDTH,
		.aggregation = AGGREGATE_LATEST,
		.level = AT_LEAF,
		.family.name = "pcmon_device_link_width_lanes",
		.family.help = "The lanes in use on the device's own link.",
	},
	{
		.pattern = DEVICES_SECTION "/" METRIC_NARROWEST_SPEED,
		.aggregation = AGGREGATE_LATEST,
		.level = AT_LEAF,
		.family.name = "pcmon_device_narrowest_speed_transfers_per_second",
		.family.help =
			"The speed of one lane of the narrowest hop on the device's way to the CPU.",
	},
	{
		.pattern = DEVICES_SECTION "/" METRIC_NARROWEST_WIDTH,
		.aggregation = AGGREGATE_LATEST,
		.level = AT_LEAF,
		.family.name = "pcmon_device_narrowest_width_lanes",
		.family.help =
			"The lanes in use on the narrowest hop on the device's way to the CPU.",
	},
	{
		.pattern = DEVICES_SECTION "/" METRIC_NUMA_NODE,
		.aggregation = AGGREGATE_LATEST,
		.level = AT_LEAF,
		.family.name = "pcmon_device_numa_node",
		.family.help = "The NUMA node that is nearest to the device.",
	},

	{
		.pattern = "peer/peer_(source|target)_(read|write)",
		.aggregation = AGGREGATE_INTEGRAL,
		.level = AT_PORT,
		.family.name = "pcmon_pcie_port_peer_bytes_total",
		.family.help =
			"Bytes between devices. The source starts a transfer, and the target answers it.",
		.labels = { "role", "op" },
	},
	{
		.pattern = "iommu/iotlb_miss_ratio",
		.aggregation = AGGREGATE_LATEST,
		.level = AT_LEAF,
		.family.name = "pcmon_iotlb_miss_ratio",
		.family.help = "The share of the IOTLB's lookups that missed.",
		.family.decimals = DECIMALS,
	},
	{
		.pattern = "iommu/(.+)",
		.aggregation = AGGREGATE_INTEGRAL,
		.level = AT_LEAF,
		.family.name = "pcmon_iommu_events_total",
		.family.help = "IOMMU events, which 'pcmctl list' explains.",
		.labels = { "event" },
	},
	{
		.pattern = "queue/completion_queue",
		.aggregation = AGGREGATE_LATEST,
		.level = AT_PORT,
		.family.name = "pcmon_pcie_port_completion_queue_entries",
		.family.help = "The mean number of completions that wait in the stack.",
		.family.decimals = 3,
	},
	{
		.pattern = "latency/(.+)_latency",
		.aggregation = AGGREGATE_LATEST,
		.level = AT_LEAF,
		.family.name = "pcmon_latency_seconds",
		.family.help = "The mean time in each queue, which 'pcmctl list' explains.",
		.family.decimals = 9,
		.labels = { "queue" },
		.scale = 1e-9,
	},
	{
		.pattern = "numa/numa_(read|write)_(local|remote)",
		.aggregation = AGGREGATE_INTEGRAL,
		.level = AT_LEAF,
		.family.name = "pcmon_numa_bytes_total",
		.family.help =
			"64 bytes for each request of the socket's devices, to its own memory or to another socket's.",
		.labels = { "op", "memory" },
	},
	{
		.pattern = "numa/numa_remote_ratio",
		.aggregation = AGGREGATE_LATEST,
		.level = AT_LEAF,
		.family.name = "pcmon_numa_remote_ratio",
		.family.help =
			"The share of the DMA of the socket's devices that went to another socket's memory.",
		.family.decimals = DECIMALS,
	},

	{
		.pattern = "ddio/ddio_(read|write)",
		.aggregation = AGGREGATE_INTEGRAL,
		.level = AT_LEAF,
		.family.name = "pcmon_ddio_bytes_total",
		.family.help =
			"64 bytes for each request with which a device reads or writes memory.",
		.labels = { "op" },
	},
	{
		.pattern = "ddio/ddio_(read|write)_hit_ratio",
		.aggregation = AGGREGATE_LATEST,
		.level = AT_LEAF,
		.family.name = "pcmon_ddio_hit_ratio",
		.family.help = "The share of devices' requests that found their line in the cache.",
		.family.decimals = DECIMALS,
		.labels = { "op" },
	},
	{
		.pattern = "ddio/([a-z0-9]+)_hit",
		.aggregation = AGGREGATE_INTEGRAL,
		.level = AT_LEAF,
		.family.name = "pcmon_ddio_hits_total",
		.family.help = "Requests that hit the last-level cache.",
		.labels = { "opcode" },
	},
	{
		.pattern = "ddio/([a-z0-9]+)_miss",
		.aggregation = AGGREGATE_INTEGRAL,
		.level = AT_LEAF,
		.family.name = "pcmon_ddio_misses_total",
		.family.help = "Requests that missed the last-level cache.",
		.labels = { "opcode" },
	},
	{
		.pattern = "ddio/([a-z0-9]+)",
		.aggregation = AGGREGATE_INTEGRAL,
		.level = AT_LEAF,
		.family.name = "pcmon_ddio_requests_total",
		.family.help = "Requests at the last-level cache.",
		.labels = { "opcode" },
	},

	{
		.pattern = "[a-z]+/memory_(read|write)",
		.aggregation = AGGREGATE_INTEGRAL,
		.level = AT_SOCKET,
		.family.name = "pcmon_memory_bytes_total",
		.family.help = "Bytes that the memory controllers moved.",
		.labels = { "op" },
	},
	{
		.pattern = "memory/hbm_(read|write)",
		.aggregation = AGGREGATE_INTEGRAL,
		.level = AT_SOCKET,
		.family.name = "pcmon_hbm_bytes_total",
		.family.help = "The part of pcmon_memory_bytes_total that HBM moved.",
		.labels = { "op" },
	},
	{
		.pattern = "memory/pmem_(read|write)",
		.aggregation = AGGREGATE_INTEGRAL,
		.level = AT_SOCKET,
		.family.name = "pcmon_persistent_memory_bytes_total",
		.family.help =
			"Bytes of persistent memory, which are not in pcmon_memory_bytes_total.",
		.labels = { "op" },
	},
	{
		.pattern = "CXL/cxl_memory_(read|write)",
		.aggregation = AGGREGATE_INTEGRAL,
		.level = AT_SOCKET,
		.family.name = "pcmon_cxl_memory_bytes_total",
		.family.help =
			"Bytes that the host read from or wrote to the memory of CXL devices.",
		.labels = { "op" },
	},
	{
		.pattern = "CXL/cxl_cache_to_(host|device)",
		.aggregation = AGGREGATE_INTEGRAL,
		.level = AT_SOCKET,
		.family.name = "pcmon_cxl_cache_bytes_total",
		.family.help =
			"Bytes of the host's memory that moved to or from the caches of CXL devices.",
		.labels = { "towards" },
	},
	{
		.pattern = "memory/memory_utilisation",
		.aggregation = AGGREGATE_LATEST,
		.level = AT_LEAF,
		.family.name = "pcmon_memory_utilisation_ratio",
		.family.help =
			"A DRAM channel's bytes as a share of the most that its clock allows.",
		.family.decimals = DECIMALS,
	},
	{
		.pattern = "memory/memory_total",
		.aggregation = AGGREGATE_NONE,
	},

	{
		.pattern = "upi/upi_data_in",
		.aggregation = AGGREGATE_INTEGRAL,
		.level = AT_LEAF,
		.family.name = "pcmon_upi_received_data_bytes_total",
		.family.help = "Data received from another socket.",
	},
	{
		.pattern = "upi/upi_traffic_out",
		.aggregation = AGGREGATE_INTEGRAL,
		.level = AT_LEAF,
		.family.name = "pcmon_upi_sent_bytes_total",
		.family.help = "Data and protocol traffic sent to another socket.",
	},
	{
		.pattern = "upi/upi_(in|out)_utilisation",
		.aggregation = AGGREGATE_LATEST,
		.level = AT_LEAF,
		.family.name = "pcmon_upi_utilisation_ratio",
		.family.help =
			"Data received, or all traffic sent, as a share of the link's capacity.",
		.family.decimals = DECIMALS,
		.labels = { "direction" },
	},
	{
		.pattern = "upi/upi_to_memory",
		.aggregation = AGGREGATE_LATEST,
		.level = AT_LEAF,
		.family.name = "pcmon_upi_to_memory_ratio",
		.family.help = "Data received from other sockets, divided by the memory traffic.",
		.family.decimals = DECIMALS,
	},

	{
		.pattern = "power/(package|dram)_energy",
		.aggregation = AGGREGATE_INTEGRAL,
		.level = AT_LEAF,
		.family.name = "pcmon_energy_joules_total",
		.family.help = "Energy used.",
		.family.decimals = DECIMALS,
		.labels = { "domain" },
	},
	{
		.pattern = "power/(pp[01])_energy",
		.aggregation = AGGREGATE_INTEGRAL,
		.level = AT_LEAF,
		.family.name = "pcmon_package_part_energy_joules_total",
		.family.help =
			"The part of the package's energy that the cores (pp0) or the graphics (pp1) used.",
		.family.decimals = DECIMALS,
		.labels = { "domain" },
	},
	{
		.pattern = "power/platform_energy",
		.aggregation = AGGREGATE_INTEGRAL,
		.level = AT_LEAF,
		.family.name = "pcmon_platform_energy_joules_total",
		.family.help =
			"Energy that the whole machine used, as the board reports it to one socket.",
		.family.decimals = DECIMALS,
	},
	{
		.pattern = ".+/[a-z0-9]+_joules",
		.aggregation = AGGREGATE_NONE,
	},
	{
		.pattern = ".+/package_(c[0-9]+)",
		.aggregation = AGGREGATE_INTEGRAL,
		.level = AT_LEAF,
		.family.name = "pcmon_package_state_seconds_total",
		.family.help = "Time that the package spent in each state.",
		.family.decimals = DECIMALS,
		.labels = { "state" },
	},
	{
		.pattern = "uncore/uncore_frequency",
		.aggregation = AGGREGATE_LATEST,
		.level = AT_LEAF,
		.family.name = "pcmon_uncore_frequency_hertz",
		.family.help = "The mean clock frequency of the mesh and the last-level cache.",
		.scale = 1e9,
	},
	{
		.pattern = "power/thermal_headroom",
		.aggregation = AGGREGATE_LATEST,
		.level = AT_LEAF,
		.family.name = "pcmon_package_thermal_headroom_celsius",
		.family.help = "Degrees below the package's temperature limit.",
	},

	{
		.pattern = ".+/core_(c[0-9]+)",
		.aggregation = AGGREGATE_INTEGRAL,
		.level = AT_LEAF,
		.family.name = "pcmon_cpu_state_seconds_total",
		.family.help =
			"Time that the CPU, or from C3 on its physical core, spent in each state.",
		.family.decimals = DECIMALS,
		.labels = { "state" },
	},
	{
		.pattern = "cpu/cfreq",
		.aggregation = AGGREGATE_LATEST,
		.level = AT_LEAF,
		.family.name = "pcmon_cpu_frequency_hertz",
		.family.help = "The clock frequency while the CPU was active.",
		.scale = 1e9,
	},
	{
		.pattern = ".+/" HEADROOM_METRIC,
		.aggregation = AGGREGATE_LATEST,
		.level = AT_LEAF,
		.family.name = "pcmon_cpu_thermal_headroom_celsius",
		.family.help = "Degrees below the core's temperature limit.",
	},
};

/* Fills in @prom_name and returns true if @subject matches the rule. */
static bool apply_rule(struct prom_name *prom_name, const struct rule *rule, const char *subject)
{
	char *pattern = format_string("^%s$", rule->pattern);
	regmatch_t groups[MAX_LABELS + 1];
	regex_t expression;
	bool matched;

	if (regcomp(&expression, pattern, REG_EXTENDED))
		exit(fail("cannot compile the pattern %s", pattern));
	matched = !regexec(&expression, subject, ARRAY_SIZE(groups), groups, 0);
	regfree(&expression);
	free(pattern);
	if (!matched)
		return false;

	*prom_name = (struct prom_name){ .family = rule->family,
					 .aggregation = rule->aggregation,
					 .level = rule->level,
					 .scale = rule->scale ?: 1,
					 .has_quality_series = rule->has_quality_series };
	for (size_t i = 0; i < MAX_LABELS && rule->labels[i]; i++) {
		const regmatch_t *group = &groups[i + 1];
		char *value = format_string("%.*s", (int)(group->rm_eo - group->rm_so),
					    subject + group->rm_so);

		labels_add(&prom_name->labels, rule->labels[i], value);
		free(value);
	}
	return true;
}

/* Makes up a name for a column that has no rule, such as pcmon_cpu_ipc or pcmon_cpu_ticks_total. */
static void name_by_unit(struct prom_name *prom_name, const struct field *field,
			 const struct column_binding *binding)
{
	bool is_percent = strcmp(field->rate_unit, "%") == 0;
	bool is_share = is_percent || field_is_ratio(field);
	bool is_count = strcmp(field->rate_unit, field->total_unit) != 0 &&
			!(binding->metric && (binding->metric->flags & PCMON_METRIC_GAUGE));
	const char *last = strrchr(field->name, '_'), *suffix = is_share ? "_ratio" : "";
	const char *help = binding->column ? binding->column->description : NULL;
	int length = (int)strlen(field->name);

	if (is_share && last && (strcmp(last, "_percent") == 0 || strcmp(last, "_ratio") == 0))
		length = (int)(last - field->name);
	if (is_count)
		suffix = strcmp(field->total_unit, "B") == 0 ? "_bytes_total" : "_total";
	if (!help)
		help = binding->metric ? binding->metric->description : field->name;
	*prom_name = (struct prom_name){
		.family.help = is_percent ? "A share of the most that a core can do." : help,
		.family.decimals = is_count ? field->decimals : DECIMALS,
		.aggregation = is_count ? AGGREGATE_INTEGRAL : AGGREGATE_LATEST,
		.scale = is_percent ? 0.01 : 1,
		.allocated_name = format_string("pcmon_%s_%.*s%s", binding->view->name, length,
						field->name, suffix),
	};
	prom_name->family.name = prom_name->allocated_name;
}

void prom_name_choose(struct prom_name *prom_name, const struct column_set *column_set,
		      size_t field)
{
	const struct column_binding *binding = &column_set->bindings[field];
	char *subject = format_string("%s/%s", column_set->fields[field].section,
				      column_set->fields[field].name);
	bool found = false;

	for (size_t i = 0; i < ARRAY_SIZE(rules) && !found; i++)
		found = (binding->metric || !rules[i].has_quality_series) &&
			apply_rule(prom_name, &rules[i], subject);
	if (!found)
		name_by_unit(prom_name, &column_set->fields[field], binding);
	free(subject);
}

void prom_name_release(struct prom_name *prom_name)
{
	text_free(&prom_name->labels);
	free(prom_name->allocated_name);
}

/* A device has as many of its port's labels as are known, so that the two can be joined. */
static void label_device(struct text *labels, const struct row *row)
{
	if (*row->stack)
		labels_add(labels, "stack", row->stack);
	if (*row->port || *row->stack)
		labels_add(labels, "port", *row->port ? row->port : row->stack);
	labels_add(labels, "address", row->name);
}

void prom_label_row(struct text *labels, const struct row *row, enum label_level level)
{
	char socket[16];

	labels->length = 0;
	snprintf(socket, sizeof(socket), "%d", row->socket);
	if (row->socket != NO_SOCKET)
		labels_add(labels, "socket", socket);
	if (row_is(row, PCMON_SCOPE_DEVICE)) {
		label_device(labels, row);
		return;
	}
	if (row->socket == NO_SOCKET || level == AT_SOCKET || row_is(row, PCMON_SCOPE_SOCKET))
		return;
	if (*row->stack) {
		labels_add(labels, "stack", row->stack);
		if (*row->port || level == AT_PORT)
			labels_add(labels, "port", *row->port ? row->port : row->stack);
	} else if (row_is_cpu(row)) {
		labels_add(labels, "cpu", row->name + strlen(CORE_ROW_PREFIX));
	} else {
		labels_add(labels, row->scope, row->name);
	}
}
