// SPDX-License-Identifier: GPL-2.0-only
/* From Intel's description of an event to its encoding, or to why it has none. */
#include <inttypes.h>
#include <stdio.h>
#include <strings.h>

#include "event.h"
#include "words.h"

#define MSR_OFFCORE_RESPONSE 0x1a6
#define MSR_LOAD_LATENCY 0x3f6
#define MSR_FRONT_END 0x3f7
#define PEBS_ONLY 2
#define COLLECT_PEBS_ALWAYS 3
#define LAST_FIXED_UMASK 4
#define CACHE_LOOKUP 0x34 /* the request queue's two events lie between these */
#define CACHE_VICTIMS 0x37
#define QUEUE_OUTCOMES UINT64_C(0x30) /* in Skylake's umask */

static const struct {
	enum listed_number number;
	const char *field;
} plain_fields[] = {
	{ LISTED_CODE, "event" },	   { LISTED_UMASK, "umask" },
	{ LISTED_EXT_SEL, "event_ext" },   { LISTED_EDGE, "edge" },
	{ LISTED_ANY_THREAD, "any" },	   { LISTED_INVERT, "inv" },
	{ LISTED_COUNTER_MASK, "thresh" }, { LISTED_EQUAL, "eq" },
	{ LISTED_PORT_MASK, "ch_mask" },   { LISTED_FC_MASK, "fc_mask" },
	{ LISTED_UMASK2, "umask_ext" },	   { LISTED_UMASK_EXT, "umask_ext" },
};

/* Intel's lists give each of these the encoding of another event. */
static const struct {
	const char *name;
	uint64_t config;
	const char *counts, *instead;
} list_errors[] = {
	{ "UOPS_RETIRED.CORE_STALL_CYCLES", 0x18001c2, "one thread's stalls",
	  "UOPS_RETIRED.STALL_CYCLES:any" },
	{ "FP_ARITH_INST_RETIRED.8_FLOPS", 0x18c7, "the instructions of 4 operations",
	  "FP_ARITH_INST_RETIRED.256B_PACKED_SINGLE and .512B_PACKED_DOUBLE" },
	{ "UNC_C_LLC_VICTIMS.I_STATE", 0x437, "the lines in state S", "UNC_C_LLC_VICTIMS.S_STATE" },
	{ "UNC_UPI_TxL_FLITS.ALL_LLCTRL", 0x4702, "the idle flits", "UNC_UPI_TxL_FLITS.LLCTRL" },
	{ "UNC_UPI_RxL_HDR_MATCH.RSP", 0xa05, "only responses without data",
	  "UNC_UPI_RxL_BASIC_HDR_MATCH.RSP_DATA and .RSP_NODATA" },
	{ "UNC_UPI_RxL_HDR_MATCH.WB", 0xb05, "another class of message",
	  "UNC_UPI_RxL_BASIC_HDR_MATCH.WB" },
	{ "UNC_UPI_RxL_HDR_MATCH.NCB", 0xc05, "responses with data",
	  "UNC_UPI_RxL_BASIC_HDR_MATCH.NCB" },
	{ "UNC_UPI_RxL_HDR_MATCH.NCS", 0xd05, "writebacks", "UNC_UPI_RxL_BASIC_HDR_MATCH.NCS" },
	{ "UNC_UPI_TxL_HDR_MATCH.WB", 0xc04, "responses with data",
	  "UNC_UPI_TxL_BASIC_HDR_MATCH.WB" },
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

		/* An IIO event may repeat these two in UMaskExt, where some copies are wrong. */
		if (which == LISTED_UMASK_EXT &&
		    (numbers[LISTED_PORT_MASK] | numbers[LISTED_FC_MASK]))
			continue;
		if (numbers[which] &&
		    !event_set_field(event, plain_fields[i].field, numbers[which], why))
			return false;
	}
	event->config_given = 0;
	event->config_named = 0;
	return true;
}

