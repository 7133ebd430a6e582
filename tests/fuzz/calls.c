// SPDX-License-Identifier: GPL-2.0-only
/* Fuzzes 'pcmctl regions': parses the input as its CSV file, and prints a region in each format. */
#include "fuzz.h"
#include "regions/ranking.h"
#include "util/utf8.h"

static void rank(const struct calls *calls, const struct region *region)
{
	char *name = printable_copy(region->name);
	struct analysis analysis;

	analyse_region(calls, region, 0, &analysis);
	for (size_t i = 0; i < ARRAY_SIZE(ranking_formats); i++) {
		struct text text = { 0 };

		ranking_formats[i](&text, calls, name, &analysis);
		text_free(&text);
	}
	free(name);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static const char marks[] = { 0, '.', ',' };

	for (size_t i = 0; i < sizeof(marks); i++) {
		struct calls calls = { 0 };
		bool parsed = calls_parse(&calls, (const char *)data, size, marks[i]);

		require(parsed || calls.error);
		if (parsed && !marks[i] && calls.region_count)
			rank(&calls, calls.regions);
		calls_release(&calls);
	}
	return 0;
}
