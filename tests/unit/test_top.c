// SPDX-License-Identifier: GPL-2.0-only
/* Tests top's model, keys and layout, by drawing made-up frames on a canvas without a terminal. */
#include <criterion/criterion.h>
#include <stdio.h>

#include "top/layout.h"
#include "util/memory.h"

#define GB 1e9

static struct field fields[FIGURES];
static struct frame frame;
static struct row *all, *socket;
static struct top_model model;
static struct controls controls;
static struct canvas canvas;
static struct text screen;

static void set(struct row *row, enum figure figure, double value)
{
	row->cells[figure] = (struct cell){ .present = true, .value = PCMON_VALUE_ZERO };
	row->cells[figure].value.value = value;
}

static struct row *add_row(struct row *parent, const char *scope, const char *name)
{
	struct row *row = frame_add_row(&frame, parent, scope, name);

	row->shown = true;
	set(row, FIGURE_TO_HOST, 0);
	set(row, FIGURE_TO_DEVICE, 0);
	return row;
}

static struct row *add_socket(int number)
{
	struct row *row = add_row(all, "socket", "socket");

	row->socket = number;
	return row;
}

static struct row *add_stack(const char *name)
{
	struct row *row = add_row(socket, "stack", name);

	snprintf(row->stack, sizeof(row->stack), "%s", name);
	return row;
}

static void load(struct row *port, double to_host, double to_device)
{
	set(port, FIGURE_TO_HOST, to_host);
	set(port, FIGURE_TO_DEVICE, to_device);
	set(port, FIGURE_USE_TO_HOST, to_host / port->link.capacity);
	set(port, FIGURE_USE_TO_DEVICE, to_device / port->link.capacity);
}

static struct row *add_port(struct row *stack, const char *name, double capacity)
{
	struct row *row = add_row(stack, "port", name);

	snprintf(row->port, sizeof(row->port), "%s", name);
	row->link = (struct link){ .speed = 16000, .width = 16, .capacity = capacity };
	load(row, 0, 0);
	return row;
}

static void make_unavailable(struct row *port)
{
	for (int figure = 0; figure <= FIGURE_USE_TO_DEVICE; figure++)
		pcmon_value_degrade(&port->cells[figure].value, PCMON_STATUS_UNAVAILABLE, "held");
}

static void set_up(void)
{
	for (int i = 0; i < FIGURES; i++)
		fields[i].name = figure_metrics[i].metric;
	frame = (struct frame){ .machine = "Xeon", .fields = fields, .field_count = FIGURES };
	all = add_row(NULL, "system", "system");
	socket = add_socket(0);
	controls.interval_ns = NS_PER_S;
}

static void tear_down(void)
{
	frame_clear(&frame);
	top_model_release(&model);
	canvas_release(&canvas);
	text_free(&screen);
}

TestSuite(top, .init = set_up, .fini = tear_down);

static const char *draw(int width, int height)
{
	canvas_reset(&canvas, width, height);
	layout_draw(&canvas, &model, &controls, NULL);
	screen.length = 0;
	for (int i = 0; i < width * height; i++) {
		cr_assert_lt(canvas.glyphs[i].character, 127);
		text_char(&screen, (char)canvas.glyphs[i].character);
		if (i % width == width - 1)
			text_char(&screen, '\n');
	}
	return text_string(&screen);
}

static void shows(const char *expected)
{
	cr_assert(strstr(draw(80, 24), expected), "no '%s' in\n%s", expected, screen.data);
}

static const char *ranking(enum order order)
{
	top_model_sort(&model, order);
	screen.length = 0;
	for (size_t i = 0; i < model.shown_count; i++)
		text_add(&screen, model.links[i].name);
	return text_string(&screen);
}

Test(top, each_order_ranks_the_unknown_below_the_idle)
{
	struct row *first = add_stack("x"), *second = add_stack("y");

	make_unavailable(add_port(first, "u", 8 * GB));
	add_port(first, "i", 8 * GB);
	load(add_port(first, "a", 30 * GB), 9 * GB, 0);
	load(add_port(second, "b", 2 * GB), 0, 1.9 * GB);
	load(add_port(second, "c", 30 * GB), 6 * GB, 6 * GB);
	set(add_stack("d"), FIGURE_TO_HOST, 1 * GB);
	set(first, FIGURE_IOTLB_MISSES, 1);
	set(second, FIGURE_IOTLB_MISSES, 2);
	top_model_take(&model, &frame);
	cr_assert_str_eq(ranking(ORDER_USE), "bacdiu");
	cr_assert_str_eq(ranking(ORDER_BYTES), "cabdiu");
	cr_assert_str_eq(ranking(ORDER_TO_HOST), "acdbiu");
	cr_assert_str_eq(ranking(ORDER_TO_DEVICE), "cbadiu");
	cr_assert_str_eq(ranking(ORDER_IOTLB_MISSES), "cbaiud");
	cr_assert_str_eq(ranking(ORDER_LOCATION), "uiabcd");
}

Test(top, history_follows_its_link_and_keeps_gaps_apart_from_zero)
{
	struct row *stack = add_stack("x"), *port = add_port(stack, "a", 8 * GB);

	load(port, 8 * GB, 0);
	top_model_take(&model, &frame);
	load(add_port(stack, "b", 8 * GB), 7 * GB, 0);
	load(port, 4 * GB, 0);
	top_model_take(&model, &frame);
	cr_assert_str_eq(ranking(ORDER_USE), "ba");
	make_unavailable(port);
	top_model_take(&model, &frame);
	load(port, 0, 0);
	top_model_take(&model, &frame);
	top_model_interrupt(&model);
	load(port, 1, 0);
	top_model_take(&model, &frame);
	shows("  #= _ .");
	shows("   %%% %");
}

