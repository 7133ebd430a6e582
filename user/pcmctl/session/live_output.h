/* SPDX-License-Identifier: GPL-2.0-only */
/* Runs a session and writes each frame to a file or to stdout. */
#ifndef PCMCTL_SESSION_LIVE_OUTPUT_H
#define PCMCTL_SESSION_LIVE_OUTPUT_H

#include "formats/writer.h"
#include "run_loop.h"

/* Runs the engine into the file, or stdout for NULL. It sets @fd, and redraws only a terminal. */
int writer_run(struct writer *writer, const struct engine_options *options, const char *path);

#endif
