// SPDX-License-Identifier: GPL-2.0-only
/* The start and the end of the process. See program.h. */
#include <errno.h>
#include <linux/capability.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "message.h"
#include "program.h"

#ifndef CAP_PERFMON
#define CAP_PERFMON 38
#endif

/*
 * Makes CAP_PERFMON effective if it is only permitted, as after 'setcap cap_perfmon=p'. The
 * container image uses that form. With cap_perfmon=ep, Linux would refuse to execute the program in
 * a container that was not given the capability.
 */
static void raise_perfmon(void)
{
	struct __user_cap_header_struct header = { .version = _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct sets[_LINUX_CAPABILITY_U32S_3] = { 0 };
	struct __user_cap_data_struct *set = &sets[CAP_TO_INDEX(CAP_PERFMON)];

	if (syscall(SYS_capget, &header, sets) ||
	    !(set->permitted & ~set->effective & CAP_TO_MASK(CAP_PERFMON)))
		return;
	set->effective |= CAP_TO_MASK(CAP_PERFMON);
	/* If this fails, the first request that needs the capability reports it. */
	syscall(SYS_capset, &header, sets);
}

/* An empty handler is used instead of SIG_IGN, because a wrapped command would inherit SIG_IGN. */
static void on_failed_write(int number UNUSED)
{
}

int run_program(int (*run)(int argc, char **argv), int argc, char **argv)
{
	int status;

	raise_perfmon();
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

bool colour_is_unwanted(void)
{
	const char *value = getenv("NO_COLOR");

	return value && *value;
}
