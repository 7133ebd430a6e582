/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A CPU socket, and the way to run code on it.
 *
 * A socket's uncore MSRs can be reached only from its own CPUs, so one CPU of each socket does all
 * the register work, with interrupts off. That work runs either in the sampler's timer or inside
 * pcmon_socket_call(). The two cannot overlap, so the state that they share needs no lock. Comments
 * in this module call that context "on the socket's CPU".
 */
#ifndef PCMON_SOCKET_H
#define PCMON_SOCKET_H

#include <linux/limits.h>

#include "machine.h"

#define CPUID_TOPOLOGY 0xb
#define PCMON_NEVER U64_MAX /* a time that never comes */
#define PCMON_TEST_SLICES 2
#define PCMON_MAX_GLOBAL_CONTROLS 8

struct pcmon_box;

/**
 * struct pcmon_freeze_state - whether another program has frozen all counters of a socket
 * @slices: The first and the last cache slice, whose clocks are tested. Either may be NULL.
 * @last_running: The latest time at which a counter was seen to be running.
 * @all_still: In the latest test, nothing on the socket counted.
 * @frozen: Nothing counted although a slice's clock has run before, which proves a freeze.
 */
struct pcmon_freeze_state {
	struct pcmon_box *slices[PCMON_TEST_SLICES];
	u64 last_running;
	bool all_still;
	bool frozen;
};

/**
 * struct pcmon_socket - one physical package, which lasts until the module is unloaded
 * @list: Its place in pcmon_machine.sockets.
 * @package: Its physical package id.
 * @probed: Its boxes have been looked for. That needs one of its CPUs to be online.
 * @boxes: The list of all its boxes.
 * @cpu: The CPU that does its register work. This and @offline change under the machine's lock,
 *	while the timer is stopped.
 * @offline: No register may be touched, because the host is going to sleep or the socket has no
 *	online CPU. In the second case @cpu belongs to another socket, and only keeps the time.
 * @scheduled_boxes: The list of the boxes that have a schedule. This and the members below are
 *	used only on the socket's CPU.
 * @accesses: The number of register reads and writes since the module was loaded.
 * @freeze: What the freeze check has found.
 */
struct pcmon_socket {
	struct list_head list;
	u32 package;
	bool probed;
	struct list_head boxes;
	unsigned int cpu;
	bool offline;
	struct list_head scheduled_boxes;
	u64 accesses;
	struct pcmon_freeze_state freeze;
};

#define pcmon_for_each_socket(socket) list_for_each_entry(socket, &pcmon_machine.sockets, list)

u32 pcmon_package_of_cpu(unsigned int cpu);

/* These run in process context, under the machine's lock. */
struct pcmon_socket *pcmon_socket_find(u32 package);
void pcmon_socket_add(struct pcmon_socket *socket, u32 package);
void pcmon_socket_call(struct pcmon_socket *socket, void (*function)(void *), void *data);
int pcmon_socket_read_msr(struct pcmon_socket *socket, u32 msr, u64 *value);

#endif
