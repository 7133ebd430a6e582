/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Top's access to the terminal. No other file uses curses. terminal_check(), terminal_open() and
 * terminal_poll() print why they failed, and return an exit status.
 */
#ifndef PCMCTL_TOP_TERMINAL_H
#define PCMCTL_TOP_TERMINAL_H

#include <poll.h>

#include "canvas.h"

#define NO_KEY (-1)

/* Fails unless stdin and stdout are a terminal that can move its cursor. */
int terminal_check(void);
/* Takes over the screen and the keyboard. */
int terminal_open(void);
/* Restores the terminal. Does nothing if it is not open. */
void terminal_close(void);

/* Waits like poll(), but also returns after a resize or Ctrl-Z. With @at_once, it does not wait. */
int terminal_poll(struct pollfd *waits, size_t count, bool at_once);
/* Returns the next key for controls_press(), or NO_KEY. It never waits. */
int terminal_key(void);
/* Gives the canvas the terminal's size, and blanks it. */
void terminal_prepare(struct canvas *canvas);
/* Copies the canvas to the screen. */
void terminal_show(const struct canvas *canvas);

#endif
