/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Reads the small files of sysfs and procfs. Each path is given as a format and its arguments. */
#ifndef PCMON_PERF_SYSFS_H
#define PCMON_PERF_SYSFS_H

#include <stdbool.h>
#include <stddef.h>

/* Reads a file without its last newline. If that fails, @text is empty and the result false. */
bool perf_sysfs_text(char *text, size_t size, const char *format, ...)
	__attribute__((format(printf, 3, 4)));
/* Returns the number that a file begins with, or -1. */
long perf_sysfs_number(const char *format, ...) __attribute__((format(printf, 1, 2)));
/* Returns a descriptor for reading, or -1. */
int perf_sysfs_open(const char *format, ...) __attribute__((format(printf, 1, 2)));
/* Like perf_sysfs_text(), for a file that is kept open. @fd may be -1. */
bool perf_sysfs_reread(int fd, char *text, size_t size);
/* Closes a descriptor unless it is -1, and sets it to -1. */
void perf_close(int *fd);

/* Steps through a list such as "0-3,8". Start with @cpu at -1. Returns false at the end. */
bool perf_cpu_list_next(const char **list, long *cpu);

#endif
