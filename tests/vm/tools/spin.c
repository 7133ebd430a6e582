// SPDX-License-Identifier: GPL-2.0-only
/*
 * spin: a process whose first thread only sleeps. Each SIGUSR1 makes it start a thread that spins,
 * and each SIGUSR2 a child process that spins for as long as its parent lives.
 */
#include <pthread.h>
#include <signal.h>
#include <sys/prctl.h>
#include <unistd.h>

static void *spin(void *unused)
{
	for (;;)
		;
	return unused;
}

int main(void)
{
	sigset_t signals;
	pthread_t thread;
	int number;

	sigemptyset(&signals);
	sigaddset(&signals, SIGUSR1);
	sigaddset(&signals, SIGUSR2);
	sigprocmask(SIG_BLOCK, &signals, NULL);
	while (!sigwait(&signals, &number)) {
		if (number == SIGUSR1 && pthread_create(&thread, NULL, spin, NULL))
			break;
		if (number == SIGUSR2 && fork() == 0) {
			prctl(PR_SET_PDEATHSIG, SIGKILL);
			spin(NULL);
		}
	}
	return 1;
}
