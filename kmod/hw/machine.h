/* SPDX-License-Identifier: GPL-2.0-only */
/* The sockets of this machine and the boxes on each. Both last until the module is unloaded. */
#ifndef PCMON_MACHINE_H
#define PCMON_MACHINE_H

#include <linux/list.h>
#include <linux/mutex.h>
#include <linux/workqueue.h>

#include "box.h"
#include "sampler/sampler.h"

#define CPUID_TOPOLOGY 0xb

struct pcmon_socket {
	struct list_head list;
	u32 package; /* physical id */
	bool probed;
	struct list_head boxes;
	struct pcmon_sampler sampler;
};

struct pcmon_machine {
	/*
	 * Guards the sockets, the topology, the plans and the subscriptions. CPU hotplug takes it,
	 * so a sampler's CPU stays online while it is held; never take the hotplug lock under it.
	 * What the timer uses changes only through pcmon_sampler_call().
	 */
	struct mutex lock;
	const struct pcmon_generation *generation; /* NULL if the CPU is unknown */
	enum pcmon_support support;
	u64 instance;
	struct list_head sockets; /* by package id */
	struct workqueue_struct *queue;
};

extern struct pcmon_machine pcmon_machine;

#define pcmon_for_each_socket(socket) list_for_each_entry(socket, &pcmon_machine.sockets, list)
#define pcmon_for_each_box(box, socket) list_for_each_entry(box, &(socket)->boxes, list)

int pcmon_machine_init(void);
void pcmon_machine_exit(void);
u32 pcmon_package_of_cpu(unsigned int cpu);

/* Under the machine's lock. */
int pcmon_machine_add_sockets(void);
int pcmon_socket_add(u32 package);
int pcmon_machine_probe(void);
bool pcmon_machine_has_type(const struct pcmon_box_type *type);

/* For a generation's probe. */
struct pcmon_box *pcmon_box_add(struct pcmon_socket *socket, const struct pcmon_box_type *type,
				unsigned int index, u64 address);
unsigned int pcmon_box_next_index(const struct pcmon_socket *socket,
				  const struct pcmon_box_type *type);
void pcmon_box_remove(struct pcmon_box *box);
int pcmon_box_add_missing(struct pcmon_socket *socket, const struct pcmon_box_type *type);
int pcmon_box_add_suspected(struct pcmon_socket *socket, const struct pcmon_box_type *type);
int pcmon_socket_read_msr(struct pcmon_socket *socket, u32 msr, u64 *value);

#endif
