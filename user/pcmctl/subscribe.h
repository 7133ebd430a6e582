/* SPDX-License-Identifier: GPL-2.0-only */
/* Asks the module for what a plan needs, at the pace that the user chose. */
#ifndef PCMCTL_SUBSCRIBE_H
#define PCMCTL_SUBSCRIBE_H

#include "feed.h"

/* @subscription is for pcmon_subscription_free(), even after a failure. */
int subscribe(const struct feed_options *options, const struct plan *plan,
	      const struct pcmon_info *info, const struct pcmon_topology *topology,
	      struct pcmon_subscription **subscription);

/* Tells of a slowed period or else of coarse peaks, whichever @told lacks, and adds its flag. */
void note_slowing(const struct pcmon_sample *sample, const struct pcmon_info *info, uint32_t *told);

#endif
