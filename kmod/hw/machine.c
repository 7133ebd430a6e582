// SPDX-License-Identifier: GPL-2.0-only

#include <linux/io.h>
#include <linux/pci.h>
#include <linux/random.h>
#include <linux/slab.h>
#include <linux/topology.h>
#include <asm/cpufeature.h>
#include <asm/smp.h>

#include "machine.h"

#define CORE_LEVEL 1
#define LEVEL_BITS GENMASK(4, 0) /* of the APIC id, up to and including that level */

struct pcmon_machine pcmon_machine = {
	.lock = __MUTEX_INITIALIZER(pcmon_machine.lock),
	.sockets = LIST_HEAD_INIT(pcmon_machine.sockets),
};

/* Reading one of a package's two uncores would give half the truth. */
static bool has_one_uncore_a_package(const struct pcmon_generation *generation)
{
	unsigned int cpu = get_cpu();
	bool one_die = cpumask_equal(topology_die_cpumask(cpu), topology_core_cpumask(cpu));

	put_cpu();
	return one_die || !generation->uncore_on_each_die;
}

static bool can_probe(void)
{
	return pcmon_machine.generation && pcmon_machine.support != PCMON_SUPPORT_HYPERVISOR;
}

/* On a known CPU. Linux's own answer is 0 for one that has never been online. */
u32 pcmon_package_of_cpu(unsigned int cpu)
{
	unsigned int eax, ebx, ecx, edx;

	if (cpu_online(cpu))
		return topology_physical_package_id(cpu);
	cpuid_count(CPUID_TOPOLOGY, CORE_LEVEL, &eax, &ebx, &ecx, &edx);
	return cpu_physical_id(cpu) >> (eax & LEVEL_BITS);
}

/* Those that are offline too, since their devices and memory still carry traffic. */
int pcmon_machine_add_sockets(void)
{
	unsigned int cpu;
	int err = 0;

	for_each_cpu(cpu, can_probe() ? cpu_present_mask : cpu_online_mask)
		err = err ?: pcmon_socket_add(pcmon_package_of_cpu(cpu));
	return err;
}

int pcmon_machine_init(void)
{
	struct pcmon_machine *machine = &pcmon_machine;

	machine->instance = get_random_u64();
	machine->generation = pcmon_match_cpu();
	if (machine->generation && !has_one_uncore_a_package(machine->generation))
		machine->generation = NULL;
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

void pcmon_box_remove(struct pcmon_box *box)
{
	list_del(&box->list);
	pci_dev_put(box->function);
	if (box->mapping)
		iounmap(box->mapping);
	kfree(box);
}

void pcmon_machine_exit(void)
{
	struct pcmon_socket *socket, *next_socket;
	struct pcmon_box *box, *next;

	destroy_workqueue(pcmon_machine.queue);
	list_for_each_entry_safe(socket, next_socket, &pcmon_machine.sockets, list) {
		list_for_each_entry_safe(box, next, &socket->boxes, list)
			pcmon_box_remove(box);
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

/* The index after those of the boxes that add to the same metrics as this type. */
unsigned int pcmon_box_next_index(const struct pcmon_socket *socket,
				  const struct pcmon_box_type *type)
{
	const struct pcmon_box *box;
	unsigned int index = 0;

	pcmon_for_each_box(box, socket)
		if (pcmon_type_counts_as(box->type, type->counts_as ?: type) && !box->superseded)
			index = max(index, box->index + 1);
	return index;
}

static int add_missing(struct pcmon_socket *socket, const struct pcmon_box_type *type,
		       bool may_be_absent)
{
	struct pcmon_box *box = pcmon_box_add(socket, type, pcmon_box_next_index(socket, type), 0);

	if (!box)
		return -ENOMEM;
	box->missing = true;
	box->may_be_absent = may_be_absent;
	snprintf(box->name, sizeof(box->name), "%s_missing", type->name);
	return 0;
}

/* Makes the sums over this type of box unavailable, since they lack some. */
int pcmon_box_add_missing(struct pcmon_socket *socket, const struct pcmon_box_type *type)
{
	return add_missing(socket, type, false);
}

/* Marks the sums over this type of box, since they may lack some. */
int pcmon_box_add_suspected(struct pcmon_socket *socket, const struct pcmon_box_type *type)
{
	return add_missing(socket, type, true);
}

bool pcmon_machine_has_type(const struct pcmon_box_type *type)
{
	struct pcmon_socket *socket;
	struct pcmon_box *box;

	pcmon_for_each_socket(socket)
		pcmon_for_each_box(box, socket)
			if (pcmon_type_counts_as(box->type, type) && !box->missing)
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
			pcmon_box_remove(box);
	}
}

static int probe_socket(struct pcmon_socket *socket)
{
	const struct pcmon_box_set *const *set;
	struct pcmon_box *box, *next;
	int err = 0;

	/* All that it has so far are missing ones, which stay since feeds may point to them. */
	pcmon_for_each_box(box, socket)
		box->superseded = true;
	for (set = pcmon_machine.generation->sets; !err && *set; set++)
		err = (*set)->probe(socket, *set);
	if (err) {
		list_for_each_entry_safe(box, next, &socket->boxes, list)
			if (!box->superseded)
				pcmon_box_remove(box);
		return err;
	}
	check_boxes(socket);
	pcmon_pulse_choose_slices(socket);
	socket->probed = true;
	return 0;
}

static bool lacks(const struct pcmon_socket *socket, const struct pcmon_box_type *type)
{
	const struct pcmon_box *box;

	pcmon_for_each_box(box, socket)
		if (box->type == type && !box->superseded)
			return false;
	return pcmon_machine_has_type(type);
}

/*
 * Finds the boxes of each socket that is online for the first time. Sockets are alike, so one that
 * lacks a type which another has gets a missing box.
 */
int pcmon_machine_probe(void)
{
	const struct pcmon_box_set *const *set;
	struct pcmon_socket *socket;
	int err = 0;

	lockdep_assert_held(&pcmon_machine.lock);
	if (!can_probe())
		return 0;
	pcmon_for_each_socket(socket)
		if (!err && !socket->probed && !socket->sampler.offline)
			err = probe_socket(socket);
	pcmon_for_each_socket(socket)
		for (set = pcmon_machine.generation->sets; !err && *set; set++)
			if (lacks(socket, (*set)->type))
				err = pcmon_box_add_missing(socket, (*set)->type);
	return err;
}
