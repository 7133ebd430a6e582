// SPDX-License-Identifier: GPL-2.0-only
#include "regions/calls.h"
#include "fuzz.h"
#include "text.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static const char marks[] = { 0, '.', ',' };

	for (size_t i = 0; i < sizeof(marks); i++) {
		struct calls calls = { 0 };

		if (!calls_parse(&calls, (const char *)data, size, marks[i]) && !calls.error)
			abort();
		calls_release(&calls);
	}
	return 0;
}
