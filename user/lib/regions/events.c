// SPDX-License-Identifier: LGPL-2.1-or-later
#include <ctype.h>
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "region.h"

#define LINE_SIZE 256

static const struct generic_event {
	const char *name, *alias;
	uint32_t type, config;
} generic_events[] = {
	{ "cycles", "cpu-cycles", PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES },
	{ "instructions", "", PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS },
	{ "cache-references", "", PERF_TYPE_HARDWARE, PERF_COUNT_HW_CACHE_REFERENCES },
	{ "cache-misses", "", PERF_TYPE_HARDWARE, PERF_COUNT_HW_CACHE_MISSES },
	{ "branches", "branch-instructions", PERF_TYPE_HARDWARE,
	  PERF_COUNT_HW_BRANCH_INSTRUCTIONS },
	{ "branch-misses", "", PERF_TYPE_HARDWARE, PERF_COUNT_HW_BRANCH_MISSES },
	{ "bus-cycles", "", PERF_TYPE_HARDWARE, PERF_COUNT_HW_BUS_CYCLES },
	{ "stalled-cycles-frontend", "idle-cycles-frontend", PERF_TYPE_HARDWARE,
	  PERF_COUNT_HW_STALLED_CYCLES_FRONTEND },
	{ "stalled-cycles-backend", "idle-cycles-backend", PERF_TYPE_HARDWARE,
	  PERF_COUNT_HW_STALLED_CYCLES_BACKEND },
	{ "ref-cycles", "", PERF_TYPE_HARDWARE, PERF_COUNT_HW_REF_CPU_CYCLES },
	{ "cpu-clock", "", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CPU_CLOCK },
	{ "task-clock", "", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_TASK_CLOCK },
	{ "page-faults", "faults", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS },
	{ "minor-faults", "", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS_MIN },
	{ "major-faults", "", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS_MAJ },
	{ "context-switches", "cs", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CONTEXT_SWITCHES },
	{ "cpu-migrations", "migrations", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CPU_MIGRATIONS },
	{ "alignment-faults", "", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_ALIGNMENT_FAULTS },
	{ "emulation-faults", "", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_EMULATION_FAULTS },
	{ "cgroup-switches", "", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CGROUP_SWITCHES },
};

/* In the order of perf_hw_cache_id, and of perf_hw_cache_op_id by perf_hw_cache_op_result_id. */
static const char *const caches[] = { "L1-dcache", "L1-icache", "LLC", "dTLB",
				      "iTLB",	   "branch",	"node" };
static const char *const cache_accesses[] = { "loads",	      "load-misses", "stores",
					      "store-misses", "prefetches",  "prefetch-misses" };

static bool find_generic(const char *name, struct region_event *event)
{
	for (size_t i = 0; i < ARRAY_SIZE(generic_events); i++) {
		const struct generic_event *generic = &generic_events[i];

		if (strcasecmp(name, generic->name) == 0 ||
		    (*name && strcasecmp(name, generic->alias) == 0)) {
			event->type = generic->type;
			event->config[0] = generic->config;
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
				event->type = PERF_TYPE_HW_CACHE;
				event->config[0] = cache | (i / 2) << 8 | (i % 2) << 16;
				return true;
			}
		}
	}
	return false;
}

/* Decimal unless @hex or after 0x: a leading zero does not mean octal. */
static bool parse_number(const char *string, bool hex, uint64_t *number)
{
	char *end;

	errno = 0;
	*number = strtoull(string, &end, hex || strncasecmp(string, "0x", 2) == 0 ? 16 : 10);
	return isxdigit((unsigned char)*string) && !*end && !errno;
}

static bool read_line(const char *pmu, const char *folder, const char *name, char *line)
{
	char path[PATH_MAX];
	FILE *file;
	bool found;

	if (snprintf(path, sizeof(path), "%s/%s/%s", pmu, folder, name) >= (int)sizeof(path))
		return false;
	file = fopen(path, "re");
	if (!file)
		return false;
	found = fgets(line, LINE_SIZE, file);
	fclose(file);
	line[found ? strcspn(line, "\n") : 0] = '\0';
	return found;
}

