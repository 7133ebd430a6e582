/* SPDX-License-Identifier: GPL-2.0-only */
/* The state and the helpers that layout.c, links.c and help.c share while they draw a screen. */
#ifndef PCMCTL_TOP_DRAWING_H
#define PCMCTL_TOP_DRAWING_H

#include "canvas.h"
#include "controls.h"
#include "formats/marks.h"

/**
 * struct drawing - the state while one screen is drawn
 * @canvas: What is drawn on.
 * @model: The data to draw.
 * @controls: The user's settings.
 * @marks: Formats the values as 'pcmctl watch' does, and collects the reasons for their marks.
 * @text: Scratch space.
 */
struct drawing {
	struct canvas *canvas;
	const struct top_model *model;
	struct controls *controls;
	struct marks marks;
	struct text text;
};

/*
 * Draws a cell's value with its marks, aligned to the right of @width columns. @unit may be
 * UNIT_RATIO. A cell that is not present draws nothing.
 */
void draw_value(struct drawing *drawing, int y, int x, int width, const struct cell *cell,
		const char *unit);
/* Draws a heading, aligned with a value that has the same @x and @width. */
void draw_heading(struct drawing *drawing, int y, int x, int width, const char *heading);

#endif
