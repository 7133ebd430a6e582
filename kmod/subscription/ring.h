/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The ring in which a socket's timer leaves records for delivery. A record is that socket's share
 * of one sample. The ring has one writer, the timer, and one reader, delivery, so it needs no lock.
 */
#ifndef PCMON_RING_H
#define PCMON_RING_H

#include <asm/barrier.h>

#include "math/counts.h"
#include "math/peak.h"

/**
 * struct pcmon_reading - the figures of one series in a record
 * @totals: Its counts and times since the subscription started.
 * @reasons: Why it was last disturbed.
 * @level: For a gauge, the latest value.
 */
struct pcmon_reading {
	struct pcmon_totals totals;
	struct pcmon_reasons reasons;
	u32 level;
};

/**
 * struct pcmon_peak_reading - what a record also holds for a series with peaks
 * @peak: The busiest window since the previous record.
 * @above: The counted time of the windows that were above the threshold.
 * @above_estimate: That time, and the waits for a time slice within those windows.
 * @threshold: The threshold in force, or 0.
 */
struct pcmon_peak_reading {
	struct pcmon_peak peak;
	u64 above;
	u64 above_estimate;
	u64 threshold;
};

/**
 * struct pcmon_record - one socket's share of one sample
 * @deadline: When the sample was due. This is the same on every socket, so it identifies the sample.
 * @time: When the timer began to collect the record.
 * @finished_at: When the timer collected its last box.
 * @period: The time between samples, which exceeds the interval if the budget slows them.
 * @resolution: The coarsest resolution of peaks since the previous record, or 0 without peaks.
 * @flags: A mask of enum pcmon_sample_flag.
 * @answered: How many of the reader's sample requests this and the earlier records have answered.
 * @requested: It is an extra record, which was taken only because the reader asked for one.
 * @awaited: It answers a sample request. A regular record can do that too.
 * @readings: One for each series. A struct pcmon_peak_reading for each peak tracker follows them.
 */
struct pcmon_record {
	u64 deadline;
	u64 time;
	u64 finished_at;
	u64 period;
	u64 resolution;
	u32 flags;
	u32 answered;
	bool requested;
	bool awaited;
	struct pcmon_reading readings[];
};

/**
 * struct pcmon_ring - a queue of records
 * @records: Room for @depth records.
 * @record_size: The size of each, in bytes.
 * @peaks_offset: Where in a record the peak readings begin, in bytes.
 * @depth: How many records fit. This is a power of two.
 * @head: How many records have been published. Only the timer changes this.
 * @tail: How many records have been consumed. Only delivery changes this.
 */
struct pcmon_ring {
	void *records;
	size_t record_size;
	size_t peaks_offset;
	unsigned int depth;
	unsigned int head;
	unsigned int tail;
};

int pcmon_ring_init(struct pcmon_ring *ring, unsigned int series, unsigned int peak_trackers,
		    u64 interval, u64 batch);
void pcmon_ring_free(struct pcmon_ring *ring);

static inline struct pcmon_record *pcmon_ring_at(const struct pcmon_ring *ring,
						 unsigned int position)
{
	return ring->records + (position & (ring->depth - 1)) * ring->record_size;
}

static inline struct pcmon_peak_reading *pcmon_ring_peaks(const struct pcmon_ring *ring,
							  struct pcmon_record *record)
{
	return (void *)record + ring->peaks_offset;
}

/* For the timer: returns the record to fill next, or NULL if the ring is full. */
static inline struct pcmon_record *pcmon_ring_reserve(const struct pcmon_ring *ring)
{
	/* Pairs with the release in pcmon_ring_consume(). */
	if (ring->head - smp_load_acquire(&ring->tail) == ring->depth)
		return NULL;
	return pcmon_ring_at(ring, ring->head);
}

/* For the timer: hands the record that it has filled to delivery. */
static inline void pcmon_ring_publish(struct pcmon_ring *ring)
{
	/* Pairs with the acquire in pcmon_ring_backlog(). */
	smp_store_release(&ring->head, ring->head + 1);
}

/* For the timer. */
static inline bool pcmon_ring_is_half_full(const struct pcmon_ring *ring)
{
	return ring->head - READ_ONCE(ring->tail) >= ring->depth / 2;
}

/* For delivery: returns how many records are waiting. */
static inline unsigned int pcmon_ring_backlog(const struct pcmon_ring *ring)
{
	/* Pairs with the release in pcmon_ring_publish(). */
	return smp_load_acquire(&ring->head) - ring->tail;
}

/* For delivery, which must have seen a backlog. */
static inline struct pcmon_record *pcmon_ring_oldest(const struct pcmon_ring *ring)
{
	return pcmon_ring_at(ring, ring->tail);
}

/* For delivery: gives the oldest record's room back to the timer. */
static inline void pcmon_ring_consume(struct pcmon_ring *ring)
{
	/* Pairs with the acquire in pcmon_ring_reserve(). */
	smp_store_release(&ring->tail, ring->tail + 1);
}

#endif
