// SPDX-License-Identifier: GPL-2.0-only
/* The cpu view's formulas, on figures that Intel PCM printed for two real machines. */
#include <criterion/criterion.h>
#include <math.h>

#include "host/process_group.h"
#include "session/rows.h"
#include "views/cpu.h"
#include "views/cpu_rows.h"

#define M 1e6
#define MAX_CPUS 8
#define ALL_STATES (IDLE_STATE(EVENT_C3) | IDLE_STATE(EVENT_C6) | IDLE_STATE(EVENT_C7))

static struct cpu_id id = { .family = 6, .intel = true };
static struct cpu cpus[MAX_CPUS];
static double counts[MAX_CPUS][CPU_EVENTS];
static size_t cpu_count;
static unsigned int idle_states = ALL_STATES;

/* A fake provider, which applies the formulas to @counts and adds up the terms in the top row. */
static void lay_out(void *state UNUSED, struct frame *frame)
{
	for (size_t term = 0; term < CPU_TERMS; term++)
		cell_enable(&frame->rows[0]->cells[frame_find_field(frame, cpu_term_names[term])]);
}

static void fill(void *state UNUSED, struct frame *frame)
{
	for (size_t i = 0; i < cpu_count; i++) {
		struct pcmon_value events[CPU_EVENTS], value;
		struct cpu_formula_set formula_set;

		cpu_formula_set_make(&formula_set, &id, &cpus[i], idle_states);
		for (size_t event = 0; event < CPU_EVENTS; event++)
			events[event] = (struct pcmon_value){ counts[i][event], .coverage = 1 };
		for (size_t term = 0; term < CPU_TERMS; term++) {
			int field = frame_find_field(frame, cpu_term_names[term]);

			cpu_formula_apply(&formula_set.formulas[term], events, &value);
			pcmon_value_add(&frame->rows[0]->cells[field].value, &value);
		}
	}
}

static const struct provider provider = { .lay_out = lay_out, .fill = fill };
static struct view view;
static struct column_set column_set = { .views = { &view }, .view_count = 1 };
static struct filter filter;
static struct rows rows = { .column_set = &column_set, .filter = &filter };

static void tear_down(void)
{
	rows_release(&rows);
	column_set_release(&column_set);
}

TestSuite(cpu, .fini = tear_down);

static void add_cpus(size_t count, unsigned int threads, enum core_kind kind, double hertz,
		     const double sums[CPU_EVENTS])
{
	for (size_t i = 0; i < count; i++, cpu_count++) {
		cpus[cpu_count] = (struct cpu){ .threads = threads, .kind = kind };
		for (size_t event = 0; event < CPU_EVENTS; event++)
			counts[cpu_count][event] = sums[event] / (double)count;
		counts[cpu_count][EVENT_ONE] = 1;
		counts[cpu_count][EVENT_TICK_RATE] = hertz;
	}
}

static void compute(unsigned int model)
{
	const struct pcmon_sample sample = { .end_ns = NS_PER_S };

	id.model = model;
	view = cpu_view;
	view.provider = &provider;
	cr_assert_eq(column_set_choose_fields(&column_set, NULL, NULL), 0);
	cr_assert(rows_lay_out(&rows, NULL, &sample));
	rows_fill(&rows, &sample, false);
}

static const struct pcmon_value *value_of(const char *metric)
{
	int field = frame_find_field(&rows.frame, metric);

	cr_assert_geq(field, 0, "%s", metric);
	return &rows.frame.rows[0]->cells[field].value;
}

static void expect(const char *metric, double printed, double tolerance)
{
	double value = value_of(metric)->value;

	cr_expect(fabs(value - printed) <= tolerance, "%s is %g, not %g", metric, value, printed);
}

static void expect_lacking(const char *metric, const char *words)
{
	const struct pcmon_value *value = value_of(metric);

	cr_assert_eq(value->status, PCMON_STATUS_UNAVAILABLE, "%s", metric);
	cr_expect(value->flags & VALUE_LACKING);
	cr_expect(strstr(value->reason, words), "%s: %s", metric, value->reason);
}

Test(cpu, a_core_i7_12700k_without_smt)
{
	add_cpus(8, 1, CORE_PERFORMANCE, 3600 * M,
		 (double[CPU_EVENTS]){ 500 * M, 333 * M, 0.0088 * 8 * 3647 * M, 716e3, 3.4 * M,
				       389e3, 1.05 * M, [EVENT_TICKS] = 8 * 3647 * M });
	compute(0x97);
	expect("ipc", 1.50, 0.005);
	expect("util", 0.0088, 0.00005);
	expect("cfreq", 4.67, 0.005);
	expect("core_c1", 0.9912, 0.00005);
	expect("l3_misses", 716e3, 1);
	expect("l2_misses", 389e3, 1);
	expect("l3_mpi", 0.0014, 0.00005);
	expect("l2_mpi", 0.0008, 0.00005);
	expect("l3_hit_ratio", 0.79, 0.005);
	expect("l2_hit_ratio", 0.73, 0.005);
	expect("time_ticks", 3647 * M, 1);
	expect("phys_ipc_percent", 25.0, 0.05);
	expect_lacking("core_c3", "no such idle state");
}

