/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A second subscription, which reads the module's counts at the moment of a scrape. It shares the
 * session's hardware counters.
 *
 * The session cannot be asked for that sample instead. An extra sample would cut its rates and its
 * peak windows short, and if it counts energy, the module would delay the sample by up to a second.
 */
#ifndef PCMCTL_SERVE_EXPORTER_SCRAPE_READER_H
#define PCMCTL_SERVE_EXPORTER_SCRAPE_READER_H

#include "session/session.h"
#include "totals.h"

/**
 * struct scrape_reader - that subscription
 * @subscription: The subscription, or NULL while it is closed.
 * @fields: For each of the subscription's requests, the index of the session's field.
 * @totals: Where the counts go.
 *
 * It starts zeroed, which means closed. While it is closed, the totals follow the session's
 * samples.
 */
struct scrape_reader {
	struct pcmon_subscription *subscription;
	size_t *fields;
	struct totals *totals;
};

/*
 * Subscribes to those metrics of @column_set that may be read at any time. If that fails, it prints
 * a note and stays closed.
 */
void scrape_reader_open(struct scrape_reader *reader, const struct session_options *options,
			const struct column_set *column_set, struct totals *totals);

/* Adds the samples that have already arrived to the totals. It never waits. */
void scrape_reader_drain(struct scrape_reader *reader);

/* Requests a sample, waits briefly for it, and adds it to the totals. */
void scrape_reader_sample(struct scrape_reader *reader);
void scrape_reader_close(struct scrape_reader *reader);

#endif
