/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A second subscription, which reads the module's counts at the moment of a scrape. It shares the
 * session's hardware counters. The session itself is never asked for an extra sample: that would cut its
 * rates and its peak windows short, and with energy in it the module would wait for a whole second.
 */
#ifndef PCMCTL_SERVE_EXPORTER_SCRAPE_READER_H
#define PCMCTL_SERVE_EXPORTER_SCRAPE_READER_H

#include "session/session.h"
#include "totals.h"

/* Starts zeroed. While it is closed, the totals follow the session's own samples. */
struct scrape_reader {
	struct pcmon_subscription *subscription;
	size_t *fields; /* the session's field for each request */
	struct totals *totals;
};

/* Subscribes to those metrics of @column_set that may be read at any time. A failure is only noted. */
void scrape_reader_open(struct scrape_reader *reader, const struct session_options *options,
			const struct column_set *column_set, struct totals *totals);
/* Adds the samples that have come to the totals. It never waits. */
void scrape_reader_drain(struct scrape_reader *reader);
/* Asks for a sample, and waits briefly for it. */
void scrape_reader_sample(struct scrape_reader *reader);
void scrape_reader_close(struct scrape_reader *reader);

#endif
