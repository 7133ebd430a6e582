/* SPDX-License-Identifier: GPL-2.0-only */
/* A survey in words and tables, which the text and the page both show. */
#ifndef PCMCTL_REPORT_SUMMARY_H
#define PCMCTL_REPORT_SUMMARY_H

#include "bursts.h"

/* A table of printable UTF-8. */
struct sheet {
	size_t columns, count;
	char **cells; /* line after line */
};

void sheet_release(struct sheet *sheet);

/* Two columns and no heading: what was recorded, and how well. */
struct sheet summary_facts(const struct stats *stats);
/* One column: what the marks and the figures mean. */
struct sheet summary_legend(const struct stats *stats);

/* A heading, then a line for each listed series; empty if there is none. */
struct sheet summary_statistics(const struct stats *stats, const struct row_stats *row_stats);
/* One column: the row's flags, and what is idle, estimated or missing. */
struct sheet summary_remarks(const struct stats *stats, const struct row_stats *row_stats);
/* A heading, then the largest bursts. */
struct sheet summary_bursts(const struct stats *stats, const struct series *series);

/* These are for free(). The first is empty without a link. */
char *summary_link(const struct row_stats *row_stats);
char *summary_burst_count(const struct stats *stats, const struct series *series);

#endif
