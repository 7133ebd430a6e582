/* SPDX-License-Identifier: GPL-2.0-only */
/* A screenful of characters, with no terminal behind it. What falls outside it is dropped. */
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

struct glyph {
	wchar_t character; /* 0 in the second column of a wide character */
	wchar_t accent; /* a combining character that goes with it, or 0 */
	enum style style;
};

/* Starts zeroed. */
struct canvas {
	int width, height;
	bool unicode; /* block characters may be used */
	struct glyph *glyphs;
};

/* Blanks it, at this size. */
void canvas_reset(struct canvas *canvas, int width, int height);
void canvas_release(struct canvas *canvas);

void canvas_fill(struct canvas *canvas, int y, int x, int width, wchar_t character,
		 enum style style);
/* Writes UTF-8, cut with ".." to @room columns or at the edge. Returns the column after it. */
int canvas_write(struct canvas *canvas, int y, int x, int room, const char *string,
		 enum style style);
/* A share over 1 fills it. Only zero leaves it empty. */
void canvas_bar(struct canvas *canvas, int y, int x, int width, double share, enum style style);
/* One column of a history. NaN is blank. */
void canvas_level(struct canvas *canvas, int y, int x, double share, enum style style);

#endif