/* The index of "config", "config1" or "config2", or -1. */
static int config_index(const char *word)
{
	static const char *const words[] = { "config", "config1", "config2" };

	for (size_t i = 0; i < ARRAY_SIZE(words); i++)
		if (strcmp(word, words[i]) == 0)
			return (int)i;
	return -1;
}

/* @format is as in "config:0-7,32-35". */
static int set_field(struct region_event *event, const char *field, char *format, uint64_t value)
{
	int index = config_index(strsep(&format, ":"));

	if (index < 0 || !format)
		return pcmon_fail(ENOTSUP, "event '%s': field '%s' is not supported", event->name,
				  field);
	while (format) {
		char *range = strsep(&format, ",");
		unsigned long bit = strtoul(range, &range, 10);
		unsigned long last = *range == '-' ? strtoul(range + 1, NULL, 10) : bit;

		for (; bit <= last && bit < 64; bit++, value >>= 1) {
			event->config[index] &= ~(UINT64_C(1) << bit);
			event->config[index] |= (value & 1) << bit;
		}
	}
	if (value)
		return pcmon_fail(ERANGE, "event '%s': the value of '%s' is too large", event->name,
				  field);
	return 0;
}

/* @term is FIELD=VALUE, or FIELD for a value of 1. */
static int apply_field(struct region_event *event, const char *pmu, char *term)
{
	const char *field = strsep(&term, "=");
	int index = config_index(field);
	char format[LINE_SIZE];
	uint64_t value = 1;

	if (term && !parse_number(term, false, &value))
		return pcmon_fail(EINVAL, "event '%s': '%s' needs a number, not '%s'", event->name,
				  field, term);
	if (index >= 0) {
		event->config[index] = value;
		return 0;
	}
	if (!read_line(pmu, "format", field, format))
		return pcmon_fail(EINVAL,
				  "event '%s': '%s' is in neither format/ nor events/ of %s",
				  event->name, field, pmu);
	return set_field(event, field, format, value);
}

static int apply_term(struct region_event *event, const char *pmu, char *term)
{
	char line[LINE_SIZE], *fields = line;
	int error = 0;

	if (!read_line(pmu, "events", term, line))
		return apply_field(event, pmu, term);
	while (fields && !error)
		error = apply_field(event, pmu, strsep(&fields, ","));
	return error;
}

static int parse_pmu_event(char *terms, const char *pmu_root, struct region_event *event)
{
	const char *name = strsep(&terms, "/");
	char pmu[PATH_MAX], line[LINE_SIZE], *end = strchr(terms, '/');
	uint64_t type;
	int error = 0;

	if (!end || end == terms || (end[1] && strcmp(end, "/u") != 0))
		return pcmon_fail(EINVAL, "event '%s' is not of the form pmu/field=value,.../",
				  event->name);
	event->user_only |= end[1] == 'u';
	*end = '\0';
	snprintf(pmu, sizeof(pmu), "%s/%s", pmu_root, name);
	if (!read_line(pmu, ".", "type", line) || !parse_number(line, false, &type))
		return pcmon_fail(ENOENT, "event '%s': there is no PMU '%s' in %s", event->name,
				  name, pmu_root);
	if (read_line(pmu, ".", "cpumask", line))
		return pcmon_fail(ENOTSUP, "event '%s': '%s' counts a socket or core, not a thread",
				  event->name, name);
	event->type = type;
	while (terms && !error)
		error = apply_term(event, pmu, strsep(&terms, ","));
	return error;
}

static int parse_event(const char *pmu_root, struct region_event *event)
{
	char name[sizeof(event->name)];
	size_t length = strlen(event->name);

	memcpy(name, event->name, sizeof(name));
	if (length > 2 && strcmp(name + length - 2, ":u") == 0) {
		event->user_only = true;
		name[length - 2] = '\0';
	}
	if (strchr(name, '/'))
		return parse_pmu_event(name, pmu_root, event);
	if (find_generic(name, event) || find_cache(name, event))
		return 0;
	event->type = PERF_TYPE_RAW;
	if (name[0] == 'r' && parse_number(name + 1, true, &event->config[0]))
		return 0;
	return pcmon_fail(
		EINVAL,
		"unknown event '%s': use a name from 'perf list hw cache sw', rHEX or pmu/field=value/",
		event->name);
}

/* Copies one name without its spaces, and returns what follows it. NULL if it is too long. */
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
