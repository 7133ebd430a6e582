// SPDX-License-Identifier: GPL-2.0-only
/* The views whose columns depend on the module's metrics, and the PCM programs that use them. */
#include <criterion/criterion.h>
#include <criterion/redirect.h>

#include "compat/cells.h"
#include "compat/options.h"
#include "compat/program.h"
#include "compat/run.h"
#include "fixtures.h"
#include "formats/formats.h"
#include "session/rows.h"
#include "util/memory.h"
#include "util/message.h"
#include "views/raw.h"

enum {
	SOCKET_0 = 1,
	SOCKET_1,
	STACK,
	PORT,
	REST,
	UNMAPPED,
};

static const struct pcmon_node nodes[] = {
	{ NODE(SOCKET_0, 0, SOCKET), .name = "socket0" },
	{ NODE(SOCKET_1, 0, SOCKET), .name = "socket1", .socket = 1 },
	{ NODE(STACK, SOCKET_0, STACK), .name = "PCIe0", .index = 5, .parts = 0xf },
	{ NODE(PORT, STACK, PORT), .name = "A", .parts = 0x6 },
	{ NODE(REST, STACK, PORT), .name = "rest", .parts = 0x9, .flags = PCMON_NODE_UNATTRIBUTED },
	{ NODE(UNMAPPED, SOCKET_0, STACK), .name = "unit2", .index = 2, .parts = 0xf,
	  .flags = PCMON_NODE_UNMAPPED },
};

#define METRIC(label, kind, where, ...)                                         \
	&(struct pcmon_metric)                                                  \
	{                                                                       \
		.name = (label), .group = (kind), .scope = PCMON_SCOPE_##where, \
		.scale_numerator = 1, .scale_denominator = 1, __VA_ARGS__       \
	}
#define REQUESTS(label, kind) METRIC(label, "ddio_" kind, SOCKET, .unit = "requests")

/* For some opcodes the module also counts the total, for some the hits, and for some neither. */
static struct pcmon_metric *cache_only[] = {
	REQUESTS("pcieprd", "read"),	    REQUESTS("pcieprd_miss", "read"),
	REQUESTS("pcierdcur", "read"),	    REQUESTS("pcierdcur_miss", "read"),
	REQUESTS("pcieitom_hit", "write"),  REQUESTS("pcieitom_miss", "write"),
	REQUESTS("pcienswr_miss", "other"), NULL,
};

static struct pcmon_metric *stacks_only[] = {
	METRIC("inbound_write", "pcie", PORT, .unit = "B"),
	METRIC("outbound_read", "pcie", PORT, .unit = "B", .flags = PCMON_METRIC_CONTENDS),
	METRIC("walk_cache_miss_l1", "iommu", STACK, .unit = "events"),
	NULL,
};

static struct pcmon_metric *sockets_only[] = {
	METRIC("package_energy", "energy", SOCKET, .unit = "J"),
	METRIC("package_c6_time", "package_cstate", SOCKET, .unit = "s"),
	METRIC("thermal_headroom", "thermal", SOCKET, .unit = "degC", .flags = PCMON_METRIC_GAUGE),
	METRIC("upi_traffic_out", "upi", SOCKET, .unit = "B"),
	NULL,
};

static struct pcmon_topology *topology;
static struct pcmon_series series[16];
static const struct pcmon_series *pointers[16];
static struct pcmon_sample sample = { .end_ns = 2 * SECOND, .series = pointers };
static struct column_set column_set;
static struct filter filter;
static struct rows rows = { .column_set = &column_set, .filter = &filter, .frame.machine = "" };
static struct pcm_run run;

static void set_up(void)
{
	topology = make_topology(nodes, ARRAY_SIZE(nodes));
	notes_silenced = true;
}

static void tear_down(void)
{
	pcm_release(&run);
	rows_release(&rows);
	column_set_release(&column_set);
	pcmon_topology_free(topology);
}

TestSuite(views, .init = set_up, .fini = tear_down);

static void choose(const char *view_names, const char *metrics, struct pcmon_metric **catalogue)
{
	cr_assert_eq(column_set_choose_views(&column_set, view_names), 0);
	cr_assert_eq(column_set_choose_fields(&column_set, metrics, catalogue), 0);
}

