// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 * Counts one thread's regions. Every call of a region costs two system calls, in one of two ways.
 *
 * If all events fit in one set, the set runs all the time, and a call read()s it at its begin and
 * at its end. A nested region does the same with the set that the outer region is running.
 *
 * If there are several sets, they are multiplexed, and each outermost call is the time slice of one
 * set. The two system calls enable and disable that set, and the counts come from perf's mapped
 * pages. The kernel updates a hardware event's page when the event stops, but a software event's
 * page only when it starts. A row therefore stays pending, without its software counts, until its
 * set starts again or the rows are written.
 */
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "last_error.h"
#include "regions/event_set.h"
#include "regions/thread.h"
#include "util.h"

/*
 * The rows that a thread can hold. They are written once half of them are used, but never inside a
 * region, so the other half is room for the regions nested in one call.
 */
#define ROW_CAPACITY 4096
/* One update by the kernel adds this much to a page's sequence number. */
#define PAGE_UPDATE 2

/* An event set, and what multiplexing has to remember between its time slices. */
struct set_state {
	struct region_set set;
	/* The totals when the set last stopped. The software counts lag while a row is pending. */
	struct event_group_reading stopped;
	struct region_row *pending_row; /* the row that still lacks its software counts, or NULL */
	bool stopped_valid; /* false if the latest attempt to read @stopped failed */
};

/* A region that has begun and not yet ended. */
struct call {
	char name[PCMON_REGION_MAX_NAME + 1];
	uint64_t start_ns;
	struct event_group_reading start; /* unused if the call is a time slice */
	bool counting; /* false if the counts at its start are unknown */
};

struct region_thread {
	struct region_file *file;
	struct region_rows rows;
	struct call calls[PCMON_REGION_MAX_DEPTH]; /* the open regions, outermost first */
	struct event_group_reading end; /* kept off the stack, where it could cause a page fault */
	uint64_t origin_ns;
	unsigned int depth; /* the number of open regions */
	unsigned int set_count;
	unsigned int sets_left; /* how many sets have yet to run in this rotation */
	unsigned int seed; /* for rand_r() */
	int id; /* the thread's id */
	struct set_state *current; /* the set that is running, or that ran last */
	struct set_state
		*order[PCMON_REGION_MAX_EVENTS]; /* the sets that have yet to run come first */
	struct set_state sets[];
};

/* Allocates zeroed memory and touches every page now, so that no region counts the page faults. */
static void *allocate_resident(size_t size)
{
	void *block = malloc(size);

	if (block)
		explicit_bzero(block, size);
	return block;
}

static int open_sets(struct region_thread *thread, const struct region_schedule *schedule)
{
	for (unsigned int i = 0; i < schedule->set_count; i++) {
		struct set_state *state = &thread->sets[i];
		int error = region_set_open(&state->set, schedule->events, schedule->sets[i]);

		if (error)
			return error;
		thread->order[thread->set_count++] = state;
		state->stopped_valid = true;
		if (schedule->set_count > 1)
			region_set_map(&state->set);
		else if (event_group_enable(&state->set.group))
			return pcmon_fail_errno("start the counters");
	}
	return 0;
}

int region_thread_new(const struct region_schedule *schedule, struct region_file *file,
		      uint64_t origin_ns, struct region_thread **result)
{
	struct region_thread *thread =
		allocate_resident(sizeof(*thread) + schedule->set_count * sizeof(struct set_state));
	int error;

	if (!thread)
		return pcmon_fail_memory();
	thread->file = file;
	thread->origin_ns = origin_ns;
	thread->id = (pid_t)syscall(SYS_gettid);
	thread->seed = clock_now_ns();
	thread->current = thread->sets;
	thread->rows.row_size =
		sizeof(struct region_row) + schedule->event_count * sizeof(uint64_t);
	thread->rows.data = allocate_resident(ROW_CAPACITY * thread->rows.row_size);
	error = thread->rows.data ? open_sets(thread, schedule) : pcmon_fail_memory();
	if (error)
		region_thread_free(thread, false);
	else
		*result = thread;
	return error;
}

void region_thread_free(struct region_thread *thread, bool forked)
{
	for (unsigned int i = 0; i < thread->set_count; i++)
		region_set_close(&thread->sets[i].set, forked);
	free(thread->rows.data);
	free(thread);
}

/*
 * Every set runs once in a rotation, in random order. A fixed order could match a period of the
 * program, and a set would then always see the same kind of call.
 */
