/* SPDX-License-Identifier: GPL-2.0-only */
/* Holds back what is written to stderr, which would garble the screen and vanish with it. */
#ifndef PCMCTL_TOP_NOTES_H
#define PCMCTL_TOP_NOTES_H

int notes_hold(void);
/* The last line that has come since the previous call, or NULL. It lasts until the next one. */
const char *notes_take(void);
/* Gives stderr back, and writes to it each distinct line that was held. */
void notes_release(void);

#endif
