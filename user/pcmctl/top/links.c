// SPDX-License-Identifier: GPL-2.0-only
/*
 * Draws top's list of links. Each link has a line for each direction. Below those come the devices
 * behind its port, if there are several.
 */
#include <math.h>

#include "links.h"
#include "util/utf8.h"

#define NEARLY_FULL 0.8 /* From this share of its capacity, a link is drawn as an alarm. */
#define MIN_NAME_WIDTH 11
#define DIRECTION_WIDTH 7
#define RATE_WIDTH 12 /* Room for " ?12.5 GB/s~". */
#define USE_WIDTH 8 /* Room for "?100.0%~". */
#define IOTLB_WIDTH 10
#define DEVICE_INDENT 3

/* The columns of the list, from left to right. */
enum column {
	NAME,
	DIRECTION,
	RATE,
	BAR,
	USE,
	HISTORY,
	IOTLB,
	COLUMNS,
};

/**
 * struct link_columns - the horizontal layout of the list
 * @x: Where each column starts.
 * @width: Its width, or 0 if it is left out. The widths of NAME, BAR and HISTORY include a space.
 */
struct link_columns {
	int x[COLUMNS], width[COLUMNS];
};

static bool any_link_has(const struct top_model *model, enum figure figure)
{
	for (size_t i = 0; i < model->shown_count; i++)
		if (model->links[i].figures[figure].present)
			return true;
	return false;
}

/*
 * Divides @room among the columns. The allotments are granted in order, until one does not fit.
 * What is left then goes evenly to the columns that can grow.
 */
static struct link_columns lay_out_columns(const struct top_model *model, int room)
{
	bool use = any_link_has(model, FIGURE_USE_TO_HOST);
	const struct {
		enum column column;
		int width;
	} allotments[] = {
		{ .column = NAME, .width = MIN_NAME_WIDTH },
		{ .column = DIRECTION, .width = DIRECTION_WIDTH },
		{ .column = RATE, .width = RATE_WIDTH },
		{ .column = USE, .width = use ? USE_WIDTH : 0 },
		{ .column = BAR, .width = use ? 9 : 0 },
		{ .column = NAME, .width = 8 },
		{ .column = HISTORY, .width = 9 },
		{ .column = IOTLB,
		  .width = any_link_has(model, FIGURE_IOTLB_MISSES) ? IOTLB_WIDTH : 0 },
		{ .column = NAME, .width = 6 },
	};
	static const int max_widths[COLUMNS] = {
		[NAME] = 56, [BAR] = 51, [HISTORY] = HISTORY_LENGTH + 1
	};
	struct link_columns columns = { 0 };

	for (size_t i = 0; i < ARRAY_SIZE(allotments) && allotments[i].width <= room; i++) {
		columns.width[allotments[i].column] += allotments[i].width;
		room -= allotments[i].width;
	}
	for (int step = 0, steps = room * COLUMNS; room && step < steps; step++) {
		int *width = &columns.width[step % COLUMNS];

		if (*width && *width < max_widths[step % COLUMNS]) {
			++*width;
			room--;
		}
	}
	for (int column = 1; column < COLUMNS; column++)
		columns.x[column] = columns.x[column - 1] + columns.width[column - 1];
	return columns;
}

static void draw_headings(struct drawing *drawing, const struct link_columns *columns, int y)
{
	static const struct {
		const char *lines[2];
		bool right_aligned;
	} headings[COLUMNS] = {
		[NAME] = { .lines = { "Per link", "and its place" } },
		[RATE] = { .lines = { "DMA", "bytes" }, .right_aligned = true },
		[BAR] = { .lines = { " link use", " of capacity" } },
		[HISTORY] = { .lines = { " history", "" } },
		[IOTLB] = { .lines = { "IOTLB", "misses/s" }, .right_aligned = true },
	};

	for (int line = 0; line < 2; line++) {
		canvas_fill(drawing->canvas, y + line, 0, drawing->canvas->width, L' ',
			    STYLE_HEADING);
		for (int column = 0; column < COLUMNS; column++) {
			const char *heading = headings[column].lines[line];

			if (!columns->width[column] || !heading)
				continue;
			if (headings[column].right_aligned)
				draw_heading(drawing, y + line, columns->x[column],
					     columns->width[column], heading);
			else
				canvas_write(drawing->canvas, y + line, columns->x[column],
					     columns->width[column] + DIRECTION_WIDTH, heading,
					     STYLE_HEADING);
		}
	}
}

