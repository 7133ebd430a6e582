// SPDX-License-Identifier: GPL-2.0-only
#include <string.h>

#include "pmu.h"
#include "util/files.h"
#include "util/memory.h"
#include "util/parse.h"

#define LINE_BYTES 256

static bool read_pmu_file(const char *devices, const char *pmu, const char *folder,
			  const char *name, char *line)
{
	char *directory = format_string("%s/%s/%s", devices, pmu, folder);
	bool found = read_sysfs_line(directory, name, line, LINE_BYTES);

	free(directory);
	return found;
}

bool pmu_type(const char *devices, const char *pmu, uint32_t *type)
{
	char line[LINE_BYTES];
	uint64_t number;

	if (!read_pmu_file(devices, pmu, ".", "type", line) ||
	    !parse_unsigned(line, UINT32_MAX, &number))
		return false;
	*type = number;
	return true;
}

static __u64 *find_word(struct perf_event_attr *attr, const char *name)
{
	if (strcmp(name, "config1") == 0)
		return &attr->config1;
	if (strcmp(name, "config2") == 0)
		return &attr->config2;
	return strcmp(name, "config") == 0 ? &attr->config : NULL;
}

bool pmu_set_field(const char *devices, const char *pmu, const char *field, uint64_t value,
		   struct perf_event_attr *attr)
{
	char format[LINE_BYTES], *bits = format; /* such as "config:0-7,32-35" */
	__u64 *word;

	if (!read_pmu_file(devices, pmu, "format", field, format))
		return false;
	word = find_word(attr, strsep(&bits, ":"));
	if (!word || !bits)
		return false;
	for (unsigned int bit = 0; bit < 64 && value; bit++) {
		if (cpu_list_has(bits, bit)) {
			*word |= (value & 1) << bit;
			value >>= 1;
		}
	}
	return !value;
}

bool pmu_named_event(const char *devices, const char *pmu, const char *event,
		     struct perf_event_attr *attr)
{
	char terms[LINE_BYTES], *rest = terms; /* such as "event=0x3c,umask=0x01,any" */

	*attr = (struct perf_event_attr){ 0 };
	if (!pmu_type(devices, pmu, &attr->type) ||
	    !read_pmu_file(devices, pmu, "events", event, terms))
		return false;
	while (rest) {
		char *value = strsep(&rest, ",");
		const char *field = strsep(&value, "=");

		if (!pmu_set_field(devices, pmu, field, value ? strtoull(value, NULL, 0) : 1, attr))
			return false;
	}
	return true;
}
