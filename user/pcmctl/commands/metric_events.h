/* SPDX-License-Identifier: GPL-2.0-only */
/* Names the uncore events that a metric is counted with, for 'pcmctl list'. */
#ifndef PCMCTL_COMMANDS_METRIC_EVENTS_H
#define PCMCTL_COMMANDS_METRIC_EVENTS_H

#include "cpudb/cpudb.h"
#include "util/text.h"

/*
 * Appends the events in the syntax of 'pcmctl raw', with " + " between them. An IIO event lacks its
 * ch_mask, which depends on the port. @model may be NULL, and a metric that it lacks adds nothing.
 */
void metric_events_add(struct text *text, const struct cpudb_model *model, const char *metric);

#endif
