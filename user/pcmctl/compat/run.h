/* SPDX-License-Identifier: GPL-2.0-only */
/* Runs one of PCM's programs, once its command line is parsed. */
#ifndef PCMCTL_COMPAT_RUN_H
#define PCMCTL_COMPAT_RUN_H

#include "program.h"

/* Chooses the views and has the program choose its metrics. Returns an exit status. */
int pcm_prepare(struct pcm_run *run, struct pcmon_metric *const *catalogue);

/*
 * Prepares the run, and then counts and prints until it ends, or just lists the topology. Returns
 * an exit status.
 */
int pcm_execute(struct pcm_run *run);
void pcm_release(struct pcm_run *run);

/*
 * Adds a metric to those that will be counted. Returns false if this machine lacks it. Only a
 * program's prepare() may call this.
 */
bool pcm_request_metric(struct pcm_run *run, const char *metric);

#endif
