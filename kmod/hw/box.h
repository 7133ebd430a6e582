/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A box is one of the uncore's monitoring units, such as an IIO stack's or a cache slice's. It has
 * up to four counters, and each counter has a control register that selects its event.
 *
 * This header has the state of a box. The sampler decides what the box is to count, and hands that
 * over as a struct pcmon_schedule. box_update.c then programs and reads the counters, and adds what
 * each has gained to its struct pcmon_hw_event. Times are in ns of CLOCK_MONOTONIC.
 */
#ifndef PCMON_BOX_H
#define PCMON_BOX_H

#include <linux/list.h>

#include "cpudb/box_probe.h"
#include "math/counts.h"
#include "math/multiplex.h"
#include "math/tracking.h"
#include "socket.h"

/* One timer call makes at most this many register accesses, since it runs with interrupts off. */
#define PCMON_CALL_ACCESSES 64

/* The most accesses that each kind of work on one box can take. */
#define PCMON_UPDATE_REREADS 2 /* of counts whose first read was slow */
#define PCMON_UPDATE_COUNT_READS (2 * PCMON_MAX_COUNTERS + PCMON_UPDATE_REREADS)
#define PCMON_UPDATE_OTHER_ACCESSES (3 * PCMON_MAX_COUNTERS + 1)
#define PCMON_UPDATE_FILTER_ACCESSES (3 * CPUDB_MAX_FILTERS)
#define PCMON_FAST_PATH_ACCESSES \
	(2 * PCMON_MAX_COUNTERS + 2) /* with a reread and the box control */
#define PCMON_FREE_RUNNING_ACCESSES 8 /* four parts, in two directions */
#define PCMON_PAIRED_READS 12 /* around each count of two tracked events, and their rereads */

#define PCMON_NAME_SIZE 24

struct pci_dev;

/**
 * struct pcmon_access - one way to reach a box's registers; both calls run on the socket's CPU
 * @read: Reads the register at an offset from the box control. The offset may be negative.
 * @write: Writes such a register.
 * @most_accesses: The most accesses that one update of a box can take this way.
 */
struct pcmon_access {
	int (*read)(const struct pcmon_box *box, int offset, unsigned int bytes, u64 *value);
	int (*write)(const struct pcmon_box *box, int offset, unsigned int bytes, u64 value);
	unsigned int most_accesses;
};

/**
 * struct pcmon_flow_reading - both kinds of counter for some parts in one direction, read together
 * @free_running: The sum of the free-running counters.
 * @programmed: The sum of what the programmed events have counted.
 * @disturbed: The sum of the times for which those events were invalid.
 * @time: When the last of the registers was read.
 * @skew: The time between the first of the reads and the last.
 */
struct pcmon_flow_reading {
	u64 free_running;
	u64 programmed;
	u64 disturbed;
	u64 time;
	u64 skew;
};

/**
 * struct pcmon_event_checks - what self_check.c knows about one event
 * @rate_bits: The event gains at most 2^rate_bits a second.
 * @altered: The control register dropped some bits of the event, so it may count something else.
 * @link_capacity: The event is a link's clock, counted to learn what the link could carry.
 * @link_traffic: The event counts only on a link that leads to another socket.
 */
struct pcmon_event_checks {
	u8 rate_bits;
	bool altered;
	bool link_capacity;
	bool link_traffic;
};

/**
 * struct pcmon_tracker - the free-running counter that can track an event; see tracked_event.h
 * @offset: Where its register is, from the box control.
 * @has_known_unit: The bytes in one of its counts are documented.
 * @unreadable: A read of it has failed.
 * @needs_few_slices: It is reliable, so the event needs only an occasional time slice. This is
 *	also read under the machine's lock.
 * @beside_peers: A detector was active when the box last got a schedule.
 * @reading: Its latest reading.
 * @ticks: All that it has gained, plus one.
 * @tracking: How well it tracks the event, and the estimates that come from it.
 */
struct pcmon_tracker {
	int offset;
	bool has_known_unit;
	bool unreadable;
	bool needs_few_slices;
	bool beside_peers;
	u64 reading;
	u64 ticks;
	struct pcmon_tracking tracking;
};

