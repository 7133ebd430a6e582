// SPDX-License-Identifier: GPL-2.0-only
/*
 * Draws top's screen. From the top down, it has a title, a table of sockets, the list of links
 * (links.c), any notice, a legend of the marks, and the keys. A small screen leaves out what does
 * not fit.
 */
#include <inttypes.h>

#include "help.h"
#include "layout.h"
#include "links.h"
#include "drawing.h"
#include "util/numbers.h"
#include "util/utf8.h"

#define LEAST_WIDTH 30
#define LEAST_HEIGHT 6
#define LEGEND_HEIGHT 10 /* A screen needs this height to get a line for the legend. */
#define AIRY_HEIGHT 28 /* It needs this height to get a blank line below the sockets. */
#define SOCKET_LABEL_WIDTH 8
#define SOCKET_COLUMN_WIDTH 12
#define NOTICE_LINES 3

static const struct socket_column {
	enum figure figure;
	const char *group, *heading, *unit;
} socket_columns[] = {
	{ FIGURE_TO_HOST, "DMA", "to host", "B/s" },
	{ FIGURE_TO_DEVICE, "DMA", "to device", "B/s" },
	{ FIGURE_WRITE_HITS, "DDIO hits", "to host", UNIT_RATIO },
	{ FIGURE_READ_HITS, "DDIO hits", "to device", UNIT_RATIO },
	{ FIGURE_MEMORY_WRITE, "memory", "write", "B/s" },
	{ FIGURE_MEMORY_READ, "memory", "read", "B/s" },
};

/* Writes @item at column @x if all of it fits. Returns the column for the line's next item. */
static int add_item(struct page *page, int y, int x, const char *item, enum style style)
{
	int length = (int)utf8_width(item);

	if (!length || x + length > page->canvas->width)
		return x;
	return canvas_write(page->canvas, y, x, length, item, style) + 2;
}

/* Returns @before followed by a duration. The result lasts until drawing->text is next used. */
static const char *duration(struct page *page, const char *before, uint64_t ns)
{
	page->text.length = 0;
	text_add(&page->text, before);
	text_duration(&page->text, ns);
	return text_string(&page->text);
}

static void draw_title(struct page *page)
{
	const struct controls *controls = page->controls;
	const struct top_model *model = page->model;
	int x = add_item(page, 0, 0, "pcmctl top", STYLE_STRONG);

	if (controls->paused)
		x = add_item(page, 0, x, "PAUSED", STYLE_ALARM);
	x = add_item(page, 0, x, duration(page, "every ", controls->interval_ns), STYLE_PLAIN);
	if (model->flags & PCMON_SAMPLE_SLOWED)
		x = add_item(page, 0, x, duration(page, "slowed to ", model->span_ns),
			     STYLE_WARNING);
	page->text.length = 0;
	if (model->lost)
		text_printf(&page->text, "%" PRIu64 " samples lost", model->lost);
	x = add_item(page, 0, x, text_string(&page->text), STYLE_WARNING);
	page->text.length = 0;
	text_printf(&page->text, "sorted by %s", order_names[controls->order]);
	x = add_item(page, 0, x, text_string(&page->text), STYLE_PLAIN);
	add_item(page, 0, x, model->machine, STYLE_FAINT);
}

static void draw_socket(struct page *page, int y, int first_column, const struct top_socket *socket)
{
	struct cell lacking = { .present = true };
	int x = SOCKET_LABEL_WIDTH;

	pcmon_value_degrade(&lacking.value, PCMON_STATUS_UNAVAILABLE, "this CPU cannot count it");
	page->text.length = 0;
	if (socket->socket == NO_SOCKET)
		text_add(&page->text, "all");
	else
		text_printf(&page->text, "S%d", socket->socket);
	canvas_write(page->canvas, y, 0, x, text_string(&page->text), STYLE_STRONG);
	for (size_t i = first_column; i < ARRAY_SIZE(socket_columns); i++) {
		const struct cell *cell = &socket->figures[socket_columns[i].figure];

		if (x + SOCKET_COLUMN_WIDTH > page->canvas->width)
			break;
		page_value(page, y, x, SOCKET_COLUMN_WIDTH, cell->present ? cell : &lacking,
			   socket_columns[i].unit);
		x += SOCKET_COLUMN_WIDTH;
	}
}

/*
 * Draws the table of sockets from line @y on, and returns the line after it. The table takes less
 * than half of the screen. If the sockets do not fit in that, only their sum is shown.
 */
