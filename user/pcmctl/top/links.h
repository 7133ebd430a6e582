/* SPDX-License-Identifier: GPL-2.0-only */
/* Draws top's list of links. */
#ifndef PCMCTL_TOP_LINKS_H
#define PCMCTL_TOP_LINKS_H

#include "drawing.h"

/* Draws the list on the lines from @top up to, but not including, @bottom. */
void draw_links(struct drawing *drawing, int top, int bottom);

#endif
