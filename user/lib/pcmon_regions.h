/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Regions: count perf events around a piece of code, and get one CSV row a call.
 *
 * This needs no pcmon module. Errors are as in <pcmon.h>: a negative errno, and a sentence from
 * pcmon_last_error(). Any number of threads may share one struct pcmon_regions; each counts only
 * itself. No call is safe in a signal handler.
 *
 * In the child of a fork(), an inherited object refuses all with -ECHILD, and closing it writes
 * nothing. The child may open a file of its own.
 */
#ifndef PCMON_REGIONS_H
#define PCMON_REGIONS_H

#include <pcmon.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

#define PCMON_REGION_MAX_EVENTS 64
#define PCMON_REGION_MAX_NAME 63
#define PCMON_REGION_MAX_DEPTH 16

struct pcmon_regions;

/*
 * Creates or empties the file at @path, once every event has proved countable. @events is a list as
 * for perf stat -e: "page-faults,cycles:u,LLC-load-misses,r01c2,cpu/event=0x3c,umask=1/".
 *
 * Where perf forbids counting in the kernel, events count in user space alone, and their columns
 * end in ":u". Those that happen only in the kernel, such as context-switches, then stay empty.
 */
int pcmon_regions_open(const char *path, const char *events, struct pcmon_regions **regions);

/* Whether it had to fall back to counting in user space alone. */
bool pcmon_regions_user_only(const struct pcmon_regions *regions);
/* How many sets of events take turns on the counters. With 1, every call counts every event. */
unsigned int pcmon_regions_turns(const struct pcmon_regions *regions);

/*
 * @name is printable ASCII, and is copied. A thread's first call opens its counters. A begin that
 * fails needs no end. Regions may nest: the inner counts the same events as the outer.
 */
int pcmon_region_begin(struct pcmon_regions *regions, const char *name);
/*
 * Ends this thread's innermost region, or fails with -EINVAL if it has none. After the outermost,
 * it may write the thread's rows. -ENOBUFS: the row is lost, as one region held over 2048 others.
 */
int pcmon_region_end(struct pcmon_regions *regions);

/* Writes this thread's rows, as its exit does. Fails with -EBUSY inside a region. */
int pcmon_regions_flush(struct pcmon_regions *regions);
/*
 * Writes the rows of all threads, none of which may use @regions any more, and frees it whatever
 * the result. Fails if any row was lost. Regions that have not ended give no row. Accepts NULL.
 */
int pcmon_regions_close(struct pcmon_regions *regions);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
