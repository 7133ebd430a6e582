// SPDX-License-Identifier: GPL-2.0-only
/*
 * Parses the ways to write one event: NAME[:TERM...], NAME/TERMS/[MODIFIERS] and
 * UNIT/[NAME,]TERMS/[MODIFIERS]. A NAME is perf's, or else one from Intel's lists.
 */
#include <ctype.h>
#include <strings.h>

#include "choice.h"
#include "cpudb/cpudb.h"
#include "nearest.h"
#include "perf_names.h"
#include "util/memory.h"
#include "util/utf8.h"
#include "words.h"

_Static_assert(MAX_NAMED_PARTS <= MAX_ENCODINGS, "a choice must hold all parts of a sum");

/**
 * struct parser - the state while one event is parsed
 * @context: The lists, and the earlier events.
 * @choice: What is being filled.
 * @place: The unit, the kind of core and the box that were written before the slash, if any.
 * @listed: For each of the choice's events, its entry in Intel's lists, or NULL.
 * @label: The event as it was written, in a tidy form.
 * @why: Receives the reason for a refusal.
 */
struct parser {
	const struct choice_context *context;
	struct choice *choice;
	struct event place;
	const struct listed_event *listed[MAX_ENCODINGS];
	struct text label;
	struct text *why;
};

/* PCM's names for reading a register that is not a counter. */
static const char *const plain_registers[] = {
	"MSR_EVENT", "thread_msr", "package_msr", "pcicfg", "mmio", "tpmi", "pmt",
};

static const struct {
	const char *name, *pmu;
} core_kinds[] = {
	{ .name = "cpu_core", .pmu = "cpu_core" },
	{ .name = "cpu_atom", .pmu = "cpu_atom" },
	{ .name = "atom", .pmu = "cpu_atom" },
	{ .name = "cpu_lowpower", .pmu = "cpu_lowpower" },
};

static void add_lower_case(struct text *text, const char *word)
{
	for (; *word; word++)
		if (isgraph((unsigned char)*word))
			text_char(text, (char)tolower((unsigned char)*word));
}

static bool take_label(struct choice *choice, char *value, struct text *why)
{
	/* A spreadsheet would take such a heading for a formula. */
	if (!*value || strchr("=+-@", *value))
		return refuse(why, "a name cannot be empty, or begin with =, +, - or @");
	free(choice->label);
	choice->label = printable_copy(value);
	return true;
}

static bool take_term(struct event *event, char *term, struct text *why)
{
	/* These two are PCM's words for perf's "u" and "k". */
	if (strcasecmp(term, "user") == 0)
		return perf_take_modifiers(event, "u", why);
	if (strcasecmp(term, "sup") == 0)
		return perf_take_modifiers(event, "k", why);
	if (perf_is_modifiers(term))
		return perf_take_modifiers(event, term, why);
	if (perf_is_sampling_term(term))
		return true;
	if (event->source != SOURCE_RAW)
		return refuse(why, "the kernel encodes this event, so it takes no '%s'", term);
	return event_take_term(event, term, why);
}

/*
 * Applies @terms to each of the choice's events, and appends them to @label in lower case and
 * without spaces.
 */
static bool take_terms(struct choice *choice, char *terms, char separator, struct text *label,
		       struct text *why)
{
	bool good = true;

	while (good && terms) {
		char *term = cut(&terms, separator);
		const char *after = strncasecmp(term, "name", 4) ? "" : term + 4;

		if (after[strspn(after, " ")] == '=') {
			good = take_label(choice, trim(strchr(term, '=') + 1), why);
			continue;
		}
		if (*term && label->data[label->length - 1] != '/')
			text_char(label, separator);
		add_lower_case(label, term);
		for (size_t i = 0; good && *term && i < choice->event_count; i++) {
			char *copy = format_string("%s", term);

			good = take_term(&choice->events[i], copy, why);
			free(copy);
		}
	}
	return good;
}

/*
 * Gives @event the filter of the first event of the same unit in the current group. A group is
 * numbered only when it ends, so the current group's choices are those without a number.
 */
static void inherit_filter(const struct choice_context *context, struct event *event)
{
	for (size_t i = 0; i < context->earlier_count; i++) {
		const struct choice *choice = &context->earlier[i];

		if (!choice->group && choice->events[0].unit == event->unit) {
			event_inherit_filter(event, &choice->events[0]);
			return;
		}
	}
}

