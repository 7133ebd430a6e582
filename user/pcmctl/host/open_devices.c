// SPDX-License-Identifier: GPL-2.0-only
/* Goes through every process's descriptors. See open_devices.h. */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

#include "open_devices.h"
#include "util/memory.h"
#include "util/parse.h"

/* Returns whether the descriptor @name leads to a device, and then fills in @device. */
static bool read_descriptor(int directory, const char *name, struct open_device *device)
{
	struct statx file;

	/* Without this flag, a file on a hung network file system would block the search. */
	if (statx(directory, name, AT_STATX_DONT_SYNC, STATX_TYPE, &file))
		return false;
	device->has_node = S_ISCHR(file.stx_mode) || S_ISBLK(file.stx_mode);
	device->number = (struct device_number){
		.is_block = !S_ISCHR(file.stx_mode),
		.major = device->has_node ? file.stx_rdev_major : file.stx_dev_major,
		.minor = device->has_node ? file.stx_rdev_minor : file.stx_dev_minor,
	};
	return device->has_node || (S_ISREG(file.stx_mode) && file.stx_dev_major);
}

/* Adds @device, unless the list has it from position @first on. */
static void add_device(struct open_devices *devices, size_t first, const struct open_device *device)
{
	for (size_t i = first; i < devices->count; i++) {
		if (is_same_number(&devices->items[i].number, &device->number)) {
			devices->items[i].has_node |= device->has_node;
			return;
		}
	}
	if (devices->count == devices->capacity) {
		devices->capacity = 2 * devices->capacity + 1;
		devices->items = reallocate(devices->items, devices->capacity, sizeof(*device));
	}
	devices->items[devices->count++] = *device;
}

static void read_process(struct open_devices *devices, const char *proc, uint32_t pid)
{
	char *path = format_string("%s/%u/fd", proc, pid);
	struct open_device device = { .pid = pid };
	size_t first = devices->count;
	DIR *descriptors = opendir(path);
	const struct dirent *entry;

	devices->refused |= !descriptors && errno == EACCES;
	free(path);
	if (!descriptors)
		return;
	while ((entry = readdir(descriptors)))
		if (entry->d_name[0] != '.' &&
		    read_descriptor(dirfd(descriptors), entry->d_name, &device))
			add_device(devices, first, &device);
	closedir(descriptors);
}

void open_devices_read(struct open_devices *devices, const char *proc)
{
	DIR *processes = opendir(proc);
	const struct dirent *entry;
	uint64_t pid;

	devices->count = 0;
	devices->refused = !processes;
	if (!processes)
		return;

	/* pcmctl itself holds the GPUs, through NVML. */
	while ((entry = readdir(processes)))
		if (parse_unsigned(entry->d_name, INT_MAX, &pid) && (pid_t)pid != getpid())
			read_process(devices, proc, pid);
	closedir(processes);
}
