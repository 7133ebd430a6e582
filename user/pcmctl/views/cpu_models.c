// SPDX-License-Identifier: GPL-2.0-only
/* Which events each generation counts, and how they make up the terms. */
#include "cpu_models.h"
#include "model/frame.h"

#define EVENT(code, umask) ((umask) << 8 | (code))
#define LLC_MISS EVENT(0x2e, 0x41)
#define LLC_REFERENCE EVENT(0x2e, 0x4f)
#define LOADS(umask) EVENT(0xd1, umask)

/* Guesses at latency, in cycles. They are Intel PCM's, so that the figures compare. */
#define MEMORY_LATENCY 180
#define L3_LATENCY 35
#define SNOOPED_L3_LATENCY 74
#define GUESSED_LATENCY "it rests on a fixed guess at latency"

#define UNKNOWN_MODEL "pcmctl does not know this CPU model"
#define NO_EVENT "this CPU has no trustworthy event for it"
#define NO_IDLE_PMU \
	"the kernel has no cstate_core PMU: try 'sudo modprobe intel_cstate', unless in a virtual machine"

struct cache_events {
	uint16_t events[CACHE_EVENTS]; /* the first two count together, and so do the last two */
	int16_t weights[CACHE_TERMS][CACHE_EVENTS];
};

#define LAST_LEVEL [TERM_L3_MISSES] = { 1 }, [TERM_L3_HITS] = { -1, 1 }
#define L2_LOADS                                                         \
	[TERM_L2_MISSES] = { 0, 0, 1 }, [TERM_L2_HITS] = { 0, 0, 0, 1 }, \
	[TERM_L2_LOOKUPS] = { 0, 0, 1, 1 }

static const struct cache_events architectural = {
	{ LLC_MISS, LLC_REFERENCE },
	{ LAST_LEVEL },
};

/* Up to Haswell, the events of retired loads leak into the sibling thread. */
static const struct cache_events sandy_bridge = {
	{ LLC_MISS, LLC_REFERENCE },
	{ LAST_LEVEL, [TERM_L2_MISSES] = { 0, 1 } },
};

static const struct cache_events haswell = {
	{ LLC_MISS, LLC_REFERENCE, EVENT(0x24, 0x3f), EVENT(0x24, 0xff) },
	{
		LAST_LEVEL,
		[TERM_L2_MISSES] = { 0, 1 },
		[TERM_L2_HITS] = { 0, 0, -1, 1 },
		[TERM_L2_LOOKUPS] = { 0, 0, 0, 1 },
	},
};

/* Event 0xd2 is the L3 hits: without a snoop, then with one. */
static const struct cache_events broadwell = {
	{ LLC_MISS, EVENT(0xd2, 0x08), EVENT(0xd2, 0x07), LOADS(0x02) },
	{
		[TERM_L3_MISSES] = { 1 },
		[TERM_L3_HITS] = { 0, 1, 1 },
		[TERM_L2_MISSES] = { 1, 1, 1 },
		[TERM_L2_HITS] = { 0, 0, 0, 1 },
		[TERM_L2_LOOKUPS] = { 1, 1, 1, 1 },
		[TERM_L2_STALLS] = { 0, L3_LATENCY, SNOOPED_L3_LATENCY },
	},
};

static const struct cache_events skylake = {
	{ LOADS(0x20), LOADS(0x04), LOADS(0x10), LOADS(0x02) },
	{ [TERM_L3_MISSES] = { 1 }, [TERM_L3_HITS] = { 0, 1 }, L2_LOADS },
};

static const struct cache_events alder_lake = {
	{ LLC_MISS, LLC_REFERENCE, LOADS(0x10), LOADS(0x02) },
	{ LAST_LEVEL, L2_LOADS },
};

static const struct cache_events crestmont = {
	{ LLC_MISS, LLC_REFERENCE, LOADS(0x80), LOADS(0x02) },
	{ LAST_LEVEL, L2_LOADS },
};

#define C3 IDLE_STATE(EVENT_C3)
#define C6 IDLE_STATE(EVENT_C6)
#define C7 IDLE_STATE(EVENT_C7)
#define ANY_STATE (C3 | C6 | C7)

