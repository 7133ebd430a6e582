// SPDX-License-Identifier: GPL-2.0-only
/* The notes about the module's CPU budget. See budget_notes.h. */
#include "budget_notes.h"
#include "util/message.h"
#include "util/numbers.h"

#define MAX_BUDGET_PERCENT 50

static const char *budget_hint(const struct pcmon_info *info)
{
	if (!(info->capabilities & PCMON_CAN_SHARE))
		return "count fewer devices or metrics, or load the pcmon module, which costs less";
	if (info->budget_percent < MAX_BUDGET_PERCENT)
		return "to allow more, write up to 50 to " BUDGET_PARAMETER;
	return "budget_percent allows no more, so count fewer devices or metrics";
}

static void note_effect(const char *effect, uint64_t time_ns, const char *remark,
			const struct pcmon_info *info)
{
	struct text time = { 0 };

	text_duration(&time, time_ns);
	note("the %s %s %s%s, to keep within %u%% of a CPU; %s",
	     info->capabilities & PCMON_CAN_SHARE ? "module" : "perf backend", effect,
	     text_string(&time), remark, info->budget_percent, budget_hint(info));
	text_free(&time);
}

void note_slowing(const struct pcmon_sample *sample, const struct pcmon_info *info,
		  uint32_t *noted_flags)
{
	uint32_t new_flags = sample->flags & ~*noted_flags;

	if (new_flags & PCMON_SAMPLE_SLOWED)
		note_effect("samples less often than asked, every", sample->period_ns, "", info);
	if (new_flags & PCMON_SAMPLE_COARSE_PEAKS)
		note_effect("looks for peaks over", sample->resolution_ns, ", longer than asked",
			    info);
	*noted_flags |= new_flags;
}
