// SPDX-License-Identifier: LGPL-2.1-or-later
/* Reads the small files of sysfs and procfs. See sysfs.h. */
#include <ctype.h>
#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "sysfs.h"

static __attribute__((format(printf, 1, 0))) int open_formatted(const char *format,
								va_list arguments)
{
	char path[PATH_MAX];

	if (vsnprintf(path, sizeof(path), format, arguments) >= PATH_MAX)
		return -1;
	return open(path, O_RDONLY | O_CLOEXEC);
}

int perf_sysfs_open(const char *format, ...)
{
	va_list arguments;
	int fd;

	va_start(arguments, format);
	fd = open_formatted(format, arguments);
	va_end(arguments);
	return fd;
}

void perf_close(int *fd)
{
	if (*fd >= 0)
		close(*fd);
	*fd = -1;
}

bool perf_sysfs_reread(int fd, char *text, size_t size)
{
	ssize_t length = fd < 0 ? -1 : pread(fd, text, size - 1, 0);

	text[length > 0 ? length - (text[length - 1] == '\n') : 0] = '\0';
	return length > 0;
}

static bool read_and_close(int fd, char *text, size_t size)
{
	bool found = perf_sysfs_reread(fd, text, size);

	perf_close(&fd);
	return found;
}

bool perf_sysfs_text(char *text, size_t size, const char *format, ...)
{
	va_list arguments;
	int fd;

	va_start(arguments, format);
	fd = open_formatted(format, arguments);
	va_end(arguments);
	return read_and_close(fd, text, size);
}

long perf_sysfs_number(const char *format, ...)
{
	va_list arguments;
	char text[32];
	int fd;

	va_start(arguments, format);
	fd = open_formatted(format, arguments);
	va_end(arguments);
	read_and_close(fd, text, sizeof(text));
	return isdigit((unsigned char)*text) ? strtol(text, NULL, 10) : -1;
}

bool perf_cpu_list_next(const char **list, long *cpu)
{
	char *end;

	if (**list == '-') {
		if (*cpu < strtol(*list + 1, &end, 10)) {
			++*cpu;
			return true;
		}
		*list = end;
	}
	*list += **list == ',';
	if (!isdigit((unsigned char)**list))
		return false;
	*cpu = strtol(*list, &end, 10);
	*list = end;
	return true;
}
