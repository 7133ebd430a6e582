// SPDX-License-Identifier: GPL-2.0-only
/* Fuzzes the parser of mapfile.csv, which says which of Intel's event lists a CPU model has. */
#include "events/perfmon.h"
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct perfmon perfmon = {
		.cpu = { .intel = true, .family = 6, .model = 0x55, .stepping = 4 },
	};
	struct text why = { 0 };

	require(perfmon_parse_mapfile(&perfmon, (const char *)data, size, &why) ?
			perfmon.file_count > 0 :
			why.length > 0);
	perfmon_release(&perfmon);
	text_free(&why);
	return 0;
}
