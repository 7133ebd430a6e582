/* SPDX-License-Identifier: GPL-2.0-only */
/* Runs a session and writes each frame to a file or to stdout. */
#ifndef PCMCTL_SESSION_LIVE_OUTPUT_H
#define PCMCTL_SESSION_LIVE_OUTPUT_H

#include "formats/writer.h"
#include "run_loop.h"

/* Runs the run loop into the file, or stdout for NULL. It sets @fd, and redraws only a terminal. */
int live_output_run(struct writer *writer, const struct run_loop_options *options,
		    const char *path);

#endif
