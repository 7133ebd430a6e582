// SPDX-License-Identifier: GPL-2.0-only
/* The columns of the cpu view. Their formulas match those of Intel PCM. */
#include "cpu.h"
#include "views.h"

#define CACHES "caches"
#define COUNTS "counts"
#define STATES "core idle states"

const char *const cpu_term_names[CPU_TERMS] = {
	[TERM_L3_MISSES] = "l3_misses",
	[TERM_L3_HITS] = "l3_hits",
	[TERM_L2_MISSES] = "l2_misses",
	[TERM_L2_HITS] = "l2_hits",
	[TERM_L2_LOOKUPS] = "l2_lookups",
	[TERM_L2_STALLS] = "l2_stalls",
	[TERM_L3_STALLS] = "l3_stalls",
	[TERM_INSTRUCTIONS] = "instructions",
	[TERM_CYCLES] = "active_cycles",
	[TERM_REFERENCE_CYCLES] = "reference_cycles",
	[TERM_TICKS] = "ticks",
	[TERM_CORE_CYCLES] = "core_cycles",
	[TERM_CORE_TICKS] = "core_ticks",
	[TERM_CYCLE_SLOTS] = "cycle_slots",
	[TERM_TICK_SLOTS] = "tick_slots",
	[TERM_C3] = "c3_ticks",
	[TERM_C6] = "c6_ticks",
	[TERM_C7] = "c7_ticks",
	[TERM_DEEP_IDLE] = "deep_idle_ticks",
	[TERM_CPUS] = "logical_cpus",
	[TERM_TICK_RATE] = "tick_rate",
};

/* A quotient that is capped at 1. The inputs are read a moment apart, so it could be just above. */
static void derive_share(const struct derivation *from, struct pcmon_value *share)
{
	derive_quotient(from, share);
	if (share->value > 1 && from->inputs[1]->value > 0)
		share->value = 1;
}

static void derive_percent(const struct derivation *from, struct pcmon_value *percent)
{
	derive_quotient(from, percent);
	percent->value *= 100;
}

/* The first input divided by the sum of both inputs. */
static void derive_part(const struct derivation *from, struct pcmon_value *part)
{
	derive_sum(from, part);
	part->value = from->inputs[0]->value / part->value;
}

/*
 * Multiplies afreq by the mean rate of the TSC. Reference cycles tick with the TSC, so its measured
 * rate gives the right clock even where the nominal frequency is wrong.
 */
static void derive_gigahertz(const struct derivation *from, struct pcmon_value *gigahertz)
{
	derive_sum(from, gigahertz);
	gigahertz->value =
		from->inputs[0]->value * from->inputs[1]->value / from->inputs[2]->value / 1e9;
}

/* The share of the first input that remains after the other two are subtracted. */
static void derive_rest(const struct derivation *from, struct pcmon_value *rest)
{
	derive_sum(from, rest);
	rest->value =
		1 - (from->inputs[1]->value + from->inputs[2]->value) / from->inputs[0]->value;
	if (rest->value < 0)
		rest->value = 0;
}

#define DERIVED(label, title, what, function, ...)                                                \
	.name = (label), .heading = (title), .unit = (what), .decimals = 6, .derive = (function), \
	.inputs = { __VA_ARGS__ }
#define COUNT(label, title, what) \
	.name = (label), .heading = (title), .unit = what "/s", .total_unit = (what)
