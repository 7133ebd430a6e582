/* SPDX-License-Identifier: GPL-2.0-only */
/* Writes a report as plain text. */
#ifndef PCMCTL_REPORT_PLAIN_H
#define PCMCTL_REPORT_PLAIN_H

#include "output.h"

/* Call stats_run() and bursts_set_thresholds() first. */
int report_text(struct stats *stats, struct output *output);

#endif
