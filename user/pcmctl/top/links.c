// SPDX-License-Identifier: GPL-2.0-only
/* Draws top's list of links. Each link has two lines, one for each direction. */
#include <math.h>

#include "links.h"

#define NEARLY_FULL 0.8
#define LEAST_NAME_WIDTH 11
#define WAY_WIDTH 7
#define RATE_WIDTH 12 /* Room for " ?12.5 GB/s~". */
#define USE_WIDTH 8 /* Room for "?100.0%~". */
#define IOTLB_WIDTH 10

enum part {
	NAME,
	WAY,
	RATE,
	BAR,
	USE,
	HISTORY,
	IOTLB,
	PARTS,
};

/**
 * struct parts - the horizontal layout of the list
 * @x: Where each column starts.
 * @width: Its width, or 0 if it is left out. The widths of NAME, BAR and HISTORY include a space.
 */
struct parts {
	int x[PARTS], width[PARTS];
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
static struct parts share_width(const struct top_model *model, int room)
{
	bool use = any_link_has(model, FIGURE_USE_TO_HOST);
	const struct {
		enum part part;
		int width;
	} claims[] = {
		{ NAME, LEAST_NAME_WIDTH },
		{ WAY, WAY_WIDTH },
		{ RATE, RATE_WIDTH },
		{ USE, use ? USE_WIDTH : 0 },
		{ BAR, use ? 9 : 0 },
		{ NAME, 8 },
		{ HISTORY, 9 },
		{ IOTLB, any_link_has(model, FIGURE_IOTLB_MISSES) ? IOTLB_WIDTH : 0 },
		{ NAME, 6 },
	};
	static const int most[PARTS] = { [NAME] = 56, [BAR] = 51, [HISTORY] = HISTORY_LENGTH + 1 };
	struct parts parts = { 0 };

