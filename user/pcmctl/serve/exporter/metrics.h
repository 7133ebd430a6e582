/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Turns samples into the text of /metrics. It makes no call to the module, so unit tests can drive
 * it with samples of their own.
 */
#ifndef PCMCTL_SERVE_EXPORTER_METRICS_H
#define PCMCTL_SERVE_EXPORTER_METRICS_H

#include "inventory.h"
#include "session/rows.h"
#include "totals.h"

/**
 * struct metrics - everything that the exporter serves
 * @peak_window_ns: A peak series has the highest peak of this much recent time.
 * @registry: The Prometheus series. They last from one session to the next.
 * @totals: How much of each of the module's series has been added to the registry.
 * @inventory: The gauges that describe devices and links.
 * @prom_names: How each of the session's fields is exported. It is NULL until the first sample.
 * @prom_name_count: The number of @prom_names.
 * @cell_bindings: The series that each exported cell feeds.
 * @cell_binding_count: The number of @cell_bindings.
 * @placeholders: The counters of empty ports.
 * @placeholder_count: The number of @placeholders.
 * @layout: The frame's layout for which the bindings were made.
 * @up: The latest sample is not stale.
 * @backend: What counted the uncore in that sample, as a static string, or NULL.
 * @lost: The number of samples lost so far.
 * @start_ns: When the latest sample began.
 * @end_ns: When the latest sample ended.
 * @text: The text that metrics_render() last returned.
 *
 * Set @peak_window_ns, and zero the rest.
 */
struct metrics {
	uint64_t peak_window_ns;

	struct registry registry;
	struct totals totals;
	struct inventory inventory;
	struct prom_name *prom_names;
	size_t prom_name_count;
	struct cell_binding *cell_bindings;
	size_t cell_binding_count;
	struct placeholder *placeholders;
	size_t placeholder_count;
	uint64_t layout;

	bool up;
	const char *backend;
	uint64_t lost;
	uint64_t start_ns, end_ns;
	struct text text;
};

/* Updates the series with a sample. @rows must hold @sample as rates. @samplers may be NULL. */
void metrics_take(struct metrics *metrics, const struct rows *rows,
		  const struct pcmon_sample *sample, struct pcmon_sampler *const *samplers);

/*
 * Marks the latest sample as stale, which makes its series absent. @closed says that the session
 * has ended too, so that the next sample will come from a new subscription.
 */
void metrics_mark_stale(struct metrics *metrics, bool closed);

/*
 * Returns the text of /metrics. Call it only for a scrape, since it records what has been served.
 */
const struct text *metrics_render(struct metrics *metrics, uint64_t now_ns);
void metrics_release(struct metrics *metrics);

#endif
