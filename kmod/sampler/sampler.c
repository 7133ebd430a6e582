// SPDX-License-Identifier: GPL-2.0-only
/* The timer, which runs the jobs that are due and keeps their cost within the CPU budget. */

#include <linux/moduleparam.h>
#include <linux/slab.h>
#include <linux/timekeeping.h>

#include "hw/inventory.h"
#include "sampler.h"

/*
 * The timer runs in hard interrupt context even on PREEMPT_RT, where a soft one could be preempted
 * between two register accesses.
 */
#define TIMER_MODE HRTIMER_MODE_ABS_PINNED_HARD

/* A timer call starts no further step once it has run for this long. */
#define CALL_NS (100 * NSEC_PER_USEC)

/*
 * The timer cannot measure the entry to its interrupt and the exit, so each call is charged this.
 */
#define WAKE_NS (2 * NSEC_PER_USEC)

/* A patient job runs only while the budget of this much time is saved up. */
#define RESERVE_NS (10 * NSEC_PER_MSEC)

#define SHARE_EVERY_NS (2 * NSEC_PER_MSEC)

unsigned int pcmon_budget_percent = PCMON_BUDGET_DEFAULT_PERCENT;

static int set_budget(const char *text, const struct kernel_param *param)
{
	unsigned int percent;
	int err = kstrtouint(text, 10, &percent);

	if (err)
		return err;
	if (percent < 1 || percent > PCMON_BUDGET_MAX_PERCENT)
		return -ERANGE;
	WRITE_ONCE(pcmon_budget_percent, percent);
	return 0;
}

static const struct kernel_param_ops budget_ops = { .set = set_budget, .get = param_get_uint };
module_param_cb(budget_percent, &budget_ops, &pcmon_budget_percent, 0644);
MODULE_PARM_DESC(budget_percent,
		 "Percent of one CPU that sampling may use on each socket, 1 to 50 (default 5)");

static u64 due_at(const struct pcmon_sampler *sampler, const struct pcmon_job *job)
{
	if (unlikely(job->patient))
		return max(job->due, sampler->within_budget_at + RESERVE_NS);
	return job->due;
}

/*
 * Returns the first job that is due. A job goes to the back of the list after each step, so that a
 * long pass cannot starve the others.
 */
static struct pcmon_job *due_job(struct pcmon_sampler *sampler, u64 now)
{
	struct pcmon_job *job;

	list_for_each_entry(job, &sampler->jobs, list)
		if (job->due <= now && due_at(sampler, job) <= now)
			return job;
	return NULL;
}

static u64 next_expiry(struct pcmon_sampler *sampler)
{
	struct pcmon_job *job;
	u64 due = PCMON_NEVER;

	list_for_each_entry(job, &sampler->jobs, list)
		due = min(due, due_at(sampler, job));
	return max(due, sampler->not_before);
}

static void share_budget(struct pcmon_sampler *sampler, unsigned int percent)
{
	unsigned int count = 0;
	struct pcmon_job *job;

	list_for_each_entry(job, &sampler->jobs, list)
		if (count < ARRAY_SIZE(sampler->loads))
			sampler->loads[count++] = &job->load;
	pcmon_budget_share(sampler->loads, count, percent);
}

/*
 * Runs the jobs that are due, within the limits of one call. Returns the time at which it stopped.
 */
static u64 run_jobs(struct pcmon_sampler *sampler, u64 start)
{
	u64 first_access = sampler->socket.accesses, wake = WAKE_NS, now = start;
	struct pcmon_job *job;

	if (now >= sampler->freeze_check.due && sampler->freeze_check.wanted) {
		pcmon_freeze_check_run(&sampler->freeze_check, now);
		now = ktime_get_ns();
	}
	while (now - start < CALL_NS && (job = due_job(sampler, now))) {
		const struct pcmon_box *box = job->ops->peek(job);
		u64 accesses = sampler->socket.accesses - first_access, before = now;
		bool finished;

		if (box && accesses + pcmon_box_most_accesses(box) > PCMON_CALL_ACCESSES)
			break;
		finished = job->ops->step(job, now);
		now = ktime_get_ns();
		job->spent += min_t(u64, now - before, PCMON_LONGEST_CHARGE_NS) + wake;
		wake = 0;
		if (finished) {
			pcmon_load_measure(&job->load, job->spent);
			job->spent = 0;
		}
		list_move_tail(&job->list, &sampler->jobs);
	}
	return now;
}

