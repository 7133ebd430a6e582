// SPDX-License-Identifier: GPL-2.0-only
/* Sizes and allocates a collector's ring. */

#include <linux/log2.h>
#include <linux/sizes.h>
#include <linux/slab.h>

#include "memory.h"
#include "ring.h"

/* A ring holds a batch, and what else falls due while delivery waits this long for a CPU. */
#define DELIVERY_DELAY_NS (32 * NSEC_PER_MSEC)

/* It takes no more memory than this, unless that would leave it fewer than LEAST_DEPTH records. */
#define LARGEST_RING SZ_2M
#define LEAST_DEPTH 4

int pcmon_ring_init(struct pcmon_ring *ring, unsigned int series, unsigned int peak_trackers,
		    u64 interval, u64 batch)
{
	u64 depth = roundup_pow_of_two(max_t(u64, (DELIVERY_DELAY_NS + batch) / interval, 1));

	ring->peaks_offset = sizeof(struct pcmon_record) + series * sizeof(struct pcmon_reading);
	ring->record_size = ring->peaks_offset + peak_trackers * sizeof(struct pcmon_peak_reading);
	while (depth * ring->record_size > LARGEST_RING)
		depth /= 2;
	ring->depth = max_t(u64, depth, LEAST_DEPTH);
	ring->records = pcmon_reader_calloc(ring->depth, ring->record_size);
	return ring->records ? 0 : -ENOMEM;
}

void pcmon_ring_free(struct pcmon_ring *ring)
{
	kvfree(ring->records);
}
