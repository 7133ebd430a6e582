// SPDX-License-Identifier: GPL-2.0-only
/* Tests how the table and top fit a made-up GPU server onto terminals of many sizes. */
#include <criterion/criterion.h>
#include <stdio.h>

#include "fixtures.h"
#include "formats/formats.h"
#include "formats/table_fit.h"
#include "formats/writer.h"
#include "top/layout.h"
#include "util/memory.h"

#define GB 1e9
#define SOCKETS 2
#define DRIVES 8 /* on each socket, each on a port of its own */
#define CPUS 100 /* on each socket */

enum {
	WRITE,
	READ,
	OUTBOUND,
	USE,
	MEMORY,
	UTILISATION,
	FIELDS,
};

#define BYTES(label, view) .name = (label), .section = (view), .rate_unit = "B/s", .shown = true
#define SHARE(label, view) .name = (label), .section = (view), .rate_unit = "ratio", .shown = true

static const struct field fields[FIELDS] = {
	[WRITE] = { BYTES("inbound_write", "pcie") },	 [READ] = { BYTES("inbound_read", "pcie") },
	[OUTBOUND] = { BYTES("outbound_read", "pcie") }, [USE] = { SHARE("link_to_host", "pcie") },
	[MEMORY] = { BYTES("memory_read", "memory") },	 [UTILISATION] = { SHARE("util", "cpu") },
};

#define SWITCH_PORT 3
#define BRIDGE .flags = PCMON_NODE_BRIDGE
#define GEN5_X16 .link_max_speed = 32000, .link_max_width = 16

/* Behind the switch, the first GPU idles at Gen1, and the third has lost lanes. */
static const struct pcmon_node nodes[] = {
	{ NODE(1, 0, SOCKET) },
	{ NODE(2, 1, STACK) },
	{ NODE(SWITCH_PORT, 2, PORT), GEN5_X16 },
	{ NODE(4, SWITCH_PORT, DEVICE), BRIDGE, .pci_bus = 0x10, LINK(32000, 16), GEN5_X16 },
	{ NODE(5, 4, DEVICE), BRIDGE, GEN5_X16 },
	{ NODE(6, 5, DEVICE), .pci_bus = 0x20, LINK(2500, 16), GEN5_X16 },
	{ NODE(7, 4, DEVICE), BRIDGE, GEN5_X16 },
	{ NODE(8, 7, DEVICE), .pci_bus = 0x21, LINK(32000, 16), GEN5_X16 },
	{ NODE(9, 4, DEVICE), BRIDGE, GEN5_X16 },
	{ NODE(10, 9, DEVICE), .pci_bus = 0x22, LINK(32000, 4), GEN5_X16 },
};

static struct pcmon_topology *topology;
static struct frame frame = { .machine = "Xeon", .fields = fields, .field_count = FIELDS };
static struct row *switch_port, *drives[SOCKETS][DRIVES];
static struct text screen;

static void enable(struct row *row, size_t field, double value)
{
	row->cells[field] = (struct cell){ .present = true, .value = PCMON_VALUE_ZERO };
	row->cells[field].value.value = value;
}

static struct row *add_pcie_row(struct row *parent, const char *scope, const char *name)
{
	struct row *row = frame_add_row(&frame, parent, scope, name);

	for (size_t field = WRITE; field <= OUTBOUND; field++)
		enable(row, field, 0);
	pcmon_value_degrade(&row->cells[OUTBOUND].value, PCMON_STATUS_UNAVAILABLE, "left out");
	row->cells[OUTBOUND].value.flags = VALUE_LEFT_OUT;
	if (strcmp(scope, "stack") == 0)
		snprintf(row->stack, sizeof(row->stack), "%s", name);
	return row;
}

static struct row *add_port(struct row *stack, double capacity)
{
	struct row *row = add_pcie_row(stack, "port", "port");

	snprintf(row->port, sizeof(row->port), "0000:%02zx:01.0", frame.row_count);
	row->link = (struct link){ .speed = 32000, .width = 16, .capacity = capacity };
	enable(row, USE, 0);
	return row;
}

/* Takes ownership of @kernel_name. */
static void add_device(struct row *port, unsigned int bus, char *kernel_name)
{
	struct device *device;

	port->devices = reallocate(port->devices, port->device_count + 1, sizeof(*device));
	device = &port->devices[port->device_count++];
	*device = (struct device){ .name = strdup("Acme Rocket"), .driver = strdup("") };
	device->kernel_names = kernel_name;
	snprintf(device->address, sizeof(device->address), "0000:%02x:00.0", bus);
}

static void load(struct row *port, double bytes)
{
	enable(port, USE, bytes / port->link.capacity);
	for (struct row *row = port; row; row = row->parent)
		row->cells[WRITE].value.value += bytes;
}

