// SPDX-License-Identifier: GPL-2.0-only
/* The commands that make, prompt and end a subscription. */

#include <linux/slab.h>

#include "hw/catalogue.h"
#include "hw/box.h"
#include "family.h"
#include "permission.h"
#include "subscription/subscription.h"
#include "topology/topology.h"

static const struct nla_policy request_policy[PCMON_A_REQUEST_PEAKS + 1] = {
	[PCMON_A_REQUEST_METRIC] = { .type = NLA_NUL_STRING, .len = PCMON_METRIC_NAME_SIZE - 1 },
	[PCMON_A_REQUEST_MODE] = NLA_POLICY_MAX(NLA_U32, PCMON_MODE_ON_DEMAND),
	[PCMON_A_REQUEST_NODE] = { .type = NLA_U32 },
	[PCMON_A_REQUEST_BOX_TYPE] = { .type = NLA_NUL_STRING, .len = PCMON_NAME_SIZE - 1 },
	[PCMON_A_REQUEST_CONFIG] = { .type = NLA_U64 },
	[PCMON_A_REQUEST_FILTER] = { .type = NLA_U64 },
	[PCMON_A_REQUEST_FILTER_MASK] = { .type = NLA_U64 },
	[PCMON_A_REQUEST_COUNTERS] = NLA_POLICY_RANGE(NLA_U32, 1, U8_MAX),
	[PCMON_A_REQUEST_GROUP] = NLA_POLICY_RANGE(NLA_U32, 1, U8_MAX),
	[PCMON_A_REQUEST_PEAKS] = { .type = NLA_FLAG },
};

static const struct nla_policy threshold_policy[PCMON_A_THRESHOLD_RATE + 1] = {
	[PCMON_A_THRESHOLD_NODE] = { .type = NLA_U32 },
	[PCMON_A_THRESHOLD_RATE] = { .type = NLA_U64 },
};

const struct nla_policy pcmon_subscribe_policy[PCMON_A_SUB_LINKS + 1] = {
	[PCMON_A_SUB_INTERVAL] = { .type = NLA_U64 },
	[PCMON_A_SUB_REQUEST] = NLA_POLICY_NESTED(request_policy),
	[PCMON_A_SUB_SPLIT] = { .type = NLA_FLAG },
	[PCMON_A_SUB_BATCH] = { .type = NLA_U64 },
	[PCMON_A_SUB_RESOLUTION] = { .type = NLA_U64 },
	[PCMON_A_SUB_THRESHOLD] = NLA_POLICY_NESTED(threshold_policy),
	[PCMON_A_SUB_LINKS] = { .type = NLA_FLAG },
};

