// SPDX-License-Identifier: LGPL-2.1-or-later
/* Keeps the list of PCI functions. A scan reads the files of only those that are new. */
#include <dirent.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "functions.h"
#include "last_error.h"
#include "sysfs.h"
#include "util.h"

struct function_list {
	struct perf_function **items; /* ends with NULL */
	size_t count;
};

struct perf_function **perf_functions;
static struct function_list by_path, by_name, departed;

static bool append(struct function_list *list, struct perf_function *function)
{
	struct perf_function **items = reallocarray(list->items, list->count + 2, sizeof(void *));

	if (!items)
		return false;
	list->items = items;
	items[list->count++] = function;
	items[list->count] = NULL;
	return true;
}

static int compare_names(const void *left, const void *right)
{
	return strcmp((*(struct perf_function *const *)left)->name,
		      (*(struct perf_function *const *)right)->name);
}

static int compare_paths(const void *left, const void *right)
{
	return strcmp((*(struct perf_function *const *)left)->path,
		      (*(struct perf_function *const *)right)->path);
}

static struct perf_function *find_by_name(const char *name, size_t length)
{
	struct perf_function wanted, *key = &wanted, **found;

	if (!by_name.count)
		return NULL;
	snprintf(wanted.name, sizeof(wanted.name), "%.*s", (int)length, name);
	found = bsearch(&key, by_name.items, by_name.count, sizeof(void *), compare_names);
	return found ? *found : NULL;
}

/* Parses up to @count hexadecimal numbers, with one character between each two, after @prefix. */
static bool parse_after(const char *text, const char *prefix, uint32_t *numbers, size_t count)
{
	const char *next = strstr(text, prefix);
	char *end;

	if (!next)
		return false;
	next += strlen(prefix);
	for (size_t i = 0; i < count; i++, next = end + !!*end) {
		numbers[i] = strtoul(next, &end, 16);
		if (end == next)
			return false;
	}
	return true;
}

/* Reads the target of one of the function's symbolic links, or of the function's own for "". */
static bool read_link(const char *name, const char *file, char target[PATH_MAX])
{
	char path[PATH_MAX];
	ssize_t length;

	snprintf(path, sizeof(path), PERF_PCI_DEVICES "/%s%s", name, file);
	length = readlink(path, target, PATH_MAX - 1);
	target[length > 0 ? length : 0] = '\0';
	return length > 0;
}

/* Returns false if the function has gone meanwhile. */
static bool describe(struct perf_function *function, char path[PATH_MAX])
{
	uint32_t address[4], ids[2], root[2];
	char facts[512];

	if (!read_link(function->name, "", path) || !parse_after(path, "/pci", root, 2) ||
	    !parse_after(function->name, "", address, 4) ||
	    !perf_sysfs_text(facts, sizeof(facts), PERF_PCI_DEVICES "/%s/uevent", function->name) ||
	    !parse_after(facts, "PCI_CLASS=", &function->class, 1) ||
	    !parse_after(facts, "PCI_ID=", ids, 2))
		return false;
	function->domain = address[0];
	function->bus = address[1];
	function->devfn = address[2] << 3 | address[3];
	function->vendor = ids[0];
	function->device = ids[1];
	function->root_domain = root[0];
	function->root_bus = root[1];
	return true;
}

/* Appends the function of a directory entry to @list. Returns 1 if it is new, 0 or an error. */
static int take_entry(struct function_list *list, const struct dirent *entry)
{
	struct perf_function *function = find_by_name(entry->d_name, strlen(entry->d_name));
	struct perf_function found = { .inode = entry->d_ino };
	char path[PATH_MAX];

	if (function && function->inode == found.inode)
		return append(list, function) ? 0 : -ENOMEM;
	snprintf(found.name, sizeof(found.name), "%.*s", PERF_NAME_SIZE - 1, entry->d_name);
	if (!describe(&found, path))
		return 0;
	function = malloc(sizeof(*function) + strlen(path) + 1);
	if (!function || !append(list, function)) {
		free(function);
		return -ENOMEM;
	}
	*function = found;
	function->path = memcpy(function + 1, path, strlen(path) + 1);
	return 1;
}

/* Finds the function's bridge, which is the folder above its own, and its physical function. */
static void find_relatives(struct perf_function *function)
{
	const char *end = strrchr(function->path, '/');
	const char *start = memrchr(function->path, '/', end - function->path);
	char target[PATH_MAX];

	function->bridge = start ? find_by_name(start + 1, end - start - 1) : NULL;
	if (function->physical && !function->physical->gone)
		return;
	function->physical = NULL;
	if (read_link(function->name, "/physfn", target))
		function->physical = find_by_name(basename(target), strlen(basename(target)));
	if (!function->physical)
		function->physical = function;
}

