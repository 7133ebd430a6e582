/* SPDX-License-Identifier: GPL-2.0-only */
/* The cheap way to read a box on which nothing changes. Both calls run on the socket's CPU. */
#ifndef PCMON_FAST_PATH_H
#define PCMON_FAST_PATH_H

#include "box.h"

void pcmon_box_prepare_fast_path(struct pcmon_box *box);
bool pcmon_box_read_fast(struct pcmon_box *box, u64 now);

#endif
