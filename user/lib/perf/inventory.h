/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Finds the PMUs of each type of box that the CPU's tables name. */
#ifndef PCMON_PERF_INVENTORY_H
#define PCMON_PERF_INVENTORY_H

#include "machine.h"

/* Whether Linux lists any uncore PMU. This needs no lock. */
bool perf_has_uncore_pmus(void);

/*
 * Adds the sockets, and the boxes of each type that has none yet. The list of PCI functions must be
 * up to date. Returns 1 if it has added any, 0 if not, or an error.
 */
int perf_inventory_scan(void);

/*
 * Returns the box, or its second bank if that is what counts the event. A bank opens its own groups
 * on the box's PMU. Returns NULL if memory is short.
 */
struct perf_box *perf_box_bank_for(struct perf_box *box, const struct cpudb_event *event);

#endif
