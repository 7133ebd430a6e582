// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

#include "cli.h"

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

int fail_library(int error)
{
	/* The module names the capability where CAP_PERFMON is not enough. */
	if (error == -EPERM && strstr(pcmon_last_error(), "CAP_SYS_ADMIN") &&
	    !strstr(pcmon_last_error(), "CAP_PERFMON"))
		return fail("permission denied: %s; run it as root, for example with sudo",
			    pcmon_last_error());
	if (error == -EPERM || error == -EACCES)
		return fail("permission denied: %s; run it as root, for example with sudo",
			    pcmon_last_error());
	if (error == -ESHUTDOWN)
		return fail("%s; run 'sudo modprobe pcmon' and start again", pcmon_last_error());
	return fail("%s", pcmon_last_error());
}

int next_option(int argc, char **argv, const char *letters, const struct option *options)
{
	const char *word = argv[optind];
	char specification[128];
	int option;

	snprintf(specification, sizeof(specification), "-:%s", letters);
	option = getopt_long(argc, argv, specification, options, NULL);
	if (option == ':') {
		fail_usage("option '%s' needs a value", word);
		return OPTION_BAD;
	}
	if (option == OPTION_BAD)
		fail_usage("unknown option '%s'", word);
	return option;
}

bool find_obstacle(const struct pcmon_info *info, struct obstacle *obstacle)
{
	char *cause = obstacle->cause;
	size_t size = sizeof(obstacle->cause);

	switch (info->support) {
	case PCMON_SUPPORT_OK:
		return false;
	case PCMON_SUPPORT_UNKNOWN_CPU:
		snprintf(cause, size, "unsupported CPU: pcmon %s does not know the counters of %s",
			 info->version, info->cpu_id);
		obstacle->cure = "use a supported Xeon, or a release of pcmon that knows this one";
		break;
	case PCMON_SUPPORT_HYPERVISOR:
		snprintf(cause, size,
			 "this is a virtual machine, whose hypervisor hides the uncore registers");
		obstacle->cure = "run pcmon on the host or on a bare-metal instance";
		break;
	case PCMON_SUPPORT_NO_REGISTERS:
		snprintf(cause, size, "the uncore registers of this %s do not answer",
			 info->cpu_name);
		obstacle->cure =
			"check that the firmware does not hide them, and that this is not a virtual machine";
		break;
	default:
		snprintf(
			cause, size,
			"pcmon %s cannot measure this machine, for a reason (%u) that this pcmctl does not know",
			info->version, info->support);
		obstacle->cure = "update pcmctl";
	}
	return true;
}

int connect_module(struct pcmon **connection, struct pcmon_info **info)
{
	int error = pcmon_connect(connection);
	struct obstacle obstacle;

	if (error == -ENOENT)
		return fail(
			"%s; load it with 'sudo modprobe pcmon' (a container also needs the host's network), or ask 'pcmctl doctor'",
			pcmon_last_error());
	if (!error)
		error = pcmon_get_info(*connection, info);
	if (error)
		return fail_library(error);
	return find_obstacle(*info, &obstacle) ? fail("%s; %s", obstacle.cause, obstacle.cure) : 0;
}

int fetch_catalogue(struct pcmon_metric ***catalogue)
{
	struct pcmon *connection = NULL;
	struct pcmon_info *info = NULL;
	int status = connect_module(&connection, &info);
	int count = status ? 0 : pcmon_get_metrics(connection, catalogue);

	if (count < 0)
		status = fail_library(count);
	pcmon_info_free(info);
	pcmon_disconnect(connection);
	return status;
}

int answer_help(const char *argument, const char *help)
{
	if (strcmp(argument, "--help") != 0 && strcmp(argument, "-h") != 0)
		return fail_usage("unexpected argument '%s'", argument);
	fputs(help, stdout);
	return 0;
}

int run_report(int argc, char **argv, const char *help,
	       int (*report)(struct pcmon *connection, const struct pcmon_info *info))
{
	struct pcmon *connection = NULL;
	struct pcmon_info *info = NULL;
	int status;

	if (argc > 1)
		return answer_help(argv[1], help);
	status = connect_module(&connection, &info);
	if (!status)
		status = report(connection, info);
	pcmon_info_free(info);
	pcmon_disconnect(connection);
	return status;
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
