/* SPDX-License-Identifier: GPL-2.0-only */
/* What each CPU model has outside its uncore: energy domains, C-states and kinds of core. */
#ifndef XEONSIM_PROCESSOR_H
#define XEONSIM_PROCESSOR_H

#include <linux/types.h>

enum sim_domain {
	SIM_PACKAGE,
	SIM_DRAM,
	SIM_PP0,
	SIM_PP1,
	SIM_PLATFORM,
	SIM_DOMAINS
};

/* What a core does, each of them so many times a second. */
enum sim_activity {
	SIM_INSTRUCTIONS,
	SIM_CYCLES,
	SIM_REFERENCE_CYCLES,
	SIM_L2_HITS,
	SIM_UNSNOOPED_L3_HITS,
	SIM_SNOOPED_L3_HITS,
	SIM_L3_MISSES,
	SIM_ACTIVITIES
};

#define SIM_CONFIG(code, umask) ((umask) << 8 | (code))
#define SIM_INSTRUCTIONS_CONFIG SIM_CONFIG(0xc0, 0x00)
#define SIM_CYCLES_CONFIG SIM_CONFIG(0x3c, 0x00)
/* Not encodings, but Linux's names for fixed counters 0 and 2. */
#define SIM_FIXED_INSTRUCTIONS_CONFIG SIM_CONFIG(0x00, 0x01)
#define SIM_REFERENCE_CYCLES_CONFIG SIM_CONFIG(0x00, 0x03)
/* Linux's names for fixed counter 3, and for the top-down metrics that divide its count. */
#define SIM_SLOTS_CONFIG SIM_CONFIG(0x00, 0x04)
#define SIM_FIRST_METRIC_UMASK 0x80
#define SIM_MAX_METRICS 8

struct sim_core_event {
	u32 config;
	u32 activities; /* mask of those that it adds up */
};

struct sim_core_kind {
	u8 counters; /* general ones */
	u8 shared_counters; /* a thread's, while SMT is on; 0: as many */
	u8 load_counters; /* those that can count event 0xD1; 0: all */
	u8 slots_a_cycle; /* 0: it has no counter of slots */
	u8 metrics; /* the top-down ones */
	const struct sim_core_event *events; /* beside the architectural ones; ends empty */
};

struct sim_processor {
	u8 model; /* of family 6 */
	u8 domains, dead_domains; /* masks of those that count and that read 0; the rest fault */
	u8 optional_domains; /* mask of those that start to count when a test gives them a power */
	u8 energy_exponent; /* a count is 2^-this joules */
	u8 dram_exponent; /* 0: as the unit MSR says */
	bool platform_counts_joules; /* whatever the unit MSR says */
	u16 package_states, core_states; /* bit n is Cn */
	bool has_module_c6;
	const struct sim_core_kind *core, *e_core; /* the latter on hybrid CPUs alone */
};

extern const struct sim_core_event sim_architectural_events[];

/* For an unknown CPU, an entry that has nothing. */
const struct sim_processor *sim_find_processor(void);

#endif
