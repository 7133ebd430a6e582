// SPDX-License-Identifier: GPL-2.0-only
/*
 * Fuzzes the parsers of raw events. The input is used as an event file and then as an argument, on
 * a CPU that has boxes and named events.
 */
#include "events/event_file.h"
#include "events/selection.h"
#include "fuzz.h"

static void start(struct event_selection *selection, struct text *why)
{
	static const char core[] = "[{\"EventName\":\"A.B\",\"EventCode\":\"0xc0\"}]";
	static const char box[] = "[{\"EventName\":\"C.D\",\"EventCode\":\"1\",\"Unit\":\"CHA\"}]";
	struct perfmon *perfmon = &selection->perfmon;

	*selection = (struct event_selection){ .perfmon.stages = PERFMON_STAGES };
	perfmon->cpu = (struct cpu_id){ .intel = true, .family = 6, .model = 0x55 };
	perfmon->folder = "lists";
	require(perfmon_parse_events(perfmon, "cpu", core, strlen(core), why) &&
		perfmon_parse_events(perfmon, NULL, box, strlen(box), why));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char *argument = input_string(data, size);
	struct event_selection selection;
	struct text why = { 0 };

	start(&selection, &why);
	require(selection_parse_file(&selection, "input", (const char *)data, size, &why) ||
		why.length);
	selection_release(&selection);

	why.length = 0;
	start(&selection, &why);
	require(selection_add(&selection, argument, &why) || why.length);
	selection_release(&selection);
	text_free(&why);
	free(argument);
	return 0;
}
