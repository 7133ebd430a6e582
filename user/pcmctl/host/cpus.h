/* SPDX-License-Identifier: GPL-2.0-only */
/* The machine's logical CPUs, as Linux describes them. None of this needs the module. */
#ifndef PCMCTL_HOST_CPUS_H
#define PCMCTL_HOST_CPUS_H

#include "util/base.h"

#define SYSFS_DEVICES "/sys/devices"
#define ONLINE_CPUS "system/cpu/online" /* relative to SYSFS_DEVICES */
#define CPU_LIST_BYTES 4096 /* the largest size of a sysfs file */
#define PROC_CPUINFO "/proc/cpuinfo"

enum core_kind {
	CORE_UNIFORM, /* the CPU is not a hybrid */
	CORE_PERFORMANCE,
	CORE_EFFICIENT,
	CORE_LOW_POWER,
};

/**
 * struct cpu - one logical CPU
 * @number: Linux's number for it.
 * @socket: The physical id of its socket. Physical ids may have gaps.
 * @die: The physical id of its die.
 * @core: The physical id of its core.
 * @first_thread: The lowest number among the online CPUs of its core.
 * @threads: How many online CPUs its core has.
 * @kind: Its kind of core.
 * @pmu: The name of its core PMU, such as "cpu" or "cpu_core". A virtual machine may lack that PMU.
 */
struct cpu {
	unsigned int number;
	unsigned int socket, die, core;
	unsigned int first_thread, threads;
	enum core_kind kind;
	const char *pmu;
};

struct cpus {
	struct cpu *items; /* the online CPUs, in order of number */
	size_t count;
};

/* Reads the online CPUs. @devices is SYSFS_DEVICES except in tests. Returns 0 or an exit status. */
int cpus_read(struct cpus *cpus, const char *devices);
void cpus_release(struct cpus *cpus);
/* Returns how many sockets have a CPU online, or 0 if sysfs does not say. */
unsigned int count_sockets(const char *devices);
/* Returns the id of the CPU's L2 or L3 cache, which is unique in the machine, or -1. */
int cpu_cache_id(const char *devices, const struct cpu *cpu, unsigned int level);
/* Whether a list such as "0-3,8" includes @number. */
bool cpu_list_has(const char *list, unsigned int number);
size_t cpu_list_count(const char *list);

struct cpu_id {
	char vendor[16], name[64];
	unsigned int family, model, stepping;
	bool intel, hypervisor;
};

/*
 * Reads the model of the first CPU. @path is PROC_CPUINFO except in tests. A member that the file
 * does not give is left zero.
 */
void cpu_id_read(struct cpu_id *id, const char *path);

/* Return the tables of a CPU, or of this machine's. NULL means that pcmon does not know it. */
const struct cpudb_model *cpu_model_of(const struct cpu_id *id);
const struct cpudb_model *cpu_model_here(void);

#endif
