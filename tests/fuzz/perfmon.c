// SPDX-License-Identifier: GPL-2.0-only
/*
 * Fuzzes the parser of Intel's event lists. The input is read as a list of core events and as one
 * of uncore events, and each event is then encoded for several CPU models.
 */
#include "events/event.h"
#include "events/nearest.h"
#include "fuzz.h"

static void encode(const struct listed_event *listed, struct text *text)
{
	static const unsigned int models[] = { 0x4f, 0x55, 0x8f };

	for (size_t i = 0; i < ARRAY_SIZE(models); i++) {
		const struct cpu_id cpu = { .intel = true, .family = 6, .model = models[i] };
		struct event event;

		if (event_from_list(&event, listed, &cpu, text) &&
		    event_finish(&event, listed, text))
			event_add_encoding(text, &event);
	}
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct perfmon perfmon = { 0 };
	struct text text = { 0 };

	perfmon_parse_events(&perfmon, "cpu", (const char *)data, size, &text);
	perfmon_parse_events(&perfmon, NULL, (const char *)data, size, &text);
	for (size_t i = 0; i < perfmon.event_count; i++)
		encode(&perfmon.events[i], &text);
	perfmon_add_nearest(&perfmon, "A.C", &text);
	perfmon_release(&perfmon);
	text_free(&text);
	return 0;
}
