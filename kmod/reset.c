// SPDX-License-Identifier: GPL-2.0-only
/*
 * Takes over what another agent has left behind. This alone writes a control that is not ours, a
 * box's or a socket's, and only when an administrator asks.
 */

#include "machine.h"
#include "netlink.h"
#include "plan.h"
#include "registers.h"
#include "subscription.h"
#include "topology.h"

const struct nla_policy pcmon_reset_policy[PCMON_A_BOX_NODE + 1] = {
	[PCMON_A_BOX_NODE] = { .type = NLA_U32 },
};

struct reset_call {
	struct pcmon_box *box;
	struct pcmon_box_survey survey;
	int err;
};

static int thaw_box(const struct pcmon_box *box)
{
	const struct pcmon_access *access = box->type->access;
	u64 control;

	return access->read(box, 0, sizeof(u32), &control) ?:
		       access->write(box, 0, sizeof(u32), control & ~box->type->freeze);
}

static void reset_box_here(void *data)
{
	struct reset_call *call = data;
	struct pcmon_box *box = call->box;
	unsigned int n;
	u64 control;

	/* What was counted while it was frozen is written off now, while that can still be seen. */
	pcmon_box_sample(box, ktime_get_ns());
	for (n = 0; n < box->layout.counters; n++)
		if ((call->survey.foreign & BIT(n)) && !pcmon_read_control(box, n, &control) &&
		    control != box->counters[n].control)
			call->err |= pcmon_write_control(box, n, 0);
	if (pcmon_read_box_state(box) == PCMON_REASON_FROZEN)
		call->err |= thaw_box(box);
	pcmon_box_sample(box, ktime_get_ns());
}

static int reset_box(struct pcmon_box *box)
{
	struct reset_call call = { box, pcmon_box_survey(box) };

	if (!call.survey.foreign && call.survey.reason != PCMON_REASON_FROZEN)
		return 0;
	pcmon_sampler_call(&box->socket->sampler, reset_box_here, &call);
	pcmon_plan_outdated(box);
	return call.err;
}

/* The pulse may find no counter to tell by, so the write is made whatever it says. */
static void thaw_socket_here(void *data)
{
	const struct pcmon_thaw *thaw = &pcmon_machine.generation->thaw;
	struct pcmon_sampler *sampler = data;

	pcmon_pulse_take(sampler);
	if (thaw->msr && !wrmsrq_safe(thaw->msr, thaw->value))
		pcmon_pulse_take(sampler);
}

static bool thaw_socket(struct pcmon_socket *socket)
{
	if (socket->sampler.offline)
		return true;
	pcmon_sampler_call(&socket->sampler, thaw_socket_here, &socket->sampler);
	return !READ_ONCE(socket->sampler.pulse.stopped);
}

int pcmon_reset(struct sk_buff *skb, struct genl_info *info, struct pcmon_refusal *refusal)
{
	const struct nlattr *chosen = info->attrs[PCMON_A_BOX_NODE];
	u32 top = chosen ? nla_get_u32(chosen) : 0;
	const struct pcmon_node *node, *failed = NULL, *frozen = NULL;
	int err = pcmon_check_support(refusal);

	if (err)
		return err;
	if (top && !pcmon_node_find(top))
		return pcmon_refuse(refusal, -ESTALE, "there is no node %u", top);
	list_for_each_entry(node, &pcmon_topology.nodes, list) {
		if (top && !pcmon_node_is_within(node, top))
			continue;
		if (node->scope == PCMON_SCOPE_SOCKET && !thaw_socket(node->socket))
			frozen = node;
		if (pcmon_node_is_box(node) && reset_box(node->box))
			failed = node;
		cond_resched();
	}
	pcmon_plans_update();
	if (frozen)
		return pcmon_refuse(refusal, -EIO, "socket %u is frozen as a whole, and stays so",
				    frozen->socket->package);
	if (failed)
		return pcmon_refuse(refusal, -EIO, "%s of socket %u did not take the write",
				    failed->name, failed->socket->package);
	return 0;
}