const struct nla_policy pcmon_thresholds_policy[PCMON_A_SUB_THRESHOLD + 1] = {
	[PCMON_A_SUB_ID] = { .type = NLA_U64 },
	[PCMON_A_SUB_THRESHOLD] = NLA_POLICY_NESTED(threshold_policy),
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

static unsigned int count_in_message(const struct genl_info *info, int type)
{
	return count_attributes(nlmsg_attrdata(info->nlhdr, GENL_HDRLEN),
				nlmsg_attrlen(info->nlhdr, GENL_HDRLEN), type);
}

/* A node that is gone, or yet to come, is no error: its threshold just applies to nothing. */
static int parse_thresholds(struct pcmon_subscription *sub, const struct genl_info *info,
			    struct pcmon_refusal *refusal)
{
	unsigned int count = count_in_message(info, PCMON_A_SUB_THRESHOLD);
	struct pcmon_threshold *thresholds, *next;
	const struct nlattr *attr, *node;
	int left;

	if (count > PCMON_MAX_THRESHOLDS)
		return pcmon_refuse(refusal, -E2BIG, "a subscription takes at most %d thresholds",
				    PCMON_MAX_THRESHOLDS);
	thresholds = kvcalloc(count, sizeof(*thresholds), GFP_KERNEL_ACCOUNT);
	if (!thresholds)
		return -ENOMEM;
	next = thresholds;
	nlmsg_for_each_attr(attr, info->nlhdr, GENL_HDRLEN, left) {
		if (nla_type(attr) != PCMON_A_SUB_THRESHOLD)
			continue;
		node = nla_find_nested(attr, PCMON_A_THRESHOLD_NODE);
		next->node = node ? nla_get_u32(node) : 0;
		next->rate = pcmon_u64_or_zero(nla_find_nested(attr, PCMON_A_THRESHOLD_RATE));
		if (next++->rate > PCMON_MAX_THRESHOLD_RATE) {
			kvfree(thresholds);
			return pcmon_refuse(refusal, -ERANGE, "a threshold may be at most 2^48");
		}
	}
	kvfree(sub->thresholds);
	sub->thresholds = thresholds;
	sub->threshold_count = count;
	return 0;
}

/* A device stands for the port or stack that counts it, which outlasts it. */
static struct pcmon_node_choice choose_node(const struct pcmon_node *node)
{
	bool for_device = node->scope == PCMON_SCOPE_DEVICE;

	while (node->scope == PCMON_SCOPE_DEVICE)
		node = node->parent;
	return (struct pcmon_node_choice){ .id = node->id, .for_device = for_device };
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
	request->nodes = kcalloc(count, sizeof(*request->nodes), GFP_KERNEL_ACCOUNT);
	if (!request->nodes)
		return -ENOMEM;
	nla_for_each_nested(attr, nest, left) {
		const struct pcmon_node *node;

		if (nla_type(attr) != PCMON_A_REQUEST_NODE)
			continue;
		node = pcmon_node_find(nla_get_u32(attr));
		if (!node)
			return pcmon_refuse(refusal, -ESTALE, "there is no node %u",
					    nla_get_u32(attr));
		request->nodes[request->node_count++] = choose_node(node);
	}
	return 0;
}

struct parser {
	struct pcmon_subscription *sub;
	struct pcmon_refusal *refusal;
	u32 serial; /* keeps this subscription's groups apart from those of others */
};

static int parse_metric(struct parser *parser, struct pcmon_request *request, const char *name)
{
	if (!pcmon_catalogue_find(name, &request->metric_def))
		return pcmon_refuse(parser->refusal, -EINVAL, "this CPU has no metric \"%s\"",
				    name);
	if (!pcmon_is_sensitive(request) || parser->sub->administrator)
		return 0;
	parser->sub->on_beat = true;
	if (parser->sub->interval % PCMON_BEAT_NS || request->peaks)
		return pcmon_refuse(
			parser->refusal, -EPERM,
			"%s is a known side channel: without CAP_SYS_ADMIN it is read in whole seconds only",
			name);
	return 0;
}

static int check_pace(const struct pcmon_subscription *sub, const struct pcmon_request *request,
		      struct pcmon_refusal *refusal)
{
	const struct cpudb_metric *metric = request->metric_def.events->metric;

	if (sub->interval < PCMON_FAST_INTERVAL_NS && request->mode != PCMON_MODE_PINNED)
		return pcmon_refuse(refusal, -ERANGE,
				    "at an interval under 1 ms, %s must be pinned", metric->name);
	if (request->peaks && !sub->resolution)
		return pcmon_refuse(refusal, -EINVAL, "peaks need a resolution");
	if (request->peaks &&
	    (request->metric_def.type->gauge || metric->scope == PCMON_SCOPE_SOCKET))
		return pcmon_refuse(refusal, -EINVAL,
				    "%s has no peaks: it is a level, or a sum over a socket",
				    metric->name);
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
	request->peaks = nla_get_flag(attrs[PCMON_A_REQUEST_PEAKS]);
	for (type = PCMON_A_REQUEST_BOX_TYPE; type <= PCMON_A_REQUEST_GROUP; type++)
		raw_attributes += !!attrs[type];

	if (!metric == !raw_attributes)
		err = pcmon_refuse(refusal, -EINVAL, "a request is either a metric or a raw event");
	else if (metric)
		err = parse_metric(parser, request, nla_data(metric));
	else if (parser->sub->administrator)
		err = pcmon_parse_raw(request, attrs, parser->serial, refusal);
	else
		err = pcmon_refuse(refusal, -EPERM, "raw events need CAP_SYS_ADMIN");
	return err						 ?:
		       check_pace(parser->sub, request, refusal) ?:
		       parse_nodes(request, nest, refusal);
}

static int parse_times(struct pcmon_subscription *sub, struct nlattr **attrs,
		       struct pcmon_refusal *refusal)
{
	sub->interval = pcmon_u64_or_zero(attrs[PCMON_A_SUB_INTERVAL]);
	sub->batch = pcmon_u64_or_zero(attrs[PCMON_A_SUB_BATCH]);
	sub->resolution = pcmon_u64_or_zero(attrs[PCMON_A_SUB_RESOLUTION]);
	if (sub->interval < PCMON_MIN_INTERVAL_NS || sub->interval > PCMON_MAX_INTERVAL_NS)
		return pcmon_refuse(refusal, -ERANGE, "the interval must be %llu to %llu ns",
				    PCMON_MIN_INTERVAL_NS, PCMON_MAX_INTERVAL_NS);
	if (sub->interval < PCMON_FAST_INTERVAL_NS && sub->batch < PCMON_FAST_INTERVAL_NS)
		return pcmon_refuse(refusal, -ERANGE,
				    "an interval under 1 ms needs batches of at least 1 ms");
	if (sub->batch > PCMON_MAX_BATCH_NS)
		return pcmon_refuse(refusal, -ERANGE, "a batch may span at most 1 s");
	if (sub->resolution && sub->batch)
		return pcmon_refuse(refusal, -EINVAL, "samples with peaks cannot come in batches");
	if (sub->resolution &&
	    (sub->resolution < PCMON_MIN_RESOLUTION_NS || sub->resolution > sub->interval))
		return pcmon_refuse(refusal, -ERANGE,
				    "the resolution must be from %llu ns up to the interval",
				    PCMON_MIN_RESOLUTION_NS);
	return 0;
}

static int parse_subscription(struct pcmon_subscription *sub, struct genl_info *info,
			      struct pcmon_refusal *refusal)
{
	static u32 serial;
	struct parser parser = { sub, refusal, ++serial };
	struct pcmon_request *request = sub->requests;
	const struct nlattr *attr;
	int left, err;

	err = parse_times(sub, info->attrs, refusal) ?: parse_thresholds(sub, info, refusal);
	sub->split = nla_get_flag(info->attrs[PCMON_A_SUB_SPLIT]);
	sub->link_watch.wanted = nla_get_flag(info->attrs[PCMON_A_SUB_LINKS]);
	nlmsg_for_each_attr(attr, info->nlhdr, GENL_HDRLEN, left)
		if (!err && nla_type(attr) == PCMON_A_SUB_REQUEST)
			err = parse_request(&parser, request++, attr);
	return err;
}

int pcmon_check_support(struct pcmon_refusal *refusal)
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
	unsigned int count = count_in_message(info, PCMON_A_SUB_REQUEST);
	struct pcmon_subscription *sub;
	int err = pcmon_check_support(refusal);

	if (err)
		return err;
	if (!count || count > PCMON_MAX_REQUESTS)
		return pcmon_refuse(refusal, count ? -E2BIG : -EINVAL,
				    "a subscription takes 1 to %d requests", PCMON_MAX_REQUESTS);
	sub = pcmon_subscription_alloc(count, NETLINK_CB(skb).sk, info->snd_portid);
	if (!sub)
		return -ENOMEM;
	sub->administrator = pcmon_may_administer(skb);
	err = parse_subscription(sub, info, refusal) ?: pcmon_subscription_add(sub, refusal);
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

static int find_own(struct sk_buff *skb, struct genl_info *info, struct pcmon_refusal *refusal,
		    struct pcmon_subscription **found)
{
	const struct nlattr *id = info->attrs[PCMON_A_SUB_ID];
	struct pcmon_subscription *sub;

	if (!id)
		return pcmon_refuse(refusal, -EINVAL, "this needs the id of a subscription");
	list_for_each_entry(sub, &pcmon_subscriptions, list) {
		if (sub->id == nla_get_u64(id) && sub->sock == NETLINK_CB(skb).sk) {
			*found = sub;
			return 0;
		}
	}
	return pcmon_refuse(refusal, -ESRCH, "this socket has no subscription with that id");
}

int pcmon_unsubscribe(struct sk_buff *skb, struct genl_info *info, struct pcmon_refusal *refusal)
{
	struct pcmon_subscription *sub = NULL;
	int err = find_own(skb, info, refusal, &sub);

	if (!err)
		pcmon_subscription_remove(sub);
	return err;
}

int pcmon_request_sample(struct sk_buff *skb, struct genl_info *info, struct pcmon_refusal *refusal)
{
	struct pcmon_subscription *sub = NULL;
	int err = find_own(skb, info, refusal, &sub);

	if (!err)
		pcmon_subscription_request_sample(sub);
	return err;
}

int pcmon_set_thresholds(struct sk_buff *skb, struct genl_info *info, struct pcmon_refusal *refusal)
{
	struct pcmon_subscription *sub = NULL;
	int err = find_own(skb, info, refusal, &sub) ?: parse_thresholds(sub, info, refusal);

	if (!err)
		pcmon_subscription_apply_thresholds(sub);
	return err;
}
