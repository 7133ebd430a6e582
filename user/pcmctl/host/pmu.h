/* SPDX-License-Identifier: GPL-2.0-only */
/* What the kernel's perf PMUs say of themselves in sysfs. */
#ifndef PCMCTL_HOST_PMU_H
#define PCMCTL_HOST_PMU_H

#include <linux/perf_event.h>

#include "cpus.h"

#define NO_CORE_PMU "the kernel has no core PMU; a virtual machine needs one from its host"

/* @devices is SYSFS_DEVICES. Each returns false if there is no such PMU, field or event. */
bool pmu_type(const char *devices, const char *pmu, uint32_t *type);
/* Puts @value in the bits that the PMU's format gives to @field; false too if it does not fit. */
bool pmu_set_field(const char *devices, const char *pmu, const char *field, uint64_t value,
		   struct perf_event_attr *attr);
/* Fills @attr afresh for an event that the PMU names, such as "tsc" of "msr". */
bool pmu_named_event(const char *devices, const char *pmu, const char *event,
		     struct perf_event_attr *attr);

#endif
