// SPDX-License-Identifier: GPL-2.0-only
/* Prints notes and errors on stderr. See message.h. */
#include <stdarg.h>
#include <stdio.h>

#include "message.h"

bool notes_silenced;
static char usage_name[64] = "pcmctl";
static char failure[512];

void set_usage_name(const char *command, const char *program)
{
	snprintf(usage_name, sizeof(usage_name), "pcmctl %s%s%s", command, program ? " " : "",
		 program ? program : "");
}

static void print_line(bool usage, const char *format, va_list arguments)
{
	fputs("pcmctl: ", stderr);
	vfprintf(stderr, format, arguments);
	if (usage)
		fprintf(stderr, "; see '%s --help'", usage_name);
	fputc('\n', stderr);
}

void note(const char *format, ...)
{
	va_list arguments;

	if (notes_silenced)
		return;
	va_start(arguments, format);
	print_line(false, format, arguments);
	va_end(arguments);
}

int fail(const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	print_line(false, format, arguments);
	va_end(arguments);
	va_start(arguments, format);
	vsnprintf(failure, sizeof(failure), format, arguments);
	va_end(arguments);
	return EXIT_FAILURE;
}

const char *last_failure(void)
{
	return failure;
}

int fail_usage(const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	print_line(true, format, arguments);
	va_end(arguments);
	return EXIT_USAGE;
}
