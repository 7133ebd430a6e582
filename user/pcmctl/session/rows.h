/* SPDX-License-Identifier: GPL-2.0-only */
/* Lays out a frame for a sample's series, and fills it. It does not touch the module. */
#ifndef PCMCTL_SESSION_ROWS_H
#define PCMCTL_SESSION_ROWS_H

#include "column_set.h"
#include "model/ports.h"

/* Where a series goes. */
struct series_binding {
	const struct pcmon_node *node;
	const struct pcmon_metric *metric;
	struct row *row;
	struct row *sum; /* the first row above that adds it up, or NULL */
	struct port *port; /* if the row is a port's */
	size_t field;
	bool in_bytes; /* its metric is */
	bool idle; /* its latest rate that could be measured was 0 */
	bool widened; /* the filter leaves out none of its socket's */
};

struct rows {
	/* The caller sets these. */
	const struct column_set *column_set;
	const struct filter *filter;
	bool split;
	double threshold_share; /* see peak_columns_threshold_share() */
	void *providers[MAX_VIEWS]; /* the state of each view's source */

	struct frame frame;
	struct series_binding *bindings; /* one a series */
	struct ports ports;
	struct port **counted; /* those that have a row */
	size_t counted_count;
	size_t *shares, share_count; /* the fields that are shares of a link */
	uint32_t previous_generation; /* of the sample before the next one */
	uint32_t settled_generation; /* the rows list just this one's devices; or STILL_PRESENT */
};

/*
 * Call it again when the sample's layout or the topology changes; the topology, which is NULL
 * without a module, must last until then. Returns false if a series names an unknown node.
 */
bool rows_lay_out(struct rows *rows, const struct pcmon_topology *topology,
		  const struct pcmon_sample *sample);
/*
 * Fills the frame with rates or with totals. Totals build on the rates, so fill those once for every
 * sample, and first. It changes the frame's layout if a row's link, flags or devices differ.
 */
void rows_fill(struct rows *rows, const struct pcmon_sample *sample, bool totals);
/* Whether any device's driver or kernel names are not as its row has them. */
bool rows_names_differ(const struct rows *rows, const struct pcmon_topology *topology);
void rows_release(struct rows *rows);

#endif
