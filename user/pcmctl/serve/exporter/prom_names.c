// SPDX-License-Identifier: GPL-2.0-only
#include <regex.h>
#include <stdio.h>

#include "prom_names.h"
#include "util/memory.h"
#include "util/message.h"
#include "views/cpu.h"

#define MAX_LABELS 2
#define DECIMALS 6
#define FLOW "(inbound|outbound)_(read|write)"

/* clang-format off */
static const struct rule {
	/* Matches all of SECTION/COLUMN. Its groups are the labels' values. The first match counts. */
	const char *pattern;
	enum treatment treatment;
	enum label_level level;
	struct family_def family;
	const char *labels[MAX_LABELS];
	double scale;
	bool audited; /* and then only for what the module counts itself */
} rules[] = {
	{ "[a-z]+/" FLOW, INTEGRAL, AT_PORT,
	  { "pcmon_pcie_port_bytes_total", "Payload bytes. A device starts inbound transfers, and a CPU outbound ones.", 0 },
	  .labels = { "direction", "op" }, .audited = true },
	{ "pcie/" FLOW, INTEGRAL, AT_LEAF,
	  { "pcmon_pcie_socket_bytes_total", "Bytes estimated at the cache, on a CPU that cannot tell ports apart.", 0 },
	  .labels = { "direction", "op" } },
	{ "peak/" FLOW "_peak", HIGHEST, AT_PORT,
	  { "pcmon_pcie_port_peak_bytes_per_second", "The highest rate over pcmon_peak_resolution_seconds, in the latest pcmon_peak_window_seconds.", 0 },
	  .labels = { "direction", "op" } },
	{ "above/" FLOW "_above", SUM, AT_PORT,
	  { "pcmon_pcie_port_above_threshold_seconds_total", "Time in which the rate was above the port's threshold.", DECIMALS },
	  .labels = { "direction", "op" } },
	{ "above/threshold", LATEST, AT_PORT,
	  .family = { "pcmon_pcie_port_threshold_bytes_per_second", "The rate above which time is counted.", 0 } },
	{ "pcie/link_to_(host|device)", INTEGRAL, AT_PORT,
	  { "pcmon_pcie_link_busy_seconds_total", "The time that all the link's traffic took at the capacity that it had then. Its rate is the link use.", DECIMALS },
	  .labels = { "towards" } },

	{ "peer/peer_(source|target)_(read|write)", INTEGRAL, AT_PORT,
	  { "pcmon_pcie_port_peer_bytes_total", "Bytes between devices. The source starts a transfer, and the target answers it.", 0 },
	  .labels = { "role", "op" } },
	{ "iommu/(.+)", INTEGRAL, AT_LEAF,
	  { "pcmon_iommu_events_total", "IOMMU events, which 'pcmctl list' explains.", 0 },
	  .labels = { "event" } },
	{ "queue/completion_queue", LATEST, AT_PORT,
	  .family = { "pcmon_pcie_port_completion_queue_entries", "The mean number of completions that wait in the stack.", 3 } },

	{ "ddio/ddio_(read|write)", INTEGRAL, AT_LEAF,
	  { "pcmon_ddio_bytes_total", "64 bytes for each request with which a device reads or writes memory.", 0 },
	  .labels = { "op" } },
	{ "ddio/ddio_(read|write)_hit_ratio", LATEST, AT_LEAF,
	  { "pcmon_ddio_hit_ratio", "The share of devices' requests that found their line in the cache.", DECIMALS },
	  .labels = { "op" } },
	{ "ddio/([a-z0-9]+)_hit", INTEGRAL, AT_LEAF,
	  { "pcmon_ddio_hits_total", "Requests that hit the last-level cache.", 0 },
	  .labels = { "opcode" } },
	{ "ddio/([a-z0-9]+)_miss", INTEGRAL, AT_LEAF,
	  { "pcmon_ddio_misses_total", "Requests that missed the last-level cache.", 0 },
	  .labels = { "opcode" } },
	{ "ddio/([a-z0-9]+)", INTEGRAL, AT_LEAF,
	  { "pcmon_ddio_requests_total", "Requests at the last-level cache.", 0 },
	  .labels = { "opcode" } },

	{ "[a-z]+/memory_(read|write)", INTEGRAL, AT_SOCKET,
	  { "pcmon_memory_bytes_total", "Bytes that the memory controllers moved.", 0 },
	  .labels = { "op" } },
	{ "memory/memory_total", .treatment = LEFT_OUT },

	{ "upi/upi_data_in", INTEGRAL, AT_LEAF,
	  .family = { "pcmon_upi_received_data_bytes_total", "Data received from another socket.", 0 } },
	{ "upi/upi_traffic_out", INTEGRAL, AT_LEAF,
	  .family = { "pcmon_upi_sent_bytes_total", "Data and protocol traffic sent to another socket.", 0 } },
	{ "upi/upi_(in|out)_utilisation", LATEST, AT_LEAF,
	  { "pcmon_upi_utilisation_ratio", "Data received, or all traffic sent, as a share of the link's capacity.", DECIMALS },
	  .labels = { "direction" } },
	{ "upi/upi_to_memory", LATEST, AT_LEAF,
	  .family = { "pcmon_upi_to_memory_ratio", "Data received from other sockets, over the memory traffic.", DECIMALS } },

	{ "power/(package|dram)_energy", INTEGRAL, AT_LEAF,
	  { "pcmon_energy_joules_total", "Energy used.", DECIMALS },
	  .labels = { "domain" } },
	{ "power/(pp[01])_energy", INTEGRAL, AT_LEAF,
	  { "pcmon_package_part_energy_joules_total", "The part of the package's energy that the cores (pp0) or the graphics (pp1) used.", DECIMALS },
	  .labels = { "domain" } },
	{ ".+/[a-z0-9]+_joules", .treatment = LEFT_OUT },
	{ ".+/package_(c[0-9]+)", INTEGRAL, AT_LEAF,
	  { "pcmon_package_state_seconds_total", "Time that the package spent in each state.", DECIMALS },
	  .labels = { "state" } },
	{ "power/thermal_headroom", LATEST, AT_LEAF,
	  .family = { "pcmon_package_thermal_headroom_celsius", "Degrees below the package's temperature limit.", 0 } },

	{ ".+/core_(c[0-9]+)", INTEGRAL, AT_LEAF,
	  { "pcmon_cpu_state_seconds_total", "Time that the CPU, or from C3 on its physical core, spent in each state.", DECIMALS },
	  .labels = { "state" } },
	{ "cpu/cfreq", LATEST, AT_LEAF,
	  { "pcmon_cpu_frequency_hertz", "The clock while the CPU was active.", 0 }, .scale = 1e9 },
	{ ".+/" HEADROOM_METRIC, LATEST, AT_LEAF,
	  .family = { "pcmon_cpu_thermal_headroom_celsius", "Degrees below the core's temperature limit.", 0 } },
};
/* clang-format on */

