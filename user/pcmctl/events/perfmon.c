// SPDX-License-Identifier: GPL-2.0-only
#include <jansson.h>
#include <strings.h>

#include "perfmon.h"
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

/* The mapfile, for a NULL @file. */
static bool load_file(struct perfmon *perfmon, const struct perfmon_file *file, struct text *why)
{
	char *path = format_string("%s/%s", perfmon->folder, file ? file->path : "mapfile.csv");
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
			"names need Intel's event lists: clone https://github.com/intel/perfmon, and give that folder with --perfmon or in $" PERFMON_VARIABLE);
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
		free(event->unit);
		free(event->counter);
		free(event->counter_type);
		free(event->filter);
	}
	free(perfmon->files);
	free(perfmon->events);
	*perfmon = (struct perfmon){ .cpu = perfmon->cpu, .folder = perfmon->folder };
}

const struct listed_event *perfmon_find(const struct perfmon *perfmon, const char *name,
					const struct listed_event *after)
{
	for (size_t i = after ? after - perfmon->events + 1 : 0; i < perfmon->event_count; i++)
		if (strcasecmp(perfmon->events[i].name, name) == 0)
			return &perfmon->events[i];
	return NULL;
}
