/* SPDX-License-Identifier: GPL-2.0-only */
/* Runs a session until a count, a signal or the end of a command, and hands each frame on. */
#ifndef PCMCTL_SESSION_RUN_LOOP_H
#define PCMCTL_SESSION_RUN_LOOP_H

#include "run_loop_options.h"
#include "session.h"

struct consumer {
	/* Optional: may refuse the fields of a frame that has no rows yet. Nothing counts yet. */
	int (*check)(void *context, const struct frame *frame);
	/* Optional: nothing has been refused, and the command, if any, has started. */
	int (*begin)(void *context);
	/* Returns 0 to go on, STATUS_DONE, or an exit status. */
	int (*take)(void *context, const struct frame *frame);
	void *context;
	int output_fd; /* the run ends when this pipe loses its reader; -1 for none */
};

/* Returns the exit status, which is the command's own unless something failed. */
int run_loop(const struct run_loop_options *options, const struct consumer *consumer);

#endif
