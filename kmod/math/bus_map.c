// SPDX-License-Identifier: GPL-2.0-only OR LGPL-2.1-or-later
/* Finds the box and the part that count a port, and settles conflicts with a table. */

#include "bus_map.h"

/*
 * The reads in each step. The bursts differ, so that no periodic traffic can pass for them. The
 * last step must be a pause, since a box is found to follow only after one.
 */
static const u8 pattern[PCMON_SEARCH_STEPS] = { 24, 0, 40, 0, 28, 0, 48, 0, 32, 0 };

/* By how many counts a step may differ from what is expected. It is a quarter of the least burst. */
#define TOLERANCE 6

/* How often the pattern is tried on a counter that other reads have disturbed. */
#define ATTEMPTS 3

/* A step beyond these limits proves nothing, and could overflow the arithmetic. */
#define MOST_GAIN (1ULL << 24)
#define LONGEST_STEP_NS (1ULL << 36)

/* A counter that rises at an even pace for this many steps does not count the bursts. */
#define EVEN_STEPS 4

enum response {
	UNDECIDED,
	FOLLOWS,
	IGNORES,
	UNCLEAR, /* other reads have hidden whether it follows */
	RESPONSES,
};

static bool has_one_bit(u32 mask)
{
	return mask && !(mask & (mask - 1));
}

static u64 gain_in(const struct pcmon_search *search, unsigned int box, unsigned int step)
{
	return (search->counts[step + 1][box].count - search->counts[step][box].count) &
	       ((1ULL << search->width) - 1);
}

static u64 length_of(const struct pcmon_search *search, unsigned int box, unsigned int step)
{
	return search->counts[step + 1][box].time - search->counts[step][box].time;
}

/*
 * Whether a box has gained, in each of the first @steps, what the rate of the pauses predicts and
 * @weight counts for each of our reads.
 */
static bool fits(const struct pcmon_search *search, unsigned int box, unsigned int steps,
		 unsigned int weight)
{
	u64 other_reads = 0, paused_ns = 0;
	unsigned int step;

	for (step = 0; step < steps; step++) {
		if (!pattern[step]) {
			other_reads += gain_in(search, box, step);
			paused_ns += length_of(search, box, step);
		}
	}
	for (step = 0; step < steps; step++) {
		u64 gain = gain_in(search, box, step), expected = (u64)weight * pattern[step];

		if (paused_ns)
			expected += other_reads * length_of(search, box, step) / paused_ns;
		if (gain > expected + TOLERANCE || gain + TOLERANCE < expected)
			return false;
	}
	return true;
}

/* Judges a box that was undecided before this step. */
static enum response judge(const struct pcmon_search *search, unsigned int box, unsigned int step)
{
	u64 gain = gain_in(search, box, step);
	unsigned int steps = step + 1;

	if (gain + TOLERANCE < pattern[step])
		return IGNORES;
	if (gain > MOST_GAIN || length_of(search, box, step) > LONGEST_STEP_NS)
		return UNCLEAR;
	if (pattern[step])
		return UNDECIDED;
	if (fits(search, box, steps, 1))
		return steps == PCMON_SEARCH_STEPS ? FOLLOWS : UNDECIDED;
	if (fits(search, box, steps, 0))
		return steps >= EVEN_STEPS ? IGNORES : UNDECIDED;
	return UNCLEAR;
}

/*
 * Sends the pattern for as long as any box is undecided. @boxes has a mask for each response, and a
 * box whose counter is lost ends up in none. Returns false if the device did not answer.
 */
static bool try_pattern(struct pcmon_search *search, u32 boxes[RESPONSES])
{
	const struct pcmon_search_ops *ops = search->ops;
	unsigned int step, box;

	boxes[UNDECIDED] = ops->read(search->context, boxes[UNDECIDED], search->counts[0]);
	for (step = 0; boxes[UNDECIDED] && step < PCMON_SEARCH_STEPS; step++) {
		u32 watched;

		if (!ops->send(search->context, pattern[step]))
			return false;
		watched = ops->read(search->context, boxes[UNDECIDED], search->counts[step + 1]);
		boxes[UNDECIDED] = 0;
		for (box = 0; box < PCMON_SEARCH_BOXES; box++)
			if (watched & 1U << box)
				boxes[judge(search, box, step)] |= 1U << box;
	}
	return true;
}

static bool try_part(struct pcmon_search *search, unsigned int part, u32 boxes[RESPONSES])
{
	unsigned int attempt;

	boxes[UNCLEAR] = search->ops->select(search->context, part);
	for (attempt = 0; boxes[UNCLEAR] && attempt < ATTEMPTS; attempt++) {
		boxes[UNDECIDED] = boxes[UNCLEAR];
		boxes[UNCLEAR] = 0;
		if (!try_pattern(search, boxes))
			return false;
	}
	return true;
}

