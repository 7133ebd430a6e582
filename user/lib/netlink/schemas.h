/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The schemas that decode the module's messages into the public structs of the same names. */
#ifndef PCMON_NETLINK_SCHEMAS_H
#define PCMON_NETLINK_SCHEMAS_H

#include "netlink/wire.h"

extern const struct schema info_schema, node_schema, metric_schema, subscriber_schema,
	sampler_schema, box_schema, link_change_schema;

#endif
