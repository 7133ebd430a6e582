// SPDX-License-Identifier: GPL-2.0-only
/* Shows a canvas and reads keys, with curses. */
#define NCURSES_NOMACROS
#include <curses.h>
#include <errno.h>
#include <langinfo.h>
#include <locale.h>
#include <signal.h>
#include <term.h>
#include <unistd.h>

#include "controls.h"
#include "terminal.h"
#include "util/message.h"
#include "util/program.h"

#define USE_WATCH "use 'pcmctl watch pcie' instead"
#define ESCAPE_DELAY_MS 100
#define CONTROL_L '\f'
#define DEFAULT_COLOUR (-1)

/**
 * struct look - how one enum style is drawn
 * @without_colour: The attributes on a terminal without colour, or under NO_COLOR.
 * @with_colour: The attributes otherwise.
 * @colour: The foreground on a terminal with fewer than 256 colours.
 * @colour_256: The foreground on one with 256.
 * @background_256: The background on one with 256.
 */
static const struct look {
	attr_t without_colour, with_colour;
	short colour, colour_256, background_256;
} looks[STYLES] = {
	[STYLE_PLAIN] = { .without_colour = A_NORMAL,
			  .with_colour = A_NORMAL,
			  .colour = DEFAULT_COLOUR,
			  .colour_256 = DEFAULT_COLOUR,
			  .background_256 = DEFAULT_COLOUR },
	[STYLE_STRONG] = { .without_colour = A_BOLD,
			   .with_colour = A_BOLD,
			   .colour = DEFAULT_COLOUR,
			   .colour_256 = DEFAULT_COLOUR,
			   .background_256 = DEFAULT_COLOUR },
	[STYLE_FAINT] = { .without_colour = A_NORMAL,
			  .with_colour = A_NORMAL,
			  .colour = DEFAULT_COLOUR,
			  .colour_256 = 244,
			  .background_256 = DEFAULT_COLOUR },
	[STYLE_HEADING] = { .without_colour = A_REVERSE,
			    .with_colour = A_REVERSE,
			    .colour = DEFAULT_COLOUR,
			    .colour_256 = 238,
			    .background_256 = 254 },
	[STYLE_TO_HOST] = { .without_colour = A_NORMAL,
			    .with_colour = A_NORMAL,
			    .colour = COLOR_GREEN,
			    .colour_256 = COLOR_GREEN,
			    .background_256 = DEFAULT_COLOUR },
	[STYLE_TO_DEVICE] = { .without_colour = A_NORMAL,
			      .with_colour = A_NORMAL,
			      .colour = COLOR_CYAN,
			      .colour_256 = COLOR_CYAN,
			      .background_256 = DEFAULT_COLOUR },
	[STYLE_WARNING] = { .without_colour = A_BOLD,
			    .with_colour = A_NORMAL,
			    .colour = COLOR_YELLOW,
			    .colour_256 = COLOR_YELLOW,
			    .background_256 = DEFAULT_COLOUR },
	[STYLE_ALARM] = { .without_colour = A_BOLD,
			  .with_colour = A_BOLD,
			  .colour = COLOR_RED,
			  .colour_256 = COLOR_RED,
			  .background_256 = DEFAULT_COLOUR },
};

static SCREEN *screen;
static bool coloured;
static sigset_t usual_mask;

int terminal_check(void)
{
	const char *name = getenv("TERM");
	bool addressable;
	int found;

	if (!isatty(STDIN_FILENO) || !isatty(STDOUT_FILENO))
		return fail("top needs a terminal; for a pipe, a file or a script, " USE_WATCH);
	if (setupterm(NULL, STDOUT_FILENO, &found) != OK)
		return fail("unknown terminal '%s'; set TERM, for example to xterm, or " USE_WATCH,
			    name ?: "");
	addressable = cursor_address;
	del_curterm(cur_term);
	return addressable ? 0 : fail("the terminal '%s' cannot move its cursor; " USE_WATCH, name);
}

static void choose_colours(void)
{
	coloured = !colour_is_unwanted() && has_colors() && start_color() == OK &&
		   use_default_colors() == OK;
	for (short style = 1; coloured && style < STYLES; style++) {
		if (COLORS >= 256)
			init_pair(style, looks[style].colour_256, looks[style].background_256);
		else
			init_pair(style, looks[style].colour, DEFAULT_COLOUR);
	}
}

