/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Borrows one counter on each of a socket's IIO boxes, outside any schedule, for the millisecond
 * that it takes to measure a port. All of this runs in process context, and the machine's lock must
 * be held from the first call to the last.
 */
#ifndef PCMON_BORROW_H
#define PCMON_BORROW_H

#include "box.h"
#include "math/bus_map.h"

/* Which counters of a box may be borrowed. Each level includes those before it. */
enum pcmon_lending {
	/* those that no program uses */
	PCMON_LEND_IDLE,
	/* those of ours that are multiplexed, or have a detector that has never counted */
	PCMON_LEND_INEXACT,
	/* any of ours whose event has never counted, which is for a box with no known device */
	PCMON_LEND_SILENT,
};

/**
 * struct pcmon_loan - a counter that is borrowed from one box
 * @box: The box, or NULL.
 * @lending: What may be borrowed. Beyond PCMON_LEND_IDLE, the sampler must be paused meanwhile.
 * @counter: The number of the counter.
 * @control: What the borrower has written to its control register, or 0 if it is not borrowed.
 * @first: Its reading when it was borrowed.
 */
struct pcmon_loan {
	struct pcmon_box *box;
	enum pcmon_lending lending;
	unsigned int counter;
	u64 control;
	struct pcmon_timed_count first;
};

/**
 * struct pcmon_loans - the counters that are borrowed on one socket
 * @socket: The socket, which must be online.
 * @event: The event to count.
 * @of_box: The loan of each box, by its index. The caller sets its first two members.
 */
struct pcmon_loans {
	struct pcmon_socket *socket;
	const struct cpudb_event *event;
	struct pcmon_loan of_box[PCMON_SEARCH_BOXES];
};

/* The first two do what struct pcmon_search_ops asks of its calls of the same names. */
u32 pcmon_loans_select(struct pcmon_loans *loans, unsigned int part);
u32 pcmon_loans_read(struct pcmon_loans *loans, u32 boxes, struct pcmon_timed_count *counts);
void pcmon_loans_return(struct pcmon_loans *loans);

#endif
