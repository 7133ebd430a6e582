// SPDX-License-Identifier: GPL-2.0-only
/* The notes about the module's CPU budget. See budget_notes.h. */
#include "budget_notes.h"
#include "util/message.h"
#include "util/numbers.h"

#define MAX_BUDGET_PERCENT 50
/* A rotation is worth a note if a sample holds fewer than this many. */
#define FEW_ROTATIONS 5

static const char *budget_hint(const struct pcmon_info *info)
{
	if (info->budget_percent < MAX_BUDGET_PERCENT)
		return "to allow more, write up to 50 to " BUDGET_PARAMETER;
	return "budget_percent allows no more, so ask for less with --device or --metrics";
}

void note_slowing(const struct pcmon_sample *sample, const struct pcmon_info *info,
		  uint32_t *noted_flags)
{
	bool slowed = sample->flags & ~*noted_flags & PCMON_SAMPLE_SLOWED;
	struct text time = { 0 };

	text_duration(&time, slowed ? sample->period_ns : sample->resolution_ns);
	note(slowed ?
		     "the module samples less often than asked, every %s, to keep within %u%% of a CPU; %s" :
		     "the module looks for peaks over %s, longer than asked, to keep within %u%% of a CPU; %s",
	     text_string(&time), info->budget_percent, budget_hint(info));
	text_free(&time);
	*noted_flags |= slowed ? PCMON_SAMPLE_SLOWED : PCMON_SAMPLE_COARSE_PEAKS;
}

/*
 * Returns the lowest coverage among the multiplexed values that are shown, or 1 if there is none.
 */
static double lowest_coverage(const struct frame *frame)
{
	double least = 1;

	for (size_t r = 0; r < frame->row_count; r++) {
		const struct row *row = frame->rows[r];

		for (size_t i = 0; row->shown && i < frame->field_count; i++) {
			const struct cell *cell = &row->cells[i];

			if (frame->fields[i].shown && cell->span_ns && cell->value.coverage > 0 &&
			    cell->value.coverage < least)
				least = cell->value.coverage;
		}
	}
	return least;
}

/* Returns the longest time slice of any socket, or 0 if the module does not answer. */
static uint64_t longest_slice_ns(struct pcmon *connection)
{
	struct pcmon_sampler **samplers = NULL;
	int count = pcmon_get_samplers(connection, &samplers);
	uint64_t longest = 0;

	for (int i = 0; i < count; i++)
		if (samplers[i]->slice_ns > longest)
			longest = samplers[i]->slice_ns;
	if (count >= 0)
		pcmon_list_free(samplers);
	return longest;
}

bool note_long_slices(const struct frame *frame, struct pcmon *connection,
		      const struct pcmon_info *info)
{
	double coverage = lowest_coverage(frame), rotation_ns;
	struct text time = { 0 };

	if (coverage >= 1)
		return false;
	/* An event is counted for one time slice of each rotation. */
	rotation_ns = (double)longest_slice_ns(connection) / coverage;
	if (rotation_ns * FEW_ROTATIONS < (double)(frame->end_ns - frame->start_ns))
		return false;
	text_duration(&time, (uint64_t)rotation_ns);
	note("multiplexed events are counted only about every %s, to keep within %u%% of a CPU, so their estimates are rougher; %s",
	     text_string(&time), info->budget_percent, budget_hint(info));
	text_free(&time);
	return true;
}
