/* SPDX-License-Identifier: GPL-2.0-only */
/* The Grafana dashboards that pcm-sensor-server generates for its host. */
#ifndef PCMCTL_SERVE_SENSOR_DASHBOARD_H
#define PCMCTL_SERVE_SENSOR_DASHBOARD_H

#include "history.h"
#include "util/text.h"

/**
 * struct sensor_dashboard - one variant of the dashboard
 * @path: The route that serves it.
 * @range: The range of Prometheus's rate(), or NULL for queries to InfluxDB.
 * @source: The name of Grafana's data source, or NULL for the default one.
 */
struct sensor_dashboard {
	const char *path, *range, *source;
};

/* Returns the variant that is served at @path, or NULL. */
const struct sensor_dashboard *sensor_dashboard_find(const char *path);
/* Appends the dashboard to an empty text. It charts only figures that @history has had. */
void sensor_print_dashboard(struct text *text, const struct sensor_history *history,
			    const struct sensor_dashboard *dashboard);

#endif
