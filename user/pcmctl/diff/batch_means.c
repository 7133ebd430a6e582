// SPDX-License-Identifier: GPL-2.0-only
/*
 * Welch's test on batch means. No one length of batch suits every load, so the margin is worked out
 * in three ways, and the widest counts.
 */
#include <math.h>

#include "batch_means.h"

/* This many batches are joined into each long one, which holds variation that is slower. */
#define JOINED 4
#define LEAST_STRETCHES 16
/* However alike neighbouring batches are, they count as at least this many independent ones. */
#define LEAST_INDEPENDENT 4
#define MOST_FREEDOM 100

/* The variance of a run's mean, and the degrees of freedom of that estimate. */
struct uncertainty {
	double variance, freedom;
};

void batch_means_init(struct batch_means *means, double length_s, double other_length_s)
{
	*means = (struct batch_means){
		.length_s = length_s,
		.stretches.length_s = fmin(other_length_s, length_s / LEAST_STRETCHES),
	};
}

static void batch_add(struct batch *batch, struct batch added)
{
	batch->amount += added.amount;
	batch->seconds += added.seconds;
}

static double batch_mean(struct batch batch)
{
	return batch.seconds > 0 ? batch.amount / batch.seconds : NAN;
}

/* This is Welford's update, which loses no precision on a large and steady value. */
static void stretches_add(struct stretches *stretches, struct batch sample)
{
	double value, distance;

	batch_add(&stretches->open, sample);
	if (stretches->open.seconds < stretches->length_s)
		return;
	value = batch_mean(stretches->open);
	distance = value - stretches->mean;
	stretches->mean += distance / (double)++stretches->count;
	stretches->squares += distance * (value - stretches->mean);
	stretches->open = (struct batch){ 0 };
}

void batch_means_add(struct batch_means *means, double value, double seconds, bool is_reading)
{
	struct batch sample = { value * seconds, seconds };
	double position = BATCHES * (means->all.seconds + seconds / 2) / means->length_s;

	batch_add(&means->batches[position < BATCHES ? (size_t)position : BATCHES - 1], sample);
	batch_add(&means->all, sample);
	stretches_add(&means->stretches, sample);
	means->readings += is_reading;
}

double batch_means_mean(const struct batch_means *means)
{
	return batch_mean(means->all);
}

bool batch_means_suffice(const struct batch_means *means)
{
	size_t filled = 0;

	for (size_t i = 0; i < BATCHES; i++)
		filled += means->batches[i].seconds > 0;
	return filled >= LEAST_READINGS && means->readings >= LEAST_READINGS;
}

/*
 * Estimates from batches of @joined batches each. Sets @correlation to that of each such batch with
 * the next.
 */
static struct uncertainty estimate(const struct batch_means *means, size_t joined,
				   double *correlation)
{
	double mean = batch_means_mean(means), count = 0, squares = 0, products = 0, previous = 0;

	for (size_t first = 0; first < BATCHES; first += joined) {
		struct batch batch = { 0 };
		double error;

		for (size_t i = first; i < first + joined; i++)
			batch_add(&batch, means->batches[i]);
		if (batch.seconds == 0)
			continue;
		/* This is how far the batch moves the run's mean, so a longer one weighs more. */
		error = (batch.amount - mean * batch.seconds) / means->all.seconds;
		squares += error * error;
		products += error * previous;
		previous = error;
		count++;
	}
	*correlation = squares > 0 ? products / squares : 0;
	return (struct uncertainty){ squares * count / (count - 1), count - 1 };
}

/* With a correlation of r, n batches are worth n (1 - r) / (1 + r) independent ones. */
static struct uncertainty from_short_batches(const struct batch_means *means)
{
	double r;
	struct uncertainty plain = estimate(means, 1, &r);
	double count = plain.freedom + 1, worth = count;

	if (r > 0)
		worth = fmax(count * (1 - r) / (1 + r), LEAST_INDEPENDENT);
	return (struct uncertainty){ plain.variance * count / worth, worth - 1 };
}

static struct uncertainty from_long_batches(const struct batch_means *means)
{
	double correlation;

	return estimate(means, JOINED, &correlation);
}

static double welch_margin(struct uncertainty a, struct uncertainty b, double risk)
{
	double variance = a.variance + b.variance, share;

	if (variance == 0)
		return 0;
	share = a.variance / variance;
	return sqrt(variance) * student_t_limit(1 / (share * share / a.freedom +
						     (1 - share) * (1 - share) / b.freedom),
						risk);
}

/*
 * A short run may fall between two bursts, and then looks steady. If the load is the same, a much
 * longer run shows how much runs of that length vary.
 */
static double stretch_margin(const struct batch_means *longer, const struct batch_means *shorter,
			     double risk)
{
	const struct stretches *stretches = &longer->stretches;
	double count = (double)stretches->count, length_s, variance;

	if (longer->all.seconds < 2 * shorter->all.seconds || count < 2)
		return 0;
	length_s = (longer->all.seconds - stretches->open.seconds) / count;
	variance = stretches->squares / (count - 1) *
		   (length_s / shorter->all.seconds + length_s / longer->all.seconds);
	return sqrt(variance) * student_t_limit(count - 1, risk);
}

double batch_means_margin(const struct batch_means *one, const struct batch_means *other,
			  double risk)
{
	double margin = welch_margin(from_short_batches(one), from_short_batches(other), risk);

	margin = fmax(margin, welch_margin(from_long_batches(one), from_long_batches(other), risk));
	return fmax(margin, stretch_margin(one, other, risk) + stretch_margin(other, one, risk));
}

/*
 * The probability that |t| is below a limit, which is given as the @angle whose tangent is
 * t / sqrt(freedom). This is a finite sum, of one form for odd @freedom and one for even.
 */
static double student_t_within(unsigned int freedom, double angle)
{
	double cosine = cos(angle), sum = 1, term = 1;

	for (unsigned int k = 2 + freedom % 2; k < freedom; k += 2) {
		term *= cosine * cosine * (k - 1) / k;
		sum += term;
	}
	return freedom % 2 ? (angle + sin(angle) * cosine * sum) / M_PI_2 : sin(angle) * sum;
}

double student_t_limit(double freedom, double risk)
{
	/* The small addition keeps a rounding error from turning 14 into 13. */
	unsigned int whole = (unsigned int)fmin(fmax(freedom + 1e-6, 2), MOST_FREEDOM);
	double low = 0, high = M_PI_2;

	while (high - low > 1e-9) {
		double middle = (low + high) / 2;

		if (1 - student_t_within(whole, middle) > risk)
			low = middle;
		else
			high = middle;
	}
	return sqrt(whole) * tan(low);
}
