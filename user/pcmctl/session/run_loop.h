/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Runs a session and hands each frame to a consumer, until --count is reached, a signal arrives, or
 * the wrapped command ends.
 */
#ifndef PCMCTL_SESSION_RUN_LOOP_H
#define PCMCTL_SESSION_RUN_LOOP_H

#include "run_loop_options.h"
#include "session.h"

#define STATUS_NEEDS_LAST_SAMPLE (-2)

/**
 * struct consumer - what receives the frames of a run
 * @check: Optional: may refuse the run before counting starts. The frame has its fields but no
 *	rows.
 * @begin: Optional: called once counting, and any wrapped command, have started.
 * @take: Handles one frame. It may return STATUS_DONE to end the run, or, in a recording without
 *	a command, STATUS_NEEDS_LAST_SAMPLE to end it with a sample that is requested now.
 * @context: The first argument of those calls, each of which returns 0 or an exit status.
 * @output_fd: If this is a pipe, the run ends when the pipe's reader closes it. It may be -1.
 * @wants_last_sample: However the run ends, @take gets the rates up to that moment.
 */
struct consumer {
	int (*check)(void *context, const struct frame *frame);
	int (*begin)(void *context);
	int (*take)(void *context, const struct frame *frame);
	void *context;
	int output_fd;
	bool wants_last_sample;
};

/* Returns the exit status. With a wrapped command, that is the command's unless pcmctl failed. */
int run_loop(const struct run_loop_options *options, const struct consumer *consumer);

#endif
