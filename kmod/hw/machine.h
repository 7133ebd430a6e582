/* SPDX-License-Identifier: GPL-2.0-only */
/* The state that the whole module shares: its lock, its work queue, and the CPU that it runs on. */
#ifndef PCMON_MACHINE_H
#define PCMON_MACHINE_H

#include <linux/list.h>
#include <linux/mutex.h>
#include <linux/pcmon.h>
#include <linux/workqueue.h>

struct cpudb_model;

/**
 * struct pcmon_machine - the module's global state
 * @lock: Guards the sockets, the topology, the schedules and the subscriptions. The CPU hotplug
 *	callbacks take it, so a socket's CPU stays online while it is held. Never take the CPU
 *	hotplug lock under it. Whatever the timer uses is changed only inside pcmon_socket_call().
 * @cpu_model: The tables that describe this CPU, or NULL if the CPU is unknown.
 * @support: Whether the module can count on this machine, and if not, why.
 * @has_nvdimms: The firmware describes persistent memory.
 * @halted: The host is going to sleep or the module is being unloaded, so no hardware is touched.
 * @instance: A random number by which a client can tell that the module was loaded again.
 * @sockets: The list of struct pcmon_socket, in the order of their package ids.
 * @queue: Runs all of the module's work items.
 * @reschedule: The work item that makes a new schedule for each box that has asked for one.
 */
struct pcmon_machine {
	struct mutex lock; /* see above for what it guards */
	const struct cpudb_model *cpu_model;
	enum pcmon_support support;
	bool has_nvdimms;
	bool halted;
	u64 instance;
	struct list_head sockets;
	struct workqueue_struct *queue;
	struct delayed_work reschedule;
};

extern struct pcmon_machine pcmon_machine;

int pcmon_machine_init(work_func_t reschedule);
void pcmon_machine_exit(void);

#endif
