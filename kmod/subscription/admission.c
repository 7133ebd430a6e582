// SPDX-License-Identifier: GPL-2.0-only
/*
 * Admission tries a subscription out: it registers the events, has the sampler prepare the new
 * schedules, and checks those. Only if they pass are they installed, so a subscription that is
 * refused never disturbs a counter. Before that, the ports whose map is still to be measured get
 * their turn on the idle counters, so that the subscription starts with the final topology.
 */

#include "admission.h"
#include "baseline.h"
#include "follow.h"
#include "sampler/box_schedule.h"
#include "sampler/hw_event.h"
#include "sampler/sampler.h"
#include "start_time.h"
#include "topology/topology.h"

/* The rest of PCMON_MAX_SUBSCRIPTIONS are kept for administrators. */
#define MAX_UNPRIVILEGED_SUBSCRIPTIONS 48

/* The machine's lock guards both. */
static bool closed;
static u64 last_id;

static __printf(2, 3) void explain(struct pcmon_explanation *why, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	vsnprintf(why->text, sizeof(why->text), format, args);
	va_end(args);
}

static int check_room(const struct pcmon_subscription *sub, struct pcmon_explanation *why)
{
	const struct pcmon_subscription *other;
	unsigned int unprivileged = 0;

	if (closed) {
		explain(why, "the module is being unloaded");
		return -ESHUTDOWN;
	}
	if (pcmon_subscription_count() == PCMON_MAX_SUBSCRIPTIONS) {
		explain(why, "all %d subscriptions are taken", PCMON_MAX_SUBSCRIPTIONS);
		return -EUSERS;
	}
	list_for_each_entry(other, &pcmon_subscriptions, list)
		unprivileged += !other->config->administrator;
	if (!sub->config->administrator && unprivileged == MAX_UNPRIVILEGED_SUBSCRIPTIONS) {
		explain(why, "all %d subscriptions that need no CAP_SYS_ADMIN are taken",
			MAX_UNPRIVILEGED_SUBSCRIPTIONS);
		return -EUSERS;
	}
	return 0;
}

/* Returns a reader that has pinned a counter of this box, or NULL. */
static const struct pcmon_reader *pin_holder(const struct pcmon_box *box)
{
	const struct pcmon_collector *collector;
	const struct pcmon_series_input *input;
	const struct pcmon_subscription *sub;

	list_for_each_entry(sub, &pcmon_subscriptions, list)
		list_for_each_entry(collector, &sub->collectors, list)
			for (input = collector->set.inputs;
			     input < pcmon_inputs_end(&collector->set); input++)
				if (input->box == box && input->priority == PCMON_PRIORITY_PINNED)
					return sub->reader;
	return NULL;
}

static void explain_pin(struct pcmon_explanation *why, const struct pcmon_request *request,
			const struct pcmon_box *box, const struct pcmon_schedule *schedule)
{
	const struct pcmon_reader *holder = pin_holder(box);
	char cause[96];

	if (schedule->offline)
		strscpy(cause, "the socket is offline", sizeof(cause));
	else if (holder)
		snprintf(cause, sizeof(cause), "%s (pid %d) has pinned counters there",
			 holder->command, pid_vnr(holder->pid));
	else if (schedule->foreign)
		strscpy(cause, "perf, PCM or another program uses counters there", sizeof(cause));
	else
		strscpy(cause, "the pinned metrics need more counters than it has", sizeof(cause));
	explain(why, "cannot pin %s on %s of socket %u: %s", pcmon_request_metric(request)->name,
		box->name, box->socket->package, cause);
}

/* Whether an event gets no counter even though the module has the whole box. */
static bool never_fits(const struct pcmon_schedule *schedule, const struct pcmon_hw_event *hw_event)
{
	const struct pcmon_sched_event *event = pcmon_schedule_find(schedule, hw_event);

	return event && event->outcome == PCMON_NO_COUNTER && !schedule->foreign &&
	       !schedule->offline;
}

static int check_input(const struct pcmon_series_set *set, const struct pcmon_series_input *input,
		       struct pcmon_explanation *why)
{
	const struct pcmon_box *box = input->box;
	const struct pcmon_schedule *schedule = box->prepared ? box->next_schedule : box->schedule;

