// SPDX-License-Identifier: GPL-2.0-only
/* Translates perf's own names and modifiers. See perf_names.h. */
#include <linux/perf_event.h>
#include <stdio.h>
#include <strings.h>

#include "cpudb/imc.h"
#include "perf_names.h"
#include "words.h"

/* The kernel drops these bits of a raw code: user, kernel, pin control, interrupt and enable. */
#define KERNELS_OWN_BITS (BITS(17, 16) | BITS(20, 19) | ONE_BIT(22))

/*
 * In the tables, the spellings of one name are separated by spaces. These are the events whose
 * encoding is the same on every CPU that has the unit.
 */
static const struct {
	const char *unit, *names;
	uint64_t config;
	bool fixed;
} encoded_events[] = {
	{ .unit = "core", .names = "cycles cpu-cycles", .config = 0x3c, .fixed = true },
	{ .unit = "core", .names = "instructions", .config = 0xc0, .fixed = true },
	{ .unit = "core", .names = "ref-cycles", .config = 0x300, .fixed = true },
	{ .unit = "core", .names = "slots", .config = SLOTS_CONFIG, .fixed = true },
	{ .unit = "core", .names = "bus-cycles", .config = 0x13c },
	{ .unit = "core", .names = "branches branch-instructions", .config = 0xc4 },
	{ .unit = "core", .names = "branch-misses", .config = 0xc5 },
	{ .unit = "core", .names = "cache-references", .config = 0x4f2e },
	{ .unit = "core", .names = "cache-misses", .config = 0x412e },
	{ .unit = "qpi", .names = "clockticks", .config = 0x14 },
	{ .unit = "qpi", .names = "txl_flits_active", .config = 0x600 },
	{ .unit = "qpi", .names = "drs_data", .config = 0x200802 },
	{ .unit = "qpi", .names = "ncb_data", .config = 0x200403 },
};

struct numbered {
	const char *names;
	unsigned int number;
};

static const struct numbered hardware_events[] = {
	{ "stalled-cycles-frontend idle-cycles-frontend", PERF_COUNT_HW_STALLED_CYCLES_FRONTEND },
	{ "stalled-cycles-backend idle-cycles-backend", PERF_COUNT_HW_STALLED_CYCLES_BACKEND },
	{},
};

static const struct numbered software_events[] = {
	{ "cpu-clock", PERF_COUNT_SW_CPU_CLOCK },
	{ "task-clock", PERF_COUNT_SW_TASK_CLOCK },
	{ "page-faults faults", PERF_COUNT_SW_PAGE_FAULTS },
	{ "minor-faults", PERF_COUNT_SW_PAGE_FAULTS_MIN },
	{ "major-faults", PERF_COUNT_SW_PAGE_FAULTS_MAJ },
	{ "context-switches cs", PERF_COUNT_SW_CONTEXT_SWITCHES },
	{ "cpu-migrations migrations", PERF_COUNT_SW_CPU_MIGRATIONS },
	{ "alignment-faults", PERF_COUNT_SW_ALIGNMENT_FAULTS },
	{ "emulation-faults", PERF_COUNT_SW_EMULATION_FAULTS },
	{},
};

static const struct numbered caches[] = {
	{ "L1-dcache", PERF_COUNT_HW_CACHE_L1D }, { "L1-icache", PERF_COUNT_HW_CACHE_L1I },
	{ "LLC", PERF_COUNT_HW_CACHE_LL },	  { "dTLB", PERF_COUNT_HW_CACHE_DTLB },
	{ "iTLB", PERF_COUNT_HW_CACHE_ITLB },	  { "branch", PERF_COUNT_HW_CACHE_BPU },
	{ "node", PERF_COUNT_HW_CACHE_NODE },	  {},
};

