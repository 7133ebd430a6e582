/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Holds back the messages that go to stderr while top runs. On the terminal they would garble the
 * screen, and disappear with it at the end.
 */
#ifndef PCMCTL_TOP_NOTES_H
#define PCMCTL_TOP_NOTES_H

/* Starts to hold messages back. Returns an exit status. */
int notes_hold(void);
/*
 * Returns the last new line that was written since the previous call, or NULL. A line that repeats
 * an earlier one does not count. The result is overwritten when a later call finds a line.
 */
const char *notes_take(void);
/* Restores stderr, and writes to it each distinct line that was held back. */
void notes_release(void);

#endif
