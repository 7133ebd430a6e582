// SPDX-License-Identifier: GPL-2.0-only
/* Draws text, bars and history graphs on a canvas. */
#include <math.h>
#include <string.h>

#include "canvas.h"
#include "util/memory.h"
#include "util/utf8.h"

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
		canvas->glyphs[y * canvas->width + at] =
			(struct glyph){ .character = character, .style = style };
}

static void add_accent(struct canvas *canvas, int y, int x, wchar_t accent)
{
	if (y >= 0 && y < canvas->height && x >= 0 && x < canvas->width)
		canvas->glyphs[y * canvas->width + x].accent = accent;
}

/*
 * Writes @size bytes of UTF-8, and returns the column after them. A control character or an invalid
 * byte is drawn as '?'.
 */
static int write_characters(struct canvas *canvas, int y, int x, const char *string, size_t size,
			    enum style style)
{
	int previous_x = -1;

	for (size_t at = 0; at < size;) {
		wchar_t character;
		size_t length = utf8_decode(string + at, size - at, &character);
		int width;

		if (!length || is_control_character(character))
			character = L'?';
		at += length ? length : 1;
		width = (int)utf8_character_width(character);
		if (!width) {
			add_accent(canvas, y, previous_x, character);
			continue;
		}
		canvas_fill(canvas, y, x, 1, character, style);
		canvas_fill(canvas, y, x + 1, width - 1, 0, style);
		previous_x = x;
		x += width;
	}
	return x;
}

int canvas_write(struct canvas *canvas, int y, int x, int room, const char *string,
		 enum style style)
{
	int end;

	if (room > canvas->width - x)
		room = canvas->width - x;
	if (room <= 0)
		return x;
	if (utf8_width(string) <= (size_t)room)
		return write_characters(canvas, y, x, string, strlen(string), style);
	end = x + room;
	x = write_characters(canvas, y, x, string,
			     utf8_fit_columns(string, room > 2 ? room - 2 : 0), style);
	canvas_fill(canvas, y, x, end - x, L'.', style);
	return end;
}

/* Rounds @share to a number from 0 to @steps. A share above zero gives at least 1. */
static int quantise(double share, int steps)
{
	int nearest = share < 1 ? (int)lrint(share * steps) : steps;

	return share > 0 && !nearest ? 1 : nearest;
}

void canvas_bar(struct canvas *canvas, int y, int x, int width, double share, enum style style)
{
	/* The block is 7/8 high, which leaves a gap between the bars of adjacent lines. */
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
