// SPDX-License-Identifier: GPL-2.0-only
/* The order in which perf events must be opened to land on counters that can count them. */
#include <criterion/criterion.h>

#include "perf/placement.h"

#define COUNTERS 4

static const struct perf_limits any = { .real = 0xf, .driver = 0xf };
static const struct perf_limits inbound = { .real = 0x3, .driver = 0x3 };
static const struct perf_limits outbound = { .real = 0xc, .driver = 0xc };
/* Linux lacks the limits of these two: an IOMMU event, and Granite Rapids' config reads. */
static const struct perf_limits first_only = { .real = 0x1, .driver = 0xf };
static const struct perf_limits upper_only = { .real = 0xc, .driver = 0xf };

/* Returns the order as text, with a dash for a filler and a mark if it needs the box to itself. */
static const char *order_of(const struct perf_limits *events, unsigned int count)
{
	static char text[COUNTERS + 2];
	struct perf_placement placement;
	size_t length = 0;

	if (!perf_place(events, count, COUNTERS, &placement))
		return "none";
	for (; length < placement.count; length++)
		text[length] = (char)(placement.order[length] == PERF_FILLER ?
					      '-' :
					      '0' + placement.order[length]);
	text[length] = placement.exclusive ? '!' : '\0';
	text[length + 1] = '\0';
	return text;
}

#define ORDER(...)                                            \
	order_of((const struct perf_limits[]){ __VA_ARGS__ }, \
		 sizeof((const struct perf_limits[]){ __VA_ARGS__ }) / sizeof(struct perf_limits))

Test(placement, events_whose_limits_linux_knows_share_their_box)
{
	cr_assert_str_eq(ORDER(outbound, any, inbound, inbound), "0123");
}

Test(placement, an_event_that_needs_the_first_counter_is_opened_first)
{
	cr_assert_str_eq(ORDER(any, outbound, first_only), "120!");
}

Test(placement, fillers_or_inbound_bytes_keep_an_event_off_the_low_counters)
{
	cr_assert_str_eq(ORDER(upper_only), "--0!");
	cr_assert_str_eq(ORDER(upper_only, inbound), "1-0!");
	cr_assert_str_eq(ORDER(upper_only, inbound, inbound), "012!");
}

Test(placement, linux_gives_the_first_counter_to_inbound_bytes_in_any_order)
{
	cr_assert_str_eq(ORDER(first_only, inbound), "none");
	cr_assert(perf_is_displaced(first_only, inbound, COUNTERS));
	cr_assert(!perf_is_displaced(first_only, outbound, COUNTERS));
	cr_assert(!perf_is_displaced(upper_only, inbound, COUNTERS));
}
