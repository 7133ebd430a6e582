// SPDX-License-Identifier: GPL-2.0-only
/* Runs the probes of intel/ that the CPU's tables name. */

#include <linux/topology.h>
#include <asm/cpufeature.h>

#include "box_status.h"
#include "freeze.h"
#include "inventory.h"
#include "probe.h"

/* Reading one of a package's two uncores would give half the truth. */
static bool has_one_uncore_a_package(const struct cpudb_model *generation)
{
	unsigned int cpu = get_cpu();
	bool one_die = cpumask_equal(topology_die_cpumask(cpu), topology_core_cpumask(cpu));

	put_cpu();
	return one_die || !generation->uncore_on_each_die;
}

void pcmon_identify_cpu(void)
{
	struct pcmon_machine *machine = &pcmon_machine;

	machine->cpu_model = pcmon_match_cpu();
	if (machine->cpu_model && !has_one_uncore_a_package(machine->cpu_model))
		machine->cpu_model = NULL;
	if (boot_cpu_has(X86_FEATURE_HYPERVISOR))
		machine->support = PCMON_SUPPORT_HYPERVISOR;
	else if (!machine->cpu_model)
		machine->support = PCMON_SUPPORT_UNKNOWN_CPU;
	else
		machine->support = PCMON_SUPPORT_NO_REGISTERS;
}

bool pcmon_can_probe(void)
{
	return pcmon_machine.cpu_model && pcmon_machine.support != PCMON_SUPPORT_HYPERVISOR;
}

/*
 * A box that should exist but does not answer is kept, so that sums which lack it say so. One
 * that the probe only guessed at is dropped.
 */
static void check_boxes(struct pcmon_socket *socket)
{
	struct pcmon_box *box, *next;

	list_for_each_entry_safe(box, next, &socket->boxes, list) {
		if (pcmon_box_status(box).reason != PCMON_REASON_REGISTER_FAULT)
			pcmon_machine.support = PCMON_SUPPORT_OK;
		else if (box->guessed)
			pcmon_box_remove(box);
	}
}

static int probe_socket(struct pcmon_socket *socket)
{
	const struct cpudb_box_probe *const *set;
	struct pcmon_box *box, *next;
	int err = 0;

	/* All that it has so far are missing ones, which stay since feeds may point to them. */
	pcmon_for_each_box(box, socket)
		box->superseded = true;
	for (set = pcmon_machine.cpu_model->sets; !err && *set; set++)
		err = (*set)->probe(socket, *set);
	if (err) {
		list_for_each_entry_safe(box, next, &socket->boxes, list)
			if (!box->superseded)
				pcmon_box_remove(box);
		return err;
	}
	check_boxes(socket);
	pcmon_freeze_choose_slices(socket);
	socket->probed = true;
	return 0;
}

static bool lacks(const struct pcmon_socket *socket, const struct cpudb_box_type *type)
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
	const struct cpudb_box_probe *const *set;
	struct pcmon_socket *socket;
	int err = 0;

	lockdep_assert_held(&pcmon_machine.lock);
	if (!pcmon_can_probe())
		return 0;
	pcmon_for_each_socket(socket)
		if (!err && !socket->probed && !socket->offline)
			err = probe_socket(socket);
	pcmon_for_each_socket(socket)
		for (set = pcmon_machine.cpu_model->sets; !err && *set; set++)
			if (lacks(socket, (*set)->type))
				err = pcmon_box_add_missing(socket, (*set)->type);
	return err;
}

/* Lists the MSRs that lift a freeze of the whole socket. Returns how many there are, or an error. */
int pcmon_find_global_controls(struct pcmon_socket *socket, u32 msrs[PCMON_MAX_GLOBAL_CONTROLS])
{
	const struct cpudb_unfreeze *unfreeze = &pcmon_machine.cpu_model->unfreeze;

	if (unfreeze->find_msrs)
		return unfreeze->find_msrs(socket, msrs);
	msrs[0] = unfreeze->msr;
	return unfreeze->msr ? 1 : 0;
}
