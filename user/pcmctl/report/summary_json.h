/* SPDX-License-Identifier: GPL-2.0-only */
/* Writes the summary of a recording as one JSON object. */
#ifndef PCMCTL_REPORT_SUMMARY_JSON_H
#define PCMCTL_REPORT_SUMMARY_JSON_H

#include "output.h"

/* Call stats_run(), with stats->list_sums set, and bursts_set_thresholds() first. */
int report_summary_json(struct stats *stats, struct output *output);

#endif