/*
 * Adds a word to a link's second line, unless it would pass @end. Returns the next word's column.
 */
static int add_detail(struct drawing *drawing, int y, int x, int end, const char *word,
		      enum style style)
{
	if (!*word || x + (int)utf8_width(word) > end)
		return x;
	return canvas_write(drawing->canvas, y, x, end - x, word, style) + 1;
}

static void draw_names(struct drawing *drawing, const struct top_link *link, int y, int room)
{
	uint32_t flags = marked_flags(link->flags);
	struct text *text = &drawing->text;
	int x;

	canvas_write(drawing->canvas, y++, 0, room, link->devices, STYLE_STRONG);
	drawing->marks.row_flags |= flags;
	canvas_write(drawing->canvas, y, 0, 1, flags ? "*" : "", STYLE_WARNING);
	text->length = 0;
	text_printf(text, "S%d%s%s", link->socket, *link->stack ? " " : "", link->stack);
	x = canvas_write(drawing->canvas, y, 1, room - 1, text_string(text), STYLE_FAINT) + 1;
	text->length = 0;
	if (link->link.width)
		text_link(text, link->link.speed, link->link.width);
	x = add_detail(drawing, y, x, room, text_string(text), flags ? STYLE_WARNING : STYLE_FAINT);
	for (size_t bit = 0; row_flag_texts[bit].name; bit++)
		if (flags >> bit & 1)
			x = add_detail(drawing, y, x, room, row_flag_texts[bit].name,
				       STYLE_WARNING);
	add_detail(drawing, y, x, room, link->port, STYLE_FAINT);
}

static enum style share_style(double share, enum direction direction)
{
	if (share >= NEARLY_FULL)
		return STYLE_ALARM;
	return direction == TO_HOST ? STYLE_TO_HOST : STYLE_TO_DEVICE;
}

/*
 * Draws the latest @length samples, with the newest on the right. Full height is the link's
 * capacity. If that is unknown, it is the highest rate among those samples, in either direction.
 */
static void draw_history(struct drawing *drawing, const struct top_link *link,
			 enum direction direction, int y, int x, int length)
{
	bool absolute = link->link.capacity > 0;
	double full = 1;

	for (int age = 0; age < length && !absolute; age++)
		for (int either = 0; either < DIRECTIONS; either++)
			if (link->history[either][age] > full)
				full = link->history[either][age];
	for (int age = 0; age < length; age++) {
		double share = link->history[direction][age] / full;

		canvas_level(drawing->canvas, y, x + length - 1 - age, share,
			     share_style(absolute ? share : 0, direction));
	}
}

static void draw_direction(struct drawing *drawing, const struct link_columns *columns,
			   const struct top_link *link, enum direction direction, int y)
{
	const struct cell *use = &link->figures[FIGURE_USE_TO_HOST + direction];

	canvas_write(drawing->canvas, y, columns->x[DIRECTION], DIRECTION_WIDTH,
		     direction == TO_HOST ? "to host" : "to dev", share_style(0, direction));
	draw_value(drawing, y, columns->x[RATE], RATE_WIDTH,
		   &link->figures[FIGURE_TO_HOST + direction], "B/s");
	if (columns->width[BAR] && use->present && !isnan(use->value.value))
		canvas_bar(drawing->canvas, y, columns->x[BAR] + 1, columns->width[BAR] - 1,
			   use->value.value, share_style(use->value.value, direction));
	if (columns->width[USE])
		draw_value(drawing, y, columns->x[USE], USE_WIDTH, use, UNIT_RATIO);
	draw_history(drawing, link, direction, y, columns->x[HISTORY] + 1,
		     columns->width[HISTORY] - 1);
}

static void draw_link(struct drawing *drawing, const struct link_columns *columns,
		      const struct top_link *link, int y)
{
	draw_names(drawing, link, y, columns->width[NAME] - 1);
	for (int direction = 0; direction < DIRECTIONS; direction++)
		draw_direction(drawing, columns, link, direction, y + direction);
	if (!columns->width[IOTLB] || !link->figures[FIGURE_IOTLB_MISSES].present)
		return;
	draw_value(drawing, y, columns->x[IOTLB], IOTLB_WIDTH, &link->figures[FIGURE_IOTLB_MISSES],
		   "");
	drawing->text.length = 0;
	text_printf(&drawing->text, "of %s",
		    utf8_width(link->stack) > strlen("stack") ? "stack" : link->stack);
	canvas_write(drawing->canvas, y + 1,
		     columns->x[IOTLB] + IOTLB_WIDTH - 1 -
			     (int)utf8_width(text_string(&drawing->text)),
		     IOTLB_WIDTH, text_string(&drawing->text), STYLE_FAINT);
}

