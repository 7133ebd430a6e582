/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Adds the module's cumulative counts to the registry's counters. They arrive through two
 * subscriptions, the session's and the scrape reader's, and each count must be added exactly once.
 */
#ifndef PCMCTL_SERVE_EXPORTER_TOTALS_H
#define PCMCTL_SERVE_EXPORTER_TOTALS_H

#include "registry.h"
#include "session/column_set.h"

/* The reasons for which some of a series' time was not counted. */
enum gap {
	GAP_ESTIMATED, /* the event was multiplexed */
	GAP_UNSCHEDULED, /* another reader had pinned the counters */
	GAP_DISTURBED, /* the count was invalid */
	GAP_FAULT, /* the part of GAP_DISTURBED that no other program caused */
	GAP_KINDS,
};

/*
 * A series' figures when it was last added to its counters. The series' own @before cannot be used
 * for this, because it may be from a sample that was skipped.
 */
struct last_added {
	struct pcmon_figures figures;
	uint64_t unscheduled_ns;
};

/**
 * struct total - links one of the module's series to the counters that it adds to
 * @field: The index of the series' field in the session.
 * @node: The id of the series' node.
 * @binding: The field's metric.
 * @amount: The counter of what is counted, such as bytes.
 * @gaps: The counters of uncounted seconds. They are NULL if the column has no quality series.
 * @last_from_session: The figures in the session's last sample.
 * @last_at_scrape: The figures in the scrape reader's last sample.
 * @ahead: How many more counts have been added than the module has reported. Later counts repay it.
 *
 * Several totals may add to the same counters.
 */
struct total {
	size_t field;
	uint32_t node;
	const struct column_binding *binding;
	struct prom_series *amount;
	struct prom_series *gaps[GAP_KINDS];
	struct last_added last_from_session, last_at_scrape;
	long double ahead;
};

/**
 * struct totals - the totals of one session; it starts zeroed
 * @items: The totals. One is kept after its series has gone, so that a change of layout
 *	cannot make anything be counted twice.
 * @count: The number of @items.
 * @scrape_reader: The scrape reader's subscription is open.
 */
struct totals {
	struct total *items;
	size_t count;
	bool scrape_reader;
};

/*
 * Returns whether the module may be asked for this count at any time. Energy is rate-limited, and a
 * gauge is not a count. A second request for a raw event could take a second counter.
 */
bool is_readable_at_scrape(const struct column_binding *binding);

/* Returns the index of the total for that field and node. If it is new, the caller fills it in. */
size_t totals_find_or_add(struct totals *totals, size_t field, uint32_t node);

/*
 * Adds a series of the session's sample to the total at @position, unless the scrape reader
 * supplies that total's counts.
 */
void totals_take_from_session(struct totals *totals, size_t position,
			      const struct pcmon_series *series);

/*
 * Adds a sample of the scrape reader. @fields has the field of each of its requests. A series that
 * has no total yet is skipped, and its counts are added once it has one.
 */
void totals_take_at_scrape(struct totals *totals, const struct pcmon_sample *sample,
			   const size_t *fields);

/* Forgets the totals, when their session has closed. */
void totals_clear(struct totals *totals);

#endif
