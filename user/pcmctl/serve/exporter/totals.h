/* SPDX-License-Identifier: GPL-2.0-only */
/* Adds the module's cumulative counts to the registry's counters, each count exactly once. */
#ifndef PCMCTL_SERVE_EXPORTER_TOTALS_H
#define PCMCTL_SERVE_EXPORTER_TOTALS_H

#include "registry.h"
#include "session/column_set.h"

/* The ways in which a series' time was not counted. */
enum gap {
	GAP_ESTIMATED,
	GAP_UNSCHEDULED,
	GAP_DISTURBED,
	GAP_FAULT, /* the part of GAP_DISTURBED that no other program caused */
	GAP_KINDS,
};

/* What was added so far. A series' own @before may be of a sample that was never added. */
struct taken {
	struct pcmon_figures figures;
	uint64_t unscheduled_ns;
};

/* The counters that one of the module's series adds to. Several series may share them. */
struct total {
	size_t field;
	uint32_t node;
	const struct column_binding *binding;
	struct prom_series *amount;
	struct prom_series *gaps[GAP_KINDS]; /* in seconds; NULL unless it is audited */
	struct taken taken_from_session, taken_at_scrape;
};

/* Starts zeroed. A total outlives its series, so that no change of layout counts anything twice. */
struct totals {
	struct total *items;
	size_t count;
	bool scrape_reader; /* the subscription of scrape_reader.h is open */
};

/* Whether a field is a count of the module that may be read at any time, which energy may not. */
bool is_readable_at_scrape(const struct column_binding *binding);

/* Returns the position of the total for that field and node. The caller fills in a new one. */
size_t totals_find_or_add(struct totals *totals, size_t field, uint32_t node);
/* Takes a series of the session. Its counts are added unless they come on demand. */
void totals_take_from_session(struct totals *totals, size_t position,
			      const struct pcmon_series *series);
/* @fields has the field of each request. A series without a total keeps its counts for later. */
void totals_take_at_scrape(struct totals *totals, const struct pcmon_sample *sample,
			   const size_t *fields);
/* Forgets the series of a session that has closed. */
void totals_clear(struct totals *totals);

#endif
