/* SPDX-License-Identifier: GPL-2.0-only */
/* Prints the history as PCM's Prometheus text. */
#ifndef PCMCTL_SERVE_SENSOR_PROMETHEUS_H
#define PCMCTL_SERVE_SENSOR_PROMETHEUS_H

#include "history.h"

/* Appends the figures of the last @seconds, which the history must cover, or SENSOR_TOTALS. */
void sensor_print_prometheus(struct text *text, const struct sensor_history *history,
			     unsigned int seconds);
/* Appends a series' name and labels without the closing brace, so that more labels can follow. */
void sensor_add_selector(struct text *text, const struct sensor_history *history,
			 const struct sensor_row *row, const struct sensor_measure *measure);

#endif