/* Adds a series with a steady @rate to the sample. The column set must request @metric. */
static struct pcmon_series *count(const char *metric, uint32_t node, uint64_t rate)
{
	struct pcmon_series *added = &series[sample.series_count];

	*added = (struct pcmon_series){ .now = { 2 * rate, 2 * rate, 2 * SECOND, 2 * SECOND, 0 },
					.age_ns = 2 * SECOND,
					.node = node,
					.counters = 1 };
	while (added->request < column_set.request_count &&
	       strcmp(column_set.fields[column_set.requested[added->request]].name, metric) != 0)
		added->request++;
	cr_assert_lt(added->request, column_set.request_count, "%s is not requested", metric);
	pointers[sample.series_count++] = added;
	return added;
}

static void fill(bool totals)
{
	cr_assert(rows_lay_out(&rows, topology, &sample));
	rows_fill(&rows, &sample, totals);
}

static const struct pcmon_value *value_of(uint32_t node, const char *name)
{
	int field = frame_find_field(&rows.frame, name);
	const struct row *row = frame_find_row(&rows.frame, node);

	cr_assert(row && field >= 0 && row->cells[field].present, "%s is absent", name);
	return &row->cells[field].value;
}

static void count_cache(uint32_t socket, uint64_t scale)
{
	count("pcieprd", socket, 10 * scale);
	count("pcieprd_miss", socket, 11 * scale);
	count("pcierdcur", socket, 90 * scale);
	count("pcierdcur_miss", socket, 40 * scale);
	count("pcieitom_hit", socket, 300 * scale);
	count("pcieitom_miss", socket, 100 * scale);
	count("pcienswr_miss", socket, 7 * scale);
}

Test(views, ddio_derives_the_third_count_the_bytes_and_the_ratios)
{
	choose("ddio", NULL, cache_only);
	count_cache(SOCKET_0, 1);
	count_cache(SOCKET_1, 2);
	fill(false);
	cr_assert(value_of(SOCKET_0, "pcierdcur_hit")->value == 50);
	cr_assert(value_of(SOCKET_0, "pcieprd_hit")->value == 0);
	cr_assert(value_of(SOCKET_0, "pcieitom")->value == 400);
	cr_assert_eq(value_of(SOCKET_0, "pcieitom")->status, PCMON_STATUS_EXACT);
	cr_assert_lt(frame_find_field(&rows.frame, "pcienswr"), 0);
	cr_assert(value_of(SOCKET_1, "ddio_read")->value == 64 * 200);
	cr_assert(value_of(0, "ddio_write")->value == 64 * 1200);
	cr_assert_eq(value_of(0, "ddio_write")->status, PCMON_STATUS_ESTIMATED);
	cr_assert(value_of(0, "ddio_read_hit_ratio")->value == 0.5);
	cr_assert(value_of(0, "ddio_write_hit_ratio")->value == 0.75);
}

Test(views, idle_has_no_hit_ratio_and_an_uncounted_opcode_invalidates_its_sum)
{
	choose("ddio", NULL, cache_only);
	count_cache(SOCKET_0, 0);
	series[0].now.counted_ns = 0;
	fill(false);
	cr_assert(value_of(0, "ddio_write")->value == 0);
	cr_assert_eq(value_of(0, "ddio_write_hit_ratio")->status, PCMON_STATUS_UNAVAILABLE);
	cr_assert_eq(value_of(0, "pcieprd_hit")->status, PCMON_STATUS_UNAVAILABLE);
	cr_assert_eq(value_of(0, "ddio_read")->status, PCMON_STATUS_UNAVAILABLE);
}

Test(views, pcie_without_ports_counts_only_what_its_estimates_need)
{
	choose("pcie", NULL, cache_only);
	cr_assert_eq(column_set.request_count, 4);
	count("pcieprd", SOCKET_0, 1);
	count("pcierdcur", SOCKET_0, 2);
	count("pcieitom_hit", SOCKET_0, 10);
	count("pcieitom_miss", SOCKET_0, 20);
	fill(true);
	cr_assert(value_of(SOCKET_0, "inbound_read")->value == 2 * 64 * 3);
	cr_assert(value_of(SOCKET_0, "inbound_write")->value == 2 * 64 * 30);
	cr_assert(strstr(value_of(SOCKET_0, "inbound_write")->reason, "no IIO counters"));
	cr_assert_eq(value_of(SOCKET_0, "outbound_write")->status, PCMON_STATUS_UNAVAILABLE);
}

