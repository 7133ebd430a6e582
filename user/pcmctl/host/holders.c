// SPDX-License-Identifier: GPL-2.0-only
/* Follows each open device through sysfs to its PCI function. See holders.h. */
#include <limits.h>
#include <stdio.h>

#include "holders.h"
#include "util/files.h"
#include "util/memory.h"

#define NVIDIA_MAJOR 195
#define NVIDIA_MINOR_LABEL "Device Minor:"
#define MAX_INFORMATION_BYTES 4096

/* A character or block device, and for each wanted function whether it leads there. */
struct device_node {
	struct device_number number;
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

static const bool *follow_node(struct search *search, const struct device_number *number)
{
	struct device_node node = { .number = *number };
	char *link, path[PATH_MAX];
	bool in_sysfs;

	for (const struct device_node *known = search->nodes;
	     known < search->nodes + search->node_count; known++)
		if (is_same_number(&known->number, number))
			return known->leads_to;

	link = format_string("%s/dev/%s/%u:%u", search->sysfs, number->is_block ? "block" : "char",
			     number->major, number->minor);
	in_sysfs = realpath(link, path);
	free(link);
	node.leads_to = allocate(search->wanted_count, sizeof(bool));
	for (size_t i = 0; i < search->wanted_count; i++)
		node.leads_to[i] = (in_sysfs && path_leads_to(search, path, &search->wanted[i])) ||
				   (!number->is_block && number->major == NVIDIA_MAJOR &&
				    (int)number->minor == search->nvidia_minors[i]);
	search->nodes = reallocate(search->nodes, search->node_count + 1, sizeof(node));
	search->nodes[search->node_count++] = node;
	return node.leads_to;
}

/* Adds a holder, unless the process has one of that function from position @first on. */
static void add_holder(struct search *search, size_t first, const struct open_device *device,
		       const struct pci_function *function)
{
	struct holder holder = { .pid = device->pid, .has_node = device->has_node };
	struct holders *holders = search->holders;

	for (size_t i = first; i < holders->count; i++) {
		if (strcmp(holders->items[i].address, function->address) == 0) {
			holders->items[i].has_node |= device->has_node;
			return;
		}
	}
	memcpy(holder.address, function->address, sizeof(holder.address));
	process_owner_read(&holder.owner, search->proc, device->pid);

	/* A process that has exited since the devices were listed has no name. */
	if (!*holder.owner.command)
		return;
	holders->items = reallocate(holders->items, holders->count + 1, sizeof(holder));
	holders->items[holders->count++] = holder;
}

void holders_find(struct holders *holders, const struct open_devices *devices, const char *proc,
		  const char *sysfs, const struct wanted_function *wanted, size_t count)
{
	struct search search = { .holders = holders,
				 .proc = proc,
				 .sysfs = sysfs,
				 .wanted = wanted,
				 .wanted_count = count };
	size_t first = holders->count;

	holders->refused |= devices->refused;
	search.nvidia_minors = allocate(count, sizeof(int));
	for (size_t i = 0; i < count; i++)
		search.nvidia_minors[i] = read_nvidia_minor(proc, wanted[i].function);
	for (size_t n = 0; n < devices->count; n++) {
		const struct open_device *device = &devices->items[n];
		const bool *leads_to = follow_node(&search, &device->number);

		if (n && device->pid != device[-1].pid)
			first = holders->count;
		for (size_t i = 0; i < count; i++)
			if (leads_to[i])
				add_holder(&search, first, device, wanted[i].function);
	}
	for (size_t i = 0; i < search.node_count; i++)
		free(search.nodes[i].leads_to);
	free(search.nodes);
	free(search.nvidia_minors);
}
