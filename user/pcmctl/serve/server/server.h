/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Samples the machine and answers HTTP requests, for a front end that supplies the answers. The
 * server waits for the module, and keeps running if it is unloaded. Everything runs on one thread,
 * so a front end needs no lock.
 */
#ifndef PCMCTL_SERVE_SERVER_SERVER_H
#define PCMCTL_SERVE_SERVER_SERVER_H

#include "server_options.h"

/*
 * Serves until SIGTERM, SIGINT or SIGHUP, and then returns 0. After an error that waiting cannot
 * fix, it prints the error and returns an exit status.
 */
int server_run(const struct server_options *options);

#endif
