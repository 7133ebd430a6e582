/* SPDX-License-Identifier: GPL-2.0-only */
/* Programming a box and reading its counters. All of this runs on the socket's CPU. */
#ifndef PCMON_BOX_UPDATE_H
#define PCMON_BOX_UPDATE_H

#include "box.h"

void pcmon_box_install(struct pcmon_box *box, struct pcmon_schedule *schedule);
void pcmon_box_sample(struct pcmon_box *box, u64 now);
void pcmon_box_sample_totals(struct pcmon_box *box, u64 now);
void pcmon_box_sample_counters(struct pcmon_box *box, u64 now);
void pcmon_box_rotate(struct pcmon_box *box, bool must_end, u64 now);
void pcmon_box_release(struct pcmon_box *box);

#endif