/* Makes @fresh the list, and sets aside the functions that it lacks. */
static int adopt(struct function_list *fresh)
{
	void *sorted = calloc(fresh->count + 1, sizeof(void *));
	void *room =
		reallocarray(departed.items, departed.count + by_name.count + 1, sizeof(void *));

	departed.items = room ?: departed.items;
	if (!sorted || !room) {
		free(sorted);
		return -ENOMEM;
	}
	for (size_t i = 0; i < by_name.count; i++)
		by_name.items[i]->gone = true;
	for (size_t i = 0; i < fresh->count; i++)
		fresh->items[i]->gone = false;
	for (size_t i = 0; i < by_name.count; i++)
		if (by_name.items[i]->gone)
			departed.items[departed.count++] = by_name.items[i];
	free(by_name.items);
	free(by_path.items);
	by_name = *fresh;
	by_path = (struct function_list){ .items = sorted, .count = fresh->count };
	perf_functions = sorted;
	if (!fresh->count)
		return 1;
	memcpy(sorted, fresh->items, fresh->count * sizeof(void *));
	qsort(by_name.items, by_name.count, sizeof(void *), compare_names);
	qsort(by_path.items, by_path.count, sizeof(void *), compare_paths);
	perf_for_each_function(function)
		find_relatives(function);
	return 1;
}

int perf_functions_scan(void)
{
	DIR *folder = opendir(PERF_PCI_DEVICES);
	struct function_list fresh = { 0 };
	const struct dirent *entry;
	bool any_new = false;
	int result = 0;

	if (!folder)
		return pcmon_fail_errno("list " PERF_PCI_DEVICES);
	while (result >= 0 && (entry = readdir(folder))) {
		result = entry->d_name[0] == '.' ? 0 : take_entry(&fresh, entry);
		any_new |= result > 0;
	}
	closedir(folder);
	if (result >= 0)
		result = any_new || fresh.count != by_name.count ? adopt(&fresh) : 0;
	if (result > 0)
		return result;

	/* Only a function that has never been in the list lacks its physical one. */
	for (size_t i = 0; i < fresh.count; i++)
		if (!fresh.items[i]->physical)
			free(fresh.items[i]);
	free(fresh.items);
	return result ? pcmon_fail_memory() : 0;
}

void perf_functions_sweep(void)
{
	while (departed.count)
		free(departed.items[--departed.count]);
}

/* A bus without a NUMA node is near every CPU, so its first and its last CPU then differ. */
struct perf_socket *perf_socket_of_bus(uint32_t domain, uint32_t bus)
{
	struct perf_socket *first = STAILQ_FIRST(&perf_machine.sockets);
	long cpu = -1, package = -1;
	char cpus[4096];
	const char *list = cpus;

	if (!first || !STAILQ_NEXT(first, list))
		return first;
	perf_sysfs_text(cpus, sizeof(cpus), "/sys/class/pci_bus/%04x:%02x/cpulistaffinity", domain,
			bus);
	if (perf_cpu_list_next(&list, &cpu))
		package = perf_package_of_cpu(cpu);
	while (perf_cpu_list_next(&list, &cpu))
		continue;
	return package >= 0 && package == perf_package_of_cpu(cpu) ? perf_find_socket(package) :
								     NULL;
}

bool perf_function_read(const struct perf_function *function, unsigned int offset, uint32_t *value)
{
	int fd = perf_sysfs_open(PERF_PCI_DEVICES "/%s/config", function->name);
	bool valid = fd >= 0 && pread(fd, value, sizeof(*value), offset) == sizeof(*value);

	perf_close(&fd);
	return valid && *value != UINT32_MAX;
}

bool perf_function_is_awake(const struct perf_function *function)
{
	char state[16];

	/* Linux keeps the bridges above an active function awake. */
	perf_sysfs_text(state, sizeof(state), PERF_PCI_DEVICES "/%s/power/runtime_status",
			function->name);
	if (strncmp(state, "suspend", strlen("suspend")) == 0)
		return false;
	/* A driver without runtime power management may set the state itself. */
	perf_sysfs_text(state, sizeof(state), PERF_PCI_DEVICES "/%s/power_state", function->name);
	return *state != 'D' || state[1] == '0';
}
