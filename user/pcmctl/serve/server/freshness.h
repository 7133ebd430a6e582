/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Keeps the age of the served counters constant. Replies have no timestamps, so a scraper assumes
 * that each counter was read at the time of its request. The rates that it computes are right only
 * if a counter is equally old in every reply.
 */
#ifndef PCMCTL_SERVE_SERVER_FRESHNESS_H
#define PCMCTL_SERVE_SERVER_FRESHNESS_H

#include "util/base.h"

/*
 * A reply is reused for this long, which limits the cost of a flood of requests. The error is
 * small: with a scrape every 15 s, a one-minute rate spans 45 s, and this is 0.44% of that.
 */
#define REPLY_REUSE_NS (200 * NS_PER_MS)

/*
 * A counter that is read only once an interval is served one interval late, interpolated between
 * its last two samples. Given the start and the end of the latest sample, this returns the share of
 * that sample that must not be served yet.
 */
static inline double share_held_back(uint64_t start_ns, uint64_t end_ns, uint64_t now_ns)
{
	uint64_t span_ns = end_ns - start_ns;
	uint64_t age_ns = now_ns > end_ns ? now_ns - end_ns : 0;

	return age_ns < span_ns ? 1 - (double)age_ns / (double)span_ns : 0;
}

#endif
