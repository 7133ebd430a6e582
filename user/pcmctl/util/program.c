// SPDX-License-Identifier: GPL-2.0-only
/* The start and the end of the process. See program.h. */
#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>

#include "message.h"
#include "program.h"

/* An empty handler is used instead of SIG_IGN, because a wrapped command would inherit SIG_IGN. */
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
