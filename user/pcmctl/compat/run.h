/* SPDX-License-Identifier: GPL-2.0-only */
/* Runs one of PCM's programs, once its command line is parsed. */
#ifndef PCMCTL_COMPAT_RUN_H
#define PCMCTL_COMPAT_RUN_H

#include "program.h"

/* Chooses the layout and the metrics. */
int pcm_prepare(struct pcm_run *run, struct pcmon_metric *const *catalogue);
/* Counts and prints, or lists. */
int pcm_execute(struct pcm_run *run);
void pcm_release(struct pcm_run *run);

/* Has the metric counted. Returns false if this machine lacks it. */
bool pcm_want(struct pcm_run *run, const char *metric);

#endif
