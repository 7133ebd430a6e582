/* SPDX-License-Identifier: GPL-2.0-only */
/* All that uses curses. */
#ifndef PCMCTL_TOP_TERMINAL_H
#define PCMCTL_TOP_TERMINAL_H

#include <poll.h>

#include "canvas.h"

#define NO_KEY (-1)

/* Refuses what cannot show a screen. */
int terminal_check(void);
int terminal_open(void);
/* Does nothing unless it is open. */
void terminal_close(void);

/* poll(), which also returns after a resize and after Ctrl-Z. */
int terminal_poll(struct pollfd *waits, size_t count, bool at_once);
/* Never waits. Returns a key for controls_press(), or NO_KEY. */
int terminal_key(void);
/* Blanks the canvas, at the terminal's size. */
void terminal_prepare(struct canvas *canvas);
void terminal_show(const struct canvas *canvas);

#endif
