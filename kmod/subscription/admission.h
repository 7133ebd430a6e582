/* SPDX-License-Identifier: GPL-2.0-only */
/* Decides whether a new subscription can be served, and if so gives it its counters. */
#ifndef PCMON_ADMISSION_H
#define PCMON_ADMISSION_H

#include "subscription.h"

/* Why a subscription was not admitted, as a sentence for the user. It may be empty. */
struct pcmon_explanation {
	char text[192];
};

/* These run under the machine's lock. */
int pcmon_admit(struct pcmon_subscription *sub, struct pcmon_explanation *why);
void pcmon_admission_close(void);

#endif
