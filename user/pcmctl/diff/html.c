// SPDX-License-Identifier: GPL-2.0-only
/* Lays out the wording of a comparison as one HTML page, which has no script and loads nothing. */
#include "formats.h"
#include "wording.h"

static const char head[] =
	"<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
	"<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
	"<meta http-equiv=\"Content-Security-Policy\"\n"
	"      content=\"default-src 'none'; style-src 'unsafe-inline'\">\n";

extern const char diff_css[];
__asm__(".pushsection .rodata\n.globl diff_css\ndiff_css:\n"
	".incbin \"user/pcmctl/diff/page.css\"\n.byte 0\n.popsection");

static void add_escaped(struct text *text, const char *string)
{
	for (; *string; string++) {
		if (strchr("<>&\"'", *string))
			text_printf(text, "&#%d;", *string);
		else
			text_char(text, *string);
	}
}

/* Every string of a recording gets into the page through this function. */
static void add_element(struct text *text, const char *tag, const char *content)
{
	text_printf(text, "<%s>", tag);
	add_escaped(text, content);
	text_printf(text, "</%s>", tag);
}

static void add_lines(struct text *text, const char *title, const struct lines *lines)
{
	if (!lines->count)
		return;
	text_printf(text, "<section><h2>%s</h2><dl>\n", title);
	for (size_t i = 0; i < lines->count; i++) {
		add_element(text, "dt", lines->items[i].label);
		add_element(text, "dd", lines->items[i].words);
		text_char(text, '\n');
	}
	text_add(text, "</dl></section>\n");
}

/* Draws both means as bars, of which the longer fills the cell. */
static void add_bars(struct text *text, const struct compared_figure *figure)
{
	double most = fmax(figure->means[BEFORE], figure->means[AFTER]);

	text_add(text, "<td class=\"bars\" aria-hidden=\"true\">");
	for (size_t side = 0; side < SIDES; side++) {
		double share = figure->means[side] / most;

		text_printf(text, "<div style=\"width:%.1f%%\"></div>",
			    share > 0 && share <= 1 ? 100 * share : 0);
	}
	text_add(text, "</td>");
}

static void add_table(struct text *text, const struct wording *wording)
{
	if (!wording->figure_count)
		return;
	text_add(text, "<section><h2>Figures</h2><table>\n<tr>");
	for (size_t column = 0; column < FIGURE_COLUMNS; column++)
		add_element(text, "th", figure_headings[column]);
	text_add(text, "<th></th></tr>\n");
	for (size_t i = 0; i < wording->figure_count; i++) {
		const struct figure_line *line = &wording->figures[i];

		text_printf(text, "<tr class=\"%s%s\">", *line->cells[COLUMN_WHERE] ? "first " : "",
			    line->figure->outcome == OUTCOME_CHANGED ? "changed" : "other");
		for (size_t column = 0; column < FIGURE_COLUMNS; column++)
			add_element(text, "td", line->cells[column]);
		add_bars(text, line->figure);
		text_add(text, "</tr>\n");
	}
	text_add(text, "</table></section>\n");
}

void diff_as_html(struct text *text, const struct comparison *comparison)
{
	struct text title = { 0 };
	struct wording wording;

	wording_make(&wording, comparison, false);
	text_printf(&title, "pcmon diff: %s and %s", basename(comparison->sides[BEFORE].name),
		    basename(comparison->sides[AFTER].name));
	text_add(text, head);
	add_element(text, "title", text_string(&title));
	text_printf(text, "\n<style>%s</style>\n</head>\n<body>\n", diff_css);
	add_element(text, "header", text_string(&title));
	add_element(text, "h1", wording.headline);
	add_lines(text, "Findings", &wording.findings);
	add_lines(text, "Devices and links", &wording.devices);
	add_table(text, &wording);
	add_lines(text, "Not judged", &wording.unjudged);
	add_lines(text, "Recordings", &wording.recordings);
	text_add(text, "<footer>");
	for (size_t i = 0; i < wording.legend.count; i++)
		add_element(text, "p", wording.legend.items[i].words);
	text_add(text, "</footer>\n</body>\n</html>\n");
	wording_release(&wording);
	text_free(&title);
}
