/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Finds the processes that have a PCI function open: its device node, its vfio group, or a file on
 * its disk. A socket names no device, so a NIC's ordinary users are not found.
 */
#ifndef PCMCTL_HOST_HOLDERS_H
#define PCMCTL_HOST_HOLDERS_H

#include "open_devices.h"
#include "pci.h"
#include "process_owner.h"

/**
 * struct holder - one process that holds one function
 * @address: The function's address.
 * @pid: The process.
 * @has_node: It has the device itself open, and not only a file on it.
 * @owner: Its name, and what it belongs to.
 */
struct holder {
	char address[24];
	uint32_t pid;
	bool has_node;
	struct process_owner owner;
};

/**
 * struct holders - all holders that have been found; it starts zeroed
 * @items: The holders.
 * @count: How many those are.
 * @refused: The files of some processes could not be listed, for lack of permission.
 */
struct holders {
	struct holder *items;
	size_t count;
	bool refused;
};

/**
 * struct wanted_function - a function whose holders are looked for
 * @function: The function.
 * @names: Its names in Linux, with spaces between them.
 */
struct wanted_function {
	const struct pci_function *function;
	const char *names;
};

/*
 * Appends the holders of @wanted among @devices. @proc and @sysfs are PROC_ROOT and SYSFS_ROOT except
 * in tests.
 */
void holders_find(struct holders *holders, const struct open_devices *devices, const char *proc,
		  const char *sysfs, const struct wanted_function *wanted, size_t count);

#endif
