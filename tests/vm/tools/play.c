// SPDX-License-Identifier: GPL-2.0-only
/*
 * Runs the lines "MILLISECONDS COMMAND" of stdin, each that long after the start, and logs when
 * they really ran. A line of the log is "NUMBER BEFORE_NS AFTER_NS STATUS", on CLOCK_MONOTONIC.
 * The log begins with the Unix time less the monotonic time, in nanoseconds.
 *
 * A command of xeonsim goes straight to the model, at real-time priority, so that its time is
 * known to some microseconds. Any other command runs in a shell in the background.
 */
#define _GNU_SOURCE
#include <err.h>
#include <fcntl.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "clock.h"

#define MODEL "/proc/xeonsim"
#define MODEL_PREFIX "xeonsim "
#define NS_PER_MS 1000000LL
#define NS_PER_S 1000000000LL

static void log_step(int number, long long before_ns, int status)
{
	long long after_ns = monotonic_ns();

	dprintf(STDOUT_FILENO, "%d %lld %lld %d\n", number, before_ns, after_ns, status);
}

static void log_clock_offset(void)
{
	struct timespec now;

	clock_gettime(CLOCK_REALTIME, &now);
	dprintf(STDOUT_FILENO, "%lld\n", now.tv_sec * NS_PER_S + now.tv_nsec - monotonic_ns());
}

static void sleep_until(long long ns)
{
	struct timespec when = { .tv_sec = ns / NS_PER_S, .tv_nsec = ns % NS_PER_S };

	if (clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &when, NULL))
		errx(EXIT_FAILURE, "cannot sleep");
}

static void tell_model(int model, int number, const char *command)
{
	long long before_ns = monotonic_ns();

	log_step(number, before_ns, write(model, command, strlen(command)) < 0);
}

static void start_shell(int number, const char *command)
{
	pid_t child = fork();
	long long before_ns;

	if (child < 0)
		err(EXIT_FAILURE, "cannot fork");
	if (child)
		return;
	before_ns = monotonic_ns();
	log_step(number, before_ns, system(command)); /* NOLINT(cert-env33-c) */
	_exit(EXIT_SUCCESS);
}

int main(void)
{
	const struct sched_param priority = { .sched_priority = 1 };
	int model = open(MODEL, O_WRONLY | O_CLOEXEC);
	long long start_ns = monotonic_ns();
	char *line = NULL;
	size_t size = 0;

	if (model < 0)
		err(EXIT_FAILURE, "cannot open " MODEL);
	if (sched_setscheduler(0, SCHED_FIFO | SCHED_RESET_ON_FORK, &priority))
		err(EXIT_FAILURE, "cannot take real-time priority");
	log_clock_offset();
	for (int number = 0; getline(&line, &size, stdin) >= 0; number++) {
		char *command;
		long long ms = strtoll(line, &command, 10);

		if (command == line)
			errx(EXIT_FAILURE, "line %d does not begin with a time", number + 1);
		command += strspn(command, " ");
		command[strcspn(command, "\n")] = '\0';
		sleep_until(start_ns + ms * NS_PER_MS);
		if (strncmp(command, MODEL_PREFIX, strlen(MODEL_PREFIX)) == 0)
			tell_model(model, number, command + strlen(MODEL_PREFIX));
		else
			start_shell(number, command);
	}
	free(line);
	while (wait(NULL) > 0)
		continue;
	return EXIT_SUCCESS;
}
