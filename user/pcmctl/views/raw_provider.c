// SPDX-License-Identifier: GPL-2.0-only
/*
 * The provider of the raw view, which counts its core events through perf. Each CPU has one perf
 * group for each of the user's groups, and one for each event that is in no group.
 */
#include <errno.h>
#include <unistd.h>

#include "cpu_rows.h"
#include "host/percpu_group.h"
#include "model/filter.h"
#include "perf/pmu.h"
#include "raw.h"
#include "util/memory.h"
#include "util/message.h"

/* One event on one CPU. */
struct counter {
	const struct cpu *cpu;
	size_t choice, group, position;
	struct row *row;
	int field; /* its field's index, or -1 if --metrics leaves it out */
};

struct counting {
	const struct raw_view *raw;
	struct cpu_rows rows;
	struct process process;
	struct percpu_group *groups;
	size_t group_count;
	struct counter *counters; /* sorted by CPU */
	size_t counter_count;
};

/*
 * Refuses an event that uses a field which this PMU lacks. The kernel would silently drop those
 * bits, and count a different event.
 */
static int check_fields(const struct choice *choice, const struct event *event, const char *pmu)
{
	static const struct {
		const char *field, *format;
		uint64_t probe;
	} optional[] = {
		{ .field = "any", .format = "any", .probe = 1 },
		{ .field = "in_tx", .format = "in_tx", .probe = 1 },
		{ .field = "in_tx_cp", .format = "in_tx_cp", .probe = 1 },
		{ .field = "eq", .format = "eq", .probe = 1 },
		{ .field = "umask_ext", .format = "umask", .probe = 0x100 },
	};
	struct perf_event_attr scratch = { 0 };

	for (size_t i = 0; i < ARRAY_SIZE(optional); i++)
		if ((event->config & unit_field(&core_unit, optional[i].field)->mask) &&
		    perf_pmu_set_field(SYSFS_DEVICES, pmu, optional[i].format, optional[i].probe,
				       &scratch))
			return fail("%s: this CPU or this kernel does not have its field '%s'",
				    choice->label, optional[i].field);
	return 0;
}

/* A core without that fixed counter would take the code of slots, and count nothing. */
static int check_slots(const struct choice *choice, const struct event *event, const char *pmu)
{
	char *path;
	int lacking;

	if (!event->named || event->config != SLOTS_CONFIG)
		return 0;
	path = format_string(SYSFS_DEVICES "/%s/events/slots", pmu);
	lacking = access(path, F_OK);
	free(path);
	return lacking ? fail("%s: this CPU has no fixed counter of slots", choice->label) : 0;
}

/* Sets the type of @attr, and checks that @cpu can count the event. Returns an exit status. */
static int choose_pmu(const struct choice *choice, const struct event *event, const struct cpu *cpu,
		      struct perf_event_attr *attr)
{
	if (event->source == SOURCE_SOFTWARE) {
		attr->type = PERF_TYPE_SOFTWARE;
		return 0;
	}
	if (perf_pmu_type(SYSFS_DEVICES, cpu->pmu, &attr->type))
		return fail("%s: " NO_CORE_PMU, choice->label);
	if (event->source == SOURCE_RAW)
		return check_fields(choice, event, cpu->pmu) ?:
							       check_slots(choice, event, cpu->pmu);
	/* On a hybrid CPU, the upper half of a generic event names the PMU. */
	if (cpu->kind != CORE_UNIFORM)
		attr->config |= (uint64_t)attr->type << 32;
	attr->type = event->source == SOURCE_CACHE ? PERF_TYPE_HW_CACHE : PERF_TYPE_HARDWARE;
	return 0;
}

/* Returns the choice's event for this kind of core, or NULL if it has none. */
static const struct event *event_for(const struct choice *choice, const struct cpu *cpu)
{
	for (size_t i = 0; i < choice->event_count; i++) {
		const struct event *event = &choice->events[i];

		if (event->unit == &core_unit && (!event->pmu || strcmp(event->pmu, cpu->pmu) == 0))
			return event;
	}
	return NULL;
}

static struct percpu_group *start_group(struct counting *counting, const struct cpu *cpu)
{
	counting->groups[counting->group_count].kernel.cpu = (int)cpu->number;
	return &counting->groups[counting->group_count++];
}

/*
 * Returns the perf group for a choice, and starts a new one if necessary. The choices of a group
 * are consecutive, so only the latest perf group can be the right one.
 */
static struct percpu_group *group_for(struct counting *counting, const struct cpu *cpu,
				      size_t choice)
{
	const struct choice *choices = counting->raw->selection->choices;
	const struct counter *last =
		counting->counter_count ? &counting->counters[counting->counter_count - 1] : NULL;

	if (!last || last->cpu != cpu || !choices[choice].group ||
	    choices[last->choice].group != choices[choice].group)
		return start_group(counting, cpu);
	return &counting->groups[counting->group_count - 1];
}

