// SPDX-License-Identifier: LGPL-2.1-or-later
/* The parser of a PMU's files in sysfs: type, cpumask, format/ and events/. See pmu.h. */
#include <ctype.h>
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "pmu.h"

bool perf_pmu_parse_number(const char *string, bool hex, uint64_t *number)
{
	char *end;

	errno = 0;
	*number = strtoull(string, &end, hex || strncasecmp(string, "0x", 2) == 0 ? 16 : 10);
	return isxdigit((unsigned char)*string) && !*end && !errno;
}

/* Reads the first line of one of the PMU's files, without its newline. */
static bool read_line(const char *root, const char *pmu, const char *folder, const char *name,
		      char line[PERF_PMU_LINE_SIZE])
{
	char path[PATH_MAX];
	FILE *file;
	bool found;

	if (snprintf(path, sizeof(path), "%s/%s/%s/%s", root, pmu, folder, name) >= PATH_MAX)
		return false;
	file = fopen(path, "re");
	if (!file)
		return false;
	found = fgets(line, PERF_PMU_LINE_SIZE, file);
	fclose(file);
	line[found ? strcspn(line, "\n") : 0] = '\0';
	return found;
}

int perf_pmu_type(const char *root, const char *pmu, uint32_t *type)
{
	char line[PERF_PMU_LINE_SIZE];
	uint64_t number;

	if (!read_line(root, pmu, ".", "type", line) ||
	    !perf_pmu_parse_number(line, false, &number) || number > UINT32_MAX)
		return -ENOENT;
	*type = number;
	return 0;
}

bool perf_pmu_has_cpumask(const char *root, const char *pmu)
{
	char line[PERF_PMU_LINE_SIZE];

	return read_line(root, pmu, ".", "cpumask", line);
}

static __u64 *find_config_word(struct perf_event_attr *attr, const char *name)
{
	if (strcmp(name, "config") == 0)
		return &attr->config;
	if (strcmp(name, "config1") == 0)
		return &attr->config1;
	if (strcmp(name, "config2") == 0)
		return &attr->config2;
	return NULL;
}

/* Spreads @value, lowest bit first, over @ranges of bits such as "0-7,32-35". */
static int set_bits(__u64 *word, char *ranges, uint64_t value)
{
	while (ranges) {
		char *range = strsep(&ranges, ",");
		unsigned long bit = strtoul(range, &range, 10);
		unsigned long last = *range == '-' ? strtoul(range + 1, NULL, 10) : bit;

		for (; bit <= last && bit < 64; bit++, value >>= 1) {
			*word &= ~(UINT64_C(1) << bit);
			*word |= (value & 1) << bit;
		}
	}
	return value ? -ERANGE : 0;
}

int perf_pmu_set_field(const char *root, const char *pmu, const char *field, uint64_t value,
		       struct perf_event_attr *attr)
{
	char format[PERF_PMU_LINE_SIZE]; /* such as "config:0-7,32-35" */
	char *ranges = format;
	__u64 *word = find_config_word(attr, field);

	if (word) {
		*word = value;
		return 0;
	}
	if (!read_line(root, pmu, "format", field, format))
		return -ENOENT;
	word = find_config_word(attr, strsep(&ranges, ":"));
	if (!word || !ranges)
		return -ENOTSUP;
	return set_bits(word, ranges, value);
}

/* Applies a list whose terms are FIELD=VALUE or FIELD. */
static int apply_fields(const char *root, const char *pmu, char *terms,
			struct perf_event_attr *attr, struct perf_pmu_term *failed)
{
	while (terms) {
		char *value = strsep(&terms, ",");
		const char *field = strsep(&value, "=");
		uint64_t number = 1;
		int error = -EINVAL;

		if (!value || perf_pmu_parse_number(value, false, &number))
			error = perf_pmu_set_field(root, pmu, field, number, attr);
		if (error) {
			snprintf(failed->field, sizeof(failed->field), "%s", field);
			snprintf(failed->value, sizeof(failed->value), "%s", value ? value : "");
			return error;
		}
	}
	return 0;
}

int perf_pmu_apply_terms(const char *root, const char *pmu, char *terms,
			 struct perf_event_attr *attr, struct perf_pmu_term *failed)
{
	while (terms) {
		char *term = strsep(&terms, ",");
		char fields[PERF_PMU_LINE_SIZE];
		bool is_event = read_line(root, pmu, "events", term, fields);
		int error = apply_fields(root, pmu, is_event ? fields : term, attr, failed);

		if (error)
			return error;
	}
	return 0;
}

int perf_pmu_named_event(const char *root, const char *pmu, const char *event,
			 struct perf_event_attr *attr)
{
	char fields[PERF_PMU_LINE_SIZE];
	struct perf_pmu_term failed;
	int error;

	*attr = (struct perf_event_attr){ 0 };
	error = perf_pmu_type(root, pmu, &attr->type);
	if (error)
		return error;
	if (!read_line(root, pmu, "events", event, fields))
		return -ENOENT;
	return apply_fields(root, pmu, fields, attr, &failed);
}