/* An answer is accepted if one counter follows the pattern, and every other is seen not to. */
enum pcmon_search_result pcmon_search_run(struct pcmon_search *search)
{
	bool found = false, unclear = false, unwatched = false;
	unsigned int part;

	for (part = 0; search->parts >> part; part++) {
		u32 boxes[RESPONSES] = { 0 };

		if (!try_part(search, part, boxes))
			return PCMON_SEARCH_NO_DEVICE;
		if (boxes[FOLLOWS]) {
			if (found || !has_one_bit(boxes[FOLLOWS]))
				return PCMON_SEARCH_AMBIGUOUS;
			found = true;
			search->part = part;
			search->box = __builtin_ctz(boxes[FOLLOWS]);
		}
		if (boxes[UNCLEAR])
			unclear = true;
		if (search->boxes & ~(boxes[FOLLOWS] | boxes[IGNORES] | boxes[UNCLEAR]))
			unwatched = true;

		/* Unless the method is proven, the remaining parts could not make up for that. */
		if ((unclear || unwatched) && !search->proven)
			break;
	}
	if (found && (search->proven || !(unclear || unwatched)))
		return PCMON_SEARCH_FOUND;
	if (unclear)
		return PCMON_SEARCH_AMBIGUOUS;
	return unwatched ? PCMON_SEARCH_BUSY : PCMON_SEARCH_SILENT;
}

void pcmon_port_record_note(struct pcmon_port_record *record, const struct pcmon_search *search,
			    enum pcmon_search_result result)
{
	static const enum pcmon_measurement failures[] = {
		[PCMON_SEARCH_SILENT] = PCMON_MEASUREMENT_SILENT,
		[PCMON_SEARCH_BUSY] = PCMON_MEASUREMENT_BUSY,
		[PCMON_SEARCH_AMBIGUOUS] = PCMON_MEASUREMENT_AMBIGUOUS,
		[PCMON_SEARCH_NO_DEVICE] = PCMON_MEASUREMENT_ASLEEP,
		[PCMON_SEARCH_FOUND] = PCMON_MEASUREMENT_NONE,
	};

	record->failure = failures[result];
	if (result == PCMON_SEARCH_FOUND) {
		record->box = 1U << search->box;
		record->part = (u8)(1U << search->part);
	}
}

u32 pcmon_measured_boxes(const struct pcmon_port_record records[PCMON_PORT_RECORDS])
{
	unsigned int i;
	u32 boxes = 0;

	for (i = 0; i < PCMON_PORT_RECORDS; i++)
		boxes |= records[i].box;
	return boxes;
}

/* Discards the measurements that cannot all be true, and returns the mask of the others. */
static u32 keep_consistent(struct pcmon_claim *claims, unsigned int count)
{
	u32 once = 0, twice = 0, taken = 0;
	unsigned int i;

	for (i = 0; i < count; i++) {
		twice |= once & claims[i].measured;
		once |= claims[i].measured;
	}
	for (i = 0; i < count; i++) {
		if (!has_one_bit(claims[i].measured) || claims[i].measured & twice)
			claims[i].measured = 0;
		taken |= claims[i].measured;
	}
	return taken;
}

/*
 * Returns what is left for a claim that was not measured. If a measured one has taken its place,
 * it gets the place which that one has left, as is right if the table has swapped the two.
 */
static u32 what_is_left(const struct pcmon_claim *claims, unsigned int count, u32 wanted, u32 taken)
{
	unsigned int hops, i;

	for (hops = 0; wanted && !(wanted & ~taken) && hops < count; hops++) {
		for (i = 0; !(claims[i].measured & wanted); i++)
			;
		wanted = claims[i].table;
	}
	return wanted & ~taken;
}

bool pcmon_claims_settle(struct pcmon_claim *claims, unsigned int count)
{
	u32 taken = keep_consistent(claims, count);
	bool contradicted = false;
	unsigned int i;

	for (i = 0; i < count; i++) {
		struct pcmon_claim *claim = &claims[i];

		if (!claim->measured) {
			claim->granted = what_is_left(claims, count, claim->table, taken);
			contradicted |= claim->granted != claim->table;
		} else {
			claim->granted = claim->measured;
			contradicted |= claim->table && !(claim->table & claim->measured);
		}
	}
	return contradicted;
}

enum pcmon_measurement pcmon_port_outcome(const struct pcmon_port_record *record,
					  const struct pcmon_claim *claim, u32 table_box)
{
	if (!record)
		return PCMON_MEASUREMENT_NONE;
	if (!record->box)
		return record->failure;
	if (!claim->measured)
		return PCMON_MEASUREMENT_AMBIGUOUS;
	if (!table_box)
		return PCMON_MEASUREMENT_FOUND;
	if (record->box == table_box && claim->measured == claim->table)
		return PCMON_MEASUREMENT_CONFIRMED;
	return PCMON_MEASUREMENT_CORRECTED;
}
