// SPDX-License-Identifier: GPL-2.0-only
/*
 * Generates a Grafana dashboard from a table of panels. A panel has a curve for each of its
 * measures on each socket or link. The queries are for Prometheus, which scrapes /metrics, or for
 * InfluxDB, which Telegraf fills from /persecond.
 */
#include "dashboard.h"
#include "json.h"
#include "prometheus.h"
#include "util/json.h"
#include "util/memory.h"

#define PANEL_WIDTH 12 /* half of Grafana's grid */
#define PANEL_HEIGHT 8

static const struct sensor_dashboard dashboards[] = {
	{ .path = "/dashboard" },
	{ .path = "/dashboard/influxdb" },
	{ .path = "/dashboard/prometheus", .range = "4s" },
	{ .path = "/dashboard/prometheus/default", .range = "60s", .source = "prometheus" },
};

/**
 * struct panel - one chart
 * @title: Its title.
 * @unit: Grafana's name for its unit.
 * @level: The rows that get curves.
 * @prefix: It charts the measures whose keys start with this.
 * @only: If set, it charts only this measure.
 * @part: If set, their keys must also contain this.
 * @except: If set, their keys must not contain this.
 * @group: The group of those measures.
 * @divisor: The key of a measure by which each is divided, or NULL.
 */
struct panel {
	const char *title, *unit;
	enum sensor_level level;
	const char *prefix;
	const struct sensor_measure *only;
	const char *part, *except;
	enum sensor_group group;
	const char *divisor;
};

#define PANEL(name, what, rows, where, start)                                            \
	.title = (name), .unit = (what), .level = SENSOR_##rows, .group = GROUP_##where, \
	.prefix = (start)

/* clang-format off */
static const struct panel panels[] = {
	{ PANEL("Memory reads", "Bps", SOCKET, UNCORE, ""), .part = " Reads" },
	{ PANEL("Memory writes", "Bps", SOCKET, UNCORE, ""), .part = " Writes" },
	{ PANEL("Memory requests by origin", "percent", SOCKET, UNCORE, ""), .part = "Request Ratio" },
	{ PANEL("Near memory: hits", "ops", SOCKET, UNCORE, "NM Hits") },
	{ PANEL("Near memory: misses", "ops", SOCKET, UNCORE, "NM Misses") },
	{ PANEL("CXL writes", "Bps", SOCKET, CXL, "CXL ") },
	{ PANEL("PCIe traffic", "Bps", SOCKET, PCIE, "PCIe "), .part = " Bytes" },
	{ PANEL("Power", "watt", SOCKET, UNCORE, ""), .part = " Joules Consumed" },
	{ PANEL("Socket links: data in", "Bps", LINK, LINK, "Incoming") },
	{ PANEL("Socket links: traffic out", "Bps", LINK, LINK, "Outgoing") },
	{ PANEL("Socket links: utilisation", "percentunit", LINK, LINK, "Utilization") },
	{ PANEL("Instructions per cycle", "none", SOCKET, CORE, "Instructions Retired Any"),
	  .divisor = "Clock Unhalted Thread" },
	{ PANEL("Active clock, relative to nominal", "none", SOCKET, CORE, "Clock Unhalted Thread"),
	  .divisor = "Clock Unhalted Ref" },
	{ PANEL("Uncore clock", "hertz", SOCKET, UNCORE, "Uncore Frequency") },
	{ PANEL("Front-end and back-end stalls", "percent", SOCKET, CORE, ""), .part = "end Bound" },
	{ PANEL("Instructions", "ops", SOCKET, CORE, "Instructions Retired Any") },
	{ PANEL("L2 cache", "ops", SOCKET, CORE, "L2 Cache ") },
	{ PANEL("L3 cache", "ops", SOCKET, CORE, "L3 Cache "), .except = "Occupancy" },
	{ PANEL("L3 cache in use", "kbytes", SOCKET, CORE, "L3 Cache Occupancy") },
	{ PANEL("The cores' memory traffic", "MiBs", SOCKET, CORE_BANDWIDTH, "") },
	{ PANEL("Core C-states", "percentunit", SYSTEM, CORE_ENERGY, "CStateResidency") },
	{ PANEL("Package C-states", "percentunit", SYSTEM, UNCORE, "CStateResidency") },
	{ PANEL("Thermal headroom", "celsius", SOCKET, CORE_ENERGY, "Thermal Headroom") },
};
/* clang-format on */

