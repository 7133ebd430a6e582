// SPDX-License-Identifier: GPL-2.0-only
/*
 * crowd COUNT FILE...: leaves COUNT sleeping processes behind, each with these files open. They
 * share their memory, so that thousands fit in the guest.
 */
#define _GNU_SOURCE
#include <err.h>
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#define STACK_BYTES 4096

static int sleep_for_ever(void *unused)
{
	(void)unused;
	return pause();
}

int main(int argc, char **argv)
{
	long count = argc > 1 ? strtol(argv[1], NULL, 10) : 0;

	if (count < 1)
		errx(2, "usage: crowd COUNT FILE...");
	for (int i = 2; i < argc; i++)
		if (open(argv[i], O_RDONLY) < 0)
			err(EXIT_FAILURE, "%s", argv[i]);
	while (count--) {
		char *stack = sbrk(STACK_BYTES);

		if (clone(sleep_for_ever, stack + STACK_BYTES, CLONE_VM | SIGCHLD, NULL) < 0)
			err(EXIT_FAILURE, "clone");
	}
	return EXIT_SUCCESS;
}
