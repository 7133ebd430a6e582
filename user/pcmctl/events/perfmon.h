/* SPDX-License-Identifier: GPL-2.0-only */
/* Intel's event lists, which the user provides as a copy of github.com/intel/perfmon. */
#ifndef PCMCTL_EVENTS_PERFMON_H
#define PCMCTL_EVENTS_PERFMON_H

#include "units.h"

#define PERFMON_VARIABLE "PCMON_PERFMON"
#define PERFMON_MAPFILE "mapfile.csv"

/* The lists are read in this order, and reading stops once the wanted name is found. */
enum perfmon_stage {
	PERFMON_CORE,
	PERFMON_UNCORE,
	PERFMON_EXPERIMENTAL,
	PERFMON_STAGES,
};

struct perfmon_file {
	char *path; /* relative to the folder of the lists */
	enum perfmon_stage stage;
	const char *pmu; /* the static name of the core PMU, or NULL for an uncore list */
};

/* The numeric keys of an event in the lists. */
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

/**
 * struct listed_event - an entry in Intel's lists; an absent string is empty, and an absent number
 *	0
 * @name: Its EventName.
 * @description: Its BriefDescription.
 * @details: Its PublicDescription.
 * @unit: Its Unit, which is the type of box.
 * @counter: Its Counter, which lists the counters that can count it.
 * @counter_type: Its CounterType, such as FIXED or FREERUN.
 * @filter: Its Filter, which lists the filter fields that it needs.
 * @pmu: The PMU of the file that lists it.
 * @unreadable: The static name of a key whose value should be a number and is not, or NULL.
 * @numbers: Its numeric values. Where a key has several, this is the first.
 * @paired: It has two encodings, one for each offcore response register.
 */
struct listed_event {
	char *name, *description, *details, *unit, *counter, *counter_type, *filter;
	const char *pmu;
	const char *unreadable;
	uint64_t numbers[LISTED_NUMBERS];
	bool paired;
};

/**
 * struct perfmon - the lists for one CPU model; set @cpu and @folder, and zero the rest
 * @cpu: The CPU model.
 * @folder: Where the lists are, or NULL if the user named no folder.
 * @folder_flag: The flag that messages advise for naming the folder, or NULL for --perfmon.
 * @files: The lists that mapfile.csv names for this model.
 * @file_count: How many those are.
 * @stages: How many stages have been read.
 * @events: The events of those stages.
 * @event_count: How many those are.
 */
struct perfmon {
	struct cpu_id cpu;
	const char *folder, *folder_flag;

	struct perfmon_file *files;
	size_t file_count;
	enum perfmon_stage stages;
	struct listed_event *events;
	size_t event_count;
};

/*
 * These parse a file that is in memory, and add what it lists to @perfmon. On failure they return
 * false, and append "LINE: reason" or " reason" to @why, to follow the file's name and a colon.
 */
bool perfmon_parse_mapfile(struct perfmon *perfmon, const char *bytes, size_t size,
			   struct text *why);
bool perfmon_parse_events(struct perfmon *perfmon, const char *pmu, const char *bytes, size_t size,
			  struct text *why);

/* Reads the folder's lists up to and including those of @stage. */
bool perfmon_load(struct perfmon *perfmon, enum perfmon_stage stage, struct text *why);
void perfmon_release(struct perfmon *perfmon);

/*
 * Returns the next event with that name after @after, or the first if @after is NULL. Case is
 * ignored. Returns NULL if there is none.
 */
const struct listed_event *perfmon_find(const struct perfmon *perfmon, const char *name,
					const struct listed_event *after);

#endif
