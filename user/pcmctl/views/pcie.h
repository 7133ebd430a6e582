/* SPDX-License-Identifier: GPL-2.0-only */
/* What other views take from the pcie view. */
#ifndef PCMCTL_VIEWS_PCIE_H
#define PCMCTL_VIEWS_PCIE_H

#include "model/view.h"

/* Its first columns are the byte metrics. */
#define PCIE_BYTE_COLUMNS 4

static inline bool has_port_counters(struct pcmon_metric *const *catalogue)
{
	return pcmon_metric_find(catalogue, "inbound_write");
}

#endif
