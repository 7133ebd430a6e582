// SPDX-License-Identifier: GPL-2.0-only
/* Decides in which groups pcm-raw prints its events, and in which it counts them. */
#include "cpudb/cpudb.h"
#include "pcm_raw_groups.h"
#include "perf/group.h"
#include "perf/pmu.h"
#include "util/files.h"
#include "util/memory.h"

#define CYCLES_CONFIG 0x3c
/* Retired branches, which every general-purpose counter can count, and no fixed one. */
#define BRANCHES_CONFIG 0xc4

struct core_counters core_counters_here(void)
{
	struct perf_event_attr attr = { .config = BRANCHES_CONFIG };
	struct core_counters core = { 0 };
	struct cpus cpus = { 0 };
	char line[8];

	if (!cpus_read(&cpus, SYSFS_DEVICES) && cpus.count &&
	    !perf_pmu_type(SYSFS_DEVICES, cpus.items[0].pmu, &attr.type)) {
		struct event_group group = { .cpu = (int)cpus.items[0].number };

		while (event_group_add(&group, &attr) >= 0)
			core.general++;
		event_group_close(&group);
	}
	cpus_release(&cpus);
	core.watchdog = read_sysfs_line("/proc/sys/kernel", "nmi_watchdog", line, sizeof(line)) &&
			*line != '0';
	return core;
}

/* For PCM, the events of all -e flags are one group, and so are those of a file without a ';'. */
static int compare_written_groups(const struct pcm_event *a, const struct pcm_event *b)
{
	if (a->choice->file != b->choice->file)
		return a->choice->file < b->choice->file ? -1 : 1;
	return (int)a->group - (int)b->group;
}

int pcm_event_compare_groups(const struct pcm_event *a, const struct pcm_event *b)
{
	return compare_written_groups(a, b) ?: (int)a->part - (int)b->part;
}

static const struct unit *unit_of(const struct pcm_event *event)
{
	return event->choice->events[0].unit;
}

static unsigned int counter_count(const struct unit *unit, const struct core_counters *core)
{
	const struct cpudb_box_type *type = unit->type;

	if (!type)
		return core->general;
	if (!type->second_bank || cpudb_has_fixed_counter(type))
		return type->layout.counters;
	return type->layout.counters + type->second_bank->layout.counters;
}

static bool is_general(const struct event *event)
{
	return !event->fixed && event->source != SOURCE_SOFTWARE;
}

/* As in PCM, a file's event that finds its unit full starts a new part, for all units. */
static void choose_part(struct pcm_event *events, size_t index, const struct core_counters *core)
{
	struct pcm_event *event = &events[index];
	unsigned int taken = 0, counters = counter_count(unit_of(event), core);

	for (const struct pcm_event *earlier = events; earlier < event; earlier++) {
		if (compare_written_groups(earlier, event))
			continue;
		if (earlier->part != event->part)
			taken = 0;
		event->part = earlier->part;
		taken += unit_of(earlier) == unit_of(event) && is_general(earlier->choice->events);
	}
	if (event->choice->file && is_general(event->choice->events) && counters &&
	    taken >= counters)
		event->part++;
}

/* Returns the counters that can count a box's event. A second bank's come after the first's. */
static unsigned int usable_counters(const struct event *event)
{
	const struct cpudb_box_type *type = event->unit->type;
	const struct cpudb_event wanted = { .config = event->config, .counters = event->counters };

	return cpudb_event_counters(type, &wanted)
	       << (cpudb_is_on_second_bank(type, &wanted) ? type->layout.counters : 0);
}

/* Returns how many of the choice's events need one of the general-purpose counters in @among. */
static unsigned int demand(const struct choice *choice, unsigned int among,
			   const struct core_counters *core)
{
	const struct event *event = choice->events;
	unsigned int count = 0;

	if (choice->why_uncounted)
		return 0;
	if (!event->unit->type)
		return is_general(event) || (core->watchdog && event->source == SOURCE_RAW &&
					     (event->config & CODE_BITS) == CYCLES_CONFIG);
	for (; event < choice->events + choice->event_count; event++)
		count += !event->fixed && !(usable_counters(event) & ~among);
	return count;
}

/*
 * Whether @event can join the earlier events of its unit that have its choice's group. They all
 * find a counter if no set of counters is wanted by more events than it has counters.
 */
static bool fits(const struct pcm_event *events, const struct pcm_event *event,
		 const struct core_counters *core)
{
	const unsigned int all = (1U << counter_count(unit_of(event), core)) - 1;

	for (unsigned int among = unit_of(event)->type ? 1 : all; among && among <= all; among++) {
		unsigned int wanted = 0;

		for (const struct pcm_event *other = events; other <= event; other++) {
			if (unit_of(other) != unit_of(event) ||
			    other->choice->group != event->choice->group)
				continue;
			if (other != event && !other->choice->why_uncounted &&
			    !choices_agree(other->choice, event->choice))
				return false;
			wanted += demand(other->choice, among, core);
		}
		if (wanted > (unsigned int)__builtin_popcount(among))
			return false;
	}
	return true;
}

/* Different units are counted independently, so each numbers its groups from 1. */
static void choose_counted_group(struct pcm_event *events, size_t index,
				 const struct core_counters *core)
{
	const struct pcm_event *event = &events[index], *latest = NULL;

	for (const struct pcm_event *earlier = events; earlier < event; earlier++)
		if (earlier->group && unit_of(earlier) == unit_of(event))
			latest = earlier;
	event->choice->group = latest ? latest->choice->group : 1;
	if (latest && (pcm_event_compare_groups(latest, event) || !fits(events, event, core)))
		event->choice->group++;
}

struct pcm_event *pcm_raw_split_groups(struct event_selection *selection,
				       const struct core_counters *core)
{
	struct pcm_event *events = allocate(selection->count, sizeof(*events));

	for (size_t i = 0; i < selection->count; i++) {
		events[i].choice = &selection->choices[i];
		events[i].group = selection->choices[i].group;
		choose_part(events, i, core);
		if (events[i].group)
			choose_counted_group(events, i, core);
	}
	return events;
}
