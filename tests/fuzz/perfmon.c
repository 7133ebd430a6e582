// SPDX-License-Identifier: GPL-2.0-only
#include "events/perfmon.h"
#include "fuzz.h"
#include "text.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct perfmon perfmon = { 0 };
	struct text why = { 0 };

	perfmon_parse_events(&perfmon, "cpu", (const char *)data, size, &why);
	perfmon_release(&perfmon);
	text_free(&why);
	return 0;
}
