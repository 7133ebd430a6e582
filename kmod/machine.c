// SPDX-License-Identifier: GPL-2.0-only

#include <linux/io.h>
#include <linux/pci.h>
#include <linux/random.h>
#include <linux/slab.h>
#include <linux/topology.h>
#include <asm/cpufeature.h>

#include "machine.h"

struct pcmon_machine pcmon_machine = {
	.lock = __MUTEX_INITIALIZER(pcmon_machine.lock),
	.sockets = LIST_HEAD_INIT(pcmon_machine.sockets),
};

/* Cascade Lake-AP has an uncore on each of two dies; reading one would give half the truth. */
static bool one_die_a_package(void)
{
	unsigned int cpu = get_cpu();
	bool one = cpumask_equal(topology_die_cpumask(cpu), topology_core_cpumask(cpu));

	put_cpu();
	return one;
}

int pcmon_machine_init(void)
{
	struct pcmon_machine *machine = &pcmon_machine;

	machine->instance = get_random_u64();
	machine->generation = one_die_a_package() ? pcmon_match_cpu() : NULL;
	if (boot_cpu_has(X86_FEATURE_HYPERVISOR))
		machine->support = PCMON_SUPPORT_HYPERVISOR;
	else if (!machine->generation)
		machine->support = PCMON_SUPPORT_UNKNOWN_CPU;
	else
		machine->support = PCMON_SUPPORT_NO_REGISTERS;

	/* Unbound work keeps off isolated CPUs. */
	machine->queue = alloc_workqueue("pcmon", WQ_UNBOUND | WQ_HIGHPRI, 0);
	return machine->queue ? 0 : -ENOMEM;
}

static void free_box(struct pcmon_box *box)
{
	list_del(&box->list);
	pci_dev_put(box->function);
	if (box->mapping)
		iounmap(box->mapping);
	kfree(box);
}

static void free_boxes(struct pcmon_socket *socket)
{
	struct pcmon_box *box, *next;

	list_for_each_entry_safe(box, next, &socket->boxes, list)
		free_box(box);
}

void pcmon_machine_exit(void)
{
	struct pcmon_socket *socket, *next;

	destroy_workqueue(pcmon_machine.queue);
	list_for_each_entry_safe(socket, next, &pcmon_machine.sockets, list) {
		free_boxes(socket);
		kfree(socket);
	}
}

/* Makes sure that there is a socket for this package. */
int pcmon_socket_add(u32 package)
{
	struct list_head *before = &pcmon_machine.sockets;
	struct pcmon_socket *socket;

	pcmon_for_each_socket(socket) {
		if (socket->package == package)
			return 0;
		if (socket->package < package)
			before = &socket->list;
	}
	socket = kzalloc(sizeof(*socket), GFP_KERNEL);
	if (!socket)
		return -ENOMEM;
	socket->package = package;
	INIT_LIST_HEAD(&socket->boxes);
	pcmon_sampler_init(&socket->sampler);
	list_add(&socket->list, before);
	return 0;
}

struct pcmon_box *pcmon_box_add(struct pcmon_socket *socket, const struct pcmon_box_type *type,
				unsigned int index, u64 address)
{
	struct pcmon_box *box = kzalloc(sizeof(*box), GFP_KERNEL);

	if (!box)
		return NULL;
	box->socket = socket;
	box->type = type;
	box->layout = type->layout;
	box->index = index;
	box->address = address;
	snprintf(box->name, sizeof(box->name), "%s%u", type->name, index);
	INIT_LIST_HEAD(&box->sources);
	INIT_LIST_HEAD(&box->planned);
	list_add_tail(&box->list, &socket->boxes);
	return box;
}

bool pcmon_machine_has_type(const struct pcmon_box_type *type)
{
	struct pcmon_socket *socket;
	struct pcmon_box *box;

	pcmon_for_each_socket(socket)
		pcmon_for_each_box(box, socket)
			if (box->type == type)
				return true;
	return false;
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

	pcmon_sampler_call(&socket->sampler, read_msr_here, &reading);
	*value = reading.value;
	return reading.err || reading.value == U64_MAX ? -EIO : 0;
}

/*
 * A box that should exist but does not answer is kept, so that sums which lack it say so. One
 * that the probe only guessed at is dropped.
 */
static void check_boxes(struct pcmon_socket *socket)
{
	struct pcmon_box *box, *next;

	list_for_each_entry_safe(box, next, &socket->boxes, list) {
		if (pcmon_box_survey(box).reason != PCMON_REASON_REGISTER_FAULT)
			pcmon_machine.support = PCMON_SUPPORT_OK;
		else if (box->guessed)
			free_box(box);
	}
}

/* Finds the boxes of each socket that is online for the first time. */
int pcmon_machine_probe(void)
{
	struct pcmon_socket *socket;

	if (pcmon_machine.support == PCMON_SUPPORT_HYPERVISOR || !pcmon_machine.generation)
		return 0;
	pcmon_for_each_socket(socket) {
		const struct pcmon_box_set *const *set;
		int err = 0;

		if (socket->probed || socket->sampler.offline)
			continue;
		for (set = pcmon_machine.generation->sets; !err && *set; set++)
			err = (*set)->probe(socket, *set);
		if (err) {
			free_boxes(socket);
			return err;
		}
		check_boxes(socket);
		socket->probed = true;
	}
	return 0;
}
