// SPDX-License-Identifier: GPL-2.0-only
#include "events/selection.h"
#include "fuzz.h"
#include "text.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	const struct cpu_id skylake = { .intel = true, .family = 6, .model = 0x55 };
	struct event_selection from_file = { .perfmon.cpu = skylake }, from_words = from_file;
	struct text words = { 0 }, why = { 0 };

	selection_parse_file(&from_file, "input", (const char *)data, size, &why);
	text_bytes(&words, (const char *)data, size);
	selection_add(&from_words, text_string(&words), &why);
	selection_release(&from_file);
	selection_release(&from_words);
	text_free(&words);
	text_free(&why);
	return 0;
}
