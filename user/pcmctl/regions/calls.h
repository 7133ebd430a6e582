/* SPDX-License-Identifier: GPL-2.0-only */
/* Reads the calls in a CSV file that libpcmon's regions wrote, even if a spreadsheet resaved it. */
#ifndef PCMCTL_REGIONS_CALLS_H
#define PCMCTL_REGIONS_CALLS_H

#include <pcmon_regions.h>

#include "util/base.h"

/**
 * struct region - the calls of one named region of a program
 * @name: Its name, exactly as in the file. Use printable_copy() to print it.
 * @count: The number of calls.
 * @capacity: How many calls @values has room for.
 * @values: The values of each call, one call after another. See call_values().
 */
struct region {
	char *name;
	size_t count, capacity;
	double *values;
};

/**
 * struct calls - the content of one file
 * @events: The names of the events, in printable UTF-8.
 * @event_count: How many those are.
 * @text_columns: The names of the columns that were left out for having no number, last first.
 * @text_column_count: How many those are.
 * @regions: The regions, in the order in which they first appear.
 * @region_count: How many those are.
 * @rounded: How many values had lost digits, as 1.23E+05 has.
 * @error: Why the file was refused, or NULL.
 */
struct calls {
	char *events[PCMON_REGION_MAX_EVENTS];
	size_t event_count;
	char *text_columns[PCMON_REGION_MAX_EVENTS];
	size_t text_column_count;
	struct region *regions;
	size_t region_count;
	size_t rounded;
	char *error;
};

/* Returns a call's duration in ns, followed by its count of each event, or NAN if not counted. */
static inline double *call_values(const struct calls *calls, const struct region *region,
				  size_t call)
{
	return region->values + call * (1 + calls->event_count);
}

/*
 * Parses @data, which may be any bytes, and prints nothing. @decimal_mark is '.', ',', or 0 to
 * infer it from the file's numbers. On failure it returns false, and calls->error gives the line
 * and the cause. Release @calls in either case.
 */
bool calls_parse(struct calls *calls, const char *data, size_t size, char decimal_mark);
void calls_release(struct calls *calls);

#endif
