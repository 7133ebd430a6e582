// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 * A call costs two system calls. With one group, and in a nested region, they are two read()s.
 *
 * With several groups, they start and stop the group whose turn it is, and the counts come from
 * perf's mapped pages. The kernel updates a hardware event's page when it stops, but a software
 * event's only when it starts. So a row's software counts are owed until the group's next turn.
 */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "region.h"

/* Rows are written at half of this. The other half is for nested regions. */
#define ROW_CAPACITY 4096
#define PAGE_UPDATE 2 /* what one adds to a page's sequence number */

struct turn {
	struct region_group group;
	struct region_reading stopped; /* its software counts are out of date while a row is owed */
	struct region_row *owed;
	bool known; /* whether @stopped can be trusted */
};

struct call {
	char name[PCMON_REGION_MAX_NAME + 1];
	uint64_t start_ns;
	struct region_reading start;
	bool counting;
};

struct region_meter {
	struct region_file *file;
	struct region_rows rows;
	struct call calls[PCMON_REGION_MAX_DEPTH];
	struct region_reading end;
	uint64_t origin_ns;
	unsigned int depth, turn_count, turns_left, seed;
	int thread;
	struct turn *current, *order[PCMON_REGION_MAX_EVENTS];
	struct turn turns[];
};

/* Zeroed by writing, so that no region takes its page faults. */
static void *allocate_resident(size_t size)
{
	void *block = malloc(size);

	if (block)
		explicit_bzero(block, size);
	return block;
}

static int open_turns(struct region_meter *meter, const struct region_plan *plan)
{
	for (unsigned int i = 0; i < plan->group_count; i++) {
		struct turn *turn = &meter->turns[i];
		int error = region_group_open(&turn->group, plan, plan->groups[i]);

		if (error)
			return error;
		meter->order[meter->turn_count++] = turn;
		turn->known = true;
		if (plan->group_count > 1)
			region_group_map(&turn->group);
		else if (!region_group_switch(&turn->group, true))
			return pcmon_fail_errno("start the counters");
	}
	return 0;
}

int region_meter_new(const struct region_plan *plan, struct region_file *file, uint64_t origin_ns,
		     struct region_meter **result)
{
	struct region_meter *meter =
		allocate_resident(sizeof(*meter) + plan->group_count * sizeof(struct turn));
	int error;

	if (!meter)
		return pcmon_fail_memory();
	meter->file = file;
	meter->origin_ns = origin_ns;
	meter->thread = gettid();
	meter->seed = clock_now_ns();
	meter->current = meter->turns;
	meter->rows.row_size = sizeof(struct region_row) + plan->event_count * sizeof(uint64_t);
	meter->rows.data = allocate_resident(ROW_CAPACITY * meter->rows.row_size);
	error = meter->rows.data ? open_turns(meter, plan) : pcmon_fail_memory();
	if (error)
		region_meter_free(meter, false);
	else
		*result = meter;
	return error;
}

void region_meter_free(struct region_meter *meter, bool forked)
{
	for (unsigned int i = 0; i < meter->turn_count; i++)
		region_group_close(&meter->turns[i].group, forked);
	free(meter->rows.data);
	free(meter);
}

/* Each group once a round, shuffled: a fixed order could lock onto the program's own period. */
static struct turn *draw_turn(struct region_meter *meter)
{
	unsigned int pick;
	struct turn *turn;

	if (!meter->turns_left)
		meter->turns_left = meter->turn_count;
	pick = rand_r(&meter->seed) % meter->turns_left--;
	turn = meter->order[pick];
	meter->order[pick] = meter->order[meter->turns_left];
	meter->order[meter->turns_left] = turn;
	return turn;
}

/* Returns the sequence number that goes with @value. */
static uint32_t read_page(const volatile struct perf_event_mmap_page *page, uint64_t *value)
{
	uint32_t sequence;

	/* The writer is the kernel on this very CPU, so volatile is ordering enough. */
	do {
		sequence = page->lock;
		*value = page->offset;
	} while (sequence != page->lock);
	return sequence;
}

/* Returns whether the group started just once, and so all its counts at the same moment. */
static bool collect_owed_from_pages(struct turn *turn)
{
	bool once = true;

	for (unsigned int i = turn->group.hardware_count; i < turn->group.count; i++) {
		const struct region_member *member = &turn->group.members[i];
		uint64_t value;
		uint32_t advance = read_page(member->page, &value) - member->seen;

		/* After two updates it includes a preemption that came after the row's call. */
		if (advance == PAGE_UPDATE)
			turn->owed->counts[member->column] = value - turn->stopped.values[i];
		else
			once = false;
		turn->stopped.values[i] = value;
	}
	turn->owed = NULL;
	return once;
}

static void collect_owed_by_reading(struct turn *turn)
{
	struct region_reading now;

	turn->known = region_group_read(&turn->group, &now);
	if (turn->known) {
		for (unsigned int i = turn->group.hardware_count; i < turn->group.count; i++)
			turn->owed->counts[turn->group.members[i].column] =
				now.values[i] - turn->stopped.values[i];
		turn->stopped = now;
	}
	turn->owed = NULL;
}

static bool start_turn(struct turn *turn)
{
	if (!region_group_switch(&turn->group, true))
		return false;
	if (turn->owed && !collect_owed_from_pages(turn))
		turn->known = region_group_read(&turn->group, &turn->stopped);
	return turn->known;
}

