/* SPDX-License-Identifier: GPL-2.0-only */
/* Works out a port's shares, thresholds and flags from its link as it was while the bytes moved. */
#ifndef PCMCTL_MODEL_LINK_USE_H
#define PCMCTL_MODEL_LINK_USE_H

#include "ports.h"

/* Each of these is called once a frame, in this order, for a port that has a row. */

/* Gives the row its link. */
void link_use_begin(struct port *port, const struct frame *frame);
/* Corrects the peaks of @field, whose threshold is @share of the link. */
void link_use_correct_peaks(struct port *port, const struct frame *frame, size_t field,
			    double share, double window_seconds, struct pcmon_peaks *peaks);
/*
 * Corrects the @shares, which are fields that were derived for the row's link, and sets the row's
 * flags. Returns whether its link or its flags differ from the previous frame's.
 */
bool link_use_end(struct port *port, const struct frame *frame, const size_t *shares,
		  size_t share_count);

#endif