#define DEEP_STATE(number)                                                     \
	DERIVED("core_c" #number, "core\nC" #number, UNIT_RATIO, derive_share, \
		"c" #number "_ticks", "ticks"),                                \
		.section = STATES, .bar = '0' + (number),                      \
		.description = "the share of the time that the physical core spent in C" #number

/* clang-format off */
static const struct column metrics[] = {
	{ DERIVED("util", "UTIL", UNIT_RATIO, derive_share, "reference_cycles", "ticks"),
	  .description = "the share of the time that the CPU was not halted" },
	{ DERIVED("ipc", "IPC", "inst/cycle", derive_quotient, "instructions", "active_cycles"),
	  .description = "instructions retired in each active cycle" },
	{ DERIVED("exec", "EXEC", "inst/tick", derive_quotient, "instructions", "ticks"),
	  .description = "instructions retired in each tick of the TSC, halted or not" },
	{ DERIVED("freq", "FREQ", "cycle/tick", derive_quotient, "active_cycles", "ticks"),
	  .description = "the clock as a multiple of the TSC's, with halted time as zero" },
	{ DERIVED("afreq", "AFREQ", "cycle/tick", derive_quotient, "active_cycles", "reference_cycles"),
	  .description = "the clock while active, as a multiple of the TSC's: above 1 is turbo" },
	{ DERIVED("cfreq", "CFREQ", "GHz", derive_gigahertz, "afreq", "tick_rate", "logical_cpus"),
	  .description = "the clock while active" },

	{ COUNT("l3_misses", "L3\nmisses", "misses"), .section = CACHES,
	  .description = "misses of the L3 cache; which requests count depends on the CPU model" },
	{ COUNT("l2_misses", "L2\nmisses", "misses"), .section = CACHES,
	  .description = "misses of the L2 cache; which requests count depends on the CPU model" },
	{ DERIVED("l3_hit_ratio", "L3\nhits", UNIT_RATIO, derive_part, "l3_hits", "l3_misses"),
	  .section = CACHES, .description = "the share of the L3's lookups that hit" },
	{ DERIVED("l2_hit_ratio", "L2\nhits", UNIT_RATIO, derive_share, "l2_hits", "l2_lookups"),
	  .section = CACHES, .description = "the share of the L2's lookups that hit" },
	{ DERIVED("l3_mpi", "L3\nMPI", "miss/inst", derive_quotient, "l3_misses", "instructions"),
	  .section = CACHES, .description = "L3 misses for each instruction" },
	{ DERIVED("l2_mpi", "L2\nMPI", "miss/inst", derive_quotient, "l2_misses", "instructions"),
	  .section = CACHES, .description = "L2 misses for each instruction" },
	{ DERIVED("l3clk", "L3\nCLK", UNIT_RATIO, derive_quotient, "l3_stalls", "active_cycles"),
	  .section = CACHES,
	  .description = "the share of active cycles lost to L3 misses; it can pass 1 [always an estimate]" },
	{ DERIVED("l2clk", "L2\nCLK", UNIT_RATIO, derive_quotient, "l2_stalls", "active_cycles"),
	  .section = CACHES,
	  .description = "the share of active cycles lost to L2 misses that hit the L3, on Broadwell [always an estimate]" },

	{ COUNT("instructions", "INST", "inst"), .section = COUNTS,
	  .description = "instructions retired" },
	{ COUNT("active_cycles", "ACYC", "cycles"), .section = COUNTS,
	  .description = "cycles in which the CPU was not halted" },
	{ COUNT("time_ticks", "TIME", "ticks"), .section = COUNTS,
	  .inputs = { "ticks", "logical_cpus" }, .derive = derive_quotient,
	  .description = "ticks of one CPU's TSC" },
	{ DERIVED("phys_ipc", "PhysIPC", "inst/cycle", derive_quotient, "instructions", "core_cycles"),
	  .section = COUNTS, .description = "ipc times the threads of a physical core" },
	{ DERIVED("phys_ipc_percent", "PhysIPC%", "%", derive_percent, "instructions", "cycle_slots"),
	  .section = COUNTS, .description = "phys_ipc as a percentage of the most that a core retires" },
	{ DERIVED("inst_nom", "INSTnom", "inst/tick", derive_quotient, "instructions", "core_ticks"),
	  .section = COUNTS, .description = "exec times the threads of a physical core" },
	{ DERIVED("inst_nom_percent", "INSTnom%", "%", derive_percent, "instructions", "tick_slots"),
	  .section = COUNTS, .description = "inst_nom as a percentage of the most that a core retires" },

	{ .name = HEADROOM_METRIC, .heading = "headroom\ndegC", .section = STATES, .unit = "degC",
	  .description = "degrees below the thermal limit, at the sample's end; for a socket, by its own sensor" },
	{ DERIVED("core_c0", "core\nC0", UNIT_RATIO, derive_share, "reference_cycles", "ticks"),
	  .section = STATES, .bar = '0', .description = "the same as util" },
	{ DERIVED("core_c1", "core\nC1", UNIT_RATIO, derive_rest, "ticks", "reference_cycles", "deep_idle_ticks"),
	  .section = STATES, .bar = '1',
	  .description = "the share of the time that the CPU was halted, but its core in no deeper state" },
	{ DEEP_STATE(3) },
	{ DEEP_STATE(6) },
	{ DEEP_STATE(7) },
};
/* clang-format on */

/* Adds a hidden column for each term that is not a metric itself, so that metrics can use it. */
static void add_terms(struct columns *columns, struct pcmon_metric *const *catalogue UNUSED)
{
	for (size_t i = 0; i < CPU_TERMS; i++)
		if (!columns_find(columns, cpu_term_names[i]))
			columns_add(columns,
				    &(struct column){ .name = cpu_term_names[i], .hidden = true });
}

const struct view cpu_view = {
	.name = "cpu",
	.summary = "each CPU's load, IPC, clock, cache misses, idle states and thermal headroom",
	.help = "The cpu view counts through the kernel's perf events, beside any other user of them, and needs\n"
		"no module. Only the events of the chosen --metrics take up counters.\n",
	.columns = metrics,
	.column_count = ARRAY_SIZE(metrics),
	.adapt = add_terms,
	.provider = &cpu_provider,
};