/**
 * struct pcmon_hw_event - one event on one box, shared by every subscription that wants it
 * @list: Its place in the box's list. The members up to @scheduled are under the machine's lock.
 * @control: The value of a control register that selects it.
 * @filter: What the box's filter registers must hold in the bits of @filter_mask.
 * @filter_mask: The bits of the filter that matter to it.
 * @group_id: Events with the same id, unless it is 0, are counted in the same time slices.
 * @counters: A mask of the counters that can count it.
 * @count_shift: 2^count_shift of the hardware's counts make one of its own.
 * @parts: A mask of the IIO parts that it counts. It is set only along with @direction.
 * @direction: Which way its data crosses a PCIe link, as enum cpudb_direction.
 * @users: How many series want it, for each enum pcmon_priority.
 * @detector: The event that notices its traffic. This is valid while it has on-demand users.
 * @tracker: The free-running counter that can track it, or NULL.
 * @scheduled: The box's current schedule points to it, so it must not be freed.
 * @word: What is written to the register: @control, and the owner bit where the CPU accepts one.
 *	This and the members below are used only on the socket's CPU.
 * @proven: A register has been seen to keep every bit of @word.
 * @tracked: It is multiplexed, and @tracker is read along with it.
 * @counts: All that it has counted, and for how long.
 * @checks: What the self-checks know about it.
 * @event: Its entry in the current schedule. This is kept only on a box with on-demand events.
 * @polled_count: What it had counted when on_demand.c last looked.
 * @active: For a detector: it has seen traffic, so its on-demand events need counters.
 * @active_until: For a detector: when it stops being active, unless it sees more traffic.
 * @keeps_baseline: It is the one dormant event of its parts and direction that uses @baseline.
 * @baseline: The reading with which free_running.c compares the next.
 * @excess_at: When free_running.c last found bytes on its parts and direction that no counted event
 *	explains.
 * @energy_tick: The latest energy tick for which a rate-limited subscription has asked.
 * @at_energy_tick: The totals that every rate-limited subscription gets for that tick.
 */
struct pcmon_hw_event {
	struct list_head list;
	u64 control;
	u64 filter;
	u64 filter_mask;
	u32 group_id;
	u8 counters;
	u8 count_shift;
	u8 parts;
	u8 direction;
	unsigned int users[PCMON_PRIORITIES];
	struct pcmon_hw_event *detector;
	struct pcmon_tracker *tracker;
	bool scheduled;

	u64 word;
	bool proven;
	bool tracked;
	struct pcmon_counts counts;
	struct pcmon_event_checks checks;

	const struct pcmon_sched_event *event;
	u64 polled_count;
	bool active;
	u64 active_until;
	bool keeps_baseline;
	struct pcmon_flow_reading baseline;
	u64 excess_at;

	u64 energy_tick;
	struct pcmon_totals at_energy_tick;
};

/**
 * struct pcmon_schedule - what a box counts, and on which counters
 * @mux: The event sets and their order. Its event n is @hw_events[n].
 * @foreign: A mask of the counters that were another program's when this schedule was made.
 * @tracked_count: How many of the multiplexed events have a tracker.
 * @offline: It was made while the socket was offline, so no event has a counter.
 * @has_unplaced: Some event needs a counter and got none.
 * @has_on_demand: Some event is counted on demand; see sampler/on_demand.h.
 * @uses_free_running: The free-running counters stand in for the detectors, which get no counter.
 * @polls_rarely: The free-running counters also tell whose bytes they found, so there is no hurry
 *	to look at them between samples.
 * @detectors: The detector of each event that is counted on demand, and NULL for the others.
 * @hw_events: The events.
 *
 * A schedule is never edited. When the wanted events change, a new one replaces it.
 */
struct pcmon_schedule {
	struct pcmon_multiplex mux;
	unsigned int foreign;
	unsigned int tracked_count;
	bool offline;
	bool has_unplaced;
	bool has_on_demand;
	bool uses_free_running;
	bool polls_rarely;
	struct pcmon_hw_event **detectors;
	struct pcmon_hw_event *hw_events[];
};

/**
 * struct pcmon_counter - one hardware counter, as the module last saw it
 * @hw_event: The event that it counts for us, or NULL.
 * @control: What we wrote to its control register, or 0 if the counter is not ours.
 * @vanished: Our control, if the register has since read as 0. That may have been a failed read,
 *	so the counter is ours again if the value comes back.
 * @count: The latest reading.
 * @ticks: The ticks of the event's tracker at that reading, or 0 if that was not read.
 * @read_at: The time of that reading.
 * @invalid: Why the counts since that reading must be discarded, or PCMON_REASON_NONE.
 */