/*
 * Finds the listed event that @word starts with, and sets @terms to the rest. Some of Intel's names
 * contain colons, so the longest name that is listed is taken.
 */
static const struct listed_event *find_longest(const struct perfmon *perfmon, char *word,
					       char **terms)
{
	char *name = format_string("%s", word), *colon;
	const struct listed_event *listed;

	*terms = NULL;
	while (!(listed = perfmon_find(perfmon, name, NULL)) && (colon = strrchr(name, ':'))) {
		*terms = word + (colon - name) + 1;
		*colon = '\0';
		trim(name);
	}
	free(name);
	return listed;
}

/* Takes a name from Intel's lists, with the terms that follow it after colons. */
static bool take_listed(struct parser *parser, char *word)
{
	struct perfmon *perfmon = parser->context->perfmon;
	const struct event *place = &parser->place;
	const struct listed_event *listed = NULL;
	struct choice *choice = parser->choice;
	size_t count = 0;
	char *terms = NULL;

	for (enum perfmon_stage stage = 0; stage < PERFMON_STAGES && !listed; stage++) {
		if (!perfmon_load(perfmon, stage, parser->why))
			return false;
		listed = find_longest(perfmon, word, &terms);
	}
	if (!listed) {
		choice->unknown = true;
		refuse(parser->why, "this CPU has no such event");
		perfmon_add_nearest(perfmon, cut(&word, ':'), parser->why);
		return false;
	}
	text_add(&parser->label, listed->name);
	for (; listed && count < MAX_ENCODINGS;
	     listed = perfmon_find(perfmon, listed->name, listed)) {
		struct event *event = &choice->events[count];

		if (count && (!listed->pmu || listed->pmu == parser->listed[count - 1]->pmu))
			continue;
		if (place->pmu && strcmp(place->pmu, listed->pmu ?: "") != 0)
			continue;
		if (!event_from_list(event, listed, &perfmon->cpu, parser->why)) {
			choice->unknown = !event->unit;
			return false;
		}
		event->box = place->box;
		parser->listed[count++] = listed;
	}
	if (!count || (place->unit && place->unit != choice->events[0].unit))
		return refuse(parser->why, "that is not an event of the unit %s",
			      place->pmu ?: place->unit->name);
	choice->event_count = count;
	return take_terms(choice, terms, ':', &parser->label, parser->why);
}

/* Returns false, and gives no reason, if @name is not one of perf's for the unit. */
static bool take_perf_name(struct parser *parser, const char *name)
{
	struct choice *choice = parser->choice;

	choice->events[0] = parser->place;
	choice->events[0].unit = parser->place.unit ?: &core_unit;
	choice->event_count = perf_name_find(choice->events, name);
	if (choice->event_count)
		text_add(&parser->label, name);
	return choice->event_count;
}

/* Whether a word that could also be a unit or a field has the shape of Intel's names. */
static bool looks_listed(const char *word)
{
	return !strchr(word, '=') && (strchr(word, '.') || strncasecmp(word, "UNC_", 4) == 0);
}

/* Takes NAME[:TERM...]. */
static bool take_name(struct parser *parser, char *word)
{
	char *copy = format_string("%s", word), *terms = copy;
	bool good = take_perf_name(parser, cut(&terms, ':')) ?
			    take_terms(parser->choice, terms, ':', &parser->label, parser->why) :
			    take_listed(parser, word);

	free(copy);
	return good;
}

/* Finds the unit of a name such as "cha", "cpu_atom", "uncore_imc_2" or "uncore_imc_*". */
static bool take_unit(struct parser *parser, char *name)
{
	const struct cpu_id *cpu = &parser->context->perfmon->cpu;
	struct event *place = &parser->place;
	char *suffix = strrchr(name, '_');
	const char *rest = NULL;
	uint64_t number = 0;

	if (suffix)
		rest = strcmp(suffix, "_*") == 0 ? "" : scan_number(suffix + 1, &number);
	if (rest && !*rest)
		*suffix++ = '\0';
	else
		suffix = NULL;
	place->unit = unit_find(cpu, name);
	for (size_t i = 0; i < ARRAY_SIZE(core_kinds); i++)
		if (strcasecmp(core_kinds[i].name, name) == 0)
			*place = (struct event){ .unit = &core_unit, .pmu = core_kinds[i].pmu };
	if (!place->unit) {
		unit_explain_missing(cpu, name, parser->why);
		return false;
	}
	if (strlen(name) < sizeof(parser->choice->written_unit))
		memcpy(parser->choice->written_unit, name, strlen(name));
	text_add(&parser->label, place->pmu ?: place->unit->name);
	if (suffix && *suffix != '*') {
		/* These boxes' indexes follow those of another type, so they are not perf's. */
		if (place->unit->type && place->unit->type->counts_as)
			return refuse(parser->why,
				      "a single %s box cannot be chosen, so leave out its number",
				      place->unit->name);
		if (!unit_find_box(place->unit, number, &place->box.index))
			return refuse(parser->why, "this CPU has no %s box of that number",
				      place->unit->name);
		place->box.chosen = true;
		place->box.perf_number = (unsigned int)number;
		text_printf(&parser->label, "_%u", place->box.perf_number);
	}
	text_char(&parser->label, '/');
	return true;
}

