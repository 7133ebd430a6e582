// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 * Adds a box for each PMU and each socket in the PMU's cpumask. Where other facts show that Linux
 * lacks some boxes, a placeholder is added, so that their sums are unavailable and not too low.
 */
#include <ctype.h>
#include <dirent.h>
#include <glob.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "functions.h"
#include "inventory.h"
#include "last_error.h"
#include "kmod/math/bus_map.h"
#include "pmu.h"
#include "sysfs.h"

#define SETS_A_SLICE 2048
/* Linux numbers the channels of Ice Lake as if each controller had this many. */
#define NUMBERED_CHANNELS 3

/* The PMUs, in the order of their numbers. */
struct pmu_list {
	struct dirent **entries;
	int count;
};

bool perf_has_uncore_pmus(void)
{
	DIR *folder = opendir(PERF_PMU_ROOT);
	const struct dirent *entry = NULL;

	while (folder && (entry = readdir(folder)))
		if (strncmp(entry->d_name, "uncore_", strlen("uncore_")) == 0)
			break;
	if (folder)
		closedir(folder);
	return entry;
}

/* Returns N if @name is PREFIX_N, 0 if it is the prefix alone, and otherwise -1. */
static long number_of(const char *name, const char *prefix)
{
	size_t length = strlen(prefix);
	char *end;
	long number;

	if (strncmp(name, prefix, length) != 0)
		return -1;
	if (!name[length])
		return 0;
	if (name[length] != '_' || !isdigit((unsigned char)name[length + 1]))
		return -1;
	number = strtol(name + length + 1, &end, 10);
	return *end ? -1 : number;
}

/* Sets the bits that the fields of the PMU's format cover. */
static void read_format(struct perf_box *box)
{
	struct perf_event_attr all = { 0 };
	const struct dirent *entry;
	char path[PATH_MAX];
	DIR *folder;

	snprintf(path, sizeof(path), PERF_PMU_ROOT "/%s/format", box->pmu);
	folder = opendir(path);
	while (folder && (entry = readdir(folder)))
		if (entry->d_name[0] != '.')
			perf_pmu_set_field(PERF_PMU_ROOT, box->pmu, entry->d_name, UINT64_MAX,
					   &all);
	if (folder)
		closedir(folder);
	box->config_bits = all.config & ~box->type->lost_by_perf;
	box->filter_bits = all.config1 & ~box->type->filter_lost_by_perf;
}

/* Appends a copy of @like. Returns NULL if memory is short. */
static struct perf_box *add_box(const struct perf_box *like, struct perf_socket *socket)
{
	struct perf_box *box = socket ? malloc(sizeof(*box)) : NULL;
	const struct perf_box *other;
	unsigned int position;

	if (!box)
		return NULL;
	*box = *like;
	box->socket = socket;
	if (perf_box_is_iio(box) && !box->defect) {
		position = perf_count_boxes(socket, box->type);
		box->bit = position < PCMON_SEARCH_BOXES ? 1U << position : 0;
	}
	/* HBM channels are numbered after DRAM channels, so that no two share an index. */
	STAILQ_FOREACH(other, &perf_machine.boxes, list)
		if (other->socket == socket && box->type->counts_as &&
		    cpudb_type_counts_as(other->type, box->type->counts_as) &&
		    other->index >= box->index)
			box->index = other->index + 1;
	STAILQ_INSERT_TAIL(&perf_machine.boxes, box, list);
	return box;
}

struct perf_box *perf_box_bank_for(struct perf_box *box, const struct cpudb_event *event)
{
	struct perf_box like = *box;

	if (!cpudb_is_on_second_bank(box->type, event))
		return box;
	like.type = box->type->second_bank;
	like.counting = NULL;
	if (!box->second_bank)
		box->second_bank = add_box(&like, box->socket);
	return box->second_bank;
}

/* Gives a box the index and the name that the module gives it. Returns false if it does not exist. */
static bool name_box(struct perf_box *box, unsigned int number)
{
	const struct cpudb_box_probe *probe = box->probe;

	if (probe->method == CPUDB_PROBE_IMC && !probe->imc.discovered) {
		if (number % NUMBERED_CHANNELS >= probe->imc.channels)
			return false;
		number = number / NUMBERED_CHANNELS * probe->imc.channels +
			 number % NUMBERED_CHANNELS;
	}
	box->index = number;
	if (box->type->perf_event)
		snprintf(box->name, sizeof(box->name), "%s", box->type->name);
	else
		snprintf(box->name, sizeof(box->name), "%s%u", box->type->name, number);
	return true;
}

/*
 * Linux registers the PMUs of every memory controller that a model can have. Where a controller is
 * absent, its PMUs count nothing.
 */
