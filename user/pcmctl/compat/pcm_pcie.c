// SPDX-License-Identifier: GPL-2.0-only
/*
 * Emulates PCM's pcm-pcie from the ddio view: the requests that devices make to each socket's
 * last-level cache, by opcode.
 */
#include <ctype.h>
#include <math.h>
#include <stdio.h>

#include "cells.h"
#include "program.h"
#include "run.h"
#include "util/message.h"
#include "views/requests.h"

#define MAX_OPCODES 7
#define NAME_SIZE 32
#define HEADING_MARGINS 5 /* a bar and two spaces before a heading, and two spaces after it */
#define NUMBER_WIDTH 6

enum {
	BYTES = PCM_FIRST_FREE,
	OUTCOMES = PCM_FIRST_FREE << 1,
	CSV_OF_2013 = PCM_FIRST_FREE << 2,
};

/* The rows that -e prints for each socket, in their order. */
enum outcome {
	TOTAL,
	MISS,
	HIT,
};

static const struct {
	const char *suffix, *tag;
} outcomes[] = {
	[TOTAL] = { .suffix = "", .tag = "(Total)" },
	[MISS] = { .suffix = "_miss", .tag = "(Miss)" },
	[HIT] = { .suffix = "_hit", .tag = "(Hit)" },
};

/**
 * struct layout - PCM's columns on some CPU models; the first layout that matches is used
 * @marker: The layout matches only if the module has this metric.
 * @flags: The layout matches only if the run has these flags.
 * @opcodes: The headings, ending with NULL. In lower case, each is also its metric's name.
 */
static const struct layout {
	const char *marker;
	uint32_t flags;
	const char *opcodes[MAX_OPCODES + 1];
} layouts[] = {
	/* Sapphire Rapids and later */
	{
		.marker = "wcil_miss",
		.opcodes = { "PCIRdCur", "ItoM", "ItoMCacheNear", "UCRdF", "WiL", "WCiL", "WCiLF" },
	},
	/* Ice Lake and Snow Ridge */
	{
		.marker = "itomcachenear_miss",
		.opcodes = { "PCIRdCur", "ItoM", "ItoMCacheNear", "UCRdF", "WiL" },
	},
	/* Haswell to Skylake */
	{
		.marker = "pcirdcur_miss",
		.opcodes = { "PCIRdCur", "RFO", "CRd", "DRd", "ItoM", "PRd", "WiL" },
	},
	/* Sandy Bridge and Ivy Bridge */
	{
		.marker = "pcierdcur_miss",
		.flags = CSV_OF_2013,
		.opcodes = { "PCIePRd", "PCIeRdCur", "PCIeNSRd", "PCIeWiLF", "PCIeItoM", "PCIeNSWr",
			     "PCIeNSWrF" },
	},
	{
		.marker = "pcierdcur_miss",
		.opcodes = { "PCIeRdCur", "PCIeNSRd", "PCIeWiLF", "PCIeItoM", "PCIeNSWr",
			     "PCIeNSWrF" },
	},
};

static const struct direction {
	const char *heading, *bytes;
	const char *hit_ratio, *hits; /* requesting @hit_ratio also has @hits counted */
} directions[] = {
	{
		.heading = "PCIe Rd (B)",
		.bytes = "ddio_read",
		.hit_ratio = "ddio_read_hit_ratio",
		.hits = READ_HITS,
	},
	{
		.heading = "PCIe Wr (B)",
		.bytes = "ddio_write",
		.hit_ratio = "ddio_write_hit_ratio",
		.hits = WRITE_HITS,
	},
};

static const char *metric_name(char name[NAME_SIZE], const char *opcode, enum outcome outcome)
{
	snprintf(name, NAME_SIZE, "%s%s", opcode, outcomes[outcome].suffix);
	for (char *letter = name; *letter; letter++)
		*letter = (char)tolower(*letter);
	return name;
}

static bool suits(const struct layout *layout, const struct pcm_run *run,
		  struct pcmon_metric *const *catalogue)
{
	return pcmon_metric_find(catalogue, layout->marker) &&
	       (run->flags & layout->flags) == layout->flags;
}

static int prepare(struct pcm_run *run, struct pcmon_metric *const *catalogue)
{
	const struct layout *layout = layouts;
	char name[NAME_SIZE];

	while (!suits(layout, run, catalogue))
		if (++layout == layouts + ARRAY_SIZE(layouts))
			return fail(
				"pcm-pcie has no columns for this CPU; use 'pcmctl watch ddio'");
	run->layout = layout;
	for (const char *const *opcode = layout->opcodes; *opcode; opcode++) {
		if (!pcm_request_metric(run, metric_name(name, *opcode, TOTAL)) ||
		    (run->flags & OUTCOMES))
			pcm_request_metric(run, metric_name(name, *opcode, MISS));
		if (run->flags & OUTCOMES)
			pcm_request_metric(run, metric_name(name, *opcode, HIT));
	}
	for (size_t i = 0; i < ARRAY_SIZE(directions) && (run->flags & BYTES); i++) {
		pcm_request_metric(run, directions[i].bytes);
		if (run->flags & OUTCOMES)
			pcm_request_metric(run, directions[i].hit_ratio);
	}
	return 0;
}

/* The CPU's requests to a device's registers are not cached, so they never hit. */
static bool never_hits(const char *opcode)
{
	static const char *const uncached[] = { "PRd", "UCRdF", "WiL", "WCiL", "WCiLF" };

	for (size_t i = 0; i < ARRAY_SIZE(uncached); i++)
		if (strcmp(opcode, uncached[i]) == 0)
			return true;
	return false;
}

