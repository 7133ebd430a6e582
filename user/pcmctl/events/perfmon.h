/* SPDX-License-Identifier: GPL-2.0-only */
/* Intel's event lists: a copy of github.com/intel/perfmon. The parsers touch no file. */
#ifndef PCMCTL_EVENTS_PERFMON_H
#define PCMCTL_EVENTS_PERFMON_H

#include "units.h"

#define PERFMON_VARIABLE "PCMON_PERFMON"

/* The lists are read in this order, and only as far as a name needs. */
enum perfmon_stage {
	PERFMON_CORE,
	PERFMON_UNCORE,
	PERFMON_EXPERIMENTAL,
	PERFMON_STAGES,
};

struct perfmon_file {
	char *path; /* within the folder */
	enum perfmon_stage stage;
	const char *pmu; /* static: the kernel's name for that kind of core; NULL for the uncore */
};

enum listed_number {
	LISTED_CODE,
	LISTED_UMASK,
	LISTED_UMASK_EXT,
	LISTED_UMASK2,
	LISTED_EXT_SEL,
	LISTED_EDGE,
	LISTED_ANY_THREAD,
	LISTED_INVERT,
	LISTED_COUNTER_MASK,
	LISTED_EQUAL,
	LISTED_PORT_MASK,
	LISTED_FC_MASK,
	LISTED_FILTER_VALUE,
	LISTED_MSR_INDEX,
	LISTED_MSR_VALUE,
	LISTED_OFFCORE,
	LISTED_TAKEN_ALONE,
	LISTED_PEBS,
	LISTED_COLLECT_PEBS,
	LISTED_DEPRECATED,
	LISTED_NUMBERS,
};

/* An event as Intel describes it. An absent string is empty, and an absent number 0. */
struct listed_event {
	char *name, *description, *unit, *counter, *counter_type, *filter;
	const char *pmu; /* its file's */
	const char *unreadable; /* static: the key of a number that is not one; or NULL */
	uint64_t numbers[LISTED_NUMBERS]; /* the first of each list */
	bool paired; /* it has two encodings, one for each offcore response register */
};

/* Set the first two members and zero the rest. */
struct perfmon {
	struct cpu_id cpu;
	const char *folder; /* NULL if the user named none */

	struct perfmon_file *files;
	size_t file_count;
	enum perfmon_stage stages; /* how many have been read */
	struct listed_event *events;
	size_t event_count;
};

/* Each adds to @perfmon, or returns false with "LINE: reason" or " reason" in @why. */
bool perfmon_parse_mapfile(struct perfmon *perfmon, const char *bytes, size_t size,
			   struct text *why);
bool perfmon_parse_events(struct perfmon *perfmon, const char *pmu, const char *bytes, size_t size,
			  struct text *why);

/* Reads the folder's lists up to and including those of @stage. */
bool perfmon_load(struct perfmon *perfmon, enum perfmon_stage stage, struct text *why);
void perfmon_release(struct perfmon *perfmon);

/* Ignores case. Returns the next event of that name after @after, or the first for NULL. */
const struct listed_event *perfmon_find(const struct perfmon *perfmon, const char *name,
					const struct listed_event *after);

#endif
