/* SPDX-License-Identifier: GPL-2.0-only */
/* What pcm-sensor-server counts on accelerators: PCM's stock events, or those of a user's file. */
#ifndef PCMCTL_SERVE_SENSOR_ACCELERATOR_EVENTS_H
#define PCMCTL_SERVE_SENSOR_ACCELERATOR_EVENTS_H

#include "measures.h"
#include "util/text.h"

#define MAX_ACCELERATOR_EVENTS 16

/**
 * struct accelerator_kind - DSA, IAA or QAT
 * @name: Its name in the flag and in the replies.
 * @heading: The hname of its lines in an event file.
 * @pmu: What the names of its perf PMUs start with, or NULL if it has telemetry instead.
 * @counters: How many events PCM counts on it at most.
 * @needs: What a machine needs for it to be found.
 * @stock: The events to count if there is no file. The table ends with a NULL label.
 */
struct accelerator_kind {
	const char *name, *heading, *pmu;
	unsigned int counters;
	const char *needs;
	const struct stock_event *stock;
};

/**
 * struct accelerator_event - how one figure is read
 * @config: For a PMU, perf's config.
 * @filters: For a PMU, perf's config1.
 * @figure: For telemetry, the figure's name in Intel's driver.
 * @figure_in_linux: Its name in Linux's driver, or NULL if that is the same.
 */
struct accelerator_event {
	uint64_t config, filters;
	char figure[32];
	const char *figure_in_linux;
};

/* Each of the @count events has one of the @items and one of the @measures. */
struct accelerator_events {
	const struct accelerator_kind *kind;
	struct accelerator_event items[MAX_ACCELERATOR_EVENTS];
	struct sensor_measure measures[MAX_ACCELERATOR_EVENTS];
	size_t count;
};

/* @name is "dsa", "iaa" or "qat". */
const struct accelerator_kind *accelerator_kind_find(const char *name);

/* The next two fill @events, in which the caller has set only the kind. */
void accelerator_events_use_stock(struct accelerator_events *events);
/* On failure it returns false, and appends the reason to @why. Release @events in either case. */
bool accelerator_events_parse(struct accelerator_events *events, const char *name,
			      const struct text *content, struct text *why);
void accelerator_events_release(struct accelerator_events *events);

#endif