Test(cpu, a_client_of_four_cores_and_eight_threads)
{
	const double ticks = 8 * 3410 * M;

	add_cpus(8, 2, CORE_UNIFORM, 3410 * M,
		 (double[CPU_EVENTS]){ 136 * M, 118 * M, 0.0113 * ticks, 0.12 * M, 0,
				       0.472 * M, [EVENT_TICKS] = ticks, 0.0000878 * ticks,
				       0.00361 * ticks, 0.725 * ticks });
	compute(0x5e);
	/* The counts are known to three digits, so their ratios are accurate to about 1%. */
	expect("ipc", 1.16, 0.01);
	expect("exec", 0.005, 0.00005);
	expect("freq", 0.00432, 0.00001);
	expect("afreq", 0.383, 0.0005);
	expect("core_c0", 0.0113, 0.00005);
	expect("core_c1", 0.26, 0.0005);
	expect("core_c7", 0.725, 0.0005);
	expect("phys_ipc", 2.32, 0.02);
	expect("phys_ipc_percent", 57.9, 0.5);
	expect("inst_nom", 0.01, 0.0001);
	expect("inst_nom_percent", 0.25, 0.005);
	expect("l3_mpi", 0.00088, 0.000005);
	expect("l2_mpi", 0.00346, 0.00002);
	expect("time_ticks", 3410 * M, 1);
}

Test(cpu, e_cores_are_not_counted_as_two_threads)
{
	const double sums[CPU_EVENTS] = { 200, 200, 200, [EVENT_TICKS] = 200 };

	add_cpus(2, 2, CORE_PERFORMANCE, 100, sums);
	add_cpus(2, 1, CORE_EFFICIENT, 100, sums);
	compute(0x97);
	expect("phys_ipc", 400.0 / 300, 1e-9);
	expect("inst_nom", 400.0 / 300, 1e-9);
}

Test(cpu, meteor_lakes_e_cores_have_an_l2_miss_of_their_own)
{
	struct cpu cpu = { .threads = 1, .kind = CORE_PERFORMANCE };
	struct cpu_formula_set formula_set;

	id.model = 0xaa;
	cpu_formula_set_make(&formula_set, &id, &cpu, 0);
	cr_expect_eq(formula_set.cache_events[2], 0x10d1);
	cpu.kind = CORE_EFFICIENT;
	cpu_formula_set_make(&formula_set, &id, &cpu, 0);
	cr_expect_eq(formula_set.cache_events[2], 0x80d1);
}

Test(cpu, skewed_counts_stay_in_range)
{
	add_cpus(1, 1, CORE_UNIFORM, 100,
		 (double[CPU_EVENTS]){ 100, 100, 101, 11, 10, [EVENT_TICKS] = 100 });
	compute(0x2d);
	expect("l3_hit_ratio", 0, 0);
	expect("util", 1, 0);
	expect("core_c1", 0, 0);
}

Test(cpu, an_unknown_model_has_only_the_architectural_metrics)
{
	idle_states = 0;
	add_cpus(1, 1, CORE_UNIFORM, 100,
		 (double[CPU_EVENTS]){ 300, 100, 50, 1, 1, 1, 1, [EVENT_TICKS] = 100 });
	compute(0x01);
	expect("ipc", 3, 0);
	expect_lacking("l3_mpi", "does not know");
	expect_lacking("phys_ipc_percent", "highest IPC");
	expect_lacking("core_c1", "intel_cstate");
}

Test(cpu, lists_of_cpus_have_ranges_and_gaps)
{
	cr_expect_eq(cpu_list_count("0-3,8,10-11"), 7);
	cr_expect_eq(cpu_list_count(""), 0);
	cr_expect(cpu_list_has("0-3,8,10-11", 8));
	cr_expect(cpu_list_has("0-3,8,10-11", 11));
	cr_expect_not(cpu_list_has("0-3,8,10-11", 9));
}

Test(cpu, a_process_is_scaled_only_for_multiplexing)
{
	cr_assert_eq(process_covered_ns(NS_PER_S, 0, 0), NS_PER_S);
	cr_assert_eq(process_covered_ns(NS_PER_S, 20000, 10000), NS_PER_S);
	cr_assert_eq(process_covered_ns(NS_PER_S, 8 * NS_PER_MS, 2 * NS_PER_MS), NS_PER_S / 4);
	cr_assert_eq(process_covered_ns(NS_PER_S, 8 * NS_PER_MS, 0), 0);
}

Test(cpu, dies_are_numbered_within_their_socket)
{
	struct cpu items[] = {
		{ .number = 0, .socket = 0, .die = 0 },
		{ .number = 1, .socket = 1, .die = 2 },
		{ .number = 2, .socket = 1, .die = 3 },
		{ .number = 3, .socket = 1, .die = 2 },
	};
	struct cpu_rows dies = { .cpus = { .items = items, .count = ARRAY_SIZE(items) } };
	const struct row *parents[ARRAY_SIZE(items)];
	struct frame sample = { 0 };

	frame_add_row(&sample, NULL, "system", "system");
	for (size_t i = 0; i < ARRAY_SIZE(items); i++)
		parents[i] = cpu_row_in_die(&dies, &sample, &items[i])->parent;
	cr_assert_str_eq(parents[1]->name, "die0");
	cr_assert_str_eq(parents[2]->name, "die1");
	cr_assert(parents[3] == parents[1] && parents[0] != parents[1]);
	cr_assert_eq(parents[2]->socket, 1);
	frame_clear(&sample);
}