struct pcmon_counter {
	struct pcmon_hw_event *hw_event;
	u64 control;
	u64 vanished;
	u64 count;
	u64 ticks;
	u64 read_at;
	enum pcmon_reason invalid;
};

/**
 * struct pcmon_box_checks - what has been measured about a box, where no table can be trusted
 * @due: The first sample from this time on also checks that the box is running.
 * @tested_at: When its clock was last tested.
 * @rate_bits: The highest rate_bits of the events in its schedule.
 * @in_doubt: No counter moves and the clock stands still, so the box may be frozen.
 * @clock_was_still: The clock stood still in the latest test.
 * @counted_since_test: Some counter has moved since that test.
 * @clock_has_run: The clock has run in some test.
 * @clock_is_dead: The clock stands still even while the box counts, so it proves nothing.
 * @still_after_reset: The clock stood still after the latest reset had unfrozen the box.
 * @freeze_bit_was_set: The freeze bit read as set in the latest check.
 * @freeze_bit_is_false: The box runs although that bit reads as set.
 * @takes_writes: A control register has kept what was written to it.
 * @filter_proven: A mask of the filter bits that have read back as set.
 * @filter_dropped: A mask of the filter bits that were set and have never read back so.
 * @link_unused: The box is a link's, and nothing has yet shown that it leads to another socket.
 * @last_count: For a counter that never rests, such as energy: its latest reading.
 * @advanced_at: When that counter was last seen to advance.
 */
struct pcmon_box_checks {
	u64 due;
	u64 tested_at;
	u8 rate_bits;

	bool in_doubt;
	bool clock_was_still;
	bool counted_since_test;
	bool clock_has_run;
	bool clock_is_dead;
	bool still_after_reset;
	bool freeze_bit_was_set;
	bool freeze_bit_is_false;

	bool takes_writes;
	u64 filter_proven;
	u64 filter_dropped;

	bool link_unused;

	u64 last_count;
	u64 advanced_at;
};

/**
 * struct pcmon_box - one monitoring unit of a socket
 * @list: Its place in the socket's list. The members up to @second_bank are set by the probe.
 * @socket: Its socket.
 * @type: The table that describes boxes of its kind.
 * @access: How its registers are reached.
 * @layout: Where its registers are. This is the type's layout, unless the probe found another.
 * @index: Its number among the socket's boxes of that type.
 * @address: Its box control: an MSR's number, or an offset in @function or @mapping.
 * @function: The PCI function that has its registers, or NULL. The box holds a reference.
 * @mapping: Its registers in MMIO, or NULL.
 * @name: Its name for users.
 * @guessed: The probe is not sure that it exists, and drops it if it does not answer.
 * @may_be_absent: Some CPUs of this model lack it. If it never answers, the sums over its type are
 *	marked as disturbed, and not made unavailable.
 * @missing: It is a placeholder for boxes that were not found. Every access to it fails.
 * @never_zero: Its counters run free and have long started, so a reading of 0 is a failed read.
 * @free_running: For an IIO box, its free-running counters.
 * @second_bank: The box that stands for its second bank of counters, or NULL; see struct cpudb_bank.
 * @superseded: It is a placeholder whose socket has since been probed, and has no node. The members
 *	up to @needs_schedule are under the machine's lock.
 * @hw_events: The list of the events that subscriptions want on it.
 * @next_schedule: The schedule that is about to be installed, or NULL if it is to have none.
 * @prepared: @next_schedule is valid.
 * @needs_schedule: Its schedule is out of date. The socket's CPU may set this without the lock.
 * @schedule: What it counts now, or NULL. This and the members below change only on the socket's CPU.
 * @scheduled: Its place in the socket's list of boxes that have a schedule.
 * @counters: The state of each counter.
 * @foreign: A mask of the counters that another program has.
 * @filter_written: A mask of the filter bits that we have set.
 * @sampled_at: When it was last read for a sample. Readers with one deadline share that reading.
 * @contended_until: Another program has disturbed it, so it is read more often until this time.
 *	This is 0 otherwise.
 * @fast_counters: The numbers of the counters that the fast path reads.
 * @fast_counter_count: How many those are, or 0 if the box cannot take the fast path.
 * @accesses_used_up: The latest sample left no room in its timer call for further reads.
 * @checks: What the self-checks have found.
 * @poll_at: When its detectors are next looked at.
 * @detector_slice: The current length of a detector's time slice.
 * @credited_at: The @sampled_at for which its dormant events were last brought up to date.
 * @free_running_tracked: Its free-running counters have been seen to follow a programmed one.
 * @free_running_disagreed: They have differed from the programmed ones, and are no longer used.
 */
