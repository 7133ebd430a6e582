/* SPDX-License-Identifier: GPL-2.0-only */
/* The jobs that a sampler runs for its boxes, whichever subscriptions use them. */
#ifndef PCMON_BOX_JOB_H
#define PCMON_BOX_JOB_H

#include "sampler.h"

void pcmon_box_jobs_init(struct pcmon_sampler *sampler);

/* These run on the socket's CPU. */
void pcmon_box_jobs_update(struct pcmon_sampler *sampler, struct pcmon_box *changed);
bool pcmon_sampler_has_long_slices(const struct pcmon_sampler *sampler);

#endif
