// SPDX-License-Identifier: GPL-2.0-only
#include <asm/processor.h>

#include "block.h"
#include "machine.h"
#include "pcie.h"

static const struct sim_cpu_model *const cpu_models[] = {
	&sim_snb,  &sim_ivb,  &sim_hsx, &sim_bdx, &sim_bdx_de, &sim_skx,
	&sim_icx,  &sim_icxd, &sim_snr, &sim_spr, &sim_emr,    &sim_gnr,
	&sim_gnrd, &sim_srf,  &sim_cwf, &sim_grr, &sim_adl,
};

const struct sim_cpu_model *sim_find_cpu_model(void)
{
	unsigned int i;

	if (boot_cpu_data.x86_vendor != X86_VENDOR_INTEL || boot_cpu_data.x86 != 6)
		return NULL;
	for (i = 0; i < ARRAY_SIZE(cpu_models); i++) {
		if (cpu_models[i]->model == boot_cpu_data.x86_model)
			return cpu_models[i];
	}
	return NULL;
}

unsigned int sim_most_boxes(const struct sim_box_type *type)
{
	const struct sim_box_run *run;
	unsigned int count = 0;

	for (run = type->runs; run->count; run++)
		count += run->count;
	return count;
}

u32 sim_box_address(const struct sim_box_type *type, unsigned int id)
{
	const struct sim_box_run *run;

	for (run = type->runs; id >= run->count; run++)
		id -= run->count;
	return run->first + id * run->stride;
}

struct sim_function *sim_add_cpu_function(struct sim_request *request,
					  const struct sim_root_bus *bus, u8 devfn, u16 id)
{
	struct sim_identity identity = { PCI_VENDOR_ID_INTEL, id, PCI_CLASS_SYSTEM_OTHER << 8 };
	struct sim_function *function;

	function = sim_pci_add_function(request, bus, bus->numbers.start, devfn);
	if (function) {
		sim_pcie_init(function, identity, PCI_EXP_TYPE_RC_END);
		sim_pcie_set_multifunction(function);
	}
	return function;
}

static void add_function(struct sim_request *request, const struct sim_uncore_function *entry,
			 const struct sim_socket *socket, unsigned int stack)
{
	const struct sim_root_bus *bus = entry->place == SIM_EACH_STACK ?
						 socket->stacks[stack].bus :
						 socket->uncore_buses[entry->place];
	struct sim_function *function;

	if (!bus)
		return;
	function = sim_add_cpu_function(request, bus, entry->devfn, entry->id);
	if (!function)
		return;
	function->socket = socket;
	if (entry->fill)
		entry->fill(function, socket, stack);
}

void sim_add_uncore_functions(struct sim_request *request)
{
	const struct sim_cpu_model *cpu_model = sim_machine.cpu_model;
	const struct sim_uncore_function *entry;
	const struct sim_socket *socket;
	unsigned int i;

	if (!cpu_model)
		return;
	sim_for_each_socket(socket) {
		for (entry = cpu_model->functions; entry->id; entry++) {
			unsigned int count = entry->place == SIM_EACH_STACK ? cpu_model->stacks : 1;

			for (i = 0; i < count; i++)
				add_function(request, entry, socket, i);
		}
		sim_add_block_functions(request, socket);
		sim_add_discovery_tables(request, socket);
	}
}
