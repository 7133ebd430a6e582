// SPDX-License-Identifier: LGPL-2.1-or-later
/* The sampler's thread. It waits for a timer and for Linux's uevents. See sampler.h. */
#include <linux/netlink.h>
#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/timerfd.h>

#include "follow.h"
#include "last_error.h"
#include "sampler.h"
#include "schedule.h"
#include "subscription.h"
#include "sysfs.h"
#include "turns.h"
#include "util.h"

#define KERNEL_UEVENTS 1 /* the multicast group */
#define RETRY_NS (100 * NS_IN_MS)
/* A look at all PCI functions, or opening new groups, usually takes less than this. */
#define SLOW_WORK_NS (10 * NS_IN_MS)

/*
 * An ordinary thread may wait some milliseconds for a busy CPU, which makes samples late. So the
 * sampler has the lowest real-time priority, if it may, while it works for at most a twentieth of the
 * time. That is the module's default budget. It can save up for 5 ms of work at once, and is forgiven
 * an excess after a minute.
 */
#define REAL_TIME_SHARE 20
#define SAVED_NS (100 * NS_IN_MS)
#define MOST_OWED_NS (60 * NS_IN_S)

/**
 * struct perf_sampler - the thread
 * @thread: Its id.
 * @process: The process that it runs in. The child of a fork() has these members, but no thread.
 * @timer: A timerfd for the next thing that is due.
 * @uevents: A socket on which Linux announces devices.
 * @stopping: The thread is to end.
 * @follow_at: When to look for functions that have come or gone, or UINT64_MAX.
 * @put_off_until: The time of the sample for which slow work is waiting, or 0.
 * @may_be_real_time: The user has not chosen the thread's priority, and Linux has not refused.
 * @is_real_time: It has real-time priority at present.
 * @charged_ns: Its CPU time, as far as that has been charged.
 * @paid_at: The time by which that is within its share.
 */
struct perf_sampler {
	pthread_t thread;
	pid_t process;
	int timer, uevents;
	bool stopping;
	uint64_t follow_at, put_off_until;
	bool may_be_real_time, is_real_time;
	uint64_t charged_ns, paid_at;
};

static struct perf_sampler *running;

static void set_timer(const struct perf_sampler *sampler, uint64_t time_ns)
{
	const struct itimerspec setting = { .it_value = { .tv_sec = (time_t)(time_ns / NS_IN_S),
							  .tv_nsec = (long)(time_ns % NS_IN_S) } };

	timerfd_settime(sampler->timer, TFD_TIMER_ABSTIME, &setting, NULL);
}

/* Empties the socket. A message only prompts a look at sysfs, so its sender does not matter. */
static bool is_pci_announced(const struct perf_sampler *sampler)
{
	static const char subsystem[] = "\0SUBSYSTEM=pci";
	char message[4096];
	bool any = false;
	ssize_t size;

	/* ENOBUFS says that messages were lost. */
	while ((size = recv(sampler->uevents, message, sizeof(message), 0)) > 0 ||
	       errno == ENOBUFS) {
		any |= size <= 0 || memmem(message, size, subsystem, sizeof(subsystem));
		errno = 0;
	}
	return any;
}

static void set_real_time(struct perf_sampler *sampler, bool wanted)
{
	const struct sched_param priority = { .sched_priority = wanted };

	if (!sampler->may_be_real_time || sampler->is_real_time == wanted)
		return;
	if (pthread_setschedparam(pthread_self(), wanted ? SCHED_FIFO : SCHED_OTHER, &priority))
		sampler->may_be_real_time = sampler->is_real_time;
	else
		sampler->is_real_time = wanted;
}

/* Charges the work that began at @began_ns, and sets the priority for the work that is next due. */
static void keep_to_share(struct perf_sampler *sampler, uint64_t began_ns, uint64_t due_ns)
{
	uint64_t paid_at = sampler->paid_at > began_ns ? sampler->paid_at : began_ns, worked_ns;

	if (!sampler->may_be_real_time)
		return;
	worked_ns = thread_time_ns();
	paid_at += REAL_TIME_SHARE * (worked_ns - sampler->charged_ns);
	sampler->charged_ns = worked_ns;
	sampler->paid_at = paid_at < began_ns + MOST_OWED_NS ? paid_at : began_ns + MOST_OWED_NS;
	set_real_time(sampler, sampler->paid_at - SAVED_NS < due_ns);
}

/* Returns when the next sample or poll of a link is due. */
static uint64_t run_subscriptions(uint64_t now_ns)
{
	struct perf_subscription *subscription;
	uint64_t due_ns = UINT64_MAX;

	LIST_FOREACH(subscription, &perf_subscriptions, list) {
		uint64_t next_ns = perf_subscription_run(subscription, now_ns);

		due_ns = next_ns < due_ns ? next_ns : due_ns;
	}
	return due_ns;
}

/* Returns when the next slow work is due: a look at all functions, or new schedules. */
static uint64_t slow_work_at(const struct perf_sampler *sampler)
{
	uint64_t update_at = perf_boxes_update_at();

	return sampler->follow_at < update_at ? sampler->follow_at : update_at;
}

