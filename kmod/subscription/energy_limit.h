/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The rate limit on energy. Fine-grained energy readings are a known side channel, so all readers
 * without CAP_SYS_ADMIN together must see no more than one reading of a counter a second.
 *
 * Their subscriptions share one energy tick a second, whose phase the first of them sets. Each
 * starts on a tick and has an interval of whole seconds, and a requested sample waits for a tick.
 * Each energy counter has one cached reading for the latest tick, which all of them get.
 */
#ifndef PCMON_ENERGY_LIMIT_H
#define PCMON_ENERGY_LIMIT_H

#include "config.h"
#include "hw/box.h"

/* These run under the machine's lock. */
bool pcmon_energy_is_limited(const struct pcmon_sub_config *config,
			     const struct pcmon_request *request);
int pcmon_energy_limit_request(struct pcmon_sub_config *config,
			       const struct pcmon_request *request);
u64 pcmon_energy_join(u64 now);
void pcmon_energy_leave(void);
u64 pcmon_energy_next_tick(u64 time);

/* This runs in the timer. */
const struct pcmon_totals *pcmon_energy_reading(struct pcmon_hw_event *hw_event, u64 tick);

#endif
