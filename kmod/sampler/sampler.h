/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A sampler is one socket's timer, with the jobs that the timer runs.
 *
 * The timer is pinned to the socket's CPU, and is set for the next job that is due. Without a job
 * there is no timer. Each subscription adds a job that collects its samples, and perhaps one that
 * tracks peaks. The sampler's own jobs are in box_job.c. The timer takes no lock and allocates
 * nothing; hw/socket.h explains why that is safe. Times are in ns.
 */
#ifndef PCMON_SAMPLER_H
#define PCMON_SAMPLER_H

#include <linux/hrtimer.h>

#include "freeze_check.h"
#include "job.h"

#define PCMON_MAX_SUBSCRIPTIONS 64
#define PCMON_MAX_SOURCES 4 /* of a subscription on one socket; see subscription/source.h */
#define PCMON_BOX_JOBS 5

/* Stacks rotate apart from the other boxes, so that a hundred cache slices do not slow them. */
enum pcmon_rotation_kind {
	PCMON_STACKS,
	PCMON_OTHER_BOXES,
	PCMON_ROTATION_KINDS,
};

/**
 * struct pcmon_box_job - a job whose pass goes through the socket's scheduled boxes
 * @job: The job.
 * @sampler: Its sampler.
 * @next: The next entry of the socket's list of scheduled boxes to be looked at.
 * @started: A pass is under way.
 * @began_at: When that pass began.
 * @passes: How many passes have ended since the job was started.
 * @length: For the rotation of other boxes: how many passes the longest of their rotations takes.
 */
struct pcmon_box_job {
	struct pcmon_job job;
	struct pcmon_sampler *sampler;
	struct list_head *next;
	bool started;
	u64 began_at;
	unsigned int passes;
	unsigned int length;
};

/**
 * struct pcmon_sampler_stats - what a sampler has cost since the module was loaded
 * @active_ns: For how long it has had a job.
 * @busy_ns: How much of that time its timer calls took.
 * @calls: The number of timer calls.
 * @longest_call_ns: The length of the longest call.
 * @most_accesses: The most register accesses in one call.
 * @accesses: All register accesses. This and the members below are filled only in the copy that
 *	pcmon_sampler_stats() returns.
 * @slice_ns: The current length of the longest time slices, or 0 if no box is multiplexed.
 * @running: The timer is set.
 */
struct pcmon_sampler_stats {
	u64 active_ns;
	u64 busy_ns;
	u64 calls;
	u64 longest_call_ns;
	u32 most_accesses;
	u64 accesses;
	u64 slice_ns;
	bool running;
};

/**
 * struct pcmon_sampler - the timer of one socket; all but @socket is used only on the socket's CPU
 * @socket: The socket, which is allocated together with its sampler.
 * @timer: The timer.
 * @jobs: The list of the jobs that are running.
 * @rotations: The jobs that move multiplexed boxes on to their next event set.
 * @wrap_guard: The job that reads counters before they can wrap unseen.
 * @contention_poll: The job that often reads the boxes which another program has disturbed.
 * @detection: The job that looks for the traffic of events that are counted on demand.
 * @detection_jitter: A random number by which that job's next poll is shifted. All boxes use the
 *	same one, so that they fall due together.
 * @freeze_check: When the socket is next tested for a freeze.
 * @random: The state of the random number generator.
 * @not_before: The timer has exceeded its budget, and must not run again before this time.
 * @within_budget_at: When the timer's average cost will be within its budget, if it does no more.
 * @shared_at: When the budget was last divided among the jobs.
 * @active_since: Since when there has been a job, or 0 if there is none.
 * @loads: Scratch space for dividing the budget. A subscription has two jobs and its sources.
 * @stats: What the sampler has cost.
 */
struct pcmon_sampler {
	struct pcmon_socket socket;
	struct hrtimer timer;
	struct list_head jobs;
	struct pcmon_box_job rotations[PCMON_ROTATION_KINDS];
	struct pcmon_box_job wrap_guard;
	struct pcmon_box_job contention_poll;
	struct pcmon_box_job detection;
	u8 detection_jitter;
	struct pcmon_freeze_check freeze_check;
	u32 random;
	u64 not_before;
	u64 within_budget_at;
	u64 shared_at;
	u64 active_since;
	struct pcmon_load
		*loads[(2 + PCMON_MAX_SOURCES) * PCMON_MAX_SUBSCRIPTIONS + PCMON_BOX_JOBS];
	struct pcmon_sampler_stats stats;
};

static inline struct pcmon_sampler *pcmon_sampler_of(struct pcmon_socket *socket)
{
	return container_of(socket, struct pcmon_sampler, socket);
}

/* Returns the length of the longest time slices, or 0 if no box is multiplexed. */
static inline u64 pcmon_sampler_slice_ns(const struct pcmon_sampler *sampler)
{
	const struct pcmon_box_job *rotation;
	u64 longest = 0;

	for (rotation = sampler->rotations; rotation < sampler->rotations + PCMON_ROTATION_KINDS;
	     rotation++)
		if (rotation->job.due != PCMON_NEVER)
			longest = max(longest, rotation->job.load.least_period);
	return longest;
}

extern unsigned int pcmon_budget_percent;

/* These run in process context, under the machine's lock. */
struct pcmon_sampler *pcmon_sampler_create(u32 package);
void pcmon_sampler_pause(struct pcmon_sampler *sampler);
void pcmon_sampler_resume(struct pcmon_sampler *sampler, unsigned int cpu, bool offline);
struct pcmon_sampler_stats pcmon_sampler_stats(struct pcmon_sampler *sampler);

/* This runs inside pcmon_socket_call(). */
void pcmon_sampler_set_job(struct pcmon_sampler *sampler, struct pcmon_job *job, u64 due);

/* Frees every sampler with its socket and boxes, once nothing else is left. */
void pcmon_samplers_exit(void);

#endif