static bool has_controller(const struct perf_box *box, const struct perf_socket *socket)
{
	const struct cpudb_imc_probe *imc = &box->probe->imc;
	bool any = false;

	if (box->probe->method != CPUDB_PROBE_IMC || imc->discovered)
		return true;
	perf_for_each_function(function) {
		if (!perf_function_is_own(function, imc->controller_device) ||
		    perf_socket_of_bus(function->domain, function->bus) != socket)
			continue;
		if (function->devfn >> 3 ==
		    CPUDB_FIRST_CONTROLLER_SLOT + box->index / imc->channels)
			return true;
		any = true;
	}
	return !any;
}

/*
 * Returns the first package that has the platform's energy counter, or -1. The rapl PMU offers that
 * event on every socket, and on servers even where it does not count. The powercap driver has a zone
 * only where it does, called "psys" on package 0 and otherwise "psys-N".
 */
static long find_platform_package(void)
{
	long first = -1;
	char name[32];
	glob_t found;

	if (glob("/sys/class/powercap/intel-rapl:*/name", 0, NULL, &found))
		return -1;
	for (size_t i = 0; i < found.gl_pathc; i++) {
		long package = -1;

		perf_sysfs_text(name, sizeof(name), "%s", found.gl_pathv[i]);
		if (strcmp(name, "psys") == 0)
			package = 0;
		else if (strncmp(name, "psys-", strlen("psys-")) == 0)
			package = strtol(name + strlen("psys-"), NULL, 10);
		if (package >= 0 && (first < 0 || package < first))
			first = package;
	}
	globfree(&found);
	return first;
}

static int add_on_each_socket(const struct perf_box *like)
{
	char cpus[PERF_PMU_LINE_SIZE];
	const char *list = cpus;
	long cpu = -1, package;

	perf_sysfs_text(cpus, sizeof(cpus), PERF_PMU_ROOT "/%s/cpumask", like->pmu);
	for (long previous = -1; perf_cpu_list_next(&list, &cpu); previous = package) {
		struct perf_socket *socket;

		package = perf_package_of_cpu(cpu);
		/* A package with several dies has a CPU for each, but only one uncore. */
		if (package < 0 || package == previous)
			continue;
		if (like->type->once_in_machine && package != find_platform_package())
			continue;
		socket = perf_get_socket(package);
		if (!socket || (has_controller(like, socket) && !add_box(like, socket)))
			return pcmon_fail_memory();
	}
	return 0;
}

static int add_pmus(const struct cpudb_box_probe *probe, const struct pmu_list *pmus,
		    const char *prefix)
{
	struct perf_box box = { .probe = probe, .type = probe->type };
	struct perf_event_attr attr;
	int error = 0;

	for (int i = 0; i < pmus->count && !error; i++) {
		const char *name = pmus->entries[i]->d_name;
		long number = number_of(name, prefix);

		if (number < 0 || !name_box(&box, number))
			continue;
		snprintf(box.pmu, sizeof(box.pmu), "%.*s", (int)sizeof(box.pmu) - 1, name);
		if (probe->type->perf_event &&
		    perf_pmu_named_event(PERF_PMU_ROOT, name, probe->type->perf_event, &attr))
			continue;
		/* All PMUs of one type have the same format. */
		if (!box.config_bits)
			read_format(&box);
		error = add_on_each_socket(&box);
	}
	return error;
}

/* A kernel that does not know the CPU names each PMU by its type in the discovery tables. */
static int add_unnamed_pmus(const struct cpudb_box_probe *probe, const struct pmu_list *pmus)
{
	static const struct {
		enum cpudb_probe_method method;
		enum cpudb_unit_type type;
	} units[] = {
		{ CPUDB_PROBE_IIO_MSM, CPUDB_UNIT_IIO },
		{ CPUDB_PROBE_IRP, CPUDB_UNIT_IRP },
		{ CPUDB_PROBE_CHA, CPUDB_UNIT_CHA },
		{ CPUDB_PROBE_IMC, CPUDB_UNIT_IMC },
		{ CPUDB_PROBE_HBM, CPUDB_UNIT_HBM },
		{ CPUDB_PROBE_IIO_MESH2IIO, CPUDB_UNIT_IIO },
	};
	char prefix[PERF_NAME_SIZE];

	for (size_t i = 0; i < sizeof(units) / sizeof(*units); i++) {
		if (units[i].method != probe->method)
			continue;
		snprintf(prefix, sizeof(prefix), "uncore_type_%d", units[i].type);
		return add_pmus(probe, pmus, prefix);
	}
	return 0;
}

