// SPDX-License-Identifier: GPL-2.0-only
/* Allocators that exit when memory runs out. */
#include <stdarg.h>
#include <stdio.h>

#include "memory.h"
#include "message.h"

static void *or_exit(void *block)
{
	if (!block)
		exit(fail("out of memory"));
	return block;
}

void *allocate(size_t count, size_t size)
{
	return or_exit(calloc(count ? count : 1, size));
}

void *reallocate(void *block, size_t count, size_t size)
{
	return or_exit(reallocarray(block, count ? count : 1, size));
}

char *format_string(const char *format, ...)
{
	va_list arguments;
	char *string;
	int length;

	va_start(arguments, format);
	length = vasprintf(&string, format, arguments);
	va_end(arguments);
	return or_exit(length < 0 ? NULL : string);
}
