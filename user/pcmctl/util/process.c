// SPDX-License-Identifier: GPL-2.0-only
/* Signal handling, and the child process of "pcmctl watch -- COMMAND". See process.h. */
#include <errno.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base.h"
#include "message.h"
#include "process.h"

#define EXIT_CANNOT_RUN 126
#define EXIT_NOT_FOUND 127
#define EXIT_SIGNAL_BASE 128

static int wake_fd = -1, wait_status = -1;
static volatile sig_atomic_t stop_signal, child;

static void on_signal(int number, siginfo_t *info, void *context UNUSED)
{
	int saved = errno;

	if (number != SIGCHLD && number != SIGPIPE) {
		if (!child)
			stop_signal = number;
		else if (info->si_code != SI_KERNEL) /* a terminal signals the child too */
			kill(child, number);
	}
	eventfd_write(wake_fd, 1);
	errno = saved;
}

int signals_catch(int *fd)
{
	static const int numbers[] = { SIGINT, SIGTERM, SIGHUP, SIGPIPE, SIGCHLD };
	/* Without SA_RESTART, Ctrl-C also interrupts a write to a pipe that nobody reads. */
	const struct sigaction action = { .sa_sigaction = on_signal,
					  .sa_flags = SA_SIGINFO | SA_NOCLDSTOP };

	if (wake_fd < 0)
		wake_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
	if (wake_fd < 0)
		return fail("cannot make an eventfd: %s", strerror(errno));
	for (size_t i = 0; i < ARRAY_SIZE(numbers); i++) {
		struct sigaction inherited;

		sigaction(numbers[i], &action, &inherited);
		if (numbers[i] == SIGHUP && inherited.sa_handler == SIG_IGN) /* under nohup */
			sigaction(SIGHUP, &inherited, NULL);
	}
	*fd = wake_fd;
	return 0;
}

void signals_acknowledge(void)
{
	eventfd_t count;

	eventfd_read(wake_fd, &count);
}

bool signals_want_stop(void)
{
	return stop_signal;
}

int child_start(char **command)
{
	pid_t pid;
	int error;

	if (stop_signal)
		return EXIT_SIGNAL_BASE + stop_signal;
	error = posix_spawnp(&pid, command[0], NULL, NULL, command, environ);
	if (error) {
		fail("cannot run '%s': %s", command[0],
		     error == ENOENT ? "command not found" : strerror(error));
		return error == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN;
	}
	child = pid;
	/* Pass on a signal that arrived while the command was starting. */
	if (stop_signal)
		kill(pid, stop_signal);
	stop_signal = 0;
	return 0;
}

bool child_reap(bool wait, int *status)
{
	pid_t reaped;
	int outcome;

	if (!child)
		return false;
	do
		reaped = waitpid(child, &outcome, wait ? 0 : WNOHANG);
	while (reaped < 0 && errno == EINTR);
	if (reaped <= 0)
		return false;
	child = 0;
	wait_status = outcome;
	*status =
		WIFSIGNALED(outcome) ? EXIT_SIGNAL_BASE + WTERMSIG(outcome) : WEXITSTATUS(outcome);
	return true;
}

int child_wait_status(void)
{
	return wait_status;
}