/* Takes the terms after a unit. The first may be the name of an event. */
static bool take_unit_terms(struct parser *parser, char *terms)
{
	struct choice *choice = parser->choice;
	char *copy = format_string("%s", terms), *rest = copy, *first = cut(&rest, ',');
	bool good = true;

	if (take_perf_name(parser, first)) {
		terms = rest;
	} else if (looks_listed(first)) {
		good = take_listed(parser, first);
		terms = rest;
	} else {
		choice->events[choice->event_count++] = parser->place;
	}
	good = good && take_terms(choice, terms, ',', &parser->label, parser->why);
	free(copy);
	return good;
}

/* Takes UNIT/TERMS/MODIFIERS or NAME/TERMS/MODIFIERS. */
static bool take_slashes(struct parser *parser, char *rest)
{
	struct choice *choice = parser->choice;
	char *head = cut(&rest, '/'), *terms = cut(&rest, '/');

	if (take_perf_name(parser, head) || looks_listed(head)) {
		if (!choice->event_count && !take_listed(parser, head))
			return false;
		text_char(&parser->label, '/');
		if (!take_terms(choice, terms, ',', &parser->label, parser->why))
			return false;
	} else if (!take_unit(parser, head) || !take_unit_terms(parser, terms)) {
		return false;
	}
	text_char(&parser->label, '/');
	if (!take_terms(choice, rest, ':', &parser->label, parser->why))
		return false;
	choice->unnamed = !choice->label;
	if (!parser->listed[0])
		inherit_filter(parser->context, &choice->events[0]);
	return true;
}

static bool check_not_register(const char *word, struct text *why)
{
	size_t length = strcspn(word, "/:");

	for (size_t i = 0; i < ARRAY_SIZE(plain_registers); i++)
		if (strlen(plain_registers[i]) == length &&
		    strncasecmp(plain_registers[i], word, length) == 0)
			return refuse(why, "pcmon reads only counters, and no other registers");
	return true;
}

/* @typed is the whole event as the user wrote it, which is PCM's label for it. */
static bool finish(struct parser *parser, const char *typed)
{
	struct choice *choice = parser->choice;
	bool like_pcm = parser->context->like_pcm, needs_pebs = false;
	bool stopped = like_pcm && choice->events[0].config_given &&
		       event_stops_counter(&choice->events[0]);

	if (!parser->context->perfmon->cpu.intel && choice->events[0].source == SOURCE_RAW)
		return refuse(parser->why,
			      "this encoding is that of Intel's CPUs, and this is not one");
	for (size_t i = 0; !stopped && i < choice->event_count; i++) {
		if (like_pcm && choice->events[i].needs_pebs)
			needs_pebs = true;
		else if (!event_finish(&choice->events[i], parser->listed[i], parser->why))
			return false;
	}
	if (!choice->label)
		choice->label = printable_copy(like_pcm ? typed : text_string(&parser->label));
	if (needs_pebs)
		choice->why_uncounted = format_string("%s " PEBS_ONLY_REASON, choice->label);
	if (stopped)
		choice->why_uncounted = format_string(STOPPED_REASON, choice->events[0].unit->name);
	return true;
}

bool choice_parse(const struct choice_context *context, struct choice *choice, char *word,
		  struct text *why)
{
	struct parser parser = { .context = context, .choice = choice, .why = why };
	char *typed = format_string("%s", word);
	bool good = check_not_register(word, why) && perf_check_countable(word, why) &&
		    (*find_unquoted(word, "/") ? take_slashes : take_name)(&parser, word) &&
		    finish(&parser, typed);

	free(typed);
	text_free(&parser.label);
	return good;
}
