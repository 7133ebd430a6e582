// SPDX-License-Identifier: GPL-2.0-only
/* The notes about the module's CPU budget. See budget_notes.h. */
#include "budget_notes.h"
#include "util/message.h"
#include "util/numbers.h"

#define MAX_BUDGET_PERCENT 50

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
