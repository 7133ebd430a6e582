/* SPDX-License-Identifier: GPL-2.0-only */
/* Draws the help screen. */
#ifndef PCMCTL_TOP_HELP_H
#define PCMCTL_TOP_HELP_H

#include "drawing.h"

/* The list of keys, which 'pcmctl top --help' prints too. */
extern const char top_keys_help[];

/* Draws the help on the lines from @top up to, but not including, @bottom. */
void draw_help(struct drawing *drawing, int top, int bottom);

#endif
