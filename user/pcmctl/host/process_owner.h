/* SPDX-License-Identifier: GPL-2.0-only */
/* Tells a process's name, and the container or the virtual machine that it belongs to. */
#ifndef PCMCTL_HOST_PROCESS_OWNER_H
#define PCMCTL_HOST_PROCESS_OWNER_H

#include "util/base.h"

/**
 * struct process_owner - each string is printable UTF-8, and empty if it is unknown
 * @command: The process's name.
 * @container: Its container's name, or the first 12 digits of its id.
 * @vm: The name of the virtual machine that it runs.
 */
struct process_owner {
	char command[64], container[64], vm[64];
};

/* @owner must be zeroed. @proc is "/proc" except in tests. */
void process_owner_read(struct process_owner *owner, const char *proc, uint32_t pid);

#endif
