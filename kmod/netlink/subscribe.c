// SPDX-License-Identifier: GPL-2.0-only
/* The handlers of the commands that make, change and end a subscription. */

#include "extack.h"
#include "family.h"
#include "get.h"
#include "parse.h"
#include "permission.h"
#include "subscriber.h"
#include "subscription/admission.h"

/* Returns the subscription that a request asks for, not yet admitted, or an ERR_PTR(). */
static struct pcmon_subscription *create_subscription(struct sk_buff *skb, struct genl_info *info)
{
	struct pcmon_subscription *sub;
	struct pcmon_sub_config *config;
	struct pcmon_reader *reader;

	config = pcmon_parse_config(info, pcmon_may_administer(skb));
	if (IS_ERR(config))
		return ERR_CAST(config);
	reader = pcmon_subscriber_create(NETLINK_CB(skb).sk, info->snd_portid);
	if (!reader)
		goto free_config;
	sub = pcmon_subscription_create(config, reader);
	if (!sub)
		goto release_reader;
	return sub;

release_reader:
	reader->ops->release(reader);
free_config:
	pcmon_config_free(config);
	return ERR_PTR(-ENOMEM);
}

int pcmon_nl_subscribe_doit(struct sk_buff *skb, struct genl_info *info)
{
	struct pcmon_explanation why = {};
	struct pcmon_subscription *sub;
	int err = pcmon_check_support(info);

	if (err)
		return err;
	sub = create_subscription(skb, info);
	if (IS_ERR(sub))
		return PTR_ERR(sub);
	err = pcmon_admit(sub, &why);
	if (err) {
		if (why.text[0])
			pcmon_extack_format(info, NULL, "%s", why.text);
		pcmon_subscription_free(sub);
		return err;
	}

	/* The reply must reach the reader before any sample does. */
	err = pcmon_reply(info, pcmon_fill_subscription, sub);
	if (err) {
		pcmon_subscription_remove(sub);
		return err;
	}
	pcmon_subscription_start(sub);
	return 0;
}

/* Returns the subscription that a request names if the same socket made it, or an ERR_PTR(). */
static struct pcmon_subscription *find_own(struct sk_buff *skb, struct genl_info *info)
{
	const struct nlattr *id = info->attrs[PCMON_A_SUB_ID];
	struct pcmon_subscription *sub;

	if (!id) {
		GENL_SET_ERR_MSG(info, "this needs the id of a subscription");
		return ERR_PTR(-EINVAL);
	}
	list_for_each_entry(sub, &pcmon_subscriptions, list)
		if (sub->reader->subscription_id == nla_get_u64(id) &&
		    pcmon_subscriber_is(sub->reader, NETLINK_CB(skb).sk))
			return sub;
	NL_SET_ERR_MSG_ATTR(info->extack, id, "this socket has no subscription with that id");
	return ERR_PTR(-ESRCH);
}

int pcmon_nl_unsubscribe_doit(struct sk_buff *skb, struct genl_info *info)
{
	struct pcmon_subscription *sub = find_own(skb, info);

	if (IS_ERR(sub))
		return PTR_ERR(sub);
	pcmon_subscription_remove(sub);
	return 0;
}

int pcmon_nl_request_sample_doit(struct sk_buff *skb, struct genl_info *info)
{
	struct pcmon_subscription *sub = find_own(skb, info);

	if (IS_ERR(sub))
		return PTR_ERR(sub);
	pcmon_subscription_request_sample(sub);
	return 0;
}

int pcmon_nl_set_thresholds_doit(struct sk_buff *skb, struct genl_info *info)
{
	struct pcmon_subscription *sub = find_own(skb, info);
	int err;

	if (IS_ERR(sub))
		return PTR_ERR(sub);
	err = pcmon_parse_thresholds(sub->config, info);
	if (err)
		return err;
	pcmon_subscription_apply_thresholds(sub);
	return 0;
}