static int draw_sockets(struct page *page, int y)
{
	const struct top_model *model = page->model;
	struct canvas *canvas = page->canvas;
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

		page_heading(page, y, x, SOCKET_COLUMN_WIDTH, socket_columns[first + i].group);
		page_heading(page, y + 1, x, SOCKET_COLUMN_WIDTH,
			     socket_columns[first + i].heading);
	}
	y += 2;
	for (int i = 0; i < count && count <= room; i++)
		draw_socket(page, y++, first, &model->sockets[i]);
	if (count > 1 && count != room)
		draw_socket(page, y++, first, &model->sum);
	return y + (canvas->height >= AIRY_HEIGHT);
}

/* Draws the legend, which names each mark that is on the screen. The help gives their reasons. */
static void draw_legend(struct page *page, int y)
{
	const struct table *marks = &page->marks;
	int x = 0;

	for (size_t i = 0; i < marks->note_count; i++) {
		size_t first = 0;

		while (marks->notes[first].word != marks->notes[i].word)
			first++;
		if (first < i)
			continue;
		page->text.length = 0;
		text_printf(&page->text, "%s %s", marks->notes[i].mark, marks->notes[i].word);
		x = add_item(page, y, x, text_string(&page->text), STYLE_FAINT);
	}
	for (size_t bit = 0; row_flag_texts[bit].name; bit++) {
		page->text.length = 0;
		if (marks->row_flags >> bit & 1)
			text_printf(&page->text, "* %s", row_flag_texts[bit].name);
		x = add_item(page, y, x, text_string(&page->text), STYLE_WARNING);
	}
	if (x)
		add_item(page, y, x, "(h says why)", STYLE_FAINT);
}

/* Draws @notice on the lines just above @bottom, and returns the first of those lines. */
static int draw_notice(struct page *page, int bottom, const char *notice)
{
	char *lines[NOTICE_LINES], *rest;
	int count = 0;

	page->text.length = 0;
	text_wrap(&page->text, notice, 0, 0, page->canvas->width);
	text_string(&page->text);
	rest = page->text.data;
	while (count < NOTICE_LINES && count < page->canvas->height / 8 && *rest)
		lines[count++] = strsep(&rest, "\n");
	for (int i = 0; i < count; i++)
		canvas_write(page->canvas, bottom - count + i, 0, page->canvas->width, lines[i],
			     STYLE_WARNING);
	return bottom - count;
}

static void draw_keys(struct page *page, int y)
{
	const struct controls *controls = page->controls;
	const struct scroll *scroll = controls->help ? &controls->help_lines : &controls->links;
	const char *const keys[][2] = {
		{ "q", "quit" },       { "h", controls->help ? "back" : "help" },
		{ "s", "sort" },       { "p", controls->paused ? "resume" : "pause" },
		{ "+ -", "interval" }, { "j k", "scroll" },
	};
	int x = 0, end = page->canvas->width;

	page->text.length = 0;
	if (scroll->page && scroll->page < scroll->count)
		text_printf(&page->text, " %d-%d of %d", scroll->first + 1,
			    scroll->first + scroll->page, scroll->count);
	end -= (int)page->text.length;
	add_item(page, y, end, text_string(&page->text), STYLE_STRONG);
	for (size_t i = 0; i < ARRAY_SIZE(keys); i++) {
		if (x + (int)(strlen(keys[i][0]) + 1 + strlen(keys[i][1])) > end)
			break;
		x = add_item(page, y, x, keys[i][0], STYLE_STRONG) - 1;
		x = add_item(page, y, x, keys[i][1], STYLE_FAINT);
	}
}

static void draw_page(struct page *page, const char *notice)
{
	struct canvas *canvas = page->canvas;
	int keys = canvas->height - 1, legend = keys - (canvas->height >= LEGEND_HEIGHT);
	int bottom = notice ? draw_notice(page, legend, notice) : legend;

	draw_links(page, draw_sockets(page, 1), bottom);
	if (page->controls->help) {
		/* The figures were drawn only to collect their marks, which the help explains. */
		canvas_reset(canvas, canvas->width, canvas->height);
		draw_help(page, 1, keys);
	} else if (legend < keys) {
		draw_legend(page, legend);
	}
	draw_title(page);
	draw_keys(page, keys);
}

void layout_draw(struct canvas *canvas, struct top_model *model, struct controls *controls,
		 const char *notice)
{
	struct page page = { .canvas = canvas, .model = model, .controls = controls };

	page.marks.text = &page.text;
	top_model_sort(model, controls->order);
	if (canvas->width < LEAST_WIDTH || canvas->height < LEAST_HEIGHT)
		canvas_write(canvas, 0, 0, canvas->width, "Too small; q quits", STYLE_PLAIN);
	else
		draw_page(&page, notice);
	text_free(&page.text);
	text_free(&page.marks.cell);
}