/*
 * Returns an opcode's requests. If only its misses are counted, they serve as its total, as in PCM.
 */
static double requests_of(struct pcm_run *run, const struct frame *frame, const struct row *row,
			  const char *opcode, enum outcome outcome)
{
	char name[NAME_SIZE];
	double misses;

	if (frame_find_field(frame, metric_name(name, opcode, TOTAL)) >= 0)
		return pcm_value(run, frame, row, metric_name(name, opcode, outcome));
	misses = pcm_value(run, frame, row, metric_name(name, opcode, MISS));
	if (outcome != HIT)
		return misses;
	return never_hits(opcode) && !isnan(misses) ? 0 : NAN;
}

static double bytes_of(struct pcm_run *run, const struct frame *frame, const struct row *row,
		       const struct direction *direction, enum outcome outcome)
{
	double total = pcm_value(run, frame, row, direction->bytes), hit;

	if (outcome == TOTAL)
		return total;
	hit = CACHE_LINE_BYTES * pcm_value(run, frame, row, direction->hits);
	if (outcome == HIT)
		return hit;
	return total < hit ? 0 : total - hit;
}

static void add_heading(const struct pcm_run *run, struct text *text, const char *heading)
{
	if (run->flags & PCM_CSV)
		text_printf(text, ",%s", heading);
	else
		text_printf(text, "|  %s  ", heading);
}

/* Adds the line of headings, and returns its width. */
static size_t add_header(const struct pcm_run *run, struct text *text)
{
	const struct layout *layout = run->layout;
	size_t start = text->length;

	text_add(text, run->flags & PCM_CSV ? "Skt" : "Skt ");
	for (const char *const *opcode = layout->opcodes; *opcode; opcode++)
		add_heading(run, text, *opcode);
	for (size_t i = 0; i < ARRAY_SIZE(directions) && (run->flags & BYTES); i++)
		add_heading(run, text, directions[i].heading);
	text_char(text, '\n');
	return text->length - start - 1;
}

static void add_cell(const struct pcm_run *run, const struct frame *frame, struct text *text,
		     const char *heading, double value)
{
	value = run->flags & CSV_OF_2013 ? pcm_per_second(frame, value) :
					   pcm_per_interval(run, frame, value);
	if (run->flags & PCM_CSV) {
		text_char(text, ',');
		pcm_add_integer(text, value);
	} else {
		/* The number is centred under its heading, and at least one space follows it. */
		size_t width = strlen(heading) + HEADING_MARGINS;
		size_t end = (width + NUMBER_WIDTH) / 2;

		pcm_add_scaled(text, value, end);
		text_printf(text, "%*s", (int)(width - end), " ");
	}
}

static void add_line(struct pcm_run *run, const struct frame *frame, struct text *text,
		     const struct row *row, enum outcome outcome)
{
	const struct layout *layout = run->layout;

	if (row->socket == NO_SOCKET)
		text_add(text, " *  ");
	else
		text_printf(text, run->flags & PCM_CSV ? "%d" : "%2d  ", row->socket);
	for (const char *const *opcode = layout->opcodes; *opcode; opcode++)
		add_cell(run, frame, text, *opcode, requests_of(run, frame, row, *opcode, outcome));
	for (size_t i = 0; i < ARRAY_SIZE(directions) && (run->flags & BYTES); i++)
		add_cell(run, frame, text, directions[i].heading,
			 bytes_of(run, frame, row, &directions[i], outcome));
	if (run->flags & OUTCOMES)
		text_add(text, row->socket == NO_SOCKET ? "(Aggregate)" : outcomes[outcome].tag);
	text_char(text, '\n');
}

static void render(struct pcm_run *run, const struct frame *frame, struct text *text)
{
	size_t width = add_header(run, text),
	       lines = run->flags & OUTCOMES ? ARRAY_SIZE(outcomes) : 1;

	/* The first row is the system's, and the others are the sockets'. */
	for (size_t i = 1; i < frame->row_count; i++)
		for (enum outcome outcome = TOTAL; outcome < lines; outcome++)
			add_line(run, frame, text, frame->rows[i], outcome);
	if ((run->flags & PCM_CSV) || !frame->row_count)
		return;
	memset(text_extend(text, width), '-', width);
	text_char(text, '\n');
	add_line(run, frame, text, frame->rows[0], TOTAL);
	text_char(text, '\n');
}

static const struct pcm_flag flags[] = {
	{ .name = "B", .sets = BYTES },
	{ .name = "b", .sets = BYTES },
	{ .name = "e", .sets = OUTCOMES },
	{ .name = "C", .sets = PCM_CSV | CSV_OF_2013 },
	{ .name = "CB", .sets = PCM_CSV | CSV_OF_2013 | BYTES },
	{ .name = "BC", .sets = PCM_CSV | CSV_OF_2013 | BYTES },
	{ 0 },
};

const struct pcm_program pcm_pcie_program = {
	.name = "pcm-pcie",
	.summary = "each socket's PCIe requests at the last-level cache",
	.help = "  -B, -b            add the bytes that devices read and wrote, at 64 for each request\n"
		"  -e                add rows for the misses and the hits\n"
		"  -C                write the CSV format of PCM's 2013 releases, whose figures are per second\n"
		"  -CB, -BC          the same as -C -B\n\n"
		"Without -C the figures are per interval. The default interval is 1 s, which is also the shortest\n"
		"without CSV. With a COMMAND and no SECONDS, there is one report, on the command's whole run.\n",
	.flags = flags,
	.views = "ddio",
	.default_interval_ns = NS_PER_S,
	.least_screen_interval_ns = NS_PER_S,
	.takes_command = true,
	.prepare = prepare,
	.render = render,
};
