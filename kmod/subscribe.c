// SPDX-License-Identifier: GPL-2.0-only
/* The commands that make, prompt and end a subscription. */

#include <linux/slab.h>

#include "machine.h"
#include "netlink.h"
#include "subscription.h"
#include "topology.h"

static const struct nla_policy request_policy[PCMON_A_REQUEST_GROUP + 1] = {
	[PCMON_A_REQUEST_METRIC] = { .type = NLA_NUL_STRING, .len = PCMON_METRIC_NAME_SIZE - 1 },
	[PCMON_A_REQUEST_MODE] = NLA_POLICY_MAX(NLA_U32, PCMON_MODE_PINNED),
	[PCMON_A_REQUEST_NODE] = { .type = NLA_U32 },
	[PCMON_A_REQUEST_BOX_TYPE] = { .type = NLA_NUL_STRING, .len = PCMON_NAME_SIZE - 1 },
	[PCMON_A_REQUEST_CONFIG] = { .type = NLA_U64 },
	[PCMON_A_REQUEST_FILTER] = { .type = NLA_U64 },
	[PCMON_A_REQUEST_FILTER_MASK] = { .type = NLA_U64 },
	[PCMON_A_REQUEST_COUNTERS] = NLA_POLICY_RANGE(NLA_U32, 1, U8_MAX),
	[PCMON_A_REQUEST_GROUP] = NLA_POLICY_RANGE(NLA_U32, 1, U8_MAX),
};

const struct nla_policy pcmon_subscribe_policy[PCMON_A_SUB_SPLIT + 1] = {
	[PCMON_A_SUB_INTERVAL] = { .type = NLA_U64 },
	[PCMON_A_SUB_REQUEST] = NLA_POLICY_NESTED(request_policy),
	[PCMON_A_SUB_SPLIT] = { .type = NLA_FLAG },
};

const struct nla_policy pcmon_subscription_id_policy[PCMON_A_SUB_ID + 1] = {
	[PCMON_A_SUB_ID] = { .type = NLA_U64 },
};

static unsigned int count_attributes(const struct nlattr *head, int length, int type)
{
	const struct nlattr *attr;
	unsigned int count = 0;
	int left;

	nla_for_each_attr(attr, head, length, left)
		count += nla_type(attr) == type;
	return count;
}

static int parse_nodes(struct pcmon_request *request, const struct nlattr *nest,
		       struct pcmon_refusal *refusal)
{
	unsigned int count = count_attributes(nla_data(nest), nla_len(nest), PCMON_A_REQUEST_NODE);
	const struct nlattr *attr;
	int left;

	if (count > PCMON_MAX_REQUEST_NODES)
		return pcmon_refuse(refusal, -E2BIG, "a request may name at most %d nodes",
				    PCMON_MAX_REQUEST_NODES);
	request->nodes = kcalloc(count, sizeof(*request->nodes), GFP_KERNEL);
	if (!request->nodes)
		return -ENOMEM;
	nla_for_each_nested(attr, nest, left) {
		if (nla_type(attr) != PCMON_A_REQUEST_NODE)
			continue;
		if (!pcmon_node_find(nla_get_u32(attr)))
			return pcmon_refuse(refusal, -ESTALE, "there is no node %u",
					    nla_get_u32(attr));
		request->nodes[request->node_count++].id = nla_get_u32(attr);
	}
	return 0;
}

struct parser {
	struct pcmon_subscription *sub;
	struct pcmon_refusal *refusal;
	bool administrator;
	u32 serial; /* keeps this subscription's groups apart from those of others */
};

static int parse_metric(struct parser *parser, struct pcmon_request *request, const char *name)
{
	if (!pcmon_catalogue_find(name, &request->recipe))
		return pcmon_refuse(parser->refusal, -EINVAL, "this CPU has no metric \"%s\"",
				    name);
	if (!(request->recipe.events->flags & PCMON_METRIC_SENSITIVE) || parser->administrator)
		return 0;
	parser->sub->least_spacing = PCMON_SENSITIVE_NS;
	if (parser->sub->interval < PCMON_SENSITIVE_NS)
		return pcmon_refuse(
			parser->refusal, -EPERM,
			"%s is a known side channel: at intervals under 1 s it needs CAP_SYS_ADMIN",
			name);
	return 0;
}

