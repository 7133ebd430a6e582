/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef FUZZ_H
#define FUZZ_H

#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* For what must hold whatever the input. The fuzzer's stack trace names the line. */
static inline void require(int condition)
{
	if (!condition)
		abort();
}

/* In a block of just its size, so that ASan sees a read past the end. Free the result. */
static inline char *input_string(const uint8_t *data, size_t size)
{
	char *string = strndup((const char *)data, size);

	require(string != NULL);
	return string;
}

#endif