static void add_socket(struct row *system, int number)
{
	struct row *socket = add_pcie_row(system, "socket", "socket"), *stack;

	socket->socket = number;
	enable(socket, MEMORY, 8 * GB);
	enable(socket, UTILISATION, 0.5);
	if (number == 0)
		switch_port = add_port(add_pcie_row(socket, "stack", "PCIe0"), 50 * GB);
	stack = add_pcie_row(socket, "stack", "PCIe1");
	for (int i = 0; i < DRIVES; i++) {
		drives[number][i] = add_port(stack, 10 * GB);
		add_device(drives[number][i], 0x40 + i, format_string("nvme%d%d", number, i));
	}
	for (int i = 0; i < 4; i++)
		add_pcie_row(socket, "stack", "IDX");
	for (int i = 0; i < 8; i++)
		enable(frame_add_row(&frame, socket, "channel", "imc"), MEMORY, GB);
	for (int i = 0; i < CPUS; i++)
		enable(frame_add_row(&frame, socket, CORE_SCOPE, "cpu9"), UTILISATION, 0.5);
}

static void set_up(void)
{
	struct row *system = add_pcie_row(NULL, "system", "system");

	topology = make_topology(nodes, ARRAY_SIZE(nodes));
	cr_assert_not_null(topology);
	frame.topology = topology;
	for (int i = 0; i < SOCKETS; i++)
		add_socket(system, i);
	switch_port->node = SWITCH_PORT;
	switch_port->flags = ROW_LINK_DEGRADED;
	for (unsigned int bus = 0x20; bus <= 0x22; bus++)
		add_device(switch_port, bus, strdup(""));
}

static void tear_down(void)
{
	frame_clear(&frame);
	pcmon_topology_free(topology);
	text_free(&screen);
}

TestSuite(screens, .init = set_up, .fini = tear_down);

static void load_every_drive(void)
{
	for (int socket = 0; socket < SOCKETS; socket++)
		for (int i = 0; i < DRIVES; i++)
			load(drives[socket][i], (i + 1) * GB);
}

static void pipe_table(void)
{
	struct writer writer = { .format = &table_format, .fd = -1 };

	writer_render(&writer, &frame);
	screen.length = 0;
	text_add(&screen, text_string(&writer.text));
	writer_release(&writer);
}

static size_t count(const char *words)
{
	size_t found = 0;

	for (const char *at = text_string(&screen); (at = strstr(at, words)); at++)
		found++;
	return found;
}

static void has(size_t times, const char *words)
{
	cr_assert_eq(count(words), times, "'%s' is not %zu times in\n%s", words, times,
		     screen.data);
}

/* Checks that the line that has @label has @words too. */
static void line_has(const char *label, const char *words)
{
	const char *line = strstr(text_string(&screen), label);

	cr_assert(line && memmem(line, strcspn(line, "\n"), words, strlen(words)),
		  "no '%s' after '%s' in\n%s", words, label, screen.data);
}

Test(screens, a_pipe_gets_every_row_and_device)
{
	pipe_table();
	has(8, "IDX");
	has(16, " nvme");
	has(200, "cpu9");
	has(0, "folded");
}

Test(screens, marks_never_touch_the_next_figure)
{
	load(drives[0][0], 6.55 * GB);
	for (size_t field = WRITE; field <= READ; field++) {
		struct pcmon_value *value = &drives[0][0]->cells[field].value;

		value->value = 6.55 * GB;
		value->flags |= PCMON_VALUE_UNVERIFIED;
		pcmon_value_degrade(value, PCMON_STATUS_ESTIMATED, "turns");
	}
	pipe_table();
	has(1, " ?6.55 GB/s~ ?6.55 GB/s~       n/a   65.5%\n");
	has(1, "  6.55 GB/s       0 B/s        n/a\n    0000:");
}

Test(screens, one_mark_has_one_footnote_with_every_reason)
{
	char same_again[] = "turns";

	pcmon_value_degrade(&drives[0][0]->cells[WRITE].value, PCMON_STATUS_ESTIMATED, "turns");
	pcmon_value_degrade(&drives[0][1]->cells[WRITE].value, PCMON_STATUS_ESTIMATED, "guess");
	pcmon_value_degrade(&drives[0][2]->cells[WRITE].value, PCMON_STATUS_ESTIMATED, same_again);
	drives[0][3]->flags = ROW_LINK_NARROW_UPSTREAM;
	pipe_table();
	has(1, "\n~");
	has(1, "\n~   estimated: turns\n    or: guess\n*   degraded: ");
	has(1, "\n*");
	has(1, "\n    narrow-upstream: ");
}

