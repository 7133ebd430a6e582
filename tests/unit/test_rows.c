// SPDX-License-Identifier: GPL-2.0-only
/* From series to rows, and from rows to each format. */
#include <criterion/criterion.h>
#include <stdio.h>
#include <unistd.h>

#include "fixtures.h"
#include "formats/formats.h"
#include "formats/writer.h"
#include "session/rows.h"
#include "util/memory.h"

/* Domain ffff is in nobody's sysfs. */
#define DEVICE(bus) .pci_domain = 0xffff, .pci_bus = (bus), .pci_vendor = 0xabcd, .pci_device = 1

enum {
	CHIPSET = 2,
	STACK = 4,
	PORT_A = 5,
	PORT_B = 7,
	REST = 9
};

static const struct pcmon_node nodes[] = {
	{ NODE(1, 0, SOCKET), .name = "socket0" },
	{ NODE(CHIPSET, 1, STACK), .name = "DMI", .flags = PCMON_NODE_ON_DIE },
	{ NODE(3, CHIPSET, DEVICE), DEVICE(1) },
	{ NODE(STACK, 1, STACK), .name = "PCIe0", .parts = 0xf },
	{ NODE(PORT_A, STACK, PORT), .name = "A" },
	{ NODE(6, PORT_A, DEVICE), DEVICE(2), LINK(2500, 1) },
	{ NODE(PORT_B, STACK, PORT), .name = "B" },
	{ NODE(8, PORT_B, DEVICE), DEVICE(3), LINK(2500, 1) },
	{ NODE(REST, STACK, PORT), .name = "unattributed", .parts = 0xc,
	  .flags = PCMON_NODE_UNATTRIBUTED },
};

#define METRIC(label)                                                             \
	.name = (label), .unit = "B", .group = "pcie", .scope = PCMON_SCOPE_PORT, \
	.scale_numerator = 1, .scale_denominator = 1

static struct pcmon_metric metrics[] = {
	{ METRIC("inbound_write") },
	{ METRIC("inbound_read") },
	{ METRIC("outbound_write") },
	{ METRIC("outbound_read"), .flags = PCMON_METRIC_CONTENDS },
};
static struct pcmon_metric *catalogue[] = { &metrics[0], &metrics[1], &metrics[2], &metrics[3],
					    NULL };

static struct pcmon_topology *topology;
static struct pcmon_series series[8];
static const struct pcmon_series *pointers[8];
static struct pcmon_sample sample = { .end_ns = 2 * SECOND, .series = pointers };
static struct column_set column_set;
static struct filter filter;
static struct rows rows = { .column_set = &column_set, .filter = &filter, .frame.machine = "" };
static struct writer writer = { .fd = -1 };

static void set_up(void)
{
	static const char ids[] = "abcd  Acme, Inc.\n\t0001  2.5\" \033Drive\n";
	char path[] = "/tmp/pcmon-ids-XXXXXX";
	int file = mkstemp(path);

	cr_assert_eq(write(file, ids, strlen(ids)), (ssize_t)strlen(ids));
	close(file);
	topology = make_topology(nodes, ARRAY_SIZE(nodes));
	device_names_load(topology, path);
	unlink(path);
	cr_assert_eq(column_set_choose_views(&column_set, "pcie,pcie"), 0);
}

static void tear_down(void)
{
	writer_release(&writer);
	rows_release(&rows);
	column_set_release(&column_set);
	device_names_free();
	pcmon_topology_free(topology);
}

TestSuite(rows, .init = set_up, .fini = tear_down);

/* Adds a series of the first request. */
static void count(uint32_t node, uint64_t rate, double coverage)
{
	series[sample.series_count] = (struct pcmon_series){
		.now = { 2 * rate, 2 * rate, 2 * SECOND, (uint64_t)(2e9 * coverage), 0 },
		.age_ns = 2 * SECOND,
		.node = node,
		.counters = 1,
	};
	pointers[sample.series_count] = &series[sample.series_count];
	sample.series_count++;
}

static void fill(const char *names, bool totals)
{
	cr_assert_eq(column_set_choose_fields(&column_set, names, catalogue), 0);
	cr_assert(rows_lay_out(&rows, topology, &sample));
	rows_fill(&rows, &sample, totals);
}

/* NULL unless the row is shown and has that cell. */
static const struct pcmon_value *value_of(const char *name, const char *field)
{
	for (size_t i = 0; i < rows.frame.row_count; i++) {
		const struct row *row = rows.frame.rows[i];
		const struct cell *cell = &row->cells[frame_find_field(&rows.frame, field)];

		if (strcmp(row->name, name) == 0 && row->shown && cell->present)
			return &cell->value;
	}
	return NULL;
}

