/* SPDX-License-Identifier: GPL-2.0-only */
/* Sets the figures from which the series of a new collector start. */
#ifndef PCMON_BASELINE_H
#define PCMON_BASELINE_H

#include "collector.h"

/* These run under the machine's lock, once the events are scheduled and before the job starts. */
void pcmon_baseline_zero(struct pcmon_collector *collector);
void pcmon_baseline_take_over(struct pcmon_collector *collector, struct pcmon_collector *previous,
			      u64 last_deadline, u64 delivered_at);

#endif
