// SPDX-License-Identifier: GPL-2.0-only
/* Fields and modifiers. */
#include <inttypes.h>
#include <strings.h>

#include "event.h"
#include "words.h"

#define FIRST_FILTER BITS(31, 0)
#define SECOND_FILTER BITS(63, 32)

#define CORE_USER ONE_BIT(16)
#define CORE_KERNEL ONE_BIT(17)

/* Skylake's second filter. */
#define QUEUE_INSERTS 0x35
#define QUEUE_OCCUPANCY 0x36
#define ANY_TARGET (UINT64_C(0x03) << 32) /* remote or local */
#define ANY_MEMORY (UINT64_C(0x30) << 32) /* near memory or not */
#define ANY_OPCODE (UINT64_C(0x08) << 32)
#define OPCODES (BITS(28, 9) << 32)

/* Returns false if the value has more bits than the mask. */
static bool deposit(uint64_t *word, uint64_t mask, uint64_t value)
{
	*word &= ~mask;
	for (; mask; mask &= mask - 1, value >>= 1)
		*word |= value & 1 ? mask & -mask : 0;
	return !value;
}

static bool refuse_field(const struct unit *unit, const char *name, struct text *why)
{
	const struct bit_field *field;

	refuse(why, "a %s counter has no field '%s'; it has config", unit->name, name);
	for (size_t i = 0; (field = unit_field_at(unit, i)); i++)
		if (unit_field(unit, field->name) == field)
			text_printf(why, ", %s", field->name);
	return false;
}

static bool refuse_overwriting(const char *name, struct text *why)
{
	return refuse(why, "%s would undo an earlier term, so leave out one of them", name);
}

bool event_set_field(struct event *event, const char *name, uint64_t value, struct text *why)
{
	const struct bit_field *field = unit_field(event->unit, name);
	uint64_t *word, *named, mask, before;

	if (!field)
		return refuse_field(event->unit, name, why);
	word = field->in_filter ? &event->filter : &event->config;
	named = field->in_filter ? &event->filter_named : &event->config_named;
	mask = value > UINT8_MAX ? field->mask : field->mask & ~field->extension;
	before = *word;
	if (!deposit(word, mask, value))
		return refuse(why, "%#" PRIx64 " does not fit the %d bits of %s", value,
			      __builtin_popcountll(field->mask), field->name);
	if ((before ^ *word) & *named)
		return refuse_overwriting(field->name, why);
	*named |= mask;
	if (field->in_filter)
		event->filter_typed |= mask;
	*(field->in_filter ? &event->filter_given : &event->config_given) |= mask;
	event->config |= field->enables;
	return true;
}

bool event_has_queue_filter(const struct event *event)
{
	uint64_t code = event->config & CODE_BITS;

	return event->unit->filters_queue && (code == QUEUE_INSERTS || code == QUEUE_OCCUPANCY);
}

/*
 * Intel's metrics for Skylake give the second filter as the lower half of config1. Of the first
 * filter only the thread id acts on these events, so a wider value can mean nothing else.
 */
static bool is_misplaced_queue_filter(const struct event *event, const char *name, uint64_t value)
{
	return strcasecmp(name, "config1") == 0 && event_has_queue_filter(event) &&
	       !(value >> 32) && (value & ~unit_field(event->unit, "tid")->mask);
}

/* PCM's config1 is the first filter. perf's has the second in its upper half. */
static bool set_filter(struct event *event, const char *name, uint64_t value, bool second,
		       struct text *why)
{
	uint64_t known = unit_filter_bits(event->unit), mask = FIRST_FILTER, before = event->filter;

	second |= is_misplaced_queue_filter(event, name, value);
	if (second)
		mask = SECOND_FILTER;
	else if (event->unit == &core_unit || (value >> 32 && !strcasecmp(name, "config1")))
		mask = UINT64_MAX;
	if (!deposit(&event->filter, mask, value) || (event->filter & ~known))
		return refuse(why, "%s of a %s counter has the bits %#" PRIx64 ", not %#" PRIx64,
			      name, event->unit->name, (known & mask) >> (second ? 32 : 0), value);
	if ((before ^ event->filter) & event->filter_typed)
		return refuse_overwriting(name, why);
	event->filter_given |= mask & known;
	event->filter_typed |= mask & known;
	return true;
}

/* The module is the judge of a box's bits. The kernel would drop a core's without a word. */
static bool set_config(struct event *event, uint64_t value, struct text *why)
{
	const struct bit_field *field;
	uint64_t unknown = value & ~(event->unit->enable | CORE_USER | CORE_KERNEL);

	if (event->config_given)
		return refuse(why, "config is the whole control word, so it must come first");
	event->config = value & ~event->unit->enable;
	event->config_given = UINT64_MAX;
	if (event->unit != &core_unit)
		return true;
	event->config = unknown;
	event->user |= (value & CORE_USER) != 0;
	event->kernel |= (value & CORE_KERNEL) != 0;
	for (size_t i = 0; (field = unit_field_at(&core_unit, i)); i++)
		unknown &= field->in_filter ? UINT64_MAX : ~field->mask;
	return !unknown || refuse(why, "bits %#" PRIx64 " select no event on a core", unknown);
}

static bool is_either(const char *word, const char *one, const char *other)
{
	return strcasecmp(word, one) == 0 || strcasecmp(word, other) == 0;
}