/* Returns the time of a sample that slow work would delay, unless all times are as bad, or else 0. */
static uint64_t imminent_sample(uint64_t now_ns)
{
	const struct perf_subscription *subscription;

	LIST_FOREACH(subscription, &perf_subscriptions, list)
		if (!subscription->ended && subscription->due_ns < now_ns + SLOW_WORK_NS &&
		    subscription->period_ns > 4 * SLOW_WORK_NS)
			return subscription->due_ns;
	return 0;
}

/* Slow work waits once for an imminent sample, and is not done in real time. */
static void do_slow_work(struct perf_sampler *sampler, uint64_t now_ns)
{
	sampler->put_off_until = sampler->put_off_until ? 0 : imminent_sample(now_ns);
	if (sampler->put_off_until)
		return;
	set_real_time(sampler, false);
	if (sampler->follow_at <= now_ns)
		sampler->follow_at = perf_follow_machine(false) ? now_ns + RETRY_NS : UINT64_MAX;
	perf_boxes_update_due(now_ns);
	sampler->charged_ns = thread_time_ns();
}

static uint64_t work(struct perf_sampler *sampler)
{
	uint64_t now_ns = clock_now_ns(), due_ns = run_subscriptions(now_ns);
	uint64_t turn_ns = perf_turns_take(now_ns), slow_ns = slow_work_at(sampler);

	if (sampler->put_off_until)
		slow_ns = sampler->put_off_until;
	/* What that has changed is worked out in another call, which follows at once. */
	if (slow_ns <= now_ns)
		do_slow_work(sampler, now_ns);
	due_ns = turn_ns < due_ns ? turn_ns : due_ns;
	due_ns = slow_ns < due_ns ? slow_ns : due_ns;
	due_ns = due_ns > now_ns ? due_ns : now_ns;
	keep_to_share(sampler, now_ns, due_ns);
	return due_ns;
}

static void *run(void *argument)
{
	struct perf_sampler *sampler = argument;
	struct pollfd waits[] = { { .fd = sampler->timer, .events = POLLIN },
				  { .fd = sampler->uevents, .events = POLLIN } };
	bool stopping = false;

	sampler->may_be_real_time =
		sched_getscheduler(0) == SCHED_OTHER && getpriority(PRIO_PROCESS, 0) <= 0;
	while (!stopping) {
		poll(waits, ARRAY_SIZE(waits), -1);
		if (waits[1].revents && is_pci_announced(sampler))
			sampler->follow_at = 0;
		perf_lock();
		stopping = sampler->stopping;
		if (!stopping)
			set_timer(sampler, work(sampler));
		perf_unlock();
	}
	return NULL;
}

static void release(struct perf_sampler *sampler)
{
	perf_close(&sampler->timer);
	perf_close(&sampler->uevents);
	free(sampler);
}

static int start_thread(struct perf_sampler *sampler)
{
	const struct sockaddr_nl address = { .nl_family = AF_NETLINK, .nl_groups = KERNEL_UEVENTS };
	sigset_t all, before;
	int error;

	sampler->timer = timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC);
	sampler->uevents = socket(AF_NETLINK, SOCK_DGRAM | SOCK_CLOEXEC | SOCK_NONBLOCK,
				  NETLINK_KOBJECT_UEVENT);
	if (sampler->timer < 0 || sampler->uevents < 0 ||
	    bind(sampler->uevents, (const struct sockaddr *)&address, sizeof(address)))
		return pcmon_fail_errno("open a timer and a socket for hot-plug events");
	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &before);
	error = pthread_create(&sampler->thread, NULL, run, sampler);
	pthread_sigmask(SIG_SETMASK, &before, NULL);
	if (error)
		return pcmon_fail(error, "cannot start a thread: %s", strerror(error));
	pthread_setname_np(sampler->thread, "pcmon-sampler");
	return 0;
}

int perf_sampler_start(void)
{
	static bool guards_forks;
	struct perf_sampler *sampler;
	int error;

	if (running && running->process != getpid())
		return pcmon_fail(
			EINVAL,
			"the child of a fork() cannot count through perf if its parent was counting");
	if (running)
		return 0;
	/* Otherwise a child could inherit the lock from the thread, and wait for it for ever. */
	if (!guards_forks)
		guards_forks = !pthread_atfork(perf_lock, perf_unlock, perf_unlock);
	sampler = calloc(1, sizeof(*sampler));
	if (!sampler)
		return pcmon_fail_memory();
	sampler->process = getpid();
	sampler->follow_at = UINT64_MAX;
	error = start_thread(sampler);
	if (error)
		release(sampler);
	else
		running = sampler;
	return error;
}

void perf_sampler_wake(void)
{
	if (running)
		set_timer(running, 1);
}

struct perf_sampler *perf_sampler_stop_if_idle(void)
{
	struct perf_sampler *sampler = running;

	perf_sampler_wake();
	if (!sampler || !LIST_EMPTY(&perf_subscriptions))
		return NULL;
	sampler->stopping = true;
	running = NULL;
	return sampler;
}

void perf_sampler_join(struct perf_sampler *sampler)
{
	if (!sampler)
		return;
	pthread_join(sampler->thread, NULL);
	release(sampler);
}