struct pcmon_box {
	struct list_head list;
	struct pcmon_socket *socket;
	const struct cpudb_box_type *type;
	const struct pcmon_access *access;
	struct cpudb_layout layout;
	unsigned int index;
	u64 address;
	struct pci_dev *function;
	void __iomem *mapping;
	char name[PCMON_NAME_SIZE];
	bool guessed;
	bool may_be_absent;
	bool missing;
	bool never_zero;
	const struct cpudb_free_running *free_running;
	struct pcmon_box *second_bank;

	bool superseded;
	struct list_head hw_events;
	struct pcmon_schedule *next_schedule;
	bool prepared;
	bool needs_schedule;

	struct pcmon_schedule *schedule;
	struct list_head scheduled;
	struct pcmon_counter counters[PCMON_MAX_COUNTERS];
	unsigned int foreign;
	u64 filter_written;
	u64 sampled_at;
	u64 contended_until;
	u8 fast_counters[PCMON_MAX_COUNTERS];
	u8 fast_counter_count;
	bool accesses_used_up;
	struct pcmon_box_checks checks;

	u64 poll_at;
	u64 detector_slice;
	u64 credited_at;
	bool free_running_tracked;
	bool free_running_disagreed;
};

#define pcmon_for_each_box(box, socket) list_for_each_entry(box, &(socket)->boxes, list)
#define pcmon_for_each_scheduled_box(box, socket) \
	list_for_each_entry(box, &(socket)->scheduled_boxes, scheduled)

/* Whether event n is counted on demand and has no traffic, and so is on no counter. */
static inline bool pcmon_schedule_is_dormant(const struct pcmon_schedule *schedule, unsigned int n)
{
	return schedule->detectors[n] && schedule->mux.events[n].outcome == PCMON_DORMANT;
}

static inline bool pcmon_box_is_stack(const struct pcmon_box *box)
{
	return box->type->scope == PCMON_SCOPE_STACK;
}

/* Returns the box, or its second bank if that is what counts the event. */
static inline struct pcmon_box *pcmon_box_bank_for(struct pcmon_box *box,
						   const struct cpudb_event *event)
{
	return box->second_bank && cpudb_is_on_second_bank(box->type, event) ? box->second_bank :
									       box;
}

static inline bool pcmon_box_rotates(const struct pcmon_box *box)
{
	return box->schedule && pcmon_multiplex_rotates(&box->schedule->mux);
}

/* Whether the event's totals come from its free-running counter at the moment. */
static inline bool pcmon_hw_event_is_estimated(const struct pcmon_hw_event *hw_event)
{
	return hw_event->tracked &&
	       pcmon_tracking_is_estimating(&hw_event->tracker->tracking, &hw_event->counts);
}

static inline bool pcmon_box_can_omit_detectors(const struct pcmon_box *box)
{
	return box->free_running && box->free_running->replace_detectors;
}

/* The most register accesses that the next sample of this box can take. */
static inline unsigned int pcmon_box_most_accesses(const struct pcmon_box *box)
{
	unsigned int accesses = box->access->most_accesses;

	/* If the fast path fails, a full update follows it. */
	if (box->fast_counter_count)
		return accesses + PCMON_FAST_PATH_ACCESSES;
	if (pcmon_box_can_omit_detectors(box))
		accesses += PCMON_FREE_RUNNING_ACCESSES;
	if (box->schedule && box->schedule->tracked_count)
		accesses += box->schedule->tracked_count + PCMON_PAIRED_READS;
	if (box->layout.filters[0])
		accesses += PCMON_UPDATE_FILTER_ACCESSES;
	return accesses;
}

/* These may be called in any context. */
const struct pcmon_sched_event *pcmon_schedule_find(const struct pcmon_schedule *schedule,
						    const struct pcmon_hw_event *hw_event);
void pcmon_box_request_schedule(struct pcmon_box *box);

/* These run on the socket's CPU, and touch no register. */
void pcmon_box_scale(struct pcmon_box *box);
void pcmon_box_end_rotation(struct pcmon_box *box);
void pcmon_box_invalidate(struct pcmon_box *box, enum pcmon_reason reason);
void pcmon_hw_event_stop_estimates(struct pcmon_hw_event *hw_event);
void pcmon_hw_event_mark_disturbed(struct pcmon_hw_event *hw_event, u64 now,
				   enum pcmon_reason reason);

#endif
