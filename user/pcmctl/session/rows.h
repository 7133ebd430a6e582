/* SPDX-License-Identifier: GPL-2.0-only */
/* Lays out a frame for a sample's series, and fills it. Nothing here talks to the module. */
#ifndef PCMCTL_SESSION_ROWS_H
#define PCMCTL_SESSION_ROWS_H

#include "column_set.h"
#include "model/ports.h"

/* The cell that a series fills, and the sums that it adds to. */
struct series_binding {
	const struct pcmon_node *node;
	const struct pcmon_metric *metric;
	struct row *row;
	struct cell *cell;
	struct row *sum; /* the first row above that adds it up, or NULL */
	struct port *port; /* NULL unless the row is a port's */
	size_t field;
	bool in_bytes; /* its metric counts bytes */
	bool idle; /* its latest rate that could be measured was 0 */
	bool widened; /* it is counted on the whole socket, whatever the filter chose */
	bool beside_ports; /* it has what a stack counted before its ports were found */
};

struct rows {
	/* The caller sets these. */
	const struct column_set *column_set;
	const struct filter *filter;
	bool split;
	double threshold_share; /* see peak_columns_threshold_share() */
	void *providers[MAX_VIEWS]; /* the state of each view's provider */

	struct frame frame;
	struct series_binding *bindings; /* one for each series */
	struct ports ports;
	struct port **counted; /* the ports that have a row */
	size_t counted_count;
	size_t *shares, share_count; /* the fields that are shares of a link */
	uint32_t previous_generation; /* the topology's generation in the previous sample */
	/*
	 * The generation whose devices the rows list, or STILL_PRESENT if they list those of
	 * several.
	 */
	uint32_t settled_generation;
};

/*
 * Makes the frame's rows. Call it again when the sample's layout or the topology changes. The
 * topology, which is NULL without a module, must last until then. Returns false if a series names
 * an unknown node.
 */
bool rows_lay_out(struct rows *rows, const struct pcmon_topology *topology,
		  const struct pcmon_sample *sample);
/*
 * Fills the frame with rates, or with the totals so far. Totals build on the rates, so fill in each
 * sample's rates exactly once, before any totals. The frame's layout changes if a row's link, flags
 * or devices have.
 */
void rows_fill(struct rows *rows, const struct pcmon_sample *sample, bool totals);
/* Whether some device now has another driver or other kernel names than its row shows. */
bool rows_names_differ(const struct rows *rows, const struct pcmon_topology *topology);
void rows_release(struct rows *rows);

#endif
