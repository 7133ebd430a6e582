// SPDX-License-Identifier: GPL-2.0-only
/* Turns what cpudb/ says about a CPU model's cores into the formulas of the cpu view's terms. */
#include "cpu_models.h"
#include "cpudb/models.h"
#include "model/frame.h"

_Static_assert(CACHE_EVENTS == CPUDB_CACHE_EVENTS, "the view counts each of a core's cache events");

/* The cost of an L3 miss, in cycles, is a guess. It is Intel PCM's, so that the figures compare. */
#define MEMORY_LATENCY 180
#define GUESSED_LATENCY "it rests on a fixed guess at latency"

#define UNKNOWN_MODEL "pcmctl does not know this CPU model"
#define NO_EVENT "this CPU has no trustworthy event for it"
#define NO_IDLE_PMU \
	"the kernel has no cstate_core PMU: try 'sudo modprobe intel_cstate', unless in a virtual machine"

/* An unknown CPU has no cache events, and is taken to have any idle state that the kernel lists. */
static const struct cpudb_core *find_core(const struct cpu_id *id)
{
	static const struct cpudb_core unknown = {
		.idle_states = CPUDB_CORE_C3 | CPUDB_CORE_C6 | CPUDB_CORE_C7,
	};
	const struct cpudb_model *model = cpu_model_of(id);

	return model ? &model->core : &unknown;
}

/* Returns the core's idle states as a mask of IDLE_STATE(). */
static unsigned int idle_states_of(const struct cpudb_core *core)
{
	return (core->idle_states & CPUDB_CORE_C3 ? IDLE_STATE(EVENT_C3) : 0) |
	       (core->idle_states & CPUDB_CORE_C6 ? IDLE_STATE(EVENT_C6) : 0) |
	       (core->idle_states & CPUDB_CORE_C7 ? IDLE_STATE(EVENT_C7) : 0);
}

/* Makes @event the cache event with this index, and adds it to the terms that it enters. */
static void add_cache_event(struct cpu_formula_set *formula_set, size_t index,
			    const struct cpudb_cache_event *event)
{
	const float weights[CACHE_TERMS] = {
		[TERM_L3_MISSES] = event->l3_misses,   [TERM_L3_HITS] = event->l3_hits,
		[TERM_L2_MISSES] = event->l2_misses,   [TERM_L2_HITS] = event->l2_hits,
		[TERM_L2_LOOKUPS] = event->l2_lookups, [TERM_L2_STALLS] = event->l2_stall_cycles,
	};

	formula_set->cache_events[index] = event->config;
	for (size_t term = 0; term < CACHE_TERMS; term++) {
		formula_set->formulas[term].weights[EVENT_CACHE + index] = weights[term];
		if (weights[term] != 0)
			formula_set->formulas[term].lack = NULL;
	}
}

/* @events is NULL if this kind of core is unknown. */
static void add_cache_terms(struct cpu_formula_set *formula_set,
			    const struct cpudb_cache_event *events)
{
	struct cpu_formula *formulas = formula_set->formulas;

	for (size_t term = 0; term < CACHE_TERMS; term++)
		formulas[term].lack = events ? NO_EVENT : UNKNOWN_MODEL;
	for (size_t i = 0; events && i < CACHE_EVENTS; i++)
		add_cache_event(formula_set, i, &events[i]);
	formulas[TERM_L3_STALLS] = formulas[TERM_L3_MISSES];
	for (size_t i = 0; i < CPU_EVENTS; i++)
		formulas[TERM_L3_STALLS].weights[i] *= MEMORY_LATENCY;
	formulas[TERM_L3_STALLS].guess = GUESSED_LATENCY;
	formulas[TERM_L2_STALLS].guess = GUESSED_LATENCY;
}

static void add_idle_terms(struct cpu_formula *formulas, unsigned int states)
{
	for (enum cpu_event event = EVENT_C3; event <= EVENT_C7; event++) {
		struct cpu_formula *formula = &formulas[TERM_C3 + event - EVENT_C3];

		if (states & IDLE_STATE(event)) {
			formula->weights[event] = 1;
			formulas[TERM_DEEP_IDLE].weights[event] = 1;
		} else {
			formula->lack = states ? "this CPU has no such idle state" : NO_IDLE_PMU;
		}
	}
	if (!states)
		formulas[TERM_DEEP_IDLE].lack = NO_IDLE_PMU;
}

