/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A source is a group of boxes, such as a socket's memory channels, that a collector reads at a
 * period of its own. Without sources, 120 cache slices would slow a recording's ports with them.
 *
 * Each source has a job, which the budget slows apart from the collector's. The collector starts a
 * pass of that job when one is due, and puts the figures of the latest whole pass into each record.
 * If the source can afford the collector's period, the record waits for the pass. Only a
 * subscription that allows its own periods has sources. Times are in ns.
 */
#ifndef PCMON_SOURCE_H
#define PCMON_SOURCE_H

#include "energy_limit.h"
#include "ring.h"
#include "sampler/sampler.h"
#include "series.h"

struct pcmon_sources;

/**
 * struct pcmon_source - boxes of one collector that are read together
 * @job: The job that reads them. It is due only while a pass runs.
 * @sources: The collector's sources.
 * @inputs: Its first input.
 * @end: The end of its inputs.
 * @next: The input with which the pass goes on, or NULL between passes.
 * @first_series: The first of the series to which it adds.
 * @series_count: How many series there are from that to its last.
 * @partial: What the pass has added up so far, for each of those series.
 * @latest: The same for the latest whole pass.
 * @deadline: The deadline of the record for which the latest pass was started.
 * @rotation_passes: How many passes the rotation job had made then.
 * @requested: That record was requested by the reader.
 * @follows_slices: The pass takes the counts of the latest time slice, since a rotation is too long.
 * @awaited: The collector's record waits for the pass.
 */
struct pcmon_source {
	struct pcmon_job job;
	struct pcmon_sources *sources;
	const struct pcmon_series_input *inputs;
	const struct pcmon_series_input *end;
	const struct pcmon_series_input *next;
	unsigned int first_series;
	unsigned int series_count;
	struct pcmon_reading *partial;
	struct pcmon_reading *latest;
	u64 deadline;
	unsigned int rotation_passes;
	bool requested;
	bool follows_slices;
	bool awaited;
};

/**
 * struct pcmon_sources - the sources of one collector
 * @set: The collector's series.
 * @collector_job: The collector's job, which is made due when an awaited pass ends.
 * @own_inputs: How many inputs, from the first on, the collector reads itself.
 * @count: The number of sources.
 * @items: The sources.
 */
struct pcmon_sources {
	const struct pcmon_series_set *set;
	struct pcmon_job *collector_job;
	unsigned int own_inputs;
	unsigned int count;
	struct pcmon_source *items;
};

/* These run under the machine's lock. */
int pcmon_sources_init(struct pcmon_sources *sources, const struct pcmon_series_set *set,
		       struct pcmon_job *collector_job);
void pcmon_sources_free(struct pcmon_sources *sources);

/* These run on the socket's CPU. */
void pcmon_sources_set_baseline(struct pcmon_sources *sources, const struct pcmon_box *box);
void pcmon_sources_set_running(struct pcmon_sources *sources, bool running);
void pcmon_sources_begin(struct pcmon_sources *sources, const struct pcmon_record *record, u64 now);
bool pcmon_sources_finish(const struct pcmon_sources *sources, struct pcmon_record *record);

/*
 * Adds the inputs of one box, from @input on, to the readings of their series, and returns the next
 * input. @readings begins with that of the series @first.
 */
static __always_inline const struct pcmon_series_input *
pcmon_add_inputs(struct pcmon_reading *readings, unsigned int first,
		 const struct pcmon_series_input *input, const struct pcmon_series_input *end,
		 u64 deadline)
{
	const struct pcmon_box *box = input->box;

	for (; input < end && input->box == box; input++) {
		struct pcmon_reading *reading = &readings[input->series - first];
		const struct pcmon_counts *counts = &input->hw_event->counts;
		const struct pcmon_totals *totals = &counts->totals;

		if (unlikely(input->rate_limited))
			totals = pcmon_energy_reading(input->hw_event, deadline);
		pcmon_totals_add(&reading->totals, totals);
		reading->level = counts->level;
		pcmon_reasons_merge(&reading->reasons, &counts->reasons);
	}
	return input;
}

#endif
