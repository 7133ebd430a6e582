/* SPDX-License-Identifier: GPL-2.0-only */
/* The signals that end a run, and the command that a run may wrap. */
#ifndef PCMCTL_UTIL_PROCESS_H
#define PCMCTL_UTIL_PROCESS_H

#include <stdbool.h>

/* Installs the signal handlers, and sets @fd to a descriptor that each signal makes readable. */
int signals_catch(int *fd);
/* Reads that descriptor, so that poll() blocks on it again. */
void signals_acknowledge(void);
/* Whether SIGINT, SIGTERM or SIGHUP has arrived while no command was running. */
bool signals_want_stop(void);

/*
 * Starts @command, and forwards signals to it until it is reaped. If it cannot be started, the
 * result is 126 or 127, as in a shell.
 */
int child_start(char **command);
/*
 * Returns true if the command has ended, and then sets @status to its exit status, or to 128 plus
 * the signal that killed it. With @wait, the call blocks until then.
 */
bool child_reap(bool wait, int *status);
/* Returns the status that waitpid() gave for the command, or -1 if none has been reaped. */
int child_wait_status(void);

#endif
