// SPDX-License-Identifier: LGPL-2.1-or-later
/* The regions' public calls, and the lives of threads and forks. */
#include <errno.h>
#include <inttypes.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "region.h"

struct pcmon_regions {
	pthread_key_t key; /* to the thread's meter */
	unsigned int forks;
	uint64_t origin_ns;
	_Atomic uint64_t lost;
	struct region_plan plan;
	struct region_file file;
};

struct owner {
	struct owner *next;
	pthread_t thread;
	struct pcmon_regions *regions;
	struct region_meter *meter;
};

/* Global, because a thread may exit while another closes and frees its regions. */
static pthread_mutex_t owners_lock = PTHREAD_MUTEX_INITIALIZER;
static struct owner *owners;
static unsigned int forks; /* between the first process and this one */
static int fork_handlers_error;

static void lock_owners(void)
{
	pthread_mutex_lock(&owners_lock);
}

static void unlock_owners(void)
{
	pthread_mutex_unlock(&owners_lock);
}

static void enter_child(void)
{
	forks++;
	unlock_owners();
}

static void add_fork_handlers(void)
{
	fork_handlers_error = pthread_atfork(lock_owners, unlock_owners, enter_child);
}

static bool inherited(const struct pcmon_regions *regions)
{
	return regions->forks != forks;
}

static int fail_inherited(void)
{
	return pcmon_fail(ECHILD, "these regions are the parent process's: open another file");
}

/* Retires the meters of @regions, or else this thread's @meter. The file keeps a write's error. */
static void retire(const struct pcmon_regions *regions, const struct region_meter *meter)
{
	int cancel;

	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel);
	lock_owners();
	for (struct owner **link = &owners, *owner; (owner = *link);) {
		if (owner->regions != regions &&
		    (owner->meter != meter || !pthread_equal(owner->thread, pthread_self()))) {
			link = &owner->next;
			continue;
		}
		*link = owner->next;
		if (!inherited(owner->regions))
			region_meter_flush(owner->meter);
		region_meter_free(owner->meter, inherited(owner->regions));
		free(owner);
	}
	unlock_owners();
	pthread_setcancelstate(cancel, NULL);
}

static void exit_thread(void *meter)
{
	retire(NULL, meter);
}

static int add_thread(struct pcmon_regions *regions, struct region_meter **result)
{
	struct owner *owner = calloc(1, sizeof(*owner));
	int error;

	if (!owner)
		return pcmon_fail_memory();
	error = region_meter_new(&regions->plan, &regions->file, regions->origin_ns, &owner->meter);
	if (!error && pthread_setspecific(regions->key, owner->meter)) {
		region_meter_free(owner->meter, false);
		error = pcmon_fail_memory();
	}
	if (error) {
		free(owner);
		return error;
	}
	*result = owner->meter;
	owner->thread = pthread_self();
	owner->regions = regions;
	lock_owners();
	owner->next = owners;
	owners = owner;
	unlock_owners();
	return 0;
}

static int prepare(struct pcmon_regions *regions, const char *path, const char *events)
{
	int error = region_plan_make(&regions->plan, events);

	if (error)
		return error;
	error = pthread_key_create(&regions->key, exit_thread);
	if (error)
		return pcmon_fail(error, "cannot keep counters by thread: %s", strerror(error));
	error = region_file_open(&regions->file, path, &regions->plan);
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
	return regions->plan.user_only;
}

unsigned int pcmon_regions_turns(const struct pcmon_regions *regions)
{
	return regions->plan.group_count;
}

int pcmon_region_begin(struct pcmon_regions *regions, const char *name)
{
	struct region_meter *meter = pthread_getspecific(regions->key);
	int error;

	if (inherited(regions))
		return fail_inherited();
	error = meter ? 0 : add_thread(regions, &meter);
	return error ? error : region_meter_begin(meter, name);
}

int pcmon_region_end(struct pcmon_regions *regions)
{
	struct region_meter *meter = pthread_getspecific(regions->key);
	int error;

	if (inherited(regions))
		return fail_inherited();
	if (!meter || !region_meter_busy(meter))
		return pcmon_fail(EINVAL, "this thread has begun no region that it could end");
	error = region_meter_end(meter);
	if (error == -ENOBUFS)
		regions->lost++;
	return error;
}

int pcmon_regions_flush(struct pcmon_regions *regions)
{
	struct region_meter *meter = pthread_getspecific(regions->key);

	if (inherited(regions))
		return fail_inherited();
	if (meter && region_meter_busy(meter))
		return pcmon_fail(EBUSY, "rows cannot be written inside a region");
	return meter ? region_meter_flush(meter) : 0;
}

int pcmon_regions_close(struct pcmon_regions *regions)
{
	int error = 0;

	if (!regions)
		return 0;
	pthread_key_delete(regions->key);
	retire(regions, NULL);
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
