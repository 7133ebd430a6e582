/* SPDX-License-Identifier: GPL-2.0-only */
/* Prints the history as PCM's JSON. */
#ifndef PCMCTL_SERVE_SENSOR_JSON_H
#define PCMCTL_SERVE_SENSOR_JSON_H

#include "history.h"

/* Appends the figures of the last @seconds, which the history must cover, or SENSOR_TOTALS. */
void sensor_print_json(struct text *text, const struct sensor_history *history,
		       unsigned int seconds);
/* Appends Telegraf's name for a measure of any row but a logical CPU: its path in the JSON. */
void sensor_add_field_name(struct text *text, const struct sensor_history *history,
			   const struct sensor_row *row, const struct sensor_measure *measure);

#endif
