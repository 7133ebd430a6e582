/* SPDX-License-Identifier: GPL-2.0-only */
/* The parts of the pcie view that other views use. */
#ifndef PCMCTL_VIEWS_PCIE_H
#define PCMCTL_VIEWS_PCIE_H

#include "model/view.h"

/* This many columns at the start of the pcie view are the byte metrics. */
#define PCIE_BYTE_COLUMNS 4

/* Whether this CPU has IIO counters, which count each port's traffic. */
static inline bool has_port_counters(struct pcmon_metric *const *catalogue)
{
	return pcmon_metric_find(catalogue, "inbound_write");
}

#endif