static bool set_value(struct event *event, const char *name, uint64_t value, struct text *why)
{
	if (strcasecmp(name, "config") == 0)
		return set_config(event, value, why);
	if (is_either(name, "filter0", "config1"))
		return set_filter(event, name, value, false, why);
	if (is_either(name, "filter1", "config2") && event->unit != &core_unit)
		return set_filter(event, name, value, true, why);
	return event_set_field(event, name, value, why);
}

static bool take_flag(struct event *event, const char *term, struct text *why)
{
	bool both = is_either(term, "uk", "ku");
	bool user = both || is_either(term, "u", "user"),
	     kernel = both || is_either(term, "k", "sup");
	const struct bit_field *field = unit_field(event->unit, term);

	if (user || kernel) {
		event->user |= user;
		event->kernel |= kernel;
		return event->unit == &core_unit ||
		       refuse(why, "only a core tells user code from the kernel's");
	}
	if (strcasecmp(term, "fixed") == 0)
		return refuse(
			why,
			event->unit == &core_unit ?
				"give a fixed counter's event by name, as in INST_RETIRED.ANY" :
				"the module does not program a box's fixed counter");
	if (field && (field->mask & (field->mask - 1)))
		return refuse(why, "%s needs a value, as in %s=1", term, term);
	return event_set_field(event, term, 1, why);
}

bool event_take_term(struct event *event, char *term, struct text *why)
{
	char *digits = strchr(term, '=');
	const char *rest;
	uint64_t value;
	size_t letters = digits ? (size_t)(digits - term) : strcspn(term, "0123456789");

	/* In PCM's "c1" and "amt1", the value follows the name at once. */
	if (!digits && (!term[letters] || (letters != 1 && strncasecmp(term, "amt", 3) != 0)))
		return take_flag(event, term, why);
	digits = digits ? trim(digits + 1) : term + letters;
	rest = scan_number(digits, &value);
	if (!rest || *rest)
		return refuse(why, "'%s' is not a number: write it in decimal, or in hex after 0x",
			      digits);
	term[letters] = '\0';
	return set_value(event, trim(term), value, why);
}

/* Those that the kernel takes for a fixed counter have no event code. */
static bool finish_core(struct event *event, struct text *why)
{
	bool placeholder = !(event->config & BITS(7, 0));

	if (!event->user && !event->kernel)
		event->user = event->kernel = true;
	if (placeholder && (event->config & (ONE_BIT(18) | BITS(63, 23))))
		return refuse(why, "a fixed counter has no threshold, edge or inversion");
	if (event->config & (ONE_BIT(18) | BITS(31, 23)))
		event->fixed = false;
	return true;
}

/* Asking for one of a pair, such as remote targets, rules out the other. Both are the default. */
static void settle_pair(struct event *event, uint64_t pair)
{
	if (event->filter & event->filter_named & pair)
		event->filter &= ~pair | event->filter_named;
	else
		event->filter |= pair & ~event->filter_given;
	event->filter_given |= pair;
}

static void open_queue_filter(struct event *event)
{
	settle_pair(event, ANY_TARGET);
	settle_pair(event, ANY_MEMORY);
	if (!(event->filter_given & (OPCODES | ANY_OPCODE)))
		event->filter |= ANY_OPCODE;
}

void event_inherit_filter(struct event *event, const struct event *other)
{
	if (event->filter_given)
		return;
	event->filter_given = other->filter_given & event_filter_in_effect(event);
	event->filter = other->filter & event->filter_given;
}

bool event_finish(struct event *event, const struct listed_event *listed, struct text *why)
{
	const struct bit_field *tid = unit_field(event->unit, "tid");

	if (!listed && !(event->config_given & CODE_BITS))
		return refuse(why, "it needs event= or config=");
	if (listed && !event_is_filled(event, listed, why))
		return false;
	if (event_has_queue_filter(event))
		open_queue_filter(event);
	if (!event_check_effect(event, listed, why))
		return false;
	if (event->unit == &core_unit)
		return finish_core(event, why);
	/* Without a tid, tid_en would match whichever one the register was left with. */
	if (tid && (event->config & tid->enables))
		event->filter_given |= tid->mask;
	/* The fields of a register that are left at zero filter too. */
	event->filter_mask = unit_filter_bits(event->unit) &
			     ((event->filter_given & FIRST_FILTER ? FIRST_FILTER : 0) |
			      (event->filter_given & SECOND_FILTER ? SECOND_FILTER : 0));
	return event->config || event->unit->enable ||
	       refuse(why, "a control word of 0 stops a %s counter", event->unit->name);
}

void event_add_encoding(struct text *text, const struct event *event)
{
	text_printf(text, "%s/config=0x%" PRIx64, event->pmu ?: event->unit->name, event->config);
	if (event->unit == &core_unit && event->filter)
		text_printf(text, ",config1=0x%" PRIx64, event->filter);
	if (event->filter_mask & FIRST_FILTER)
		text_printf(text, ",filter0=0x%" PRIx64, event->filter & FIRST_FILTER);
	if (event->filter_mask & SECOND_FILTER)
		text_printf(text, ",filter1=0x%" PRIx64, event->filter >> 32);
	text_add(text, event->user == event->kernel ? "/" : event->user ? "/u" : "/k");
}
