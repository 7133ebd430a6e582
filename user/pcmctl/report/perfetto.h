/* SPDX-License-Identifier: GPL-2.0-only */
/* Writes a report as a Perfetto trace. */
#ifndef PCMCTL_REPORT_PERFETTO_H
#define PCMCTL_REPORT_PERFETTO_H

#include "output.h"

/* Call stats_run() and bursts_set_thresholds() first. */
int report_perfetto(struct stats *stats, struct output *output);

#endif
