// SPDX-License-Identifier: GPL-2.0-only
/*
 * Draws many pairs of runs of made-up loads, and counts how often their means lie further apart than
 * the margin. That must be rare for one load, and certain for a real change.
 */
#include <criterion/criterion.h>
#include <math.h>

#include "diff/batch_means.h"

#define PAIRS 400
#define RISK 0.005
/* With a true rate of RISK, more false changes than this have a probability of 1 in 1000. */
#define MOST_FALSE_CHANGES 7

/**
 * struct load - a rate of 1, with what is added to it
 * @noise: The deviation of a noise around it.
 * @memory: How many samples that noise takes to forget its past.
 * @height: The mean height of a burst.
 * @on: The mean length of a burst, in samples.
 * @off: The mean time between two bursts.
 * @is_periodic: Each burst and each pause has just that length.
 */
struct load {
	double noise, memory;
	double height, on, off;
	bool is_periodic;
};

static double draw_length(const struct load *load, double mean)
{
	return load->is_periodic ? mean : -mean * log(1 - drand48());
}

/* Returns a number with a mean of 0 and a deviation of 1. */
static double draw_noise(void)
{
	return (drand48() + drand48() + drand48() - 1.5) * 2;
}

static void draw_run(struct batch_means *means, const struct load *load, double scale,
		     size_t samples, size_t other_samples)
{
	double kept = load->memory > 0 ? exp(-1 / load->memory) : 0, noise = draw_noise();
	bool is_on = drand48() * (load->on + load->off) < load->on;
	double left = draw_length(load, is_on ? load->on : load->off), height = load->height;

	if (load->is_periodic)
		left *= drand48();
	batch_means_init(means, (double)samples, (double)other_samples);
	for (size_t i = 0; i < samples; i++) {
		noise = kept * noise + sqrt(1 - kept * kept) * draw_noise();
		left--;
		while (load->height > 0 && left <= 0) {
			is_on = !is_on;
			left += draw_length(load, is_on ? load->on : load->off);
			height = load->height * (0.5 + drand48());
		}
		batch_means_add(means, scale * (1 + load->noise * noise + is_on * height), 1, true);
	}
}

static unsigned int count_changes(struct load load, size_t before, size_t after, double scale)
{
	struct batch_means one, other;
	unsigned int count = 0;

	srand48(1);
	for (size_t pair = 0; pair < PAIRS; pair++) {
		draw_run(&one, &load, 1, before, after);
		draw_run(&other, &load, scale, after, before);
		cr_assert(batch_means_suffice(&one) && batch_means_suffice(&other));
		count += fabs(batch_means_mean(&one) - batch_means_mean(&other)) >
			 batch_means_margin(&one, &other, RISK);
	}
	return count;
}

Test(batch_means, two_runs_of_one_load_seldom_differ)
{
	static const struct load loads[] = {
		{ .noise = 0.2 },
		{ .noise = 0.2, .memory = 50 },
		{ .noise = 0.2, .memory = 200 },
		{ .noise = 0.05, .height = 20, .on = 5, .off = 50 },
		{ .noise = 0.05, .height = 20, .on = 10, .off = 500 },
		{ .noise = 0.05, .height = 20, .on = 100, .off = 200 },
		{ .noise = 0.05, .height = 20, .on = 30, .off = 270, .is_periodic = true },
	};
	static const size_t lengths[][2] = { { 2000, 2000 }, { 2000, 3500 }, { 8000, 200 } };

	for (size_t i = 0; i < ARRAY_SIZE(loads); i++) {
		for (size_t l = 0; l < ARRAY_SIZE(lengths); l++) {
			unsigned int count =
				count_changes(loads[i], lengths[l][0], lengths[l][1], 1);

			cr_expect_leq(count, MOST_FALSE_CHANGES, "load %zu, lengths %zu: %u", i, l,
				      count);
		}
	}
}

Test(batch_means, a_tenth_more_of_a_steady_load_is_always_found)
{
	cr_expect_eq(count_changes((struct load){ .noise = 0.2 }, 2000, 2000, 1.1), PAIRS);
	cr_expect_eq(count_changes((struct load){ .noise = 0.1 }, 8000, 200, 1.1), PAIRS);
	cr_expect_eq(count_changes((struct load){ .noise = 0.01 }, 10, 10, 1.1), PAIRS);
	cr_expect_eq(count_changes((struct load){ .noise = 0.01, .memory = 200 }, 2000, 2000, 1.1),
		     PAIRS);
}

Test(batch_means, twice_a_bursty_load_is_always_found)
{
	struct load load = { .noise = 0.05, .height = 20, .on = 5, .off = 50 };

	cr_expect_eq(count_changes(load, 20000, 20000, 2), PAIRS);
}

Test(batch_means, the_mean_is_weighted_by_time_and_needs_eight_readings)
{
	struct batch_means means;

	batch_means_init(&means, 10, 10);
	for (size_t i = 0; i < 7; i++)
		batch_means_add(&means, 1, 1, true);
	cr_expect(!batch_means_suffice(&means));
	batch_means_add(&means, 11, 2, false);
	cr_expect(!batch_means_suffice(&means));
	batch_means_add(&means, 1, 1, true);
	cr_expect(batch_means_suffice(&means));
	cr_expect_float_eq(batch_means_mean(&means), 3, 1e-12);
}

Test(batch_means, the_limits_of_t_are_those_of_the_tables)
{
	cr_expect_float_eq(student_t_limit(2, 0.05), 4.303, 1e-3);
	cr_expect_float_eq(student_t_limit(14, 0.01), 2.977, 1e-3);
	cr_expect_float_eq(student_t_limit(15.9, 0.01), 2.947, 1e-3);
	cr_expect_float_eq(student_t_limit(3, 0.001), 12.924, 1e-3);
	cr_expect_float_eq(student_t_limit(30, 0.001), 3.646, 1e-3);
	cr_expect_float_eq(student_t_limit(1e9, 0.05), 1.984, 1e-3);
}