void cpu_formula_set_make(struct cpu_formula_set *formula_set, const struct cpu_id *id,
			  const struct cpu *cpu, unsigned int idle_states)
{
	const struct cpudb_core *core = find_core(id);
	const char *no_slots = core->highest_ipc ? NULL : "this CPU's highest IPC is unknown";
	float share = 1 / (float)cpu->threads, slots = share * (float)core->highest_ipc;

	/* clang-format off */
	*formula_set = (struct cpu_formula_set){ .formulas = {
		[TERM_INSTRUCTIONS] = { .weights[EVENT_INSTRUCTIONS] = 1 },
		[TERM_CYCLES] = { .weights[EVENT_CYCLES] = 1 },
		[TERM_REFERENCE_CYCLES] = { .weights[EVENT_REFERENCE_CYCLES] = 1 },
		[TERM_TICKS] = { .weights[EVENT_TICKS] = 1 },
		[TERM_CORE_CYCLES] = { .weights[EVENT_CYCLES] = share },
		[TERM_CORE_TICKS] = { .weights[EVENT_TICKS] = share },
		[TERM_CYCLE_SLOTS] = { .weights[EVENT_CYCLES] = slots, .lack = no_slots },
		[TERM_TICK_SLOTS] = { .weights[EVENT_TICKS] = slots, .lack = no_slots },
		[TERM_CPUS] = { .weights[EVENT_ONE] = 1 },
		[TERM_TICK_RATE] = { .weights[EVENT_TICK_RATE] = 1 },
		[TERM_SMIS] = { .weights[EVENT_SMIS] = 1 },
		/* The CPU rounds each share, so only their own sum makes them add up to 1. */
		[TERM_SLOTS] = { .weights = { [EVENT_FRONTEND] = 1, [EVENT_BAD_SPECULATION] = 1,
					      [EVENT_BACKEND] = 1, [EVENT_RETIRING] = 1 } },
		[TERM_FRONTEND] = { .weights[EVENT_FRONTEND] = 1 },
		[TERM_BAD_SPECULATION] = { .weights[EVENT_BAD_SPECULATION] = 1 },
		[TERM_BACKEND] = { .weights[EVENT_BACKEND] = 1 },
		[TERM_RETIRING] = { .weights[EVENT_RETIRING] = 1 },
		[TERM_FETCH_LATENCY] = { .weights[EVENT_FETCH_LATENCY] = 1 },
		[TERM_FETCH_BANDWIDTH] = { .weights = { [EVENT_FRONTEND] = 1, [EVENT_FETCH_LATENCY] = -1 } },
		[TERM_MISPREDICTS] = { .weights[EVENT_MISPREDICTS] = 1 },
		[TERM_CLEARS] = { .weights = { [EVENT_BAD_SPECULATION] = 1, [EVENT_MISPREDICTS] = -1 } },
		[TERM_MEMORY] = { .weights[EVENT_MEMORY] = 1 },
		[TERM_CORE] = { .weights = { [EVENT_BACKEND] = 1, [EVENT_MEMORY] = -1 } },
		[TERM_HEAVY] = { .weights[EVENT_HEAVY] = 1 },
		[TERM_LIGHT] = { .weights = { [EVENT_RETIRING] = 1, [EVENT_HEAVY] = -1 } },
	} };
	/* clang-format on */
	add_cache_terms(formula_set, cpu->kind >= CORE_EFFICIENT ? core->efficient_cache_events :
								   core->cache_events);
	add_idle_terms(formula_set->formulas, idle_states & idle_states_of(core));
}

struct pcmon_value cpu_lacking(const char *reason)
{
	struct pcmon_value value = { .flags = VALUE_LACKING };

	pcmon_value_degrade(&value, PCMON_STATUS_UNAVAILABLE, reason);
	return value;
}

void cpu_formula_apply(const struct cpu_formula *formula, const struct pcmon_value *events,
		       struct pcmon_value *term)
{
	if (formula->lack) {
		*term = cpu_lacking(formula->lack);
		return;
	}
	*term = (struct pcmon_value)PCMON_VALUE_ZERO;
	if (formula->guess)
		pcmon_value_degrade(term, PCMON_STATUS_ESTIMATED, formula->guess);
	for (size_t i = 0; i < CPU_EVENTS; i++) {
		if (formula->weights[i] != 0) {
			struct pcmon_value part = events[i];

			part.value *= formula->weights[i];
			pcmon_value_add(term, &part);
		}
	}
	if (term->value < 0)
		term->value = 0;
}
