// SPDX-License-Identifier: GPL-2.0-only
/* The columns of the cpu view. Their formulas match those of Intel PCM. */
#include "cpu.h"
#include "cpu_counters.h"
#include "views.h"

#define CACHES "caches"
#define COUNTS "counts"
#define STATES "core idle states"
#define TOP_DOWN "top-down"
#define TOP_DOWN_PARTS "top-down, level 2"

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
	[TERM_SMIS] = "system_management_interrupts",
	[TERM_SLOTS] = "pipeline_slots",
	[TERM_FRONTEND] = "frontend_slots",
	[TERM_BAD_SPECULATION] = "bad_speculation_slots",
	[TERM_BACKEND] = "backend_slots",
	[TERM_RETIRING] = "retiring_slots",
	[TERM_FETCH_LATENCY] = "fetch_latency_slots",
	[TERM_FETCH_BANDWIDTH] = "fetch_bandwidth_slots",
	[TERM_MISPREDICTS] = "mispredict_slots",
	[TERM_CLEARS] = "clear_slots",
	[TERM_MEMORY] = "memory_slots",
	[TERM_CORE] = "core_slots",
	[TERM_HEAVY] = "heavy_slots",
	[TERM_LIGHT] = "light_slots",
};

void derive_share(const struct derivation *from, struct pcmon_value *share)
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

#define SLOTS(label, title, term, level, what)                                            \
	DERIVED(label, title, UNIT_RATIO, derive_share, term "_slots", "pipeline_slots"), \
		.section = (level), .description = "the share of the pipeline's slots " what

static const struct column top_down[] = {
	{ SLOTS("frontend_bound", "front\nend", "frontend", TOP_DOWN,
		"for which the front end delivered no operation") },
	{ SLOTS("bad_speculation", "bad\nspec.", "bad_speculation", TOP_DOWN,
		"that wrong speculation wasted") },
	{ SLOTS("backend_bound", "back\nend", "backend", TOP_DOWN,
		"in which the back end could take no operation") },
	{ SLOTS("retiring", "retiring", "retiring", TOP_DOWN, "whose operation retired") },
};

static const struct column top_down_parts[] = {
	{ SLOTS("fetch_latency_bound", "fetch\nlatency", "fetch_latency", TOP_DOWN_PARTS,
		"lost while the front end delivered nothing; a part of frontend_bound") },
	{ SLOTS("fetch_bandwidth_bound", "fetch\nwidth", "fetch_bandwidth", TOP_DOWN_PARTS,
		"lost while the front end delivered too little; the rest of frontend_bound") },
	{ SLOTS("branch_mispredicts", "wrong\nbranch", "mispredict", TOP_DOWN_PARTS,
		"lost to mispredicted branches; a part of bad_speculation") },
	{ SLOTS("machine_clears", "machine\nclears", "clear", TOP_DOWN_PARTS,
		"lost to machine clears; the rest of bad_speculation") },
	{ SLOTS("memory_bound", "memory\nbound", "memory", TOP_DOWN_PARTS,
		"lost to waiting for loads and stores; a part of backend_bound") },
	{ SLOTS("core_bound", "core\nbound", "core", TOP_DOWN_PARTS,
		"lost to waiting for the execution units; the rest of backend_bound") },
	{ SLOTS("heavy_operations", "heavy\nops", "heavy", TOP_DOWN_PARTS,
		"that retired instructions of several operations; a part of retiring") },
	{ SLOTS("light_operations", "light\nops", "light", TOP_DOWN_PARTS,
		"that retired instructions of one operation; the rest of retiring") },
};
/* clang-format on */

/* Adds a hidden column for each term that is not a metric itself, so that metrics can use it. */
static void add_terms(struct columns *columns)
{
	for (size_t i = 0; i < CPU_TERMS; i++)
		if (!columns_find(columns, cpu_term_names[i]))
			columns_add(columns,
				    &(struct column){ .name = cpu_term_names[i], .hidden = true });
}

static void adapt(struct columns *columns, struct pcmon_metric *const *catalogue UNUSED)
{
	unsigned int levels = cpu_top_down_levels();

	for (size_t i = 0; levels >= 1 && i < ARRAY_SIZE(top_down); i++)
		columns_add(columns, &top_down[i]);
	for (size_t i = 0; levels >= 2 && i < ARRAY_SIZE(top_down_parts); i++)
		columns_add(columns, &top_down_parts[i]);
	add_terms(columns);
}

const struct view cpu_view = {
	.name = "cpu",
	.summary = "each CPU's load, IPC, clock, cache misses, idle states and thermal headroom",
	.help = "The cpu view counts through the kernel's perf events, beside any other user of them, and needs\n"
		"no module. Only the events of the chosen --metrics take up counters.\n",
	.columns = metrics,
	.column_count = ARRAY_SIZE(metrics),
	.adapt = adapt,
	.provider = &cpu_provider,
};
