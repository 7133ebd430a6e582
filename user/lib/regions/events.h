/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Parses the list of events that pcmon_regions_open() takes. */
#ifndef PCMON_REGIONS_EVENTS_H
#define PCMON_REGIONS_EVENTS_H

#include <linux/perf_event.h>

#include "pcmon_regions.h"

/* PERF_COUNT_SW_CGROUP_SWITCHES, which the headers of Linux before 5.13 lack. */
#define SOFTWARE_CGROUP_SWITCHES 11

struct region_event {
	char name[128]; /* as the caller wrote it, without spaces */
	struct perf_event_attr attr; /* only the type and the configs are set */
	bool user_only; /* it is counted in user space alone */
	bool fell_back; /* perf forced @user_only on it, so its column's title gains ":u" */
};

/* @events has room for PCMON_REGION_MAX_EVENTS. Returns their number, or a negative errno. */
int region_events_parse(const char *list, const char *pmu_root, struct region_event *events);

#endif