int terminal_open(void)
{
	sigset_t deferred;

	setlocale(LC_CTYPE, "");
	screen = newterm(NULL, stdout, stdin);
	if (!screen)
		return fail("cannot set up the terminal; " USE_WATCH);
	/*
	 * Block the signals that curses handles, except inside terminal_poll(). Otherwise one could
	 * arrive just before a wait, and the screen would stay stale until the wait ended.
	 */
	sigemptyset(&deferred);
	sigaddset(&deferred, SIGWINCH);
	sigaddset(&deferred, SIGTSTP);
	sigprocmask(SIG_BLOCK, &deferred, &usual_mask);
	cbreak();
	noecho();
	keypad(stdscr, true);
	nodelay(stdscr, true);
	leaveok(stdscr, true);
	set_escdelay(ESCAPE_DELAY_MS);
	curs_set(0);
	choose_colours();
	return 0;
}

void terminal_close(void)
{
	if (!screen)
		return;
	endwin();
	delscreen(screen);
	screen = NULL;
	signal(SIGTSTP, SIG_DFL);
	sigprocmask(SIG_SETMASK, &usual_mask, NULL);
}

int terminal_poll(struct pollfd *waits, size_t count, bool at_once)
{
	static const struct timespec no_time;
	int ready = ppoll(waits, count, at_once ? &no_time : NULL, &usual_mask);
	sigset_t mask;

	if (ready < 0 && errno != EINTR)
		return fail("cannot wait for a sample: %s", strerror(errno));
	/*
	 * ppoll() delivers no signal if a descriptor is ready, and at a short interval one may
	 * always be. So unblock the signals for a moment.
	 */
	sigprocmask(SIG_SETMASK, &usual_mask, &mask);
	sigprocmask(SIG_SETMASK, &mask, NULL);
	return 0;
}

int terminal_key(void)
{
	static const struct {
		int code, key;
	} translations[] = {
		{ .code = KEY_UP, .key = PRESS_UP },
		{ .code = KEY_DOWN, .key = PRESS_DOWN },
		{ .code = KEY_PPAGE, .key = PRESS_PAGE_UP },
		{ .code = KEY_NPAGE, .key = PRESS_PAGE_DOWN },
		{ .code = KEY_HOME, .key = PRESS_HOME },
		{ .code = KEY_END, .key = PRESS_END },
		{ .code = KEY_F(1), .key = 'h' },
		{ .code = ERR, .key = NO_KEY },
	};
	int key;

	while ((key = getch()) == KEY_RESIZE || key == CONTROL_L)
		clearok(curscr, true);
	for (size_t i = 0; i < ARRAY_SIZE(translations); i++)
		if (key == translations[i].code)
			return translations[i].key;
	return key;
}

void terminal_prepare(struct canvas *canvas)
{
	/* The fonts of Linux's console and of VT terminals lack most of the block characters. */
	canvas->unicode = strcmp(nl_langinfo(CODESET), "UTF-8") == 0 &&
			  strcmp(termname(), "linux") != 0 && strncmp(termname(), "vt", 2) != 0;
	canvas_reset(canvas, getmaxx(stdscr), getmaxy(stdscr));
}

/* Draws a glyph, and returns how many columns it took. @room is the distance to the right edge. */
static int show_glyph(const struct glyph *glyph, int y, int x, int room)
{
	const struct look *look = &looks[glyph->style];
	wchar_t string[] = { glyph->character, glyph->accent, L'\0' };
	int width = wcwidth(glyph->character);
	cchar_t cell;

	/*
	 * A character that the user's locale lacks becomes '?'. What is left of a wide character,
	 * after half of it was overwritten, becomes a space.
	 */
	if (width < 1 || (width == 2 && (room < 2 || glyph[1].character))) {
		string[0] = width < 0 ? L'?' : L' ';
		width = 1;
	}
	if (wcwidth(glyph->accent) != 0)
		string[1] = L'\0';
	setcchar(&cell, string, coloured ? look->with_colour : look->without_colour,
		 (short)(coloured ? glyph->style : 0), NULL);
	mvadd_wchnstr(y, x, &cell, 1);
	return width;
}

void terminal_show(const struct canvas *canvas)
{
	for (int y = 0; y < canvas->height; y++)
		for (int x = 0; x < canvas->width;)
			x += show_glyph(&canvas->glyphs[y * canvas->width + x], y, x,
					canvas->width - x);
	refresh();
}
