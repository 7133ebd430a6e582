/* SPDX-License-Identifier: GPL-2.0-only */
/* Turns samples into the text of /metrics. It does not touch the module. */
#ifndef PCMCTL_SERVE_EXPORTER_METRICS_H
#define PCMCTL_SERVE_EXPORTER_METRICS_H

#include "inventory.h"
#include "session/rows.h"
#include "totals.h"

/* Set the first member and zero the rest. */
struct metrics {
	uint64_t peak_window_ns;

	struct registry registry;
	struct totals totals;
	struct inventory inventory;
	struct prom_name *prom_names; /* one a field of the session; NULL until its first sample */
	size_t prom_name_count;
	struct cell_binding *cell_bindings;
	size_t cell_binding_count;
	struct placeholder *placeholders;
	size_t placeholder_count;
	uint64_t layout; /* of the frame that the taps are in */

	bool up;
	uint64_t lost;
	uint64_t start_ns, end_ns; /* of the latest sample */
	struct text text;
};

/* @rows holds @sample as rates. @samplers may be NULL. */
void metrics_take(struct metrics *metrics, const struct rows *rows,
		  const struct pcmon_sample *sample, struct pcmon_sampler *const *samplers);
/* The latest sample is stale. If @closed, the next comes from another subscription. */
void metrics_lose(struct metrics *metrics, bool closed);
/* Call it only for a scrape, since it remembers what has been served. */
const struct text *metrics_render(struct metrics *metrics, uint64_t now_ns);
void metrics_release(struct metrics *metrics);

#endif
