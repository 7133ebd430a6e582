// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>
#include <string.h>

#include "canvas.h"
#include "util/memory.h"

#define LEVELS 8

void canvas_reset(struct canvas *canvas, int width, int height)
{
	canvas->width = width;
	canvas->height = height;
	canvas->glyphs = reallocate(canvas->glyphs, (size_t)width * height, sizeof(struct glyph));
	for (int y = 0; y < height; y++)
		canvas_fill(canvas, y, 0, width, L' ', STYLE_PLAIN);
}

void canvas_release(struct canvas *canvas)
{
	free(canvas->glyphs);
}

void canvas_fill(struct canvas *canvas, int y, int x, int width, wchar_t character,
		 enum style style)
{
	if (y < 0 || y >= canvas->height)
		return;
	for (int at = x < 0 ? 0 : x; at < x + width && at < canvas->width; at++)
		canvas->glyphs[y * canvas->width + at] = (struct glyph){ character, style };
}

int canvas_write(struct canvas *canvas, int y, int x, int room, const char *string,
		 enum style style)
{
	int length = (int)strlen(string), i;

	if (room > canvas->width - x)
		room = canvas->width - x;
	for (i = 0; i < length && i < room; i++) {
		wchar_t character = string[i] >= ' ' && string[i] <= '~' ? string[i] : L'?';

		canvas_fill(canvas, y, x + i, 1, length > room && i >= room - 2 ? L'.' : character,
			    style);
	}
	return x + i;
}

/* To the nearest of @steps, but never from something to nothing. */
static int quantise(double share, int steps)
{
	int nearest = share < 1 ? (int)lrint(share * steps) : steps;

	return share > 0 && !nearest ? 1 : nearest;
}

void canvas_bar(struct canvas *canvas, int y, int x, int width, double share, enum style style)
{
	/* Unlike a full block, this one keeps the bars of neighbouring lines apart. */
	static const wchar_t whole = L'\u2587', track = L'\u00b7';

	canvas_fill(canvas, y, x, width, canvas->unicode ? track : L'.', STYLE_FAINT);
	canvas_fill(canvas, y, x, quantise(share, width), canvas->unicode ? whole : L'#', style);
}

void canvas_level(struct canvas *canvas, int y, int x, double share, enum style style)
{
	static const wchar_t blocks[] = L"_\u2581\u2582\u2583\u2584\u2585\u2586\u2587\u2588";
	static const wchar_t ascii[] = L"_.:-=+*%#";
	int level;

	if (isnan(share))
		return;
	level = quantise(share, LEVELS);
	canvas_fill(canvas, y, x, 1, (canvas->unicode ? blocks : ascii)[level],
		    level ? style : STYLE_FAINT);
}
