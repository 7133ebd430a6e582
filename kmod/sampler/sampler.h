/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A socket's one timer, and the jobs that it runs.
 *
 * All that the timer touches belongs to the sampler's CPU and is used only there, with interrupts
 * off. pcmon_sampler_call() is the way in, so the timer takes no lock.
 */
#ifndef PCMON_SAMPLER_H
#define PCMON_SAMPLER_H

#include <linux/hrtimer.h>
#include <linux/list.h>

#include "math/budget.h"
#include "hw/freeze.h"

#define PCMON_MAX_SUBSCRIPTIONS 64
#define PCMON_NEVER U64_MAX

struct pcmon_box;
struct pcmon_job;

/* A job works in passes, and a pass in steps of one box each, so that it can span timer calls. */
struct pcmon_job_ops {
	/* The box that the next step may visit, or NULL. */
	struct pcmon_box *(*peek)(struct pcmon_job *job);
	/* Returns whether the pass is over, having then set the time for the next. */
	bool (*step)(struct pcmon_job *job, u64 now);
};

struct pcmon_job {
	struct list_head list;
	const struct pcmon_job_ops *ops;
	u64 due;
	u64 spent; /* ns, on the pass under way */
	struct pcmon_load load;
};

/* A job that goes round the boxes which have a plan. */
struct pcmon_tour {
	struct pcmon_job job;
	struct pcmon_sampler *sampler;
	struct list_head *next;
	bool started; /* a pass is under way, */
	u64 began_at; /* since then */
};

struct pcmon_sampler_stats {
	u64 active_ns;
	u64 busy_ns;
	u64 calls;
	u64 accesses;
	u64 longest_call_ns;
	u32 most_accesses;
	u64 slice_ns; /* 0 if no box rotates; only in a copy */
	bool running; /* likewise */
};

struct pcmon_sampler {
	/* These two change under the machine's lock, while the timer is stopped. */
	unsigned int cpu;
	bool offline; /* the host sleeps, or the CPU is another socket's: keep time, but touch no register */

	struct hrtimer timer;
	struct list_head jobs;
	struct list_head boxes; /* those with a plan */
	struct pcmon_tour rotation;
	struct pcmon_tour wrap_guard;
	struct pcmon_tour vigil;
	struct pcmon_tour detection;
	u8 detection_jitter; /* the same for all boxes, so that they stay due together */
	struct pcmon_pulse pulse;
	u32 random;
	u64 not_before; /* the budget's brake */
	u64 paid_until;
	u64 shared_at; /* when the budget was last shared out */
	u64 active_since; /* 0 while there is no job */
	struct pcmon_load
		*loads[2 * PCMON_MAX_SUBSCRIPTIONS + 4]; /* two jobs each, and the tours */
	struct pcmon_sampler_stats stats;
};

extern unsigned int pcmon_budget_percent;

/* In process context, under the machine's lock. */
void pcmon_sampler_init(struct pcmon_sampler *sampler);
void pcmon_sampler_call(struct pcmon_sampler *sampler, void (*function)(void *), void *data);
void pcmon_sampler_pause(struct pcmon_sampler *sampler);
void pcmon_sampler_resume(struct pcmon_sampler *sampler, unsigned int cpu, bool offline);
struct pcmon_sampler_stats pcmon_sampler_stats(struct pcmon_sampler *sampler);

/* Within pcmon_sampler_call(). */
void pcmon_job_init(struct pcmon_job *job, const struct pcmon_job_ops *ops, u64 interval);
void pcmon_sampler_set_job(struct pcmon_sampler *sampler, struct pcmon_job *job, u64 due);

/* tour.c; the last two within pcmon_sampler_call() or the timer. */
void pcmon_tours_init(struct pcmon_sampler *sampler);
void pcmon_sampler_box_changed(struct pcmon_sampler *sampler, struct pcmon_box *box);
bool pcmon_sampler_has_long_slices(const struct pcmon_sampler *sampler);

#endif
