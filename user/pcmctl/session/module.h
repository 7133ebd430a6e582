/* SPDX-License-Identifier: GPL-2.0-only */
/* Reaches the module, and words what stands in the way. */
#ifndef PCMCTL_SESSION_MODULE_H
#define PCMCTL_SESSION_MODULE_H

#include "util/text.h"

/* Words a negative result of libpcmon, with the hint where there is one. */
int fail_library(int error);

/* Why the module cannot measure a machine, and what to do. */
struct module_error {
	char cause[256];
	const char *hint;
};
bool find_module_error(const struct pcmon_info *info, struct module_error *module_error);

/* Whether another program has a counter of that box, or has frozen it. */
static inline bool box_is_taken(const struct pcmon_box *box)
{
	return box->foreign || box->reason == PCMON_REASON_FROZEN;
}

/* Connects, and refuses a machine that the module cannot measure. Free both either way. */
int connect_module(struct pcmon **connection, struct pcmon_info **info);
/* The same, only to get the metrics. @catalogue is for pcmon_list_free(). */
int fetch_catalogue(struct pcmon_metric ***catalogue);

#endif
