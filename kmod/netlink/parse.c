// SPDX-License-Identifier: GPL-2.0-only
/*
 * The generated policies have already checked each attribute's type and length, and the ranges that
 * the spec can state. This file checks the rest: the 64-bit limits, the names, and the rules that
 * connect one attribute with another.
 */

#include <linux/slab.h>

#include "subscription/memory.h"
#include "extack.h"
#include "family.h"
#include "parse.h"
#include "raw.h"
#include "subscription/energy_limit.h"
#include "topology/topology.h"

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

/* Replaces all thresholds, or on failure none. One for a node that does not exist has no effect. */
int pcmon_parse_thresholds(struct pcmon_sub_config *config, struct genl_info *info)
{
	unsigned int count = count_in_message(info, PCMON_A_SUB_THRESHOLD);
	struct pcmon_threshold *thresholds, *next;
	const struct nlattr *attr;
	int left;

	if (count > PCMON_MAX_THRESHOLDS) {
		pcmon_extack_format(info, NULL, "a subscription takes at most %d thresholds",
				    PCMON_MAX_THRESHOLDS);
		return -E2BIG;
	}
	thresholds = pcmon_reader_calloc(count, sizeof(*thresholds));
	if (!thresholds)
		return -ENOMEM;
	next = thresholds;
	nlmsg_for_each_attr(attr, info->nlhdr, GENL_HDRLEN, left) {
		const struct nlattr *node, *rate;

		if (nla_type(attr) != PCMON_A_SUB_THRESHOLD)
			continue;
		node = nla_find_nested(attr, PCMON_A_THRESHOLD_NODE);
		rate = nla_find_nested(attr, PCMON_A_THRESHOLD_RATE);
		next->node = node ? nla_get_u32(node) : 0;
		next->rate = pcmon_u64_or_zero(rate);
		if (next->rate > PCMON_MAX_THRESHOLD_RATE) {
			NL_SET_ERR_MSG_ATTR(info->extack, rate, "a threshold may be at most 2^48");
			kvfree(thresholds);
			return -ERANGE;
		}
		next++;
	}
	kvfree(config->thresholds);
	config->thresholds = thresholds;
	config->threshold_count = count;
	return 0;
}

/* A device is replaced by the port or stack that counts it, which stays when the device goes. */
static struct pcmon_node_choice choose_node(const struct pcmon_node *node)
{
	bool for_device = node->scope == PCMON_SCOPE_DEVICE;

	while (node->scope == PCMON_SCOPE_DEVICE)
		node = node->parent;
	return (struct pcmon_node_choice){ .id = node->id, .for_device = for_device };
}

static int parse_nodes(struct pcmon_request *request, const struct nlattr *nest,
		       struct genl_info *info)
{
	unsigned int count = count_attributes(nla_data(nest), nla_len(nest), PCMON_A_REQUEST_NODE);
	const struct nlattr *attr;
	int left;

	if (count > PCMON_MAX_REQUEST_NODES) {
		pcmon_extack_format(info, nest, "a request may name at most %d nodes",
				    PCMON_MAX_REQUEST_NODES);
		return -E2BIG;
	}
	request->nodes = pcmon_reader_calloc(count, sizeof(*request->nodes));
	if (!request->nodes)
		return -ENOMEM;
	nla_for_each_nested(attr, nest, left) {
		const struct pcmon_node *node;

		if (nla_type(attr) != PCMON_A_REQUEST_NODE)
			continue;
		node = pcmon_topology_find(nla_get_u32(attr));
		if (!node) {
			pcmon_extack_format(info, attr, "there is no node %u", nla_get_u32(attr));
			return -ESTALE;
		}
		request->nodes[request->node_count++] = choose_node(node);
	}
	return 0;
}

static int parse_metric(struct pcmon_sub_config *config, struct pcmon_request *request,
			const struct nlattr *attr, struct genl_info *info)
{
	const char *name = nla_data(attr);
	int err;

	if (!pcmon_catalogue_find(name, &request->metric_def)) {
		pcmon_extack_format(info, attr, "this CPU has no metric \"%s\"", name);
		return -EINVAL;
	}
	err = pcmon_energy_limit_request(config, request);
	if (err)
		pcmon_extack_format(
			info, attr,
			"%s is a known side channel: without CAP_SYS_ADMIN it is read in whole seconds only",
			name);
	return err;
}

/* Parses what a request counts: either a metric or a raw event. */
static int parse_events(struct pcmon_sub_config *config, struct pcmon_request *request,
			struct nlattr **attrs, u32 serial, struct genl_info *info)
{
	const struct nlattr *metric = attrs[PCMON_A_REQUEST_METRIC];
	bool raw = false;
	int type;

	for (type = PCMON_A_REQUEST_BOX_TYPE; type <= PCMON_A_REQUEST_GROUP; type++)
		raw |= !!attrs[type];
	if (!metric == !raw) {
		NL_SET_ERR_MSG_ATTR(info->extack, metric,
				    "a request is either a metric or a raw event");
		return -EINVAL;
	}
	if (metric)
		return parse_metric(config, request, metric, info);
	if (!config->administrator) {
		GENL_SET_ERR_MSG(info, "raw events need CAP_SYS_ADMIN");
		return -EPERM;
	}
	return pcmon_parse_raw(request, attrs, serial, info);
}

/* Checks a request's mode and peaks against the subscription's interval and resolution. */
static int check_timing(const struct pcmon_sub_config *config, const struct pcmon_request *request,
			struct nlattr **attrs, struct genl_info *info)
{
	const struct cpudb_metric *metric = pcmon_request_metric(request);
	const struct nlattr *peaks = attrs[PCMON_A_REQUEST_PEAKS];

