// SPDX-License-Identifier: GPL-2.0-only
/* Fuzzes the list of events that pcmon_regions_open() takes, with the made-up PMUs of seeds.py. */
#include "fuzz.h"
#include "regions/events.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct region_event events[PCMON_REGION_MAX_EVENTS];
	char *list = input_string(data, size);
	int count = region_events_parse(list, FUZZ_PMUS, events);

	require(count && count <= PCMON_REGION_MAX_EVENTS);
	free(list);
	return 0;
}
