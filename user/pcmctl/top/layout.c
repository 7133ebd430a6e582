// SPDX-License-Identifier: GPL-2.0-only
/*
 * Draws top's screen. From the top down, it has a title, any problems, a table of sockets, the list
 * of links (links.c), any notice, a legend of the marks, and the keys. A small screen leaves out
 * what does not fit.
 */
#include <inttypes.h>

#include "drawing.h"
#include "help.h"
#include "layout.h"
#include "links.h"
#include "util/numbers.h"
#include "util/utf8.h"

#define MIN_WIDTH 30
#define MIN_HEIGHT 6
#define MIN_HEIGHT_FOR_LEGEND 10 /* A screen needs this height to get a line for the legend. */
#define MIN_HEIGHT_FOR_SPACING 28 /* From this height, a blank line follows the sockets. */
#define SOCKET_LABEL_WIDTH 8
#define SOCKET_COLUMN_WIDTH 12
#define NOTICE_LINES 3
#define LINES_A_PROBLEM 10 /* A screen gets a line for a problem for every this many lines. */

static const struct socket_column {
	enum figure figure;
	const char *group, *heading, *unit;
} socket_columns[] = {
	{ .figure = FIGURE_TO_HOST, .group = "DMA", .heading = "to host", .unit = "B/s" },
	{ .figure = FIGURE_TO_DEVICE, .group = "DMA", .heading = "to device", .unit = "B/s" },
	{ .figure = FIGURE_WRITE_HITS,
	  .group = "DDIO hits",
	  .heading = "to host",
	  .unit = UNIT_RATIO },
	{ .figure = FIGURE_READ_HITS,
	  .group = "DDIO hits",
	  .heading = "to device",
	  .unit = UNIT_RATIO },
	{ .figure = FIGURE_MEMORY_WRITE, .group = "memory", .heading = "write", .unit = "B/s" },
	{ .figure = FIGURE_MEMORY_READ, .group = "memory", .heading = "read", .unit = "B/s" },
};

/* Writes @item at column @x if all of it fits. Returns the column for the line's next item. */
static int add_item(struct drawing *drawing, int y, int x, const char *item, enum style style)
{
	int length = (int)utf8_width(item);

	if (!length || x + length > drawing->canvas->width)
		return x;
	return canvas_write(drawing->canvas, y, x, length, item, style) + 2;
}

/* Returns @before followed by a duration. The result lasts until drawing->text is next used. */
static const char *format_duration(struct drawing *drawing, const char *before, uint64_t ns)
{
	drawing->text.length = 0;
	text_add(&drawing->text, before);
	text_duration(&drawing->text, ns);
	return text_string(&drawing->text);
}

static void draw_title(struct drawing *drawing)
{
	const struct controls *controls = drawing->controls;
	const struct top_model *model = drawing->model;
	int x = add_item(drawing, 0, 0, "pcmctl top", STYLE_STRONG);

	if (controls->paused)
		x = add_item(drawing, 0, x, "PAUSED", STYLE_ALARM);
	x = add_item(drawing, 0, x, format_duration(drawing, "every ", controls->interval_ns),
		     STYLE_PLAIN);
	if (model->flags & PCMON_SAMPLE_SLOWED)
		x = add_item(drawing, 0, x, format_duration(drawing, "slowed to ", model->span_ns),
			     STYLE_WARNING);
	drawing->text.length = 0;
	if (model->lost)
		text_printf(&drawing->text, "%" PRIu64 " samples lost", model->lost);
	x = add_item(drawing, 0, x, text_string(&drawing->text), STYLE_WARNING);
	drawing->text.length = 0;
	text_printf(&drawing->text, "sorted by %s", order_names[controls->order]);
	x = add_item(drawing, 0, x, text_string(&drawing->text), STYLE_PLAIN);
	drawing->text.length = 0;
	if (model->backend)
		text_printf(&drawing->text, "via %s", model->backend);
	x = add_item(drawing, 0, x, text_string(&drawing->text), STYLE_FAINT);
	add_item(drawing, 0, x, model->machine, STYLE_FAINT);
}

