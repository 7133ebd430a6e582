/* SPDX-License-Identifier: GPL-2.0-only */
/* Draws the list of links. */
#ifndef PCMCTL_TOP_LINKS_H
#define PCMCTL_TOP_LINKS_H

#include "page.h"

/* Fills the lines from @top to just above @bottom. */
void draw_links(struct page *page, int top, int bottom);

#endif