	if (never_fits(schedule, input->hw_event)) {
		explain(why,
			"a group's %s events cannot count together: they need the same counters, or different filters",
			box->type->name);
		return -EINVAL;
	}
	if (input->priority == PCMON_PRIORITY_PINNED && schedule->mux.pins_broken) {
		explain_pin(why, pcmon_series_request(set, input->series), box, schedule);
		return -EBUSY;
	}
	return 0;
}

/* Creates the collectors, and prepares and checks the schedules. The caller undoes a failure. */
static int try_schedules(struct pcmon_subscription *sub, struct pcmon_explanation *why)
{
	const struct pcmon_collector *collector;
	const struct pcmon_series_input *input;
	int err;

	err = pcmon_subscription_create_collectors(sub, &sub->collectors);
	if (err)
		return err;
	err = pcmon_schedules_prepare();
	if (!err && pcmon_subscription_share_own_pins(sub)) {
		pcmon_schedules_abandon();
		err = pcmon_schedules_prepare();
	}
	if (err)
		return err;
	list_for_each_entry(collector, &sub->collectors, list) {
		for (input = collector->set.inputs; input < pcmon_inputs_end(&collector->set);
		     input++) {
			err = check_input(&collector->set, input, why);
			if (err)
				return err;
		}
	}
	return 0;
}

static bool reaches(const struct pcmon_request *request, const struct pcmon_socket *socket)
{
	unsigned int i;

	for (i = 0; i < request->node_count; i++) {
		const struct pcmon_node *node = pcmon_topology_find(request->nodes[i].id);

		if (node && node->socket == socket)
			return true;
	}
	return !request->node_count;
}

static bool counts_stacks(const struct pcmon_sub_config *config, const struct pcmon_socket *socket)
{
	unsigned int i;

	for (i = 0; i < config->request_count; i++) {
		const struct pcmon_request *request = &config->requests[i];

		if ((request->metric_def.type->scope == PCMON_SCOPE_STACK ||
		     pcmon_request_metric(request)->scope == PCMON_SCOPE_STACK) &&
		    reaches(request, socket))
			return true;
		cond_resched();
	}
	return false;
}

/* The other sockets are left alone, since their CPUs may be isolated. */
static int measure_sockets(const struct pcmon_sub_config *config)
{
	const struct pcmon_socket *socket;
	int err = 0;

	pcmon_for_each_socket(socket)
		if (!err && counts_stacks(config, socket))
			err = pcmon_subscriptions_measure_map(socket, false);
	return err;
}

/* Lists the subscription and starts its counters. Samples wait for pcmon_subscription_start(). */
int pcmon_admit(struct pcmon_subscription *sub, struct pcmon_explanation *why)
{
	struct pcmon_collector *collector;
	int err = check_room(sub, why);

	if (!err)
		err = measure_sockets(sub->config);
	if (err)
		return err;
	err = try_schedules(sub, why);
	if (err) {
		pcmon_schedules_abandon();
		pcmon_subscription_discard_collectors(&sub->collectors);
		pcmon_hw_events_free_unused();
		if (err == -ENOSPC)
			explain(why, "more than %d events on a box, or %d on a socket",
				PCMON_MAX_EVENTS, PCMON_MAX_INPUTS);
		return err;
	}
	pcmon_schedules_commit();
	list_for_each_entry(collector, &sub->collectors, list)
		pcmon_baseline_zero(collector);

	sub->reader->subscription_id = ++last_id;
	sub->delivery.generation = pcmon_topology.generation;
	sub->series_generation = pcmon_topology.series_generation;
	pcmon_topology.keeps_ports = true;
	pcmon_start_time_choose(sub);
	list_add_tail(&sub->list, &pcmon_subscriptions);
	return 0;
}

/* Ends every subscription because the module is being unloaded, and admits no more. */
void pcmon_admission_close(void)
{
	struct pcmon_subscription *sub, *next;

	closed = true;
	list_for_each_entry_safe(sub, next, &pcmon_subscriptions, list)
		pcmon_subscription_end(sub, PCMON_END_UNLOAD);
}