/* Draws the problems that still hold from line @y on, and returns the line after them. */
static int draw_problems(struct drawing *drawing, int y)
{
	const struct findings *findings = &drawing->model->findings;
	struct canvas *canvas = drawing->canvas;
	int last = y + canvas->height / LINES_A_PROBLEM - 1, left = 0;

	for (size_t i = 0; i < findings->count; i++)
		left += findings->items[i].is_current &&
			findings->items[i].severity == SEVERITY_PROBLEM;
	for (const struct finding *finding = findings->items; left && y <= last; finding++) {
		int room = canvas->width;

		if (!finding->is_current)
			continue;
		drawing->text.length = 0;
		if (--left && y == last)
			text_printf(&drawing->text, " +%d more", left);
		room -= (int)drawing->text.length;
		add_item(drawing, y, room, text_string(&drawing->text), STYLE_STRONG);
		canvas_write(canvas, y++, 0, room, finding->summary, STYLE_ALARM);
	}
	return y;
}

static void draw_socket(struct drawing *drawing, int y, int first_column,
			const struct top_socket *socket)
{
	struct cell unsupported = { .present = true };
	int x = SOCKET_LABEL_WIDTH;

	pcmon_value_degrade(&unsupported.value, PCMON_STATUS_UNAVAILABLE,
			    "this CPU cannot count it");
	drawing->text.length = 0;
	if (socket->socket == NO_SOCKET)
		text_add(&drawing->text, "all");
	else
		text_printf(&drawing->text, "S%d", socket->socket);
	canvas_write(drawing->canvas, y, 0, x, text_string(&drawing->text), STYLE_STRONG);
	for (size_t i = first_column; i < ARRAY_SIZE(socket_columns); i++) {
		const struct cell *cell = &socket->figures[socket_columns[i].figure];

		if (x + SOCKET_COLUMN_WIDTH > drawing->canvas->width)
			break;
		draw_value(drawing, y, x, SOCKET_COLUMN_WIDTH, cell->present ? cell : &unsupported,
			   socket_columns[i].unit);
		x += SOCKET_COLUMN_WIDTH;
	}
}

/*
 * Draws the table of sockets from line @y on, and returns the line after it. The table takes less
 * than half of the screen. If the sockets do not fit in that, only their sum is shown.
 */
static int draw_sockets(struct drawing *drawing, int y)
{
	const struct top_model *model = drawing->model;
	struct canvas *canvas = drawing->canvas;
	int room = canvas->height / 2 - 4, count = (int)model->socket_count;
	int fitting = (canvas->width - SOCKET_LABEL_WIDTH) / SOCKET_COLUMN_WIDTH;
	/*
	 * The DMA columns are the first to be left out, because the links show DMA too. Under
	 * --device, the sockets have no DMA figures at all.
	 */
	bool dma = fitting >= (int)ARRAY_SIZE(socket_columns) && count &&
		   model->sockets[0].figures[FIGURE_TO_HOST].present;
	int first = dma ? 0 : DIRECTIONS;

	if (!count || room < 1)
		return y;
	for (int line = y; line < y + 2; line++)
		canvas_fill(canvas, line, 0, canvas->width, L' ', STYLE_HEADING);
	canvas_write(canvas, y, 0, canvas->width, "Per", STYLE_HEADING);
	canvas_write(canvas, y + 1, 0, canvas->width, "socket", STYLE_HEADING);
	for (int i = 0; i < fitting && first + i < (int)ARRAY_SIZE(socket_columns); i++) {
		int x = SOCKET_LABEL_WIDTH + i * SOCKET_COLUMN_WIDTH;

		draw_heading(drawing, y, x, SOCKET_COLUMN_WIDTH, socket_columns[first + i].group);
		draw_heading(drawing, y + 1, x, SOCKET_COLUMN_WIDTH,
			     socket_columns[first + i].heading);
	}
	y += 2;
	for (int i = 0; i < count && count <= room; i++)
		draw_socket(drawing, y++, first, &model->sockets[i]);
	if (count > 1 && count != room)
		draw_socket(drawing, y++, first, &model->sum);
	return y + (canvas->height >= MIN_HEIGHT_FOR_SPACING);
}

