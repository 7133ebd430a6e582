/* SPDX-License-Identifier: GPL-2.0-only */
/* Turns the attributes of a request into the settings of a subscription. */
#ifndef PCMON_PARSE_H
#define PCMON_PARSE_H

#include <net/genetlink.h>

#include "subscription/config.h"

/* These run in a handler, and explain a failure in the extended ACK. */
struct pcmon_sub_config *pcmon_parse_config(struct genl_info *info, bool administrator);
int pcmon_parse_thresholds(struct pcmon_sub_config *config, struct genl_info *info);

#endif
