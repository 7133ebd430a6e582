// SPDX-License-Identifier: GPL-2.0-only
/* The tables of the accelerators' events, and the keys of their event file. */
#include <inttypes.h>
#include <stdio.h>
#include <strings.h>

#include "accelerator_events.h"
#include "events/opcode_file.h"
#include "events/words.h"
#include "util/memory.h"

#define MEBIBYTE 1048576.0
#define LETTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"
#define NAME_CHARACTERS LETTERS "0123456789_- "

/* The layout of perf's config for the PMUs of Linux's idxd driver. */
#define CODE_SHIFT 4
#define MAX_CATEGORY 0xf
#define MAX_CODE 0xfffffff
#define NO_CODE UINT64_MAX

struct stock_event {
	const char *label;
	uint64_t category, code;
	double scale;
};

/* clang-format off */
#define STOCK(name, in_category, event, factor) \
	{ .label = (name), .category = (in_category), .code = (event), .scale = (factor) }
#define IDXD_EVENTS(written_unit) {                       \
	STOCK("Inbound_BW(Bps)", 1, 0x1, 32),             \
	STOCK("Outbound_BW(Bps)", 1, 0x2, written_unit),  \
	STOCK("ShareWQ_ReqNb", 0, 0x5, 1),                \
	STOCK("DedicateWQ_ReqNb", 0, 0x10, 1),            \
	{ 0 },                                            \
}
static const struct stock_event dsa_events[] = IDXD_EVENTS(32), iaa_events[] = IDXD_EVENTS(512);
static const struct stock_event qat_events[] = {
	STOCK("Inbound_BW(Bps)", 1, 0x6, MEBIBYTE),
	STOCK("Outbound_BW(Bps)", 1, 0x7, MEBIBYTE),
	STOCK("util_comp0(%)", 1, 0xb, 1),
	STOCK("util_decomp0(%)", 1, 0xc, 1),
	STOCK("util_decomp1(%)", 1, 0xd, 1),
	STOCK("util_decomp2(%)", 1, 0xe, 1),
	STOCK("util_xlt0(%)", 1, 0xf, 1),
	{ 0 },
};
/* clang-format on */

#define NEEDS_IDXD "Linux's idxd driver, from 5.13 on, must be loaded"

static const struct accelerator_kind kinds[] = {
	{ .name = "dsa",
	  .heading = "DSA",
	  .pmu = "dsa",
	  .counters = 8,
	  .needs = NEEDS_IDXD,
	  .stock = dsa_events },
	{ .name = "iaa",
	  .heading = "IAA",
	  .pmu = "iax",
	  .counters = 8,
	  .needs = NEEDS_IDXD,
	  .stock = iaa_events },
	{ .name = "qat",
	  .heading = "QAT",
	  .counters = MAX_ACCELERATOR_EVENTS,
	  .needs = "that needs root, and either Intel's driver or Linux 6.8's with debugfs mounted",
	  .stock = qat_events },
};

/* The drivers give Mbit/s, but PCM's files have the multiplier for MiB/s. */
#define BANDWIDTH .is_rate = true, .unit = 1e6 / 8 / MEBIBYTE

/*
 * The figures of QAT's telemetry, in the order of PCM's numbers for them. A row with @slices stands
 * for so many figures, whose names end in 0, 1 and so on.
 */
static const struct qat_figure {
	const char *name, *in_linux;
	unsigned int slices;
	bool is_rate;
	double unit;
} qat_figures[] = {
	{ .name = "sample_cnt" },
	{ .name = "pci_trans_cnt", .is_rate = true },
	{ .name = "max_rd_lat" },
	{ .name = "rd_lat_acc_avg" },
	{ .name = "max_lat", .in_linux = "max_gp_lat" },
	{ .name = "lat_acc_avg", .in_linux = "gp_lat_acc_avg" },
	{ .name = "bw_in", BANDWIDTH },
	{ .name = "bw_out", BANDWIDTH },
	{ .name = "at_page_req_lat_acc_avg", .in_linux = "at_page_req_lat_avg" },
	{ .name = "at_trans_lat_acc_avg", .in_linux = "at_trans_lat_avg" },
	{ .name = "at_max_tlb_used" },
	{ .name = "util_cpr", .slices = 1 },
	{ .name = "util_dcpr", .slices = 3 },
	{ .name = "util_xlt", .slices = 2 },
	{ .name = "util_cph", .slices = 8 },
	{ .name = "util_ath", .slices = 8 },
	{ .name = "util_ucs", .slices = 4 },
	{ .name = "util_pke", .slices = 18 },
};

