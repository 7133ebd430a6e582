/* SPDX-License-Identifier: GPL-2.0-only */
/* The block of a table that has the rows of the devices view. */
#ifndef PCMCTL_FORMATS_TABLE_DEVICE_ROWS_H
#define PCMCTL_FORMATS_TABLE_DEVICE_ROWS_H

#include "table_block.h"

bool field_is_of_devices(const struct field *field);
/* Draws the devices' fields from table->first on as one block, and moves table->end past them. */
void table_add_device_rows(struct table *table);

#endif
