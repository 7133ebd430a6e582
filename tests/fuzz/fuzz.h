/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What the fuzz targets share. Each is built with libFuzzer, and seeds.py writes its first inputs.
 */
#ifndef FUZZ_H
#define FUZZ_H

#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Aborts unless @condition holds. The fuzzer's stack trace then names the line. */
static inline void require(int condition)
{
	if (!condition)
		abort();
}

/*
 * Copies the input as a string, which the caller frees. The allocation has no spare bytes, so ASan
 * catches a read past its end.
 */
static inline char *input_string(const uint8_t *data, size_t size)
{
	char *string = strndup((const char *)data, size);

	require(string != NULL);
	return string;
}

#endif
