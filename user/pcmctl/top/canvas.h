/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A screenful of characters in memory. The layout draws on a canvas, and terminal.c then shows it,
 * so the layout can be tested without a terminal. Whatever is drawn outside the canvas is dropped.
 */
#ifndef PCMCTL_TOP_CANVAS_H
#define PCMCTL_TOP_CANVAS_H

#include <wchar.h>

#include "util/base.h"

enum style {
	STYLE_PLAIN,
	STYLE_STRONG,
	STYLE_FAINT,
	STYLE_HEADING,
	STYLE_TO_HOST,
	STYLE_TO_DEVICE,
	STYLE_WARNING,
	STYLE_ALARM,
	STYLES,
};

/**
 * struct glyph - one column of one line
 * @character: The character, or 0 in the second column of a wide character.
 * @accent: A combining character that goes with it, or 0.
 * @style: How it is drawn.
 */
struct glyph {
	wchar_t character;
	wchar_t accent;
	enum style style;
};

/**
 * struct canvas - a screenful of glyphs; it starts zeroed
 * @width: The number of columns.
 * @height: The number of lines.
 * @unicode: The terminal can show block characters, so bars and graphs use them.
 * @glyphs: The glyphs, line after line.
 */
struct canvas {
	int width, height;
	bool unicode;
	struct glyph *glyphs;
};

/* Gives the canvas this size, and fills it with spaces. */
void canvas_reset(struct canvas *canvas, int width, int height);
void canvas_release(struct canvas *canvas);

/* Repeats @character over @width columns of line @y, from column @x on. */
void canvas_fill(struct canvas *canvas, int y, int x, int width, wchar_t character,
		 enum style style);
/*
 * Writes a string of UTF-8, and returns the column after it. A string that is wider than @room
 * columns, or that would pass the edge, is cut and ends with "..".
 */
int canvas_write(struct canvas *canvas, int y, int x, int room, const char *string,
		 enum style style);
/* Draws a horizontal bar. A @share of 1 or more fills it, and only 0 leaves it empty. */
void canvas_bar(struct canvas *canvas, int y, int x, int width, double share, enum style style);
/* Draws one column of a history graph, whose height is @share of the line. NaN draws nothing. */
void canvas_level(struct canvas *canvas, int y, int x, double share, enum style style);

#endif