/* The timer's function, which runs in hard interrupt context. */
static enum hrtimer_restart tick(struct hrtimer *timer)
{
	struct pcmon_sampler *sampler = container_of(timer, struct pcmon_sampler, timer);
	unsigned int percent = READ_ONCE(pcmon_budget_percent);
	struct pcmon_sampler_stats *stats = &sampler->stats;
	u64 first_access = sampler->socket.accesses;
	u64 start = ktime_get_ns(), end;

	if (start - sampler->shared_at >= SHARE_EVERY_NS) {
		sampler->shared_at = start;
		share_budget(sampler, percent);
	}
	end = run_jobs(sampler, start);

	stats->calls++;
	stats->busy_ns += end - start;
	stats->longest_call_ns = max(stats->longest_call_ns, end - start);
	stats->most_accesses =
		max_t(u32, stats->most_accesses, sampler->socket.accesses - first_access);
	sampler->not_before = pcmon_budget_charge(&sampler->within_budget_at, end,
						  end - start + WAKE_NS, percent);
	hrtimer_set_expires(timer, next_expiry(sampler));
	return HRTIMER_RESTART;
}

/*
 * Starts or stops the timer. This runs on the socket's CPU, since a pinned timer stays where it is
 * started.
 */
static void set_timer(void *data)
{
	struct pcmon_sampler *sampler = data;

	if (!list_empty(&sampler->jobs)) {
		if (!sampler->active_since)
			sampler->active_since = ktime_get_ns();
		hrtimer_start(&sampler->timer, next_expiry(sampler), TIMER_MODE);
	} else if (sampler->active_since) {
		hrtimer_try_to_cancel(&sampler->timer);
		sampler->stats.active_ns += ktime_get_ns() - sampler->active_since;
		sampler->active_since = 0;
	}
}

/* Starts a job or changes its due time. PCMON_NEVER stops it. */
void pcmon_sampler_set_job(struct pcmon_sampler *sampler, struct pcmon_job *job, u64 due)
{
	job->due = due;
	if (due == PCMON_NEVER)
		list_del_init(&job->list);
	else if (list_empty(&job->list))
		list_add_tail(&job->list, &sampler->jobs);
	set_timer(sampler);
}

void pcmon_sampler_pause(struct pcmon_sampler *sampler)
{
	hrtimer_cancel(&sampler->timer);
}

void pcmon_sampler_resume(struct pcmon_sampler *sampler, unsigned int cpu, bool offline)
{
	sampler->socket.cpu = cpu;
	sampler->socket.offline = offline;
	pcmon_socket_call(&sampler->socket, set_timer, sampler);
}

struct stats_call {
	struct pcmon_sampler *sampler;
	struct pcmon_sampler_stats stats;
};

static void copy_stats(void *data)
{
	struct stats_call *call = data;
	struct pcmon_sampler *sampler = call->sampler;

	call->stats = sampler->stats;
	call->stats.accesses = sampler->socket.accesses;
	call->stats.running = hrtimer_active(&sampler->timer);
	if (sampler->active_since)
		call->stats.active_ns += ktime_get_ns() - sampler->active_since;
	call->stats.slice_ns = pcmon_sampler_slice_ns(sampler);
}

struct pcmon_sampler_stats pcmon_sampler_stats(struct pcmon_sampler *sampler)
{
	struct stats_call call = { .sampler = sampler };

	/*
	 * Any user may ask for this, so an idle sampler's CPU, which may be isolated, is not
	 * interrupted.
	 */
	if (sampler->active_since)
		pcmon_socket_call(&sampler->socket, copy_stats, &call);
	else
		copy_stats(&call);
	return call.stats;
}

/* Adds a socket to the machine, with a sampler that has no job. Returns NULL for lack of memory. */
struct pcmon_sampler *pcmon_sampler_create(u32 package)
{
	struct pcmon_sampler *sampler = kzalloc(sizeof(*sampler), GFP_KERNEL);

	if (!sampler)
		return NULL;
	INIT_LIST_HEAD(&sampler->jobs);
	hrtimer_setup(&sampler->timer, tick, CLOCK_MONOTONIC, TIMER_MODE);
	sampler->freeze_check.socket = &sampler->socket;
	sampler->freeze_check.jobs = &sampler->jobs;
	pcmon_socket_add(&sampler->socket, package);
	return sampler;
}

void pcmon_samplers_exit(void)
{
	struct pcmon_socket *socket, *next_socket;
	struct pcmon_box *box, *next;

	list_for_each_entry_safe(socket, next_socket, &pcmon_machine.sockets, list) {
		list_for_each_entry_safe(box, next, &socket->boxes, list)
			pcmon_box_remove(box);
		kfree(pcmon_sampler_of(socket));
	}
}
