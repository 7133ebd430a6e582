// SPDX-License-Identifier: GPL-2.0-only
/*
 * Takes over what another agent has left behind. This alone writes a control that is not ours, a
 * box's or a socket's, and only when an administrator asks.
 */

#include "hw/machine.h"
#include "family.h"
#include "sampler/box_schedule.h"
#include "hw/registers.h"
#include "subscription/subscription.h"
#include "topology/topology.h"

const struct nla_policy pcmon_reset_policy[PCMON_A_BOX_NODE + 1] = {
	[PCMON_A_BOX_NODE] = { .type = NLA_U32 },
};

struct reset_call {
	struct pcmon_box *box;
	struct pcmon_box_survey survey;
	enum pcmon_test_result result; /* whether the box runs afterwards */
	int err;
};

struct socket_reset {
	struct pcmon_socket *socket;
	u32 msrs[PCMON_MAX_GLOBAL_CONTROLS];
	int msr_count;
	bool any_running; /* of its boxes, afterwards */
	bool any_still;
};

static int thaw_box(const struct pcmon_box *box)
{
	const struct pcmon_access *access = box->type->access;
	u64 control;
	int err = access->read(box, 0, sizeof(u32), &control);

	if (err)
		return err;
	return access->write(box, 0, sizeof(u32), control & ~box->type->freeze);
}

static void reset_box_here(void *data)
{
	struct reset_call *call = data;
	struct pcmon_box *box = call->box;
	unsigned int n;
	u64 control;

	/* What was counted while it was frozen is written off now, while that can still be seen. */
	pcmon_box_sample(box, ktime_get_ns());
	for (n = 0; n < box->layout.counters; n++) {
		if ((call->survey.foreign & BIT(n)) && !pcmon_read_control(box, n, &control) &&
		    control != box->counters[n].control) {
			call->err |= pcmon_write_control(box, n, 0);
			box->foreign &= ~BIT(n);
		}
	}

	/* The freeze bit need not read back, so a clock that stands still is reason enough. */
	call->result = pcmon_checks_test_box(box);
	if (call->result == PCMON_STILL || pcmon_read_box_state(box) == PCMON_REASON_FROZEN) {
		call->err |= thaw_box(box);
		call->result = pcmon_checks_test_box(box);
	}
	box->checks.still_after_reset = call->result == PCMON_STILL;
	pcmon_box_sample(box, ktime_get_ns());
}

static int reset_box(struct pcmon_box *box, struct socket_reset *socket)
{
	struct reset_call call = { box, pcmon_box_survey(box) };

	if (!pcmon_can_freeze(box) || call.survey.reason == PCMON_REASON_OFFLINE)
		return 0;
	pcmon_sampler_call(&box->socket->sampler, reset_box_here, &call);
	if (call.survey.foreign || call.survey.reason)
		pcmon_plan_outdated(box);
	socket->any_running |= call.result == PCMON_RUNNING;
	socket->any_still |= call.result == PCMON_STILL;
	return call.err;
}

/* A freeze of the socket cannot always be seen, so the write is made in any case. */
static void thaw_socket_here(void *data)
{
	struct socket_reset *reset = data;
	int i;

	pcmon_pulse_take(&reset->socket->sampler);
	for (i = 0; i < reset->msr_count; i++)
		wrmsrq_safe(reset->msrs[i], pcmon_machine.generation->thaw.value);
}

static int thaw_socket(struct socket_reset *reset)
{
	const struct pcmon_thaw *thaw = &pcmon_machine.generation->thaw;

	if (thaw->find_msrs)
		reset->msr_count = thaw->find_msrs(reset->socket, reset->msrs);
	else if (thaw->msr)
		reset->msrs[reset->msr_count++] = thaw->msr;
	if (reset->msr_count < 0)
		return reset->msr_count;
	pcmon_sampler_call(&reset->socket->sampler, thaw_socket_here, reset);
	return 0;
}

/* With every freeze lifted, a clock that still stands still is dead or gated. */
static void stop_doubting_here(void *data)
{
	struct pcmon_box *box = data;

	box->checks.clock_is_dead = true;
	box->checks.in_doubt = false;
}

static void take_pulse_here(void *sampler)
{
	pcmon_pulse_take(sampler);
}

/* After the socket and all its boxes have been reset. Returns whether its counters run. */
static bool finish_socket(const struct socket_reset *reset)
{
	struct pcmon_sampler *sampler = &reset->socket->sampler;
	struct pcmon_box *box;

	if (reset->any_still && !reset->any_running)
		return false;
	pcmon_for_each_box(box, reset->socket)
		if (box->checks.still_after_reset)
			pcmon_sampler_call(sampler, stop_doubting_here, box);
	pcmon_sampler_call(sampler, take_pulse_here, sampler);
	return true;
}

/* The nodes that could not be freed. */
struct failures {
	const struct pcmon_node *box;
	const struct pcmon_node *socket;
};

/* Resets what is at or below the node @top on one socket. */
static int reset_socket(const struct pcmon_node *socket, u32 top, struct failures *failures)
{
	struct socket_reset reset = { .socket = socket->socket };
	bool whole = !top || top == socket->id;
	const struct pcmon_node *node;

	if (whole) {
		int err = thaw_socket(&reset);

		if (err)
			return err;
	}
	list_for_each_entry(node, &pcmon_topology.nodes, list) {
		if (node->parent == socket && pcmon_node_is_box(node) &&
		    (whole || node->id == top) && reset_box(node->box, &reset))
			failures->box = node;
		cond_resched();
	}
	if (whole && !finish_socket(&reset))
		failures->socket = socket;
	return 0;
}

int pcmon_reset(struct sk_buff *skb, struct genl_info *info, struct pcmon_refusal *refusal)
{
	const struct nlattr *chosen = info->attrs[PCMON_A_BOX_NODE];
	u32 top = chosen ? nla_get_u32(chosen) : 0;
	struct failures failures = {};
	const struct pcmon_node *node;
	int err = pcmon_check_support(refusal);

	if (err)
		return err;
	if (top && !pcmon_node_find(top))
		return pcmon_refuse(refusal, -ESTALE, "there is no node %u", top);
	list_for_each_entry(node, &pcmon_topology.nodes, list)
		if (!err && node->scope == PCMON_SCOPE_SOCKET && !node->socket->sampler.offline)
			err = reset_socket(node, top, &failures);
	pcmon_plans_update();
	if (err)
		return err;
	if (failures.socket)
		return pcmon_refuse(refusal, -EIO, "socket %u is frozen as a whole, and stays so",
				    failures.socket->socket->package);
	if (failures.box)
		return pcmon_refuse(refusal, -EIO, "%s of socket %u did not take the write",
				    failures.box->name, failures.box->socket->package);
	return 0;
}