/* Draws the legend, which names each mark that is on the screen. The help gives their reasons. */
static void draw_legend(struct drawing *drawing, int y)
{
	const struct marks *marks = &drawing->marks;
	int x = 0;

	for (size_t i = 0; i < marks->note_count; i++) {
		drawing->text.length = 0;
		text_printf(&drawing->text, "%s %s", marks->notes[i].mark, marks->notes[i].word);
		x = add_item(drawing, y, x, text_string(&drawing->text), STYLE_FAINT);
	}
	drawing->text.length = 0;
	marks_add_flag_names(marks, &drawing->text);
	x = add_item(drawing, y, x, text_string(&drawing->text), STYLE_WARNING);
	if (x)
		add_item(drawing, y, x, "(h says why)", STYLE_FAINT);
}

/* Draws @notice on the lines just above @bottom, and returns the first of those lines. */
static int draw_notice(struct drawing *drawing, int bottom, const char *notice)
{
	char *lines[NOTICE_LINES], *rest;
	int count = 0;

	drawing->text.length = 0;
	text_wrap(&drawing->text, notice, 0, 0, drawing->canvas->width);
	text_string(&drawing->text);
	rest = drawing->text.data;
	while (count < NOTICE_LINES && count < drawing->canvas->height / 8 && *rest)
		lines[count++] = strsep(&rest, "\n");
	for (int i = 0; i < count; i++)
		canvas_write(drawing->canvas, bottom - count + i, 0, drawing->canvas->width,
			     lines[i], STYLE_WARNING);
	return bottom - count;
}

static void draw_keys(struct drawing *drawing, int y)
{
	const struct controls *controls = drawing->controls;
	const struct scroll *scroll = controls->help ? &controls->help_lines : &controls->links;
	const struct {
		const char *key, *action;
	} keys[] = {
		{ .key = "q", .action = "quit" },
		{ .key = "h", .action = controls->help ? "back" : "help" },
		{ .key = "s", .action = "sort" },
		{ .key = "p", .action = controls->paused ? "resume" : "pause" },
		{ .key = "+ -", .action = "interval" },
		{ .key = "j k", .action = "scroll" },
		{ .key = "d", .action = "devices" },
	};
	int x = 0, end = drawing->canvas->width;

	drawing->text.length = 0;
	if (scroll->page && scroll->page < scroll->count)
		text_printf(&drawing->text, " %d-%d of %d", scroll->first + 1,
			    scroll->first + scroll->page, scroll->count);
	end -= (int)drawing->text.length;
	add_item(drawing, y, end, text_string(&drawing->text), STYLE_STRONG);
	for (size_t i = 0; i < ARRAY_SIZE(keys); i++) {
		if (x + (int)(strlen(keys[i].key) + 1 + strlen(keys[i].action)) > end)
			break;
		x = add_item(drawing, y, x, keys[i].key, STYLE_STRONG) - 1;
		x = add_item(drawing, y, x, keys[i].action, STYLE_FAINT);
	}
}

static void draw_screen(struct drawing *drawing, const char *notice)
{
	struct canvas *canvas = drawing->canvas;
	int keys = canvas->height - 1, legend = keys - (canvas->height >= MIN_HEIGHT_FOR_LEGEND);
	int bottom = notice ? draw_notice(drawing, legend, notice) : legend;

	draw_links(drawing, draw_sockets(drawing, draw_problems(drawing, 1)), bottom);
	if (drawing->controls->help) {
		/* The figures were drawn only to collect their marks, which the help explains. */
		canvas_reset(canvas, canvas->width, canvas->height);
		draw_help(drawing, 1, keys);
	} else if (legend < keys) {
		draw_legend(drawing, legend);
	}
	draw_title(drawing);
	draw_keys(drawing, keys);
}

void layout_draw(struct canvas *canvas, struct top_model *model, struct controls *controls,
		 const char *notice)
{
	struct drawing drawing = { .canvas = canvas, .model = model, .controls = controls };

	top_model_sort(model, controls->order);
	if (canvas->width < MIN_WIDTH || canvas->height < MIN_HEIGHT)
		canvas_write(canvas, 0, 0, canvas->width, "Too small; q quits", STYLE_PLAIN);
	else
		draw_screen(&drawing, notice);
	text_free(&drawing.text);
	marks_release(&drawing.marks);
}
