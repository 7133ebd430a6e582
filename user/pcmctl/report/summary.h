/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The statistics of a recording in words and tables. The text report and the HTML page show the
 * same sheets, and differ only in how they lay them out. The caller releases each sheet, and frees
 * each string.
 */
#ifndef PCMCTL_REPORT_SUMMARY_H
#define PCMCTL_REPORT_SUMMARY_H

#include "bursts.h"
#include "overview.h"
#include "sheet.h"

/* What was recorded, and how completely. It has two columns, a label and a text, and no heading. */
struct sheet summary_facts(const struct stats *stats);

/* Returns a static sentence that says why no device or no row is shown, or an empty string. */
const char *summary_absence(const struct overview *overview);

/* Names the section's devices, or returns an empty string if it has none. */
char *summary_devices(const struct stats *stats, const struct section *section);
/* Says where the section's row is, and describes its link. */
char *summary_place(const struct section *section);
/* A heading, and then a line for each series of the section. It is empty if there is none. */
struct sheet summary_statistics(const struct stats *stats, const struct section *section);
/*
 * The caveats that stand beside the section's figures. It has one column. Only a SECTION_WHOLE_ROW
 * has them all, since caveats.h has those of the other kinds.
 */
struct sheet summary_remarks(const struct stats *stats, const struct section *section);

/* Says how many bursts the series has, and above what threshold. Set @with_list if a list follows. */
char *summary_burst_count(const struct stats *stats, const struct series *series, bool with_list);
/* A heading, and then the series' largest bursts. It is empty if there is none. */
struct sheet summary_bursts(const struct stats *stats, const struct series *series);

#endif
