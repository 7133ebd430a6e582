/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Replies carry no timestamps, so a scraper takes each counter to be as old as its request. Rates
 * come out right only if a counter's real age is the same in every reply.
 */
#ifndef PCMCTL_SERVE_SERVER_FRESHNESS_H
#define PCMCTL_SERVE_SERVER_FRESHNESS_H

#include "util/base.h"

/*
 * A reply is reused for this long, which bounds what a flood of requests costs. It is 0.44% of the
 * 45 s between the first and the last of a minute's scrapes at 15 s.
 */
#define REPLY_REUSE_NS (200 * NS_PER_MS)

/*
 * A counter that is read only once an interval is served one interval late, interpolated between
 * its last two samples. Returns the share of the latest sample that is not to be served yet.
 */
static inline double share_held_back(uint64_t start_ns, uint64_t end_ns, uint64_t now_ns)
{
	uint64_t span_ns = end_ns - start_ns;
	uint64_t age_ns = now_ns > end_ns ? now_ns - end_ns : 0;

	return age_ns < span_ns ? 1 - (double)age_ns / (double)span_ns : 0;
}

#endif
