/* SPDX-License-Identifier: GPL-2.0-only */
/* How a report writes its figures, times and names. */
#ifndef PCMCTL_REPORT_WORDING_H
#define PCMCTL_REPORT_WORDING_H

#include "stats.h"

/* Adds a value in its unit, as in "12.5 GB/s" or "38.2%". */
void text_figure(struct text *text, double value, const char *unit);
/* The same, with '?' before it if it is unverified, and '~' after it if it is an estimate. */
void text_marked_figure(struct text *text, double value, const char *unit, bool unverified,
			bool estimated);
/* Adds a time on CLOCK_MONOTONIC as seconds since the start of the recording. */
void text_moment(struct text *text, const struct stats *stats, uint64_t ns);
/* Adds @ns as a share of the reported time, such as "for 12% of the time". */
void text_share_of_time(struct text *text, const struct stats *stats, uint64_t ns);
/* Adds a short name for a row: those of its devices, or else its place. */
void text_row_name(struct text *text, const struct row_stats *row_stats);

#endif