static int parse_request(struct parser *parser, struct pcmon_request *request,
			 const struct nlattr *nest)
{
	struct nlattr *attrs[ARRAY_SIZE(request_policy)], *metric, *mode;
	int err = nla_parse_nested(attrs, ARRAY_SIZE(attrs) - 1, nest, request_policy, NULL);
	struct pcmon_refusal *refusal = parser->refusal;
	unsigned int type, raw_attributes = 0;

	if (err)
		return err;
	metric = attrs[PCMON_A_REQUEST_METRIC];
	mode = attrs[PCMON_A_REQUEST_MODE];
	request->mode = mode ? nla_get_u32(mode) : PCMON_MODE_SHARED;
	for (type = PCMON_A_REQUEST_BOX_TYPE; type <= PCMON_A_REQUEST_GROUP; type++)
		raw_attributes += !!attrs[type];

	if (!metric == !raw_attributes)
		err = pcmon_refuse(refusal, -EINVAL, "a request is either a metric or a raw event");
	else if (metric)
		err = parse_metric(parser, request, nla_data(metric));
	else if (parser->administrator)
		err = pcmon_parse_raw(request, attrs, parser->serial, refusal);
	else
		err = pcmon_refuse(refusal, -EPERM, "raw events need CAP_SYS_ADMIN");
	return err ?: parse_nodes(request, nest, refusal);
}

static int parse_subscription(struct pcmon_subscription *sub, struct sk_buff *skb,
			      struct genl_info *info, struct pcmon_refusal *refusal)
{
	static u32 serial;
	struct parser parser = { sub, refusal, netlink_capable(skb, CAP_SYS_ADMIN), ++serial };
	struct pcmon_request *request = sub->requests;
	const struct nlattr *attr;
	int left, err = 0;

	if (info->attrs[PCMON_A_SUB_INTERVAL])
		sub->interval = nla_get_u64(info->attrs[PCMON_A_SUB_INTERVAL]);
	if (sub->interval < PCMON_MIN_INTERVAL_NS || sub->interval > PCMON_MAX_INTERVAL_NS)
		return pcmon_refuse(refusal, -ERANGE, "the interval must be %llu to %llu ns",
				    PCMON_MIN_INTERVAL_NS, PCMON_MAX_INTERVAL_NS);
	sub->split = nla_get_flag(info->attrs[PCMON_A_SUB_SPLIT]);
	nlmsg_for_each_attr(attr, info->nlhdr, GENL_HDRLEN, left)
		if (!err && nla_type(attr) == PCMON_A_SUB_REQUEST)
			err = parse_request(&parser, request++, attr);
	return err;
}

static int check_support(struct pcmon_refusal *refusal)
{
	static const char *const causes[] = {
		[PCMON_SUPPORT_UNKNOWN_CPU] = "the module does not know this CPU",
		[PCMON_SUPPORT_HYPERVISOR] = "a virtual machine cannot reach the uncore's counters",
		[PCMON_SUPPORT_NO_REGISTERS] = "the uncore's registers do not answer",
	};

	if (pcmon_machine.support == PCMON_SUPPORT_OK)
		return 0;
	return pcmon_refuse(refusal, -ENODEV, "%s", causes[pcmon_machine.support]);
}

int pcmon_subscribe(struct sk_buff *skb, struct genl_info *info, struct pcmon_refusal *refusal)
{
	unsigned int count =
		count_attributes(nlmsg_attrdata(info->nlhdr, GENL_HDRLEN),
				 nlmsg_attrlen(info->nlhdr, GENL_HDRLEN), PCMON_A_SUB_REQUEST);
	struct pcmon_subscription *sub;
	int err = check_support(refusal);

	if (err)
		return err;
	if (!count || count > PCMON_MAX_REQUESTS)
		return pcmon_refuse(refusal, count ? -E2BIG : -EINVAL,
				    "a subscription takes 1 to %d requests", PCMON_MAX_REQUESTS);
	sub = pcmon_subscription_alloc(count, NETLINK_CB(skb).sk, info->snd_portid);
	if (!sub)
		return -ENOMEM;
	err = parse_subscription(sub, skb, info, refusal) ?: pcmon_subscription_add(sub, refusal);
	if (err) {
		pcmon_subscription_free(sub);
		return err;
	}

	/* The reply goes out ahead of any sample. */
	err = pcmon_reply(info, pcmon_fill_subscription, sub);
	if (err)
		pcmon_subscription_remove(sub);
	else
		pcmon_subscription_start(sub);
	return err;
}

static int act_on_own(struct sk_buff *skb, struct genl_info *info, struct pcmon_refusal *refusal,
		      void (*act)(struct pcmon_subscription *))
{
	const struct nlattr *id = info->attrs[PCMON_A_SUB_ID];
	struct pcmon_subscription *sub;

	list_for_each_entry(sub, &pcmon_subscriptions, list) {
		if (id && sub->id == nla_get_u64(id) && sub->sock == NETLINK_CB(skb).sk) {
			act(sub);
			return 0;
		}
	}
	return pcmon_refuse(refusal, -ESRCH, "this socket has no subscription with that id");
}

int pcmon_unsubscribe(struct sk_buff *skb, struct genl_info *info, struct pcmon_refusal *refusal)
{
	return act_on_own(skb, info, refusal, pcmon_subscription_remove);
}

int pcmon_request_sample(struct sk_buff *skb, struct genl_info *info, struct pcmon_refusal *refusal)
{
	return act_on_own(skb, info, refusal, pcmon_subscription_request_sample);
}
