/* SPDX-License-Identifier: GPL-2.0-only */
/* What each logical CPU is doing, and the counters that perf has running on it. */
#ifndef XEONSIM_CORE_H
#define XEONSIM_CORE_H

#include <linux/topology.h>
#include <asm/tsc.h>

#include "cpu/processor.h"
#include "machine.h"
#include "tally.h"

#define SIM_CORE_COUNTERS (4 + 8 + SIM_MAX_METRICS) /* fixed ones, general ones and metrics */
#define SIM_MAX_RAW_EVENTS 256
/* Event, umask, edge, invert and cmask. */
#define SIM_CONFIG_BITS 0xff84ffff

struct perf_event;

struct sim_raw_event {
	u32 config;
	u64 config1; /* 0: any */
	u64 rate;
};

struct sim_core_counter {
	struct perf_event *event; /* NULL: free */
	struct sim_tally tally;
	u64 now; /* by the scheduler's clock; it never steps back */
};

/* Guarded by the lock of its socket. */
struct sim_thread {
	u64 rates[SIM_ACTIVITIES];
	unsigned int kernel_per_mille;
	unsigned int nr_raw_events;
	struct sim_raw_event raw_events[SIM_MAX_RAW_EVENTS];
	struct sim_core_counter counters[SIM_CORE_COUNTERS];
};

extern struct sim_thread *sim_threads; /* by CPU */

static inline struct sim_socket *sim_socket_of(unsigned int cpu)
{
	return &sim_machine.sockets[topology_physical_package_id(cpu)];
}

/* A thousandth of the TSC's rate in Hz is its rate in kHz. */
static inline u64 sim_ticks_per_second(unsigned int per_mille)
{
	return (u64)tsc_khz * per_mille;
}

/* False on an unknown CPU, and under a hypervisor: there is no core PMU and no sensor. */
bool sim_cores_are_visible(void);
const struct sim_core_kind *sim_core_kind_of(unsigned int cpu);
/* The number of the top-down metric that @config names on such a core, or -1. */
int sim_metric_of(const struct sim_core_kind *kind, u32 config);
/* With the socket's lock held. */
u64 sim_core_event_rate(unsigned int cpu, const struct perf_event *event);

void sim_parse_e_cores(struct sim_request *request);
void sim_cores_start(struct sim_request *request);
void sim_cores_reset(void);
int sim_core_pmus_register(void);

/* An online CPU, even if the request fails. */
unsigned int sim_parse_cpu(struct sim_request *request);
void sim_set_core(struct sim_request *request);
void sim_set_cache(struct sim_request *request);
void sim_set_event(struct sim_request *request);
void sim_set_kernel_share(struct sim_request *request);

#endif