static const struct generation {
	uint8_t models[8]; /* of family 6 */
	const struct cache_events *cache, *efficient_cache; /* the second for a hybrid's E-cores */
	unsigned int most_ipc; /* 0 if unknown */
	unsigned int idle_states; /* the kernel lists more than some servers have */
} generations[] = {
	/* Sandy Bridge and Ivy Bridge */
	{ { 0x2a, 0x2d, 0x3a, 0x3e }, &sandy_bridge, NULL, 4, ANY_STATE },
	{ { 0x3c, 0x3f, 0x45, 0x46 }, &haswell, NULL, 4, ANY_STATE },
	/* Broadwell: clients, then servers */
	{ { 0x3d, 0x47 }, &broadwell, NULL, 4, ANY_STATE },
	{ { 0x4f, 0x56 }, &broadwell, NULL, 4, C3 | C6 },
	/* Skylake to Comet Lake, then the servers up to Cooper Lake */
	{ { 0x4e, 0x5e, 0x8e, 0x9e, 0xa5, 0xa6 }, &skylake, NULL, 4, ANY_STATE },
	{ { 0x55 }, &skylake, NULL, 4, C6 },
	/* Ice Lake, Tiger Lake and Rocket Lake, then Ice Lake's servers */
	{ { 0x7d, 0x7e, 0x8c, 0x8d, 0xa7 }, &skylake, NULL, 5, C6 | C7 },
	{ { 0x6a, 0x6c }, &skylake, NULL, 5, C6 },
	/* Sapphire, Emerald and Granite Rapids */
	{ { 0x8f, 0xcf, 0xad, 0xae }, &skylake, NULL, 6, C6 },
	/* Snow Ridge, then Sierra Forest */
	{ { 0x86 }, &architectural, NULL, 0, ANY_STATE },
	{ { 0xaf }, &crestmont, NULL, 6, C6 },
	/* Alder Lake and Raptor Lake */
	{ { 0x97, 0x9a, 0xb7, 0xba, 0xbe, 0xbf }, &alder_lake, &alder_lake, 6, C6 | C7 },
	/* Meteor Lake, and the Arrow Lake that has its cores */
	{ { 0xaa, 0xac, 0xb5 }, &alder_lake, &crestmont, 6, ANY_STATE },
	/* Lunar, Arrow and Panther Lake */
	{ { 0xbd, 0xc5, 0xc6, 0xcc }, &alder_lake, &crestmont, 12, ANY_STATE },
};

static const struct generation *find_generation(const struct cpu_id *id)
{
	static const struct generation unknown = { .idle_states = ANY_STATE };

	for (size_t i = 0; id->intel && id->family == 6 && i < ARRAY_SIZE(generations); i++)
		if (id->model && id->model <= UINT8_MAX &&
		    memchr(generations[i].models, (int)id->model, sizeof(generations[i].models)))
			return &generations[i];
	return &unknown;
}

static void add_cache_terms(struct cpu_formula_set *formula_set, const struct cache_events *cache)
{
	struct cpu_formula *formulas = formula_set->formulas;

	for (size_t term = 0; term < CACHE_TERMS; term++) {
		formulas[term].lack = cache ? NO_EVENT : UNKNOWN_MODEL;
		for (size_t i = 0; cache && i < CACHE_EVENTS; i++) {
			formulas[term].weights[EVENT_CACHE + i] = cache->weights[term][i];
			if (cache->weights[term][i])
				formulas[term].lack = NULL;
		}
	}
	if (cache)
		memcpy(formula_set->cache_events, cache->events, sizeof(cache->events));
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
	const struct generation *generation = find_generation(id);
	const char *no_slots = generation->most_ipc ? NULL : "this CPU's highest IPC is unknown";
	float share = 1 / (float)cpu->threads, slots = share * (float)generation->most_ipc;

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
	} };
	/* clang-format on */
	add_cache_terms(formula_set, cpu->kind >= CORE_EFFICIENT ? generation->efficient_cache :
								   generation->cache);
	add_idle_terms(formula_set->formulas, idle_states & generation->idle_states);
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
