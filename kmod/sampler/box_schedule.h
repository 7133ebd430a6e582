/* SPDX-License-Identifier: GPL-2.0-only */
/* From the union of what is subscribed to a plan for each box. Under the machine's lock. */
#ifndef PCMON_PLAN_H
#define PCMON_PLAN_H

#include "hw/box.h"

unsigned int pcmon_event_counters(const struct pcmon_box_type *type,
				  const struct pcmon_event *event);
struct pcmon_source *pcmon_source_get(struct pcmon_box *box, const struct pcmon_event *event,
				      unsigned int parts, enum pcmon_claim claim);
void pcmon_source_put(struct pcmon_box *box, struct pcmon_source *source, enum pcmon_claim claim);

/* NULL if the plan does not have the source. */
const struct pcmon_demand *pcmon_plan_demand(const struct pcmon_plan *plan,
					     const struct pcmon_source *source);

/* A change takes two steps, so that a refused subscription writes no register. */
int pcmon_plans_prepare(void);
void pcmon_plans_commit(void);
void pcmon_plans_abandon(void);

/* Both steps, for a change that cannot be refused. Short of memory, it is tried again later. */
void pcmon_plans_update(void);

/* Frees the sources that nothing uses. Until then, their last figures can be read. */
void pcmon_sources_sweep(void);

/* Asks for the box to be planned again. In any context. */
void pcmon_plan_outdated(struct pcmon_box *box);

void pcmon_plans_exit(void);

#endif