/* Draws a device's label, with a mark and its link if that is weak. Returns the next column. */
static int draw_device(struct drawing *drawing, const struct top_device *device, int y, int x)
{
	struct canvas *canvas = drawing->canvas;

	if (!*device->weak_link)
		return canvas_write(canvas, y, x, canvas->width - x, device->label, STYLE_PLAIN);
	drawing->text.length = 0;
	text_printf(&drawing->text, "*%s at %s", device->label, device->weak_link);
	return canvas_write(canvas, y, x, canvas->width - x, text_string(&drawing->text),
			    STYLE_WARNING);
}

/* Names the devices behind a port on one line, and counts those for which there is no room. */
static void draw_device_list(struct drawing *drawing, const struct top_link *link, int y)
{
	struct canvas *canvas = drawing->canvas;
	int x = draw_device(drawing, link->behind, y, DEVICE_INDENT);

	for (size_t i = 1; i < link->behind_count; i++) {
		const struct top_device *device = &link->behind[i];
		size_t needed = strlen(", ") + utf8_width(device->label);

		needed += *device->weak_link ? strlen("* at ") + strlen(device->weak_link) : 0;
		needed += i + 1 < link->behind_count ? strlen(" +99") : 0;
		if (x + (int)needed > canvas->width) {
			drawing->text.length = 0;
			text_printf(&drawing->text, "+%zu", link->behind_count - i);
			add_detail(drawing, y, x + 1, canvas->width, text_string(&drawing->text),
				   STYLE_FAINT);
			return;
		}
		x = canvas_write(canvas, y, x, canvas->width - x, ", ", STYLE_PLAIN);
		x = draw_device(drawing, device, y, x);
	}
}

/* Draws the devices behind a port on the lines from @y up to @bottom. */
static void draw_devices(struct drawing *drawing, const struct top_link *link, int y, int bottom)
{
	if (!drawing->controls->devices) {
		if (link->behind_count && y < bottom)
			draw_device_list(drawing, link, y);
		return;
	}
	for (size_t i = 0; i < link->behind_count && y < bottom; i++, y++) {
		int x = draw_device(drawing, &link->behind[i], y, DEVICE_INDENT);

		canvas_write(drawing->canvas, y, x, drawing->canvas->width - x,
			     link->behind[i].description, STYLE_FAINT);
	}
}

/* The lines that a link takes. Devices that would not fit in @room even then are left out. */
static int link_height(const struct drawing *drawing, int link, int room)
{
	int devices = (int)drawing->model->links[link].behind_count;
	int height = DIRECTIONS + (drawing->controls->devices ? devices : devices > 0);

	return height > room && room >= DIRECTIONS ? room : height;
}

/* Counts the links that fit in @room lines, going from @link in steps of 1 or -1. */
static int count_fitting(const struct drawing *drawing, int link, int step, int room)
{
	int count = 0, used = 0;

	for (; link >= 0 && link < (int)drawing->model->shown_count; link += step, count++) {
		used += link_height(drawing, link, room);
		if (used > room)
			break;
	}
	return count;
}

void draw_links(struct drawing *drawing, int top, int bottom)
{
	const struct top_model *model = drawing->model;
	struct scroll *scroll = &drawing->controls->links;
	struct link_columns columns = lay_out_columns(model, drawing->canvas->width);
	int count = (int)model->shown_count, room;

	if (model->shown_count)
		draw_headings(drawing, &columns, top);
	else
		canvas_write(drawing->canvas, top + 1, 0, drawing->canvas->width,
			     model->sampled ? "There is no link that could be counted." :
					      "Waiting for the first sample.",
			     STYLE_PLAIN);
	top += 2;
	room = bottom - top;
	/* The links differ in height, so the last page and the current one are counted apart. */
	scroll_fit(scroll, count_fitting(drawing, count - 1, -1, room), count);
	scroll->page = count_fitting(drawing, scroll->first, 1, room);
	for (int i = scroll->first; i < scroll->first + scroll->page; i++) {
		draw_link(drawing, &columns, &model->links[i], top);
		draw_devices(drawing, &model->links[i], top + DIRECTIONS, bottom);
		top += link_height(drawing, i, room);
	}
}
