// SPDX-License-Identifier: GPL-2.0-only
#include <linux/kernel.h>
#include <asm/processor.h>

#include "cpu/processor.h"

#define L2_HITS BIT(SIM_L2_HITS)
#define L3_HITS (BIT(SIM_UNSNOOPED_L3_HITS) | BIT(SIM_SNOOPED_L3_HITS))
#define L3_MISSES BIT(SIM_L3_MISSES)
#define L2_MISSES (L3_HITS | L3_MISSES)

const struct sim_core_event sim_architectural_events[] = {
	{ SIM_INSTRUCTIONS_CONFIG, BIT(SIM_INSTRUCTIONS) },
	{ SIM_CYCLES_CONFIG, BIT(SIM_CYCLES) },
	{ SIM_REFERENCE_CYCLES_CONFIG, BIT(SIM_REFERENCE_CYCLES) },
	{ SIM_CONFIG(0x2e, 0x41), L3_MISSES },
	{ SIM_CONFIG(0x2e, 0x4f), L2_MISSES },
	{}
};

#define EVENTS(...) .events = ((const struct sim_core_event[]){ __VA_ARGS__, {} })
#define LOAD(umask) SIM_CONFIG(0xd1, umask)
#define EARLY_COUNTERS .counters = 8, .shared_counters = 4, .load_counters = 4

static const struct sim_core_kind sandy_bridge = { EARLY_COUNTERS, EVENTS({}) };

static const struct sim_core_kind haswell = {
	EARLY_COUNTERS,
	EVENTS({ SIM_CONFIG(0x24, 0x3f), L2_MISSES },
	       { SIM_CONFIG(0x24, 0xff), L2_HITS | L2_MISSES }),
};

static const struct sim_core_kind broadwell = {
	EARLY_COUNTERS,
	EVENTS({ LOAD(0x02), L2_HITS }, { SIM_CONFIG(0xd2, 0x08), BIT(SIM_UNSNOOPED_L3_HITS) },
	       { SIM_CONFIG(0xd2, 0x07), BIT(SIM_SNOOPED_L3_HITS) }),
};

static const struct sim_core_kind skylake = {
	EARLY_COUNTERS,
	EVENTS({ LOAD(0x02), L2_HITS }, { LOAD(0x04), L3_HITS }, { LOAD(0x10), L2_MISSES },
	       { LOAD(0x20), L3_MISSES }),
};

#define COVE                                                                                \
	.counters = 8, .load_counters = 4,                                                  \
	EVENTS({ LOAD(0x02), L2_HITS }, { LOAD(0x04), L3_HITS }, { LOAD(0x10), L2_MISSES }, \
	       { LOAD(0x20), L3_MISSES },                                                   \
	       { SIM_FIXED_INSTRUCTIONS_CONFIG, BIT(SIM_INSTRUCTIONS) })

static const struct sim_core_kind sunny_cove = { COVE, .slots_a_cycle = 5, .metrics = 4 };
/* And the P-cores after it. */
static const struct sim_core_kind golden_cove = { COVE, .slots_a_cycle = 6, .metrics = 8 };

static const struct sim_core_kind tremont = {
	.counters = 4,
	EVENTS({ LOAD(0x02), L2_HITS }, { LOAD(0x10), L2_MISSES }),
};

static const struct sim_core_kind gracemont = {
	.counters = 6,
	EVENTS({ LOAD(0x02), L2_HITS }, { LOAD(0x10), L2_MISSES }),
};

static const struct sim_core_kind crestmont = {
	.counters = 8,
	EVENTS({ LOAD(0x02), L2_HITS }, { LOAD(0x80), L2_MISSES }),
};

#define SERVER_DOMAINS (BIT(SIM_PACKAGE) | BIT(SIM_DRAM))
#define SNB_ENERGY .domains = SERVER_DOMAINS | BIT(SIM_PP0), .energy_exponent = 16
#define FIXED_DRAM_UNIT                                                                 \
	.domains = SERVER_DOMAINS, .dead_domains = BIT(SIM_PP0), .energy_exponent = 14, \
	.dram_exponent = 16
