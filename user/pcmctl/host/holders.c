// SPDX-License-Identifier: GPL-2.0-only
/*
 * Goes through every process's descriptors. A descriptor is followed by its device numbers, which
 * unlike its path are the same inside a container.
 */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "holders.h"
#include "util/files.h"
#include "util/memory.h"

#define NVIDIA_MAJOR 195
#define NVIDIA_MINOR_LABEL "Device Minor:"
#define MAX_INFORMATION_BYTES 4096

/* A character or block device, and for each wanted function whether it leads there. */
struct device_node {
	bool is_block;
	uint32_t major, minor;
	bool *leads_to;
};

struct search {
	struct holders *holders;
	const char *proc, *sysfs;
	const struct wanted_function *wanted;
	size_t wanted_count;
	int *nvidia_minors; /* of each wanted function, or -1 */
	struct device_node *nodes;
	size_t node_count;
};

/* Reading the driver's file powers the GPU up, so a suspended one is left out. */
static int read_nvidia_minor(const char *proc, const struct pci_function *function)
{
	char *path = format_string("%s/driver/nvidia/gpus/%s/information", proc, function->address);
	struct text text = { 0 };
	const char *line = NULL;
	int minor;

	if (pci_has_driver(function, "nvidia") && pci_is_awake(function) &&
	    !text_read_file(&text, path, MAX_INFORMATION_BYTES))
		line = strstr(text_string(&text), NVIDIA_MINOR_LABEL);
	minor = line ? (int)strtol(line + strlen(NVIDIA_MINOR_LABEL), NULL, 10) : -1;
	text_free(&text);
	free(path);
	return minor;
}

/*
 * Whether a device's @path in sysfs belongs to the function. With NVMe multipath, a disk is a
 * virtual device, and only its name ties it to its controllers.
 */
static bool path_leads_to(const struct search *search, const char *path,
			  const struct wanted_function *wanted)
{
	char copy[PATH_MAX], *rest = copy;
	bool is_virtual = strstr(path, "/devices/virtual/"), found = false;
	struct pci_address numbers;

	if (strstr(path, "/devices/virtual/vfio/")) {
		snprintf(copy, sizeof(copy), "kernel/iommu_groups/%s/devices/%s", basename(path),
			 wanted->function->address);
		return has_entry(search->sysfs, copy);
	}
	snprintf(copy, sizeof(copy), "%s", path);
	while (rest) {
		const char *name = strsep(&rest, "/");

		if (is_virtual)
			found |= *name && has_word(wanted->names, name);
		else if (parse_pci_address(name, &numbers))
			found = strcmp(name, wanted->function->address) == 0;
	}
	return found;
}

static const bool *follow_node(struct search *search, struct device_node node)
{
	char *link, path[PATH_MAX];
	bool in_sysfs;

	for (const struct device_node *known = search->nodes;
	     known < search->nodes + search->node_count; known++)
		if (known->is_block == node.is_block && known->major == node.major &&
		    known->minor == node.minor)
			return known->leads_to;

	link = format_string("%s/dev/%s/%u:%u", search->sysfs, node.is_block ? "block" : "char",
			     node.major, node.minor);
	in_sysfs = realpath(link, path);
	free(link);
	node.leads_to = allocate(search->wanted_count, sizeof(bool));
	for (size_t i = 0; i < search->wanted_count; i++)
		node.leads_to[i] = (in_sysfs && path_leads_to(search, path, &search->wanted[i])) ||
				   (!node.is_block && node.major == NVIDIA_MAJOR &&
				    (int)node.minor == search->nvidia_minors[i]);
	search->nodes = reallocate(search->nodes, search->node_count + 1, sizeof(node));
	search->nodes[search->node_count++] = node;
	return node.leads_to;
}

/* Adds a holder, unless the process has one of that function from position @first on. */
static void add_holder(struct search *search, size_t first, uint32_t pid,
		       const struct pci_function *function, bool has_node)
{
	struct holders *holders = search->holders;
	struct holder *holder;

	for (size_t i = first; i < holders->count; i++) {
		if (strcmp(holders->items[i].address, function->address) == 0) {
			holders->items[i].has_node |= has_node;
			return;
		}
	}
	holders->items = reallocate(holders->items, holders->count + 1, sizeof(*holder));
	holder = &holders->items[holders->count++];
	*holder = (struct holder){ .pid = pid, .has_node = has_node };
	memcpy(holder->address, function->address, sizeof(holder->address));
	process_owner_read(&holder->owner, search->proc, pid);
}

static void search_descriptor(struct search *search, size_t first, uint32_t pid, int directory,
			      const char *name)
{
	struct device_node node = { .is_block = true };
	const bool *leads_to;
	struct statx file;
	bool has_node;

	/* Without this flag, a file on a hung network file system would block the search. */
	if (statx(directory, name, AT_STATX_DONT_SYNC, STATX_TYPE, &file))
		return;
	has_node = S_ISCHR(file.stx_mode) || S_ISBLK(file.stx_mode);
	if (has_node) {
		node.is_block = S_ISBLK(file.stx_mode);
		node.major = file.stx_rdev_major;
		node.minor = file.stx_rdev_minor;
	} else if (S_ISREG(file.stx_mode) && file.stx_dev_major) {
		node.major = file.stx_dev_major;
		node.minor = file.stx_dev_minor;
	} else {
		return;
	}
	leads_to = follow_node(search, node);
	for (size_t i = 0; i < search->wanted_count; i++)
		if (leads_to[i])
			add_holder(search, first, pid, search->wanted[i].function, has_node);
}

static void search_process(struct search *search, uint32_t pid)
{
	char *path = format_string("%s/%u/fd", search->proc, pid);
	size_t first = search->holders->count;
	DIR *descriptors = opendir(path);
	const struct dirent *entry;

	search->holders->refused |= !descriptors && errno == EACCES;
	free(path);
	if (!descriptors)
		return;
	while ((entry = readdir(descriptors)))
		if (entry->d_name[0] != '.')
			search_descriptor(search, first, pid, dirfd(descriptors), entry->d_name);
	closedir(descriptors);
}

void holders_find(struct holders *holders, const char *proc, const char *sysfs,
		  const struct wanted_function *wanted, size_t count)
{
	struct search search = { .holders = holders,
				 .proc = proc,
				 .sysfs = sysfs,
				 .wanted = wanted,
				 .wanted_count = count };
	DIR *processes = opendir(proc);
	const struct dirent *entry;
	uint64_t pid;

	holders->refused |= !processes;
	if (!processes)
		return;
	search.nvidia_minors = allocate(count, sizeof(int));
	for (size_t i = 0; i < count; i++)
		search.nvidia_minors[i] = read_nvidia_minor(proc, wanted[i].function);

	/* pcmctl itself holds the GPUs, through NVML. */
	while ((entry = readdir(processes)))
		if (parse_unsigned(entry->d_name, INT_MAX, &pid) && (pid_t)pid != getpid())
			search_process(&search, pid);
	closedir(processes);
	for (size_t i = 0; i < search.node_count; i++)
		free(search.nodes[i].leads_to);
	free(search.nodes);
	free(search.nvidia_minors);
}
