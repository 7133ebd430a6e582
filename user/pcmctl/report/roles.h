/* SPDX-License-Identifier: GPL-2.0-only */
/* What each metric of a recording is to the short report. */
#ifndef PCMCTL_REPORT_ROLES_H
#define PCMCTL_REPORT_ROLES_H

#include "stats.h"

enum role {
	ROLE_ABSENT, /* No row has it. */
	ROLE_DETAIL, /* Only --all shows it, since another metric of the recording sums it up. */
	ROLE_BYTES, /* The bytes of a device, by which the devices are ranked. */
	ROLE_LINK_USE,
	ROLE_ERRORS,
	ROLE_MISSES, /* of the IOTLB */
	ROLE_HITS, /* DDIO's hit ratios, which the page plots as misses */
	ROLE_LATENCY,
	ROLE_OTHER,
};

/* Returns the role of each of the recording's metrics. Free the array. */
enum role *roles_assign(const struct stats *stats);

/* Whether a device is shown with this metric even if only its stack or its socket has it. */
static inline bool role_explains_bytes(enum role role)
{
	return role == ROLE_MISSES || role == ROLE_HITS || role == ROLE_LATENCY;
}

/* Whether the row is a stack, a port or a device, and not a sum of sockets or another box. */
static inline bool row_is_on_pcie(const struct row_stats *row_stats)
{
	return *row_stats->stack || row_stats_is(row_stats, PCMON_SCOPE_DEVICE);
}

#endif