/*
 * Each filter is a mask in perf's config1. Linux leaves a filter as its last user set it if the mask
 * is 0, so an event without a filter has all the bits set.
 */
static const struct {
	const char *key;
	unsigned int shift;
	uint64_t all;
} filters[] = {
	{ .key = "filter_wq", .shift = 0, .all = 0xffff },
	{ .key = "filter_tc", .shift = 32, .all = 0xff },
	{ .key = "filter_pgsz", .shift = 40, .all = 0xf },
	{ .key = "filter_xfersz", .shift = 44, .all = 0xff },
	{ .key = "filter_eng", .shift = 52, .all = 0xff },
};

/* An event as a line or a table defines it. @filtered_out has the bits that its filters lack. */
struct definition {
	uint64_t category, code, filtered_out;
};

struct parser {
	struct accelerator_events *events;
	struct definition definition;
};

const struct accelerator_kind *accelerator_kind_find(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++)
		if (strcasecmp(kinds[i].name, name) == 0)
			return &kinds[i];
	return NULL;
}

/* Returns false if PCM has no figure of that number. */
static bool choose_figure(uint64_t code, struct accelerator_event *event,
			  struct sensor_measure *measure)
{
	for (size_t i = 0; i < ARRAY_SIZE(qat_figures); i++) {
		const struct qat_figure *figure = &qat_figures[i];

		if (code >= (figure->slices ?: 1)) {
			code -= figure->slices ?: 1;
			continue;
		}
		if (figure->slices)
			snprintf(event->figure, sizeof(event->figure), "%s%u", figure->name,
				 (unsigned int)code);
		else
			snprintf(event->figure, sizeof(event->figure), "%s", figure->name);
		event->figure_in_linux = figure->in_linux;
		measure->kind = figure->is_rate ? KIND_AMOUNT : KIND_LEVEL;
		measure->scale *= figure->unit ?: 1;
		return true;
	}
	return false;
}

/* Returns false if the accelerator has no such event. */
static bool add_event(struct accelerator_events *events, const struct definition *definition,
		      const char *label, double scale)
{
	struct accelerator_event *event = &events->items[events->count];
	struct sensor_measure *measure = &events->measures[events->count++];

	*measure = (struct sensor_measure){ .group = GROUP_ACCELERATOR,
					    .kind = KIND_AMOUNT,
					    .key = format_string("%s", label),
					    .scale = scale };
	if (!events->kind->pmu)
		return choose_figure(definition->code, event, measure);
	event->config = definition->code << CODE_SHIFT | definition->category;
	for (size_t i = 0; i < ARRAY_SIZE(filters); i++)
		event->filters |= filters[i].all << filters[i].shift & ~definition->filtered_out;
	return definition->category <= MAX_CATEGORY && definition->code <= MAX_CODE;
}

void accelerator_events_use_stock(struct accelerator_events *events)
{
	for (const struct stock_event *stock = events->kind->stock; stock->label; stock++)
		add_event(events,
			  &(struct definition){ .category = stock->category, .code = stock->code },
			  stock->label, stock->scale);
}