	if (config->interval < PCMON_FAST_INTERVAL_NS && request->mode != PCMON_MODE_PINNED) {
		pcmon_extack_format(info, attrs[PCMON_A_REQUEST_MODE],
				    "at an interval under 1 ms, %s must be pinned", metric->name);
		return -ERANGE;
	}
	if (peaks && !config->resolution) {
		NL_SET_ERR_MSG_ATTR(info->extack, peaks, "peaks need a resolution");
		return -EINVAL;
	}
	if (peaks && (request->metric_def.type->gauge || metric->scope == PCMON_SCOPE_SOCKET)) {
		pcmon_extack_format(info, peaks,
				    "%s has no peaks: it is a level, or a sum over a socket",
				    metric->name);
		return -EINVAL;
	}
	return 0;
}

static int parse_request(struct pcmon_sub_config *config, struct pcmon_request *request,
			 const struct nlattr *nest, u32 serial, struct genl_info *info)
{
	struct nlattr *attrs[ARRAY_SIZE(pcmon_request_nl_policy)], *mode;
	int err;

	err = nla_parse_nested(attrs, ARRAY_SIZE(attrs) - 1, nest, pcmon_request_nl_policy,
			       info->extack);
	if (err)
		return err;
	mode = attrs[PCMON_A_REQUEST_MODE];
	request->mode = mode ? nla_get_u32(mode) : PCMON_MODE_SHARED;
	request->peaks = nla_get_flag(attrs[PCMON_A_REQUEST_PEAKS]);

	err = parse_events(config, request, attrs, serial, info);
	if (err)
		return err;
	err = check_timing(config, request, attrs, info);
	if (err)
		return err;
	return parse_nodes(request, nest, info);
}

static int parse_times(struct pcmon_sub_config *config, struct genl_info *info)
{
	const struct nlattr *interval = info->attrs[PCMON_A_SUB_INTERVAL];
	const struct nlattr *batch = info->attrs[PCMON_A_SUB_BATCH];
	const struct nlattr *resolution = info->attrs[PCMON_A_SUB_RESOLUTION];

	config->interval = pcmon_u64_or_zero(interval);
	config->batch = pcmon_u64_or_zero(batch);
	config->resolution = pcmon_u64_or_zero(resolution);
	if (config->interval < PCMON_MIN_INTERVAL_NS || config->interval > PCMON_MAX_INTERVAL_NS) {
		pcmon_extack_format(info, interval, "the interval must be %llu to %llu ns",
				    PCMON_MIN_INTERVAL_NS, PCMON_MAX_INTERVAL_NS);
		return -ERANGE;
	}
	if (config->interval < PCMON_FAST_INTERVAL_NS && config->batch < PCMON_FAST_INTERVAL_NS) {
		NL_SET_ERR_MSG_ATTR(info->extack, interval,
				    "an interval under 1 ms needs batches of at least 1 ms");
		return -ERANGE;
	}
	if (config->batch > PCMON_MAX_BATCH_NS) {
		NL_SET_ERR_MSG_ATTR(info->extack, batch, "a batch may span at most 1 s");
		return -ERANGE;
	}
	if (!config->resolution)
		return 0;
	if (config->batch) {
		NL_SET_ERR_MSG_ATTR(info->extack, batch,
				    "samples with peaks cannot come in batches");
		return -EINVAL;
	}
	if (config->resolution < PCMON_MIN_RESOLUTION_NS || config->resolution > config->interval) {
		pcmon_extack_format(info, resolution,
				    "the resolution must be from %llu ns up to the interval",
				    PCMON_MIN_RESOLUTION_NS);
		return -ERANGE;
	}
	return 0;
}

static int fill_config(struct pcmon_sub_config *config, struct genl_info *info)
{
	static u32 serial; /* under the machine's lock */
	struct pcmon_request *request = config->requests;
	const struct nlattr *attr;
	int left, err;

	config->split = nla_get_flag(info->attrs[PCMON_A_SUB_SPLIT]);
	config->links = nla_get_flag(info->attrs[PCMON_A_SUB_LINKS]);
	config->own_periods = nla_get_flag(info->attrs[PCMON_A_SUB_OWN_PERIODS]);
	err = parse_times(config, info);
	if (err)
		return err;
	err = pcmon_parse_thresholds(config, info);
	if (err)
		return err;

	serial++;
	nlmsg_for_each_attr(attr, info->nlhdr, GENL_HDRLEN, left) {
		if (nla_type(attr) != PCMON_A_SUB_REQUEST)
			continue;
		err = parse_request(config, request++, attr, serial, info);
		if (err)
			return err;
	}
	return 0;
}

/* Returns the settings that a SUBSCRIBE request asks for, or an ERR_PTR(). */
struct pcmon_sub_config *pcmon_parse_config(struct genl_info *info, bool administrator)
{
	unsigned int count = count_in_message(info, PCMON_A_SUB_REQUEST);
	struct pcmon_sub_config *config;
	int err;

	if (!count || count > PCMON_MAX_REQUESTS) {
		pcmon_extack_format(info, NULL, "a subscription takes 1 to %d requests",
				    PCMON_MAX_REQUESTS);
		return ERR_PTR(count ? -E2BIG : -EINVAL);
	}
	config = pcmon_config_alloc(count);
	if (!config)
		return ERR_PTR(-ENOMEM);
	config->administrator = administrator;
	err = fill_config(config, info);
	if (err) {
		pcmon_config_free(config);
		return ERR_PTR(err);
	}
	return config;
}
