// SPDX-License-Identifier: GPL-2.0-only
/* mapfile.csv, which says which of Intel's lists belong to a CPU. */
#include <strings.h>

#include "perfmon.h"
#include "words.h"

enum {
	KEY,
	VERSION,
	FILENAME,
	EVENT_TYPE,
	CORE_TYPE,
	NATIVE_MODEL,
	CORE_ROLE,
	CELLS,
};

/* The other types of row have other schemas. */
static const struct {
	const char *type, *role;
	enum perfmon_stage stage;
	const char *pmu;
} kinds[] = {
	{ "core", NULL, PERFMON_CORE, "cpu" },
	{ "hybridcore", "Core", PERFMON_CORE, "cpu_core" },
	{ "hybridcore", "Atom", PERFMON_CORE, "cpu_atom" },
	{ "hybridcore", "LowPower_Atom", PERFMON_CORE, "cpu_lowpower" },
	{ "uncore", NULL, PERFMON_UNCORE, NULL },
	{ "uncore experimental", NULL, PERFMON_EXPERIMENTAL, NULL },
};

/* The key may end with the steppings that it is for, as in "-[01234]". */
static bool key_matches(char *key, const struct cpu_id *cpu)
{
	char *steppings = strstr(key, "-[");
	struct cpu_id id;

	if (steppings) {
		*steppings++ = '\0';
		if (cpu->stepping > 0xf || !strchr(steppings, "0123456789ABCDEF"[cpu->stepping]))
			return false;
	}
	return cpu_id_parse(key, &id) && id.intel && cpu->intel && id.family == cpu->family &&
	       id.model == cpu->model;
}

static bool take_row(struct perfmon *perfmon, char *line)
{
	char *cells[CELLS] = { 0 };

	for (size_t i = 0; i < CELLS && line; i++)
		cells[i] = trim(strsep(&line, ","));
	if (!cells[EVENT_TYPE])
		return !cells[KEY] || !*cells[KEY];
	if (!key_matches(cells[KEY], &perfmon->cpu))
		return true;
	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++) {
		if (strcasecmp(kinds[i].type, cells[EVENT_TYPE]) != 0 ||
		    (kinds[i].role && strcasecmp(kinds[i].role, cells[CORE_ROLE] ?: "") != 0))
			continue;
		perfmon->files = reallocate(perfmon->files, perfmon->file_count + 1,
					    sizeof(*perfmon->files));
		perfmon->files[perfmon->file_count++] = (struct perfmon_file){
			format_string("%s", cells[FILENAME] + strspn(cells[FILENAME], "/")),
			kinds[i].stage,
			kinds[i].pmu,
		};
	}
	return true;
}

bool perfmon_parse_mapfile(struct perfmon *perfmon, const char *bytes, size_t size,
			   struct text *why)
{
	struct lines lines = lines_of(bytes, size);
	struct text line = { 0 };
	bool good = true;

	while (good && lines_next(&lines, &line))
		good = take_row(perfmon, line.data);
	text_free(&line);
	if (!good)
		return refuse(why, "%u: a row needs a CPU, a version, a file and a type",
			      lines.number);
	return perfmon->file_count ||
	       refuse(why, " no events for %s of family %u, model %#x, stepping %u",
		      perfmon->cpu.intel ? "Intel's CPU" : "another vendor's CPU",
		      perfmon->cpu.family, perfmon->cpu.model, perfmon->cpu.stepping);
}