static bool take_item(void *context, const char *key, const char *value, struct text *why)
{
	struct definition *definition = &((struct parser *)context)->definition;
	uint64_t number;

	if (strcasecmp(key, "ev_sel") == 0)
		return opcode_take_number(key, value, &definition->code, why);
	if (strcasecmp(key, "ev_cat") == 0)
		return opcode_take_number(key, value, &definition->category, why);
	if (strcasecmp(key, "en") == 0)
		return opcode_take_number(key, value, &number, why);
	for (size_t i = 0; i < ARRAY_SIZE(filters); i++) {
		if (strcasecmp(key, filters[i].key) != 0)
			continue;
		if (!opcode_take_number(key, value, &number, why))
			return false;
		definition->filtered_out |= (filters[i].all & ~number) << filters[i].shift;
		return number & filters[i].all ||
		       refuse(why, "%s= is a mask, and needs one of the bits 0x%" PRIx64, key,
			      filters[i].all);
	}
	refuse(why,
	       "'%s' is not one of the keys hname, vname, ctr, multiplier, divider, ev_sel, ev_cat, en",
	       key);
	for (size_t i = 0; i < ARRAY_SIZE(filters); i++)
		text_printf(why, ", %s", filters[i].key);
	return false;
}

/* A label becomes a key in JSON and, without the unit in its brackets, a name for Prometheus. */
static bool is_good_label(const char *label)
{
	const char *rest = label + strspn(label, NAME_CHARACTERS);

	if (!strspn(label, LETTERS))
		return false;
	if (*rest == '(')
		return strcmp(rest + 1 + strspn(rest + 1, NAME_CHARACTERS "%/."), ")") == 0;
	return !*rest;
}

/* Returns the key of an earlier event that has the same name for Prometheus, or NULL. */
static const char *find_namesake(const struct accelerator_events *events, const char *label)
{
	struct text name = { 0 }, other = { 0 };
	const char *found = NULL;

	sensor_add_name(&name, label);
	for (size_t i = 0; i < events->count && !found; i++) {
		other.length = 0;
		sensor_add_name(&other, events->measures[i].key);
		if (strcmp(text_string(&name), text_string(&other)) == 0)
			found = events->measures[i].key;
	}
	text_free(&name);
	text_free(&other);
	return found;
}

static bool check_line(const struct accelerator_events *events, const struct opcode_line *line,
		       struct text *why)
{
	const struct accelerator_kind *kind = events->kind;
	const char *namesake;

	if (events->count == kind->counters)
		return refuse(why, "a file may have at most %u events for %s", kind->counters,
			      kind->heading);
	if (line->counter >= kind->counters)
		return refuse(why, "ctr= takes a number from 0 to %u", kind->counters - 1);
	if (!line->scale)
		return refuse(why, "multiplier= cannot be 0");
	if (!line->label || !is_good_label(line->label))
		return refuse(
			why,
			"the event needs a vname= such as Reads_1(Bps): a letter, then letters, digits, spaces, '_' or '-', and perhaps a unit in brackets");
	namesake = find_namesake(events, line->label);
	return !namesake || refuse(why, "'%s' would have the same name for Prometheus as '%s'",
				   line->label, namesake);
}

static bool take_line(void *context, const struct opcode_line *line, struct text *why)
{
	struct parser *parser = context;
	struct accelerator_events *events = parser->events;
	const struct accelerator_kind *kind = accelerator_kind_find(line->heading ?: "");
	struct definition definition = parser->definition;

	parser->definition = (struct definition){ .code = NO_CODE };
	if (!kind)
		return refuse(why, "the event needs hname=DSA, hname=IAA or hname=QAT");
	if (kind != events->kind)
		return true;
	if (definition.code == NO_CODE)
		return refuse(why, "the event needs ev_sel=");
	if (definition.filtered_out && !kind->pmu)
		return refuse(why, "%s has no filters", kind->heading);
	if (!check_line(events, line, why))
		return false;
	return add_event(events, &definition, line->label, line->scale) ||
	       refuse(why, "%s has no event 0x%" PRIx64 " in the category 0x%" PRIx64,
		      kind->heading, definition.code, definition.category);
}

bool accelerator_events_parse(struct accelerator_events *events, const char *name,
			      const struct text *content, struct text *why)
{
	struct parser parser = { .events = events, .definition.code = NO_CODE };
	const struct opcode_reader reader = { .take_item = take_item,
					      .take_line = take_line,
					      .context = &parser };

	return opcode_file_parse(&reader, name, content, why) &&
	       (events->count ||
		refuse(why, "%s has no line with hname=%s", name, events->kind->heading));
}

void accelerator_events_release(struct accelerator_events *events)
{
	while (events->count)
		free((char *)events->measures[--events->count].key);
}
