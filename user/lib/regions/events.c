// SPDX-License-Identifier: LGPL-2.1-or-later
/* Translates event names, in the forms that perf stat -e takes, into perf's encodings. */
#include <ctype.h>
#include <string.h>
#include <strings.h>

#include "last_error.h"
#include "perf/pmu.h"
#include "regions/events.h"
#include "util.h"

static const struct generic_event {
	const char *name, *alias;
	uint32_t type, config;
} generic_events[] = {
	{ .name = "cycles",
	  .alias = "cpu-cycles",
	  .type = PERF_TYPE_HARDWARE,
	  .config = PERF_COUNT_HW_CPU_CYCLES },
	{ .name = "instructions",
	  .type = PERF_TYPE_HARDWARE,
	  .config = PERF_COUNT_HW_INSTRUCTIONS },
	{ .name = "cache-references",
	  .type = PERF_TYPE_HARDWARE,
	  .config = PERF_COUNT_HW_CACHE_REFERENCES },
	{ .name = "cache-misses",
	  .type = PERF_TYPE_HARDWARE,
	  .config = PERF_COUNT_HW_CACHE_MISSES },
	{ .name = "branches",
	  .alias = "branch-instructions",
	  .type = PERF_TYPE_HARDWARE,
	  .config = PERF_COUNT_HW_BRANCH_INSTRUCTIONS },
	{ .name = "branch-misses",
	  .type = PERF_TYPE_HARDWARE,
	  .config = PERF_COUNT_HW_BRANCH_MISSES },
	{ .name = "bus-cycles", .type = PERF_TYPE_HARDWARE, .config = PERF_COUNT_HW_BUS_CYCLES },
	{ .name = "stalled-cycles-frontend",
	  .alias = "idle-cycles-frontend",
	  .type = PERF_TYPE_HARDWARE,
	  .config = PERF_COUNT_HW_STALLED_CYCLES_FRONTEND },
	{ .name = "stalled-cycles-backend",
	  .alias = "idle-cycles-backend",
	  .type = PERF_TYPE_HARDWARE,
	  .config = PERF_COUNT_HW_STALLED_CYCLES_BACKEND },
	{ .name = "ref-cycles",
	  .type = PERF_TYPE_HARDWARE,
	  .config = PERF_COUNT_HW_REF_CPU_CYCLES },
	{ .name = "cpu-clock", .type = PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_CPU_CLOCK },
	{ .name = "task-clock", .type = PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_TASK_CLOCK },
	{ .name = "page-faults",
	  .alias = "faults",
	  .type = PERF_TYPE_SOFTWARE,
	  .config = PERF_COUNT_SW_PAGE_FAULTS },
	{ .name = "minor-faults",
	  .type = PERF_TYPE_SOFTWARE,
	  .config = PERF_COUNT_SW_PAGE_FAULTS_MIN },
	{ .name = "major-faults",
	  .type = PERF_TYPE_SOFTWARE,
	  .config = PERF_COUNT_SW_PAGE_FAULTS_MAJ },
	{ .name = "context-switches",
	  .alias = "cs",
	  .type = PERF_TYPE_SOFTWARE,
	  .config = PERF_COUNT_SW_CONTEXT_SWITCHES },
	{ .name = "cpu-migrations",
	  .alias = "migrations",
	  .type = PERF_TYPE_SOFTWARE,
	  .config = PERF_COUNT_SW_CPU_MIGRATIONS },
	{ .name = "alignment-faults",
	  .type = PERF_TYPE_SOFTWARE,
	  .config = PERF_COUNT_SW_ALIGNMENT_FAULTS },
	{ .name = "emulation-faults",
	  .type = PERF_TYPE_SOFTWARE,
	  .config = PERF_COUNT_SW_EMULATION_FAULTS },
	{ .name = "cgroup-switches",
	  .type = PERF_TYPE_SOFTWARE,
	  .config = SOFTWARE_CGROUP_SWITCHES },
};

/*
 * A cache event's name is CACHE-ACCESS. The caches are in the order of enum perf_hw_cache_id. The
 * accesses are in the order of enum perf_hw_cache_op_id, each followed by its misses.
 */
static const char *const caches[] = { "L1-dcache", "L1-icache", "LLC", "dTLB",
				      "iTLB",	   "branch",	"node" };
static const char *const cache_accesses[] = { "loads",	      "load-misses", "stores",
					      "store-misses", "prefetches",  "prefetch-misses" };

static bool find_generic(const char *name, struct region_event *event)
{
	for (size_t i = 0; i < ARRAY_SIZE(generic_events); i++) {
		const struct generic_event *generic = &generic_events[i];

		if (strcasecmp(name, generic->name) == 0 ||
		    (generic->alias && strcasecmp(name, generic->alias) == 0)) {
			event->attr.type = generic->type;
			event->attr.config = generic->config;
			return true;
		}
	}
	return false;
}