Test(top, bars_are_shares_of_the_capacity)
{
	static const struct {
		double share;
		const char *bar;
	} cases[] = { { 0, "...." }, { 1e-9, "#..." }, { 0.5, "##.." }, { 1e30, "####" } };

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		canvas_reset(&canvas, 4, 1);
		canvas_bar(&canvas, 0, 0, 4, cases[i].share, STYLE_PLAIN);
		for (int x = 0; x < 4; x++)
			cr_assert_eq(canvas.glyphs[x].character, cases[i].bar[x]);
	}
}

Test(top, marks_are_those_of_watch_and_the_help_gives_their_reasons)
{
	struct row *stack = add_stack("x"), *port = add_port(stack, "a", 8 * GB);

	load(port, 2 * GB, 3 * GB);
	port->flags = ROW_LINK_DEGRADED;
	pcmon_value_degrade(&port->cells[FIGURE_TO_HOST].value, PCMON_STATUS_ESTIMATED, "turns");
	pcmon_value_degrade(&port->cells[FIGURE_TO_DEVICE].value, PCMON_STATUS_DISTURBED, "rival");
	make_unavailable(add_port(stack, "b", 8 * GB));
	top_model_take(&model, &frame);
	shows("to host  2.00 GB/s~ ##");
	shows("to dev   3.00 GB/s! ##");
	shows("to host        n/a    ");
	shows("*S0 x Gen4 x16 degraded");
	shows("~ estimated  ! disturbed  * degraded");
	controls_press(&controls, '?');
	shows("disturbed: rival");
	shows("or: held");
}

Test(top, models_lose_what_tells_nothing)
{
	static const char *const names[][2] = {
		{ "Acme Corporation X1 [Rocket 9]", "eth0 Acme Rocket 9" },
		{ "Acme, Inc. [AC/ME] Anvil", "eth0 Acme [AC/ME] Anvil" },
		{ "Device 1234:5678", "eth0 Device 1234:5678" },
	};
	struct row *port = add_port(add_stack("x"), "a", GB);

	port->devices = allocate(1, sizeof(struct device));
	port->device_count = 1;
	port->devices->kernel_names = strdup("eth0");
	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		free(port->devices->name);
		port->devices->name = strdup(names[i][0]);
		top_model_take(&model, &frame);
		cr_assert_str_eq(model.links[0].devices, names[i][1]);
	}
}

static void fill_eight_sockets(void)
{
	for (int number = 0; number < 8; number++) {
		struct row *stack;

		socket = number ? add_socket(number) : socket;
		stack = add_stack("x");
		set(stack, FIGURE_IOTLB_MISSES, 1e6);
		load(add_port(stack, "a", 8 * GB), number * GB, 0);
		load(add_port(stack, "b", 8 * GB), 0, number * GB);
	}
	top_model_take(&model, &frame);
}

Test(top, many_sockets_leave_room_for_the_links_which_scroll)
{
	fill_eight_sockets();
	shows("1-4 of 16");
	cr_assert(strstr(draw(80, 20), "\nall ") && !strstr(screen.data, "\nS7 "));
	cr_assert(strstr(screen.data, "1-6 of 16"));
	controls_press(&controls, PRESS_END);
	controls_press(&controls, PRESS_DOWN);
	controls_press(&controls, PRESS_UP);
	cr_assert(strstr(draw(80, 20), "10-15 of 16"));
	draw(80, 60);
	cr_assert_eq(controls.links.first, 0);
}

Test(top, every_size_is_drawn_within_its_edges)
{
	fill_eight_sockets();
	for (int width = 0; width < 400; width += width < 84 ? 1 : 45) {
		for (int height = 0; height < 30; height += height < 11 ? 1 : 6) {
			controls.help = true;
			canvas_reset(&canvas, width, height);
			layout_draw(&canvas, &model, &controls, "a notice that is wider than some");
			controls.help = false;
			cr_assert_eq(!!strstr(draw(width, height), "to host  7.00 GB/s"),
				     width >= 30 && height >= 6, "at %dx%d:\n%s", width, height,
				     screen.data);
		}
	}
}

Test(top, the_interval_steps_from_any_value_and_stops_at_the_ends)
{
	controls.interval_ns = 300 * NS_PER_MS;
	controls_press(&controls, '+');
	cr_assert_eq(controls.interval_ns, 500 * NS_PER_MS);
	for (int i = 0; i < 20; i++)
		controls_press(&controls, '-');
	cr_assert_eq(controls.interval_ns, TOP_MIN_INTERVAL_NS);
	for (int i = 0; i < 20; i++)
		controls_press(&controls, '+');
	cr_assert_eq(controls.interval_ns, 60 * NS_PER_S);
}

Test(canvas, a_wide_character_takes_two_columns_and_is_never_halved)
{
	static const wchar_t expected[] = { L'解', 0, L'.', L'.', L'.', L' ' };
	struct canvas line = { 0 };

	canvas_reset(&line, ARRAY_SIZE(expected), 1);
	cr_assert_eq(canvas_write(&line, 0, 0, 5, "解析发送", STYLE_PLAIN), 5);
	for (size_t i = 0; i < ARRAY_SIZE(expected); i++)
		cr_assert_eq(line.glyphs[i].character, expected[i], "column %zu", i);
	canvas_release(&line);
}