/* The list has a placeholder. The first two have general codes, which any kernel schedules. */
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

	if (msr == MSR_LOAD_LATENCY || numbers[LISTED_PEBS] == PEBS_ONLY ||
	    numbers[LISTED_COLLECT_PEBS] == COLLECT_PEBS_ALWAYS)
		return refuse(why, "it counts only while PEBS samples it; use 'perf record'");
	if (msr && msr != MSR_OFFCORE_RESPONSE && msr != MSR_OFFCORE_RESPONSE + 1 &&
	    msr != MSR_FRONT_END)
		return refuse(why, "it needs MSR %#" PRIx64 ", which pcmctl cannot have set", msr);
	event->pmu = strcmp(listed->pmu, "cpu") == 0 ? NULL : listed->pmu;
	event->filter = msr ? numbers[LISTED_MSR_VALUE] : 0;
	event->alone = numbers[LISTED_TAKEN_ALONE];
	/* The list has no field for the privilege level that this event's name asks for. */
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
	if (!listed->pmu && (strcasecmp(listed->counter_type, "FIXED") == 0 ||
			     strcasecmp(listed->counter, "FIXED") == 0))
		return refuse(why, "the module does not program a box's fixed counter");
	if (!event->unit || (!listed->pmu && event->unit == &core_unit)) {
		unit_explain_missing(cpu, listed->unit, why);
		return false;
	}
	if (listed->unreadable)
		return refuse(why, "its %s in Intel's list is not a number", listed->unreadable);
	if (!set_plain_fields(event, listed, why) || !check_list_errors(event, listed, why))
		return false;
	return listed->pmu ? take_core(event, listed, why) : take_box(event, listed, why);
}

/* Refuses unless one of @bits was given, and names the fields that have them. */
static bool require_filter(const struct event *event, uint64_t bits, struct text *why)
{
	const char *separator = " ";
	const struct bit_field *field;

	/* A thread id narrows any event, but is never what one waits for. */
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

/* Reads the "1[28:20]" of "CBoFilter1[28:20]". Returns 0 for anything else. */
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

static bool has_filter_item(const struct event *event, const char *item, struct text *why)
{
	const char *mask = !strcmp(item, "chnl") ? "ch_mask" : !strcmp(item, "fc") ? "fc_mask" : "";
	const struct bit_field *field = unit_field(event->unit, mask);
	const char *named = strcasestr(item, "Filter");
	uint64_t bits = named ? filter_range(named + strlen("Filter")) : 0;

	if (field)
		return (event->config & field->mask) ||
		       refuse(why, "it counts nothing through an empty mask, so add :%s=N", mask);
	/* The first is part of the umask. The second has a value that lets everything through. */
	if (strncmp(item, "CtrCtrl", 7) == 0 || (event->unit->filters_queue && bits >> 32))
		return true;
	if (bits & unit_filter_bits(event->unit))
		return require_filter(event, bits, why);
	return refuse(why, "it needs %s, which the module does not program", item);
}

/* The lists also name single conditions of a cache's events, which are meant to be combined. */
static bool has_whole_umask(const struct event *event, struct text *why)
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

bool event_is_filled(const struct event *event, const struct listed_event *listed, struct text *why)
{
	const struct bit_field *node = unit_field(event->unit, "nid");
	char items[256], *rest = items;

	if (event->unit == &core_unit)
		return event->filter || !(listed->paired || listed->numbers[LISTED_OFFCORE]) ||
		       refuse(why,
			      "it counts only the responses that it is told, so add :offcore_rsp=N");
	if (strstr(listed->name, "HDR_MATCH") && strstr(listed->name, "_OPC") &&
	    !(event->config_given & BITS(15, 8)))
		return refuse(why,
			      "it matches the opcode in bits 7:4 of its umask, so add :umask=N");
	if (!has_whole_umask(event, why))
		return false;
	snprintf(items, sizeof(items), "%s", listed->filter);
	while (*listed->filter && rest)
		if (!has_filter_item(event, trim(strsep(&rest, ",")), why))
			return false;
	/* The lists leave this filter out for some. */
	return !node || !strstr(listed->name, ".NID") || require_filter(event, node->mask, why);
}
