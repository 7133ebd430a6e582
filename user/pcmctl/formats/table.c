// SPDX-License-Identifier: GPL-2.0-only
/*
 * The table format, which is the default of 'pcmctl watch'.
 *
 * A table is a title, a series of blocks, and footnotes (table_page.c). Most blocks have a line for
 * each row and a column for each field (table_columns.c). Fields that have a struct field.line form
 * a grid instead (table_grid.c). A table that is redrawn on a terminal is shortened to fit it
 * (table_fit.c), and any other is complete.
 */
#include <sys/ioctl.h>

#include "formats.h"
#include "table_fit.h"
#include "table_page.h"
#include "util/utf8.h"
#include "writer.h"

/* Draws the table in writer->scratch over the previous one, line by line, which avoids flicker. */
static void redraw(struct writer *writer, size_t width)
{
	text_add(&writer->text, writer->frames ? "\033[H" : "\033[H\033[J");
	for (const char *line = text_string(&writer->scratch); *line;) {
		size_t length = strcspn(line, "\n");

		text_bytes(&writer->text, line, length);
		/*
		 * \033[K erases the rest of the line. After a full line the cursor is still on the
		 * last character, which would be erased too.
		 */
		text_add(&writer->text,
			 utf8_fit_columns(line, width - 1) >= length ? "\033[K\n" : "\n");
		line += length + 1;
	}
	text_add(&writer->text, "\033[J");
}

static void render(struct writer *writer, const struct frame *frame)
{
	struct table_layout complete = {
		.width = LINE_WIDTH, .height = NO_LIMIT, .panes = 1, .row_limit = NO_LIMIT
	};
	struct winsize screen = { 0 };

	if (!ioctl(writer->fd, TIOCGWINSZ, &screen) && screen.ws_col >= 2 * LABEL_WIDTH)
		complete.width = screen.ws_col;
	/* The cursor rests on the last line, so that the screen never scrolls. */
	if (writer->redraw && screen.ws_row > 2)
		table_fit(&writer->scratch, frame, complete.width, screen.ws_row - 1);
	else
		table_draw(&writer->scratch, frame, &complete);
	if (writer->redraw) {
		redraw(writer, complete.width);
		return;
	}
	text_add(&writer->text, writer->frames ? "\n" : "");
	text_add(&writer->text, text_string(&writer->scratch));
}

const struct format table_format = { .name = "table", .render = render };