static bool find_cache(const char *name, struct region_event *event)
{
	for (size_t cache = 0; cache < ARRAY_SIZE(caches); cache++) {
		size_t length = strlen(caches[cache]);

		if (strncasecmp(name, caches[cache], length) != 0 || name[length] != '-')
			continue;
		for (size_t i = 0; i < ARRAY_SIZE(cache_accesses); i++) {
			if (strcasecmp(name + length + 1, cache_accesses[i]) == 0) {
				event->attr.type = PERF_TYPE_HW_CACHE;
				event->attr.config = cache | (i / 2) << 8 | (i % 2) << 16;
				return true;
			}
		}
	}
	return false;
}

/* Words an error of perf_pmu_apply_terms(). */
static int fail_term(const struct region_event *event, const char *pmu_root, const char *pmu,
		     const struct perf_pmu_term *term, int error)
{
	switch (error) {
	case -EINVAL:
		return pcmon_fail(EINVAL, "event '%s': '%s' needs a number, not '%s'", event->name,
				  term->field, term->value);
	case -ENOENT:
		return pcmon_fail(EINVAL,
				  "event '%s': '%s' is in neither format/ nor events/ of %s/%s",
				  event->name, term->field, pmu_root, pmu);
	case -ERANGE:
		return pcmon_fail(ERANGE, "event '%s': the value of '%s' is too large", event->name,
				  term->field);
	default:
		return pcmon_fail(ENOTSUP, "event '%s': field '%s' is not supported", event->name,
				  term->field);
	}
}

/* Parses "PMU/TERMS/" or "PMU/TERMS/u". @terms starts out as that whole text, and is overwritten. */
static int parse_pmu_event(char *terms, const char *pmu_root, struct region_event *event)
{
	const char *pmu = strsep(&terms, "/");
	char *end = strchr(terms, '/');
	struct perf_pmu_term failed;
	int error;

	if (!end || end == terms || (end[1] && strcmp(end, "/u") != 0))
		return pcmon_fail(EINVAL, "event '%s' is not of the form pmu/field=value,.../",
				  event->name);
	event->user_only |= end[1] == 'u';
	*end = '\0';
	if (perf_pmu_type(pmu_root, pmu, &event->attr.type))
		return pcmon_fail(ENOENT, "event '%s': there is no PMU '%s' in %s", event->name,
				  pmu, pmu_root);
	if (perf_pmu_has_cpumask(pmu_root, pmu))
		return pcmon_fail(ENOTSUP, "event '%s': '%s' counts a socket or core, not a thread",
				  event->name, pmu);
	error = perf_pmu_apply_terms(pmu_root, pmu, terms, &event->attr, &failed);
	if (error)
		return fail_term(event, pmu_root, pmu, &failed, error);
	return 0;
}

static int parse_event(const char *pmu_root, struct region_event *event)
{
	char name[sizeof(event->name)];
	size_t length = strlen(event->name);
	uint64_t config;

	memcpy(name, event->name, sizeof(name));
	if (length > 2 && strcmp(name + length - 2, ":u") == 0) {
		event->user_only = true;
		name[length - 2] = '\0';
	}
	if (strchr(name, '/'))
		return parse_pmu_event(name, pmu_root, event);
	if (find_generic(name, event) || find_cache(name, event))
		return 0;
	if (name[0] == 'r' && perf_pmu_parse_number(name + 1, true, &config)) {
		event->attr.type = PERF_TYPE_RAW;
		event->attr.config = config;
		return 0;
	}
	return pcmon_fail(
		EINVAL,
		"unknown event '%s': use a name from 'perf list hw cache sw', rHEX or pmu/field=value/",
		event->name);
}

/*
 * Clears @event and gives it the first name in @list, without spaces. A comma between slashes is
 * part of the name. Returns the rest of the list, or NULL if the name is too long.
 */
static const char *take_name(const char *list, struct region_event *event)
{
	bool in_slashes = false;
	size_t length = 0;

	*event = (struct region_event){ 0 };
	for (; *list && (in_slashes || *list != ','); list++) {
		if (length == sizeof(event->name) - 1)
			return NULL;
		in_slashes ^= *list == '/';
		if (!isspace((unsigned char)*list))
			event->name[length++] = *list;
	}
	return list;
}

int region_events_parse(const char *list, const char *pmu_root, struct region_event *events)
{
	for (int count = 0; count < PCMON_REGION_MAX_EVENTS; count++) {
		struct region_event *event = &events[count];
		int error;

		list = take_name(list, event);
		if (!list)
			return pcmon_fail(ENAMETOOLONG, "event '%s...' is too long", event->name);
		error = parse_event(pmu_root, event);
		if (error)
			return error;
		for (int i = 0; i < count; i++)
			if (strcasecmp(events[i].name, event->name) == 0)
				return pcmon_fail(EINVAL, "event '%s' is named twice", event->name);
		if (!*list++)
			return count + 1;
	}
	return pcmon_fail(E2BIG, "there are more than %d events", PCMON_REGION_MAX_EVENTS);
}
