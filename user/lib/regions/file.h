/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The CSV file that all threads write their rows to. A row is one call of a region. */
#ifndef PCMON_REGIONS_FILE_H
#define PCMON_REGIONS_FILE_H

#include <pthread.h>

#include "regions/schedule.h"

/* In place of a count: the event was not counted in this call, and its cell stays empty. */
#define REGION_NOT_COUNTED UINT64_MAX

struct region_row {
	char name[PCMON_REGION_MAX_NAME + 1];
	uint64_t start_ns; /* since pcmon_regions_open() */
	uint64_t duration_ns;
	uint64_t counts[]; /* one for each event */
};

/* An array of rows, whose size depends on the number of events. */
struct region_rows {
	char *data;
	size_t count, row_size;
};

static inline struct region_row *region_row_at(const struct region_rows *rows, size_t index)
{
	return (struct region_row *)(rows->data + index * rows->row_size);
}

struct region_file {
	pthread_mutex_t lock; /* guards the other members, so that threads' lines never mix */
	int fd;
	int error; /* the errno of the first write that failed, or 0 */
	unsigned int event_count;
	size_t length; /* the bytes in @text that are still to be written */
	char text[65536];
};

/* Creates the file and writes the columns' titles. */
int region_file_open(struct region_file *file, const char *path,
		     const struct region_schedule *schedule);
/* Once a write has failed, nothing more is written, and both of these return that error. */
int region_file_write(struct region_file *file, int thread_id, const struct region_rows *rows);
int region_file_close(struct region_file *file);

#endif
