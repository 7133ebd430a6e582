/* SPDX-License-Identifier: GPL-2.0-only */
/* Works out one device's figures from what host/ has read: its rates, shares, flags and totals. */
#ifndef PCMCTL_VIEWS_DEVICE_USE_H
#define PCMCTL_VIEWS_DEVICE_USE_H

#include "host/endpoints.h"
#include "model/frame.h"

/* The figures, in the order of the view's columns. Those before DEVICE_RATES have totals. */
enum device_figure {
	DEVICE_BYTES, /* one for each enum direction */
	DEVICE_SHARES = DEVICE_BYTES + DIRECTIONS,
	DEVICE_ERRORS = DEVICE_SHARES + DIRECTIONS,
	DEVICE_RATES,
	DEVICE_ERRORS_SO_FAR = DEVICE_RATES,
	DEVICE_LINK_SPEED,
	DEVICE_LINK_WIDTH,
	DEVICE_NARROWEST_SPEED,
	DEVICE_NARROWEST_WIDTH,
	DEVICE_NUMA_NODE,
	DEVICE_FIGURES,
};

/* A rate added up over the time in which it was known. @sum has the worst status of that time. */
struct rate_sum {
	struct pcmon_value sum;
	double known_seconds, seconds;
};

/**
 * struct device_use - what is remembered of a device between readings; it starts zeroed
 * @latest: Each figure at the latest reading.
 * @sums: The rates added up.
 * @link: The device's own link, with the capacity of the narrowest hop.
 * @flags: The enum row_flag bits at the latest reading.
 * @all_flags: Those of all readings together.
 * @link_flags: The enum pcmon_link_flag bits of its path.
 * @capacity: The higher capacity of the last two readings of its path.
 * @slow_capacity: The capacity of a hop that was slow at both, or 0.
 * @last_slow_capacity: The same for the last reading alone.
 * @counts_ns: When its counts were last read, or 0.
 * @path_ns: When its path was last read, or 0.
 */
struct device_use {
	struct pcmon_value latest[DEVICE_FIGURES];
	struct rate_sum sums[DEVICE_RATES];
	struct link link;
	uint32_t flags, all_flags, link_flags;
	double capacity, slow_capacity, last_slow_capacity;
	uint64_t counts_ns, path_ns;
};

/* Takes in the links and errors of the function's tree. Call it before the first counts. */
void device_use_take_path(struct device_use *use, const struct pci_function *function,
			  uint64_t now_ns);
/* Takes in the rates that endpoint_read() has just set. */
void device_use_take_counts(struct device_use *use, const struct endpoint *endpoint,
			    uint64_t now_ns);
/* Returns a figure's total so far. That of a share is its mean, and that of a level the latest. */
struct pcmon_value device_use_total(const struct device_use *use, enum device_figure figure);

#endif
