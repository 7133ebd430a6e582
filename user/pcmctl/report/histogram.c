// SPDX-License-Identifier: GPL-2.0-only
/* A value's bin is the upper half of its bits as a float, turned so that bins sort as values do. */
#include <string.h>

#include "histogram.h"

#define SIGN (UINT32_C(1) << 31)

union single {
	float value;
	uint32_t bits;
};

static uint32_t bin_of(double value)
{
	union single single = { .value = (float)value };

	return (single.bits & SIGN && value != 0 ? ~single.bits : single.bits | SIGN) >> 16;
}

static double middle_of(uint32_t bin)
{
	uint32_t key = bin << 16 | 0x8000;

	return bin == bin_of(0) ? 0 :
				  (union single){ .bits = key & SIGN ? key ^ SIGN : ~key }.value;
}

void histogram_add(struct histogram *histogram, double value, uint64_t weight)
{
	uint32_t bin = bin_of(value);
	uint16_t *place = &histogram->places[bin / HISTOGRAM_BINS];

	if (!histogram->octave_count || value < histogram->least)
		histogram->least = value;
	if (!histogram->octave_count || value > histogram->most)
		histogram->most = value;
	if (!*place) {
		*place = ++histogram->octave_count;
		histogram->octaves =
			reallocate(histogram->octaves, *place, sizeof(histogram->octaves[0]));
		memset(histogram->octaves[*place - 1], 0, sizeof(histogram->octaves[0]));
	}
	histogram->octaves[*place - 1][bin % HISTOGRAM_BINS] += weight;
	histogram->weight += weight;
}

double histogram_percentile(const struct histogram *histogram, double share)
{
	uint64_t below = 0;

	for (uint32_t octave = 0; octave < HISTOGRAM_OCTAVES; octave++) {
		size_t place = histogram->places[octave];

		for (uint32_t bin = 0; place && bin < HISTOGRAM_BINS; bin++) {
			double middle = middle_of(octave * HISTOGRAM_BINS + bin);

			below += histogram->octaves[place - 1][bin];
			if (!below || (double)below < share * (double)histogram->weight)
				continue;
			if (middle < histogram->least)
				return histogram->least;
			return middle < histogram->most ? middle : histogram->most;
		}
	}
	return histogram->most;
}

void histogram_release(struct histogram *histogram)
{
	free(histogram->octaves);
}
