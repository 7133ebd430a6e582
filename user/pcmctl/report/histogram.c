// SPDX-License-Identifier: GPL-2.0-only
/* A histogram whose bins are the upper 16 bits of a float: sign, exponent and 7 more bits. */
#include <string.h>

#include "histogram.h"
#include "util/memory.h"

#define SIGN (UINT32_C(1) << 31)

/* Returns the upper half of the float's bits, transformed so that bins sort as their values do. */
static uint32_t bin_of(float value)
{
	uint32_t bits;

	memcpy(&bits, &value, sizeof(bits));
	return (bits & SIGN ? ~bits : bits | SIGN) >> 16;
}

void histogram_add(struct histogram *histogram, double value, uint64_t weight)
{
	float single = (float)value;
	uint32_t index = bin_of(single);
	uint16_t *slot = &histogram->slots[index / HISTOGRAM_BINS];
	struct histogram_bin *bin;

	if (!histogram->weight || value < histogram->least)
		histogram->least = value;
	if (!histogram->weight || value > histogram->most)
		histogram->most = value;
	histogram->weight += weight;
	if (!*slot) {
		*slot = ++histogram->octave_count;
		histogram->octaves =
			reallocate(histogram->octaves, *slot, sizeof(histogram->octaves[0]));
		memset(histogram->octaves[*slot - 1], 0, sizeof(histogram->octaves[0]));
	}
	bin = &histogram->octaves[*slot - 1][index % HISTOGRAM_BINS];
	if (!bin->weight || single < bin->least)
		bin->least = single;
	if (!bin->weight || single > bin->most)
		bin->most = single;
	bin->weight += weight;
}

double histogram_percentile(const struct histogram *histogram, double share)
{
	uint64_t below = 0;

	for (size_t octave = 0; octave < HISTOGRAM_OCTAVES; octave++) {
		size_t slot = histogram->slots[octave];

		for (size_t i = 0; slot && i < HISTOGRAM_BINS; i++) {
			const struct histogram_bin *bin = &histogram->octaves[slot - 1][i];

			below += bin->weight;
			if (below && (double)below >= share * (double)histogram->weight)
				return ((double)bin->least + bin->most) / 2;
		}
	}
	return histogram->most;
}

void histogram_release(struct histogram *histogram)
{
	free(histogram->octaves);
}
