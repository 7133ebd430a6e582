/* SPDX-License-Identifier: GPL-2.0-only */
/* Draws the help screen. */
#ifndef PCMCTL_TOP_HELP_H
#define PCMCTL_TOP_HELP_H

#include "page.h"

extern const char top_keys_help[];

/* Fills the lines from @top to just above @bottom. */
void draw_help(struct page *page, int top, int bottom);

#endif
