// SPDX-License-Identifier: GPL-2.0-only
/* Raw events: a control word from user space, of which only known and harmless bits get through. */

#include <net/netlink.h>

#include "sampler/hw_event.h"
#include "hw/catalogue.h"
#include "hw/box.h"
#include "family.h"
#include "sampler/box_schedule.h"
#include "subscription/subscription.h"

#define RAW_GROUP BIT(31) /* no table uses it */

static const struct cpudb_metric raw_metric = { .name = "raw", .scope = PCMON_SCOPE_BOX };

static int check_event(const struct cpudb_box_type *type, const struct cpudb_event *event,
		       struct pcmon_refusal *refusal)
{
	if (event->config & ~type->raw_config)
		return pcmon_refuse(refusal, -EINVAL,
				    "bits %#llx of the control select no event on a %s box",
				    event->config & ~type->raw_config, type->name);
	if (event->filter_mask & ~type->raw_filter)
		return pcmon_refuse(refusal, -EINVAL, "a %s box has no filter bits %#llx",
				    type->name, event->filter_mask & ~type->raw_filter);
	if (!event->config && !type->enable)
		return pcmon_refuse(refusal, -EINVAL, "a control of 0 stops a %s counter",
				    type->name);
	if (!pcmon_event_counters(type, event))
		return pcmon_refuse(refusal, -EINVAL, "none of those %s counters can count %#llx",
				    type->name, event->config);
	return 0;
}

int pcmon_parse_raw(struct pcmon_request *request, struct nlattr **attrs, u32 serial,
		    struct pcmon_refusal *refusal)
{
	const struct nlattr *name = attrs[PCMON_A_REQUEST_BOX_TYPE];
	const struct nlattr *counters = attrs[PCMON_A_REQUEST_COUNTERS];
	const struct nlattr *group = attrs[PCMON_A_REQUEST_GROUP];
	u64 filter = pcmon_u64_or_zero(attrs[PCMON_A_REQUEST_FILTER]);
	const struct cpudb_box_type *type;

	if (!name || !attrs[PCMON_A_REQUEST_CONFIG])
		return pcmon_refuse(refusal, -EINVAL, "a raw event needs a box type and a config");
	type = pcmon_catalogue_raw_type(nla_data(name));
	if (!type)
		return pcmon_refuse(refusal, -EINVAL,
				    "the module programs no box of type \"%s\" on this machine",
				    (const char *)nla_data(name));

	request->raw = (struct cpudb_event){
		.metric = &raw_metric,
		.config = nla_get_u64(attrs[PCMON_A_REQUEST_CONFIG]),
		.filter = filter,
		.filter_mask = filter | pcmon_u64_or_zero(attrs[PCMON_A_REQUEST_FILTER_MASK]),
		.counters = counters ? nla_get_u32(counters) : 0,
		.group_id = group ? RAW_GROUP | serial << 8 | nla_get_u32(group) : 0,
	};
	request->metric_def = (struct pcmon_metric_def){ type, &request->raw, 1 };
	return check_event(type, &request->raw, refusal);
}
