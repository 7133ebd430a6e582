/* SPDX-License-Identifier: GPL-2.0-only */
/* The performance counters of a DSA or an IAA. */
#ifndef XEONSIM_ACCELERATOR_PMU_H
#define XEONSIM_ACCELERATOR_PMU_H

#include "request.h"
#include "tally.h"

#define SIM_WORK_QUEUES 8
#define SIM_ACCELERATOR_COUNTERS 8
#define SIM_ACCELERATOR_FILTERS 5

struct sim_device;

struct sim_accelerator_counter {
	u64 control;
	u32 filters[SIM_ACCELERATOR_FILTERS];
	u64 offset; /* the count, less the present total of its event */
};

/* The lock of the device's socket guards this. */
struct sim_accelerator_pmu {
	const struct sim_device *device;
	unsigned int write_unit; /* the bytes a count of written data */
	unsigned int queue; /* the work queue that all the device's work belongs to */
	struct sim_tally shared, dedicated; /* descriptors, by the mode of their queue */
	u32 frozen; /* mask of counters */
	struct sim_accelerator_counter counters[SIM_ACCELERATOR_COUNTERS];
};

/* The caller holds the socket's lock. Offsets are from the start of the PMU's registers. */
void sim_accelerator_pmu_init(struct sim_accelerator_pmu *pmu, const struct sim_device *device,
			      unsigned int write_unit);
u32 sim_accelerator_pmu_read(const struct sim_accelerator_pmu *pmu, u32 offset);
void sim_accelerator_pmu_write(struct sim_accelerator_pmu *pmu, u32 offset, u32 value);

/* Takes the words of the command `descriptors` that follow the address. */
void sim_accelerator_pmu_set_work(struct sim_request *request, struct sim_accelerator_pmu *pmu);

#endif
