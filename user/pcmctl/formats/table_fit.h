/* SPDX-License-Identifier: GPL-2.0-only */
/* Finds the layout in which a table shows the most on a terminal. */
#ifndef PCMCTL_FORMATS_TABLE_FIT_H
#define PCMCTL_FORMATS_TABLE_FIT_H

#include "model/frame.h"

/* Replaces @text with the table in at most @height lines, which must be 2 or more. */
void table_fit(struct text *text, const struct frame *frame, size_t width, size_t height);

#endif
