/* SPDX-License-Identifier: GPL-2.0-only */
/* What has been measured about a box and its events, where no table can be trusted to say it. */
#ifndef PCMON_CHECKS_H
#define PCMON_CHECKS_H

#include <linux/pcmon.h>
#include <linux/time64.h>
#include <linux/types.h>

struct pcmon_box;
struct pcmon_plan;
struct pcmon_source;

/* Both structs belong to the sampler's CPU, once the probe has finished. */
struct pcmon_source_checks {
	u8 rate_bits; /* its event gains at most 2^rate_bits a second */
	bool altered; /* the control register dropped some bits of its event */
	bool link_capacity; /* it is a link's clock, counted as what the link could carry */
	bool link_traffic; /* it counts only on a link that leads somewhere */
};

struct pcmon_box_checks {
	u64 due; /* a sample at or after this time also checks that the box is running */
	u64 tested_at; /* when its clock was last tested */
	u8 rate_bits; /* the highest among the sources of its plan */

	bool in_doubt; /* no counter moves and its clock stands still, so it may be frozen */
	bool clock_was_still; /* at the latest test */
	bool counted_since_test;
	bool clock_has_run; /* at any test */
	bool clock_is_dead; /* it stands still even when the box runs, and so proves nothing */
	bool still_after_reset; /* its clock stood still after the latest reset had unfrozen it */
	bool freeze_bit_was_set; /* at the latest check */
	bool freeze_bit_is_false; /* the box runs although that bit reads as set */

	bool takes_writes; /* a control has kept what was written to it */
	u64 filter_proven; /* mask of the filter bits that have read back as set */
	u64 filter_dropped; /* mask of those that have not */

	bool link_unused; /* nothing has yet shown that this link leads to another socket */

	/* Of a counter that never rests, such as energy. */
	u64 last_count;
	u64 advanced_at;
};

/* A box that counts is checked this often, and before each sample that is at least this long. */
#define PCMON_CHECK_EVERY_NS (10 * NSEC_PER_MSEC)

enum pcmon_test_result {
	PCMON_UNTESTED, /* no counter could be spared, or another program came between */
	PCMON_STILL,
	PCMON_RUNNING,
};

/* All of these run on the sampler's CPU, with interrupts off. */

/* Before a plan is installed. */
void pcmon_checks_prepare(struct pcmon_box *box, const struct pcmon_plan *plan);

/* Just after a sample has read the box. @silent says that no count had moved since the last. */
void pcmon_checks_run(struct pcmon_box *box, bool silent);

/* Whether the box runs, by one of our counters or else by its clock. At most 17 reads or writes. */
enum pcmon_test_result pcmon_checks_test_box(struct pcmon_box *box);

/* Makes the source's current sample `disturbed`, without taking any of its counts away. */
void pcmon_source_mark(struct pcmon_source *source, u64 now, enum pcmon_reason reason);

#endif
