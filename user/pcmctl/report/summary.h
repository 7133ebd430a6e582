/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The statistics of a recording in words and tables. The text report and the HTML page show the
 * same sheets, and differ only in how they lay them out. The caller releases each sheet.
 */
#ifndef PCMCTL_REPORT_SUMMARY_H
#define PCMCTL_REPORT_SUMMARY_H

#include "bursts.h"

/**
 * struct sheet - a table of text
 * @columns: The number of cells in a line.
 * @count: The total number of cells.
 * @cells: The cells, line after line, in printable UTF-8.
 */
struct sheet {
	size_t columns, count;
	char **cells;
};

void sheet_release(struct sheet *sheet);

/* What was recorded, and how completely. It has two columns, a label and a text, and no heading. */
struct sheet summary_facts(const struct stats *stats);
/* What the marks and the statistics mean, and which rows were left out. It has one column. */
struct sheet summary_legend(const struct stats *stats);

/* A heading, and then a line for each listed series of the row. It is empty if there is none. */
struct sheet summary_statistics(const struct stats *stats, const struct row_stats *row_stats);
/* The row's flags, and which of its metrics are idle, estimated or missing. It has one column. */
struct sheet summary_remarks(const struct stats *stats, const struct row_stats *row_stats);
/* A heading, and then the series' largest bursts. It is empty if there is none. */
struct sheet summary_bursts(const struct stats *stats, const struct series *series);

/* Describes the row's link, or returns an empty string if it has none. Free the result. */
char *summary_link(const struct row_stats *row_stats);
/* Says how many bursts the series has, and above what threshold. Free the result. */
char *summary_burst_count(const struct stats *stats, const struct series *series);

#endif
