/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* One thread's counters, its open regions, and the rows that it has not yet written. */
#ifndef PCMON_REGIONS_THREAD_H
#define PCMON_REGIONS_THREAD_H

#include "regions/file.h"
#include "regions/schedule.h"

struct region_thread;

/* Opens the counters for the calling thread. Rows give their start relative to @origin_ns. */
int region_thread_new(const struct region_schedule *schedule, struct region_file *file,
		      uint64_t origin_ns, struct region_thread **result);
/* Discards unwritten rows. @forked is as for region_set_close(). */
void region_thread_free(struct region_thread *thread, bool forked);

int region_thread_begin(struct region_thread *thread, const char *name);
/* Ends the innermost region. There must be one. */
int region_thread_end(struct region_thread *thread);
bool region_thread_in_region(const struct region_thread *thread);
/* Writes the thread's rows to the file. */
int region_thread_flush(struct region_thread *thread);

#endif
