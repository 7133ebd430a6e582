// SPDX-License-Identifier: GPL-2.0-only
/*
 * measure FILE COMMAND...: runs the command and writes "START_NS END_NS PEAK_RSS_KB" to the file.
 * Under tests/vm/run --instructions, the host records its count at the start and at the end.
 */
#include <err.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "clock.h"

#define PVPANIC_PORT 0x505
#define EXIT_NOT_RUN 127

/* Not with outb(): the command would inherit the I/O bitmap, which slows each task switch. */
static void pause_for_host(int ports)
{
	if (pwrite(ports, "\1", 1, PVPANIC_PORT) != 1)
		err(EXIT_FAILURE, "cannot write /dev/port");
}

int main(int argc, char **argv)
{
	int ports = open("/dev/port", O_WRONLY | O_CLOEXEC);
	long long start_ns, end_ns;
	struct rusage usage;
	FILE *report;
	pid_t child;
	int status;

	if (argc < 3)
		errx(EXIT_FAILURE, "usage: measure FILE COMMAND...");
	if (ports < 0)
		err(EXIT_FAILURE, "cannot open /dev/port");

	pause_for_host(ports);
	start_ns = monotonic_ns();
	child = fork();
	if (!child) {
		execvp(argv[2], argv + 2);
		err(EXIT_NOT_RUN, "%s", argv[2]);
	}
	if (child < 0 || wait4(child, &status, 0, &usage) < 0)
		err(EXIT_FAILURE, "cannot run %s", argv[2]);
	end_ns = monotonic_ns();
	pause_for_host(ports);

	report = fopen(argv[1], "we");
	if (!report || fprintf(report, "%lld %lld %ld\n", start_ns, end_ns, usage.ru_maxrss) < 0 ||
	    fclose(report))
		err(EXIT_FAILURE, "cannot write %s", argv[1]);
	return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}
