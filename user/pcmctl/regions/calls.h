/* SPDX-License-Identifier: GPL-2.0-only */
/* The calls in a file of libpcmon's regions, also after a spreadsheet has saved it. */
#ifndef PCMCTL_REGIONS_CALLS_H
#define PCMCTL_REGIONS_CALLS_H

#include <pcmon_regions.h>

#include "util/base.h"

struct region {
	char *name;
	size_t count, capacity;
	double *values; /* for each call, its nanoseconds and then its counts; NAN if not counted */
};

struct calls {
	char *events[PCMON_REGION_MAX_EVENTS];
	size_t event_count;
	/* The names of the columns that were left out because they hold no number, last first. */
	char *text_columns[PCMON_REGION_MAX_EVENTS];
	size_t text_column_count;
	struct region *regions;
	size_t region_count;
	size_t rounded; /* how many values had lost digits, as in 1.23E+05 */
	char *error;
};

static inline double *call_values(const struct calls *calls, const struct region *region,
				  size_t call)
{
	return region->values + call * (1 + calls->event_count);
}

/*
 * Takes any bytes, and prints nothing. @decimal_mark is '.', ',', or 0 to go by the file's own
 * numbers. On failure, @calls->error has the line and the cause. Release @calls either way.
 */
bool calls_parse(struct calls *calls, const char *data, size_t size, char decimal_mark);
void calls_release(struct calls *calls);

#endif
