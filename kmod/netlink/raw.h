/* SPDX-License-Identifier: GPL-2.0-only */
/* Parses a request for a raw event. */
#ifndef PCMON_RAW_H
#define PCMON_RAW_H

#include <net/genetlink.h>

#include "subscription/config.h"

/* @serial differs for each subscription, and keeps its groups apart from those of the others. */
int pcmon_parse_raw(struct pcmon_request *request, struct nlattr **attrs, u32 serial,
		    struct genl_info *info);

#endif
