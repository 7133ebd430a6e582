/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Lists the character and block devices that each process has open. A device is known by its
 * numbers, which unlike its path are the same inside a container.
 */
#ifndef PCMCTL_HOST_OPEN_DEVICES_H
#define PCMCTL_HOST_OPEN_DEVICES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define PROC_ROOT "/proc"

struct device_number {
	bool is_block;
	uint32_t major, minor;
};

/**
 * struct open_device - one device that one process has open
 * @pid: The process.
 * @number: The device.
 * @has_node: It has the device itself open, and not only a file on it.
 */
struct open_device {
	uint32_t pid;
	struct device_number number;
	bool has_node;
};

/**
 * struct open_devices - the open devices of all processes; it starts zeroed
 * @items: The devices. Those of one process are next to each other.
 * @count: How many those are.
 * @capacity: How many @items has room for.
 * @refused: The files of some processes could not be listed, for lack of permission.
 */
struct open_devices {
	struct open_device *items;
	size_t count, capacity;
	bool refused;
};

static inline bool is_same_number(const struct device_number *a, const struct device_number *b)
{
	return a->is_block == b->is_block && a->major == b->major && a->minor == b->minor;
}

/*
 * Replaces the list. This goes through every descriptor of every process, so it is slow. @proc is
 * PROC_ROOT except in tests.
 */
void open_devices_read(struct open_devices *devices, const char *proc);

#endif
