/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Samples the machine and answers HTTP, for a front end that says what the answers are. It waits
 * for the module, and outlives it. Everything runs on one thread, so a front end needs no lock.
 */
#ifndef PCMCTL_SERVE_SERVER_SERVER_H
#define PCMCTL_SERVE_SERVER_SERVER_H

#include "server_options.h"

/* Returns 0 after SIGTERM, SIGINT or SIGHUP, or else says what waiting cannot cure. */
int server_run(const struct server_options *options);

#endif
