// SPDX-License-Identifier: GPL-2.0-only
/* The help screen of top: the keys, the reasons for the marks on the screen, and the terms. */
#include "help.h"
#include "util/memory.h"

#define INDENT 12

const char top_keys_help[] =
	"  s, S      sort by the next or the previous of: link use, bytes, bytes to\n"
	"            host, bytes to device, IOTLB misses, place\n"
	"  p, Space  pause or resume\n"
	"  +, -      a longer or a shorter interval\n"
	"  j, k      scroll; so do the arrows, PgUp, PgDn, Home and End\n"
	"  h, ?      show or hide the help\n"
	"  q         quit\n";

static const char *const terms[][2] = {
	{ "to host", "devices write to memory (inbound_write): a disk read, a packet received" },
	{ "to dev", "devices read memory (inbound_read): a disk write, a packet sent" },
	{ "link use", "that DMA and the CPUs' own accesses, over the link's payload capacity" },
	{ "history",
	  "link use, a column a sample, the latest on the right. Without a capacity, the highest rate in sight is full height. Blank is unknown" },
	{ "IOTLB", "misses a second of the link's whole stack, which other links may share" },
	{ "DDIO hits", "the share of a socket's DMA that found its line in the cache" },
	{ "memory", "a socket's DRAM traffic, from cores and devices alike" },
};

/* Adds @term, and beside it "@word: @meaning". @word may be empty, and @meaning may be NULL. */
static void add_term(struct page *page, const char *term, const char *word, const char *meaning)
{
	char *words = format_string("%s%s%s", word, *word && meaning ? ": " : "", meaning ?: "");

	text_printf(&page->text, "  %s", term);
	text_wrap(&page->text, words, strlen(term) + 2, INDENT, page->canvas->width);
	free(words);
}

static void add_help(struct page *page)
{
	const struct table *marks = &page->marks;

	text_printf(&page->text, "Keys\n%s", top_keys_help);
	if (marks->note_count || marks->row_flags)
		text_add(&page->text, "Marks on the screen\n");
	for (size_t i = 0; i < marks->note_count; i++)
		add_term(page, marks->notes[i].mark, marks->notes[i].word, marks->notes[i].reason);
	for (size_t bit = 0; row_flag_texts[bit].name; bit++)
		if (marks->row_flags >> bit & 1)
			add_term(page, "*", row_flag_texts[bit].name, row_flag_texts[bit].meaning);
	text_add(&page->text, "Figures\n");
	for (size_t i = 0; i < ARRAY_SIZE(terms); i++)
		add_term(page, terms[i][0], "", terms[i][1]);
}

void draw_help(struct page *page, int top, int bottom)
{
	struct scroll *scroll = &page->controls->help_lines;
	int count = 0;
	char *rest;

	page->text.length = 0;
	add_help(page);
	for (const char *at = text_string(&page->text); *at; at++)
		count += *at == '\n';
	scroll_fit(scroll, bottom - top, count);
	rest = page->text.data;
	for (int i = 0; i < count && i < scroll->first + scroll->page; i++) {
		const char *line = strsep(&rest, "\n");

		if (i >= scroll->first)
			canvas_write(page->canvas, top + i - scroll->first, 0, page->canvas->width,
				     line, *line == ' ' ? STYLE_PLAIN : STYLE_STRONG);
	}
}
