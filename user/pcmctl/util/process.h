/* SPDX-License-Identifier: GPL-2.0-only */
/* The signals that end a run, and the command that a run may wrap. */
#ifndef PCMCTL_UTIL_PROCESS_H
#define PCMCTL_UTIL_PROCESS_H

#include <stdbool.h>

/* Catches signals from here on. @fd becomes readable when one has come. */
int signals_catch(int *fd);
/* Empties that descriptor. */
void signals_acknowledge(void);
/* Whether SIGINT, SIGTERM or the like has come, while there was no command to take it. */
bool signals_want_stop(void);

/* Starts it, and passes signals on to it until it is reaped. Fails with 126 or 127, as shells do. */
int child_start(char **command);
/* Returns whether it has ended, and then sets @status: its own, or 128 plus its signal. */
bool child_reap(bool wait, int *status);

#endif
