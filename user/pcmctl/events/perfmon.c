// SPDX-License-Identifier: GPL-2.0-only
/* Reads Intel's event lists: mapfile.csv, and the JSON files that it names for this CPU. */
#include <jansson.h>
#include <strings.h>
#include <unistd.h>

#include "perfmon.h"
#include "util/memory.h"
#include "util/utf8.h"
#include "words.h"

#define MAX_LIST_BYTES (64 << 20)

static const char *const number_keys[LISTED_NUMBERS] = {
	[LISTED_CODE] = "EventCode",
	[LISTED_UMASK] = "UMask",
	[LISTED_UMASK_EXT] = "UMaskExt",
	[LISTED_UMASK2] = "UMask2",
	[LISTED_EXT_SEL] = "ExtSel",
	[LISTED_EDGE] = "EdgeDetect",
	[LISTED_ANY_THREAD] = "AnyThread",
	[LISTED_INVERT] = "Invert",
	[LISTED_COUNTER_MASK] = "CounterMask",
	[LISTED_EQUAL] = "Equal",
	[LISTED_PORT_MASK] = "PortMask",
	[LISTED_FC_MASK] = "FCMask",
	[LISTED_FILTER_VALUE] = "FILTER_VALUE",
	[LISTED_MSR_INDEX] = "MSRIndex",
	[LISTED_MSR_VALUE] = "MSRValue",
	[LISTED_OFFCORE] = "Offcore",
	[LISTED_TAKEN_ALONE] = "TakenAlone",
	[LISTED_PEBS] = "PEBS",
	[LISTED_COLLECT_PEBS] = "CollectPEBSRecord",
	[LISTED_DEPRECATED] = "Deprecated",
};

static bool means_nothing(const char *value)
{
	return !*value || strcasecmp(value, "na") == 0 || strcasecmp(value, "null") == 0;
}

static char *copy_string(const json_t *object, const char *key)
{
	const char *value = json_string_value(json_object_get(object, key));

	return printable_copy(value && !means_nothing(value) ? value : "");
}

/*
 * Reads one number of an event. The lists write it as a string, which may hold several numbers with
 * commas between them.
 */
static void read_number(struct listed_event *event, const json_t *object, enum listed_number which)
{
	const json_t *value = json_object_get(object, number_keys[which]);
	const char *rest = json_string_value(value);

	if (rest ? means_nothing(rest) : !value) {
		if (which == LISTED_CODE)
			event->unreadable = number_keys[which];
		return;
	}
	if (rest)
		rest = scan_number(rest + strspn(rest, " "), &event->numbers[which]);
	if (rest)
		rest += strspn(rest, " ");
	if (!rest || (*rest && *rest != ','))
		event->unreadable = number_keys[which];
	else if (*rest && (which == LISTED_CODE || which == LISTED_UMASK))
		event->paired = true;
}

static bool add_events(struct perfmon *perfmon, const char *pmu, const json_t *list,
		       struct text *why)
{
	if (!json_is_array(list))
		return refuse(why, " it has no array of Events");
	perfmon->events = reallocate(perfmon->events, perfmon->event_count + json_array_size(list),
				     sizeof(*perfmon->events));
	for (size_t i = 0; i < json_array_size(list); i++) {
		const json_t *object = json_array_get(list, i);
		struct listed_event *event = &perfmon->events[perfmon->event_count];

		if (!json_string_length(json_object_get(object, "EventName")))
			return refuse(why, " event %zu has no EventName", i + 1);
		*event = (struct listed_event){
			.name = copy_string(object, "EventName"),
			.description = copy_string(object, "BriefDescription"),
			.details = copy_string(object, "PublicDescription"),
			.unit = copy_string(object, "Unit"),
			.counter = copy_string(object, "Counter"),
			.counter_type = copy_string(object, "CounterType"),
			.filter = copy_string(object, "Filter"),
			.pmu = pmu,
		};
		for (enum listed_number which = 0; which < LISTED_NUMBERS; which++)
			read_number(event, object, which);
		perfmon->event_count++;
	}
	return true;
}

bool perfmon_parse_events(struct perfmon *perfmon, const char *pmu, const char *bytes, size_t size,
			  struct text *why)
{
	struct lines body = lines_of(bytes, size);
	json_error_t error;
	json_t *root = json_loadb(body.rest, body.end - body.rest, 0, &error);
	bool good;

	if (!root)
		return refuse(why, "%d: %s", error.line, error.text);
	/* Older lists are a bare array. */
	good = add_events(perfmon, pmu, json_object_get(root, "Events") ?: root, why);
	json_decref(root);
	return good;
}