Test(screens, lost_lanes_name_their_device_and_not_an_idle_neighbour)
{
	pipe_table();
	has(1, "0000:22:00.0 * Gen5 x4  Acme Rocket\n");
	has(1, "0000:20:00.0 and 1 more: Acme Rocket\n");
	has(1, " runs at ");
	has(1, "0000:22:00.0 runs at Gen5 x4 instead of Gen5 x16\n");
}

static void retrain(uint32_t node, uint32_t width)
{
	((struct pcmon_node *)pcmon_topology_find(topology, node))->link_width = width;
}

Test(screens, a_slow_link_or_an_uplink_is_named_too)
{
	retrain(10, 16);
	pipe_table();
	has(1, "0000:20:00.0 runs at Gen1 x16 instead of Gen5 x16\n");
	retrain(4, 8);
	pipe_table();
	has(1, " runs at ");
	has(1, "bridge 0000:10:00.0 runs at Gen5 x8 instead of Gen5 x16\n");
	switch_port->flags = 0;
	pipe_table();
	has(0, " runs at ");
}

Test(screens, only_what_must_go_is_folded)
{
	table_fit(&screen, &frame, 100, 120);
	has(0, "cpu9");
	has(8, "IDX");
	has(16, " imc");
	has(1, "folded: CPUs (");
}

Test(screens, idle_rows_go_first_unless_they_may_hide_something)
{
	load(drives[1][5], GB);
	pcmon_value_degrade(&drives[1][6]->cells[WRITE].value, PCMON_STATUS_UNAVAILABLE, "held");
	pcmon_value_degrade(&drives[1][7]->cells[WRITE].value, PCMON_STATUS_DISTURBED, "rival");
	table_fit(&screen, &frame, 80, 29);
	has(3, " nvme");
	has(3, " nvme1");
	line_has("PCIe0", "22:00.0");
	has(1, "idle rows");
}

Test(screens, the_least_busy_ports_are_summed)
{
	load_every_drive();
	table_fit(&screen, &frame, 80, 23);
	has(3, "Socket 1");
	has(3, " nvme1");
	line_has("nvme17", "8.00 GB/s");
	line_has("  5 others", "15.0 GB/s");
	/* The degraded port is idle, but takes the place of a drive. */
	line_has("PCIe0", "22:00.0");
	line_has("  6 others", "21.0 GB/s");
	has(1, "* degraded: 0000:22:00.0 at Gen5 x4");
}

Test(screens, a_wide_terminal_has_blocks_side_by_side)
{
	load_every_drive();
	table_fit(&screen, &frame, 200, 37);
	has(16, " nvme");
	has(16, " imc");
	line_has("inbound", "memory");
}

Test(screens, every_size_holds_the_table_and_keeps_both_sockets_if_it_can)
{
	load_every_drive();
	for (size_t width = 36; width < 300; width += 44) {
		for (size_t height = 2; height < 70; height += height < 24 ? 1 : 9) {
			table_fit(&screen, &frame, width, height);
			cr_assert_leq(count("\n"), height, "%s", screen.data);
			for (const char *at = screen.data; *at; at += strcspn(at, "\n") + 1)
				cr_assert_leq(strcspn(at, "\n"), width, "%s", screen.data);
			if (width >= 80 && height >= 19)
				has(3, "Socket 1");
		}
	}
}

static void draw_top(struct controls *controls, int height)
{
	struct top_model model = { 0 };
	struct canvas canvas = { 0 };

	top_model_take(&model, &frame);
	canvas_reset(&canvas, 80, height);
	layout_draw(&canvas, &model, controls, NULL);
	screen.length = 0;
	for (int i = 0; i < 80 * height; i++) {
		text_char(&screen, (char)canvas.glyphs[i].character);
		text_add(&screen, i % 80 == 79 ? "\n" : "");
	}
	canvas_release(&canvas);
	top_model_release(&model);
}

Test(screens, top_lists_the_devices_behind_a_port_and_still_scrolls_to_the_end)
{
	struct controls controls = { .order = ORDER_LOCATION };

	draw_top(&controls, 24);
	has(1, "\n   *22:00.0 at Gen5 x4 instead of Gen5 x16, 20:00.0, 21:00.0 ");
	has(1, "1-6 of 25");
	controls_press(&controls, 'd');
	draw_top(&controls, 24);
	has(1, "\n   *22:00.0 at Gen5 x4 instead of Gen5 x16 Acme Rocket ");
	has(1, "\n   21:00.0 Acme Rocket ");
	has(1, "1-5 of 25");
	controls_press(&controls, PRESS_END);
	draw_top(&controls, 24);
	has(1, "19-25 of 25");
	controls_press(&controls, PRESS_HOME);
	draw_top(&controls, 6);
	has(1, "1-1 of 25");
}