static bool follow_rule(struct prom_name *prom_name, const struct rule *rule, const char *subject)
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
					 .treatment = rule->treatment,
					 .level = rule->level,
					 .scale = rule->scale ?: 1,
					 .audited = rule->audited };
	for (size_t i = 0; i < MAX_LABELS && rule->labels[i]; i++) {
		const regmatch_t *group = &groups[i + 1];
		char *value = format_string("%.*s", (int)(group->rm_eo - group->rm_so),
					    subject + group->rm_so);

		labels_add(&prom_name->labels, rule->labels[i], value);
		free(value);
	}
	return true;
}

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
		.treatment = is_count ? INTEGRAL : LATEST,
		.scale = is_percent ? 0.01 : 1,
		.made_name = format_string("pcmon_%s_%.*s%s", binding->view->name, length,
					   field->name, suffix),
	};
	prom_name->family.name = prom_name->made_name;
}

void prom_name_choose(struct prom_name *prom_name, const struct column_set *column_set,
		      size_t field)
{
	const struct column_binding *binding = &column_set->bindings[field];
	char *subject = format_string("%s/%s", column_set->fields[field].section,
				      column_set->fields[field].name);
	bool found = false;

	for (size_t i = 0; i < ARRAY_SIZE(rules) && !found; i++)
		found = (binding->metric || !rules[i].audited) &&
			follow_rule(prom_name, &rules[i], subject);
	if (!found)
		name_by_unit(prom_name, &column_set->fields[field], binding);
	free(subject);
}

void prom_name_release(struct prom_name *prom_name)
{
	text_free(&prom_name->labels);
	free(prom_name->made_name);
}

void prom_label_row(struct text *labels, const struct row *row, enum label_level level)
{
	char socket[16];

	labels->length = 0;
	if (row->socket == NO_SOCKET)
		return;
	snprintf(socket, sizeof(socket), "%d", row->socket);
	labels_add(labels, "socket", socket);
	if (level == AT_SOCKET || row_is(row, PCMON_SCOPE_SOCKET))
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
