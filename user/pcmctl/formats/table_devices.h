/* SPDX-License-Identifier: GPL-2.0-only */
/* How a table shows a row's devices: on lines below the row, or within its label. */
#ifndef PCMCTL_FORMATS_TABLE_DEVICES_H
#define PCMCTL_FORMATS_TABLE_DEVICES_H

#include "table_block.h"

/* Adds the lines that list the row's devices. */
void table_list_devices(struct table *table, const struct row *row);
/*
 * Appends to @label as many of the row's devices as fit into the block's labels, and the number of
 * the others. A device whose link is degraded comes first. The row must have a device.
 */
void table_name_devices(const struct table *table, const struct row *row, struct text *label);

#endif
