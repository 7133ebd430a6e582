/* SPDX-License-Identifier: GPL-2.0-only */
/* Makes each box's schedule from the events that are wanted on it, under the machine's lock. */
#ifndef PCMON_BOX_SCHEDULE_H
#define PCMON_BOX_SCHEDULE_H

#include "hw/box.h"

/*
 * A change takes two steps, so that a subscription can still be refused before any register is
 * written. The first step makes the new schedules. The caller must then commit or abandon them,
 * even if that step failed.
 */
int pcmon_schedules_prepare(void);
void pcmon_schedules_commit(void);
void pcmon_schedules_abandon(void);

/* Takes both steps, for a change that cannot be refused. Without memory, it tries again later. */
void pcmon_schedules_update(void);

#endif
