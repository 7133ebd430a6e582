/* SPDX-License-Identifier: GPL-2.0-only OR LGPL-2.1-or-later */
/*
 * Measures which IIO box and which part of it count a port, and merges such answers with a table.
 *
 * A read of a device's config space crosses its link, and an IIO box can count such reads for any
 * of its parts. So the search makes bursts of reads, with pauses between them, and looks for the
 * one box and part whose count follows that pattern. Other software reads devices too. The pauses
 * show how fast it does, and the bursts must add exactly their own reads to that.
 *
 * The caller reaches the counters and the device, so this works with any way to program a box.
 */
#ifndef PCMON_BUS_MAP_H
#define PCMON_BUS_MAP_H

#include <linux/pcmon.h>

#include "types.h"

#define PCMON_MAX_PARTS 8
#define PCMON_SEARCH_BOXES 16
#define PCMON_SEARCH_STEPS 10 /* the bursts and pauses of the pattern */

/* A count, and the time in ns at which it was read. */
struct pcmon_timed_count {
	u64 count;
	u64 time;
};

/**
 * struct pcmon_search_ops - what a search needs from its caller; each mask has a bit for each box
 * @select: Has one counter of each box count the reads on this part. Returns the mask of the boxes
 *	on which that worked.
 * @read: Reads that counter on each of @boxes, into the box's entry of @counts. Returns the mask of
 *	the boxes whose counter could be read, and still has the event.
 * @send: Reads the device so many times, or for 0 waits about as long as a burst takes. Returns
 *	false if the device did not answer.
 */
struct pcmon_search_ops {
	u32 (*select)(void *context, unsigned int part);
	u32 (*read)(void *context, u32 boxes, struct pcmon_timed_count *counts);
	bool (*send)(void *context, unsigned int reads);
};

/* From the least informative outcome to the most. */
enum pcmon_search_result {
	PCMON_SEARCH_SILENT, /* every box was watched, and none counted the reads */
	PCMON_SEARCH_BUSY, /* some box had no counter to spare */
	PCMON_SEARCH_AMBIGUOUS, /* several counted the reads, or other reads hid them */
	PCMON_SEARCH_NO_DEVICE,
	PCMON_SEARCH_FOUND,
};

/**
 * struct pcmon_search - one search for a port; the caller sets the members up to @proven
 * @ops: How to reach the hardware.
 * @context: The first argument of each of @ops.
 * @boxes: A mask of all the IIO boxes of the port's socket.
 * @parts: A mask of the parts that a box has, which start at part 0.
 * @width: The number of bits in a counter, which is less than 64.
 * @proven: An earlier search has shown that on this socket just one counter sees a port's reads.
 *	A counter that follows them is then accepted even if some others could not be judged.
 * @box: The box that was found.
 * @part: The part that was found.
 * @counts: Scratch space for the readings before and after each step.
 */
struct pcmon_search {
	const struct pcmon_search_ops *ops;
	void *context;
	u32 boxes;
	u8 parts;
	u8 width;
	bool proven;

	u8 box;
	u8 part;
	struct pcmon_timed_count counts[PCMON_SEARCH_STEPS + 1][PCMON_SEARCH_BOXES];
};

enum pcmon_search_result pcmon_search_run(struct pcmon_search *search);

/**
 * struct pcmon_port_record - what has been measured about one port
 * @box: The bit of the index of the box that counts the port, or 0 if that has not been found.
 * @part: The bit of the part that counts it.
 * @failure: Why the latest attempt found neither, or PCMON_MEASUREMENT_NONE.
 * @retry_at: The time before which no new attempt is made unasked.
 * @pass: The number of the latest pass over the ports that has tried this one.
 * @tries: Through how many functions that pass has tried it.
 *
 * A port is wired to its box and part, so the record outlasts the device that was read for it.
 */
struct pcmon_port_record {
	u32 box;
	u8 part;
	enum pcmon_measurement failure;
	u64 retry_at;
	u64 pass;
	unsigned int tries;
};

/*
 * A root port's record has the index of its part in the table. Those of the ports that VMD has
 * moved follow in the same order, and the chipset's is the last.
 */
#define PCMON_FIRST_VMD_RECORD PCMON_MAX_PARTS
#define PCMON_CHIPSET_RECORD (2UL * PCMON_MAX_PARTS)
#define PCMON_PORT_RECORDS (PCMON_CHIPSET_RECORD + 1)

/* Writes the result of a search into the port's record, except for when to try again. */
void pcmon_port_record_note(struct pcmon_port_record *record, const struct pcmon_search *search,
			    enum pcmon_search_result result);

/* Returns a mask of the boxes that have been found to count any port of a stack. */
u32 pcmon_measured_boxes(const struct pcmon_port_record records[PCMON_PORT_RECORDS]);

/**
 * struct pcmon_claim - what counts one stack or port, as a mask of boxes or of parts
 * @table: What the table says, or 0.
 * @measured: What was measured, or 0.
 * @granted: The outcome, which may be 0.
 */
struct pcmon_claim {
	u32 table;
	u32 measured;
	u32 granted;
};

/*
 * Shares out a socket's boxes among its stacks, or a stack's parts among its ports, so that no
 * traffic is counted twice. A measurement that has several bits, or that another claim has too, is
 * set to 0. Returns whether any of those that remain contradicts the table.
 */
bool pcmon_claims_settle(struct pcmon_claim *claims, unsigned int count);

/*
 * Says what came of measuring a port, whose answer has been accepted or not in its settled @claim.
 * @record may be NULL. @table_box is the bit of the box that the table gives its stack, or 0.
 */
enum pcmon_measurement pcmon_port_outcome(const struct pcmon_port_record *record,
					  const struct pcmon_claim *claim, u32 table_box);

#endif
