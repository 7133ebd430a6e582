// SPDX-License-Identifier: GPL-2.0-only
/*
 * Looks the CPU up in cpudb/, and runs the probes that its tables name. The probes themselves are
 * in intel/.
 */

#include <linux/acpi.h>
#include <linux/topology.h>
#include <asm/cpufeature.h>

#include "cpudb/models.h"
#include "intel/cha.h"
#include "intel/discovered.h"
#include "intel/discovery.h"
#include "intel/iio.h"
#include "intel/imc.h"
#include "intel/irp.h"
#include "intel/msr_boxes.h"
#include "intel/pci_functions.h"
#include "intel/power.h"
#include "intel/upi.h"
#include "box_status.h"
#include "freeze.h"
#include "inventory.h"
#include "probe.h"
#include "stack.h"

/*
 * A probe adds a socket's boxes of one type. It runs once for each socket, in process context and
 * under the machine's lock, and writes no register. Finding no box is not an error.
 */
typedef int (*probe_function)(struct pcmon_socket *socket, const struct cpudb_box_probe *probe);

static const probe_function probe_functions[CPUDB_PROBE_METHODS] = {
	[CPUDB_PROBE_IIO_BUS_MSR] = pcmon_iio_probe_bus_msr,
	[CPUDB_PROBE_IIO_MESH2IIO] = pcmon_iio_probe_mesh2iio,
	[CPUDB_PROBE_IIO_MSM] = pcmon_iio_probe_msm,
	[CPUDB_PROBE_IRP] = pcmon_irp_probe,
	[CPUDB_PROBE_CHA] = pcmon_cha_probe,
	[CPUDB_PROBE_IMC] = pcmon_imc_probe,
	[CPUDB_PROBE_HBM] = pcmon_hbm_probe,
	[CPUDB_PROBE_MCHBAR] = pcmon_mchbar_probe,
	[CPUDB_PROBE_PCI_FUNCTIONS] = pcmon_pci_functions_probe,
	[CPUDB_PROBE_QPI] = pcmon_qpi_probe,
	[CPUDB_PROBE_UPI] = pcmon_upi_probe,
	[CPUDB_PROBE_MSR_BOXES] = pcmon_msr_boxes_probe,
	[CPUDB_PROBE_DISCOVERED] = pcmon_discovered_probe,
	[CPUDB_PROBE_ENERGY] = pcmon_energy_probe,
	[CPUDB_PROBE_RESIDENCY] = pcmon_residency_probe,
	[CPUDB_PROBE_THERMAL] = pcmon_thermal_probe,
};

static bool has_one_die_a_package(void)
{
	unsigned int cpu = get_cpu();
	bool one_die = cpumask_equal(topology_die_cpumask(cpu), topology_core_cpumask(cpu));

	put_cpu();
	return one_die;
}

/* Returns the tables of this machine's CPU, or NULL if the module does not support it. */
static const struct cpudb_model *find_supported_model(void)
{
	const struct cpuinfo_x86 *cpu = &boot_cpu_data;
	const struct cpudb_model *model;

	if (cpu->x86_vendor != X86_VENDOR_INTEL)
		return NULL;
	model = cpudb_find_model(cpu->x86, cpu->x86_model, cpu->x86_stepping);
	if (!model || !model->probes[0])
		return NULL;

	/* The module reads one uncore in each package, and would miss the traffic of a second. */
	if (model->uncore_on_each_die && !has_one_die_a_package())
		return NULL;
	return model;
}

/* ACPI's NFIT table describes the machine's persistent memory. */
static bool has_nvdimms(void)
{
	struct acpi_table_header *table;

	if (acpi_disabled || ACPI_FAILURE(acpi_get_table(ACPI_SIG_NFIT, 0, &table)))
		return false;
	acpi_put_table(table);
	return true;
}

void pcmon_identify_cpu(void)
{
	struct pcmon_machine *machine = &pcmon_machine;

	machine->cpu_model = find_supported_model();
	machine->has_nvdimms = has_nvdimms();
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
 * Tries each box's registers. A box that should exist is kept even if they fail, so that the sums
 * which lack it say so. A box that the probe only guessed at is dropped in that case.
 */
static void check_boxes(struct pcmon_socket *socket)
{
	struct pcmon_box *box, *next;

	list_for_each_entry_safe(box, next, &socket->boxes, list) {
		bool answers = pcmon_box_status(box).reason != PCMON_REASON_REGISTER_FAULT;

		if (answers && !box->type->auxiliary)
			pcmon_machine.support = PCMON_SUPPORT_OK;
		else if (!answers && box->guessed)
			pcmon_box_remove(box);
	}
}

static int add_second_banks(struct pcmon_socket *socket)
{
	struct pcmon_box *box;
	int err = 0;

	pcmon_for_each_box(box, socket)
		if (!err && box->type->second_bank && !box->missing)
			err = pcmon_box_add_second_bank(box);
	return err;
}

static int probe_socket(struct pcmon_socket *socket)
{
	const struct cpudb_box_probe *const *probe;
	struct pcmon_box *box, *next;
	int err = 0;

	/*
	 * Any boxes that the socket has so far are placeholders. They stay in the list, because
	 * collectors may still point to them.
	 */
	pcmon_for_each_box(box, socket)
		box->superseded = true;
	for (probe = pcmon_machine.cpu_model->probes; !err && *probe; probe++)
		err = probe_functions[(*probe)->method](socket, *probe);
	if (!err) {
		check_boxes(socket);
		err = add_second_banks(socket);
	}
	if (err) {
		pcmon_stacks_remove(socket);
		list_for_each_entry_safe(box, next, &socket->boxes, list)
			if (!box->superseded)
				pcmon_box_remove(box);
		return err;
	}
	pcmon_freeze_choose_slices(socket);
	socket->probed = true;
	return 0;
}

/* Whether this socket has no box of a type that another socket has. */
static bool lacks(const struct pcmon_socket *socket, const struct cpudb_box_type *type)
{
	const struct pcmon_box *box;

	if (type->once_in_machine || (type->on_some_sockets && socket->probed))
		return false;
	pcmon_for_each_box(box, socket)
		if (box->type == type && !box->superseded)
			return false;
	return pcmon_machine_has_type(type);
}

/*
 * Finds the boxes of each socket that is online for the first time. All sockets of a machine are
 * alike, so a socket that lacks a type of box which another has gets a placeholder for it.
 */
int pcmon_machine_probe(void)
{
	const struct cpudb_box_probe *const *probe;
	struct pcmon_socket *socket;
	int err = 0;

	lockdep_assert_held(&pcmon_machine.lock);
	if (!pcmon_can_probe())
		return 0;
	pcmon_for_each_socket(socket)
		if (!err && !socket->probed && !socket->offline)
			err = probe_socket(socket);
	pcmon_for_each_socket(socket)
		for (probe = pcmon_machine.cpu_model->probes; !err && *probe; probe++)
			if (lacks(socket, (*probe)->type))
				err = pcmon_box_add_missing(socket, (*probe)->type);
	return err;
}

/* Lists the MSRs that end a freeze of the whole socket. Returns how many there are, or an error. */
int pcmon_find_global_controls(struct pcmon_socket *socket, u32 msrs[PCMON_MAX_GLOBAL_CONTROLS])
{
	const struct cpudb_unfreeze *unfreeze = &pcmon_machine.cpu_model->unfreeze;

	if (unfreeze->discovered)
		return pcmon_discover_global_controls(socket, msrs, PCMON_MAX_GLOBAL_CONTROLS);
	msrs[0] = unfreeze->msr;
	return unfreeze->msr ? 1 : 0;
}
