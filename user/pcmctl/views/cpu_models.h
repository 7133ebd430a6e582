/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Which core events each CPU model counts, and the formulas that turn them into the terms of the
 * cpu view.
 */
#ifndef PCMCTL_VIEWS_CPU_MODELS_H
#define PCMCTL_VIEWS_CPU_MODELS_H

#include "host/cpus.h"

#define CACHE_EVENTS 4

enum cpu_event {
	EVENT_INSTRUCTIONS,
	EVENT_CYCLES,
	EVENT_REFERENCE_CYCLES,
	EVENT_CACHE, /* the first of the model's own */
	EVENT_TICKS = EVENT_CACHE + CACHE_EVENTS,
	EVENT_C3,
	EVENT_C6,
	EVENT_C7,
	EVENT_SMIS,
	EVENT_SLOTS, /* the kernel counts the following events only in a group that this leads */
	EVENT_FRONTEND,
	EVENT_BAD_SPECULATION,
	EVENT_BACKEND,
	EVENT_RETIRING,
	EVENT_FETCH_LATENCY,
	EVENT_MISPREDICTS,
	EVENT_MEMORY,
	EVENT_HEAVY,
	PERF_EVENTS,
	/* These are the same in rates and in totals. */
	EVENT_ONE = PERF_EVENTS,
	EVENT_TICK_RATE,
	CPU_EVENTS,
};

enum cpu_term {
	TERM_L3_MISSES,
	TERM_L3_HITS,
	TERM_L2_MISSES,
	TERM_L2_HITS,
	TERM_L2_LOOKUPS,
	TERM_L2_STALLS,
	CACHE_TERMS,
	TERM_L3_STALLS = CACHE_TERMS,
	TERM_INSTRUCTIONS,
	TERM_CYCLES,
	TERM_REFERENCE_CYCLES,
	TERM_TICKS,
	TERM_CORE_CYCLES, /* a thread's share of its physical core's */
	TERM_CORE_TICKS,
	TERM_CYCLE_SLOTS, /* the instructions that those could have retired */
	TERM_TICK_SLOTS,
	TERM_C3,
	TERM_C6,
	TERM_C7,
	TERM_DEEP_IDLE,
	TERM_CPUS,
	TERM_TICK_RATE,
	TERM_SMIS,
	TERM_SLOTS, /* the pipeline's slots, which the next four terms divide among them */
	TERM_FRONTEND,
	TERM_BAD_SPECULATION,
	TERM_BACKEND,
	TERM_RETIRING,
	TERM_FETCH_LATENCY, /* each of those four has two parts */
	TERM_FETCH_BANDWIDTH,
	TERM_MISPREDICTS,
	TERM_CLEARS,
	TERM_MEMORY,
	TERM_CORE,
	TERM_HEAVY,
	TERM_LIGHT,
	CPU_TERMS,
};

struct cpu_formula {
	float weights[CPU_EVENTS];
	const char *lack; /* why this CPU cannot have the term, or NULL */
	const char *guess; /* why it is only an estimate, or NULL */
};

struct cpu_formula_set {
	uint16_t cache_events[CACHE_EVENTS]; /* the umask, then the event code */
	struct cpu_formula formulas[CPU_TERMS];
};

#define IDLE_STATE(event) (1U << (event))

/* @idle_states has those that the kernel can count. */
void cpu_formula_set_make(struct cpu_formula_set *formula_set, const struct cpu_id *id,
			  const struct cpu *cpu, unsigned int idle_states);
/* @events has CPU_EVENTS values, of which only those with a weight are read. */
void cpu_formula_apply(const struct cpu_formula *formula, const struct pcmon_value *events,
		       struct pcmon_value *term);
/* An unavailable value, with VALUE_LACKING. */
struct pcmon_value cpu_lacking(const char *reason);

#endif
