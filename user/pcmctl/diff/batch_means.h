/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * How far the means of two runs of one load can lie apart by chance.
 *
 * Neighbouring samples are alike, so their own spread would make a mean seem far more certain than
 * it is. The method of batch means cuts a run into a few long batches instead, and takes the spread
 * of their means. Its memory is fixed.
 */
#ifndef PCMCTL_DIFF_BATCH_MEANS_H
#define PCMCTL_DIFF_BATCH_MEANS_H

#include "util/base.h"

#define BATCHES 32
/* A run with fewer readings than this says too little of its own variation. */
#define LEAST_READINGS 8

/* The integral of some values over time, and that time. */
struct batch {
	double amount, seconds;
};

/**
 * struct stretches - the spread of a run's means over stretches as long as a shorter run
 * @length_s: The length at which a stretch is complete.
 * @open: The stretch that is being filled.
 * @count: The number of complete ones.
 * @mean: The mean of their means.
 * @squares: The sum of their squared distances from @mean.
 */
struct stretches {
	double length_s;
	struct batch open;
	uint64_t count;
	double mean, squares;
};

/**
 * struct batch_means - one series of one run
 * @length_s: The time that all its samples will take together.
 * @all: The samples so far.
 * @batches: The same, in batches of equal length. One is empty if a long sample has passed it.
 * @readings: How many of the samples were measured, and do not just repeat the one before.
 * @stretches: What this run says of the variation of the other.
 */
struct batch_means {
	double length_s;
	struct batch all, batches[BATCHES];
	uint64_t readings;
	struct stretches stretches;
};

/* Prepares for samples of @length_s in all, which will be compared with a run of @other_length_s. */
void batch_means_init(struct batch_means *means, double length_s, double other_length_s);
void batch_means_add(struct batch_means *means, double value, double seconds, bool is_reading);

/* Returns the mean over time, or NaN if there is no sample. */
double batch_means_mean(const struct batch_means *means);
/* Whether there are enough samples for batch_means_margin(). */
bool batch_means_suffice(const struct batch_means *means);
/* Returns the difference that two runs of the same load exceed only with the probability @risk. */
double batch_means_margin(const struct batch_means *one, const struct batch_means *other,
			  double risk);

/*
 * Returns the value that Student's t exceeds, in either direction, with the probability @risk.
 * @freedom is rounded down to a whole number from 2 to 100.
 */
double student_t_limit(double freedom, double risk);

#endif