static const char *render(const struct format *format)
{
	writer.format = format;
	writer_render(&writer, &rows.frame);
	return text_string(&writer.text);
}

Test(rows, ports_and_whole_stacks_add_up_and_idle_leftovers_stay_out)
{
	count(CHIPSET, 1, 1);
	count(PORT_A, 20, 1);
	count(PORT_B, 300, 1);
	count(REST, 0, 0.1);
	fill(NULL, false);
	cr_assert(value_of("PCIe0", "inbound_write")->value == 320);
	cr_assert(value_of("system", "inbound_write")->value == 321);
	cr_assert_eq(value_of("system", "inbound_write")->status, PCMON_STATUS_EXACT);
	cr_assert_null(value_of("unattributed", "inbound_write"));

	series[3].now.estimate = 8000;
	rows_fill(&rows, &sample, false);
	cr_assert(value_of("unattributed", "inbound_write")->value == 4000);
	cr_assert(value_of("system", "inbound_write")->value == 4321);
	cr_assert_eq(value_of("system", "inbound_write")->status, PCMON_STATUS_ESTIMATED);
}

Test(rows, a_filtered_sum_does_not_pass_for_a_whole_one)
{
	filter.device_count = 1;
	count(PORT_A, 20, 1);
	fill(NULL, false);
	cr_assert_eq(rows.frame.row_count, 2);
	cr_assert(value_of("selection", "inbound_write")->value == 20);
	cr_assert(value_of("A", "inbound_write")->value == 20);
}

Test(rows, a_contending_metric_is_counted_only_when_named)
{
	count(PORT_A, 0, 1);
	fill("outbound_read", false);
	cr_assert_eq(column_set.request_count, 1);
	cr_assert_eq(value_of("A", "outbound_read")->status, PCMON_STATUS_EXACT);
}

Test(rows, a_share_without_outbound_reads_is_an_estimate_even_of_totals)
{
	count(PORT_A, 100000000, 1);
	fill("link_to_host", true);
	cr_assert_eq(column_set.request_count, 1);
	cr_assert_float_eq(value_of("A", "link_to_host")->value, 100e6 / (250e6 * 256 / 280), 1e-9);
	cr_assert_eq(value_of("A", "link_to_host")->status, PCMON_STATUS_ESTIMATED);
	cr_assert_null(value_of("PCIe0", "link_to_host"));
}

Test(rows, unattributed_inputs_that_were_never_counted_are_still_a_term)
{
	count(PORT_A, 20, 1);
	count(REST, 0, 0);
	fill(NULL, false);
	cr_assert(value_of("PCIe0", "inbound_write")->value == 20);
	cr_assert_eq(value_of("PCIe0", "inbound_write")->status, PCMON_STATUS_ESTIMATED);
	cr_assert_null(value_of("unattributed", "inbound_write"));
}

/* Port A's link of Gen1 x1 becomes four times as wide, at some time between the two. */
static void widen_link(uint64_t since_ns, uint64_t time_ns)
{
	const struct pcmon_link_change change = { .present = 1 << PCMON_A_LINK_WIDTH,
						  .node = PORT_A,
						  .speed = 2500,
						  .width = 4,
						  .payload = 256 };

	ports_follow(&rows.ports, topology, NULL, 0, 0);
	pcmon_topology_apply_link(topology, &change);
	ports_follow_link(&rows.ports, pcmon_topology_find(topology, PORT_A), since_ns, time_ns);
}

#define LANE (250e6 * 256 / 280)

Test(rows, a_sample_keeps_the_link_that_it_had_when_a_later_change_is_known)
{
	widen_link(3 * SECOND, 3 * SECOND);
	count(PORT_A, 100000000, 1);
	fill("link_to_host", false);
	cr_assert_float_eq(value_of("A", "link_to_host")->value, 100e6 / LANE, 1e-9);
}

Test(rows, bytes_go_to_the_fastest_state_of_a_link_as_far_as_they_fit)
{
	widen_link(3 * SECOND / 2, 3 * SECOND / 2);
	count(PORT_A, (uint64_t)(1.5 * LANE), 1);
	fill("link_to_host", false);
	/* Of 3 lane-seconds, 2 fill the last half second, and 1 takes a second. */
	cr_assert_float_eq(value_of("A", "link_to_host")->value, 0.75, 1e-6);
}

