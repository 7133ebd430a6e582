// SPDX-License-Identifier: GPL-2.0-only
/* Finds the PCI functions in sysfs, and how they are connected. pci_link.c reads their state. */
#include <dirent.h>
#include <limits.h>
#include <stdio.h>
#include <unistd.h>

#include "pci.h"
#include "util/files.h"
#include "util/memory.h"

#define CLASS_PCI_BRIDGE 0x0604

/* The classes that are worth a place in the tree even on a root bus. */
static const struct {
	uint32_t class, mask;
} data_classes[] = {
	{ .class = 0x010000, .mask = 0xff0000 }, /* storage */
	{ .class = 0x020000, .mask = 0xff0000 }, /* network */
	{ .class = 0x030000, .mask = 0xff0000 }, /* display */
	{ .class = 0x0b4000, .mask = 0xffff00 }, /* co-processor */
	{ .class = 0x120000, .mask = 0xff0000 }, /* accelerator */
};

bool pci_class_moves_data(uint32_t class)
{
	for (size_t i = 0; i < ARRAY_SIZE(data_classes); i++)
		if ((class & data_classes[i].mask) == data_classes[i].class)
			return true;
	return false;
}

static uint32_t read_hexadecimal(const char *directory, const char *name)
{
	char line[16], *end;
	uint32_t number;

	read_sysfs_line(directory, name, line, sizeof(line));
	number = strtoul(line, &end, 16);
	return *end ? 0 : number;
}

static int read_id(const char *directory, const char *name)
{
	char line[16];
	uint64_t id;

	read_sysfs_line(directory, name, line, sizeof(line));
	return parse_unsigned(line, INT_MAX, &id) ? (int)id : PCI_UNKNOWN;
}

/* Reads the symlink @name in @directory. @target is empty if there is none. */
static void read_symlink(const char *directory, const char *name, char target[PATH_MAX])
{
	char *path = format_string("%s/%s", directory, name);
	ssize_t length = readlink(path, target, PATH_MAX - 1);

	target[length < 0 ? 0 : length] = '\0';
	free(path);
}

bool pci_has_driver(const struct pci_function *function, const char *name)
{
	char target[PATH_MAX];

	read_symlink(function->directory, "driver", target);
	return strcmp(basename(target), name) == 0;
}

static int socket_of_cpu(const char *sysfs, const char *number)
{
	char name[96];

	snprintf(name, sizeof(name), "devices/system/cpu/cpu%lu/topology/physical_package_id",
		 strtoul(number, NULL, 10));
	return read_id(sysfs, name);
}

/* If the firmware names no node, all CPUs are local, and the first and the last may differ. */
static int read_socket(const char *sysfs, const char *directory)
{
	char list[4096];
	const char *last;
	int socket;

	read_sysfs_line(directory, "local_cpulist", list, sizeof(list));
	if (!*list || list[strspn(list, "0123456789,-")])
		return PCI_UNKNOWN;
	last = list + strlen(list);
	while (last > list && !strchr(",-", last[-1]))
		last--;
	socket = socket_of_cpu(sysfs, list);
	return socket == socket_of_cpu(sysfs, last) ? socket : PCI_UNKNOWN;
}

static void describe(struct pci_function *function, const char *sysfs)
{
	char target[PATH_MAX];

	function->vendor = read_hexadecimal(function->directory, "vendor");
	function->device = read_hexadecimal(function->directory, "device");
	if (function->is_bridge)
		return;
	function->numa_node = read_id(function->directory, "numa_node");
	function->socket = read_socket(sysfs, function->directory);
	read_symlink(function->directory, "physfn", target);
	function->is_virtual = *target;
}

/* A longer address has a higher domain. */
static int compare_addresses(const char *a, const char *b)
{
	return strlen(a) == strlen(b) ? strcmp(a, b) : (int)strlen(a) - (int)strlen(b);
}

static int compare_entries(const struct dirent **a, const struct dirent **b)
{
	return compare_addresses((*a)->d_name, (*b)->d_name);
}

static int compare_with_function(const void *address, const void *function)
{
	return compare_addresses(address, (*(struct pci_function *const *)function)->address);
}

struct pci_function *pci_tree_find(const struct pci_tree *tree, const char *address)
{
	struct pci_function **found = NULL;

	if (tree->count)
		found = bsearch(address, tree->functions, tree->count, sizeof(void *),
				compare_with_function);
	return found ? *found : NULL;
}