#define ACCESS(operation, result) \
	(PERF_COUNT_HW_CACHE_OP_##operation << 8 | PERF_COUNT_HW_CACHE_RESULT_##result << 16)

static const struct numbered cache_accesses[] = {
	{ "loads load", ACCESS(READ, ACCESS) },
	{ "load-misses misses", ACCESS(READ, MISS) },
	{ "stores store", ACCESS(WRITE, ACCESS) },
	{ "store-misses", ACCESS(WRITE, MISS) },
	{ "prefetches prefetch", ACCESS(PREFETCH, ACCESS) },
	{ "prefetch-misses", ACCESS(PREFETCH, MISS) },
	{},
};

static const struct {
	const char *names, *reason;
} uncountable[] = {
	{ "duration_time user_time system_time",
	  "that is perf's own clock, and not an event; each sample has its times" },
	{ "mem-loads mem-stores", "it counts only while PEBS samples it; use 'perf mem'" },
	{ "topdown-retiring topdown-bad-spec topdown-fe-bound topdown-be-bound topdown-heavy-ops "
	  "topdown-br-mispredict topdown-fetch-lat topdown-mem-bound",
	  "the top-down shares are not counted; use 'perf stat'" },
	{ "power", "energy is not a raw event; 'pcmctl watch power' shows it" },
	{ "msr cstate_core cstate_pkg", "that is not a raw event; see 'pcmctl watch cpu,power'" },
	{ "sched syscalls irq block kmem", "tracepoints are not counted; use 'perf stat'" },
};

/* Whether the first @length bytes of @word are one of @names. */
static bool is_among(const char *names, const char *word, size_t length)
{
	for (size_t size; *names; names += size + (names[size] == ' ')) {
		size = strcspn(names, " ");
		if (size == length && strncasecmp(names, word, length) == 0)
			return true;
	}
	return false;
}

static const struct numbered *find_numbered(const struct numbered *table, const char *name)
{
	for (; table->names; table++)
		if (is_among(table->names, name, strlen(name)))
			return table;
	return NULL;
}

static void set_encoding(struct event *event, uint64_t config)
{
	event->config = config;
	event->named = true;
}

static bool set_generic(struct event *event, enum event_source source, const struct numbered *entry)
{
	if (!entry)
		return false;
	set_encoding(event, entry->number);
	event->source = source;
	return true;
}

/* Finds the events that the kernel encodes for each CPU, or counts itself. */
static bool find_generic(struct event *event, const char *name)
{
	for (const struct numbered *cache = caches; cache->names; cache++) {
		size_t length = strlen(cache->names);

		if (strncasecmp(name, cache->names, length) == 0 && name[length] == '-' &&
		    set_generic(event, SOURCE_CACHE,
				find_numbered(cache_accesses, name + length + 1))) {
			event->config |= cache->number;
			return true;
		}
	}
	return set_generic(event, SOURCE_HARDWARE, find_numbered(hardware_events, name)) ||
	       set_generic(event, SOURCE_SOFTWARE, find_numbered(software_events, name));
}

/* Takes "r" and a control word in hex. On a box it needs a digit, so that "read" is not one. */
static bool find_raw_code(struct event *event, const char *name)
{
	const char *digits;
	size_t length;

	if (*name != 'r')
		return false;
	digits = name + (strncmp(name, "r0x", 3) == 0 ? 3 : 1);
	length = strspn(digits, "0123456789abcdefABCDEF");
	if (!length || length > 16 || digits[length] ||
	    (event->unit != &core_unit && !strpbrk(digits, "0123456789")))
		return false;
	set_encoding(event,
		     strtoull(digits, NULL, 16) &
			     ~(event->unit == &core_unit ? KERNELS_OWN_BITS : event->unit->enable));
	return true;
}

/*
 * Finds a memory channel's transfers, which are the events of the memory view. Where a channel has
 * two halves, the plain name is their sum, and "_sch0" or "_sch1" after it chooses one.
 */
static size_t find_transfers(struct event *events, const char *name, const char *stem,
			     const struct cpudb_metric *metric)
{
	uint64_t configs[MAX_NAMED_PARTS];
	size_t count = 0;
	char half[32];

	for (const struct cpudb_event *known = events->unit->events; known && known->metric;
	     known++)
		if (known->metric == metric && count < MAX_NAMED_PARTS)
			configs[count++] = known->config;
	for (size_t i = 0; count > 1 && i < count; i++) {
		snprintf(half, sizeof(half), "%s_sch%zu", stem, i);
		if (strcasecmp(name, half) == 0) {
			set_encoding(events, configs[i]);
			return 1;
		}
	}
	if (strcasecmp(name, stem) != 0)
		return 0;
	for (size_t i = 0; i < count; i++) {
		events[i] = events[0];
		set_encoding(&events[i], configs[i]);
	}
	return count;
}

size_t perf_name_find(struct event events[MAX_NAMED_PARTS], const char *name)
{
	const struct unit *unit = events->unit;

	for (size_t i = 0; i < ARRAY_SIZE(encoded_events); i++) {
		if (strcmp(encoded_events[i].unit, unit->name) == 0 &&
		    is_among(encoded_events[i].names, name, strlen(name))) {
			set_encoding(events, encoded_events[i].config);
			events->fixed = encoded_events[i].fixed;
			return 1;
		}
	}
	if (find_raw_code(events, name))
		return 1;
	if (unit == &core_unit)
		return find_generic(events, name);
	/* perf gives a channel's clock event no umask. */
	if (strcmp(unit->name, "imc") == 0 && strcasecmp(name, "clockticks") == 0) {
		set_encoding(events, unit->clock & CODE_BITS);
		return 1;
	}
	return find_transfers(events, name, "cas_count_read", &cpudb_memory_read) ?:
		       find_transfers(events, name, "cas_count_write", &cpudb_memory_write);
}

bool perf_check_countable(const char *word, struct text *why)
{
	for (size_t i = 0; i < ARRAY_SIZE(uncountable); i++)
		if (is_among(uncountable[i].names, word, strcspn(word, "/:")))
			return refuse(why, "%s", uncountable[i].reason);
	return true;
}

/* perf's "e" and "I" are left out, because PCM has those letters for edge and invert. */
bool perf_is_modifiers(const char *term)
{
	return *term && !term[strspn(term, "uUkKhpPSWDGHb")];
}

bool perf_take_modifiers(struct event *event, const char *term, struct text *why)
{
	const char *refused = strpbrk(term, "DGHb");
	bool user = strpbrk(term, "uU"), kernel = strpbrk(term, "kK");

	if (refused)
		return refuse(why, "perf's modifier %c is not supported, so leave it out",
			      *refused);
	if (strchr(term, 'h') && !user && !kernel)
		return refuse(why, "h alone counts nothing on this CPU, so add u or k to it");
	if ((user || kernel) && event->unit != &core_unit)
		return refuse(why, "only a core can tell user code from kernel code");
	event->user |= user;
	event->kernel |= kernel;
	return true;
}

bool perf_is_sampling_term(const char *term)
{
	size_t length = strcspn(term, " =");
	const char *value = term + length + strspn(term + length, " ");
	uint64_t number;

	if (*value != '=')
		return false;
	if (is_among("call-graph", term, length))
		return true;
	value = scan_number(value + 1 + strspn(value + 1, " "), &number);
	return value && !*value && is_among("period freq time stack-size max-stack", term, length);
}
