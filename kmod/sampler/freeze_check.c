// SPDX-License-Identifier: GPL-2.0-only
/*
 * A frozen socket reads as zero traffic, so no sample should go out without evidence that the
 * counters run. A job whose interval is 10 ms or more gets that evidence before every sample. For
 * faster jobs that would cost too much, so they get it every 10 ms.
 */

#include <linux/timekeeping.h>

#include "freeze_check.h"
#include "hw/freeze.h"
#include "hw/registers.h"
#include "hw/self_check.h"

static bool is_slow(const struct pcmon_job *job)
{
	return job->load.interval >= PCMON_CHECK_EVERY_NS;
}

/*
 * Returns when the next check is due: 10 ms after @since, or sooner if a slow job's sample comes
 * first. Otherwise a faster job could trigger a check just before the slow one, whose sample would
 * then go unchecked.
 */
static u64 next_due(const struct pcmon_freeze_check *check, u64 since, u64 now)
{
	u64 due = since + PCMON_CHECK_EVERY_NS;
	const struct pcmon_job *job;

	list_for_each_entry(job, check->jobs, list) {
		if (!is_slow(job))
			continue;
		if (job->due > now)
			due = min(due, job->due);
		else if (job->due + job->load.interval > now)
			due = min(due, job->due + job->load.interval);
	}
	return due;
}

static bool is_slow_job_due(const struct pcmon_freeze_check *check, u64 now)
{
	const struct pcmon_job *job;

	list_for_each_entry(job, check->jobs, list)
		if (is_slow(job) && job->due <= now)
			return true;
	return false;
}

/*
 * Makes each box check itself in its next sample. Returns whether all of those checks can be relied
 * on to reveal a freeze.
 */
static bool request_box_checks(struct pcmon_socket *socket)
{
	bool reliable = true;
	struct pcmon_box *box;

	pcmon_for_each_scheduled_box(box, socket) {
		if (!pcmon_can_freeze(box))
			continue;
		box->checks.due = 0;
		reliable &= box->fast_counter_count && box->checks.clock_has_run &&
			    !box->checks.clock_is_dead && pcmon_stops_with_socket(box);
	}
	return reliable;
}

void pcmon_freeze_check_force(struct pcmon_freeze_check *check)
{
	u64 now = ktime_get_ns();

	check->due = next_due(check, now, now);
	pcmon_freeze_test(check->socket);
}

/*
 * Before a slow job's sample, each box checks itself, which also reveals a freeze of the socket.
 * Otherwise it is enough that some counter was seen to run within the last 10 ms. That needs no
 * register access, and so does not delay a fast job's sample.
 */
void pcmon_freeze_check_run(struct pcmon_freeze_check *check, u64 now)
{
	const struct pcmon_freeze_state *freeze = &check->socket->freeze;
	bool covered;

	if (is_slow_job_due(check, now)) {
		covered = request_box_checks(check->socket);
		check->due = next_due(check, now, now);
	} else {
		check->due = next_due(check, freeze->last_running, now);
		covered = now < check->due;
	}
	if (!covered || freeze->all_still)
		pcmon_freeze_check_force(check);
}
