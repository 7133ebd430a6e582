// SPDX-License-Identifier: GPL-2.0-only
#include <linux/bitfield.h>

#include "die.h"
#include "machine.h"
#include "pcie.h"

#define SAD_CONTROL_CFG 0x3f4
#define SAD_ID GENMASK(6, 4)
#define CAPID4 0x94
#define CAPID4_DIE_TYPE GENMASK(7, 6)
#define MSM_VALID 0x1a0
#define MSM_LOW_BUSES 0x190
#define MSM_HIGH_BUSES 0x1c0
#define MSM_BUSES_A_GROUP 16
#define UBOX_BUS_ID 30

static const struct sim_die *chosen;

const struct sim_die *sim_die(void)
{
	return chosen ?: sim_machine.cpu_model->dies;
}

void sim_parse_die(struct sim_request *request)
{
	const char *name = sim_word(request, "the die");
	const struct sim_die *die;

	if (!sim_machine.cpu_model)
		return;
	if (!list_empty(&sim_machine.devices))
		sim_fail(request, "this line must come before any device");
	for (die = sim_machine.cpu_model->dies; die && die->name; die++) {
		if (!strcmp(die->name, name)) {
			chosen = die;
			return;
		}
	}
	sim_fail(request, "this CPU has no die '%s'", name);
}

static struct sim_function *add_function(struct sim_request *request, struct sim_stack *stack,
					 enum sim_builtin_kind kind)
{
	static const u16 classes[SIM_BUILTIN_KINDS] = {
		[SIM_CHIPSET] = PCI_CLASS_STORAGE_SATA, [SIM_DMA_ENGINE] = PCI_CLASS_SYSTEM_OTHER,
		[SIM_DSA] = PCI_CLASS_SYSTEM_OTHER,	[SIM_IAA] = PCI_CLASS_SYSTEM_OTHER,
		[SIM_QAT] = PCI_CLASS_PROCESSOR_CO,	[SIM_DLB] = PCI_CLASS_PROCESSOR_CO,
		[SIM_NIS] = PCI_CLASS_NETWORK_ETHERNET,
	};
	const struct sim_builtin *builtin = &sim_die()->builtins[kind];
	struct sim_identity identity = { PCI_VENDOR_ID_INTEL, builtin->id, classes[kind] << 8 };
	unsigned int number = stack->bus->numbers.start + builtin->bus;
	struct sim_function *function;
	struct sim_root_bus *bus;

	if (number > U8_MAX) {
		sim_fail(request, "this device's bus would be beyond ff");
		return NULL;
	}
	/* No bridge leads to a further bus of a stack, so Linux sees it as a root bus. */
	bus = sim_pci_root_bus(request, stack->bus->sysdata.domain, number,
			       stack->bus->sysdata.node);
	if (!bus)
		return NULL;
	function = sim_pci_add_function(request, bus, number, PCI_DEVFN(builtin->slot, 0));
	if (function)
		sim_pcie_init(function, identity, PCI_EXP_TYPE_RC_END);
	return function;
}

void sim_parse_builtin(struct sim_request *request, struct sim_socket *socket,
		       struct sim_stack *stack)
{
	static const char *const names[SIM_BUILTIN_KINDS] = {
		[SIM_CHIPSET] = "chipset", [SIM_DMA_ENGINE] = "dma", [SIM_DSA] = "dsa",
		[SIM_IAA] = "iaa",	   [SIM_QAT] = "qat",	     [SIM_DLB] = "dlb",
		[SIM_NIS] = "nis",
	};
	enum sim_builtin_kind kind = sim_choice(request, "device", names, SIM_BUILTIN_KINDS);
	const struct sim_die *die = sim_die();
	struct sim_function *function;
	struct sim_device *device;

	if (!sim_parsed(request))
		return;
	if (!die || !die->builtins[kind].id) {
		sim_fail(request, "this CPU has no %s", names[kind]);
		return;
	}
	function = add_function(request, stack, kind);
	if (!function)
		return;
	device = kzalloc(sizeof(*device), GFP_KERNEL);
	if (!device) {
		sim_fail(request, "out of memory");
		return;
	}
	device->socket = socket;
	device->function = function;
	device->part = die->builtins[kind].part;
	device->further_parts = die->builtins[kind].further_parts;
	if (kind == SIM_CHIPSET)
		function->counted_as = device;
	stack->builtins |= BIT(kind);
	list_add_tail(&device->on_machine, &sim_machine.devices);
	list_add_tail(&device->on_stack, &stack->devices);
}

void sim_fill_sad_control(struct sim_function *function, const struct sim_socket *socket,
			  unsigned int stack)
{
	sim_config_set(function, SAD_CONTROL_CFG, 4,
		       FIELD_PREP(SAD_ID, sim_die()->bus_ids[stack]) | socket->id);
}

static void set_cpu_bus(struct sim_function *msm, unsigned int id, unsigned int number)
{
	unsigned int group = id < MSM_BUSES_A_GROUP ? MSM_LOW_BUSES : MSM_HIGH_BUSES;

	sim_config_set(msm, group + id % MSM_BUSES_A_GROUP, 1, number);
	sim_config_set(msm, MSM_VALID, 4, sim_config_get(msm, MSM_VALID, 4) | BIT(id));
}

static void map_stack(struct sim_function *msm, const struct sim_stack *stack, unsigned int id)
{
	const struct sim_builtin *builtins = sim_die()->builtins;
	unsigned int kind, root = stack->bus->numbers.start;

	set_cpu_bus(msm, id, root);
	if (!sim_machine.cpu_model->further_buses_have_ids)
		return;
	for (kind = 0; kind < SIM_BUILTIN_KINDS; kind++) {
		if (stack->builtins & BIT(kind) && builtins[kind].bus)
			set_cpu_bus(msm, ++id, root + builtins[kind].bus);
	}
}

void sim_fill_bus_map(struct sim_function *function, const struct sim_socket *socket,
		      unsigned int stack)
{
	const u8 *ids = sim_die()->bus_ids;
	unsigned int i;

	for (i = 0; i < sim_machine.cpu_model->stacks; i++) {
		if (socket->stacks[i].bus && ids[i] != SIM_UNWIRED)
			map_stack(function, &socket->stacks[i], ids[i]);
	}
	for (i = 0; i < SIM_UNCORE_BUSES; i++)
		set_cpu_bus(function, UBOX_BUS_ID + i, socket->uncore_buses[i]->numbers.start);
}

void sim_fill_die_type(struct sim_function *function)
{
	sim_config_set(function, CAPID4, 4, FIELD_PREP(CAPID4_DIE_TYPE, sim_die()->type));
}
