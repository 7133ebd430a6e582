/* SPDX-License-Identifier: GPL-2.0-only */
/* Chooses when a new subscription starts, and so where its deadlines lie. */
#ifndef PCMON_START_TIME_H
#define PCMON_START_TIME_H

#include "subscription.h"

/* These run under the machine's lock. */
void pcmon_start_time_choose(struct pcmon_subscription *sub);
u64 pcmon_start_time_delay(const struct pcmon_subscription *sub);

#endif
