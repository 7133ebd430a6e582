/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A second subscription, which reads the module's counts at the moment of a scrape. It shares the
 * feed's hardware counters. The feed itself is never asked for an extra sample: that would cut its
 * rates and its peak windows short, and with energy in it the module would wait for a whole second.
 */
#ifndef PCMCTL_SERVE_EXPORTER_SCRAPE_READER_H
#define PCMCTL_SERVE_EXPORTER_SCRAPE_READER_H

#include "session/session.h"
#include "totals.h"

/* Starts zeroed. While it is closed, the totals follow the feed's own samples. */
struct on_demand {
	struct pcmon_subscription *subscription;
	size_t *fields; /* the feed's field for each request */
	struct totals *totals;
};

/* Subscribes to those metrics of @plan that may be read at any time. A failure is only noted. */
void on_demand_open(struct on_demand *reader, const struct feed_options *options,
		    const struct plan *plan, struct totals *totals);
/* Adds the samples that have come to the totals. It never waits. */
void on_demand_drain(struct on_demand *reader);
/* Asks for a sample, and waits briefly for it. */
void on_demand_sample(struct on_demand *reader);
void on_demand_close(struct on_demand *reader);

#endif
