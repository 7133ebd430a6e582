// SPDX-License-Identifier: GPL-2.0-only
/* The list of sockets, and calls to a socket's CPU. */

#include <linux/smp.h>
#include <linux/topology.h>
#include <asm/smp.h>

#include "socket.h"

#define CORE_LEVEL 1
#define LEVEL_BITS GENMASK(4, 0) /* how many bits of an APIC id lie below the package's id */

/*
 * Linux reports package 0 for a CPU that has never been online, so an offline CPU's package is
 * worked out from its APIC id. That is known to be right only on the CPUs that the module supports.
 */
u32 pcmon_package_of_cpu(unsigned int cpu)
{
	unsigned int eax, ebx, ecx, edx;

	if (cpu_online(cpu))
		return topology_physical_package_id(cpu);
	cpuid_count(CPUID_TOPOLOGY, CORE_LEVEL, &eax, &ebx, &ecx, &edx);
	return cpu_physical_id(cpu) >> (eax & LEVEL_BITS);
}

/* Returns NULL if there is no such socket yet. */
struct pcmon_socket *pcmon_socket_find(u32 package)
{
	struct pcmon_socket *socket;

	pcmon_for_each_socket(socket)
		if (socket->package == package)
			return socket;
	return NULL;
}

/* Adds a zeroed socket to the machine. It stays offline until it is given a CPU. */
void pcmon_socket_add(struct pcmon_socket *socket, u32 package)
{
	struct list_head *previous = &pcmon_machine.sockets;
	struct pcmon_socket *other;

	socket->package = package;
	socket->cpu = nr_cpu_ids;
	socket->offline = true;
	INIT_LIST_HEAD(&socket->boxes);
	INIT_LIST_HEAD(&socket->scheduled_boxes);
	pcmon_for_each_socket(other)
		if (other->package < package)
			previous = &other->list;
	list_add(&socket->list, previous);
}

/* Runs a function on the socket's CPU with interrupts off, and waits for it. */
void pcmon_socket_call(struct pcmon_socket *socket, void (*function)(void *), void *data)
{
	/* The lock keeps that CPU online. */
	lockdep_assert_held(&pcmon_machine.lock);
	WARN_ON_ONCE(smp_call_function_single(socket->cpu, function, data, true));
}

struct msr_reading {
	u32 msr;
	u64 value;
	int err;
};

static void read_msr_here(void *data)
{
	struct msr_reading *reading = data;

	reading->err = rdmsrq_safe(reading->msr, &reading->value);
}

int pcmon_socket_read_msr(struct pcmon_socket *socket, u32 msr, u64 *value)
{
	struct msr_reading reading = { .msr = msr };

	pcmon_socket_call(socket, read_msr_here, &reading);
	*value = reading.value;
	return reading.err || reading.value == U64_MAX ? -EIO : 0;
}