Test(rows, another_model_in_the_slot_is_not_the_chosen_device)
{
	struct pcmon_node swapped[ARRAY_SIZE(nodes)];
	struct node_selection selection = { 0 };

	filter_add_device(&filter, "ffff:02:00.0");
	cr_assert_eq(filter_resolve(&filter, topology, &selection), 0);
	cr_assert(selection.count == 1 && selection.nodes[0] == PORT_A);
	ports_follow(&rows.ports, topology, &selection, 0, 0);

	memcpy(swapped, nodes, sizeof(nodes));
	swapped[5].pci_device = 2;
	for (size_t i = 0; i < ARRAY_SIZE(swapped); i++)
		swapped[i].generation = 1;
	pcmon_topology_free(topology);
	topology = make_topology(swapped, ARRAY_SIZE(swapped));
	ports_follow(&rows.ports, topology, &selection, 0, 0);
	sample.generation = 1;
	count(PORT_A, 20, 1);
	fill("inbound_write", false);
	cr_assert_eq(value_of("selection", "inbound_write")->status, PCMON_STATUS_ESTIMATED);

	rows_fill(&rows, &sample, false);
	cr_assert(value_of("selection", "inbound_write")->value == 0);
	cr_assert_null(value_of("A", "inbound_write"));
	node_selection_release(&selection);
	filter_release(&filter);
}

Test(rows, many_virtual_functions_take_one_line_of_the_table)
{
	struct row *row;

	count(PORT_A, 20, 1);
	fill("inbound_write", false);
	row = frame_find_row(&rows.frame, PORT_A);
	row->devices = reallocate(row->devices, 129, sizeof(*row->devices));
	for (; row->device_count < 129; row->device_count++)
		row->devices[row->device_count] = (struct device){
			.address = "ffff:02:00.1",
			.name = format_string("A virtual function"),
			.kernel_names = format_string("eth%zu", row->device_count),
			.driver = format_string("vf"),
		};
	cr_assert(
		strstr(render(&table_format), "ffff:02:00.1 and 127 more: eth1..eth128 A virtual"));
	cr_assert_null(strstr(text_string(&writer.text), "eth2"));
}

Test(rows, a_series_of_an_unknown_node_is_refused)
{
	count(99, 20, 1);
	column_set_choose_fields(&column_set, NULL, catalogue);
	cr_assert_not(rows_lay_out(&rows, topology, &sample));
}

Test(rows, a_missing_pci_ids_gives_numbers)
{
	device_names_free();
	device_names_load(topology, "/no/such/pci.ids");
	count(PORT_A, 20, 1);
	fill(NULL, false);
	cr_assert(strstr(render(&json_format), "\"name\":\"Device abcd:0001\""));
}

Test(rows, csv)
{
	count(PORT_A, 20, 0.5);
	count(CHIPSET, 0, 0);
	fill("inbound_write", false);
	cr_assert_str_eq(
		strchr(render(&csv_format), '\n') + 1,
		"1970-01-01T00:00:00.000Z,0,2000000000,0,rate,system,,,,system,,,,,,unavailable,0.0\n"
		"1970-01-01T00:00:00.000Z,0,2000000000,0,rate,socket,0,,,socket0,,,,,,unavailable,0.0\n"
		"1970-01-01T00:00:00.000Z,0,2000000000,0,rate,stack,0,DMI,,DMI,ffff:01:00.0,"
		"\"Acme, Inc. 2.5\"\" \\x1bDrive\",,,,unavailable,0.0\n"
		"1970-01-01T00:00:00.000Z,0,2000000000,0,rate,stack,0,PCIe0,,PCIe0,,,,,20,estimated,0.5\n"
		"1970-01-01T00:00:00.000Z,0,2000000000,0,rate,port,0,PCIe0,A,A,ffff:02:00.0,"
		"\"Acme, Inc. 2.5\"\" \\x1bDrive\",228571429,,20,estimated,0.5\n");
}

Test(rows, the_table_marks_and_explains_what_is_not_exact)
{
	const char *table;

	count(PORT_A, 20000, 0.5);
	fill(NULL, false);
	table = render(&table_format);
	cr_assert(strstr(table, "  PCIe0 A  Gen1 x1 "), "%s", table);
	cr_assert(strstr(table, " 20.0 kB/s~") &&
			  strstr(table, "\n~   estimated: it is multiplexed"),
		  "%s", table);
	cr_assert(strstr(table, "\nn/a unavailable: left out"), "%s", table);
}
