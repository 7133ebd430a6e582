/* SPDX-License-Identifier: GPL-2.0-only */
/* Lays the board out on a canvas of any size. */
#ifndef PCMCTL_TOP_LAYOUT_H
#define PCMCTL_TOP_LAYOUT_H

#include "canvas.h"
#include "controls.h"
#include "formats/table.h"

/* Sorts the board and fits the scrolling. @notice is a message for the user, or NULL. */
void layout_draw(struct canvas *canvas, struct board *board, struct controls *controls,
		 const char *notice);

/* The rest is for the parts of the layout. */

struct page {
	struct canvas *canvas;
	const struct board *board;
	struct controls *controls;
	struct table marks; /* words the values as watch does, and collects their reasons */
	struct text text;
};

/* Aligned to the right, with its marks. @unit may be UNIT_RATIO. An absent cell is blank. */
void page_value(struct page *page, int y, int x, int width, const struct cell *cell,
		const char *unit);
/* Aligned with such a value. */
void page_heading(struct page *page, int y, int x, int width, const char *heading);

/* Each fills the lines from @top to just above @bottom. */
void draw_links(struct page *page, int top, int bottom);
void draw_help(struct page *page, int top, int bottom);

extern const char top_keys_help[];

#endif