/* A bridge has a lower bus number than what is below it, so it is in the tree by now. */
static struct pci_function *find_parent(const struct pci_tree *tree, const char *devices,
					const char *address)
{
	char target[PATH_MAX], *slash;

	read_symlink(devices, address, target);
	slash = strrchr(target, '/');
	if (!slash)
		return NULL;
	*slash = '\0';
	return pci_tree_find(tree, basename(target));
}

/*
 * Only root can read a port's type, but the types alternate from a root port down: a link leads to
 * a switch's upstream port, and the switch's internal bus to its downstream ports.
 */
static void connect_to_parent(struct pci_function *function)
{
	struct pci_function *parent = function->parent;

	function->faces_down = function->is_bridge && !(parent && parent->faces_down);
	function->reported_link = (struct pci_link){ .port = function,
						     .above = parent ? parent->link : NULL,
						     .why_unknown = "the link has not been read" };
	if (parent)
		function->link = parent->faces_down ? &parent->reported_link : parent->link;
	else if (!function->is_bridge)
		function->link = &function->reported_link;
}

static void free_function(struct pci_function *function)
{
	free(function->directory);
	free(function);
}

static void add_function(struct pci_tree *tree, const char *devices, const char *address, bool all)
{
	struct pci_function *function;
	struct pci_address numbers;

	if (strlen(address) >= sizeof(function->address) || !parse_pci_address(address, &numbers))
		return;
	function = allocate(1, sizeof(*function));
	memcpy(function->address, address, strlen(address));
	function->numbers = numbers;
	function->numa_node = PCI_UNKNOWN;
	function->socket = PCI_UNKNOWN;
	function->directory = format_string("%s/%s", devices, address);
	function->parent = find_parent(tree, devices, address);
	function->class = read_hexadecimal(function->directory, "class");
	function->is_bridge = function->class >> 8 == CLASS_PCI_BRIDGE;
	if (!all && !function->parent && !function->is_bridge &&
	    !pci_class_moves_data(function->class)) {
		free_function(function);
		return;
	}
	connect_to_parent(function);
	tree->functions[tree->count++] = function;
}

/* Drops the bridges that have no endpoint below them. Children come after their parents. */
static void drop_empty_bridges(struct pci_tree *tree)
{
	size_t first = tree->count;

	for (size_t i = tree->count; i--;) {
		struct pci_function *function = tree->functions[i];
		bool needed = !function->is_bridge;

		for (size_t kept = first; kept < tree->count && !needed; kept++)
			needed = tree->functions[kept]->parent == function;
		if (needed)
			tree->functions[--first] = function;
		else
			free_function(function);
	}
	tree->count -= first;
	memmove(tree->functions, tree->functions + first, tree->count * sizeof(void *));
}

static void scan(struct pci_tree *tree, const char *sysfs, bool all)
{
	char *devices = format_string("%s/" PCI_DEVICES, sysfs);
	struct dirent **entries = NULL;
	int count = scandir(devices, &entries, NULL, compare_entries);

	*tree = (struct pci_tree){ .functions = allocate(count < 0 ? 0 : count, sizeof(void *)) };
	for (int i = 0; i < count; i++) {
		add_function(tree, devices, entries[i]->d_name, all);
		free(entries[i]);
	}
	if (!all)
		drop_empty_bridges(tree);
	for (size_t i = 0; i < tree->count; i++)
		describe(tree->functions[i], sysfs);
	free(entries);
	free(devices);
}

void pci_tree_scan(struct pci_tree *tree, const char *sysfs)
{
	scan(tree, sysfs, false);
}

void pci_tree_scan_all(struct pci_tree *tree, const char *sysfs)
{
	scan(tree, sysfs, true);
}

void pci_tree_release(struct pci_tree *tree)
{
	for (size_t i = 0; i < tree->count; i++)
		free_function(tree->functions[i]);
	free(tree->functions);
	*tree = (struct pci_tree){ 0 };
}

/* sysfs gives each new entry a new inode number. */
uint64_t pci_fingerprint(const char *sysfs)
{
	char *devices = format_string("%s/" PCI_DEVICES, sysfs);
	DIR *directory = opendir(devices);
	const struct dirent *entry;
	uint64_t sum = 0;

	free(devices);
	if (!directory)
		return 0;
	while ((entry = readdir(directory)))
		sum += entry->d_ino * entry->d_ino;
	closedir(directory);
	return sum;
}

const struct pci_function *pci_root_port(const struct pci_function *function)
{
	const struct pci_function *port = function->parent;

	while (port && port->parent)
		port = port->parent;
	return port;
}
