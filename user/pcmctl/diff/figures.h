/* SPDX-License-Identifier: GPL-2.0-only */
/* Pairs the series of two recordings, and says of each pair whether its mean has changed. */
#ifndef PCMCTL_DIFF_FIGURES_H
#define PCMCTL_DIFF_FIGURES_H

#include "side.h"

/* The probability that two runs of the same load show any changed figure at all. */
#define FALSE_CHANGE_RISK 0.01

/* Figures are listed in this order. */
enum outcome {
	OUTCOME_CHANGED,
	OUTCOME_UNCERTAIN, /* it varies so much that a large change could hide in it */
	OUTCOME_TOO_SHORT,
	OUTCOME_UNUSABLE, /* in one recording or both, it is disturbed or unavailable throughout */
	OUTCOME_OTHER_INTERVAL, /* it depends on the interval, and that differs */
	OUTCOME_ONLY_BEFORE,
	OUTCOME_ONLY_AFTER,
	OUTCOME_UNCHANGED,
	OUTCOME_IDLE,
	OUTCOMES,
};

/* How large a change is: its size in B/s, or 0 in another unit, and then its share of the level. */
struct magnitude {
	double bytes, share;
};

/**
 * struct compared_figure - one metric of one row, in both recordings
 * @series: The series on each side, or NULL where the recording lacks it.
 * @row: Its row in the later recording that has it.
 * @metric: Its metric, likewise.
 * @outcome: What the comparison says.
 * @means: The mean on each side, or NaN.
 * @margin: How far the means could differ by chance, or NaN if they were not compared.
 * @is_of_middle: @means and @margin are those of the middle half of each recording.
 * @is_redundant: Another figure says the same, as a term does of its sum.
 * @size: How large the change is or, if there is none, the figure itself.
 * @row_size: The largest such size among the figures of its row with this outcome.
 * @position: Its place in the order of the recordings' rows.
 */
struct compared_figure {
	const struct series *series[SIDES];
	const struct side_row *row;
	const struct metric *metric;
	enum outcome outcome;
	double means[SIDES], margin;
	bool is_of_middle, is_redundant;
	struct magnitude size, row_size;
	size_t position;
};

/**
 * struct figures - all figures of a comparison; it starts zeroed
 * @items: The figures by outcome. Within one, they come row by row: devices first, largest first.
 * @count: How many those are.
 * @tally: How many have each outcome, without the redundant ones.
 */
struct figures {
	struct compared_figure *items;
	size_t count;
	size_t tally[OUTCOMES];
};

/* A change counts only if it is at least @least_change, as a share of the earlier mean. */
void figures_compare(struct figures *figures, const struct side sides[SIDES], double least_change);

#endif