/* Gives the times and the hardware counts, if stopping the group has updated their pages. */
static bool read_stopped_pages(struct region_group *group, struct region_reading *reading)
{
	for (unsigned int i = 0; i < group->count; i++) {
		struct region_member *member = &group->members[i];
		uint32_t sequence = read_page(member->page, &reading->values[i]);

		if (i < group->hardware_count && (sequence == member->seen || member->page->index))
			return false;
		member->seen = sequence;
	}
	reading->enabled_ns = group->members[0].page->time_enabled;
	reading->running_ns = group->members[0].page->time_running;
	return true;
}

static bool ran_throughout(const struct region_reading *start, const struct region_reading *end)
{
	return end->running_ns != start->running_ns &&
	       end->enabled_ns - start->enabled_ns == end->running_ns - start->running_ns;
}

static void set_counts(struct region_row *row, const struct region_group *group, unsigned int count,
		       const struct region_reading *start, const struct region_reading *end)
{
	for (unsigned int i = 0; i < count; i++)
		row->counts[group->members[i].column] = end->values[i] - start->values[i];
}

/* NULL if there is no room. */
static struct region_row *add_row(struct region_meter *meter, const struct call *call,
				  uint64_t end_ns)
{
	struct region_row *row;

	/* Keeps room for the regions that are still open. */
	if (meter->rows.count + meter->depth >= ROW_CAPACITY)
		return NULL;
	row = region_row_at(&meter->rows, meter->rows.count++);
	memcpy(row->name, call->name, sizeof(row->name));
	row->start_ns = call->start_ns - meter->origin_ns;
	row->duration_ns = end_ns - call->start_ns;
	memset(row->counts, 0xff, meter->rows.row_size - sizeof(*row)); /* REGION_NOT_COUNTED */
	return row;
}

static bool end_turn(struct region_meter *meter, const struct call *call, uint64_t end_ns)
{
	struct turn *turn = meter->current;
	struct region_group *group = &turn->group;
	struct region_reading *end = &meter->end;
	unsigned int ready = group->count;
	struct region_row *row;
	bool stopped;

	for (unsigned int i = 0; group->mapped && i < group->hardware_count; i++)
		group->members[i].seen = group->members[i].page->lock;
	stopped = region_group_switch(group, false);
	row = add_row(meter, call, end_ns);
	if (row && stopped && call->counting && group->mapped && read_stopped_pages(group, end) &&
	    ran_throughout(&turn->stopped, end))
		ready = group->hardware_count;
	else
		turn->known = stopped && region_group_read(group, end);
	if (row && turn->known && call->counting && ran_throughout(&turn->stopped, end))
		set_counts(row, group, ready, &turn->stopped, end);
	if (ready < group->count)
		turn->owed = row;
	turn->stopped.enabled_ns = end->enabled_ns;
	turn->stopped.running_ns = end->running_ns;
	memcpy(turn->stopped.values, end->values, ready * sizeof(uint64_t));
	return row;
}

static bool end_by_reading(struct region_meter *meter, const struct call *call, uint64_t end_ns)
{
	const struct region_group *group = &meter->current->group;
	bool counted = region_group_read(group, &meter->end) && call->counting;
	struct region_row *row = add_row(meter, call, end_ns);

	if (row && counted && ran_throughout(&call->start, &meter->end))
		set_counts(row, group, group->count, &call->start, &meter->end);
	return row;
}

static bool takes_a_turn(const struct region_meter *meter)
{
	return meter->turn_count > 1 && !meter->depth;
}

static bool copy_name(struct call *call, const char *name)
{
	size_t length = 0;

	for (; length < PCMON_REGION_MAX_NAME && name[length] >= ' ' && name[length] <= '~';
	     length++)
		call->name[length] = name[length];
	call->name[length] = '\0';
	return length && !name[length];
}

int region_meter_begin(struct region_meter *meter, const char *name)
{
	struct call *call = &meter->calls[meter->depth];

	if (meter->depth == PCMON_REGION_MAX_DEPTH)
		return pcmon_fail(EOVERFLOW, "regions nest more than %d deep: is an end missing?",
				  PCMON_REGION_MAX_DEPTH);
	if (!name || !copy_name(call, name))
		return pcmon_fail(EINVAL, "a region's name is 1 to %d printable ASCII characters",
				  PCMON_REGION_MAX_NAME);
	if (takes_a_turn(meter)) {
		meter->current = draw_turn(meter);
		call->counting = start_turn(meter->current);
	} else {
		call->counting = region_group_read(&meter->current->group, &call->start);
	}
	meter->depth++;
	call->start_ns = clock_now_ns();
	return 0;
}

int region_meter_end(struct region_meter *meter)
{
	uint64_t end_ns = clock_now_ns();
	const struct call *call = &meter->calls[--meter->depth];

	if (!(takes_a_turn(meter) ? end_turn : end_by_reading)(meter, call, end_ns))
		return pcmon_fail(ENOBUFS, "a row is lost: one region held more than %d others",
				  ROW_CAPACITY / 2);
	if (!meter->depth && meter->rows.count >= ROW_CAPACITY / 2)
		return region_meter_flush(meter);
	return 0;
}

bool region_meter_busy(const struct region_meter *meter)
{
	return meter->depth;
}

int region_meter_flush(struct region_meter *meter)
{
	int error;

	for (unsigned int i = 0; i < meter->turn_count; i++)
		if (meter->turns[i].owed)
			collect_owed_by_reading(&meter->turns[i]);
	error = region_file_write(meter->file, meter->thread, &meter->rows);
	meter->rows.count = 0;
	return error;
}