struct document {
	struct text *text;
	const struct sensor_history *history;
	const struct sensor_dashboard *dashboard;
	unsigned int panel_count, curve_count;
};

const struct sensor_dashboard *sensor_dashboard_find(const char *path)
{
	for (size_t i = 0; i < ARRAY_SIZE(dashboards); i++)
		if (strcmp(dashboards[i].path, path) == 0)
			return &dashboards[i];
	return NULL;
}

/* Finds a measure that has no index. @key must be in the table. */
static const struct sensor_measure *find_measure(const char *key)
{
	const struct sensor_measure *measure = sensor_measures;

	while (strcmp(measure->key, key) != 0)
		measure++;
	return measure;
}

static bool has_curve(const struct document *document, const struct panel *panel,
		      const struct sensor_row *row, size_t index)
{
	const struct sensor_measure *measure = &row->measures[index];
	bool alone = document->history->sockets < 2;

	/* The Prometheus text has a socket's CXL figures only beside its links. */
	if (document->dashboard->range &&
	    (measure->not_in_prometheus || (measure->group == GROUP_CXL && alone)))
		return false;
	return row->level == panel->level && measure->group == panel->group && row->series[index] &&
	       (row->level != SENSOR_LINK || !alone) &&
	       strncmp(measure->key, panel->prefix, strlen(panel->prefix)) == 0 &&
	       (!panel->only || measure == panel->only) &&
	       (!panel->part || strstr(measure->key, panel->part)) &&
	       !(panel->except && strstr(measure->key, panel->except));
}

static void add_rate(struct text *query, const struct document *document,
		     const struct sensor_row *row, const struct sensor_measure *measure)
{
	text_add(query, measure->kind == KIND_LEVEL ? "" : "rate(");
	sensor_add_selector(query, document->history, row, measure);
	text_add(query, ",instance=\"$node\"}");
	if (measure->kind != KIND_LEVEL)
		text_printf(query, "[%s])", document->dashboard->range);
}

static void add_prometheus_query(struct text *query, const struct document *document,
				 const struct sensor_row *row, const struct sensor_measure *measure,
				 const char *divisor)
{
	/* Among the totals a C-state's share is the mean since the start, so use its raw ticks. */
	if (measure->index) {
		measure++;
		divisor = "Invariant TSC";
	}
	add_rate(query, document, row, measure);
	if (divisor) {
		text_add(query, " / ignoring(source, index) ");
		add_rate(query, document, row, find_measure(divisor));
	}
}

static void add_mean(struct text *query, const struct document *document,
		     const struct sensor_row *row, const struct sensor_measure *measure)
{
	bool total = measure->kind == KIND_TOTAL;

	text_add(query, total ? "non_negative_derivative(mean(\"" : "mean(\"");
	sensor_add_field_name(query, document->history, row, measure);
	text_add(query, total ? "\"), 1s)" : "\")");
}

static void add_influx_query(struct text *query, const struct document *document,
			     const struct sensor_row *row, const struct sensor_measure *measure,
			     const char *divisor)
{
	text_add(query, "SELECT ");
	add_mean(query, document, row, measure);
	if (divisor) {
		text_add(query, " / ");
		add_mean(query, document, row, find_measure(divisor));
	}
	text_add(query, " FROM \"http\" WHERE \"url\" =~ /^$node$/ AND $timeFilter"
			" GROUP BY time($__interval) fill(none)");
}

static void add_legend(struct text *legend, const struct panel *panel, const struct sensor_row *row,
		       const struct sensor_measure *measure)
{
	if (measure->index) {
		text_printf(legend, "C%s", measure->index);
		return;
	}
	if (row->level == SENSOR_ACCELERATOR) {
		text_printf(legend, "device %u", row->number);
		return;
	}
	text_printf(legend, "socket %d", row->socket);
	if (!panel->divisor)
		text_printf(legend, ": %s", measure->key);
	if (row->level == SENSOR_LINK)
		text_printf(legend, " %u", row->number);
}