static struct set_state *pick_next_set(struct region_thread *thread)
{
	unsigned int pick;
	struct set_state *state;

	if (!thread->sets_left)
		thread->sets_left = thread->set_count;
	pick = rand_r(&thread->seed) % thread->sets_left--;
	state = thread->order[pick];
	thread->order[pick] = thread->order[thread->sets_left];
	thread->order[thread->sets_left] = state;
	return state;
}

/* Reads an event's total from its page, and returns the sequence number that belongs to it. */
static uint32_t read_page(const volatile struct perf_event_mmap_page *page, uint64_t *value)
{
	uint32_t sequence;

	/* The kernel writes the page on this same CPU, so volatile reads need no barrier. */
	do {
		sequence = page->lock;
		*value = page->offset;
	} while (sequence != page->lock);
	return sequence;
}

/*
 * Gives the pending row its software counts, just after the set has been enabled. Returns false if
 * the pages were not updated exactly once, in which case they are no baseline for the new call.
 */
static bool complete_row_from_pages(struct set_state *state)
{
	bool once = true;

	for (unsigned int i = state->set.hardware_count; i < state->set.group.count; i++) {
		const struct region_set_member *member = &state->set.members[i];
		uint64_t value;
		uint32_t advance = read_page(member->page, &value) - member->sequence;

		/*
		 * A second update means that the thread was preempted after the set was enabled.
		 * The total then includes events from after the pending row's call.
		 */
		if (advance == PAGE_UPDATE)
			state->pending_row->counts[member->column] =
				value - state->stopped.values[i];
		else
			once = false;
		state->stopped.values[i] = value;
	}
	state->pending_row = NULL;
	return once;
}

static void complete_row_by_reading(struct set_state *state)
{
	struct event_group_reading now;

	state->stopped_valid = !event_group_read(&state->set.group, &now);
	if (state->stopped_valid) {
		for (unsigned int i = state->set.hardware_count; i < state->set.group.count; i++)
			state->pending_row->counts[state->set.members[i].column] =
				now.values[i] - state->stopped.values[i];
		state->stopped = now;
	}
	state->pending_row = NULL;
}

/* Enables a set. Returns whether its totals at this moment are known. */
static bool start_slice(struct set_state *state)
{
	if (event_group_enable(&state->set.group))
		return false;
	if (state->pending_row && !complete_row_from_pages(state))
		state->stopped_valid = !event_group_read(&state->set.group, &state->stopped);
	return state->stopped_valid;
}

/*
 * Reads the times and the hardware counts of a set that has just been disabled. Returns false if
 * the kernel did not update the pages, or if an event is still on a counter.
 */
static bool read_stopped_pages(struct region_set *set, struct event_group_reading *reading)
{
	for (unsigned int i = 0; i < set->group.count; i++) {
		struct region_set_member *member = &set->members[i];
		uint32_t sequence = read_page(member->page, &reading->values[i]);

		if (i < set->hardware_count &&
		    (sequence == member->sequence || member->page->index))
			return false;
		member->sequence = sequence;
	}
	reading->enabled_ns = set->members[0].page->time_enabled;
	reading->running_ns = set->members[0].page->time_running;
	return true;
}

/* False if the kernel took the set off the counters meanwhile, to run other perf events. */
static bool ran_throughout(const struct event_group_reading *start,
			   const struct event_group_reading *end)
{
	return end->running_ns != start->running_ns &&
	       end->enabled_ns - start->enabled_ns == end->running_ns - start->running_ns;
}

static void set_counts(struct region_row *row, const struct region_set *set, unsigned int count,
		       const struct event_group_reading *start,
		       const struct event_group_reading *end)
{
	for (unsigned int i = 0; i < count; i++)
		row->counts[set->members[i].column] = end->values[i] - start->values[i];
}

/* Adds the row of a call that has ended, with no counts yet. Returns NULL if there is no room. */
static struct region_row *add_row(struct region_thread *thread, const struct call *call,
				  uint64_t end_ns)
{
	struct region_row *row;

	/* Keep room for the rows of the regions that are still open. */
	if (thread->rows.count + thread->depth >= ROW_CAPACITY)
		return NULL;
	row = region_row_at(&thread->rows, thread->rows.count++);
	memcpy(row->name, call->name, sizeof(row->name));
	row->start_ns = call->start_ns - thread->origin_ns;
	row->duration_ns = end_ns - call->start_ns;
	memset(row->counts, 0xff, thread->rows.row_size - sizeof(*row)); /* REGION_NOT_COUNTED */
	return row;
}

