// SPDX-License-Identifier: GPL-2.0-only
/* Reads this process's capabilities. */
#include <linux/capability.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "capability.h"

#define HOST_USER_NAMESPACE 0xeffffffd /* its inode, which Linux calls PROC_USER_INIT_INO */

/* A kernel that was built without user namespaces lacks the file. */
static bool is_in_user_namespace(void)
{
	struct stat file;

	return !stat("/proc/self/ns/user", &file) && file.st_ino != HOST_USER_NAMESPACE;
}

bool is_administrator(void)
{
	struct __user_cap_header_struct header = { .version = _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct sets[_LINUX_CAPABILITY_U32S_3] = { 0 };

	return !syscall(SYS_capget, &header, sets) &&
	       (sets[CAP_TO_INDEX(CAP_SYS_ADMIN)].effective & CAP_TO_MASK(CAP_SYS_ADMIN)) &&
	       !is_in_user_namespace();
}
