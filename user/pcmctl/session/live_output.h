/* SPDX-License-Identifier: GPL-2.0-only */
/* Runs a session and writes each frame to a file or to stdout. */
#ifndef PCMCTL_SESSION_LIVE_OUTPUT_H
#define PCMCTL_SESSION_LIVE_OUTPUT_H

#include "formats/writer.h"
#include "run_loop.h"

/*
 * Runs the run loop with its output going to @path, or to stdout if @path is NULL, and returns the
 * exit status. It sets @writer->fd, and clears @writer->redraw unless that is a terminal.
 */
int live_output_run(struct writer *writer, const struct run_loop_options *options,
		    const char *path);

#endif