static void add_curve(struct document *document, const struct panel *panel,
		      const struct sensor_row *row, const struct sensor_measure *measure)
{
	struct text *text = document->text, query = { 0 }, legend = { 0 };

	add_legend(&legend, panel, row, measure);
	json_open(text, NULL, '{');
	json_key(text, "refId");
	text_printf(text, "\"Q%u\"", document->curve_count++);
	if (document->dashboard->range) {
		add_prometheus_query(&query, document, row, measure, panel->divisor);
		json_put_string(text, "expr", text_string(&query));
		json_put_string(text, "legendFormat", text_string(&legend));
	} else {
		add_influx_query(&query, document, row, measure, panel->divisor);
		json_put_string(text, "query", text_string(&query));
		json_put_string(text, "alias", text_string(&legend));
		json_put_flag(text, "rawQuery", true);
		json_put_word(text, "resultFormat", "time_series");
	}
	json_close(text, '}');
	text_free(&query);
	text_free(&legend);
}

static void open_panel(struct document *document, const struct panel *panel)
{
	struct text *text = document->text;
	unsigned int position = document->panel_count++;

	json_open(text, NULL, '{');
	json_put_unsigned(text, "id", position + 1);
	json_put_word(text, "type", "timeseries");
	json_put_string(text, "title", panel->title);
	json_put_optional(text, "datasource", document->dashboard->source);
	json_open(text, "gridPos", '{');
	json_put_unsigned(text, "x", position % 2 ? PANEL_WIDTH : 0);
	json_put_unsigned(text, "y", (uint64_t)(position / 2) * PANEL_HEIGHT);
	json_put_unsigned(text, "w", PANEL_WIDTH);
	json_put_unsigned(text, "h", PANEL_HEIGHT);
	json_close(text, '}');
	json_key(text, "fieldConfig");
	text_printf(text, "{\"defaults\":{\"unit\":\"%s\",\"min\":0}}", panel->unit);
	json_open(text, "targets", '[');
}

/* A panel that would have no curve is left out. */
static void add_panel(struct document *document, const struct panel *panel)
{
	document->curve_count = 0;
	for_each_row(document->history, row) {
		for (size_t i = 0; i < row->measure_count; i++) {
			if (!has_curve(document, panel, row, i))
				continue;
			if (!document->curve_count)
				open_panel(document, panel);
			add_curve(document, panel, row, &row->measures[i]);
		}
	}
	if (document->curve_count)
		text_add(document->text, "]}");
}

/* A user's file can define any events, so each has a panel, with the unit that its key ends in. */
static void add_accelerator_panels(struct document *document,
				   const struct accelerator_events *events)
{
	for (size_t i = 0; i < events->count; i++) {
		const char *key = events->measures[i].key;
		const char *unit = strstr(key, "(Bps)") ? "Bps" :
				   strstr(key, "(%)")	? "percent" :
							  "short";
		char *title = format_string("%s: %s", events->kind->heading, key);

		add_panel(document,
			  &(struct panel){ PANEL(title, unit, ACCELERATOR, ACCELERATOR, ""),
					   .only = &events->measures[i] });
		free(title);
	}
}

/* Adds the variable that chooses a host. */
static void add_variable(struct text *text, const struct sensor_dashboard *dashboard)
{
	json_open(text, "templating", '{');
	json_open(text, "list", '[');
	json_open(text, NULL, '{');
	json_put_word(text, "name", "node");
	json_put_word(text, "label", "Host");
	json_put_word(text, "type", "query");
	json_put_optional(text, "datasource", dashboard->source);
	json_put_string(text, "query",
			dashboard->range ? "label_values(Number_of_sockets,instance)" :
					   "SHOW TAG VALUES FROM \"http\" WITH KEY = \"url\"");
	json_put_unsigned(text, "refresh", 1); /* whenever the dashboard is loaded */
	text_add(text, "}]}");
}

void sensor_print_dashboard(struct text *text, const struct sensor_history *history,
			    const struct sensor_dashboard *dashboard)
{
	struct document document = { .text = text, .history = history, .dashboard = dashboard };

	json_open(text, NULL, '{');
	json_put_word(text, "title", "pcmon: pcm-sensor-server");
	json_put_unsigned(text, "schemaVersion", 36);
	json_put_word(text, "refresh", "5s");
	json_key(text, "time");
	text_add(text, "{\"from\":\"now-15m\",\"to\":\"now\"}");
	add_variable(text, dashboard);
	json_open(text, "panels", '[');
	for (size_t i = 0; i < ARRAY_SIZE(panels); i++)
		add_panel(&document, &panels[i]);
	if (history->accelerators)
		add_accelerator_panels(&document, &history->accelerators->events);
	json_close(text, ']');
	json_close_line(text);
}
