// SPDX-License-Identifier: GPL-2.0-only
/* pcm-pcie: each socket's requests at the last-level cache, from the ddio view. */
#include <ctype.h>
#include <stdio.h>

#include "cells.h"
#include "program.h"
#include "run.h"
#include "util/message.h"
#include "views/requests.h"

#define MAX_OPCODES 7
#define NAME_SIZE 32
#define LEAST_COLUMN_WIDTH 6

enum {
	BYTES = PCM_FIRST_FREE,
	OUTCOMES = PCM_FIRST_FREE << 1,
	OF_2013 = PCM_FIRST_FREE << 2,
};

/* In the order of their rows. */
enum outcome {
	TOTAL,
	MISS,
	HIT,
};

static const struct {
	const char *suffix, *tag;
} outcomes[] = {
	[TOTAL] = { "", "(Total)" },
	[MISS] = { "_miss", "(Miss)" },
	[HIT] = { "_hit", "(Hit)" },
};

/* The first that suits the catalogue and the flags is used. */
static const struct layout {
	const char *has; /* a metric */
	uint32_t flags;
	const char *opcodes[MAX_OPCODES + 1]; /* in lower case, each is the metric's name */
} layouts[] = {
	/* clang-format off */
	/* Sapphire Rapids and later */
	{ "wcil_miss", 0, { "PCIRdCur", "ItoM", "ItoMCacheNear", "UCRdF", "WiL", "WCiL", "WCiLF" } },
	/* Ice Lake and Snow Ridge */
	{ "itomcachenear_miss", 0, { "PCIRdCur", "ItoM", "ItoMCacheNear", "UCRdF", "WiL" } },
	/* Haswell to Skylake */
	{ "pcirdcur_miss", 0, { "PCIRdCur", "RFO", "CRd", "DRd", "ItoM", "PRd", "WiL" } },
	/* Sandy Bridge and Ivy Bridge */
	{ "pcierdcur_miss", OF_2013,
	  { "PCIePRd", "PCIeRdCur", "PCIeNSRd", "PCIeWiLF", "PCIeItoM", "PCIeNSWr", "PCIeNSWrF" } },
	{ "pcierdcur_miss", 0,
	  { "PCIeRdCur", "PCIeNSRd", "PCIeWiLF", "PCIeItoM", "PCIeNSWr", "PCIeNSWrF" } },
	/* clang-format on */
};

static const struct direction {
	const char *heading, *bytes;
	const char *hit_ratio, *hits; /* asking for the first brings the second */
} directions[] = {
	{ "PCIe Rd (B)", "ddio_read", "ddio_read_hit_ratio", READ_HITS },
	{ "PCIe Wr (B)", "ddio_write", "ddio_write_hit_ratio", WRITE_HITS },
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
	return pcmon_metric_find(catalogue, layout->has) &&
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
		if (!pcm_want(run, metric_name(name, *opcode, TOTAL)) || (run->flags & OUTCOMES))
			pcm_want(run, metric_name(name, *opcode, MISS));
		if (run->flags & OUTCOMES)
			pcm_want(run, metric_name(name, *opcode, HIT));
	}
	for (size_t i = 0; i < ARRAY_SIZE(directions) && (run->flags & BYTES); i++) {
		pcm_want(run, directions[i].bytes);
		if (run->flags & OUTCOMES)
			pcm_want(run, directions[i].hit_ratio);
	}
	return 0;
}

/* Where only an opcode's misses are counted, they stand for its total, as in PCM. */
static double requests_of(struct pcm_run *run, const struct frame *frame, const struct row *row,
			  const char *opcode, enum outcome outcome)
{
	char name[NAME_SIZE];

	if (outcome == TOTAL && frame_find_field(frame, metric_name(name, opcode, TOTAL)) < 0)
		outcome = MISS;
	return pcm_value(run, frame, row, metric_name(name, opcode, outcome));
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

static size_t column_width(const char *heading)
{
	return strlen(heading) > LEAST_COLUMN_WIDTH ? strlen(heading) : LEAST_COLUMN_WIDTH;
}

static void add_heading(const struct pcm_run *run, struct text *text, const char *heading)
{
	if (run->flags & PCM_CSV)
		text_printf(text, ",%s", heading);
	else
		text_printf(text, " | %*s", (int)column_width(heading), heading);
}

/* Returns its width. */
static size_t add_header(const struct pcm_run *run, struct text *text)
{
	const struct layout *layout = run->layout;
	size_t start = text->length;

	text_add(text, "Skt");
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
	value = run->flags & OF_2013 ? pcm_per_second(frame, value) :
				       pcm_per_interval(run, frame, value);
	if (run->flags & PCM_CSV) {
		text_char(text, ',');
		pcm_add_integer(text, value);
	} else {
		pcm_add_scaled(text, value, column_width(heading) + strlen(" | "));
	}
}

static void add_line(struct pcm_run *run, const struct frame *frame, struct text *text,
		     const struct row *row, enum outcome outcome)
{
	const struct layout *layout = run->layout;

	if (row->socket == NO_SOCKET)
		text_add(text, " * ");
	else
		text_printf(text, run->flags & PCM_CSV ? "%d" : "%2d ", row->socket);
	for (const char *const *opcode = layout->opcodes; *opcode; opcode++)
		add_cell(run, frame, text, *opcode, requests_of(run, frame, row, *opcode, outcome));
	for (size_t i = 0; i < ARRAY_SIZE(directions) && (run->flags & BYTES); i++)
		add_cell(run, frame, text, directions[i].heading,
			 bytes_of(run, frame, row, &directions[i], outcome));
	if (run->flags & OUTCOMES) {
		text_add(text, run->flags & PCM_CSV ? "" : " ");
		text_add(text, row->socket == NO_SOCKET ? "(Aggregate)" : outcomes[outcome].tag);
	}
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
	{ "B", BYTES, NULL },
	{ "b", BYTES, NULL },
	{ "e", OUTCOMES, NULL },
	{ "C", PCM_CSV | OF_2013, NULL },
	{ "CB", PCM_CSV | OF_2013 | BYTES, NULL },
	{ "BC", PCM_CSV | OF_2013 | BYTES, NULL },
	{ 0 },
};

const struct pcm_program pcm_pcie_program = {
	.name = "pcm-pcie",
	.summary = "each socket's PCIe requests at the last-level cache",
	.help = "  -B                add the bytes that devices read and wrote, at 64 a request\n"
		"  -e                add rows for the misses and the hits\n"
		"  -C                write the CSV of 2013, which is per second\n\n"
		"Without -C the figures are per interval, by default 1 s. With a COMMAND and no SECONDS,\n"
		"there is one report, on the whole of its run.\n",
	.flags = flags,
	.views = "ddio",
	.default_interval_ns = NS_PER_S,
	.least_screen_interval_ns = NS_PER_S,
	.takes_command = true,
	.prepare = prepare,
	.render = render,
};
