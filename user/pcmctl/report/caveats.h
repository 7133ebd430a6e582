/* SPDX-License-Identifier: GPL-2.0-only */
/* The notes at the foot of a report. */
#ifndef PCMCTL_REPORT_CAVEATS_H
#define PCMCTL_REPORT_CAVEATS_H

#include "overview.h"
#include "sheet.h"

/*
 * What the marks mean, why figures are estimated or missing, and what is left out. Each reason comes
 * once, with all the metrics that it holds for. The sheet has one column.
 */
struct sheet caveats_of_overview(const struct stats *stats, const struct overview *overview);
/* Only what the marks mean, for a report that has the reasons beside each row. */
struct sheet caveats_of_whole_rows(const struct stats *stats);

#endif