/* The temperature has no PMU, but the coretemp driver has a label for each package's. */
static int add_temperatures(const struct cpudb_box_probe *probe)
{
	struct perf_box like = { .probe = probe, .type = probe->type };
	char label[32];
	glob_t found;
	int error = 0;

	if (glob("/sys/devices/platform/coretemp.*/hwmon/hwmon*/temp1_label", 0, NULL, &found))
		return 0;
	snprintf(like.name, sizeof(like.name), "%s", probe->type->name);
	for (size_t i = 0; i < found.gl_pathc && !error; i++) {
		const char *path = found.gl_pathv[i], *const prefix = "Package id ";
		struct perf_socket *socket;

		perf_sysfs_text(label, sizeof(label), "%s", path);
		if (strncmp(label, prefix, strlen(prefix)) != 0)
			continue;
		socket = perf_find_socket(strtol(label + strlen(prefix), NULL, 10));
		if (!socket || perf_count_boxes(socket, probe->type))
			continue;
		like.gauge_path = strndup(path, strlen(path) - strlen("_label"));
		if (!like.gauge_path || !add_box(&like, socket)) {
			free(like.gauge_path);
			error = pcmon_fail_memory();
		}
	}
	globfree(&found);
	return error;
}

/* Counts the bits of the capability registers, which only CAP_SYS_ADMIN can read. */
static unsigned int count_slices(const struct cpudb_cha_probe *cha,
				 const struct perf_socket *socket)
{
	long sets = perf_sysfs_number("/sys/devices/system/cpu/cpu0/cache/index3/number_of_sets");
	uint32_t low, high = 0;

	perf_for_each_function(function)
		if (cha->capid_device && perf_function_is_own(function, cha->capid_device) &&
		    perf_socket_of_bus(function->domain, function->bus) == socket &&
		    perf_function_read(function, cha->capid_offset, &low) &&
		    (cha->capid_mask <= UINT32_MAX ||
		     perf_function_read(function, cha->capid_offset + 4, &high)) &&
		    (low || high))
			return __builtin_popcountll(((uint64_t)high << 32 | low) & cha->capid_mask);
	return cha->by_cpuid && sets > 0 ? sets / SETS_A_SLICE : 0;
}

static unsigned int count_channels(const struct cpudb_imc_probe *imc,
				   const struct perf_socket *socket)
{
	unsigned int count = 0;

	perf_for_each_function(function)
		count += imc->channel_device &&
			 perf_function_is_own(function, imc->channel_device) &&
			 perf_socket_of_bus(function->domain, function->bus) == socket;
	return count;
}

/* Returns how many boxes the socket is known to have. All sockets have nearly every type. */
static unsigned int least_boxes(const struct cpudb_box_probe *probe,
				const struct perf_socket *socket)
{
	if (probe->method == CPUDB_PROBE_CHA)
		return count_slices(&probe->cha, socket) ?: 1;
	if (probe->method == CPUDB_PROBE_IMC)
		return count_channels(&probe->imc, socket) ?: 1;
	return !probe->type->on_some_sockets && !probe->type->once_in_machine;
}

static int add_placeholders(const struct cpudb_box_probe *probe)
{
	struct perf_box like = { .probe = probe,
				 .type = probe->type,
				 .defect = PCMON_REASON_NO_PMU };
	struct perf_socket *socket;

	snprintf(like.name, sizeof(like.name), "%.15s_missing", probe->type->name);
	STAILQ_FOREACH(socket, &perf_machine.sockets, list) {
		like.index = perf_count_boxes(socket, probe->type);
		if (like.index < least_boxes(probe, socket) && !add_box(&like, socket))
			return pcmon_fail_memory();
	}
	return 0;
}

static int add_type(const struct cpudb_box_probe *probe, const struct pmu_list *pmus)
{
	const struct cpudb_box_type *type = probe->type;
	int error = 0;

	if (perf_count_boxes(NULL, type))
		return 0;
	if (type->gauge)
		error = add_temperatures(probe);
	else if (type->perf_pmu)
		error = add_pmus(probe, pmus, type->perf_pmu);
	if (!error && !perf_count_boxes(NULL, type))
		error = add_unnamed_pmus(probe, pmus);
	if (error || !perf_count_boxes(NULL, type))
		return error;
	return add_placeholders(probe) ?: 1;
}

int perf_inventory_scan(void)
{
	struct pmu_list pmus;
	bool added = false;
	int result = 0;

	if (!perf_machine.model)
		return 0;
	pmus.count = scandir(PERF_PMU_ROOT, &pmus.entries, NULL, versionsort);
	if (pmus.count < 0)
		return pcmon_fail_errno("list " PERF_PMU_ROOT);
	for (size_t i = 0; perf_machine.model->probes[i] && result >= 0; i++) {
		result = add_type(perf_machine.model->probes[i], &pmus);
		added |= result > 0;
	}
	while (pmus.count)
		free(pmus.entries[--pmus.count]);
	free(pmus.entries);
	return result < 0 ? result : added;
}
