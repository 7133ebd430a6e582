/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Regions: count perf events around a piece of code, and get one CSV row for each call of it.
 *
 * Regions do not need the pcmon module. Errors are reported as in <pcmon.h>: by a negative errno,
 * with a message from pcmon_last_error(). Any number of threads may share one struct pcmon_regions,
 * and each thread counts only its own events. No function is safe in a signal handler.
 *
 * In the child of a fork(), calls on an inherited object fail with -ECHILD, and closing the object
 * writes nothing. The child may open a file of its own.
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
 * Checks that every event can be counted, and then creates or empties the file at @path. @events is
 * a list as for perf stat -e:
 * "page-faults,cycles:u,LLC-load-misses,r01c2,cpu/event=0x3c,umask=1/".
 *
 * Where perf forbids counting in the kernel, events count in user space alone, and their columns
 * end in ":u". Those that happen only in the kernel, such as context-switches, then stay empty.
 */
int pcmon_regions_open(const char *path, const char *events, struct pcmon_regions **regions);

/* Whether perf forbade counting in the kernel, so that events count in user space alone. */
bool pcmon_regions_user_only(const struct pcmon_regions *regions);
/*
 * The number of event sets. If it is 1, every call counts every event. If it is more, the events
 * did not fit on the counters together and are multiplexed: each call counts one set.
 */
unsigned int pcmon_regions_turns(const struct pcmon_regions *regions);

/*
 * Begins a region. @name is copied. It has 1 to PCMON_REGION_MAX_NAME bytes, may be UTF-8, and must
 * not have control characters. A thread's first call opens its counters. If this fails, do not call
 * pcmon_region_end(). Regions may nest, and an inner region counts the same events as the outer.
 */
int pcmon_region_begin(struct pcmon_regions *regions, const char *name);
/*
 * Ends this thread's innermost region, or fails with -EINVAL if there is none. Ending the outermost
 * region may write the thread's rows to the file. Fails with -ENOBUFS if the row is lost, which can
 * happen when more than 2048 regions were nested in one call.
 */
int pcmon_region_end(struct pcmon_regions *regions);

/*
 * Writes this thread's rows now. A thread's exit does that too. Fails with -EBUSY inside a region.
 */
int pcmon_regions_flush(struct pcmon_regions *regions);
/*
 * Writes the rows of all threads, and frees @regions even if that fails. No thread may use @regions
 * any more. Fails if any row was lost. A region that has not ended gets no row. Accepts NULL.
 */
int pcmon_regions_close(struct pcmon_regions *regions);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