Test(views, iio_counts_what_pcie_would_leave_out)
{
	choose("pcie,iio", NULL, stacks_only);
	cr_assert_eq(column_set.request_count, 3);
}

Test(views, a_table_gives_each_opcode_one_line)
{
	const char *table;

	choose("ddio", NULL, cache_only);
	count_cache(SOCKET_0, 1);
	count_cache(SOCKET_1, 2);
	fill(false);
	run.writer = (struct writer){ .format = &table_format, .fd = -1 };
	writer_render(&run.writer, &rows.frame);
	table = text_string(&run.writer.text);
	cr_assert(strstr(table,
			 "\nwrite pcieitom   1.20 k      900      300      400      300      100"
			 "      800      600      200\n"),
		  "%s", table);
}

Test(views, residency_is_the_mean_of_the_sockets_that_are_counted)
{
	choose("power", "package_c6,package_energy", sockets_only);
	count("package_c6_time", SOCKET_0, 1);
	count("package_energy", SOCKET_1, 100);
	fill(false);
	cr_assert(value_of(0, "package_c6")->value == 1);
	count("package_c6_time", SOCKET_1, 0);
	fill(true);
	cr_assert(value_of(0, "package_c6")->value == 0.5);
	cr_assert(value_of(SOCKET_0, "package_c6")->value == 1);
}

Test(views, snap_names_the_sockets_where_nothing_is_summed)
{
	const char *lines;

	choose("power", "thermal_headroom", sockets_only);
	count("thermal_headroom", SOCKET_0, 0)->level = 40;
	count("thermal_headroom", SOCKET_1, 0)->level = 50;
	fill(false);
	run.writer = (struct writer){ .format = &snap_format };
	writer_render(&run.writer, &rows.frame);
	lines = text_string(&run.writer.text);
	cr_assert(strstr(lines, "/Socket0/TEMP\t40.0\t"), "%s", lines);
	cr_assert(strstr(lines, "/Socket1/TEMP\t50.0\t"), "%s", lines);
}

static int choose_beside(const char *view_names, char *event_name)
{
	struct choice choice = { .name = event_name, .events[0].unit = &core_unit };
	const struct event_selection selection = { .choices = &choice, .count = 1 };
	struct raw_view raw;
	struct column_set both = { .views = { &raw.view }, .view_count = 1 };
	int status;

	raw_view_make(&raw, &selection, false);
	status = column_set_choose_views(&both, view_names);
	if (!status)
		status = column_set_choose_fields(&both, NULL, sockets_only);
	column_set_release(&both);
	raw_view_release(&raw);
	return status;
}

Test(views, an_event_cannot_take_a_name_that_a_view_uses, .init = cr_redirect_stderr)
{
	cr_assert_eq(choose_beside("power,cpu", "instructions"), EXIT_USAGE);
	cr_assert_eq(choose_beside("cpu", "ticks"), EXIT_USAGE);
	cr_assert_eq(choose_beside("upi", "memory_read"), EXIT_USAGE);
	cr_assert_eq(choose_beside("power", "instructions"), 0);
	cr_assert_eq(choose_beside(NULL, "instructions"), 0);
}

#define WORDS(...) ((char *[]){ __VA_ARGS__, NULL })

static void prepare(const struct pcm_program *program, char **words,
		    struct pcmon_metric **catalogue)
{
	cr_assert_eq(pcm_parse(&run, program, words), 0);
	run.cpu = (struct cpu_id){ .intel = true, .family = 6, .model = 0x8f };
	cr_assert_eq(pcm_prepare(&run, catalogue), 0);
	choose(program->views, run.loop.session.metrics, catalogue);
}

static const char *render(bool totals)
{
	fill(totals);
	run.writer.text.length = 0;
	run.program->render(&run, &rows.frame, &run.writer.text);
	return text_string(&run.writer.text);
}

