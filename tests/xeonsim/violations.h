/* SPDX-License-Identifier: GPL-2.0-only */
/* The record of illegal register accesses, and of who made them. */
#ifndef XEONSIM_VIOLATIONS_H
#define XEONSIM_VIOLATIONS_H

#include "request.h"
#include "uncore.h"

int sim_violations_init(void);
void sim_violations_exit(void);
void sim_violations_clear(void);
void sim_violations_list(struct sim_request *request, bool everyones);

/* Any context but NMI, with interrupts off. @reason is a string constant. */
void sim_illegal(const struct sim_access *access, const char *reason);
void sim_illegal_for_pcmon(const struct sim_access *access, const char *reason);

#endif
