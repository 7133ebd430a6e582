// SPDX-License-Identifier: LGPL-2.1-or-later
/* The backend's lock, and what the CPU says about itself. See machine.h. */
#include <cpuid.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cpudb/models.h"
#include "machine.h"
#include "sysfs.h"
#include "util.h"

#define CPU_ROOT "/sys/devices/system/cpu"
#define CPUID_HYPERVISOR (1U << 31)
#define KNOWN_CPUS 64

struct perf_machine perf_machine = {
	.sockets = STAILQ_HEAD_INITIALIZER(perf_machine.sockets),
	.boxes = STAILQ_HEAD_INITIALIZER(perf_machine.boxes),
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

void perf_lock(void)
{
	pthread_mutex_lock(&lock);
}

void perf_unlock(void)
{
	pthread_mutex_unlock(&lock);
}

void perf_sleep(uint64_t ns)
{
	struct timespec left = { .tv_sec = (time_t)(ns / NS_IN_S),
				 .tv_nsec = (long)(ns % NS_IN_S) };

	while (nanosleep(&left, &left))
		continue;
}

static bool has_several_dies_a_package(void)
{
	char die[256], package[256];

	return perf_sysfs_text(die, sizeof(die), CPU_ROOT "/cpu0/topology/die_cpus_list") &&
	       perf_sysfs_text(package, sizeof(package),
			       CPU_ROOT "/cpu0/topology/package_cpus_list") &&
	       strcmp(die, package) != 0;
}

void perf_identify_cpu(void)
{
	unsigned int vendor[3], signature, features, unused, family, number, stepping;
	const struct cpudb_model *model = NULL;

	if (perf_machine.instance)
		return;
	perf_machine.instance = clock_now_ns();
	perf_machine.has_nvdimms = !access("/sys/firmware/acpi/tables/NFIT", F_OK);
	__cpuid(0, unused, vendor[0], vendor[2], vendor[1]);
	__cpuid(1, signature, unused, features, unused);
	family = signature >> 8 & 0xf;
	number = (signature >> 4 & 0xf) | (family >= 6 ? signature >> 12 & 0xf0 : 0);
	family += family == 0xf ? signature >> 20 & 0xff : 0;
	stepping = signature & 0xf;
	snprintf(perf_machine.cpu_id, sizeof(perf_machine.cpu_id), "%.12s-%u-%X-%X",
		 (const char *)vendor, family, number, stepping);
	perf_machine.hypervisor = features & CPUID_HYPERVISOR;

	if (memcmp(vendor, "GenuineIntel", sizeof(vendor)) == 0)
		model = cpudb_find_model(family, number, stepping);
	/* Linux may read a box of the wrong die where a package has two uncores. */
	if (model && model->probes[0] &&
	    !(model->uncore_on_each_die && has_several_dies_a_package()))
		perf_machine.model = model;
}

/* Reads the time stamp counter and the time together. The fastest of some tries is the truest. */
static uint64_t read_tsc(uint64_t *time_ns)
{
	uint64_t ticks = 0, least_ns = UINT64_MAX;

	for (int attempt = 0; attempt < 5; attempt++) {
		uint64_t before = clock_now_ns(), now = __builtin_ia32_rdtsc();
		uint64_t span_ns = clock_now_ns() - before;

		if (span_ns < least_ns) {
			least_ns = span_ns;
			ticks = now;
			*time_ns = before + span_ns / 2;
		}
	}
	return ticks;
}

void perf_measure_tsc(void)
{
	uint64_t start_ns = 0, end_ns = 0, ticks;

	if (perf_machine.tsc_hz)
		return;
	ticks = read_tsc(&start_ns);
	perf_sleep(2 * NS_IN_MS);
	ticks = read_tsc(&end_ns) - ticks;
	perf_machine.tsc_hz = (uint64_t)((double)ticks * NS_IN_S / (double)(end_ns - start_ns));
}

/* Hundreds of PMUs name the same few CPUs, so the answers are kept. */
long perf_package_of_cpu(long cpu)
{
	static struct {
		long cpu, package;
	} known[KNOWN_CPUS];
	static size_t count;
	long package;

	for (size_t i = 0; i < count; i++)
		if (known[i].cpu == cpu)
			return known[i].package;
	package = perf_sysfs_number(CPU_ROOT "/cpu%ld/topology/physical_package_id", cpu);
	if (package >= 0 && count < KNOWN_CPUS) {
		known[count].cpu = cpu;
		known[count++].package = package;
	}
	return package;
}

struct perf_socket *perf_find_socket(long package)
{
	struct perf_socket *socket;

	STAILQ_FOREACH(socket, &perf_machine.sockets, list)
		if (socket->package == package)
			break;
	return socket;
}

struct perf_socket *perf_get_socket(uint32_t package)
{
	struct perf_socket *socket, *before = NULL;

	STAILQ_FOREACH(socket, &perf_machine.sockets, list)
		if (socket->package <= package)
			before = socket;
	if (before && before->package == package)
		return before;
	socket = calloc(1, sizeof(*socket));
	if (!socket)
		return NULL;
	socket->package = package;
	if (before)
		STAILQ_INSERT_AFTER(&perf_machine.sockets, before, socket, list);
	else
		STAILQ_INSERT_HEAD(&perf_machine.sockets, socket, list);
	return socket;
}

unsigned int perf_count_boxes(const struct perf_socket *socket, const struct cpudb_box_type *type)
{
	const struct perf_box *box;
	unsigned int count = 0;

	STAILQ_FOREACH(box, &perf_machine.boxes, list)
		count += box->type == type && (!socket || box->socket == socket);
	return count;
}