#define PP0_AND_PLATFORM (BIT(SIM_PP0) | BIT(SIM_PLATFORM))
#define HSX_ENERGY FIXED_DRAM_UNIT, .optional_domains = BIT(SIM_PP0)
/* PCM and Linux's powercap read the platform's energy on Skylake and Ice Lake, but perf does not. */
#define SKX_ENERGY FIXED_DRAM_UNIT, .optional_domains = PP0_AND_PLATFORM
#define GRR_ENERGY                                                   \
	.domains = SERVER_DOMAINS, .dead_domains = PP0_AND_PLATFORM, \
	.optional_domains = PP0_AND_PLATFORM, .energy_exponent = 14
#define SPR_ENERGY GRR_ENERGY, .platform_counts_joules = true

#define SNB_STATES \
	.core_states = BIT(3) | BIT(6) | BIT(7), .package_states = BIT(2) | BIT(3) | BIT(6) | BIT(7)
#define BDX_STATES .core_states = BIT(3) | BIT(6), .package_states = BIT(2) | BIT(3) | BIT(6)
#define SKX_STATES .core_states = BIT(6), .package_states = BIT(2) | BIT(6)
#define ICX_STATES .core_states = BIT(1) | BIT(6), .package_states = BIT(2) | BIT(6)

#define ALDER_LAKE                                                                                \
	.domains = BIT(SIM_PACKAGE) | BIT(SIM_PP0) | BIT(SIM_PP1),                                \
	.dead_domains = BIT(SIM_DRAM) | BIT(SIM_PLATFORM), .optional_domains = BIT(SIM_PLATFORM), \
	.energy_exponent = 14, .core_states = BIT(1) | BIT(6) | BIT(7),                           \
	.package_states = BIT(2) | BIT(3) | BIT(6) | BIT(8) | BIT(10), .core = &golden_cove,      \
	.e_core = &gracemont

static const struct sim_processor processors[] = {
	{ .model = 0x2d, SNB_ENERGY, SNB_STATES, .core = &sandy_bridge },
	{ .model = 0x3e, SNB_ENERGY, SNB_STATES, .core = &sandy_bridge },
	{ .model = 0x3f, HSX_ENERGY, SNB_STATES, .core = &haswell },
	{ .model = 0x4f, HSX_ENERGY, BDX_STATES, .core = &broadwell },
	{ .model = 0x56, HSX_ENERGY, BDX_STATES, .core = &broadwell },
	{ .model = 0x55, SKX_ENERGY, SKX_STATES, .core = &skylake },
	{ .model = 0x6a, SKX_ENERGY, ICX_STATES, .core = &sunny_cove },
	{ .model = 0x6c, SKX_ENERGY, ICX_STATES, .core = &sunny_cove },
	{ .model = 0x8f, SPR_ENERGY, ICX_STATES, .core = &golden_cove },
	{ .model = 0xcf, SPR_ENERGY, ICX_STATES, .core = &golden_cove },
	{ .model = 0xad, SPR_ENERGY, ICX_STATES, .core = &golden_cove },
	{ .model = 0xae, SPR_ENERGY, ICX_STATES, .core = &golden_cove },
	{ .model = 0xaf, SPR_ENERGY, ICX_STATES, .core = &crestmont, .has_module_c6 = true },
	{ .model = 0xdd, SPR_ENERGY, ICX_STATES, .core = &crestmont, .has_module_c6 = true },
	/* Grand Ridge has no package C-states. PCM gives its platform the usual unit. */
	{ .model = 0xb6,
	  GRR_ENERGY,
	  .core_states = BIT(1) | BIT(6),
	  .core = &crestmont,
	  .has_module_c6 = true },
	/* Snow Ridge. No document gives it a DRAM domain or that domain's unit. */
	{ .model = 0x86,
	  .domains = BIT(SIM_PACKAGE),
	  .energy_exponent = 14,
	  ICX_STATES,
	  .core = &tremont },
	{ .model = 0x97, ALDER_LAKE },
	{ .model = 0x9a, ALDER_LAKE },
	/* Raptor Lake */
	{ .model = 0xb7, ALDER_LAKE },
	{ .model = 0xba, ALDER_LAKE },
	{ .model = 0xbf, ALDER_LAKE },
};

const struct sim_processor *sim_find_processor(void)
{
	static const struct sim_processor unknown;
	const struct sim_processor *processor;

	if (boot_cpu_data.x86_vendor != X86_VENDOR_INTEL || boot_cpu_data.x86 != 6)
		return &unknown;
	for (processor = processors; processor < processors + ARRAY_SIZE(processors); processor++) {
		if (processor->model == boot_cpu_data.x86_model)
			return processor;
	}
	return &unknown;
}