Test(views, pcm_pcie_is_per_interval_and_leaves_the_unknown_empty)
{
	prepare(&pcm_pcie_program, WORDS("-e", "/csv", "5", "-B"), cache_only);
	count_cache(SOCKET_1, 1);
	cr_assert_str_eq(
		render(false),
		"Skt,PCIeRdCur,PCIeNSRd,PCIeWiLF,PCIeItoM,PCIeNSWr,PCIeNSWrF,PCIe Rd (B),PCIe Wr (B)\n"
		"1,450,,,2000,35,,32000,128000(Total)\n"
		"1,200,,,500,35,,16000,32000(Miss)\n"
		"1,250,,,1500,,,16000,96000(Hit)\n");
}

Test(views, pcm_pcie_of_2013_is_per_second_and_drops_a_disturbed_value)
{
	prepare(&pcm_pcie_program, WORDS("5", "-C"), cache_only);
	count("pcieprd", SOCKET_0, 3);
	count("pcierdcur", SOCKET_0, 4)->now.disturbed_ns = 1;
	cr_assert_str_eq(render(false),
			 "Skt,PCIePRd,PCIeRdCur,PCIeNSRd,PCIeWiLF,PCIeItoM,PCIeNSWr,PCIeNSWrF\n"
			 "0,3,,,,,,\n");
	cr_assert(strstr(render(true), "\n0,3,"));
}

static void assert_parts(const char *csv, const char *stack, const char *const cells[4])
{
	for (unsigned int part = 0; part < 4; part++) {
		char *start = format_string(",Socket0,%s,Part%u", stack, part);
		const char *line = strstr(csv, start);

		free(start);
		cr_assert(line, "%s", csv);
		line = strchr(line, ')') + 2;
		cr_assert(strncmp(line, cells[part], strlen(cells[part])) == 0, "%s", csv);
	}
}

Test(views, pcm_iio_has_a_zero_only_where_one_was_measured)
{
	const char *csv;

	prepare(&pcm_iio_program, WORDS("-csv"), stacks_only);
	cr_assert(run.loop.session.split);
	count("inbound_write", REST, 0);
	count("inbound_write", PORT, 50);
	count("inbound_write", UNMAPPED, 60);
	count("walk_cache_miss_l1", STACK, 9);
	csv = render(false);
	assert_parts(csv, "IIO Stack 5 - IDX2",
		     (const char *[]){ "0,,,,,,,9,,,\n", "50,,,\n", "0,,,\n", "0,,,\n" });
	assert_parts(csv, "IIO Stack 2 - PCIe0", (const char *[]){ "60,", ",", ",", "," });
	cr_assert(strstr(csv, "Stack 2") < strstr(csv, "Stack 5"));

	series[0].now.estimate = 8;
	assert_parts(render(false), "IIO Stack 5 - IDX2",
		     (const char *[]){ "4,", "50,", "0,", "," });
}

Test(views, pcm_numbers_step_up_past_four_digits)
{
	static const double numbers[] = { 9999, 10000, 1.986e9, 2.39e10 };

	for (size_t i = 0; i < ARRAY_SIZE(numbers); i++)
		pcm_add_scaled(&run.writer.text, numbers[i], 7);
	cr_assert_str_eq(text_string(&run.writer.text), " 9999     10 K 1986 M   23 G");
}

Test(views, pcm_intervals_have_their_defaults_and_the_screen_its_floor)
{
	cr_assert_eq(pcm_parse(&run, &pcm_iio_program, WORDS("0", "-i=0")), 0);
	cr_assert(run.loop.session.interval_ns == 3 * SECOND && run.loop.count == 0);
	cr_assert_eq(pcm_parse(&run, &pcm_pcie_program, WORDS("0.25")), 0);
	cr_assert_eq(run.loop.session.interval_ns, SECOND);
	cr_assert_eq(pcm_parse(&run, &pcm_pcie_program, WORDS("0.25", "-csv=x", "--", "-i=2")), 0);
	cr_assert(run.loop.session.interval_ns == SECOND / 4 && run.loop.count == 0);
}
