/* SPDX-License-Identifier: GPL-2.0-only */
/* Turns samples into the text of /metrics. It does not touch the module. */
#ifndef PCMCTL_SERVE_METRICS_H
#define PCMCTL_SERVE_METRICS_H

#include "inventory.h"
#include "rows.h"

/* Set the first two members and zero the rest. */
struct metrics {
	uint64_t interval_ns, peak_window_ns;

	struct ledger ledger;
	struct inventory inventory;
	struct naming *namings; /* one a field of the feed; NULL until its first sample */
	size_t naming_count;
	struct tap *taps;
	size_t tap_count;
	uint64_t layout; /* of the frame that the taps are in */

	bool up;
	uint64_t lost, stamp_ms;
	struct text text;
};

/* @rows holds @sample as rates. @samplers may be NULL. */
void metrics_take(struct metrics *metrics, const struct rows *rows,
		  const struct pcmon_sample *sample, struct pcmon_sampler *const *samplers);
/* The latest sample is stale. If @closed, the next comes from another subscription. */
void metrics_lose(struct metrics *metrics, bool closed);
const struct text *metrics_render(struct metrics *metrics);
void metrics_release(struct metrics *metrics);

#endif
