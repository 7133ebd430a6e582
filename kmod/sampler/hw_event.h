/* SPDX-License-Identifier: GPL-2.0-only */
/* The events that are wanted on each box. All of this runs under the machine's lock. */
#ifndef PCMON_HW_EVENT_H
#define PCMON_HW_EVENT_H

#include "hw/box.h"

/* Adds a user to the event, for these IIO parts. Returns an error pointer on failure. */
struct pcmon_hw_event *pcmon_hw_event_get(struct pcmon_box *box, const struct cpudb_event *event,
					  unsigned int parts, enum pcmon_priority priority);
void pcmon_hw_event_put(struct pcmon_box *box, struct pcmon_hw_event *hw_event,
			enum pcmon_priority priority);

/* Frees the events that no user or schedule refers to. Until then, their counts can be read. */
void pcmon_hw_events_free_unused(void);

#endif