/* Opens a choice's event in the latest perf group, and sets its @position there. */
static int open_event(struct counting *counting, const struct cpu *cpu, const struct choice *choice,
		      const struct event *event, size_t *position)
{
	struct percpu_group *group = &counting->groups[counting->group_count - 1];
	struct perf_event_attr attr = {
		.config = event->config,
		.config1 = event->filter,
		.exclude_user = !event->user,
		.exclude_kernel = !event->kernel,
	};
	const struct percpu_event *member;

	if (choose_pmu(choice, event, cpu, &attr))
		return EXIT_FAILURE;
	*position = percpu_group_add(group, &attr);
	/* Only the kernel knows which of a core's counters an event can use. */
	if (counting->raw->selection->like_pcm && *position && group->members[*position].error) {
		group = start_group(counting, cpu);
		*position = percpu_group_add(group, &attr);
	}
	member = &group->members[*position];
	if (event->source != SOURCE_RAW && member->error == ENOENT)
		return fail("%s: the kernel has no such event for this CPU", choice->label);
	if (member->why_not && member->error != ENODEV)
		return fail("%s: %s", choice->label, member->why_not);
	return 0;
}

static int open_counter(struct counting *counting, const struct cpu *cpu, size_t index,
			const struct event *event)
{
	const struct choice *choice = &counting->raw->selection->choices[index];
	struct percpu_group *group = group_for(counting, cpu, index);
	size_t position;

	if (choice->why_uncounted)
		position = percpu_group_add_missing(group, choice->why_uncounted);
	else if (open_event(counting, cpu, choice, event, &position))
		return EXIT_FAILURE;
	counting->counters[counting->counter_count++] = (struct counter){
		.cpu = cpu,
		.choice = index,
		.group = counting->group_count - 1,
		.position = position,
	};
	return 0;
}

/* Refuses a core event that could not be opened on any CPU. */
static int check_counted(const struct counting *counting)
{
	const struct event_selection *selection = counting->raw->selection;

	for (size_t i = 0; i < selection->count; i++) {
		bool counted = selection->choices[i].events[0].unit != &core_unit;

		for (size_t c = 0; c < counting->counter_count && !counted; c++)
			counted = counting->counters[c].choice == i;
		if (!counted)
			return fail(
				"%s: none of the chosen sockets has an online CPU that counts it",
				selection->choices[i].label);
	}
	return 0;
}

static int limit_to_process(struct counting *counting, pid_t pid)
{
	int status = process_find(&counting->process, pid), error = 0;

	for (size_t i = 0; !status && !error && i < counting->group_count; i++)
		error = percpu_group_limit_to(&counting->groups[i], &counting->process);
	if (!error)
		return status;
	return fail("cannot count the %zu threads of process %d: %s",
		    counting->process.thread_count, pid, perf_error_reason(error));
}

static int open_counters(struct counting *counting, const struct filter *filter)
{
	const struct event_selection *selection = counting->raw->selection;
	int status = cpu_rows_open(&counting->rows);
	size_t most = counting->rows.cpus.count * selection->count;

	counting->groups = allocate(most, sizeof(*counting->groups));
	counting->counters = allocate(most, sizeof(*counting->counters));
	for (size_t i = 0; i < most && !status; i++) {
		const struct cpu *cpu = &counting->rows.cpus.items[i / selection->count];
		const struct event *event =
			event_for(&selection->choices[i % selection->count], cpu);

		if (event && filter_has_socket(filter, cpu->socket))
			status = open_counter(counting, cpu, i % selection->count, event);
	}
	if (!status)
		status = check_counted(counting);
	if (!status && filter->process)
		status = limit_to_process(counting, filter->process);
	return status;
}

static void close_provider(void *state)
{
	struct counting *counting = state;

	for (size_t i = 0; i < counting->group_count; i++)
		percpu_group_close(&counting->groups[i]);
	free(counting->groups);
	free(counting->counters);
	process_release(&counting->process);
	cpu_rows_release(&counting->rows);
	free(counting);
}

static int open_provider(const struct view *view, const struct filter *filter, void **state)
{
	struct counting *counting = allocate(1, sizeof(*counting));
	int status;

	counting->raw = (const struct raw_view *)view;
	status = open_counters(counting, filter);
	if (status)
		close_provider(counting);
	else
		*state = counting;
	return status;
}

static void start(void *state)
{
	struct counting *counting = state;

	for (size_t i = 0; i < counting->group_count; i++)
		percpu_group_start(&counting->groups[i]);
	cpu_rows_start(&counting->rows);
}

static void lay_out(void *state, struct frame *frame)
{
	struct counting *counting = state;

	for (size_t i = 0; i < counting->counter_count; i++) {
		struct counter *counter = &counting->counters[i];

		counter->row = i && counter[-1].cpu == counter->cpu ? counter[-1].row :
								      cpu_row(frame, counter->cpu);
		counter->field = frame_find_field(
			frame, counting->raw->selection->choices[counter->choice].name);
		for (struct row *row = counter->row; row && counter->field >= 0; row = row->parent)
			cell_enable(&row->cells[counter->field]);
	}
}

static int sample(void *state)
{
	struct counting *counting = state;

	for (size_t i = 0; i < counting->group_count; i++)
		percpu_group_read(&counting->groups[i]);
	if (counting->group_count)
		cpu_rows_sample(&counting->rows);
	return 0;
}

static void fill(void *state, struct frame *frame)
{
	struct counting *counting = state;

	for (size_t i = 0; i < counting->counter_count; i++) {
		const struct counter *counter = &counting->counters[i];

		if (counter->field < 0)
			continue;
		percpu_group_value(&counting->groups[counter->group], counter->position,
				   frame->totals, &counter->row->cells[counter->field].value);
		cpu_rows_add_up(&counting->rows, frame, counter->cpu, counter->row, counter->field);
	}
}

const struct provider raw_provider = {
	.open = open_provider,
	.start = start,
	.lay_out = lay_out,
	.sample = sample,
	.fill = fill,
	.close = close_provider,
};
