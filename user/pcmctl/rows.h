/* SPDX-License-Identifier: GPL-2.0-only */
/* Lays out a frame for a sample's series, and fills it. It does not touch the module. */
#ifndef PCMCTL_ROWS_H
#define PCMCTL_ROWS_H

#include "filter.h"
#include "plan.h"

/* Where a series goes. */
struct binding {
	const struct pcmon_node *node;
	const struct pcmon_metric *metric;
	struct row *row;
	struct row *sum; /* the first row above that adds it up, or NULL */
	size_t field;
	bool widened; /* the filter leaves out none of its socket's */
};

struct rows {
	/* The caller sets these. */
	const struct plan *plan;
	const struct filter *filter;
	bool split;
	void *sources[MAX_VIEWS]; /* the state of each view's source */

	struct frame frame;
	struct binding *bindings; /* one a series */
	bool lost_series; /* some have vanished, so that sums of totals lack their counts */
};

/*
 * Call it again when the sample's layout or the topology changes; the topology, which is NULL
 * without a module, must last until then. Returns false if a series names an unknown node.
 */
bool rows_lay_out(struct rows *rows, const struct pcmon_topology *topology,
		  const struct pcmon_sample *sample);
/* Fills the frame with rates or with totals. It allocates nothing. */
void rows_fill(struct rows *rows, const struct pcmon_sample *sample, bool totals);
/* Whether any port's link is not as its row has it. */
bool rows_links_differ(const struct rows *rows, const struct pcmon_topology *topology);
/* Whether any device's driver or kernel names are not as its row has them. */
bool rows_names_differ(const struct rows *rows, const struct pcmon_topology *topology);
void rows_release(struct rows *rows);

#endif
