// SPDX-License-Identifier: GPL-2.0-only
/* The help screen of top: the keys, the reasons for the marks on the screen, and the terms. */
#include "help.h"

#define INDENT 12

const char top_keys_help[] =
	"  s, S      sort by the next or the previous of: link use, bytes, bytes to\n"
	"            host, bytes to device, IOTLB misses, place\n"
	"  d         give each device behind a port a line, or list them on one\n"
	"  p, Space  pause or resume\n"
	"  +, -      a longer or a shorter interval\n"
	"  j, k      scroll; so do the arrows, PgUp, PgDn, Home and End\n"
	"  h, ?      show or hide the help\n"
	"  q         quit\n";

static const struct {
	const char *term, *meaning;
} terms[] = {
	{ .term = "to host",
	  .meaning = "devices write to memory (inbound_write): a disk read, a packet received" },
	{ .term = "to dev",
	  .meaning = "devices read memory (inbound_read): a disk write, a packet sent" },
	{ .term = "link use",
	  .meaning = "DMA plus the CPUs' own accesses, as a share of the link's payload capacity" },
	{ .term = "history",
	  .meaning =
		  "link use over time, with the latest sample on the right. If the capacity is unknown, the highest rate shown is full height. A blank has no value" },
	{ .term = "IOTLB",
	  .meaning =
		  "misses per second of the link's whole stack, which may have other links too" },
	{ .term = "DDIO hits",
	  .meaning = "the share of a socket's DMA that found its line in the cache" },
	{ .term = "memory", .meaning = "a socket's DRAM traffic, from both cores and devices" },
};

static void add_term(struct drawing *drawing, const char *term, const char *meaning)
{
	text_printf(&drawing->text, "  %s", term);
	text_wrap(&drawing->text, meaning, strlen(term) + 2, INDENT, drawing->canvas->width);
}

static void add_help(struct drawing *drawing)
{
	const struct marks *marks = &drawing->marks;

	text_printf(&drawing->text, "Keys\n%s", top_keys_help);
	if (marks->note_count || marks->row_flags)
		text_add(&drawing->text, "Marks on the screen\n");
	marks_add_footnotes(marks, &drawing->text, 2, INDENT, drawing->canvas->width);
	text_add(&drawing->text, "Figures\n");
	for (size_t i = 0; i < ARRAY_SIZE(terms); i++)
		add_term(drawing, terms[i].term, terms[i].meaning);
}

void draw_help(struct drawing *drawing, int top, int bottom)
{
	struct scroll *scroll = &drawing->controls->help_lines;
	int count = 0;
	char *rest;

	drawing->text.length = 0;
	add_help(drawing);
	for (const char *at = text_string(&drawing->text); *at; at++)
		count += *at == '\n';
	scroll_fit(scroll, bottom - top, count);
	rest = drawing->text.data;
	for (int i = 0; i < count && i < scroll->first + scroll->page; i++) {
		const char *line = strsep(&rest, "\n");

		if (i >= scroll->first)
			canvas_write(drawing->canvas, top + i - scroll->first, 0,
				     drawing->canvas->width, line,
				     *line == ' ' ? STYLE_PLAIN : STYLE_STRONG);
	}
}
