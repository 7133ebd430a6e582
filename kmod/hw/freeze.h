/* SPDX-License-Identifier: GPL-2.0-only */
/* Tests whether another program has frozen all counters of a socket. */
#ifndef PCMON_FREEZE_H
#define PCMON_FREEZE_H

#include "box.h"

/* This runs under the machine's lock. */
void pcmon_freeze_choose_slices(struct pcmon_socket *socket);

/* This runs on the socket's CPU. It usually takes 2 register accesses, and 64 at most. */
void pcmon_freeze_test(struct pcmon_socket *socket);

#endif
