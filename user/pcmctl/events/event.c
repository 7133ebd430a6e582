// SPDX-License-Identifier: GPL-2.0-only
/*
 * Encodes one raw event, and refuses one that would not count what the user expects. The file has
 * four parts: applying the user's terms, starting from Intel's lists, checking that every term has
 * an effect, and finishing the event. See event.h.
 */
#include <inttypes.h>
#include <stdio.h>
#include <strings.h>

#include "cpudb/cpudb.h"
#include "event.h"
#include "words.h"

#define FIRST_FILTER BITS(31, 0)
#define SECOND_FILTER BITS(63, 32)

#define CORE_USER ONE_BIT(16)
#define CORE_KERNEL ONE_BIT(17)

/* On Skylake, the second filter register applies to these two events of the CHA's request queue. */
#define QUEUE_INSERTS 0x35
#define QUEUE_OCCUPANCY 0x36
#define ANY_TARGET (UINT64_C(0x03) << 32) /* remote or local */
#define ANY_MEMORY (UINT64_C(0x30) << 32) /* near memory or not */
#define ANY_OPCODE (UINT64_C(0x08) << 32)
#define OPCODES (BITS(28, 9) << 32)

/* Spreads @value over the bits of @mask in @word. Returns false if the value has too many bits. */
static bool deposit(uint64_t *word, uint64_t mask, uint64_t value)
{
	*word &= ~mask;
	for (; mask; mask &= mask - 1, value >>= 1)
		*word |= value & 1 ? mask & -mask : 0;
	return !value;
}