/* Disables the current set and adds the call's row. Returns false if the row found no room. */
static bool end_slice(struct region_thread *thread, const struct call *call, uint64_t end_ns)
{
	struct set_state *state = thread->current;
	struct region_set *set = &state->set;
	struct event_group_reading *end = &thread->end;
	unsigned int ready = set->group.count; /* how many of the counts are up to date */
	struct region_row *row;
	bool stopped;

	for (unsigned int i = 0; set->mapped && i < set->hardware_count; i++)
		set->members[i].sequence = set->members[i].page->lock;
	stopped = !event_group_disable(&set->group);
	row = add_row(thread, call, end_ns);
	if (row && stopped && call->counting && set->mapped && read_stopped_pages(set, end) &&
	    ran_throughout(&state->stopped, end))
		ready = set->hardware_count;
	else
		state->stopped_valid = stopped && !event_group_read(&set->group, end);
	if (row && state->stopped_valid && call->counting && ran_throughout(&state->stopped, end))
		set_counts(row, set, ready, &state->stopped, end);
	if (ready < set->group.count)
		state->pending_row = row;
	state->stopped.enabled_ns = end->enabled_ns;
	state->stopped.running_ns = end->running_ns;
	memcpy(state->stopped.values, end->values, ready * sizeof(uint64_t));
	return row;
}

/* Like end_slice(), but for a call whose set goes on running. */
static bool end_by_reading(struct region_thread *thread, const struct call *call, uint64_t end_ns)
{
	const struct region_set *set = &thread->current->set;
	bool counted = !event_group_read(&set->group, &thread->end) && call->counting;
	struct region_row *row = add_row(thread, call, end_ns);

	if (row && counted && ran_throughout(&call->start, &thread->end))
		set_counts(row, set, set->group.count, &call->start, &thread->end);
	return row;
}

/* Whether a region at the current depth is a time slice. */
static bool switches_sets(const struct region_thread *thread)
{
	return thread->set_count > 1 && !thread->depth;
}

/* A name may have any byte, and so any UTF-8, except for ASCII's control characters. */
static const bool allowed_in_name[256] = { [' ' ... '~'] = true, [0x80 ... 0xff] = true };

/* Returns false if the name is empty, is too long or has a control character. */
static bool copy_name(struct call *call, const char *name)
{
	size_t length = 0;

	for (; length < PCMON_REGION_MAX_NAME && allowed_in_name[(unsigned char)name[length]];
	     length++)
		call->name[length] = name[length];
	call->name[length] = '\0';
	return length && !name[length];
}

int region_thread_begin(struct region_thread *thread, const char *name)
{
	struct call *call = &thread->calls[thread->depth];

	if (thread->depth == PCMON_REGION_MAX_DEPTH)
		return pcmon_fail(EOVERFLOW, "regions nest more than %d deep: is an end missing?",
				  PCMON_REGION_MAX_DEPTH);
	if (!name || !copy_name(call, name))
		return pcmon_fail(
			EINVAL, "a region's name is 1 to %d bytes long, without control characters",
			PCMON_REGION_MAX_NAME);
	if (switches_sets(thread)) {
		thread->current = pick_next_set(thread);
		call->counting = start_slice(thread->current);
	} else {
		call->counting = !event_group_read(&thread->current->set.group, &call->start);
	}
	thread->depth++;
	call->start_ns = clock_now_ns();
	return 0;
}

int region_thread_end(struct region_thread *thread)
{
	uint64_t end_ns = clock_now_ns();
	const struct call *call = &thread->calls[--thread->depth];
	bool added;

	if (switches_sets(thread))
		added = end_slice(thread, call, end_ns);
	else
		added = end_by_reading(thread, call, end_ns);
	if (!added)
		return pcmon_fail(ENOBUFS, "a row is lost: one region held more than %d others",
				  ROW_CAPACITY / 2);
	if (!thread->depth && thread->rows.count >= ROW_CAPACITY / 2)
		return region_thread_flush(thread);
	return 0;
}

bool region_thread_in_region(const struct region_thread *thread)
{
	return thread->depth;
}

int region_thread_flush(struct region_thread *thread)
{
	int error;

	for (unsigned int i = 0; i < thread->set_count; i++)
		if (thread->sets[i].pending_row)
			complete_row_by_reading(&thread->sets[i]);
	error = region_file_write(thread->file, thread->id, &thread->rows);
	thread->rows.count = 0;
	return error;
}
