// SPDX-License-Identifier: GPL-2.0-only
/* Reads the CPUs' topology from sysfs, and their model from /proc/cpuinfo. */
#include <limits.h>
#include <stdio.h>
#include <string.h>

#include "cpudb/models.h"
#include "cpus.h"
#include "util/files.h"
#include "util/memory.h"
#include "util/message.h"
#include "util/parse.h"

static const char *const pmu_names[] = {
	[CORE_UNIFORM] = "cpu",
	[CORE_PERFORMANCE] = "cpu_core",
	[CORE_EFFICIENT] = "cpu_atom",
	[CORE_LOW_POWER] = "cpu_lowpower",
};

/* Parses the next range of a list such as "0-3,8". Returns false at the end of the list. */
static bool next_range(const char **list, unsigned long *first, unsigned long *last)
{
	char *end;

	*first = strtoul(*list, &end, 10);
	if (end == *list)
		return false;
	*last = *end == '-' ? strtoul(end + 1, &end, 10) : *first;
	*list = end + (*end == ',');
	return true;
}

bool cpu_list_has(const char *list, unsigned int number)
{
	unsigned long first, last;

	while (next_range(&list, &first, &last))
		if (number >= first && number <= last)
			return true;
	return false;
}

size_t cpu_list_count(const char *list)
{
	unsigned long first, last;
	size_t count = 0;

	while (next_range(&list, &first, &last))
		count += last - first + 1;
	return count;
}

static bool read_id(const char *directory, const char *name, unsigned int *id)
{
	uint64_t number;
	char line[32];

	if (!read_sysfs_line(directory, name, line, sizeof(line)) ||
	    !parse_unsigned(line, INT_MAX, &number))
		return false;
	*id = number;
	return true;
}

/* A CPU that has just gone offline has no topology, and is left out. */
static void add_cpu(struct cpus *cpus, const char *devices, unsigned int number)
{
	char *directory = format_string("%s/system/cpu/cpu%u/topology", devices, number);
	struct cpu cpu = { .number = number, .pmu = pmu_names[CORE_UNIFORM] };
	char siblings[CPU_LIST_BYTES];

	read_id(directory, "die_id", &cpu.die);
	read_sysfs_line(directory, "thread_siblings_list", siblings, sizeof(siblings));
	cpu.first_thread = strtoul(siblings, NULL, 10);
	cpu.threads = cpu_list_count(siblings);
	if (cpu.threads && read_id(directory, "physical_package_id", &cpu.socket) &&
	    read_id(directory, "core_id", &cpu.core)) {
		cpus->items = reallocate(cpus->items, cpus->count + 1, sizeof(cpu));
		cpus->items[cpus->count++] = cpu;
	}
	free(directory);
}

/* A hybrid CPU has a PMU for each kind of core, whose file "cpus" lists those cores. */
static void find_kind(struct cpus *cpus, const char *devices, enum core_kind kind)
{
	char *directory = format_string("%s/%s", devices, pmu_names[kind]);
	char list[CPU_LIST_BYTES];

	read_sysfs_line(directory, "cpus", list, sizeof(list));
	for (size_t i = 0; i < cpus->count; i++) {
		if (cpu_list_has(list, cpus->items[i].number)) {
			cpus->items[i].kind = kind;
			cpus->items[i].pmu = pmu_names[kind];
		}
	}
	free(directory);
}

int cpus_read(struct cpus *cpus, const char *devices)
{
	char online[CPU_LIST_BYTES];
	const char *rest = online;
	unsigned long first, last;

	*cpus = (struct cpus){ 0 };
	read_sysfs_line(devices, ONLINE_CPUS, online, sizeof(online));
	while (next_range(&rest, &first, &last))
		for (unsigned long number = first; number <= last; number++)
			add_cpu(cpus, devices, number);
	if (!cpus->count)
		return fail("%s/system/cpu describes no CPU; is sysfs mounted?", devices);
	for (enum core_kind kind = CORE_PERFORMANCE; kind < ARRAY_SIZE(pmu_names); kind++)
		find_kind(cpus, devices, kind);
	return 0;
}

void cpus_release(struct cpus *cpus)
{
	free(cpus->items);
	*cpus = (struct cpus){ 0 };
}

unsigned int count_sockets(const char *devices)
{
	unsigned int sockets = 0;
	struct cpus cpus;

	cpus_read(&cpus, devices);
	for (size_t i = 0; i < cpus.count; i++) {
		size_t first = 0;

		while (cpus.items[first].socket != cpus.items[i].socket)
			first++;
		sockets += first == i;
	}
	cpus_release(&cpus);
	return sockets;
}

/* The two L1 caches come first, so from L2 on a cache's index is its level. */
int cpu_cache_id(const char *devices, const struct cpu *cpu, unsigned int level)
{
	char *directory =
		format_string("%s/system/cpu/cpu%u/cache/index%u", devices, cpu->number, level);
	unsigned int id;
	bool found = read_id(directory, "id", &id);

	free(directory);
	return found ? (int)id : -1;
}

/*
 * Returns the value in a line such as "model name\t: VALUE", or NULL if the line has another key.
 */
static const char *value_of(const char *line, const char *key)
{
	if (strncmp(line, key, strlen(key)) != 0)
		return NULL;
	line += strlen(key);
	line += strspn(line, " \t");
	return *line == ':' ? line + 1 + strspn(line + 1, " ") : NULL;
}

static void take_string(const char *value, char *string, size_t size)
{
	if (value)
		snprintf(string, size, "%.*s", (int)strcspn(value, "\n"), value);
}

static void take_number(const char *value, unsigned int *number)
{
	if (value)
		*number = strtoul(value, NULL, 10);
}

void cpu_id_read(struct cpu_id *id, const char *path)
{
	FILE *file = fopen(path, "re");
	char *line = NULL;
	size_t size = 0;

	*id = (struct cpu_id){ 0 };
	if (!file)
		return;
	/* Only the first CPU is read. An empty line ends its entry. */
	while (getline(&line, &size, file) > 1) {
		take_string(value_of(line, "vendor_id"), id->vendor, sizeof(id->vendor));
		take_string(value_of(line, "model name"), id->name, sizeof(id->name));
		take_number(value_of(line, "cpu family"), &id->family);
		take_number(value_of(line, "model"), &id->model);
		take_number(value_of(line, "stepping"), &id->stepping);
		if (value_of(line, "flags"))
			id->hypervisor = strstr(line, " hypervisor");
	}
	id->intel = strcmp(id->vendor, "GenuineIntel") == 0;
	free(line);
	fclose(file);
}

const struct cpudb_model *cpu_model_of(const struct cpu_id *id)
{
	return id->intel ? cpudb_find_model(id->family, id->model, id->stepping) : NULL;
}

const struct cpudb_model *cpu_model_here(void)
{
	struct cpu_id cpu;

	cpu_id_read(&cpu, PROC_CPUINFO);
	return cpu_model_of(&cpu);
}