static bool refuse_field(const struct unit *unit, const char *name, struct text *why)
{
	const struct cpudb_bit_field *field;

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
	const struct cpudb_bit_field *field = unit_field(event->unit, name);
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
 * Whether a value of config1 is meant for the second filter. Intel's metric files for Skylake put
 * that filter in the lower half of config1. In the first filter only the thread id affects these
 * events, so a value with other bits can only be meant for the second.
 */
static bool is_misplaced_queue_filter(const struct event *event, const char *name, uint64_t value)
{
	return strcasecmp(name, "config1") == 0 && event_has_queue_filter(event) &&
	       !(value >> 32) && (value & ~unit_field(event->unit, "tid")->mask);
}

/*
 * Sets a whole filter register. In PCM, config1 is the first filter. In perf, it also has the
 * second filter in its upper half. Both forms are accepted.
 */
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

/*
 * Sets the whole control word. The module checks the bits for a box. Those for a core are checked
 * here, because the kernel would silently drop unknown ones.
 */
static bool set_config(struct event *event, uint64_t value, struct text *why)
{
	const struct cpudb_bit_field *field;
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
	const struct cpudb_bit_field *field = unit_field(event->unit, term);

	if (strcasecmp(term, "fixed") == 0) {
		event->fixed = true;
		return event->unit != &core_unit ||
		       refuse(why, "write a core's fixed counters as core/fixed,config=N/");
	}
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

	/* In PCM's forms "c1" and "amt1", the value follows the name without an "=". */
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

/* ---- Events from Intel's lists ---- */

#define MSR_OFFCORE_RESPONSE 0x1a6
#define MSR_LOAD_LATENCY 0x3f6
#define MSR_FRONT_END 0x3f7
#define PEBS_ONLY 2
#define COLLECT_PEBS_ALWAYS 3
#define LAST_FIXED_UMASK 4
#define CACHE_LOOKUP 0x34 /* the two events of the request queue have the codes between these */
#define CACHE_VICTIMS 0x37
#define QUEUE_OUTCOMES UINT64_C(0x30) /* the hit and miss bits of the umask on Skylake */

static const struct {
	enum listed_number number;
	const char *field;
} plain_fields[] = {
	{ .number = LISTED_CODE, .field = "event" },
	{ .number = LISTED_UMASK, .field = "umask" },
	{ .number = LISTED_EXT_SEL, .field = "event_ext" },
	{ .number = LISTED_EDGE, .field = "edge" },
	{ .number = LISTED_ANY_THREAD, .field = "any" },
	{ .number = LISTED_INVERT, .field = "inv" },
	{ .number = LISTED_COUNTER_MASK, .field = "thresh" },
	{ .number = LISTED_EQUAL, .field = "eq" },
	{ .number = LISTED_PORT_MASK, .field = "ch_mask" },
	{ .number = LISTED_FC_MASK, .field = "fc_mask" },
	{ .number = LISTED_UMASK2, .field = "umask_ext" },
	{ .number = LISTED_UMASK_EXT, .field = "umask_ext" },
};

/* Intel's lists wrongly give each of these names the encoding of another event. */
static const struct {
	const char *name;
	uint64_t config;
	const char *counts, *instead;
} list_errors[] = {
	{ .name = "UOPS_RETIRED.CORE_STALL_CYCLES",
	  .config = 0x18001c2,
	  .counts = "one thread's stalls",
	  .instead = "UOPS_RETIRED.STALL_CYCLES:any" },
	{ .name = "FP_ARITH_INST_RETIRED.8_FLOPS",
	  .config = 0x18c7,
	  .counts = "the instructions of 4 operations",
	  .instead = "FP_ARITH_INST_RETIRED.256B_PACKED_SINGLE and .512B_PACKED_DOUBLE" },
	{ .name = "UNC_C_LLC_VICTIMS.I_STATE",
	  .config = 0x437,
	  .counts = "the lines in state S",
	  .instead = "UNC_C_LLC_VICTIMS.S_STATE" },
	{ .name = "UNC_UPI_TxL_FLITS.ALL_LLCTRL",
	  .config = 0x4702,
	  .counts = "the idle flits",
	  .instead = "UNC_UPI_TxL_FLITS.LLCTRL" },
	{ .name = "UNC_UPI_RxL_HDR_MATCH.RSP",
	  .config = 0xa05,
	  .counts = "only responses without data",
	  .instead = "UNC_UPI_RxL_BASIC_HDR_MATCH.RSP_DATA and .RSP_NODATA" },
	{ .name = "UNC_UPI_RxL_HDR_MATCH.WB",
	  .config = 0xb05,
	  .counts = "another class of message",
	  .instead = "UNC_UPI_RxL_BASIC_HDR_MATCH.WB" },
	{ .name = "UNC_UPI_RxL_HDR_MATCH.NCB",
	  .config = 0xc05,
	  .counts = "responses with data",
	  .instead = "UNC_UPI_RxL_BASIC_HDR_MATCH.NCB" },
	{ .name = "UNC_UPI_RxL_HDR_MATCH.NCS",
	  .config = 0xd05,
	  .counts = "writebacks",
	  .instead = "UNC_UPI_RxL_BASIC_HDR_MATCH.NCS" },
	{ .name = "UNC_UPI_TxL_HDR_MATCH.WB",
	  .config = 0xc04,
	  .counts = "responses with data",
	  .instead = "UNC_UPI_TxL_BASIC_HDR_MATCH.WB" },
	{ .name = "UNC_M3UPI_XPT_PFTCH.LOST_QFULL",
	  .config = 0x2061,
	  .counts = "LOST_OLD",
	  .instead = "its fields with another umask" },
	{ .name = "UNC_M2P_LOCAL_P2P_DED_RETURNED_0.MS2IOSF3_NCB",
	  .config = 0x1019,
	  .counts = "MS2IOSF2_NCB",
	  .instead = "its fields with another umask" },
	{ .name = "UNC_M2P_LOCAL_P2P_DED_RETURNED_0.MS2IOSF3_NCS",
	  .config = 0x2019,
	  .counts = "MS2IOSF2_NCS",
	  .instead = "its fields with another umask" },
};

static bool check_list_errors(const struct event *event, const struct listed_event *listed,
			      struct text *why)
{
	for (size_t i = 0; i < ARRAY_SIZE(list_errors); i++)
		if (event->config == list_errors[i].config &&
		    strcasecmp(listed->name, list_errors[i].name) == 0)
			return refuse(why, "its encoding in Intel's list counts %s; use %s",
				      list_errors[i].counts, list_errors[i].instead);
	return true;
}

static bool set_plain_fields(struct event *event, const struct listed_event *listed,
			     struct text *why)
{
	const uint64_t *numbers = listed->numbers;

	for (size_t i = 0; i < ARRAY_SIZE(plain_fields); i++) {
		enum listed_number which = plain_fields[i].number;

		/*
		 * An IIO event may repeat PortMask and FCMask in UMaskExt, and some of those copies
		 * are wrong.
		 */
		if (which == LISTED_UMASK_EXT &&
		    (numbers[LISTED_PORT_MASK] | numbers[LISTED_FC_MASK]))
			continue;
		if (numbers[which] && !unit_field(event->unit, plain_fields[i].field))
			return refuse(why,
				      "it needs the field '%s', which the module does not program",
				      plain_fields[i].field);
		if (numbers[which] &&
		    !event_set_field(event, plain_fields[i].field, numbers[which], why))
			return false;
	}
	event->config_given = 0;
	event->config_named = 0;
	return true;
}

/*
 * Handles an event of a core's fixed counter, for which the list has a placeholder encoding.
 * Instructions and cycles get their general-purpose codes, which every kernel can schedule.
 */
static bool take_fixed(struct event *event, const struct listed_event *listed, struct text *why)
{
	static const uint64_t general_codes[] = { 0, 0xc0, 0x3c };
	uint64_t umask = listed->numbers[LISTED_UMASK];

	event->fixed = true;
	if (listed->numbers[LISTED_CODE])
		return true;
	if (!umask || umask > LAST_FIXED_UMASK)
		return refuse(why, "not every kernel knows its fixed counter");
	if (umask < ARRAY_SIZE(general_codes) && !strstr(listed->name, "PREC_DIST"))
		event->config = (event->config & ~BITS(15, 0)) | general_codes[umask];
	return true;
}

static bool take_core(struct event *event, const struct listed_event *listed, struct text *why)
{
	const uint64_t *numbers = listed->numbers;
	uint64_t msr = numbers[LISTED_MSR_INDEX];

	event->pmu = strcmp(listed->pmu, "cpu") == 0 ? NULL : listed->pmu;
	/* Linux switches on the measuring of load latency only for an event that PEBS samples. */
	event->needs_pebs = msr == MSR_LOAD_LATENCY || numbers[LISTED_PEBS] == PEBS_ONLY ||
			    numbers[LISTED_COLLECT_PEBS] == COLLECT_PEBS_ALWAYS;
	if (event->needs_pebs)
		return true;
	if (msr && msr != MSR_OFFCORE_RESPONSE && msr != MSR_OFFCORE_RESPONSE + 1 &&
	    msr != MSR_FRONT_END)
		return refuse(why, "it needs MSR %#" PRIx64 ", which pcmctl cannot set", msr);
	event->filter = msr ? numbers[LISTED_MSR_VALUE] : 0;
	event->alone = numbers[LISTED_TAKEN_ALONE];
	/* This event's name asks for user code only, but the list has no field to say so. */
	event->user = strcasecmp(listed->name, "BR_INST_RETIRED.NEAR_CALL_R3") == 0;
	return strncasecmp(listed->counter, "Fixed", 5) != 0 || take_fixed(event, listed, why);
}

static bool take_box(struct event *event, const struct listed_event *listed, struct text *why)
{
	uint64_t counter, filter = listed->numbers[LISTED_FILTER_VALUE];

	for (const char *rest = listed->counter; *rest; rest += strspn(rest, ", ")) {
		rest = scan_number(rest, &counter);
		if (!rest || counter >= 32)
			return refuse(why, "its Counter, '%s', is not a list of counters",
				      listed->counter);
		event->counters |= UINT32_C(1) << counter;
	}
	if (!filter)
		return true;
	event->filter = filter << 32;
	event->filter_given = unit_filter_bits(event->unit) & BITS(63, 32);
	return (!strcasecmp(listed->filter, "Filter1") && !(filter >> 32) &&
		!(event->filter & ~event->filter_given)) ||
	       refuse(why, "its FILTER_VALUE fits no filter of a %s box", event->unit->name);
}

bool event_from_list(struct event *event, const struct listed_event *listed,
		     const struct cpu_id *cpu, struct text *why)
{
	*event = (struct event){ .unit = listed->pmu ? &core_unit : unit_find(cpu, listed->unit) };
	if (strcasecmp(listed->counter_type, "FREERUN") == 0)
		return refuse(why, "it is a free-running counter, which takes no raw event");
	if (!event->unit || (!listed->pmu && event->unit == &core_unit)) {
		unit_explain_missing(cpu, listed->unit, why);
		return false;
	}
	/* The list's encoding of a box's fixed counter is only a placeholder. */
	event->fixed = !listed->pmu && (strcasecmp(listed->counter_type, "FIXED") == 0 ||
					strcasecmp(listed->counter, "FIXED") == 0);
	if (event->fixed)
		return true;
	if (listed->unreadable)
		return refuse(why, "its %s in Intel's list is not a number", listed->unreadable);
	if (!set_plain_fields(event, listed, why) || !check_list_errors(event, listed, why))
		return false;
	return listed->pmu ? take_core(event, listed, why) : take_box(event, listed, why);
}

/*
 * Refuses the event unless one of the filter's @bits was given, and names the fields that hold
 * them.
 */
static bool require_filter(const struct event *event, uint64_t bits, struct text *why)
{
	const char *separator = " ";
	const struct cpudb_bit_field *field;

	/* A thread id is optional for every event, so it never satisfies the requirement. */
	field = unit_field(event->unit, "tid");
	bits &= field ? ~field->mask : UINT64_MAX;
	if (event->filter_given & bits)
		return true;
	refuse(why, "it counts only what its filter matches, so add");
	for (size_t i = 0; (field = unit_field_at(event->unit, i)); i++) {
		if (field->in_filter && (field->mask & bits)) {
			text_printf(why, "%s:%s=N", separator, field->name);
			separator = " or ";
		}
	}
	return false;
}

/* Returns the filter bits for the "1[28:20]" of "CBoFilter1[28:20]", or 0 if it is malformed. */
static uint64_t filter_range(const char *rest)
{
	unsigned int shift = *rest == '1' ? 32 : 0;
	uint64_t high = 31, low = 0;

	rest += *rest == '0' || *rest == '1';
	if (*rest == '[') {
		rest = scan_number(rest + 1, &high);
		rest = rest && *rest == ':' ? scan_number(rest + 1, &low) : NULL;
	}
	return rest && high < 32 && low <= high ? BITS(high, low) << shift : 0;
}

static uint64_t usable_filter_bits(const struct event *event)
{
	return event->unit->separate_filters ? event_filter_in_effect(event) :
					       unit_filter_bits(event->unit);
}

/* Checks one item of the list's Filter, which names a field or a register that the event needs. */
static bool check_filter_item(const struct event *event, const char *item, struct text *why)
{
	const char *mask = !strcmp(item, "chnl") ? "ch_mask" : !strcmp(item, "fc") ? "fc_mask" : "";
	const struct cpudb_bit_field *field = unit_field(event->unit, mask);
	const char *named = strcasestr(item, "Filter");
	uint64_t bits = named ? filter_range(named + strlen("Filter")) : 0;

	if (field)
		return (event->config & field->mask) ||
		       refuse(why, "it counts nothing through an empty mask, so add :%s=N", mask);
	/*
	 * CtrCtrl is part of the umask. Skylake's second filter gets a default that matches
	 * everything.
	 */
	if (strncmp(item, "CtrCtrl", 7) == 0 || (event->unit->filters_queue && bits >> 32))
		return true;
	if (bits & usable_filter_bits(event))
		return require_filter(event, bits, why);
	return refuse(why, "it needs %s, which the module does not program", item);
}

/*
 * For some cache events, the lists name single umask conditions that count nothing unless they are
 * combined. This refuses such an incomplete umask.
 */
static bool check_umask(const struct event *event, struct text *why)
{
	uint64_t code = event->config & CODE_BITS, umask = (event->config & UMASK_BITS) >> 8;

	if (event_has_queue_filter(event) &&
	    (!(umask & QUEUE_OUTCOMES) || !(umask & ~QUEUE_OUTCOMES)))
		return refuse(
			why,
			"it counts nothing until its umask has both a source and an outcome (0x10 hit, 0x20 miss), so add :umask=N");
	if (strcmp(event->unit->name, "cha") == 0 && code >= CACHE_LOOKUP &&
	    code <= CACHE_VICTIMS && !umask)
		return refuse(
			why,
			"it only narrows the states or sources that a umask selects, so add :umask=N");
	return true;
}

/* Whether the user's terms supply every value that Intel's list leaves open. */
static bool check_required_terms(const struct event *event, const struct listed_event *listed,
				 struct text *why)
{
	const struct cpudb_bit_field *node = unit_field(event->unit, "nid");
	char items[256], *rest = items;

	if (event->unit == &core_unit)
		return event->filter || !(listed->paired || listed->numbers[LISTED_OFFCORE]) ||
		       refuse(why,
			      "it counts only the responses that a mask selects, so add :offcore_rsp=N");
	if (strstr(listed->name, "HDR_MATCH") && strstr(listed->name, "_OPC") &&
	    !(event->config_given & BITS(15, 8)))
		return refuse(why,
			      "it matches the opcode in bits 7:4 of its umask, so add :umask=N");
	if (!check_umask(event, why))
		return false;
	snprintf(items, sizeof(items), "%s", listed->filter);
	while (*listed->filter && rest)
		if (!check_filter_item(event, trim(strsep(&rest, ",")), why))
			return false;
	/* Some NID events need the node filter although the list does not say so. */
	return !node || !strstr(listed->name, ".NID") || require_filter(event, node->mask, why);
}

/* ---- Checks that no term is missing, and that the hardware ignores none ---- */

/* Whether @rule covers the event. If the event's umask is 0, only the other bits are compared. */
static bool applies(const struct cpudb_term_rule *rule, uint64_t config)
{
	uint64_t mask = config & UMASK_BITS ? rule->mask : rule->mask & ~UMASK_BITS;

	return !((config ^ rule->config) & mask);
}

uint64_t event_filter_in_effect(const struct event *event)
{
	uint64_t bits = 0;

	for (const struct cpudb_term_rule *rule = event->unit->rules; rule && rule->field; rule++) {
		const struct cpudb_bit_field *field = unit_field(event->unit, rule->field);

		if (field && field->in_filter && applies(rule, event->config))
			bits |= field->mask;
	}
	return bits;
}

static uint64_t value_of(const struct event *event, const char *name)
{
	const struct cpudb_bit_field *field = unit_field(event->unit, name);

	return (field->in_filter ? event->filter : event->config) & field->mask;
}

static bool refuse_ignored(const struct event *event, uint64_t ignored, struct text *why)
{
	const struct cpudb_bit_field *field = unit_field_at(event->unit, 0);

	for (size_t i = 1; !field->in_filter || !(field->mask & ignored); i++)
		field = unit_field_at(event->unit, i);
	if (field->enables)
		return refuse(why, "the filter's %s has no effect without tid_en, so add that",
			      field->name);
	return refuse(why,
		      "the filter's %s has no effect on event %#" PRIx64 " with umask %#" PRIx64
		      ", so leave it out, or give it to the event that it is for",
		      field->name, event->config & CODE_BITS, (event->config & UMASK_BITS) >> 8);
}

static bool check_filter(const struct event *event, const char *separator, struct text *why)
{
	uint64_t ignored = event->filter & event->filter_given & ~event_filter_in_effect(event);

	/* As in PCM, one event may give the whole register, with the fields of the others. */
	if (event->unit->separate_filters)
		ignored &= event->filter_named;
	if (ignored)
		return refuse_ignored(event, ignored, why);
	for (const struct cpudb_term_rule *rule = event->unit->rules; rule && rule->field; rule++)
		if (rule->needed && (event->config & rule->mask) == rule->config &&
		    !value_of(event, rule->field))
			return refuse(why, "it counts nothing while its %s is 0, so add %s%s=N",
				      rule->field, separator, rule->field);
	return true;
}

/*
 * inv and edge act on the result of the comparison with the threshold, so they need a threshold.
 * The exception is edge on a core.
 */
static bool check_threshold(const struct event *event, const char *separator, struct text *why)
{
	bool is_core = event->unit == &core_unit;
	const char *term = NULL;

	if (value_of(event, "inv") & event->config_given)
		term = "inv";
	else if (value_of(event, "edge") && !is_core)
		term = "edge";
	if (!term || value_of(event, "thresh"))
		return true;
	return refuse(why, "%s needs a threshold, so add %sthresh=N", term, separator);
}

static bool check_queue_filter(const struct event *event, struct text *why)
{
	if (!event_has_queue_filter(event))
		return true;
	if (!value_of(event, "rem") && !value_of(event, "loc"))
		return refuse(why, "its filter admits no target, so set rem, loc or both");
	if (!value_of(event, "nm") && !value_of(event, "not_nm"))
		return refuse(why, "its filter admits no memory, so set nm, not_nm or both");
	if (value_of(event, "all_op") && (value_of(event, "opc") || value_of(event, "opc1")))
		return refuse(why,
			      "an opcode has no effect beside all_op, so leave out one of them");
	return true;
}

static bool check_match_registers(const struct event *event, struct text *why)
{
	for (const uint8_t *code = event->unit->match_events; *code; code++)
		if ((event->config & CODE_BITS) == *code)
			return refuse(
				why,
				"it counts what the box's mask and match registers select, which the module does not program%s",
				event->unit->match_hint ? event->unit->match_hint : "");
	return true;
}

/* Checks that each term affects this event, and that no term that the event needs is missing. */
static bool check_effect(const struct event *event, bool by_name, struct text *why)
{
	const char *separator = by_name ? ":" : "";

	return check_match_registers(event, why) && check_filter(event, separator, why) &&
	       check_queue_filter(event, why) && check_threshold(event, separator, why);
}

/* ---- Finishing an event ---- */

/* Finishes a core event. An event code of 0 is the kernel's placeholder for a fixed counter. */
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

/* Finishes the event of a box's fixed counter, which has the same code as in perf. */
static bool finish_box_fixed(struct event *event, struct text *why)
{
	if (!cpudb_has_fixed_counter(event->unit->type))
		return refuse(why, "pcmon knows no fixed counter of a %s box on this CPU",
			      event->unit->name);
	if ((event->config && event->config != CPUDB_FIXED_CONFIG) || event->filter)
		return refuse(why, "a box's fixed counter takes no other field");
	event->config = CPUDB_FIXED_CONFIG;
	event->fixed = true;
	return true;
}

/*
 * Completes a pair of filter bits, such as remote and local. If the user named one of them, the
 * other is cleared. Otherwise the bits that were not given are set, so that both match.
 */
static void complete_pair(struct event *event, uint64_t pair)
{
	if (event->filter & event->filter_named & pair)
		event->filter &= ~pair | event->filter_named;
	else
		event->filter |= pair & ~event->filter_given;
	event->filter_given |= pair;
}

/*
 * An empty second filter matches nothing on Skylake, so what the user left out matches everything.
 */
static void complete_queue_filter(struct event *event)
{
	complete_pair(event, ANY_TARGET);
	complete_pair(event, ANY_MEMORY);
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
	const struct cpudb_bit_field *tid = unit_field(event->unit, "tid");

	if (event->needs_pebs)
		return refuse(why, "it " PEBS_ONLY_REASON);
	if (event->source != SOURCE_RAW) {
		if (!event->user && !event->kernel)
			event->user = event->kernel = true;
		return true;
	}
	if (event->unit != &core_unit && (event->fixed || event->config == CPUDB_FIXED_CONFIG))
		return finish_box_fixed(event, why);
	if (!listed && !event->named && !(event->config_given & CODE_BITS))
		return refuse(why, "it needs event= or config=");
	if (listed && !check_required_terms(event, listed, why))
		return false;
	if (event_has_queue_filter(event))
		complete_queue_filter(event);
	if (!check_effect(event, listed, why))
		return false;
	if (event->unit == &core_unit)
		return finish_core(event, why);
	/* Without a tid, tid_en would match whatever thread id was left in the register. */
	if (tid && (event->config & tid->enables))
		event->filter_given |= tid->mask;
	/* A filter register is written whole, so its fields that were left at zero apply too. */
	event->filter_mask = usable_filter_bits(event) &
			     ((event->filter_given & FIRST_FILTER ? FIRST_FILTER : 0) |
			      (event->filter_given & SECOND_FILTER ? SECOND_FILTER : 0));
	return !event_stops_counter(event) || refuse(why, STOPPED_REASON, event->unit->name);
}

bool event_stops_counter(const struct event *event)
{
	return event->unit != &core_unit && !event->unit->enable && !event->fixed && !event->config;
}

void event_add_encoding(struct text *text, const struct event *event)
{
	static const char *const sources[] = {
		[SOURCE_HARDWARE] = "hardware",
		[SOURCE_CACHE] = "hw_cache",
		[SOURCE_SOFTWARE] = "software",
	};

	text_add(text, sources[event->source] ?: event->pmu ?: event->unit->name);
	if (event->box.chosen)
		text_printf(text, "_%u", event->box.perf_number);
	text_printf(text, "/config=0x%" PRIx64, event->config);
	if (event->unit == &core_unit && event->filter)
		text_printf(text, ",config1=0x%" PRIx64, event->filter);
	if (event->filter_mask & FIRST_FILTER)
		text_printf(text, ",filter0=0x%" PRIx64, event->filter & FIRST_FILTER);
	if (event->filter_mask & SECOND_FILTER)
		text_printf(text, ",filter1=0x%" PRIx64, event->filter >> 32);
	text_add(text, event->user == event->kernel ? "/" : event->user ? "/u" : "/k");
}
