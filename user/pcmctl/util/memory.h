/* SPDX-License-Identifier: GPL-2.0-only */
/* Allocation that cannot fail, so that callers need no error path for it. */
#ifndef PCMCTL_UTIL_MEMORY_H
#define PCMCTL_UTIL_MEMORY_H

#include "base.h"

/*
 * These are calloc(), reallocarray() and asprintf(), except that they exit when memory runs out.
 * @count may be 0. Release the result with free().
 */
void *allocate(size_t count, size_t size) __attribute__((returns_nonnull));
void *reallocate(void *block, size_t count, size_t size) __attribute__((returns_nonnull));
char *format_string(const char *format, ...) PRINTF_LIKE(1) __attribute__((returns_nonnull));

#endif
