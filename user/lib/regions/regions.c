// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 * The public calls of pcmon_regions.h. This file gives each thread its own struct region_thread,
 * cleans up when a thread exits, and detects use after a fork(). The counting is in thread.c.
 */
#include <inttypes.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "last_error.h"
#include "regions/thread.h"
#include "util.h"

struct pcmon_regions {
	pthread_key_t key; /* finds the calling thread's struct region_thread */
	unsigned int forks; /* the global count of forks when this was opened */
	uint64_t origin_ns;
	_Atomic uint64_t lost; /* rows that found no room */
	struct region_schedule schedule;
	struct region_file file;
};

struct thread_entry {
	struct thread_entry *next;
	pthread_t id;
	struct pcmon_regions *regions;
	struct region_thread *thread;
};

/*
 * The list of all threads of all regions objects. The list and its lock are global, because a
 * thread may exit while another thread closes and frees the object that it used.
 */
static pthread_mutex_t entries_lock = PTHREAD_MUTEX_INITIALIZER;
static struct thread_entry *entries;
static unsigned int forks; /* how many fork() calls lie between the first process and this one */
static int fork_handlers_error;

static void lock_entries(void)
{
	pthread_mutex_lock(&entries_lock);
}

static void unlock_entries(void)
{
	pthread_mutex_unlock(&entries_lock);
}

static void enter_child(void)
{
	forks++;
	unlock_entries();
}

static void add_fork_handlers(void)
{
	fork_handlers_error = pthread_atfork(lock_entries, unlock_entries, enter_child);
}

static bool inherited(const struct pcmon_regions *regions)
{
	return regions->forks != forks;
}

static int fail_inherited(void)
{
	return pcmon_fail(ECHILD, "these regions are the parent process's: open another file");
}

/*
 * Writes the rows of some threads and frees their counters: of all threads of @regions, or, if that
 * is NULL, of the calling thread's @thread. The file remembers a failed write until it is closed.
 */
static void release_threads(const struct pcmon_regions *regions, const struct region_thread *thread)
{
	int cancel;

	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel);
	lock_entries();
	for (struct thread_entry **link = &entries, *entry; (entry = *link);) {
		if (entry->regions != regions &&
		    (entry->thread != thread || !pthread_equal(entry->id, pthread_self()))) {
			link = &entry->next;
			continue;
		}
		*link = entry->next;
		if (!inherited(entry->regions))
			region_thread_flush(entry->thread);
		region_thread_free(entry->thread, inherited(entry->regions));
		free(entry);
	}
	unlock_entries();
	pthread_setcancelstate(cancel, NULL);
}

static void exit_thread(void *thread)
{
	release_threads(NULL, thread);
}

static int add_thread(struct pcmon_regions *regions, struct region_thread **result)
{
	struct thread_entry *entry = calloc(1, sizeof(*entry));
	int error;

	if (!entry)
		return pcmon_fail_memory();
	error = region_thread_new(&regions->schedule, &regions->file, regions->origin_ns,
				  &entry->thread);
	if (!error && pthread_setspecific(regions->key, entry->thread)) {
		region_thread_free(entry->thread, false);
		error = pcmon_fail_memory();
	}
	if (error) {
		free(entry);
		return error;
	}
	*result = entry->thread;
	entry->id = pthread_self();
	entry->regions = regions;
	lock_entries();
	entry->next = entries;
	entries = entry;
	unlock_entries();
	return 0;
}

static int prepare(struct pcmon_regions *regions, const char *path, const char *events)
{
	int error = region_schedule_make(&regions->schedule, events);

	if (error)
		return error;
	error = pthread_key_create(&regions->key, exit_thread);
	if (error)
		return pcmon_fail(error, "cannot keep counters by thread: %s", strerror(error));
	error = region_file_open(&regions->file, path, &regions->schedule);
	if (error)
		pthread_key_delete(regions->key);
	regions->forks = forks;
	regions->origin_ns = clock_now_ns();
	return error;
}

int pcmon_regions_open(const char *path, const char *events, struct pcmon_regions **regions)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	struct pcmon_regions *opened;
	int error;

	*regions = NULL;
	if (!path || !events)
		return pcmon_fail(EINVAL, "regions need a path and a list of events");
	pthread_once(&once, add_fork_handlers);
	opened = fork_handlers_error ? NULL : calloc(1, sizeof(*opened));
	if (!opened)
		return pcmon_fail_memory();
	error = prepare(opened, path, events);
	if (error)
		free(opened);
	else
		*regions = opened;
	return error;
}

bool pcmon_regions_user_only(const struct pcmon_regions *regions)
{
	return regions->schedule.user_only;
}

unsigned int pcmon_regions_turns(const struct pcmon_regions *regions)
{
	return regions->schedule.set_count;
}

int pcmon_region_begin(struct pcmon_regions *regions, const char *name)
{
	struct region_thread *thread = pthread_getspecific(regions->key);
	int error;

	if (inherited(regions))
		return fail_inherited();
	if (!thread) {
		error = add_thread(regions, &thread);
		if (error)
			return error;
	}
	return region_thread_begin(thread, name);
}

int pcmon_region_end(struct pcmon_regions *regions)
{
	struct region_thread *thread = pthread_getspecific(regions->key);
	int error;

	if (inherited(regions))
		return fail_inherited();
	if (!thread || !region_thread_in_region(thread))
		return pcmon_fail(EINVAL, "this thread has begun no region that it could end");
	error = region_thread_end(thread);
	if (error == -ENOBUFS)
		regions->lost++;
	return error;
}

int pcmon_regions_flush(struct pcmon_regions *regions)
{
	struct region_thread *thread = pthread_getspecific(regions->key);

	if (inherited(regions))
		return fail_inherited();
	if (thread && region_thread_in_region(thread))
		return pcmon_fail(EBUSY, "rows cannot be written inside a region");
	return thread ? region_thread_flush(thread) : 0;
}

int pcmon_regions_close(struct pcmon_regions *regions)
{
	int error = 0;

	if (!regions)
		return 0;
	pthread_key_delete(regions->key);
	release_threads(regions, NULL);
	if (inherited(regions))
		close(regions->file.fd);
	else
		error = region_file_close(&regions->file);
	if (!error && regions->lost && !inherited(regions))
		error = pcmon_fail(ENOBUFS, "%" PRIu64 " rows of nested regions found no room",
				   (uint64_t)regions->lost);
	free(regions);
	return error;
}
