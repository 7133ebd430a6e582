/* SPDX-License-Identifier: GPL-2.0-only */
/* The machine's logical CPUs, as the kernel describes them. It does not need the module. */
#ifndef PCMCTL_HOST_CPUS_H
#define PCMCTL_HOST_CPUS_H

#include "util/base.h"

#define SYSFS_DEVICES "/sys/devices"
#define ONLINE_CPUS "system/cpu/online" /* below that */
#define CPU_LIST_BYTES 4096 /* a sysfs file's limit */
#define PROC_CPUINFO "/proc/cpuinfo"

enum core_kind {
	CORE_UNIFORM, /* the CPU is not a hybrid */
	CORE_PERFORMANCE,
	CORE_EFFICIENT,
	CORE_LOW_POWER,
};

struct cpu {
	unsigned int number; /* the kernel's */
	unsigned int socket, die, core; /* physical ids, which may have gaps */
	unsigned int first_thread, threads; /* of the online CPUs that share its core */
	enum core_kind kind;
	const char *pmu; /* "cpu", "cpu_core", ...: its core PMU, which a VM may lack */
};

struct cpus {
	struct cpu *items; /* those online, in order of number */
	size_t count;
};

/* @devices is SYSFS_DEVICES. Says why if it fails. */
int cpus_read(struct cpus *cpus, const char *devices);
void cpus_release(struct cpus *cpus);
/* Whether a list such as "0-3,8" has that number. */
bool cpu_list_has(const char *list, unsigned int number);
size_t cpu_list_count(const char *list);

struct cpu_id {
	char vendor[16], name[64];
	unsigned int family, model, stepping;
	bool intel, hypervisor;
};

/* @path is PROC_CPUINFO. What it does not say is left zero. */
void cpu_id_read(struct cpu_id *id, const char *path);

#endif
