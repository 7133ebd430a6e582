// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

#include "base.h"

bool notes_silenced;
static char usage_name[64] = "pcmctl";

void set_usage_name(const char *command, const char *program)
{
	snprintf(usage_name, sizeof(usage_name), "pcmctl %s%s%s", command, program ? " " : "",
		 program ? program : "");
}

static void say(bool usage, const char *format, va_list arguments)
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
	say(false, format, arguments);
	va_end(arguments);
}

int fail(const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	say(false, format, arguments);
	va_end(arguments);
	return EXIT_FAILURE;
}

int fail_usage(const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	say(true, format, arguments);
	va_end(arguments);
	return EXIT_USAGE;
}

/* A handler and not SIG_IGN, which a wrapped command would inherit. */
static void on_failed_write(int number UNUSED)
{
}

int run_program(int (*run)(int argc, char **argv), int argc, char **argv)
{
	int status;

	signal(SIGPIPE, on_failed_write);
	signal(SIGXFSZ, on_failed_write);
	status = run(argc, argv);
	if ((fflush(stdout) || ferror(stdout)) && errno != EPIPE)
		return fail("cannot write the output: %s", strerror(errno));
	return status == STATUS_DONE ? EXIT_SUCCESS : status;
}

bool terminal_is_dumb(void)
{
	return strcmp(getenv("TERM") ?: "", "dumb") == 0;
}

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

uint64_t monotonic_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * NS_PER_S + now.tv_nsec;
}

bool read_sysfs_line(const char *directory, const char *name, char *line, size_t size)
{
	char *path = format_string("%s/%s", directory, name);
	FILE *file = fopen(path, "re");
	bool found = file && fgets(line, (int)size, file);

	line[found ? strcspn(line, "\n") : 0] = '\0';
	if (file)
		fclose(file);
	free(path);
	return found;
}
