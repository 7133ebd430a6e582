// SPDX-License-Identifier: GPL-2.0-only
/*
 * A raw event is a control word that comes from user space. Only the bits that select or filter an
 * event are accepted, so that no request can freeze a box, reset a counter or raise an interrupt.
 */

#include "extack.h"
#include "family.h"
#include "raw.h"
#include "hw/catalogue.h"

/* Set in the group id of a raw event. No group in the CPU tables has this bit. */
#define RAW_GROUP BIT(31)

static const struct cpudb_metric raw_metric = { .name = "raw", .scope = PCMON_SCOPE_BOX };

static int check_event(const struct cpudb_box_type *type, const struct cpudb_event *event,
		       struct nlattr **attrs, struct genl_info *info)
{
	const struct nlattr *config = attrs[PCMON_A_REQUEST_CONFIG];

	if (event->config & ~type->raw_config) {
		pcmon_extack_format(info, config,
				    "bits %#llx of the control select no event on a %s box",
				    event->config & ~type->raw_config, type->name);
		return -EINVAL;
	}
	if (event->filter_mask & ~type->raw_filter) {
		bool in_filter = event->filter & ~type->raw_filter;
		int bad = in_filter ? PCMON_A_REQUEST_FILTER : PCMON_A_REQUEST_FILTER_MASK;

		pcmon_extack_format(info, attrs[bad], "a %s box has no filter bits %#llx",
				    type->name, event->filter_mask & ~type->raw_filter);
		return -EINVAL;
	}
	if (!event->config && !type->enable) {
		pcmon_extack_format(info, config, "a control of 0 stops a %s counter", type->name);
		return -EINVAL;
	}
	if (!cpudb_event_counters(type, event)) {
		pcmon_extack_format(info, attrs[PCMON_A_REQUEST_COUNTERS],
				    "none of those %s counters can count %#llx", type->name,
				    event->config);
		return -EINVAL;
	}
	return 0;
}

int pcmon_parse_raw(struct pcmon_request *request, struct nlattr **attrs, u32 serial,
		    struct genl_info *info)
{
	const struct nlattr *name = attrs[PCMON_A_REQUEST_BOX_TYPE];
	const struct nlattr *counters = attrs[PCMON_A_REQUEST_COUNTERS];
	const struct nlattr *group = attrs[PCMON_A_REQUEST_GROUP];
	u64 filter = pcmon_u64_or_zero(attrs[PCMON_A_REQUEST_FILTER]);
	const struct cpudb_box_type *type;

	if (!name || !attrs[PCMON_A_REQUEST_CONFIG]) {
		GENL_SET_ERR_MSG(info, "a raw event needs a box type and a config");
		return -EINVAL;
	}
	type = pcmon_catalogue_raw_type(nla_data(name));
	if (!type) {
		pcmon_extack_format(info, name,
				    "the module programs no box of type \"%s\" on this machine",
				    (const char *)nla_data(name));
		return -EINVAL;
	}

	request->raw = (struct cpudb_event){
		.metric = &raw_metric,
		.config = nla_get_u64(attrs[PCMON_A_REQUEST_CONFIG]),
		.filter = filter,
		.filter_mask = filter | pcmon_u64_or_zero(attrs[PCMON_A_REQUEST_FILTER_MASK]),
		.counters = counters ? nla_get_u32(counters) : 0,
		.group_id = group ? RAW_GROUP | serial << 8 | nla_get_u32(group) : 0,
		.own_type_only = true,
	};
	request->metric_def = (struct pcmon_metric_def){
		.type = type,
		.events = &request->raw,
		.event_count = 1,
	};
	return check_event(type, &request->raw, attrs, info);
}