	for (size_t i = 0; i < ARRAY_SIZE(claims) && claims[i].width <= room; i++) {
		parts.width[claims[i].part] += claims[i].width;
		room -= claims[i].width;
	}
	for (int turn = 0, turns = room * PARTS; room && turn < turns; turn++) {
		int *width = &parts.width[turn % PARTS];

		if (*width && *width < most[turn % PARTS]) {
			++*width;
			room--;
		}
	}
	for (int part = 1; part < PARTS; part++)
		parts.x[part] = parts.x[part - 1] + parts.width[part - 1];
	return parts;
}

static void draw_headings(struct page *page, const struct parts *parts, int y)
{
	static const struct {
		const char *lines[2];
		bool right;
	} headings[PARTS] = {
		[NAME] = { { "Per link", "and its place" }, false },
		[RATE] = { { "DMA", "bytes" }, true },
		[BAR] = { { " link use", " of capacity" }, false },
		[HISTORY] = { { " history", "" }, false },
		[IOTLB] = { { "IOTLB", "misses/s" }, true },
	};

	for (int line = 0; line < 2; line++) {
		canvas_fill(page->canvas, y + line, 0, page->canvas->width, L' ', STYLE_HEADING);
		for (int part = 0; part < PARTS; part++) {
			const char *heading = headings[part].lines[line];

			if (!parts->width[part] || !heading)
				continue;
			if (headings[part].right)
				page_heading(page, y + line, parts->x[part], parts->width[part],
					     heading);
			else
				canvas_write(page->canvas, y + line, parts->x[part],
					     parts->width[part] + WAY_WIDTH, heading,
					     STYLE_HEADING);
		}
	}
}

/*
 * Adds a word to a link's second line, unless it would pass @end. Returns the next word's column.
 */
static int add_detail(struct page *page, int y, int x, int end, const char *word, enum style style)
{
	if (!*word || x + (int)strlen(word) > end)
		return x;
	return canvas_write(page->canvas, y, x, end - x, word, style) + 1;
}

static void draw_names(struct page *page, const struct top_link *link, int y, int room)
{
	uint32_t flags = link->flags & ~ROW_UNVERIFIED;
	struct text *text = &page->text;
	int x;

	canvas_write(page->canvas, y++, 0, room, link->devices, STYLE_STRONG);
	page->marks.row_flags |= flags;
	canvas_write(page->canvas, y, 0, 1, flags ? "*" : "", STYLE_WARNING);
	text->length = 0;
	text_printf(text, "S%d%s%s", link->socket, *link->stack ? " " : "", link->stack);
	x = canvas_write(page->canvas, y, 1, room - 1, text_string(text), STYLE_FAINT) + 1;
	text->length = 0;
	if (link->link.width)
		text_link(text, link->link.speed, link->link.width);
	x = add_detail(page, y, x, room, text_string(text), flags ? STYLE_WARNING : STYLE_FAINT);
	for (size_t bit = 0; row_flag_texts[bit].name; bit++)
		if (flags >> bit & 1)
			x = add_detail(page, y, x, room, row_flag_texts[bit].name, STYLE_WARNING);
	add_detail(page, y, x, room, link->port, STYLE_FAINT);
}

static enum style share_style(double share, enum direction way)
{
	if (share >= NEARLY_FULL)
		return STYLE_ALARM;
	return way == TO_HOST ? STYLE_TO_HOST : STYLE_TO_DEVICE;
}

/*
 * Draws the latest @length samples, with the newest on the right. Full height is the link's
 * capacity. If that is unknown, it is the highest rate among those samples, in either direction.
 */
static void draw_history(struct page *page, const struct top_link *link, enum direction way, int y,
			 int x, int length)
{
	bool absolute = link->link.capacity > 0;
	double full = 1;

	for (int age = 0; age < length && !absolute; age++)
		for (int either = 0; either < DIRECTIONS; either++)
			if (link->history[either][age] > full)
				full = link->history[either][age];
	for (int age = 0; age < length; age++) {
		double share = link->history[way][age] / full;

		canvas_level(page->canvas, y, x + length - 1 - age, share,
			     share_style(absolute ? share : 0, way));
	}
}

static void draw_direction(struct page *page, const struct parts *parts,
			   const struct top_link *link, enum direction way, int y)
{
	const struct cell *use = &link->figures[FIGURE_USE_TO_HOST + way];

	canvas_write(page->canvas, y, parts->x[WAY], WAY_WIDTH,
		     way == TO_HOST ? "to host" : "to dev", share_style(0, way));
	page_value(page, y, parts->x[RATE], RATE_WIDTH, &link->figures[FIGURE_TO_HOST + way],
		   "B/s");
	if (parts->width[BAR] && use->present && !isnan(use->value.value))
		canvas_bar(page->canvas, y, parts->x[BAR] + 1, parts->width[BAR] - 1,
			   use->value.value, share_style(use->value.value, way));
	if (parts->width[USE])
		page_value(page, y, parts->x[USE], USE_WIDTH, use, UNIT_RATIO);
	draw_history(page, link, way, y, parts->x[HISTORY] + 1, parts->width[HISTORY] - 1);
}

static void draw_link(struct page *page, const struct parts *parts, const struct top_link *link,
		      int y)
{
	draw_names(page, link, y, parts->width[NAME] - 1);
	for (int way = 0; way < DIRECTIONS; way++)
		draw_direction(page, parts, link, way, y + way);
	if (!parts->width[IOTLB] || !link->figures[FIGURE_IOTLB_MISSES].present)
		return;
	page_value(page, y, parts->x[IOTLB], IOTLB_WIDTH, &link->figures[FIGURE_IOTLB_MISSES], "");
	page->text.length = 0;
	text_printf(&page->text, "of %s",
		    strlen(link->stack) > strlen("stack") ? "stack" : link->stack);
	canvas_write(page->canvas, y + 1,
		     parts->x[IOTLB] + IOTLB_WIDTH - 1 - (int)page->text.length, IOTLB_WIDTH,
		     text_string(&page->text), STYLE_FAINT);
}

void draw_links(struct page *page, int top, int bottom)
{
	const struct top_model *model = page->model;
	struct scroll *scroll = &page->controls->links;
	struct parts parts = share_width(model, page->canvas->width);

	if (model->shown_count)
		draw_headings(page, &parts, top);
	else
		canvas_write(page->canvas, top + 1, 0, page->canvas->width,
			     model->sampled ? "There is no link that could be counted." :
					      "Waiting for the first sample.",
			     STYLE_PLAIN);
	top += 2;
	scroll_fit(scroll, (bottom - top) / DIRECTIONS, (int)model->shown_count);
	for (int i = 0; i < scroll->page && scroll->first + i < scroll->count; i++)
		draw_link(page, &parts, &model->links[scroll->first + i], top + i * DIRECTIONS);
}
