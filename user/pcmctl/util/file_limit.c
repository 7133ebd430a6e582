// SPDX-License-Identifier: GPL-2.0-only
/* Raises the soft limit on open files. See file_limit.h. */
#include <errno.h>
#include <sys/eventfd.h>
#include <sys/resource.h>
#include <unistd.h>

#include "file_limit.h"

/* The number of files that the rest of the program may still need once the events are open. */
#define SPARE_FILES 16

/*
 * Makes sure that the limit on open files allows one more event and SPARE_FILES beyond it. The soft
 * limit is raised no further than that, because a wrapped command inherits it.
 */
bool make_room_for_file(void)
{
	/* A new file gets the lowest free descriptor, so the event will get this one. */
	int next_fd = eventfd(0, EFD_CLOEXEC);
	struct rlimit limit;
	rlim_t needed;

	if (next_fd < 0)
		return errno != EMFILE;
	close(next_fd);
	needed = (rlim_t)next_fd + SPARE_FILES;
	if (getrlimit(RLIMIT_NOFILE, &limit) || needed <= limit.rlim_cur)
		return true;
	limit.rlim_cur = needed;
	return !setrlimit(RLIMIT_NOFILE, &limit);
}