/* As in PCM, a list that is not where mapfile.csv says may lie directly in the folder. */
static char *find_file(const char *folder, const char *name)
{
	char *path = format_string("%s/%s", folder, name), *flat;

	if (!strchr(name, '/') || access(path, F_OK) == 0)
		return path;
	flat = format_string("%s%s", folder, strrchr(name, '/'));
	if (access(flat, F_OK) == 0) {
		free(path);
		return flat;
	}
	free(flat);
	return path;
}

/* Reads and parses one list, or mapfile.csv if @file is NULL. */
static bool load_file(struct perfmon *perfmon, const struct perfmon_file *file, struct text *why)
{
	char *path = find_file(perfmon->folder, file ? file->path : PERFMON_MAPFILE);
	struct text content = { 0 }, fault = { 0 };
	bool good = read_whole_file(path, MAX_LIST_BYTES, &content, why);

	if (good && content.length > MAX_LIST_BYTES)
		refuse(&fault, " it is over %d MiB", MAX_LIST_BYTES >> 20);
	else if (good && file)
		perfmon_parse_events(perfmon, file->pmu, content.data, content.length, &fault);
	else if (good)
		perfmon_parse_mapfile(perfmon, content.data, content.length, &fault);
	if (fault.length)
		good = refuse(why, "%s:%s", path, text_string(&fault));
	text_free(&content);
	text_free(&fault);
	free(path);
	return good;
}

bool perfmon_load(struct perfmon *perfmon, enum perfmon_stage stage, struct text *why)
{
	if (perfmon->stages > stage)
		return true;
	if (!perfmon->folder)
		return refuse(
			why,
			"names need Intel's event lists: clone https://github.com/intel/perfmon, and give that folder with %s or in $" PERFMON_VARIABLE,
			perfmon->folder_flag ?: "--perfmon");
	if (!perfmon->file_count && !load_file(perfmon, NULL, why))
		return false;
	for (; perfmon->stages <= stage; perfmon->stages++)
		for (size_t i = 0; i < perfmon->file_count; i++)
			if (perfmon->files[i].stage == perfmon->stages &&
			    !load_file(perfmon, &perfmon->files[i], why))
				return false;
	return true;
}

void perfmon_release(struct perfmon *perfmon)
{
	for (size_t i = 0; i < perfmon->file_count; i++)
		free(perfmon->files[i].path);
	for (size_t i = 0; i < perfmon->event_count; i++) {
		const struct listed_event *event = &perfmon->events[i];

		free(event->name);
		free(event->description);
		free(event->details);
		free(event->unit);
		free(event->counter);
		free(event->counter_type);
		free(event->filter);
	}
	free(perfmon->files);
	free(perfmon->events);
	*perfmon = (struct perfmon){ .cpu = perfmon->cpu,
				     .folder = perfmon->folder,
				     .folder_flag = perfmon->folder_flag };
}

const struct listed_event *perfmon_find(const struct perfmon *perfmon, const char *name,
					const struct listed_event *after)
{
	for (size_t i = after ? after - perfmon->events + 1 : 0; i < perfmon->event_count; i++)
		if (strcasecmp(perfmon->events[i].name, name) == 0)
			return &perfmon->events[i];
	return NULL;
}

/* ---- mapfile.csv, which names the lists of each CPU model ---- */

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

/* The types of row that name a list of events. Other types name files with other schemas. */
static const struct {
	const char *type, *role;
	enum perfmon_stage stage;
	const char *pmu;
} kinds[] = {
	{ .type = "core", .stage = PERFMON_CORE, .pmu = "cpu" },
	{ .type = "hybridcore", .role = "Core", .stage = PERFMON_CORE, .pmu = "cpu_core" },
	{ .type = "hybridcore", .role = "Atom", .stage = PERFMON_CORE, .pmu = "cpu_atom" },
	{ .type = "hybridcore",
	  .role = "LowPower_Atom",
	  .stage = PERFMON_CORE,
	  .pmu = "cpu_lowpower" },
	{ .type = "uncore", .stage = PERFMON_UNCORE },
	{ .type = "uncore experimental", .stage = PERFMON_EXPERIMENTAL },
};

/* Whether a row's key names @cpu. The key may end with a set of steppings, as in "-[01234]". */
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
			.path = format_string("%s", cells[FILENAME] + strspn(cells[FILENAME], "/")),
			.stage = kinds[i].stage,
			.pmu = kinds[i].pmu,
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
