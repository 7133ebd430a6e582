/* SPDX-License-Identifier: GPL-2.0-only */
/* The periodic work that a sampler's timer runs. */
#ifndef PCMON_JOB_H
#define PCMON_JOB_H

#include "hw/box.h"
#include "math/budget.h"

/* The due time of a job that stays in the sampler's list until another job makes it due. */
#define PCMON_WAITING (PCMON_NEVER - 1)

/* How a budget that is short is divided. A job that needs less than its part is not slowed. */
enum pcmon_weight {
	PCMON_WEIGHT_EXTRAS = 1, /* each rotating stack whose inbound bytes do not depend on that */
	PCMON_WEIGHT_SOURCE = 8, /* memory channels and the like, beside a recording's ports */
	PCMON_WEIGHT_USUAL = 10,
	PCMON_WEIGHT_RECORDING = 30, /* a collector that keeps its interval for the ports */
};

struct pcmon_job;

/**
 * struct pcmon_job_ops - what a job does; both calls run in the timer
 * @peek: Returns the box that the next step may touch, or NULL. The timer uses this to decide
 *	whether the step still fits into the current call.
 * @step: Does the work on one box. When that completes a pass, it sets the job's next due time
 *	and returns true.
 *
 * A job makes a pass over its boxes each time it is due. A pass is divided into steps so that it
 * can span several timer calls, each of which is short.
 */
struct pcmon_job_ops {
	struct pcmon_box *(*peek)(struct pcmon_job *job);
	bool (*step)(struct pcmon_job *job, u64 now);
};

/**
 * struct pcmon_job - one piece of periodic work, used only on the socket's CPU
 * @list: Its place in the sampler's list, while it is running.
 * @ops: What it does.
 * @due: When its next pass begins, or PCMON_NEVER if it is stopped.
 * @spent: The ns that the current pass has taken so far.
 * @patient: Its long passes pause before they use up the saved budget, which the others then have.
 * @paces_since: Since when it has sampled multiplexed boxes other than stacks, or 0. Long rotations
 *	of those end just before the oldest such job is due.
 * @load: Its interval and its cost, and the period that the budget allows it.
 */
struct pcmon_job {
	struct list_head list;
	const struct pcmon_job_ops *ops;
	u64 due;
	u64 spent;
	bool patient;
	u64 paces_since;
	struct pcmon_load load;
};

static inline void pcmon_job_init(struct pcmon_job *job, const struct pcmon_job_ops *ops,
				  u64 interval, enum pcmon_weight weight)
{
	*job = (struct pcmon_job){
		.ops = ops,
		.due = PCMON_NEVER,
		.load = { .interval = interval, .least_period = interval, .weight = weight },
	};
	INIT_LIST_HEAD(&job->list);
}

#endif
