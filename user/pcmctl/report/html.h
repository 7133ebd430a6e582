/* SPDX-License-Identifier: GPL-2.0-only */
/* Writes a report as one HTML page. */
#ifndef PCMCTL_REPORT_HTML_H
#define PCMCTL_REPORT_HTML_H

#include "output.h"

/* Call stats_run() and bursts_set_thresholds() first. */
int report_html(struct stats *stats, struct output *output);

#endif
